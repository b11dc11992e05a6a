#include "tui/paint.h"

#include <curses.h>
#include <langinfo.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "base/text.h"

enum {
    RICH_COLORS = 256,
    TAB_COLUMNS = 4,
    LABEL_COLUMNS = 10,
    BRIGHT = 231,
    LIGHT_GREY = 250,
    NEAR_WHITE = 255
};

/* The rich colours can be read on a light terminal as well as on a dark one; grounds are always dark. */
static const struct {
    short rich, on_ground, basic;
    attr_t always, without_color;
} styles[WT_STYLE_COUNT] = {
    [WT_PLAIN] = {WT_NO_COLOR, NEAR_WHITE, WT_NO_COLOR, A_NORMAL, A_NORMAL},
    [WT_FAINT] = {244, LIGHT_GREY, WT_NO_COLOR, A_NORMAL, A_DIM},
    [WT_STRONG] = {WT_NO_COLOR, BRIGHT, WT_NO_COLOR, A_BOLD, A_NORMAL},
    [WT_BAD] = {203, 210, COLOR_RED, A_BOLD, A_NORMAL},
    [WT_DOUBTFUL] = {172, 221, COLOR_YELLOW, A_NORMAL, A_BOLD},
    [WT_GOOD] = {71, 120, COLOR_GREEN, A_NORMAL, A_NORMAL},
    [WT_ACCENT] = {38, 123, COLOR_CYAN, A_NORMAL, A_NORMAL},
    [WT_KEY] = {38, 123, COLOR_CYAN, A_BOLD, A_NORMAL},
    [WT_KEYWORD] = {134, 183, COLOR_MAGENTA, A_NORMAL, A_NORMAL},
    [WT_MISTAKE] = {203, 210, COLOR_RED, A_BOLD | A_UNDERLINE, A_NORMAL},
};

static const struct {
    short rich;
    attr_t otherwise;
} grounds[WT_GROUND_COUNT] = {
    [WT_ON_NOTHING] = {WT_NO_COLOR, A_NORMAL},
    [WT_ON_BAR] = {236, A_NORMAL},
    [WT_ON_CURSOR] = {24, A_REVERSE},
    [WT_ON_HIGHLIGHT] = {238, A_BOLD},
    [WT_ON_ALARM] = {88, A_BOLD},
};

static const char *const glyphs[WT_GLYPH_COUNT][2] = {
    [WT_GLYPH_RULE] = {"-", "─"},  [WT_GLYPH_WALL] = {"|", "│"},  [WT_GLYPH_DOT] = {"*", "●"},
    [WT_GLYPH_SPECK] = {".", "·"}, [WT_GLYPH_FULL] = {"#", "■"},  [WT_GLYPH_HALF] = {"+", "▪"},
    [WT_GLYPH_BAR] = {"=", "━"},   [WT_GLYPH_RIGHT] = {">", "▶"}, [WT_GLYPH_DOWN] = {"v", "▼"},
    [WT_GLYPH_MORE] = {"~", "…"},
};

static struct {
    bool unicode, color, rich;
} can;

void wt_paint_start(bool color)
{
    can.unicode = strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
    can.color = color && has_colors() && start_color() == OK && use_default_colors() == OK;
    can.rich = can.color && COLORS == RICH_COLORS;
}

bool wt_has_unicode(void)
{
    return can.unicode;
}

bool wt_has_pixels(void)
{
    return can.unicode && can.rich;
}

const char *wt_glyph(wt_glyph_name name)
{
    return glyphs[name][can.unicode];
}

static void use_colors(attr_t attributes, int foreground, int background)
{
    bool is_default = foreground == WT_NO_COLOR && background == WT_NO_COLOR;
    int pair = is_default ? 0 : alloc_pair(foreground, background);
    attr_set(attributes, (short)WT_MAX(pair, 0), NULL);
}

static void use_style(wt_style style, wt_ground ground)
{
    attr_t attributes = styles[style].always;
    if (can.rich) {
        use_colors(attributes, ground ? styles[style].on_ground : styles[style].rich, grounds[ground].rich);
    } else if (ground == WT_ON_CURSOR) {
        use_colors(attributes | grounds[ground].otherwise, WT_NO_COLOR, WT_NO_COLOR);
    } else {
        int color = can.color ? styles[style].basic : WT_NO_COLOR;
        if (color == WT_NO_COLOR) attributes |= styles[style].without_color;
        use_colors(attributes | grounds[ground].otherwise, color, WT_NO_COLOR);
    }
}

