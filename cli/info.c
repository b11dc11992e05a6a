#include "analyzer/describe/overview.h"
#include "cli/command.h"
#include "cli/narrowing.h"

enum { OPTION_FORMAT = WT_FIRST_LONG_OPTION, OPTION_ALL };
enum { FORMAT_TEXT, FORMAT_JSON };
enum { KERNELS_LISTED = 20 };

static int run_info(int argc, char **argv)
{
    static const struct option options[] = {
        {"format", required_argument, NULL, OPTION_FORMAT},
        {"all", no_argument, NULL, OPTION_ALL},
        WT_NARROWING_OPTIONS,
        {0},
    };
    static const char *const formats[] = {[FORMAT_TEXT] = "text", [FORMAT_JSON] = "json"};
    size_t format = FORMAT_TEXT, kernel_limit = KERNELS_LISTED;
    wt_selection selection = {0};
    for (int option; (option = wt_next_option(argc, argv, NULL, options)) != -1;) {
        if (option == OPTION_FORMAT) format = wt_option_choice(formats, WT_COUNT(formats));
        if (option == OPTION_ALL) kernel_limit = SIZE_MAX;
        wt_narrowing_option(&selection, option);
    }
    wt_trace *trace = wt_open_narrowed(wt_trace_operand(argc, argv), &selection);
    if (!trace) return WT_EXIT_TROUBLE;

    wt_overview overview;
    bool good = wt_overview_make(&overview, trace, &selection);
    if (good && format == FORMAT_JSON) good = wt_json_print(stdout, wt_overview_json(&overview));
    if (good && format == FORMAT_TEXT) wt_overview_print(stdout, &overview, kernel_limit);
    wt_overview_free(&overview);
    wt_trace_close(trace);
    return good ? WT_EXIT_OK : wt_complain("out of memory");
}

const wt_command wt_info_command = {
    .name = "info",
    .summary = "say what a trace holds, and whether it is complete",
    .usage = "[TRACE] [OPTIONS]",
    .help = "Prints the program, how it ended, the GPU, and the launches and records of each kernel. For\n"
            "a trace from --engine timeline: the time by kernel and by range, and which launch to record in "
            "full.\n"
            "TRACE defaults to " WT_DEFAULT_TRACE ".\n\n"
            "  --format text|json   the output's format (default: text)\n"
            "  --all                list every kernel and range, not only the first 20\n" WT_NARROWING_HELP,
    .examples = "  warptrace info\n"
                "  warptrace info good.wtrace --kernel 'gemm*' --format json\n",
    .run = run_info,
};
