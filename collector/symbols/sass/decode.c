#include "collector/symbols/sass/decode.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "collector/symbols/names.h"
#include "collector/symbols/sass/shapes.h"

enum { TRUE_PREDICATE = 7, FIRST_UNIFORM_PREDICATE = 8, MAX_OPERAND_BYTES = 96 };

bool wt_has_modifier(const wt_decoded *decoded, const char *modifier)
{
    for (const char *at = decoded->modifiers; *at == '.';) {
        size_t length = strcspn(++at, ". ");
        if (length == strlen(modifier) && memcmp(at, modifier, length) == 0) return true;
        at += length;
    }
    return false;
}

const wt_operand *wt_source_operand(const wt_decoded *decoded, unsigned position)
{
    static const wt_operand none;
    position += decoded->result_count;
    return position < decoded->operand_count ? &decoded->operands[position] : &none;
}

bool wt_is_literal(const wt_operand *operand, uint64_t number)
{
    return operand->kind == WT_OPERAND_LITERAL && operand->number == number;
}

/* The predicate's number, or -1. */
static int read_predicate(const char *text)
{
    int first = *text == 'U' ? FIRST_UNIFORM_PREDICATE : 0;
    text += first != 0;
    if (text[0] != 'P' || !text[1] || isalnum((unsigned char)text[2])) return -1;
    if (text[1] == 'T') return TRUE_PREDICATE;
    return text[1] >= '0' && text[1] < '0' + TRUE_PREDICATE ? first + text[1] - '0' : -1;
}

/* The register's number, or WT_NO_REGISTER. */
static uint16_t read_register(const char *text)
{
    unsigned first = *text == 'U' ? WT_FIRST_UNIFORM_REGISTER : 0;
    text += first != 0;
    if (text[0] != 'R' || !isdigit((unsigned char)text[1])) return WT_NO_REGISTER;
    unsigned long number = strtoul(text + 1, NULL, 10);
    return number < WT_FIRST_UNIFORM_REGISTER ? (uint16_t)(first + number) : WT_NO_REGISTER;
}

/* Reads the terms after a bracket. Registers are `words` wide, unless they say that they are narrow. */
static void read_sum(const char *text, uint16_t words, wt_operand *operand)
{
    for (;; text++) {
        size_t length = strcspn(text, "+]");
        uint16_t first = read_register(text);
        if (first == WT_NO_REGISTER)
            operand->number += (uint64_t)strtoll(text, NULL, 16);
        else if (first >= WT_FIRST_UNIFORM_REGISTER && operand->kind == WT_OPERAND_ADDRESS)
            operand->uniform = (wt_registers){first, words};
        else
            operand->registers = (wt_registers){first, memmem(text, length, ".U32", 4) ? 1 : words};
        text += length;
        if (*text != '+') return;
    }
}

/* Only HFMA2's literals matter, and those are exact. */
static uint16_t half_bits(const char *text)
{
    enum { FRACTION_BITS = 10, SIGN = 0x8000, INFINITE = 0x7c00, MAX_HALF = 65504 };
    unsigned sign = *text == '-' ? SIGN : 0;
    double magnitude = strtod(text + (sign != 0), NULL);
    if (!(magnitude >= 0 && magnitude <= MAX_HALF)) return (uint16_t)(sign | INFINITE);
    uint64_t steps = (uint64_t)(magnitude * 0x1p24);
    unsigned exponent = 0;
    for (; steps >> (FRACTION_BITS + 1); steps >>= 1)
        exponent++;
    return (uint16_t)(sign | ((exponent << FRACTION_BITS) + steps));
}

static wt_operand read_operand(const char *text, const wt_decoded *decoded)
{
    const char *name = text + strspn(text, "-~|");
    wt_operand operand = {.is_modified = name != text};
    const char *bracket = strrchr(name, '[');
    uint16_t first = read_register(name);
    if (first != WT_NO_REGISTER) {
        operand.kind = WT_OPERAND_REGISTER;
        operand.registers = (wt_registers){first, 1};
    } else if (wt_starts_with(name, "RZ") || wt_starts_with(name, "URZ") || wt_starts_with(name, "SRZ")) {
        operand.kind = WT_OPERAND_LITERAL;
    } else if (wt_starts_with(name, "c[0x")) {
        operand.kind = WT_OPERAND_CONSTANT;
        operand.bank = (uint8_t)strtoul(name + strlen("c["), NULL, 16);
        read_sum(bracket + 1, 1, &operand);
    } else if (*name == '[' || wt_starts_with(name, "desc[")) {
        operand.kind = WT_OPERAND_ADDRESS;
        read_sum(bracket + 1, decoded->opcode->traits & WT_OP_GLOBAL ? 2 : 1, &operand);
    } else if (wt_starts_with(name, "0x")) {
        uint64_t magnitude = strtoull(name, NULL, 16);
        operand = (wt_operand){.kind = WT_OPERAND_LITERAL, .number = *text == '-' ? -magnitude : magnitude};
    } else if (isdigit((unsigned char)*name) && !strchr(name, '@')) {
        operand = (wt_operand){.kind = WT_OPERAND_LITERAL, .number = half_bits(text)};
    }
    return operand;
}

static void read_operands(const char *text, wt_decoded *decoded)
{
    while (*(text += strspn(text, ", "))) {
        char word[MAX_OPERAND_BYTES] = {0};
        size_t length = strcspn(text, ",");
        memcpy(word, text, WT_MIN(length, sizeof word - 1));
        text += length;
        int predicate = read_predicate(word + (*word == '!'));
        if (predicate >= 0) {
            if (predicate != TRUE_PREDICATE) decoded->named_predicates |= 1U << predicate;
        } else if (strcmp(word, "PR") == 0 || strcmp(word, "UPR") == 0) {
            decoded->named_predicates = UINT16_MAX;
            if (decoded->operand_count == 0) decoded->operand_count++;
        } else if (decoded->operand_count < WT_MAX_OPERANDS) {
            decoded->operands[decoded->operand_count++] = read_operand(word, decoded);
        }
    }
}

static const char *read_guard(const char *text, wt_decoded *decoded)
{
    if (*text != '@') return text;
    bool negated = text[1] == '!';
    int predicate = read_predicate(text + 1 + negated);
    if (predicate == TRUE_PREDICATE) {
        decoded->guard = negated ? WT_NEVER : WT_ALWAYS;
    } else {
        decoded->guard = negated ? WT_IF_CLEAR : WT_IF_SET;
        decoded->guard_predicate = predicate < 0 ? TRUE_PREDICATE : (uint8_t)predicate;
    }
    text += strcspn(text, " ");
    return text + strspn(text, " ");
}

void wt_decode(const char *text, wt_decoded *decoded)
{
    *decoded = (wt_decoded){0};
    text = read_guard(text, decoded);
    size_t length = strcspn(text, ". ");
    decoded->opcode = wt_opcode_find(text, length);
    decoded->modifiers = text + length;
    read_operands(text + strcspn(text, " "), decoded);
    wt_shape_operands(decoded);
}
