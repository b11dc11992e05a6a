/* A diff of two runs as text and as JSON; docs/diff.md describes both. */
#include <inttypes.h>

#include "analyzer/diff/diff.h"
#include "analyzer/diff/rows.h"
#include "analyzer/report/json_values.h"

enum { SCHEMA = 1, SHOWN_PARTINGS = 5, SHOWN_UNPARTNERED = 8, MOST_NOTES = WT_NOTE_COUNT + 3 * WT_SIDES };

static const char *const side_names[] = {"good", "bad"};
static const char *const kind_names[] = {"control-flow", "address", "value"};

static const char *const note_texts[WT_NOTE_COUNT] = {
    [WT_NOTE_UNRECORDED] = "not compared, as one run did not record it",
    [WT_NOTE_BLOCKS_MISSING] = "blocks that only one run recorded were not compared",
    [WT_NOTE_UNFINISHED] = "it did not finish in one run or both",
    [WT_NOTE_TOO_LONG] =
        "some warps ran too long to compare to their end; the results in global memory were compared",
    [WT_NOTE_OTHER_CODE] =
        "the code differs, so accesses were matched by address and source line, in any order",
    [WT_NOTE_OTHER_SHAPE] = "the shapes differ, so only the results in global memory were compared",
    [WT_NOTE_TOO_LARGE] = "not compared, as the shapes differ and the results are too large",
    [WT_NOTE_ORDER] = "threads differ after atomics or polls, to no known effect; --strict shows where",
    [WT_NOTE_UNUSED] = "threads differ only in loads that do not change the results",
    [WT_NOTE_UNSEEN_VALUES] = "what atomics, bulk copies and tensor copies wrote has no values to compare",
};

static size_t list_notes(const wt_diff *diff, wt_label notes[MOST_NOTES])
{
    size_t count = 0;
    for (wt_side side = 0; side < WT_SIDES; side++) {
        const wt_trace *trace = diff->request.trace[side];
        if (trace->contents->process.values != WT_VALUES_ALL && !count)
            notes[count++] =
                wt_phrase("most values could not be compared: record both runs with --values all");
    }
    for (wt_side side = 0; side < WT_SIDES; side++)
        if (!diff->request.trace[side]->complete)
            notes[count++] = wt_phrase("the %s run's trace is incomplete", side_names[side]);
    for (wt_side side = 0; side < WT_SIDES; side++)
        if (diff->request.trace[side]->has_omissions)
            notes[count++] = wt_phrase("a trigger kept only %s of the %s run; launches are paired by number",
                                       wt_counted(diff->request.trace[side]->launch_count, "launch").text,
                                       side_names[side]);
    for (wt_note_kind kind = 0; kind < WT_NOTE_COUNT; kind++) {
        const wt_launch_count *launches = &diff->notes[kind];
        if (!launches->count) continue;
        wt_label more = launches->count > 1
                            ? wt_phrase(" and %s more", wt_thousands(launches->count - 1).text)
                            : (wt_label){""};
        notes[count++] =
            wt_phrase("launch %" PRIu64 "%s: %s", launches->first->number, more.text, note_texts[kind]);
    }
    return count;
}

/* "192 of 1,024 threads load from another address" */
static wt_label parting_claim(const wt_diff *diff, const wt_parting *parting)
{
    const wt_difference *example = &parting->example;
    const wt_launch *launch = diff->launch[example->side];
    uint64_t count = wt_threads_count(&parting->threads);
    uint8_t kind = example->action[wt_shown_side(example)].site.kind;
    const char *verb = "take", *rest = "another path";
    if (example->doubt == WT_CUT_SHORT) {
        verb = "stop";
        rest = example->acts[WT_BAD] ? "early in the good run" : "early in the bad run";
    } else if (example->kind == WT_PARTS_IN_VALUE) {
        verb = kind == WT_LOAD ? "load" : "store";
        rest = "another value";
    } else if (example->kind == WT_PARTS_IN_ADDRESS) {
        verb = kind == WT_LOAD ? "load" : kind == WT_STORE ? "store" : "update";
        rest = kind == WT_LOAD    ? "from another address"
               : kind == WT_STORE ? "to another address"
                                  : "another address";
    } else if (!example->acts[WT_GOOD] || !example->acts[WT_BAD]) {
        verb = "reach";
        rest = example->acts[WT_BAD] ? "this step only in the bad run" : "this step only in the good run";
    }
    return wt_phrase("%s %s", wt_threads_do(launch, count, verb).text, rest);
}

