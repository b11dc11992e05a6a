#include "cli/filter.h"

#include <stdlib.h>
#include <string.h>

#include "analyzer/model/signature.h"
#include "cli/command.h"

static wt_interval interval_of(uint64_t first, uint64_t last)
{
    return (wt_interval){first, last + (last < UINT64_MAX)};
}

void wt_filter_option(wt_filter *filter, int option)
{
    filter->starts_paused |= option == WT_FILTER_PAUSED;
    if (option != WT_FILTER_BLOCK) return;
    uint64_t first, last;
    wt_option_range(&first, &last);
    filter->blocks = interval_of(first, last);
}

static bool matches_kernel(const char *name, const char *glob)
{
    wt_signature signature = {0};
    bool matches = !wt_signature_parse(&signature, &(wt_function){.symbol = name, .name = name}) ||
                   wt_signature_matches(&signature, glob);
    wt_signature_free(&signature);
    return matches;
}

void wt_filter_select(wt_filter *filter, const wt_selection *selection)
{
    if (selection->range && strlen(selection->range) >= WT_MAX_GLOB_BYTES)
        exit(wt_usage_error("--range: the glob must be shorter than %d bytes", WT_MAX_GLOB_BYTES));
    filter->kernel = selection->kernel;
    filter->matches_kernel = matches_kernel;
    filter->range = selection->range;
    if (selection->has_launches)
        filter->launches = interval_of(selection->first_launch, selection->last_launch);
}
