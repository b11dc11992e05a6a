/* Finds the threads or events of a trace that a predicate matches.
 *
 * Only threads that the trace saw can match. The search passes over launches and chunks that the predicate
 * rules out, and reads the rest in parallel; its results don't depend on the number of workers. */
#ifndef WT_ANALYZER_PREDICATE_SEARCH_H
#define WT_ANALYZER_PREDICATE_SEARCH_H

#include "analyzer/model/finding.h"
#include "analyzer/model/scan.h"
#include "analyzer/predicate/predicate.h"
#include "analyzer/predicate/value.h"

/* What a search may remember about threads at one time. */
#define WT_SEARCH_MAX_STATE_BYTES ((size_t)2 << 30)

typedef struct wt_match wt_match;

typedef struct {
    const wt_trace *trace;
    wt_scan_options scan;
    const wt_predicate *predicate; /* NULL matches everything */
    const wt_findings *findings;   /* for finding(ID); may be NULL otherwise */

    /* The rest may be left zero. */
    bool negated;             /* match where the predicate, before any implied any(), does not hold */
    const wt_threads *within; /* sealed; only these threads of each launch can match */
    /* Match events, not threads: those for which the predicate holds. Where it names no event field outside
     * an aggregate, those are all events of the matching threads. */
    bool by_event;
    const wt_predicate *columns; /* to evaluate for each match; they may name event fields only if by_event */
    /* A last test of each match, called in parallel. */
    bool (*accepts)(const void *context, const wt_match *match);
    const void *accepts_context;
} wt_search;

/* Some lanes of one warp. It lives for one call. Each thread is in one match; by event, each lane of an event
 * is in one, or if the columns name its value in one for each matching element. */
struct wt_match {
    const wt_launch *launch;
    uint64_t block;
    unsigned warp;
    uint32_t mask;
    const wt_lanes *columns;
    const wt_type *types; /* of the columns */
    /* Only by event. */
    const wt_view *view;
    const wt_event *event;
    uint64_t sequence; /* rises with the events of a block */
    wt_map *notes;     /* the consumer's own, for this block; starts empty */
};

/* Gathers matches the way that a wt_visitor gathers events. Only `take` is required. */
typedef struct {
    void *context;
    size_t strand_bytes;
    bool (*take)(void *context, void *strand, const wt_match *match, wt_error *error); /* parallel */
    bool (*merge)(void *context, void *strand, const wt_launch *launch, wt_error *error);
    /* For every selected launch, rising. */
    bool (*end_launch)(void *context, const wt_launch *launch, wt_error *error);
    void (*free_strand)(void *context, void *strand);
} wt_consumer;

/* Fails, with a caret, if the question needs values that the trace lacks, or names a finding that does not
 * exist. Every search checks this first. */
bool wt_search_check(const wt_search *search, wt_error *error);
/* Fails, with a caret, for an argument that no selected launch has. To a search that is no error: the name
 * has no value. */
bool wt_search_check_arguments(const wt_search *search, wt_error *error);
/* Fails if the predicate names a file or a line, and none of the selected launches that were recorded has
 * any. */
bool wt_search_check_lines(const wt_search *search, wt_error *error);

/* Whether the launch has warp events, and lacks the machine code or the lines that the predicate asks about.
 */
bool wt_predicate_lacks_code(const wt_predicate *predicate, const wt_trace *trace, const wt_launch *launch);

/* Gives a sentence, without a full stop, for each reason why the answer may leave out threads. */
typedef void wt_caveat_noted(void *context, const char *sentence);
void wt_search_caveats(const wt_search *search, wt_caveat_noted *note, void *context);

bool wt_search_run(const wt_search *search, const wt_consumer *consumer, wt_error *error);

/* Is given each launch that has matches, rising, with its sealed threads. It may take them by leaving a
 * zeroed set in their place. */
typedef bool wt_threads_found(void *context, const wt_launch *launch, wt_threads *threads, wt_error *error);
bool wt_search_threads(const wt_search *search, wt_threads_found *found, void *context, wt_error *error);

/* Counts the threads, and the launches that have any, without keeping them. Not by event. */
bool wt_search_count(const wt_search *search, uint64_t *threads, uint64_t *launches, wt_error *error);

/* The same search, of one launch, whatever its selection was. */
wt_search wt_search_narrowed(const wt_search *search, uint64_t launch);
/* Fills a zeroed set with the matching threads of one launch. The caller frees it, also after a failure. */
bool wt_search_launch(const wt_search *search, uint64_t launch, wt_threads *threads, wt_error *error);

/* What argN stands for in that launch. False if it has no value. */
bool wt_argument_value(const wt_launch *launch, size_t index, wt_type *type, wt_scalar *value);

/* Whether it names nothing but `file`, `line` and a launch's names. */
bool wt_predicate_is_about_places(const wt_predicate *predicate);
/* Evaluates such a predicate. Without a launch, a launch's names have no value. */
bool wt_predicate_test_place(const wt_predicate *predicate, const wt_launch *launch, const wt_place *place,
                             bool *holds, wt_error *error);

#endif
