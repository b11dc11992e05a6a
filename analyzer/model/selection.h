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

/* The host events that a selection takes in, besides its launches. Those of --range are in such a range, and
 * those of --launch come after the launch before the first and before the launch after the last. --kernel
 * takes in none. */
typedef struct {
    const wt_selection *selection;
    const wt_trace *trace;
    size_t first, end; /* positions */
} wt_host_selection;

wt_host_selection wt_select_host(const wt_selection *selection, const wt_trace *trace);
bool wt_host_selection_has(const wt_host_selection *selected, const wt_host_event *event);

/* Whether the glob matches the name, with or without namespace, template arguments and parameters. */
bool wt_signature_matches(const wt_signature *signature, const char *glob);

#endif
