/* The trace builder's warp events: gathered for a launch, then sorted into chunks. */
#include <stdlib.h>

#include "tests/support/builder_state.h"

enum { LAUNCH_NS = 500, EXIT_OFFSET = 0xfff0 };

static unsigned warp_count(const trace_builder *t)
{
    return (unsigned)(t->block_threads + WT_WARP_LANES - 1) / WT_WARP_LANES;
}

/* The first `count` lanes, or all. */
static uint32_t first_lanes(uint64_t count)
{
    return count < WT_WARP_LANES ? (1U << count) - 1 : ALL_LANES;
}

static uint32_t lanes_of_warp(const trace_builder *t, unsigned warp)
{
    return first_lanes(t->block_threads - warp * WT_WARP_LANES);
}

void trace_event_spec(trace_builder *t, event_spec spec)
{
    assert_true(t->launching && spec.block < t->blocks && spec.warp < warp_count(t));
    wt_event event = {
        .address = spec.address,
        .operand = spec.operand,
        .time_ns = spec.time_ns,
        .mask = spec.mask ? spec.mask : lanes_of_warp(t, spec.warp),
        .repeat = WT_MAX(spec.repeat, 1),
        .list = WT_NONE,
        .values = WT_NONE,
        .lane_stride = spec.stride || spec.uniform ? spec.stride : (int32_t)spec.site.size_bytes,
        .row_stride = spec.row_stride,
        .row_shift = spec.row_shift ? spec.row_shift : WT_SINGLE_ROW,
        .warp = spec.warp,
        .is_sparse = spec.is_sparse,
    };
    size_t count = wt_lane_count(event.mask);
    if (spec.addresses) {
        event.list = (uint32_t)t->addresses.count;
        for (size_t i = 0; i < count; i++)
            assert_true(wt_array_push(&t->addresses, spec.addresses[i]));
    }
    if (spec.values) {
        event.values = (uint32_t)t->values.count;
        for (size_t i = 0; i < count * spec.site.size_bytes; i++)
            assert_true(wt_array_push(&t->values, ((const uint8_t *)spec.values)[i]));
    }
    built_event built = {spec.block, t->events.count + 1, spec.site, event};
    assert_true(wt_array_push(&t->events, built));
}

void trace_block_event(trace_builder *t, wt_site site, uint64_t block)
{
    for (unsigned warp = 0; warp < warp_count(t); warp++)
        trace_event(t, site, .block = block, .warp = (uint8_t)warp, .uniform = true);
}

void trace_grid_values(trace_builder *t, wt_site site, uint64_t base, uint64_t threads, const void *values)
{
    for (uint64_t block = 0; block < t->blocks && block * t->block_threads < threads; block++)
        for (unsigned warp = 0; warp < warp_count(t); warp++) {
            uint64_t gid = block * t->block_threads + warp * WT_WARP_LANES, offset = gid * site.size_bytes;
            if (gid >= threads) return;
            trace_event(t, site, .block = block, .warp = (uint8_t)warp,
                        .mask = lanes_of_warp(t, warp) & first_lanes(threads - gid), .address = base + offset,
                        .values = values ? (const uint8_t *)values + offset : NULL);
        }
}

/* Lanes whose entry, or end, the test has given itself get no other. */
static void add_entries_and_exits(trace_builder *t)
{
    size_t given = t->events.count, warps = warp_count(t);
    struct {
        uint32_t entered, ended;
    } *seen = calloc(t->blocks * warps + 1, sizeof *seen);
    assert_non_null(seen);
    for (size_t i = 0; i < given; i++) {
        built_event *built = &t->events.items[i];
        size_t slot = built->block * warps + built->event.warp;
        if (built->site.kind == WT_ENTER) seen[slot].entered |= built->event.mask;
        if (built->site.kind == WT_EXIT || built->site.flags & WT_WITHHELD)
            seen[slot].ended |= built->event.mask;
        built->order += t->blocks * warps;
    }
    wt_site enter = {.function = t->launch.function, .kind = WT_ENTER};
    wt_site leave = {.function = t->launch.function, .offset = EXIT_OFFSET, .kind = WT_EXIT};
    for (size_t slot = 0; slot < t->blocks * warps; slot++) {
        uint64_t block = slot / warps;
        uint8_t warp = (uint8_t)(slot % warps);
        uint32_t entering = lanes_of_warp(t, warp) & ~seen[slot].entered;
        uint32_t leaving = t->launch.unfinished ? 0 : lanes_of_warp(t, warp) & ~seen[slot].ended;
        if (entering) {
            trace_event(t, enter, .block = block, .warp = warp, .mask = entering,
                        .address = t->launch.stack_top, .operand = block % TRACE_SM_COUNT);
            t->events.items[t->events.count - 1].order = slot;
        }
        if (leaving) {
            trace_event(t, leave, .block = block, .warp = warp, .mask = leaving);
            t->events.items[t->events.count - 1].order += t->blocks * warps;
        }
    }
    free(seen);
}

