/* Thins out the values of a recording that keeps only suspect ones.
 *
 * The GPU sends a whole warp's values when one lane's bits look like a NaN or an infinity of any type. A few
 * in a hundred ordinary f32 accesses have a lane whose low half looks like an f16's, and their other lanes
 * would be most of a regular kernel's trace. */
#ifndef WT_COLLECTOR_DRAIN_THIN_H
#define WT_COLLECTOR_DRAIN_THIN_H

#include "collector/drain/record.h"

/* With more, the halves are likely to be real, and their neighbours worth seeing. Consecutive kept lanes with
 * one value count once. */
enum { WT_MOST_SPARSE_VALUES = 8 };

/* Makes the event sparse if only a few of its values may be NaNs or infinities, and only as 16-bit floats.
 * The record must have values, and a size that is possible. */
void wt_thin_values(wt_ring_record *record);

#endif
