#include "base/array.h"
#include "base/parse.h"
#include "tests/support/test.h"

TEST(numbers)
{
    uint64_t number;
    wt_error error;
    assert_true(wt_parse_number(" 010 ", 0, 10, &number, &error) && number == 10);
    assert_true(wt_parse_number("0xFF", 0, UINT64_MAX, &number, &error) && number == 255);
    const char *wrong[] = {"", "-1", "1x", "0x", "1 2", "1.5", "18446744073709551616"};
    for (size_t i = 0; i < WT_COUNT(wrong); i++)
        assert_false(wt_parse_number(wrong[i], 0, UINT64_MAX, &number, &error));
    assert_false(wt_parse_number("0", 1, 8, &number, &error));
    assert_string_equal(error.message, "'0' is not a whole number from 1 to 8");
}

TEST(sizes)
{
    uint64_t size;
    assert_true(wt_parse_size("4096", &size, NULL) && size == 4096);
    assert_true(wt_parse_size("12B", &size, NULL) && size == 12);
    assert_true(wt_parse_size("64k", &size, NULL) && size == 65536);
    assert_true(wt_parse_size("10 MiB", &size, NULL) && size == 10 << 20);
    assert_true(wt_parse_size("1.5gb", &size, NULL) && size == 3 << 29);
    const char *wrong[] = {"", "M", "-1K", "1X", "1KK", "nan", "inf", "9999999999T"};
    for (size_t i = 0; i < WT_COUNT(wrong); i++)
        assert_false(wt_parse_size(wrong[i], &size, NULL));
}

TEST(ranges)
{
    uint64_t first, last;
    wt_error error;
    assert_true(wt_parse_range("3", &first, &last, &error) && first == 3 && last == 3);
    assert_true(wt_parse_range("3 - 9", &first, &last, &error) && first == 3 && last == 9);
    assert_true(wt_parse_range("3-", &first, &last, &error) && first == 3 && last == UINT64_MAX);
    const char *wrong[] = {"", "-3", "3--9", "3-9-12", "3,4", "9-3"};
    for (size_t i = 0; i < WT_COUNT(wrong); i++)
        assert_false(wt_parse_range(wrong[i], &first, &last, &error));
    assert_string_equal(error.message, "the range '9-3' ends before it starts");
}

TEST(reals)
{
    double number;
    assert_true(wt_parse_real("2.5e-1", &number, NULL) && number == 0.25);
    const char *wrong[] = {"", "-1", "nan", "1e999", "1s"};
    for (size_t i = 0; i < WT_COUNT(wrong); i++)
        assert_false(wt_parse_real(wrong[i], &number, NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(numbers), cmocka_unit_test(sizes),
                                       cmocka_unit_test(ranges), cmocka_unit_test(reals)};
    return cmocka_run_group_tests_name("base.parse", tests, NULL, NULL);
}
