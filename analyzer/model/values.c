#include "analyzer/model/values.h"

#include <string.h>

/* The element type of all the pointer arguments that the address may derive from, if they agree. */
static wt_value_type declared_type(const wt_signature *signature, uint64_t slots)
{
    wt_value_type type = WT_TYPE_UNKNOWN;
    for (size_t i = 0; i < signature->argument_count; i++) {
        const wt_argument *argument = &signature->arguments[i];
        uint32_t slot = argument->offset / sizeof(uint64_t);
        if (argument->kind != WT_ARGUMENT_POINTER || slot >= 64 || !(slots >> slot & 1)) continue;
        if (argument->pointee == WT_TYPE_UNKNOWN || (type != WT_TYPE_UNKNOWN && type != argument->pointee))
            return WT_TYPE_UNKNOWN;
        type = argument->pointee;
    }
    return type;
}

wt_value_type wt_site_declared_type(const wt_view *view, uint32_t site)
{
    const wt_instruction *instruction = view->instructions[site];
    if (!instruction || view->batch->sites.items[site].space != WT_GLOBAL) return WT_TYPE_UNKNOWN;
    return declared_type(view->launch->signature, instruction->address_arguments);
}

wt_value_type wt_site_type(const wt_view *view, uint32_t site)
{
    const wt_instruction *instruction = view->instructions[site];
    if (instruction && instruction->type != WT_TYPE_UNKNOWN) return instruction->type;
    return wt_site_declared_type(view, site);
}

typedef struct {
    unsigned bytes;
    uint64_t magnitude; /* all bits but the sign */
    uint64_t infinity;  /* the exponent's bits; a greater magnitude is a NaN */
} float_format;

static const float_format formats[] = {
    [WT_TYPE_F16] = {2, INT16_MAX, 0x7c00},
    [WT_TYPE_BF16] = {2, INT16_MAX, 0x7f80},
    [WT_TYPE_F32] = {4, INT32_MAX, 0x7f800000},
    [WT_TYPE_F64] = {8, INT64_MAX, 0x7ff0000000000000},
};

unsigned wt_float_bytes(wt_value_type type)
{
    return type < WT_COUNT(formats) ? formats[type].bytes : 0;
}

wt_float_class wt_classify_float(const uint8_t *element, wt_value_type type)
{
    uint64_t magnitude = 0;
    /* Copies of a fixed size compile to one load. */
    if (type == WT_TYPE_F32)
        memcpy(&magnitude, element, sizeof(float));
    else if (type == WT_TYPE_F64)
        memcpy(&magnitude, element, sizeof(double));
    else
        memcpy(&magnitude, element, sizeof(uint16_t));
    magnitude &= formats[type].magnitude;
    if (magnitude < formats[type].infinity) return WT_FINITE;
    return magnitude == formats[type].infinity ? WT_INFINITE : WT_NAN;
}

wt_specials wt_event_specials(const wt_batch *batch, const wt_event *event, wt_value_type type)
{
    wt_specials specials = {0};
    const wt_site *site = &batch->sites.items[event->site];
    unsigned bytes = wt_float_bytes(type);
    if (!bytes || event->values == WT_NONE || site->size_bytes > WT_MAX_VALUE_BYTES) return specials;
    uint32_t element_bits = (1U << bytes) - 1;
    WT_EACH_LANE (lane, event->mask) {
        const uint8_t *value = wt_lane_bytes(batch, event, lane); /* if left out, as finite as its zeros */
        for (unsigned at = 0; at + bytes <= site->size_bytes; at += bytes) {
            if ((site->unused_bytes >> at & element_bits) == element_bits) continue;
            wt_float_class class = wt_classify_float(value + at, type);
            if (class == WT_NAN) specials.nan |= 1U << lane;
            if (class == WT_INFINITE) specials.inf |= 1U << lane;
        }
    }
    return specials;
}
