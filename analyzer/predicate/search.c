/* Drives a search through the model's scan.
 *
 * Most programs take one pass, and keep only the blocks that are under way. One in which an aggregate needs
 * another's result keeps its launch's blocks between passes, so launches are searched a few at a time. */
#include "analyzer/predicate/search.h"

#include <stdalign.h>
#include <stdlib.h>

#include "analyzer/predicate/block.h"

/* A group of launches ends at any of these. */
enum { GROUP_LAUNCHES = 1024, GROUP_KEPT_THREADS = 1 << 20, GROUP_TERMS = 1 << 18 };

typedef struct {
    wt_program program;
    bool is_wanted;
    /* Maps of blocks by number: those that this pass reads, and those that it has made. */
    wt_map kept, made;
} launch_search;

typedef struct {
    const wt_search *search;
    const wt_consumer *consumer;
    wt_opcodes opcodes;
    atomic_size_t state_bytes;
    launch_search *launches; /* the group */
    size_t first_launch;     /* an index */
    size_t launch_count;
    unsigned passes_left; /* with this one; each launch starts so late that all end together */
} searcher;

typedef struct {
    wt_map blocks;
    wt_lanes *columns;
    wt_site_memo *memo;
    WT_ARRAY(wt_site_worth) site_worths;
    alignas(max_align_t) char consumer_strand[];
} strand_state;

static launch_search *search_of(const searcher *s, const wt_launch *launch)
{
    return &s->launches[launch->index - s->first_launch];
}

static wt_block *as_block(uint64_t value)
{
    return (wt_block *)(uintptr_t)value;
}

static void free_blocks(wt_map *blocks)
{
    for (wt_map_entry *entry = NULL; (entry = wt_map_next(blocks, entry));)
        wt_block_free(as_block(entry->value));
    wt_map_free(blocks);
    *blocks = (wt_map){0};
}

static bool wants_launch(void *context, const wt_launch *launch)
{
    const searcher *s = context;
    return s->passes_left <= search_of(s, launch)->program.passes;
}

static bool wants_chunk(void *context, const wt_launch *launch, const wt_chunk *chunk)
{
    const launch_search *here = search_of(context, launch);
    return here->is_wanted && wt_program_wants_chunk(&here->program, chunk);
}

static wt_pass begin_pass(searcher *s, strand_state *strand, const wt_launch *launch)
{
    const wt_program *program = &search_of(s, launch)->program;
    return (wt_pass){
        .at = {.program = program, .opcodes = &s->opcodes, .memo = strand->memo},
        .pass = program->passes - s->passes_left,
        .search = s->search,
        .consumer = s->consumer,
        .consumer_strand = strand->consumer_strand,
        .columns = strand->columns,
        .site_worths = strand->site_worths.items,
    };
}

/* Takes a block out of the strand's, or out of those that the last pass left; or else starts it. */
static wt_block *take_block(launch_search *here, strand_state *strand, uint64_t number)
{
    wt_block *block = strand->blocks.count ? wt_map_pointer(&strand->blocks, number) : NULL;
    if (block) {
        wt_map_remove(&strand->blocks, number);
        return block;
    }
    uint64_t *kept = here->kept.count ? wt_map_find(&here->kept, number) : NULL;
    if (kept) block = as_block(__atomic_exchange_n(kept, 0, __ATOMIC_RELAXED));
    return block ? block : wt_block_new(&here->program, number);
}

static bool read_run(searcher *s, strand_state *strand, wt_pass *pass, const wt_run *run, wt_error *error)
{
    wt_block *block = take_block(search_of(s, pass->at.program->launch), strand, run->block);
    if (!block) return wt_fail_memory(error);
    bool ok = wt_block_read(block, pass, run, error);
    if (run->ends_block && wt_pass_is_last(pass)) {
        ok = ok && wt_block_finish(block, pass, error);
    } else {
        ok = ok && wt_block_keep(block, &s->state_bytes, error) &&
             (wt_map_set(&strand->blocks, run->block, (uintptr_t)block) || wt_fail_memory(error));
        if (ok) return true;
    }
    wt_block_free(block);
    return ok;
}

static bool visit(void *context, void *state, const wt_view *view, wt_error *error)
{
    strand_state *strand = state;
    launch_search *here = search_of(context, view->launch);
    free(strand->memo);
    strand->memo = calloc(1, sizeof *strand->memo);
    if (!strand->columns) strand->columns = calloc(here->program.columns.count + 1, sizeof *strand->columns);
    if (!strand->memo || !strand->columns ||
        !wt_array_reserve(&strand->site_worths, view->batch->sites.count))
        return wt_fail_memory(error);
    for (size_t i = 0; i < view->batch->sites.count; i++)
        strand->site_worths.items[i] =
            wt_program_site_worth(&here->program, view->chunk, &view->batch->sites.items[i]);

    wt_pass pass = begin_pass(context, strand, view->launch);
    pass.at.view = view;
    for (size_t i = 0; i < view->batch->runs.count; i++)
        if (!read_run(context, strand, &pass, &view->batch->runs.items[i], error)) return false;
    return true;
}

