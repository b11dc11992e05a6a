/* Recording, as `record`, `check` and a preloaded process's collector share it. */
#ifndef WT_CLI_CAPTURE_H
#define WT_CLI_CAPTURE_H

#include "cli/filter.h"
#include "cli/triggers.h"
#include "collector/supervisor.h"

enum {
    WT_CAPTURE_ENGINE = 0x600,
    WT_CAPTURE_VALUES,
    WT_CAPTURE_HANG_TIMEOUT,
    WT_CAPTURE_CHANNEL_SIZE,
    WT_CAPTURE_NO_SOURCES
};

#define WT_CAPTURE_LETTERS "+o:"

/* clang-format off */
#define WT_CAPTURE_OPTIONS                                               \
    WT_TRIGGER_OPTIONS,                                                  \
    {"engine", required_argument, NULL, WT_CAPTURE_ENGINE},              \
    WT_FILTER_OPTIONS,                                                   \
    {"no-sources", no_argument, NULL, WT_CAPTURE_NO_SOURCES},            \
    {"values", required_argument, NULL, WT_CAPTURE_VALUES},              \
    {"hang-timeout", required_argument, NULL, WT_CAPTURE_HANG_TIMEOUT},  \
    {"channel-size", required_argument, NULL, WT_CAPTURE_CHANNEL_SIZE}

#define WT_CAPTURE_HELP                                                                             \
    "  -o TRACE             the trace's name (default: run.wtrace); %p is the process's id, %h\n"   \
    "                       the host's name and %q{VAR} a variable of its environment\n"            \
    "  --values suspect|all|none\n"                                                                 \
    "                       which values of loads and stores to keep (default: suspect, those\n"    \
    "                       that may be NaN or infinite)\n"                                         \
    WT_FILTER_HELP                                                                                  \
    "  --no-sources         leave the text of source files out of the trace\n"                      \
    WT_TRIGGER_HELP                                                                                 \
    "  --hang-timeout SECONDS  end the program once its kernels have only polled for so long;\n"    \
    "                       0 is never (default: 60 for check, 0 for record)\n"                     \
    "  --channel-size SIZE  pinned memory for records on their way, 4K to 4G (default: 64M)\n"      \
    "  --engine warp|timeline\n"                                                                    \
    "                       record every warp (the default), or only launches, copies and\n"        \
    "                       waits, with their true times, at nearly native speed\n"
/* clang-format on */

/* The defaults, for a new run. */
wt_capture wt_default_capture(void);
/* Takes the latest option if it is one of the above. */
void wt_capture_option(wt_capture *capture, int option);
/* Once all options are read: false, with a complaint, if one makes no sense with the engine. */
bool wt_check_engine(const wt_capture *capture);
/* Reads a command line that has no other options but those of narrowing.h. */
wt_capture wt_read_capture(int argc, char **argv);

/* Runs the program that the operands name, and says on stderr what went wrong with its recording. Returns
 * false if the program never ran. `outcome` is as for wt_supervise. */
bool wt_record_program(const wt_capture *capture, int argc, char **argv, wt_outcome *outcome);

bool wt_recording_failed(const wt_outcome *outcome);
/* Says what went wrong, if anything did. */
void wt_complain_of_recording(const wt_recording *recording);
/* Says where the trace is, and what to do with it. */
void wt_announce_recording(const wt_recording *recording);

#endif
