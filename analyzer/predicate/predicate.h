/* The predicate language's parser; docs/predicates.md describes the language. A parsed predicate belongs to
 * no trace and never changes, so any thread may use it. */
#ifndef WT_ANALYZER_PREDICATE_PREDICATE_H
#define WT_ANALYZER_PREDICATE_PREDICATE_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "format/kinds.h"

enum {
    WT_PREDICATE_MAX_BYTES = 1 << 17,
    WT_PREDICATE_MAX_NESTING = 200, /* of parentheses, calls, prefix operators and ?: */
    WT_PREDICATE_MAX_DEPTH = 1000,  /* of operators that take each other's result, as in a + b + c */
    WT_PREDICATE_MAX_AGGREGATES = 100,
    WT_PREDICATE_MAX_COLUMNS = 200,
};

typedef struct wt_predicate wt_predicate;

/* On failure these return NULL. The message is a sentence, then the text, then a caret under the place. */
wt_predicate *wt_predicate_parse(const char *text, wt_error *error);
/* Parses the text from byte `start` on. Messages show all of it. */
wt_predicate *wt_predicate_parse_tail(const char *text, size_t start, wt_error *error);
/* Expressions of any type, separated by commas. */
wt_predicate *wt_predicate_parse_columns(const char *text, wt_error *error);
void wt_predicate_free(wt_predicate *predicate);

/* Fills in the language's names, but for those of arguments, and returns how many. */
size_t wt_predicate_words(const char **words, size_t capacity);
bool wt_predicate_word_is_function(const char *word);

size_t wt_predicate_column_count(const wt_predicate *columns);
/* A column as it was typed; `length` is in bytes. */
const char *wt_predicate_column_text(const wt_predicate *columns, size_t column, size_t *length);

/* Whether it names an event field outside an aggregate. */
bool wt_predicate_is_about_events(const wt_predicate *predicate);
bool wt_predicate_uses_findings(const wt_predicate *predicate);
/* The ID if the predicate is finding(ID) and no more; otherwise 0. */
uint64_t wt_predicate_sole_finding(const wt_predicate *predicate);
/* Whether it has an aggregate, so that events which a thread has yet to make could change the answer. */
bool wt_predicate_needs_whole_threads(const wt_predicate *predicate);
/* The fewest values that a recording must keep to answer it. */
wt_values_mode wt_predicate_values_needed(const wt_predicate *predicate);

#endif
