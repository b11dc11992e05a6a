/* The terminal browser; docs/browser.md describes it. */
#ifndef WT_TUI_BROWSE_H
#define WT_TUI_BROWSE_H

#include "analyzer/analysis.h"

typedef struct {
    const char *path;
    wt_analysis_options analysis; /* its `shown` narrows every view */
    const char *checks, *rules;   /* --checks and --rules, for suggested commands; or NULL */
    uint64_t finding;             /* to open, or 0 */
    bool color;
} wt_browse_options;

/* Takes over the terminal of standard input and output until the user quits. The terminal is restored when
 * this returns, and before a signal ends the process. */
bool wt_browse(const wt_browse_options *options, wt_error *error);

#endif
