// kind: race-shared
// kernel: reverse_tiles
// threads: -
// first: -
// what: __syncthreads does not wait for asynchronous copies, and the wait that does comes after the read
#include <cuda_pipeline_primitives.h>

#include "../common.cuh"

constexpr int BLOCKS = 8, BLOCK = 128, N = BLOCKS * BLOCK;

template <bool Fixed>
__global__ void reverse_tiles(int *out, const int *in)
{
    __shared__ int tile[BLOCK];
    const int t = threadIdx.x, i = blockIdx.x * BLOCK + t;
    __pipeline_memcpy_async(&tile[t], &in[i], sizeof(int)); // FAULT
    __pipeline_commit();
    if (Fixed) __pipeline_wait_prior(0);
    __syncthreads();
    out[i] = tile[BLOCK - 1 - t]; // FAULT
    if (!Fixed) __pipeline_wait_prior(0);
}

int main(int argc, char **argv)
{
    const auto in = small_numbers<int>(N);
    DeviceArray<int> d_in(in), d_out(N);
    const auto kernel = wants_fixed(argc, argv) ? reverse_tiles<true> : reverse_tiles<false>;
    kernel<<<BLOCKS, BLOCK>>>(d_out.data, d_in.data);
    return verdict(d_out.download(), [&](int i) { return in[i ^ (BLOCK - 1)]; });
}
