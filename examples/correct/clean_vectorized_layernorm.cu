// kind: none
// kernel: -
// threads: -
// first: -
// what: a float4 layer norm over pitched, stream-ordered, device, constant and mapped host memory
#include "../common.cuh"

constexpr int kRows = 384, kCols = 512, kThreads = kCols / 4, kWarps = kThreads / 32;

__device__ float4 g_gain[kThreads];
__constant__ float c_shift[4] = {0.0f, 0.25f, -0.5f, 1.0f}; // chosen by row

__device__ float block_sum(float v, float *partial)
{
    for (int step = 16; step > 0; step >>= 1)
        v += __shfl_xor_sync(0xffffffffu, v, step);
    if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = v;
    __syncthreads();
    float total = 0.0f;
    for (int w = 0; w < kWarps; ++w)
        total += partial[w];
    __syncthreads(); // the next call reuses partial
    return total;
}

// One block to a row, four columns to a thread.
__global__ void layer_norm(float4 *out, const char *in, size_t pitch, float *means, unsigned *done)
{
    __shared__ float partial[kWarps];
    const int row = blockIdx.x;
    float4 v = reinterpret_cast<const float4 *>(in + row * pitch)[threadIdx.x];
    float mean = block_sum(v.x + v.y + v.z + v.w, partial) / kCols;
    v = make_float4(v.x - mean, v.y - mean, v.z - mean, v.w - mean);
    float variance = block_sum(v.x * v.x + v.y * v.y + v.z * v.z + v.w * v.w, partial) / kCols;
    float r = rsqrtf(variance + 1e-5f), shift = c_shift[row % 4];
    float4 g = g_gain[threadIdx.x];
    out[row * kThreads + threadIdx.x] = make_float4(v.x * r * g.x + shift, v.y * r * g.y + shift,
                                                    v.z * r * g.z + shift, v.w * r * g.w + shift);
    if (threadIdx.x == 0) {
        means[row] = mean;
        atomicAdd(done, 1u);
    }
}

int main()
{
    const size_t row_bytes = kCols * sizeof(float);
    std::vector<float> in(kRows * kCols), out(kRows * kCols), gain(kCols);
    for (int i = 0; i < kRows * kCols; ++i)
        in[i] = (i * 37 % 101) / 16.0f;
    for (int c = 0; c < kCols; ++c)
        gain[c] = 0.5f + (c % 9) / 8.0f;

    char *d_in;
    float4 *d_out;
    float *means, *d_means, shift[4];
    unsigned *d_done, done = 0;
    size_t pitch;
    cudaStream_t stream;
    CHECK(cudaStreamCreate(&stream));
    // The input rows are padded; the padding is neither written nor read.
    CHECK(cudaMallocPitch(&d_in, &pitch, row_bytes + 64, kRows));
    CHECK(cudaMemcpy2D(d_in, pitch, in.data(), row_bytes, row_bytes, kRows, cudaMemcpyHostToDevice));
    CHECK(cudaMemcpyToSymbol(g_gain, gain.data(), row_bytes));
    CHECK(cudaMemcpyFromSymbol(shift, c_shift, sizeof shift));
    CHECK(cudaMalloc(&d_done, sizeof done));
    CHECK(cudaMemset(d_done, 0, sizeof done));
    CHECK(cudaHostAlloc(&means, kRows * sizeof(float), cudaHostAllocMapped));
    CHECK(cudaHostGetDevicePointer(&d_means, means, 0));

    CHECK(cudaMallocAsync(&d_out, kRows * row_bytes, stream));
    layer_norm<<<kRows, kThreads, 0, stream>>>(d_out, d_in, pitch, d_means, d_done);
    CHECK(cudaGetLastError());
    CHECK(cudaMemcpyAsync(out.data(), d_out, kRows * row_bytes, cudaMemcpyDeviceToHost, stream));
    CHECK(cudaFreeAsync(d_out, stream));
    CHECK(cudaStreamSynchronize(stream));
    CHECK(cudaMemcpy(&done, d_done, sizeof done, cudaMemcpyDeviceToHost));

    int wrong = done != kRows;
    for (int row = 0; row < kRows; ++row) {
        const float *x = &in[row * kCols];
        double mean = 0, variance = 0;
        for (int c = 0; c < kCols; ++c)
            mean += x[c] / kCols;
        for (int c = 0; c < kCols; ++c)
            variance += (x[c] - mean) * (x[c] - mean) / kCols;
        wrong += !(fabs(means[row] - mean) < 1e-3);
        for (int c = 0; c < kCols; ++c) {
            double want = (x[c] - mean) / sqrt(variance + 1e-5) * gain[c] + shift[row % 4];
            wrong += !(fabs(out[row * kCols + c] - want) < 1e-3);
        }
    }
    CHECK(cudaFreeHost(means));
    CHECK(cudaFree(d_done));
    CHECK(cudaFree(d_in));
    CHECK(cudaStreamDestroy(stream));
    printf("%d values wrong\n", wrong);
    return wrong != 0;
}
