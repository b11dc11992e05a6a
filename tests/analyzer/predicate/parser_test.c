/* What is refused, and how. */
#include <stdlib.h>

#include "analyzer/predicate/syntax.h"
#include "tests/support/run.h"
#include "tests/support/test.h"

static const char *refusal(const char *text)
{
    wt_error error;
    wt_predicate *predicate = wt_predicate_parse(text, &error);
    if (predicate) fail_msg("`%.100s` was accepted", text);
    return format_text("%s", error.message);
}

/* `part` so many times, then `middle`, then `closer` as often. */
static char *repeated(const char *part, size_t times, const char *middle, const char *closer)
{
    char *text = malloc((strlen(part) + strlen(closer)) * times + strlen(middle) + 1), *end = text;
    assert_non_null(text);
    for (size_t i = 0; i < times; i++)
        end = stpcpy(end, part);
    end = stpcpy(end, middle);
    for (size_t i = 0; i < times; i++)
        end = stpcpy(end, closer);
    return text;
}

TEST(a_caret_stands_under_the_place)
{
    assert_string_equal(refusal("gid < 3 && stroe"), "unknown name `stroe`; did you mean `store`?\n"
                                                     "  gid < 3 && stroe\n"
                                                     "             ^~~~~");
    assert_string_equal(refusal("gid <"),
                        "expected a name, a number or a string, but the predicate ends here\n"
                        "  gid <\n"
                        "       ^");
    assert_string_equal(refusal("file == \"\xc3\xa9\x1b\" @"),
                        "this character has no meaning in a predicate\n"
                        "  file == \"??\" @\n"
                        "               ^");
}

TEST(a_long_predicate_is_shown_around_the_place)
{
    char *text = repeated("gid == 1 || ", 500, "lnae", " || tid == 2");
    const char *message = refusal(text), *line = strchr(message, '\n') + 1, *marks = strchr(line, '\n') + 1;
    assert_int_equal(strstr(line, "lnae") - line, strchr(marks, '^') - marks);
    assert_contains(line, "  ...");
    free(text);
}

TEST(mistakes_are_named)
{
    static const char *const mistakes[][2] = {
        {"threadidx.x", "did you mean `threadIdx.x`?"},
        {"blockIdx", "did you mean `blockIdx.x`?"},
        {"args2", "did you mean `arg2`?"},
        {"arg1.u33[0]", "did you mean `arg1.u32`?"},
        {"coutn(load)", "did you mean `count`?"},
        {"load and oob", "did you mean `&&`?"},
        {"write", "did you mean `store`?"},
        {"kernel == softmax_rows", "a string needs quotes"},
        {"event == 'stor'", "did you mean \"store\"?"},
        {"'globl' != space", "did you mean \"global\"?"},
        {"event == 'exit'", "`event` is never this"},
        {"gid = 3", "did you mean `==`?"},
        {"", "the predicate ends here"},
        {"(gid", "never closed"},
        {"gid)", "closes nothing"},
        {"gid 3", "expected an operator"},
        {"gid, tid", "expected an operator"},
        {"gid ? 1", "the `:` of `?:`"},
        {"any", "`(` after a function's name"},
        {"any(load, store)", "expected `)`"},
        {"min(gid, 3)", "a < b ? a : b"},
        {"finding(gid)", "a finding's number"},
        {"arg0.u32[-1]", "an element's number"},
        {"file == \"a", "no closing quote"},
        {"file == \"a\\", "no closing quote"},
        {"18446744073709551616", "too large"},
        {"1e999", "too large"},
        {"12abc", "not a number"},
        {"089", "not a number"},
        {"1.2.3", "not a number"},
        {"kernel", "this is a string"},
        {"kernel + 1", "this is a string"},
        {"sum(file, load)", "this is a string"},
        {"kernel == 3", "the other side is a string"},
        {"gid ? 1 : file", "the other side is a number"},
        {"gid ~ \"a\"", "matches a string"},
        {"f32 & 1", "need integers"},
    };
    for (size_t i = 0; i < WT_COUNT(mistakes); i++)
        assert_contains(refusal(mistakes[i][0]), mistakes[i][1]);
}

