/* An array that a kernel should have produced, from a NumPy .npy file or a raw one. The file is untrusted. */
#ifndef WT_ANALYZER_DIFF_REFERENCE_H
#define WT_ANALYZER_DIFF_REFERENCE_H

#include <stddef.h>

#include "analyzer/predicate/value.h"
#include "base/error.h"
#include "format/symbols.h"

enum { WT_REFERENCE_MAX_AXES = 64 };

typedef struct {
    const char *path; /* borrowed */
    wt_bits type;
    const uint8_t *data; /* little-endian, in row-major order */
    uint64_t count;      /* of elements; at least 1 */
    uint64_t shape[WT_REFERENCE_MAX_AXES];
    unsigned axes; /* at least 1 */
    void *mapping;
    size_t mapping_bytes;
} wt_reference;

/* A raw file needs a `type`. Of a .npy file it may be NULL, or say how to read elements of that size, as
 * NumPy has no bf16. Close the reference also after a failure. */
bool wt_reference_open(const char *path, const wt_bits *type, wt_reference *reference, wt_error *error);
void wt_reference_close(wt_reference *reference);

wt_value_type wt_value_type_of(wt_bits type);

static inline unsigned wt_reference_element_bytes(const wt_reference *reference)
{
    return wt_bits_table[reference->type].size_bytes;
}

#endif
