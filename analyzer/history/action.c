#include "analyzer/history/action.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>

#include "analyzer/model/values.h"
#include "analyzer/model/words.h"
#include "analyzer/predicate/value.h"
#include "analyzer/report/json_values.h"
#include "format/names.h"

enum { POINTER_BYTES = 8, WORD_BYTES = 4 };

void wt_action_read(wt_action *action, const wt_batch *batch, const wt_event *event, unsigned lane)
{
    action->site = batch->sites.items[event->site];
    action->address = wt_lane_address(batch, event, lane);
    action->operand = event->operand;
    action->repeat = event->repeat;
    const uint8_t *value = wt_lane_value(batch, event, lane);
    action->value_bytes = value ? (uint8_t)action->site.size_bytes : 0;
    action->is_left_out = !value && event->values != WT_NONE;
    if (value) memcpy(action->value, value, action->value_bytes);
}

wt_action wt_lane_action(const wt_view *view, const wt_event *event, unsigned lane)
{
    wt_action action = {.type = (uint8_t)wt_site_type(view, event->site)};
    wt_action_read(&action, view->batch, event, lane);
    if (action.site.space == WT_GLOBAL) action.buffer = wt_lane_target(view, event, lane).buffer;
    return action;
}

double wt_float_at(const uint8_t *bytes, wt_value_type type)
{
    static const wt_bits bits[] = {[WT_TYPE_F16] = WT_BITS_F16,
                                   [WT_TYPE_BF16] = WT_BITS_BF16,
                                   [WT_TYPE_F32] = WT_BITS_F32,
                                   [WT_TYPE_F64] = WT_BITS_F64};
    return wt_bits_read(bits[type], bytes).real;
}

const char *wt_action_name(const wt_action *action)
{
    return wt_event_kind_name(action->site.kind);
}

static wt_label offset_label(const char *base, uint64_t offset)
{
    return wt_phrase("%.200s%+" PRId64, base, (int64_t)offset);
}

wt_label wt_address_label(const wt_launch *launch, wt_space space, const wt_buffer *buffer, uint64_t address)
{
    uint64_t shared_start = launch->function->shared_start;
    if (space == WT_SHARED) return offset_label("shared", address - shared_start);
    if (space == WT_CLUSTER) {
        wt_label own = offset_label("shared", (address & ((1U << WT_CLUSTER_RANK_SHIFT) - 1)) - shared_start);
        if (!launch->event->launch.cluster[0]) return own;
        return wt_phrase("%s of rank %" PRIu64, own.text, address >> WT_CLUSTER_RANK_SHIFT);
    }
    if (space == WT_LOCAL || space == WT_CONSTANT)
        return wt_phrase("%s 0x%" PRIx64, wt_space_name(space), address);
    if (buffer && *buffer->name) return offset_label(buffer->name, address - buffer->address);

    /* The nearest pointer below: as an unsigned distance, one above comes last. */
    uint32_t nearest = WT_NONE;
    uint64_t distance = 0, pointer;
    const uint8_t *bytes;
    for (uint32_t at = 0; buffer && (bytes = wt_launch_bytes(launch, at, POINTER_BYTES));
         at += POINTER_BYTES) {
        memcpy(&pointer, bytes, POINTER_BYTES);
        if (pointer - buffer->address >= buffer->size_bytes ||
            (nearest != WT_NONE && address - pointer >= distance))
            continue;
        nearest = at;
        distance = address - pointer;
    }
    if (nearest == WT_NONE) return wt_phrase("0x%" PRIx64, address);
    return offset_label(wt_pointer_label(launch, nearest).text, distance);
}

static wt_label element_label(const uint8_t *bytes, unsigned size_bytes, wt_value_type type)
{
    if (wt_float_bytes(type) == size_bytes)
        return wt_phrase("%s", wt_scalar_text(WT_REAL, (wt_scalar){.real = wt_float_at(bytes, type)}).text);
    uint64_t bits = 0;
    memcpy(&bits, bytes, size_bytes);
    /* A wide integer beyond 32 bits is most often a pointer. Bits of no known type are a small integer if as
     * a float they would be next to nothing. */
    int64_t number = size_bytes == WORD_BYTES ? (int32_t)bits : (int64_t)bits;
    bool is_number = type == WT_TYPE_INTEGER
                         ? number >= INT32_MIN && number <= UINT32_MAX
                         : bits < UINT64_C(1) << WT_MIN(size_bytes, WORD_BYTES) * CHAR_BIT / 2;
    if (is_number) return wt_phrase("%" PRId64, number);
    return wt_phrase("0x%" PRIx64, bits);
}

