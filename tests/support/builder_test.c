#include "format/reader.h"
#include "tests/support/builder.h"
#include "tests/support/test.h"

static const char *make_trace(trace_spec spec, bool unfinished)
{
    trace_builder *t = trace_begin_spec(spec);
    uint64_t out = trace_allocate(t, 4000);
    uint32_t scale = trace_function(t, "scale(int, float*)", PARAMETERS(4, 8));
    wt_site store = trace_site(t, scale, .kind = WT_STORE, .space = WT_GLOBAL, .line = 31), wild = store;
    wild.flags = WT_WITHHELD;
    trace_launch(t, scale, .grid = {3}, .block = {40}, ARGUMENTS(100, out), .unfinished = unfinished);
    trace_event(t, wild, .block = 2, .mask = lanes(30, 31));
    trace_grid_access(t, store, out, 100);
    return trace_end(t);
}

/* Counts lanes by kind, and returns how many blocks end. */
static unsigned count_lanes(const char *path, uint64_t by_kind[WT_KIND_COUNT])
{
    wt_reader *reader = wt_reader_open(path, NULL);
    assert_non_null(reader);
    assert_null(wt_reader_contents(reader)->damage);
    wt_decoder *decoder = wt_decoder_new();
    wt_batch batch = {0};
    unsigned ended = 0;
    for (size_t chunk = 0; chunk < wt_reader_contents(reader)->chunk_count; chunk++) {
        assert_true(wt_reader_decode(reader, decoder, chunk, &batch, NULL));
        for (size_t i = 0; i < batch.events.count; i++)
            by_kind[batch.sites.items[batch.events.items[i].site].kind] +=
                wt_lane_count(batch.events.items[i].mask);
        for (size_t i = 0; i < batch.runs.count; i++)
            ended += batch.runs.items[i].ends_block;
    }
    wt_batch_free(&batch);
    wt_decoder_free(decoder);
    wt_reader_close(reader);
    return ended;
}

TEST(every_thread_enters_and_all_but_the_withheld_exit)
{
    const trace_spec specs[] = {{0}, {.chunk_events = 3, .strands = 2}};
    for (size_t i = 0; i < WT_COUNT(specs); i++) {
        uint64_t by_kind[WT_KIND_COUNT] = {0};
        assert_int_equal(count_lanes(make_trace(specs[i], false), by_kind), 3);
        assert_true(by_kind[WT_ENTER] == 120 && by_kind[WT_STORE] == 102 && by_kind[WT_EXIT] == 118);
    }
}

TEST(an_unfinished_launch_has_no_exits)
{
    uint64_t by_kind[WT_KIND_COUNT] = {0};
    assert_int_equal(count_lanes(make_trace((trace_spec){0}, true), by_kind), 0);
    assert_true(by_kind[WT_ENTER] == 120 && by_kind[WT_EXIT] == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_thread_enters_and_all_but_the_withheld_exit),
        cmocka_unit_test(an_unfinished_launch_has_no_exits),
    };
    return cmocka_run_group_tests_name("support.builder", tests, NULL, NULL);
}
