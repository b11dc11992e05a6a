/* The types of values in memory, and their NaNs and infinities. */
#ifndef WT_ANALYZER_MODEL_VALUES_H
#define WT_ANALYZER_MODEL_VALUES_H

#include "analyzer/model/view.h"

/* The type of a site's elements: what the code shows, or else what the kernel's signature says of the pointer
 * that its address derives from. */
wt_value_type wt_site_type(const wt_view *view, uint32_t site);

/* What the kernel's signature alone says of a global site's elements. */
wt_value_type wt_site_declared_type(const wt_view *view, uint32_t site);

/* 0 for what is not a floating-point type. */
unsigned wt_float_bytes(wt_value_type type);

typedef enum { WT_FINITE, WT_INFINITE, WT_NAN } wt_float_class;

/* Of one element; `type` must be floating-point. */
wt_float_class wt_classify_float(const uint8_t *element, wt_value_type type);

/* Masks of the lanes in whose value any element is a NaN, or an infinity. */
typedef struct {
    uint32_t nan, inf;
} wt_specials;

/* Reads the event's values as `type`, passing over bytes that a load ignores. Zero if it has no values, or
 * the type is not floating-point. */
wt_specials wt_event_specials(const wt_batch *batch, const wt_event *event, wt_value_type type);

#endif
