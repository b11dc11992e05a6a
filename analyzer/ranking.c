/* Which finding is the cause of which, and which to read first. */
#include <stdlib.h>
#include <string.h>

#include "analyzer/steps.h"

/* Only this many of the first findings are tried as causes, so that a flood costs linear time. */
enum { CAUSES_TRIED = 256 };

#define KIND(name) WT_KIND_BIT(WT_FINDING_##name)
#define BAD_ADDRESS (KIND(USE_AFTER_FREE) | KIND(OOB_GLOBAL) | KIND(OOB_SHARED) | KIND(OOB_LOCAL))
#define RACE (KIND(RACE_STREAM) | KIND(RACE_SHARED) | KIND(RACE_GLOBAL))
#define FAULT (BAD_ADDRESS | KIND(MISALIGNED) | RACE | UNINIT | KIND(NAN_INF))
#define UNINIT (KIND(UNINIT_GLOBAL) | KIND(UNINIT_SHARED))

/* Two findings in the first launch of the possible effect. */
typedef struct {
    const wt_finding *cause, *effect;
    const wt_threads *cause_threads, *effect_threads;
} pair;

static bool always(const pair *both)
{
    (void)both;
    return true;
}

static bool has_all_its_threads(const pair *both)
{
    uint64_t count = wt_threads_count(both->effect_threads);
    return count > 0 && wt_threads_common(both->cause_threads, both->effect_threads) == count;
}

static bool has_the_same_threads(const pair *both)
{
    return both->effect_threads->count > 0 && wt_threads_equal(both->cause_threads, both->effect_threads);
}

static bool touches(const wt_finding *finding, const wt_place *place)
{
    for (size_t i = 0; i < finding->related.count; i++)
        if (finding->related.items[i].role == WT_ROLE_OTHER &&
            wt_place_equal(&finding->related.items[i].place, place))
            return true;
    return wt_place_equal(&finding->place, place);
}

static bool shares_a_line(const pair *both)
{
    return touches(both->cause, &both->effect->place) || touches(both->effect, &both->cause->place);
}

static bool shares_a_line_and_threads(const pair *both)
{
    return shares_a_line(both) && wt_threads_common(both->cause_threads, both->effect_threads) > 0;
}

/* The threads that were stopped never wrote, arrived or signalled as the others expected. */
static bool stopped_other_threads(const pair *both)
{
    return both->cause->ends_launch && wt_threads_common(both->cause_threads, both->effect_threads) == 0;
}

/* One window is too small for both. */
static bool both_end_the_launch(const pair *both)
{
    return both->cause->ends_launch && both->effect->ends_launch;
}

/* The last of a row of misaligned accesses sticks out. */
static bool is_wider_on_its_line(const pair *both)
{
    return shares_a_line(both) && has_all_its_threads(both) && !has_the_same_threads(both);
}

/* The same threads had read an integer that they shouldn't have, which makes for a wild index. */
static bool gave_a_bad_index(const pair *both)
{
    const wt_instruction *read = both->cause->place.instruction, *use = both->effect->place.instruction;
    return both->effect->ends_launch && read && use && read->type == WT_TYPE_INTEGER &&
           both->cause->place.code == both->effect->place.code && read->offset < use->offset &&
           has_all_its_threads(both);
}

/* Without lines, one unrolled statement is many places. */
static bool looks_the_same_without_lines(const pair *both)
{
    const wt_place *a = &both->cause->place, *b = &both->effect->place;
    return both->cause->kind == both->effect->kind && !a->line && !b->line &&
           strcmp(a->function, b->function) == 0;
}

/* The first rule that holds decides. */
static const struct {
    wt_kinds causes, effects;
    bool (*holds)(const pair *both);
} rules[] = {
    {KIND(MISALIGNED), BAD_ADDRESS, is_wider_on_its_line},
    {UNINIT | RACE, BAD_ADDRESS | KIND(MISALIGNED) | KIND(ASSERT), gave_a_bad_index},
    {BAD_ADDRESS, BAD_ADDRESS, has_the_same_threads},
    {KIND(OOB_SHARED), KIND(OOB_SHARED), both_end_the_launch},
    {BAD_ADDRESS, KIND(MISALIGNED) | UNINIT, has_all_its_threads},
    {BAD_ADDRESS, RACE, shares_a_line_and_threads},
    {BAD_ADDRESS | KIND(MISALIGNED) | KIND(ASSERT), UNINIT | KIND(BARRIER_DIVERGENCE) | KIND(HANG),
     stopped_other_threads},
    {KIND(BARRIER_DIVERGENCE), KIND(RACE_SHARED) | KIND(UNINIT_SHARED) | KIND(HANG), always},
    {RACE, UNINIT, shares_a_line},
    {UNINIT, UNINIT, has_the_same_threads},
    {KIND(NAN_INF), KIND(NAN_INF), has_the_same_threads},
    {BAD_ADDRESS | RACE | UNINIT, KIND(NAN_INF), has_all_its_threads},
    {FAULT, FAULT, looks_the_same_without_lines},
};

