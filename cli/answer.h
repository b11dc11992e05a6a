/* How `history` and `diff` give their answers: as text or as JSON, on standard output. */
#ifndef WT_CLI_ANSWER_H
#define WT_CLI_ANSWER_H

#include "analyzer/report/printer.h"
#include "base/json.h"
#include "cli/command.h"
#include "cli/options.h"

/* Whether the latest option, --format, asks for JSON. Exits for a bad value. */
static inline bool wt_option_wants_json(void)
{
    static const char *const formats[] = {"text", "json"};
    return wt_option_choice(formats, WT_COUNT(formats)) == 1;
}

static inline wt_printer wt_answer_printer(void)
{
    return (wt_printer){stdout, wt_use_color(stdout), false};
}

/* `status`, unless printing ran out of memory. */
static inline int wt_answer_status(const wt_printer *printer, int status)
{
    return printer->failed ? wt_complain("out of memory") : status;
}

#endif
