/* The Python stack of the calling thread. Any thread may call. */
#ifndef WT_INJECT_FRAMEWORKS_PYTHON_H
#define WT_INJECT_FRAMEWORKS_PYTHON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { WT_MAX_PYTHON_FRAMES = 80 };

typedef struct {
    uint64_t hash;
    bool starts_backward; /* it is waiting for PyTorch's autograd threads, or about to */
    char *text;           /* the frames, as WT_MESSAGE_STACK has them */
    size_t text_bytes, frame_count;
    uint32_t lines[WT_MAX_PYTHON_FRAMES];
} wt_python_stack;

/* NULL if the thread runs no Python. An autograd thread's stack goes on into that of the call to backward(),
 * where that has been seen here. The result lives for ever. */
const wt_python_stack *wt_python_stack_here(void);

#endif
