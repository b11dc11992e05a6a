#include "tui/browse.h"

#include "cli/command.h"
#include "cli/options.h"
#include "cli/progress.h"
#include "cli/question.h"

enum { OPTION_FINDING = WT_FIRST_LONG_OPTION };

static int browse(const char *path, const wt_report_options *options, uint64_t finding)
{

    wt_stop_progress();
    wt_browse_options wanted = {
        .path = path,
        .analysis = {.kinds = options->kinds,
                     .rules = options->rules,
                     .explain = true,
                     .shown = options->selection},
        .checks = options->checks,
        .rules = options->rules_path,
        .finding = finding,
        .color = wt_use_color(stdout),
    };
    wt_error error;
    return wt_browse(&wanted, &error) ? WT_EXIT_OK : wt_complain_of(&error);
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {
        {"finding", required_argument, NULL, OPTION_FINDING},
        WT_QUESTION_OPTIONS,
        {0},
    };
    wt_question question = {0};
    uint64_t finding = 0;
    for (int option; (option = wt_next_option(argc, argv, NULL, options)) != -1;) {
        if (option == OPTION_FINDING)
            finding = wt_option_number(1, UINT32_MAX);
        else
            wt_question_option(&question, option);
    }
    int status = browse(wt_trace_operand(argc, argv), &question.options, finding);
    wt_question_close(&question);
    return status;
}

const wt_command wt_browse_command = {
    .name = "browse",
    .summary = "look through a trace in the terminal",
    .usage = "[TRACE] [OPTIONS]",
    .help = "Shows the findings, the launches, a map of the threads, one warp's steps with their source, "
            "SASS and\n"
            "memory, and races and hangs. It needs a terminal, and no GPU. The keys are at the bottom of the "
            "screen,\n"
            "and ? lists them all.\n\n"
            "  --finding N          open this finding\n" WT_QUESTION_HELP,
    .examples = "  warptrace browse\n"
                "  warptrace browse run.wtrace --finding 1\n",
    .run = run,
};
