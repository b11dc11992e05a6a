/* Precedence climbing over C's grammar. Parsing functions return a node, or WT_NO_NODE after an error. */
#include <stdlib.h>
#include <string.h>

#include "analyzer/predicate/lexer.h"
#include "analyzer/predicate/names.h"

typedef struct {
    wt_predicate *predicate;
    wt_lexer lexer;
    wt_token token;
    uint32_t previous_end;
    unsigned nesting, aggregates;
    wt_error *error;
} parser;

typedef struct {
    const char *symbol;
    wt_op op;
    unsigned precedence;
} binary_operator;

static const binary_operator binary_operators[] = {
    {"||", WT_OP_OR, 1},         {"&&", WT_OP_AND, 2},         {"|", WT_OP_BIT_OR, 3},
    {"^", WT_OP_BIT_XOR, 4},     {"&", WT_OP_BIT_AND, 5},      {"==", WT_OP_EQUAL, 6},
    {"!=", WT_OP_NOT_EQUAL, 6},  {"~", WT_OP_MATCH, 6},        {"<", WT_OP_LESS, 7},
    {"<=", WT_OP_LESS_EQUAL, 7}, {">", WT_OP_GREATER, 7},      {">=", WT_OP_GREATER_EQUAL, 7},
    {"<<", WT_OP_SHIFT_LEFT, 8}, {">>", WT_OP_SHIFT_RIGHT, 8}, {"+", WT_OP_ADD, 9},
    {"-", WT_OP_SUBTRACT, 9},    {"*", WT_OP_MULTIPLY, 10},    {"/", WT_OP_DIVIDE, 10},
    {"%", WT_OP_REMAINDER, 10},
};

#define fail(p, span, ...) (wt_error_at((p)->error, (p)->predicate->text, span, __VA_ARGS__), WT_NO_NODE)

static uint32_t parse_expression(parser *p);

static wt_node *node_at(const parser *p, uint32_t index)
{
    return &p->predicate->nodes.items[index];
}

static wt_node new_node(wt_op op, wt_text_span span)
{
    return (wt_node){.op = op, .span = span, .operands = {WT_NO_NODE, WT_NO_NODE, WT_NO_NODE}};
}

static wt_text_span span_since(const parser *p, uint32_t start)
{
    return (wt_text_span){start, p->previous_end - start};
}

static bool advance(parser *p)
{
    p->previous_end = p->token.span.start + p->token.span.length;
    return wt_lexer_next(&p->lexer, &p->token, p->error);
}

static bool is_at(const parser *p, const char *symbol)
{
    return p->token.kind == WT_TOKEN_SYMBOL && strlen(symbol) == p->token.span.length &&
           memcmp(p->predicate->text + p->token.span.start, symbol, p->token.span.length) == 0;
}

static bool fail_expecting(parser *p, const char *what)
{
    const char *text = p->predicate->text;
    wt_node word = new_node(WT_OP_CONSTANT, p->token.span);
    /* An unknown word here is often `and` or `or`, which its own message corrects. */
    if (p->token.kind == WT_TOKEN_NAME && !wt_name_resolve(text, &word, p->error)) return false;
    return wt_fail_at(p->error, text, p->token.span, "expected %s%s", what,
                      p->token.kind == WT_TOKEN_END ? ", but the predicate ends here" : "");
}

static bool expect(parser *p, const char *symbol, const char *what)
{
    return is_at(p, symbol) ? advance(p) : fail_expecting(p, what);
}

static bool check_number(parser *p, uint32_t operand)
{
    if (operand == WT_NO_NODE || node_at(p, operand)->type != WT_STRING) return true;
    return wt_fail_at(
        p->error, p->predicate->text, node_at(p, operand)->span,
        "this is a string, where a number or a condition is needed; compare it with `==` or `~`");
}

static bool check_alike(parser *p, uint32_t left, uint32_t right)
{
    bool is_string = node_at(p, left)->type == WT_STRING;
    if (is_string == (node_at(p, right)->type == WT_STRING)) return true;
    return wt_fail_at(p->error, p->predicate->text, node_at(p, right)->span,
                      "this is a %s, but the other side is a %s", is_string ? "number" : "string",
                      is_string ? "string" : "number");
}

static wt_text_rule text_rule(const wt_node *node)
{
    if (node->op != WT_OP_FIELD) return WT_TEXT_PLAIN;
    if (node->detail == WT_FIELD_KERNEL) return WT_TEXT_KERNEL;
    if (node->detail == WT_FIELD_FILE) return WT_TEXT_FILE;
    return node->detail == WT_FIELD_OPCODE ? WT_TEXT_OPCODE : WT_TEXT_PLAIN;
}

