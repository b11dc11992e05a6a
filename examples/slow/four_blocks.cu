// kind: low-occupancy
// kernel: square
// threads: -
// first: -
// what: a grid-stride loop is launched with four blocks, so all other SMs stand idle
#include "../common.cuh"

constexpr int BLOCK = 256, N = 1 << 20;

__global__ void square(float *values, int n)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        values[i] *= values[i];
}

int main(int argc, char **argv)
{
    const auto in = small_numbers<float>(N);
    DeviceArray<float> d_values(in);
    square<<<wants_fixed(argc, argv) ? 1024 : 4, BLOCK>>>(d_values.data, N); // FAULT
    return verdict(d_values.download(), [&](int i) { return in[i] * in[i]; });
}
