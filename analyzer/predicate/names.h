/* The language's names. */
#ifndef WT_ANALYZER_PREDICATE_NAMES_H
#define WT_ANALYZER_PREDICATE_NAMES_H

#include "analyzer/predicate/syntax.h"

typedef struct {
    const char *name;
    unsigned varies; /* wt_variation */
    wt_type type;
} wt_field_info;

extern const wt_field_info wt_field_table[WT_FIELD_COUNT];

/* Fills in what the name at `node->span` stands for, but for operands and an element's index. The message for
 * an unknown name offers the nearest known one. */
bool wt_name_resolve(const char *text, wt_node *node, wt_error *error);

/* Fails if `field` is `event` or `space`, and `value` a string that it can never equal. */
bool wt_name_check_value(const wt_predicate *predicate, const wt_node *field, const wt_node *value,
                         wt_error *error);

/* The type that a cast such as (int) converts to. False if the word is no type's name. */
bool wt_name_of_cast(const char *word, size_t length, wt_bits *bits);

#endif
