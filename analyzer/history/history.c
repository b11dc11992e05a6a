/* Puts a history's entries in order, and says where that order is not known. */
#include <inttypes.h>
#include <stdlib.h>

#include "analyzer/history/entries.h"

/* Blocks that synchronise interleave by the GPU's clock; each keeps its own order. */
static int compare_entries(const void *left, const void *right)
{
    const wt_history_entry *a = left, *b = right;
    const uint64_t keys[][2] = {
        {a->position, b->position},           {a->time_ns, b->time_ns},
        {a->thread.block, b->thread.block},   {a->sequence, b->sequence},
        {a->thread.thread, b->thread.thread}, {a->kind, b->kind},
    };
    for (size_t i = 0; i < WT_COUNT(keys); i++)
        if (keys[i][0] != keys[i][1]) return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

static void keep_earliest(wt_history *history)
{
    if (!history->entries.count) return;
    qsort(history->entries.items, history->entries.count, sizeof(wt_history_entry), compare_entries);
    history->entries.count = WT_MIN(history->entries.count, history->request.limit);
}

bool wt_history_add(wt_history *history, const wt_history_entry *entry)
{
    if (history->entries.count / 2 > history->request.limit) keep_earliest(history);
    history->total++;
    return wt_array_push(&history->entries, *entry);
}

static bool writes(const wt_history_entry *entry)
{
    return wt_site_writes(&entry->action.site);
}

static bool in_known_order(const wt_history_entry *earlier, const wt_history_entry *later)
{
    if (earlier->timed && later->timed && earlier->time_ns < later->time_ns) return true;
    if (earlier->thread.block != later->thread.block) return false;
    if (earlier->epoch < later->epoch) return true;
    return earlier->thread.thread == later->thread.thread && earlier->lanes == 1 && later->lanes == 1;
}

static bool share_bytes(const wt_history_entry *a, const wt_history_entry *b)
{
    if (a->action.site.space != b->action.site.space) return true;
    return a->action.address - b->action.address < b->action.site.size_bytes ||
           b->action.address - a->action.address < a->action.site.size_bytes;
}

/* Holds a read against the write before it, and a write against that and the reads between. */
static void mark_unordered(wt_history *history)
{
    wt_history_entry *entries = history->entries.items;
    size_t start = 0; /* the launch's latest write, or else its first entry */
    for (size_t i = 1; i < history->entries.count; i++) {
        wt_history_entry *entry = &entries[i];
        if (entry->kind != WT_ENTRY_THREAD || entries[start].kind != WT_ENTRY_THREAD ||
            entry->launch != entries[start].launch)
            start = i;
        size_t end = writes(entry) ? i : WT_MIN(i, start + writes(&entries[start]));
        for (size_t k = start; k < end; k++)
            entry->unordered |= share_bytes(&entries[k], entry) && !in_known_order(&entries[k], entry);
        if (writes(entry)) start = i;
    }
}

static void find_caveats(wt_history *history)
{
    uint64_t stream = 0;
    for (size_t i = 0; i < history->entries.count; i++) {
        const wt_history_entry *entry = &history->entries.items[i];
        uint8_t kind = entry->action.site.kind;
        history->has_unordered |= entry->unordered;
        history->lacks_values |= (kind == WT_LOAD || kind == WT_STORE) && !entry->action.value_bytes &&
                                 history->trace->contents->process.values != WT_VALUES_ALL;
        if (!entry->host->stream || !history->request.has_address) continue;
        history->several_streams |= stream && stream != entry->host->stream;
        stream = entry->host->stream;
    }
}

static bool check_threads_exist(const wt_trace *trace, const wt_history_request *request, wt_error *error)
{
    bool needs_block =
        request->address.space == WT_SHARED && !request->block.count && !request->thread.thread.count;
    const wt_launch *last = NULL;
    bool exists = !request->block.count && !request->thread.thread.count;
    for (size_t i = 0; i < trace->launch_count; i++) {
        if (!wt_selection_has(&request->selection, &trace->launches[i])) continue;
        last = &trace->launches[i];
        if (needs_block && last->block_count > 1)
            return wt_fail(error, "each block has its own shared memory: say which with --block");
        uint64_t block;
        wt_thread thread;
        exists |= (!request->block.count || wt_index_resolve(&request->block, last->grid, &block)) &&
                  (!request->thread.thread.count || wt_thread_name_resolve(&request->thread, last, &thread));
    }
    if (exists) return true;
    if (!last) return wt_fail(error, "%s holds no launch", trace->path);
    return wt_fail(error, "no such %s: launch %" PRIu64 " has (%u,%u,%u) blocks of (%u,%u,%u) threads",
                   request->thread.thread.count ? "thread" : "block", last->number, last->grid[0],
                   last->grid[1], last->grid[2], last->block[0], last->block[1], last->block[2]);
}

bool wt_history_find(const wt_trace *trace, const wt_history_request *request, wt_history *history,
                     wt_error *error)
{
    *history = (wt_history){.trace = trace, .request = *request};
    if (!wt_selection_check(&request->selection, trace, error) ||
        !check_threads_exist(trace, request, error) || !wt_history_add_threads(history, error) ||
        !wt_history_add_host(history, error))
        return false;
    keep_earliest(history);
    if (request->has_address) mark_unordered(history);
    find_caveats(history);
    return true;
}

void wt_history_free(wt_history *history)
{
    free(history->entries.items);
    *history = (wt_history){0};
}
