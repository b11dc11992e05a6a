#include "analyzer/speed/speed.h"

#include <stdlib.h>

enum {
    TOY_STEPS = 1 << 13,   /* a smaller launch takes less time than launching it does */
    LEAST_WASTE = 1 << 15, /* of a note, in steps: 1 MiB of sectors */
    LAUNCH_PERCENT = 20,   /* of a launch's work that must be wasted */
    TRACE_PERCENT = 1,     /* and of all recorded work */
};

#define KERNEL_KINDS (WT_SPEED_KINDS & ~WT_KIND_BIT(WT_FINDING_TRANSFER))

static const struct {
    wt_finding_kind kind;
    bool (*judge)(const wt_judging *judging);
} judges[] = {
    {WT_FINDING_UNCOALESCED, wt_judge_uncoalesced},
    {WT_FINDING_BANK_CONFLICT, wt_judge_bank_conflict},
    {WT_FINDING_DIVERGENCE, wt_judge_divergence},
    {WT_FINDING_ATOMIC_CONTENTION, wt_judge_atomic_contention},
    {WT_FINDING_LOW_OCCUPANCY, wt_judge_low_occupancy},
};

typedef struct {
    wt_checking checking;
    wt_measures launch;
    double trace_steps;
} speed_check;

typedef WT_ARRAY(wt_wasteful_line) line_list;

bool wt_is_real_share(double waste, uint64_t work)
{
    return 100 * waste >= LAUNCH_PERCENT * (double)work;
}

wt_label wt_average_label(uint64_t sum, uint64_t count)
{
    uint64_t tenths = (uint64_t)WT_MIN(10 * ((double)sum / (double)count) + 0.5, 0x1p63);
    if (tenths % 10 == 0) return wt_phrase("%s", wt_thousands(tenths / 10).text);
    return wt_phrase("%s.%u", wt_thousands(tenths / 10).text, (unsigned)(tenths % 10));
}

const char *wt_line_accesses(const wt_wasteful_line *line)
{
    if (!(line->site_kinds & 1U << WT_STORE)) return "loads";
    return line->site_kinds & 1U << WT_LOAD ? "loads and stores" : "stores";
}

wt_finding *wt_note_waste(const wt_judging *judging, wt_finding_kind kind, const wt_place *place,
                          const char *tag, double waste)
{
    wt_finding *finding = wt_findings_get(judging->checking->findings, kind, WT_NOTE, place, tag);
    if (!finding) return NULL;
    finding->weight += waste;
    wt_finding_add_threads(finding, judging->launch->number, NULL);
    return finding;
}

static bool gather_lines(const wt_judging *judging, const wt_line_judge *judge, line_list *lines)
{
    const wt_trace *trace = judging->checking->trace;
    wt_map index = {0}; /* place -> index + 1 */
    bool ok = true;
    for (size_t i = 0; ok && i < judging->measures->instructions.count; i++) {
        const wt_measured *measured = &judging->measures->instructions.items[i];
        double waste = judge->waste(measured);
        if (waste <= 0 && !judge->takes_whole_lines) continue;
        wt_place place = wt_place_at(trace, measured->site.function, measured->site.offset);
        if (wt_place_is_in_library(trace, judging->launch, &place)) continue;
        uint64_t *found = wt_array_reserve(lines, 1) ? wt_map_insert(&index, wt_place_hash(&place)) : NULL;
        ok = found;
        if (!ok) break;
        if (!*found) {
            lines->items[lines->count++] = (wt_wasteful_line){.place = place, .worst = measured};
            *found = lines->count;
        }
        wt_wasteful_line *line = &lines->items[*found - 1];
        if (waste > judge->waste(line->worst)) {
            line->place = place;
            line->worst = measured;
        }
        wt_costs_add(&line->costs, &measured->costs);
        line->site_kinds |= 1U << measured->site.kind;
        line->waste += waste;
    }
    wt_map_free(&index);
    return ok;
}

