/* The parts of the text report, which other formats embed. */
#ifndef WT_ANALYZER_REPORT_TEXT_H
#define WT_ANALYZER_REPORT_TEXT_H

#include "analyzer/report/printer.h"
#include "analyzer/report/report.h"

typedef struct {
    const wt_report *report;
    const wt_report_style *style;
    wt_printer out;
} wt_text;

static inline bool wt_text_is_past(const wt_text *self, size_t count, size_t limit)
{
    return !self->style->all && count >= limit;
}

const char *wt_severity_color(wt_severity severity);
bool wt_has_detail(const wt_finding *finding, const char *label);

/* In full, with an empty line after it; and on one line. */
void wt_text_entry(wt_text *self, const wt_entry *entry);
void wt_text_brief(wt_text *self, const wt_entry *entry);
/* The commands that go on from an entry that occurs in a launch, a line each. */
void wt_text_commands(wt_text *self, const wt_entry *entry, bool as_rows);
/* What is fixed, ignored and not checked. */
void wt_text_remarks(wt_text *self);
/* The last line. */
void wt_text_summary(wt_text *self);

#endif
