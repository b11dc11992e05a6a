#include "tests/analyzer/predicate/plain.h"

#include <fnmatch.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "analyzer/model/selection.h"
#include "format/names.h"
#include "tests/support/test.h"

/* One without a value still has a type. */
typedef struct {
    wt_type type;
    bool exists;
    wt_scalar as;
} value;

enum { MOST_NODES = 1024 };

typedef struct {
    const wt_predicate *predicate;
    const plain_thread *thread;
    const plain_event *event;
    unsigned element;
    value *aggregates; /* by node, once known */
    bool *is_known;
} place;

static value evaluate(place at, uint32_t index);

static value integer_if(bool exists, uint64_t bits)
{
    return (value){WT_SIGNED, exists, {.bits = bits}};
}

static value integer(uint64_t bits)
{
    return integer_if(true, bits);
}

static value text(const char *string)
{
    return (value){WT_STRING, *string != '\0', {.string = string}};
}

static bool is_true(value v)
{
    return v.exists && (v.type == WT_REAL ? v.as.real != 0 : v.as.bits != 0);
}

static value converted(value v, wt_type type)
{
    if (type == WT_REAL) v.as.real = wt_scalar_real(v.type, v.as);
    v.type = type;
    return v;
}

static value thread_field(const plain_thread *thread, wt_field field)
{
    const wt_launch *launch = thread->launch;
    const uint32_t *grid = launch->grid, *shape = launch->block;
    uint64_t bid = thread->id.block, tid = thread->id.thread;
    const value values[] = {
        integer(launch->number),
        text(launch->signature->name),
        {WT_STRING, true, {.string = ""}},
        integer(launch->event->stream),
        integer_if(launch->gpu, launch->gpu ? launch->gpu->gpu.device : 0),
        integer(grid[0]),
        integer(grid[1]),
        integer(grid[2]),
        integer(shape[0]),
        integer(shape[1]),
        integer(shape[2]),
        integer(bid % grid[0]),
        integer(bid / grid[0] % grid[1]),
        integer(bid / grid[0] / grid[1]),
        integer(tid % shape[0]),
        integer(tid / shape[0] % shape[1]),
        integer(tid / shape[0] / shape[1]),
        integer(bid % grid[0] * shape[0] + tid % shape[0]),
        integer(bid / grid[0] % grid[1] * shape[1] + tid / shape[0] % shape[1]),
        integer(bid / grid[0] / grid[1] * shape[2] + tid / shape[0] / shape[1]),
        integer(bid),
        integer(tid),
        integer(bid * launch->block_threads + tid),
        integer(tid / 32),
        integer(tid % 32),
        integer_if(thread->has_sm, thread->sm),
        integer(thread->exited),
    };
    return values[field];
}

static value event_field(const plain_event *e, wt_field field)
{
    unsigned kind = e->site.kind, space = e->site.space;
    bool access = kind == WT_LOAD || kind == WT_STORE || kind == WT_ATOMIC;
    const value values[] = {
        integer(kind == WT_LOAD),
        integer(kind == WT_STORE),
        integer(kind == WT_ATOMIC),
        integer(kind == WT_BARRIER),
        integer(kind == WT_SYNCWARP),
        text(wt_event_kind_name(kind)),
        integer(access && space == WT_GLOBAL),
        integer(access && (space == WT_SHARED || space == WT_CLUSTER)),
        integer(access && space == WT_LOCAL),
        text(wt_space_name(space)),
        integer(e->site.size_bytes),
        text(e->file),
        integer_if(e->line, e->line),
        integer(e->site.offset),
        text(e->opcode),
        integer_if(space, e->address),
        integer_if(e->has_buffer, e->buffer),
        integer_if(e->has_buffer, e->address - e->buffer),
        integer(e->oob),
        integer(e->nan),
        integer(e->inf),
        integer(e->epoch),
        integer(e->active),
    };
    return values[field - WT_FIELD_LOAD];
}

static bool has_bytes(const plain_event *event, unsigned start, unsigned size_bytes)
{
    bool is_used = false;
    for (unsigned byte = start;
         event->has_value && start + size_bytes <= event->site.size_bytes && byte < start + size_bytes;
         byte++)
        is_used |= !(event->site.unused_bytes >> byte & 1);
    return is_used;
}

