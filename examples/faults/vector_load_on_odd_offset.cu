// kind: misaligned
// kernel: cut_frames
// threads: 1152
// first: 23,0,0/0,0,0
// what: slices are read as float4 whatever their start, and a few start at an odd element
#include <cstdint>

#include "../common.cuh"

constexpr int kFrame = 512, kHop = 256;

// One block copies one slice of the signal, four samples to a thread.
__global__ void cut_frames(float4 *frames, const float *signal, const int *start)
{
    const float *src = signal + start[blockIdx.x] + 4 * threadIdx.x;
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    frames[i] = *reinterpret_cast<const float4 *>(src); // FAULT
}

// The same without any demand on the alignment of a slice.
__global__ void slice_scalar(float *frames, const float *signal, const int *start)
{
    const float *src = signal + start[blockIdx.x];
    for (int k = threadIdx.x; k < kFrame; k += blockDim.x)
        frames[blockIdx.x * kFrame + k] = src[k];
}

int main(int argc, char **argv)
{
    const bool fixed = wants_fixed(argc, argv);
    const int count = 512, length = count * kHop + kFrame;

    // Frames start every kHop samples; now and then drift correction moves one by a sample.
    std::vector<float> signal(length), frames(count * kFrame);
    std::vector<int> start(count);
    for (int i = 0; i < length; ++i)
        signal[i] = i % 1009;
    for (int f = 0; f < count; ++f)
        start[f] = f * kHop + (f % 61 == 23 ? 1 : 0);

    float *d_signal, *d_frames;
    int *d_start;
    CHECK(cudaMalloc(&d_signal, length * sizeof(float)));
    CHECK(cudaMalloc(&d_frames, frames.size() * sizeof(float)));
    CHECK(cudaMalloc(&d_start, count * sizeof(int)));
    CHECK(cudaMemcpy(d_signal, signal.data(), length * sizeof(float), cudaMemcpyHostToDevice));
    CHECK(cudaMemcpy(d_start, start.data(), count * sizeof(int), cudaMemcpyHostToDevice));

    // An aligned base is not enough: every slice has to be aligned too.
    bool vectorize = reinterpret_cast<uintptr_t>(d_signal) % sizeof(float4) == 0;
    if (fixed)
        for (int s : start)
            vectorize = vectorize && s % 4 == 0;
    if (vectorize)
        cut_frames<<<count, kFrame / 4>>>(reinterpret_cast<float4 *>(d_frames), d_signal, d_start);
    else
        slice_scalar<<<count, kFrame / 4>>>(d_frames, d_signal, d_start);
    CHECK(cudaGetLastError());
    CHECK(cudaMemcpy(frames.data(), d_frames, frames.size() * sizeof(float), cudaMemcpyDeviceToHost));
    CHECK(cudaFree(d_start));
    CHECK(cudaFree(d_frames));
    CHECK(cudaFree(d_signal));

    int wrong = 0;
    for (int i = 0; i < count * kFrame; ++i)
        wrong += frames[i] != signal[start[i / kFrame] + i % kFrame];
    printf("%d of %d samples wrong\n", wrong, count * kFrame);
    return wrong != 0;
}
