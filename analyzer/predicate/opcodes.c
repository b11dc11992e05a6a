#include "analyzer/predicate/opcodes.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

static int compare_text(const void *a, const void *b)
{
    return strcmp(a, b);
}

const char *wt_opcodes_get(wt_opcodes *opcodes, const char *instruction)
{
    if (*instruction == '@') instruction += strcspn(instruction, " ");
    instruction += strspn(instruction, " ");
    char *opcode = strndup(instruction, strcspn(instruction, " ;"));
    pthread_mutex_lock(&opcodes->lock);
    char **slot = opcode ? tsearch(opcode, &opcodes->tree, compare_text) : NULL;
    const char *kept = slot ? *slot : "";
    opcodes->out_of_memory |= !slot;
    pthread_mutex_unlock(&opcodes->lock);
    if (kept != opcode) free(opcode);
    return kept;
}

void wt_opcodes_free(wt_opcodes *opcodes)
{
    tdestroy(opcodes->tree, free);
    opcodes->tree = NULL;
}
