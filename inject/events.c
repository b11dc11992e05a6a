#include "inject/events.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "base/map.h"
#include "base/system.h"

/* The driver's own frames come first, and are many. */
enum { CAPTURED_FRAMES = 2 * WT_MAX_STACK_FRAMES };

static pthread_mutex_t stacks_lock = PTHREAD_MUTEX_INITIALIZER;
static wt_map stack_ids; /* by a hash of the return addresses */

static bool is_driver_or_tool(const char *object)
{
    return strstr(object, "/libcuda.so") || strstr(object, "/libsanitizer-public.so") ||
           strstr(object, "/" WT_WARP_LIBRARY);
}

/* Returns each frame's object, as WT_MESSAGE_STACK has them; the caller frees that. */
static char *describe_stack(void *const *addresses, int count, wt_stack_message *stack, size_t *size_bytes)
{
    char *objects = NULL, path[PATH_MAX];
    FILE *out = open_memstream(&objects, size_bytes);
    if (!out) return NULL;
    for (int i = 0; i < count && stack->frame_count < WT_MAX_STACK_FRAMES; i++) {
        Dl_info info;
        struct link_map *object = NULL;
        if (!dladdr1(addresses[i], &info, (void **)&object, RTLD_DL_LINKMAP) || !object) continue;
        if (!stack->frame_count && is_driver_or_tool(object->l_name)) continue;
        if (!realpath(*object->l_name ? object->l_name : "/proc/self/exe", path)) continue;
        stack->offsets[stack->frame_count++] = (uintptr_t)addresses[i] - object->l_addr;
        fwrite(path, 1, strlen(path) + 1, out);
    }
    fclose(out);
    return objects;
}

uint64_t wt_current_stack(void)
{
    void *addresses[CAPTURED_FRAMES];
    int count = backtrace(addresses, CAPTURED_FRAMES);
    uint64_t hash = 0;
    for (int i = 0; i < count; i++)
        hash = wt_hash_mix(hash, (uintptr_t)addresses[i]);
    pthread_mutex_lock(&stacks_lock);
    uint64_t id = wt_map_get(&stack_ids, hash);
    pthread_mutex_unlock(&stacks_lock);
    if (id) return id;

    /* Outside the lock: dladdr takes the loader's, under which a library's constructor may call CUDA. */
    wt_stack_message stack = {0};
    size_t size_bytes = 0;
    char *objects = describe_stack(addresses, count, &stack, &size_bytes);
    pthread_mutex_lock(&stacks_lock);
    id = wt_map_get(&stack_ids, hash);
    if (!id && objects && wt_map_set(&stack_ids, hash, stack_ids.count + 1)) {
        id = stack.id = stack_ids.count;
        wt_link_send(WT_MESSAGE_STACK, &stack, sizeof stack, objects, size_bytes);
    }
    pthread_mutex_unlock(&stacks_lock);
    free(objects);
    return id;
}

void wt_stamp_event(wt_host_event *event)
{
    event->time_ns = wt_now_ns();
    event->thread = (uint64_t)gettid();
}

void wt_send_event(wt_host_event *event)
{
    wt_stamp_event(event);
    wt_link_send(WT_MESSAGE_HOST, event, sizeof *event, event->data, event->data_bytes);
}

void wt_send_gap(uint64_t flags, const char *format, ...)
{
    char sentence[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(sentence, sizeof sentence, format, arguments);
    va_end(arguments);
    wt_send_event(&(wt_host_event){
        .kind = WT_HOST_GAP, .flags = flags, .data = sentence, .data_bytes = strlen(sentence)});
}
