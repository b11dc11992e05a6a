/* Splits a predicate into tokens. */
#ifndef WT_ANALYZER_PREDICATE_LEXER_H
#define WT_ANALYZER_PREDICATE_LEXER_H

#include "analyzer/predicate/syntax.h"

typedef enum { WT_TOKEN_END, WT_TOKEN_LITERAL, WT_TOKEN_NAME, WT_TOKEN_SYMBOL } wt_token_kind;

typedef struct {
    wt_token_kind kind;
    wt_text_span span; /* a name includes its members, as in blockIdx.x */
    wt_type type;      /* of a literal */
    wt_scalar value;
} wt_token;

typedef struct {
    const char *text;
    uint32_t position;
    char *strings; /* where the next string literal goes; as large as the text */
} wt_lexer;

bool wt_lexer_next(wt_lexer *lexer, wt_token *token, wt_error *error);

#endif
