#include "inject/ranges.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/system.h"
#include "base/text.h"
#include "inject/events.h"
#include "inject/frameworks/autograd.h"

#define TEST_VARIABLE "PYTEST_CURRENT_TEST"

enum { MAX_OPEN_RANGES = 4096, MAX_NAME_BYTES = 4096, WHOLE_PROCESS = 0 };

typedef struct {
    char *name;
    uint64_t flags, begin_ns;
    uint64_t thread; /* a serial number, or WHOLE_PROCESS */
    const void *domain;
    uint64_t handle;
    uint64_t id, outer_id; /* as the trace has it; an id of 0: not yet there */
} range;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static WT_ARRAY(range) open_ranges; /* in the order in which they began */
static range test;                  /* nameless outside any */
static uint64_t last_id, last_serial;
static uint64_t leading_thread; /* the latest to come here that is not autograd's */
static _Thread_local uint64_t own_thread;
static _Thread_local unsigned dropped_pushes;

static void take_lock(void)
{
    pthread_mutex_lock(&lock);
}

static void release_lock(void)
{
    pthread_mutex_unlock(&lock);
}

/* A forked worker goes on using NVTX. */
__attribute__((constructor)) static void expect_forks(void)
{
    pthread_atfork(take_lock, release_lock, release_lock);
}

static void enter(void)
{
    take_lock();
    if (!own_thread) own_thread = ++last_serial;
    if (!wt_is_autograd_thread()) leading_thread = own_thread;
}

static void send_end(const range *which)
{
    if (which->id) wt_send_event(&(wt_host_event){.kind = WT_HOST_RANGE_END, .named_range.id = which->id});
}

/* The trace gives a range one place among the others. One that has outlived the range around it, or is seen
 * from another thread, begins again. */
static uint64_t announce(range *which, uint64_t outer_id)
{
    if (which->id && which->outer_id == outer_id) return which->id;
    send_end(which);
    wt_host_event event = {.kind = WT_HOST_RANGE_BEGIN, .flags = which->flags, .range = outer_id};
    wt_stamp_event(&event);
    if (!which->id) event.time_ns = which->begin_ns;
    event.named_range.id = which->id = ++last_id;
    which->outer_id = outer_id;
    wt_link_send(WT_MESSAGE_HOST, &event, sizeof event, which->name, strlen(which->name));
    return which->id;
}

/* The variable holds the test's id and its phase, as in "test_a.py::test_b (call)". */
static void follow_test(void)
{
    const char *current = getenv(TEST_VARIABLE), *phase = current ? strrchr(current, '(') : NULL;
    size_t length = current ? strlen(current) : 0;
    if (phase && phase > current && phase[-1] == ' ') length = (size_t)(phase - 1 - current);
    length = WT_MIN(length, MAX_NAME_BYTES);
    if (test.name && length && strncmp(test.name, current, length) == 0 && !test.name[length]) return;
    send_end(&test);
    free(test.name);
    test = (range){.flags = WT_RANGE_TEST};
    if (!length) return;
    test.name = strndup(current, length);
    test.begin_ns = wt_now_ns();
}

static bool is_around_caller(const range *which)
{
    return which->thread == WHOLE_PROCESS || which->thread == own_thread || which->thread == leading_thread;
}

uint64_t wt_current_range(void)
{
    if (!wt_link_is_open()) return 0;
    enter();
    follow_test();
    uint64_t id = test.name ? announce(&test, 0) : 0;
    for (size_t i = 0; i < open_ranges.count; i++)
        if (is_around_caller(&open_ranges.items[i])) id = announce(&open_ranges.items[i], id);
    release_lock();
    return id;
}

bool wt_is_in_range(const char *glob)
{
    enter();
    follow_test();
    bool is_in = test.name && wt_glob_matches(glob, test.name);
    for (size_t i = 0; i < open_ranges.count && !is_in; i++)
        is_in = is_around_caller(&open_ranges.items[i]) && wt_glob_matches(glob, open_ranges.items[i].name);
    release_lock();
    return is_in;
}

static bool begin(range added, const char *name)
{
    if (open_ranges.count == MAX_OPEN_RANGES) return false;
    added.name = strndup(name, MAX_NAME_BYTES);
    added.begin_ns = wt_now_ns();
    if (added.name && wt_array_push(&open_ranges, added)) return true;
    free(added.name);
    return false;
}

/* Ends the latest range that has the thread, domain and handle of `like`. */
static void end(range like)
{
    for (size_t i = open_ranges.count; i--;) {
        range *which = &open_ranges.items[i];
        if (which->thread != like.thread || which->domain != like.domain || which->handle != like.handle)
            continue;
        send_end(which);
        free(which->name);
        memmove(which, which + 1, (--open_ranges.count - i) * sizeof *which);
        return;
    }
}

static int depth_in(const void *domain)
{
    int depth = 0;
    for (size_t i = 0; i < open_ranges.count; i++)
        depth += open_ranges.items[i].thread == own_thread && open_ranges.items[i].domain == domain;
    return depth;
}

int wt_push_range(const void *domain, const char *name)
{
    enter();
    int depth = depth_in(domain);
    if (dropped_pushes || !begin((range){.thread = own_thread, .domain = domain}, name)) dropped_pushes++;
    release_lock();
    return dropped_pushes ? -1 : depth;
}

int wt_pop_range(const void *domain)
{
    if (dropped_pushes) {
        dropped_pushes--;
        return -1;
    }
    enter();
    int depth = depth_in(domain) - 1;
    end((range){.thread = own_thread, .domain = domain});
    release_lock();
    return depth;
}

uint64_t wt_start_range(const char *name)
{
    enter();
    uint64_t handle = ++last_serial;
    if (!begin((range){.thread = WHOLE_PROCESS, .handle = handle}, name)) handle = 0;
    release_lock();
    return handle;
}

void wt_end_range(uint64_t handle)
{
    enter();
    end((range){.thread = WHOLE_PROCESS, .handle = handle});
    release_lock();
}
