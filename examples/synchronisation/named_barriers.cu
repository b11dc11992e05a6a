// kind: race-shared
// kernel: produce_and_consume
// threads: -
// first: -
// what: a consumer warp hands the slot back at a named barrier before it has read it
#include "../common.cuh"

constexpr int BLOCKS = 8, LANES = 32, BLOCK = 2 * LANES, ROUNDS = 4, N = BLOCKS * LANES;
constexpr int FULL = 1, EMPTY = 2;

template <int Barrier>
__device__ void arrive()
{
    asm volatile("bar.arrive %0, %1;" : : "n"(Barrier), "n"(BLOCK) : "memory");
}

template <int Barrier>
__device__ void arrive_and_wait()
{
    asm volatile("bar.sync %0, %1;" : : "n"(Barrier), "n"(BLOCK) : "memory");
}

// Warp 0 fetches a row each round, and warp 1 adds the rows up.
template <bool Fixed>
__global__ void produce_and_consume(int *sums, const int *rows)
{
    __shared__ int slot[LANES];
    const int lane = threadIdx.x % LANES, i = blockIdx.x * LANES + lane;
    if (threadIdx.x < LANES) {
        for (int round = 0; round < ROUNDS; ++round) {
            if (round > 0) arrive_and_wait<EMPTY>();
            slot[lane] = rows[round * N + i]; // FAULT
            arrive<FULL>();
        }
        return;
    }
    int sum = 0;
    for (int round = 0; round < ROUNDS; ++round) {
        const bool more = round + 1 < ROUNDS;
        arrive_and_wait<FULL>();
        if (!Fixed && more) arrive<EMPTY>();
        sum += slot[lane]; // FAULT
        if (Fixed && more) arrive<EMPTY>();
    }
    sums[i] = sum;
}

int main(int argc, char **argv)
{
    const auto rows = small_numbers<int>(ROUNDS * N);
    DeviceArray<int> d_rows(rows), d_sums(N);
    const auto kernel = wants_fixed(argc, argv) ? produce_and_consume<true> : produce_and_consume<false>;
    kernel<<<BLOCKS, BLOCK>>>(d_sums.data, d_rows.data);
    return verdict(d_sums.download(), [&](int i) {
        int sum = 0;
        for (int round = 0; round < ROUNDS; ++round)
            sum += rows[round * N + i];
        return sum;
    });
}
