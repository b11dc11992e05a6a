/* Refuses questions that a trace cannot answer, rather than answer them with "no thread". */
#include <inttypes.h>

#include "analyzer/model/words.h"
#include "analyzer/predicate/program.h"

typedef bool predicate_check(const wt_search *search, const wt_predicate *predicate, wt_error *error);

static bool check_both(const wt_search *search, predicate_check *check, wt_error *error)
{
    return (!search->predicate || check(search, search->predicate, error)) &&
           (!search->columns || check(search, search->columns, error));
}

static bool check_values(const wt_search *search, const wt_predicate *predicate, wt_error *error)
{
    wt_values_mode kept = search->trace->contents->process.values;
    const wt_node *node = wt_predicate_lacks_values(predicate, kept);
    return !node || wt_fail_at(error, predicate->text, node->span,
                               "this needs values, and the trace %s; record with `--values all`",
                               kept == WT_VALUES_SUSPECT ? "keeps only NaNs and infinities" : "keeps none");
}

static bool check_findings(const wt_search *search, const wt_predicate *predicate, wt_error *error)
{
    size_t count = search->findings ? search->findings->list.count : 0;
    for (size_t i = 0; i < predicate->nodes.count; i++) {
        const wt_node *node = &predicate->nodes.items[i];
        if (node->op == WT_OP_FINDING && !(count && wt_findings_by_id(search->findings, node->value.bits)))
            return wt_fail_at(error, predicate->text, node->span,
                              "there is no finding %" PRIu64 "; the report has %zu", node->value.bits, count);
    }
    return true;
}

bool wt_search_check(const wt_search *search, wt_error *error)
{
    if (search->columns && !search->by_event && wt_predicate_is_about_events(search->columns))
        return wt_fail(error, "`%.80s` names an event's fields, but the search is for threads",
                       search->columns->text);
    return check_both(search, check_values, error) && check_both(search, check_findings, error);
}

static bool fail_for_argument(const wt_predicate *predicate, const wt_node *node, const wt_launch *launch,
                              wt_error *error)
{
    const wt_signature *signature = launch->signature;
    const char *text = predicate->text;
    size_t count = signature->argument_count;
    if (node->detail >= count)
        return wt_fail_at(error, text, node->span,
                          "no selected launch has this argument; %.100s takes %zu, counted from arg0",
                          signature->short_name, count);
    const wt_argument *argument = &signature->arguments[node->detail];
    if (!wt_launch_bytes(launch, argument->offset, argument->size_bytes))
        return wt_fail_at(error, text, node->span, "the arguments of %.100s were not recorded",
                          signature->short_name);
    if (node->op == WT_OP_ARGUMENT_ELEMENT)
        return wt_fail_at(error, text, node->span,
                          "this lies past the argument's end; in %.100s it has %u bytes",
                          signature->short_name, argument->size_bytes);
    return wt_fail_at(error, text, node->span,
                      "in %.100s this is a struct of %u bytes; name a part of it, as in arg%u.u32[0]",
                      signature->short_name, argument->size_bytes, node->detail);
}

static bool check_argument(const wt_search *search, const wt_predicate *predicate, const wt_node *node,
                           wt_error *error)
{
    const wt_launch *nearest = NULL;
    for (size_t i = 0; i < search->trace->launch_count; i++) {
        const wt_launch *launch = &search->trace->launches[i];
        if (!wt_selection_has(&search->scan.selection, launch)) continue;
        if (!wt_launch_constant(launch, node).is_missing) return true;
        if (!nearest || launch->signature->argument_count > nearest->signature->argument_count)
            nearest = launch;
    }
    return !nearest || fail_for_argument(predicate, node, nearest, error);
}

static bool check_arguments(const wt_search *search, const wt_predicate *predicate, wt_error *error)
{
    for (size_t i = 0; i < predicate->nodes.count; i++) {
        const wt_node *node = &predicate->nodes.items[i];
        bool is_argument = node->op == WT_OP_ARGUMENT || node->op == WT_OP_ARGUMENT_ELEMENT;
        if (is_argument && !check_argument(search, predicate, node, error)) return false;
    }
    return true;
}

bool wt_search_check_arguments(const wt_search *search, wt_error *error)
{
    return check_both(search, check_arguments, error);
}

static bool names_lines(const wt_predicate *predicate)
{
    return wt_predicate_names(predicate, WT_FIELD_LINE) || wt_predicate_names(predicate, WT_FIELD_FILE);
}

