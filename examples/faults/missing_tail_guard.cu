// kind: oob-global
// kernel: apply_gain
// threads: 155
// first: 195,0,0/101,0,0
// what: the grid is rounded up to whole blocks and the kernel has no guard, so its tail overruns the buffer
#include "../common.cuh"

// Amplifies an audio clip in place and limits it to [-1, 1].
__global__ void apply_gain(float *samples, float gain)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    samples[i] = fminf(fmaxf(samples[i] * gain, -1.0f), 1.0f); // FAULT
}

__global__ void apply_gain_guarded(float *samples, float gain, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) samples[i] = fminf(fmaxf(samples[i] * gain, -1.0f), 1.0f);
}

int main(int argc, char **argv)
{
    const bool fixed = wants_fixed(argc, argv);
    const int n = 50021, block = 256;
    const float gain = 1.5f;

    std::vector<float> clip(n), result(n);
    for (int i = 0; i < n; ++i)
        clip[i] = (i % 257 - 128) / 128.0f;

    float *d_clip;
    CHECK(cudaMalloc(&d_clip, n * sizeof(float)));
    CHECK(cudaMemcpy(d_clip, clip.data(), n * sizeof(float), cudaMemcpyHostToDevice));

    const int grid = (n + block - 1) / block;
    if (fixed)
        apply_gain_guarded<<<grid, block>>>(d_clip, gain, n);
    else
        apply_gain<<<grid, block>>>(d_clip, gain);
    CHECK(cudaGetLastError());
    CHECK(cudaMemcpy(result.data(), d_clip, n * sizeof(float), cudaMemcpyDeviceToHost));
    CHECK(cudaFree(d_clip));

    int wrong = 0;
    for (int i = 0; i < n; ++i)
        wrong += result[i] != fminf(fmaxf(clip[i] * gain, -1.0f), 1.0f);
    printf("%d of %d samples wrong\n", wrong, n);
    return wrong != 0;
}
