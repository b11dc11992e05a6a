/* Rules out launches and chunks from the index alone, by evaluating a program on intervals. */
#include "analyzer/predicate/evaluate.h"

/* Holds every value that a term may have; it may also have none. For a test, that is 0 and 1. A term that is
 * no signed integer gets the interval of everything. */
typedef struct {
    int64_t low, high;
} interval;

static const interval everything = {INT64_MIN, INT64_MAX}, no = {0, 0}, yes = {1, 1}, maybe = {0, 1};

typedef struct {
    const wt_program *program;
    interval blocks;
    bool without_events;   /* suppose that no event has met an aggregate's condition */
    const wt_chunk *chunk; /* with the kind and space of the events in question; or NULL for any events */
    unsigned kind, space;
} region;

static interval bound(const region *r, uint32_t index);

static interval below(uint64_t count)
{
    return (interval){0, (int64_t)WT_MIN(count - 1, INT64_MAX)};
}

static interval combine(wt_op op, interval a, interval b)
{
    interval result = {INT64_MAX, INT64_MIN};
    for (unsigned corner = 0; corner < 4; corner++) {
        int64_t left = corner & 1 ? a.high : a.low, right = corner & 2 ? b.high : b.low, value;
        if (op == WT_OP_ADD        ? __builtin_add_overflow(left, right, &value)
            : op == WT_OP_SUBTRACT ? __builtin_sub_overflow(left, right, &value)
                                   : __builtin_mul_overflow(left, right, &value))
            return everything;
        result = (interval){WT_MIN(result.low, value), WT_MAX(result.high, value)};
    }
    return result;
}

static interval bound_block_index(const region *r, unsigned axis)
{
    const uint32_t *grid = r->program->launch->grid;
    uint32_t first[3], last[3];
    wt_coordinates(grid, (uint64_t)r->blocks.low, first);
    wt_coordinates(grid, (uint64_t)r->blocks.high, last);
    for (unsigned outer = axis + 1; outer < 3; outer++)
        if (first[outer] != last[outer]) return below(grid[axis]);
    return (interval){first[axis], last[axis]};
}

static interval bound_global_index(interval blocks, uint32_t threads)
{
    return combine(WT_OP_ADD, combine(WT_OP_MULTIPLY, blocks, (interval){threads, threads}), below(threads));
}

static interval bound_event_field(const region *r, wt_field field)
{
    if (!r->chunk) return wt_field_is_test(field) ? maybe : everything;
    if (field == WT_FIELD_NAN || field == WT_FIELD_INF) return r->chunk->has_values ? maybe : no;
    if (field == WT_FIELD_OOB) return maybe;
    if (wt_field_is_test(field)) return wt_site_field_holds(field, r->kind, r->space) ? yes : no;
    if (field == WT_FIELD_ADDR && wt_site_field_holds(WT_FIELD_GLOBAL, r->kind, r->space) &&
        r->chunk->highest_global <= INT64_MAX && r->chunk->lowest_global <= r->chunk->highest_global)
        return (interval){(int64_t)r->chunk->lowest_global, (int64_t)r->chunk->highest_global};
    return everything;
}

static interval bound_field(const region *r, wt_field field)
{
    const wt_launch *launch = r->program->launch;
    switch (field) {
    case WT_FIELD_BLOCK_X:
    case WT_FIELD_BLOCK_Y:
    case WT_FIELD_BLOCK_Z:
        return bound_block_index(r, field - WT_FIELD_BLOCK_X);
    case WT_FIELD_THREAD_X:
    case WT_FIELD_THREAD_Y:
    case WT_FIELD_THREAD_Z:
        return below(launch->block[field - WT_FIELD_THREAD_X]);
    case WT_FIELD_GLOBAL_X:
    case WT_FIELD_GLOBAL_Y:
    case WT_FIELD_GLOBAL_Z:
        return bound_global_index(bound_block_index(r, field - WT_FIELD_GLOBAL_X),
                                  launch->block[field - WT_FIELD_GLOBAL_X]);
    case WT_FIELD_BID:
        return r->blocks;
    case WT_FIELD_TID:
        return below(launch->block_threads);
    case WT_FIELD_GID:
        return bound_global_index(r->blocks, launch->block_threads);
    case WT_FIELD_WARP:
        return below(launch->block_warps);
    case WT_FIELD_LANE:
        return below(WT_WARP_LANES);
    case WT_FIELD_SM:
        return everything;
    case WT_FIELD_EXITED:
        return maybe;
    default:
        return bound_event_field(r, field);
    }
}

static interval bound_membership(const region *r, const wt_threads *threads)
{
    size_t low = 0, high = threads->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (threads->items[middle].block < (uint64_t)r->blocks.low) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low < threads->count && threads->items[low].block <= (uint64_t)r->blocks.high ? maybe : no;
}

