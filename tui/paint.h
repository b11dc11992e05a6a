/* All that reaches the screen passes through here, so this is where a trace's text is made harmless, and
 * where the lack of colours or of UTF-8 is made up for. */
#ifndef WT_TUI_PAINT_H
#define WT_TUI_PAINT_H

#include <stdio.h>

#include "analyzer/model/finding.h"

typedef enum {
    WT_PLAIN,
    WT_FAINT,
    WT_STRONG,
    WT_BAD,
    WT_DOUBTFUL,
    WT_GOOD,
    WT_ACCENT,
    WT_KEY,
    WT_KEYWORD,
    WT_MISTAKE,
    WT_STYLE_COUNT
} wt_style;

typedef enum {
    WT_ON_NOTHING,
    WT_ON_BAR,
    WT_ON_CURSOR,
    WT_ON_HIGHLIGHT,
    WT_ON_ALARM,
    WT_GROUND_COUNT
} wt_ground;

typedef enum {
    WT_GLYPH_RULE,
    WT_GLYPH_WALL,
    WT_GLYPH_DOT,
    WT_GLYPH_SPECK,
    WT_GLYPH_FULL,
    WT_GLYPH_HALF,
    WT_GLYPH_BAR,
    WT_GLYPH_RIGHT,
    WT_GLYPH_DOWN,
    WT_GLYPH_MORE,
    WT_GLYPH_COUNT
} wt_glyph_name;

typedef struct {
    int x, y, width, height;
} wt_area;

/* Draws within its area, and nowhere else. */
typedef struct {
    wt_area area;
    int x, y; /* from the area's corner; may lie outside */
    wt_ground ground;
    bool wraps; /* at spaces; otherwise a line is cut */
    int indent; /* of the lines that wrapping makes */
    FILE *copy; /* if set, the text goes here instead, uncut */
} wt_pen;

/* After the terminal is opened. */
void wt_paint_start(bool color);
bool wt_has_unicode(void);
const char *wt_glyph(wt_glyph_name name);

wt_area wt_whole_screen(void);
/* These take rows or columns off an area, and return them. */
wt_area wt_cut_top(wt_area *area, int rows);
wt_area wt_cut_bottom(wt_area *area, int rows);
wt_area wt_cut_left(wt_area *area, int columns);
bool wt_area_holds(wt_area area, int x, int y);

/* A pen for the area, which is cleared to that ground. */
wt_pen wt_pen_on(wt_area area, wt_ground ground);
/* A wrapping pen. */
wt_pen wt_pen_for_prose(wt_area area);
int wt_rows_of_prose(wt_area area, const char *text);
/* A pen for the next `width` columns of the line, which the given one skips. */
wt_pen wt_pen_field(wt_pen *pen, int width);

void wt_draw(wt_pen *pen, wt_style style, const char *format, ...) WT_PRINTF(3, 4);
/* In exactly so many columns. */
#define wt_draw_field(pen, width, ...)                                                                       \
    do {                                                                                                     \
        wt_pen field = wt_pen_field(pen, width);                                                             \
        wt_draw(&field, __VA_ARGS__);                                                                        \
    } while (0)
/* At the end of the line, if there is room. */
void wt_draw_right(wt_pen *pen, wt_style style, const char *text);
void wt_draw_glyphs(wt_pen *pen, wt_style style, wt_glyph_name name, int count);
/* Text of several lines. */
void wt_draw_lines(wt_pen *pen, wt_style style, const char *text);
/* Starts a line, unless it is at the start of one, with a label in the margin. */
void wt_draw_label(wt_pen *pen, const char *label);
/* A line across the area, with a title that may be empty. */
void wt_draw_rule(wt_area area, const char *title);
/* "scale.cu:31    out[i] = in[i] * k;" */
void wt_draw_place(wt_pen *pen, const wt_place *place);
/* "31 out[i] = in[i] * k;", or without the text what wt_draw_place gives. */
void wt_draw_line_of(wt_pen *pen, const wt_place *place);
void wt_new_line(wt_pen *pen);

/* A colour of the terminal's 256, or none. */
enum { WT_NO_COLOR = -1 };
/* Whether wt_draw_pixels can be used: two square pixels to a character. */
bool wt_has_pixels(void);
void wt_draw_pixels(int x, int y, int upper_color, int lower_color);
/* Where there are pixels: one character in these colours. */
void wt_draw_in_colors(int x, int y, const char *character, int foreground, int background);

#endif
