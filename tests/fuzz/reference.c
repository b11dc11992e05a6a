/* The .npy and raw files of `diff --expect`. */
#include "analyzer/diff/reference.h"

#include "tests/fuzz/fuzz.h"

static void open_as(const char *path, const wt_bits *type)
{
    wt_reference reference;
    wt_error error;
    if (wt_reference_open(path, type, &reference, &error)) {
        size_t data_bytes = reference.mapping_bytes - (size_t)(reference.data - (uint8_t *)reference.mapping);
        fuzz_require(data_bytes <= reference.mapping_bytes);
        fuzz_require(reference.count &&
                     reference.count <= data_bytes / wt_reference_element_bytes(&reference));
        uint64_t count = 1;
        for (unsigned axis = 0; axis < reference.axes; axis++)
            count *= reference.shape[axis];
        fuzz_require(reference.axes && count == reference.count);
    }
    wt_reference_close(&reference);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes)
{
    const char *path = fuzz_file(data, size_bytes);
    open_as(path, NULL);
    open_as(path, &(wt_bits){size_bytes % WT_BITS_COUNT});
    return 0;
}
