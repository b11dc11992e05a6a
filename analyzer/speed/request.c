#include "analyzer/speed/request.h"

#include "analyzer/model/access.h"

enum { SLOT_BITS = 7, SLOTS = 1 << SLOT_BITS };

void wt_request_addresses(const wt_batch *batch, const wt_event *event, uint32_t mask, uint32_t unit_bytes,
                          wt_distinct *distinct)
{
    uint8_t slots[SLOTS] = {0}; /* a hash table of indexes + 1 */
    unsigned count = 0, rank = 0;
    WT_EACH_LANE (lane, event->mask) {
        rank++;
        if (!(mask >> lane & 1)) continue;
        uint64_t address = event->list == WT_NONE ? wt_lane_address(batch, event, lane)
                                                  : batch->addresses.items[event->list + rank - 1];
        address &= ~(uint64_t)(unit_bytes - 1);
        size_t slot = address * 0x9e3779b97f4a7c15U >> (64 - SLOT_BITS);
        while (slots[slot] && distinct->addresses[slots[slot] - 1] != address)
            slot = (slot + 1) % SLOTS;
        if (!slots[slot]) {
            distinct->addresses[count] = address;
            distinct->lanes[count] = 0;
            slots[slot] = (uint8_t)++count;
        }
        distinct->lanes[slots[slot] - 1]++;
    }
    distinct->count = count;
}

static uint32_t sectors_for(uint64_t size_bytes)
{
    return (uint32_t)((size_bytes + WT_SECTOR_BYTES - 1) / WT_SECTOR_BYTES);
}

wt_request_cost wt_request_sectors(const wt_batch *batch, const wt_event *event)
{
    uint32_t size_bytes = batch->sites.items[event->site].size_bytes;
    if (wt_event_is_dense(batch, event)) {
        wt_span span = wt_event_span(batch, event);
        uint64_t bytes = WT_MAX(WT_MIN(span.end - span.start, WT_WARP_LANES * size_bytes), 1);
        return (wt_request_cost){sectors_for(span.start % WT_SECTOR_BYTES + bytes), sectors_for(bytes)};
    }
    wt_distinct sectors, elements;
    wt_request_addresses(batch, event, event->mask, WT_SECTOR_BYTES, &sectors);
    elements.count = sectors.count;
    if (sectors.count < wt_lane_count(event->mask))
        wt_request_addresses(batch, event, event->mask, size_bytes, &elements);
    return (wt_request_cost){sectors.count, sectors_for(elements.count * size_bytes)};
}

/* Whether each active lane has the address of lane ^ `distance`, where that is active. */
static bool is_paired(const wt_batch *batch, const wt_event *event, unsigned distance)
{
    WT_EACH_LANE (lane, event->mask)
        if (lane & distance && event->mask >> (lane ^ distance) & 1 &&
            wt_lane_address(batch, event, lane) != wt_lane_address(batch, event, lane ^ distance))
            return false;
    return true;
}

/* A pass serves 128 bytes, so wide accesses go a half or a quarter of the warp at a time, and only those
 * lanes can conflict. A load whose lanes come in equal pairs serves twice as many; a matrix goes 8 rows at a
 * time. */
static unsigned lanes_at_a_time(const wt_batch *batch, const wt_event *event, uint32_t unit_bytes)
{
    const wt_site *site = &batch->sites.items[event->site];
    unsigned lanes = WT_PASS_BYTES / unit_bytes;
    bool may_pair = lanes < WT_WARP_LANES && site->kind == WT_LOAD && !(site->flags & WT_MATRIX);
    return may_pair && (is_paired(batch, event, 1) || is_paired(batch, event, 2)) ? 2 * lanes : lanes;
}

wt_request_cost wt_request_passes(const wt_batch *batch, const wt_event *event)
{
    uint32_t unit_bytes = WT_MAX(batch->sites.items[event->site].size_bytes, WT_BANK_BYTES);
    if (unit_bytes == WT_BANK_BYTES && wt_event_is_dense(batch, event)) return (wt_request_cost){1, 1};
    unsigned lanes = lanes_at_a_time(batch, event, unit_bytes);
    wt_request_cost cost = {0};
    for (unsigned first = 0; first < WT_WARP_LANES; first += lanes) {
        uint32_t group = UINT32_MAX >> (WT_WARP_LANES - lanes) << first;
        if (!(group & event->mask)) continue;
        wt_distinct units;
        wt_request_addresses(batch, event, group, unit_bytes, &units);
        uint8_t depths[WT_BANKS] = {0}, deepest = 0;
        for (unsigned i = 0; i < units.count; i++) {
            uint8_t depth = ++depths[units.addresses[i] % WT_PASS_BYTES / WT_BANK_BYTES];
            deepest = WT_MAX(deepest, depth);
        }
        cost.steps += deepest;
        cost.ideal++;
    }
    return cost;
}
