#include "cli/report.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "analyzer/report/baseline.h"
#include "analyzer/rules/rules.h"
#include "cli/command.h"
#include "cli/options.h"

static bool parse_fail_on(wt_report_options *options, const char *value, wt_error *error)
{
    static const char *const levels[] = {
        [WT_FAIL_ON_ERROR] = "error", [WT_FAIL_ON_WARNING] = "warning", [WT_FAIL_ON_NEVER] = "never"};
    for (size_t i = 0; i < WT_COUNT(levels); i++) {
        if (strcmp(value, levels[i]) != 0) continue;
        options->fail_on = (wt_fail_on)i;
        return true;
    }
    return wt_fail(error, "'%s' is not one of error, warning, never", value);
}

bool wt_report_option(wt_report_options *options, int option, const char *value, wt_error *error)
{
    switch (option) {
    case WT_REPORT_FORMAT:
        return wt_outputs_set_format(&options->outputs, value, error);
    case WT_REPORT_JSON:
        return wt_outputs_add_file(&options->outputs, WT_AS_JSON, value, error);
    case WT_REPORT_JUNIT:
        return wt_outputs_add_file(&options->outputs, WT_AS_JUNIT, value, error);
    case WT_REPORT_SARIF:
        return wt_outputs_add_file(&options->outputs, WT_AS_SARIF, value, error);
    case WT_REPORT_HTML:
        return wt_outputs_add_file(&options->outputs, WT_AS_HTML, value, error);
    case WT_REPORT_SOURCE_ROOT:
        options->source_root = value;
        break;
    case WT_REPORT_BASELINE:
        if (options->baseline) return wt_fail(error, "give one baseline");
        options->baseline = wt_baseline_load(value, error);
        return options->baseline != NULL;
    case WT_REPORT_CHECKS:
        options->checks = value;
        return wt_kinds_parse(value, &options->kinds, error);
    case WT_REPORT_FAIL_ON:
        return parse_fail_on(options, value, error);
    case WT_REPORT_LAUNCH:
        return wt_selection_parse_launches(&options->selection, value, error);
    case WT_REPORT_OUTPUT:
        options->outputs.path = strcmp(value, "-") == 0 ? NULL : value;
        break;
    case WT_REPORT_RULES:
        if (options->rules) return wt_fail(error, "give one rules file");
        options->rules_path = value;
        options->rules = wt_rules_load(value, error);
        return options->rules != NULL;
    case WT_REPORT_ALLOW_EMPTY:
        options->allow_empty = true;
        break;
    case WT_REPORT_ALL:
        options->verbose = true;
        break;
    case WT_REPORT_KERNEL:
        options->selection.kernel = value;
        break;
    case WT_REPORT_RANGE:
        options->selection.range = value;
        break;
    default:
        return wt_fail(error, "not an option of reports");
    }
    return true;
}

static bool has_rule_to_check(const wt_rules *rules)
{
    for (size_t i = 0; rules && i < rules->list.count; i++)
        if (rules->list.items[i].verb != WT_RULE_IGNORE) return true;
    return false;
}

bool wt_report_preflight(const wt_report_options *options, wt_error *error)
{
    if (options->kinds == WT_KIND_BIT(WT_FINDING_RULE) && !has_rule_to_check(options->rules))
        return wt_fail(error, "--checks %s checks nothing without a never or an always in --rules",
                       options->checks);
    const char *baseline_path = options->baseline ? options->baseline->path : NULL;
    return wt_outputs_spare(&options->outputs, options->rules_path, "the rules", error) &&
           wt_outputs_spare(&options->outputs, baseline_path, "the baseline", error) &&
           wt_outputs_check(&options->outputs, error);
}

wt_values_mode wt_report_values_needed(const wt_report_options *options)
{
    return options->rules ? wt_rules_values_needed(options->rules) : WT_VALUES_NONE;
}

void wt_report_options_free(wt_report_options *options)
{
    wt_rules_free(options->rules);
    wt_baseline_free(options->baseline);
    wt_outputs_free(&options->outputs);
    options->rules = NULL;
    options->baseline = NULL;
}

static bool has_warp_events(const wt_trace *trace)
{
    for (size_t i = 0; i < trace->launch_count; i++)
        if (trace->launches[i].strand_count > 0) return true;
    return false;
}

/* All traces stay open, and a test suite leaves more of them than the usual limit of 1,024. */
static void allow_many_files(void)
{
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
}

/* A selection must name a launch of at least one trace, unless the run is empty and that is allowed. */
static bool open_traces(const wt_report_options *options, const char *const *paths, wt_analyzed *traces,
                        size_t count, wt_error *error)
{
    allow_many_files();
    bool is_empty = true;
    for (size_t i = 0; i < count; i++) {
        traces[i].trace = wt_trace_open(paths[i], error);
        if (!traces[i].trace) return false;
        is_empty &= !has_warp_events(traces[i].trace);
    }
    bool selects = count == 0 || (is_empty && options->allow_empty);
    for (size_t i = count; !selects && i-- > 0;)
        selects = wt_selection_check(&options->selection, traces[i].trace, error);
    return selects;
}

