/* XML and HTML in which a trace's bytes stay text. */
#ifndef WT_ANALYZER_REPORT_MARKUP_H
#define WT_ANALYZER_REPORT_MARKUP_H

#include <stdio.h>

/* Prints text for an element or a quoted attribute. What wt_print_bytes escapes comes out as \xNN here too,
 * which leaves only characters that XML allows. */
void wt_markup_bytes(FILE *out, const char *text, size_t size_bytes);
/* The same, but line feeds stay. */
void wt_markup_lines(FILE *out, const char *text);

/* Prints trusted markup, with each %s replaced by the next argument as text. There are no other directives:
 * a number goes through wt_thousands or wt_phrase. */
void wt_markup(FILE *out, const char *markup, ...) __attribute__((format(printf, 2, 3)));

#endif
