/* The type of what is loaded, from the instructions that use it, and of what is stored, from those that made
 * it. Evidence is a set with a bit for each wt_value_type, where WT_TYPE_UNKNOWN stands for bare bits. */
#include <stdlib.h>
#include <string.h>

#include "collector/symbols/sass/analyses.h"
#include "format/batch.h"

enum {
    BITS = 1 << WT_TYPE_UNKNOWN,
    INTEGER = 1 << WT_TYPE_INTEGER,
    HALVES = 1 << WT_TYPE_F16 | 1 << WT_TYPE_BF16,
    REALS = HALVES | 1 << WT_TYPE_F32 | 1 << WT_TYPE_F64,
    KEY =
        1 << (WT_TYPE_F64 + 1), /* bits were flipped, as when a float becomes an integer that sorts like it */
};
enum { WORD_BYTES = 4, MAX_ACCESS_WORDS = 8, HALF_BITS = 16 };

/* How an instruction passes a source's 16-bit half on to its result. */
typedef struct {
    const wt_operand *low, *high; /* the source of each half of the result, or NULL */
} half_sources;

typedef struct {
    const wt_sass *sass;
    uint8_t *uses; /* by value */
} typing;

/* The source of a half that a byte permutation takes whole, or NULL. */
static const wt_operand *permuted_half(const wt_decoded *decoded, uint8_t selector)
{
    if (selector == 0x10 || selector == 0x32) return wt_source_operand(decoded, 0);
    return selector == 0x54 || selector == 0x76 ? wt_source_operand(decoded, 2) : NULL;
}

static half_sources halves_of(const wt_decoded *decoded)
{
    enum { KEEPS_HIGH_HALF = 0x7610 };
    const wt_operand *first = wt_source_operand(decoded, 0), *second = wt_source_operand(decoded, 1);
    const wt_operand *third = wt_source_operand(decoded, 2);
    switch (decoded->opcode->role) {
    case WT_OP_PERMUTE:
        if (second->kind != WT_OPERAND_LITERAL) break;
        /* That selector moves a 16-bit variable; the other half is whatever the register held. */
        if (second->number == KEEPS_HIGH_HALF) return (half_sources){first, NULL};
        return (half_sources){permuted_half(decoded, (uint8_t)second->number),
                              permuted_half(decoded, (uint8_t)(second->number >> 8))};
    case WT_OP_SHIFT:
        if (!wt_is_literal(second, HALF_BITS)) break;
        return wt_has_modifier(decoded, "L") ? (half_sources){NULL, first} : (half_sources){third, NULL};
    case WT_OP_MULTIPLY_ADD:
        if (wt_is_literal(second, 1U << HALF_BITS) && wt_is_literal(third, 0))
            return (half_sources){NULL, first};
        break;
    case WT_OP_LOGIC:
        if (wt_is_literal(second, 0xffff0000) && wt_is_literal(third, 0)) return (half_sources){NULL, first};
        if (wt_is_literal(second, 0xffff) && wt_is_literal(third, 0)) return (half_sources){first, NULL};
        break;
    default:
        break;
    }
    return (half_sources){NULL, NULL};
}

static bool add_use(const typing *types, uint32_t value, unsigned uses)
{
    if (value == WT_NONE || !(uses & ~types->uses[value])) return false;
    types->uses[value] |= uses;
    return true;
}

static uint32_t register_value(const typing *types, uint32_t step, const wt_operand *operand, unsigned word)
{
    return operand && operand->kind == WT_OPERAND_REGISTER
               ? wt_operand_value(types->sass->flow, step, operand, word)
               : WT_NONE;
}

static bool only_moves(const wt_decoded *decoded)
{
    const wt_operand *copied[2];
    half_sources halves = halves_of(decoded);
    return wt_copied_operands(decoded, copied) || halves.low || halves.high;
}

static void note_direct_uses(const typing *types, uint32_t step)
{
    const wt_decoded *decoded = &types->sass->steps[step].decoded;
    if (only_moves(decoded)) return;
    for (unsigned i = decoded->result_count; i < decoded->operand_count; i++) {
        const wt_operand *operand = &decoded->operands[i];
        bool accumulates = decoded->opcode->role == WT_OP_MATRIX && i > 1 &&
                           (i == 3 || decoded->operands[1].kind != WT_OPERAND_REGISTER);
        /* F2FP can merge its result into its last source. */
        bool merges = decoded->opcode->role == WT_OP_CONVERT && i == 3;
        wt_value_type type = accumulates || merges ? decoded->result_type : decoded->source_type;
        if (operand->kind == WT_OPERAND_ADDRESS && decoded->opcode->role != WT_OP_COPY)
            type = WT_TYPE_INTEGER;
        for (unsigned word = 0; word < operand->registers.count; word++)
            add_use(types, wt_operand_value(types->sass->flow, step, operand, word), 1U << type);
    }
}

