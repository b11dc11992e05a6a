/* A comparison with a reference as text and as JSON; docs/diff.md describes both. */
#include <inttypes.h>

#include "analyzer/diff/expect.h"
#include "analyzer/diff/rows.h"
#include "analyzer/model/words.h"
#include "analyzer/report/json_values.h"

enum { SCHEMA = 1, SHOWN_SPANS = 6, MOST_NOTES = 6 };

/* Errors below this share of the expected value look like rounding. */
#define ROUNDING 1e-2

static void split_index(const wt_reference *reference, uint64_t element,
                        uint64_t index[WT_REFERENCE_MAX_AXES])
{
    for (unsigned axis = reference->axes; axis-- > 0; element /= reference->shape[axis])
        index[axis] = element % reference->shape[axis];
}

/* "[0,3,7]" */
static wt_label index_label(const wt_reference *reference, uint64_t element)
{
    uint64_t index[WT_REFERENCE_MAX_AXES];
    split_index(reference, element, index);
    wt_label list = {""};
    for (unsigned axis = 0; axis < reference->axes; axis++)
        list = wt_phrase("%s%s%" PRIu64, list.text, axis ? "," : "", index[axis]);
    return wt_phrase("[%s]", list.text);
}

static wt_number_text got_text(const wt_reference *reference, const wt_sample *sample)
{
    return wt_scalar_text(wt_bits_table[reference->type].type, sample->got);
}

static wt_number_text expected_text(const wt_reference *reference, const wt_sample *sample)
{
    const uint8_t *bytes = reference->data + sample->element * wt_reference_element_bytes(reference);
    return wt_scalar_text(wt_bits_table[reference->type].type, wt_bits_read(reference->type, bytes));
}

static size_t list_notes(const wt_expectation *result, wt_label notes[MOST_NOTES])
{
    size_t count = 0;
    if (result->without_value)
        notes[count++] = wt_phrase(
            "%s not judged: the trace lacks the values of atomics, bulk copies and unrecorded stores",
            wt_counted(result->without_value, "element").text);
    if (result->contested)
        notes[count++] = wt_phrase(
            "%s not judged: blocks stored both the right value and another, in an order that is not known",
            wt_counted(result->contested, "element").text);
    if (result->largest_relative_error > 0 && result->largest_relative_error < ROUNDING)
        notes[count++] = wt_phrase(
            "the largest error is %.3g, or %.3g of the expected value; --rtol and --atol accept rounding",
            result->largest_error, result->largest_relative_error);
    if (wt_launch_is_part(result->launch)) notes[count++] = wt_phrase("only some blocks were recorded");
    if (!result->launch->finished) notes[count++] = wt_phrase("the launch did not finish");
    if (!result->request.trace->complete) notes[count++] = wt_phrase("the trace is incomplete");
    return count;
}

static wt_label culprit_claim(const wt_expectation *result, const wt_culprit *culprit)
{
    return wt_phrase("%s %s",
                     wt_threads_do(result->launch, wt_threads_count(&culprit->threads), "store").text,
                     wt_counted(culprit->elements, "wrong element").text);
}

static void print_culprit(wt_printer *printer, const wt_expectation *result, const wt_culprit *culprit)
{
    const wt_reference *reference = result->request.reference;
    wt_say_line(printer, WT_BOLD, "wrong: %s", culprit_claim(result, culprit).text);
    wt_say(printer, WT_DIM, "  --> ");
    wt_print_place(printer, &culprit->place);
    wt_print_thread_rows(printer, result->launch, &culprit->threads, &culprit->explanation);
    for (size_t i = 0; i < culprit->sample_count; i++) {
        const wt_sample *sample = &culprit->samples[i];
        wt_start_row(printer, i ? "" : "samples");
        wt_say_line(printer, NULL, "%s is %s, not %s    %s", index_label(reference, sample->element).text,
                    got_text(reference, sample).text, expected_text(reference, sample).text,
                    wt_thread_label(result->launch, sample->thread).text);
    }
    wt_print_next_row(printer, result->request.trace, result->launch, culprit->samples[0].thread);
}

static void print_unwritten(wt_printer *printer, const wt_expectation *result)
{
    const wt_reference *reference = result->request.reference;
    wt_say_line(printer, WT_BOLD, "unwritten: no thread of this launch stores %s",
                wt_counted(result->unwritten, "element").text);
    wt_start_row(printer, "elements");
    size_t shown = WT_MIN(result->unwritten_spans.count, SHOWN_SPANS);
    for (size_t i = 0; i < shown; i++) {
        wt_span span = result->unwritten_spans.items[i];
        wt_say(printer, NULL, "%s%s", i ? ", " : "", index_label(reference, span.start).text);
        if (span.end - span.start > 1)
            wt_say(printer, NULL, " to %s", index_label(reference, span.end - 1).text);
    }
    if (result->unwritten_span_count > shown)
        wt_say(printer, NULL, ", and %s",
               wt_counted(result->unwritten_span_count - shown, "more range").text);
    wt_end_line(printer);
}

