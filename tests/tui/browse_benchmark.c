/* browse_benchmark TRACE TIMES...
 *
 * For each number, makes a copy of the trace with every launch so many times in a row, and measures
 * `warptrace browse` on it: the time to the first screen and to the list of launches, and the peak memory
 * with all checks run and every view shown. */
#include <fcntl.h>
#include <pty.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "analyzer/model/trace.h"
#include "base/system.h"
#include "base/text.h"
#include "format/writer.h"
#include "tests/support/run.h"

enum { RUNS = 21, KIB = 1024, LONGEST_TEXT = 16 };

static wt_error error;

static void require(bool ok)
{
    if (ok) return;
    fprintf(stderr, "browse_benchmark: %s\n", *error.message ? error.message : "a step failed");
    exit(2);
}

static void copy_symbols(const wt_contents *contents, wt_writer *writer)
{
    for (size_t i = 0; i < contents->source_count; i++)
        require(wt_writer_add_source(writer, &contents->sources[i], &error));
    for (size_t i = 1; i < contents->stack_count; i++)
        require(wt_writer_add_stack(writer, &contents->stacks[i], &error));
    for (size_t i = 0; i < contents->function_count; i++)
        require(
            wt_writer_add_function(writer, &contents->functions[i], &error) &&
            (!contents->code[i].instruction_count || wt_writer_add_code(writer, &contents->code[i], &error)));
}

static void copy_launch(const wt_trace *trace, const wt_launch *launch, uint64_t number, wt_writer *writer)
{
    static wt_batch batch;
    static wt_decoder *decoder;
    static wt_encoder *encoder;
    if (!decoder) require((decoder = wt_decoder_new()) && (encoder = wt_encoder_new()));
    wt_host_event event = *launch->event;
    event.launch.number = number;
    require(wt_writer_add_host_event(writer, &event, &error));
    for (const wt_strand *strand = launch->strands; strand < launch->strands + launch->strand_count; strand++)
        for (size_t i = 0; i < strand->chunk_count; i++) {
            require(wt_reader_decode(trace->reader, decoder, strand->chunks[i], &batch, &error));
            batch.launch = number;
            require(wt_writer_add_batch(writer, encoder, &batch, &error));
        }
    if (!launch->end) return;
    event = *launch->end;
    event.launch_end.number = number;
    require(wt_writer_add_host_event(writer, &event, &error));
}

static void write_copy(const char *original, uint64_t times, const char *path)
{
    wt_trace *trace = wt_trace_open(original, &error);
    require(trace);
    const wt_contents *contents = trace->contents;
    wt_writer *writer =
        wt_writer_open(open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600), path, &contents->process, &error);
    require(writer);
    copy_symbols(contents, writer);
    uint64_t number = 0, records = 0;
    for (const wt_host_event *event = contents->host_events;
         event < contents->host_events + contents->host_event_count; event++) {
        for (uint64_t i = 0; event->kind == WT_HOST_LAUNCH && i < times; i++)
            copy_launch(trace, &trace->launches[event->launch.number], number++, writer);
        if (event->kind != WT_HOST_LAUNCH && event->kind != WT_HOST_LAUNCH_END)
            require(wt_writer_add_host_event(writer, event, &error));
    }
    for (size_t i = 0; i < contents->chunk_count; i++)
        records += contents->chunks[i].records * times;
    require(wt_writer_close(writer, &contents->ending, &error));
    printf("%9s launches %14s records", wt_thousands(number).text, wt_thousands(records).text);
    fflush(stdout);
}

static pid_t start(const char *path, int *terminal)
{
    pid_t pid = forkpty(terminal, NULL, NULL, &(struct winsize){.ws_row = 40, .ws_col = 120});
    require(pid >= 0);
    if (pid > 0) return pid;
    setenv("TERM", "xterm-256color", true);
    setenv("LC_ALL", "C.UTF-8", true);
    execl(WARPTRACE_PATH, WARPTRACE_PATH, "browse", path, (char *)NULL);
    _exit(2);
}

/* False if the other text, which may be NULL, comes first. */
static bool await_text(int terminal, const char *text, const char *other)
{
    char output[1 << 16];
    for (size_t kept = 0;;) {
        ssize_t got = read(terminal, output + kept, sizeof output - kept);
        require(got > 0);
        size_t all = kept + (size_t)got;
        if (memmem(output, all, text, strlen(text))) return true;
        if (other && memmem(output, all, other, strlen(other))) return false;
        kept = WT_MIN(all, LONGEST_TEXT);
        memmove(output, output + all - kept, kept);
    }
}

static struct rusage end(pid_t pid, int terminal)
{
    struct rusage usage;
    kill(pid, SIGKILL);
    require(wait4(pid, NULL, 0, &usage) == pid);
    close(terminal);
    return usage;
}

static int compare_times(const void *left, const void *right)
{
    return WT_COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

static void print_times(const char *name, uint64_t times_ns[RUNS])
{
    qsort(times_ns, RUNS, sizeof *times_ns, compare_times);
    size_t middle = RUNS / 2;
    printf("   %s %.1f ms (least %.1f)", name, (double)times_ns[middle] / WT_MILLISECOND_NS,
           (double)times_ns[0] / WT_MILLISECOND_NS);
}

static void measure(const char *path)
{
    /* The first filter waits for the checks. */
    static const char tour[] = "ffinding(1)\r\025\r2Gf\025load\r3\r\r\r\r\r6781fDONE";
    int terminal;
    uint64_t first_ns[RUNS], list_ns[RUNS];
    for (size_t i = 0; i < RUNS; i++) {
        uint64_t start_ns = wt_now_ns();
        pid_t pid = start(path, &terminal);
        bool is_listed = await_text(terminal, "quit", "Opening");
        first_ns[i] = wt_now_ns() - start_ns;
        if (!is_listed) await_text(terminal, "quit", NULL);
        list_ns[i] = wt_now_ns() - start_ns;
        end(pid, terminal);
    }

    pid_t pid = start(path, &terminal);
    await_text(terminal, "quit", NULL);
    require(write(terminal, tour, strlen(tour)) > 0);
    await_text(terminal, "DONE", NULL);
    print_times("first screen", first_ns);
    print_times("launches", list_ns);
    printf("   peak %ld MiB\n", end(pid, terminal).ru_maxrss / KIB);
    fflush(stdout);
}

int main(int argc, char **argv)
{
    wt_error_set(&error, "%s", argc < 3 ? "usage: browse_benchmark TRACE TIMES..." : "");
    require(argc >= 3);
    const char *path = scratch_path("copy.wtrace");
    for (int i = 2; i < argc; i++) {
        /* In a process of its own, as a child's peak memory starts at its parent's. */
        pid_t copier = fork();
        if (copier == 0) {
            write_copy(argv[1], strtoull(argv[i], NULL, 10), path);
            _exit(0);
        }
        int status;
        require(waitpid(copier, &status, 0) == copier && status == 0);
        measure(path);
    }
    return 0;
}
