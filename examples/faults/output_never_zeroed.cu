// kind: uninit-global
// kernel: segment_sums
// threads: 566
// first: 0,0,0/19,0,0
// what: long segments accumulate into an output buffer that was allocated but never zeroed
#include "../common.cuh"

constexpr int kChunk = 8;

__device__ float chunk_sum(const float *values, int begin, int end)
{
    float sum = 0.0f;
    for (int k = begin; k < end; ++k)
        sum += values[k];
    return sum;
}

// One thread to a segment. Long segments are added up a chunk at a time.
__global__ void segment_sums(float *out, const float *values, const int *offsets, int segments)
{
    int s = blockIdx.x * blockDim.x + threadIdx.x;
    if (s >= segments) return;
    int begin = offsets[s], end = offsets[s + 1];
    if (end - begin <= kChunk) {
        out[s] = chunk_sum(values, begin, end);
        return;
    }
    for (int k = begin; k < end; k += kChunk) {
        float part = chunk_sum(values, k, min(k + kChunk, end));
        out[s] += part; // FAULT
    }
}

int main(int argc, char **argv)
{
    const bool fixed = wants_fixed(argc, argv);
    const int segments = 30000;
    const size_t out_bytes = segments * sizeof(float);

    std::vector<int> offsets(segments + 1, 0);
    for (int s = 0; s < segments; ++s)
        offsets[s + 1] = offsets[s] + (s % 53 == 19 ? 40 : 1 + s % 8);
    std::vector<float> values(offsets.back()), out(segments);
    for (size_t k = 0; k < values.size(); ++k)
        values[k] = k % 13;

    float *d_values, *d_staging, *d_out;
    int *d_offsets;
    CHECK(cudaMalloc(&d_values, values.size() * sizeof(float)));
    CHECK(cudaMalloc(&d_offsets, offsets.size() * sizeof(int)));
    CHECK(cudaMemcpy(d_values, values.data(), values.size() * sizeof(float), cudaMemcpyHostToDevice));
    CHECK(cudaMemcpy(d_offsets, offsets.data(), offsets.size() * sizeof(int), cudaMemcpyHostToDevice));

    // An earlier stage leaves its bytes in memory that the allocator hands out again.
    CHECK(cudaMalloc(&d_staging, out_bytes));
    CHECK(cudaMemset(d_staging, 0x42, out_bytes));
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaFree(d_staging));

    CHECK(cudaMalloc(&d_out, out_bytes));
    if (fixed) CHECK(cudaMemset(d_out, 0, out_bytes));
    segment_sums<<<(segments + 127) / 128, 128>>>(d_out, d_values, d_offsets, segments);
    CHECK(cudaGetLastError());
    CHECK(cudaMemcpy(out.data(), d_out, out_bytes, cudaMemcpyDeviceToHost));
    CHECK(cudaFree(d_out));
    CHECK(cudaFree(d_offsets));
    CHECK(cudaFree(d_values));

    int wrong = 0;
    for (int s = 0; s < segments; ++s) {
        float sum = 0.0f;
        for (int k = offsets[s]; k < offsets[s + 1]; ++k)
            sum += values[k];
        wrong += out[s] != sum;
    }
    printf("%d of %d sums wrong\n", wrong, segments);
    return wrong != 0;
}
