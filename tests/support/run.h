/* Runs the built command as a user would, and gives tests scratch files. Trouble fails the test. All that
 * these return lives until the test program ends, when the scratch folder is removed. */
#ifndef WT_TESTS_SUPPORT_RUN_H
#define WT_TESTS_SUPPORT_RUN_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#define WARPTRACE_PATH (WT_BUILD_DIR "/bin/warptrace")

typedef struct {
    int status; /* the exit status, or 128 + the signal */
    const char *out, *err;
} run_result;

/* Runs the program, found on PATH, with an empty stdin. `arguments` ends with NULL. */
run_result run_arguments(const char *const *arguments);
#define run_program(...) run_arguments((const char *const[]){__VA_ARGS__, NULL})
#define run_warptrace(...) run_program(WARPTRACE_PATH, __VA_ARGS__)

typedef struct {
    pid_t pid; /* also of its process group */
    const char *out_path, *err_path;
} started_program;

/* The same in the background, in a process group of its own, which is killed when the test program ends. */
started_program start_arguments(const char *const *arguments);
#define start_program(...) start_arguments((const char *const[]){__VA_ARGS__, NULL})
bool has_ended(started_program program);
run_result finish_program(started_program program);

/* Waits until the condition holds. The limit is far above any need, and only turns a hang into a failure. */
#define await_true(condition)                                                                                \
    for (unsigned naps = 0; !(condition); naps++)                                                            \
    nap_or_fail(naps, #condition)
void nap_or_fail(unsigned naps, const char *condition);

/* A copy of the command that agrees to record the producer even in a build without CUDA. */
const char *recording_command(void);

/* Shows both outputs if the status is another. */
#define assert_status(result, expected) check_status(result, expected, __FILE__, __LINE__)
void check_status(run_result result, int expected, const char *file, int line);

/* The path of `name` in the program's scratch folder. Nothing is created there. */
const char *scratch_path(const char *name);
/* Writes a scratch file, and returns its path. */
const char *scratch_file(const char *name, const void *data, size_t size_bytes);
/* The file's content with a 0 after it. `size_bytes` may be NULL. */
char *read_whole_file(const char *path, size_t *size_bytes);
/* sprintf */
const char *format_text(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
