/* Words for an access outside a block's shared memory, or outside a thread's stack. */
#include <inttypes.h>

#include "analyzer/checks/bad_access.h"

static wt_label shared_size(const wt_launch *launch)
{
    uint64_t fixed = launch->function->static_shared_bytes,
             dynamic = launch->event->launch.dynamic_shared_bytes;
    if (!fixed && !dynamic) return wt_phrase("0 bytes: the launch asks for no dynamic shared memory");
    if (!fixed || !dynamic)
        return wt_phrase("%s, %s", wt_counted(fixed + dynamic, "byte").text, fixed ? "static" : "dynamic");
    return wt_phrase("%s (%s static, %s dynamic)", wt_counted(fixed + dynamic, "byte").text,
                     wt_thousands(fixed).text, wt_thousands(dynamic).text);
}

void wt_describe_oob_shared(const wt_checking *checking, const wt_launch *launch, const wt_tally_entry *entry,
                            wt_finding *finding)
{
    (void)checking;
    wt_label subject = wt_tally_subject(launch, entry);
    const wt_witness *first = &entry->first;
    bool is_remote = first->site.space == WT_CLUSTER;
    if (wt_span_holds(first->target.span, wt_span_at(first->address, first->site.size_bytes))) {
        wt_finding_say(finding, "%s %s", subject.text,
                       is_remote ? "in a block that its cluster lacks"
                                 : "in shared memory that the block has given up");
        if (is_remote)
            wt_finding_detail(finding, "cluster", "rank %" PRIu64, first->address >> WT_CLUSTER_RANK_SHIFT);
        return;
    }
    wt_finding_say(finding, "%s %s %s shared memory", subject.text, wt_overrun_side(entry),
                   is_remote ? "a cluster block's" : "the block's");
    wt_finding_detail(finding, "shared", "%s; %s", shared_size(launch).text, wt_overrun_distance(entry).text);
}

void wt_describe_oob_local(const wt_checking *checking, const wt_launch *launch, const wt_tally_entry *entry,
                           wt_finding *finding)
{
    (void)checking;
    wt_span stack = entry->first.target.span;
    wt_finding_say(finding, "%s %s the thread's stack", wt_tally_subject(launch, entry).text,
                   stack.start ? wt_overrun_side(entry) : "outside");
    if (stack.start)
        wt_finding_detail(finding, "stack", "%s; %s", wt_counted(stack.end - stack.start, "byte").text,
                          wt_overrun_distance(entry).text);
    else
        wt_finding_detail(finding, "address", "0x%" PRIx64 " in local memory", entry->first.address);
}