wt_label wt_value_label(const wt_action *action)
{
    unsigned size_bytes = action->value_bytes, width = wt_float_bytes(action->type);
    if (!width || size_bytes % width) width = size_bytes <= POINTER_BYTES ? size_bytes : WORD_BYTES;
    if (width == size_bytes) return element_label(action->value, width, action->type);
    wt_label list = {""};
    for (unsigned at = 0; at + width <= size_bytes; at += width)
        list = wt_phrase("%s%s%s", list.text, at ? ", " : "",
                         element_label(action->value + at, width, action->type).text);
    return wt_phrase("{%s}", list.text);
}

static wt_label access_label(const wt_launch *launch, const wt_action *action)
{
    const wt_site *site = &action->site;
    const char *manner = site->flags & WT_BULK ? "bulk " : site->flags & WT_ASYNC ? "async " : "";
    wt_label target = wt_address_label(launch, site->space, action->buffer, action->address);
    if (action->value_bytes)
        return wt_phrase("%s%s %s = %s", manner, wt_action_name(action), target.text,
                         wt_value_label(action).text);
    return wt_phrase("%s%s %s, %s%s", manner, wt_action_name(action), target.text,
                     wt_counted(site->size_bytes, "byte").text,
                     site->flags & WT_WITHHELD ? ", which faults" : "");
}

static wt_label single_label(const wt_launch *launch, const wt_action *action)
{
    const char *name = wt_action_name(action);
    if (wt_site_is_access(&action->site)) return access_label(launch, action);
    switch (action->site.kind) {
    case WT_ENTER:
        return wt_phrase("%s on SM %" PRIu64, name, action->operand);
    case WT_BARRIER:
        return wt_phrase("%s %" PRIu32, name, (uint32_t)action->operand);
    case WT_MBARRIER:
        return wt_phrase("%s %s %s", name, wt_mbarrier_action_name(action->operand >> 32),
                         wt_address_label(launch, WT_CLUSTER, NULL, action->address).text);
    case WT_MALLOC:
        return wt_phrase("%s %s at 0x%" PRIx64, name, wt_counted(action->operand, "byte").text,
                         action->address);
    case WT_FREE:
        return wt_phrase("%s 0x%" PRIx64, name, action->address);
    default:
        return wt_phrase("%s", name);
    }
}

wt_label wt_action_label(const wt_launch *launch, const wt_action *action)
{
    wt_label label = single_label(launch, action);
    return action->repeat > 1 ? wt_phrase("%s, %s times", label.text, wt_thousands(action->repeat).text)
                              : label;
}

static json_t *address_fields(const wt_launch *launch, const wt_action *action)
{
    const wt_site *site = &action->site;
    if (site->space == WT_NO_SPACE && site->kind != WT_MALLOC && site->kind != WT_FREE)
        return json_pack("{sn sn sn}", "space", "address", "target");
    wt_space space = site->space == WT_NO_SPACE ? WT_GLOBAL : site->space;
    return json_pack("{ss ss so}", "space", wt_space_name(space), "address",
                     wt_phrase("0x%" PRIx64, action->address).text, "target",
                     wt_json_optional(wt_address_label(launch, space, action->buffer, action->address).text));
}

json_t *wt_action_json(const wt_trace *trace, const wt_launch *launch, const wt_action *action)
{
    wt_place place = wt_place_at(trace, action->site.function, action->site.offset);
    uint64_t size_bytes = action->site.kind == WT_MALLOC ? action->operand : action->site.size_bytes;
    json_t *object =
        wt_json_extend(json_pack("{ss}", "kind", wt_action_name(action)), address_fields(launch, action));
    object = wt_json_extend(
        object,
        json_pack("{so so so sb}", "size", wt_json_count(size_bytes), "value",
                  wt_json_optional(action->value_bytes ? wt_value_label(action).text : NULL), "repeat",
                  wt_json_count(action->repeat), "faults", action->site.flags & WT_WITHHELD));
    return wt_json_extend(wt_json_extend(object, wt_json_place(&place)), wt_json_code(&place));
}
