#include "inject/frameworks/pytorch.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stddef.h>

#include "inject/frameworks/sub_buffers.h"
#include "inject/loaded.h"

#define LIBRARY "/libc10_cuda.so"
/* c10::reportMemoryUsageToProfiler(void *, int64_t, size_t, size_t, c10::Device) */
#define REPORT_SYMBOL "_ZN3c1027reportMemoryUsageToProfilerEPvlmmNS_6DeviceE"
/* c10::cuda::CUDACachingAllocator::allocator */
#define ALLOCATOR_SYMBOL "_ZN3c104cuda20CUDACachingAllocator9allocatorE"

/* In c10::Allocator's virtual table, allocate() comes after the two destructors. */
enum { ALLOCATE_SLOT = 2 };

typedef struct {
    int8_t type, index;
} device;

/* c10::DataPtr. The caller provides its memory, so only its size matters here. */
typedef struct {
    void *words[4];
} data_pointer;

static void (*report)(void *address, int64_t change_bytes, size_t allocated, size_t reserved, device where);
static data_pointer (*allocate)(void *allocator, size_t size_bytes);
static _Thread_local size_t asked_bytes;

/* The report gives a block's size, which is the tensor's rounded up by as much as a megabyte. */
static data_pointer on_allocate(void *allocator, size_t size_bytes)
{
    asked_bytes = size_bytes;
    data_pointer result = allocate(allocator, size_bytes);
    asked_bytes = 0;
    return result;
}

/* A block that did not come through allocate() is a library's scratch space, or one that a CUDA graph has
 * already filled. */
static void on_report(void *address, int64_t change_bytes, size_t allocated, size_t reserved, device where)
{
    uint64_t block_bytes = (uint64_t)change_bytes;
    if (change_bytes < 0)
        wt_remove_sub_buffer((uintptr_t)address, WT_SUB_TENSOR);
    else if (asked_bytes && asked_bytes <= block_bytes)
        wt_add_sub_buffer((uintptr_t)address, asked_bytes, block_bytes, WT_SUB_TENSOR | WT_SUB_FRESH, NULL);
    else
        wt_add_sub_buffer((uintptr_t)address, block_bytes, block_bytes, WT_SUB_TENSOR, NULL);
    report(address, change_bytes, allocated, reserved, where);
}

void wt_hook_pytorch(void)
{
    static atomic_bool has_tried;
    wt_loaded library;
    if (has_tried || !wt_find_loaded(LIBRARY, &library)) return;
    /* This waits for a thread that is still loading the library, and keeps it loaded. */
    void *handle = dlopen(library.dlpi_name, RTLD_LAZY | RTLD_NOLOAD);
    if (!handle || atomic_exchange(&has_tried, true)) return;
    report = dlsym(handle, REPORT_SYMBOL);
    if (!report || !wt_overwrite_slot(&library, wt_import_slot(&library, REPORT_SYMBOL), on_report)) return;
    void ****allocator = (void ****)dlsym(handle, ALLOCATOR_SYMBOL);
    if (!allocator || !*allocator) return;
    void **slot = &(**allocator)[ALLOCATE_SLOT];
    allocate = *slot;
    wt_overwrite_slot(&library, slot, on_allocate);
}