/* Hands a result's uses back to the values that it was moved from. */
static bool pass_uses_back(const typing *types, const wt_value *result, unsigned uses)
{
    const wt_decoded *decoded = &types->sass->steps[result->step].decoded;
    const wt_operand *copied[2];
    bool changed = false;
    for (unsigned i = wt_copied_operands(decoded, copied); i-- > 0;)
        changed |= add_use(types, register_value(types, result->step, copied[i], result->word), uses);
    half_sources halves = halves_of(decoded);
    /* A half that becomes the top of a float is a bfloat16. */
    bool widens = uses & 1U << WT_TYPE_F32 && (!halves.low || halves.low->kind == WT_OPERAND_LITERAL);
    changed |= add_use(types, register_value(types, result->step, halves.low, 0), uses & HALVES);
    changed |= add_use(types, register_value(types, result->step, halves.high, 0),
                       (uses & HALVES) | (unsigned)widens << WT_TYPE_BF16);
    return changed;
}

static void find_uses(const typing *types)
{
    const wt_dataflow *flow = types->sass->flow;
    for (uint32_t i = 0; i < types->sass->count; i++)
        note_direct_uses(types, i);
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = flow->values.count; i-- > 0;) {
            const wt_value *value = &flow->values.items[flow->order[i]];
            unsigned uses = types->uses[flow->order[i]];
            if (uses && value->kind == WT_VALUE_RESULT) changed |= pass_uses_back(types, value, uses);
            for (uint32_t j = 0; j < value->input_count; j++)
                changed |= add_use(types, flow->inputs.items[value->first_input + j], uses);
        }
    }
}

/* Library functions take floats apart with integer instructions, so any use as a float outweighs those. */
static unsigned weigh_uses(unsigned uses)
{
    if (uses & REALS) return uses & REALS;
    return uses & INTEGER ? INTEGER : BITS;
}

/* A literal is no evidence. */
static wt_facts origin_of(const typing *types, const wt_facts *origins, uint32_t step,
                          const wt_operand *operand, unsigned word)
{
    if (!operand || operand->kind == WT_OPERAND_LITERAL) return 0;
    uint32_t value = register_value(types, step, operand, word);
    return value == WT_NONE ? BITS : origins[value];
}

static bool flips_bits(const wt_decoded *decoded)
{
    enum { NOT_SECOND = 0x33, FIRST_XOR_SECOND = 0x3c }; /* LOP3's truth tables */
    if (decoded->opcode->role != WT_OP_LOGIC) return false;
    const wt_operand *table = wt_source_operand(decoded, 3);
    return wt_is_literal(table, NOT_SECOND) || (wt_is_literal(table, FIRST_XOR_SECOND) &&
                                                wt_is_literal(wt_source_operand(decoded, 1), INT32_MAX));
}

static wt_facts transfer_origin(const void *analysis, const wt_facts *origins, const wt_value *result)
{
    const typing *types = analysis;
    const wt_decoded *decoded = &types->sass->steps[result->step].decoded;
    if (wt_makes_literal(decoded)) return 0;
    const wt_operand *copied[2];
    unsigned count = wt_copied_operands(decoded, copied);
    half_sources halves = halves_of(decoded);
    wt_facts found = 0;
    for (unsigned i = 0; i < count; i++)
        found |= origin_of(types, origins, result->step, copied[i], result->word);
    if (count) return found;
    if (halves.low || halves.high) {
        found = origin_of(types, origins, result->step, halves.low, 0) |
                origin_of(types, origins, result->step, halves.high, 0);
        return (found & HALVES) | BITS;
    }
    if (decoded->result_type != WT_TYPE_UNKNOWN) return 1U << decoded->result_type;
    unsigned uses = weigh_uses(types->uses[result - types->sass->flow->values.items]);
    return flips_bits(decoded) && !(uses & REALS) ? KEY : uses;
}

/* A vector has a type only if all its words agree. Of a double one word is evidence enough, though library
 * functions test its high word as a float. */
