/* What a report means for a CI job: which findings fail it, and what else keeps it from passing. */
#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

#include "analyzer/model/times.h"
#include "analyzer/report/baseline.h"
#include "analyzer/report/phrases.h"
#include "analyzer/rules/rules.h"

bool wt_entry_fails(const wt_report *report, const wt_entry *entry)
{
    wt_severity lowest = report->policy.fail_on == WT_FAIL_ON_WARNING ? WT_WARNING : WT_ERROR;
    return !entry->is_known && entry->finding->severity >= lowest;
}

size_t wt_report_failures(const wt_report *report)
{
    return report->counts[WT_ERROR] +
           (report->policy.fail_on == WT_FAIL_ON_WARNING ? report->counts[WT_WARNING] : 0);
}

bool wt_report_has_trouble(const wt_report *report)
{
    for (wt_problem problem = 0; problem < WT_PROBLEM_PROGRAM; problem++)
        if (report->problems[problem]) return true;
    return false;
}

WT_PRINTF(3, 4) static bool set_problem(wt_report *report, wt_problem problem, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    bool ok = vasprintf(&report->problems[problem], format, arguments) >= 0;
    va_end(arguments);
    if (!ok) report->problems[problem] = NULL;
    return ok;
}

/* The first never or always about a kernel that none of the traces launches. */
static bool find_idle_rule(wt_report *report)
{
    const wt_rules *rules = report->policy.rules;
    for (size_t i = 0; rules && i < rules->list.count; i++) {
        const wt_rule *rule = &rules->list.items[i];
        bool is_idle = rule->verb != WT_RULE_IGNORE && rule->kernel;
        for (size_t k = 0; is_idle && k < report->trace_count; k++)
            is_idle = !wt_rule_has_launches(rule, report->traces[k].trace);
        if (is_idle)
            return set_problem(
                report, WT_PROBLEM_IDLE_RULE,
                "%s:%u: no kernel matches `%s`, so rule `%s` checked nothing; --allow-empty accepts that",
                rules->path, rule->line, rule->kernel, rule->name);
    }
    return true;
}

static bool find_failed_program(wt_report *report)
{
    const wt_ending *ending = report->failed ? &report->failed->contents->ending : &report->policy.ending;
    if (ending->how == WT_ENDED_UNKNOWN || (ending->how == WT_ENDED_EXIT && ending->status == 0)) return true;
    bool names_trace = report->failed && report->trace_count > 1;
    return set_problem(report, WT_PROBLEM_PROGRAM, "the program%s%s %s", names_trace ? " of " : "",
                       names_trace ? wt_trace_label(report->failed).text : "", wt_ending_label(ending).text);
}

bool wt_report_is_of_timeline(const wt_report *report)
{
    return report->trace_count && wt_is_timeline(report->traces[0].trace);
}

static bool is_narrowed(const wt_report *report)
{
    for (size_t i = 0; i < report->trace_count; i++)
        if (!wt_trace_has_all_threads(report->traces[i].trace)) return true;
    return false;
}

static bool find_problems(wt_report *report)
{
    const wt_policy *policy = &report->policy;
    bool ok = find_failed_program(report);
    if (policy->recording_failure)
        ok &= set_problem(report, WT_PROBLEM_RECORDING, "recording failed: %s", policy->recording_failure);
    if (report->checked_launches == 0 && !policy->allow_empty)
        ok &= set_problem(report, WT_PROBLEM_EMPTY, "%s; --allow-empty accepts that",
                          wt_report_is_of_timeline(report)
                              ? "--engine timeline records no threads, so no kernel was checked"
                          : is_narrowed(report)
                              ? "the filters and triggers kept no launch, so nothing was checked"
                              : "no kernel was recorded, so nothing was checked");
    if (!report->complete)
        ok &= set_problem(report, WT_PROBLEM_INCOMPLETE, "the recording is incomplete, so %s",
                          wt_report_failures(report) ? "there may be more findings"
                                                     : "finding no error proves nothing");
    return ok && (policy->allow_empty || find_idle_rule(report));
}

bool wt_report_judge(wt_report *report, const wt_policy *policy)
{
    report->policy = *policy;
    if (!policy->kinds) report->policy.kinds = WT_ALL_KINDS;
    return (!policy->baseline || wt_baseline_compare(policy->baseline, report)) && find_problems(report);
}
