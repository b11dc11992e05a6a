#include <stdlib.h>

#include "base/system.h"
#include "cli/capture.h"
#include "cli/command.h"
#include "cli/narrowing.h"
#include "cli/report.h"

enum { HANG_TIMEOUT_SECONDS = 60 };

static int report_on(const wt_outcome *outcome, wt_report_options *options)
{
    const char **paths = calloc(outcome->recordings.count + 1, sizeof *paths);
    if (!paths) return wt_complain("out of memory");
    size_t count = 0;
    options->ending = outcome->ending;
    for (size_t i = 0; i < outcome->recordings.count; i++) {
        const wt_recording *recording = outcome->recordings.items[i];
        if (recording->path) paths[count++] = recording->path;
        /* To be killed on request is no failure of the program's. */
        if (recording->was_killed) options->ending = (wt_ending){WT_ENDED_UNKNOWN, 0};
        if (recording->has_failed && !options->recording_failure)
            options->recording_failure = recording->error.message;
    }
    int verdict = wt_report_traces(options, paths, count);
    free(paths);
    return verdict;
}

static int run_check(int argc, char **argv)
{
    static const struct option options[] = {WT_CAPTURE_OPTIONS, WT_REPORT_OPTIONS, {0}};
    wt_capture capture = wt_default_capture();
    capture.hang_timeout_ns = HANG_TIMEOUT_SECONDS * WT_SECOND_NS;
    wt_report_options report = {0};
    wt_error error;
    for (int option; (option = wt_next_option(argc, argv, WT_CAPTURE_LETTERS, options)) != -1;) {
        if (!wt_is_report_option(option))
            wt_capture_option(&capture, option);
        else if (!wt_report_option(&report, option, optarg, &error))
            exit(wt_usage_error("%s", error.message));
    }
    if (!wt_report_preflight(&report, &error)) {
        wt_report_options_free(&report);
        return wt_complain_of(&error);
    }
    wt_values_mode needed = wt_report_values_needed(&report);
    if (needed == WT_VALUES_ALL || capture.values == WT_VALUES_NONE) capture.values = needed;
    wt_filter_select(&capture.filter, &report.selection);
    wt_prepare_triggers(&capture);

    wt_outcome outcome = {0};
    bool has_run = wt_record_program(&capture, argc, argv, &outcome);
    if (!has_run) wt_outputs_write_trouble(&report.outputs, "the program could not be run; the log says why");
    int status = has_run ? report_on(&outcome, &report) : WT_EXIT_TROUBLE;
    wt_outcome_free(&outcome);
    wt_report_options_free(&report);
    return status;
}

const wt_command wt_check_command = {
    .name = "check",
    .summary = "run a program, and report which threads failed",
    .usage = "[OPTIONS] -- PROGRAM [ARGUMENTS]",
    .help =
        "Records the program, then reports on all its traces, which stay for further questions.\n"
        "Exits with 0 if all is clean, 1 for findings, 2 if nothing could be checked, and 3 if there are\n"
        "no findings but the program failed.\n\n"
        "Recording:\n" WT_CAPTURE_HELP WT_NARROWING_HELP "\nReporting:\n" WT_REPORT_HELP,
    .examples = "  warptrace check -- ./program input.dat\n"
                "  warptrace check --checks 'race-*' --fail-on warning -- ./program\n"
                "  warptrace check -o 'rank%q{RANK}.wtrace' -- torchrun --nproc-per-node 2 train.py\n",
    .run = run_check,
};
