// kind: none
// kernel: -
// threads: -
// first: -
// what: the host fills mapped, registered and managed memory with plain stores that no copy announces
#include "../common.cuh"

constexpr int BLOCKS = 8, BLOCK = 256, N = BLOCKS * BLOCK;
constexpr size_t BYTES = N * sizeof(int), PAGE_BYTES = 4096;

__managed__ int weight;

__global__ void accumulate(int *managed, const int *mapped, const int *registered)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    managed[i] += weight * mapped[i] + registered[i];
}

int main()
{
    int *managed, *mapped, *d_mapped, *d_registered;
    int *registered = static_cast<int *>(aligned_alloc(PAGE_BYTES, BYTES));
    require(registered, "aligned_alloc");
    CHECK(cudaMallocManaged(&managed, BYTES));
    CHECK(cudaHostAlloc(&mapped, BYTES, cudaHostAllocMapped));
    CHECK(cudaHostRegister(registered, BYTES, cudaHostRegisterMapped));
    CHECK(cudaHostGetDevicePointer(&d_mapped, mapped, 0));
    CHECK(cudaHostGetDevicePointer(&d_registered, registered, 0));
    for (int i = 0; i < N; ++i)
        managed[i] = i, mapped[i] = i % 11, registered[i] = i % 5;
    weight = 3;

    accumulate<<<BLOCKS, BLOCK>>>(managed, d_mapped, d_registered);
    CHECK(cudaGetLastError());
    CHECK(cudaDeviceSynchronize());

    const std::vector<int> out(managed, managed + N);
    CHECK(cudaHostUnregister(registered));
    CHECK(cudaFreeHost(mapped));
    CHECK(cudaFree(managed));
    free(registered);
    return verdict(out, [](int i) { return i + 3 * (i % 11) + i % 5; });
}
