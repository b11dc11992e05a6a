#include "analyzer/order/generated.h"

#include <fnmatch.h>

#include "base/text.h"

typedef enum { BY_HAND, BY_TRITON, BY_LIBRARY } author;

/* Numba's kernels also have lines of Python, and threads that their author controls; it mangles their names.
 */
static author author_of(const wt_trace *trace, const wt_launch *launch, const wt_site *site)
{
    wt_place place = wt_place_at(trace, site->function, site->offset);
    if (!place.line) return wt_stack_is_librarys(trace, launch->event->stack) ? BY_LIBRARY : BY_HAND;
    if (fnmatch("*.py", place.file, 0) != 0 || wt_starts_with(launch->function->symbol, "_Z")) return BY_HAND;
    return place.is_library ? BY_LIBRARY : BY_TRITON;
}

/* A tile that is smaller than the block is held by several warps at once, in the same lanes. All of them load
 * it and one stores the result, perhaps over what the others have yet to load and drop. */
static bool is_spare_copys_load(author by, const wt_race_side *writer, const wt_race_side *reader)
{
    wt_thread a = writer->example, b = reader->example;
    return a.block == b.block && reader->origin.site.offset < writer->origin.site.offset &&
           (by == BY_LIBRARY || a.thread % WT_WARP_LANES == b.thread % WT_WARP_LANES);
}

const char *wt_excuse_for_generated_code(const wt_trace *trace, const wt_launch *launch,
                                         const wt_race_side *writer, const wt_race_side *other)
{
    const wt_site *site = &writer->origin.site, *other_site = &other->origin.site;
    author by = author_of(trace, launch, site);
    if (by == BY_HAND) return NULL;
    bool reads = !wt_use_writes(other->origin.use);
    if (site->space == WT_GLOBAL)
        return reads && is_spare_copys_load(by, writer, other)
                   ? "updates in place by one block of a Triton or library kernel, whose spare warps load "
                     "values "
                     "and drop them"
                   : NULL;
    /* Each of those warps stores its copy to shared memory; and a pipelined loop loads a tile too many, while
     * the epilogue reuses that memory. */
    return reads || (site->function == other_site->function && site->offset == other_site->offset)
               ? "some races in the shared memory of Triton's and libraries' kernels, which store values "
                 "twice and "
                 "read ahead"
               : NULL;
}
