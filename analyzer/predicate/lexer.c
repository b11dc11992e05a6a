#include "analyzer/predicate/lexer.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *const symbols[] = {"<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "(",
                                      ")",  "[",  "]",  ",",  "?",  ":",  "+",  "-",  "*",
                                      "/",  "%",  "<",  ">",  "&",  "|",  "^",  "~",  "!"};

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_word_character(char c)
{
    return c == '_' || c == '.' || (isascii(c) && isalnum(c));
}

static uint32_t word_length(const char *text)
{
    uint32_t length = 0;
    while (is_word_character(text[length]))
        length++;
    return length;
}

/* A byte-order mark or a no-break space comes along when text is pasted. */
static uint32_t space_length(const char *text)
{
    if (*text && strchr(" \t\r\n\f\v", *text)) return 1;
    if (strncmp(text, "\xc2\xa0", 2) == 0) return 2;
    return strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}

/* These two return the end of the literal, or NULL if it is out of range. */
static const char *read_integer(const char *start, wt_token *token)
{
    bool binary = start[0] == '0' && tolower(start[1]) == 'b' && is_digit(start[2]);
    char *end;
    errno = 0;
    token->value.bits = binary ? strtoull(start + 2, &end, 2) : strtoull(start, &end, 0);
    if (errno == ERANGE) return NULL;
    token->type = token->value.bits > INT64_MAX ? WT_UNSIGNED : WT_SIGNED;
    for (const char *digits_end = end; end < digits_end + 3 && *end && strchr("uUlL", *end); end++)
        if (tolower(*end) == 'u') token->type = WT_UNSIGNED;
    return end;
}

static const char *read_real(const char *start, wt_token *token)
{
    char *end;
    token->type = WT_REAL;
    token->value.real = strtod(start, &end);
    if (tolower(*end) == 'f') {
        token->value.real = strtof(start, NULL);
        end++;
    }
    return isinf(token->value.real) ? NULL : end;
}

static bool read_number(wt_lexer *lexer, wt_token *token, wt_error *error)
{
    const char *start = lexer->text + lexer->position;
    bool hexadecimal = start[0] == '0' && tolower(start[1]) == 'x';
    token->kind = WT_TOKEN_LITERAL;
    token->span.length = word_length(start);
    bool real = false;
    for (uint32_t i = 0; i < token->span.length; i++)
        real |= start[i] == '.' || tolower(start[i]) == (hexadecimal ? 'p' : 'e');

    const char *end = real ? read_real(start, token) : read_integer(start, token);
    if (!end) return wt_fail_at(error, lexer->text, token->span, "this number is too large");
    if (is_word_character(*end)) return wt_fail_at(error, lexer->text, token->span, "this is not a number");
    token->span.length = (uint32_t)(end - start);
    return true;
}

/* A backslash before anything but a quote or a backslash stays, for globs. */
static bool read_string(wt_lexer *lexer, wt_token *token, wt_error *error)
{
    const char *start = lexer->text + lexer->position, *next = start + 1;
    token->kind = WT_TOKEN_LITERAL;
    token->type = WT_STRING;
    token->value.string = lexer->strings;
    for (; *next != *start; next++) {
        if (!*next) return wt_fail_at(error, lexer->text, token->span, "this string has no closing quote");
        if (*next == '\\' && next[1] && strchr("\"'\\", next[1])) next++;
        *lexer->strings++ = *next;
    }
    *lexer->strings++ = '\0';
    token->span.length = (uint32_t)(next + 1 - start);
    return true;
}

static bool read_symbol(wt_lexer *lexer, wt_token *token, wt_error *error)
{
    const char *start = lexer->text + lexer->position;
    token->kind = WT_TOKEN_SYMBOL;
    for (size_t i = 0; i < WT_COUNT(symbols); i++) {
        size_t length = strlen(symbols[i]);
        if (strncmp(start, symbols[i], length) != 0) continue;
        token->span.length = (uint32_t)length;
        return true;
    }
    if (*start == '=')
        return wt_fail_at(error, lexer->text, token->span, "`=` is no operator; did you mean `==`?");
    return wt_fail_at(error, lexer->text, token->span, "this character has no meaning in a predicate");
}

static bool read_token(wt_lexer *lexer, wt_token *token, wt_error *error)
{
    const char *start = lexer->text + lexer->position;
    if (is_digit(start[0]) || (start[0] == '.' && is_digit(start[1])))
        return read_number(lexer, token, error);
    if (*start == '"' || *start == '\'') return read_string(lexer, token, error);
    if (*start && (*start == '.' || !is_word_character(*start))) return read_symbol(lexer, token, error);
    token->kind = *start ? WT_TOKEN_NAME : WT_TOKEN_END;
    token->span.length = word_length(start);
    return true;
}

bool wt_lexer_next(wt_lexer *lexer, wt_token *token, wt_error *error)
{
    for (uint32_t length; (length = space_length(lexer->text + lexer->position));)
        lexer->position += length;
    *token = (wt_token){.span = {lexer->position, 1}};
    if (!read_token(lexer, token, error)) return false;
    lexer->position += token->span.length;
    return true;
}
