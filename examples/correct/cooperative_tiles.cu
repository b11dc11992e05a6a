// kind: none
// kernel: -
// threads: -
// first: -
// what: cooperative groups: a reduction in tiles of 16, and a compaction by the lanes that are active
#include <algorithm>
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include "../common.cuh"

namespace cg = cooperative_groups;

constexpr int BLOCKS = 8, BLOCK = 256, N = BLOCKS * BLOCK, TILE = 16;

// Lists the indices of the values that are the largest of their tile, in no set order.
__global__ void list_peaks(int *peaks, int *count, const int *values)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x, value = values[i];
    const auto tile = cg::tiled_partition<TILE>(cg::this_thread_block());
    if (value != cg::reduce(tile, value, cg::greater<int>())) return;

    const auto active = cg::coalesced_threads();
    int start = 0;
    if (active.thread_rank() == 0) start = atomicAdd(count, int(active.size()));
    peaks[active.shfl(start, 0) + active.thread_rank()] = i;
}

int main()
{
    const auto values = small_numbers<int>(N);
    std::vector<int> expected;
    for (int i = 0; i < N; ++i) {
        const auto tile = values.begin() + i / TILE * TILE;
        if (values[i] == *std::max_element(tile, tile + TILE)) expected.push_back(i);
    }
    DeviceArray<int> d_values(values), d_peaks(expected.size()), d_count(1);
    d_count.zero();
    list_peaks<<<BLOCKS, BLOCK>>>(d_peaks.data, d_count.data, d_values.data);

    auto peaks = d_peaks.download();
    std::sort(peaks.begin(), peaks.end());
    return verdict(peaks, [&](int k) { return expected[k]; });
}