static void assert_limit(const char *part, const char *closer, size_t most, const char *message)
{
    wt_error error;
    char *within = repeated(part, most, "gid", closer), *past = repeated(part, most + 1, "gid", closer);
    wt_predicate *predicate = wt_predicate_parse(within, &error);
    if (!predicate) fail_msg("%s", error.message);
    assert_contains(refusal(past), message);
    wt_predicate_free(predicate);
    free(within);
    free(past);
}

TEST(limits_are_kept)
{
    assert_limit("(", ")", WT_PREDICATE_MAX_NESTING, "nested more than 200");
    assert_limit("!", "", WT_PREDICATE_MAX_NESTING, "nested more than 200");
    assert_limit("+", "", WT_PREDICATE_MAX_NESTING, "nested more than 200");
    assert_limit("abs(", ")", WT_PREDICATE_MAX_NESTING, "nested more than 200");
    assert_limit("(int)", "", WT_PREDICATE_MAX_NESTING, "nested more than 200");
    assert_limit("1?2:", "", WT_PREDICATE_MAX_NESTING, "nested more than 200");
    assert_limit("1+", "", WT_PREDICATE_MAX_DEPTH, "more than 1000 operators");
    assert_limit("any(load)||", "", WT_PREDICATE_MAX_AGGREGATES, "more than 100 aggregates");
    assert_limit(" ", "", WT_PREDICATE_MAX_BYTES - strlen("gid"), "longer than 131072 bytes");
}

TEST(chains_of_alternatives_stay_shallow)
{
    wt_error error;
    char *text = repeated("1&&1||", 20000, "gid", "");
    wt_predicate *predicate = wt_predicate_parse(text, &error);
    assert_non_null(predicate);
    assert_in_range(predicate->nodes.items[predicate->roots.items[0]].depth, 15, 32);
    wt_predicate_free(predicate);
    free(text);
}

TEST(says_which_values_it_needs)
{
    static const struct {
        const char *text;
        wt_values_mode needed;
    } cases[] = {
        {"store && oob", WT_VALUES_NONE},     {"any(nan) || inf", WT_VALUES_SUSPECT},
        {"!isnan(f32)", WT_VALUES_SUSPECT},   {"isinf(f32 * 2)", WT_VALUES_ALL},
        {"isnan(f32) || f32", WT_VALUES_ALL}, {"max(u8, load) > 3", WT_VALUES_ALL},
        {"arg0.f32[1] > 0", WT_VALUES_NONE},
    };
    for (size_t i = 0; i < WT_COUNT(cases); i++) {
        wt_predicate *predicate = wt_predicate_parse(cases[i].text, NULL);
        assert_non_null(predicate);
        assert_int_equal(wt_predicate_values_needed(predicate), cases[i].needed);
        wt_predicate_free(predicate);
    }
}

TEST(any_text_is_parsed_or_refused_with_a_caret)
{
    static const char *const pieces[] = {
        "(", ")",  "gid", "min(",    ",", "1", "0x",   "e", ".",    "\"",    "\\",       "?",   ":",
        "~", "&&", "-",   "arg0.u8", "[", "]", "file", " ", "\xff", "(int)", "finding(", "f32", "<<"};
    uint64_t seed = 1;
    for (unsigned round = 0; round < 20000; round++) {
        char text[256] = "", *end = text;
        for (uint64_t count = next_random(&seed) % 12; count > 0; count--)
            end = stpcpy(end, pieces[next_random(&seed) % WT_COUNT(pieces)]);
        wt_error error;
        wt_predicate *predicate = wt_predicate_parse(text, &error);
        if (!predicate) assert_contains(error.message, " ^");
        wt_predicate_free(predicate);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_caret_stands_under_the_place),
        cmocka_unit_test(a_long_predicate_is_shown_around_the_place),
        cmocka_unit_test(mistakes_are_named),
        cmocka_unit_test(limits_are_kept),
        cmocka_unit_test(chains_of_alternatives_stay_shallow),
        cmocka_unit_test(says_which_values_it_needs),
        cmocka_unit_test(any_text_is_parsed_or_refused_with_a_caret),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
