/* Workers claim strands in order into a ring of jobs, read them without the lock, and retire finished jobs in
 * order. One worker at a time is the clerk, who makes the serial callbacks. It does so without the lock, so
 * that the others can go on claiming. */
#include "analyzer/model/scan.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "analyzer/model/classifier.h"
#include "analyzer/model/place.h"
#include "analyzer/model/progress.h"
#include "base/system.h"

enum {
    MAX_VISITORS = 64,
    MAX_WORKERS = 256,
    JOBS_PER_WORKER = 4,
    TINY_RECORDS = 256,        /* reading so few takes less time than waking a thread */
    RECORDS_PER_WORKER = 4096, /* and so many, about as long as starting one */
};

/* A bit for each visitor. */
typedef uint64_t visitor_set;

/* One strand; or nothing to read, for a launch without any. */
typedef struct {
    const wt_launch *launch;
    size_t strand;
    visitor_set visitors;
    char *states;
    bool is_tiny, done, failed;
    pthread_cond_t turn; /* its launch has been opened */
    wt_error error;
} job;

typedef struct {
    const wt_trace *trace;
    const wt_selection *selection;
    const wt_visitor *visitors;
    size_t visitor_count;
    visitor_set ordered, outlined;
    size_t state_offsets[MAX_VISITORS], state_bytes;

    pthread_mutex_t lock;
    pthread_cond_t claimable;
    bool has_clerk;
    bool is_thrifty; /* with threads, as no number of them was asked for */
    job *jobs;
    size_t job_capacity, claimed, retired;
    size_t next_launch, launch_end, next_strand;
    visitor_set next_visitors;
    const wt_launch *open_launch; /* the one that visitors in launch order have begun */
    atomic_bool failed;
    wt_error *error;
    wt_progress *progress; /* or NULL */
} scan;

typedef struct {
    scan *scan;
    unsigned index;
    pthread_t thread;
    wt_decoder *decoder;
    wt_classifier *classifier;
    wt_batch batch;
    wt_outline outline;
    WT_ARRAY(const wt_instruction *) instructions;
} worker;

#define EACH_VISITOR(index, set)                                                                             \
    for (visitor_set left = (set), index; /* NOLINT(bugprone-macro-parentheses): a name */                   \
         left && ((index) = (visitor_set)__builtin_ctzll(left), true); left &= left - 1)

static void *state_of(const scan *shared, const job *work, size_t visitor)
{
    return work->states + shared->state_offsets[visitor];
}

static job *job_at(const scan *shared, size_t number)
{
    return &shared->jobs[number % shared->job_capacity];
}

static uint64_t strand_records(const wt_trace *trace, const wt_launch *launch, size_t strand)
{
    uint64_t records = 0;
    for (size_t i = 0; strand < launch->strand_count && i < launch->strands[strand].chunk_count; i++)
        records += trace->contents->chunks[launch->strands[strand].chunks[i]].records;
    return records;
}

static visitor_set who_wants_launch(const scan *shared, const wt_launch *launch)
{
    if (!wt_selection_has(shared->selection, launch)) return 0;
    visitor_set visitors = 0;
    for (size_t i = 0; i < shared->visitor_count; i++) {
        const wt_visitor *visitor = &shared->visitors[i];
        if (!visitor->wants_launch || visitor->wants_launch(visitor->context, launch))
            visitors |= (visitor_set)1 << i;
    }
    return visitors;
}

/* Passes over launches that nobody wants. */
static void find_launch(scan *shared)
{
    for (; shared->next_launch < shared->launch_end; shared->next_launch++) {
        const wt_launch *launch = &shared->trace->launches[shared->next_launch];
        shared->next_visitors = who_wants_launch(shared, launch);
        if (shared->next_visitors) return;
        wt_progress_pass_launch(shared->progress, shared->trace, launch);
    }
}

static bool is_over(const scan *shared)
{
    return shared->failed || shared->next_launch >= shared->launch_end;
}

static bool next_is_tiny(const scan *shared)
{
    return shared->is_thrifty && strand_records(shared->trace, &shared->trace->launches[shared->next_launch],
                                                shared->next_strand) <= TINY_RECORDS;
}

