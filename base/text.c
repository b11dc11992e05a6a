#include "base/text.h"

#include <ctype.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/array.h"

enum { LONGEST_NAME = 64, SHORTEST_PREFIX = 3 };

/* The length of the UTF-8 character at `text`, or 0 if there is none. `left` is at least 1. */
static size_t decode_character(const char *text, size_t left, uint32_t *character)
{
    static const uint32_t lowest[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t *bytes = (const uint8_t *)text;
    *character = bytes[0];
    if (bytes[0] < 0x80) return 1;
    size_t length = bytes[0] < 0xc0 ? 0 : bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : bytes[0] < 0xf8 ? 4 : 0;
    if (!length || length > left) return 0;
    uint32_t code = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80) return 0;
        code = code << 6 | (bytes[i] & 0x3fU);
    }
    *character = code;
    bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
    return code < lowest[length] || code > 0x10ffff || is_surrogate ? 0 : length;
}

/* The length of the character at `text` if it is harmless on a terminal, else 0. */
static size_t harmless_length(const char *text, size_t left)
{
    uint32_t code;
    size_t length = decode_character(text, left, &code);
    bool controls = (code < 0x20 && code != '\t') || (code >= 0x7f && code < 0xa0);
    bool reorders = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    return controls || reorders ? 0 : length;
}

static size_t harmless_span(const char *text, size_t size_bytes)
{
    size_t span = 0, length;
    while (span < size_bytes && (length = harmless_length(text + span, size_bytes - span)))
        span += length;
    return span;
}

void wt_print_bytes(FILE *out, const char *text, size_t size_bytes)
{
    for (size_t at = 0; at < size_bytes;) {
        size_t span = harmless_span(text + at, size_bytes - at);
        fwrite(text + at, 1, span, out);
        at += span;
        if (at < size_bytes) fprintf(out, "\\x%02x", (uint8_t)text[at++]);
    }
}

void wt_print_text(FILE *out, const char *text)
{
    wt_print_bytes(out, text, strlen(text));
}

/* Prints the text, with `print_mark` in place of each character that is among `marks`. */
static void print_split(FILE *out, const char *text, const char *marks, void (*print_mark)(FILE *, char))
{
    while (*text) {
        size_t span = strcspn(text, marks);
        wt_print_bytes(out, text, span);
        text += span;
        if (*text) print_mark(out, *text++);
    }
}

static void print_as_is(FILE *out, char mark)
{
    fputc(mark, out);
}

static void print_after_backslash(FILE *out, char mark)
{
    fprintf(out, "\\%c", mark);
}

static void print_outside_quotes(FILE *out, char mark)
{
    fprintf(out, "'\\%c'", mark);
}

void wt_print_lines(FILE *out, const char *text)
{
    print_split(out, text, "\n", print_as_is);
}

size_t wt_byte_order_mark(const char *text, size_t size_bytes)
{
    static const char mark[] = "\xef\xbb\xbf";
    return size_bytes >= strlen(mark) && memcmp(text, mark, strlen(mark)) == 0 ? strlen(mark) : 0;
}

static void print_valid_utf8(FILE *out, const char *text, size_t size_bytes)
{
    for (size_t at = 0; at < size_bytes;) {
        uint32_t code;
        size_t length = decode_character(text + at, size_bytes - at, &code);
        if (length && code)
            fwrite(text + at, 1, length, out);
        else
            fputs("\xef\xbf\xbd", out);
        at += WT_MAX(length, 1);
    }
}

static void print_quoted(FILE *out, const char *word, size_t size_bytes)
{
    static const char bare[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=/.,:@%";
    if (size_bytes && strspn(word, bare) == size_bytes) {
        fputs(word, out);
        return;
    }
    if (harmless_span(word, size_bytes) == size_bytes) {
        fputc('\'', out);
        print_split(out, word, "'", print_outside_quotes);
    } else {
        fputs("$'", out);
        print_split(out, word, "'\\", print_after_backslash);
    }
    fputc('\'', out);
}

static char *print_to_string(void (*print)(FILE *, const char *, size_t), const char *text, size_t size_bytes)
{
    char *result = NULL;
    size_t result_bytes;
    FILE *out = open_memstream(&result, &result_bytes);
    if (!out) return NULL;
    print(out, text, size_bytes);
    bool failed = ferror(out);
    if (fclose(out) == 0 && !failed) return result;
    free(result);
    return NULL;
}

char *wt_safe_text(const char *text)
{
    return print_to_string(wt_print_bytes, text, strlen(text));
}

char *wt_valid_utf8(const char *text, size_t size_bytes)
{
    return print_to_string(print_valid_utf8, text, size_bytes);
}

char *wt_shell_quote(const char *word)
{
    return print_to_string(print_quoted, word, strlen(word));
}

wt_number_text wt_thousands(uint64_t number)
{
    char digits[24];
    int count = snprintf(digits, sizeof digits, "%" PRIu64, number);
    wt_number_text result = {{0}};
    char *out = result.text;
    for (int i = 0; i < count; i++) {
        if (i && (count - i) % 3 == 0) *out++ = ',';
        *out++ = digits[i];
    }
    return result;
}

wt_number_text wt_byte_size(uint64_t size_bytes)
{
    wt_number_text result;
    if (size_bytes < 1024) {
        snprintf(result.text, sizeof result.text, "%u byte%s", (unsigned)size_bytes, wt_plural(size_bytes));
        return result;
    }
    const char *prefix = "KMGTPE";
    double size = (double)size_bytes / 1024;
    for (; size >= 1023.95; prefix++)
        size /= 1024;
    snprintf(result.text, sizeof result.text, "%.1f %ciB", size, *prefix);
    return result;
}

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Neither is longer than LONGEST_NAME. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    uint8_t cost[LONGEST_NAME + 1][LONGEST_NAME + 1] = {{0}};
    for (size_t i = 0; i <= a_length; i++)
        for (size_t j = 0; j <= b_length; j++) {
            if (!i || !j) {
                cost[i][j] = (uint8_t)(i + j);
                continue;
            }
            int best = WT_MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
            best = WT_MIN(best, cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1]))
                best = WT_MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = (uint8_t)best;
        }
    return cost[a_length][b_length];
}

const char *wt_nearest_name(const char *word, const char *const *names, size_t count)
{
    size_t length = strlen(word);
    if (length > LONGEST_NAME) return NULL;
    size_t farthest = (length + 1) / 3, best_distance = farthest + 1;
    const char *best = NULL;
    for (size_t i = 0; i < count; i++) {
        size_t name_length = strlen(names[i]);
        if (name_length > LONGEST_NAME) continue;
        size_t distance = edit_distance(word, length, names[i], name_length);
        if (length >= SHORTEST_PREFIX && strncasecmp(word, names[i], length) == 0)
            distance = WT_MIN(distance, farthest);
        if (distance < best_distance) {
            best_distance = distance;
            best = names[i];
        }
    }
    return best;
}

bool wt_glob_matches(const char *glob, const char *text)
{
    return strcmp(glob, text) == 0 || fnmatch(glob, text, 0) == 0;
}
