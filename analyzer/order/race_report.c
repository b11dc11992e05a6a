/* From pairs of instructions to findings: one for each line that writes. */
#include <stdlib.h>
#include <string.h>

#include "analyzer/order/generated.h"
#include "analyzer/order/phrases.h"
#include "analyzer/order/races.h"

/* A race as it is reported: `here` writes. */
typedef struct {
    wt_race *race;
    wt_race_side *here, *other;
    wt_place place, other_place;
    wt_severity severity;
    const char *excuse; /* why it is not judged, or NULL */
} entry;

typedef struct {
    const wt_checking *checking;
    const wt_launch *launch;
    wt_finding_kind kind;
    const wt_races *races;
} reporting;

static const struct {
    const char *why, *fix;
} advice[WT_RACE_NONE] = {
    [WT_RACE_COPY] =
        {"the copy is asynchronous, and no wait or barrier stands between it and the other access",
         "wait for the copy, then pass a barrier; and pass one before reusing its destination"},
    [WT_RACE_NARROW_SCOPE] = {"an access of block scope is not atomic for other blocks",
                              "use an atomic of device scope"},
    [WT_RACE_NO_RELEASE] =
        {"an atomic or a flag leads from one to the other, but no fence wide enough comes before it",
         "put a fence before it (__threadfence() between blocks), or make it a release"},
    [WT_RACE_VOLATILE_DATA] =
        {"an atomic or a flag announces the data with no fence before it; volatile orders nothing",
         "put __threadfence() before it, or make it a release"},
    [WT_RACE_STALE_CACHE] = {"no fence follows the read of the flag, so a cached older value can be read",
                             "put __threadfence() after that read, or make it an acquire"},
    [WT_RACE_NO_ACQUIRE] =
        {"no fence follows the read of the flag; it works while the data is not in the L1 cache",
         "put __threadfence() after that read, or make it an acquire"},
    [WT_RACE_UNORDERED] =
        {"no barrier stands between the two accesses",
         "put __syncthreads() between them, use atomics, or give each thread its own element"},
    [WT_RACE_IN_WARP] =
        {"the lanes of a warp need not run in step, and no __syncwarp() stands between the accesses",
         "put __syncwarp() between them; volatile is not enough"},
    [WT_RACE_IN_INSTRUCTION] = {"lanes of one warp store different values to one address, and any may win",
                                "give each lane its own element, or let one lane store"},
    [WT_RACE_LOST_UPDATE] = {"lanes of one warp update one element at once, and all but one update is lost",
                             "use an atomic"},
    [WT_RACE_CHORUS] =
        {"several blocks store to one address, which is harmless only if the value is the same",
         "let one thread store it; `--values all` records whether the values differ"},
};

/* These make a warp converge, and finish the loads that feed them. */
static bool converges(const char *text)
{
    static const char *const opcodes[] = {"SHFL", "VOTE", "MATCH", "REDUX", "MMA", "WARPSYNC"};
    for (size_t i = 0; i < WT_COUNT(opcodes); i++)
        if (strstr(text, opcodes[i])) return true;
    return false;
}

static bool converges_between(const wt_trace *trace, const wt_site *from, const wt_site *to)
{
    if (from->function != to->function || from->function == WT_NONE) return false;
    const wt_code *code = &trace->contents->code[from->function];
    for (size_t i = 0; i < code->instruction_count; i++)
        if (wt_may_lie_between(from->offset, code->instructions[i].offset, to->offset) &&
            converges(code->instructions[i].text))
            return true;
    return false;
}

static bool is_excused_by_habit(const wt_races *races, const entry *it)
{
    if (it->race->reason == WT_RACE_VOLATILE_DATA)
        return wt_races_habit(races, &it->here->origin, WT_HABIT_IS_POLLED);
    return it->here->origin.use == WT_STRONG_WRITE && it->other->origin.use == WT_PLAIN_READ &&
           wt_races_habit(races, &it->other->origin, WT_HABIT_PEEKS);
}

