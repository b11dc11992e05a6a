#include "collector/symbols/symbolizer.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

#include "base/array.h"
#include "base/system.h"
#include "collector/symbols/disassembler.h"
#include "collector/symbols/frames.h"
#include "collector/symbols/names.h"
#include "collector/symbols/nvdisasm.h"

enum { MAX_DISASSEMBLY_THREADS = 16, MAX_BATCH_CODE_BYTES = 512 << 10 };

/* Work waits this long, unless the symbolizer is closing. Functions that run close together then share a run
 * of nvdisasm, and a launch's kernel is known by the time that its stack is named. */
static const uint64_t gathering_ns = 100 * WT_MILLISECOND_NS;

/* Of all symbolizers together. */
static atomic_size_t queued_functions, closing_symbolizers;

typedef struct job {
    struct job *next;
    uint64_t due_ns;
    wt_function_batch batch; /* holds a reference to its cubin */
    size_t code_bytes;
    wt_stack stack; /* owns its frames and their strings */
} job;

typedef struct {
    wt_symbolizer *owner;
    void (*run)(wt_symbolizer *symbolizer, const job *work);
    job *first, *last;
} job_queue;

struct wt_symbolizer {
    wt_writer *writer;
    wt_code_watcher *watcher; /* or NULL */
    void *watcher_context;
    wt_disassembler *disassembler;
    wt_frame_namer *namer; /* the one thread that names stacks has it to itself */
    pthread_t threads[MAX_DISASSEMBLY_THREADS + 1];
    size_t thread_count;
    pthread_mutex_t lock; /* guards the rest; the writer's lock may be taken inside it */
    pthread_cond_t changed;
    job_queue functions, stacks;
    wt_map function_ids; /* by a hash of the cubin and the index */
    wt_map queued_ids;   /* the functions whose code has been asked for */
    wt_map kernel_names; /* hashes of whole names, and of their identifiers */
    bool is_closing;
};

static void free_job(job *work)
{
    if (!work) return;
    for (size_t i = 0; i < work->stack.frame_count; i++) {
        free((void *)work->stack.frames[i].object);
        free((void *)work->stack.frames[i].function);
        free((void *)work->stack.frames[i].file);
    }
    free((void *)work->stack.frames);
    wt_cubin_release(work->batch.cubin);
    free(work);
}

static void enqueue(job_queue *queue, job *work)
{
    work->due_ns = wt_now_ns() + gathering_ns;
    *(queue->first ? &queue->last->next : &queue->first) = work;
    queue->last = work;
    pthread_cond_broadcast(&queue->owner->changed);
}

/* NULL once the symbolizer is closing and the queue is empty. */
static job *await_job(job_queue *queue)
{
    wt_symbolizer *symbolizer = queue->owner;
    pthread_mutex_lock(&symbolizer->lock);
    while (!symbolizer->is_closing && (!queue->first || queue->first->due_ns > wt_now_ns())) {
        if (queue->first) {
            uint64_t due_ns = queue->first->due_ns;
            const struct timespec due = {(time_t)(due_ns / WT_SECOND_NS), (long)(due_ns % WT_SECOND_NS)};
            pthread_cond_clockwait(&symbolizer->changed, &symbolizer->lock, CLOCK_MONOTONIC, &due);
        } else {
            pthread_cond_wait(&symbolizer->changed, &symbolizer->lock);
        }
    }
    job *work = queue->first;
    if (work) queue->first = work->next;
    pthread_mutex_unlock(&symbolizer->lock);
    return work;
}

static void *serve_queue(void *argument)
{
    job_queue *queue = argument;
    for (job *work; (work = await_job(queue)); free_job(work))
        queue->run(queue->owner, work);
    return NULL;
}

static void disassemble_batch(wt_symbolizer *symbolizer, const job *work)
{
    wt_disassembler_run(symbolizer->disassembler, &work->batch);
    queued_functions -= work->batch.count;
    for (size_t i = 0; symbolizer->watcher && i < work->batch.count; i++)
        symbolizer->watcher(symbolizer->watcher_context, work->batch.ids[i], false);
}

/* Of "scale" in "void app::scale<3>(float*)". */
static uint64_t hash_identifier(const char *name)
{
    static const char anonymous[] = "(anonymous namespace)";
    const char *end = name + strcspn(name, "<(");
    while (wt_starts_with(end, anonymous))
        end += 1 + strcspn(end + 1, "<(");
    const char *start = end;
    while (start > name && start[-1] != ' ' && start[-1] != ':')
        start--;
    return wt_hash_bytes(0, start, (size_t)(end - start));
}

