// kind: race-global
// kernel: locked_sum
// threads: -
// first: -
// what: a spin lock of atomicCAS and atomicExch has no fences, so it does not order what it guards
#include <numeric>

#include "../common.cuh"

constexpr int BLOCKS = 12, BLOCK = 64, WARPS = BLOCKS * BLOCK / 32;

// The first lane of each warp adds one value to the total.
template <bool Fixed>
__global__ void locked_sum(int *total, int *lock, const int *in)
{
    if (threadIdx.x % warpSize != 0) return;
    const int value = in[(blockIdx.x * blockDim.x + threadIdx.x) / warpSize];
    while (atomicCAS(lock, 0, 1) != 0)
        __nanosleep(200);
    if (Fixed) __threadfence();
    *total += value; // FAULT
    if (Fixed) __threadfence();
    atomicExch(lock, 0);
}

int main(int argc, char **argv)
{
    const auto in = small_numbers<int>(WARPS);
    DeviceArray<int> d_in(in), d_total(1), d_lock(1);
    d_total.zero();
    d_lock.zero();
    const auto kernel = wants_fixed(argc, argv) ? locked_sum<true> : locked_sum<false>;
    kernel<<<BLOCKS, BLOCK>>>(d_total.data, d_lock.data, d_in.data);
    return verdict(d_total.download(), [&](int) { return std::accumulate(in.begin(), in.end(), 0); });
}
