/* Finds the loads that could have led some threads astray, and a short condition that picks out each. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analyzer/explain/features.h"
#include "analyzer/model/values.h"
#include "analyzer/model/words.h"
#include "analyzer/predicate/search.h"

enum { MOST_SITES = 1024 };

typedef struct {
    wt_site site;
    wt_value_type type;
    uint32_t line;
    uint64_t sequence;       /* of its earliest event in any block */
    uint64_t buffer;         /* that its earliest event meant */
    uint32_t pointer_offset; /* of an argument that points at that buffer's start, or WT_NONE */
    int64_t float_votes;     /* events whose bits look like a float, less the others */
    bool failed, has_values;
} load_site;

typedef struct {
    load_site *items; /* room for MOST_SITES */
    size_t count;
    wt_map index;
} load_sites;

static load_site *site_entry(load_sites *sites, const wt_site *site, bool *out_of_memory)
{
    uint64_t number = wt_map_get(&sites->index, wt_site_key(site));
    if (number) return sites->items + number - 1;
    if (sites->count == MOST_SITES) return NULL;
    if (!sites->items) sites->items = malloc(MOST_SITES * sizeof *sites->items);
    *out_of_memory |= !sites->items || !wt_map_set(&sites->index, wt_site_key(site), sites->count + 1);
    if (*out_of_memory) return NULL;
    sites->items[sites->count] = (load_site){.site = *site, .sequence = UINT64_MAX};
    return &sites->items[sites->count++];
}

static void describe(load_site *entry, const wt_match *match)
{
    wt_target target = wt_lane_target(match->view, match->event, wt_first_lane(match->mask));
    const uint8_t *pointer =
        target.buffer ? wt_launch_bytes(match->launch, target.pointer_offset, sizeof(uint64_t)) : NULL;
    bool is_start = pointer && wt_bits_read(WT_BITS_U64, pointer).bits == target.span.start;
    entry->sequence = match->sequence;
    entry->buffer = target.span.start;
    entry->pointer_offset = is_start ? target.pointer_offset : WT_NONE;
    entry->type = wt_site_type(match->view, match->event->site);
    entry->line = wt_place_at(match->view->trace, entry->site.function, entry->site.offset).line;
}

static bool take(void *context, void *strand, const wt_match *match, wt_error *error)
{
    (void)context;
    bool out_of_memory = false;
    load_site *entry = site_entry(strand, wt_view_site(match->view, match->event), &out_of_memory);
    if (!entry) return !out_of_memory || wt_fail_memory(error);
    if (match->sequence < entry->sequence) describe(entry, match);
    wt_access access = wt_classify(match->view, match->event);
    entry->failed |= (wt_access_faults(&access) & match->mask) != 0;
    uint32_t kept = wt_lanes_with_values(match->view->batch, match->event) & match->mask;
    const uint8_t *value = kept ? wt_lane_value(match->view->batch, match->event, wt_first_lane(kept)) : NULL;
    entry->has_values |= value != NULL;
    if (value && entry->site.size_bytes >= sizeof(float)) {
        double magnitude = fabs(wt_bits_read(WT_BITS_F32, value).real);
        if (magnitude != 0) entry->float_votes += magnitude > 1e-12 && magnitude < 1e12 ? 1 : -1;
    }
    return true;
}

static bool merge(void *context, void *strand, const wt_launch *launch, wt_error *error)
{
    (void)launch;
    const load_sites *from = strand;
    bool out_of_memory = false;
    for (size_t i = 0; i < from->count; i++) {
        load_site part = from->items[i], *entry = site_entry(context, &part.site, &out_of_memory);
        if (!entry) continue;
        load_site before = *entry;
        if (part.sequence < before.sequence) *entry = part;
        entry->failed = before.failed || part.failed;
        entry->has_values = before.has_values || part.has_values;
        entry->float_votes = before.float_votes + part.float_votes;
    }
    return !out_of_memory || wt_fail_memory(error);
}

static void free_sites(void *context, void *strand)
{
    (void)context;
    load_sites *sites = strand;
    free(sites->items);
    wt_map_free(&sites->index);
}

static int by_sequence(const void *left, const void *right)
{
    const load_site *a = left, *b = right;
    if (a->sequence != b->sequence) return a->sequence < b->sequence ? -1 : 1;
    return (wt_site_key(&a->site) > wt_site_key(&b->site)) - (wt_site_key(&a->site) < wt_site_key(&b->site));
}

