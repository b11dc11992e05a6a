/* Turns a search's predicates into a program for one launch. Functions here return a term. When memory runs
 * out they note it and return a constant, so that only wt_program_bind needs to check. */
#include <stdlib.h>

#include "analyzer/predicate/evaluate.h"

typedef struct {
    wt_program *program;
    const wt_search *search;
    const wt_predicate *predicate; /* whose nodes are being bound */
    bool out_of_memory;
} binder;

static wt_term term_at(const binder *b, uint32_t index)
{
    return b->program->terms.items[index];
}

static wt_term new_term(wt_op op, wt_type type, uint32_t first, uint32_t second)
{
    return (wt_term){
        .op = op, .type = type, .operands = {first, second, WT_NO_NODE}, .is_test = wt_op_is_test(op)};
}

static wt_term new_leaf(wt_op op, wt_type type)
{
    return new_term(op, type, WT_NO_NODE, WT_NO_NODE);
}

static uint32_t append(binder *b, wt_term term)
{
    if (wt_array_push(&b->program->terms, term)) return (uint32_t)b->program->terms.count - 1;
    b->out_of_memory = true;
    return WT_TERM_FALSE;
}

static uint32_t add_constant(binder *b, wt_type type, wt_scalar value, bool is_missing)
{
    wt_term term = new_leaf(WT_OP_CONSTANT, type);
    term.value = value;
    term.is_missing = is_missing;
    return append(b, term);
}

/* Appends an operator, or its value if its operands are constants. */
static uint32_t add(binder *b, wt_term term)
{
    for (size_t i = 0; i < WT_COUNT(term.operands) && term.operands[i] != WT_NO_NODE; i++) {
        wt_term operand = term_at(b, term.operands[i]);
        term.varies |= operand.varies;
        term.needs_state |= operand.needs_state;
        term.ready = WT_MAX(term.ready, operand.ready);
    }
    uint32_t index = append(b, term);
    if (term.varies || b->out_of_memory) return b->out_of_memory ? WT_TERM_FALSE : index;
    wt_lanes value;
    wt_compute(&(wt_evaluation){.program = b->program}, index, 1, &value);
    b->program->terms.count--;
    if (term.is_test) return value.lanes[0].integer ? WT_TERM_TRUE : WT_TERM_FALSE;
    return add_constant(b, term.type, value.lanes[0], !value.defined);
}

static uint32_t cast(binder *b, uint32_t operand, wt_bits bits)
{
    wt_term term = new_term(WT_OP_CAST, wt_bits_table[bits].type, operand, WT_NO_NODE);
    term.detail = bits;
    return add(b, term);
}

/* `type` must not come before the operand's. */
static uint32_t convert(binder *b, uint32_t operand, wt_type type)
{
    if (term_at(b, operand).type == type || type == WT_STRING) return operand;
    return cast(b, operand, type == WT_REAL ? WT_BITS_F64 : WT_BITS_U64);
}

static wt_type common_type(const binder *b, uint32_t left, uint32_t right)
{
    return WT_MAX(term_at(b, left).type, term_at(b, right).type);
}

static uint32_t comparison(binder *b, wt_op op, uint32_t rule, uint32_t left, uint32_t right)
{
    if (term_at(b, left).is_missing || term_at(b, right).is_missing) return WT_TERM_FALSE;
    wt_type type = common_type(b, left, right);
    left = convert(b, left, type);
    wt_term term = new_term(op, WT_SIGNED, left, convert(b, right, type));
    term.detail = rule;
    return add(b, term);
}

static uint32_t as_test(binder *b, uint32_t term)
{
    return term_at(b, term).is_test ? term : comparison(b, WT_OP_NOT_EQUAL, 0, term, WT_TERM_FALSE);
}

/* These two take tests. */
static uint32_t negation(binder *b, uint32_t test)
{
    if (term_at(b, test).op == WT_OP_NOT) return term_at(b, test).operands[0];
    return add(b, new_term(WT_OP_NOT, WT_SIGNED, test, WT_NO_NODE));
}

