/* The parts that make up a history. */
#ifndef WT_ANALYZER_HISTORY_ENTRIES_H
#define WT_ANALYZER_HISTORY_ENTRIES_H

#include "analyzer/history/history.h"

/* Adds an entry, in any order, and may drop those past the limit. False if memory ran out. */
bool wt_history_add(wt_history *history, const wt_history_entry *entry);

bool wt_history_add_host(wt_history *history, wt_error *error);
bool wt_history_add_threads(wt_history *history, wt_error *error);

/* Whether the call allocates or writes the byte at that address. */
bool wt_call_covers(const wt_host_event *call, uint64_t address);

/* Whether the bytes from `start` hold any of the request's. */
static inline bool wt_request_overlaps(const wt_history_request *request, uint64_t start, uint64_t size_bytes)
{
    uint64_t address = request->address.address;
    return size_bytes && (address - start < size_bytes || start - address < request->size_bytes);
}

#endif
