/* What the names of a thread and of an event stand for. */
#include <string.h>

#include "analyzer/model/access.h"
#include "analyzer/model/values.h"
#include "analyzer/predicate/evaluate.h"
#include "format/names.h"

static const wt_site *site_of(const wt_evaluation *at)
{
    return wt_view_site(at->view, at->event);
}

bool wt_field_is_test(wt_field field)
{
    return field == WT_FIELD_EXITED || (field >= WT_FIELD_LOAD && field <= WT_FIELD_SYNCWARP) ||
           (field >= WT_FIELD_GLOBAL && field <= WT_FIELD_LOCAL) ||
           (field >= WT_FIELD_OOB && field <= WT_FIELD_INF);
}

bool wt_site_field_holds(wt_field field, unsigned kind, unsigned space)
{
    bool is_access = kind == WT_LOAD || kind == WT_STORE || kind == WT_ATOMIC;
    switch (field) {
    case WT_FIELD_LOAD:
        return kind == WT_LOAD;
    case WT_FIELD_STORE:
        return kind == WT_STORE;
    case WT_FIELD_ATOMIC:
        return kind == WT_ATOMIC;
    case WT_FIELD_BARRIER:
        return kind == WT_BARRIER;
    case WT_FIELD_SYNCWARP:
        return kind == WT_SYNCWARP;
    case WT_FIELD_GLOBAL:
        return is_access && space == WT_GLOBAL;
    case WT_FIELD_SHARED:
        return is_access && (space == WT_SHARED || space == WT_CLUSTER);
    default:
        return is_access && space == WT_LOCAL;
    }
}

uint32_t wt_field_test(const wt_evaluation *at, wt_field field, uint32_t mask)
{
    if (field == WT_FIELD_EXITED) return mask & at->state->exited;
    if (field == WT_FIELD_OOB) return mask & wt_classify(at->view, at->event).oob;
    if (field == WT_FIELD_NAN || field == WT_FIELD_INF) {
        if (at->event->values == WT_NONE) return 0;
        wt_specials specials =
            wt_event_specials(at->view->batch, at->event, wt_site_type(at->view, at->event->site));
        return mask & (field == WT_FIELD_NAN ? specials.nan : specials.inf);
    }
    return wt_site_field_holds(field, site_of(at)->kind, site_of(at)->space) ? mask : 0;
}

static void set_integer(wt_lanes *value, uint32_t defined, uint64_t bits)
{
    wt_lanes_set_uniform(value, defined, (wt_scalar){.bits = bits});
}

static void set_string(wt_lanes *value, uint32_t mask, const char *text)
{
    wt_lanes_set_uniform(value, *text ? mask : 0, (wt_scalar){.string = text});
}

static void set_ramp(wt_lanes *value, uint32_t defined, uint64_t first, int64_t step)
{
    set_integer(value, defined, first);
    if (step == 0) return;
    value->uniform = false;
    for (unsigned lane = 0; lane < WT_WARP_LANES; lane++, first += (uint64_t)step)
        value->lanes[lane].bits = first;
}

static void set_zeros(wt_lanes *value, uint32_t defined)
{
    *value = (wt_lanes){.defined = defined};
}

static void compute_thread_index(const wt_evaluation *at, unsigned axis, uint32_t mask, wt_lanes *value)
{
    const uint32_t *shape = at->program->launch->block;
    uint32_t index[3];
    wt_coordinates(shape, (uint64_t)at->warp * WT_WARP_LANES, index);
    if (shape[0] % WT_WARP_LANES == 0) {
        set_ramp(value, mask, index[axis], axis == 0);
        return;
    }
    set_zeros(value, mask);
    for (unsigned lane = 0; lane < WT_WARP_LANES; lane++) {
        value->lanes[lane].integer = index[axis];
        for (unsigned carry = 0; carry < 3 && ++index[carry] == shape[carry]; carry++)
            index[carry] = 0;
    }
}

static void compute_global_index(const wt_evaluation *at, unsigned axis, uint32_t mask, wt_lanes *value)
{
    uint32_t block[3];
    wt_coordinates(at->program->launch->grid, at->block, block);
    wt_lanes first;
    set_integer(&first, mask, (uint64_t)block[axis] * at->program->launch->block[axis]);
    compute_thread_index(at, axis, mask, value);
    wt_lanes_binary(WT_OP_ADD, WT_SIGNED, value, &first);
}