static value bits_of(place at, wt_bits bits)
{
    const wt_bits_info *info = &wt_bits_table[bits];
    unsigned start = at.element / info->size_bytes * info->size_bytes;
    if (!has_bytes(at.event, start, info->size_bytes)) return (value){.type = info->type};
    return (value){info->type, true, wt_bits_read(bits, at.event->value + start)};
}

static value argument(const wt_launch *launch, const wt_node *node)
{
    if (node->detail >= launch->signature->argument_count) return integer_if(false, 0);
    const wt_argument *a = &launch->signature->arguments[node->detail];
    for (wt_bits bits = 0; bits < WT_BITS_COUNT; bits++) {
        const wt_bits_info *info = &wt_bits_table[bits];
        int letter = a->kind == WT_ARGUMENT_FLOAT ? 'f' : a->kind == WT_ARGUMENT_UNSIGNED ? 'u' : 'i';
        if (node->op == WT_OP_ARGUMENT ? info->name[0] != letter || info->size_bytes != a->size_bytes
                                       : bits != node->element_bits)
            continue;
        uint64_t start = node->value.bits * info->size_bytes;
        const uint8_t *bytes = wt_launch_bytes(launch, a->offset + start, info->size_bytes);
        if (!bytes || start + info->size_bytes > a->size_bytes) break;
        wt_scalar number = wt_bits_read(bits, bytes);
        return (value){info->type == WT_UNSIGNED && number.bits <= INT64_MAX ? WT_SIGNED : info->type, true,
                       number};
    }
    return integer_if(false, 0);
}

static bool matches_name(place at, const wt_node *node, const char *name, const char *pattern)
{
    const wt_signature *s = at.thread->launch->signature;
    char stem[sizeof at.event->opcode];
    const char *forms[64] = {name};
    size_t count = 1;
    if (node->detail == WT_TEXT_KERNEL) {
        if (node->op == WT_OP_MATCH) return wt_signature_matches(s, pattern);
        forms[count++] = s->templated_name, forms[count++] = s->qualified_name,
        forms[count++] = s->short_name;
    }
    for (const char *c = name; node->detail == WT_TEXT_FILE && *c && count < WT_COUNT(forms); c++)
        if (*c == '/') forms[count++] = c + 1;
    if (node->detail == WT_TEXT_OPCODE && sscanf(name, "%63[^.]", stem) == 1) forms[count++] = stem;
    for (size_t i = 0; i < count; i++)
        if ((node->op == WT_OP_MATCH ? fnmatch(pattern, forms[i], 0) : strcmp(pattern, forms[i])) == 0)
            return true;
    return false;
}

static bool compare(place at, const wt_node *node, value a, value b)
{
    if (!a.exists || !b.exists) return false;
    wt_type type = WT_MAX(a.type, b.type);
    a = converted(a, type), b = converted(b, type);
    if (type == WT_STRING && node->op >= WT_OP_EQUAL)
        return matches_name(at, node, a.as.string, b.as.string) == (node->op != WT_OP_NOT_EQUAL);
    if (type == WT_REAL && (isnan(a.as.real) || isnan(b.as.real))) return node->op == WT_OP_NOT_EQUAL;
    int order = wt_scalar_order(type, a.as, b.as);
    const bool answers[] = {(order < 0), order <= 0, (order > 0), order >= 0, order == 0, order != 0};
    return answers[node->op - WT_OP_LESS];
}

static value shifted(wt_op op, value a, uint64_t by)
{
    for (uint64_t i = 0; i < WT_MIN(by, 64); i++) {
        uint64_t sign = a.type == WT_SIGNED ? a.as.bits & UINT64_C(1) << 63 : 0;
        a.as.bits = op == WT_OP_SHIFT_LEFT ? a.as.bits << 1 : a.as.bits >> 1 | sign;
    }
    return a;
}

