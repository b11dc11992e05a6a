#include "collector/symbols/sass/shapes.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "collector/symbols/names.h"

enum { WORD_BYTES = 4 };

typedef struct {
    wt_value_type type;
    unsigned words;
} number_format;

static const number_format single = {WT_TYPE_F32, 1}, integer = {WT_TYPE_INTEGER, 1};

static bool is_named(const wt_decoded *decoded, const char *name)
{
    return strcmp(decoded->opcode->name, name) == 0;
}

/* The formats that the modifiers name, in their order. Returns how many, at most `room`. */
static size_t read_formats(const wt_decoded *decoded, number_format *formats, size_t room)
{
    static const struct {
        const char *prefix;
        number_format format;
    } known[] = {
        {".F16", {WT_TYPE_F16, 1}},     {".BF16", {WT_TYPE_BF16, 1}},   {".F32", {WT_TYPE_F32, 1}},
        {".TF32", {WT_TYPE_F32, 1}},    {".F64", {WT_TYPE_F64, 2}},     {".S64", {WT_TYPE_INTEGER, 2}},
        {".U64", {WT_TYPE_INTEGER, 2}}, {".E2M", {WT_TYPE_UNKNOWN, 1}}, {".E3M", {WT_TYPE_UNKNOWN, 1}},
        {".E4M", {WT_TYPE_UNKNOWN, 1}}, {".E5M", {WT_TYPE_UNKNOWN, 1}}, {".E8", {WT_TYPE_UNKNOWN, 1}},
    };
    size_t count = 0;
    for (const char *at = decoded->modifiers; *at == '.'; at += 1 + strcspn(at + 1, ". "))
        for (size_t i = 0; i < WT_COUNT(known) && count < room; i++)
            if (wt_starts_with(at, known[i].prefix)) formats[count++] = known[i].format;
    return count;
}

unsigned wt_access_bytes(const wt_decoded *decoded)
{
    static const struct {
        const char *modifier;
        unsigned size_bytes;
    } sizes[] = {
        {"U8", 1},  {"S8", 1},     {"U16", 2},    {"S16", 2},     {"64", 8},     {"S64", 8},
        {"F64", 8}, {"2", 8},      {"F32x2", 8},  {"F16x4", 8},   {"BF16x4", 8}, {"128", 16},
        {"4", 16},  {"F32x4", 16}, {"F16x8", 16}, {"BF16x8", 16}, {"256", 32},
    };
    for (size_t i = 0; i < WT_COUNT(sizes); i++)
        if (wt_has_modifier(decoded, sizes[i].modifier)) return sizes[i].size_bytes;
    return WORD_BYTES;
}

static void set_width(wt_decoded *decoded, unsigned position, unsigned words)
{
    if (position >= decoded->operand_count || decoded->operands[position].kind != WT_OPERAND_REGISTER) return;
    decoded->operands[position].registers.count = (uint16_t)WT_MIN(words, WT_FIRST_UNIFORM_REGISTER);
}

static void set_widths(wt_decoded *decoded, unsigned result_words, unsigned source_words)
{
    for (unsigned i = 0; i < decoded->operand_count; i++)
        set_width(decoded, i, i < decoded->result_count ? result_words : source_words);
}

static void set_formats(wt_decoded *decoded, number_format result, number_format source)
{
    decoded->result_type = result.type;
    decoded->source_type = source.type;
    set_widths(decoded, result.words, source.words);
}

/* A format that is left out is 32 bits wide, but F2FP's result is then a pair of halves. */
static void shape_conversion(wt_decoded *decoded)
{
    number_format formats[2] = {single, single};
    if (is_named(decoded, "F2FP")) formats[0].type = WT_TYPE_F16;
    size_t count = read_formats(decoded, formats, WT_COUNT(formats));
    const char *name = decoded->opcode->name;
    if (is_named(decoded, "FRND")) formats[1] = formats[0];
    if (name[0] != 'I' && name[2] != 'I') {
        set_formats(decoded, formats[0], formats[1]);
        return;
    }
    number_format real = single, whole = integer;
    for (size_t i = 0; i < count; i++)
        *(formats[i].type == WT_TYPE_INTEGER ? &whole : &real) = formats[i];
    set_formats(decoded, name[0] == 'I' ? real : whole, name[0] == 'I' ? whole : real);
}

