/* Which kernel arguments an address derives from. It follows the high word of pointers, which a 32-bit index
 * never reaches and a 64-bit one reaches only scaled, or through a plain addition. */
#include <stdlib.h>
#include <string.h>

#include "collector/symbols/sass/analyses.h"
#include "format/batch.h"

enum { WORD_BYTES = 4, POINTER_BYTES = 8, ARGUMENT_BITS = 64 };

/* Below these, a bit for each 8 bytes of arguments. */
static const wt_facts foreign = (wt_facts)1 << ARGUMENT_BITS;        /* may be a pointer from elsewhere */
static const wt_facts baseless = (wt_facts)1 << (ARGUMENT_BITS + 1); /* may be a mere number */

static wt_facts facts_of_constant(const wt_sass *sass, uint32_t step, const wt_operand *operand,
                                  unsigned word)
{
    uint32_t offset;
    if (operand->bank != 0 || !sass->section->is_kernel || !wt_constant_offset(sass, step, operand, &offset))
        return foreign;
    offset += word * WORD_BYTES - sass->section->parameter_base;
    if (offset >= sass->section->parameter_bytes || offset / POINTER_BYTES >= ARGUMENT_BITS) return foreign;
    return offset % POINTER_BYTES ? (wt_facts)1 << offset / POINTER_BYTES : baseless;
}

static wt_facts facts_of(const wt_sass *sass, const wt_facts *facts, uint32_t step, const wt_operand *operand,
                         unsigned word)
{
    if (operand->kind == WT_OPERAND_LITERAL) return baseless;
    if (operand->kind == WT_OPERAND_CONSTANT) return facts_of_constant(sass, step, operand, word);
    uint32_t value = wt_operand_value(sass->flow, step, operand, word);
    return value == WT_NONE ? foreign : facts[value];
}

/* A sum has a base if either term is sure to. */
static wt_facts sum(wt_facts left, wt_facts right)
{
    return ((left | right) & ~baseless) | (left & right & baseless);
}

static wt_facts transfer(const void *analysis, const wt_facts *facts, const wt_value *result)
{
    const wt_sass *sass = analysis;
    const wt_decoded *decoded = &sass->steps[result->step].decoded;
    const wt_operand *terms[3];
    unsigned count = wt_copied_operands(decoded, terms);
    wt_facts found = 0;
    for (unsigned i = 0; i < count; i++)
        found |= facts_of(sass, facts, result->step, terms[i], result->word);
    if (count) return found;
    if (wt_makes_literal(decoded)) return baseless;
    switch (decoded->opcode->role) {
    case WT_OP_ADD:
    case WT_OP_LOGIC:
        for (; count < 3 && decoded->result_count + count < decoded->operand_count; count++)
            terms[count] = wt_source_operand(decoded, count);
        break;
    case WT_OP_MULTIPLY_ADD:
        /* IMAD.HI adds the high word of a pair, whose low word alone is decoded. */
        if (wt_has_modifier(decoded, "HI")) return baseless;
        terms[count++] = wt_source_operand(decoded, 2);
        if (wt_is_literal(wt_source_operand(decoded, 1), 1) && !wt_has_modifier(decoded, "WIDE"))
            terms[count++] = wt_source_operand(decoded, 0);
        break;
    case WT_OP_SCALE_ADD:
        terms[count++] = wt_source_operand(decoded, 1);
        break;
    case WT_OP_SHIFT:
        return baseless;
    case WT_OP_SPECIAL: /* the high word of the window onto shared or local memory, or a coordinate */
        return strstr(decoded->modifiers, "WIN") ? foreign : baseless;
    case WT_OP_CONVERT:
        return baseless;
    default:
        return foreign;
    }
    found = baseless;
    for (unsigned i = 0; i < count; i++)
        found = sum(found, facts_of(sass, facts, result->step, terms[i], result->word));
    return found;
}

/* A copy names where it goes first: LDGSTS and UBLKCP.S.G read global memory, UBLKCP.G.S writes it. */
static const wt_operand *global_address(const wt_decoded *decoded)
{
    if (!(decoded->opcode->traits & WT_OP_GLOBAL) || strncmp(decoded->modifiers, ".S.S", strlen(".S.S")) == 0)
        return NULL;
    bool is_second =
        decoded->opcode->role == WT_OP_COPY && strncmp(decoded->modifiers, ".G.", strlen(".G.")) != 0;
    for (unsigned i = is_second; i < decoded->operand_count; i++)
        if (decoded->operands[i].kind == WT_OPERAND_ADDRESS) return &decoded->operands[i];
    return NULL;
}

bool wt_derive_provenance(const wt_sass *sass)
{
    wt_facts *facts = wt_dataflow_solve(sass->flow, foreign, transfer, sass);
    if (!facts) return false;
    for (uint32_t i = 0; i < sass->count; i++) {
        const wt_operand *address = global_address(&sass->steps[i].decoded);
        if (!address) continue;
        wt_facts found = baseless;
        if (address->registers.count == 2) found = facts_of(sass, facts, i, address, 1);
        if (address->uniform.count == 2)
            found = sum(found, facts_of(sass, facts, i, address, address->registers.count + 1));
        sass->instructions[i].address_arguments = found & (foreign | baseless) ? 0 : (uint64_t)found;
    }
    free(facts);
    return true;
}
