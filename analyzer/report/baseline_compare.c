/* Pairs a report's entries with a baseline's findings, one to one, and judges those that are left over. */
#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "analyzer/model/signature.h"
#include "analyzer/report/baseline.h"
#include "analyzer/report/phrases.h"

/* All the launches of the kernels of one name, whatever their parameters. */
typedef struct {
    const wt_signature *signature;
    bool is_selected, has_gaps, lacks_values;
} kernel_coverage;

typedef struct {
    const wt_baseline *baseline;
    wt_report *report;
    bool *is_old_paired, *is_entry_paired;
    bool has_omissions, has_unrecorded;
    wt_map kernels;    /* kernel_key -> kernel_coverage */
    wt_map host_files; /* the file_key of each host frame */
} comparison;

/* Without the parameters, which a fix often changes. */
static uint64_t kernel_key(const char *name)
{
    size_t length;
    const char *proper = wt_name_proper(name, &length);
    uint64_t hash = 0;
    for (size_t i = 0; i < length; i++)
        hash = wt_hash_mix(hash, (unsigned char)proper[i]);
    return hash;
}

static uint64_t file_key(const char *file, const char *object)
{
    return wt_hash_text(0, basename(*file || !object ? file : object));
}

/* Of a line without its spaces and comments. */
static uint64_t code_key(const char *text, size_t length, bool is_python)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < length && !(is_python && text[i] == '#'); i++) {
        if (!is_python && text[i] == '/' && i + 1 < length && (text[i + 1] == '/' || text[i + 1] == '*')) {
            const char *end = text[i + 1] == '*' ? memmem(text + i + 2, length - i - 2, "*/", 2) : NULL;
            if (!end) break;
            i = (size_t)(end + 1 - text);
        } else if (!isspace((unsigned char)text[i])) {
            hash = wt_hash_mix(hash, (unsigned char)text[i]);
        }
    }
    return hash;
}

static void pair(comparison *self, size_t old_index, size_t entry_index)
{
    wt_entry *entry = &self->report->entries.items[entry_index];
    self->is_old_paired[old_index] = self->is_entry_paired[entry_index] = true;
    entry->is_known |= entry->finding->severity <= self->baseline->findings.items[old_index].severity;
}

/* Without a line, template arguments are all that tells a framework's operators apart. */
static bool occurs_in(const wt_entry *entry, const wt_old_finding *old)
{
    const wt_finding *finding = entry->finding;
    if ((old->place.line || !*old->kernel) && strcmp(finding->place.function, old->place.function) == 0)
        return true;
    uint64_t key = kernel_key(old->kernel);
    for (size_t i = 0; i < finding->occurrences.count; i++)
        if (kernel_key(
                wt_trace_launch(entry->trace, finding->occurrences.items[i].launch)->signature->name) == key)
            return true;
    return false;
}

static bool pair_by_fingerprint(comparison *self)
{
    wt_map entries = {0}; /* fingerprint -> id */
    bool ok = true;
    for (size_t i = 0; ok && i < self->report->entries.count; i++)
        ok = wt_map_set(&entries, self->report->entries.items[i].fingerprint, i + 1);
    for (size_t i = 0; ok && i < self->baseline->findings.count; i++) {
        const wt_old_finding *old = &self->baseline->findings.items[i];
        uint64_t id = wt_map_get(&entries, old->fingerprint);
        if (id && (old->place.line || !*old->kernel || occurs_in(&self->report->entries.items[id - 1], old)))
            pair(self, i, id - 1);
    }
    wt_map_free(&entries);
    return ok;
}

/* What a finding is, apart from its kernel; by the line's text, and by its number. */
typedef struct {
    uint64_t by_text, by_number;
} likeness;

