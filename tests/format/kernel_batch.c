/* The events of five textbook kernels with 256 threads a block, in the collector's order. */
#include "tests/format/fixtures.h"
#include "tests/support/test.h"

enum {
    WARPS = 8,
    TILE = 16,
    FLOAT = 4,
    SHARED_START = 0x400,
    SITES = 64,
    MATRIX = 512,
    IMAGE = 4096,
    SM_COUNT = 132
};
#define BUFFER(number) (UINT64_C(0x7f3a00000000) + (number)*UINT64_C(0x4200000))

const char *const kernel_names[KERNEL_COUNT] = {"saxpy", "matmul", "stencil", "reduce", "gather"};

typedef struct {
    wt_batch *batch;
    uint64_t seed, block, sm;
    uint8_t warp;
} maker;

static wt_event *add(maker *m, uint32_t site, wt_kind kind, wt_space space, uint64_t address)
{
    m->batch->sites.items[site] =
        (wt_site){.offset = site * 16, .size_bytes = space ? FLOAT : 0, .kind = kind, .space = space};
    wt_event event = {.address = address,
                      .site = site,
                      .mask = UINT32_MAX,
                      .repeat = 1,
                      .list = WT_NONE,
                      .values = WT_NONE,
                      .lane_stride = space ? FLOAT : 0,
                      .row_shift = WT_SINGLE_ROW,
                      .warp = m->warp};
    assert_true(wt_array_push(&m->batch->events, event));
    return &m->batch->events.items[m->batch->events.count - 1];
}

/* An access by a warp that is two rows of a 16 x 16 block. */
static wt_event *add_rows(maker *m, uint32_t site, wt_kind kind, wt_space space, uint64_t address,
                          int32_t row_bytes)
{
    wt_event *event = add(m, site, kind, space, address + (uint64_t)(2 * m->warp * row_bytes));
    event->row_shift = 4;
    event->row_stride = row_bytes;
    return event;
}

static void enter(maker *m)
{
    add(m, 0, WT_ENTER, WT_NO_SPACE, 0xfffcc0)->operand = m->sm;
}

static void leave(maker *m)
{
    add(m, 1, WT_EXIT, WT_NO_SPACE, 0);
}

static uint64_t own_element(const maker *m, unsigned buffer)
{
    return BUFFER(buffer) + (m->block * WARPS + m->warp) * WT_WARP_LANES * FLOAT;
}

static void make_saxpy(maker *m)
{
    for (m->warp = 0; m->warp < WARPS; m->warp++) {
        enter(m);
        for (unsigned i = 0; i < 3; i++)
            add(m, 2 + i, i < 2 ? WT_LOAD : WT_STORE, WT_GLOBAL, own_element(m, i));
        leave(m);
    }
}

static void make_matmul(maker *m)
{
    enum { ROW = MATRIX * FLOAT, TILE_ROW = TILE * FLOAT, TILE_B = SHARED_START + TILE * TILE_ROW };
    uint64_t top = m->block / (MATRIX / TILE) * TILE * ROW, left = m->block % (MATRIX / TILE) * TILE_ROW;
    for (uint64_t base = 0; base < MATRIX; base += TILE) {
        for (m->warp = 0; m->warp < WARPS; m->warp++) {
            if (!base) enter(m);
            add_rows(m, 2, WT_LOAD, WT_GLOBAL, BUFFER(0) + top + base * FLOAT, ROW);
            add_rows(m, 3, WT_LOAD, WT_GLOBAL, BUFFER(1) + base * ROW + left, ROW);
            add_rows(m, 4, WT_STORE, WT_SHARED, SHARED_START, TILE_ROW);
            add_rows(m, 5, WT_STORE, WT_SHARED, TILE_B, TILE_ROW);
            add(m, 6, WT_BARRIER, WT_NO_SPACE, 0);
        }
        for (m->warp = 0; m->warp < WARPS; m->warp++) {
            for (uint32_t k = 0; k < TILE; k++) {
                if (k % 4 == 0)
                    add_rows(m, 10 + k, WT_LOAD, WT_SHARED, SHARED_START + k * FLOAT, TILE_ROW)->lane_stride =
                        0;
                add_rows(m, 30 + k, WT_LOAD, WT_SHARED, TILE_B + k * TILE_ROW, 0);
            }
            add(m, 7, WT_BARRIER, WT_NO_SPACE, 0);
        }
    }
    for (m->warp = 0; m->warp < WARPS; m->warp++) {
        add_rows(m, 8, WT_STORE, WT_GLOBAL, BUFFER(2) + top + left, ROW);
        leave(m);
    }
}

