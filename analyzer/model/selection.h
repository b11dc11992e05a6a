/* Which launches a reader looks at: --kernel, --launch and --range. */
#ifndef WT_ANALYZER_MODEL_SELECTION_H
#define WT_ANALYZER_MODEL_SELECTION_H

#include "analyzer/model/trace.h"

/* A zeroed one selects every launch. The globs are borrowed. */
typedef struct {
    const char *kernel;
    const char *range; /* of any range around the launch */
    bool has_launches;
    uint64_t first_launch, last_launch;
} wt_selection;

/* Sets the launches from "N" or "A-B". */
bool wt_selection_parse_launches(wt_selection *selection, const char *text, wt_error *error);

bool wt_selection_is_all(const wt_selection *selection);
/* NULL selects every launch. */
bool wt_selection_has(const wt_selection *selection, const wt_launch *launch);
/* The indexes from `first` and below `end` hold all that it selects. */
void wt_selection_bounds(const wt_selection *selection, const wt_trace *trace, size_t *first, size_t *end);
/* Fails, saying what the trace does hold, if the selection narrows it to nothing. */
bool wt_selection_check(const wt_selection *selection, const wt_trace *trace, wt_error *error);

/* Whether the glob matches the name, with or without namespace, template arguments and parameters. */
bool wt_signature_matches(const wt_signature *signature, const char *glob);

#endif
