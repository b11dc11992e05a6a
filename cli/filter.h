/* The options that choose, before each launch, whether it is recorded. */
#ifndef WT_CLI_FILTER_H
#define WT_CLI_FILTER_H

#include "cli/narrowing.h"
#include "collector/filter.h"

enum { WT_FILTER_BLOCK = 0x680, WT_FILTER_PAUSED };

/* clang-format off */
#define WT_FILTER_OPTIONS                                 \
    {"block", required_argument, NULL, WT_FILTER_BLOCK},  \
    {"paused", no_argument, NULL, WT_FILTER_PAUSED}

#define WT_FILTER_HELP                                                                              \
    "  --block N|A-B        record only these blocks of each launch, counted from 0\n"              \
    "  --paused             run at native speed until warptrace gets SIGUSR1, which toggles\n"      \
    "                       recording\n"
/* clang-format on */

/* Takes the latest option if it is one of those. Exits for a bad value. */
void wt_filter_option(wt_filter *filter, int option);
/* Records only what --kernel, --launch and --range select. Exits for a glob that is too long. */
void wt_filter_select(wt_filter *filter, const wt_selection *selection);

#endif
