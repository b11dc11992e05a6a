#include "inject/forks.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/run.h"
#include "tests/support/test.h"

void start_library(void);

static void tidy(void)
{
    puts("program");
}

static int fork_and_exit(const char *library)
{
    atexit(tidy);
    wt_keep_exit_handlers_from_children(library);
    start_library();
    if (fork() > 0 && wait(NULL) > 0) puts("parent:");
    return EXIT_SUCCESS;
}

TEST(a_child_runs_the_programs_exit_handlers_and_not_the_librarys)
{
    assert_string_equal(run_program("/proc/self/exe", "libexiting_library").out,
                        "program\nparent:\nlibrary\nprogram\n");
    assert_string_equal(run_program("/proc/self/exe", "another").out,
                        "library\nprogram\nparent:\nlibrary\nprogram\n");
}

int main(int argc, char **argv)
{
    if (argc > 1) return fork_and_exit(argv[1]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_child_runs_the_programs_exit_handlers_and_not_the_librarys),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
