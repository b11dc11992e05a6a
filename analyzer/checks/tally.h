/* Gathers failing threads by instruction, and turns them into findings by source place. A check keeps one in
 * each strand's state and one for the launch, merges the former into the latter, and reports at its end. */
#ifndef WT_ANALYZER_CHECKS_TALLY_H
#define WT_ANALYZER_CHECKS_TALLY_H

#include "analyzer/checks/check.h"
#include "analyzer/model/words.h"

/* One failing access of one thread. */
typedef struct {
    wt_thread thread;
    wt_site site;
    uint64_t address;
    wt_target target;
    uint64_t note; /* the check's own */
} wt_witness;

typedef struct {
    wt_finding_kind kind;
    uint32_t variant; /* the check's own: entries that differ in it are kept apart until they are reported */
    wt_severity severity;
    wt_threads threads;
    wt_witness first;    /* the first failing access of the lowest thread */
    uint32_t site_kinds; /* 1 << wt_kind of the accesses */
    uint32_t site_flags; /* their wt_site_flags together */
    uint64_t accesses;
    /* Bounds, as signed numbers, on the addresses that meant `first.target`, and whether some meant another.
     */
    uint64_t lowest, highest;
    bool has_other_targets;
} wt_tally_entry;

/* Starts zeroed. */
typedef struct {
    WT_ARRAY(wt_tally_entry) entries;
    wt_map index;
} wt_tally;

/* What some lanes of an event did wrong. */
typedef struct {
    wt_finding_kind kind;
    wt_severity severity;
    uint32_t variant;
    uint32_t lanes; /* active ones; 0 adds nothing */
    uint64_t note;  /* for the witness, which is the lowest of these lanes */
} wt_fault;

/* `accesses` are the call's if it is a launch, else NULL. */
static inline wt_finding_side wt_tally_side(const wt_host_event *call, const wt_tally_entry *accesses)
{
    if (!accesses) return (wt_finding_side){.call = call};
    return (wt_finding_side){call, true, accesses->first.thread, accesses->first.site,
                             accesses->first.address};
}

/* These three return false if memory ran out. Merging leaves `from` as it was. */
bool wt_tally_add(wt_tally *tally, const wt_view *view, uint64_t block, const wt_event *event,
                  wt_fault fault);
/* For a fault that is known only once its event is gone. */
bool wt_tally_add_witness(wt_tally *tally, wt_finding_kind kind, wt_severity severity,
                          const wt_witness *witness);
bool wt_tally_merge(wt_tally *tally, const wt_tally *from);
/* Leaves it empty, and usable. */
void wt_tally_free(wt_tally *tally);

/* Gives a new finding its message and details. `entry` sums up all instructions of its place in its first
 * launch, with sealed threads. */
typedef void wt_describe(const wt_checking *checking, const wt_launch *launch, const wt_tally_entry *entry,
                         wt_finding *finding);

/* Adds the launch's threads to the findings, passing over entries without any, and empties the tally.
 * Launches must be reported in rising order. */
bool wt_tally_report(wt_tally *tally, const wt_checking *checking, const wt_launch *launch,
                     wt_describe *describe, wt_error *error);

/* For a `describe`: "192 of 40,192 threads read and write", by the kinds of the entry's accesses. */
wt_label wt_tally_subject(const wt_launch *launch, const wt_tally_entry *entry);
/* For a `describe`: relates where the witness's buffer was allocated, if it has one. */
void wt_tally_relate_buffer(const wt_trace *trace, const wt_tally_entry *entry, wt_finding *finding);

#endif
