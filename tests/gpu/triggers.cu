// A long run of tiny launches: triggers LAUNCHES BAD_PERIOD [TOGGLE_AT].
// Every BAD_PERIODth launch divides 0 by 0 in one thread. At launch TOGGLE_AT, the parent gets SIGUSR1.
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <nvtx3/nvToolsExt.h>
#include <unistd.h>

constexpr int BLOCKS = 4, THREADS = 64, BAD_THREAD = 130, EPOCH_LAUNCHES = 100;

__global__ void normalize(const float *in, float *out, int empty_row)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float value = i == empty_row ? 0.0f : in[i] + 1.0f;
    out[i] = value / fabsf(value); // the NaN
}

__global__ void accumulate(const float *in, float *sums)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    sums[i] = in[i] * 0.5f;
}

int main(int argc, char **argv)
{
    if (argc < 3) return 64;
    long launches = atol(argv[1]), bad_period = atol(argv[2]), toggle_at = argc > 3 ? atol(argv[3]) : -1;
    float *in, *out, *sums;
    for (float **buffer : {&in, &out, &sums})
        cudaMalloc(buffer, BLOCKS * THREADS * sizeof(float));
    cudaMemset(in, 0, BLOCKS * THREADS * sizeof(float));
    cudaMemset(out, 0, BLOCKS * THREADS * sizeof(float));

    auto start = std::chrono::steady_clock::now();
    for (long i = 0; i < launches; i++) {
        if (i == toggle_at && kill(getppid(), SIGUSR1) == 0) sleep(1);
        if (i % EPOCH_LAUNCHES == 0) {
            char name[32];
            snprintf(name, sizeof name, "epoch %ld", i / EPOCH_LAUNCHES);
            if (i) nvtxRangePop();
            nvtxRangePushA(name);
        }
        if (i % 2)
            normalize<<<BLOCKS, THREADS>>>(in, out, (i + 1) % bad_period ? -1 : BAD_THREAD);
        else
            accumulate<<<BLOCKS, THREADS>>>(out, sums);
    }
    nvtxRangePop();
    cudaError_t status = cudaDeviceSynchronize();
    std::chrono::duration<double, std::micro> took = std::chrono::steady_clock::now() - start;
    fprintf(stderr, "%.1f microseconds a launch\n", took.count() / launches);
    for (float *buffer : {in, out, sums})
        cudaFree(buffer);
    puts(cudaGetErrorName(status));
}
