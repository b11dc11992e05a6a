#include "analyzer/report/printer.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>

#include "analyzer/model/words.h"

enum { SOURCE_BYTES = 120 };

void wt_say(wt_printer *self, const char *color, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    bool ok = vasprintf(&text, format, arguments) >= 0;
    va_end(arguments);
    self->failed |= !ok;
    if (!ok) return;
    if (color && self->color) fprintf(self->out, "\033[%sm", color);
    wt_print_text(self->out, text);
    if (color && self->color) fputs("\033[0m", self->out);
    free(text);
}

void wt_end_line(wt_printer *self)
{
    fputc('\n', self->out);
}

void wt_start_row(wt_printer *self, const char *label)
{
    wt_say(self, WT_DIM, "  %-8s ", label);
}

void wt_print_place(wt_printer *self, const wt_place *place)
{
    size_t length;
    const char *source = wt_place_text(place, &length);
    size_t shown = WT_MIN(length, SOURCE_BYTES);
    while (shown < length && shown > 0 && (source[shown] & 0xc0) == 0x80)
        shown--; /* not within a character */
    wt_say(self, NULL, "%s", wt_place_label(place).text);
    if (length) wt_say(self, WT_BOLD, "    %.*s%s", (int)shown, source, shown < length ? "..." : "");
    if (place->instruction) wt_say(self, WT_DIM, "    %s", place->instruction->text);
    wt_end_line(self);
}

void wt_print_threads(wt_printer *self, const wt_launch *launch, const wt_threads *threads,
                      const wt_finding_explanation *why)
{
    if (why->predicate && wt_threads_count(threads) == launch->recorded_threads) {
        wt_say(self, NULL, "all of them; ");
    } else if (why->predicate) {
        wt_say(self, NULL, "%s those with  ", why->misses || why->extra ? "roughly" : "exactly");
        wt_say(self, WT_BOLD, "%s", why->predicate);
        if (why->values) wt_say(self, NULL, "  (%s)", why->values);
        if (why->misses || why->extra)
            wt_say(self, NULL, ", which misses %s and adds %s", wt_thousands(why->misses).text,
                   wt_thousands(why->extra).text);
        wt_say(self, NULL, "; ");
    }
    wt_say(self, NULL, "%s%s", wt_threads_count(threads) > 1 ? "first: " : "",
           wt_thread_label(launch, wt_threads_first(threads)).text);
}

void wt_print_threads_row(wt_printer *self, const wt_launch *launch, const wt_threads *threads,
                          const wt_finding_explanation *why)
{
    if (threads->count == 0) return;
    wt_start_row(self, "threads");
    wt_print_threads(self, launch, threads, why);
    wt_end_line(self);
}

bool wt_draft_begin(wt_draft *draft)
{
    *draft = (wt_draft){0};
    draft->printer.out = open_memstream(&draft->text, &draft->size_bytes);
    return draft->printer.out;
}

char *wt_draft_end(wt_draft *draft)
{
    bool failed = draft->printer.failed || ferror(draft->printer.out);
    if (fclose(draft->printer.out) == 0 && !failed) return draft->text;
    free(draft->text);
    return NULL;
}

wt_label wt_shape_label(const uint32_t shape[3])
{
    if (shape[2] > 1) return wt_phrase("(%" PRIu32 ",%" PRIu32 ",%" PRIu32 ")", shape[0], shape[1], shape[2]);
    if (shape[1] > 1) return wt_phrase("(%" PRIu32 ",%" PRIu32 ")", shape[0], shape[1]);
    return wt_phrase("%" PRIu32, shape[0]);
}

wt_label wt_launch_heading(const wt_launch *launch)
{
    return wt_phrase("launch %" PRIu64 ", %.120s<<<%s, %s>>>", launch->number, launch->signature->short_name,
                     wt_shape_label(launch->grid).text, wt_shape_label(launch->block).text);
}
