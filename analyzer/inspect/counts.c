#include "analyzer/inspect/counts.h"

static uint64_t key_of(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

static bool add(wt_map *counts, uint64_t key, uint64_t more, wt_error *error)
{
    uint64_t *count = wt_map_insert(counts, key);
    if (count) *count += more;
    return count || wt_fail_memory(error);
}

static bool take(void *context, void *strand, const wt_match *match, wt_error *error)
{
    (void)context;
    return add(strand, wt_site_key(wt_view_site(match->view, match->event)),
               (uint64_t)wt_lane_count(match->mask) * match->event->repeat, error);
}

static bool merge(void *context, void *strand, const wt_launch *launch, wt_error *error)
{
    (void)launch;
    for (const wt_map_entry *entry = NULL; (entry = wt_map_next(strand, entry));)
        if (!add(context, entry->key, entry->value, error)) return false;
    return true;
}

static void free_strand(void *context, void *strand)
{
    (void)context;
    wt_map_free(strand);
}

bool wt_code_counts_read(wt_code_counts *counts, const wt_search *search, uint64_t launch, wt_error *error)
{
    wt_search narrowed = wt_search_narrowed(search, launch);
    narrowed.by_event = true;
    wt_consumer consumer = {&counts->instructions, sizeof(wt_map), take, merge, .free_strand = free_strand};
    if (!wt_search_run(&narrowed, &consumer, error)) return false;
    for (const wt_map_entry *entry = NULL; (entry = wt_map_next(&counts->instructions, entry));) {
        wt_place place = wt_place_at(search->trace, (uint32_t)(entry->key >> 32), (uint32_t)entry->key);
        if (!place.source) continue;
        if (!add(&counts->lines, key_of(place.source->id, place.line), entry->value, error)) return false;
        counts->busiest_line =
            WT_MAX(counts->busiest_line, wt_count_at_line(counts, place.source, place.line));
    }
    return true;
}

void wt_code_counts_free(wt_code_counts *counts)
{
    wt_map_free(&counts->instructions);
    wt_map_free(&counts->lines);
    *counts = (wt_code_counts){0};
}

uint64_t wt_count_at_instruction(const wt_code_counts *counts, uint32_t function, uint32_t offset)
{
    return wt_map_get(&counts->instructions, key_of(function, offset));
}

uint64_t wt_count_at_line(const wt_code_counts *counts, const wt_source *source, uint32_t line)
{
    return wt_map_get(&counts->lines, key_of(source->id, line));
}
