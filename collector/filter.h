/* Which launches and blocks are to be recorded. The injector decides at each launch, from what it is told
 * here, so that the others run unpatched. */
#ifndef WT_COLLECTOR_FILTER_H
#define WT_COLLECTOR_FILTER_H

#include <stdbool.h>

#include "collector/protocol.h"

/* A zeroed one lets everything through. The globs are borrowed. */
typedef struct {
    const char *kernel;
    bool (*matches_kernel)(const char *demangled_name, const char *glob);
    const char *range; /* shorter than WT_MAX_GLOB_BYTES */
    wt_interval launches, blocks;
    bool starts_paused;
} wt_filter;

/* What the injector needs to know. */
wt_filter_settings wt_filter_describe(const wt_filter *filter);
bool wt_filter_wants_kernel(const wt_filter *filter, const char *symbol);

/* From now on SIGUSR1 pauses and resumes all of this process's recordings, and says so on stderr. */
void wt_filter_accept_toggles(const wt_filter *filter, bool can_pause);
bool wt_filter_is_paused(void);

#endif
