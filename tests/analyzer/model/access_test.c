#include "analyzer/model/access.h"

#include "analyzer/model/scan.h"
#include "tests/analyzer/model/opened.h"

#define BASE UINT64_C(0x7e0000000000)

enum { BUFFER_BYTES = 1000, EVENTS = 4000 };

typedef struct {
    unsigned events, inside, faulty, dense, mistakes;
} score;

static bool touches_every_byte(const wt_view *view, const wt_event *event, wt_span span)
{
    for (uint64_t at = span.start; at < span.end; at++) {
        bool is_touched = false;
        WT_EACH_LANE (lane, event->mask)
            is_touched |=
                at - wt_lane_address(view->batch, event, lane) < wt_view_site(view, event)->size_bytes;
        if (!is_touched) return false;
    }
    return true;
}

/* Works each event out lane by lane. */
static bool compare(void *context, void *strand, const wt_view *view, wt_error *error)
{
    (void)strand, (void)error;
    score *sum = context;
    WT_EACH_EVENT (run, event, view->batch) {
        uint32_t size = wt_view_site(view, event)->size_bytes, oob = 0, misaligned = 0;
        if (!size) continue;
        wt_span expected = {UINT64_MAX, 0}, span = wt_event_span(view->batch, event);
        WT_EACH_LANE (lane, event->mask) {
            uint64_t address = wt_lane_address(view->batch, event, lane);
            expected = (wt_span){WT_MIN(expected.start, address), WT_MAX(expected.end, address + size)};
            oob |= (uint32_t)(address < BASE || address + size > BASE + BUFFER_BYTES) << lane;
            misaligned |= (uint32_t)(address % size != 0) << lane;
            sum->mistakes += wt_lane_target(view, event, lane).span.start != BASE;
        }
        wt_access access = wt_classify(view, event);
        bool is_dense = wt_event_is_dense(view->batch, event);
        sum->mistakes += span.start != expected.start || span.end != expected.end || access.oob != oob ||
                         access.misaligned != misaligned || !access.inside != (oob != 0) ||
                         (is_dense && !touches_every_byte(view, event, span));
        sum->events++;
        sum->inside += oob == 0;
        sum->faulty += oob != 0;
        sum->dense += is_dense;
    }
    return true;
}

static void add_random_event(trace_builder *t, wt_site site, uint64_t *seed)
{
    uint32_t masks[] = {ALL_LANES, lanes(3, 20), (uint32_t)next_random(seed) | 2};
    uint64_t list[WT_WARP_LANES], address = BASE - 40 + next_random(seed) % 300 * 4;
    for (size_t lane = 0; lane < WT_COUNT(list); lane++)
        list[lane] = address + next_random(seed) % 50 * 4;
    int32_t stride = ((int32_t)(next_random(seed) % 7) - 2) * 4;
    event_spec event = {site, .mask = masks[next_random(seed) % 3], .address = address, .stride = stride,
                        .uniform = !stride};
    uint64_t shape = next_random(seed) % 3;
    if (shape == 1) event.addresses = list;
    if (shape == 2) {
        event.row_shift = (uint8_t)(1 + next_random(seed) % 4);
        event.row_stride = ((int32_t)(next_random(seed) % 9) - 2) * 16;
    }
    trace_event_spec(t, event);
}

TEST(the_warp_level_shortcuts_agree_with_a_look_at_each_lane)
{
    trace_builder *t = trace_begin(.chunk_events = 500);
    uint32_t kernel = trace_function(t, "gather(float*)", PARAMETERS(8));
    trace_launch(t, kernel, ARGUMENTS(trace_allocate(t, BUFFER_BYTES, .address = BASE)));
    const wt_site sites[] = {
        trace_site(t, kernel, .kind = WT_LOAD, .space = WT_GLOBAL, .address_arguments = 1),
        trace_site(t, kernel, .kind = WT_STORE, .space = WT_GLOBAL, .size_bytes = 8, .address_arguments = 1),
    };
    uint64_t seed = 6;
    for (int i = 0; i < EVENTS; i++)
        add_random_event(t, sites[i % 2], &seed);
    wt_trace *trace = open_built(t);
    score sum = {0};
    assert_true(wt_scan_launch(trace, 0, 1, &(wt_visitor){&sum, .visit = compare}, NULL));
    assert_int_equal(sum.events, EVENTS);
    assert_int_equal(sum.mistakes, 0);
    assert_true(sum.inside > EVENTS / 10 && sum.faulty > EVENTS / 10 && sum.dense > EVENTS / 50);
    wt_trace_close(trace);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_warp_level_shortcuts_agree_with_a_look_at_each_lane),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
