#include "analyzer/model/finding.h"

#include <fnmatch.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const kind_names[WT_FINDING_KIND_COUNT] = {
    [WT_FINDING_USE_AFTER_FREE] = "use-after-free",
    [WT_FINDING_OOB_GLOBAL] = "oob-global",
    [WT_FINDING_OOB_SHARED] = "oob-shared",
    [WT_FINDING_OOB_LOCAL] = "oob-local",
    [WT_FINDING_MISALIGNED] = "misaligned",
    [WT_FINDING_BARRIER_DIVERGENCE] = "barrier-divergence",
    [WT_FINDING_RACE_STREAM] = "race-stream",
    [WT_FINDING_RACE_SHARED] = "race-shared",
    [WT_FINDING_RACE_GLOBAL] = "race-global",
    [WT_FINDING_UNINIT_GLOBAL] = "uninit-global",
    [WT_FINDING_UNINIT_SHARED] = "uninit-shared",
    [WT_FINDING_ASSERT] = "assert",
    [WT_FINDING_HANG] = "hang",
    [WT_FINDING_NAN_INF] = "nan-inf",
    [WT_FINDING_RULE] = "rule",
    [WT_FINDING_CUDA_ERROR] = "cuda-error",
    [WT_FINDING_LEAK] = "leak",
    [WT_FINDING_UNCOALESCED] = "uncoalesced",
    [WT_FINDING_BANK_CONFLICT] = "bank-conflict",
    [WT_FINDING_DIVERGENCE] = "divergence",
    [WT_FINDING_ATOMIC_CONTENTION] = "atomic-contention",
    [WT_FINDING_LOW_OCCUPANCY] = "low-occupancy",
    [WT_FINDING_TRANSFER] = "transfer",
};

const char *wt_finding_kind_name(wt_finding_kind kind)
{
    return kind_names[kind];
}

const char *wt_severity_name(wt_severity severity)
{
    static const char *const names[] = {[WT_NOTE] = "note", [WT_WARNING] = "warning", [WT_ERROR] = "error"};
    return names[severity];
}

const char *wt_role_name(wt_role role)
{
    static const char *const names[] = {[WT_ROLE_OTHER] = "other",
                                        [WT_ROLE_INLINED] = "inlined",
                                        [WT_ROLE_LAUNCHED] = "launched",
                                        [WT_ROLE_ALLOCATED] = "allocated",
                                        [WT_ROLE_FREED] = "freed"};
    return names[role];
}

static bool fail_naming_kinds(const char *word, size_t length, wt_error *error)
{
    wt_error_set(error, "'%.*s' names no check; there are", (int)WT_MIN(length, 100), word);
    for (size_t kind = 0; error && kind < WT_FINDING_KIND_COUNT; kind++)
        wt_error_set(error, "%s%s %s", error->message, kind ? "," : "", kind_names[kind]);
    return false;
}

bool wt_kinds_parse(const char *list, wt_kinds *kinds, wt_error *error)
{
    static const char separators[] = ", \t\r\n";
    *kinds = 0;
    for (const char *word = list + strspn(list, separators); *word; word += strspn(word, separators)) {
        size_t length = strcspn(word, separators);
        char *glob = strndup(word, length);
        if (!glob) return wt_fail_memory(error);
        wt_kinds matched = 0;
        for (size_t kind = 0; kind < WT_FINDING_KIND_COUNT; kind++)
            if (fnmatch(glob, kind_names[kind], 0) == 0) matched |= WT_KIND_BIT(kind);
        free(glob);
        if (!matched) return fail_naming_kinds(word, length, error);
        *kinds |= matched;
        word += length;
    }
    return *kinds || fail_naming_kinds("", 0, error);
}

static void free_finding(wt_finding *finding)
{
    for (size_t i = 0; i < finding->occurrences.count; i++)
        if (!finding->occurrences.items[i].borrowed) wt_threads_free(&finding->occurrences.items[i].threads);
    for (size_t i = 0; i < finding->details.count; i++)
        free(finding->details.items[i].text);
    free(finding->occurrences.items);
    free(finding->details.items);
    free(finding->related.items);
    free(finding->explanation.predicate);
    free(finding->explanation.values);
    free(finding->message);
    free(finding->tag);
    free(finding);
}

