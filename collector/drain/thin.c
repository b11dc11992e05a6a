#include "collector/drain/thin.h"

/* bf16's exponent contains the first, and f64's the second. */
enum { F16_EXPONENT = 0x7c00, F32_EXPONENT = 0x7f800000 };

typedef enum { FINITE, SUSPECT_HALF, SUSPECT_WORD } suspicion;

/* Unlike the GPU's test, this takes in every NaN of 16 bits, so that no lane that is dropped has one. */
static suspicion judge(const uint8_t *value, size_t size_bytes)
{
    suspicion found = FINITE;
    for (size_t at = 0; at < size_bytes; at += sizeof(uint32_t)) {
        uint32_t word;
        memcpy(&word, value + at, sizeof word);
        if ((word & F32_EXPONENT) == F32_EXPONENT) return SUSPECT_WORD;
        if ((word & F16_EXPONENT) == F16_EXPONENT || (word >> 16 & F16_EXPONENT) == F16_EXPONENT)
            found = SUSPECT_HALF;
    }
    return found;
}

void wt_thin_values(wt_ring_record *record)
{
    size_t size_bytes = record->site.size_bytes;
    if (size_bytes % sizeof(uint32_t)) return;
    unsigned kept_values = 0;
    uint32_t dropped_ranks = 0;
    const uint8_t *last_kept = NULL;
    for (unsigned rank = 0, count = wt_lane_count(record->event.mask); rank < count; rank++) {
        const uint8_t *value = record->values + rank * size_bytes;
        suspicion found = judge(value, size_bytes);
        if (found == FINITE) {
            dropped_ranks |= 1U << rank;
            continue;
        }
        kept_values += !last_kept || memcmp(last_kept, value, size_bytes) != 0;
        if (found == SUSPECT_WORD || kept_values > WT_MOST_SPARSE_VALUES) return;
        last_kept = value;
    }
    if (!last_kept || !dropped_ranks) return;
    record->event.is_sparse = true;
    for (; dropped_ranks; dropped_ranks &= dropped_ranks - 1)
        memset(record->values + wt_first_lane(dropped_ranks) * size_bytes, 0, size_bytes);
}
