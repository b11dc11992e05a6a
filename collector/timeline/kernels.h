/* The kernels of a timeline trace, which are known by their symbols and not by their code. */
#ifndef WT_COLLECTOR_TIMELINE_KERNELS_H
#define WT_COLLECTOR_TIMELINE_KERNELS_H

#include "base/map.h"
#include "format/writer.h"

/* One starts zeroed, but for its writer. */
typedef struct {
    wt_writer *writer;
    wt_map symbols;      /* a hash to the text */
    wt_map function_ids; /* by a hash of the symbol and the resources */
    wt_map latest_ids;   /* by symbol */
} wt_kernels;

/* The one copy of the text, which lives as long as `kernels`. NULL if memory ran out. */
const char *wt_kernels_symbol(wt_kernels *kernels, const char *text);

/* Finds or writes the function that has `like`'s symbol, which must come from wt_kernels_symbol, and its
 * resources. Without registers, any function of that symbol will do. */
bool wt_kernels_function(wt_kernels *kernels, const wt_function *like, uint64_t *id, wt_error *error);

void wt_kernels_free(wt_kernels *kernels);

#endif
