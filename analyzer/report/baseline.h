/* An earlier JSON report, whose findings no longer fail a run. docs/baselines.md describes the matching. */
#ifndef WT_ANALYZER_REPORT_BASELINE_H
#define WT_ANALYZER_REPORT_BASELINE_H

#include <jansson.h>

#include "analyzer/report/report.h"

enum { WT_BASELINE_MAX_BYTES = 64 << 20 };

/* Strings are never NULL, and are empty where the report had none. */
typedef struct wt_old_finding {
    uint64_t fingerprint;
    wt_finding_kind kind; /* WT_FINDING_KIND_COUNT for one of a later version */
    wt_severity severity;
    const char *kind_name, *tag, *message, *kernel, *source;
    wt_place place; /* file, line, function, object and offset */
} wt_old_finding;

typedef struct wt_baseline {
    char *path;
    WT_ARRAY(wt_old_finding) findings;
    json_t *document; /* owns the findings' strings */
} wt_baseline;

/* NULL on failure, with a message that begins with the path and gives the place. */
wt_baseline *wt_baseline_load(const char *path, wt_error *error);
void wt_baseline_free(wt_baseline *baseline);

/* Marks the report's known entries, corrects its counts and lists its absences. False if memory ran out. */
bool wt_baseline_compare(const wt_baseline *baseline, wt_report *report);

#endif
