// kind: divergence
// kernel: block_sums
// threads: -
// first: -
// what: a tree reduction keeps every other thread busy, where the first half would fill whole warps
#include "../common.cuh"

constexpr int BLOCK = 256, BLOCKS = 512;

template <bool Fixed>
__global__ void block_sums(int *sums, const int *in)
{
    __shared__ int partial[BLOCK];
    const int t = threadIdx.x;
    partial[t] = in[blockIdx.x * BLOCK + t];
    for (int step = 1; step < BLOCK; step *= 2) {
        __syncthreads();
        const int half = BLOCK / 2 / step;
        if (Fixed && t < half) partial[t] += partial[t + half];
        if (!Fixed && t % (2 * step) == 0) partial[t] += partial[t + step]; // FAULT
    }
    if (t == 0) sums[blockIdx.x] = partial[0];
}

int main(int argc, char **argv)
{
    const auto in = small_numbers<int>(BLOCKS * BLOCK);
    DeviceArray<int> d_in(in), d_sums(BLOCKS);
    const auto kernel = wants_fixed(argc, argv) ? block_sums<true> : block_sums<false>;
    kernel<<<BLOCKS, BLOCK>>>(d_sums.data, d_in.data);
    return verdict(d_sums.download(), [&](int block) {
        int sum = 0;
        for (int t = 0; t < BLOCK; ++t)
            sum += in[block * BLOCK + t];
        return sum;
    });
}
