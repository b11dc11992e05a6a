#include "cli/narrowing.h"

#include "cli/command.h"

void wt_narrowing_option(wt_selection *selection, int option)
{
    wt_error error;
    if (option == WT_NARROW_KERNEL) selection->kernel = optarg;
    if (option == WT_NARROW_RANGE) selection->range = optarg;
    if (option == WT_NARROW_LAUNCH && !wt_selection_parse_launches(selection, optarg, &error))
        wt_refuse_option(&error);
}

wt_trace *wt_open_narrowed(const char *path, const wt_selection *selection)
{
    wt_error error;
    wt_trace *trace = wt_trace_open(path, &error);
    if (trace && wt_selection_check(selection, trace, &error)) return trace;
    wt_trace_close(trace);
    wt_complain_of(&error);
    return NULL;
}
