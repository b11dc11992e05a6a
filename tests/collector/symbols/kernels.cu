// Compiled to cubins, never run. The tests find a line by the word in its comment.
#include <assert.h>

__device__ __forceinline__ float fetch(const float *from)
{
    return from[threadIdx.x]; // fetches
}

__device__ __forceinline__ float fetch_root(const float *from)
{
    return sqrtf(fetch(from)); // forwards
}

__global__ void roots(float *out, char unused, const float *in, int count)
{
    if (threadIdx.x < count) out[threadIdx.x] = fetch_root(in); // calls
}

struct large {
    int values[2000];
};

static __device__ __noinline__ int descend(int *values, int depth)
{
    if (depth < 2) return values[depth];
    return values[depth] = descend(values, depth - 1) * descend(values, depth - 2);
}

extern "C" {

__global__ void static_shared(float *data)
{
    __shared__ float tile[64];
    tile[threadIdx.x] = data[1];
    __syncthreads();
    data[0] = tile[threadIdx.y];
}

__global__ void both_shared(float *data)
{
    __shared__ float head[5];
    extern __shared__ float rest[];
    head[threadIdx.x] = data[1];
    rest[threadIdx.x] = data[2];
    __syncthreads();
    data[0] = head[threadIdx.y] + rest[threadIdx.y];
}

__global__ void large_argument(char first, large table, int *out)
{
    *out = table.values[1999] + first;
}

__global__ void local_array(int *data)
{
    volatile int values[50];
    values[data[1]] = 1;
    data[0] = values[data[2]];
}

__global__ void recursive(int *data)
{
    *data = descend(data, *data);
}

__global__ void publish(int *data, volatile int *flag, int **table)
{
    *data = threadIdx.x + 7; // produces
    __threadfence();
    *flag = 1; // signals
    int seen;
    asm volatile("ld.acquire.gpu.global.b32 %0, [%1];" : "=r"(seen) : "l"(flag) : "memory"); // acquires
    int *target = table[seen];
    *target = __ldg(data + 9); // follows
    asm volatile("st.relaxed.cta.b32 [%0], %1;" : : "l"(target + 1), "r"(seen) : "memory");
    assert(seen != 3); // asserts
}
}