/* WT_NOTE for what is not reported. */
static wt_severity severity_of(const reporting *report, const entry *it)
{
    const wt_origin *first = &it->race->sides[0].origin, *second = &it->race->sides[1].origin;
    bool is_library = it->place.is_library && it->other_place.is_library;
    if (is_excused_by_habit(report->races, it) || it->excuse) return WT_NOTE;
    switch (it->race->reason) {
    case WT_RACE_UNKNOWN_VALUES:
    case WT_RACE_IN_STEP:
        return WT_NOTE;
    case WT_RACE_CHORUS:
        return is_library ? WT_NOTE : WT_WARNING;
    case WT_RACE_NO_ACQUIRE:
        return is_library || !it->place.line ? WT_NOTE : WT_WARNING;
    case WT_RACE_NO_RELEASE:
        return wt_use_writes(first->use) ? WT_ERROR : is_library ? WT_NOTE : WT_WARNING;
    case WT_RACE_IN_WARP:
        if (!converges_between(report->checking->trace, &first->site, &second->site)) return WT_ERROR;
        return wt_use_writes(first->use) && it->place.line && !is_library ? WT_WARNING : WT_NOTE;
    default:
        break;
    }
    bool tests_flag = report->kind == WT_FINDING_RACE_GLOBAL && !wt_use_writes(it->other->origin.use) &&
                      wt_races_habit(report->races, &it->here->origin, WT_HABIT_SETS_FLAG);
    return tests_flag ? WT_WARNING : WT_ERROR;
}

static entry entry_of(const reporting *report, wt_race *race)
{
    wt_place places[2];
    for (int side = 0; side < 2; side++) {
        const wt_site *site = &race->sides[side].origin.site;
        places[side] = wt_place_at(report->checking->trace, site->function, site->offset);
    }
    wt_use first = race->sides[0].origin.use, second = race->sides[1].origin.use;
    bool here = wt_use_writes(first) != wt_use_writes(second) ? wt_use_writes(second)
                : first != second                             ? second == WT_PLAIN_WRITE
                                                              : wt_place_compare(&places[1], &places[0]) > 0;
    entry it = {race, &race->sides[here], &race->sides[!here], places[here], places[!here], WT_NOTE, NULL};
    it.excuse = wt_excuse_for_generated_code(report->checking->trace, report->launch, it.here, it.other);
    it.severity = severity_of(report, &it);
    return it;
}

static int compare_entries(const void *left, const void *right)
{
    const entry *a = left, *b = right;
    int order = wt_place_compare(&a->place, &b->place);
    if (order) return order;
    if (a->severity != b->severity) return WT_COMPARE(b->severity, a->severity);
    if (a->race->reason != b->race->reason) return WT_COMPARE(a->race->reason, b->race->reason);
    if (a->other->origin.use != b->other->origin.use)
        return WT_COMPARE(a->other->origin.use, b->other->origin.use);
    return WT_COMPARE(a->race, b->race);
}

static wt_label memory_label(const reporting *report, uint64_t address, wt_finding *finding)
{
    const wt_launch *launch = report->launch;
    if (report->kind == WT_FINDING_RACE_SHARED) {
        uint64_t offset = address % (1U << WT_CLUSTER_RANK_SHIFT) - launch->function->shared_start;
        wt_finding_detail(finding, "memory", "byte %s of shared memory", wt_thousands(offset).text);
        return wt_phrase("shared memory");
    }
    const wt_buffer *buffer = wt_buffer_at(report->checking->trace, address, launch->position);
    finding->has_address = true;
    finding->address = address;
    if (!buffer) return wt_phrase("global memory");
    wt_place allocated = wt_buffer_allocated_at(report->checking->trace, buffer);
    wt_finding_relate(finding, WT_ROLE_ALLOCATED, &allocated);
    wt_finding_detail(finding, "buffer", "%s; the example is at byte %s",
                      wt_buffer_summary(report->checking->trace, buffer).text,
                      wt_thousands(address - buffer->address).text);
    return wt_buffer_label(launch, buffer);
}

