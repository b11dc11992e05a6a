#include "analyzer/checks/tally.h"

#include <stdlib.h>

static uint64_t entry_key(wt_finding_kind kind, uint32_t variant, const wt_site *site)
{
    return wt_hash_mix(wt_hash_mix(wt_site_key(site), (uint64_t)variant << 32 | kind), site->kind);
}

/* The entry with this key, or a zeroed new one. */
static wt_tally_entry *entry_for(wt_tally *tally, uint64_t key)
{
    uint64_t *found = wt_array_reserve(&tally->entries, 1) ? wt_map_insert(&tally->index, key) : NULL;
    if (!found) return NULL;
    if (!*found) {
        tally->entries.items[tally->entries.count++] = (wt_tally_entry){0};
        *found = tally->entries.count;
    }
    return &tally->entries.items[*found - 1];
}

static bool is_before(wt_thread a, wt_thread b)
{
    return a.block != b.block ? a.block < b.block : a.thread < b.thread;
}

/* Adds all but the threads. */
static void absorb(wt_tally_entry *sum, const wt_tally_entry *part)
{
    bool is_new = sum->accesses == 0;
    bool same_target = !is_new && sum->first.target.span.start == part->first.target.span.start;
    bool takes_over = is_new || is_before(part->first.thread, sum->first.thread);
    if (same_target) {
        sum->lowest = (int64_t)part->lowest < (int64_t)sum->lowest ? part->lowest : sum->lowest;
        sum->highest = (int64_t)part->highest > (int64_t)sum->highest ? part->highest : sum->highest;
    } else if (takes_over) {
        sum->lowest = part->lowest;
        sum->highest = part->highest;
    }
    if (takes_over) {
        sum->first = part->first;
        sum->kind = part->kind;
        sum->variant = part->variant;
    }
    sum->has_other_targets |= part->has_other_targets || (!is_new && !same_target);
    sum->severity = WT_MAX(sum->severity, part->severity);
    sum->site_kinds |= part->site_kinds;
    sum->site_flags |= part->site_flags;
    sum->accesses += part->accesses;
}

static wt_tally_entry one_access(wt_fault fault, const wt_witness *witness, uint32_t repeat)
{
    return (wt_tally_entry){
        .kind = fault.kind,
        .variant = fault.variant,
        .severity = fault.severity,
        .first = *witness,
        .site_kinds = 1U << witness->site.kind,
        .site_flags = witness->site.flags,
        .accesses = repeat,
        .lowest = witness->address,
        .highest = witness->address,
    };
}

bool wt_tally_add(wt_tally *tally, const wt_view *view, uint64_t block, const wt_event *event, wt_fault fault)
{
    if (!fault.lanes) return true;
    wt_witness witness = {.site = *wt_view_site(view, event), .note = fault.note};
    wt_tally_entry *entry = entry_for(tally, entry_key(fault.kind, fault.variant, &witness.site));
    if (!entry) return false;
    WT_EACH_LANE (lane, fault.lanes) {
        witness.thread = (wt_thread){block, event->warp * WT_WARP_LANES + lane};
        witness.address = wt_lane_address(view->batch, event, lane);
        if (wt_span_distance(witness.target.span, witness.address) > 0 || lane == wt_first_lane(fault.lanes))
            witness.target = wt_lane_target(view, event, lane);
        wt_tally_entry part = one_access(fault, &witness, event->repeat);
        absorb(entry, &part);
    }
    return wt_threads_add(&entry->threads, block, event->warp, fault.lanes);
}

bool wt_tally_add_witness(wt_tally *tally, wt_finding_kind kind, wt_severity severity,
                          const wt_witness *witness)
{
    wt_tally_entry *entry = entry_for(tally, entry_key(kind, 0, &witness->site));
    if (!entry) return false;
    wt_tally_entry part = one_access((wt_fault){kind, severity, .lanes = 0}, witness, 1);
    absorb(entry, &part);
    wt_thread thread = witness->thread;
    return wt_threads_add(&entry->threads, thread.block, thread.thread / WT_WARP_LANES,
                          1U << thread.thread % WT_WARP_LANES);
}

bool wt_tally_merge(wt_tally *tally, const wt_tally *from)
{
    for (size_t i = 0; i < from->entries.count; i++) {
        const wt_tally_entry *part = &from->entries.items[i];
        wt_tally_entry *entry = entry_for(tally, entry_key(part->kind, part->variant, &part->first.site));
        if (!entry || !wt_threads_add_all(&entry->threads, &part->threads)) return false;
        absorb(entry, part);
    }
    return true;
}

