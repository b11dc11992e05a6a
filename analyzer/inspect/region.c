#include "analyzer/inspect/region.h"

#include <inttypes.h>
#include <string.h>

#include "analyzer/model/words.h"

enum { POINTER_BYTES = 8, LINE_BYTES = 128, MOST_REGIONS = 64 };

static wt_bits bits_of(wt_value_type type, uint32_t size_bytes)
{
    wt_bits bits;
    if (wt_bits_of_real(type, &bits)) return bits;
    if (size_bytes == sizeof(uint8_t)) return WT_BITS_U8;
    if (size_bytes == sizeof(uint16_t)) return WT_BITS_I16;
    return size_bytes == sizeof(uint64_t) && type == WT_TYPE_INTEGER ? WT_BITS_I64 : WT_BITS_I32;
}

static wt_value_type declared_type(const wt_launch *launch, uint32_t pointer_offset)
{
    for (size_t i = 0; i < launch->signature->argument_count; i++)
        if (launch->signature->arguments[i].offset == pointer_offset)
            return launch->signature->arguments[i].pointee;
    return WT_TYPE_UNKNOWN;
}

static void guess_row(wt_region *region)
{
    const wt_launch *launch = region->launch;
    uint64_t grid_bytes =
        (uint64_t)launch->grid[0] * launch->block[0] * wt_bits_table[region->type].size_bytes;
    uint64_t rows = (uint64_t)launch->grid[1] * launch->block[1],
             size_bytes = region->span.end - region->span.start;
    if (!region->row_bytes && region->space == WT_GLOBAL && rows > 1 && size_bytes % grid_bytes == 0 &&
        (size_bytes / grid_bytes - 1) / launch->block[1] % launch->grid[1] == launch->grid[1] - 1)
        region->row_bytes = grid_bytes;
}

static wt_region nowhere_region(const wt_launch *launch, wt_space space, uint64_t address)
{
    uint64_t start = address - address % LINE_BYTES;
    return (wt_region){launch, space, {start, start}, wt_phrase("0x%" PRIx64, start), .type = WT_BITS_I32};
}

static wt_region global_region(const wt_trace *trace, const wt_launch *launch, const wt_buffer *buffer,
                               uint64_t address)
{
    if (!buffer) return nowhere_region(launch, WT_GLOBAL, address);
    wt_span span = wt_buffer_extent(trace, buffer, launch->position);
    span = wt_span_at(span.start, WT_MIN(span.end - span.start, WT_REGION_REACH_BYTES));
    if (wt_span_distance(span, address) > WT_REGION_REACH_BYTES)
        return nowhere_region(launch, WT_GLOBAL, address);
    uint32_t pointer = wt_launch_pointer_into(launch, span);
    bool is_pitched = buffer->allocation && buffer->allocation->kind == WT_HOST_ALLOCATE;
    return (wt_region){launch,
                       WT_GLOBAL,
                       span,
                       *buffer->name        ? wt_phrase("%.60s", buffer->name)
                       : pointer != WT_NONE ? wt_pointer_label(launch, pointer)
                                            : wt_phrase("0x%" PRIx64, span.start),
                       is_pitched ? buffer->allocation->memory.pitch_bytes : 0,
                       bits_of(declared_type(launch, pointer), 0),
                       !wt_buffer_is_live(buffer, launch->position),
                       wt_buffer_has_unseen_writers(buffer)};
}

static wt_region window_region(const wt_launch *launch, wt_space space, uint64_t address)
{
    uint64_t base = space == WT_CLUSTER ? address >> WT_CLUSTER_RANK_SHIFT << WT_CLUSTER_RANK_SHIFT : 0;
    wt_region region = {launch, space,
                        wt_span_at(base + launch->function->shared_start,
                                   wt_launch_shared_end(launch) - launch->function->shared_start),
                        wt_phrase("shared"), .type = WT_BITS_I32};
    if (space == WT_CLUSTER && launch->event->launch.cluster[0])
        region.name = wt_phrase("rank %" PRIu64 "'s shared", address >> WT_CLUSTER_RANK_SHIFT);
    if (space == WT_LOCAL) { /* where a stack ends is known only from its thread's entry */
        region.span = wt_span_at(address - address % LINE_BYTES, LINE_BYTES);
        region.name = wt_phrase("local 0x%" PRIx64, region.span.start);
    }
    return wt_span_distance(region.span, address) > WT_REGION_REACH_BYTES
               ? nowhere_region(launch, space, address)
               : region;
}

bool wt_region_of_action(const wt_trace *trace, const wt_launch *launch, const wt_action *action,
                         wt_region *region)
{
    wt_space space = action->site.space;
    if (!wt_site_is_access(&action->site) || space == WT_CONSTANT || space == WT_NO_SPACE) return false;
    *region = space == WT_GLOBAL ? global_region(trace, launch, action->buffer, action->address)
                                 : window_region(launch, space, action->address);
    region->type = bits_of(action->type, action->site.size_bytes);
    guess_row(region);
    return true;
}

wt_region wt_region_at(const wt_trace *trace, const wt_launch *launch, wt_space space, uint64_t address)
{
    if (space != WT_GLOBAL) return window_region(launch, space, address);
    wt_region region = global_region(trace, launch, wt_buffer_at(trace, address, launch->position), address);
    guess_row(&region);
    return region;
}

bool wt_region_after(const wt_trace *trace, const wt_launch *launch, const wt_region *previous,
                     wt_region *region)
{
    wt_region regions[MOST_REGIONS + 1];
    size_t count = 0, next = 0;
    const uint8_t *bytes;
    for (uint32_t at = 0; count < MOST_REGIONS && (bytes = wt_launch_bytes(launch, at, POINTER_BYTES));
         at += POINTER_BYTES) {
        uint64_t pointer;
        memcpy(&pointer, bytes, sizeof pointer);
        regions[count] = wt_region_at(trace, launch, WT_GLOBAL, pointer);
        count += wt_launch_pointer_into(launch, regions[count].span) == at;
    }
    regions[count] = window_region(launch, WT_SHARED, launch->function->shared_start);
    count += regions[count].span.end > regions[count].span.start;
    for (size_t i = 0; previous && i < count; i++)
        if (regions[i].space == previous->space && regions[i].span.start == previous->span.start)
            next = i + 1;
    if (count) *region = regions[next % count];
    return count > 0;
}
