/* The launch is replayed twice, on one core so that its stores have one order: first to learn what each
 * element was left as, then to find the stores that left the wrong ones. */
#include "analyzer/diff/expect.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "analyzer/explain/explain.h"
#include "analyzer/history/action.h"
#include "analyzer/history/target.h"
#include "analyzer/model/scan.h"
#include "analyzer/model/words.h"

typedef struct {
    uint32_t block;                    /* the low bits of the latest writer's */
    uint32_t stores;                   /* counted up in the first replay, and down in the second */
    uint8_t written;                   /* a bit for each byte */
    bool valueless : 1;                /* an atomic or a copy wrote it, perhaps last */
    bool was_right : 1, was_wrong : 1; /* as another block left it */
    bool is_wrong : 1;
} element;

typedef struct {
    wt_expectation *result;
    const wt_reference *reference;
    unsigned element_bytes;
    uint8_t *got;
    element *elements;
    bool blaming;
    wt_map culprit_of_site; /* to 1 + an index */
} replay;

/* The part of one lane's store that falls in one element. */
typedef struct {
    const wt_site *site;
    wt_thread thread;
    uint64_t element;
    unsigned start, size_bytes;
    const uint8_t *value; /* or NULL */
} store;

static const wt_bits_info *type_of(const wt_reference *reference)
{
    return &wt_bits_table[reference->type];
}

static wt_scalar read_element(const replay *self, const uint8_t *array, uint64_t index)
{
    return wt_bits_read(self->reference->type, array + index * self->element_bytes);
}

static bool is_whole(const replay *self, const element *state)
{
    return state->written == (1U << self->element_bytes) - 1;
}

static bool is_right(const replay *self, uint64_t index)
{
    wt_scalar got = read_element(self, self->got, index),
              expected = read_element(self, self->reference->data, index);
    if (type_of(self->reference)->type != WT_REAL) return got.bits == expected.bits;
    return wt_is_close(&self->result->request.tolerance, expected.real, got.real);
}

static void apply(replay *self, const store *part)
{
    element *state = &self->elements[part->element];
    if (is_whole(self, state) && !state->valueless && state->block != (uint32_t)part->thread.block) {
        bool right = is_right(self, part->element);
        state->was_right |= right;
        state->was_wrong |= !right;
    }
    state->valueless |= !part->value;
    if (part->value)
        memcpy(self->got + part->element * self->element_bytes + part->start, part->value, part->size_bytes);
    state->written |= ((1U << part->size_bytes) - 1) << part->start;
    state->block = (uint32_t)part->thread.block;
    state->stores++;
}

static wt_culprit *find_culprit(replay *self, const wt_site *site)
{
    wt_expectation *result = self->result;
    uint64_t *slot = wt_map_insert(&self->culprit_of_site, wt_site_key(site));
    if (!slot) return NULL;
    if (!*slot) {
        wt_place place = wt_place_at(result->request.trace, site->function, site->offset);
        size_t index = 0;
        while (index < result->culprits.count &&
               !wt_place_equal(&result->culprits.items[index].place, &place))
            index++;
        if (index == result->culprits.count &&
            !wt_array_push(&result->culprits, (wt_culprit){.place = place}))
            return NULL;
        *slot = index + 1;
    }
    return &result->culprits.items[*slot - 1];
}

static void keep_sample(wt_culprit *culprit, wt_sample sample)
{
    size_t at = culprit->sample_count;
    culprit->sample_count = WT_MIN(at + 1, WT_SAMPLES);
    for (; at > 0 && culprit->samples[at - 1].element > sample.element; at--)
        if (at < WT_SAMPLES) culprit->samples[at] = culprit->samples[at - 1];
    if (at < WT_SAMPLES) culprit->samples[at] = sample;
}

static bool blame(replay *self, const store *part)
{
    element *state = &self->elements[part->element];
    if (!state->is_wrong || --state->stores) return true;
    wt_culprit *culprit = find_culprit(self, part->site);
    if (!culprit) return false;
    culprit->elements++;
    wt_thread thread = part->thread;
    keep_sample(culprit, (wt_sample){part->element, read_element(self, self->got, part->element), thread});
    return wt_threads_add(&culprit->threads, thread.block, thread.thread / WT_WARP_LANES,
                          1U << thread.thread % WT_WARP_LANES);
}

