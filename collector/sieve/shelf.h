/* The records that belong to no place in the run: functions, their code and sources, stacks, and the host
 * memory that kernels touched. They are held, so that any number of traces can be given those that they need.
 * Any thread may call any function but free. */
#ifndef WT_COLLECTOR_SIEVE_SHELF_H
#define WT_COLLECTOR_SIEVE_SHELF_H

#include "base/map.h"
#include "collector/sieve/spool.h"
#include "format/diversion.h"

typedef struct wt_shelf wt_shelf;

/* What one trace needs of a shelf, and has been given. Starts zeroed. */
typedef struct {
    size_t functions, sources, mappings; /* given: they are written in order */
    wt_map code, stacks;                 /* the needed ids, and which version of each was given; 0 is none */
} wt_loans;

/* `spool` must outlive it. NULL if memory ran out. */
wt_shelf *wt_shelf_new(wt_spool *spool);
void wt_shelf_free(wt_shelf *shelf);

bool wt_shelf_takes(wt_record_type type, const void *record);
/* Copies a record that it takes. */
bool wt_shelf_add(wt_shelf *shelf, wt_record_type type, const void *record, wt_error *error);
/* A kernel's code is given only where it is needed. Any other function may have been called by any launch. */
void wt_shelf_note_kernel(wt_shelf *shelf, uint64_t function);

/* Places an order for the function's code, or settles it. */
void wt_shelf_await_code(wt_shelf *shelf, uint32_t function, bool is_coming);
size_t wt_shelf_order_count(wt_shelf *shelf);
/* How many of the first orders are settled. */
size_t wt_shelf_settled_count(wt_shelf *shelf);

/* Notes what the event refers to. False if memory ran out. */
bool wt_loans_need(wt_loans *loans, const wt_host_event *event);
/* Leaves them zeroed. */
void wt_loans_free(wt_loans *loans);

/* Writes what is needed and has not been given. */
bool wt_shelf_lend(wt_shelf *shelf, wt_loans *loans, wt_writer *writer, wt_error *error);
/* The most that this would add to an empty trace. */
uint64_t wt_shelf_measure(wt_shelf *shelf, const wt_loans *loans);

#endif
