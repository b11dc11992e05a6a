/* What the analyses know of each SASS operation. */
#ifndef WT_COLLECTOR_SYMBOLS_SASS_OPCODES_H
#define WT_COLLECTOR_SYMBOLS_SASS_OPCODES_H

#include "format/symbols.h"

typedef enum {
    WT_OP_OTHER = 0, /* computes something from its sources */
    WT_OP_MOVE,      /* copies its first source */
    WT_OP_SELECT,    /* copies one of its first two */
    WT_OP_ADD,
    WT_OP_MULTIPLY_ADD,
    WT_OP_SCALE_ADD, /* shifts its first source and adds the second */
    WT_OP_LOGIC,
    WT_OP_SHIFT,
    WT_OP_PERMUTE,
    WT_OP_CONVERT,
    WT_OP_MATRIX,
    WT_OP_SPECIAL, /* reads a special register */
    WT_OP_LOAD,
    WT_OP_STORE,
    WT_OP_ATOMIC,
    WT_OP_COPY, /* from memory to memory */
    WT_OP_TEXTURE,
    WT_OP_BARRIER,
    WT_OP_FENCE,
    WT_OP_CACHE,
    WT_OP_BRANCH,
    WT_OP_CALL,
    WT_OP_RETURN,
    WT_OP_END,
} wt_op_role;

typedef enum {
    WT_OP_NO_RESULT = 1 << 0, /* a register that comes first is a source */
    WT_OP_GLOBAL = 1 << 1,    /* takes a global or generic address */
    WT_OP_LOCAL = 1 << 2,
} wt_op_trait;

typedef struct {
    const char *name;
    uint8_t role;   /* wt_op_role */
    uint8_t type;   /* wt_value_type that it computes with, before modifiers */
    uint8_t traits; /* wt_op_trait */
    uint8_t flags;  /* wt_instruction_flag */
} wt_opcode;

/* Never NULL: an unknown operation has an empty name. One of the uniform datapath is its ordinary twin. */
const wt_opcode *wt_opcode_find(const char *name, size_t length);

#endif
