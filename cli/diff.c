#include "analyzer/diff/diff.h"

#include <stdlib.h>
#include <string.h>

#include "analyzer/diff/expect.h"
#include "analyzer/model/times.h"
#include "cli/answer.h"
#include "cli/narrowing.h"

enum {
    OPTION_EXPECT = WT_FIRST_LONG_OPTION,
    OPTION_TYPE,
    OPTION_PREFIX,
    OPTION_RTOL,
    OPTION_ATOL,
    OPTION_STRICT,
    OPTION_FORMAT
};

typedef struct {
    wt_selection selection;
    wt_tolerance tolerance;
    const char *argument, *reference_path; /* of --expect */
    wt_bits type;
    bool has_type, prefix, strict, json;
} arguments;

static void take_expect(arguments *given)
{
    if (given->argument) exit(wt_usage_error("--expect compares one argument at a time"));
    char *path = optarg;
    given->argument = strsep(&path, "=");
    if (!path || !*path)
        exit(wt_usage_error("--expect takes an argument and a file, as in arg1=reference.npy"));
    given->reference_path = path;
}

static void take_type(arguments *given)
{
    const char *names[WT_BITS_COUNT];
    for (size_t i = 0; i < WT_BITS_COUNT; i++)
        names[i] = wt_bits_table[i].name;
    given->type = (wt_bits)wt_option_choice(names, WT_BITS_COUNT);
    given->has_type = true;
}

static void take_option(arguments *given, int option)
{
    if (option == OPTION_EXPECT) take_expect(given);
    if (option == OPTION_TYPE) take_type(given);
    if (option == OPTION_PREFIX) given->prefix = true;
    if (option == OPTION_RTOL) given->tolerance.relative = wt_option_real();
    if (option == OPTION_ATOL) given->tolerance.absolute = wt_option_real();
    if (option == OPTION_STRICT) given->strict = true;
    if (option == OPTION_FORMAT) given->json = wt_option_wants_json();
    wt_narrowing_option(&given->selection, option);
}

static int compare_with_reference(const char *path, const arguments *given)
{
    wt_trace *trace = wt_open_narrowed(path, &given->selection);
    if (!trace) return WT_EXIT_TROUBLE;
    wt_error error;
    wt_reference reference;
    wt_expectation result = {0};
    wt_expect_request request = {trace,      given->selection, given->argument,
                                 &reference, given->tolerance, given->prefix};
    bool ok =
        wt_reference_open(given->reference_path, given->has_type ? &given->type : NULL, &reference, &error) &&
        wt_require_warps(trace, &error) && wt_expect(&request, &result, &error);

    wt_printer printer = wt_answer_printer();
    if (ok && given->json) printer.failed = !wt_json_print(stdout, wt_expectation_json(&result));
    if (ok && !given->json) wt_expectation_print(&printer, &result);
    int status = wt_expectation_differs(&result) ? WT_EXIT_FINDINGS : WT_EXIT_OK;
    wt_expectation_free(&result);
    wt_reference_close(&reference);
    wt_trace_close(trace);
    return ok ? wt_answer_status(&printer, status) : wt_complain_of(&error);
}

static int compare_runs(const char *good_path, const char *bad_path, const arguments *given)
{
    wt_error error;
    wt_trace *good = wt_trace_open(good_path, &error), *bad = good ? wt_trace_open(bad_path, &error) : NULL;
    wt_diff diff = {0};
    wt_diff_request request = {
        .trace = {good, bad},
        .selection = given->selection,
        .tolerance = given->tolerance,
        .assumed_type = given->has_type ? wt_value_type_of(given->type) : WT_TYPE_UNKNOWN,
        .strict = given->strict,
    };
    bool ok = bad && wt_require_warps(good, &error) && wt_require_warps(bad, &error) &&
              wt_diff_find(&request, &diff, &error);

    wt_printer printer = wt_answer_printer();
    if (ok && given->json) printer.failed = !wt_json_print(stdout, wt_diff_json(&diff));
    if (ok && !given->json) wt_diff_print(&printer, &diff);
    int status = wt_diff_differs(&diff) ? WT_EXIT_FINDINGS : WT_EXIT_OK;
    wt_diff_free(&diff);
    wt_trace_close(good);
    wt_trace_close(bad);
    return ok ? wt_answer_status(&printer, status) : wt_complain_of(&error);
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {
        {"expect", required_argument, NULL, OPTION_EXPECT},
        {"type", required_argument, NULL, OPTION_TYPE},
        {"prefix", no_argument, NULL, OPTION_PREFIX},
        {"rtol", required_argument, NULL, OPTION_RTOL},
        {"atol", required_argument, NULL, OPTION_ATOL},
        {"strict", no_argument, NULL, OPTION_STRICT},
        {"format", required_argument, NULL, OPTION_FORMAT},
        WT_NARROWING_OPTIONS,
        {0},
    };
    arguments given = {0};
    for (int option; (option = wt_next_option(argc, argv, NULL, options)) != -1;)
        take_option(&given, option);
    if (given.argument ? given.strict : given.prefix)
        return wt_usage_error(given.argument ? "--strict is for two traces" : "--prefix goes with --expect");
    if (given.argument) return compare_with_reference(wt_trace_operand(argc, argv), &given);
    if (argc - optind != WT_SIDES) return wt_usage_error("give two traces, or one and --expect");
    return compare_runs(argv[optind], argv[optind + 1], &given);
}

const wt_command wt_diff_command = {
    .name = "diff",
    .summary = "find where two runs part, or which threads disagree with a reference",
    .usage = "GOOD BAD [OPTIONS]\n[TRACE] --expect argN=FILE [OPTIONS]",
    .help =
        "With two traces: the first launch, line and threads at which they differ in control flow, "
        "addresses\n"
        "or values, whatever the allocation addresses and the scheduling were. With --expect: the threads "
        "of\n"
        "the last selected launch whose stores disagree with a .npy or raw file, and the elements that none\n"
        "wrote. Values need traces recorded with --values all. Exits 0 (same), 1 (different) or 2 "
        "(trouble).\n\n"
        "  --expect argN=FILE   what the array at that pointer argument should hold\n"
        "  --type TYPE          i8 ... u64, f16, bf16, f32 or f64: the elements of a raw file, or of\n"
        "                       values whose type neither trace knows\n"
        "  --prefix             the reference covers only the start of the buffer\n"
        "  --rtol X, --atol Y   floats are equal within Y + X * |good or expected value| (default: 0)\n"
        "  --strict             also count differences that the order of atomics may have caused\n"
        "  --format text|json   the output's format (default: text)\n" WT_NARROWING_HELP,
    .examples = "  warptrace diff good.wtrace bad.wtrace --rtol 1e-5\n"
                "  warptrace diff --expect arg0=reference.npy --kernel softmax\n",
    .run = run,
};
