/* A trace in the formats of other tools. docs/export.md gives the schemas, which are promises. Each function
 * writes as it goes, and fails once `out` does. */
#ifndef WT_ANALYZER_EXPORT_EXPORT_H
#define WT_ANALYZER_EXPORT_EXPORT_H

#include "analyzer/model/finding.h"
#include "analyzer/model/selection.h"
#include "analyzer/query/table.h"

typedef struct {
    FILE *out;
    const wt_trace *trace;
    wt_selection selection;
    wt_table_format format;      /* of rows: WT_TABLE_CSV or WT_TABLE_JSON_LINES */
    bool folds_repeats;          /* a lane's repeated polls make one row, and not one each */
    const wt_findings *findings; /* to mark on a timeline */
} wt_export;

/* A row for each lane of each warp record. */
bool wt_export_events(const wt_export *export, wt_error *error);
bool wt_export_launches(const wt_export *export, wt_error *error);
bool wt_export_host(const wt_export *export, wt_error *error);
/* The Trace Event Format's JSON. */
bool wt_export_perfetto(const wt_export *export, wt_error *error);

#endif
