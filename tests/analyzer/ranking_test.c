#include "tests/analyzer/analyzed.h"

#define MEMORY_KINDS (KIND(OOB_GLOBAL) | KIND(UNINIT_GLOBAL) | KIND(UNINIT_SHARED) | KIND(LEAK))

typedef struct {
    trace_builder *t;
    uint32_t kernel;
    uint64_t buffer;
} program;

static program begin(void)
{
    trace_builder *t = trace_begin();
    program p = {t, trace_function(t, "gather(int*)", PARAMETERS(8), .static_shared_bytes = 128),
                 trace_allocate(t, 128)};
    trace_launch(t, p.kernel, .block = {64}, ARGUMENTS(p.buffer));
    return p;
}

static wt_site overrun(const program *p, uint32_t line, uint16_t flags)
{
    return trace_site(p->t, p->kernel, .kind = WT_STORE, .space = WT_GLOBAL, .line = line, .flags = flags,
                      .address_arguments = 1);
}

TEST(an_unwritten_index_is_the_cause_of_the_wild_access_that_uses_it)
{
    program p = begin();
    trace_event(
        p.t,
        trace_site(p.t, p.kernel, .kind = WT_LOAD, .space = WT_GLOBAL, .line = 5, .type = WT_TYPE_INTEGER),
        .address = p.buffer);
    trace_event(p.t, overrun(&p, 6, WT_WITHHELD), .address = p.buffer + (1 << 30), .mask = 0xf);
    const wt_findings *findings = analyze(p.t, MEMORY_KINDS);
    assert_finding_count(findings, 3);
    assert_int_equal(findings->list.items[0]->kind, WT_FINDING_UNINIT_GLOBAL);
    assert_int_equal(findings->list.items[1]->kind, WT_FINDING_LEAK);
    assert_ptr_equal(findings->list.items[2]->cause, findings->list.items[0]);
    assert_int_equal(findings->list.items[2]->id, 3);
}

TEST(what_stopped_threads_left_unwritten_is_their_faults_consequence)
{
    program p = begin();
    trace_event(p.t, overrun(&p, 6, WT_WITHHELD), .address = p.buffer + (1 << 30));
    trace_event(
        p.t,
        trace_site(p.t, p.kernel, .kind = WT_LOAD, .space = WT_SHARED, .line = 8, .type = WT_TYPE_INTEGER),
        .warp = 1, .address = TRACE_SHARED_START);
    const wt_findings *findings = analyze(p.t, MEMORY_KINDS & ~KIND(LEAK));
    assert_finding_count(findings, 2);
    assert_int_equal(findings->list.items[0]->kind, WT_FINDING_OOB_GLOBAL);
    assert_ptr_equal(findings->list.items[1]->cause, findings->list.items[0]);
}

TEST(the_same_threads_on_later_lines_are_folded_and_a_later_launch_comes_later)
{
    program p = begin();
    trace_grid_access(p.t, overrun(&p, 8, 0), p.buffer, 64);
    trace_grid_access(p.t, overrun(&p, 7, 0), p.buffer, 64);
    trace_launch(p.t, p.kernel, .block = {64}, ARGUMENTS(p.buffer));
    trace_grid_access(p.t, overrun(&p, 2, 0), p.buffer, 64);
    const wt_findings *findings = analyze(p.t, KIND(OOB_GLOBAL));
    assert_finding_count(findings, 3);
    const uint32_t lines[] = {7, 2, 8};
    for (size_t i = 0; i < WT_COUNT(lines); i++) {
        assert_int_equal(findings->list.items[i]->place.line, lines[i]);
        assert_ptr_equal(findings->list.items[i]->cause, i == 2 ? findings->list.items[0] : NULL);
    }
}

TEST(without_lines_a_kernels_faults_of_one_kind_are_folded)
{
    program p = begin();
    for (uint32_t mask = 1; mask <= 2; mask++)
        trace_event(p.t, overrun(&p, 0, 0), .address = p.buffer + 128, .mask = mask);
    const wt_findings *findings = analyze(p.t, KIND(OOB_GLOBAL));
    assert_finding_count(findings, 2);
    assert_ptr_equal(findings->list.items[1]->cause, findings->list.items[0]);
}

static uint64_t fingerprint(const char *source, uint32_t line)
{
    program p = begin();
    trace_source(p.t, TRACE_SOURCE, source, false);
    trace_grid_access(p.t, overrun(&p, line, 0), p.buffer, 64);
    return only_finding(analyze(p.t, KIND(OOB_GLOBAL)), WT_FINDING_OOB_GLOBAL)->fingerprint;
}

TEST(a_fingerprint_survives_a_moved_line_but_not_a_changed_one)
{
    uint64_t before = fingerprint("out[i] = 0;\n", 1);
    assert_int_equal(fingerprint("\n// moved\n    out[i]=0;\n", 3), before);
    assert_int_not_equal(fingerprint("out[j] = 0;\n", 1), before);
}

TEST(too_little_shared_memory_is_one_error)
{
    program p = begin();
    for (unsigned warp = 0; warp < 2; warp++)
        trace_event(p.t,
                    trace_site(p.t, p.kernel, .kind = WT_STORE, .space = WT_SHARED, .line = 5 + warp,
                               .flags = WT_WITHHELD),
                    .warp = warp, .address = TRACE_SHARED_START + 512);
    const wt_findings *findings = analyze(p.t, KIND(OOB_SHARED));
    assert_finding_count(findings, 2);
    assert_int_equal(findings->list.items[0]->place.line, 5);
    assert_ptr_equal(findings->list.items[1]->cause, findings->list.items[0]);
}

TEST(a_handful_of_scattered_threads_gets_no_made_up_explanation)
{
    program p = begin();
    trace_launch(p.t, p.kernel, .grid = {8}, .block = {128}, ARGUMENTS(p.buffer));
    wt_site store = overrun(&p, 6, 0);
    const unsigned gids[] = {250, 467, 731, 1000};
    for (const unsigned *gid = gids; gid < gids + WT_COUNT(gids); gid++)
        trace_event(p.t, store, .block = *gid / 128, .warp = *gid % 128 / WT_WARP_LANES,
                    .mask = 1U << *gid % WT_WARP_LANES, .address = p.buffer + 128);
    analyze(p.t, KIND(OOB_GLOBAL));
    wt_findings explained = {0};
    assert_true(wt_analyze(analyzed_trace(), &(wt_analysis_options){KIND(OOB_GLOBAL), .explain = true},
                           &explained, NULL));
    const wt_finding *finding = only_finding(&explained, WT_FINDING_OOB_GLOBAL);
    assert_int_equal(thread_count(finding), 4);
    assert_null(finding->explanation.predicate);
    wt_findings_free(&explained);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_unwritten_index_is_the_cause_of_the_wild_access_that_uses_it),
        cmocka_unit_test(what_stopped_threads_left_unwritten_is_their_faults_consequence),
        cmocka_unit_test(the_same_threads_on_later_lines_are_folded_and_a_later_launch_comes_later),
        cmocka_unit_test(without_lines_a_kernels_faults_of_one_kind_are_folded),
        cmocka_unit_test(a_fingerprint_survives_a_moved_line_but_not_a_changed_one),
        cmocka_unit_test(too_little_shared_memory_is_one_error),
        cmocka_unit_test(a_handful_of_scattered_threads_gets_no_made_up_explanation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