static void advise(const reporting *report, const entry *it, wt_finding *finding)
{
    const char *why = advice[it->race->reason].why, *fix = advice[it->race->reason].fix;
    if (it->race->reason == WT_RACE_UNORDERED && it->here->example.block != it->other->example.block) {
        why = "they are in different blocks, which __syncthreads() does not order";
        fix = report->kind == WT_FINDING_RACE_SHARED
                  ? "put a cluster barrier between them"
                  : "split the kernel in two, or use a grid sync, atomics, or a flag with fences";
    }
    if (it->race->reason == WT_RACE_IN_WARP && it->severity == WT_WARNING)
        why = "only a shuffle or a vote stands between the accesses, which promises nothing about memory";
    wt_finding_detail(finding, "why", "%s", why);
    wt_finding_detail(finding, "fix", "%s", fix);
}

static void describe(const reporting *report, const entry *it, uint64_t threads, wt_finding *finding)
{
    const wt_launch *launch = report->launch;
    const char *here = wt_access_noun(&it->here->origin.site),
               *other = wt_access_noun(&it->other->origin.site);
    wt_detail_other(finding, other, &it->other_place);
    wt_finding_detail(finding, "example", "the %s of %s, and the %s of %s", here,
                      wt_thread_label(launch, it->here->example).text, other,
                      wt_thread_label(launch, it->other->example).text);
    const wt_race_side *sides[] = {it->here, it->other};
    for (size_t i = 0; i < WT_COUNT(sides); i++)
        finding->sides[i] = (wt_finding_side){launch->event, true, sides[i]->example, sides[i]->origin.site,
                                              it->race->address};
    wt_label memory = memory_label(report, it->race->address, finding);
    wt_finding_say(finding, "%s on %s (%s against %s)", wt_threads_do(launch, threads, "race").text,
                   memory.text, here, other);
    advise(report, it, finding);
}

/* The entries are of one place, the gravest first. */
static bool report_place(const reporting *report, const entry *entries, size_t count)
{
    wt_findings *findings = report->checking->findings;
    if (entries->severity == WT_NOTE) {
        if (entries->excuse)
            wt_findings_not_checked(findings, "%s", entries->excuse);
        else if (entries->race->reason == WT_RACE_UNKNOWN_VALUES && !entries->place.is_library &&
                 entries->place.line)
            wt_findings_not_checked(
                findings,
                "whether the threads that store to one address at %s store the same value; "
                "record with --values all",
                wt_place_label(&entries->place).text);
        return true;
    }
    wt_finding *finding = wt_findings_get(findings, report->kind, entries->severity, &entries->place, NULL);
    wt_threads threads = {0};
    bool ok = finding;
    for (const entry *it = entries; ok && it < entries + count; it++) {
        /* Lanes that collide within a warp belong to the line's race, once it has one. */
        if (it->severity == WT_NOTE && it->race->reason != WT_RACE_UNKNOWN_VALUES &&
            it->race->reason != WT_RACE_IN_STEP)
            continue;
        ok = wt_threads_add_all(&threads, &it->here->threads) &&
             wt_threads_add_all(&threads, &it->other->threads);
        wt_finding_relate(finding, WT_ROLE_OTHER, &it->other_place);
    }
    if (ok) {
        wt_threads_seal(&threads);
        wt_finding_add_threads(finding, report->launch->number, &threads);
        if (!finding->message) describe(report, entries, wt_threads_count(&threads), finding);
    }
    wt_threads_free(&threads);
    return ok;
}

bool wt_races_report(wt_races *races, const wt_checking *checking, const wt_launch *launch,
                     wt_finding_kind kind, wt_error *error)
{
    const reporting report = {checking, launch, kind, races};
    size_t count = races->list.count;
    entry *entries = calloc(count + 1, sizeof *entries);
    bool ok = entries;
    for (size_t i = 0; ok && i < count; i++)
        entries[i] = entry_of(&report, &races->list.items[i]);
    if (ok) qsort(entries, count, sizeof *entries, compare_entries);
    for (size_t start = 0, end = 0; ok && start < count; start = end) {
        while (end < count && wt_place_equal(&entries[start].place, &entries[end].place))
            end++;
        ok = report_place(&report, entries + start, end - start);
    }
    free(entries);
    wt_races_free(races);
    return ok || wt_fail_memory(error);
}