static int compare_events(const void *left, const void *right, void *strands)
{
    const built_event *a = left, *b = right;
    uint32_t count = *(const uint32_t *)strands;
    if (a->block % count != b->block % count) return a->block % count < b->block % count ? -1 : 1;
    if (a->block != b->block) return a->block < b->block ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

static uint32_t intern_site(wt_batch *batch, const wt_site *site)
{
    uint32_t index = 0;
    while (index < batch->sites.count && memcmp(&batch->sites.items[index], site, sizeof *site) != 0)
        index++;
    if (index == batch->sites.count) assert_true(wt_array_push(&batch->sites, *site));
    return index;
}

static void add_to_batch(const trace_builder *t, wt_batch *batch, const built_event *built)
{
    if (!batch->runs.count || batch->runs.items[batch->runs.count - 1].block != built->block)
        assert_true(wt_array_push(
            &batch->runs, (wt_run){.block = built->block, .first_event = (uint32_t)batch->events.count}));
    batch->runs.items[batch->runs.count - 1].event_count++;
    wt_event event = built->event;
    event.site = intern_site(batch, &built->site);
    size_t count = wt_lane_count(event.mask);
    if (event.list != WT_NONE) {
        event.list = (uint32_t)batch->addresses.count;
        for (size_t i = 0; i < count; i++)
            assert_true(wt_array_push(&batch->addresses, t->addresses.items[built->event.list + i]));
    }
    if (event.values != WT_NONE) {
        event.values = (uint32_t)batch->values.count;
        for (size_t i = 0; i < count * built->site.size_bytes; i++)
            assert_true(wt_array_push(&batch->values, t->values.items[built->event.values + i]));
    }
    assert_true(wt_array_push(&batch->events, event));
}

static bool is_full(const trace_builder *t, const wt_batch *batch)
{
    return batch->events.count >= t->spec.chunk_events ||
           batch->addresses.count + WT_WARP_LANES > WT_BATCH_MAX_ADDRESSES ||
           batch->values.count + WT_WARP_LANES * WT_MAX_VALUE_BYTES > WT_BATCH_MAX_VALUE_BYTES;
}

static void write_chunks(trace_builder *t)
{
    wt_encoder *encoder = wt_encoder_new();
    assert_non_null(encoder);
    wt_batch batch = {.launch = t->launch_count - 1};
    uint64_t ended_threads = 0;
    for (size_t i = 0; i < t->events.count; i++) {
        const built_event *built = &t->events.items[i], *next = i + 1 < t->events.count ? built + 1 : NULL;
        batch.strand = (uint32_t)(built->block % t->spec.strands);
        add_to_batch(t, &batch, built);
        if (built->site.kind == WT_EXIT || built->site.flags & WT_WITHHELD)
            ended_threads += wt_lane_count(built->event.mask);
        if (!next || next->block != built->block) {
            batch.runs.items[batch.runs.count - 1].ends_block =
                !t->launch.unfinished || ended_threads >= t->block_threads;
            ended_threads = 0;
        }
        if (next && next->block % t->spec.strands == batch.strand && !is_full(t, &batch)) continue;
        check_written(t, wt_writer_add_batch(t->writer, encoder, &batch, &t->error));
        wt_batch_clear(&batch);
    }
    wt_batch_free(&batch);
    wt_encoder_free(encoder);
}

void trace_finish_launch(trace_builder *t)
{
    if (!t->launching) return;
    if (!(t->launch.flags & WT_LAUNCH_UNRECORDED)) {
        if (!t->launch.bare) add_entries_and_exits(t);
        if (t->events.count)
            qsort_r(t->events.items, t->events.count, sizeof *t->events.items, compare_events,
                    &t->spec.strands);
        write_chunks(t);
        trace_host(t, WT_HOST_LAUNCH_END, .flags = t->launch.unfinished ? 0 : WT_LAUNCH_FINISHED,
                   .launch_end = {t->launch_count - 1, t->time_ns,
                                  t->time_ns + WT_MAX(t->launch.busy_ns, LAUNCH_NS)});
    }
    t->events.count = t->addresses.count = t->values.count = 0;
    t->launching = false;
}