static uint32_t join(binder *b, wt_op op, uint32_t left, uint32_t right)
{
    uint32_t neutral = op == WT_OP_AND ? WT_TERM_TRUE : WT_TERM_FALSE;
    if (left <= WT_TERM_TRUE) return left == neutral ? right : left;
    if (right <= WT_TERM_TRUE) return right == neutral ? left : right;
    return add(b, new_term(op, WT_SIGNED, left, right));
}

static bool is_of_site(wt_term term)
{
    return (term.varies & ~WT_VARIES_BY_SITE) == 0;
}

static bool is_of_thread(wt_term term)
{
    return (term.varies & WT_VARIES_WITHIN_THREAD) == 0;
}

static bool is_of_coordinates(wt_term term)
{
    return is_of_thread(term) && !term.needs_state;
}

/* A test as two that must both hold: its conjuncts that `picks`, and the rest. */
typedef struct {
    uint32_t picked, rest;
} halves;

static halves split(binder *b, uint32_t test, bool (*picks)(wt_term))
{
    wt_term term = term_at(b, test);
    if (picks(term)) return (halves){test, WT_TERM_TRUE};
    if (term.op != WT_OP_AND) return (halves){WT_TERM_TRUE, test};
    halves left = split(b, term.operands[0], picks), right = split(b, term.operands[1], picks);
    uint32_t picked = join(b, WT_OP_AND, left.picked, right.picked);
    return (halves){picked, join(b, WT_OP_AND, left.rest, right.rest)};
}

/* The same test, with the part first that costs one look-up for an event. */
static uint32_t sites_first(binder *b, uint32_t test)
{
    halves parts = split(b, test, is_of_site);
    return join(b, WT_OP_AND, parts.picked, parts.rest);
}

static unsigned narrowest(unsigned element_sizes)
{
    return element_sizes & -element_sizes;
}

static uint32_t add_aggregate(binder *b, wt_aggregate aggregate)
{
    wt_program *program = b->program;
    aggregate.condition = sites_first(b, aggregate.condition);
    aggregate.type = term_at(b, aggregate.operand).type;
    aggregate.pass = WT_MAX(term_at(b, aggregate.condition).ready, term_at(b, aggregate.operand).ready);
    aggregate.lanes_offset = program->lanes_per_warp;
    if (aggregate.op != WT_OP_ANY) program->lanes_per_warp += WT_WARP_LANES + (aggregate.op == WT_OP_COUNT);

    wt_term term = new_leaf(aggregate.op, aggregate.type);
    term.varies = WT_VARIES_BY_THREAD;
    term.ready = aggregate.pass + 1;
    term.detail = (uint32_t)program->aggregates.count;
    term.is_test = aggregate.op == WT_OP_ANY;
    term.needs_state = true;
    b->out_of_memory |= !wt_array_push(&program->aggregates, aggregate);
    return append(b, term);
}

/* What is the same for all of a thread's events moves out, which saves `store && !any(load)` a pass. */
static uint32_t any(binder *b, uint32_t test, unsigned element_sizes)
{
    if (test == WT_TERM_FALSE) return test;
    halves parts = split(b, test, is_of_thread);
    wt_aggregate aggregate = {
        .op = WT_OP_ANY, .condition = parts.rest, .element_bytes = narrowest(element_sizes)};
    return join(b, WT_OP_AND, add_aggregate(b, aggregate), parts.picked);
}

static const wt_node *node_at(const binder *b, uint32_t index)
{
    return &b->predicate->nodes.items[index];
}