void wt_findings_free(wt_findings *findings)
{
    for (size_t i = 0; i < findings->list.count; i++)
        free_finding(findings->list.items[i]);
    for (size_t i = 0; i < findings->not_checked.count; i++)
        free(findings->not_checked.items[i]);
    free((void *)findings->list.items);
    free((void *)findings->not_checked.items);
    free(findings->ignored.items);
    wt_map_free(&findings->index);
    *findings = (wt_findings){0};
}

bool wt_findings_check(const wt_findings *findings, wt_error *error)
{
    bool failed = findings->out_of_memory;
    for (size_t i = 0; i < findings->list.count; i++)
        failed |= findings->list.items[i]->out_of_memory;
    return !failed || wt_fail_memory(error);
}

static uint64_t identity(wt_finding_kind kind, const wt_place *place, const char *tag)
{
    return wt_hash_text(wt_hash_mix(wt_place_hash(place), kind), tag);
}

wt_finding *wt_findings_get(wt_findings *findings, wt_finding_kind kind, wt_severity severity,
                            const wt_place *place, const char *tag)
{
    if (!tag) tag = "";
    uint64_t key = identity(kind, place, tag);
    wt_finding *finding = wt_map_pointer(&findings->index, key);
    if (finding) {
        finding->severity = WT_MAX(finding->severity, severity);
        return finding;
    }
    finding = malloc(sizeof *finding);
    if (finding)
        *finding = (wt_finding){.kind = kind, .severity = severity, .place = *place, .tag = strdup(tag)};
    if (!finding || !finding->tag || !wt_array_reserve(&findings->list, 1) ||
        !wt_map_set(&findings->index, key, (uintptr_t)finding)) {
        if (finding) free_finding(finding);
        findings->out_of_memory = true;
        return NULL;
    }
    return findings->list.items[findings->list.count++] = finding;
}

void wt_findings_remove(wt_findings *findings, wt_finding *finding)
{
    size_t kept = 0;
    for (size_t i = 0; i < findings->list.count; i++) {
        wt_finding *other = findings->list.items[i];
        if (other->cause == finding) other->cause = NULL;
        if (other != finding) findings->list.items[kept++] = other;
    }
    findings->list.count = kept;
    wt_map_remove(&findings->index, identity(finding->kind, &finding->place, finding->tag));
    free_finding(finding);
}

const wt_finding *wt_findings_by_id(const wt_findings *findings, uint64_t id)
{
    for (size_t i = 0; i < findings->list.count; i++)
        if (findings->list.items[i]->id == id) return findings->list.items[i];
    return NULL;
}

/* Sets `text` to a malloc'ed string or NULL, from the arguments after `format`. */
#define FORMAT_ARGUMENTS(text, format)                                                                       \
    do {                                                                                                     \
        va_list arguments;                                                                                   \
        va_start(arguments, format);                                                                         \
        if (vasprintf(&(text), format, arguments) < 0) (text) = NULL;                                        \
        va_end(arguments);                                                                                   \
    } while (0)

void wt_findings_not_checked(wt_findings *findings, const char *format, ...)
{
    char *text;
    FORMAT_ARGUMENTS(text, format);
    for (size_t i = 0; text && i < findings->not_checked.count; i++) {
        if (strcmp(findings->not_checked.items[i], text) != 0) continue;
        free(text);
        return;
    }
    if (text && wt_array_push(&findings->not_checked, text)) return;
    free(text);
    findings->out_of_memory = true;
}

void wt_finding_say(wt_finding *finding, const char *format, ...)
{
    char *text;
    FORMAT_ARGUMENTS(text, format);
    free(finding->message);
    finding->message = text;
    finding->out_of_memory |= !text;
}

void wt_finding_detail(wt_finding *finding, const char *label, const char *format, ...)
{
    wt_detail detail = {.label = label};
    FORMAT_ARGUMENTS(detail.text, format);
    if (detail.text && wt_array_push(&finding->details, detail)) return;
    free(detail.text);
    finding->out_of_memory = true;
}

void wt_finding_relate(wt_finding *finding, wt_role role, const wt_place *place)
{
    if (!wt_place_is_known(place)) return;
    for (size_t i = 0; i < finding->related.count; i++)
        if (finding->related.items[i].role == role && wt_place_equal(&finding->related.items[i].place, place))
            return;
    finding->out_of_memory |= !wt_array_push(&finding->related, (wt_related){role, *place});
}
