/* The findings of one or more traces as one list, what they mean for a CI job, and the formats in which that
 * is written. */
#ifndef WT_ANALYZER_REPORT_REPORT_H
#define WT_ANALYZER_REPORT_REPORT_H

#include <stdio.h>

#include "analyzer/analysis.h"

typedef struct {
    wt_trace *trace;
    wt_findings findings;
} wt_analyzed;

/* One trace's share in an entry. */
typedef struct {
    const wt_trace *trace;
    const wt_finding *finding;
} wt_sighting;

/* A finding that several traces share is one entry. */
typedef struct wt_entry {
    unsigned id;          /* in this report; the finding's own if there is one trace */
    uint64_t fingerprint; /* the finding's, unless an earlier entry has that */
    const wt_trace *trace;
    const wt_finding *finding;       /* of the first trace in which it is gravest */
    WT_ARRAY(wt_sighting) sightings; /* by rank, then in the traces' order */
    const struct wt_entry *cause;    /* or NULL; it has no cause itself */
    bool shown;                      /* the selection has it */
    bool is_known;                   /* the baseline has it */
} wt_entry;

/* Something that was not checked, said once for all the traces that say it. */
typedef struct {
    const char *text;
    const wt_trace *trace; /* the first */
    size_t trace_count;
} wt_caveat;

typedef enum { WT_FAIL_ON_ERROR, WT_FAIL_ON_WARNING, WT_FAIL_ON_NEVER } wt_fail_on;

/* How a report is judged. A zeroed one holds the defaults; what it points to is borrowed. */
typedef struct {
    wt_kinds kinds;                     /* that were checked; 0 for all */
    const struct wt_rules *rules;       /* or NULL */
    const struct wt_baseline *baseline; /* or NULL */
    wt_fail_on fail_on;
    bool allow_empty;
    /* What a caller that ran the program knows beyond its traces. */
    wt_ending ending;
    const char *recording_failure; /* or NULL */
} wt_policy;

/* Why a run does not pass though it may have no findings, the gravest first. */
typedef enum {
    WT_PROBLEM_RECORDING,
    WT_PROBLEM_EMPTY,
    WT_PROBLEM_INCOMPLETE,
    WT_PROBLEM_IDLE_RULE,
    WT_PROBLEM_PROGRAM,
    WT_PROBLEM_COUNT
} wt_problem;

/* A finding of the baseline that this report lacks. */
typedef struct {
    const struct wt_old_finding *old;
    const char *doubt; /* why it may be there still; NULL if it is fixed */
} wt_absence;

/* Starts zeroed. It borrows the traces and their findings. */
typedef struct {
    const wt_analyzed *traces;
    size_t trace_count;
    wt_selection selection;
    WT_ARRAY(wt_entry) entries; /* by id */
    WT_ARRAY(wt_caveat) caveats;
    /* Of the entries that stand alone: those that no baseline has, by severity, and the others. */
    size_t counts[WT_ERROR + 1], known_count;
    uint64_t launch_count, checked_launches; /* selected, and those of them with warp events */
    bool complete;
    const wt_trace *failed; /* the first whose program did not exit with 0, or NULL */

    /* Set by wt_report_judge. */
    wt_policy policy;
    WT_ARRAY(wt_absence) absences;
    size_t fixed_count;
    char *problems[WT_PROBLEM_COUNT]; /* a sentence for each that it has, else NULL */
} wt_report;

/* These two return false if memory ran out; free the report all the same. `selection` may be NULL. */
bool wt_report_build(wt_report *report, const wt_analyzed *traces, size_t trace_count,
                     const wt_selection *selection);
/* Compares a built report with the baseline, and finds its problems. */
bool wt_report_judge(wt_report *report, const wt_policy *policy);
void wt_report_free(wt_report *report);

/* Whether the entry is shown in its own right, not under its cause. */
static inline bool wt_entry_stands_alone(const wt_entry *entry)
{
    return entry->shown && !(entry->cause && entry->cause->shown);
}

/* The first launch in which it occurs; NULL for a finding about the host. */
static inline const wt_launch *wt_entry_launch(const wt_entry *entry)
{
    const wt_finding *finding = entry->finding;
    return finding->occurrences.count ? wt_trace_launch(entry->trace, finding->occurrences.items[0].launch)
                                      : NULL;
}

/* Whether it is new and at the --fail-on level, which under `never` is that of errors; and how many of those
 * stand alone. */
bool wt_entry_fails(const wt_report *report, const wt_entry *entry);
size_t wt_report_failures(const wt_report *report);
/* Whether it has a problem other than a failed program, so that finding nothing proves nothing. */
bool wt_report_has_trouble(const wt_report *report);
/* Whether it is about a run under the timeline engine. */
bool wt_report_is_of_timeline(const wt_report *report);

typedef struct {
    bool color;
    bool all;                   /* don't shorten a long report */
    const char *checks, *rules; /* --checks and --rules, for suggested commands; or NULL */
    const char *source_root;    /* --source-root, or NULL */
} wt_report_style;

/* These return false if memory ran out. The caller looks for failed writes. */
typedef bool wt_report_writer(const wt_report *report, const wt_report_style *style, FILE *out);
wt_report_writer wt_report_write_text, wt_report_write_json, wt_report_write_junit, wt_report_write_sarif,
    wt_report_write_html;

/* JUnit with one case in error, for a run on which no report could be made. */
void wt_write_junit_trouble(const char *message, FILE *out);

#endif
