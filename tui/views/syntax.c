#include "tui/views/syntax.h"

#include <ctype.h>
#include <string.h>

enum { MOST_LINE_BYTES = 1000 };

static const char keywords[] =
    " auto bool break case char const constexpr continue def do double else extern false float "
    "for half if in int long return short signed size_t sizeof static struct switch "
    "template true typename unsigned using void volatile while ";
static const char coordinates[] = " threadIdx blockIdx blockDim gridDim warpSize ";

static bool is_among(const char *words, const char *word, size_t length)
{
    for (const char *at = words; (at = memmem(at, strlen(at), word, length)); at++)
        if (at[-1] == ' ' && at[length] == ' ') return true;
    return false;
}

static bool is_of_a_word(char character)
{
    return isalnum((unsigned char)character) || character == '_' || character & 0x80;
}

/* Returns the length of the token at the start of the text. */
static size_t read_token(const char *text, size_t left, wt_style *style)
{
    size_t length = 1;
    *style = WT_PLAIN;
    if (left > 1 &&
        (memcmp(text, "//", 2) == 0 || memcmp(text, "/*", 2) == 0 || memcmp(text, "# ", 2) == 0)) {
        const char *end = text[1] == '*' ? memmem(text + 2, left - 2, "*/", 2) : NULL;
        *style = WT_FAINT;
        return end ? (size_t)(end + 2 - text) : left;
    }
    if (*text == '"') {
        const char *end = memchr(text + 1, '"', left - 1);
        *style = WT_GOOD;
        return end ? (size_t)(end + 1 - text) : left;
    }
    if (!is_of_a_word(*text)) return 1;
    while (length < left && is_of_a_word(text[length]))
        length++;
    if (isdigit((unsigned char)*text))
        *style = WT_GOOD;
    else if (is_among(keywords, text, length) || (length > 2 && memcmp(text, "__", 2) == 0))
        *style = WT_KEYWORD;
    else if (is_among(coordinates, text, length))
        *style = WT_ACCENT;
    return length;
}

void wt_draw_source_line(wt_pen *pen, const char *text, size_t length)
{
    length = WT_MIN(length, MOST_LINE_BYTES);
    for (size_t at = 0, token; at < length; at += token) {
        wt_style style;
        token = read_token(text + at, length - at, &style);
        wt_draw(pen, style, "%.*s", (int)token, text + at);
    }
}

void wt_draw_sass(wt_pen *pen, const char *text, bool made_events)
{
    size_t guard = *text == '@' ? strcspn(text, " ") : 0;
    guard += text[guard] == ' ';
    size_t opcode = strcspn(text + guard, " ");
    wt_draw(pen, WT_KEYWORD, "%.*s", (int)guard, text);
    wt_draw(pen, made_events ? WT_KEY : WT_PLAIN, "%.*s", (int)opcode, text + guard);
    wt_draw(pen, made_events ? WT_PLAIN : WT_FAINT, "%s", text + guard + opcode);
}
