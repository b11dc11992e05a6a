// kind: oob-shared
// kernel: luma_histogram
// threads: 1205
// first: 0,0,0/3,0,0
// what: the shared tile holds 32 bins but pixels map to 64, so bright pixels count past its end
#include "../common.cuh"

constexpr int kBins = 64; // four grey levels to a bin

// Each block counts its pixels in a shared tile, then adds the tile to the total.
template <int TILE>
__global__ void luma_histogram(unsigned *total, const unsigned char *pixels, int n)
{
    __shared__ unsigned tile[TILE];
    if (threadIdx.x < TILE) tile[threadIdx.x] = 0;
    __syncthreads();

    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        int bin = pixels[i] >> 2;
        atomicAdd(&tile[bin], 1u); // FAULT
    }
    __syncthreads();

    if (threadIdx.x < TILE) atomicAdd(&total[threadIdx.x], tile[threadIdx.x]);
}

int main(int argc, char **argv)
{
    const bool fixed = wants_fixed(argc, argv);
    const int n = 320 * 192, block = 256, grid = (n + block - 1) / block;

    // A dark frame with a few highlights.
    std::vector<unsigned char> pixels(n);
    std::vector<unsigned> expected(kBins, 0), total(kBins);
    for (int i = 0; i < n; ++i) {
        pixels[i] = (scramble(i + 1) % 100 < 2 ? 128 : 0) + (scramble(i) >> 8) % 128;
        ++expected[pixels[i] >> 2];
    }

    unsigned char *d_pixels;
    unsigned *d_total;
    CHECK(cudaMalloc(&d_pixels, n));
    CHECK(cudaMalloc(&d_total, kBins * sizeof(unsigned)));
    CHECK(cudaMemcpy(d_pixels, pixels.data(), n, cudaMemcpyHostToDevice));
    CHECK(cudaMemset(d_total, 0, kBins * sizeof(unsigned)));

    if (fixed)
        luma_histogram<kBins><<<grid, block>>>(d_total, d_pixels, n);
    else
        luma_histogram<32><<<grid, block>>>(d_total, d_pixels, n);
    CHECK(cudaGetLastError());
    CHECK(cudaMemcpy(total.data(), d_total, kBins * sizeof(unsigned), cudaMemcpyDeviceToHost));
    CHECK(cudaFree(d_total));
    CHECK(cudaFree(d_pixels));

    int wrong = 0;
    for (int b = 0; b < kBins; ++b)
        wrong += total[b] != expected[b];
    printf("%d of %d bins wrong\n", wrong, kBins);
    return wrong != 0;
}
