#include "analyzer/export/host.h"

#include "analyzer/model/times.h"
#include "format/names.h"

const char *wt_event_detail(const wt_trace *trace, const wt_host_event *event)
{
    const wt_launch *launch = wt_event_launch(trace, event);
    if (launch) return launch->signature->qualified_name;
    switch (event->kind) {
    case WT_HOST_COPY:
        return wt_copy_direction_name(event->copy.direction);
    case WT_HOST_ALLOCATE:
    case WT_HOST_FREE:
        return wt_memory_kind_name(event->memory.kind);
    case WT_HOST_CUDA_ERROR:
        return wt_host_text(event, 1);
    case WT_HOST_ASSERT:
        return wt_host_text(event, 2);
    default:
        return wt_host_text(event, 0);
    }
}

static bool is_about_memory(const wt_host_event *event)
{
    return event->kind == WT_HOST_ALLOCATE || event->kind == WT_HOST_FREE;
}

static bool is_about_a_sub_buffer(const wt_host_event *event)
{
    return event->kind == WT_HOST_SUB_ALLOCATE || event->kind == WT_HOST_SUB_FREE;
}

uint64_t wt_event_bytes(const wt_host_event *event)
{
    if (is_about_a_sub_buffer(event)) return event->sub_buffer.size_bytes;
    return is_about_memory(event) ? event->memory.size_bytes : wt_transfer_bytes(event);
}

uint64_t wt_event_address(const wt_host_event *event)
{
    if (event->kind == WT_HOST_COPY) return event->copy.to;
    if (event->kind == WT_HOST_MEMSET) return event->memset.address;
    if (is_about_a_sub_buffer(event)) return event->sub_buffer.address;
    return is_about_memory(event) || event->kind == WT_HOST_EXPORT ? event->memory.address : 0;
}