/* Tiny jobs in a row are left to the worker that has the first. */
static bool must_wait(const scan *shared)
{
    if (is_over(shared) || shared->claimed == shared->retired) return false;
    return shared->claimed - shared->retired == shared->job_capacity ||
           (job_at(shared, shared->retired)->is_tiny && next_is_tiny(shared));
}

/* NULL when there is no more to do. Each worker that need not wait wakes the next. */
static job *claim(scan *shared)
{
    while (must_wait(shared))
        pthread_cond_wait(&shared->claimable, &shared->lock);
    job *work = is_over(shared) ? NULL : job_at(shared, shared->claimed++);
    if (work) {
        work->launch = &shared->trace->launches[shared->next_launch];
        work->is_tiny = next_is_tiny(shared);
        work->strand = shared->next_strand++;
        work->visitors = shared->next_visitors;
        work->done = false;
        if (shared->next_strand >= work->launch->strand_count) {
            shared->next_strand = 0;
            shared->next_launch++;
            find_launch(shared);
        }
    }
    if (!must_wait(shared)) pthread_cond_signal(&shared->claimable);
    return work;
}

static void begin_launch(scan *shared, const job *work)
{
    EACH_VISITOR (i, work->visitors) {
        const wt_visitor *visitor = &shared->visitors[i];
        if (!shared->failed && visitor->begin_launch &&
            !visitor->begin_launch(visitor->context, work->launch, shared->error))
            shared->failed = true;
    }
}

static void retire(scan *shared, job *work)
{
    const wt_launch *launch = work->launch;
    if (work->failed && !shared->failed) {
        shared->failed = true;
        if (shared->error) *shared->error = work->error;
    }
    EACH_VISITOR (i, launch->strand_count ? work->visitors : 0) {
        const wt_visitor *visitor = &shared->visitors[i];
        void *state = state_of(shared, work, i);
        if (!shared->failed && visitor->merge &&
            !visitor->merge(visitor->context, state, launch, shared->error))
            shared->failed = true;
        if (visitor->free_strand) visitor->free_strand(visitor->context, state);
    }
    EACH_VISITOR (i, work->strand + 1 >= launch->strand_count ? work->visitors : 0) {
        const wt_visitor *visitor = &shared->visitors[i];
        if (!shared->failed && visitor->end_launch &&
            !visitor->end_launch(visitor->context, launch, shared->error))
            shared->failed = true;
    }
    memset(work->states, 0, shared->state_bytes);
}

/* Opens the oldest job's launch, and retires jobs, for as long as it can; unless another worker is at that.
 * The caller holds the lock. */
static void be_clerk(scan *shared)
{
    if (shared->has_clerk) return;
    shared->has_clerk = true;
    while (shared->retired < shared->claimed) {
        job *oldest = job_at(shared, shared->retired);
        bool opens = shared->open_launch != oldest->launch;
        if (!opens && !oldest->done) break;
        pthread_mutex_unlock(&shared->lock);
        if (opens)
            begin_launch(shared, oldest);
        else
            retire(shared, oldest);
        pthread_mutex_lock(&shared->lock);
        if (opens) {
            shared->open_launch = oldest->launch;
            for (size_t i = shared->retired;
                 i < shared->claimed && job_at(shared, i)->launch == oldest->launch; i++)
                pthread_cond_signal(&job_at(shared, i)->turn);
        } else if (++shared->retired < shared->claimed && !must_wait(shared)) {
            pthread_cond_signal(&shared->claimable);
        }
    }
    shared->has_clerk = false;
}

/* Waits until visitors in launch order may see the job. False if the scan has failed. */
static bool await_turn(scan *shared, job *work)
{
    pthread_mutex_lock(&shared->lock);
    while (shared->open_launch != work->launch)
        pthread_cond_wait(&work->turn, &shared->lock);
    pthread_mutex_unlock(&shared->lock);
    return !shared->failed;
}

