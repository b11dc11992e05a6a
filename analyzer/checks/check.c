#include "analyzer/checks/check.h"

#include <stdlib.h>

#define CHECK_ROW(name) &wt_check_##name,
static const wt_check *const checks[] = {WT_CHECKS(CHECK_ROW)};

static bool scans(const wt_visitor *visitor)
{
    return visitor->visit || visitor->begin_launch || visitor->end_launch;
}

bool wt_run_checks(const wt_checking *checking, wt_error *error)
{
    wt_checking *states[WT_COUNT(checks)] = {0};
    wt_visitor visitors[WT_COUNT(checks)];
    size_t visitor_count = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < WT_COUNT(checks); i++) {
        if (!(checks[i]->kinds & checking->kinds)) continue;
        states[i] = calloc(1, WT_MAX(checks[i]->state_bytes, sizeof *checking));
        if (states[i]) *states[i] = *checking;
        ok = states[i] ? !checks[i]->start || checks[i]->start(states[i], error) : wt_fail_memory(error);
        if (!scans(&checks[i]->visitor)) continue;
        visitors[visitor_count] = checks[i]->visitor;
        visitors[visitor_count++].context = states[i];
    }
    wt_scan_options options = {.threads = checking->threads};
    ok = ok && wt_scan(checking->trace, &options, visitors, visitor_count, error);
    for (size_t i = 0; i < WT_COUNT(checks); i++) {
        if (!states[i]) continue;
        ok = ok && (!checks[i]->finish || checks[i]->finish(states[i], error));
        if (checks[i]->free_state) checks[i]->free_state(states[i]);
        free(states[i]);
    }
    return ok;
}
