// kind: none
// kernel: -
// threads: -
// first: -
// what: one load reaches many adjacent buffers through a table, and one store chooses between two
#include <deque>

#include "../common.cuh"

// A tensor takes a multiple of 512 bytes, so the allocator leaves no gap between two.
constexpr int TENSORS = 6, LENGTH = 256, N = TENSORS * LENGTH, BLOCK = 128;

// Neighbouring lanes read different tensors.
__global__ void split_by_parity(int *even, int *odd, const int *const *tensors)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    const int value = tensors[i % TENSORS][i / TENSORS];
    int *chosen = value % 2 ? odd : even;
    chosen[i] = value;
}

int main()
{
    const auto values = small_numbers<int>(N);
    std::deque<DeviceArray<int>> tensors;
    std::vector<const int *> table;
    for (int t = 0; t < TENSORS; ++t) {
        tensors.emplace_back(tabulate<int>(LENGTH, [&](int k) { return values[k * TENSORS + t]; }));
        table.push_back(tensors.back().data);
    }
    DeviceArray<const int *> d_table(table);
    DeviceArray<int> d_even(N), d_odd(N);
    d_even.zero();
    d_odd.zero();
    split_by_parity<<<N / BLOCK, BLOCK>>>(d_even.data, d_odd.data, d_table.data);

    const auto even = d_even.download(), odd = d_odd.download();
    const auto difference = tabulate<int>(N, [&](int i) { return even[i] - odd[i]; });
    return verdict(difference, [&](int i) { return values[i] % 2 ? -values[i] : values[i]; });
}
