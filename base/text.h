/* Text for people: untrusted bytes made harmless, readable numbers, and hints for misspelt names. */
#ifndef WT_BASE_TEXT_H
#define WT_BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

/* Prints text that a terminal must not obey. Control characters but the tab, marks that reorder a line, and
 * bytes that are not UTF-8 come out as \xNN. */
void wt_print_text(FILE *out, const char *text);
void wt_print_bytes(FILE *out, const char *text, size_t size_bytes);
/* The same, but line feeds stay. */
void wt_print_lines(FILE *out, const char *text);

/* The size of the byte-order mark that the text begins with, or 0. */
size_t wt_byte_order_mark(const char *text, size_t size_bytes);

/* These return a string that the caller frees, or NULL if memory ran out. */

/* What wt_print_text would print. */
char *wt_safe_text(const char *text);
/* The text with U+FFFD in place of each zero byte and each byte that is not UTF-8. */
char *wt_valid_utf8(const char *text, size_t size_bytes);
/* The word as a shell must be given it: bare where that is safe, else quoted. It is safe to print: a word
 * with anything that wt_print_text would escape takes the form $'...'. */
char *wt_shell_quote(const char *word);

/* Returned by value, so that printf("%s", wt_thousands(n).text) needs no buffer. */
typedef struct {
    char text[32];
} wt_number_text;

/* "40,192" */
wt_number_text wt_thousands(uint64_t number);
/* "1 byte", "640 bytes", "1.5 KiB", "80.0 GiB" */
wt_number_text wt_byte_size(uint64_t size_bytes);

/* The ending of a regular noun after this number: "" or "s". */
static inline const char *wt_plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static inline bool wt_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Whether the glob matches the text, or is the text: names hold brackets and stars of their own. */
bool wt_glob_matches(const char *glob, const char *text);

/* The name that `word` is most likely a misspelling of, or NULL if none is near. Case is ignored, a swap of
 * neighbours is one edit, and the first of equals wins. */
const char *wt_nearest_name(const char *word, const char *const *names, size_t count);

#endif
