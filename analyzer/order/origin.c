#include "analyzer/order/origin.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_SHARED_BYTES = 1 << 18, /* above that of any GPU's block */
    FENCE_DISTANCE = 64,        /* in instructions */
};

static uint64_t key_of(const wt_site *site)
{
    uint64_t what =
        (uint64_t)site->size_bytes << 32 | (uint32_t)site->flags << 16 | site->kind << 8 | site->space;
    return wt_hash_mix(wt_hash_mix(wt_hash_mix(0, wt_site_key(site)), what), site->unused_bytes);
}

static const wt_source *innermost_source(const wt_view *view, const wt_origin *origin)
{
    const wt_contents *contents = view->trace->contents;
    if (!origin->instruction || origin->instruction->location == WT_NONE) return NULL;
    uint32_t source = contents->code[origin->site.function].locations[origin->instruction->location].source;
    return source < contents->source_count ? &contents->sources[source] : NULL;
}

static uint32_t sure_bytes(const wt_launch *launch, const wt_origin *origin)
{
    const wt_site *site = &origin->site;
    /* The bytes of a warpgroup's operand are known only roughly. */
    if (!wt_site_is_access(site) || site->flags & (WT_WITHHELD | WT_WARPGROUP)) return 0;
    /* Only a bulk copy is wider than a vector, and one of its ends is in shared memory. */
    uint64_t widest = site->flags & WT_BULK ? WT_MIN(wt_launch_shared_end(launch), MAX_SHARED_BYTES) : 0;
    if (site->size_bytes > WT_MAX(widest, WT_MAX_VALUE_BYTES)) return 0;
    bool may_stop_short = site->kind == WT_LOAD && site->flags & WT_ASYNC &&
                          (!origin->instruction || strstr(origin->instruction->text, "ZFILL"));
    return WT_MIN(site->size_bytes, may_stop_short ? 1 : UINT32_MAX);
}

static bool is_strong(const wt_launch *launch, const wt_origin *origin, const wt_source *source)
{
    if (origin->site.kind == WT_ATOMIC) return true;
    if (origin->site.flags & (WT_ASYNC | WT_BULK)) return false;
    if (origin->site.space == WT_GLOBAL)
        return origin->instruction ? origin->instruction->scope != WT_SCOPE_NONE : launch->has_code;
    /* In shared memory a plain, a volatile and an atomic load are one instruction, and likewise the stores.
     */
    return source && source->is_library && strstr(source->path, "atomic");
}

static bool ends_with_zero_register(const char *text)
{
    const char *comma = strrchr(text, ',');
    return comma && strstr(comma, "RZ");
}

/* A call counts as a fence too, which would make a flag of nearly every store in a debug build. */
static bool follows_fence_instruction(const wt_view *view, const wt_origin *origin)
{
    const wt_instruction *first = view->trace->contents->code[origin->site.function].instructions;
    for (ptrdiff_t back = 1; back <= FENCE_DISTANCE && back <= origin->instruction - first; back++)
        if (strstr(origin->instruction[-back].text, "MEMBAR")) return true;
    return false;
}

/* A cluster's scope is taken to hold every block, which excuses a few programs that it should not. */
static uint8_t effective_scope(const wt_launch *launch, uint8_t scope)
{
    if (scope != WT_SCOPE_CLUSTER) return scope;
    return launch->event->launch.cluster[0] ? WT_SCOPE_GPU : WT_SCOPE_BLOCK;
}

wt_origin wt_origin_of(const wt_view *view, uint32_t site)
{
    const wt_instruction *instruction = view->instructions[site];
    wt_origin origin = {.site = view->batch->sites.items[site], .instruction = instruction, .is_wide = true};
    const wt_source *source = innermost_source(view, &origin);
    bool strong = wt_site_is_access(&origin.site) && is_strong(view->launch, &origin, source);
    bool reads = origin.site.kind == WT_LOAD;
    origin.key = key_of(&origin.site);
    origin.size_bytes = sure_bytes(view->launch, &origin);
    origin.use =
        strong ? (reads ? WT_STRONG_READ : WT_STRONG_WRITE) : (reads ? WT_PLAIN_READ : WT_PLAIN_WRITE);
    origin.is_users = source && !source->is_library;
    origin.observes = strong && origin.site.kind != WT_STORE && !(origin.site.flags & WT_BULK);
    if (!instruction) {
        origin.fence_before = origin.fence_after = strong ? WT_SCOPE_SYSTEM : WT_SCOPE_NONE;
        return origin;
    }
    origin.is_wide =
        origin.site.space != WT_GLOBAL || effective_scope(view->launch, instruction->scope) != WT_SCOPE_BLOCK;
    origin.fence_before = effective_scope(view->launch, instruction->fence_before);
    origin.fence_after = effective_scope(view->launch, instruction->fence_after);
    /* This stands for an acquire within the block, which a replay grants anyway; it releases nothing. */
    if (strong && origin.fence_after == WT_SCOPE_BLOCK) origin.fence_after = WT_SCOPE_NONE;
    origin.observes &= !(instruction->flags & WT_RESULT_UNUSED);
    if (origin.site.kind == WT_STORE && !(origin.site.flags & (WT_ASYNC | WT_BULK))) {
        origin.may_signal =
            origin.site.space != WT_GLOBAL && origin.fence_before && follows_fence_instruction(view, &origin);
        origin.stores_zero = ends_with_zero_register(instruction->text);
        origin.stores_constant = origin.stores_zero || instruction->flags & WT_STORES_CONSTANT;
    }
    return origin;
}

static const wt_origin *intern(wt_origins *origins, const wt_view *view, uint32_t site)
{
    uint64_t *number = wt_map_insert(&origins->index, key_of(&view->batch->sites.items[site]));
    if (!number) return NULL;
    if (!*number) {
        wt_origin *origin = wt_array_reserve(&origins->all, 1) ? malloc(sizeof *origin) : NULL;
        if (!origin) return NULL;
        *origin = wt_origin_of(view, site);
        origins->all.items[origins->all.count++] = origin;
        *number = origins->all.count;
    }
    return origins->all.items[*number - 1];
}

bool wt_origins_read(wt_origins *origins, const wt_view *view)
{
    origins->by_site.count = 0;
    for (uint32_t site = 0; site < view->batch->sites.count; site++) {
        const wt_origin *origin = intern(origins, view, site);
        if (!origin || !wt_array_push(&origins->by_site, origin)) return false;
    }
    return true;
}

void wt_origins_free(wt_origins *origins)
{
    for (size_t i = 0; i < origins->all.count; i++)
        free(origins->all.items[i]);
    free(origins->all.items);
    free(origins->by_site.items);
    wt_map_free(&origins->index);
    *origins = (wt_origins){0};
}
