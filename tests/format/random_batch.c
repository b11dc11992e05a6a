#include "tests/format/fixtures.h"
#include "tests/support/test.h"

/* Each draw is a statement of its own, or on one side of a sequence point: the order must not be up to the
 * compiler. */

static bool one_in(uint64_t *seed, unsigned chances)
{
    return next_random(seed) % chances == 0;
}

/* Of any width, and as often near 2^64 as near 0. */
static uint64_t any_number(uint64_t *seed)
{
    uint64_t number = next_random(seed);
    number >>= next_random(seed) % 64;
    return one_in(seed, 2) ? number : -number;
}

static void add_sites(wt_batch *batch, uint64_t *seed)
{
    static const uint32_t sizes[] = {0, 1, 2, 3, 4, 4, 4, 8, 12, 16, 32, 4096};
    enum { FIRST_KINDS = WT_RESIZE_SHARED + 1, FIRST_SPACES = WT_CONSTANT + 1 };
    for (uint64_t count = 1 + next_random(seed) % 12; count--;) {
        wt_site site = {.function = one_in(seed, 4) ? WT_NONE : 0};
        site.offset = (uint32_t)any_number(seed);
        site.size_bytes = sizes[next_random(seed) % WT_COUNT(sizes)];
        site.unused_bytes = (uint32_t)any_number(seed);
        site.flags = (uint16_t)any_number(seed);
        site.kind = one_in(seed, 6) ? WT_ENTER : (uint8_t)(next_random(seed) % FIRST_KINDS);
        site.space = one_in(seed, 2) ? WT_GLOBAL : (uint8_t)(next_random(seed) % FIRST_SPACES);
        assert_true(wt_array_push(&batch->sites, site));
    }
}

static void change_fields(wt_event *event, const wt_batch *batch, uint64_t *seed, unsigned calm)
{
    if (one_in(seed, calm)) event->site = (uint32_t)(next_random(seed) % batch->sites.count);
    if (one_in(seed, calm)) event->warp = (uint8_t)(next_random(seed) % WT_BLOCK_WARPS);
    if (one_in(seed, calm)) event->mask = (uint32_t)any_number(seed);
    if (one_in(seed, calm)) event->repeat = (uint32_t)any_number(seed);
    if (one_in(seed, calm)) event->address = any_number(seed);
    if (one_in(seed, calm)) event->operand = any_number(seed);
    if (one_in(seed, calm)) event->lane_stride = (int32_t)any_number(seed);
    if (one_in(seed, calm)) event->row_stride = (int32_t)any_number(seed);
    if (one_in(seed, calm)) event->row_shift = (uint8_t)(next_random(seed) % (WT_SINGLE_ROW + 1));
    event->time_ns = one_in(seed, calm) ? any_number(seed) : 0;
    event->mask = WT_MAX(event->mask, 1);
    event->repeat = WT_MAX(event->repeat, 1);
}

/* Numbers around a base, in a random unit and range. */
static void draw_numbers(uint64_t *seed, uint64_t *numbers, size_t count)
{
    uint64_t base = any_number(seed), range = one_in(seed, 4) ? 0 : UINT64_MAX >> next_random(seed) % 64;
    unsigned shift = one_in(seed, 2) ? 0 : next_random(seed) % 8;
    for (size_t i = 0; i < count; i++)
        numbers[i] = base + ((next_random(seed) & range) << shift);
}

static void add_list(wt_batch *batch, wt_event *event, const wt_event *model, uint64_t *seed)
{
    uint64_t list[WT_WARP_LANES] = {0};
    unsigned count = wt_lane_count(event->mask);
    draw_numbers(seed, list, count);
    if (model->list != WT_NONE && wt_lane_count(model->mask) == count && !one_in(seed, 4))
        for (unsigned i = 0; i < count; i++)
            list[i] = batch->addresses.items[model->list + i] + 128;
    event->list = (uint32_t)batch->addresses.count;
    for (unsigned i = 0; i < count; i++)
        assert_true(wt_array_push(&batch->addresses, list[i]));
}

