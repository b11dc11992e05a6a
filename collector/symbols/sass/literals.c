/* A value's facts are the bits that may be 1 and the bits that may be 0. It is a literal if no bit is both.
 */
#include <string.h>

#include "collector/symbols/sass/analyses.h"
#include "format/batch.h"

enum { WORD_BITS = 32, HALF_BITS = 16, KEEPS_HIGH_HALF = 0x7610 };

static const uint64_t any_bits = UINT64_MAX, high_halves = 0xffff0000ffff0000;

static uint64_t exactly(uint32_t bits)
{
    return (uint64_t)~bits << WORD_BITS | bits;
}

static wt_facts facts_of(const wt_sass *sass, const wt_facts *facts, uint32_t step, const wt_operand *operand,
                         unsigned word)
{
    if (operand->kind == WT_OPERAND_LITERAL)
        return exactly(word < 2 ? (uint32_t)(operand->number >> word * WORD_BITS) : 0);
    uint32_t value = wt_operand_value(sass->flow, step, operand, word);
    return operand->kind == WT_OPERAND_REGISTER && !operand->is_modified && value != WT_NONE ? facts[value]
                                                                                             : any_bits;
}

/* The compiler loads literals with "HFMA2 R5, -RZ, RZ, HIGH, LOW" too, and zeroes with "CS2R R4, SRZ". */
bool wt_makes_literal(const wt_decoded *decoded)
{
    const wt_operand *first = wt_source_operand(decoded, 0);
    if (decoded->opcode->role == WT_OP_SPECIAL) return wt_is_literal(first, 0);
    return strcmp(decoded->opcode->name, "HFMA2") == 0 && wt_is_literal(first, 0) &&
           wt_is_literal(wt_source_operand(decoded, 1), 0) &&
           wt_source_operand(decoded, 2)->kind != WT_OPERAND_REGISTER &&
           wt_source_operand(decoded, 2)->kind != WT_OPERAND_CONSTANT;
}

static wt_facts transfer(const void *analysis, const wt_facts *facts, const wt_value *result)
{
    const wt_sass *sass = analysis;
    const wt_decoded *decoded = &sass->steps[result->step].decoded;
    if (wt_makes_literal(decoded))
        return exactly((uint32_t)(wt_source_operand(decoded, 2)->number << HALF_BITS |
                                  wt_source_operand(decoded, 3)->number));
    if (decoded->opcode->role == WT_OP_PERMUTE &&
        wt_is_literal(wt_source_operand(decoded, 1), KEEPS_HIGH_HALF))
        return facts_of(sass, facts, result->step, wt_source_operand(decoded, 0), 0) | high_halves;
    const wt_operand *copied[2];
    unsigned count = wt_copied_operands(decoded, copied);
    /* FSEL's literals are printed as numbers, whose bits the decoder does not keep. */
    wt_facts found = count == 0 || decoded->opcode->name[0] == 'F' ? any_bits : 0;
    for (unsigned i = 0; i < count; i++)
        found |= facts_of(sass, facts, result->step, copied[i], result->word);
    return found;
}

wt_facts *wt_find_literals(const wt_sass *sass)
{
    return wt_dataflow_solve(sass->flow, any_bits, transfer, sass);
}

static bool is_exact(uint64_t facts, unsigned size_bytes, uint32_t *bits)
{
    uint32_t mask = (uint32_t)((UINT64_C(1) << size_bytes * 8) - 1);
    *bits = (uint32_t)facts & mask;
    return ((facts ^ facts >> WORD_BITS) & mask) == mask;
}

bool wt_literal_of(const wt_sass *sass, uint32_t step, const wt_operand *operand, unsigned word,
                   unsigned size_bytes, uint32_t *bits)
{
    return is_exact((uint64_t)facts_of(sass, sass->literals, step, operand, word), size_bytes, bits);
}

bool wt_constant_offset(const wt_sass *sass, uint32_t step, const wt_operand *operand, uint32_t *offset)
{
    if (operand->kind != WT_OPERAND_CONSTANT) return false;
    uint32_t index = wt_operand_value(sass->flow, step, operand, 0), bits = 0;
    if (index != WT_NONE && !is_exact((uint64_t)sass->literals[index], sizeof bits, &bits)) return false;
    *offset = bits + (uint32_t)operand->number;
    return true;
}
