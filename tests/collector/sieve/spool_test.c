#include "collector/sieve/spool.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "tests/support/run.h"
#include "tests/support/test.h"

enum { HELD = 16, LONGEST_BYTES = 150000, ROOM_BYTES = 8 << 20 };

static void make_bytes(uint64_t id, wt_bytes *bytes)
{
    uint64_t dice = wt_hash_mix(1, id), size_bytes = dice % (dice >> 63 ? LONGEST_BYTES : 200);
    wt_bytes_clear(bytes);
    for (uint64_t at = 0; at < size_bytes; at += sizeof dice)
        wt_put_fixed(bytes, wt_hash_mix(id, at), WT_MIN(sizeof dice, size_bytes - at));
}

static wt_spool *open_with_little_room(void)
{
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    limit.rlim_cur = ROOM_BYTES;
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &limit), 0);
    signal(SIGXFSZ, SIG_IGN);
    wt_spool *spool = wt_spool_open(scratch_file("run.wtrace", "", 0), NULL);
    assert_non_null(spool);
    return spool;
}

TEST(what_is_dropped_in_any_order_makes_room_and_the_rest_stays_intact)
{
    wt_spool *spool = open_with_little_room();
    wt_spooled held[HELD] = {0};
    uint64_t ids[HELD] = {0}, seed = 0, total_bytes = 0;
    wt_bytes expected = {0}, got = {0};
    for (uint64_t id = 1; total_bytes < 4 * ROOM_BYTES; id++) {
        size_t slot = next_random(&seed) % HELD;
        if (ids[slot]) {
            make_bytes(ids[slot], &expected);
            assert_true(wt_spool_get(spool, held[slot], &got, NULL));
            assert_int_equal(got.count, expected.count);
            assert_true(!got.count || memcmp(got.items, expected.items, got.count) == 0);
            wt_spool_drop(spool, held[slot]);
        }
        make_bytes(ids[slot] = id, &expected);
        assert_true(wt_spool_put(spool, wt_cursor_over(expected.items, expected.count), &held[slot], NULL));
        total_bytes += expected.count;
    }
    free(expected.items);
    free(got.items);
    wt_spool_close(spool);
}

TEST(a_full_disk_is_named)
{
    static const char megabyte[1 << 20];
    wt_spool *spool = open_with_little_room();
    wt_error error;
    unsigned count = 0;
    while (count <= ROOM_BYTES / sizeof megabyte &&
           wt_spool_put(spool, wt_cursor_over(megabyte, sizeof megabyte), &(wt_spooled){0}, &error))
        count++;
    assert_int_equal(count, ROOM_BYTES / sizeof megabyte);
    assert_contains(error.message, "cannot write the trace's scratch file: File too large");
    wt_spool_close(spool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_dropped_in_any_order_makes_room_and_the_rest_stays_intact),
        cmocka_unit_test(a_full_disk_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
