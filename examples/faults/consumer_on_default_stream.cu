// kind: race-stream
// kernel: quantize
// threads: -
// first: 0,0,0/0,0,0
// what: the consumer is on the default stream, which does not wait for its non-blocking producer
#include "../common.cuh"

constexpr int N = 40000, BLOCK = 256, BLOCKS = (N + BLOCK - 1) / BLOCK, ROUNDS = 4000;

__host__ __device__ inline unsigned mix(unsigned v, int rounds)
{
    for (int r = 0; r < rounds; ++r)
        v = (v ^ (v >> 15)) * 2246822519u + 1u;
    return v;
}

// The slow stage: many rounds of arithmetic for each value.
__global__ void make_features(unsigned *features, int n, int rounds)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    const unsigned value = mix(i, rounds);
    features[i] = value; // FAULT
}

__global__ void quantize(const unsigned *features, unsigned char *codes, int n)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    const unsigned value = features[i]; // FAULT
    codes[i] = (unsigned char)(value >> 24);
}

int main(int argc, char **argv)
{
    const bool fixed = wants_fixed(argc, argv);
    unsigned *d_features;
    unsigned char *d_codes;
    cudaStream_t side;
    cudaEvent_t ready;
    CHECK(cudaMalloc(&d_features, N * sizeof(unsigned)));
    CHECK(cudaMalloc(&d_codes, N));
    CHECK(cudaMemset(d_features, 0, N * sizeof(unsigned)));
    CHECK(cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking));
    CHECK(cudaEventCreateWithFlags(&ready, cudaEventDisableTiming));

    // Load both kernels now, so that neither launch stalls on lazy loading.
    cudaFuncAttributes attributes;
    CHECK(cudaFuncGetAttributes(&attributes, make_features));
    CHECK(cudaFuncGetAttributes(&attributes, quantize));
    CHECK(cudaDeviceSynchronize());

    make_features<<<BLOCKS, BLOCK, 0, side>>>(d_features, N, ROUNDS);
    if (fixed) {
        CHECK(cudaEventRecord(ready, side));
        CHECK(cudaStreamWaitEvent(0, ready, 0));
    }
    quantize<<<BLOCKS, BLOCK>>>(d_features, d_codes, N);
    CHECK(cudaGetLastError());
    CHECK(cudaDeviceSynchronize());

    std::vector<unsigned char> codes(N);
    CHECK(cudaMemcpy(codes.data(), d_codes, N, cudaMemcpyDeviceToHost));
    CHECK(cudaEventDestroy(ready));
    CHECK(cudaStreamDestroy(side));
    CHECK(cudaFree(d_features));
    CHECK(cudaFree(d_codes));

    int wrong = 0, checked = 0;
    for (int i = 0; i < N; i += 7, ++checked)
        wrong += codes[i] != mix(i, ROUNDS) >> 24;
    printf("%d of %d sampled codes wrong\n", wrong, checked);
    return wrong ? 1 : 0;
}
