/* Random runs with planted differences: diff finds exactly those threads, however the runs were scheduled and
 * however little memory it may use. */
#include "analyzer/diff/diff.h"
#include "tests/support/builder.h"
#include "tests/support/test.h"

enum {
    ROUNDS = 12,
    BLOCKS = 6,
    BLOCK = 96,
    WARPS = BLOCK / WT_WARP_LANES,
    THREADS = BLOCKS * BLOCK,
    STEPS = 5
};

static uint64_t decided(uint64_t program, uint64_t gid, uint64_t step)
{
    return wt_hash_mix(wt_hash_mix(wt_hash_mix(1, program), gid), step);
}

static bool is_planted(uint64_t program, uint64_t gid)
{
    return decided(program, gid, STEPS) % 37 == 0;
}

typedef struct {
    uint64_t program;
    bool faulty;
    uint64_t schedule;
    unsigned block; /* threads */
    trace_builder *t;
    uint64_t buffer;
    wt_site sites[STEPS];
} run;

/* The last step, which all threads take, is the one that the faulty threads get wrong. */
static void take_step(run *self, unsigned step, uint64_t first_gid, uint32_t among)
{
    uint64_t addresses[WT_WARP_LANES];
    uint32_t values[WT_WARP_LANES], mask = 0, count = 0;
    WT_EACH_LANE (lane, among) {
        uint64_t gid = first_gid + lane, choice = decided(self->program, gid, step);
        if (step < STEPS - 1 && choice % 3 == 0) continue;
        mask |= 1U << lane;
        addresses[count] = self->buffer + sizeof *values * (gid * STEPS + step);
        values[count++] =
            (uint32_t)(choice >> 32) + (self->faulty && step == STEPS - 1 && is_planted(self->program, gid));
    }
    if (mask)
        trace_event(self->t, self->sites[step], .block = first_gid / self->block,
                    .warp = (uint8_t)(first_gid % self->block / WT_WARP_LANES), .mask = mask,
                    .addresses = addresses, .values = values);
}

static wt_trace *record(run self, const char *name)
{
    self.t = trace_begin(.values = WT_VALUES_ALL, .strands = 1 + next_random(&self.schedule) % 4,
                         .chunk_events = 1 + next_random(&self.schedule) % 50);
    self.buffer = trace_allocate(self.t, sizeof(uint32_t) * THREADS * STEPS,
                                 .address = 0x7f0000000000 + next_random(&self.schedule) % 4096 * 512);
    uint32_t kernel = trace_function(self.t, name, PARAMETERS(8));
    for (unsigned step = 0; step < STEPS; step++)
        self.sites[step] = trace_site(self.t, kernel, .kind = step % 2 ? WT_LOAD : WT_STORE,
                                      .space = WT_GLOBAL, .line = 1 + step);
    trace_launch(self.t, kernel, .grid = {THREADS / self.block}, .block = {self.block},
                 ARGUMENTS(self.buffer));
    for (unsigned step = 0; step < STEPS; step++) {
        uint64_t start = next_random(&self.schedule);
        for (unsigned turn = 0; turn < BLOCKS * WARPS; turn++) {
            uint64_t first_gid = (start % THREADS + turn) % (BLOCKS * WARPS) * WT_WARP_LANES;
            uint32_t early =
                next_random(&self.schedule) % 2 ? ALL_LANES : (uint32_t)next_random(&self.schedule);
            take_step(&self, step, first_gid, early);
            take_step(&self, step, first_gid, ~early);
        }
    }
    wt_trace *trace = wt_trace_open(trace_end(self.t), NULL);
    assert_non_null(trace);
    return trace;
}

static void check(uint64_t program, bool faulty, const char *bad_name, unsigned bad_block,
                  uint64_t memory_bytes)
{
    wt_trace *good = record((run){program, .schedule = program << 20, .block = BLOCK}, "void f<0>(int*)");
    wt_trace *bad = record((run){program, faulty, .schedule = program << 40, .block = bad_block}, bad_name);
    wt_diff diff;
    wt_error error;
    if (!wt_diff_find(&(wt_diff_request){{good, bad}, .memory_bytes = memory_bytes}, &diff, &error))
        fail_msg("%s", error.message);
    assert_int_equal(diff.partings.count, faulty);
    for (uint64_t gid = 0; faulty && gid < THREADS; gid++) {
        uint32_t mask =
            wt_threads_mask(&diff.partings.items->threads, gid / bad_block, gid % bad_block / WT_WARP_LANES);
        assert_int_equal(mask >> gid % WT_WARP_LANES & 1, is_planted(program, gid));
        assert_int_equal(diff.partings.items->place.line, STEPS);
    }
    wt_diff_free(&diff);
    wt_trace_close(good);
    wt_trace_close(bad);
}

TEST(finds_exactly_the_planted_threads)
{
    /* Everything at once; a few blocks at a time; warp by warp. */
    const uint64_t memories[] = {0, 40000, 6000};
    for (uint64_t program = 1; program <= ROUNDS; program++) {
        uint64_t memory_bytes = memories[program % WT_COUNT(memories)];
        bool faulty = program % 4;
        check(program, faulty, "void f<0>(int*)", BLOCK, memory_bytes);
        check(program, faulty, "void f<1>(int*)", BLOCK, memory_bytes);
    }
}

TEST(finds_them_by_their_results_in_another_shape)
{
    for (uint64_t program = 1; program <= ROUNDS / 2; program++)
        check(program, program % 3, "void f<0>(int*)", 2 * BLOCK, program % 2 ? 0 : 100000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_exactly_the_planted_threads),
        cmocka_unit_test(finds_them_by_their_results_in_another_shape),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
