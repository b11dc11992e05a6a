// kind: race-stream
// kernel: add_parts
// threads: -
// first: -
// what: two streams produce the inputs of a kernel on a third, which waits for only one of them
#include "../common.cuh"

constexpr int BLOCKS = 8, BLOCK = 256, N = BLOCKS * BLOCK;

__global__ void fill_multiples(int *part, int factor)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    part[i] = factor * i; // FAULT
}

__global__ void add_parts(int *sum, const int *left, const int *right)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    sum[i] = left[i] + right[i]; // FAULT
}

int main(int argc, char **argv)
{
    DeviceArray<int> d_left(N), d_right(N), d_sum(N);
    Stream left, right, join;
    d_right.zero();
    CHECK(cudaDeviceSynchronize());

    fill_multiples<<<BLOCKS, BLOCK, 0, left>>>(d_left.data, 2);
    fill_multiples<<<BLOCKS, BLOCK, 0, right>>>(d_right.data, 3);
    join.wait_for(left);
    if (wants_fixed(argc, argv)) join.wait_for(right);
    add_parts<<<BLOCKS, BLOCK, 0, join>>>(d_sum.data, d_left.data, d_right.data);
    CHECK(cudaStreamSynchronize(join));
    return verdict(d_sum.download(), [](int i) { return 5 * i; });
}
