/* Where two runs part. docs/diff.md says what is compared. */
#ifndef WT_ANALYZER_DIFF_DIFF_H
#define WT_ANALYZER_DIFF_DIFF_H

#include "analyzer/diff/tolerance.h"
#include "analyzer/history/action.h"
#include "analyzer/model/finding.h"
#include "analyzer/model/selection.h"
#include "analyzer/model/words.h"
#include "analyzer/report/printer.h"

typedef enum { WT_GOOD, WT_BAD, WT_SIDES } wt_side;

typedef struct {
    const wt_trace *trace[WT_SIDES];
    wt_selection selection; /* a pair is selected by its bad launch */
    wt_tolerance tolerance;
    wt_value_type assumed_type; /* of values whose type neither trace knows */
    bool strict;                /* count what follows from the order of atomics too */
    uint64_t memory_bytes;      /* roughly how much of each run to hold at a time; 0 for the default */
} wt_diff_request;

typedef enum { WT_PARTS_IN_FLOW, WT_PARTS_IN_ADDRESS, WT_PARTS_IN_VALUE } wt_parting_kind;

/* Why a thread's difference may not be one between the runs. */
typedef enum {
    WT_CERTAIN,
    /* A load that one build lacks, or another value from shared memory. Compilers drop and add loads, and
     * libraries read shared memory that nothing wrote; it matters only if the results change. */
    WT_MAYBE_UNUSED,
    WT_MAYBE_ORDER, /* its block had seen the result of an atomic or a poll, which depends on scheduling */
    WT_CUT_SHORT,   /* one run's launch ended before the thread did */
} wt_doubt;

/* The first difference of one thread. */
typedef struct {
    wt_parting_kind kind;
    wt_doubt doubt;
    uint32_t epoch, step; /* the barriers, and all steps, before it */
    bool acts[WT_SIDES];  /* at least one side has an action */
    wt_action action[WT_SIDES];
    wt_side side; /* whose launch `thread` is of */
    wt_thread thread;
} wt_difference;

/* Whose action stands for the difference: the bad run's, unless it has none, or waits or exits where the good
 * run does more. */
static inline wt_side wt_shown_side(const wt_difference *difference)
{
    const wt_site *good = &difference->action[WT_GOOD].site, *bad = &difference->action[WT_BAD].site;
    if (!difference->acts[WT_GOOD] || !difference->acts[WT_BAD])
        return difference->acts[WT_BAD] ? WT_BAD : WT_GOOD;
    return bad->kind == WT_EXIT || (wt_site_is_access(good) && !wt_site_is_access(bad)) ? WT_GOOD : WT_BAD;
}

/* The threads that first differ in the same way at the same place. */
typedef struct {
    wt_place place;        /* of the shown action */
    wt_difference example; /* of the lowest thread */
    wt_threads threads;
    wt_doubt doubt;       /* the least of any thread */
    uint32_t epoch, step; /* the earliest of any thread */
} wt_parting;

typedef WT_ARRAY(wt_parting) wt_partings;

/* Something that differs before any thread runs. Its labels may hold the traces' untrusted bytes. */
typedef struct {
    const wt_launch *launch; /* the bad run's, or NULL for the whole run */
    wt_label what, value[WT_SIDES];
    bool counts; /* it alone makes the runs differ */
} wt_setting;

/* Ways in which less than everything was compared. */
typedef enum {
    WT_NOTE_UNRECORDED,
    WT_NOTE_BLOCKS_MISSING,
    WT_NOTE_UNFINISHED,
    WT_NOTE_TOO_LONG,
    WT_NOTE_OTHER_CODE,
    WT_NOTE_OTHER_SHAPE,
    WT_NOTE_TOO_LARGE,
    WT_NOTE_ORDER,
    WT_NOTE_UNUSED,
    WT_NOTE_UNSEEN_VALUES,
    WT_NOTE_COUNT
} wt_note_kind;

/* Borrows from its traces. */
typedef struct {
    wt_diff_request request;
    uint64_t compared; /* pairs of launches, up to the one that parts */
    WT_ARRAY(const wt_launch *) unpartnered[WT_SIDES];
    WT_ARRAY(wt_setting) settings;
    uint64_t omitted_settings;
    bool settings_differ;                 /* one that counts, kept or omitted */
    wt_launch_count notes[WT_NOTE_COUNT]; /* the bad run's launches of which each holds */
    /* Of the first pair whose threads part; the launches are NULL if none does. */
    const wt_launch *launch[WT_SIDES];
    wt_partings partings;               /* the earliest first */
    wt_finding_explanation explanation; /* of the earliest one's threads */
} wt_diff;

/* Fails, rather than find no difference, if nothing could be compared or a trace is incomplete. Free the diff
 * also after a failure. */
bool wt_diff_find(const wt_diff_request *request, wt_diff *diff, wt_error *error);
void wt_diff_free(wt_diff *diff);

bool wt_diff_differs(const wt_diff *diff);
/* Whether both runs kept all values. */
bool wt_diff_has_values(const wt_diff_request *request);

void wt_diff_print(wt_printer *printer, const wt_diff *diff);
/* NULL if memory ran out. */
json_t *wt_diff_json(const wt_diff *diff);

#endif
