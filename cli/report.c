#include "cli/report.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analyzer/report/report.h"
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
        options->json = strcmp(value, "json") == 0;
        return options->json || strcmp(value, "text") == 0 ||
               wt_fail(error, "'%s' is not one of text, json", value);
    case WT_REPORT_CHECKS:
        options->checks = value;
        return wt_kinds_parse(value, &options->kinds, error);
    case WT_REPORT_FAIL_ON:
        return parse_fail_on(options, value, error);
    case WT_REPORT_LAUNCH:
        return wt_selection_parse_launches(&options->selection, value, error);
    case WT_REPORT_OUTPUT:
        options->output = strcmp(value, "-") == 0 ? NULL : value;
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

static bool is_trace(const char *path)
{
    FILE *file = fopen(path, "rbe");
    bool found = file && wt_trace_run_id(fileno(file)) != 0;
    if (file) fclose(file);
    return found;
}

static bool check_output(const char *path, wt_error *error)
{
    struct stat status;
    if (stat(path, &status) == 0) {
        if (S_ISDIR(status.st_mode)) return wt_fail(error, "cannot write %s: it is a folder", path);
        if (S_ISREG(status.st_mode) && is_trace(path))
            return wt_fail(error, "%s is a trace, and --output would overwrite it", path);
        return access(path, W_OK) == 0 || wt_fail(error, "cannot write %s: %s", path, strerror(errno));
    }
    char *copy = strdup(path);
    if (!copy) return wt_fail_memory(error);
    bool ok = access(dirname(copy), W_OK | X_OK) == 0 ||
              wt_fail(error, "cannot write %s: %s", path, strerror(errno));
    free(copy);
    return ok;
}

static bool is_same_file(const char *path, const char *other_path)
{
    struct stat one, other;
    return stat(path, &one) == 0 && stat(other_path, &other) == 0 && one.st_dev == other.st_dev &&
           one.st_ino == other.st_ino;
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
    if (options->output && options->rules && is_same_file(options->output, options->rules_path))
        return wt_fail(error, "%s holds the rules, and --output would overwrite it", options->output);
    return !options->output || check_output(options->output, error);
}

wt_values_mode wt_report_values_needed(const wt_report_options *options)
{
    return options->rules ? wt_rules_values_needed(options->rules) : WT_VALUES_NONE;
}

void wt_report_options_free(wt_report_options *options)
{
    wt_rules_free(options->rules);
    options->rules = NULL;
}

static bool has_warp_events(const wt_trace *trace)
{
    for (size_t i = 0; i < trace->launch_count; i++)
        if (trace->launches[i].strand_count > 0) return true;
    return false;
}

/* A selection must name a launch of at least one trace, unless the run is empty and that is allowed. */
static bool open_traces(const wt_report_options *options, const char *const *paths, wt_analyzed *traces,
                        size_t count, wt_error *error)
{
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

static bool write_report(const wt_report_options *options, const wt_report *report, wt_error *error)
{
    FILE *out = options->output ? fopen(options->output, "we") : stdout;
    if (!out) return wt_fail(error, "cannot write %s: %s", options->output, strerror(errno));
    wt_text_style style = {wt_use_color(out), options->verbose, options->checks, options->rules_path};
    bool ok = options->json ? wt_report_write_json(report, out) : wt_report_write_text(report, &style, out);
    if (!ok) (void)wt_fail_memory(error);
    if (out == stdout) {
        fflush(out);
        return ok;
    }
    bool written = !ferror(out);
    if (fclose(out) != 0 || !written)
        return wt_fail(error, "cannot write %s: %s", options->output, strerror(errno));
    return ok;
}

/* The first never or always about a kernel that none of the traces launches, or NULL. */
static const wt_rule *idle_rule(const wt_rules *rules, const wt_report *report)
{
    for (size_t i = 0; rules && i < rules->list.count; i++) {
        const wt_rule *rule = &rules->list.items[i];
        bool is_idle = rule->verb != WT_RULE_IGNORE && rule->kernel;
        for (size_t k = 0; is_idle && k < report->trace_count; k++)
            is_idle = !wt_rule_has_launches(rule, report->traces[k].trace);
        if (is_idle) return rule;
    }
    return NULL;
}

static int judge(const wt_report_options *options, const wt_report *report)
{
    size_t found = report->counts[WT_ERROR];
    if (options->fail_on == WT_FAIL_ON_WARNING) found += report->counts[WT_WARNING];
    if (found && options->fail_on != WT_FAIL_ON_NEVER) return WT_EXIT_FINDINGS;
    if (report->checked_launches == 0 && !options->allow_empty) {
        wt_complain("no kernel was recorded, so nothing was checked; --allow-empty accepts that");
        return WT_EXIT_TROUBLE;
    }
    if (!report->complete && !found) {
        wt_complain("the recording is incomplete, so finding no error proves nothing");
        return WT_EXIT_TROUBLE;
    }
    const wt_rule *idle = options->allow_empty ? NULL : idle_rule(options->rules, report);
    if (idle) {
        wt_complain("%s:%u: no kernel matches `%s`, so rule `%s` checked nothing; --allow-empty accepts that",
                    options->rules_path, idle->line, idle->kernel, idle->name);
        return WT_EXIT_TROUBLE;
    }
    return report->failed ? WT_EXIT_PROGRAM_FAILED : WT_EXIT_OK;
}

int wt_report_traces(const wt_report_options *options, const char *const *paths, size_t path_count)
{
    wt_error error;
    wt_report report = {0};
    wt_analyzed *traces = calloc(path_count + 1, sizeof *traces);
    bool ok = (traces || wt_fail_memory(&error)) && wt_report_preflight(options, &error) &&
              open_traces(options, paths, traces, path_count, &error) &&
              analyze_traces(options, traces, path_count, &error) &&
              (wt_report_build(&report, traces, path_count, &options->selection) || wt_fail_memory(&error)) &&
              write_report(options, &report, &error);
    if (!ok) wt_complain_of(&error);
    int verdict = ok ? judge(options, &report) : WT_EXIT_TROUBLE;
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
        "those of one job's processes, make one report.\n\n" WT_REPORT_HELP "\n"
        "Exit status: 0 clean, 1 findings, 2 nothing or not all could be checked, 3 no findings but the\n"
        "program failed.\n",
    .examples = "  warptrace report\n"
                "  warptrace report rank*.wtrace --format json --output findings.json\n"
                "  warptrace report --kernel 'softmax*' --rules kernels.rules\n",
    .run = run,
};
