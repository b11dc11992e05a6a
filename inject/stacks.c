#include "inject/stacks.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/map.h"
#include "inject/frameworks/interpreter.h"
#include "inject/frameworks/python.h"
#include "inject/link.h"

/* The driver's own frames come first, and are many. */
enum { CAPTURED_FRAMES = 2 * WT_MAX_STACK_FRAMES };

typedef struct {
    void *const *addresses;
    int count;
    const wt_python_stack *python; /* may be NULL */
} captured;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static wt_map ids; /* by a hash of the frames */
static const struct link_map *interpreter;

static const struct link_map *object_at(const void *address)
{
    Dl_info info;
    struct link_map *object = NULL;
    return dladdr1(address, &info, (void **)&object, RTLD_DL_LINKMAP) ? object : NULL;
}

void wt_prepare_stacks(void)
{
    const void *function = wt_find_interpreter();
    if (function) interpreter = object_at(function);
}

static bool is_driver_or_tool(const char *object)
{
    return strstr(object, "/libcuda.so") || strstr(object, "/libsanitizer-public.so") ||
           strstr(object, "/libcupti.so") || strstr(object, "/libwarptrace-");
}

/* Returns the data of a WT_MESSAGE_STACK, which the caller frees. */
static char *describe(const captured *frames, wt_stack_message *stack, size_t *size_bytes)
{
    const wt_python_stack *python = frames->python;
    size_t room = WT_MAX_STACK_FRAMES - (python ? python->frame_count : 0);
    char *data = NULL, path[PATH_MAX];
    FILE *out = open_memstream(&data, size_bytes);
    if (!out) return NULL;
    for (int i = 0; i < frames->count && stack->frame_count < room; i++) {
        const struct link_map *object = object_at(frames->addresses[i]);
        if (python && object && object == interpreter) break;
        if (!object || (!stack->frame_count && is_driver_or_tool(object->l_name))) continue;
        if (!realpath(*object->l_name ? object->l_name : "/proc/self/exe", path)) continue;
        stack->offsets[stack->frame_count++] = (uintptr_t)frames->addresses[i] - object->l_addr;
        fwrite(path, 1, strlen(path) + 1, out);
    }
    for (size_t i = 0; python && i < python->frame_count; i++)
        stack->offsets[stack->frame_count++] = python->lines[i];
    if (python) fwrite(python->text, 1, python->text_bytes, out);
    fclose(out);
    return data;
}

static uint64_t identify(const captured *frames)
{
    uint64_t hash = frames->python ? frames->python->hash : 0;
    for (int i = 0; i < frames->count; i++)
        hash = wt_hash_mix(hash, (uintptr_t)frames->addresses[i]);
    pthread_mutex_lock(&lock);
    uint64_t id = wt_map_get(&ids, hash);
    pthread_mutex_unlock(&lock);
    if (id) return id;

    /* Outside the lock: dladdr takes the loader's, under which a library's constructor may call CUDA. */
    wt_stack_message stack = {0};
    size_t size_bytes = 0;
    char *data = describe(frames, &stack, &size_bytes);
    pthread_mutex_lock(&lock);
    id = wt_map_get(&ids, hash);
    if (!id && data && wt_map_set(&ids, hash, ids.count + 1)) {
        id = stack.id = ids.count;
        wt_link_send(WT_MESSAGE_STACK, &stack, sizeof stack, data, size_bytes);
    }
    pthread_mutex_unlock(&lock);
    free(data);
    return id;
}

uint64_t wt_current_stack(void)
{
    void *addresses[CAPTURED_FRAMES];
    int count = backtrace(addresses, CAPTURED_FRAMES);
    return identify(&(captured){addresses, count, wt_python_stack_here()});
}

uint64_t wt_current_python_stack(void)
{
    const wt_python_stack *python = wt_python_stack_here();
    return python ? identify(&(captured){.python = python}) : 0;
}
