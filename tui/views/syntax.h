/* Colours for a line of code. They go by the line alone, so the inside of a long comment counts as code. */
#ifndef WT_TUI_VIEWS_SYNTAX_H
#define WT_TUI_VIEWS_SYNTAX_H

#include "tui/paint.h"

/* C++ or Python; `text` need not be terminated. */
void wt_draw_source_line(wt_pen *pen, const char *text, size_t length);
/* The opcode stands out, the more so if the instruction made events. */
void wt_draw_sass(wt_pen *pen, const char *text, bool made_events);

#endif
