#include "collector/system_memory.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/map.h"
#include "collector/channel.h"

typedef struct {
    uint64_t start, end;
} mapping;

struct wt_system_memory {
    pthread_mutex_t lock;
    pid_t pid;
    wt_writer *writer;
    uint32_t launch_key; /* that the mappings were read for */
    bool has_missed;     /* that launch has touched a page that was not there */
    WT_ARRAY(mapping) mappings;
    wt_map written; /* by a hash of the mapping */
};

wt_system_memory *wt_system_memory_new(pid_t pid, wt_writer *writer)
{
    wt_system_memory *memory = calloc(1, sizeof *memory);
    if (!memory) return NULL;
    pthread_mutex_init(&memory->lock, NULL);
    memory->pid = pid;
    memory->writer = writer;
    return memory;
}

void wt_system_memory_free(wt_system_memory *memory)
{
    if (!memory) return;
    free(memory->mappings.items);
    wt_map_free(&memory->written);
    free(memory);
}

/* The driver's own mappings are left out: its buffers in them are announced, and the rest is no buffer. */
static void read_mappings(wt_system_memory *memory)
{
    char path[64], *line = NULL, *rest;
    size_t capacity = 0;
    snprintf(path, sizeof path, "/proc/%d/maps", memory->pid);
    FILE *maps = fopen(path, "re");
    if (!maps) return;
    memory->mappings.count = 0;
    while (getline(&line, &capacity, maps) > 0) {
        mapping found = {.start = strtoull(line, &rest, 16)};
        found.end = strtoull(rest + 1, &rest, 16);
        if (rest[1] == 'r' && !strstr(rest, "/dev/nvidia") && !wt_array_push(&memory->mappings, found)) break;
    }
    free(line);
    fclose(maps);
}

/* A failed write shows at the writer's next use. */
static void write_once(wt_system_memory *memory, const mapping *which)
{
    uint64_t *is_written =
        wt_map_insert(&memory->written, wt_hash_mix(wt_hash_mix(0, which->start), which->end));
    if (is_written && (*is_written)++) return;
    wt_host_event event = {.kind = WT_HOST_ALLOCATE};
    event.memory.address = which->start;
    event.memory.size_bytes = which->end - which->start;
    event.memory.kind = WT_MEMORY_SYSTEM;
    wt_writer_add_host_event(memory->writer, &event, NULL);
}

static bool find_page(wt_system_memory *memory, uint64_t page)
{
    bool found = false;
    for (size_t i = 0; i < memory->mappings.count; i++) {
        const mapping *each = &memory->mappings.items[i];
        if (each->start >> WT_PAGE_SHIFT > page || (each->end - 1) >> WT_PAGE_SHIFT < page) continue;
        write_once(memory, each);
        found = true;
    }
    return found;
}

bool wt_system_memory_has_page(wt_system_memory *memory, uint64_t page, uint32_t launch_key)
{
    pthread_mutex_lock(&memory->lock);
    bool is_known = memory->launch_key == launch_key, found = is_known && find_page(memory, page);
    /* The host may have mapped the page since. One sure miss dooms a launch, so its others can be quick. */
    if (!found && !(is_known && memory->has_missed)) {
        read_mappings(memory);
        found = find_page(memory, page);
        memory->launch_key = launch_key;
        memory->has_missed = !found;
    }
    pthread_mutex_unlock(&memory->lock);
    return found;
}
