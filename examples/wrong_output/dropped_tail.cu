// kind: none
// kernel: fold_signal
// threads: -
// first: -
// what: the number of periods is rounded down, so the samples of the last, partial period are never added
// usage: dropped_tail [fixed] [REFERENCE.f32]
#include "reference.cuh"

constexpr int PERIOD = 1024, N = 3 * PERIOD + 300, BLOCK = 256;

// Folds a signal onto one period: a thread adds up all samples of its phase.
template <bool Fixed>
__global__ void fold_signal(float *sums, const float *signal, int n, int period)
{
    const int phase = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0.0f;
    for (int k = 0; k < (Fixed ? n - phase + period - 1 : n) / period; ++k) // FAULT
        sum += signal[k * period + phase];
    sums[phase] = sum;
}

int main(int argc, char **argv)
{
    const auto signal = tabulate<float>(N, [](int i) { return 1 + scramble(i) % 99; });
    std::vector<float> reference(PERIOD), sums(PERIOD);
    for (int i = 0; i < N; ++i)
        reference[i % PERIOD] += signal[i];
    if (const char *path = reference_path(argc, argv)) save_raw(path, reference);

    float *d_sums, *d_signal;
    CHECK(cudaMalloc(&d_sums, PERIOD * sizeof(float)));
    CHECK(cudaMalloc(&d_signal, N * sizeof(float)));
    CHECK(cudaMemcpy(d_signal, signal.data(), N * sizeof(float), cudaMemcpyHostToDevice));

    const auto kernel = wants_fixed(argc, argv) ? fold_signal<true> : fold_signal<false>;
    kernel<<<PERIOD / BLOCK, BLOCK>>>(d_sums, d_signal, N, PERIOD);
    CHECK(cudaGetLastError());

    CHECK(cudaMemcpy(sums.data(), d_sums, PERIOD * sizeof(float), cudaMemcpyDeviceToHost));
    CHECK(cudaFree(d_sums));
    CHECK(cudaFree(d_signal));
    return verdict(sums, [&](int phase) { return reference[phase]; });
}