static bool analyze_traces(const wt_report_options *options, wt_analyzed *traces, size_t count,
                           wt_error *error)
{
    wt_analysis_options analysis = {
        .kinds = options->kinds, .rules = options->rules, .explain = true, .shown = options->selection};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = wt_analyze(traces[i].trace, &analysis, &traces[i].findings, error);
    return ok;
}

static bool build_report(const wt_report_options *options, const wt_analyzed *traces, size_t count,
                         wt_report *report, wt_error *error)
{
    wt_policy policy = {.kinds = options->kinds,
                        .rules = options->rules,
                        .baseline = options->baseline,
                        .fail_on = options->fail_on,
                        .allow_empty = options->allow_empty,
                        .ending = options->ending,
                        .recording_failure = options->recording_failure};
    return (wt_report_build(report, traces, count, &options->selection) &&
            wt_report_judge(report, &policy)) ||
           wt_fail_memory(error);
}

static int exit_status(const wt_report *report)
{
    bool has_failures = wt_report_failures(report) > 0;
    if (has_failures && report->policy.fail_on != WT_FAIL_ON_NEVER) return WT_EXIT_FINDINGS;
    if (report->problems[WT_PROBLEM_RECORDING]) return WT_EXIT_TROUBLE; /* which the recorder has said */
    for (wt_problem problem = 0; problem < WT_PROBLEM_PROGRAM; problem++)
        if (report->problems[problem] && !(problem == WT_PROBLEM_INCOMPLETE && has_failures))
            return wt_complain("%s", report->problems[problem]);
    return report->problems[WT_PROBLEM_PROGRAM] ? WT_EXIT_PROGRAM_FAILED : WT_EXIT_OK;
}

int wt_report_traces(const wt_report_options *options, const char *const *paths, size_t path_count)
{
    wt_error error;
    if (!wt_report_preflight(options, &error)) return wt_complain_of(&error);
    wt_report report = {0};
    wt_report_style style = {.all = options->verbose,
                             .checks = options->checks,
                             .rules = options->rules_path,
                             .source_root = options->source_root};
    wt_analyzed *traces = calloc(path_count + 1, sizeof *traces);
    bool ok = (traces || wt_fail_memory(&error)) && open_traces(options, paths, traces, path_count, &error) &&
              analyze_traces(options, traces, path_count, &error) &&
              build_report(options, traces, path_count, &report, &error);
    if (!ok) {
        wt_complain_of(&error);
        wt_outputs_write_trouble(&options->outputs, error.message);
    }
    int verdict =
        ok && wt_outputs_write(&options->outputs, &report, style) ? exit_status(&report) : WT_EXIT_TROUBLE;
    wt_report_free(&report);
    for (size_t i = 0; traces && i < path_count; i++) {
        wt_findings_free(&traces[i].findings);
        wt_trace_close(traces[i].trace);
    }
    free(traces);
    return verdict;
}

static int run(int argc, char **argv)
{
    static const struct option rows[] = {WT_REPORT_OPTIONS, {0}};
    static const char *const default_paths[] = {WT_DEFAULT_TRACE};
    wt_report_options options = {0};
    wt_error error;
    for (int option; (option = wt_next_option(argc, argv, NULL, rows)) != -1;)
        if (!wt_report_option(&options, option, optarg, &error)) wt_refuse_option(&error);
    int verdict = optind == argc ? wt_report_traces(&options, default_paths, 1)
                                 : wt_report_traces(&options, (const char *const *)argv + optind,
                                                    (size_t)(argc - optind));
    wt_report_options_free(&options);
    return verdict;
}

const wt_command wt_report_command = {
    .name = "report",
    .summary = "find the faults in a trace, and the threads that commit them",
    .usage = "[TRACE...] [OPTIONS]",
    .help =
        "Runs every check, and lists the findings with the likely root cause first. Several traces, such as\n"
        "those of one job's processes, make one report.\n\n" WT_REPORT_HELP
        "  --kernel GLOB        show only findings in these kernels\n"
        "  --launch N|A-B       show only findings in these launches\n"
        "  --range GLOB         show only findings in these ranges\n\n"
        "Exit status: 0 clean, 1 findings, 2 nothing or not all could be checked, 3 no findings but the\n"
        "program failed.\n",
    .examples = "  warptrace report\n"
                "  warptrace report rank*.wtrace --junit gpu.xml --sarif gpu.sarif --html gpu.html\n"
                "  warptrace report --json known.json; warptrace report --baseline known.json\n"
                "  warptrace report --kernel 'softmax*' --rules kernels.rules\n",
    .run = run,
};
