/* Words that every format of a report shares. They may hold a trace's untrusted bytes. */
#ifndef WT_ANALYZER_REPORT_PHRASES_H
#define WT_ANALYZER_REPORT_PHRASES_H

#include "analyzer/model/words.h"
#include "analyzer/report/report.h"
#include "analyzer/rules/rules.h"

/* The text, cut at a character and with "..." after it if it is too long. */
wt_label wt_shortened(const char *text);
/* With template arguments, unless they are long. */
const char *wt_kernel_name(const wt_launch *launch);
/* The file name of the trace's program, without folders; of a Python script, the script's. */
const char *wt_program_name(const wt_trace *trace);
/* That of all the report's traces, or "several programs" if they differ. */
const char *wt_report_program(const wt_report *report);
/* "rank 3 (run.77.wtrace)", or the path alone */
wt_label wt_trace_label(const wt_trace *trace);
/* "exited with status 1", "was ended by signal 9 (Killed)" */
wt_label wt_ending_label(const wt_ending *ending);

/* 16 hexadecimal digits */
wt_label wt_fingerprint_label(uint64_t fingerprint);
/* What follows a finding's message: " in scale_rows"; empty for one about the host. */
wt_label wt_entry_kernel_label(const wt_entry *entry);
/* " (launch 0, and 2 more)"; empty for one about the host. */
wt_label wt_entry_launches_label(const wt_entry *entry);
/* The ranks that have it: "0-3, 6"; empty if its traces have no ranks. */
wt_label wt_entry_ranks_label(const wt_entry *entry);
/* "<<<196, 256, 1024>>> in a graph" */
wt_label wt_launch_shape_label(const wt_launch *launch);

/* The innermost range of the finding's first launch, or of the call that failed; NULL if there is none. */
const wt_range *wt_finding_range(const wt_trace *trace, const wt_finding *finding);

/* The names of the innermost test and the innermost NVTX range around a finding; each may be NULL. */
typedef struct {
    const char *test, *range;
} wt_surroundings;
wt_surroundings wt_entry_surroundings(const wt_entry *entry);

/* Which of several traces it is about: "run.wtrace, and 2 more: "; empty if it is about all. */
wt_label wt_caveat_prefix(const wt_report *report, const wt_caveat *caveat);

/* What an `ignore` did, summed over the report's traces. */
wt_ignored wt_report_ignored(const wt_report *report, size_t rule);
/* "rule `ignore hang` (kernels.rules:3) hides 2 findings" */
wt_label wt_ignored_label(const wt_report *report, size_t index);

#endif
