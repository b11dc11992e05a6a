#include <inttypes.h>
#include <jansson.h>

#include "tests/support/builder.h"
#include "tests/support/run.h"
#include "tests/support/test.h"

enum { THREADS = 128, BYTES = THREADS * sizeof(float) };
#define OUT UINT64_C(0x7f0000100000)

static size_t count_of(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

/* Allocate, memset, upload, one launch that writes and one that reads, download, free. */
static const char *life_of_a_buffer(void)
{
    trace_builder *t = trace_begin(.values = WT_VALUES_ALL, .strands = 2);
    trace_source(t, TRACE_SOURCE, "\nout[i] = i / 2.f;\nx = in[0];\n", false);
    trace_allocate(t, BYTES, .address = OUT, .stack = trace_stack_at(t, "/src/main.cu", 10));
    trace_memset(t, OUT, 0, BYTES);
    trace_upload(t, OUT, 16);
    uint32_t fill = trace_function(t, "fill(float*)", PARAMETERS(8));
    uint32_t use = trace_function(t, "use(int, float const*)", PARAMETERS(4, 8));
    wt_site store = trace_site(t, fill, .kind = WT_STORE, .space = WT_GLOBAL, .line = 2, .type = WT_TYPE_F32);
    wt_site load = trace_site(t, use, .kind = WT_LOAD, .space = WT_GLOBAL, .line = 3);
    float values[THREADS];
    for (int i = 0; i < THREADS; i++)
        values[i] = (float)i / 2;
    trace_launch(t, fill, .grid = {2}, .block = {THREADS / 2}, ARGUMENTS(OUT));
    trace_grid_values(t, store, OUT, THREADS, values);
    trace_launch(t, use, .grid = {3}, ARGUMENTS(7, OUT + 256));
    for (uint64_t block = 0; block < 3; block++)
        trace_event(t, load, .block = block, .address = OUT + 260, .uniform = true);
    trace_download(t, OUT, BYTES);
    trace_free(t, OUT);
    return trace_end(t);
}

TEST(lists_host_calls_and_threads_in_order)
{
    run_result result = run_warptrace("history", life_of_a_buffer(), "arg0+260");
    assert_status(result, 0);
    assert_string_equal(
        result.out,
        "0x7f0000100104 is arg0+260 in launch 0\n"
        "host: allocated: 512 bytes at 0x7f0000100000    main.cu:10\n"
        "host: set to 0x0 by a memset of 512 bytes\n"
        "launch 0, fill<<<2, 64>>>\n"
        "  block 1, thread 1              store arg0+260 = 32.5  kernel.cu:2    out[i] = i / 2.f;\n"
        "launch 1, use<<<3, 32>>>\n"
        "  block 0, thread 0 and 31 more  load arg1+4, 4 bytes   kernel.cu:3    x = in[0];\n"
        "  block 1, thread 0 and 31 more  load arg1+4, 4 bytes   kernel.cu:3    x = in[0];\n"
        "  block 2, thread 0 and 31 more  load arg1+4, 4 bytes   kernel.cu:3    x = in[0];\n"
        "host: read by a copy of 512 bytes to the host\n"
        "host: freed\n");
}

TEST(every_form_names_the_same_address)
{
    const char *path = life_of_a_buffer();
    const char *forms[] = {"0x7f0000100104", " arg0 + 0x104 ", "arg1+4", "0x7f0000100108-4",
                           "arg0.u64[0]+262"};
    for (size_t i = 0; i < WT_COUNT(forms); i++)
        assert_contains(run_warptrace("history", path, forms[i]).out, "store arg0+260 = 32.5");
}

TEST(size_writes_limit_and_selection_narrow_or_widen_it)
{
    const char *path = life_of_a_buffer();
    const char *out = run_warptrace("history", path, "arg0+12", "--size", "8", "--writes").out;
    assert_contains(out, "written by a copy of 16 bytes from the host");
    assert_int_equal(count_of(out, "store"), 2);
    assert_int_equal(count_of(out, "read by") + count_of(out, "?"), 0);

    out = run_warptrace("history", path, "arg0+260", "--limit", "3").out;
    assert_contains(out, "32.5");
    assert_contains(out, "... and 5 more");

    out = run_warptrace("history", path, "arg1+4", "--kernel", "use", "--block", "2").out;
    assert_int_equal(count_of(out, "store"), 0);
    assert_int_equal(count_of(out, "load"), 1);
    assert_contains(out, "only the selected launches");
}

TEST(json_has_the_same_events)
{
    json_t *document =
        json_loads(run_warptrace("history", life_of_a_buffer(), "arg0+260", "--format", "json").out, 0, NULL);
    json_t *events = json_object_get(document, "events");
    assert_int_equal(json_array_size(events), 8);
    const char *kind, *value, *target;
    int line, block, thread, known;
    assert_int_equal(json_unpack(json_array_get(events, 2), "{ss ss ss si s[i] s[i] sb}", "kind", &kind,
                                 "value", &value, "target", &target, "line", &line, "block", &block, "thread",
                                 &thread, "order_known", &known),
                     0);
    assert_string_equal(format_text("%s %s %s %d %d/%d %d", kind, target, value, line, block, thread, known),
                        "store arg0+260 32.5 2 1/1 1");
    json_decref(document);
}

TEST(refuses_what_is_no_address)
{
    const char *path = life_of_a_buffer();
    const char *cases[][2] = {
        {"arg7", "has no arg7"},
        {"arg0+x", "the offset in 'arg0+x'"},
        {"table", "'table' is not an address"},
        {"0xzz", "0xzz"},
        {"shared+4", "--block"},
        {"arg0.u64[1]", "is not a pointer"},
        {"", "is not an address"},
    };
    for (size_t i = 0; i < WT_COUNT(cases); i++) {
        run_result result = run_warptrace("history", path, cases[i][0]);
        assert_status(result, 2);
        assert_contains(result.err, cases[i][1]);
    }
    assert_contains(run_warptrace("history", path, "arg0", "--launch", "1").err, "is not a pointer");
    assert_contains(run_warptrace("history", path, "arg0", "--block", "3").err, "no such block");
    assert_contains(run_warptrace("history", path).err, "give an address, or --thread");
    assert_contains(run_warptrace("history", path, "0x10").out, "no event");
}

static const char *store_then_load(bool barrier)
{
    trace_builder *t = trace_begin(.chunk_events = 2);
    uint32_t kernel = trace_function(t, "tile()", .static_shared_bytes = 256);
    wt_site store = trace_site(t, kernel, .kind = WT_STORE, .space = WT_SHARED, .line = 1);
    wt_site sync = trace_site(t, kernel, .kind = WT_BARRIER, .line = 2);
    wt_site load = trace_site(t, kernel, .kind = WT_LOAD, .space = WT_SHARED, .line = 3);
    trace_launch(t, kernel, .grid = {2, 2}, .block = {64});
    for (uint64_t block = 0; block < 4; block++) {
        trace_event(t, store, .block = block, .address = TRACE_SHARED_START);
        if (barrier) trace_block_event(t, sync, block);
        trace_event(t, load, .block = block, .warp = 1, .address = TRACE_SHARED_START);
    }
    return trace_end(t);
}

TEST(a_barrier_orders_shared_memory)
{
    const char *out = run_warptrace("history", store_then_load(true), "shared+64", "--block", "1,1").out;
    assert_contains(out, "\n  block (1,1), thread 16  store shared+64");
    assert_contains(out, "\n  block (1,1), thread 48  load shared+64");
    assert_int_equal(count_of(out, "block ("), 2);
    assert_contains(out, "--values all");

    out = run_warptrace("history", store_then_load(false), "shared+64", "--block", "3").out;
    assert_contains(out, "\n? block (1,1), thread 48  load shared+64");
    assert_contains(out, "marked ?");
}

static const char *two_writers(wt_kind kind, uint64_t first_ns, uint64_t second_ns)
{
    trace_builder *t = trace_begin(.strands = 2);
    trace_allocate(t, 4, .address = OUT, .kind = WT_MEMORY_VARIABLE, .name = "counter");
    uint32_t kernel = trace_function(t, "count()");
    wt_site site = trace_site(t, kernel, .kind = kind, .space = WT_GLOBAL, .line = 1);
    trace_launch(t, kernel, .grid = {2});
    trace_event(t, site, .block = 0, .mask = 1, .address = OUT, .time_ns = first_ns);
    trace_event(t, site, .block = 1, .mask = 1, .address = OUT, .time_ns = second_ns);
    return trace_end(t);
}

TEST(only_the_clock_orders_blocks)
{
    assert_contains(run_warptrace("history", two_writers(WT_STORE, 0, 0), "counter").out,
                    "\n? block 1, thread 0  store counter+0");
    const char *out = run_warptrace("history", two_writers(WT_ATOMIC, 2000, 1000), "counter").out;
    assert_contains(out, ">>>\n  block 1, thread 0  atomic");
    assert_int_equal(count_of(out, "?"), 0);
}

TEST(another_block_of_the_cluster_reaches_shared_memory)
{
    trace_builder *t = trace_begin();
    uint32_t kernel = trace_function(t, "swap()", .static_shared_bytes = 128);
    wt_site load = trace_site(t, kernel, .kind = WT_LOAD, .space = WT_CLUSTER, .line = 1);
    trace_launch(t, kernel, .grid = {4}, .cluster = {2, 1, 1});
    for (uint64_t block = 0; block < 4; block++)
        trace_event(t, load, .block = block,
                    .address = (~block & 1) << WT_CLUSTER_RANK_SHIFT | TRACE_SHARED_START);
    const char *out = run_warptrace("history", trace_end(t), "shared+8", "--block", "3").out;
    assert_contains(out, "block 2, thread 2  load shared+8 of rank 1");
    assert_int_equal(count_of(out, "load"), 1);
}

TEST(a_pitched_copy_passes_over_the_padding)
{
    trace_builder *t = trace_begin();
    trace_allocate(t, 4096, .address = OUT);
    trace_host(t, WT_HOST_COPY, .stream = TRACE_STREAM,
               .copy = {.to = OUT,
                        .from = 0x1000,
                        .row_bytes = 100,
                        .rows = 2,
                        .slices = 2,
                        .to_pitch_bytes = 512,
                        .to_slice_bytes = 2048,
                        .direction = WT_COPY_HOST_TO_DEVICE});
    const char *path = trace_end(t);
    const struct {
        uint64_t offset;
        size_t copies;
    } cases[] = {{99, 1}, {100, 0}, {512, 1}, {1024, 0}, {2048 + 611, 1}, {2048 + 612, 0}};
    for (size_t i = 0; i < WT_COUNT(cases); i++)
        assert_int_equal(
            count_of(run_warptrace("history", path, format_text("%" PRIu64, OUT + cases[i].offset)).out,
                     "copy"),
            cases[i].copies);
}

TEST(says_what_it_cannot_see)
{
    trace_builder *t = trace_begin();
    trace_allocate(t, 64, .address = OUT, .kind = WT_MEMORY_MANAGED);
    trace_memset(t, OUT, 1, 64);
    uint32_t kernel = trace_function(t, "hidden\033[2J(int*)", PARAMETERS(8));
    trace_launch(t, kernel, ARGUMENTS(OUT), .flags = WT_LAUNCH_UNRECORDED, .bare = true,
                 .stream = trace_stream(t, WT_STREAM_NON_BLOCKING));
    const char *out = run_warptrace("history", trace_end(t), "arg0").out;
    assert_contains(out, "was not recorded");
    assert_contains(out, "without leaving an event");
    assert_contains(out, "different streams");
    assert_null(strchr(out, '\033'));
}

TEST(a_call_through_a_wrapper_names_its_caller)
{
    const char *wrapped = WT_SOURCE_DIR "/examples/traces/graph_edge.wtrace";
    assert_contains(run_warptrace("history", wrapped, "arg0").out, ", from graph_edge.cu:");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_call_through_a_wrapper_names_its_caller),
        cmocka_unit_test(lists_host_calls_and_threads_in_order),
        cmocka_unit_test(every_form_names_the_same_address),
        cmocka_unit_test(size_writes_limit_and_selection_narrow_or_widen_it),
        cmocka_unit_test(json_has_the_same_events),
        cmocka_unit_test(refuses_what_is_no_address),
        cmocka_unit_test(a_barrier_orders_shared_memory),
        cmocka_unit_test(only_the_clock_orders_blocks),
        cmocka_unit_test(another_block_of_the_cluster_reaches_shared_memory),
        cmocka_unit_test(a_pitched_copy_passes_over_the_padding),
        cmocka_unit_test(says_what_it_cannot_see),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