wt_area wt_whole_screen(void)
{
    return (wt_area){0, 0, COLS, LINES};
}

wt_area wt_cut_top(wt_area *area, int rows)
{
    wt_area top = {area->x, area->y, area->width, WT_MAX(WT_MIN(rows, area->height), 0)};
    area->y += top.height;
    area->height -= top.height;
    return top;
}

wt_area wt_cut_bottom(wt_area *area, int rows)
{
    rows = WT_MAX(WT_MIN(rows, area->height), 0);
    area->height -= rows;
    return (wt_area){area->x, area->y + area->height, area->width, rows};
}

wt_area wt_cut_left(wt_area *area, int columns)
{
    wt_area left = {area->x, area->y, WT_MAX(WT_MIN(columns, area->width), 0), area->height};
    area->x += left.width;
    area->width -= left.width;
    return left;
}

bool wt_area_holds(wt_area area, int x, int y)
{
    return x >= area.x && x < area.x + area.width && y >= area.y && y < area.y + area.height;
}

wt_pen wt_pen_on(wt_area area, wt_ground ground)
{
    use_style(WT_PLAIN, ground);
    for (int y = area.y; y < area.y + area.height; y++)
        for (int x = area.x; x < area.x + area.width; x++)
            mvaddch(y, x, ' ');
    return (wt_pen){.area = area, .ground = ground};
}

wt_pen wt_pen_for_prose(wt_area area)
{
    wt_cut_left(&area, 1);
    area.width = WT_MAX(area.width - 1, 0);
    return (wt_pen){.area = area, .wraps = true};
}

wt_pen wt_pen_field(wt_pen *pen, int width)
{
    bool shows = pen->y >= 0 && pen->y < pen->area.height;
    wt_area area = {pen->area.x + pen->x, pen->area.y + pen->y, WT_MIN(width, pen->area.width - pen->x),
                    shows};
    pen->x += WT_MAX(width, 0);
    if (pen->copy) fputc(' ', pen->copy);
    return (wt_pen){.area = area, .ground = pen->ground, .copy = pen->copy};
}

void wt_new_line(wt_pen *pen)
{
    pen->x = pen->indent = 0;
    pen->y++;
}

static void wrap(wt_pen *pen)
{
    pen->x = pen->indent;
    pen->y++;
}

/* `text` is valid UTF-8 without control characters but the tab. Returns the character's columns. */
static int next_character(const char **text, wchar_t *character)
{
    const char *start = (*text)++;
    while ((**text & 0xc0) == 0x80)
        ++*text;
    *character = (unsigned char)*start;
    if (*text - start == 1) return 1;
    if (can.unicode && mbtowc(character, start, (size_t)(*text - start)) > 0 && wcwidth(*character) >= 0)
        return wcwidth(*character);
    *character = '?';
    return 1;
}

static int columns_until(const char *text, char end)
{
    int columns = 0;
    for (wchar_t character; *text && *text != end;)
        columns += next_character(&text, &character);
    return columns;
}

static void put_character(wt_pen *pen, wchar_t character, int columns)
{
    const wt_area *area = &pen->area;
    if (pen->wraps && pen->x + columns > area->width) {
        if (character == ' ') return;
        wrap(pen);
    }
    if (pen->y >= 0 && pen->y < area->height && pen->x >= 0 && columns > 0) {
        if (pen->x + columns <= area->width)
            mvaddnwstr(area->y + pen->y, area->x + pen->x, &character, 1);
        else if (character != ' ' && area->width > 0)
            mvaddstr(area->y + pen->y, area->x + area->width - 1, wt_glyph(WT_GLYPH_MORE));
    }
    pen->x += columns;
}