static wt_place action_place(const wt_diff *diff, const wt_difference *difference, wt_side side)
{
    const wt_site *site = &difference->action[side].site;
    return wt_place_at(diff->request.trace[side], site->function, site->offset);
}

static void print_actions(wt_printer *printer, const wt_diff *diff, const wt_parting *parting)
{
    const wt_difference *example = &parting->example;
    for (wt_side side = 0; side < WT_SIDES; side++) {
        wt_start_row(printer, side_names[side]);
        if (!example->acts[side]) {
            wt_say_line(printer, NULL, "no such step");
            continue;
        }
        wt_say(printer, NULL, "%s", wt_action_label(diff->launch[side], &example->action[side]).text);
        wt_place place = action_place(diff, example, side);
        if (place.line && place.line == parting->place.line) {
            wt_end_line(printer);
            continue;
        }
        wt_say(printer, NULL, "    at ");
        place.instruction = NULL;
        wt_print_place(printer, &place);
    }
}

/* A branch leaves no event, but it is most often the line before. */
static void print_line_before(wt_printer *printer, const wt_place *place)
{
    wt_place before = *place;
    before.instruction = NULL;
    size_t length = 0;
    if (before.line-- > 1) wt_place_text(&before, &length);
    if (!length) return;
    wt_say(printer, WT_DIM, "      ");
    wt_print_place(printer, &before);
}

static void print_partings(wt_printer *printer, const wt_diff *diff)
{
    const wt_parting *first = diff->partings.items;
    const wt_launch *good = diff->launch[WT_GOOD], *bad = diff->launch[WT_BAD];
    wt_say(printer, WT_BOLD, "the runs part in ");
    wt_say(printer, WT_BOLD, "%s", wt_launch_heading(bad).text);
    if (good->number != bad->number)
        wt_say(printer, NULL, " (launch %" PRIu64 " of the good run)", good->number);
    wt_end_line(printer);
    wt_say_line(printer, WT_BOLD, "%s: %s", kind_names[first->example.kind], parting_claim(diff, first).text);
    if (first->example.kind == WT_PARTS_IN_FLOW) print_line_before(printer, &first->place);
    wt_say(printer, WT_DIM, "  --> ");
    wt_print_place(printer, &first->place);

    wt_side side = first->example.side;
    wt_print_thread_rows(printer, diff->launch[side], &first->threads, &diff->explanation);
    print_actions(printer, diff, first);
    if (first->doubt == WT_MAYBE_ORDER) {
        wt_start_row(printer, "caution");
        wt_say_line(printer, NULL, "this follows an atomic or a poll, so scheduling may be its cause");
    }
    for (size_t i = 1; i < WT_MIN(diff->partings.count, SHOWN_PARTINGS); i++) {
        const wt_parting *later = &diff->partings.items[i];
        wt_start_row(printer, "later");
        wt_say_line(printer, NULL, "%s: %s", wt_place_label(&later->place).text,
                    parting_claim(diff, later).text);
    }
    if (diff->partings.count > SHOWN_PARTINGS) {
        wt_start_row(printer, "later");
        wt_say_line(printer, NULL, "%s",
                    wt_counted(diff->partings.count - SHOWN_PARTINGS, "more place").text);
    }
    wt_print_next_row(printer, diff->request.trace[side], diff->launch[side], first->example.thread);
}

static void print_settings(wt_printer *printer, const wt_diff *diff)
{
    for (size_t i = 0; i < diff->settings.count; i++) {
        const wt_setting *setting = &diff->settings.items[i];
        wt_say(printer, NULL, "%s", setting->what.text);
        if (setting->launch) wt_say(printer, NULL, " of launch %" PRIu64, setting->launch->number);
        wt_say_line(printer, NULL, ": %s in the good run, %s in the bad", setting->value[WT_GOOD].text,
                    setting->value[WT_BAD].text);
    }
    if (diff->omitted_settings)
        wt_say_line(printer, WT_DIM, "... and %s more of these", wt_thousands(diff->omitted_settings).text);
}

static void print_unpartnered(wt_printer *printer, const wt_diff *diff, wt_side side)
{
    size_t count = diff->unpartnered[side].count;
    for (size_t i = 0; i < WT_MIN(count, SHOWN_UNPARTNERED); i++) {
        wt_say(printer, NULL, "only in the %s run: ", side_names[side]);
        wt_say(printer, WT_BOLD, "%s", wt_launch_heading(diff->unpartnered[side].items[i]).text);
        wt_end_line(printer);
    }
    if (count > SHOWN_UNPARTNERED)
        wt_say_line(printer, WT_DIM, "... and %s more; --format json lists all",
                    wt_thousands(count - SHOWN_UNPARTNERED).text);
}

