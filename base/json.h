/* A trace's text and numbers as jansson values. Each returns a new reference, or NULL if memory ran out. */
#ifndef WT_BASE_JSON_H
#define WT_BASE_JSON_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

/* Bytes that are not UTF-8 become U+FFFD. */
json_t *wt_json_bytes(const char *text, size_t size_bytes);
json_t *wt_json_text(const char *text);
/* An integer; from 2^63, which jansson's cannot hold, a real. */
json_t *wt_json_count(uint64_t count);

/* Prints an indented document in ASCII, which no terminal obeys, and releases it. False if it is NULL; a
 * failed write is left for ferror to tell. */
bool wt_json_print(FILE *out, json_t *document);

#endif
