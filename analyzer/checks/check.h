/* What a check is. A new one is a file, and a line in WT_CHECKS.
 *
 * All checks share one scan of the whole trace. One that needs further passes calls wt_scan or wt_scan_launch
 * itself, from `finish` or from its visitor's end_launch. Checks know nothing of narrowing, ranking or
 * explanations. */
#ifndef WT_ANALYZER_CHECKS_CHECK_H
#define WT_ANALYZER_CHECKS_CHECK_H

#include "analyzer/model/finding.h"
#include "analyzer/model/scan.h"

typedef struct {
    const wt_trace *trace;
    wt_findings *findings;
    wt_kinds kinds;   /* that were asked for; findings of others are dropped afterwards */
    unsigned threads; /* for further scans */
} wt_checking;

/* A check's state is a struct of `state_bytes` whose first member is a wt_checking. That is filled in, the
 * rest starts zeroed, and it is the visitor's context. Any callback may be NULL. */
typedef struct {
    wt_kinds kinds; /* that it finds; it runs if any is asked for */
    size_t state_bytes;
    bool (*start)(void *state, wt_error *error);
    wt_visitor visitor;                           /* its part in the shared scan; may be all zero */
    bool (*finish)(void *state, wt_error *error); /* after that scan, in the order of WT_CHECKS */
    void (*free_state)(void *state);              /* frees what it points to, also after a failure */
} wt_check;

/* X(name) stands for `const wt_check wt_check_name`. */
#define WT_CHECKS(X)                                                                                         \
    X(bad_access)                                                                                            \
    X(assert)                                                                                                \
    X(cuda_error)                                                                                            \
    X(freed_in_launch)                                                                                       \
    X(leak)                                                                                                  \
    X(nan_inf)                                                                                               \
    X(barrier_divergence)                                                                                    \
    X(hang)                                                                                                  \
    X(race_global)                                                                                           \
    X(race_shared)                                                                                           \
    X(race_stream)                                                                                           \
    X(uninit_global)                                                                                         \
    X(uninit_shared)                                                                                         \
    X(speed)                                                                                                 \
    X(transfer)                                                                                              \
    /* the end */

#define WT_DECLARE_CHECK(name) extern const wt_check wt_check_##name;
WT_CHECKS(WT_DECLARE_CHECK)

/* Runs the checks for `checking->kinds`. */
bool wt_run_checks(const wt_checking *checking, wt_error *error);

#endif
