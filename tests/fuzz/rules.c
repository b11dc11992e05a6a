/* A rules file: loaded, and then applied to a trace. */
#include "analyzer/rules/rules.h"

#include "analyzer/analysis.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes)
{
    static wt_trace *trace;
    wt_error error;
    if (!trace) trace = wt_trace_open(FUZZ_SAMPLE_TRACE, &error);
    fuzz_require(trace);
    wt_rules *rules = wt_rules_load(fuzz_file(data, size_bytes), &error);
    const wt_analysis_options options = {.kinds = WT_KIND_BIT(WT_FINDING_RULE) |
                                                  WT_KIND_BIT(WT_FINDING_OOB_GLOBAL),
                                         .rules = rules,
                                         .threads = 1};
    wt_findings findings = {0};
    if (rules) wt_analyze(trace, &options, &findings, &error);
    wt_findings_free(&findings);
    wt_rules_free(rules);
    return 0;
}