static size_t position_of(const wt_trace *trace, const wt_finding *finding)
{
    if (finding->occurrences.count == 0) return finding->position;
    return wt_trace_launch(trace, finding->occurrences.items[0].launch)->position;
}

static bool may_cause(const wt_finding *cause, const wt_finding *effect)
{
    for (const wt_finding *link = cause; link; link = link->cause)
        if (link == effect) return false;
    return cause->severity >= effect->severity;
}

static bool follows_rule(size_t rule, const wt_finding *cause, const wt_finding *effect)
{
    if (!(rules[rule].causes & WT_KIND_BIT(cause->kind)) || !may_cause(cause, effect)) return false;
    const wt_occurrence *first = &effect->occurrences.items[0];
    pair both = {cause, effect, wt_finding_threads(cause, first->launch), &first->threads};
    return both.cause_threads && rules[rule].holds(&both);
}

static wt_finding *find_cause(const wt_trace *trace, const wt_findings *findings, size_t index)
{
    const wt_finding *effect = findings->list.items[index];
    size_t count = WT_MIN(findings->list.count, CAUSES_TRIED);
    for (size_t i = 0; effect->kind == WT_FINDING_CUDA_ERROR && effect->ends_launch && i < count; i++) {
        wt_finding *cause = findings->list.items[i];
        if (cause->ends_launch && cause->kind != WT_FINDING_CUDA_ERROR && may_cause(cause, effect) &&
            position_of(trace, cause) < effect->position)
            return cause;
    }
    for (size_t rule = 0; effect->occurrences.count > 0 && rule < WT_COUNT(rules); rule++) {
        if (!(rules[rule].effects & WT_KIND_BIT(effect->kind))) continue;
        /* Among equals, the earlier stands for the later. */
        size_t candidates = rules[rule].causes == rules[rule].effects ? WT_MIN(index, count) : count;
        for (size_t i = 0; i < candidates; i++)
            if (follows_rule(rule, findings->list.items[i], effect)) return findings->list.items[i];
    }
    return NULL;
}

static int compare_findings(const void *left, const void *right, void *trace)
{
    const wt_finding *a = *(wt_finding *const *)left, *b = *(wt_finding *const *)right;
    if (!a->cause != !b->cause) return a->cause ? 1 : -1;
    if (a->severity != b->severity) return WT_COMPARE(b->severity, a->severity);
    bool both_on_speed = !((WT_KIND_BIT(a->kind) | WT_KIND_BIT(b->kind)) & ~WT_SPEED_KINDS);
    if (a->severity == WT_NOTE && a->kind != b->kind && !both_on_speed) return WT_COMPARE(a->kind, b->kind);
    if (a->severity == WT_NOTE && a->weight != b->weight) return WT_COMPARE(b->weight, a->weight);
    size_t a_position = position_of(trace, a), b_position = position_of(trace, b);
    if (a_position != b_position) return WT_COMPARE(a_position, b_position);
    if (a->kind != b->kind) return WT_COMPARE(a->kind, b->kind);
    int order = wt_place_compare(&a->place, &b->place);
    return order ? order : strcmp(a->tag, b->tag);
}

static void sort(const wt_trace *trace, wt_findings *findings)
{
    qsort_r((void *)findings->list.items, findings->list.count, sizeof *findings->list.items,
            compare_findings, (void *)trace);
}

void wt_rank_findings(const wt_trace *trace, wt_findings *findings)
{
    if (findings->list.count == 0) return;
    sort(trace, findings);
    for (size_t i = 0; i < findings->list.count; i++) {
        wt_finding *effect = findings->list.items[i];
        if (!effect->cause) effect->cause = find_cause(trace, findings, i);
    }
    /* A cause that was folded itself hands on what it had gathered. */
    for (size_t i = 0; i < findings->list.count; i++) {
        wt_finding *effect = findings->list.items[i];
        while (effect->cause && effect->cause->cause)
            effect->cause = effect->cause->cause;
    }
    sort(trace, findings);
    for (size_t i = 0; i < findings->list.count; i++)
        findings->list.items[i]->id = (unsigned)i + 1;
}
