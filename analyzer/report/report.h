/* The findings of one or more traces as one list, and the formats in which it is written. */
#ifndef WT_ANALYZER_REPORT_REPORT_H
#define WT_ANALYZER_REPORT_REPORT_H

#include <stdio.h>

#include "analyzer/analysis.h"

typedef struct {
    wt_trace *trace;
    wt_findings findings;
} wt_analyzed;

/* Findings of different traces with one fingerprint are one entry. */
typedef struct wt_entry {
    unsigned id; /* in this report; the finding's own if there is one trace */
    const wt_trace *trace;
    const wt_finding *finding; /* of the first trace in which it is gravest */
    size_t trace_count;
    const struct wt_entry *cause; /* or NULL; it has no cause itself */
    bool shown;                   /* the selection has it */
} wt_entry;

/* Starts zeroed. It borrows the traces and their findings. */
typedef struct {
    const wt_analyzed *traces;
    size_t trace_count;
    WT_ARRAY(wt_entry) entries;  /* by id */
    size_t counts[WT_ERROR + 1]; /* of shown entries by severity, without those under a shown cause */
    uint64_t launch_count, checked_launches; /* selected, and those of them with warp events */
    bool complete;
    const wt_trace *failed; /* the first whose program did not exit with 0, or NULL */
} wt_report;

/* False if memory ran out; free it all the same. */
bool wt_report_build(wt_report *report, const wt_analyzed *traces, size_t trace_count,
                     const wt_selection *selection);
void wt_report_free(wt_report *report);

/* Whether the entry is shown in its own right, not under its cause. */
static inline bool wt_entry_stands_alone(const wt_entry *entry)
{
    return entry->shown && !(entry->cause && entry->cause->shown);
}

typedef struct {
    bool color;
    bool all;                   /* don't shorten a long report */
    const char *checks, *rules; /* --checks and --rules, for suggested commands; or NULL */
} wt_text_style;

/* These return false if memory ran out. The caller looks for failed writes. */
bool wt_report_write_text(const wt_report *report, const wt_text_style *style, FILE *out);
bool wt_report_write_json(const wt_report *report, FILE *out);

#endif