static bool replay_lane(replay *self, store *part, uint64_t address, const uint8_t *value)
{
    uint64_t total_bytes = self->reference->count * self->element_bytes, size_bytes = part->site->size_bytes;
    uint64_t offset = address - self->result->pointer;
    for (uint64_t done = -offset < size_bytes ? -offset : 0; done < size_bytes && offset + done < total_bytes;
         done += part->size_bytes) {
        part->element = (offset + done) / self->element_bytes;
        part->start = (unsigned)((offset + done) % self->element_bytes);
        part->size_bytes = (unsigned)WT_MIN(size_bytes - done, self->element_bytes - part->start);
        part->value = value ? value + done : NULL;
        if (!self->blaming)
            apply(self, part);
        else if (!blame(self, part))
            return false;
    }
    return true;
}

static bool visit(void *context, void *strand, const wt_view *view, wt_error *error)
{
    (void)strand;
    const wt_batch *batch = view->batch;
    WT_EACH_EVENT (run, event, batch) {
        store part = {.site = wt_view_site(view, event)};
        if (!wt_site_writes_global(part.site) || part.site->flags & WT_WITHHELD) continue;
        WT_EACH_LANE (lane, event->mask) {
            part.thread = (wt_thread){run->block, event->warp * WT_WARP_LANES + lane};
            if (!replay_lane(context, &part, wt_lane_address(batch, event, lane),
                             wt_lane_value(batch, event, lane)))
                return wt_fail_memory(error);
        }
    }
    return true;
}

static bool note_unwritten(wt_expectation *result, uint64_t index, bool follows_one)
{
    result->unwritten++;
    result->unwritten_span_count += !follows_one;
    if (result->unwritten_span_count > WT_UNWRITTEN_SPANS) return true;
    if (!follows_one) return wt_array_push(&result->unwritten_spans, (wt_span){index, index + 1});
    result->unwritten_spans.items[result->unwritten_spans.count - 1].end++;
    return true;
}

static void note_wrong(replay *self, uint64_t index)
{
    wt_expectation *result = self->result;
    self->elements[index].is_wrong = true;
    result->wrong++;
    if (type_of(self->reference)->type != WT_REAL) return;
    double expected = read_element(self, self->reference->data, index).real;
    double distance = fabs(read_element(self, self->got, index).real - expected);
    if (!isfinite(distance)) return;
    result->largest_error = fmax(result->largest_error, distance);
    if (expected != 0)
        result->largest_relative_error = fmax(result->largest_relative_error, distance / fabs(expected));
}

static bool judge_elements(replay *self, bool all_stores_seen)
{
    wt_expectation *result = self->result;
    for (uint64_t i = 0; i < self->reference->count; i++) {
        const element *state = &self->elements[i];
        if (!is_whole(self, state) && all_stores_seen) {
            if (!note_unwritten(result, i, i && !is_whole(self, state - 1))) return false;
        } else if (!is_whole(self, state) || state->valueless) {
            result->without_value++;
        } else if (is_right(self, i)) {
            *(state->was_wrong ? &result->contested : &result->right) += 1;
        } else if (state->was_right) {
            result->contested++;
        } else {
            note_wrong(self, i);
        }
    }
    return true;
}

static int compare_culprits(const void *left, const void *right)
{
    const wt_culprit *a = left, *b = right;
    if (a->elements != b->elements) return a->elements > b->elements ? -1 : 1;
    return wt_place_compare(&a->place, &b->place);
}

static bool explain_culprits(wt_expectation *result, wt_error *error)
{
    qsort(result->culprits.items, result->culprits.count, sizeof(wt_culprit), compare_culprits);
    for (size_t i = 0; i < result->culprits.count; i++) {
        wt_culprit *culprit = &result->culprits.items[i];
        wt_threads_seal(&culprit->threads);
        wt_explain_request request = {result->request.trace, result->launch->number,
                                      .threads = &culprit->threads};
        if (i < WT_EXPLAINED_CULPRITS && !wt_explain(&request, &culprit->explanation, error)) return false;
    }
    return true;
}

static bool replay_launch(replay *self, wt_error *error)
{
    wt_expectation *result = self->result;
    const wt_trace *trace = result->request.trace;
    const wt_launch *launch = result->launch;
    wt_visitor visitor = {self, .visit = visit};
    if (!wt_scan_launch(trace, launch->number, 1, &visitor, error)) return false;
    bool all_stores_seen =
        trace->complete && wt_launch_is_whole(launch) && !(launch->code_flags & WT_WRITES_GLOBAL_UNSEEN);
    if (!judge_elements(self, all_stores_seen)) return wt_fail_memory(error);
    if (!result->wrong) return true;
    self->blaming = true;
    return wt_scan_launch(trace, launch->number, 1, &visitor, error) && explain_culprits(result, error);
}

