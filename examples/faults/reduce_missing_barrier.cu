// kind: race-shared
// kernel: row_mean
// threads: 3360
// first: 0,0,0/1,0,0
// what: warp 0 reads the partial sums with no __syncthreads after the other warps store them
#include "../common.cuh"

constexpr int ROWS = 240, COLS = 1024, BLOCK = 256, WARPS = BLOCK / 32;

__device__ __forceinline__ float warp_sum(float v)
{
    for (int d = 16; d > 0; d >>= 1)
        v += __shfl_down_sync(0xffffffffu, v, d);
    return v;
}

// One block per row: shuffles inside each warp, then warp 0 combines the warps.
template <bool Fixed>
__global__ void row_mean(const float *matrix, float *mean, int cols)
{
    __shared__ float partial[WARPS];
    const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    const float *row = matrix + (size_t)blockIdx.x * cols;

    float sum = 0.0f;
    for (int c = threadIdx.x; c < cols; c += BLOCK)
        sum += row[c];
    sum = warp_sum(sum);
    if (lane == 0) partial[warp] = sum; // FAULT
    if (Fixed) __syncthreads();

    if (warp == 0) {
        float total = 0.0f;
        if (lane < WARPS) total = partial[lane]; // FAULT
        total = warp_sum(total);
        if (lane == 0) mean[blockIdx.x] = total / cols;
    }
}

int main(int argc, char **argv)
{
    const bool fixed = wants_fixed(argc, argv);
    std::vector<float> matrix(ROWS * COLS), mean(ROWS);
    for (int i = 0; i < ROWS * COLS; ++i)
        matrix[i] = float(i % 37 + i / COLS);

    float *d_matrix, *d_mean;
    CHECK(cudaMalloc(&d_matrix, matrix.size() * sizeof(float)));
    CHECK(cudaMalloc(&d_mean, ROWS * sizeof(float)));
    CHECK(cudaMemcpy(d_matrix, matrix.data(), matrix.size() * sizeof(float), cudaMemcpyHostToDevice));

    if (fixed)
        row_mean<true><<<ROWS, BLOCK>>>(d_matrix, d_mean, COLS);
    else
        row_mean<false><<<ROWS, BLOCK>>>(d_matrix, d_mean, COLS);
    CHECK(cudaGetLastError());
    CHECK(cudaMemcpy(mean.data(), d_mean, ROWS * sizeof(float), cudaMemcpyDeviceToHost));
    CHECK(cudaFree(d_matrix));
    CHECK(cudaFree(d_mean));

    int wrong = 0;
    for (int r = 0; r < ROWS; ++r) {
        float sum = 0.0f; // small whole numbers: exact in any order
        for (int c = 0; c < COLS; ++c)
            sum += matrix[r * COLS + c];
        wrong += mean[r] != sum / COLS;
    }
    printf("%d of %d row means wrong\n", wrong, ROWS);
    return wrong ? 1 : 0;
}
