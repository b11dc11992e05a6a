#include "analyzer/diff/rows.h"

#include <inttypes.h>
#include <stdlib.h>

#include "analyzer/explain/explain.h"
#include "analyzer/query/ranges.h"
#include "base/text.h"

enum { RANGE_LINES = 3 };

void wt_print_thread_rows(wt_printer *printer, const wt_launch *launch, const wt_threads *threads,
                          const wt_finding_explanation *explanation)
{
    uint64_t count = wt_threads_count(threads);
    bool needs_no_words = count == 1 || count == launch->recorded_threads;
    bool helps = !needs_no_words && explanation->misses + explanation->extra < count / 2;
    wt_print_threads_row(printer, launch, threads, helps ? explanation : &(wt_finding_explanation){0});
    if (needs_no_words || wt_explanation_is_exact(explanation)) return;
    wt_range_printer ranges = {printer->out, "           ", RANGE_LINES, 0};
    printer->failed |= !wt_print_thread_ranges(&ranges, launch, threads);
}

void wt_print_next_row(wt_printer *printer, const wt_trace *trace, const wt_launch *launch, wt_thread thread)
{
    char *path = wt_shell_quote(trace->path);
    printer->failed |= !path;
    if (!path) return;
    wt_start_row(printer, "next");
    wt_say_line(printer, NULL, "warptrace history %s%s --launch %" PRIu64 " --thread %" PRIu64 "/%" PRIu32,
                *path == '-' ? "./" : "", path, launch->number, thread.block, thread.thread);
    free(path);
}
