/* Source and SASS side by side. */
#include <inttypes.h>
#include <string.h>

#include "analyzer/report/html/page.h"
#include "base/text.h"

enum { CONTEXT_LINES = 4, LINE_BYTES = 240 };

static void write_line(FILE *out, const char *style, const char *number, const char *text, size_t length)
{
    size_t shown = WT_MIN(length, LINE_BYTES);
    while (shown < length && shown > 0 && (text[shown] & 0xc0) == 0x80)
        shown--; /* not within a character */
    wt_markup(out, "<span class=\"%s\"><i>%s</i>", style, number);
    wt_markup_bytes(out, text, shown);
    fputs(shown < length ? "&hellip;\n</span>" : "\n</span>", out);
}

static void write_source(FILE *out, const wt_place *place)
{
    const char *at = place->source->text, *end = at + place->source->text_bytes;
    at += wt_byte_order_mark(at, place->source->text_bytes);
    fputs("<pre class=\"source\"><code>", out);
    for (uint64_t line = 1; at < end && line <= (uint64_t)place->line + CONTEXT_LINES; line++) {
        const char *feed = memchr(at, '\n', (size_t)(end - at));
        size_t length = (size_t)((feed ? feed : end) - at);
        if (line + CONTEXT_LINES >= place->line)
            write_line(out, line == place->line ? "here" : "near", wt_phrase("%" PRIu64, line).text, at,
                       length - (length > 0 && at[length - 1] == '\r'));
        at += length + (feed != NULL);
    }
    fputs("</code></pre>", out);
}

static void write_sass(FILE *out, const wt_place *place)
{
    const wt_code *code = place->code;
    size_t index = (size_t)(place->instruction - code->instructions);
    size_t end = WT_MIN(index + CONTEXT_LINES + 1, code->instruction_count);
    fputs("<pre class=\"sass\"><code>", out);
    for (size_t i = index - WT_MIN(index, CONTEXT_LINES); i < end; i++) {
        const wt_instruction *instruction = &code->instructions[i];
        write_line(out, i == index ? "here" : "near", wt_phrase("%04" PRIx32, instruction->offset).text,
                   instruction->text, strlen(instruction->text));
    }
    fputs("</code></pre>", out);
}

void wt_page_code(wt_page *page, const wt_place *place, const char *role)
{
    if (!wt_place_is_known(place)) return;
    size_t length;
    wt_place_text(place, &length);
    wt_markup(page->out, "<div class=\"code\"><h4>%s<code>", role);
    wt_path path;
    if (place->line) {
        wt_repository_path(&page->repository, place, &path);
        wt_markup(page->out, "%s:%s", path.text, wt_phrase("%" PRIu32, place->line).text);
    } else {
        wt_markup(page->out, "%s", wt_place_label(place).text);
    }
    fputs("</code></h4><div>", page->out);
    if (length) write_source(page->out, place);
    if (place->instruction && place->code) write_sass(page->out, place);
    fputs("</div></div>\n", page->out);
}
