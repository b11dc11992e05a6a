// kind: none
// kernel: -
// threads: -
// first: -
// what: a single-pass sum: fences and a ticket elect the last block, and idle warps exit before barriers
#include "../common.cuh"

constexpr int N = 200000, BLOCKS = 150, BLOCK = 256, FINISHERS = 64;

__host__ __device__ inline int sample(int i)
{
    return i * 31 % 997 - 400;
}

__global__ void fill(int *data, int n)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) data[i] = sample(i);
}

// Leaves the sum over the calling warp in slots[0].
__device__ void warp_sum(int *slots, int lane, int value)
{
    slots[lane] = value;
    __syncwarp();
    for (int half = 16; half > 0; half >>= 1) {
        if (lane < half) slots[lane] += slots[lane + half];
        __syncwarp();
    }
}

__global__ void sum_all(const int *data, int n, int *partial, unsigned *tickets, int *total)
{
    __shared__ int slots[BLOCK / 32][32];
    __shared__ bool is_last;
    const int t = threadIdx.x, lane = t % 32, warp = t / 32;

    int sum = 0;
    for (int i = blockIdx.x * BLOCK + t; i < n; i += gridDim.x * BLOCK)
        sum += data[i];
    warp_sum(slots[warp], lane, sum);
    __syncthreads();
    if (t >= FINISHERS) return; // whole warps leave; barriers do not wait for exited warps

    if (t == 0) {
        int block_sum = 0;
        for (int w = 0; w < BLOCK / 32; ++w)
            block_sum += slots[w][0];
        partial[blockIdx.x] = block_sum;
        __threadfence(); // publish the partial sum before taking a ticket
        is_last = atomicAdd(tickets, 1u) == gridDim.x - 1;
        __threadfence(); // and read the other blocks' sums only after taking it
    }
    __syncthreads();
    if (!is_last) return;

    sum = 0;
    for (int b = t; b < gridDim.x; b += FINISHERS)
        sum += partial[b];
    warp_sum(slots[warp], lane, sum);
    __syncthreads();
    if (t == 0) *total = slots[0][0] + slots[1][0];
}

int main()
{
    int *d_data, *d_partial, *d_total, total = 0, want = 0;
    unsigned *d_tickets;
    cudaStream_t producer, consumer;
    cudaEvent_t filled;
    CHECK(cudaMalloc(&d_data, N * sizeof(int)));
    CHECK(cudaMalloc(&d_partial, BLOCKS * sizeof(int)));
    CHECK(cudaMalloc(&d_total, sizeof(int)));
    CHECK(cudaMalloc(&d_tickets, sizeof(unsigned)));
    CHECK(cudaStreamCreateWithFlags(&producer, cudaStreamNonBlocking));
    CHECK(cudaStreamCreateWithFlags(&consumer, cudaStreamNonBlocking));
    CHECK(cudaEventCreateWithFlags(&filled, cudaEventDisableTiming));

    fill<<<(N + BLOCK - 1) / BLOCK, BLOCK, 0, producer>>>(d_data, N);
    CHECK(cudaEventRecord(filled, producer));
    CHECK(cudaMemsetAsync(d_tickets, 0, sizeof(unsigned), consumer));
    CHECK(cudaStreamWaitEvent(consumer, filled, 0));
    sum_all<<<BLOCKS, BLOCK, 0, consumer>>>(d_data, N, d_partial, d_tickets, d_total);
    CHECK(cudaGetLastError());
    CHECK(cudaMemcpyAsync(&total, d_total, sizeof(int), cudaMemcpyDeviceToHost, consumer));
    CHECK(cudaStreamSynchronize(consumer));

    CHECK(cudaEventDestroy(filled));
    CHECK(cudaStreamDestroy(producer));
    CHECK(cudaStreamDestroy(consumer));
    CHECK(cudaFree(d_data));
    CHECK(cudaFree(d_partial));
    CHECK(cudaFree(d_total));
    CHECK(cudaFree(d_tickets));

    for (int i = 0; i < N; ++i)
        want += sample(i);
    printf("sum %d, expected %d\n", total, want);
    return total == want ? 0 : 1;
}