static bool check_comparison(parser *p, wt_node *node)
{
    uint32_t left = node->operands[0], right = node->operands[1];
    if (node->op == WT_OP_MATCH && node_at(p, left)->type != WT_STRING)
        return wt_fail_at(p->error, p->predicate->text, node_at(p, left)->span,
                          "`~` matches a string against a glob, but this is a number");
    if (!check_alike(p, left, right)) return false;
    bool symmetric = node->op == WT_OP_EQUAL || node->op == WT_OP_NOT_EQUAL;
    if (symmetric && (!wt_name_check_value(p->predicate, node_at(p, left), node_at(p, right), p->error) ||
                      !wt_name_check_value(p->predicate, node_at(p, right), node_at(p, left), p->error)))
        return false;
    if (symmetric && text_rule(node_at(p, left)) == WT_TEXT_PLAIN) {
        node->operands[0] = right;
        node->operands[1] = left;
    }
    node->detail = text_rule(node_at(p, node->operands[0]));
    return true;
}

static bool is_real(const wt_node *node)
{
    if (node->op == WT_OP_BITS || node->op == WT_OP_CAST) return wt_bits_table[node->detail].type == WT_REAL;
    if (node->op == WT_OP_ARGUMENT_ELEMENT) return wt_bits_table[node->element_bits].type == WT_REAL;
    return node->type == WT_REAL;
}

static bool check_types(parser *p, wt_node *node)
{
    const uint32_t *operands = node->operands;
    if (wt_op_is_comparison(node->op)) return check_comparison(p, node);
    if (!check_number(p, operands[0])) return false;
    if (node->op == WT_OP_CHOOSE || node->op == WT_OP_FIRST || node->op == WT_OP_LAST) {
        if (node_at(p, operands[1])->type == WT_STRING) node->type = WT_STRING;
        return node->op != WT_OP_CHOOSE || check_alike(p, operands[1], operands[2]);
    }
    for (size_t i = 0; wt_op_is_bitwise(node->op) && i < 2 && operands[i] != WT_NO_NODE; i++)
        if (is_real(node_at(p, operands[i])))
            return wt_fail_at(p->error, p->predicate->text, node_at(p, operands[i])->span,
                              "bit operators need integers; read a value's bits as u16, u32 or u64");
    return check_number(p, operands[1]);
}

static uint32_t add(parser *p, wt_node node)
{
    if (!check_types(p, &node)) return WT_NO_NODE;
    for (size_t i = 0; i < WT_COUNT(node.operands) && node.operands[i] != WT_NO_NODE; i++) {
        node.varies |= node_at(p, node.operands[i])->varies;
        node.element_sizes |= node_at(p, node.operands[i])->element_sizes;
        node.depth = WT_MAX(node.depth, node_at(p, node.operands[i])->depth + 1);
    }
    if (node.depth > WT_PREDICATE_MAX_DEPTH)
        return fail(p, p->token.span, "more than %d operators take each other's result",
                    WT_PREDICATE_MAX_DEPTH);
    if (wt_op_is_aggregate(node.op)) {
        if (++p->aggregates > WT_PREDICATE_MAX_AGGREGATES)
            return fail(p, node.span, "there are more than %d aggregates", WT_PREDICATE_MAX_AGGREGATES);
        node.varies = WT_VARIES_BY_THREAD;
        node.element_sizes = 0;
    }
    if (!wt_array_push(&p->predicate->nodes, node))
        return wt_error_set(p->error, "out of memory"), WT_NO_NODE;
    return (uint32_t)p->predicate->nodes.count - 1;
}

static uint32_t add_binary(parser *p, wt_op op, uint32_t left, uint32_t right)
{
    if (left == WT_NO_NODE || right == WT_NO_NODE) return WT_NO_NODE;
    wt_text_span first = node_at(p, left)->span, last = node_at(p, right)->span;
    wt_node node = new_node(op, (wt_text_span){first.start, last.start + last.length - first.start});
    node.operands[0] = left;
    node.operands[1] = right;
    return add(p, node);
}

static uint32_t parse_nested(parser *p, uint32_t (*parse)(parser *))
{
    if (p->nesting == WT_PREDICATE_MAX_NESTING)
        return fail(p, p->token.span, "this is nested more than %d deep", WT_PREDICATE_MAX_NESTING);
    p->nesting++;
    uint32_t node = parse(p);
    p->nesting--;
    return node;
}

