/* Reads the calling thread's CPython frames where they lie in memory.
 *
 * The documented calls need the GIL, which frameworks release around their work; taking it back from under
 * their locks, or the driver's, can deadlock. A thread's own frames stand still while it is here, and keep
 * their code objects alive, so reading them needs no lock at all. The price is a table of layouts: under
 * another version of Python, or a free-threaded one, no frames are found. */
#ifndef WT_INJECT_FRAMEWORKS_INTERPRETER_H
#define WT_INJECT_FRAMEWORKS_INTERPRETER_H

#include <stdint.h>
#include <stdio.h>

/* Valid until the thread returns to the interpreter. */
typedef struct {
    const char *code;
    int offset_bytes;
} wt_interpreter_frame;

/* Looks for an interpreter in the process, and returns the address of one of its functions, or NULL. Call it
 * before the others, on one thread. */
const void *wt_find_interpreter(void);

/* Fills in the frames, innermost first, and returns how many. `hash` tells one stack from another. */
size_t wt_interpreter_frames(wt_interpreter_frame *frames, size_t capacity, uint64_t *hash);

/* Writes the frame's file and function as UTF-8, each ended by a 0, and returns its line, or 0. */
uint32_t wt_describe_interpreter_frame(const wt_interpreter_frame *frame, FILE *out);

#endif
