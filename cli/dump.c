#include <inttypes.h>

#include "analyzer/describe/dump.h"
#include "cli/command.h"
#include "cli/narrowing.h"

/* An option that names a part has the value OPTION_PART + its wt_dump_part. */
enum { OPTION_BLOCK = WT_FIRST_LONG_OPTION, OPTION_PART };

static void read_options(int argc, char **argv, wt_dump_options *dump)
{
    static const struct option options[] = {
        {"sources", no_argument, NULL, OPTION_PART + WT_DUMP_SOURCES},
        {"code", no_argument, NULL, OPTION_PART + WT_DUMP_CODE},
        {"stacks", no_argument, NULL, OPTION_PART + WT_DUMP_STACKS},
        {"host", no_argument, NULL, OPTION_PART + WT_DUMP_HOST},
        {"warps", no_argument, NULL, OPTION_PART + WT_DUMP_WARPS},
        {"block", required_argument, NULL, OPTION_BLOCK},
        WT_NARROWING_OPTIONS,
        {0},
    };
    bool names_parts = false, narrowed = false;
    for (int option; (option = wt_next_option(argc, argv, NULL, options)) != -1;) {
        if (option >= OPTION_PART && option < OPTION_PART + WT_DUMP_PART_COUNT)
            dump->parts[option - OPTION_PART] = names_parts = true;
        else
            narrowed = true;
        if (option == OPTION_BLOCK) wt_option_range(&dump->first_block, &dump->last_block);
        wt_narrowing_option(&dump->selection, option);
    }
    for (wt_dump_part part = 0; !names_parts && part < WT_DUMP_PART_COUNT; part++)
        dump->parts[part] = !narrowed || part == WT_DUMP_WARPS;
}

static bool has_block(const wt_trace *trace, const wt_dump_options *dump)
{
    for (size_t i = 0; i < trace->launch_count; i++)
        if (wt_selection_has(&dump->selection, &trace->launches[i]) &&
            dump->first_block < trace->launches[i].block_count)
            return true;
    return !dump->first_block;
}

static int run_dump(int argc, char **argv)
{
    wt_dump_options dump = {.last_block = UINT64_MAX};
    read_options(argc, argv, &dump);
    wt_trace *trace = wt_open_narrowed(wt_trace_operand(argc, argv), &dump.selection);
    if (!trace) return WT_EXIT_TROUBLE;
    int status = WT_EXIT_OK;
    wt_error error;
    if (!has_block(trace, &dump))
        status = wt_complain("--block: no selected launch has a block %" PRIu64, dump.first_block);
    else if (!wt_dump(stdout, trace, &dump, &error))
        status = wt_complain_of(&error);
    wt_trace_close(trace);
    return status;
}

const wt_command wt_dump_command = {
    .name = "dump",
    .summary = "print a trace record by record",
    .usage = "[TRACE] [OPTIONS]",
    .help = "Prints all that a trace holds. TRACE defaults to " WT_DEFAULT_TRACE ".\n\n"
            "To print only some parts:\n"
            "  --sources            the source files\n"
            "  --code               each function with its SASS and lines\n"
            "  --stacks             the host's call stacks\n"
            "  --host               launches, allocations, copies, waits and errors\n"
            "  --warps              each launch with its warp records\n\n"
            "To narrow them; without a part, these print --warps:\n" WT_NARROWING_HELP
            "  --block N|A-B        only these blocks, by linear number\n",
    .examples = "  warptrace dump --host\n"
                "  warptrace dump good.wtrace --launch 2 --block 0\n",
    .run = run_dump,
};