/* The operands are D, A, B and C; the first format is D's and C's, the second A's and B's. */
static void shape_matrix(wt_decoded *decoded)
{
    number_format formats[2] = {{decoded->opcode->type, 1}, {decoded->opcode->type, 1}};
    if (decoded->opcode->type == WT_TYPE_F32)
        formats[1].type = decoded->opcode->name[0] == 'H' ? WT_TYPE_F16 : WT_TYPE_UNKNOWN;
    read_formats(decoded, formats, WT_COUNT(formats));
    set_formats(decoded, formats[0], formats[1]);
    unsigned accumulator = wt_has_modifier(decoded, "8816") ? 2 : 4, left = 4;
    if (wt_starts_with(decoded->modifiers, ".64x")) /* a warpgroup's 64xNxK */
        accumulator = (unsigned)strtoul(decoded->modifiers + strlen(".64x"), NULL, 10) / 2;
    else if (decoded->opcode->type == WT_TYPE_F64)
        left = 2;
    else if (!wt_has_modifier(decoded, "16816") && !wt_has_modifier(decoded, "16832"))
        left = wt_has_modifier(decoded, "8816") ? 1 : 2;
    if (formats[0].type == WT_TYPE_F16) accumulator /= 2;
    set_width(decoded, 1, left);
    set_width(decoded, 2, decoded->opcode->type == WT_TYPE_F64 ? 2 : WT_MAX(left / 2, 1));
    set_width(decoded, 0, accumulator);
    set_width(decoded,
              strstr(decoded->opcode->name, "GMMA") && decoded->operands[1].kind != WT_OPERAND_REGISTER ? 2
                                                                                                        : 3,
              accumulator);
}

static void shape_access(wt_decoded *decoded)
{
    enum { MAX_OPERAND_WORDS = 4 };
    unsigned words = WT_MAX(wt_access_bytes(decoded) / WORD_BYTES, 1);
    if (words > MAX_OPERAND_WORDS && decoded->result_count && decoded->operand_count > 1)
        decoded->result_count = 2;
    words = WT_MIN(words, MAX_OPERAND_WORDS);
    set_widths(decoded, words, words);
    number_format format;
    if (decoded->opcode->role == WT_OP_ATOMIC && read_formats(decoded, &format, 1) &&
        format.type != WT_TYPE_INTEGER)
        decoded->result_type = decoded->source_type = format.type;
}

/* Tensor memory loads: LDTM.16dp256bit.x4 */
static unsigned tensor_memory_words(const wt_decoded *decoded)
{
    const char *repeat = strstr(decoded->modifiers, ".x");
    unsigned words = repeat ? (uint8_t)strtoul(repeat + strlen(".x"), NULL, 10) : 1;
    return words * (wt_has_modifier(decoded, "16dp256bit")   ? 4
                    : wt_has_modifier(decoded, "16dp128bit") ? 2
                                                             : 1);
}

static void shape_arithmetic(wt_decoded *decoded)
{
    const wt_opcode *opcode = decoded->opcode;
    number_format format = {opcode->type, opcode->type == WT_TYPE_F64 ? 2 : 1};
    bool is_pair = opcode->type == WT_TYPE_F32 && strchr(opcode->name, '2');
    if (is_named(decoded, "MUFU") && strstr(decoded->modifiers, "64H"))
        format.type = WT_TYPE_F64; /* the high word alone */
    else if (opcode->role != WT_OP_SHIFT && !is_pair)
        read_formats(decoded, &format, 1);
    if (is_pair || wt_has_modifier(decoded, "64")) format.words = 2;
    if (wt_has_modifier(decoded, "128")) format.words = 4;
    if (opcode->role == WT_OP_SPECIAL && opcode->name[0] == 'C' && !wt_has_modifier(decoded, "32"))
        format.words = 2;
    set_formats(decoded, format, format);
    if (opcode->type == WT_TYPE_F16 && format.type == WT_TYPE_F32) decoded->source_type = WT_TYPE_F16;
    if (wt_has_modifier(decoded, "WIDE")) {
        set_width(decoded, 0, 2);
        set_width(decoded, 3, 2);
    }
    if (is_named(decoded, "LDTM")) set_width(decoded, 0, tensor_memory_words(decoded));
}

void wt_shape_operands(wt_decoded *decoded)
{
    const wt_operand *first = &decoded->operands[0];
    decoded->result_count = !(decoded->opcode->traits & WT_OP_NO_RESULT) &&
                            (first->kind == WT_OPERAND_REGISTER || first->kind == WT_OPERAND_LITERAL);
    switch (decoded->opcode->role) {
    case WT_OP_CONVERT:
        shape_conversion(decoded);
        break;
    case WT_OP_MATRIX:
        shape_matrix(decoded);
        break;
    case WT_OP_LOAD:
    case WT_OP_STORE:
    case WT_OP_ATOMIC:
        shape_access(decoded);
        break;
    case WT_OP_TEXTURE: /* up to four results, in two pairs */
        decoded->result_count = WT_MIN(decoded->operand_count, 2);
        set_widths(decoded, 2, 1);
        break;
    default:
        shape_arithmetic(decoded);
    }
}
