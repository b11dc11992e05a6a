/* The capture options that choose among recorded launches, and the judge that gives the collector the answers
 * of the analyzer's predicates. */
#ifndef WT_CLI_TRIGGERS_H
#define WT_CLI_TRIGGERS_H

#include "cli/options.h"
#include "collector/capture.h"

enum {
    WT_TRIGGER_WHEN = 0x6c0,
    WT_TRIGGER_BEFORE,
    WT_TRIGGER_STOP_WHEN,
    WT_TRIGGER_SKIP,
    WT_TRIGGER_KILL,
    WT_TRIGGER_LAST,
    WT_TRIGGER_MAX_SIZE,
};

/* clang-format off */
#define WT_TRIGGER_OPTIONS                                          \
    {"when", required_argument, NULL, WT_TRIGGER_WHEN},             \
    {"before", required_argument, NULL, WT_TRIGGER_BEFORE},         \
    {"stop-when", required_argument, NULL, WT_TRIGGER_STOP_WHEN},   \
    {"skip", required_argument, NULL, WT_TRIGGER_SKIP},             \
    {"kill", no_argument, NULL, WT_TRIGGER_KILL},                   \
    {"last", required_argument, NULL, WT_TRIGGER_LAST},             \
    {"max-size", required_argument, NULL, WT_TRIGGER_MAX_SIZE}

#define WT_TRIGGER_HELP                                                                             \
    "  --when PREDICATE     keep only the launches in which a thread matches\n"                     \
    "  --before N           with --when: also keep the N launches before each\n"                    \
    "  --stop-when PREDICATE  end the recording after the first launch in which a thread matches\n" \
    "  --skip N             with --stop-when: pass over the first N such launches\n"                \
    "  --kill               with --stop-when: end the program too\n"                                \
    "  --last N             keep only the newest N launches\n"                                      \
    "  --max-size SIZE      keep only the newest launches that fit, as in 500M\n"
/* clang-format on */

/* These two exit on bad usage, as those of cli/options.h do. A process has one set of triggers. */

/* Takes the latest option if it is one of the above. */
void wt_trigger_option(wt_capture *capture, int option);
/* After the last option: checks them together, and keeps the values that the predicates need. */
void wt_prepare_triggers(wt_capture *capture);

#endif