/* On the host a kernel's name belongs to a function that the compiler makes to launch it. Where that is
 * inlined, debug information may give only its identifier, which counts if the frame calls a launch stub. */
static void mark_launch_glue(wt_symbolizer *symbolizer, wt_frame *frames, size_t count)
{
    pthread_mutex_lock(&symbolizer->lock);
    for (size_t i = 0; i < count; i++) {
        const char *name = frames[i].function;
        bool calls_stub = i > 0 && strstr(frames[i - 1].function, "__device_stub_") && !strchr(name, '(');
        uint64_t hash = calls_stub ? hash_identifier(name) : wt_hash_text(0, name);
        if (*frames[i].object && wt_map_find(&symbolizer->kernel_names, hash)) frames[i].is_library = true;
    }
    pthread_mutex_unlock(&symbolizer->lock);
}

static bool note_kernel(wt_symbolizer *symbolizer, const char *name)
{
    return wt_map_insert(&symbolizer->kernel_names, wt_hash_text(0, name)) &&
           wt_map_insert(&symbolizer->kernel_names, hash_identifier(name));
}

/* If memory runs out, the bare stack stands. */
static void name_stack(wt_symbolizer *symbolizer, const job *work)
{
    WT_ARRAY(wt_frame) frames = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < work->stack.frame_count; i++) {
        const wt_frame *named = &work->stack.frames[i];
        size_t count = 1;
        if (*named->object) named = wt_name_frame(symbolizer->namer, named->object, named->offset, &count);
        ok = named != NULL;
        for (size_t j = 0; ok && j < count; j++)
            ok = wt_array_push(&frames, named[j]);
    }
    mark_launch_glue(symbolizer, frames.items, frames.count);
    if (ok)
        wt_writer_add_stack(symbolizer->writer, &(wt_stack){work->stack.id, frames.items, frames.count},
                            NULL);
    free(frames.items);
}

/* Returns 0 or an errno. The threads take no signals. */
static int start_threads(wt_symbolizer *symbolizer)
{
    size_t wanted = 1 + WT_MIN(wt_core_count(), MAX_DISASSEMBLY_THREADS);
    sigset_t all, previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    int problem = 0;
    while (!problem && symbolizer->thread_count < wanted) {
        job_queue *queue = symbolizer->thread_count ? &symbolizer->functions : &symbolizer->stacks;
        problem = pthread_create(&symbolizer->threads[symbolizer->thread_count], NULL, serve_queue, queue);
        symbolizer->thread_count += !problem;
    }
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return problem;
}

wt_symbolizer *wt_symbolizer_open(wt_writer *writer, wt_error *error)
{
    wt_symbolizer *symbolizer = malloc(sizeof *symbolizer);
    if (!symbolizer) {
        (void)wt_fail_memory(error);
        return NULL;
    }
    *symbolizer = (wt_symbolizer){
        .writer = writer,
        .disassembler = wt_disassembler_open(writer),
        .namer = wt_frame_namer_new(),
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .changed = PTHREAD_COND_INITIALIZER,
        .functions = {.owner = symbolizer, .run = disassemble_batch},
        .stacks = {.owner = symbolizer, .run = name_stack},
    };
    int problem = symbolizer->disassembler && symbolizer->namer ? start_threads(symbolizer) : ENOMEM;
    if (!problem) return symbolizer;
    wt_error_set(error, "cannot start naming functions: %s", strerror(problem));
    wt_symbolizer_close(symbolizer);
    return NULL;
}

void wt_symbolizer_watch(wt_symbolizer *symbolizer, wt_code_watcher *watcher, void *context)
{
    symbolizer->watcher = watcher;
    symbolizer->watcher_context = context;
}

static bool queue_function(wt_symbolizer *symbolizer, wt_cubin *cubin, size_t index, uint32_t id)
{
    if (wt_map_find(&symbolizer->queued_ids, id)) return true;
    if (!wt_map_insert(&symbolizer->queued_ids, id)) return false;
    size_t count;
    const wt_function *function = &wt_cubin_functions(cubin, &count)[index].function;
    job *work = symbolizer->functions.first;
    while (work && (work->batch.cubin != cubin || work->batch.count == WT_MAX_BATCH_FUNCTIONS ||
                    work->code_bytes + function->code_bytes > MAX_BATCH_CODE_BYTES))
        work = work->next;
    if (!work) {
        if (!(work = calloc(1, sizeof *work))) return false;
        work->batch.cubin = wt_cubin_keep(cubin);
        enqueue(&symbolizer->functions, work);
    }
    work->code_bytes += function->code_bytes;
    work->batch.indexes[work->batch.count] = index;
    work->batch.ids[work->batch.count++] = id;
    if (symbolizer->watcher) symbolizer->watcher(symbolizer->watcher_context, id, true);
    queued_functions++;
    return true;
}

