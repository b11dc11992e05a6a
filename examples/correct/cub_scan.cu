// kind: none
// kernel: -
// threads: -
// first: -
// what: CUB's single-pass prefix sum, whose blocks look back at their predecessors' status words
#include <cub/device/device_scan.cuh>
#include <numeric>

#include "../common.cuh"

constexpr int N = 40000;

int main()
{
    auto values = small_numbers<int>(N);
    DeviceArray<int> d_values(values), d_sums(N);
    size_t scratch_bytes = 0;
    CHECK(cub::DeviceScan::InclusiveSum(nullptr, scratch_bytes, d_values.data, d_sums.data, N));
    DeviceArray<char> scratch(scratch_bytes);
    CHECK(cub::DeviceScan::InclusiveSum(scratch.data, scratch_bytes, d_values.data, d_sums.data, N));

    std::partial_sum(values.begin(), values.end(), values.begin());
    return verdict(d_sums.download(), [&](int i) { return values[i]; });
}