static bool parse_index(parser *p, wt_node *node, const char *what)
{
    if (p->token.kind != WT_TOKEN_LITERAL || p->token.type != WT_SIGNED)
        return wt_fail_at(p->error, p->predicate->text, p->token.span, "expected %s", what);
    node->value = p->token.value;
    return advance(p);
}

/* min(X, P) and its kin; P defaults to every event. */
static bool parse_gathering(parser *p, wt_node *node)
{
    node->operands[1] = node->operands[0];
    if (!is_at(p, ",")) {
        wt_node every_event = new_node(WT_OP_CONSTANT, p->token.span);
        every_event.value.integer = 1;
        node->operands[0] = add(p, every_event);
    } else {
        node->operands[0] = advance(p) ? parse_nested(p, parse_expression) : WT_NO_NODE;
    }
    if (node->operands[0] == WT_NO_NODE) return false;
    unsigned varies = node_at(p, node->operands[0])->varies | node_at(p, node->operands[1])->varies;
    if ((node->op == WT_OP_MIN || node->op == WT_OP_MAX) && !(varies & WT_VARIES_WITHIN_THREAD))
        return wt_fail_at(
            p->error, p->predicate->text, node->span,
            "this ranges over a thread's events, as in max(f32, load); for one of two numbers write "
            "a < b ? a : b");
    return true;
}

static bool parse_call(parser *p, wt_node *node)
{
    if (!expect(p, "(", "`(` after a function's name")) return false;
    if (node->op == WT_OP_FINDING) {
        node->varies = WT_VARIES_BY_THREAD;
        if (!parse_index(p, node, "a finding's number, as in finding(1)")) return false;
    } else {
        node->operands[0] = parse_nested(p, parse_expression);
        if (node->operands[0] == WT_NO_NODE) return false;
        if (node->op >= WT_OP_MIN && !parse_gathering(p, node)) return false;
    }
    return expect(p, ")", "`)`");
}

static uint32_t parse_name(parser *p)
{
    wt_node node = new_node(WT_OP_CONSTANT, p->token.span);
    if (!wt_name_resolve(p->predicate->text, &node, p->error) || !advance(p)) return WT_NO_NODE;
    if (node.op >= WT_OP_FINDING && !parse_call(p, &node)) return WT_NO_NODE;
    if (node.op == WT_OP_ARGUMENT_ELEMENT && is_at(p, "[")) {
        if (!advance(p) || !parse_index(p, &node, "an element's number, as in arg0.u32[6]") ||
            !expect(p, "]", "`]`"))
            return WT_NO_NODE;
    }
    node.span = span_since(p, node.span.start);
    return add(p, node);
}

static uint32_t parse_operand(parser *p);

static uint32_t parse_prefixed(parser *p, wt_node node)
{
    node.operands[0] = parse_nested(p, parse_operand);
    if (node.operands[0] == WT_NO_NODE) return WT_NO_NODE;
    node.span = span_since(p, node.span.start);
    return add(p, node);
}

static uint32_t parse_parenthesis(parser *p)
{
    wt_text_span open = p->token.span;
    if (!advance(p)) return WT_NO_NODE;
    wt_bits bits;
    if (p->token.kind == WT_TOKEN_NAME &&
        wt_name_of_cast(p->predicate->text + p->token.span.start, p->token.span.length, &bits)) {
        wt_node cast = new_node(WT_OP_CAST, open);
        cast.detail = bits;
        return advance(p) && expect(p, ")", "`)` after the type") ? parse_prefixed(p, cast) : WT_NO_NODE;
    }
    uint32_t inner = parse_nested(p, parse_expression);
    if (inner == WT_NO_NODE) return WT_NO_NODE;
    if (p->token.kind == WT_TOKEN_END) return fail(p, open, "this parenthesis is never closed");
    if (!expect(p, ")", "an operator or `)`")) return WT_NO_NODE;
    node_at(p, inner)->span = span_since(p, open.start);
    return inner;
}

static uint32_t parse_operand(parser *p)
{
    static const struct {
        const char *symbol;
        wt_op op;
    } prefixes[] = {{"!", WT_OP_NOT}, {"-", WT_OP_NEGATE}, {"~", WT_OP_COMPLEMENT}};

    wt_node node = new_node(WT_OP_CONSTANT, p->token.span);
    if (p->token.kind == WT_TOKEN_NAME) return parse_name(p);
    if (is_at(p, "(")) return parse_parenthesis(p);
    if (is_at(p, "+")) return advance(p) ? parse_nested(p, parse_operand) : WT_NO_NODE;
    for (size_t i = 0; i < WT_COUNT(prefixes); i++) {
        if (!is_at(p, prefixes[i].symbol)) continue;
        node.op = prefixes[i].op;
        return advance(p) ? parse_prefixed(p, node) : WT_NO_NODE;
    }
    if (p->token.kind != WT_TOKEN_LITERAL)
        return fail_expecting(p, "a name, a number or a string"), WT_NO_NODE;
    node.type = p->token.type;
    node.value = p->token.value;
    return advance(p) ? add(p, node) : WT_NO_NODE;
}

