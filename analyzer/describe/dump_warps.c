#include <inttypes.h>
#include <string.h>

#include "analyzer/describe/dump_parts.h"
#include "analyzer/model/place.h"
#include "base/text.h"
#include "format/names.h"

enum { ITEMS_A_LINE = 8 };

/* "0-15,20" */
static void dump_lanes(FILE *out, uint32_t mask)
{
    for (const char *comma = ""; mask; comma = ",") {
        uint32_t rest = mask & (mask + (mask & -mask));
        unsigned first = wt_first_lane(mask), count = wt_lane_count(mask ^ rest);
        fprintf(out, "%s%u", comma, first);
        if (count > 1) fprintf(out, "-%u", first + count - 1);
        mask = rest;
    }
}

static void dump_address(FILE *out, const wt_batch *batch, const wt_event *event, const wt_site *site)
{
    if (site->size_bytes) fprintf(out, " bytes=%u", site->size_bytes);
    if (site->unused_bytes) fprintf(out, " unused=0x%x", site->unused_bytes);
    if (event->list != WT_NONE || !(site->space || event->address || event->lane_stride || event->row_stride))
        return;
    fprintf(out, " address=0x%" PRIx64, wt_lane_address(batch, event, wt_first_lane(event->mask)));
    if (wt_lane_count(event->mask) == 1) return;
    if (event->lane_stride || site->space) fprintf(out, " stride=%d", event->lane_stride);
    if (event->row_shift < WT_SINGLE_ROW)
        fprintf(out, " row_lanes=%u row_stride=%d", 1U << event->row_shift, event->row_stride);
}

static void dump_operand(FILE *out, const wt_site *site, uint64_t operand)
{
    uint32_t low = (uint32_t)operand, high = (uint32_t)(operand >> 32);
    switch (site->kind) {
    case WT_ENTER:
        fprintf(out, " sm=%" PRIu64, operand);
        break;
    case WT_BARRIER:
        fprintf(out, " number=%u", low);
        if (high) fprintf(out, " threads=%u", high);
        break;
    case WT_SYNCWARP:
        fprintf(out, " mask=0x%08" PRIx64, operand);
        break;
    case WT_MBARRIER:
        fprintf(out, " action=%s data=%u", wt_mbarrier_action_name(high), low);
        break;
    case WT_ASYNC_WAIT:
    case WT_WARPGROUP_WAIT:
        fprintf(out, " pending=%" PRIu64, operand);
        break;
    case WT_MALLOC:
    case WT_RESIZE_SHARED:
        fprintf(out, " size=%" PRIu64, operand);
        break;
    default:
        if (operand && site->flags & WT_BULK)
            fprintf(out, " mbarrier=0x%x multicast=0x%x", low, high);
        else if (operand)
            fprintf(out, " operand=0x%" PRIx64, operand);
    }
}

static void dump_place(FILE *out, const wt_trace *trace, const wt_site *site)
{
    wt_place place = wt_place_at(trace, site->function, site->offset);
    if (site->function == WT_NONE) return;
    fputs("  @ ", out);
    wt_print_text(out, trace->signatures[site->function].short_name);
    fprintf(out, "+0x%x", site->offset);
    if (place.line) {
        fputc(' ', out);
        wt_print_text(out, wt_place_label(&place).text);
    }
}

static void start_item(FILE *out, const char *label, unsigned index)
{
    if (index % ITEMS_A_LINE == 0) fprintf(out, "\n        %-9s", index ? "" : label);
    fputc(' ', out);
}

/* A value wider than a number is shown as its 32-bit words, the first first. */
static void dump_value(FILE *out, const uint8_t *value, size_t size_bytes)
{
    size_t word_bytes = size_bytes <= sizeof(uint64_t) ? size_bytes : sizeof(uint32_t);
    for (size_t at = 0; at < size_bytes; at += word_bytes) {
        uint64_t word = 0;
        size_t size = WT_MIN(word_bytes, size_bytes - at);
        memcpy(&word, value + at, size);
        fprintf(out, "%s%0*" PRIx64, at ? ":" : "", (int)(2 * size), word);
    }
}

static void dump_lists(FILE *out, const wt_batch *batch, const wt_event *event, size_t size_bytes)
{
    unsigned count = wt_lane_count(event->mask);
    for (unsigned i = 0; event->list != WT_NONE && i < count; i++) {
        start_item(out, "addresses", i);
        fprintf(out, "0x%" PRIx64, batch->addresses.items[event->list + i]);
    }
    for (unsigned i = 0; event->values != WT_NONE && i < count; i++) {
        start_item(out, "values", i);
        const uint8_t *value = batch->values.items + event->values + i * size_bytes;
        if (event->is_sparse && wt_is_left_out(value, size_bytes))
            fputc('-', out);
        else
            dump_value(out, value, size_bytes);
    }
}

void wt_dump_run(FILE *out, const wt_trace *trace, const wt_batch *batch, const wt_run *run)
{
    for (uint32_t i = 0; i < run->event_count; i++) {
        const wt_event *event = &batch->events.items[run->first_event + i];
        const wt_site *site = &batch->sites.items[event->site];
        fprintf(out, "    block %" PRIu64 " warp %u lanes ", run->block, event->warp);
        dump_lanes(out, event->mask);
        fprintf(out, ": %s%s%s", wt_event_kind_name(site->kind), site->space ? " " : "",
                wt_space_name(site->space));
        wt_dump_flags(out, site->flags, wt_site_flag_name);
        dump_address(out, batch, event, site);
        dump_operand(out, site, event->operand);
        if (event->repeat > 1) fprintf(out, " repeat=%u", event->repeat);
        if (event->time_ns) fprintf(out, " time_ns=%" PRIu64, event->time_ns);
        dump_place(out, trace, site);
        dump_lists(out, batch, event, site->size_bytes);
        fputc('\n', out);
    }
    if (run->ends_block) fprintf(out, "    block %" PRIu64 " ends\n", run->block);
}
