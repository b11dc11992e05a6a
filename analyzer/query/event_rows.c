#include "analyzer/query/event_rows.h"

#include <inttypes.h>
#include <string.h>

#include "analyzer/model/values.h"
#include "analyzer/model/words.h"
#include "format/names.h"

enum { ADDRESS, BUFFER, OOB, EPOCH };

static const char *const text_names[] = {"launch", "thread", "place",  "event",
                                         "addr",   "size",   "offset", "value"};
static const char *const data_names[] = {"launch", "kernel", "bid",    "tid",    "gid",   "event", "space",
                                         "addr",   "size",   "buffer", "offset", "oob",   "value", "file",
                                         "line",   "pc",     "opcode", "epoch",  "repeat"};

wt_event_row wt_event_row_of(const wt_match *match, unsigned lane)
{
    const wt_lanes *columns = match->columns;
    wt_event_row row = {
        .thread = {match->block, match->warp * WT_WARP_LANES + lane},
        .sequence = match->sequence,
        .site = *wt_view_site(match->view, match->event),
        .address = wt_lanes_get(&columns[ADDRESS], lane).bits,
        .buffer = wt_lanes_get(&columns[BUFFER], lane).bits,
        .epoch = wt_lanes_get(&columns[EPOCH], lane).bits,
        .repeat = match->event->repeat,
        .has_address = columns[ADDRESS].defined >> lane & 1,
        .has_buffer = columns[BUFFER].defined >> lane & 1,
        .is_oob = wt_lanes_get(&columns[OOB], lane).bits,
        .type = wt_site_type(match->view, match->event->site),
    };
    const uint8_t *value = wt_lane_value(match->view->batch, match->event, lane);
    row.has_value = value && row.site.size_bytes > 0 && row.site.size_bytes <= sizeof row.value;
    if (row.has_value) memcpy(row.value, value, row.site.size_bytes);
    return row;
}

static wt_bits element_bits(const wt_event_row *row)
{
    uint32_t size_bytes = row->site.size_bytes;
    wt_bits real;
    if (wt_bits_of_real(row->type, &real) && size_bytes % wt_bits_table[real].size_bytes == 0) return real;
    if (size_bytes == sizeof(uint64_t)) return WT_BITS_I64;
    if (size_bytes % sizeof(uint32_t) == 0) return row->type == WT_TYPE_INTEGER ? WT_BITS_I32 : WT_BITS_U32;
    return size_bytes == sizeof(uint16_t) ? WT_BITS_U16 : WT_BITS_U8;
}

/* Numbers separated by spaces, or hexadecimal bits where the type is not known. `text` holds a string's. */
static wt_cell value_cell(const wt_event_row *row, wt_label *text)
{
    if (!row->has_value) return (wt_cell){0};
    wt_bits bits = element_bits(row);
    const wt_bits_info *info = &wt_bits_table[bits];
    bool is_typed = row->type == WT_TYPE_INTEGER || info->type == WT_REAL;
    if (is_typed && info->size_bytes == row->site.size_bytes)
        return (wt_cell){.has_value = true, .type = info->type, .value = wt_bits_read(bits, row->value)};
    for (size_t offset = 0, used = 0; offset < row->site.size_bytes && used < sizeof text->text;
         offset += info->size_bytes) {
        wt_scalar element = wt_bits_read(bits, row->value + offset);
        wt_number_text number = wt_scalar_text(info->type, element);
        if (!is_typed)
            snprintf(number.text, sizeof number.text, "0x%0*" PRIx64, 2 * (int)info->size_bytes,
                     element.bits);
        used += (size_t)snprintf(text->text + used, sizeof text->text - used, "%s%s", offset ? " " : "",
                                 number.text);
    }
    return (wt_cell){.has_value = true, .type = WT_STRING, .value.string = text->text, .is_trusted = true};
}

static wt_cell optional_cell(bool has_value, uint64_t bits)
{
    return (wt_cell){.has_value = has_value, .type = WT_SIGNED, .value.bits = bits};
}

static bool add_text_row(wt_table *table, const wt_launch *launch, const wt_event_row *row,
                         const wt_place *place, wt_error *error)
{
    wt_label thread = wt_thread_label(launch, row->thread), where = wt_place_label(place), event, value,
             repeats = {""};
    if (row->repeat > 1) snprintf(repeats.text, sizeof repeats.text, " x%u", row->repeat);
    snprintf(event.text, sizeof event.text, "%s%s%s%s%.16s", wt_event_kind_name(row->site.kind),
             row->has_address ? " " : "", row->has_address ? wt_space_name(row->site.space) : "",
             row->is_oob ? " oob" : "", repeats.text);
    wt_cell address = optional_cell(row->has_address, row->address);
    address.hexadecimal = true;
    wt_cell cells[WT_COUNT(text_names)] = {
        wt_number_cell(launch->number),
        wt_text_cell(thread.text),
        wt_text_cell(where.text),
        wt_text_cell(event.text),
        address,
        optional_cell(row->site.size_bytes > 0, row->site.size_bytes),
        optional_cell(row->has_buffer, row->address - row->buffer),
        value_cell(row, &value),
    };
    return wt_table_add(table, cells, error);
}

wt_table wt_event_table(FILE *out, wt_table_format format)
{
    bool is_text = format == WT_TABLE_TEXT;
    return (wt_table){.out = out,
                      .format = format,
                      .names = is_text ? text_names : data_names,
                      .column_count = is_text ? WT_COUNT(text_names) : WT_COUNT(data_names)};
}

bool wt_event_table_add(wt_table *table, const wt_trace *trace, const wt_launch *launch,
                        const wt_event_row *row, wt_opcodes *opcodes, wt_error *error)
{
    wt_place place = wt_place_at(trace, row->site.function, row->site.offset);
    if (table->format == WT_TABLE_TEXT) return add_text_row(table, launch, row, &place, error);
    wt_label value;
    wt_cell cells[WT_COUNT(data_names)] = {
        wt_number_cell(launch->number),
        wt_text_cell(launch->signature->name),
        wt_number_cell(row->thread.block),
        wt_number_cell(row->thread.thread),
        wt_number_cell(row->thread.block * launch->block_threads + row->thread.thread),
        wt_text_cell(wt_event_kind_name(row->site.kind)),
        wt_text_cell(row->has_address ? wt_space_name(row->site.space) : ""),
        optional_cell(row->has_address, row->address),
        wt_number_cell(row->site.size_bytes),
        optional_cell(row->has_buffer, row->buffer),
        optional_cell(row->has_buffer, row->address - row->buffer),
        wt_number_cell(row->is_oob),
        value_cell(row, &value),
        wt_text_cell(place.file),
        optional_cell(place.line > 0, place.line),
        wt_number_cell(row->site.offset),
        wt_text_cell(place.instruction ? wt_opcodes_get(opcodes, place.instruction->text) : ""),
        wt_number_cell(row->epoch),
        wt_number_cell(row->repeat),
    };
    return wt_table_add(table, cells, error);
}
