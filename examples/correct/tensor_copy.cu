// kind: none
// kernel: -
// threads: -
// first: -
// what: tiles move in and out of shared memory by tensor (TMA) copies, which a recording cannot see
// flags: -lcuda
#include <cuda.h>
#include <cuda/barrier>
#include <cuda/ptx>

#include "../common.cuh"

namespace ptx = cuda::ptx;
using Barrier = cuda::barrier<cuda::thread_scope_block>;

constexpr int SIDE = 64, CELLS = SIDE * SIDE, TILE = 16;

__global__ void double_tiles(const __grid_constant__ CUtensorMap out, const __grid_constant__ CUtensorMap in)
{
    __shared__ alignas(128) int tile[TILE][TILE];
#pragma nv_diag_suppress static_var_with_dynamic_init
    __shared__ Barrier landed;
    const bool leader = threadIdx.x == 0 && threadIdx.y == 0;
    const int corner[2] = {int(blockIdx.x * TILE), int(blockIdx.y * TILE)};
    if (leader) {
        init(&landed, TILE * TILE);
        ptx::fence_proxy_async(ptx::space_shared);
    }
    __syncthreads();

    if (leader) {
        ptx::cp_async_bulk_tensor(ptx::space_cluster, ptx::space_global, tile, &in, corner,
                                  cuda::device::barrier_native_handle(landed));
        landed.wait(cuda::device::barrier_arrive_tx(landed, 1, sizeof tile));
    } else {
        landed.arrive_and_wait();
    }
    tile[threadIdx.y][threadIdx.x] *= 2;
    ptx::fence_proxy_async(ptx::space_shared);
    __syncthreads();

    if (leader) {
        ptx::cp_async_bulk_tensor(ptx::space_global, ptx::space_shared, &out, corner, tile);
        ptx::cp_async_bulk_commit_group();
        ptx::cp_async_bulk_wait_group_read(ptx::n32_t<0>());
    }
}

// Reads with ordinary loads what only tensor copies wrote.
__global__ void increment(int *values)
{
    values[blockIdx.x * blockDim.x + threadIdx.x] += 1;
}

static CUtensorMap tiled(int *matrix)
{
    const cuuint64_t sizes[] = {SIDE, SIDE}, row_bytes[] = {SIDE * sizeof(int)};
    const cuuint32_t box[] = {TILE, TILE}, steps[] = {1, 1};
    CUtensorMap map;
    const CUresult status =
        cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_INT32, 2, matrix, sizes, row_bytes, box, steps,
                               CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE,
                               CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    require(status == CUDA_SUCCESS, "cuTensorMapEncodeTiled");
    return map;
}

int main()
{
    const auto in = small_numbers<int>(CELLS);
    DeviceArray<int> d_in(in), d_out(CELLS);
    double_tiles<<<dim3(SIDE / TILE, SIDE / TILE), dim3(TILE, TILE)>>>(tiled(d_out.data), tiled(d_in.data));
    increment<<<SIDE, SIDE>>>(d_out.data);
    return verdict(d_out.download(), [&](int i) { return 2 * in[i] + 1; });
}