static uint32_t bind_aggregate(binder *b, const wt_node *node, const uint32_t *operands)
{
    uint32_t test = as_test(b, operands[0]);
    unsigned sizes = node_at(b, node->operands[0])->element_sizes;
    if (node->op == WT_OP_ANY) return any(b, test, sizes);
    if (node->op == WT_OP_ALL) return negation(b, any(b, negation(b, test), sizes));
    wt_aggregate aggregate = {.op = node->op, .condition = test};
    if (node->op != WT_OP_COUNT) {
        aggregate.operand = operands[1];
        aggregate.by_element = node_at(b, node->operands[1])->element_sizes != 0;
        sizes |= node_at(b, node->operands[1])->element_sizes;
    }
    aggregate.element_bytes = narrowest(sizes);
    return add_aggregate(b, aggregate);
}

static uint32_t membership(binder *b, const wt_threads *threads)
{
    if (!threads || threads->count == 0) return WT_TERM_FALSE;
    wt_term term = new_leaf(WT_OP_FINDING, WT_SIGNED);
    term.varies = WT_VARIES_BY_THREAD;
    term.is_test = true;
    term.threads = threads;
    return append(b, term);
}

static uint32_t bind_finding(binder *b, uint64_t id)
{
    const wt_finding *finding = b->search->findings ? wt_findings_by_id(b->search->findings, id) : NULL;
    const wt_launch *launch = b->program->launch;
    return membership(b, finding && launch ? wt_finding_threads(finding, launch->number) : NULL);
}

static uint32_t bind_name(binder *b, const wt_node *node)
{
    if (!node->varies) return append(b, wt_launch_constant(b->program->launch, node));
    wt_term term = new_leaf(node->op, node->op == WT_OP_BITS ? wt_bits_table[node->detail].type : node->type);
    term.detail = node->detail;
    term.varies = node->varies;
    if (node->op == WT_OP_FIELD) {
        b->program->fields |= UINT64_C(1) << node->detail;
        term.is_test = wt_field_is_test(node->detail);
        term.ready = node->detail == WT_FIELD_EXITED;
        term.needs_state = node->detail == WT_FIELD_EXITED || node->detail == WT_FIELD_SM;
    }
    return append(b, term);
}

static uint32_t bind_choice(binder *b, const uint32_t *operands)
{
    wt_type type = common_type(b, operands[1], operands[2]);
    wt_term term = new_term(WT_OP_CHOOSE, type, as_test(b, operands[0]), WT_NO_NODE);
    term.operands[1] = convert(b, operands[1], type);
    term.operands[2] = convert(b, operands[2], type);
    return add(b, term);
}

static uint32_t bind_arithmetic(binder *b, wt_op op, uint32_t left, uint32_t right)
{
    wt_type type = common_type(b, left, right == WT_NO_NODE ? left : right);
    if (type == WT_REAL && wt_op_is_bitwise(op)) return WT_TERM_NO_VALUE;
    if (right == WT_NO_NODE || op == WT_OP_SHIFT_LEFT || op == WT_OP_SHIFT_RIGHT)
        return add(b, new_term(op, term_at(b, left).type, left, right));
    left = convert(b, left, type);
    return add(b, new_term(op, type, left, convert(b, right, type)));
}

static uint32_t bind_node(binder *b, const wt_node *node, const uint32_t *operands)
{
    switch (node->op) {
    case WT_OP_CONSTANT:
        return add_constant(b, node->type, node->value, false);
    case WT_OP_FIELD:
    case WT_OP_BITS:
    case WT_OP_ARGUMENT:
    case WT_OP_ARGUMENT_ELEMENT:
        return bind_name(b, node);
    case WT_OP_FINDING:
        return bind_finding(b, node->value.bits);
    case WT_OP_CAST:
        return cast(b, operands[0], node->detail);
    case WT_OP_CHOOSE:
        return bind_choice(b, operands);
    case WT_OP_IS_NAN:
    case WT_OP_IS_INF:
        return add(b, new_term(node->op, WT_SIGNED, convert(b, operands[0], WT_REAL), WT_NO_NODE));
    case WT_OP_NOT:
        return negation(b, as_test(b, operands[0]));
    case WT_OP_AND:
    case WT_OP_OR: {
        uint32_t left = as_test(b, operands[0]);
        return join(b, node->op, left, as_test(b, operands[1]));
    }
    default:
        break;
    }
    if (wt_op_is_aggregate(node->op)) return bind_aggregate(b, node, operands);
    if (wt_op_is_comparison(node->op)) return comparison(b, node->op, node->detail, operands[0], operands[1]);
    return bind_arithmetic(b, node->op, operands[0], operands[1]);
}

