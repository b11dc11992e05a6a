#include "tests/analyzer/analyzed.h"

enum { SEVERAL_THREADS = 5 };

static wt_trace *trace;
static wt_findings latest;

static void assert_same(const wt_finding *a, const wt_finding *b)
{
    assert_int_equal(a->fingerprint, b->fingerprint);
    assert_string_equal(a->message, b->message);
    assert_int_equal(a->details.count, b->details.count);
    for (size_t i = 0; i < a->details.count; i++)
        assert_string_equal(a->details.items[i].text, b->details.items[i].text);
    assert_int_equal(a->occurrences.count, b->occurrences.count);
    for (size_t i = 0; i < a->occurrences.count; i++)
        assert_true(wt_threads_equal(&a->occurrences.items[i].threads, &b->occurrences.items[i].threads));
}

const wt_findings *analyze(trace_builder *t, wt_kinds kinds)
{
    wt_findings_free(&latest);
    wt_trace_close(trace);
    wt_error error;
    wt_findings serial = {0};
    trace = wt_trace_open(trace_end(t), &error);
    if (!trace || !wt_analyze(trace, &(wt_analysis_options){kinds, .threads = 1}, &serial, &error) ||
        !wt_analyze(trace, &(wt_analysis_options){kinds, .threads = SEVERAL_THREADS}, &latest, &error))
        fail_msg("%s", error.message);
    assert_finding_count(&latest, serial.list.count);
    for (size_t i = 0; i < serial.list.count; i++)
        assert_same(serial.list.items[i], latest.list.items[i]);
    wt_findings_free(&serial);
    return &latest;
}

wt_trace *analyzed_trace(void)
{
    return trace;
}

void assert_finding_count(const wt_findings *findings, size_t count)
{
    for (size_t i = 0; findings->list.count != count && i < findings->list.count; i++) {
        const wt_finding *finding = findings->list.items[i];
        print_error("%s at %s: %s\n", wt_finding_kind_name(finding->kind),
                    wt_place_label(&finding->place).text, finding->message);
    }
    assert_int_equal(findings->list.count, count);
}

const wt_finding *only_finding(const wt_findings *findings, wt_finding_kind kind)
{
    assert_finding_count(findings, 1);
    assert_string_equal(wt_finding_kind_name(findings->list.items[0]->kind), wt_finding_kind_name(kind));
    return findings->list.items[0];
}

uint64_t thread_count(const wt_finding *finding)
{
    return finding->occurrences.count ? wt_threads_count(&finding->occurrences.items[0].threads) : 0;
}

void assert_first_thread(const wt_finding *finding, uint64_t block, uint32_t thread)
{
    assert_true(thread_count(finding) > 0);
    wt_thread first = wt_threads_first(&finding->occurrences.items[0].threads);
    assert_int_equal(first.block, block);
    assert_int_equal(first.thread, thread);
}

const char *detail(const wt_finding *finding, const char *label)
{
    for (size_t i = 0; i < finding->details.count; i++)
        if (strcmp(finding->details.items[i].label, label) == 0) return finding->details.items[i].text;
    fail_msg("no detail is labelled %s", label);
    return "";
}

uint32_t related_line(const wt_finding *finding, wt_role role)
{
    for (size_t i = 0; i < finding->related.count; i++)
        if (finding->related.items[i].role == role) return finding->related.items[i].place.line;
    return 0;
}

bool says_not_checked(const wt_findings *findings, const char *part)
{
    for (size_t i = 0; i < findings->not_checked.count; i++)
        if (strstr(findings->not_checked.items[i], part)) return true;
    return false;
}
