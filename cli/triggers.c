#include "cli/triggers.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "analyzer/model/words.h"
#include "analyzer/predicate/search.h"
#include "cli/command.h"
#include "format/names.h"

enum {
    LEAST_MAX_SIZE_BYTES = 16 << 10,
    QUOTED_PREDICATE_BYTES = 80,
    RECORDS_FOR_ONE_THREAD = 1 << 20, /* below that, a search's threads would only wait for each other */
};

typedef struct {
    const char *option, *text;
    wt_verdict_flag flag;
    wt_predicate *predicate;
} condition;

enum { WHEN, STOP_WHEN, CONDITIONS };

static condition conditions[CONDITIONS] = {
    [WHEN] = {.option = "--when", .flag = WT_VERDICT_WHEN},
    [STOP_WHEN] = {.option = "--stop-when", .flag = WT_VERDICT_STOP},
};

/* Whether any launches so far had the arguments that a condition names, and else what they lacked. */
static struct {
    bool were_found;
    wt_error lack;
} arguments[CONDITIONS];
static pthread_mutex_t arguments_lock = PTHREAD_MUTEX_INITIALIZER;

static void read_condition(condition *which)
{
    wt_error error;
    if (which->predicate) wt_refuse_option(&(wt_error){"give it once; join predicates with || or &&"});
    which->text = optarg;
    which->predicate = wt_predicate_parse(optarg, &error);
    if (!which->predicate) wt_refuse_option(&error);
    if (wt_predicate_uses_findings(which->predicate))
        wt_refuse_option(
            &(wt_error){"finding() cannot be judged while recording, as findings are numbered when "
                        "a whole trace is checked. Name the fault itself, as in 'store && oob'"});
}

void wt_trigger_option(wt_capture *capture, int option)
{
    wt_triggers *triggers = &capture->triggers;
    switch (option) {
    case WT_TRIGGER_WHEN:
        read_condition(&conditions[WHEN]);
        break;
    case WT_TRIGGER_BEFORE:
        triggers->before = wt_option_number(0, WT_MOST_HELD_LAUNCHES);
        break;
    case WT_TRIGGER_STOP_WHEN:
        read_condition(&conditions[STOP_WHEN]);
        break;
    case WT_TRIGGER_SKIP:
        triggers->skip = wt_option_number(0, INT64_MAX);
        break;
    case WT_TRIGGER_KILL:
        triggers->kills = true;
        break;
    case WT_TRIGGER_LAST:
        triggers->last = wt_option_number(1, WT_MOST_HELD_LAUNCHES);
        break;
    case WT_TRIGGER_MAX_SIZE:
        triggers->max_size_bytes = wt_option_size();
        if (triggers->max_size_bytes < LEAST_MAX_SIZE_BYTES)
            wt_refuse_option(&(wt_error){"the size must be 16K or more"});
        break;
    default:
        break;
    }
}

typedef struct {
    uint8_t *verdicts;
    wt_verdict_flag flag;
} marker;

static bool note_match(void *context, void *has_match, const wt_match *match, wt_error *error)
{
    (void)context, (void)match, (void)error;
    return *(bool *)has_match = true;
}

static bool mark_launch(void *context, void *has_match, const wt_launch *launch, wt_error *error)
{
    (void)error;
    const marker *marks = context;
    if (*(bool *)has_match) marks->verdicts[launch->index] |= marks->flag;
    return true;
}

static void look_for_arguments(const wt_search *search, size_t index)
{
    pthread_mutex_lock(&arguments_lock);
    if (!arguments[index].were_found && search->trace->launch_count)
        arguments[index].were_found = wt_search_check_arguments(search, &arguments[index].lack);
    pthread_mutex_unlock(&arguments_lock);
}

static bool judge_condition(const wt_trace *trace, const condition *which, uint8_t *verdicts, wt_error *error)
{
    uint64_t records = 0;
    for (size_t i = 0; i < trace->contents->chunk_count; i++)
        records += trace->contents->chunks[i].records;
    wt_search search = {
        .trace = trace, .scan.threads = records < RECORDS_FOR_ONE_THREAD, .predicate = which->predicate};
    for (size_t i = 0; i < trace->launch_count; i++)
        if (wt_predicate_lacks_code(which->predicate, trace, &trace->launches[i]))
            verdicts[i] |= WT_VERDICT_BLIND;
    look_for_arguments(&search, (size_t)(which - conditions));
    wt_consumer consumer = {&(marker){verdicts, which->flag}, sizeof(bool), note_match, .merge = mark_launch};
    return wt_search_run(&search, &consumer, error);
}