static void put_text(wt_pen *pen, const char *text)
{
    for (bool starts_word = true; *text;) {
        if (pen->wraps && starts_word && *text != ' ') {
            int word = columns_until(text, ' ');
            if (pen->x + word > pen->area.width && pen->indent + word <= pen->area.width) wrap(pen);
        }
        wchar_t character;
        int columns = next_character(&text, &character);
        starts_word = character == ' ';
        for (int spaces = character == '\t' ? TAB_COLUMNS : 0; spaces > 0; spaces--)
            put_character(pen, ' ', 1);
        if (character != '\t') put_character(pen, character, columns);
    }
}

void wt_draw(wt_pen *pen, wt_style style, const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0) return;
    char *safe = wt_safe_text(text);
    if (safe && pen->copy) {
        fputs(safe, pen->copy);
    } else if (safe) {
        use_style(style, pen->ground);
        put_text(pen, safe);
    }
    free(safe);
    free(text);
}

void wt_draw_right(wt_pen *pen, wt_style style, const char *text)
{
    char *safe = wt_safe_text(text);
    int start = safe ? pen->area.width - columns_until(safe, '\0') - 1 : 0;
    free(safe);
    if (start <= pen->x) return;
    pen->x = start;
    wt_draw(pen, style, "%s", text);
}

void wt_draw_glyphs(wt_pen *pen, wt_style style, wt_glyph_name name, int count)
{
    for (int i = 0; i < count && !pen->copy; i++)
        wt_draw(pen, style, "%s", wt_glyph(name));
}

void wt_draw_lines(wt_pen *pen, wt_style style, const char *text)
{
    while (*text) {
        size_t length = strcspn(text, "\n");
        pen->indent = (int)strspn(text, " ") + (*text == ' ' ? 2 : 0);
        wt_draw(pen, style, "%.*s", (int)length, text);
        wt_new_line(pen);
        text += length + (text[length] == '\n');
    }
}

int wt_rows_of_prose(wt_area area, const char *text)
{
    area.height = 0;
    wt_pen pen = wt_pen_for_prose(area);
    wt_draw_lines(&pen, WT_PLAIN, text);
    return pen.y;
}

void wt_draw_label(wt_pen *pen, const char *label)
{
    if (pen->x) wt_new_line(pen);
    wt_draw_field(pen, LABEL_COLUMNS, WT_FAINT, "%s", label);
    pen->indent = pen->x;
}

void wt_draw_rule(wt_area area, const char *title)
{
    wt_pen pen = {.area = area};
    wt_draw_glyphs(&pen, WT_FAINT, WT_GLYPH_RULE, 1);
    if (*title) wt_draw(&pen, WT_ACCENT, " %s ", title);
    wt_draw_glyphs(&pen, WT_FAINT, WT_GLYPH_RULE, area.width - pen.x);
}

static void draw_place(wt_pen *pen, const wt_place *place, bool briefly)
{
    enum { MOST_SOURCE_BYTES = 240 };
    size_t length;
    const char *text = wt_place_text(place, &length);
    if (briefly && length)
        wt_draw(pen, WT_ACCENT, "%u", place->line);
    else
        wt_draw(pen, WT_ACCENT, "%s", wt_place_label(place).text);
    if (length) wt_draw(pen, WT_PLAIN, "  %.*s", (int)WT_MIN(length, MOST_SOURCE_BYTES), text);
    if (!place->line && place->instruction && briefly)
        wt_draw(pen, WT_PLAIN, "  %s", place->instruction->text);
}

void wt_draw_place(wt_pen *pen, const wt_place *place)
{
    draw_place(pen, place, false);
}

void wt_draw_line_of(wt_pen *pen, const wt_place *place)
{
    draw_place(pen, place, true);
}

void wt_draw_in_colors(int x, int y, const char *character, int foreground, int background)
{
    use_colors(A_NORMAL, foreground, background);
    mvaddstr(y, x, character);
}

void wt_draw_pixels(int x, int y, int upper_color, int lower_color)
{
    if (upper_color == lower_color)
        wt_draw_in_colors(x, y, " ", WT_NO_COLOR, upper_color);
    else if (upper_color == WT_NO_COLOR)
        wt_draw_in_colors(x, y, "▄", lower_color, WT_NO_COLOR);
    else
        wt_draw_in_colors(x, y, "▀", upper_color, lower_color);
}