static void add_values(wt_batch *batch, wt_event *event, const wt_event *model, uint64_t *seed)
{
    size_t lane_bytes = batch->sites.items[event->site].size_bytes,
           size = lane_bytes * wt_lane_count(event->mask);
    if (!lane_bytes || lane_bytes > WT_MAX_VALUE_BYTES) return;
    if (model->values != WT_NONE && model->site == event->site && model->mask == event->mask &&
        one_in(seed, 2)) {
        event->values = model->values;
        return;
    }
    uint64_t numbers[WT_WARP_LANES * WT_MAX_VALUE_BYTES] = {0};
    size_t element_bytes = lane_bytes <= sizeof(uint64_t) ? lane_bytes : sizeof(uint32_t);
    draw_numbers(seed, numbers, size / element_bytes);
    event->values = (uint32_t)batch->values.count;
    for (size_t i = 0; i < size; i++)
        assert_true(
            wt_array_push(&batch->values, (uint8_t)(numbers[i / element_bytes] >> i % element_bytes * 8)));
}

static void add_event(wt_batch *batch, uint64_t *seed, unsigned calm, size_t period)
{
    wt_event model = {.mask = UINT32_MAX, .list = WT_NONE, .values = WT_NONE};
    size_t count = batch->events.count;
    if (count >= period)
        model = batch->events.items[one_in(seed, calm) ? next_random(seed) % count : count - period];
    wt_event event = model;
    event.address += 1024;
    event.list = event.values = WT_NONE;
    if (count < period) calm = 2;
    change_fields(&event, batch, seed, calm);
    if ((model.list != WT_NONE) != one_in(seed, 2 * calm)) add_list(batch, &event, &model, seed);
    if ((model.values != WT_NONE) != one_in(seed, 2 * calm)) add_values(batch, &event, &model, seed);
    assert_true(wt_array_push(&batch->events, event));
}

void make_random_batch(wt_batch *batch, uint64_t seed, uint32_t event_count)
{
    seed <<= 32;
    wt_batch_clear(batch);
    batch->launch = 0;
    batch->strand = (uint32_t)any_number(&seed);
    add_sites(batch, &seed);
    unsigned calm = 2U << next_random(&seed) % 8;
    size_t period = 1 + next_random(&seed) % 16;
    uint64_t block = one_in(&seed, 2) ? 0 : next_random(&seed) >> 3;
    do {
        uint32_t first = (uint32_t)batch->events.count;
        uint32_t count = (uint32_t)(one_in(&seed, 3) ? next_random(&seed) % 40 : period);
        wt_run run = {block, first, WT_MIN(count, event_count - first), one_in(&seed, 2)};
        assert_true(wt_array_push(&batch->runs, run));
        for (uint32_t i = 0; i < run.event_count; i++)
            add_event(batch, &seed, calm, period);
        block += one_in(&seed, 3) ? 1 + next_random(&seed) % 5 : 1;
    } while (batch->events.count < event_count);
}

void make_sparse_batch(wt_batch *batch, uint64_t seed, uint32_t event_count)
{
    make_random_batch(batch, seed, event_count);
    for (wt_event *event = batch->events.items; event_count--; event++) {
        if (event->values == WT_NONE || one_in(&seed, 3)) continue;
        event->is_sparse = true;
        size_t size = batch->sites.items[event->site].size_bytes;
        uint8_t *values = batch->values.items + event->values;
        bool is_edited = one_in(&seed, 2);
        for (unsigned rank = 0; is_edited && rank < wt_lane_count(event->mask); rank++)
            if (one_in(&seed, 2))
                memset(values + rank * size, 0, size);
            else if (rank && one_in(&seed, 2))
                memcpy(values + rank * size, values + (rank - 1) * size, size);
    }
}
