#include "collector/symbols/encoding.h"

#include "collector/symbols/cubin.h"

typedef struct {
    unsigned first_bit, width;
} field;

static const field operation_field = {0, 9}, destination_field = {16, 8};
static const field turing_order_field = {79, 2}, order_field = {77, 4};

enum { FIRST_KNOWN_ARCHITECTURE = 70, AMPERE = 80, FIRST_UNKNOWN_ARCHITECTURE = 130 };
enum { LD = 0x180, LDG = 0x181, ST = 0x185, STG = 0x186 };
enum { UTMALDG = 0x1b4, UTMASTG = 0x1b5, UTMAREDG = 0x1b6 };
enum { MOV = 0x02, IADD3 = 0x10, LOP3 = 0x12, IMAD = 0x24, IADD = 0x35, VIADD = 0x36 };
enum { TURING_CONSTANT = 0, TURING_WEAK = 1, WEAK = 0, CONSTANT = 4 };
enum { STACK_POINTER = 1 };

static unsigned read_field(const uint8_t *code, field place)
{
    const uint8_t *first = code + place.first_bit / 8;
    return (unsigned)(first[0] | first[1] << 8) >> place.first_bit % 8 & ((1U << place.width) - 1);
}

bool wt_encodes_plain_access(const uint8_t *code, unsigned architecture)
{
    if (architecture < FIRST_KNOWN_ARCHITECTURE || architecture >= FIRST_UNKNOWN_ARCHITECTURE) return false;
    unsigned operation = read_field(code, operation_field);
    if (operation != LD && operation != LDG && operation != ST && operation != STG) return false;
    if (architecture < AMPERE) {
        unsigned order = read_field(code, turing_order_field);
        return order == TURING_WEAK || order == TURING_CONSTANT;
    }
    unsigned order = read_field(code, order_field);
    return order == WEAK || order == CONSTANT;
}

bool wt_encodes_growing_stack(const uint8_t *code, size_t size_bytes)
{
    unsigned moves = 0;
    /* The first instruction loads the pointer. */
    for (size_t at = WT_INSTRUCTION_BYTES; at + WT_INSTRUCTION_BYTES <= size_bytes;
         at += WT_INSTRUCTION_BYTES) {
        unsigned operation = read_field(code + at, operation_field);
        bool computes = operation == MOV || operation == IADD3 || operation == LOP3 || operation == IMAD ||
                        operation == IADD || operation == VIADD;
        moves += computes && read_field(code + at, destination_field) == STACK_POINTER;
    }
    return moves > 1;
}

uint32_t wt_encoded_tensor_copies(const uint8_t *code, size_t size_bytes)
{
    uint32_t flags = 0;
    for (size_t at = 0; at + WT_INSTRUCTION_BYTES <= size_bytes; at += WT_INSTRUCTION_BYTES) {
        unsigned operation = read_field(code + at, operation_field);
        if (operation == UTMALDG) flags |= WT_READS_UNSEEN | WT_WRITES_SHARED_UNSEEN;
        if (operation == UTMASTG || operation == UTMAREDG) flags |= WT_READS_UNSEEN | WT_WRITES_GLOBAL_UNSEEN;
    }
    return flags;
}