static void compute_thread_field(const wt_evaluation *at, wt_field field, uint32_t mask, wt_lanes *value)
{
    const wt_launch *launch = at->program->launch;
    uint64_t first_thread = (uint64_t)at->warp * WT_WARP_LANES;
    uint32_t index[3];
    switch (field) {
    case WT_FIELD_BLOCK_X:
    case WT_FIELD_BLOCK_Y:
    case WT_FIELD_BLOCK_Z:
        wt_coordinates(launch->grid, at->block, index);
        set_integer(value, mask, index[field - WT_FIELD_BLOCK_X]);
        break;
    case WT_FIELD_GLOBAL_X:
    case WT_FIELD_GLOBAL_Y:
    case WT_FIELD_GLOBAL_Z:
        compute_global_index(at, field - WT_FIELD_GLOBAL_X, mask, value);
        break;
    case WT_FIELD_BID:
        set_integer(value, mask, at->block);
        break;
    case WT_FIELD_TID:
        set_ramp(value, mask, first_thread, 1);
        break;
    case WT_FIELD_GID:
        set_ramp(value, mask, at->block * launch->block_threads + first_thread, 1);
        break;
    case WT_FIELD_WARP:
        set_integer(value, mask, at->warp);
        break;
    case WT_FIELD_LANE:
        set_ramp(value, mask, 0, 1);
        break;
    case WT_FIELD_SM:
        set_integer(value, at->state->has_sm ? mask : 0, (uint64_t)at->state->sm);
        break;
    default:
        compute_thread_index(at, field - WT_FIELD_THREAD_X, mask, value);
        break;
    }
}

static void compute_place_field(const wt_evaluation *at, wt_field field, uint32_t mask, wt_lanes *value)
{
    wt_place place =
        at->place ? *at->place : wt_place_at(at->view->trace, site_of(at)->function, site_of(at)->offset);
    if (field == WT_FIELD_LINE) set_integer(value, place.line ? mask : 0, place.line);
    if (field == WT_FIELD_FILE) set_string(value, mask, place.file);
}

static void compute_site_field(const wt_evaluation *at, wt_field field, uint32_t mask, wt_lanes *value)
{
    const wt_site *site = site_of(at);
    const wt_instruction *instruction = at->view->instructions[at->event->site];
    switch (field) {
    case WT_FIELD_EVENT:
        set_string(value, mask, wt_event_kind_name(site->kind));
        break;
    case WT_FIELD_SPACE:
        set_string(value, site->space == WT_NO_SPACE ? 0 : mask, wt_space_name(site->space));
        break;
    case WT_FIELD_SIZE:
        set_integer(value, mask, site->size_bytes);
        break;
    case WT_FIELD_PC:
        set_integer(value, mask, site->offset);
        break;
    default:
        set_string(value, mask, instruction ? wt_opcodes_get(at->opcodes, instruction->text) : "");
        break;
    }
}

static void compute_address(const wt_evaluation *at, uint32_t mask, wt_lanes *value)
{
    const wt_event *event = at->event;
    if (site_of(at)->space == WT_NO_SPACE) {
        set_integer(value, 0, 0);
    } else if (event->list == WT_NONE && 1U << event->row_shift == WT_WARP_LANES) {
        set_ramp(value, mask, event->address, event->lane_stride);
    } else {
        set_zeros(value, mask);
        WT_EACH_LANE (lane, mask) {
            value->lanes[lane].bits = wt_lane_address(at->view->batch, event, lane);
        }
    }
}

static bool is_known(wt_span target)
{
    return target.start || target.end;
}

static void compute_buffer(const wt_evaluation *at, uint32_t mask, wt_lanes *value)
{
    set_integer(value, 0, 0);
    if (site_of(at)->space == WT_NO_SPACE) return;
    wt_span span;
    if (wt_common_target(at->view, at->event, &span)) {
        set_integer(value, is_known(span) ? mask : 0, span.start);
        return;
    }
    set_zeros(value, 0);
    WT_EACH_LANE (lane, mask) {
        span = wt_lane_target(at->view, at->event, lane).span;
        value->lanes[lane].bits = span.start;
        if (is_known(span)) value->defined |= 1U << lane;
    }
}

