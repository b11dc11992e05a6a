/* Messages that point into a predicate. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "analyzer/predicate/syntax.h"

enum { BYTES_BEFORE = 70, BYTES_SHOWN = 110, SENTENCE_BYTES = 400 };

static bool continues_character(char byte)
{
    return (byte & 0xc0) == 0x80;
}

/* Anything but printable ASCII is shown as one `?`, so that the caret lines up and the terminal is safe. */
static char shown_as(char byte)
{
    if (byte >= ' ' && byte <= '~') return byte;
    return strchr("\t\r\n", byte) ? ' ' : '?';
}

void wt_error_at(wt_error *error, const char *text, wt_text_span span, const char *format, ...)
{
    char sentence[SENTENCE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(sentence, sizeof sentence, format, arguments);
    va_end(arguments);

    size_t first = span.start > BYTES_BEFORE ? span.start - BYTES_BEFORE : 0;
    size_t end = first + strnlen(text + first, BYTES_SHOWN), width = 0, marked = 0;
    char line[BYTES_SHOWN + 1] = "", marks[BYTES_SHOWN + 2] = "";
    for (size_t i = first; i < end; i++) {
        if (i != span.start && continues_character(text[i])) continue;
        line[width++] = shown_as(text[i]);
        if (i < span.start) marks[marked++] = ' ';
        if (i == span.start) marks[marked++] = '^';
        if (i > span.start && i < span.start + span.length) marks[marked++] = '~';
    }
    if (span.start >= end) marks[marked] = '^';
    wt_error_set(error, "%s\n  %s%s%s\n  %s%s", sentence, first ? "..." : "", line, text[end] ? "..." : "",
                 first ? "   " : "", marks);
}
