/* Stands in for PyTorch's libc10_cuda.so: the same two symbols, used in the same way. */
#include <stddef.h>
#include <stdint.h>

#define EXPORT __attribute__((visibility("default")))

enum { GRAIN_BYTES = 512 };

typedef struct {
    int8_t type, index;
} device;

typedef struct {
    uintptr_t words[4];
} data_pointer;

typedef struct {
    void *destructors[2];
    data_pointer (*allocate)(void *self, size_t size_bytes);
} virtual_table;

EXPORT void report(void *address, int64_t change_bytes, size_t allocated, size_t reserved,
                   device where) __asm__("_ZN3c1027reportMemoryUsageToProfilerEPvlmmNS_6DeviceE");
EXPORT void fake_place_next(uintptr_t address);
EXPORT uintptr_t fake_raw_allocate(size_t size_bytes);
EXPORT uintptr_t fake_allocate(size_t size_bytes);
EXPORT void fake_free(uintptr_t address);
EXPORT int64_t fake_reported_bytes(void);

static uintptr_t next_address;
static int64_t reported_bytes;

void report(void *address, int64_t change_bytes, size_t allocated, size_t reserved, device where)
{
    (void)address;
    if (allocated == 1 && reserved == 2 && where.type == 3 && where.index == 4)
        reported_bytes += change_bytes;
}

static void tell(uintptr_t address, int64_t change_bytes)
{
    report((void *)address, change_bytes, 1, 2, (device){3, 4});
}

void fake_place_next(uintptr_t address)
{
    next_address = address;
}

uintptr_t fake_raw_allocate(size_t size_bytes)
{
    size_t block_bytes = (size_bytes + GRAIN_BYTES - 1) / GRAIN_BYTES * GRAIN_BYTES;
    next_address += block_bytes;
    tell(next_address - block_bytes, (int64_t)block_bytes);
    return next_address - block_bytes;
}

static data_pointer allocate(void *self, size_t size_bytes)
{
    return (data_pointer){{(uintptr_t)self, 0, 0, fake_raw_allocate(size_bytes)}};
}

static const virtual_table table = {.allocate = allocate};
static const virtual_table *native_allocator = &table;
EXPORT const virtual_table **
    allocator __asm__("_ZN3c104cuda20CUDACachingAllocator9allocatorE") = &native_allocator;

uintptr_t fake_allocate(size_t size_bytes)
{
    data_pointer result = (*allocator)->allocate((void *)allocator, size_bytes);
    return result.words[0] == (uintptr_t)allocator ? result.words[3] : 0;
}

void fake_free(uintptr_t address)
{
    tell(address, -GRAIN_BYTES);
}

int64_t fake_reported_bytes(void)
{
    return reported_bytes;
}
