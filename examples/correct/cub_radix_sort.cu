// kind: none
// kernel: -
// threads: -
// first: -
// what: CUB's radix sort: shared histograms, warp-level ranking and a look-back between tiles
#include <algorithm>
#include <cub/device/device_radix_sort.cuh>

#include "../common.cuh"

constexpr int N = 20000, KEY_BITS = 16;

int main()
{
    auto keys = tabulate<unsigned>(N, [](int i) { return scramble(i) >> (32 - KEY_BITS); });
    DeviceArray<unsigned> d_keys(keys), d_sorted(N);
    size_t scratch_bytes = 0;
    CHECK(cub::DeviceRadixSort::SortKeys(nullptr, scratch_bytes, d_keys.data, d_sorted.data, N, 0, KEY_BITS));
    DeviceArray<char> scratch(scratch_bytes);
    CHECK(cub::DeviceRadixSort::SortKeys(scratch.data, scratch_bytes, d_keys.data, d_sorted.data, N, 0,
                                         KEY_BITS));

    std::sort(keys.begin(), keys.end());
    return verdict(d_sorted.download(), [&](int i) { return keys[i]; });
}
