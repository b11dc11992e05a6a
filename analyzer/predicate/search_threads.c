/* A search's matches as sets of threads. */
#include "analyzer/predicate/search.h"

typedef struct {
    wt_threads threads;
    wt_threads_found *found;
    void *context;
} gatherer;

static bool take(void *context, void *strand, const wt_match *match, wt_error *error)
{
    (void)context;
    return wt_threads_add(strand, match->block, match->warp, match->mask) || wt_fail_memory(error);
}

static bool merge(void *context, void *strand, const wt_launch *launch, wt_error *error)
{
    (void)launch;
    gatherer *g = context;
    return wt_threads_add_all(&g->threads, strand) || wt_fail_memory(error);
}

static bool end_launch(void *context, const wt_launch *launch, wt_error *error)
{
    gatherer *g = context;
    wt_threads_seal(&g->threads);
    bool ok = g->threads.count == 0 || g->found(g->context, launch, &g->threads, error);
    wt_threads_free(&g->threads);
    return ok;
}

static void free_strand(void *context, void *strand)
{
    (void)context;
    wt_threads_free(strand);
}

bool wt_search_threads(const wt_search *search, wt_threads_found *found, void *context, wt_error *error)
{
    gatherer g = {.found = found, .context = context};
    wt_consumer consumer = {&g, sizeof(wt_threads), take, merge, end_launch, free_strand};
    bool ok = wt_search_run(search, &consumer, error);
    wt_threads_free(&g.threads);
    return ok;
}

typedef struct {
    uint64_t threads, launches;
    const wt_launch *latest; /* that has matches */
} counter;

static bool count_match(void *context, void *strand, const wt_match *match, wt_error *error)
{
    (void)context, (void)error;
    *(uint64_t *)strand += wt_lane_count(match->mask);
    return true;
}

static bool add_count(void *context, void *strand, const wt_launch *launch, wt_error *error)
{
    (void)error;
    counter *sum = context;
    uint64_t threads = *(uint64_t *)strand;
    if (threads) *sum = (counter){sum->threads + threads, sum->launches + (sum->latest != launch), launch};
    return true;
}

bool wt_search_count(const wt_search *search, uint64_t *threads, uint64_t *launches, wt_error *error)
{
    counter sum = {0};
    wt_consumer consumer = {&sum, sizeof(uint64_t), count_match, .merge = add_count};
    bool ok = wt_search_run(search, &consumer, error);
    *threads = sum.threads;
    *launches = sum.launches;
    return ok;
}

wt_search wt_search_narrowed(const wt_search *search, uint64_t launch)
{
    wt_search narrowed = *search;
    narrowed.scan.selection =
        (wt_selection){.has_launches = true, .first_launch = launch, .last_launch = launch};
    return narrowed;
}

static bool keep_threads(void *context, const wt_launch *launch, wt_threads *threads, wt_error *error)
{
    (void)launch;
    (void)error;
    *(wt_threads *)context = *threads;
    *threads = (wt_threads){0};
    return true;
}

bool wt_search_launch(const wt_search *search, uint64_t launch, wt_threads *threads, wt_error *error)
{
    wt_search narrowed = wt_search_narrowed(search, launch);
    return wt_search_threads(&narrowed, keep_threads, threads, error);
}
