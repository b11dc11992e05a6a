// Hard moments for the recorder: subject MOMENT. Prints the name of CUDA's last error, and exits 0 or 2 by
// it.
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cuda.h>
#include <thread>
#include <unistd.h>

constexpr int BLOCK = 256, BLOCKS = 1024, THREADS = BLOCK * BLOCKS;

static int *data;

__device__ int thread_id()
{
    return blockIdx.x * blockDim.x + threadIdx.x;
}

__global__ void fill(int *out, int value)
{
    out[thread_id()] = value;
}

__global__ void wild(int *out, int *nowhere)
{
    int i = thread_id(), value = *(i % 1000 == 7 ? nowhere : out + i);
    __syncthreads();
    out[i] = value + 1;
}

// The thread that the others wait for is the one that fails.
__global__ void wild_before_flag(volatile int *flag, int *nowhere)
{
    if (thread_id() == 0) *flag = *nowhere + 1;
    while (blockIdx.x == 1 && threadIdx.x == 0 && *flag == 0) {
    }
}

__global__ void wild_before_counted_barrier(int *out, int *nowhere)
{
    if (threadIdx.x < 32) out[threadIdx.x] = *nowhere;
    asm volatile("bar.sync 1, 64;" ::: "memory");
    out[threadIdx.x] = 1;
}

__global__ void past_stack(int *out, int distance)
{
    volatile int own[64];
    for (int i = 0; i < 8; i++)
        own[i] = i;
    out[thread_id()] = own[thread_id() % 100 == 3 ? distance : threadIdx.x % 8];
}

__global__ void spin(volatile int *flag)
{
    while (*flag == 0) {
    }
}

__device__ int variable[32];
static __device__ int hidden[32];
__managed__ int managed[32];
__constant__ int constant[32];

struct table {
    int items[32];
};

__device__ __noinline__ int follow(const int *volatile pointer)
{
    return *pointer;
}

__global__ void variables(int *out, const __grid_constant__ table given)
{
    static __device__ int inner[32];
    const int digits[] = {3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3, 2, 3, 8, 4};
    int i = threadIdx.x;
    out[i] = variable[i] + hidden[i]++ + managed[i] + inner[i]++ + "warptrace"[i % 9] + digits[i % 20] +
             follow(constant + i) + follow(given.items + i);
}

__global__ void bump(int *out)
{
    out[thread_id()]++;
}

// Traps unless the lanes come together again after loops of different lengths.
__global__ void diverge(int *out)
{
    int sum = 0;
#pragma unroll 1
    for (int i = 0; i < threadIdx.x % 4; i++)
        sum += variable[i + sum];
    if (__activemask() != ~0U) __trap();
    out[thread_id()] = sum;
}

__global__ void number(int *out)
{
    out[thread_id()] = thread_id();
}

// No stride gives these addresses. One in `idle` lanes sits out.
__global__ void hop(int *cells, int spread, int idle)
{
    int i = thread_id();
    if (i % idle) cells[THREADS / 2 + i] = cells[i * i % 251 * spread];
}

// A warp's lanes lie close together, at about the reach of a step, and far apart.
static void lists()
{
    number<<<BLOCKS, BLOCK>>>(data);
    for (int spread : {1, 40, 500})
        for (int idle : {3, THREADS})
            hop<<<64, BLOCK>>>(data, spread, idle);
}

static void work_on_a_thread(bool is_pooled)
{
    for (int round = 0; round < 100; round++) {
        int *pointer;
        cudaStream_t stream;
        cudaStreamCreate(&stream);
        is_pooled ? cudaMallocAsync(&pointer, 128, stream) : cudaMalloc(&pointer, 4 << 20);
        fill<<<1, 32, 0, stream>>>(pointer, round);
        is_pooled ? cudaFreeAsync(pointer, stream) : cudaFree(pointer);
        if (round % 2) cudaStreamSynchronize(stream);
        cudaStreamDestroy(stream);
    }
}

static void many_threads()
{
    std::thread threads[8];
    for (int i = 0; i < 8; i++)
        threads[i] = std::thread(work_on_a_thread, i % 2);
    for (std::thread &thread : threads)
        thread.join();
}

