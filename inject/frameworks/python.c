#include "inject/frameworks/python.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/map.h"
#include "inject/frameworks/autograd.h"
#include "inject/frameworks/interpreter.h"

#define AUTOGRAD_FILE "/torch/autograd/__init__.py"

/* A program that generates code without end gets no more stacks after so many. */
enum { MAX_STACKS = 1 << 16 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static wt_map stacks;                                /* by hash */
static const wt_python_stack *_Atomic backward_call; /* NULL once any other stack has been seen */

static wt_python_stack *describe(const wt_interpreter_frame *frames, size_t count,
                                 const wt_python_stack *outer)
{
    wt_python_stack *stack = calloc(1, sizeof *stack);
    FILE *out = stack ? open_memstream(&stack->text, &stack->text_bytes) : NULL;
    if (!out) {
        free(stack);
        return NULL;
    }
    for (size_t i = 0; i < count; i++) {
        fputc('\0', out);
        stack->lines[stack->frame_count++] = wt_describe_interpreter_frame(&frames[i], out);
    }
    for (size_t i = 0; outer && i < outer->frame_count && stack->frame_count < WT_MAX_PYTHON_FRAMES; i++)
        stack->lines[stack->frame_count++] = outer->lines[i];
    if (outer) fwrite(outer->text, 1, outer->text_bytes, out);
    fclose(out);
    stack->starts_backward = memmem(stack->text, stack->text_bytes, AUTOGRAD_FILE, sizeof AUTOGRAD_FILE);
    return stack;
}

static const wt_python_stack *own_frames_then(const wt_python_stack *outer)
{
    wt_interpreter_frame frames[WT_MAX_PYTHON_FRAMES];
    uint64_t hash;
    size_t count = wt_interpreter_frames(frames, WT_MAX_PYTHON_FRAMES, &hash);
    if (count == 0) return outer;
    if (outer) hash = wt_hash_mix(hash, outer->hash);
    pthread_mutex_lock(&lock);
    wt_python_stack *stack = wt_map_pointer(&stacks, hash);
    if (!stack && stacks.count < MAX_STACKS && wt_map_insert(&stacks, hash)) {
        stack = describe(frames, count, outer);
        if (stack) stack->hash = hash;
        wt_map_set(&stacks, hash, (uintptr_t)stack);
    }
    pthread_mutex_unlock(&lock);
    return stack;
}

const wt_python_stack *wt_python_stack_here(void)
{
    if (wt_is_autograd_thread()) return own_frames_then(backward_call);
    const wt_python_stack *stack = own_frames_then(NULL);
    const wt_python_stack *call = stack && stack->starts_backward ? stack : NULL;
    if (stack && call != backward_call) backward_call = call;
    return stack;
}
