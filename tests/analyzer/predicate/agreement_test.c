/* The search agrees with the plain evaluator, on random predicates. */
#include <glob.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "analyzer/predicate/search.h"
#include "tests/analyzer/predicate/random_predicate.h"
#include "tests/support/builder.h"
#include "tests/support/test.h"

enum { MOST_BLOCKS = 12, MOST_LANE_EVENTS = 20000, SITES = 10 };

typedef struct {
    unsigned tried, divided; /* predicates, and those that some threads match and some don't */
} score;

/* Adds to the gids that the map has. */
static bool count_events(void *context, void *strand, const wt_match *match, wt_error *error)
{
    (void)strand;
    (void)error;
    WT_EACH_LANE (lane, match->mask) {
        uint64_t *count = wt_map_find(context, match->block * match->launch->block_threads +
                                                   match->warp * WT_WARP_LANES + lane);
        if (count) *count += match->event->repeat;
    }
    return true;
}

static uint64_t gid_of(const plain_thread *thread)
{
    return thread->id.block * thread->launch->block_threads + thread->id.thread;
}

static void compare_threads(const wt_search *search, const plain_threads *threads, score *total)
{
    wt_error error;
    wt_threads found = {0};
    if (!wt_search_launch(search, threads->items->launch->number, &found, &error))
        fail_msg("%s", error.message);
    size_t matches = 0;
    for (size_t i = 0; i < threads->count; i++) {
        const plain_thread *thread = &threads->items[i];
        bool expected = plain_matches(search->predicate, search->negated, thread);
        uint32_t mask = wt_threads_mask(&found, thread->id.block, thread->id.thread / WT_WARP_LANES);
        if (expected != (mask >> thread->id.thread % WT_WARP_LANES & 1))
            fail_msg("%s: gid %" PRIu64 " should give %d for %s%s", search->trace->path, gid_of(thread),
                     expected, search->negated ? "the negation of " : "", search->predicate->text);
        matches += expected;
    }
    total->tried++;
    total->divided += matches > 0 && matches < threads->count;
    wt_threads_free(&found);
}

static void compare_events(wt_search search, const plain_threads *threads)
{
    wt_error error;
    wt_map counts = {0};
    for (size_t i = 0; i < threads->count; i++)
        assert_true(wt_map_set(&counts, gid_of(&threads->items[i]), 0));
    search.by_event = true;
    search = wt_search_narrowed(&search, threads->items->launch->number);
    assert_true(wt_search_run(&search, &(wt_consumer){.context = &counts, .take = count_events}, &error));
    for (size_t i = 0; i < threads->count; i++)
        if (wt_map_get(&counts, gid_of(&threads->items[i])) !=
            plain_matching_events(search.predicate, search.negated, &threads->items[i]))
            fail_msg("%s: gid %" PRIu64 " has other events for %s", search.trace->path,
                     gid_of(&threads->items[i]), search.predicate->text);
    wt_map_free(&counts);
}

/* The search reads the whole launch; the plain evaluator, as many blocks of it as it can afford. */
static plain_threads read_some_blocks(const wt_trace *trace, const wt_launch *launch)
{
    uint64_t lane_events = 1, blocks[MOST_BLOCKS];
    for (size_t i = 0; i < trace->contents->chunk_count; i++)
        if (trace->contents->chunks[i].launch == launch->number)
            lane_events += trace->contents->chunks[i].records * WT_WARP_LANES;
    uint64_t count = WT_MIN(MOST_LANE_EVENTS * launch->block_count / lane_events + 1,
                            WT_MIN(launch->block_count, MOST_BLOCKS));
    for (uint64_t i = 0; i < count; i++)
        blocks[i] = launch->block_count - 1 - i * (launch->block_count / count);
    return plain_read(trace, launch, blocks, count);
}

static void compare_on(const char *path, unsigned predicates, uint64_t seed, score *total)
{
    wt_error error;
    wt_trace *trace = wt_trace_open(path, &error);
    assert_non_null(trace);
    if (trace->launch_count > 0) {
        plain_threads threads = read_some_blocks(trace, &trace->launches[seed % trace->launch_count]);
        for (unsigned i = 0; i < predicates; i++) {
            char *text = random_predicate(&seed, &threads, trace->contents->process.values);
            wt_predicate *predicate = wt_predicate_parse(text, &error);
            if (!predicate) fail_msg("%s", error.message);
            wt_search search = {
                .trace = trace, .scan.threads = 1 + i % 3, .predicate = predicate, .negated = i % 4 == 0};
            compare_threads(&search, &threads, total);
            if (i % 3 == 0) compare_events(search, &threads);
            wt_predicate_free(predicate);
            free(text);
        }
        plain_free(&threads);
    }
    wt_trace_close(trace);
}