static void every_memory()
{
    int *pointer;
    size_t pitch;
    variables<<<1, 32>>>(data, table{});
    cudaMallocPitch(&pointer, &pitch, 128, 3);
    fill<<<1, 32>>>(pointer, 1);
    cudaFree(pointer);
    cudaMallocManaged(&pointer, 128);
    fill<<<1, 32>>>(pointer, 2);
    cudaFree(pointer);
    cudaMallocHost(&pointer, 128);
    fill<<<1, 32>>>(pointer, 3);
    cudaDeviceSynchronize();
    cudaFreeHost(pointer);
    static int registered[32];
    cudaHostRegister(registered, sizeof registered, 0);
    fill<<<1, 32>>>(registered, 4);
    cudaDeviceSynchronize();
    cudaHostUnregister(registered);
    cudaMallocAsync(&pointer, 128, cudaStreamPerThread);
    fill<<<1, 32, 0, cudaStreamPerThread>>>(pointer, 5);
    cudaFreeAsync(pointer, cudaStreamPerThread);

    const size_t page = 2 << 20;
    CUmemAllocationProp properties = {};
    properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
    properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    CUmemAccessDesc access = {properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    CUdeviceptr range;
    cuMemAddressReserve(&range, 2 * page, 0, 0, 0);
    for (int i = 0; i < 2; i++) {
        CUmemGenericAllocationHandle handle;
        cuMemCreate(&handle, page, &properties, 0);
        cuMemMap(range + i * page, page, 0, handle, 0);
        cuMemRelease(handle);
    }
    cuMemSetAccess(range, 2 * page, &access, 1);
    fill<<<1, 32>>>((int *)(range + page) - 16, 6);
    cudaDeviceSynchronize();
    cuMemUnmap(range, 2 * page);
}

template <typename Work>
static cudaGraph_t capture(cudaStream_t stream, Work work)
{
    cudaGraph_t graph;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    work();
    cudaStreamEndCapture(stream, &graph);
    return graph;
}

static void same_kernel_twice()
{
    cudaStream_t stream;
    cudaGraphExec_t instance;
    cudaStreamCreate(&stream);
    cudaGraph_t graph = capture(stream, [&] {
        fill<<<64, BLOCK, 0, stream>>>(data, 1);
        fill<<<32, BLOCK, 0, stream>>>(data, 2);
    });
    cudaGraphInstantiate(&instance, graph);
    cudaGraphDestroy(graph);
    for (int i = 0; i < 3; i++)
        cudaGraphLaunch(instance, stream);
}

// The launches' values are 1 2, 3 2, 4 5.
static void changed_graph()
{
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    cudaGraphNode_t first, second;
    auto build = [&](int outer, int inner) {
        cudaGraph_t child = capture(stream, [&] { fill<<<1, 32, 0, stream>>>(data, inner); });
        cudaGraph_t graph = capture(stream, [&] { fill<<<1, 32, 0, stream>>>(data, outer); });
        size_t count = 1;
        cudaGraphGetNodes(graph, &first, &count);
        cudaGraphAddChildGraphNode(&second, graph, &first, 1, child);
        return graph;
    };
    cudaGraphExec_t instance;
    cudaGraphInstantiate(&instance, build(1, 2));
    cudaGraphLaunch(instance, stream);
    int value = 3;
    void *arguments[] = {&data, &value};
    cudaKernelNodeParams parameters = {(void *)fill, 1, 32, 0, arguments};
    cudaGraphExecKernelNodeSetParams(instance, first, &parameters);
    cudaGraphLaunch(instance, stream);
    cudaGraphExecUpdateResultInfo result;
    cudaGraphExecUpdate(instance, build(4, 5), &result);
    cudaGraphLaunch(instance, stream);
}

// Twelve launches of one shape in a forest, each with a value and a place of its own.
static void wide_graph()
{
    const int parents[] = {-1, -1, 0, 1, 0, -1, 3, 2, 0, 5, 4, 1};
    cudaGraph_t graph;
    cudaGraphNode_t nodes[12];
    cudaGraphCreate(&graph, 0);
    for (int i = 0; i < 12; i++) {
        int *place = data + 32 * i;
        void *arguments[] = {&place, &i};
        cudaKernelNodeParams parameters = {(void *)fill, 1, 32, 0, arguments};
        cudaGraphAddKernelNode(nodes + i, graph, nodes + max(parents[i], 0), parents[i] >= 0, &parameters);
    }
    cudaGraphExec_t instance;
    cudaGraphInstantiate(&instance, graph);
    cudaGraphDestroy(graph);
    cudaGraphLaunch(instance, 0);
}

static void reset()
{
    fill<<<1, 32>>>(data, 1);
    cudaDeviceSynchronize();
    cudaDeviceReset();
    cudaMalloc(&data, 128);
    fill<<<1, 32>>>(data, 2);
}

static void die(void (*how)())
{
    fill<<<BLOCKS, BLOCK>>>(data, 1);
    cudaDeviceSynchronize();
    how();
}

static const struct {
    const char *name;
    void (*run)();
} moments[] = {
    {"fill", [] { fill<<<BLOCKS, BLOCK>>>(data, 1); }},
    {"many",
     [] {
         for (int i = 0; i < 70000; i++)
             bump<<<1, 32>>>(data);
     }},
    {"diverge", [] { diverge<<<BLOCKS, BLOCK>>>(data); }},
    {"lists", lists},
    {"threads", many_threads},
    {"memory", every_memory},
    {"graph", same_kernel_twice},
    {"changed-graph", changed_graph},
    {"wide-graph", wide_graph},
    {"reset", reset},
    {"wild", [] { wild<<<BLOCKS, BLOCK>>>(data, nullptr); }},
    {"wild-flag", [] { wild_before_flag<<<2, 32>>>(data, nullptr); }},
    {"wild-barrier", [] { wild_before_counted_barrier<<<1, 64>>>(data, nullptr); }},
    {"above-stack", [] { past_stack<<<BLOCKS, BLOCK>>>(data, 100000); }},
    {"below-stack", [] { past_stack<<<BLOCKS, BLOCK>>>(data, -100000); }},
    {"hang", [] { spin<<<4, 64>>>(data); }},
    {"abort", [] { die(abort); }},
    {"_exit", [] { die([] { _exit(7); }); }},
    {"kill", [] { die([] { raise(SIGKILL); }); }},
};

int main(int argc, char **argv)
{
    for (const auto &moment : moments) {
        if (argc != 2 || strcmp(argv[1], moment.name) != 0) continue;
        cudaMalloc(&data, THREADS * sizeof *data);
        cudaMemset(data, 0, THREADS * sizeof *data);
        moment.run();
        cudaDeviceSynchronize();
        cudaError_t error = cudaGetLastError();
        puts(cudaGetErrorName(error));
        cudaFree(data);
        return error ? 2 : 0;
    }
    fputs("usage: subject MOMENT\n", stderr);
    return 64;
}
