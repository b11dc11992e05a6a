#include "collector/symbols/sass/dataflow.h"

#include <stdlib.h>
#include <string.h>

#include "base/map.h"
#include "format/batch.h"

enum { OUTSIDE_VALUE = 0, MAX_VALUES = 1 << 23, MAX_INPUTS = 1 << 26 };
/* The registers in which a called function may return something. */
enum { FIRST_RETURNED = 4, LAST_RETURNED = 15 };

/* A register, within the block that is being read. */
typedef struct {
    uint32_t block; /* the rest is stale if this is another */
    uint32_t value; /* WT_NONE while it is still what the block began with */
    /* If a guarded instruction wrote it last: that result, which a reader under the same guard is sure of. */
    uint32_t guarded_value, guarded_step;
} register_state;

typedef struct {
    wt_dataflow *flow;
    const wt_step *steps;
    uint32_t *block_of;                           /* by step: its block's first step */
    wt_map joins, last_writes, subroutine_writes; /* by block or subroutine, and register */
    register_state registers[WT_REGISTER_COUNT];
    uint32_t predicate_changes[WT_PREDICATE_COUNT]; /* one past the last step that named it */
    bool failed;
} builder;

static uint64_t key_of(uint32_t step, unsigned number)
{
    return (uint64_t)step * WT_REGISTER_COUNT + number;
}

static uint32_t add_value(builder *build, wt_value value)
{
    build->failed |= build->flow->values.count >= MAX_VALUES || !wt_array_push(&build->flow->values, value);
    return build->failed ? OUTSIDE_VALUE : (uint32_t)build->flow->values.count - 1;
}

static void add_input(builder *build, uint32_t value)
{
    build->failed |= build->flow->inputs.count >= MAX_INPUTS || !wt_array_push(&build->flow->inputs, value);
}

/* What the register holds when the block begins. Its inputs are filled in once every block has been read. */
static uint32_t join_at(builder *build, uint32_t block, unsigned number)
{
    uint64_t *known = wt_map_insert(&build->joins, key_of(block, number));
    build->failed |= !known;
    if (!known) return OUTSIDE_VALUE;
    if (!*known) *known = add_value(build, (wt_value){WT_VALUE_JOIN, (uint16_t)number, .step = block});
    return (uint32_t)*known;
}

static register_state *state_of(builder *build, uint32_t step, unsigned number)
{
    register_state *state = &build->registers[number];
    if (state->block != build->block_of[step])
        *state = (register_state){build->block_of[step], WT_NONE, WT_NONE, 0};
    return state;
}

/* The guard under which the register was last written, if that tested what the step's guard tests. */
static wt_guard earlier_guard(const builder *build, uint32_t step, const register_state *state)
{
    const wt_decoded *now = &build->steps[step].decoded,
                     *earlier = &build->steps[state->guarded_step].decoded;
    bool is_same = state->guarded_value != WT_NONE && now->guard != WT_ALWAYS &&
                   now->guard_predicate == earlier->guard_predicate &&
                   build->predicate_changes[now->guard_predicate] <= state->guarded_step;
    return is_same ? earlier->guard : WT_ALWAYS;
}

static uint32_t read_register(builder *build, uint32_t step, unsigned number)
{
    if (number >= WT_REGISTER_COUNT) return OUTSIDE_VALUE;
    const register_state *state = state_of(build, step, number);
    wt_guard guard = earlier_guard(build, step, state);
    if (guard != WT_ALWAYS && guard == build->steps[step].decoded.guard) return state->guarded_value;
    return state->value != WT_NONE ? state->value : join_at(build, build->block_of[step], number);
}

static void write_register(builder *build, uint32_t step, unsigned number, uint32_t value)
{
    if (number >= WT_REGISTER_COUNT) return;
    register_state *state = state_of(build, step, number);
    wt_guard guard = build->steps[step].decoded.guard;
    uint32_t held = value;
    if (guard != WT_ALWAYS) {
        wt_guard earlier = earlier_guard(build, step, state);
        uint32_t kept = earlier != WT_ALWAYS && earlier != guard ? state->guarded_value
                        : state->value != WT_NONE                ? state->value
                                                                 : join_at(build, state->block, number);
        held =
            add_value(build, (wt_value){WT_VALUE_GUARDED, 0, step, (uint32_t)build->flow->inputs.count, 2});
        add_input(build, value);
        add_input(build, kept);
    }
    *state = (register_state){state->block, held, guard == WT_ALWAYS ? WT_NONE : value, step};
    build->failed |= !wt_map_set(&build->last_writes, key_of(state->block, number), held);
}