bool wt_judge_lines(const wt_judging *judging, const wt_line_judge *judge)
{
    line_list lines = {0};
    bool ok = gather_lines(judging, judge, &lines);
    const wt_costs *total = &judging->measures->total;
    uint64_t work = judge->in_requests ? total->requests : total->steps;
    double waste = 0;
    size_t worst = 0, wasteful = 0;
    for (size_t i = 0; i < lines.count; i++) {
        waste += lines.items[i].waste;
        wasteful += lines.items[i].waste > 0;
        if (lines.items[i].waste > lines.items[worst].waste) worst = i;
    }
    for (size_t i = 0; ok && i < lines.count && wt_is_real_share(waste, work); i++) {
        const wt_wasteful_line *line = &lines.items[i];
        if (i != worst && !wt_is_real_share(line->waste, work)) continue;
        wt_finding *finding = wt_note_waste(judging, judge->kind, &line->place, NULL, line->waste);
        ok = finding;
        if (!ok || finding->message) continue;
        judge->describe(judging, line, finding);
        wt_label all = wt_phrase(", and %.0f%% with %s", 100 * waste / (double)work,
                                 wt_counted(wasteful - 1, "more line").text);
        wt_finding_detail(finding, "cost", "wastes %.0f%% of the launch's %s in %s%s",
                          100 * line->waste / (double)work, judge->in_requests ? "lanes" : "memory work",
                          wt_counted(line->costs.requests, "request").text,
                          100 * (waste - line->waste) >= (double)work ? all.text : "");
    }
    free(lines.items);
    return ok;
}

static bool wants_launch(void *context, const wt_launch *launch)
{
    (void)context;
    return launch->finished && !(launch->flags & WT_WITHHELD);
}

static bool visit(void *context, void *strand, const wt_view *view, wt_error *error)
{
    (void)context;
    return wt_measure(strand, view) || wt_fail_memory(error);
}

static bool merge(void *context, void *strand, const wt_launch *launch, wt_error *error)
{
    (void)launch;
    return wt_measures_add(&((speed_check *)context)->launch, strand) || wt_fail_memory(error);
}

static bool end_launch(void *context, const wt_launch *launch, wt_error *error)
{
    speed_check *self = context;
    wt_judging judging = {&self->checking, launch, &self->launch};
    self->trace_steps += (double)self->launch.total.steps;
    bool ok = true;
    if (self->launch.total.steps >= TOY_STEPS && !wt_launch_is_from_library(self->checking.trace, launch))
        for (size_t i = 0; ok && i < WT_COUNT(judges); i++)
            ok = !(self->checking.kinds & WT_KIND_BIT(judges[i].kind)) || judges[i].judge(&judging);
    wt_measures_free(&self->launch);
    return ok || wt_fail_memory(error);
}

static void free_strand(void *context, void *strand)
{
    (void)context;
    wt_measures_free(strand);
}

static bool finish(void *state, wt_error *error)
{
    (void)error;
    const speed_check *self = state;
    wt_findings *findings = self->checking.findings;
    double least = WT_MAX(LEAST_WASTE, self->trace_steps * TRACE_PERCENT / 100);
    for (size_t i = findings->list.count; i-- > 0;) {
        wt_finding *finding = findings->list.items[i];
        if (KERNEL_KINDS & WT_KIND_BIT(finding->kind) && finding->weight < least)
            wt_findings_remove(findings, finding);
    }
    return true;
}

static void free_state(void *state)
{
    wt_measures_free(&((speed_check *)state)->launch);
}

const wt_check wt_check_speed = {
    .kinds = KERNEL_KINDS,
    .state_bytes = sizeof(speed_check),
    .visitor = {.strand_bytes = sizeof(wt_measures),
                .wants_launch = wants_launch,
                .needs_outline = true,
                .visit = visit,
                .merge = merge,
                .end_launch = end_launch,
                .free_strand = free_strand},
    .finish = finish,
    .free_state = free_state,
};
