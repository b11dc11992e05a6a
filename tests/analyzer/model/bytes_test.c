#include "analyzer/model/bytes.h"

#include "tests/support/test.h"

/* The tested stretch straddles a border between nodes of every level. */
enum { STRETCH = 5 * 4096 };
static const uint64_t base = (UINT64_C(1) << 52) - 2 * 4096;

static wt_span random_span(uint64_t *seed)
{
    uint64_t start = next_random(seed) % STRETCH, longest = next_random(seed) % 4 ? 70 : STRETCH;
    uint64_t end = start + next_random(seed) % longest;
    return (wt_span){base + start, base + WT_MIN(end, STRETCH)};
}

static void change(wt_bytes *set, bool *plain, uint64_t *seed)
{
    wt_span span = random_span(seed);
    bool present = next_random(seed) % 2;
    assert_true(present ? wt_bytes_add(set, span) : wt_bytes_remove(set, span));
    memset(plain + (span.start - base), present, span.end - span.start);
}

static void compare(const wt_bytes *set, const bool *plain, uint64_t *seed)
{
    wt_span span = random_span(seed);
    uint64_t start = span.start, end;
    while (start < span.end && !plain[start - base])
        start++;
    for (end = start; end < span.end && plain[end - base];)
        end++;
    assert_int_equal(wt_bytes_has_any(set, span), start < span.end);
    assert_int_equal(wt_bytes_has_all(set, span), start == span.start && end == span.end);
    wt_span first = wt_bytes_first(set, span);
    assert_int_equal(first.end - first.start, end - start);
    if (start < end) assert_int_equal(first.start, start);
    unsigned count = (unsigned)WT_MIN(span.end - span.start, 32);
    uint32_t bits = wt_bytes_bits(set, span.start, count);
    for (unsigned i = 0; i < 32; i++)
        assert_int_equal(bits >> i & 1, i < count && plain[span.start - base + i]);
}

TEST(agrees_with_an_array_of_flags)
{
    static bool plain[STRETCH], other_plain[STRETCH];
    wt_bytes set = {0}, other = {0};
    uint64_t seed = 1;
    for (int round = 0; round < 3000; round++) {
        change(&set, plain, &seed);
        change(&other, other_plain, &seed);
        if (round % 16 == 0) {
            bool adds = round % 32;
            assert_true(adds ? wt_bytes_add_all(&set, &other) : wt_bytes_remove_all(&set, &other));
            for (size_t i = 0; i < STRETCH; i++)
                plain[i] = other_plain[i] ? adds : plain[i];
        }
        compare(&set, plain, &seed);
    }
    assert_true(wt_bytes_remove(&set, wt_span_at(base, STRETCH)));
    assert_true(wt_bytes_is_empty(&set));
    wt_bytes_free(&other);
}

/* A set's tree is only as high as its addresses lie apart. */
TEST(combines_sets_of_any_two_heights)
{
    uint64_t seed = 2;
    for (int round = 0; round < 2000; round++) {
        wt_span spans[2];
        wt_bytes sets[2] = {0}, sum = {0};
        for (size_t i = 0; i < 2; i++) {
            uint64_t start = base + (next_random(&seed) >> (24 + next_random(&seed) % 40));
            spans[i] = wt_span_at(start, 1 + (next_random(&seed) >> (24 + next_random(&seed) % 40)));
            assert_true(wt_bytes_add(&sets[i], spans[i]) && wt_bytes_add_all(&sum, &sets[i]));
        }
        assert_true(wt_bytes_remove_all(&sets[0], &sets[1]));
        for (unsigned edge = 0; edge < 8; edge++) {
            wt_span byte =
                wt_span_at((edge & 2 ? spans[edge / 4].start : spans[edge / 4].end) - (edge & 1), 1);
            bool in_first = wt_span_holds(spans[0], byte), in_second = wt_span_holds(spans[1], byte);
            assert_int_equal(wt_bytes_has_any(&sum, byte), in_first || in_second);
            assert_int_equal(wt_bytes_has_all(&sets[0], byte), in_first && !in_second);
        }
        assert_true(wt_bytes_remove_all(&sum, &sets[0]) && wt_bytes_remove_all(&sum, &sets[1]));
        assert_true(wt_bytes_is_empty(&sum));
        wt_bytes_free(&sets[0]);
        wt_bytes_free(&sets[1]);
    }
}

TEST(holds_the_whole_address_space_with_one_hole)
{
    wt_bytes set = {0};
    assert_true(wt_bytes_add(&set, (wt_span){0, UINT64_MAX}));
    assert_true(wt_bytes_remove(&set, wt_span_at(base, 1)));
    assert_int_equal(wt_bytes_first(&set, (wt_span){5, UINT64_MAX}).end, base);
    assert_int_equal(wt_bytes_bits(&set, base - 1, 3), 0x5);
    assert_false(wt_bytes_has_any(&set, wt_span_at(UINT64_C(1) << 60, 8)));
    wt_bytes_free(&set);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(agrees_with_an_array_of_flags),
        cmocka_unit_test(combines_sets_of_any_two_heights),
        cmocka_unit_test(holds_the_whole_address_space_with_one_hole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
