/* Text for a terminal, as reports, histories and diffs share it. A trace's bytes are made harmless. */
#ifndef WT_ANALYZER_REPORT_PRINTER_H
#define WT_ANALYZER_REPORT_PRINTER_H

#include <stdio.h>

#include "analyzer/model/finding.h"

/* Colours are the parameters of an SGR sequence. */
#define WT_BOLD "1"
#define WT_DIM "2"

typedef struct {
    FILE *out;
    bool color;
    bool failed; /* memory ran out */
} wt_printer;

/* printf, in a colour or NULL. A line feed in it is escaped like any other control character. */
void wt_say(wt_printer *self, const char *color, const char *format, ...) WT_PRINTF(3, 4);
void wt_end_line(wt_printer *self);
#define wt_say_line(self, ...) (wt_say(self, __VA_ARGS__), wt_end_line(self))

/* Begins an indented line with a label of at most 8 characters. */
void wt_start_row(wt_printer *self, const char *label);
/* Ends a line with the place's label, text and instruction, as far as they are known. */
void wt_print_place(wt_printer *self, const wt_place *place);
/* What the sealed threads have in common, and the first of them. There must be one. */
void wt_print_threads(wt_printer *self, const wt_launch *launch, const wt_threads *threads,
                      const wt_finding_explanation *why);
/* The same as a row; nothing if there are none. */
void wt_print_threads_row(wt_printer *self, const wt_launch *launch, const wt_threads *threads,
                          const wt_finding_explanation *why);

/* A printer into memory, for formats that embed text. It must not move. */
typedef struct {
    wt_printer printer;
    char *text;
    size_t size_bytes;
} wt_draft;

/* False, and NULL, if memory ran out. The caller frees the text. */
bool wt_draft_begin(wt_draft *draft);
char *wt_draft_end(wt_draft *draft);

/* "256", or "(16,16)" */
wt_label wt_shape_label(const uint32_t shape[3]);
/* "launch 3, scale<<<(20,25), 256>>>" */
wt_label wt_launch_heading(const wt_launch *launch);

#endif