static likeness likeness_of(wt_finding_kind kind, const char *tag, const wt_place *place, const char *text,
                            size_t length)
{
    uint64_t hash = wt_hash_text(wt_hash_mix(file_key(place->file, NULL), kind), tag);
    bool is_python = fnmatch("*.py", place->file, 0) == 0;
    return (likeness){length ? wt_hash_mix(hash, code_key(text, length, is_python)) : 0,
                      wt_hash_mix(hash, place->line)};
}

static bool are_alike(likeness a, likeness b)
{
    return a.by_text && b.by_text ? a.by_text == b.by_text : a.by_number == b.by_number;
}

/* A fingerprint changes with a comment on its line, with the kernel that reaches an inlined line first, and
 * when a trace is recorded without sources. */
static bool pair_by_likeness(comparison *self)
{
    const wt_baseline *baseline = self->baseline;
    likeness *olds = calloc(baseline->findings.count + 1, sizeof *olds);
    for (size_t i = 0; olds && i < baseline->findings.count; i++) {
        const wt_old_finding *old = &baseline->findings.items[i];
        olds[i] = likeness_of(old->kind, old->tag, &old->place, old->source, strlen(old->source));
    }
    for (size_t i = 0; olds && i < self->report->entries.count; i++) {
        const wt_entry *entry = &self->report->entries.items[i];
        size_t length;
        const char *text = wt_place_text(&entry->finding->place, &length);
        likeness own =
            likeness_of(entry->finding->kind, entry->finding->tag, &entry->finding->place, text, length);
        for (size_t k = 0; !self->is_entry_paired[i] && k < baseline->findings.count; k++)
            if (!self->is_old_paired[k] && are_alike(own, olds[k]) &&
                occurs_in(entry, &baseline->findings.items[k]))
                pair(self, k, i);
    }
    bool ok = olds;
    free(olds);
    return ok;
}

/* The CUDA error that a fault leads to; or without lines, another instruction of an unrolled statement. */
static bool echoes(const wt_finding *effect, const wt_finding *cause)
{
    return effect->kind == WT_FINDING_CUDA_ERROR || (effect->kind == cause->kind && !effect->place.line);
}

/* A new finding must not hide under a known cause. */
static void recount(wt_report *report)
{
    memset(report->counts, 0, sizeof report->counts);
    for (size_t i = 0; i < report->entries.count; i++) {
        wt_entry *entry = &report->entries.items[i];
        if (entry->cause && entry->cause->is_known) {
            entry->is_known |= echoes(entry->finding, entry->cause->finding);
            if (!entry->is_known) entry->cause = NULL;
        }
        if (!wt_entry_stands_alone(entry)) continue;
        report->known_count += entry->is_known;
        report->counts[entry->finding->severity] += !entry->is_known;
    }
}

static bool survey_trace(comparison *self, const wt_trace *trace)
{
    self->has_omissions |= trace->has_omissions;
    for (size_t i = 0; i < trace->launch_count; i++) {
        const wt_launch *launch = &trace->launches[i];
        kernel_coverage *kernel =
            wt_map_object(&self->kernels, kernel_key(launch->signature->name), sizeof *kernel);
        if (!kernel) return false;
        kernel->signature = launch->signature;
        kernel->is_selected |= wt_selection_has(&self->report->selection, launch);
        kernel->has_gaps |= !launch->recorded || !launch->finished || !launch->has_code ||
                            launch->event->launch.end_block != 0;
        self->has_unrecorded |= !launch->recorded;
        kernel->lacks_values |= trace->contents->process.values == WT_VALUES_NONE;
    }
    for (size_t i = 0; i < trace->contents->stack_count; i++) {
        const wt_stack *stack = &trace->contents->stacks[i];
        for (const wt_frame *frame = stack->frames; frame != stack->frames + stack->frame_count; frame++)
            if (!wt_map_insert(&self->host_files, file_key(frame->line ? frame->file : "", frame->object)))
                return false;
    }
    return true;
}

