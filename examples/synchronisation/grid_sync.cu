// kind: race-global
// kernel: rotate_blocks
// threads: -
// first: -
// what: a cooperative kernel reads what the next block wrote without the grid-wide sync between
#include <cooperative_groups.h>

#include "../common.cuh"

constexpr int BLOCKS = 16, BLOCK = 128, N = BLOCKS * BLOCK;

template <bool Fixed>
__global__ void rotate_blocks(int *out, int *doubled, const int *in)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    doubled[i] = 2 * in[i]; // FAULT
    if (Fixed) cooperative_groups::this_grid().sync();
    out[i] = doubled[(i + BLOCK) % N]; // FAULT
}

int main(int argc, char **argv)
{
    const auto in = small_numbers<int>(N);
    DeviceArray<int> d_in(in), d_doubled(N), d_out(N);
    d_doubled.zero();
    void *arguments[] = {&d_out.data, &d_doubled.data, &d_in.data};
    const auto kernel = wants_fixed(argc, argv) ? rotate_blocks<true> : rotate_blocks<false>;
    CHECK(cudaLaunchCooperativeKernel(kernel, BLOCKS, BLOCK, arguments));
    return verdict(d_out.download(), [&](int i) { return 2 * in[(i + BLOCK) % N]; });
}