static void make_stencil(maker *m)
{
    enum { ROW = IMAGE * FLOAT, ACROSS = IMAGE / TILE };
    static const int64_t neighbours[] = {-FLOAT, FLOAT, -ROW, ROW};
    uint64_t column = m->block % ACROSS, corner = m->block / ACROSS * TILE * ROW + column * TILE * FLOAT;
    for (m->warp = 0; m->warp < WARPS; m->warp++) {
        uint32_t inside = column == 0 ? 0xfffefffe : column == ACROSS - 1 ? 0x7fff7fff : UINT32_MAX;
        if (m->block < ACROSS && !m->warp) inside &= 0xffff0000;
        enter(m);
        add_rows(m, 2, WT_LOAD, WT_GLOBAL, BUFFER(0) + corner, ROW);
        for (uint32_t i = 0; i < WT_COUNT(neighbours); i++)
            add_rows(m, 3 + i, WT_LOAD, WT_GLOBAL, BUFFER(0) + corner + (uint64_t)neighbours[i], ROW)->mask =
                inside;
        add_rows(m, 7, WT_STORE, WT_GLOBAL, BUFFER(1) + corner, ROW);
        leave(m);
    }
}

static void make_reduce(maker *m)
{
    enum { WARP_BYTES = WT_WARP_LANES * FLOAT };
    for (m->warp = 0; m->warp < WARPS; m->warp++) {
        enter(m);
        add(m, 2, WT_LOAD, WT_GLOBAL, own_element(m, 0));
        add(m, 3, WT_STORE, WT_SHARED, SHARED_START + m->warp * WARP_BYTES);
        add(m, 4, WT_BARRIER, WT_NO_SPACE, 0);
    }
    for (uint32_t stride = WARPS * WT_WARP_LANES / 2; stride; stride /= 2)
        for (m->warp = 0; m->warp < WARPS; m->warp++) {
            uint64_t own = SHARED_START + m->warp * WARP_BYTES;
            for (uint32_t i = 0; i < 3 && m->warp * WT_WARP_LANES < stride; i++)
                add(m, 5 + i, i < 2 ? WT_LOAD : WT_STORE, WT_SHARED, i ? own : own + stride * FLOAT)->mask =
                    stride < WT_WARP_LANES ? (1U << stride) - 1 : UINT32_MAX;
            add(m, 8, WT_BARRIER, WT_NO_SPACE, 0);
        }
    for (m->warp = 0; m->warp < WARPS; m->warp++) {
        if (!m->warp) add(m, 9, WT_LOAD, WT_SHARED, SHARED_START)->mask = 1;
        if (!m->warp) add(m, 10, WT_STORE, WT_GLOBAL, BUFFER(1) + m->block * FLOAT)->mask = 1;
        leave(m);
    }
}

static void make_gather(maker *m)
{
    for (m->warp = 0; m->warp < WARPS; m->warp++) {
        enter(m);
        add(m, 2, WT_LOAD, WT_GLOBAL, own_element(m, 0));
        add(m, 3, WT_LOAD, WT_GLOBAL, 0)->list = (uint32_t)m->batch->addresses.count;
        for (unsigned lane = 0; lane < WT_WARP_LANES; lane++)
            assert_true(
                wt_array_push(&m->batch->addresses, BUFFER(1) + next_random(&m->seed) % (1 << 24) * FLOAT));
        add(m, 4, WT_STORE, WT_GLOBAL, own_element(m, 2));
        leave(m);
    }
}

void make_kernel_batch(wt_batch *batch, test_kernel kernel, unsigned largest_gap)
{
    static void (*const make_block[KERNEL_COUNT])(maker *) = {make_saxpy, make_matmul, make_stencil,
                                                              make_reduce, make_gather};
    enum { MOST_EVENTS_A_BLOCK = 8192 };
    wt_batch_clear(batch);
    batch->launch = batch->strand = 0;
    for (unsigned i = 0; i < SITES; i++)
        assert_true(wt_array_push(&batch->sites, (wt_site){0}));
    maker m = {.batch = batch};
    while (batch->events.count + MOST_EVENTS_A_BLOCK <= WT_BATCH_MAX_EVENTS) {
        uint32_t first = (uint32_t)batch->events.count;
        m.sm = next_random(&m.seed) % SM_COUNT;
        make_block[kernel](&m);
        assert_true(wt_array_push(&batch->runs,
                                  (wt_run){m.block, first, (uint32_t)batch->events.count - first, true}));
        m.block += 1 + next_random(&m.seed) % largest_gap;
    }
}
