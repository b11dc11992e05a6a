/* Addresses and threads as people type them. Spaces between the parts are ignored. */
#ifndef WT_ANALYZER_HISTORY_TARGET_H
#define WT_ANALYZER_HISTORY_TARGET_H

#include "analyzer/model/buffers.h"
#include "analyzer/model/selection.h"
#include "analyzer/model/threads.h"

/* A block or a thread: one linear number, or two or three coordinates. */
typedef struct {
    unsigned count; /* 0 if none was given */
    uint64_t values[3];
} wt_index;

/* "3", "3,1" or "(3,1,0)" */
bool wt_index_parse(const char *text, wt_index *index, wt_error *error);
/* The linear number within a launch's `grid` or `block`. False if it lies outside. */
bool wt_index_resolve(const wt_index *index, const uint32_t shape[3], uint64_t *linear);

/* Without a block, `thread` is a gid. */
typedef struct {
    wt_index block, thread;
} wt_thread_name;

/* "BLOCK/THREAD", or a gid. */
bool wt_thread_name_parse(const char *text, wt_thread_name *name, wt_error *error);
/* False if the launch has no such thread. */
bool wt_thread_name_resolve(const wt_thread_name *name, const wt_launch *launch, wt_thread *thread);

/* The value of the launch's pointer argument "arg1", or "arg1.u64[2]" inside a struct. */
bool wt_pointer_argument(const wt_launch *launch, const char *text, uint64_t *pointer,
                         const wt_argument **argument, wt_error *error);

typedef struct {
    wt_space space;          /* WT_GLOBAL or WT_SHARED */
    uint64_t address;        /* shared: from the start of the program's part of the window */
    const wt_launch *launch; /* whose argument gave the address, or NULL */
} wt_address;

/* "0x7f2a00000080", "arg0", "arg1.u64[2]", "shared" or a __device__ variable's name, with any "+N" or "-N" in
 * bytes. An argument is that of the first selected launch which has such a pointer. */
bool wt_address_parse(const wt_trace *trace, const wt_selection *selection, const char *text,
                      wt_address *address, wt_error *error);

#endif