static void compute_event_field(const wt_evaluation *at, wt_field field, uint32_t mask, wt_lanes *value)
{
    wt_lanes buffer;
    switch (field) {
    case WT_FIELD_ADDR:
        compute_address(at, mask, value);
        break;
    case WT_FIELD_BUFFER:
        compute_buffer(at, mask, value);
        break;
    case WT_FIELD_OFFSET:
        compute_address(at, mask, value);
        compute_buffer(at, mask, &buffer);
        wt_lanes_binary(WT_OP_SUBTRACT, WT_SIGNED, value, &buffer);
        break;
    case WT_FIELD_ACTIVE:
        set_integer(value, mask, wt_lane_count(at->event->mask));
        break;
    default:
        value->defined = mask;
        value->uniform = false;
        memcpy(value->lanes, at->state->epochs, sizeof value->lanes);
        break;
    }
}

void wt_field_compute(const wt_evaluation *at, wt_field field, uint32_t mask, wt_lanes *value)
{
    if (field < WT_FIELD_LOAD) {
        compute_thread_field(at, field, mask, value);
    } else if (field == WT_FIELD_FILE || field == WT_FIELD_LINE) {
        compute_place_field(at, field, mask, value);
    } else if (field < WT_FIELD_ADDR) {
        compute_site_field(at, field, mask, value);
    } else {
        compute_event_field(at, field, mask, value);
    }
}

bool wt_field_range(const wt_evaluation *at, wt_field field, int64_t *low, int64_t *high)
{
    uint64_t first = (uint64_t)at->warp * WT_WARP_LANES, width = WT_WARP_LANES - 1;
    if (field == WT_FIELD_GID) {
        first += at->block * at->program->launch->block_threads;
    } else if (field == WT_FIELD_ADDR || field == WT_FIELD_OFFSET) {
        if (site_of(at)->space == WT_NO_SPACE) return false;
        wt_span span = wt_event_span(at->view->batch, at->event), target = {0};
        if (span.end == UINT64_MAX) return false;
        if (field == WT_FIELD_OFFSET && !(wt_common_target(at->view, at->event, &target) && is_known(target)))
            return false;
        first = span.start - target.start;
        width = span.end - site_of(at)->size_bytes - span.start;
    } else if (field != WT_FIELD_TID) {
        return false;
    }
    *low = (int64_t)first;
    *high = (int64_t)(first + width);
    return *low <= *high;
}

/* Whether the event holds that many bytes there, and the program uses any of them. */
static bool has_element(const wt_evaluation *at, unsigned offset, unsigned size_bytes)
{
    const wt_site *site = site_of(at);
    if (at->event->values == WT_NONE || offset + size_bytes > WT_MIN(site->size_bytes, WT_MAX_VALUE_BYTES))
        return false;
    return (~site->unused_bytes >> offset & ((1U << size_bytes) - 1)) != 0;
}

uint32_t wt_event_elements(const wt_evaluation *at, unsigned element_bytes)
{
    if (element_bytes == 0) return 1;
    uint32_t offsets = 0, end = WT_MIN(site_of(at)->size_bytes, WT_MAX_VALUE_BYTES);
    for (unsigned offset = 0; offset < end; offset += element_bytes)
        if (has_element(at, offset, element_bytes)) offsets |= 1U << offset;
    return offsets ? offsets : 1;
}

void wt_bits_compute(const wt_evaluation *at, wt_bits bits, uint32_t mask, wt_lanes *value)
{
    unsigned size_bytes = wt_bits_table[bits].size_bytes, offset = at->element_offset & ~(size_bytes - 1);
    if (!has_element(at, offset, size_bytes)) {
        set_integer(value, 0, 0);
        return;
    }
    set_zeros(value, mask & wt_lanes_with_values(at->view->batch, at->event));
    const uint8_t *bytes = at->view->batch->values.items + at->event->values + offset;
    size_t stride = site_of(at)->size_bytes;
    WT_EACH_LANE (lane, at->event->mask) {
        value->lanes[lane] = wt_bits_read(bits, bytes);
        bytes += stride;
    }
}
