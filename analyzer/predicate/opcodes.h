/* The opcodes of instructions, as strings of their own. Any thread may use a set. */
#ifndef WT_ANALYZER_PREDICATE_OPCODES_H
#define WT_ANALYZER_PREDICATE_OPCODES_H

#include <pthread.h>
#include <stdbool.h>

typedef struct {
    pthread_mutex_t lock;
    void *tree;
    bool out_of_memory;
} wt_opcodes;

#define WT_NO_OPCODES ((wt_opcodes){.lock = PTHREAD_MUTEX_INITIALIZER})

/* "STG.E" for "@P0 STG.E [R4.64], R7". It lives as long as the set. Empty if memory ran out. */
const char *wt_opcodes_get(wt_opcodes *opcodes, const char *instruction);
void wt_opcodes_free(wt_opcodes *opcodes);

#endif
