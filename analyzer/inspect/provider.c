#include "analyzer/inspect/provider.h"

enum { MOST_COPIES = 64 };

static uint32_t telling_offset(const wt_action *load)
{
    unsigned width = wt_float_bytes(load->type);
    for (wt_float_class wanted = WT_NAN; width && wanted != WT_FINITE; wanted--)
        for (uint32_t at = 0; at + width <= load->value_bytes; at += width)
            if (!(load->site.unused_bytes >> at & 1) &&
                wt_classify_float(load->value + at, load->type) == wanted)
                return at;
    uint32_t used = ~load->site.unused_bytes;
    return used && wt_first_lane(used) < load->site.size_bytes ? wt_first_lane(used) : 0;
}

static bool is_plain_device_copy(const wt_last_write *write)
{
    const wt_host_event *call = write->call;
    return call && write->kind == WT_ENTRY_COPY_TO && call->copy.direction == WT_COPY_DEVICE_TO_DEVICE &&
           call->copy.from && call->copy.rows <= 1 && call->copy.slices <= 1;
}

static bool read_byte(const wt_snapshot_request *request, wt_provider *provider, wt_error *error)
{
    wt_snapshot snapshot;
    bool ok = wt_snapshot_read(&snapshot, request, error);
    if (ok) provider->byte = snapshot.bytes[0];
    provider->byte.unordered |=
        ok && request->expected && provider->byte.has_value && provider->byte.value != *request->expected;
    provider->address = request->start;
    wt_snapshot_free(&snapshot);
    return ok;
}

bool wt_provider_find(const wt_viewpoint *from, const wt_action *load, wt_provider *provider, wt_error *error)
{
    *provider = (wt_provider){0};
    uint32_t offset = telling_offset(load);
    wt_snapshot_request request = {*from,
                                   load->site.space,
                                   load->address + offset,
                                   .pitch_bytes = 1,
                                   .rows = 1,
                                   .row_bytes = 1,
                                   .expected = offset < load->value_bytes ? &load->value[offset] : NULL};
    request.from.moment.order--; /* an atomic does not see its own write */
    if (!read_byte(&request, provider, error)) return false;
    while (is_plain_device_copy(&provider->byte.write) && !provider->byte.unseen &&
           provider->copies < MOST_COPIES) {
        const wt_host_event *copy = provider->byte.write.call;
        request.from =
            (wt_viewpoint){from->trace, .position = (size_t)(copy - from->trace->contents->host_events)};
        request.start += copy->copy.from - copy->copy.to;
        provider->copies++;
        if (!read_byte(&request, provider, error)) return false;
    }
    return true;
}
