/* The parts of the HTML report. The page has no script, and refers to nothing outside itself. */
#ifndef WT_ANALYZER_REPORT_HTML_PAGE_H
#define WT_ANALYZER_REPORT_HTML_PAGE_H

#include "analyzer/report/markup.h"
#include "analyzer/report/phrases.h"
#include "analyzer/report/repository.h"

typedef struct {
    const wt_report *report;
    const wt_report_style *style;
    FILE *out;
    wt_repository repository;
    bool failed; /* memory ran out */
} wt_page;

/* The text of style.css. */
extern const char wt_page_style[];

/* Text in which what stands between backticks is code. */
void wt_page_prose(wt_page *page, const char *text);
/* The severity and the kind. */
void wt_page_badge(wt_page *page, wt_severity severity, const char *kind);
/* The finding's message and kernel. */
void wt_page_claim(wt_page *page, const wt_entry *entry);

/* A finding in full, folded unless `is_open`. */
void wt_page_finding(wt_page *page, const wt_entry *entry, bool is_open);
/* The source and the SASS around a place, as far as the trace has them. */
void wt_page_code(wt_page *page, const wt_place *place, const char *role);
/* The grid, and the blocks in which the sealed threads lie. There must be one. */
void wt_page_threads(wt_page *page, const wt_launch *launch, const wt_threads *threads);

#endif