static bool has_lines(const wt_trace *trace, const wt_launch *launch)
{
    return launch->has_code && trace->contents->code[launch->function->id].location_count > 0;
}

bool wt_search_check_lines(const wt_search *search, wt_error *error)
{
    const wt_launch *lacking = NULL;
    for (size_t i = 0; names_lines(search->predicate) && i < search->trace->launch_count; i++) {
        const wt_launch *launch = &search->trace->launches[i];
        if (!launch->recorded || !wt_selection_has(&search->scan.selection, launch)) continue;
        if (has_lines(search->trace, launch)) return true;
        lacking = launch;
    }
    return !lacking ||
           wt_fail(error, "this needs source lines, and %.100s has none; %s", lacking->signature->short_name,
                   lacking->has_code ? "compile with -lineinfo" : "record with nvdisasm on the PATH");
}

static bool needs_code(const wt_predicate *predicate)
{
    static const wt_field fields[] = {WT_FIELD_FILE, WT_FIELD_LINE, WT_FIELD_OPCODE, WT_FIELD_NAN,
                                      WT_FIELD_INF};
    for (size_t i = 0; i < WT_COUNT(fields); i++)
        if (wt_predicate_names(predicate, fields[i])) return true;
    return false;
}

bool wt_predicate_lacks_code(const wt_predicate *predicate, const wt_trace *trace, const wt_launch *launch)
{
    return launch->strand_count > 0 && !has_lines(trace, launch) &&
           (launch->has_code ? names_lines(predicate) : needs_code(predicate));
}

static void note_findings_without_threads(const wt_search *search, wt_caveat_noted *note, void *context)
{
    for (size_t i = 0; search->findings && search->predicate && i < search->predicate->nodes.count; i++) {
        const wt_node *node = &search->predicate->nodes.items[i];
        const wt_finding *finding =
            node->op == WT_OP_FINDING ? wt_findings_by_id(search->findings, node->value.bits) : NULL;
        if (finding && (finding->occurrences.count == 0 || finding->occurrences.items[0].threads.count == 0))
            note(context, wt_phrase("finding %u (%s) is not about particular threads", finding->id,
                                    wt_finding_kind_name(finding->kind))
                              .text);
    }
}

void wt_search_caveats(const wt_search *search, wt_caveat_noted *note, void *context)
{
    note_findings_without_threads(search, note, context);
    const wt_trace *trace = search->trace;
    if (trace->has_omissions)
        note(context,
             wt_phrase("a trigger kept only %s of the run", wt_counted(trace->launch_count, "launch").text)
                 .text);
    enum { UNRECORDED, PARTS, UNFINISHED, WITHOUT_CODE, WITHOUT_LINES };
    static const char *const troubles[] = {
        [UNRECORDED] = "had no warp events recorded",
        [PARTS] = "had only some blocks recorded, and the others match nothing",
        [UNFINISHED] = "did not finish, so threads and events may be missing",
        [WITHOUT_CODE] =
            "had no disassembly, and so no lines, opcodes or types; record with nvdisasm on the PATH",
        [WITHOUT_LINES] = "had no source lines; compile with -lineinfo",
    };
    bool names_code = needs_code(search->predicate) || needs_code(search->columns);
    bool needs_lines = names_lines(search->predicate) || names_lines(search->columns);
    uint64_t counts[WT_COUNT(troubles)] = {0};
    for (size_t i = 0; i < search->trace->launch_count; i++) {
        const wt_launch *launch = &search->trace->launches[i];
        if (!wt_selection_has(&search->scan.selection, launch)) continue;
        counts[UNRECORDED] += !launch->recorded;
        if (!launch->recorded) continue;
        counts[PARTS] += wt_launch_is_part(launch);
        counts[UNFINISHED] += !launch->finished;
        counts[WITHOUT_CODE] += names_code && !launch->has_code;
        counts[WITHOUT_LINES] += needs_lines && launch->has_code && !has_lines(search->trace, launch);
    }
    for (size_t i = 0; i < WT_COUNT(troubles); i++) {
        wt_label sentence;
        snprintf(sentence.text, sizeof sentence.text, "%.40s %s", wt_counted(counts[i], "launch").text,
                 troubles[i]);
        if (counts[i]) note(context, sentence.text);
    }
}
