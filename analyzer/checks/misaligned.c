/* Words for an access whose address is not a multiple of its size. */
#include <inttypes.h>

#include "analyzer/checks/bad_access.h"

static wt_label memory_label(const wt_launch *launch, const wt_witness *witness)
{
    if (witness->site.space == WT_GLOBAL) return wt_target_label(launch, &witness->target);
    return wt_phrase(witness->site.space == WT_LOCAL ? "the stack" : "shared memory");
}

void wt_describe_misaligned(const wt_checking *checking, const wt_launch *launch, const wt_tally_entry *entry,
                            wt_finding *finding)
{
    const wt_witness *first = &entry->first;
    uint32_t size = first->site.size_bytes, alignment = wt_site_alignment(&first->site);
    wt_finding_say(finding, "%s %s%s at an address that is not a multiple of %" PRIu32,
                   wt_tally_subject(launch, entry).text, entry->site_kinds == 1U << WT_ATOMIC ? "of " : "",
                   wt_counted(size, "byte").text, alignment);
    wt_label excess = wt_counted(first->address % alignment, "byte");
    if (wt_span_distance(first->target.span, first->address) == 0)
        wt_finding_detail(finding, "address",
                          "the first is at offset %s of %s, %s past a multiple of %" PRIu32,
                          wt_thousands(first->address - first->target.span.start).text,
                          memory_label(launch, first).text, excess.text, alignment);
    else
        wt_finding_detail(finding, "address", "the first is 0x%" PRIx64 ", %s past a multiple of %" PRIu32,
                          first->address, excess.text, alignment);
    if (first->target.buffer)
        wt_finding_detail(finding, "buffer", "%s",
                          wt_buffer_summary(checking->trace, first->target.buffer).text);
}
