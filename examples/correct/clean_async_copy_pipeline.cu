// kind: none
// kernel: -
// threads: -
// first: -
// what: a double-buffered matrix product: asynchronous copies, with waits and barriers around each use
#include <cuda_pipeline_primitives.h>

#include "../common.cuh"

constexpr int M = 320, N = 320, K = 160, TILE = 32, BLOCK = 256, PER_THREAD = TILE * TILE / BLOCK;

__global__ void pipelined_matmul(const float *a, const float *b, float *c, int n, int k)
{
    __shared__ __align__(16) float a_tile[2][TILE][TILE];
    __shared__ __align__(16) float b_tile[2][TILE][TILE];
    const int t = threadIdx.x, row0 = blockIdx.y * TILE, col0 = blockIdx.x * TILE;

    // Every thread copies 16 bytes of each tile.
    auto prefetch = [&](int step) {
        const int r = t / 8, q = t % 8 * 4, stage = step & 1;
        __pipeline_memcpy_async(&a_tile[stage][r][q], a + (row0 + r) * k + step * TILE + q, 16);
        __pipeline_memcpy_async(&b_tile[stage][r][q], b + (step * TILE + r) * n + col0 + q, 16);
        __pipeline_commit();
    };

    const int col = t % TILE, row = t / TILE * PER_THREAD, steps = k / TILE;
    float acc[PER_THREAD] = {};
    prefetch(0);
    for (int step = 0; step < steps; ++step) {
        if (step + 1 < steps) {
            prefetch(step + 1);
            __pipeline_wait_prior(1);
        } else {
            __pipeline_wait_prior(0);
        }
        __syncthreads(); // everyone's copies into this stage have landed
        const int stage = step & 1;
        for (int j = 0; j < TILE; ++j)
            for (int r = 0; r < PER_THREAD; ++r)
                acc[r] += a_tile[stage][row + r][j] * b_tile[stage][j][col];
        __syncthreads(); // the next prefetch overwrites this stage
    }
    for (int r = 0; r < PER_THREAD; ++r)
        c[(row0 + row + r) * n + col0 + col] = acc[r];
}

int main()
{
    std::vector<float> a(M * K), b(K * N), c(M * N), want(M * N);
    for (int i = 0; i < M * K; ++i)
        a[i] = float(i % 13 - 6);
    for (int i = 0; i < K * N; ++i)
        b[i] = float(i % 7 - 2);

    float *d_a, *d_b, *d_c;
    CHECK(cudaMalloc(&d_a, a.size() * sizeof(float)));
    CHECK(cudaMalloc(&d_b, b.size() * sizeof(float)));
    CHECK(cudaMalloc(&d_c, c.size() * sizeof(float)));
    CHECK(cudaMemcpy(d_a, a.data(), a.size() * sizeof(float), cudaMemcpyHostToDevice));
    CHECK(cudaMemcpy(d_b, b.data(), b.size() * sizeof(float), cudaMemcpyHostToDevice));

    pipelined_matmul<<<dim3(N / TILE, M / TILE), BLOCK>>>(d_a, d_b, d_c, N, K);
    CHECK(cudaGetLastError());
    CHECK(cudaMemcpy(c.data(), d_c, c.size() * sizeof(float), cudaMemcpyDeviceToHost));
    CHECK(cudaFree(d_a));
    CHECK(cudaFree(d_b));
    CHECK(cudaFree(d_c));

    for (int i = 0; i < M; ++i)
        for (int j = 0; j < K; ++j)
            for (int l = 0; l < N; ++l)
                want[i * N + l] += a[i * K + j] * b[j * N + l];
    puts(c == want ? "product correct" : "product wrong");
    return c == want ? 0 : 1;
}
