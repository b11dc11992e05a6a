// kind: none
// kernel: -
// threads: -
// first: -
// what: a half-precision matrix product on tensor cores, with fragments loaded from shared memory
#include <mma.h>

#include "../common.cuh"

namespace wmma = nvcuda::wmma;

constexpr int SIDE = 64, CELLS = SIDE * SIDE, TILE = 16, TILES = SIDE / TILE;

// A block computes a strip of TILE rows, a warp one tile of it.
__global__ void tensor_core_product(float *product, const half *a, const half *b)
{
    __shared__ __align__(32) half strip[TILE * SIDE];
    for (int i = threadIdx.x; i < TILE * SIDE; i += blockDim.x)
        strip[i] = a[blockIdx.x * TILE * SIDE + i];
    __syncthreads();

    const int column = threadIdx.x / warpSize * TILE;
    wmma::fragment<wmma::matrix_a, TILE, TILE, TILE, half, wmma::row_major> left;
    wmma::fragment<wmma::matrix_b, TILE, TILE, TILE, half, wmma::row_major> right;
    wmma::fragment<wmma::accumulator, TILE, TILE, TILE, float> sum;
    wmma::fill_fragment(sum, 0.0f);
    for (int k = 0; k < SIDE; k += TILE) {
        wmma::load_matrix_sync(left, strip + k, SIDE);
        wmma::load_matrix_sync(right, b + k * SIDE + column, SIDE);
        wmma::mma_sync(sum, left, right, sum);
    }
    wmma::store_matrix_sync(product + blockIdx.x * TILE * SIDE + column, sum, SIDE, wmma::mem_row_major);
}

int main()
{
    const auto a = small_numbers<half>(CELLS, 1), b = small_numbers<half>(CELLS, 2);
    DeviceArray<half> d_a(a), d_b(b);
    DeviceArray<float> d_product(CELLS);
    tensor_core_product<<<TILES, TILES * 32>>>(d_product.data, d_a.data, d_b.data);
    return verdict(d_product.download(), [&](int i) {
        float sum = 0.0f;
        for (int k = 0; k < SIDE; ++k)
            sum += float(a[i / SIDE * SIDE + k]) * float(b[k * SIDE + i % SIDE]);
        return sum;
    });
}
