#include "analyzer/history/history.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "analyzer/model/times.h"
#include "cli/answer.h"
#include "cli/narrowing.h"

enum { DEFAULT_LIMIT = 100 };
enum {
    OPTION_BLOCK = WT_FIRST_LONG_OPTION,
    OPTION_THREAD,
    OPTION_SIZE,
    OPTION_WRITES,
    OPTION_LIMIT,
    OPTION_FORMAT
};

typedef struct {
    wt_history_request request;
    const char *path, *address; /* the address may be NULL */
    bool json;
} arguments;

static void take_option(arguments *given, int option)
{
    wt_history_request *request = &given->request;
    wt_error error;
    if (option == OPTION_BLOCK && !wt_index_parse(optarg, &request->block, &error)) wt_refuse_option(&error);
    if (option == OPTION_THREAD && !wt_thread_name_parse(optarg, &request->thread, &error))
        wt_refuse_option(&error);
    if (option == OPTION_SIZE) request->size_bytes = wt_option_number(1, INT64_MAX);
    if (option == OPTION_WRITES) request->writes_only = true;
    if (option == OPTION_LIMIT) request->limit = wt_option_number(0, UINT64_MAX);
    if (option == OPTION_FORMAT) given->json = wt_option_wants_json();
    wt_narrowing_option(&request->selection, option);
}

static bool looks_like_a_trace(const char *word)
{
    return strchr(word, '/') || strstr(word, strrchr(WT_DEFAULT_TRACE, '.')) || access(word, F_OK) == 0;
}

static void take_operands(arguments *given, int argc, char **argv)
{
    int count = argc - optind;
    if (count > 2) exit(wt_usage_error("too many operands; write an address without spaces, as in arg0+128"));
    if (count == 2 || (count == 1 && looks_like_a_trace(argv[optind]))) given->path = argv[optind++];
    given->address = argv[optind];

    wt_history_request *request = &given->request;
    if (!given->address && !request->thread.thread.count)
        exit(wt_usage_error("give an address, or --thread"));
    /* With --block, one number is the thread's within it. */
    if (request->block.count && request->thread.thread.count) {
        if (request->thread.block.count) exit(wt_usage_error("--thread already names a block"));
        request->thread.block = request->block;
    }
    if (!request->limit) request->limit = UINT64_MAX;
}

static int answer(const wt_trace *trace, arguments *given)
{
    wt_history_request *request = &given->request;
    wt_error error;
    request->has_address = given->address;
    /* A timeline has the copies and memsets at an address that is given as a number, and no more. */
    bool needs_warps =
        !given->address || !isdigit((unsigned char)*given->address) || request->thread.thread.count;
    if (needs_warps && !wt_require_warps(trace, &error)) return wt_complain_of(&error);
    if (given->address &&
        !wt_address_parse(trace, &request->selection, given->address, &request->address, &error))
        return wt_complain_of(&error);

    wt_history history;
    wt_printer printer = wt_answer_printer();
    bool found = wt_history_find(trace, request, &history, &error);
    if (found && given->json) printer.failed = !wt_json_print(stdout, wt_history_json(&history));
    if (found && !given->json) wt_history_print(&printer, &history);
    wt_history_free(&history);
    return found ? wt_answer_status(&printer, WT_EXIT_OK) : wt_complain_of(&error);
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {
        {"block", required_argument, NULL, OPTION_BLOCK},
        {"thread", required_argument, NULL, OPTION_THREAD},
        {"size", required_argument, NULL, OPTION_SIZE},
        {"writes", no_argument, NULL, OPTION_WRITES},
        {"limit", required_argument, NULL, OPTION_LIMIT},
        {"format", required_argument, NULL, OPTION_FORMAT},
        WT_NARROWING_OPTIONS,
        {0},
    };
    arguments given = {{.size_bytes = 1, .limit = DEFAULT_LIMIT}, .path = WT_DEFAULT_TRACE};
    for (int option; (option = wt_next_option(argc, argv, NULL, options)) != -1;)
        take_option(&given, option);
    take_operands(&given, argc, argv);

    wt_trace *trace = wt_open_narrowed(given.path, &given.request.selection);
    if (!trace) return WT_EXIT_TROUBLE;
    int status = answer(trace, &given);
    wt_trace_close(trace);
    return status;
}

const wt_command wt_history_command = {
    .name = "history",
    .summary = "list who wrote and read an address, or what one thread did, in order",
    .usage = "[TRACE] ADDRESS [OPTIONS]\n[TRACE] --thread BLOCK/THREAD [OPTIONS]",
    .help = "An address is 0x7f2a00000080, arg0+128, arg1.u64[2]+8 inside a struct, a __device__ variable's "
            "name,\n"
            "or shared+64 with --block. Offsets are in bytes, and an argument is that of the first selected\n"
            "launch. Values are shown where the trace has them: record with --values all for every one.\n\n"
            "  --thread B/T|GID     only this thread; a block or thread is a number or x,y,z\n"
            "  --block B            whose shared memory; of a global address, only this block's accesses\n"
            "  --size BYTES         follow so many bytes from the address (default: 1)\n"
            "  --writes             leave out reads\n"
            "  --limit N            list the first N events; 0 for all (default: 100)\n"
            "  --format text|json   the output's format (default: text)\n" WT_NARROWING_HELP,
    .examples = "  warptrace history arg0+128 --writes\n"
                "  warptrace history --launch 2 --thread 3/17\n",
    .run = run,
};
