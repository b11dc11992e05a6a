// kind: transfer
// kernel: -
// threads: -
// first: -
// what: the output array is copied to the GPU, where the kernel overwrites it unread
#include "../common.cuh"

constexpr int BLOCK = 256, N = 1 << 19;

__global__ void negate(float *out, const float *in)
{
    const int i = blockIdx.x * BLOCK + threadIdx.x;
    out[i] = -in[i];
}

int main(int argc, char **argv)
{
    const auto in = small_numbers<float>(N);
    const std::vector<float> out(N);
    DeviceArray<float> d_in(in), d_out(N);
    if (!wants_fixed(argc, argv))
        CHECK(cudaMemcpy(d_out.data, out.data(), d_out.bytes(), cudaMemcpyHostToDevice)); // FAULT
    negate<<<N / BLOCK, BLOCK>>>(d_out.data, d_in.data);
    return verdict(d_out.download(), [&](int i) { return -in[i]; });
}