/* A comparison is never sure to hold, as an operand may have no value. */
static interval bound_comparison(const region *r, const wt_term *term)
{
    if (r->program->terms.items[term->operands[0]].type != WT_SIGNED) return maybe;
    interval a = bound(r, term->operands[0]), b = bound(r, term->operands[1]);
    switch (term->op) {
    case WT_OP_LESS:
        return a.low < b.high ? maybe : no;
    case WT_OP_LESS_EQUAL:
        return a.low <= b.high ? maybe : no;
    case WT_OP_GREATER:
        return a.high > b.low ? maybe : no;
    case WT_OP_GREATER_EQUAL:
        return a.high >= b.low ? maybe : no;
    case WT_OP_EQUAL:
        return a.low <= b.high && b.low <= a.high ? maybe : no;
    default:
        return a.low == a.high && b.low == b.high && a.low == b.low ? no : maybe;
    }
}

static interval bound_logic(const region *r, const wt_term *term)
{
    interval a = bound(r, term->operands[0]);
    if (term->op == WT_OP_NOT) return (interval){!a.high, !a.low};
    interval b = bound(r, term->operands[1]);
    if (term->op == WT_OP_AND) return (interval){a.low && b.low, a.high && b.high};
    return (interval){a.low || b.low, a.high || b.high};
}

static interval bound(const region *r, uint32_t index)
{
    const wt_term *term = &r->program->terms.items[index];
    if (term->type != WT_SIGNED) return everything;
    if (wt_op_is_comparison(term->op)) return bound_comparison(r, term);
    switch (term->op) {
    case WT_OP_CONSTANT:
        return (interval){term->value.integer, term->value.integer};
    case WT_OP_FIELD:
        return bound_field(r, term->detail);
    case WT_OP_FINDING:
        return bound_membership(r, term->threads);
    case WT_OP_ADD:
    case WT_OP_SUBTRACT:
    case WT_OP_MULTIPLY:
        return combine(term->op, bound(r, term->operands[0]), bound(r, term->operands[1]));
    case WT_OP_NOT:
    case WT_OP_AND:
    case WT_OP_OR:
        return bound_logic(r, term);
    default:
        break;
    }
    /* It is then 0, or has no value. */
    if (wt_op_is_aggregate(term->op) && r->without_events) return no;
    return term->is_test ? maybe : everything;
}

static bool may_match(const region *r)
{
    return bound(r, r->program->guard).high && bound(r, r->program->condition).high;
}

bool wt_program_wants_launch(const wt_program *program)
{
    return may_match(&(region){.program = program, .blocks = below(program->launch->block_count)});
}

static bool wants_events(const region *r)
{
    const wt_program *program = r->program;
    if (r->kind == WT_ENTER) return wt_program_names(program, WT_FIELD_SM);
    if (r->kind == WT_EXIT) return wt_program_names(program, WT_FIELD_EXITED);
    if (r->kind == WT_BARRIER && wt_program_names(program, WT_FIELD_EPOCH)) return true;
    for (size_t i = 0; i < program->aggregates.count; i++)
        if (bound(r, program->aggregates.items[i].condition).high) return true;
    return program->by_event && bound(r, program->condition).high;
}

static interval blocks_of(const wt_chunk *chunk)
{
    return (interval){(int64_t)chunk->first_block, (int64_t)chunk->last_block};
}

/* Then every event counts, as it shows which threads ran. */
static bool may_match_without_events(const wt_program *program, const wt_chunk *chunk)
{
    return !program->by_event && may_match(&(region){program, blocks_of(chunk), .without_events = true});
}

wt_site_worth wt_program_site_worth(const wt_program *program, const wt_chunk *chunk, const wt_site *site)
{
    if (wants_events(&(region){program, blocks_of(chunk), false, chunk, site->kind, site->space}))
        return WT_TELLS_MORE;
    return may_match_without_events(program, chunk) ? WT_TELLS_WHO_RAN : WT_TELLS_NOTHING;
}

bool wt_program_wants_chunk(const wt_program *program, const wt_chunk *chunk)
{
    region r = {.program = program, .blocks = blocks_of(chunk)};
    if (!may_match(&r)) return false;
    if (may_match_without_events(program, chunk)) return true;

    r.chunk = chunk;
    WT_EACH_LANE (kind, chunk->kinds & ((1U << WT_KIND_COUNT) - 1)) {
        WT_EACH_LANE (space, chunk->spaces) {
            r.kind = kind;
            r.space = space;
            if (wants_events(&r)) return true;
        }
    }
    return false;
}