static bool decode(worker *self, size_t chunk, wt_view *view, wt_error *error)
{
    const wt_trace *trace = self->scan->trace;
    if (!wt_reader_decode(trace->reader, self->decoder, chunk, &self->batch, error)) return false;
    size_t site_count = self->batch.sites.count;
    if (!wt_array_reserve(&self->instructions, site_count)) return wt_fail_memory(error);
    for (size_t i = 0; i < site_count; i++) {
        const wt_site *site = &self->batch.sites.items[i];
        self->instructions.items[i] = wt_instruction_at(trace, site->function, site->offset);
    }
    view->chunk = &trace->contents->chunks[chunk];
    view->instructions = self->instructions.items;
    return wt_classifier_begin(self->classifier, view) || wt_fail_memory(error);
}

static bool outline(worker *self, visitor_set visitors, wt_view *view, wt_error *error)
{
    view->outline = visitors & self->scan->outlined ? &self->outline : NULL;
    return !view->outline || wt_outline_batch(&self->outline, &self->batch, view->launch->block_threads) ||
           wt_fail_memory(error);
}

static bool visit(const scan *shared, job *work, visitor_set visitors, const wt_view *view)
{
    EACH_VISITOR (i, visitors) {
        const wt_visitor *visitor = &shared->visitors[i];
        if (!visitor->visit(visitor->context, state_of(shared, work, i), view, &work->error)) return false;
    }
    return true;
}

static visitor_set who_wants_chunk(const scan *shared, const job *work, const wt_chunk *chunk)
{
    visitor_set visitors = 0;
    EACH_VISITOR (i, work->visitors) {
        const wt_visitor *visitor = &shared->visitors[i];
        if (visitor->visit &&
            (!visitor->wants_chunk || visitor->wants_chunk(visitor->context, work->launch, chunk)))
            visitors |= (visitor_set)1 << i;
    }
    return visitors;
}

/* Decoding, and visitors that need no order, go ahead while an earlier launch is still being read: that is
 * what keeps all cores busy on many small launches. */
static bool read_strand(worker *self, job *work)
{
    scan *shared = self->scan;
    const wt_strand *strand = &work->launch->strands[work->strand];
    wt_view view = {shared->trace, work->launch, .batch = &self->batch, .worker = self->index,
                    .classifier = self->classifier};
    bool has_turn = !(work->visitors & shared->ordered);
    for (size_t i = 0; i < strand->chunk_count && !shared->failed; i++) {
        const wt_chunk *chunk = &shared->trace->contents->chunks[strand->chunks[i]];
        if (!wt_progress_advance(shared->progress, chunk->records, &work->error)) return false;
        visitor_set visitors = who_wants_chunk(shared, work, chunk);
        if (!visitors) continue;
        if (!decode(self, strand->chunks[i], &view, &work->error) ||
            !outline(self, visitors, &view, &work->error) ||
            !visit(shared, work, visitors & ~shared->ordered, &view))
            return false;
        if (!(visitors & shared->ordered)) continue;
        has_turn = has_turn || await_turn(shared, work);
        if (!has_turn || !visit(shared, work, visitors & shared->ordered, &view)) return false;
    }
    EACH_VISITOR (i, work->visitors) {
        const wt_visitor *visitor = &shared->visitors[i];
        if (!visitor->end_strand) continue;
        if (shared->failed || (visitor->in_launch_order && !has_turn && !await_turn(shared, work)))
            return false;
        if (!visitor->end_strand(visitor->context, state_of(shared, work, i), work->launch, &work->error))
            return false;
    }
    return true;
}

static void *work_until_done(void *argument)
{
    worker *self = argument;
    scan *shared = self->scan;
    wt_progress_watch(shared->progress);
    pthread_mutex_lock(&shared->lock);
    for (job *work; (work = claim(shared));) {
        if (work == job_at(shared, shared->retired)) be_clerk(shared);
        pthread_mutex_unlock(&shared->lock);
        bool ok = work->launch->strand_count == 0 || read_strand(self, work);
        pthread_mutex_lock(&shared->lock);
        work->failed = !ok;
        work->done = true;
        be_clerk(shared);
    }
    pthread_mutex_unlock(&shared->lock);
    return NULL;
}

