/* Takes an instruction's text apart into what it reads and writes. */
#ifndef WT_COLLECTOR_SYMBOLS_SASS_DECODE_H
#define WT_COLLECTOR_SYMBOLS_SASS_DECODE_H

#include "collector/symbols/sass/opcodes.h"

/* R0 to R254 come first, then the uniform registers. A predicate's number is 0 to 6, or 8 to 14 if uniform.
 */
enum { WT_FIRST_UNIFORM_REGISTER = 256, WT_REGISTER_COUNT = 512, WT_NO_REGISTER = 0xffff };
enum { WT_MAX_OPERANDS = 7, WT_PREDICATE_COUNT = 16 };

typedef enum {
    WT_OPERAND_OTHER = 0,
    WT_OPERAND_REGISTER,
    WT_OPERAND_LITERAL,  /* also a zero register */
    WT_OPERAND_CONSTANT, /* c[bank][register + number] */
    WT_OPERAND_ADDRESS,  /* [register + uniform register + number] */
} wt_operand_kind;

/* Consecutive 32-bit registers. */
typedef struct {
    uint16_t first, count;
} wt_registers;

typedef struct {
    uint8_t kind; /* wt_operand_kind */
    uint8_t bank;
    bool is_modified; /* negated, inverted or made absolute */
    wt_registers registers, uniform;
    uint64_t number; /* of a literal with a fraction: its bits as a half */
} wt_operand;

typedef enum { WT_ALWAYS = 0, WT_IF_SET, WT_IF_CLEAR, WT_NEVER } wt_guard;

typedef struct {
    const wt_opcode *opcode;
    const char *modifiers; /* the text after the operation's name */
    uint8_t guard, guard_predicate;
    uint16_t named_predicates; /* a bit for each that is an operand, and so may change */
    uint8_t result_type,
        source_type; /* wt_value_type of arithmetic; a matrix's accumulator is as its result */
    uint8_t result_count, operand_count;
    wt_operand operands[WT_MAX_OPERANDS]; /* results, then sources; without predicates */
} wt_decoded;

/* Any text decodes to something. The result points into it. */
void wt_decode(const char *text, wt_decoded *decoded);

bool wt_has_modifier(const wt_decoded *decoded, const char *modifier);
/* The bytes that a load, store or atomic moves for a lane. */
unsigned wt_access_bytes(const wt_decoded *decoded);

/* An operand of kind OTHER if there is no such source. */
const wt_operand *wt_source_operand(const wt_decoded *decoded, unsigned position);
bool wt_is_literal(const wt_operand *operand, uint64_t number);

#endif
