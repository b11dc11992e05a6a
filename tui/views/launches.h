/* The lower part of the launches view. */
#ifndef WT_TUI_VIEWS_LAUNCHES_H
#define WT_TUI_VIEWS_LAUNCHES_H

#include "tui/browser.h"

/* All that the trace knows of a call: its stream, arguments, times, ranges and host stack. */
void wt_draw_call_detail(wt_pen *pen, const wt_trace *trace, const wt_host_event *call);

#endif
