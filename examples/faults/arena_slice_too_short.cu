// kind: oob-global
// kernel: mark_offsets
// threads: 1
// first: 3,0,0/232,0,0
// what: n + 1 offsets are written to a slice of an arena that has room for n, so the last lands in the next
#include "../../include/warptrace.h"
#include "../common.cuh"

// Hands out slices of one allocation, and tells warptrace of each.
struct Arena {
    DeviceArray<int> memory{1 << 12};
    size_t used = 0;

    int *take(size_t count, const char *name)
    {
        int *slice = memory.data + used;
        used += count;
        warptrace_name_buffer(slice, count * sizeof(int), name, WARPTRACE_UNINITIALIZED);
        return slice;
    }
};

__global__ void mark_offsets(int *offsets, int rows, int row_length)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i <= rows) offsets[i] = i * row_length; // FAULT
}

int main(int argc, char **argv)
{
    const int rows = 1000, row_length = 3, block = 256;
    Arena arena;
    int *offsets = arena.take(wants_fixed(argc, argv) ? rows + 1 : rows, "offsets");
    int *counts = arena.take(rows, "counts");
    CHECK(cudaMemset(counts, 0, rows * sizeof(int)));

    mark_offsets<<<rows / block + 1, block>>>(offsets, rows, row_length);
    CHECK(cudaGetLastError());
    std::vector<int> result(rows);
    CHECK(cudaMemcpy(result.data(), counts, rows * sizeof(int), cudaMemcpyDeviceToHost));
    warptrace_release_buffer(counts);
    warptrace_release_buffer(offsets);
    return verdict(result, [](int) { return 0; });
}