static void add_random_event(trace_builder *t, uint64_t *seed, wt_site site, uint64_t block, uint32_t threads,
                             uint64_t buffer)
{
    static const uint32_t words[] = {0,          1,          2,          3,          40,        0xffffffff,
                                     0x7fc00000, 0x7f800000, 0x3f000000, 0xc0200000, 0x7e003c00};
    uint32_t values[WT_WARP_LANES * 4], warp = next_random(seed) % ((threads + 31) / 32);
    uint32_t existing = lanes(0, WT_MIN(threads - warp * 32, 32) - 1),
             some = (uint32_t)next_random(seed) & existing;
    uint64_t addresses[WT_WARP_LANES], base = site.space == WT_GLOBAL ? buffer + block * 256
                                              : site.space            ? TRACE_SHARED_START
                                                                      : 0;
    for (size_t i = 0; i < WT_COUNT(values); i++)
        values[i] = words[next_random(seed) % WT_COUNT(words)];
    for (size_t i = 0; i < WT_COUNT(addresses); i++)
        addresses[i] = base + next_random(seed) % 40 * 16;
    uint64_t shape = site.space ? next_random(seed) % 4 : 0;
    bool has_values = (site.kind == WT_LOAD || site.kind == WT_STORE) && next_random(seed) % 4;
    trace_event(t, site, .block = block, .warp = (uint8_t)warp,
                .mask = next_random(seed) % 2 ? some : existing, .address = base, .uniform = shape == 0,
                .addresses = shape == 1 ? addresses : NULL, .row_shift = shape == 2 ? 3 : 5,
                .row_stride = shape == 2 ? 128 : 0, .values = has_values ? values : NULL,
                .repeat = next_random(seed) % 8 ? 1 : 3);
}

static const char *random_trace(uint64_t seed)
{
    static const uint32_t shapes[][6] = {
        {5, 1, 1, 64, 1, 1}, {2, 3, 1, 5, 7, 1}, {2, 2, 2, 4, 3, 4}, {3, 1, 2, 32, 2, 1}};
    const uint32_t *shape = shapes[seed % WT_COUNT(shapes)];
    trace_builder *t = trace_begin(.values = WT_VALUES_ALL, .chunk_events = seed % 3 ? 1 + seed % 7 : 0,
                                   .strands = 1 + seed % 3);
    uint64_t buffer = trace_allocate(t, 1200);
    uint32_t f = trace_function(t, "void ns::mix<3>(float*, int, float, Pair, unsigned long)",
                                PARAMETERS(8, 4, 4, 8, 8), .static_shared_bytes = 400);
    wt_site sites[SITES] = {
        trace_site(t, f, .kind = WT_LOAD, .space = WT_GLOBAL, .line = 3, .type = WT_TYPE_F32),
        trace_site(t, f, .kind = WT_LOAD, .space = WT_GLOBAL, .line = 3, .size_bytes = 16,
                   .unused_bytes = 0x0f1),
        trace_site(t, f, .kind = WT_LOAD, .space = WT_SHARED, .size_bytes = 1),
        trace_site(t, f, .kind = WT_STORE, .space = WT_GLOBAL, .line = 9, .size_bytes = 8,
                   .type = WT_TYPE_F16),
        trace_site(t, f, .kind = WT_STORE, .space = WT_SHARED, .line = 12, .file = "/src/lib.h",
                   .sass = "@!P1 STS [R1], R2"),
        trace_site(t, f, .kind = WT_STORE, .space = WT_LOCAL, .line = 1, .size_bytes = 2),
        trace_site(t, f, .kind = WT_ATOMIC, .space = WT_GLOBAL, .line = 20),
        trace_site(t, f, .kind = WT_PREFETCH, .space = WT_GLOBAL, .line = 21),
        trace_site(t, f, .kind = WT_BARRIER, .line = 30),
        trace_site(t, f, .kind = WT_SYNCWARP, .line = 31),
    };
    trace_launch(t, f, .grid = {shape[0], shape[1], shape[2]}, .block = {shape[3], shape[4], shape[5]},
                 ARGUMENTS(buffer, 40, 0x40200000, 0xfffe00000007, UINT64_MAX - 1), .bare = seed % 5 == 0,
                 .unfinished = seed % 4 == 1);
    for (unsigned i = 0; i < 60; i++) {
        wt_site site = sites[next_random(&seed) % SITES];
        add_random_event(t, &seed, site, next_random(&seed) % (shape[0] * shape[1] * shape[2]),
                         shape[3] * shape[4] * shape[5], buffer);
    }
    return trace_end(t);
}

TEST(agrees_on_made_up_traces)
{
    score total = {0};
    for (uint64_t seed = 0; seed < 24; seed++)
        compare_on(random_trace(seed), 200, seed << 32, &total);
    assert_true(total.divided > total.tried / 3);
}

TEST(agrees_on_recorded_traces)
{
    glob_t paths;
    if (glob(WT_SOURCE_DIR "/examples/traces/*.wtrace", 0, NULL, &paths) != 0) skip();
    score total = {0};
    for (size_t i = 0; i < paths.gl_pathc; i++)
        compare_on(paths.gl_pathv[i], WT_MAX(10, 400 / (unsigned)paths.gl_pathc), (uint64_t)i << 32 | i,
                   &total);
    globfree(&paths);
    assert_true(total.divided > total.tried / 8);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(agrees_on_made_up_traces),
        cmocka_unit_test(agrees_on_recorded_traces),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
