/* Words for an access to a buffer that has been freed. */
#include "analyzer/checks/bad_access.h"

static const char *how_it_ended(const wt_buffer *buffer)
{
    if (!buffer->release) return "";
    if (buffer->release->kind == WT_HOST_CONTEXT_DESTROY) return ", with its context";
    return buffer->release->stream ? ", in stream order" : "";
}

void wt_describe_use_after_free(const wt_checking *checking, const wt_launch *launch,
                                const wt_tally_entry *entry, wt_finding *finding)
{
    const wt_buffer *buffer = entry->first.target.buffer;
    wt_place freed = wt_buffer_freed_at(checking->trace, buffer);
    wt_finding_say(finding, "%s %s%s after it was freed", wt_tally_subject(launch, entry).text,
                   entry->site_kinds == 1U << WT_ATOMIC ? "of " : "",
                   wt_target_label(launch, &entry->first.target).text);
    wt_finding_detail(finding, "buffer", "%s", wt_buffer_summary(checking->trace, buffer).text);
    wt_label where =
        buffer->release ? wt_stack_label(checking->trace, buffer->release->stack) : wt_place_label(&freed);
    wt_finding_detail(finding, "freed", "at %s%s", where.text, how_it_ended(buffer));
    wt_finding_relate(finding, WT_ROLE_FREED, &freed);
    finding->has_address = true;
    finding->address = entry->first.address;
}
