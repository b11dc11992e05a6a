/* What happened to an address, or what one thread did, in order. */
#ifndef WT_ANALYZER_HISTORY_HISTORY_H
#define WT_ANALYZER_HISTORY_HISTORY_H

#include "analyzer/history/action.h"
#include "analyzer/history/target.h"
#include "analyzer/report/printer.h"

/* Needs an address, a thread or both. Only the selected launches are listed, but all of the host's calls. */
typedef struct {
    wt_selection selection;
    bool has_address;
    wt_address address;
    uint64_t size_bytes; /* from the address; at least 1 */
    wt_index block;      /* whose shared memory is meant; of a global address, whose accesses */
    wt_thread_name thread;
    bool writes_only;
    uint64_t limit; /* how many entries to keep: the earliest. Memory is in proportion to it */
} wt_history_request;

typedef enum {
    WT_ENTRY_THREAD,
    WT_ENTRY_ALLOCATE,
    WT_ENTRY_FREE,
    WT_ENTRY_COPY_TO,
    WT_ENTRY_COPY_FROM,
    WT_ENTRY_MEMSET,
    WT_ENTRY_STREAM_WRITE,
    WT_ENTRY_UNSEEN, /* a launch that could have touched the address without leaving an event */
} wt_history_entry_kind;

typedef struct {
    wt_history_entry_kind kind;
    size_t position;           /* among the host events */
    const wt_host_event *host; /* the call; of a thread's entry, its launch's */
    const wt_launch *launch;   /* NULL for the host's own entries */
    /* The rest is of a thread's entry. */
    wt_action action;
    wt_thread thread;
    uint32_t lanes;    /* `thread` and the later lanes of its warp that read the same address with it */
    uint32_t epoch;    /* barriers of the whole block that the thread had reached */
    uint64_t sequence; /* in its block */
    uint64_t time_ns;  /* the latest GPU time seen in its block */
    bool timed;        /* that time is its own */
    /* It or an earlier access of its launch writes, and the trace does not show which came first. */
    bool unordered;
} wt_history_entry;

/* Borrows from its trace. */
typedef struct {
    const wt_trace *trace;
    wt_history_request request;
    WT_ARRAY(wt_history_entry) entries;
    uint64_t total; /* entries, with those past the limit */
    bool has_unordered, lacks_values, several_streams, has_unseen_writers;
} wt_history;

/* Fails if no selected launch has the thread or the block, or if shared memory is asked for without a block.
 * Free the history also after a failure. */
bool wt_history_find(const wt_trace *trace, const wt_history_request *request, wt_history *history,
                     wt_error *error);
void wt_history_free(wt_history *history);

/* Of an entry that is not a thread's: "written by a copy of 4,096 bytes from the host". */
wt_label wt_history_entry_label(const wt_history_entry *entry);

void wt_history_print(wt_printer *printer, const wt_history *history);
/* NULL if memory ran out. */
json_t *wt_history_json(const wt_history *history);

#endif