void wt_diff_print(wt_printer *printer, const wt_diff *diff)
{
    wt_label compared = wt_counted(diff->compared, "launch");
    if (diff->partings.count)
        print_partings(printer, diff);
    else if (!diff->compared)
        wt_say_line(printer, WT_BOLD, "the runs differ in their launches; no threads could be compared");
    else if (wt_diff_differs(diff))
        wt_say_line(printer, WT_BOLD, "the runs differ in their launches; no threads part in the %s compared",
                    compared.text);
    else
        wt_say_line(printer, WT_BOLD, "no difference in %s", compared.text);
    print_settings(printer, diff);
    print_unpartnered(printer, diff, WT_GOOD);
    print_unpartnered(printer, diff, WT_BAD);
    wt_label notes[MOST_NOTES];
    for (size_t i = 0, count = list_notes(diff, notes); i < count; i++)
        wt_say_line(printer, WT_DIM, "note: %s", notes[i].text);
}

static json_t *action_json(const wt_diff *diff, const wt_difference *difference, wt_side side)
{
    if (!difference->acts[side]) return json_null();
    return wt_action_json(diff->request.trace[side], diff->launch[side], &difference->action[side]);
}

static json_t *parting_json(const wt_diff *diff, const wt_parting *parting)
{
    const wt_difference *example = &parting->example;
    json_t *object =
        json_pack("{ss ss}", "kind", kind_names[example->kind], "message", parting_claim(diff, parting).text);
    object = wt_json_extend(object, wt_json_place(&parting->place));
    object = wt_json_extend(
        object,
        json_pack("{so so ss sb so so}", "thread_count", wt_json_count(wt_threads_count(&parting->threads)),
                  "first_thread", wt_json_thread(diff->launch[example->side], example->thread), "threads_of",
                  side_names[example->side], "after_atomics", parting->doubt == WT_MAYBE_ORDER, "good",
                  action_json(diff, example, WT_GOOD), "bad", action_json(diff, example, WT_BAD)));
    return wt_json_extend(object, wt_json_explanation(parting == diff->partings.items
                                                          ? &diff->explanation
                                                          : &(wt_finding_explanation){0}));
}

static json_t *launch_number(const wt_launch *launch)
{
    return launch ? wt_json_count(launch->number) : json_null();
}

static json_t *settings_json(const wt_diff *diff)
{
    json_t *settings = json_array();
    for (size_t i = 0; i < diff->settings.count; i++) {
        const wt_setting *setting = &diff->settings.items[i];
        settings = wt_json_append(
            settings,
            json_pack("{so so so so sb}", "what", wt_json_optional(setting->what.text), "launch",
                      launch_number(setting->launch), "good", wt_json_optional(setting->value[WT_GOOD].text),
                      "bad", wt_json_optional(setting->value[WT_BAD].text), "counts", setting->counts));
    }
    return settings;
}

static json_t *unpartnered_json(const wt_diff *diff)
{
    json_t *launches = json_array();
    for (wt_side side = 0; side < WT_SIDES; side++)
        for (size_t i = 0; i < diff->unpartnered[side].count; i++) {
            const wt_launch *launch = diff->unpartnered[side].items[i];
            launches = wt_json_append(launches, json_pack("{ss so so}", "run", side_names[side], "launch",
                                                          launch_number(launch), "kernel",
                                                          wt_json_optional(launch->signature->name)));
        }
    return launches;
}

json_t *wt_diff_json(const wt_diff *diff)
{
    json_t *partings = json_array(), *sentences = json_array();
    for (size_t i = 0; i < diff->partings.count; i++)
        partings = wt_json_append(partings, parting_json(diff, &diff->partings.items[i]));
    wt_label notes[MOST_NOTES];
    for (size_t i = 0, count = list_notes(diff, notes); i < count; i++)
        sentences = wt_json_append(sentences, wt_json_optional(notes[i].text));
    const wt_launch *bad = diff->launch[WT_BAD];
    return json_pack("{si sb so sb so so so so so so so so}", "schema", SCHEMA, "differs",
                     wt_diff_differs(diff), "launches_compared", wt_json_count(diff->compared),
                     "values_compared", wt_diff_has_values(&diff->request), "launch", launch_number(bad),
                     "good_launch", launch_number(diff->launch[WT_GOOD]), "kernel",
                     wt_json_optional(bad ? bad->signature->name : NULL), "partings", partings, "settings",
                     settings_json(diff), "settings_omitted", wt_json_count(diff->omitted_settings),
                     "unpartnered", unpartnered_json(diff), "notes", sentences);
}
