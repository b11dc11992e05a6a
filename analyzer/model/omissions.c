#include "analyzer/model/omissions.h"

#include <inttypes.h>

wt_label wt_recorded_blocks_label(const wt_launch *launch)
{
    uint64_t count = launch->end_block - launch->first_block;
    if (count == 0) return wt_phrase("no block");
    if (count == 1) return wt_phrase("block %" PRIu64, launch->first_block);
    return wt_phrase("blocks %" PRIu64 "-%" PRIu64, launch->first_block, launch->end_block - 1);
}

static const wt_host_event *find_gap(const wt_trace *trace, wt_host_flag flag)
{
    const wt_contents *contents = trace->contents;
    for (size_t i = 0; trace->has_omissions && i < contents->host_event_count; i++)
        if (contents->host_events[i].kind == WT_HOST_GAP && contents->host_events[i].flags & flag)
            return &contents->host_events[i];
    return NULL;
}

static void list_triggers(const wt_trace *trace, wt_omissions *list)
{
    const wt_host_event *omitted = find_gap(trace, WT_GAP_OMITTED),
                        *stopped = find_gap(trace, WT_GAP_STOPPED);
    uint64_t all = trace->launch_count + trace->omitted_launches;
    if (omitted && trace->omitted_launches)
        list->items[list->count++] =
            wt_phrase("%s of %s and the host's calls around them, left out by %.150s",
                      wt_thousands(trace->omitted_launches).text, wt_counted(all, "launch").text,
                      wt_host_text(omitted, 0));
    else if (omitted)
        list->items[list->count++] =
            wt_phrase("some of the host's calls, left out by %.150s", wt_host_text(omitted, 0));
    if (stopped)
        list->items[list->count++] =
            wt_phrase("all after launch %" PRIu64 ", where %.150s ended the recording", all - (all > 0),
                      wt_host_text(stopped, 0));
}

wt_omissions wt_list_omissions(const wt_trace *trace, const wt_selection *selection)
{
    wt_omissions list = {0};
    list_triggers(trace, &list);
    wt_launch_count unrecorded = {0}, parts = {0};
    for (size_t i = 0; trace->contents->process.engine == WT_ENGINE_WARP && i < trace->launch_count; i++) {
        const wt_launch *launch = &trace->launches[i];
        if (!wt_launch_is_whole(launch) && wt_selection_has(selection, launch))
            wt_count_launch(launch->recorded ? &parts : &unrecorded, launch);
    }
    if (unrecorded.count)
        list.items[list.count++] =
            wt_phrase("%.180s, which ran without being recorded, outside a filter or in a pause",
                      wt_launches_label(&unrecorded).text);
    if (parts.count)
        list.items[list.count++] =
            wt_phrase("the other blocks of %.150s, where --block recorded %s", wt_launches_label(&parts).text,
                      wt_recorded_blocks_label(parts.first).text);
    return list;
}