static value arithmetic(wt_op op, value a, value b)
{
    wt_type type = WT_MAX(a.type, b.type);
    if (type == WT_REAL && wt_op_is_bitwise(op)) return integer_if(false, 0);
    a.exists &= b.exists;
    if (op == WT_OP_SHIFT_LEFT || op == WT_OP_SHIFT_RIGHT) return shifted(op, a, b.as.bits);
    a = converted(a, type), b = converted(b, type);
    if (type == WT_REAL) {
        double x = a.as.real, y = b.as.real, answers[] = {x * y, x / y, fmod(x, y), x + y, x - y};
        return (value){type, a.exists, {.real = answers[op - WT_OP_MULTIPLY]}};
    }
    uint64_t x = a.as.bits, y = b.as.bits, quotient = 0, remainder = 0;
    if (op == WT_OP_DIVIDE || op == WT_OP_REMAINDER) {
        if (y == 0) return (value){.type = type};
        __int128 wide_x = type == WT_SIGNED ? (__int128)a.as.integer : x,
                 wide_y = type == WT_SIGNED ? (__int128)b.as.integer : y;
        quotient = (uint64_t)(wide_x / wide_y), remainder = (uint64_t)(wide_x % wide_y);
    }
    uint64_t answers[] = {x * y, quotient, remainder, x + y, x - y, 0, 0, x & y, x ^ y, x | y};
    return (value){type, a.exists, {.bits = answers[op - WT_OP_MULTIPLY]}};
}

static value cast(value v, wt_bits bits)
{
    if (wt_bits_table[bits].type == WT_REAL) {
        v = converted(v, WT_REAL);
        if (bits == WT_BITS_F32) v.as.real = (float)v.as.real;
        return v;
    }
    if (v.type == WT_REAL) {
        v.exists &= v.as.real >= -0x1p63 && v.as.real < 0x1p63;
        v.as.integer = v.exists ? (int64_t)v.as.real : 0;
    }
    if (bits == WT_BITS_I32) v.as.integer = (int32_t)v.as.bits;
    if (bits == WT_BITS_U32) v.as.bits &= UINT32_MAX;
    v.type = wt_bits_table[bits].type;
    return v;
}

static value unary(wt_op op, value v)
{
    if (op == WT_OP_COMPLEMENT) return arithmetic(WT_OP_BIT_XOR, v, integer(UINT64_MAX));
    if (v.type == WT_REAL) v.as.real = op == WT_OP_ABS ? fabs(v.as.real) : -v.as.real;
    if (v.type != WT_REAL && (op == WT_OP_NEGATE || (v.type == WT_SIGNED && v.as.integer < 0)))
        v.as.bits = -v.as.bits;
    return v;
}

static unsigned element_sizes(const wt_predicate *predicate, uint32_t index)
{
    if (index == WT_NO_NODE || wt_op_is_aggregate(predicate->nodes.items[index].op)) return 0;
    const wt_node *node = &predicate->nodes.items[index];
    unsigned sizes = node->op == WT_OP_BITS ? wt_bits_table[node->detail].size_bytes : 0;
    for (size_t i = 0; i < WT_COUNT(node->operands); i++)
        sizes |= element_sizes(predicate, node->operands[i]);
    return sizes;
}

/* Fills in the offsets of the elements for which the condition is `wanted`, and returns how many. */
static size_t elements_where(place at, uint32_t condition, bool wanted, unsigned sizes,
                             unsigned offsets[WT_MAX_VALUE_BYTES])
{
    size_t count = 0, tried = 0;
    unsigned step = sizes & -sizes;
    for (at.element = 0; step && at.element < WT_MAX_VALUE_BYTES; at.element += step) {
        if (!has_bytes(at.event, at.element, step)) continue;
        tried++;
        if (is_true(evaluate(at, condition)) == wanted) offsets[count++] = at.element;
    }
    at.element = 0;
    if (tried == 0 && is_true(evaluate(at, condition)) == wanted) offsets[count++] = 0;
    return count;
}

static uint64_t count_events(place at, uint32_t condition, bool wanted)
{
    uint64_t count = 0;
    unsigned offsets[WT_MAX_VALUE_BYTES];
    for (size_t i = 0; i < at.thread->events.count; i++) {
        at.event = &at.thread->events.items[i];
        if (elements_where(at, condition, wanted, element_sizes(at.predicate, condition), offsets))
            count += at.event->repeat;
    }
    return count;
}

