#include "analyzer/query/explanation.h"

#include "analyzer/explain/explain.h"
#include "analyzer/model/words.h"
#include "analyzer/query/ranges.h"

enum { RANGE_LINES = 6 };

static void print_verdict(FILE *out, const wt_trace *trace, const wt_launch *launch, uint64_t count,
                          const wt_finding_explanation *explanation)
{
    if (count == launch->recorded_threads) {
        fputs(
            wt_launch_is_part(launch)
                ? "  that is every recorded thread; record more blocks to see what sets them apart\n"
                : "  that is every thread, so the cause lies in what they share: the code, the arguments or "
                  "the data\n",
            out);
        return;
    }
    if (!explanation->predicate) {
        fputs("  nothing that was tried tells these threads from the others\n", out);
        return;
    }
    bool is_exact = wt_explanation_is_exact(explanation);
    fprintf(out, "  %s  %s", is_exact ? "exactly those with" : "no exact condition; the closest is",
            explanation->predicate);
    if (explanation->values) fprintf(out, "    (%s)", explanation->values);
    fputc('\n', out);
    if (is_exact) return;
    fprintf(out, "  it misses %s of the %s, and adds %s\n", wt_thousands(explanation->misses).text,
            wt_counted(count, "thread").text, wt_counted(explanation->extra, "other").text);
    if (trace->contents->process.values != WT_VALUES_ALL)
        fputs("  the cause may be a loaded value: record with `--values all` to have those tried too\n", out);
}

bool wt_print_explanation(FILE *out, const wt_trace *trace, const wt_launch *launch,
                          const wt_threads *threads, const wt_finding_explanation *explanation)
{
    wt_print_launch_title(out, launch, wt_threads_count(threads));
    print_verdict(out, trace, launch, wt_threads_count(threads), explanation);
    wt_range_printer printer = {out, "    ", RANGE_LINES, 0};
    if (!wt_print_thread_ranges(&printer, launch, threads)) return false;
    if (printer.lines > RANGE_LINES)
        fprintf(out, "    ... and %s\n", wt_counted(printer.lines - RANGE_LINES, "more line").text);
    return true;
}
