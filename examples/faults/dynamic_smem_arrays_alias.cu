// kind: race-shared
// kernel: fir_filter
// threads: 7680
// first: 0,0,0/0,0,0
// what: two extern __shared__ arrays both start at offset 0, so the taps collide with the samples
#include "../common.cuh"

constexpr int BLOCKS = 160, BLOCK = 256, N = BLOCKS * BLOCK, TAPS = 49;

// Convolution over a signal of N + taps - 1 samples. The taps are staged in
// reverse so that the inner loop walks both arrays forwards.
template <bool Fixed>
__global__ void fir_filter(const float *signal, const float *filter, float *out, int taps)
{
    extern __shared__ float window[];
    extern __shared__ float reversed_taps[];
    const int t = threadIdx.x, base = blockIdx.x * blockDim.x;
    const int span = blockDim.x + taps - 1;
    float *coef = Fixed ? window + span : reversed_taps;

    for (int k = t; k < span; k += blockDim.x) {
        window[k] = signal[base + k]; // FAULT
    }
    if (t < taps) {
        coef[taps - 1 - t] = filter[t]; // FAULT
    }
    __syncthreads();

    float sum = 0.0f;
    for (int k = 0; k < taps; ++k)
        sum += coef[k] * window[t + k];
    out[base + t] = sum;
}

int main(int argc, char **argv)
{
    const bool fixed = wants_fixed(argc, argv);
    std::vector<float> signal(N + TAPS - 1), filter(TAPS), out(N);
    for (size_t i = 0; i < signal.size(); ++i)
        signal[i] = float(i * 7 % 23);
    for (int k = 0; k < TAPS; ++k)
        filter[k] = float(k % 5 - 2);

    float *d_signal, *d_filter, *d_out;
    CHECK(cudaMalloc(&d_signal, signal.size() * sizeof(float)));
    CHECK(cudaMalloc(&d_filter, TAPS * sizeof(float)));
    CHECK(cudaMalloc(&d_out, N * sizeof(float)));
    CHECK(cudaMemcpy(d_signal, signal.data(), signal.size() * sizeof(float), cudaMemcpyHostToDevice));
    CHECK(cudaMemcpy(d_filter, filter.data(), TAPS * sizeof(float), cudaMemcpyHostToDevice));

    const size_t smem = (BLOCK + TAPS - 1 + TAPS) * sizeof(float);
    if (fixed)
        fir_filter<true><<<BLOCKS, BLOCK, smem>>>(d_signal, d_filter, d_out, TAPS);
    else
        fir_filter<false><<<BLOCKS, BLOCK, smem>>>(d_signal, d_filter, d_out, TAPS);
    CHECK(cudaGetLastError());
    CHECK(cudaMemcpy(out.data(), d_out, N * sizeof(float), cudaMemcpyDeviceToHost));
    CHECK(cudaFree(d_signal));
    CHECK(cudaFree(d_filter));
    CHECK(cudaFree(d_out));

    int wrong = 0;
    for (int i = 0; i < N; ++i) {
        float want = 0.0f;
        for (int k = 0; k < TAPS; ++k)
            want += filter[TAPS - 1 - k] * signal[i + k];
        wrong += out[i] != want;
    }
    printf("%d of %d filtered samples wrong\n", wrong, N);
    return wrong ? 1 : 0;
}