static bool add_new_function(wt_symbolizer *symbolizer, wt_cubin *cubin, size_t index, uint64_t key,
                             wt_error *error)
{
    size_t count;
    const wt_cubin_function *entries = wt_cubin_functions(cubin, &count);
    if (index >= count) return wt_fail(error, "the cubin has no function %zu", index);
    wt_function function = entries[index].function;
    function.id = (uint32_t)symbolizer->function_ids.count;
    char *name = wt_demangle(function.symbol);
    function.name = name;
    bool ok = name && (!entries[index].is_kernel || note_kernel(symbolizer, name)) &&
              wt_map_set(&symbolizer->function_ids, key, function.id);
    ok = (ok || wt_fail_memory(error)) && wt_writer_add_function(symbolizer->writer, &function, error);
    free(name);
    return ok;
}

bool wt_symbolizer_add_bare_function(wt_symbolizer *symbolizer, wt_cubin *cubin, size_t index, uint32_t *id,
                                     wt_error *error)
{
    uint64_t key = wt_hash_mix(wt_cubin_get_image(cubin)->hash[0], index);
    pthread_mutex_lock(&symbolizer->lock);
    bool ok =
        wt_map_find(&symbolizer->function_ids, key) || add_new_function(symbolizer, cubin, index, key, error);
    *id = (uint32_t)wt_map_get(&symbolizer->function_ids, key);
    pthread_mutex_unlock(&symbolizer->lock);
    return ok;
}

bool wt_symbolizer_add_function(wt_symbolizer *symbolizer, wt_cubin *cubin, size_t index, uint32_t *id,
                                wt_error *error)
{
    if (!wt_symbolizer_add_bare_function(symbolizer, cubin, index, id, error)) return false;
    pthread_mutex_lock(&symbolizer->lock);
    bool ok = queue_function(symbolizer, cubin, index, *id);
    pthread_mutex_unlock(&symbolizer->lock);
    return ok || wt_fail_memory(error);
}

static const char *copy_text(const char *text)
{
    return strdup(text ? text : "");
}

static bool copy_stack(wt_stack *copy, const wt_stack *stack)
{
    wt_frame *frames = calloc(stack->frame_count + 1, sizeof *frames);
    *copy = (wt_stack){stack->id, frames, frames ? stack->frame_count : 0};
    for (size_t i = 0; i < copy->frame_count; i++) {
        const wt_frame *frame = &stack->frames[i];
        frames[i] = (wt_frame){copy_text(frame->object), frame->offset, copy_text(frame->function),
                               copy_text(frame->file),   frame->line,   frame->is_library};
        if (!frames[i].object || !frames[i].function || !frames[i].file) return false;
    }
    return frames != NULL;
}

bool wt_symbolizer_add_stack(wt_symbolizer *symbolizer, const wt_stack *stack, wt_error *error)
{
    job *work = calloc(1, sizeof *work);
    bool ok = (work && copy_stack(&work->stack, stack)) || wt_fail_memory(error);
    if (!ok || !wt_writer_add_stack(symbolizer->writer, &work->stack, error)) {
        free_job(work);
        return false;
    }
    pthread_mutex_lock(&symbolizer->lock);
    enqueue(&symbolizer->stacks, work);
    pthread_mutex_unlock(&symbolizer->lock);
    return true;
}

size_t wt_awaited_functions(void)
{
    return closing_symbolizers ? queued_functions : 0;
}

void wt_symbolizer_close(wt_symbolizer *symbolizer)
{
    if (!symbolizer) return;
    wt_hurry_nvdisasm(1);
    pthread_mutex_lock(&symbolizer->lock);
    symbolizer->is_closing = true;
    pthread_cond_broadcast(&symbolizer->changed);
    pthread_mutex_unlock(&symbolizer->lock);
    closing_symbolizers++;
    for (size_t i = 0; i < symbolizer->thread_count; i++)
        pthread_join(symbolizer->threads[i], NULL);
    closing_symbolizers--;
    wt_hurry_nvdisasm(-1);
    wt_disassembler_close(symbolizer->disassembler);
    wt_frame_namer_free(symbolizer->namer);
    wt_map_free(&symbolizer->function_ids);
    wt_map_free(&symbolizer->queued_ids);
    wt_map_free(&symbolizer->kernel_names);
    pthread_cond_destroy(&symbolizer->changed);
    pthread_mutex_destroy(&symbolizer->lock);
    free(symbolizer);
}
