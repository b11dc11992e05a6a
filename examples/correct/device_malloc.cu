// kind: none
// kernel: -
// threads: -
// first: -
// what: one kernel allocates lists on the device heap, and the next one reads and frees them
#include "../common.cuh"

constexpr int BLOCKS = 4, BLOCK = 64;

__host__ __device__ inline int list_length(int block)
{
    return BLOCK * (1 + block);
}

__global__ void build_lists(int **lists)
{
    __shared__ int *list;
    const int length = list_length(blockIdx.x);
    if (threadIdx.x == 0) lists[blockIdx.x] = list = static_cast<int *>(malloc(length * sizeof(int)));
    __syncthreads();
    if (!list) return;
    for (int k = threadIdx.x; k < length; k += BLOCK)
        list[k] = k;
}

__global__ void consume_lists(int *sums, int **lists)
{
    int *list = lists[blockIdx.x];
    if (!list) return;
    for (int k = threadIdx.x; k < list_length(blockIdx.x); k += BLOCK)
        atomicAdd(&sums[blockIdx.x], list[k]);
    __syncthreads();
    if (threadIdx.x == 0) free(list);
}

int main()
{
    DeviceArray<int *> d_lists(BLOCKS);
    DeviceArray<int> d_sums(BLOCKS);
    d_sums.zero();
    build_lists<<<BLOCKS, BLOCK>>>(d_lists.data);
    consume_lists<<<BLOCKS, BLOCK>>>(d_sums.data, d_lists.data);
    return verdict(d_sums.download(),
                   [](int block) { return list_length(block) * (list_length(block) - 1) / 2; });
}