static wt_bits bits_of(const load_site *entry)
{
    wt_bits bits;
    if (wt_bits_of_real(entry->type, &bits)) return bits;
    if (entry->type == WT_TYPE_UNKNOWN && entry->float_votes > 0) return WT_BITS_F32;
    switch (entry->site.size_bytes) {
    case sizeof(uint8_t):
        return WT_BITS_U8;
    case sizeof(uint16_t):
        return WT_BITS_U16;
    case sizeof(uint64_t):
        return WT_BITS_I64;
    default:
        return WT_BITS_I32;
    }
}

static bool read_alike(const load_site *a, const load_site *b)
{
    return a->buffer == b->buffer && a->site.space == b->site.space &&
           a->site.size_bytes == b->site.size_bytes;
}

/* By its line if that reads one buffer alone, else by its buffer, else by its instruction. */
static wt_load name_load(const wt_launch *launch, const load_sites *sites, const load_site *entry)
{
    bool line_has_others = !entry->line, buffer_has_others = false;
    for (size_t i = 0; i < sites->count; i++) {
        const load_site *other = &sites->items[i];
        line_has_others |= other->line == entry->line && !read_alike(other, entry);
        buffer_has_others |= other->line != entry->line && other->buffer == entry->buffer;
    }
    const wt_bits_info *bits = &wt_bits_table[bits_of(entry)];
    wt_load load = {.is_real = bits->type == WT_REAL};
    snprintf(load.subject, sizeof load.subject, "%s", bits->name);
    size_t room = sizeof load.condition;
    if (!line_has_others) {
        snprintf(load.condition, room, "load && line == %u", entry->line);
    } else if (entry->pointer_offset == WT_NONE) {
        snprintf(load.condition, room, "load && pc == 0x%x", entry->site.offset);
    } else if (buffer_has_others && entry->line) {
        snprintf(load.condition, room, "load && line == %u && buffer == %.24s", entry->line,
                 wt_pointer_label(launch, entry->pointer_offset).text);
    } else {
        snprintf(load.condition, room, "load && buffer == %.24s",
                 wt_pointer_label(launch, entry->pointer_offset).text);
    }
    return load;
}

static bool is_at_fault(const wt_explain_request *request, const load_site *entry)
{
    return entry->failed || (request->fault && request->fault->instruction &&
                             request->fault->instruction ==
                                 wt_instruction_at(request->trace, entry->site.function, entry->site.offset));
}

/* An unrolled loop makes one load several instructions, so their fate is shared. */
static bool is_usable(const wt_explain_request *request, const load_sites *sites, const load_site *entry)
{
    for (size_t i = 0; i < sites->count; i++) {
        const load_site *other = &sites->items[i];
        if (other->line == entry->line && read_alike(other, entry) && is_at_fault(request, other))
            return false;
    }
    return entry->has_values;
}

static void add_load(wt_loads *loads, wt_load load)
{
    for (size_t i = 0; i < loads->count; i++)
        if (strcmp(loads->items[i].condition, load.condition) == 0) return;
    loads->items[loads->count++] = load;
}

bool wt_find_loads(const wt_explain_request *request, const wt_threads *threads, wt_loads *loads,
                   wt_error *error)
{
    loads->count = 0;
    if (request->trace->contents->process.values == WT_VALUES_NONE) return true;
    wt_predicate *is_load = wt_predicate_parse("load", error);
    if (!is_load) return false;
    wt_search search = wt_explain_search(request, is_load);
    search.within = threads;
    search.by_event = true;
    load_sites sites = {0};
    wt_consumer consumer = {&sites, sizeof sites, take, merge, NULL, free_sites};
    bool ok = wt_search_run(&search, &consumer, error);

    if (sites.count) qsort(sites.items, sites.count, sizeof *sites.items, by_sequence);
    for (size_t i = 0; ok && i < sites.count && loads->count < WT_MAX_LOADS; i++)
        if (is_usable(request, &sites, &sites.items[i]))
            add_load(loads,
                     name_load(wt_trace_launch(request->trace, request->launch), &sites, &sites.items[i]));
    free_sites(NULL, &sites);
    wt_predicate_free(is_load);
    return ok;
}
