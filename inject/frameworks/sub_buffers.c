#include "inject/frameworks/sub_buffers.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

#include "base/map.h"
#include "inject/events.h"

enum { MAX_NAME_BYTES = 256 };

typedef struct waiting {
    TAILQ_ENTRY(waiting) links;
    wt_host_event event;
    uint64_t unrecorded_before;
    char name[];
} waiting;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static TAILQ_HEAD(, waiting) queue = TAILQ_HEAD_INITIALIZER(queue); /* not yet announced, oldest first */
static wt_map queued;                                               /* the same, by key_of */
static atomic_bool is_wanted, is_passing_over_launches;
static atomic_uint_fast64_t unrecorded_launches;
static atomic_int captures;

static uint64_t key_of(uint64_t address, uint64_t traits)
{
    return address << 1 | (traits & WT_SUB_TENSOR ? 1 : 0);
}

static uint64_t affordable_stack(void)
{
    uint64_t stack = wt_current_python_stack();
    return stack || is_passing_over_launches ? stack : wt_current_stack();
}

static bool withdraw(uint64_t key)
{
    waiting *found = wt_map_pointer(&queued, key);
    if (!found) return false;
    wt_map_remove(&queued, key);
    TAILQ_REMOVE(&queue, found, links);
    free(found);
    return true;
}

static void announce(void)
{
    while (!TAILQ_EMPTY(&queue)) {
        waiting *first = TAILQ_FIRST(&queue);
        wt_host_event *event = &first->event;
        if (first->unrecorded_before != unrecorded_launches)
            event->sub_buffer.traits &= ~(uint64_t)WT_SUB_FRESH;
        event->data = first->name;
        wt_send_event(event);
        withdraw(key_of(event->sub_buffer.address, event->sub_buffer.traits));
    }
}

static void enqueue(const wt_host_event *event, const char *name)
{
    waiting *added = malloc(sizeof *added + event->data_bytes);
    if (!added) return;
    *added = (waiting){.event = *event, .unrecorded_before = unrecorded_launches};
    memcpy(added->name, name, event->data_bytes);
    uint64_t key = key_of(event->sub_buffer.address, event->sub_buffer.traits);
    pthread_mutex_lock(&lock);
    withdraw(key);
    if (wt_map_set(&queued, key, (uintptr_t)added))
        TAILQ_INSERT_TAIL(&queue, added, links);
    else
        free(added);
    /* The graph will use this memory whether the buffer still lives or not. */
    if (event->sub_buffer.traits & WT_SUB_CAPTURED) announce();
    pthread_mutex_unlock(&lock);
}

void wt_add_sub_buffer(uint64_t address, uint64_t size_bytes, uint64_t reserved_bytes, uint64_t traits,
                       const char *name)
{
    if (!is_wanted || !wt_link_is_open()) return;
    int saved = errno;
    if (!name) name = "";
    wt_host_event event = {
        .kind = WT_HOST_SUB_ALLOCATE,
        .stack = affordable_stack(),
        .sub_buffer = {address, size_bytes, reserved_bytes, traits | (captures ? WT_SUB_CAPTURED : 0)},
        .data_bytes = strnlen(name, MAX_NAME_BYTES),
    };
    enqueue(&event, name);
    errno = saved;
}

void wt_remove_sub_buffer(uint64_t address, uint64_t traits)
{
    if (!is_wanted || !wt_link_is_open()) return;
    int saved = errno;
    pthread_mutex_lock(&lock);
    bool was_waiting = withdraw(key_of(address, traits));
    pthread_mutex_unlock(&lock);
    /* A name may have replaced one that the trace has. */
    if (!was_waiting || !(traits & WT_SUB_TENSOR))
        wt_send_event(&(wt_host_event){.kind = WT_HOST_SUB_FREE,
                                       .stack = affordable_stack(),
                                       .sub_buffer = {.address = address, .traits = traits}});
    errno = saved;
}

void wt_follow_sub_buffers(void)
{
    is_wanted = true;
}

void wt_announce_sub_buffers(void)
{
    pthread_mutex_lock(&lock);
    announce();
    pthread_mutex_unlock(&lock);
}

void wt_sub_buffers_before_launch(bool is_recorded)
{
    is_passing_over_launches = !is_recorded;
    if (is_recorded)
        wt_announce_sub_buffers();
    else
        unrecorded_launches++;
}

void wt_count_captures(int change)
{
    pthread_mutex_lock(&lock);
    if (captures + change >= 0) captures += change;
    pthread_mutex_unlock(&lock);
}
