#include "analyzer/report/markup.h"

#include <stdarg.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"

static const struct {
    const char *from, *to;
} replacements[] = {
    {"&", "&amp;"},
    {"<", "&lt;"},
    {">", "&gt;"},
    {"\"", "&quot;"},
    {"'", "&#39;"},
    /* U+FFFE and U+FFFF are UTF-8, but not XML. */
    {"\xef\xbf\xbe", "\\xef\\xbf\\xbe"},
    {"\xef\xbf\xbf", "\\xef\\xbf\\xbf"},
};

void wt_markup_bytes(FILE *out, const char *text, size_t size_bytes)
{
    size_t start = 0;
    for (size_t at = 0; at < size_bytes; at++)
        for (size_t i = 0; i < WT_COUNT(replacements); i++) {
            const char *from = replacements[i].from;
            if (text[at] != *from || strlen(from) > size_bytes - at ||
                memcmp(text + at, from, strlen(from)) != 0)
                continue;
            wt_print_bytes(out, text + start, at - start);
            fputs(replacements[i].to, out);
            start = at + strlen(from);
        }
    wt_print_bytes(out, text + start, size_bytes - start);
}

void wt_markup_lines(FILE *out, const char *text)
{
    while (*text) {
        size_t span = strcspn(text, "\n");
        wt_markup_bytes(out, text, span);
        text += span;
        if (*text) fputc(*text++, out);
    }
}

void wt_markup(FILE *out, const char *markup, ...)
{
    va_list arguments;
    va_start(arguments, markup);
    for (const char *slot; (slot = strstr(markup, "%s")); markup = slot + strlen("%s")) {
        const char *text = va_arg(arguments, const char *);
        fwrite(markup, 1, (size_t)(slot - markup), out);
        wt_markup_bytes(out, text, strlen(text));
    }
    va_end(arguments);
    fputs(markup, out);
}
