// kind: none
// kernel: -
// threads: -
// first: -
// what: Thrust's merge sort with a comparator of the program's own, and a last tile that is not full
#include <algorithm>
#include <thrust/execution_policy.h>
#include <thrust/sort.h>

#include "../common.cuh"

constexpr int N = 6000;

struct ByMagnitude {
    __host__ __device__ bool operator()(int a, int b) const { return abs(a) < abs(b); }
};

int main()
{
    auto values = tabulate<int>(N, [](int i) { return int(scramble(i) % 2001) - 1000; });
    DeviceArray<int> d_values(values);
    thrust::stable_sort(thrust::device, d_values.data, d_values.data + N, ByMagnitude());

    std::stable_sort(values.begin(), values.end(), ByMagnitude());
    return verdict(d_values.download(), [&](int i) { return values[i]; });
}
