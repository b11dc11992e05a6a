/* --kernel, --launch and --range, for a verb that reads some of a trace's launches. */
#ifndef WT_CLI_NARROWING_H
#define WT_CLI_NARROWING_H

#include "analyzer/model/selection.h"
#include "cli/options.h"

/* getopt_long's values for the rows below: 0x400 to 0x4ff are theirs. */
enum { WT_NARROW_KERNEL = 0x400, WT_NARROW_LAUNCH, WT_NARROW_RANGE };

/* clang-format off */
#define WT_NARROWING_OPTIONS                                \
    {"kernel", required_argument, NULL, WT_NARROW_KERNEL},  \
    {"launch", required_argument, NULL, WT_NARROW_LAUNCH},  \
    {"range", required_argument, NULL, WT_NARROW_RANGE}

#define WT_NARROWING_HELP                                               \
    "  --kernel GLOB        only launches of these kernels\n"           \
    "  --launch N|A-B       only these launches, counted from 0\n"      \
    "  --range GLOB         only launches in these ranges\n"
/* clang-format on */

/* Takes the latest option if it is one of those. Exits for a bad value. */
void wt_narrowing_option(wt_selection *selection, int option);

/* NULL, after a complaint, if the trace cannot be read or the selection leaves nothing of it. */
wt_trace *wt_open_narrowed(const char *path, const wt_selection *selection);

#endif