static void read_step(builder *build, uint32_t step)
{
    const wt_decoded *decoded = &build->steps[step].decoded;
    wt_dataflow *flow = build->flow;
    uint32_t first = flow->first_input[step] = (uint32_t)flow->inputs.count;
    uint16_t word = 0;
    for (unsigned i = 0; i < decoded->operand_count; i++) {
        const wt_operand *operand = &decoded->operands[i];
        for (unsigned j = 0; j < operand->registers.count; j++)
            add_input(build, i < decoded->result_count
                                 ? add_value(build, (wt_value){WT_VALUE_RESULT, word++, .step = step})
                                 : read_register(build, step, operand->registers.first + j));
        for (unsigned j = 0; j < operand->uniform.count; j++)
            add_input(build, read_register(build, step, operand->uniform.first + j));
    }
    if (decoded->guard == WT_NEVER || build->failed) return;
    for (unsigned i = 0; i < decoded->result_count; i++) {
        const wt_operand *operand = &decoded->operands[i];
        for (unsigned j = 0; j < operand->registers.count; j++)
            write_register(build, step, operand->registers.first + j, flow->inputs.items[first + j]);
        first += operand->registers.count + operand->uniform.count;
    }
    if (build->steps[step].leaves && decoded->opcode->role == WT_OP_CALL)
        for (unsigned number = FIRST_RETURNED; number <= LAST_RETURNED; number++)
            write_register(build, step, number, OUTSIDE_VALUE);
    for (unsigned predicate = 0; predicate < WT_PREDICATE_COUNT; predicate++)
        if (decoded->named_predicates >> predicate & 1) build->predicate_changes[predicate] = step + 1;
}

/* A block begins where control can arrive other than from the step before, and after a step that can send it
 * elsewhere; but a guarded exit does not end one. */
static void find_blocks(builder *build)
{
    const wt_control *control = build->flow->control;
    for (uint32_t i = 0; i < control->count; i++) {
        const wt_step *step = &control->steps[i];
        bool follows = i > 0 && !step->is_entry && step->edge_count == 1 &&
                       control->edges.items[step->first_edge].from == i - 1;
        wt_op_role role = follows ? step[-1].decoded.opcode->role : WT_OP_BRANCH;
        bool begins = role == WT_OP_BRANCH || role == WT_OP_CALL || role == WT_OP_RETURN;
        build->block_of[i] = begins ? i : build->block_of[i - 1];
    }
}

/* Notes the registers that each subroutine may change: all of them, if it makes calls. */
static void find_subroutine_writes(builder *build)
{
    const wt_control *control = build->flow->control;
    uint32_t start = 0;
    for (uint32_t i = 0; i < control->count; i++) {
        if (control->listing->links.items[i].starts_subroutine) start = i;
        const wt_decoded *decoded = &control->steps[i].decoded;
        for (unsigned j = 0; start && j < WT_MAX(decoded->result_count, 1); j++) {
            wt_registers written =
                j < decoded->result_count ? decoded->operands[j].registers : (wt_registers){0};
            if (decoded->opcode->role == WT_OP_CALL) written = (wt_registers){0, WT_REGISTER_COUNT};
            for (unsigned k = 0; k < written.count; k++)
                build->failed |= !wt_map_insert(&build->subroutine_writes, key_of(start, written.first + k));
        }
    }
}

static uint32_t value_after(builder *build, uint32_t step, unsigned number)
{
    const uint64_t *written = wt_map_find(&build->last_writes, key_of(build->block_of[step], number));
    return written ? (uint32_t)*written : join_at(build, build->block_of[step], number);
}

static void fill_join(builder *build, uint32_t index)
{
    wt_dataflow *flow = build->flow;
    const wt_value join = flow->values.items[index];
    const wt_step *step = &build->steps[join.step];
    uint32_t first = (uint32_t)flow->inputs.count;
    /* A register that a subroutine leaves alone skips it, and so does not mix with other callers'. */
    uint32_t callee = join.step ? step[-1].callee : WT_NONE;
    bool skips = callee != WT_NONE && !wt_map_find(&build->subroutine_writes, key_of(callee, join.word));
    if (skips) add_input(build, value_after(build, join.step - 1, join.word));
    if (step->is_entry) add_input(build, OUTSIDE_VALUE);
    for (uint32_t i = 0; i < step->edge_count; i++) {
        uint32_t from = flow->control->edges.items[step->first_edge + i].from;
        if (!skips || build->steps[from].decoded.opcode->role != WT_OP_RETURN)
            add_input(build, value_after(build, from, join.word));
    }
    flow->values.items[index].first_input = first;
    flow->values.items[index].input_count = (uint32_t)flow->inputs.count - first;
}