void wt_tally_free(wt_tally *tally)
{
    for (size_t i = 0; i < tally->entries.count; i++)
        wt_threads_free(&tally->entries.items[i].threads);
    free(tally->entries.items);
    wt_map_free(&tally->index);
    *tally = (wt_tally){0};
}

static wt_place entry_place(const wt_trace *trace, const wt_tally_entry *entry)
{
    return wt_place_at(trace, entry->first.site.function, entry->first.site.offset);
}

/* Of one thread's faults on a line, a write says more than a read, and then the earlier instruction. */
static int compare_entries(const void *left, const void *right)
{
    const wt_tally_entry *a = left, *b = right;
    bool a_loads = a->first.site.kind == WT_LOAD, b_loads = b->first.site.kind == WT_LOAD;
    if (a_loads != b_loads) return WT_COMPARE(a_loads, b_loads);
    uint64_t a_key = wt_site_key(&a->first.site), b_key = wt_site_key(&b->first.site);
    if (a_key != b_key) return WT_COMPARE(a_key, b_key);
    return a->kind != b->kind ? WT_COMPARE(a->kind, b->kind) : WT_COMPARE(a->variant, b->variant);
}

static bool sum_by_place(const wt_trace *trace, wt_tally *tally, wt_tally *places)
{
    qsort(tally->entries.items, tally->entries.count, sizeof *tally->entries.items, compare_entries);
    for (size_t i = 0; i < tally->entries.count; i++) {
        const wt_tally_entry *part = &tally->entries.items[i];
        if (part->threads.count == 0) continue;
        wt_place place = entry_place(trace, part);
        wt_tally_entry *sum = entry_for(places, wt_hash_mix(wt_place_hash(&place), part->kind));
        if (!sum || !wt_threads_add_all(&sum->threads, &part->threads)) return false;
        absorb(sum, part);
    }
    return true;
}

bool wt_tally_report(wt_tally *tally, const wt_checking *checking, const wt_launch *launch,
                     wt_describe *describe, wt_error *error)
{
    wt_tally places = {0};
    bool ok = tally->entries.count == 0 || sum_by_place(checking->trace, tally, &places);
    for (size_t i = 0; ok && i < places.entries.count; i++) {
        wt_tally_entry *sum = &places.entries.items[i];
        wt_place place = entry_place(checking->trace, sum);
        /* A harmless launch must not lend its words and threads to a later, harmful one. */
        const char *tag = sum->severity == WT_NOTE ? wt_severity_name(WT_NOTE) : NULL;
        wt_finding *finding = wt_findings_get(checking->findings, sum->kind, sum->severity, &place, tag);
        ok = finding;
        if (!ok) break;
        wt_threads_seal(&sum->threads);
        wt_finding_add_threads(finding, launch->number, &sum->threads);
        finding->ends_launch |= sum->site_flags & WT_WITHHELD;
        if (finding->message) continue;
        finding->sides[0] = wt_tally_side(launch->event, sum);
        describe(checking, launch, sum, finding);
    }
    wt_tally_free(&places);
    wt_tally_free(tally);
    return ok || wt_fail_memory(error);
}

wt_label wt_tally_subject(const wt_launch *launch, const wt_tally_entry *entry)
{
    uint64_t count = wt_threads_count(&entry->threads);
    bool reads = entry->site_kinds & 1U << WT_LOAD;
    if (entry->site_kinds == 1U << WT_ATOMIC)
        return wt_phrase("%s an atomic update", wt_threads_do(launch, count, "make").text);
    if (entry->site_kinds == 1U << WT_LOAD || !reads)
        return wt_threads_do(launch, count, reads ? "read" : "write");
    return wt_phrase("%s and write%s", wt_threads_do(launch, count, "read").text, count == 1 ? "s" : "");
}

void wt_tally_relate_buffer(const wt_trace *trace, const wt_tally_entry *entry, wt_finding *finding)
{
    const wt_buffer *buffer = entry->first.target.buffer;
    if (!buffer) return;
    wt_place allocated = wt_buffer_allocated_at(trace, buffer);
    wt_finding_relate(finding, WT_ROLE_ALLOCATED, &allocated);
}
