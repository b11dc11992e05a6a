/* assert, cuda-error and leak: the checks that read the host's events. */
#include "tests/analyzer/analyzed.h"

#define TEXTS(literal) .data = (literal), .data_bytes = sizeof(literal) - 1
#define ASSERT_ERROR                                                                                         \
    .flags = WT_ERROR_STICKY, .error.code = 710,                                                             \
    TEXTS("cuCtxSynchronize\0CUDA_ERROR_ASSERT\0device-side assert")

/* A good launch, one that stops at an assert on line 32, and one that never starts. */
static trace_builder *stop_at_assert(void)
{
    trace_builder *t = trace_begin();
    uint32_t kernel = trace_function(t, "loss()", .registers = 8);
    trace_site(t, kernel, .line = 32, .instruction_flags = WT_FAILS_ASSERT);
    for (int i = 0; i < 3; i++)
        trace_launch(t, kernel, .grid = {4, 2}, .block = {64}, .unfinished = i > 0, .bare = i == 2);
    return t;
}

TEST(an_assert_has_its_launch_expression_and_threads_and_explains_the_error)
{
    trace_builder *t = stop_at_assert();
    for (uint64_t i = 0; i < 3; i++)
        trace_host(t, WT_HOST_ASSERT, .failed_assert = {32, {3 - i, 1}, {40 + i}},
                   TEXTS("kernel.cu\0loss\0label < classes"));
    trace_host(t, WT_HOST_CUDA_ERROR, ASSERT_ERROR);
    trace_host(t, WT_HOST_CUDA_ERROR, ASSERT_ERROR, .stack = trace_stack_at(t, TRACE_SOURCE, 80));
    const wt_findings *findings = analyze(t, KIND(ASSERT) | KIND(CUDA_ERROR));
    assert_finding_count(findings, 2);
    const wt_finding *finding = findings->list.items[0];
    assert_string_equal(finding->message, "3 of 512 threads fail `assert(label < classes)`");
    assert_string_equal(finding->place.file, TRACE_SOURCE);
    assert_int_equal(finding->occurrences.items[0].launch, 1);
    assert_first_thread(finding, 5, 42);
    assert_true(says_not_checked(findings, "also failed in 416 more threads that stopped without a message"));
    assert_ptr_equal(findings->list.items[1]->cause, finding);
}

TEST(without_the_drivers_messages_an_assert_still_has_its_line)
{
    trace_builder *t = stop_at_assert();
    trace_host(t, WT_HOST_CUDA_ERROR, ASSERT_ERROR);
    const wt_findings *findings = analyze(t, KIND(ASSERT));
    assert_int_equal(only_finding(findings, WT_FINDING_ASSERT)->place.line, 32);
    assert_true(says_not_checked(findings, "which threads failed the assert"));
}

TEST(an_assert_in_an_unrecorded_launch_is_still_an_error)
{
    trace_builder *t = trace_begin();
    trace_host(t, WT_HOST_ASSERT, .failed_assert.line = 7, TEXTS("other.cu\0void index()\0i < n"));
    const wt_finding *finding = only_finding(analyze(t, KIND(ASSERT)), WT_FINDING_ASSERT);
    assert_string_equal(wt_place_label(&finding->place).text, "other.cu:7");
    assert_string_equal(detail(finding, "function"), "void index()");
}

TEST(a_failed_kernel_without_a_known_cause_names_its_launch)
{
    trace_builder *t = stop_at_assert();
    trace_host(t, WT_HOST_CUDA_ERROR, .flags = WT_ERROR_STICKY, .error.code = 719,
               TEXTS("cuMemcpyDtoH\0CUDA_ERROR_LAUNCH_FAILED"));
    const wt_finding *finding =
        only_finding(analyze(t, KIND(ASSERT) | KIND(CUDA_ERROR)), WT_FINDING_CUDA_ERROR);
    assert_int_equal(finding->severity, WT_ERROR);
    assert_int_equal(finding->occurrences.items[0].launch, 1);
}

TEST(refused_work_is_an_error_but_a_probe_is_not)
{
    enum { NOTHING = -1 };
    const struct {
        const char *function;
        uint64_t code;
        int severity;
    } calls[] = {{"cuLaunchKernel", 1, WT_ERROR},     {"cuMemFree_v2", 1, WT_ERROR},
                 {"cuLaunchKernel", 701, WT_WARNING}, {"cuMemAlloc_v2", 2, WT_NOTE},
                 {"cuStreamQuery", 600, NOTHING},     {"cuPointerGetAttribute", 1, NOTHING},
                 {"cuMemFree_v2", 4, NOTHING}};
    for (size_t i = 0; i < WT_COUNT(calls); i++) {
        trace_builder *t = trace_begin();
        for (int repeat = 0; repeat < 2; repeat++)
            trace_host(t, WT_HOST_CUDA_ERROR, .error.code = calls[i].code, .data = calls[i].function);
        const wt_findings *findings = analyze(t, KIND(CUDA_ERROR));
        assert_finding_count(findings, calls[i].severity != NOTHING);
        if (calls[i].severity == NOTHING) continue;
        assert_int_equal(findings->list.items[0]->severity, calls[i].severity);
        assert_string_equal(detail(findings->list.items[0], "calls"), "2");
    }
}

static const wt_findings *leak(uint32_t exit_status)
{
    trace_builder *t = trace_begin(.ending = {WT_ENDED_EXIT, exit_status});
    uint64_t loop = trace_stack_at(t, TRACE_SOURCE, 40);
    const wt_frame script = {"", 0, "train", "/src/train.py", 9, false};
    trace_allocate(t, 64, .stack = trace_stack_at(t, TRACE_SOURCE, 30));
    trace_allocate(t, 1024, .stack = loop);
    trace_allocate(t, 1024, .stack = loop);
    trace_free(t, trace_allocate(t, 1024, .stack = loop));
    trace_allocate(t, 4096, .stack = trace_stack(t, &script, 1));
    trace_allocate(t, 4096, .kind = WT_MEMORY_VARIABLE, .name = "table");
    trace_host(t, WT_HOST_CONTEXT_DESTROY, .context = TRACE_CONTEXT);
    return analyze(t, KIND(LEAK));
}

TEST(leaks_are_notes_by_line_with_the_largest_first_unless_the_program_failed)
{
    const wt_findings *findings = leak(0);
    assert_finding_count(findings, 2);
    assert_string_equal(findings->list.items[0]->message, "2.0 KiB in 2 allocations never freed");
    assert_int_equal(findings->list.items[0]->place.line, 40);
    assert_int_equal(findings->list.items[0]->severity, WT_NOTE);
    assert_quiet(leak(1));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_assert_has_its_launch_expression_and_threads_and_explains_the_error),
        cmocka_unit_test(without_the_drivers_messages_an_assert_still_has_its_line),
        cmocka_unit_test(an_assert_in_an_unrecorded_launch_is_still_an_error),
        cmocka_unit_test(a_failed_kernel_without_a_known_cause_names_its_launch),
        cmocka_unit_test(refused_work_is_an_error_but_a_probe_is_not),
        cmocka_unit_test(leaks_are_notes_by_line_with_the_largest_first_unless_the_program_failed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