void wt_expectation_print(wt_printer *printer, const wt_expectation *result)
{
    const wt_reference *reference = result->request.reference;
    bool differs = wt_expectation_differs(result);
    uint64_t count = differs ? result->wrong + result->unwritten : result->right;
    wt_say(printer, WT_BOLD, "%s of %s of %s %s after ", wt_thousands(count).text,
           wt_counted(reference->count, "element").text, result->request.argument,
           differs      ? (count == 1 ? "differs" : "differ")
           : count == 1 ? "is right"
                        : "are right");
    wt_say(printer, WT_BOLD, "%s", wt_launch_heading(result->launch).text);
    wt_end_line(printer);
    for (size_t i = 0; i < result->culprits.count; i++) {
        const wt_culprit *culprit = &result->culprits.items[i];
        if (i < WT_EXPLAINED_CULPRITS)
            print_culprit(printer, result, culprit);
        else
            wt_say_line(printer, NULL, "wrong: %s at %s", culprit_claim(result, culprit).text,
                        wt_place_label(&culprit->place).text);
    }
    if (result->unwritten) print_unwritten(printer, result);
    wt_label notes[MOST_NOTES];
    for (size_t i = 0, note_count = list_notes(result, notes); i < note_count; i++)
        wt_say_line(printer, WT_DIM, "note: %s", notes[i].text);
}

static json_t *sample_json(const wt_expectation *result, const wt_sample *sample)
{
    const wt_reference *reference = result->request.reference;
    uint64_t index[WT_REFERENCE_MAX_AXES];
    split_index(reference, sample->element, index);
    json_t *axes = json_array();
    for (unsigned axis = 0; axis < reference->axes; axis++)
        axes = wt_json_append(axes, wt_json_count(index[axis]));
    json_t *object =
        json_pack("{so so ss ss}", "element", wt_json_count(sample->element), "index", axes, "got",
                  got_text(reference, sample).text, "expected", expected_text(reference, sample).text);
    return wt_json_extend(object, wt_json_thread(result->launch, sample->thread));
}

static json_t *culprit_json(const wt_expectation *result, const wt_culprit *culprit)
{
    json_t *samples = json_array();
    for (size_t i = 0; i < culprit->sample_count; i++)
        samples = wt_json_append(samples, sample_json(result, &culprit->samples[i]));
    json_t *object = wt_json_extend(wt_json_place(&culprit->place), wt_json_code(&culprit->place));
    object = wt_json_extend(
        object,
        json_pack("{so so so so}", "elements", wt_json_count(culprit->elements), "thread_count",
                  wt_json_count(wt_threads_count(&culprit->threads)), "first_thread",
                  wt_json_thread(result->launch, wt_threads_first(&culprit->threads)), "samples", samples));
    return wt_json_extend(object, wt_json_explanation(&culprit->explanation));
}

json_t *wt_expectation_json(const wt_expectation *result)
{
    json_t *stores = json_array(), *spans = json_array(), *sentences = json_array();
    for (size_t i = 0; i < result->culprits.count; i++)
        stores = wt_json_append(stores, culprit_json(result, &result->culprits.items[i]));
    for (size_t i = 0; i < result->unwritten_spans.count; i++) {
        wt_span span = result->unwritten_spans.items[i];
        spans =
            wt_json_append(spans, json_pack("[oo]", wt_json_count(span.start), wt_json_count(span.end - 1)));
    }
    wt_label notes[MOST_NOTES];
    for (size_t i = 0, count = list_notes(result, notes); i < count; i++)
        sentences = wt_json_append(sentences, wt_json_optional(notes[i].text));
    const wt_reference *reference = result->request.reference;
    return json_pack("{si sb so so ss so so so so so so so so}", "schema", SCHEMA, "differs",
                     wt_expectation_differs(result), "launch", wt_json_count(result->launch->number),
                     "kernel", wt_json_optional(result->launch->signature->name), "type",
                     wt_bits_table[reference->type].name, "elements", wt_json_count(reference->count),
                     "right", wt_json_count(result->right), "wrong", wt_json_count(result->wrong),
                     "unwritten", wt_json_count(result->unwritten), "unknown",
                     wt_json_count(result->without_value + result->contested), "wrong_stores", stores,
                     "unwritten_ranges", spans, "notes", sentences);
}
