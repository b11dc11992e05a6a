/* Well-formed traces that make no sense: the reader checks no address, size or order. */
#include <stdlib.h>

#include "analyzer/report/report.h"
#include "tests/analyzer/analyzed.h"

enum { TRACES = 150, STEPS = 60, SITES = 24, WARPS = 2, BLOCKS = 4 };

/* Small, near one of a few bases, or extreme, so that things collide and overflow. */
static uint64_t odd_number(uint64_t *seed)
{
    static const uint64_t bases[] = {
        0, 0, 0, TRACE_SHARED_START, 0x7e0000000000, 0x7e0000000000, UINT32_MAX, INT64_MAX, UINT64_MAX - 255};
    static const uint64_t reaches[] = {1, 4, 9, 256};
    uint64_t base = bases[next_random(seed) % WT_COUNT(bases)];
    return base + next_random(seed) % reaches[next_random(seed) % WT_COUNT(reaches)];
}

static void add_host_event(trace_builder *t, uint64_t *seed)
{
    wt_host_event event = {
        .kind = WT_HOST_ALLOCATE, .flags = next_random(seed) % 256, .stream = next_random(seed) % 3};
    if (next_random(seed) % 3) event.kind += next_random(seed) % (WT_HOST_KIND_COUNT - WT_HOST_ALLOCATE);
    for (size_t i = 0; i < WT_HOST_FIELDS; i++)
        event.fields[i] = odd_number(seed);
    if (next_random(seed) % 2) event.data = "text";
    trace_host_event(t, event);
}

static wt_site odd_site(trace_builder *t, uint32_t kernel, uint64_t *seed)
{
    static const uint32_t sizes[] = {1, 2, 3, 4, 4, 8, 16, 32, 33, 512, 4096, UINT32_MAX};
    site_spec spec = {.function = kernel};
    spec.kind = next_random(seed) % 2 ? WT_LOAD + next_random(seed) % 3 : next_random(seed) % WT_KIND_COUNT;
    spec.space =
        next_random(seed) % 2 ? WT_GLOBAL + next_random(seed) % 2 : next_random(seed) % WT_SPACE_COUNT;
    spec.size_bytes = sizes[next_random(seed) % WT_COUNT(sizes)];
    spec.unused_bytes = next_random(seed) % 4 ? 0 : (uint32_t)next_random(seed);
    spec.flags = next_random(seed) % 3 ? 0 : next_random(seed) % 128;
    spec.line = next_random(seed) % 6;
    spec.instruction_flags = next_random(seed) % 40 ? 0 : next_random(seed) % 256;
    spec.scope = next_random(seed) % 4 ? WT_SCOPE_NONE : WT_SCOPE_GPU;
    spec.type = next_random(seed) % (WT_TYPE_F64 + 1);
    spec.address_arguments = next_random(seed) % 4 ? next_random(seed) % 4 : next_random(seed);
    return trace_site_spec(t, spec);
}

static void add_warp_event(trace_builder *t, wt_site site, uint64_t *seed)
{
    uint64_t addresses[WT_WARP_LANES];
    uint32_t values[WT_WARP_LANES * WT_MAX_VALUE_BYTES / sizeof(uint32_t)];
    for (size_t i = 0; i < WT_COUNT(addresses); i++)
        addresses[i] = odd_number(seed);
    for (size_t i = 0; i < WT_COUNT(values); i++)
        values[i] = next_random(seed) % 64 ? 0 : INT32_MAX;
    event_spec event = {site, .block = next_random(seed) % BLOCKS};
    event.warp = next_random(seed) % WARPS;
    event.mask = next_random(seed) % 2 ? ALL_LANES : (uint32_t)next_random(seed) | 1;
    event.address = odd_number(seed);
    event.stride = (int32_t)odd_number(seed);
    event.operand = odd_number(seed);
    if (next_random(seed) % 4 == 0) event.addresses = addresses;
    if ((site.kind == WT_LOAD || site.kind == WT_STORE) && site.size_bytes <= WT_MAX_VALUE_BYTES)
        event.values = values;
    trace_event_spec(t, event);
}

static trace_builder *make_nonsense(uint64_t seed)
{
    trace_builder *t = trace_begin(.strands = 2, .chunk_events = 9);
    uint32_t stack_bytes = (uint32_t)odd_number(&seed);
    uint32_t kernel = trace_function(t, "f(float*, int*)", PARAMETERS(8, 8), .stack_bytes = stack_bytes,
                                     .static_shared_bytes = 256);
    wt_site sites[SITES];
    for (size_t i = 0; i < SITES; i++)
        sites[i] = odd_site(t, kernel, &seed);
    for (int launch = 0; launch < 3; launch++) {
        for (int i = 0; i < STEPS / 4; i++)
            add_host_event(t, &seed);
        launch_spec spec = {
            kernel, {BLOCKS}, {WARPS * WT_WARP_LANES}, .unfinished = next_random(&seed) % 4 == 0};
        spec.arguments[0] = odd_number(&seed);
        spec.arguments[1] = odd_number(&seed);
        spec.stack_top = odd_number(&seed);
        trace_launch_spec(t, spec);
        for (int i = 0; i < STEPS; i++)
            add_warp_event(t, sites[next_random(&seed) % SITES], &seed);
    }
    return t;
}

static void assert_reportable(const wt_analyzed *analyzed)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    wt_report report;
    assert_true(wt_report_build(&report, analyzed, 1, NULL));
    assert_true(wt_report_judge(&report, &(wt_policy){0}));
    wt_report_writer *const writers[] = {wt_report_write_text, wt_report_write_json, wt_report_write_junit,
                                         wt_report_write_sarif, wt_report_write_html};
    for (size_t i = 0; i < WT_COUNT(writers); i++)
        assert_true(writers[i](&report, &(wt_report_style){.all = true}, out));
    fclose(out);
    free(text);
    wt_report_free(&report);
}

TEST(every_check_ends_with_well_formed_findings)
{
    wt_kinds seen = 0;
    for (uint64_t i = 0; i < TRACES; i++) {
        const wt_findings *findings = analyze(make_nonsense(i << 32), 0);
        for (size_t k = 0; k < findings->list.count; k++) {
            const wt_finding *finding = findings->list.items[k];
            assert_int_equal(finding->id, k + 1);
            assert_true(!finding->cause || (!finding->cause->cause && finding->cause->id < finding->id));
            seen |= WT_KIND_BIT(finding->kind);
        }
        assert_reportable(&(wt_analyzed){analyzed_trace(), *findings});
    }
    wt_kinds expected = KIND(OOB_GLOBAL) | KIND(OOB_SHARED) | KIND(OOB_LOCAL) | KIND(MISALIGNED) |
                        KIND(USE_AFTER_FREE) | KIND(UNINIT_GLOBAL) | KIND(UNINIT_SHARED) | KIND(NAN_INF) |
                        KIND(ASSERT) | KIND(CUDA_ERROR);
    assert_int_equal(seen & expected, expected);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_check_ends_with_well_formed_findings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
