#include <stdlib.h>

#include "base/array.h"
#include "base/text.h"
#include "tests/support/run.h"
#include "tests/support/test.h"

static void assert_made(char *made, const char *expected)
{
    assert_string_equal(made, expected);
    free(made);
}

TEST(terminals_get_nothing_to_obey)
{
    assert_made(wt_safe_text("größe\t→ 😀"), "größe\t→ 😀");
    assert_made(wt_safe_text("\033[2J\r\n\x7f"), "\\x1b[2J\\x0d\\x0a\\x7f");
    assert_made(wt_safe_text("\xc2\x9b|\xe2\x80\xa8|\xff"), "\\xc2\\x9b|\\xe2\\x80\\xa8|\\xff");
}

TEST(utf8_is_repaired)
{
    assert_made(wt_valid_utf8("é\n\0z", 5), "é\n\uFFFDz");
    assert_made(wt_valid_utf8("\xc0\x80", 2), "\uFFFD\uFFFD");                     /* overlong */
    assert_made(wt_valid_utf8("\xed\xa0\x80", 3), "\uFFFD\uFFFD\uFFFD");           /* a surrogate */
    assert_made(wt_valid_utf8("\xf4\x90\x80\x80", 4), "\uFFFD\uFFFD\uFFFD\uFFFD"); /* past U+10FFFF */
    assert_made(wt_valid_utf8("é", 1), "\uFFFD");
}

TEST(a_shell_reads_a_quoted_word_back)
{
    assert_made(wt_shell_quote("out/run.wtrace"), "out/run.wtrace");
    assert_made(wt_shell_quote("gid >= arg1"), "'gid >= arg1'");
    const char *words[] = {"", "a b", "it's", "$HOME `true` \\n", "~", "*", "a\n'b\\\033f", "\xff"};
    for (size_t i = 0; i < WT_COUNT(words); i++) {
        char *quoted = wt_shell_quote(words[i]);
        assert_made(wt_safe_text(quoted), quoted);
        run_result shell = run_program("bash", "-c", format_text("printf '[%%s]' %s", quoted));
        assert_string_equal(shell.out, format_text("[%s]", words[i]));
        free(quoted);
    }
}

TEST(numbers_are_readable)
{
    assert_string_equal(wt_thousands(0).text, "0");
    assert_string_equal(wt_thousands(999).text, "999");
    assert_string_equal(wt_thousands(40192).text, "40,192");
    assert_string_equal(wt_thousands(UINT64_MAX).text, "18,446,744,073,709,551,615");
    assert_string_equal(wt_byte_size(1).text, "1 byte");
    assert_string_equal(wt_byte_size(1536).text, "1.5 KiB");
    assert_string_equal(wt_byte_size((1 << 20) - 1).text, "1.0 MiB");
    assert_string_equal(wt_byte_size(UINT64_MAX).text, "16.0 EiB");
}

TEST(only_near_names_are_suggested)
{
    const char *names[] = {"record", "report", "gid", "threadIdx", "history"};
    const char *hints[][2] = {{"reprot", "report"},
                              {"recrd", "record"},
                              {"gdi", "gid"},
                              {"THREADIDX", "threadIdx"},
                              {"hist", "history"}};
    for (size_t i = 0; i < WT_COUNT(hints); i++)
        assert_string_equal(wt_nearest_name(hints[i][0], names, WT_COUNT(names)), hints[i][1]);
    assert_null(wt_nearest_name("banana", names, WT_COUNT(names)));
    assert_null(wt_nearest_name("", names, WT_COUNT(names)));
    assert_null(wt_nearest_name(format_text("%0500d", 0), names, WT_COUNT(names)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(terminals_get_nothing_to_obey),    cmocka_unit_test(utf8_is_repaired),
        cmocka_unit_test(a_shell_reads_a_quoted_word_back), cmocka_unit_test(numbers_are_readable),
        cmocka_unit_test(only_near_names_are_suggested),
    };
    return cmocka_run_group_tests_name("base.text", tests, NULL, NULL);
}