static value gather(wt_op op, value so_far, value next, uint32_t repeat)
{
    if (!next.exists) return so_far;
    if (op == WT_OP_SUM)
        return arithmetic(WT_OP_ADD, so_far, arithmetic(WT_OP_MULTIPLY, next, integer(repeat)));
    if (!so_far.exists || op == WT_OP_LAST) return next;
    if (op == WT_OP_FIRST) return so_far;
    if (next.type == WT_REAL && isnan(next.as.real)) return so_far;
    if (next.type == WT_REAL && isnan(so_far.as.real)) return next;
    return wt_scalar_order(next.type, next.as, so_far.as) * (op == WT_OP_MIN ? -1 : 1) > 0 ? next : so_far;
}

static value aggregate(place at, const wt_node *node)
{
    uint32_t condition = node->operands[0], operand = node->operands[1];
    if (node->op == WT_OP_ANY) return integer(count_events(at, condition, true) > 0);
    if (node->op == WT_OP_ALL) return integer(count_events(at, condition, false) == 0);
    if (node->op == WT_OP_COUNT) return integer(count_events(at, condition, true));
    at.event = &(plain_event){.file = ""};
    value result = {evaluate(at, operand).type, node->op == WT_OP_SUM, {0}};
    unsigned offsets[WT_MAX_VALUE_BYTES], operand_sizes = element_sizes(at.predicate, operand);
    for (size_t i = 0; i < at.thread->events.count; i++) {
        at.event = &at.thread->events.items[i];
        size_t count = elements_where(at, condition, true,
                                      operand_sizes | element_sizes(at.predicate, condition), offsets);
        for (size_t element = 0; element < (operand_sizes ? count : count > 0); element++) {
            at.element = offsets[element];
            result = gather(node->op, result, evaluate(at, operand), at.event->repeat);
        }
    }
    return result;
}

static value evaluate(place at, uint32_t index)
{
    if (index == WT_NO_NODE) return integer(0);
    const wt_node *node = &at.predicate->nodes.items[index];
    if (wt_op_is_aggregate(node->op)) {
        if (!at.is_known[index]) at.aggregates[index] = aggregate(at, node);
        at.is_known[index] = true;
        return at.aggregates[index];
    }
    value a = evaluate(at, node->operands[0]), b = evaluate(at, node->operands[1]),
          c = evaluate(at, node->operands[2]);
    switch (node->op) {
    case WT_OP_CONSTANT:
        return (value){node->type, true, node->value};
    case WT_OP_FIELD:
        return node->detail < WT_FIELD_LOAD ? thread_field(at.thread, node->detail)
                                            : event_field(at.event, node->detail);
    case WT_OP_BITS:
        return bits_of(at, node->detail);
    case WT_OP_ARGUMENT:
    case WT_OP_ARGUMENT_ELEMENT:
        return argument(at.thread->launch, node);
    case WT_OP_CAST:
        return cast(a, node->detail);
    case WT_OP_CHOOSE:
        return converted(is_true(a) ? b : c, WT_MAX(b.type, c.type));
    case WT_OP_IS_NAN:
        return integer(a.exists && a.type == WT_REAL && isnan(a.as.real));
    case WT_OP_IS_INF:
        return integer(a.exists && a.type == WT_REAL && isinf(a.as.real));
    case WT_OP_NOT:
        return integer(!is_true(a));
    case WT_OP_AND:
        return integer(is_true(a) && is_true(b));
    case WT_OP_OR:
        return integer(is_true(a) || is_true(b));
    default:
        if (wt_op_is_comparison(node->op)) return integer(compare(at, node, a, b));
        return node->operands[1] == WT_NO_NODE ? unary(node->op, a) : arithmetic(node->op, a, b);
    }
}

static uint64_t count_matches(const wt_predicate *predicate, bool negated, const plain_thread *thread,
                              bool by_event)
{
    value aggregates[MOST_NODES];
    bool is_known[MOST_NODES] = {false};
    assert_true(predicate->nodes.count <= MOST_NODES);
    place at = {predicate, thread, &(plain_event){.file = ""}, 0, aggregates, is_known};
    uint32_t root = predicate->roots.items[0];
    return by_event ? count_events(at, root, !negated)
                    : thread->seen && is_true(evaluate(at, root)) != negated;
}

bool plain_matches(const wt_predicate *predicate, bool negated, const plain_thread *thread)
{
    return count_matches(predicate, negated, thread, wt_predicate_is_about_events(predicate)) > 0;
}

uint64_t plain_matching_events(const wt_predicate *predicate, bool negated, const plain_thread *thread)
{
    return count_matches(predicate, negated, thread, true);
}
