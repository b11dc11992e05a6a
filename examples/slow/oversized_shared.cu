// kind: low-occupancy
// kernel: reverse_tiles
// threads: -
// first: -
// what: a block asks for 48 KiB of shared memory and uses 256 bytes, so few fit on an SM
#include "../common.cuh"

constexpr int BLOCK = 64, ROUNDS = 8, BLOCKS = 2048, N = BLOCKS * ROUNDS * BLOCK;

__global__ void reverse_tiles(float *out, const float *in)
{
    extern __shared__ float tile[];
    for (int round = 0; round < ROUNDS; ++round) {
        const int i = (blockIdx.x * ROUNDS + round) * BLOCK + threadIdx.x;
        tile[threadIdx.x] = in[i];
        __syncthreads();
        out[i] = tile[BLOCK - 1 - threadIdx.x];
        __syncthreads();
    }
}

int main(int argc, char **argv)
{
    const auto in = small_numbers<float>(N);
    DeviceArray<float> d_in(in), d_out(N);
    const size_t shared_bytes = wants_fixed(argc, argv) ? BLOCK * sizeof(float) : 48 * 1024;
    reverse_tiles<<<BLOCKS, BLOCK, shared_bytes>>>(d_out.data, d_in.data); // FAULT
    return verdict(d_out.download(), [&](int i) { return in[i ^ (BLOCK - 1)]; });
}
