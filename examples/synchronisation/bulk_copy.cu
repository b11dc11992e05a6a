// kind: race-shared
// kernel: double_in_bulk
// threads: -
// first: -
// what: a tile is read before the wait on the mbarrier at which its bulk copy completes
#include <cuda/barrier>
#include <cuda/ptx>

#include "../common.cuh"

namespace ptx = cuda::ptx;

constexpr int BLOCKS = 8, BLOCK = 128, N = BLOCKS * BLOCK;

template <bool Fixed>
__global__ void double_in_bulk(int *out, const int *in)
{
    __shared__ alignas(16) int tile[BLOCK], doubled[BLOCK];
#pragma nv_diag_suppress static_var_with_dynamic_init
    __shared__ cuda::barrier<cuda::thread_scope_block> landed;
    const int t = threadIdx.x, start = blockIdx.x * BLOCK;
    tile[t] = 0;
    if (t == 0) init(&landed, BLOCK);
    ptx::fence_proxy_async(ptx::space_shared);
    __syncthreads();

    if (t == 0) cuda::memcpy_async(tile, in + start, cuda::aligned_size_t<16>(sizeof tile), landed); // FAULT
    if (Fixed) landed.arrive_and_wait();
    doubled[t] = 2 * tile[t]; // FAULT
    if (!Fixed) landed.arrive_and_wait();
    ptx::fence_proxy_async(ptx::space_shared);
    __syncthreads();

    if (t == 0) {
        ptx::cp_async_bulk(ptx::space_global, ptx::space_shared, out + start, doubled, sizeof doubled);
        ptx::cp_async_bulk_commit_group();
        ptx::cp_async_bulk_wait_group_read(ptx::n32_t<0>());
    }
}

int main(int argc, char **argv)
{
    const auto in = small_numbers<int>(N);
    DeviceArray<int> d_in(in), d_out(N);
    const auto kernel = wants_fixed(argc, argv) ? double_in_bulk<true> : double_in_bulk<false>;
    kernel<<<BLOCKS, BLOCK>>>(d_out.data, d_in.data);
    return verdict(d_out.download(), [&](int i) { return 2 * in[i]; });
}