static bool was_checked(const wt_policy *policy, const wt_old_finding *old)
{
    if (old->kind != WT_FINDING_RULE) return policy->kinds & WT_KIND_BIT(old->kind);
    for (size_t i = 0; policy->rules && i < policy->rules->list.count; i++) {
        const wt_rule *rule = &policy->rules->list.items[i];
        if (rule->verb != WT_RULE_IGNORE && strcmp(rule->name, old->tag) == 0) return true;
    }
    return false;
}

static bool may_be_ignored(const wt_report *report, const wt_old_finding *old, const kernel_coverage *kernel)
{
    const wt_rules *rules = report->policy.rules;
    for (size_t i = 0; rules && i < rules->list.count; i++) {
        const wt_rule *rule = &rules->list.items[i];
        if (rule->verb == WT_RULE_IGNORE && rule->kinds & WT_KIND_BIT(old->kind) &&
            (!rule->kernel || (kernel && wt_signature_matches(kernel->signature, rule->kernel))) &&
            wt_report_ignored(report, i).whole)
            return true;
    }
    return false;
}

static const char *doubt_about(const comparison *self, const wt_old_finding *old)
{
    const wt_report *report = self->report;
    const kernel_coverage *kernel =
        *old->kernel ? wt_map_pointer(&self->kernels, kernel_key(old->kernel)) : NULL;
    if (!was_checked(&report->policy, old)) return "its check did not run";
    if (self->has_omissions) return "a trigger left out part of the run";
    if (*old->kernel && !kernel) return "its kernel did not run";
    if (kernel ? !kernel->is_selected : !wt_selection_is_all(&report->selection)) return "it is not selected";
    if (kernel && kernel->has_gaps) return "its kernel was not checked in full";
    if (kernel && kernel->lacks_values && old->kind == WT_FINDING_NAN_INF) return "no values were recorded";
    if (self->has_unrecorded &&
        (old->kind == WT_FINDING_UNINIT_GLOBAL || old->kind == WT_FINDING_RACE_STREAM))
        return "it depends on launches that were not recorded";
    if (!report->complete) return "the recording is incomplete";
    if (!kernel && report->failed) return "the program failed";
    if (!kernel && (report->checked_launches == 0 ||
                    (wt_place_is_known(&old->place) &&
                     !wt_map_find(&self->host_files, file_key(old->place.file, old->place.object)))))
        return "its code did not run";
    return may_be_ignored(report, old, kernel) ? "an `ignore` rule may hide it" : NULL;
}

static bool list_absences(comparison *self)
{
    wt_report *report = self->report;
    for (size_t i = 0; i < report->trace_count; i++)
        if (!survey_trace(self, report->traces[i].trace)) return false;
    for (size_t i = 0; i < self->baseline->findings.count; i++) {
        if (self->is_old_paired[i]) continue;
        wt_absence absence = {&self->baseline->findings.items[i], NULL};
        absence.doubt = doubt_about(self, absence.old);
        report->fixed_count += !absence.doubt;
        if (!wt_array_push(&report->absences, absence)) return false;
    }
    return true;
}

bool wt_baseline_compare(const wt_baseline *baseline, wt_report *report)
{
    comparison self = {.baseline = baseline,
                       .report = report,
                       .is_old_paired = calloc(baseline->findings.count + 1, sizeof(bool)),
                       .is_entry_paired = calloc(report->entries.count + 1, sizeof(bool))};
    bool ok = self.is_old_paired && self.is_entry_paired && pair_by_fingerprint(&self) &&
              pair_by_likeness(&self) && list_absences(&self);
    if (ok) recount(report);
    for (wt_map_entry *at = wt_map_next(&self.kernels, NULL); at; at = wt_map_next(&self.kernels, at))
        free((void *)(uintptr_t)at->value);
    wt_map_free(&self.kernels);
    wt_map_free(&self.host_files);
    free(self.is_old_paired);
    free(self.is_entry_paired);
    return ok;
}