/* Blocks are left over where the launch was cut short, or their last chunk was passed over. */
static bool end_strand(void *context, void *state, const wt_launch *launch, wt_error *error)
{
    strand_state *strand = state;
    wt_pass pass = begin_pass(context, strand, launch);
    if (!wt_pass_is_last(&pass)) return true;
    for (wt_map_entry *entry = NULL; (entry = wt_map_next(&strand->blocks, entry));)
        if (!wt_block_finish(as_block(entry->value), &pass, error)) return false;
    free_blocks(&strand->blocks);
    return true;
}

static bool merge(void *context, void *state, const wt_launch *launch, wt_error *error)
{
    searcher *s = context;
    strand_state *strand = state;
    for (wt_map_entry *entry = NULL; (entry = wt_map_next(&strand->blocks, entry));) {
        uint64_t *slot = wt_map_insert(&search_of(s, launch)->made, entry->key);
        if (!slot) return wt_fail_memory(error);
        wt_block_free(as_block(*slot)); /* only a damaged trace has a block in two strands */
        *slot = entry->value;
        entry->value = 0;
    }
    return s->passes_left > 1 || !s->consumer->merge ||
           s->consumer->merge(s->consumer->context, strand->consumer_strand, launch, error);
}

static bool end_launch(void *context, const wt_launch *launch, wt_error *error)
{
    searcher *s = context;
    launch_search *here = search_of(s, launch);
    free_blocks(&here->kept);
    here->kept = here->made;
    here->made = (wt_map){0};
    return s->passes_left > 1 || !s->consumer->end_launch ||
           s->consumer->end_launch(s->consumer->context, launch, error);
}

static void free_strand(void *context, void *state)
{
    const searcher *s = context;
    strand_state *strand = state;
    free_blocks(&strand->blocks);
    free(strand->columns);
    free(strand->site_worths.items);
    free(strand->memo);
    if (s->consumer->free_strand) s->consumer->free_strand(s->consumer->context, strand->consumer_strand);
}

/* A launch that is not selected keeps a zeroed program, of no passes. */
static bool bind_group(searcher *s, uint64_t end, wt_error *error)
{
    uint64_t kept_threads = 0, terms = 0;
    while (s->first_launch + s->launch_count < end && s->launch_count < GROUP_LAUNCHES &&
           kept_threads < GROUP_KEPT_THREADS && terms < GROUP_TERMS) {
        const wt_launch *launch = &s->search->trace->launches[s->first_launch + s->launch_count];
        launch_search *here = &s->launches[s->launch_count++];
        *here = (launch_search){0};
        if (!wt_selection_has(&s->search->scan.selection, launch)) continue;
        if (!wt_program_bind(&here->program, s->search, launch, error)) return false;
        here->is_wanted = wt_program_wants_launch(&here->program);
        if (!here->is_wanted) here->program.passes = 1;
        if (here->program.passes > 1) kept_threads += WT_MIN(launch->thread_count, GROUP_KEPT_THREADS);
        terms += here->program.terms.count;
        s->passes_left = WT_MAX(s->passes_left, here->program.passes);
    }
    return true;
}

static bool search_group(searcher *s, uint64_t end, wt_error *error)
{
    bool ok = bind_group(s, end, error);
    wt_visitor visitor = {
        .context = s,
        .strand_bytes = sizeof(strand_state) + s->consumer->strand_bytes,
        .wants_launch = wants_launch,
        .wants_chunk = wants_chunk,
        .visit = visit,
        .end_strand = end_strand,
        .merge = merge,
        .end_launch = end_launch,
        .free_strand = free_strand,
    };
    const wt_launch *group = &s->search->trace->launches[s->first_launch];
    wt_scan_options options = {
        .selection = {.has_launches = true,
                      .first_launch = group->number,
                      .last_launch = group[s->launch_count - 1].number},
        .threads = s->search->scan.threads,
    };
    for (; ok && s->passes_left > 0; s->passes_left--)
        ok = wt_scan(s->search->trace, &options, &visitor, 1, error);

    for (size_t i = 0; i < s->launch_count; i++) {
        wt_program_free(&s->launches[i].program);
        free_blocks(&s->launches[i].kept);
        free_blocks(&s->launches[i].made);
    }
    s->first_launch += s->launch_count;
    s->launch_count = 0;
    return ok;
}

bool wt_search_run(const wt_search *search, const wt_consumer *consumer, wt_error *error)
{
    if (!wt_search_check(search, error)) return false;
    const wt_selection *selection = &search->scan.selection;
    searcher s = {.search = search, .consumer = consumer, .opcodes = WT_NO_OPCODES};
    size_t end;
    wt_selection_bounds(selection, search->trace, &s.first_launch, &end);
    s.launches = malloc(GROUP_LAUNCHES * sizeof *s.launches);
    bool ok = s.launches || wt_fail_memory(error);
    while (ok && s.first_launch < end)
        ok = search_group(&s, end, error);
    free(s.launches);
    wt_opcodes_free(&s.opcodes);
    return ok && (!s.opcodes.out_of_memory || wt_fail_memory(error));
}
