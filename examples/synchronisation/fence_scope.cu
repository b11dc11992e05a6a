// kind: race-global
// kernel: sum_in_last_block
// threads: -
// first: -
// what: the last block adds up partial sums that were published with a fence of block scope only
#include <numeric>

#include "../common.cuh"

constexpr int BLOCKS = 16, BLOCK = 32, N = BLOCKS * BLOCK;

template <bool Fixed>
__device__ void fence()
{
    if (Fixed)
        __threadfence();
    else
        __threadfence_block();
}

template <bool Fixed>
__global__ void sum_in_last_block(int *total, int *partial, unsigned *tickets, const int *in)
{
    int sum = in[blockIdx.x * BLOCK + threadIdx.x];
    for (int step = BLOCK / 2; step > 0; step /= 2)
        sum += __shfl_down_sync(~0u, sum, step);
    if (threadIdx.x != 0) return;

    partial[blockIdx.x] = sum; // FAULT
    fence<Fixed>();
    if (atomicAdd(tickets, 1u) != gridDim.x - 1) return;
    fence<Fixed>();
    sum = 0;
    for (int block = 0; block < BLOCKS; ++block)
        sum += partial[block]; // FAULT
    *total = sum;
}

int main(int argc, char **argv)
{
    const auto in = small_numbers<int>(N);
    DeviceArray<int> d_in(in), d_partial(BLOCKS), d_total(1);
    DeviceArray<unsigned> d_tickets(1);
    d_partial.zero();
    d_tickets.zero();
    const auto kernel = wants_fixed(argc, argv) ? sum_in_last_block<true> : sum_in_last_block<false>;
    kernel<<<BLOCKS, BLOCK>>>(d_total.data, d_partial.data, d_tickets.data, d_in.data);
    return verdict(d_total.download(), [&](int) { return std::accumulate(in.begin(), in.end(), 0); });
}
