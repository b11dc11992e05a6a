/* Reporting, as `report` and `check` share it. */
#ifndef WT_CLI_REPORT_H
#define WT_CLI_REPORT_H

#include <getopt.h>

#include "cli/outputs.h"

/* A zeroed one holds the defaults. Strings are borrowed from the command line. */
typedef struct {
    wt_outputs outputs;
    const char *checks;           /* as typed, or NULL */
    wt_kinds kinds;               /* parsed from `checks` */
    const char *rules_path;       /* or NULL */
    struct wt_rules *rules;       /* read from there once, when the option is taken, as it may be a pipe */
    struct wt_baseline *baseline; /* likewise, or NULL */
    const char *source_root;      /* or NULL */
    wt_fail_on fail_on;
    bool allow_empty;
    bool verbose; /* show every finding in full */
    wt_selection selection;
    /* What `check` saw beyond the traces. */
    wt_ending ending;
    const char *recording_failure; /* or NULL */
} wt_report_options;

/* getopt_long's values for the rows below: 0x500 to 0x5ff are theirs. */
enum {
    WT_REPORT_FORMAT = 0x500,
    WT_REPORT_OUTPUT,
    WT_REPORT_JSON,
    WT_REPORT_JUNIT,
    WT_REPORT_SARIF,
    WT_REPORT_HTML,
    WT_REPORT_SOURCE_ROOT,
    WT_REPORT_BASELINE,
    WT_REPORT_CHECKS,
    WT_REPORT_RULES,
    WT_REPORT_FAIL_ON,
    WT_REPORT_ALLOW_EMPTY,
    WT_REPORT_ALL,
    WT_REPORT_KERNEL,
    WT_REPORT_LAUNCH,
    WT_REPORT_RANGE,
    WT_REPORT_OPTIONS_END
};

/* clang-format off */
#define WT_REPORT_OPTIONS                                          \
    {"format", required_argument, NULL, WT_REPORT_FORMAT},         \
    {"output", required_argument, NULL, WT_REPORT_OUTPUT},         \
    {"json", required_argument, NULL, WT_REPORT_JSON},             \
    {"junit", required_argument, NULL, WT_REPORT_JUNIT},           \
    {"sarif", required_argument, NULL, WT_REPORT_SARIF},           \
    {"html", required_argument, NULL, WT_REPORT_HTML},             \
    {"source-root", required_argument, NULL, WT_REPORT_SOURCE_ROOT},\
    {"baseline", required_argument, NULL, WT_REPORT_BASELINE},     \
    {"checks", required_argument, NULL, WT_REPORT_CHECKS},         \
    {"rules", required_argument, NULL, WT_REPORT_RULES},           \
    {"fail-on", required_argument, NULL, WT_REPORT_FAIL_ON},       \
    {"allow-empty", no_argument, NULL, WT_REPORT_ALLOW_EMPTY},     \
    {"all", no_argument, NULL, WT_REPORT_ALL},                     \
    {"kernel", required_argument, NULL, WT_REPORT_KERNEL},         \
    {"launch", required_argument, NULL, WT_REPORT_LAUNCH},         \
    {"range", required_argument, NULL, WT_REPORT_RANGE}

#define WT_REPORT_HELP                                                                      \
    "  --format text|json|junit|sarif|html\n"                                               \
    "                       the report's format (default: text)\n"                          \
    "  --output FILE        write the report there instead of to standard output\n"         \
    "  --json FILE          also write JSON there; %p, %h and %q{VAR} expand in these four\n"\
    "  --junit FILE         also write JUnit XML, for Jenkins and GitLab\n"                 \
    "  --sarif FILE         also write SARIF, for GitHub code scanning\n"                   \
    "  --html FILE          also write a page with pictures of the failing threads\n"       \
    "  --source-root DIR    the repository's root when the program was compiled (default:\n"\
    "                       the checkout around the current folder)\n"                      \
    "  --baseline FILE      fail only for findings that this earlier JSON report lacks\n"   \
    "  --checks LIST        run only these checks: kinds or globs, such as 'oob-*,hang'\n"  \
    "  --rules FILE         also apply these never, always and ignore rules\n"              \
    "  --fail-on error|warning|never\n"                                                     \
    "                       exit 1 for an error (default), for a warning too, or never\n"   \
    "  --allow-empty        accept a run in which no kernel, or no rule's, was recorded\n"  \
    "  --all                show every finding in full, however many there are\n"
/* clang-format on */

static inline bool wt_is_report_option(int option)
{
    return option >= WT_REPORT_FORMAT && option < WT_REPORT_OPTIONS_END;
}

/* Takes one of those options, with getopt's `optarg`. Fails, naming the choices, for a bad value,
 * and for a bad rules file or baseline. */
bool wt_report_option(wt_report_options *options, int option, const char *value, wt_error *error);

void wt_report_options_free(wt_report_options *options);

/* The fewest values that a recording must keep for the rules. */
wt_values_mode wt_report_values_needed(const wt_report_options *options);

/* Fails for what would stop the report later, such as an unwritable --output. `check`
 * calls it before it runs the program. Changes no file. */
bool wt_report_preflight(const wt_report_options *options, wt_error *error);

/* Analyses the traces and writes one report on them all; its own troubles go to standard error. Returns the
 * exit status. There may be no paths, when a program never used CUDA. */
int wt_report_traces(const wt_report_options *options, const char *const *paths, size_t path_count);

#endif
