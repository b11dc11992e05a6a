#include "collector/symbols/sass/attributes.h"

#include <stdlib.h>
#include <string.h>

#include "collector/symbols/names.h"
#include "collector/symbols/sass/analyses.h"
#include "format/batch.h"

enum { WORD_BYTES = 4, MAX_LOOK_BACK = 64 };

/* The runtime's functions, none of which orders the caller's accesses. */
static const struct {
    const char *prefix;
    uint32_t flags;
} runtime_functions[] = {
    {"__assertfail", WT_FAILS_ASSERT},
    {"__assert_fail", WT_FAILS_ASSERT},
    {"__trap", WT_TRAPS},
    {"__cuda_syscall_cp_async_bulk", WT_READS_UNSEEN | WT_WRITES_GLOBAL_UNSEEN | WT_WRITES_SHARED_UNSEEN},
    {"__cudaCDP", WT_READS_UNSEEN | WT_WRITES_GLOBAL_UNSEEN},
    {"__cuda_sm20_", 0},
    {"__cuda_sm3x_", 0},
    {"vprintf", 0},
};

/* The instruction that made a value, looking back along a single path; or WT_NONE. */
static uint32_t maker_of(const wt_dataflow *flow, uint32_t index)
{
    for (unsigned i = 0; i < MAX_LOOK_BACK && index != WT_NONE; i++) {
        const wt_value *value = &flow->values.items[index];
        if (value->kind == WT_VALUE_RESULT) return value->step;
        if (value->input_count != (value->kind == WT_VALUE_GUARDED ? 2 : 1)) break;
        index = flow->inputs.items[value->first_input];
    }
    return WT_NONE;
}

/* Text that begins with the callee's name, which is empty if unknown. A function of the runtime is called
 * through a register that is loaded from the table of imports. */
static const char *callee_of(const wt_sass *sass, uint32_t step)
{
    const wt_operand *target = wt_source_operand(&sass->steps[step].decoded, 0);
    if (target->kind != WT_OPERAND_REGISTER) {
        const char *quote = strstr(sass->instructions[step].text, "`(");
        return quote ? quote + strlen("`(") : "";
    }
    uint32_t load = maker_of(sass->flow, wt_operand_value(sass->flow, step, target, 0)), offset;
    if (load == WT_NONE) return "";
    const wt_operand *copied[2];
    if (wt_copied_operands(&sass->steps[load].decoded, copied) != 1 || copied[0]->bank != WT_IMPORT_BANK ||
        !wt_constant_offset(sass, load, copied[0], &offset))
        return "";
    for (size_t i = 0; i < sass->section->import_count; i++)
        if (sass->section->imports[i].offset == offset) return sass->section->imports[i].symbol;
    return "";
}

/* Returns whether the callee may hold a fence. */
static bool flag_call(const wt_sass *sass, uint32_t step)
{
    const char *callee = callee_of(sass, step);
    for (size_t i = 0; i < WT_COUNT(runtime_functions); i++) {
        if (!wt_starts_with(callee, runtime_functions[i].prefix)) continue;
        sass->instructions[step].flags |= runtime_functions[i].flags;
        return false;
    }
    sass->instructions[step].flags |= sass->section->callee_flags;
    return true;
}

static bool stores_literal(const wt_sass *sass, uint32_t step)
{
    const wt_decoded *decoded = &sass->steps[step].decoded;
    unsigned size_bytes = WT_MIN(wt_access_bytes(decoded), WORD_BYTES), found = 0;
    for (unsigned i = decoded->result_count; i < decoded->operand_count; i++) {
        const wt_operand *operand = &decoded->operands[i];
        if (operand->kind == WT_OPERAND_ADDRESS) continue;
        for (unsigned word = 0; word < WT_MAX(operand->registers.count, 1U); word++, found++) {
            uint32_t bits;
            if (!wt_literal_of(sass, step, operand, word, size_bytes, &bits)) return false;
        }
    }
    return found > 0;
}

static uint32_t flags_of(const wt_sass *sass, uint32_t step)
{
    const wt_decoded *decoded = &sass->steps[step].decoded;
    uint32_t flags = decoded->opcode->flags;
    switch (decoded->opcode->role) {
    case WT_OP_STORE:
        return stores_literal(sass, step) ? WT_STORES_CONSTANT : 0;
    case WT_OP_ATOMIC:
        if (wt_has_modifier(decoded, "EXCH") && stores_literal(sass, step)) flags |= WT_STORES_CONSTANT;
        if (!decoded->named_predicates &&
            (!decoded->result_count || decoded->operands[0].kind != WT_OPERAND_REGISTER))
            flags |= WT_RESULT_UNUSED;
        return flags;
    case WT_OP_BARRIER:
        return wt_has_modifier(decoded, "ARV") || wt_has_modifier(decoded, "ARRIVE") ? WT_ONLY_ARRIVES
                                                                                     : flags;
    default:
        return flags;
    }
}

static bool derive(wt_sass *sass)
{
    wt_facts *literals = wt_find_literals(sass);
    bool *may_fence = calloc(sass->count + 1, sizeof *may_fence);
    bool ok = literals && may_fence;
    sass->literals = literals;
    for (uint32_t i = 0; ok && i < sass->count; i++) {
        const wt_step *step = &sass->steps[i];
        sass->instructions[i].flags = flags_of(sass, i);
        if (step->leaves) may_fence[i] = step->decoded.opcode->role != WT_OP_CALL || flag_call(sass, i);
    }
    ok = ok && wt_derive_ordering(sass, may_fence) && wt_derive_types(sass) && wt_derive_provenance(sass);
    free(may_fence);
    free(literals);
    return ok;
}

bool wt_derive_attributes(wt_listing *listing, const wt_section_facts *section)
{
    wt_control control;
    wt_dataflow flow = {0};
    bool ok =
        wt_control_build(&control, listing) && wt_dataflow_build(&flow, &control) &&
        derive(&(wt_sass){section, &flow, control.steps, control.count, listing->instructions.items, NULL});
    wt_dataflow_free(&flow);
    wt_control_free(&control);
    return ok;
}
