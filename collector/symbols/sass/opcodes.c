#include "collector/symbols/sass/opcodes.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"

enum { MAX_NAME_BYTES = 24 };

/* In strcmp's order. */
static const wt_opcode opcodes[] = {
    {"ARRIVES", .role = WT_OP_BARRIER, .traits = WT_OP_NO_RESULT, .flags = WT_ONLY_ARRIVES},
    {"ATOM", .role = WT_OP_ATOMIC, .traits = WT_OP_GLOBAL},
    {"ATOMG", .role = WT_OP_ATOMIC, .traits = WT_OP_GLOBAL},
    {"ATOMS", .role = WT_OP_ATOMIC},
    {"BAR", .role = WT_OP_BARRIER, .traits = WT_OP_NO_RESULT},
    {"BMMA", .role = WT_OP_MATRIX, .type = WT_TYPE_INTEGER},
    {"BPT", .role = WT_OP_END, .flags = WT_TRAPS},
    {"BRA", .role = WT_OP_BRANCH, .traits = WT_OP_NO_RESULT},
    {"BRX", .role = WT_OP_BRANCH, .traits = WT_OP_NO_RESULT},
    {"BRXU", .role = WT_OP_BRANCH, .traits = WT_OP_NO_RESULT},
    {"CALL", .role = WT_OP_CALL, .traits = WT_OP_NO_RESULT},
    {"CCTL", .role = WT_OP_CACHE},
    {"CS2R", .role = WT_OP_SPECIAL, .type = WT_TYPE_INTEGER},
    {"CS2UR", .role = WT_OP_SPECIAL, .type = WT_TYPE_INTEGER},
    {"DADD", .type = WT_TYPE_F64},
    {"DFMA", .type = WT_TYPE_F64},
    {"DMMA", .role = WT_OP_MATRIX, .type = WT_TYPE_F64},
    {"DMUL", .type = WT_TYPE_F64},
    {"DSETP", .type = WT_TYPE_F64, .traits = WT_OP_NO_RESULT},
    {"EXIT", .role = WT_OP_END},
    {"F2F", .role = WT_OP_CONVERT},
    {"F2FP", .role = WT_OP_CONVERT},
    {"F2I", .role = WT_OP_CONVERT},
    {"F2IP", .role = WT_OP_CONVERT},
    {"FADD", .type = WT_TYPE_F32},
    {"FADD2", .type = WT_TYPE_F32},
    {"FCHK", .type = WT_TYPE_F32, .traits = WT_OP_NO_RESULT},
    {"FFMA", .type = WT_TYPE_F32},
    {"FFMA2", .type = WT_TYPE_F32},
    {"FLO", .type = WT_TYPE_INTEGER},
    {"FMNMX", .type = WT_TYPE_F32},
    {"FMNMX3", .type = WT_TYPE_F32},
    {"FMUL", .type = WT_TYPE_F32},
    {"FMUL2", .type = WT_TYPE_F32},
    {"FRND", .role = WT_OP_CONVERT},
    {"FSEL", .role = WT_OP_SELECT},
    {"FSET", .type = WT_TYPE_F32},
    {"FSETP", .type = WT_TYPE_F32, .traits = WT_OP_NO_RESULT},
    {"FSWZADD", .type = WT_TYPE_F32},
    {"HADD2", .type = WT_TYPE_F16},
    {"HFMA2", .type = WT_TYPE_F16},
    {"HGMMA", .role = WT_OP_MATRIX, .type = WT_TYPE_F32},
    {"HMMA", .role = WT_OP_MATRIX, .type = WT_TYPE_F32},
    {"HMNMX2", .type = WT_TYPE_F16},
    {"HMUL2", .type = WT_TYPE_F16},
    {"HSETP2", .type = WT_TYPE_F16, .traits = WT_OP_NO_RESULT},
    {"I2F", .role = WT_OP_CONVERT},
    {"I2FP", .role = WT_OP_CONVERT},
    {"IABS", .type = WT_TYPE_INTEGER},
    {"IADD", .role = WT_OP_ADD, .type = WT_TYPE_INTEGER},
    {"IADD3", .role = WT_OP_ADD, .type = WT_TYPE_INTEGER},
    {"IDP", .type = WT_TYPE_INTEGER},
    {"IGMMA", .role = WT_OP_MATRIX, .type = WT_TYPE_INTEGER},
    {"IMAD", .role = WT_OP_MULTIPLY_ADD, .type = WT_TYPE_INTEGER},
    {"IMMA", .role = WT_OP_MATRIX, .type = WT_TYPE_INTEGER},
    {"IMNMX", .type = WT_TYPE_INTEGER},
    {"IMUL", .type = WT_TYPE_INTEGER},
    {"ISETP", .type = WT_TYPE_INTEGER, .traits = WT_OP_NO_RESULT},
    {"JMP", .role = WT_OP_BRANCH, .traits = WT_OP_NO_RESULT},
    {"JMX", .role = WT_OP_BRANCH, .traits = WT_OP_NO_RESULT},
    {"JMXU", .role = WT_OP_BRANCH, .traits = WT_OP_NO_RESULT},
    {"KILL", .role = WT_OP_END},
    {"LD", .role = WT_OP_LOAD, .traits = WT_OP_GLOBAL},
    {"LDC", .role = WT_OP_MOVE},
    {"LDCU", .role = WT_OP_MOVE},
    {"LDG", .role = WT_OP_LOAD, .traits = WT_OP_GLOBAL},
    {"LDGMC", .flags = WT_READS_UNSEEN},
    {"LDGSTS", .role = WT_OP_COPY, .traits = WT_OP_GLOBAL},
    {"LDL", .role = WT_OP_LOAD, .traits = WT_OP_LOCAL},
    {"LDS", .role = WT_OP_LOAD},
    {"LDSM", .role = WT_OP_LOAD},
    {"LDTM", .role = WT_OP_OTHER},
    {"LEA", .role = WT_OP_SCALE_ADD, .type = WT_TYPE_INTEGER},
    {"LOP", .role = WT_OP_LOGIC},
    {"LOP3", .role = WT_OP_LOGIC},
    {"MEMBAR", .role = WT_OP_FENCE},
    {"MOV", .role = WT_OP_MOVE},
    {"MOVM", .role = WT_OP_MOVE},
    {"MUFU", .type = WT_TYPE_F32},
    {"NANOSLEEP", .traits = WT_OP_NO_RESULT},
    {"OMMA", .role = WT_OP_MATRIX, .type = WT_TYPE_F32},
    {"PLOP3", .traits = WT_OP_NO_RESULT},
    {"POPC", .type = WT_TYPE_INTEGER},
    {"PRMT", .role = WT_OP_PERMUTE},
    {"QGMMA", .role = WT_OP_MATRIX, .type = WT_TYPE_F32},
    {"QMMA", .role = WT_OP_MATRIX, .type = WT_TYPE_F32},
    {"R2B", .traits = WT_OP_NO_RESULT},
    {"R2P", .traits = WT_OP_NO_RESULT},
    {"R2UR", .role = WT_OP_MOVE},
    {"RED", .role = WT_OP_ATOMIC, .traits = WT_OP_GLOBAL},
    {"REDAS", .role = WT_OP_ATOMIC},
    {"REDG", .role = WT_OP_ATOMIC, .traits = WT_OP_GLOBAL},
    {"RET", .role = WT_OP_RETURN, .traits = WT_OP_NO_RESULT},
    {"S2R", .role = WT_OP_SPECIAL, .type = WT_TYPE_INTEGER},
    {"S2UR", .role = WT_OP_SPECIAL, .type = WT_TYPE_INTEGER},
    {"SEL", .role = WT_OP_SELECT},
    {"SGXT", .role = WT_OP_SHIFT},
    {"SHF", .role = WT_OP_SHIFT},
    {"SHFL", .role = WT_OP_MOVE},
    {"SHL", .role = WT_OP_SHIFT},
    {"SHR", .role = WT_OP_SHIFT},
    {"ST", .role = WT_OP_STORE, .traits = WT_OP_GLOBAL},
    {"STAS", .role = WT_OP_STORE},
    {"STG", .role = WT_OP_STORE, .traits = WT_OP_GLOBAL},
    {"STL", .role = WT_OP_STORE, .traits = WT_OP_LOCAL},
    {"STS", .role = WT_OP_STORE},
    {"STSM", .role = WT_OP_STORE},
    {"SUATOM", .flags = WT_READS_UNSEEN | WT_WRITES_GLOBAL_UNSEEN},
    {"SULD", .flags = WT_READS_UNSEEN},
    {"SURED", .flags = WT_READS_UNSEEN | WT_WRITES_GLOBAL_UNSEEN},
    {"SUST", .flags = WT_WRITES_GLOBAL_UNSEEN},
    {"SYNCS", .role = WT_OP_BARRIER},
    {"TEX", .role = WT_OP_TEXTURE, .flags = WT_READS_UNSEEN},
    {"TLD", .role = WT_OP_TEXTURE, .flags = WT_READS_UNSEEN},
    {"TLD4", .role = WT_OP_TEXTURE, .flags = WT_READS_UNSEEN},
    {"TXD", .role = WT_OP_TEXTURE, .flags = WT_READS_UNSEEN},
    {"UBLKCP", .role = WT_OP_COPY, .traits = WT_OP_GLOBAL},
    {"UBLKRED", .role = WT_OP_COPY, .traits = WT_OP_GLOBAL},
    {"UCGABAR_ARV", .role = WT_OP_BARRIER, .traits = WT_OP_NO_RESULT, .flags = WT_ONLY_ARRIVES},
    {"UCGABAR_WAIT", .role = WT_OP_BARRIER, .traits = WT_OP_NO_RESULT},
    {"UGETNEXTWORKID", .flags = WT_WRITES_SHARED_UNSEEN},
    {"UTCCP", .flags = WT_READS_UNSEEN},
    {"UTCHMMA", .flags = WT_READS_UNSEEN},
    {"UTCIMMA", .flags = WT_READS_UNSEEN},
    {"UTCOMMA", .flags = WT_READS_UNSEEN},
    {"UTCQMMA", .flags = WT_READS_UNSEEN},
    {"UTMALDG", .flags = WT_READS_UNSEEN | WT_WRITES_SHARED_UNSEEN},
    {"UTMAREDG", .flags = WT_READS_UNSEEN | WT_WRITES_GLOBAL_UNSEEN},
    {"UTMASTG", .flags = WT_READS_UNSEEN | WT_WRITES_GLOBAL_UNSEEN},
    {"VIADD", .role = WT_OP_ADD, .type = WT_TYPE_INTEGER},
    {"VIADDMNMX", .type = WT_TYPE_INTEGER},
    {"VIMNMX", .type = WT_TYPE_INTEGER},
    {"VIMNMX3", .type = WT_TYPE_INTEGER},
    {"WARPSYNC", .traits = WT_OP_NO_RESULT},
};

static int compare_names(const void *name, const void *opcode)
{
    return strcmp(name, ((const wt_opcode *)opcode)->name);
}

static const wt_opcode *look_up(const char *name)
{
    return bsearch(name, opcodes, WT_COUNT(opcodes), sizeof *opcodes, compare_names);
}

const wt_opcode *wt_opcode_find(const char *name, size_t length)
{
    static const wt_opcode unknown = {.name = ""};
    char key[MAX_NAME_BYTES] = {0};
    if (length >= sizeof key) return &unknown;
    memcpy(key, name, length);
    const wt_opcode *found = look_up(key);
    if (!found && key[0] == 'U') found = look_up(key + 1);
    return found ? found : &unknown;
}
