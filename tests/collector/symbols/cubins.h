/* The cubins that the build makes from kernels.cu. */
#ifndef WT_TESTS_COLLECTOR_SYMBOLS_CUBINS_H
#define WT_TESTS_COLLECTOR_SYMBOLS_CUBINS_H

#include "collector/symbols/cubin.h"
#include "tests/support/run.h"
#include "tests/support/test.h"

#ifndef WT_CUBIN_DIR
#define WT_CUBIN_DIR ""
#endif

enum { SKIPPED = 77 };

static const unsigned architectures[] = {75, 80, 90, 100, 120};

static inline bool has_cubins(void)
{
    if (!*WT_CUBIN_DIR) print_message("skipped: no nvcc that knows sm_75 to sm_120 was found\n");
    return *WT_CUBIN_DIR;
}

static inline char *read_cubin(const char *name, size_t *size_bytes)
{
    return read_whole_file(format_text("%s/%s.cubin", WT_CUBIN_DIR, name), size_bytes);
}

static inline wt_cubin *open_cubin(const char *name)
{
    size_t size_bytes;
    const char *image = read_cubin(name, &size_bytes);
    wt_cubin *cubin = wt_cubin_open(image, size_bytes, NULL);
    assert_non_null(cubin);
    return cubin;
}

#endif