static wt_value_type settle(const unsigned *words, size_t count, unsigned size_bytes)
{
    unsigned all = 0;
    for (size_t i = 0; i < count; i++) {
        unsigned evidence = words[i];
        if ((i ^ 1) < count && (evidence | words[i ^ 1]) & 1U << WT_TYPE_F64)
            evidence = (evidence & ~(1U << WT_TYPE_F32)) | 1U << WT_TYPE_F64;
        all |= evidence & REALS ? evidence & (REALS | KEY) : evidence;
    }
    static const unsigned element_bytes[] = {
        [WT_TYPE_F16] = 2, [WT_TYPE_BF16] = 2, [WT_TYPE_F32] = 4, [WT_TYPE_F64] = 8};
    for (unsigned type = WT_TYPE_INTEGER; type <= WT_TYPE_F64; type++)
        if (all == 1U << type && size_bytes >= element_bytes[type]) return type;
    return WT_TYPE_UNKNOWN;
}

static wt_value_type type_of_load(const typing *types, uint32_t step)
{
    const wt_decoded *decoded = &types->sass->steps[step].decoded;
    unsigned words[MAX_ACCESS_WORDS], all = 0;
    size_t count = 0;
    for (unsigned i = 0; i < decoded->result_count; i++)
        for (unsigned word = 0; word < decoded->operands[i].registers.count && count < MAX_ACCESS_WORDS;
             word++) {
            unsigned uses =
                types->uses[wt_operand_value(types->sass->flow, step, &decoded->operands[i], word)];
            all |= words[count++] = uses ? weigh_uses(uses) : 0;
        }
    /* A word that is only copied goes with its neighbours, if those are floats. */
    for (size_t i = 0; all & REALS && i < count; i++)
        words[i] &= ~(unsigned)BITS;
    return settle(words, count, wt_access_bytes(decoded));
}

static bool looks_like_nan(uint32_t bits)
{
    return (bits & INT32_MAX) > 0x7f800000;
}

static wt_value_type type_of_store(const typing *types, const wt_facts *origins, uint32_t step)
{
    const wt_decoded *decoded = &types->sass->steps[step].decoded;
    unsigned words[MAX_ACCESS_WORDS];
    size_t count = 0;
    for (unsigned i = decoded->result_count; i < decoded->operand_count; i++) {
        const wt_operand *operand = &decoded->operands[i];
        if (operand->kind != WT_OPERAND_REGISTER) continue;
        for (unsigned word = 0; word < operand->registers.count && count < MAX_ACCESS_WORDS; word++) {
            uint32_t value = wt_operand_value(types->sass->flow, step, operand, word), bits;
            unsigned evidence = (unsigned)origins[value];
            if (!(evidence & REALS) && types->uses[value] & REALS && evidence)
                evidence |= types->uses[value] & REALS;
            /* Beside a float, literals that could be INT_MAX or -1 may be the other member of a pair. */
            if (!evidence &&
                (!wt_literal_of(types->sass, step, operand, word, WORD_BYTES, &bits) || looks_like_nan(bits)))
                evidence = BITS;
            words[count++] = evidence;
        }
    }
    return settle(words, count, wt_access_bytes(decoded));
}

static wt_value_type type_of_atomic(const wt_decoded *decoded)
{
    if (decoded->source_type != WT_TYPE_UNKNOWN) return decoded->source_type;
    bool counts =
        wt_has_modifier(decoded, "ADD") || wt_has_modifier(decoded, "INC") || wt_has_modifier(decoded, "DEC");
    return counts ? WT_TYPE_INTEGER : WT_TYPE_UNKNOWN;
}

bool wt_derive_types(const wt_sass *sass)
{
    typing types = {sass, calloc(sass->flow->values.count, sizeof *types.uses)};
    if (!types.uses) return false;
    find_uses(&types);
    wt_facts *origins = wt_dataflow_solve(sass->flow, BITS, transfer_origin, &types);
    bool ok = origins != NULL;
    for (uint32_t i = 0; ok && i < sass->count; i++) {
        const wt_decoded *decoded = &sass->steps[i].decoded;
        if (decoded->opcode->role == WT_OP_LOAD) sass->instructions[i].type = type_of_load(&types, i);
        if (decoded->opcode->role == WT_OP_STORE)
            sass->instructions[i].type = type_of_store(&types, origins, i);
        if (decoded->opcode->role == WT_OP_ATOMIC) sass->instructions[i].type = type_of_atomic(decoded);
    }
    free(origins);
    free(types.uses);
    return ok;
}