/* A worker whose thread can't be started is done without. */
static bool run_workers(scan *shared, worker *workers, unsigned count)
{
    bool ok = true;
    for (unsigned i = 0; i < count; i++) {
        workers[i] = (worker){shared, i, .decoder = wt_decoder_new(), .classifier = wt_classifier_new()};
        ok = ok && workers[i].decoder && workers[i].classifier;
    }
    unsigned started = 1;
    while (ok && started < count &&
           pthread_create(&workers[started].thread, NULL, work_until_done, &workers[started]) == 0)
        started++;
    if (ok) work_until_done(&workers[0]);
    for (unsigned i = 0; i < count; i++) {
        if (i > 0 && i < started) pthread_join(workers[i].thread, NULL);
        wt_decoder_free(workers[i].decoder);
        wt_classifier_free(workers[i].classifier);
        wt_batch_free(&workers[i].batch);
        wt_outline_free(&workers[i].outline);
        free((void *)workers[i].instructions.items);
    }
    return ok;
}

unsigned wt_scan_workers(const wt_scan_options *options)
{
    unsigned count = options && options->threads ? options->threads : wt_core_count();
    return WT_MIN(count, MAX_WORKERS);
}

static unsigned useful_workers(const scan *shared, unsigned most)
{
    uint64_t strands = 0, records = 0, useful = 0;
    for (size_t i = shared->next_launch; i < shared->launch_end && useful < most; i++) {
        const wt_launch *launch = &shared->trace->launches[i];
        for (size_t strand = 0; strand < launch->strand_count; strand++, strands++)
            records += strand_records(shared->trace, launch, strand);
        useful = shared->is_thrifty ? WT_MIN(strands, records / RECORDS_PER_WORKER + 1) : strands;
    }
    return (unsigned)WT_MAX(WT_MIN(useful, most), 1);
}

bool wt_scan(const wt_trace *trace, const wt_scan_options *options, const wt_visitor *visitors,
             size_t visitor_count, wt_error *error)
{
    if (visitor_count > MAX_VISITORS) return wt_fail(error, "a scan takes at most %d visitors", MAX_VISITORS);
    scan shared = {
        trace,          options ? &options->selection : NULL, visitors,
        visitor_count,  .lock = PTHREAD_MUTEX_INITIALIZER,    .claimable = PTHREAD_COND_INITIALIZER,
        .error = error, .progress = wt_progress_watched()};
    shared.is_thrifty = !options || !options->threads;
    wt_selection_bounds(shared.selection, trace, &shared.next_launch, &shared.launch_end);
    wt_progress_expect(shared.progress, trace, shared.next_launch, shared.launch_end);
    /* Each state has cache lines of its own, since different threads write neighbouring ones. */
    enum { STATE_ALIGNMENT = 64 };
    for (size_t i = 0; i < visitor_count; i++) {
        shared.ordered |= (visitor_set)visitors[i].in_launch_order << i;
        shared.outlined |= (visitor_set)visitors[i].needs_outline << i;
        shared.state_offsets[i] = shared.state_bytes;
        shared.state_bytes += (visitors[i].strand_bytes / STATE_ALIGNMENT + 1) * STATE_ALIGNMENT;
    }
    find_launch(&shared);
    unsigned worker_count = useful_workers(&shared, wt_scan_workers(options));

    shared.job_capacity = (size_t)worker_count * JOBS_PER_WORKER;
    shared.jobs = calloc(shared.job_capacity, sizeof *shared.jobs);
    char *states = aligned_alloc(STATE_ALIGNMENT, shared.job_capacity * shared.state_bytes + STATE_ALIGNMENT);
    worker *workers = calloc(worker_count, sizeof *workers);
    bool ok = shared.jobs && states && workers;
    for (size_t i = 0; ok && i < shared.job_capacity; i++)
        shared.jobs[i] = (job){.states = memset(states + i * shared.state_bytes, 0, shared.state_bytes),
                               .turn = PTHREAD_COND_INITIALIZER};
    ok = (ok && run_workers(&shared, workers, worker_count)) || wt_fail_memory(error);
    free(workers);
    free(states);
    free(shared.jobs);
    return ok && !shared.failed;
}

bool wt_scan_launch(const wt_trace *trace, uint64_t launch, unsigned threads, const wt_visitor *visitor,
                    wt_error *error)
{
    wt_scan_options options = {{.has_launches = true, .first_launch = launch, .last_launch = launch},
                               threads};
    return wt_scan(trace, &options, visitor, 1, error);
}