static bool judge(const void *context, const char *path, uint8_t *verdicts, size_t count, wt_error *error)
{
    const condition *all = context;
    wt_trace *trace = wt_trace_open(path, error);
    bool ok =
        trace && (trace->launch_count == count ||
                  wt_fail(error, "cannot read launches back to judge them: %s", trace->contents->damage));
    for (const condition *which = all; ok && which < all + CONDITIONS; which++)
        ok = !which->predicate || judge_condition(trace, which, verdicts, error) ||
             wt_fail(error, "%s: %s", which->option, error->message);
    wt_trace_close(trace);
    return ok;
}

static void keep_needed_values(wt_capture *capture, const condition *which)
{
    wt_values_mode needed = wt_predicate_values_needed(which->predicate);
    bool has_them = needed == WT_VALUES_NONE || capture->values == needed || capture->values == WT_VALUES_ALL;
    if (has_them) return;
    capture->values = needed;
    wt_complain("note: %s needs values, so this records with --values %s", which->option,
                wt_values_mode_name(needed));
}

static void describe(wt_triggers *triggers)
{
    FILE *out = fmemopen(triggers->options, sizeof triggers->options - 1, "w");
    if (!out) return;
    const struct {
        const char *option;
        uint64_t value;
    } numbers[] = {{"--before", triggers->before}, {"--skip", triggers->skip}, {"--last", triggers->last}};
    for (const condition *which = conditions; which < conditions + CONDITIONS; which++)
        if (which->predicate)
            fprintf(out, "%s%s '%.*s%s'", ftell(out) ? " " : "", which->option, QUOTED_PREDICATE_BYTES,
                    which->text, strlen(which->text) > QUOTED_PREDICATE_BYTES ? "..." : "");
    for (size_t i = 0; i < WT_COUNT(numbers); i++)
        if (numbers[i].value)
            fprintf(out, "%s%s %" PRIu64, ftell(out) ? " " : "", numbers[i].option, numbers[i].value);
    if (triggers->max_size_bytes)
        fprintf(out, "%s--max-size '%s'", ftell(out) ? " " : "", wt_byte_size(triggers->max_size_bytes).text);
    if (triggers->kills) fputs(" --kill", out);
    fclose(out);
}

static void explain_sifting(const wt_recording *recording)
{
    const wt_sifting *sifting = &recording->sifting;
    pthread_mutex_lock(&arguments_lock);
    for (size_t i = 0; i < CONDITIONS; i++)
        if (!arguments[i].were_found && *arguments[i].lack.message)
            wt_complain("note: %s: %s", conditions[i].option, arguments[i].lack.message);
    pthread_mutex_unlock(&arguments_lock);
    if (sifting->blind_launches)
        wt_complain(
            "note: %s could not be judged in full, for lack of source lines or machine code; compile with "
            "-lineinfo, and have nvdisasm on the PATH",
            wt_counted(sifting->blind_launches, "launch").text);
    if (sifting->is_too_large)
        wt_complain("note: the trace is larger than --max-size, as the newest launch is always kept whole");
    if (sifting->has_stopped)
        wt_complain("launch %" PRIu64 " matched --stop-when, which ended the recording%s",
                    sifting->stop_launch, recording->was_killed ? " and the program" : "");
    else if (conditions[STOP_WHEN].predicate && recording->launches && !recording->has_failed)
        wt_complain("note: --stop-when matched %s, and so never ended the recording",
                    sifting->stop_matches ? wt_counted(sifting->stop_matches, "launch").text : "no launch");
}

void wt_prepare_triggers(wt_capture *capture)
{
    wt_triggers *triggers = &capture->triggers;
    triggers->keeps_only_matches = conditions[WHEN].predicate;
    if (triggers->before && !triggers->keeps_only_matches)
        exit(
            wt_usage_error("--before needs --when; for the launches before --stop-when's match, use --last"));
    if ((triggers->skip || triggers->kills) && !conditions[STOP_WHEN].predicate)
        exit(wt_usage_error("%s needs --stop-when", triggers->skip ? "--skip" : "--kill"));
    for (const condition *which = conditions; which < conditions + CONDITIONS; which++) {
        if (!which->predicate) continue;
        keep_needed_values(capture, which);
        triggers->judge = judge;
        triggers->judge_context = conditions;
    }
    describe(triggers);
    capture->on_sifted = explain_sifting;
}
