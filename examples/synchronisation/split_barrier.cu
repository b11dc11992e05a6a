// kind: race-shared
// kernel: add_mirror
// threads: -
// first: -
// what: threads arrive at a cuda::barrier but read their neighbours' values without waiting on it
#include <cuda/barrier>

#include "../common.cuh"

constexpr int BLOCKS = 8, BLOCK = 128, N = BLOCKS * BLOCK;

template <bool Fixed>
__global__ void add_mirror(int *out, const int *in, const int *offsets)
{
    __shared__ int tile[BLOCK];
#pragma nv_diag_suppress static_var_with_dynamic_init
    __shared__ cuda::barrier<cuda::thread_scope_block> filled;
    const int t = threadIdx.x, i = blockIdx.x * BLOCK + t;
    tile[t] = 0;
    if (t == 0) init(&filled, BLOCK);
    __syncthreads();

    tile[t] = in[i]; // FAULT
    auto arrival = filled.arrive();
    const int offset = offsets[i]; // work that needs no other thread goes between arriving and waiting
    if (Fixed) filled.wait(std::move(arrival));
    out[i] = tile[BLOCK - 1 - t] + offset; // FAULT
}

int main(int argc, char **argv)
{
    const auto in = small_numbers<int>(N, 1), offsets = small_numbers<int>(N, 2);
    DeviceArray<int> d_in(in), d_offsets(offsets), d_out(N);
    const auto kernel = wants_fixed(argc, argv) ? add_mirror<true> : add_mirror<false>;
    kernel<<<BLOCKS, BLOCK>>>(d_out.data, d_in.data, d_offsets.data);
    return verdict(d_out.download(), [&](int i) { return in[i ^ (BLOCK - 1)] + offsets[i]; });
}
