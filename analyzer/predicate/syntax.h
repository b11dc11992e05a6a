/* A parsed predicate's tree. Private to analyzer/predicate/ and its tests. */
#ifndef WT_ANALYZER_PREDICATE_SYNTAX_H
#define WT_ANALYZER_PREDICATE_SYNTAX_H

#include <stdint.h>

#include "analyzer/predicate/predicate.h"
#include "analyzer/predicate/value.h"
#include "base/array.h"

#define WT_NO_NODE UINT32_MAX

typedef enum {
    WT_OP_CONSTANT,
    WT_OP_FIELD,            /* detail: wt_field */
    WT_OP_BITS,             /* of the event's value; detail: wt_bits */
    WT_OP_ARGUMENT,         /* detail: its number */
    WT_OP_ARGUMENT_ELEMENT, /* likewise; `element_bits`, and the index in `value` */
    WT_OP_FINDING,          /* the id in `value` */

    WT_OP_NEGATE,
    WT_OP_COMPLEMENT,
    WT_OP_ABS,
    WT_OP_CAST, /* detail: wt_bits */

    WT_OP_MULTIPLY,
    WT_OP_DIVIDE,
    WT_OP_REMAINDER,
    WT_OP_ADD,
    WT_OP_SUBTRACT,
    WT_OP_SHIFT_LEFT,
    WT_OP_SHIFT_RIGHT,
    WT_OP_BIT_AND,
    WT_OP_BIT_XOR,
    WT_OP_BIT_OR,
    WT_OP_CHOOSE,

    /* These give 0 or 1, always. */
    WT_OP_LESS, /* comparisons of strings have a wt_text_rule as their detail */
    WT_OP_LESS_EQUAL,
    WT_OP_GREATER,
    WT_OP_GREATER_EQUAL,
    WT_OP_EQUAL,
    WT_OP_NOT_EQUAL,
    WT_OP_MATCH,
    WT_OP_IS_NAN,
    WT_OP_IS_INF,
    WT_OP_NOT,
    WT_OP_AND,
    WT_OP_OR,

    /* Aggregates. The first operand is the condition, the second what is gathered. */
    WT_OP_ANY,
    WT_OP_ALL,
    WT_OP_COUNT,
    WT_OP_MIN,
    WT_OP_MAX,
    WT_OP_SUM,
    WT_OP_FIRST,
    WT_OP_LAST,
} wt_op;

typedef enum {
    WT_FIELD_LAUNCH,
    WT_FIELD_KERNEL,
    WT_FIELD_RANGE,
    WT_FIELD_STREAM,
    WT_FIELD_DEVICE,
    WT_FIELD_GRID_X,
    WT_FIELD_GRID_Y,
    WT_FIELD_GRID_Z,
    WT_FIELD_BLOCK_DIM_X,
    WT_FIELD_BLOCK_DIM_Y,
    WT_FIELD_BLOCK_DIM_Z,

    WT_FIELD_BLOCK_X,
    WT_FIELD_BLOCK_Y,
    WT_FIELD_BLOCK_Z,
    WT_FIELD_THREAD_X,
    WT_FIELD_THREAD_Y,
    WT_FIELD_THREAD_Z,
    WT_FIELD_GLOBAL_X,
    WT_FIELD_GLOBAL_Y,
    WT_FIELD_GLOBAL_Z,
    WT_FIELD_BID,
    WT_FIELD_TID,
    WT_FIELD_GID,
    WT_FIELD_WARP,
    WT_FIELD_LANE,
    WT_FIELD_SM,
    WT_FIELD_EXITED,

    WT_FIELD_LOAD,
    WT_FIELD_STORE,
    WT_FIELD_ATOMIC,
    WT_FIELD_BARRIER,
    WT_FIELD_SYNCWARP,
    WT_FIELD_EVENT,
    WT_FIELD_GLOBAL,
    WT_FIELD_SHARED,
    WT_FIELD_LOCAL,
    WT_FIELD_SPACE,
    WT_FIELD_SIZE,
    WT_FIELD_FILE,
    WT_FIELD_LINE,
    WT_FIELD_PC,
    WT_FIELD_OPCODE,

    WT_FIELD_ADDR,
    WT_FIELD_BUFFER,
    WT_FIELD_OFFSET,
    WT_FIELD_OOB,
    WT_FIELD_NAN,
    WT_FIELD_INF,
    WT_FIELD_EPOCH,
    WT_FIELD_ACTIVE,
    WT_FIELD_COUNT
} wt_field;

/* What an expression's value varies with, besides the launch. */
typedef enum {
    WT_VARIES_BY_THREAD = 1 << 0,
    WT_VARIES_BY_SITE = 1 << 1,
    WT_VARIES_BY_EVENT = 1 << 2,
    WT_VARIES_BY_ELEMENT = 1 << 3, /* of a vector access */
    WT_VARIES_WITHIN_THREAD = WT_VARIES_BY_SITE | WT_VARIES_BY_EVENT | WT_VARIES_BY_ELEMENT,
} wt_variation;

/* Which shorter forms of a name a string may stand for. */
typedef enum { WT_TEXT_PLAIN, WT_TEXT_KERNEL, WT_TEXT_FILE, WT_TEXT_OPCODE } wt_text_rule;

typedef struct {
    uint32_t start, length; /* in bytes */
} wt_text_span;

typedef struct {
    wt_op op;
    /* Of a constant. Otherwise only whether it is WT_STRING: numbers get their types from the launch. */
    wt_type type;
    unsigned varies; /* wt_variation */
    unsigned depth;
    unsigned element_sizes; /* the bytes of the value names outside aggregates, ORed together */
    uint32_t detail;
    wt_bits element_bits;
    uint32_t operands[3]; /* earlier nodes, or WT_NO_NODE */
    wt_scalar value;
    wt_text_span span;
} wt_node;

struct wt_predicate {
    char *text;
    char *strings; /* the literals, unescaped */
    WT_ARRAY(wt_node) nodes;
    WT_ARRAY(uint32_t) roots;
};

static inline bool wt_op_is_aggregate(wt_op op)
{
    return op >= WT_OP_ANY;
}

static inline bool wt_op_is_comparison(wt_op op)
{
    return op >= WT_OP_LESS && op <= WT_OP_MATCH;
}

static inline bool wt_op_is_bitwise(wt_op op)
{
    return op == WT_OP_COMPLEMENT || (op >= WT_OP_SHIFT_LEFT && op <= WT_OP_BIT_OR);
}

static inline bool wt_op_is_test(wt_op op)
{
    return op >= WT_OP_LESS && op <= WT_OP_OR;
}

/* Sets a message that shows `text` with a caret under `span`. */
void wt_error_at(wt_error *error, const char *text, wt_text_span span, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

#define wt_fail_at(...) (wt_error_at(__VA_ARGS__), false)

/* `predicate` may be NULL. */
bool wt_predicate_names(const wt_predicate *predicate, wt_field field);

/* The first node that needs more values than `kept`, or NULL. */
const wt_node *wt_predicate_lacks_values(const wt_predicate *predicate, wt_values_mode kept);

#endif