static const binary_operator *operator_here(const parser *p)
{
    for (size_t i = 0; i < WT_COUNT(binary_operators); i++)
        if (is_at(p, binary_operators[i].symbol)) return &binary_operators[i];
    return NULL;
}

static uint32_t parse_binary(parser *p, unsigned lowest_precedence);

/* Up to 2^height further terms of a chain of && or ||. These group either way, so a balanced tree keeps a
 * generated list of thousands of terms shallow. */
static uint32_t parse_terms(parser *p, const binary_operator *joiner, unsigned height)
{
    if (height == 0) return advance(p) ? parse_binary(p, joiner->precedence + 1) : WT_NO_NODE;
    uint32_t left = parse_terms(p, joiner, height - 1);
    if (left == WT_NO_NODE || operator_here(p) != joiner) return left;
    return add_binary(p, joiner->op, left, parse_terms(p, joiner, height - 1));
}

static uint32_t parse_binary(parser *p, unsigned lowest_precedence)
{
    uint32_t left = parse_operand(p);
    unsigned height = 0;
    while (left != WT_NO_NODE) {
        const binary_operator *next = operator_here(p);
        if (!next || next->precedence < lowest_precedence) break;
        bool logical = next->op == WT_OP_AND || next->op == WT_OP_OR;
        left = add_binary(p, next->op, left, parse_terms(p, next, logical ? height++ : 0));
    }
    return left;
}

static uint32_t parse_expression(parser *p)
{
    uint32_t start = p->token.span.start, condition = parse_binary(p, 0);
    if (condition == WT_NO_NODE || !is_at(p, "?")) return condition;
    wt_node node = new_node(WT_OP_CHOOSE, p->token.span);
    node.operands[0] = condition;
    for (size_t i = 1; i <= 2; i++) {
        if (!expect(p, i == 1 ? "?" : ":", "the `:` of `?:`")) return WT_NO_NODE;
        node.operands[i] = parse_nested(p, parse_expression);
        if (node.operands[i] == WT_NO_NODE) return WT_NO_NODE;
    }
    node.span = span_since(p, start);
    return add(p, node);
}

static bool parse_roots(parser *p, bool columns)
{
    do {
        if (!advance(p)) return false;
        if (p->predicate->roots.count == WT_PREDICATE_MAX_COLUMNS)
            return wt_fail_at(p->error, p->predicate->text, p->token.span,
                              "there are more than %d expressions", WT_PREDICATE_MAX_COLUMNS);
        uint32_t root = parse_expression(p);
        if (root == WT_NO_NODE) return false;
        if (!wt_array_push(&p->predicate->roots, root)) return wt_fail_memory(p->error);
    } while (columns && is_at(p, ","));
    if (is_at(p, ")"))
        return wt_fail_at(p->error, p->predicate->text, p->token.span, "this parenthesis closes nothing");
    if (p->token.kind != WT_TOKEN_END) return fail_expecting(p, "an operator");
    return columns || check_number(p, p->predicate->roots.items[0]);
}

static wt_predicate *parse(const char *text, size_t start, bool columns, wt_error *error)
{
    size_t length = strnlen(text, WT_PREDICATE_MAX_BYTES + 1);
    if (length > WT_PREDICATE_MAX_BYTES)
        return wt_error_set(error, "the predicate is longer than %d bytes", WT_PREDICATE_MAX_BYTES), NULL;
    wt_predicate *predicate = calloc(1, sizeof *predicate);
    if (!predicate || !(predicate->text = strdup(text)) || !(predicate->strings = malloc(length + 1))) {
        wt_predicate_free(predicate);
        return wt_error_set(error, "out of memory"), NULL;
    }
    parser p = {predicate, {predicate->text, (uint32_t)start, predicate->strings}, .error = error};
    if (parse_roots(&p, columns)) return predicate;
    wt_predicate_free(predicate);
    return NULL;
}

wt_predicate *wt_predicate_parse(const char *text, wt_error *error)
{
    return parse(text, 0, false, error);
}

wt_predicate *wt_predicate_parse_tail(const char *text, size_t start, wt_error *error)
{
    return parse(text, start, false, error);
}

wt_predicate *wt_predicate_parse_columns(const char *text, wt_error *error)
{
    return parse(text, 0, true, error);
}