static uint32_t bind_tree(binder *b, uint32_t index)
{
    const wt_node *node = node_at(b, index);
    uint32_t operands[3] = {WT_NO_NODE, WT_NO_NODE, WT_NO_NODE};
    for (size_t i = 0; i < WT_COUNT(operands) && node->operands[i] != WT_NO_NODE; i++)
        operands[i] = bind_tree(b, node->operands[i]);
    return bind_node(b, node, operands);
}

/* Returns the sizes of the value names that the condition has outside aggregates. */
static unsigned bind_condition(binder *b)
{
    wt_program *program = b->program;
    uint32_t test = WT_TERM_TRUE;
    unsigned sizes = 0;
    b->predicate = b->search->predicate;
    if (b->predicate) {
        uint32_t root = b->predicate->roots.items[0];
        sizes = node_at(b, root)->element_sizes;
        test = as_test(b, bind_tree(b, root));
        if (b->search->negated) test = negation(b, test);
        if (!program->by_event && wt_predicate_is_about_events(b->predicate)) test = any(b, test, sizes);
    }
    if (b->search->within) test = join(b, WT_OP_AND, membership(b, b->search->within), test);
    halves parts = split(b, test, is_of_coordinates);
    program->guard = parts.picked;
    program->condition = sites_first(b, parts.rest);
    return sizes;
}

/* Likewise. */
static unsigned bind_columns(binder *b)
{
    unsigned sizes = 0;
    b->predicate = b->search->columns;
    for (size_t i = 0; b->predicate && i < b->predicate->roots.count; i++) {
        uint32_t root = b->predicate->roots.items[i], term = bind_tree(b, root);
        sizes |= node_at(b, root)->element_sizes;
        b->out_of_memory |= !wt_array_push(&b->program->columns, term) ||
                            !wt_array_push(&b->program->column_types, term_at(b, term).type);
    }
    return sizes;
}

bool wt_program_bind(wt_program *program, const wt_search *search, const wt_launch *launch, wt_error *error)
{
    program->launch = launch;
    program->by_event = search->by_event;
    binder b = {.program = program, .search = search};
    for (int64_t term = WT_TERM_FALSE; term <= WT_TERM_NO_VALUE; term++) {
        add_constant(&b, WT_SIGNED, (wt_scalar){.integer = term == WT_TERM_TRUE}, term == WT_TERM_NO_VALUE);
        if (b.out_of_memory) return wt_fail_memory(error);
        program->terms.items[term].is_test = term != WT_TERM_NO_VALUE;
    }
    unsigned condition_sizes = bind_condition(&b), column_sizes = bind_columns(&b);
    if (b.out_of_memory) return wt_fail_memory(error);
    program->element_bytes = narrowest(condition_sizes | column_sizes);
    program->columns_vary_by_element = column_sizes != 0;

    unsigned ready = term_at(&b, program->condition).ready;
    for (size_t i = 0; i < program->columns.count; i++)
        ready = WT_MAX(ready, term_at(&b, program->columns.items[i]).ready);
    program->passes = program->by_event ? ready + 1 : WT_MAX(ready, 1);
    return true;
}

void wt_program_free(wt_program *program)
{
    free(program->terms.items);
    free(program->aggregates.items);
    free(program->columns.items);
    free(program->column_types.items);
    *program = (wt_program){0};
}
