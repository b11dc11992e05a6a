// kind: use-after-free
// kernel: add_scratch
// threads: -
// first: -
// what: scratch memory is freed on its own stream, which does not wait for the reader on another
#include "../common.cuh"

constexpr int BLOCKS = 8, BLOCK = 256, N = BLOCKS * BLOCK, ROUNDS = 2;

__global__ void fill_scratch(int *scratch, int round)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    scratch[i] = i + round;
}

__global__ void add_scratch(int *totals, const int *scratch)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    totals[i] += scratch[i]; // FAULT
}

int main(int argc, char **argv)
{
    DeviceArray<int> d_totals(N);
    Stream producer, consumer;
    CHECK(cudaMemsetAsync(d_totals.data, 0, d_totals.bytes(), consumer));

    // The pool hands the first round's memory out again in the second.
    for (int round = 0; round < ROUNDS; ++round) {
        int *scratch;
        CHECK(cudaMallocAsync(&scratch, N * sizeof(int), producer));
        fill_scratch<<<BLOCKS, BLOCK, 0, producer>>>(scratch, round);
        consumer.wait_for(producer);
        add_scratch<<<BLOCKS, BLOCK, 0, consumer>>>(d_totals.data, scratch);
        if (wants_fixed(argc, argv)) producer.wait_for(consumer);
        CHECK(cudaFreeAsync(scratch, producer));
    }
    CHECK(cudaStreamSynchronize(consumer));
    CHECK(cudaStreamSynchronize(producer));
    return verdict(d_totals.download(), [](int i) { return ROUNDS * i + ROUNDS * (ROUNDS - 1) / 2; });
}
