/* A report's launches as test cases: one for each test or range of each program, and outside those, one for
 * each kernel. The processes of a job share their cases. */
#ifndef WT_ANALYZER_REPORT_CASES_H
#define WT_ANALYZER_REPORT_CASES_H

#include "analyzer/report/report.h"

typedef struct {
    const char *program, *name;
    uint64_t launch_count;
    uint64_t checked_launches; /* those with warp events that finished */
    uint64_t busy_ns;
    WT_ARRAY(const wt_entry *) entries; /* that stand alone, and occur here or cause what does; by id */
} wt_case;

/* Starts zeroed, and borrows from the report. A case of findings about the host may have no launches.
 */
typedef struct {
    WT_ARRAY(wt_case) list; /* by first launch */
    wt_map index;
} wt_cases;

/* False if memory ran out; free them all the same. */
bool wt_cases_build(wt_cases *cases, const wt_report *report);
void wt_cases_free(wt_cases *cases);

/* The first of its entries that fails the run, or NULL. */
const wt_entry *wt_case_failure(const wt_report *report, const wt_case *test);

#endif