static int compare_values(const void *left, const void *right, void *values)
{
    const wt_value *a = (wt_value *)values + *(const uint32_t *)left,
                   *b = (wt_value *)values + *(const uint32_t *)right;
    return a->step != b->step ? (a->step > b->step) - (a->step < b->step) : a->kind - b->kind;
}

static bool build_values(builder *build)
{
    wt_dataflow *flow = build->flow;
    for (size_t i = 0; i < WT_REGISTER_COUNT; i++)
        build->registers[i].block = WT_NONE;
    find_blocks(build);
    find_subroutine_writes(build);
    add_value(build, (wt_value){.kind = WT_VALUE_OUTSIDE});
    for (uint32_t i = 0; i < flow->control->count && !build->failed; i++)
        read_step(build, i);
    for (uint32_t i = 0; i < flow->values.count && !build->failed; i++)
        if (flow->values.items[i].kind == WT_VALUE_JOIN) fill_join(build, i);
    if (build->failed || !(flow->order = calloc(flow->values.count + 1, sizeof *flow->order))) return false;
    for (uint32_t i = 0; i < flow->values.count; i++)
        flow->order[i] = i;
    qsort_r(flow->order, flow->values.count, sizeof *flow->order, compare_values, flow->values.items);
    return true;
}

bool wt_dataflow_build(wt_dataflow *flow, const wt_control *control)
{
    *flow = (wt_dataflow){.control = control, .first_input = calloc(control->count + 1, sizeof(uint32_t))};
    builder build = {
        .flow = flow, .steps = control->steps, .block_of = calloc(control->count + 1, sizeof(uint32_t))};
    bool ok = flow->first_input && build.block_of && build_values(&build);
    free(build.block_of);
    wt_map_free(&build.joins);
    wt_map_free(&build.last_writes);
    wt_map_free(&build.subroutine_writes);
    return ok;
}

void wt_dataflow_free(wt_dataflow *flow)
{
    free(flow->values.items);
    free(flow->inputs.items);
    free(flow->first_input);
    free(flow->order);
    *flow = (wt_dataflow){0};
}

uint32_t wt_operand_value(const wt_dataflow *flow, uint32_t step, const wt_operand *operand, unsigned word)
{
    if (word >= (unsigned)operand->registers.count + operand->uniform.count) return WT_NONE;
    uint32_t input = flow->first_input[step] + word;
    for (const wt_operand *earlier = flow->control->steps[step].decoded.operands; earlier < operand;
         earlier++)
        input += earlier->registers.count + earlier->uniform.count;
    return flow->inputs.items[input];
}

wt_facts *wt_dataflow_solve(const wt_dataflow *flow, wt_facts outside, wt_transfer *transfer,
                            const void *analysis)
{
    wt_facts *facts = calloc(flow->values.count, sizeof *facts);
    if (!facts) return NULL;
    facts[OUTSIDE_VALUE] = outside;
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = 0; i < flow->values.count; i++) {
            uint32_t index = flow->order[i];
            const wt_value *value = &flow->values.items[index];
            wt_facts found = value->kind == WT_VALUE_RESULT ? transfer(analysis, facts, value) : 0;
            for (uint32_t j = 0; j < value->input_count; j++)
                found |= facts[flow->inputs.items[value->first_input + j]];
            changed |= (found & ~facts[index]) != 0;
            facts[index] |= found;
        }
    }
    return facts;
}

unsigned wt_copied_operands(const wt_decoded *decoded, const wt_operand *copied[2])
{
    const wt_operand *first = wt_source_operand(decoded, 0), *second = wt_source_operand(decoded, 1);
    copied[0] = first;
    copied[1] = second;
    switch (decoded->opcode->role) {
    case WT_OP_MOVE:
        return 1;
    case WT_OP_SELECT:
        return 2;
    case WT_OP_MULTIPLY_ADD: /* 0 * 0 + source, unless it adds a carry */
        copied[0] = wt_source_operand(decoded, 2);
        return wt_is_literal(first, 0) && wt_is_literal(second, 0) && !copied[0]->is_modified &&
               !wt_has_modifier(decoded, "X");
    default:
        return 0;
    }
}
