/* Where reports go. A file appears whole or not at all, and never over a trace. */
#ifndef WT_CLI_OUTPUTS_H
#define WT_CLI_OUTPUTS_H

#include "analyzer/report/report.h"

typedef enum {
    WT_AS_TEXT,
    WT_AS_JSON,
    WT_AS_JUNIT,
    WT_AS_SARIF,
    WT_AS_HTML,
    WT_FORMAT_COUNT
} wt_report_format;

/* A zeroed one sends text to standard output. */
typedef struct {
    wt_report_format format;      /* --format */
    const char *path;             /* --output, borrowed; NULL for standard output */
    char *files[WT_FORMAT_COUNT]; /* --json and the like, or NULL */
} wt_outputs;

bool wt_outputs_set_format(wt_outputs *outputs, const char *name, wt_error *error);
/* The pattern expands as a trace's name does. */
bool wt_outputs_add_file(wt_outputs *outputs, wt_report_format format, const char *pattern, wt_error *error);
void wt_outputs_free(wt_outputs *outputs);

/* Fails for a file that cannot be written, is a trace, or is named twice. Changes none. */
bool wt_outputs_check(const wt_outputs *outputs, wt_error *error);
/* Fails if a report would overwrite this file, which holds `what`. NULL is no file. */
bool wt_outputs_spare(const wt_outputs *outputs, const char *path, const char *what, wt_error *error);

/* Writes all that it can, and complains of the rest. `style.color` is set for each. */
bool wt_outputs_write(const wt_outputs *outputs, const wt_report *report, wt_report_style style);
/* Has `write` fill one file under the same rules, or standard output if `path` is NULL. */
bool wt_output_fill(const char *path, bool (*write)(void *context, FILE *out, wt_error *error), void *context,
                    wt_error *error);
/* Puts the trouble in the JUnit files, so that CI doesn't show an earlier run's as this one's. */
void wt_outputs_write_trouble(const wt_outputs *outputs, const char *message);

#endif
