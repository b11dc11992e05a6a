/* On traces from a real GPU: the tutorial's commands print what it shows, and equal runs have no diff. */
#include <stdlib.h>
#include <unistd.h>

#include "tests/support/run.h"
#include "tests/support/test.h"

enum { MOST_WORDS = 16, MOST_COMMANDS = 3, PROGRAMS = 2 };

#define PROMPT "$ warptrace "
#define ELLIPSIS "..."

/* An ellipsis stands for any text within a line. */
static bool matches(const char *shown, const char *printed)
{
    for (; strncmp(shown, ELLIPSIS, strlen(ELLIPSIS)) != 0; shown++, printed++) {
        if (*shown != *printed) return false;
        if (!*shown) return true;
    }
    do {
        if (matches(shown + strlen(ELLIPSIS), printed)) return true;
    } while (*printed && *printed++ != '\n');
    return false;
}

/* `block` holds the words after the prompt, a line end, and the output shown. */
static const char *check_command(char *block)
{
    char *command = strsep(&block, "\n");
    const char *words[MOST_WORDS + 1] = {WARPTRACE_PATH};
    for (size_t count = 1; command; count++) {
        assert_true(count < MOST_WORDS);
        words[count] = strsep(&command, " ");
    }
    run_result result = run_arguments(words);
    assert_string_equal(result.err, "");
    assert_non_null(block);
    if (!matches(block, result.out))
        fail_msg("the tutorial shows:\n%s\nbut `%s` printed:\n%s", block, words[1], result.out);
    return result.out;
}

/* Ends the text at the first `mark`, and returns what follows it, or NULL. */
static char *cut_at(char *text, const char *mark)
{
    char *found = strstr(text, mark);
    if (!found) return NULL;
    *found = '\0';
    return found + strlen(mark);
}

TEST(the_tutorial_reaches_each_faulty_line_in_three_commands)
{
    size_t programs = 0;
    char *page = read_whole_file(WT_SOURCE_DIR "/docs/tutorial.md", NULL);
    for (char *section = page, *next; section; section = next) {
        next = cut_at(section, "\n## ");
        size_t commands = 0;
        bool shows_fault = false;
        for (char *block = section, *rest; (block = cut_at(block, PROMPT)); block = rest, commands++) {
            rest = cut_at(block, "```");
            assert_non_null(rest);
            shows_fault |= strstr(check_command(block), "// FAULT") != NULL;
        }
        if (!commands) continue;
        assert_in_range(commands, 1, MOST_COMMANDS);
        assert_true(shows_fault);
        programs++;
    }
    assert_int_equal(programs, PROGRAMS);
}

TEST(two_recordings_of_one_program_have_no_diff)
{
    run_result result = run_warptrace("diff", "dropped_tail.wtrace", "dropped_tail.again.wtrace", "--strict");
    assert_status(result, 0);
    assert_string_equal(result.out, "no difference in 1 launch\n");
}

TEST(the_fixed_programs_agree_with_their_references)
{
    assert_status(
        run_warptrace("diff", "transposed_index.fixed.wtrace", "--expect", "arg0=transposed_index.npy"), 0);
    assert_status(run_warptrace("diff", "dropped_tail.fixed.wtrace", "--expect", "arg0=dropped_tail.f32",
                                "--type", "f32"),
                  0);
}

static int enter_traces(void **state)
{
    (void)state;
    return chdir(WT_SOURCE_DIR "/examples/traces");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tutorial_reaches_each_faulty_line_in_three_commands),
        cmocka_unit_test(two_recordings_of_one_program_have_no_diff),
        cmocka_unit_test(the_fixed_programs_agree_with_their_references),
    };
    return cmocka_run_group_tests(tests, enter_traces, NULL);
}