static bool choose_launch(wt_expectation *result, wt_error *error)
{
    const wt_trace *trace = result->request.trace;
    if (!wt_selection_check(&result->request.selection, trace, error)) return false;
    for (size_t i = 0; i < trace->launch_count; i++)
        if (wt_selection_has(&result->request.selection, &trace->launches[i]))
            result->launch = &trace->launches[i];
    if (!result->launch) return wt_fail(error, "%s holds no launch", trace->path);
    if (trace->contents->process.values != WT_VALUES_ALL)
        return wt_fail(error,
                       "%s lacks the stored values that --expect compares: record it with --values all",
                       trace->path);
    return result->launch->recorded ||
           wt_fail(error, "launch %" PRIu64 " was not recorded: choose another with --launch or --kernel",
                   result->launch->number);
}

/* With a caching allocator, another pointer argument may mark the end of the array. */
static bool is_argument(const wt_launch *launch, uint64_t address)
{
    return wt_launch_pointer_into(launch, (wt_span){address, address + 1}) != WT_NONE;
}

static bool check_fit(wt_expectation *result, wt_error *error)
{
    const wt_expect_request *request = &result->request;
    const wt_reference *reference = request->reference;
    const wt_launch *launch = result->launch;
    const wt_argument *argument;
    if (!wt_pointer_argument(launch, request->argument, &result->pointer, &argument, error)) return false;
    wt_label name = wt_phrase("%.40s of launch %" PRIu64 " (%.100s)", request->argument, launch->number,
                              launch->signature->short_name);
    const wt_buffer *buffer = wt_buffer_at(request->trace, result->pointer, launch->position);
    if (!buffer)
        return wt_fail(error, "%s is 0x%" PRIx64 ", which points into no buffer", name.text, result->pointer);

    uint64_t room = wt_buffer_extent(request->trace, buffer, launch->position).end - result->pointer;
    uint64_t size_bytes = reference->count * wt_reference_element_bytes(reference);
    wt_label holds = wt_phrase("%s of %s (%s)", wt_counted(reference->count, "element").text,
                               type_of(reference)->name, wt_counted(size_bytes, "byte").text);
    bool is_bytes = strstr(argument->type, "char"); /* which may stand for anything */
    if (argument->pointee && argument->pointee != wt_value_type_of(reference->type) && !is_bytes)
        return wt_fail(error, "%s holds %s, but %s is a %s to %s", reference->path, holds.text, name.text,
                       argument->type, wt_counted(room, "byte").text);
    if (size_bytes == room ||
        (size_bytes < room && (request->prefix || is_argument(launch, result->pointer + size_bytes))))
        return true;
    return wt_fail(error, "%s holds %s, but %s points to %s%s", reference->path, holds.text, name.text,
                   wt_counted(room, "byte").text,
                   size_bytes < room ? "; --prefix compares only the start" : "");
}

bool wt_expect(const wt_expect_request *request, wt_expectation *result, wt_error *error)
{
    *result = (wt_expectation){.request = *request};
    if (!choose_launch(result, error) || !check_fit(result, error)) return false;
    const wt_reference *reference = request->reference;
    replay self = {result, reference, .element_bytes = wt_reference_element_bytes(reference)};
    self.got = calloc(reference->count, self.element_bytes);
    self.elements = calloc(reference->count, sizeof *self.elements);
    bool ok = self.got && self.elements ? replay_launch(&self, error) : wt_fail_memory(error);
    free(self.got);
    free(self.elements);
    wt_map_free(&self.culprit_of_site);
    if (!ok || wt_expectation_differs(result)) return ok;
    if (!request->trace->complete)
        return wt_fail(error, "%s is incomplete; in what it holds, no element is wrong",
                       request->trace->path);
    return result->right || wt_fail(error,
                                    "no element of %s could be judged: atomics, bulk or tensor copies or "
                                    "several blocks wrote them all",
                                    request->argument);
}

void wt_expectation_free(wt_expectation *result)
{
    for (size_t i = 0; i < result->culprits.count; i++) {
        wt_threads_free(&result->culprits.items[i].threads);
        wt_explanation_free(&result->culprits.items[i].explanation);
    }
    free(result->culprits.items);
    free(result->unwritten_spans.items);
    *result = (wt_expectation){0};
}
