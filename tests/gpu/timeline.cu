// The moments that tests/gpu/timeline records. Each argument names one.
#include <cassert>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cuda_runtime.h>
#include <nvtx3/nvToolsExt.h>
#include <thread>
#include <unistd.h>

namespace
{

constexpr int THREADS = 128;
constexpr size_t BYTES = 1 << 20;
constexpr long long MILLISECOND_NS = 1000000;
int *data;

template <int Name>
__global__ void mark(int *out)
{
    out[Name * THREADS + threadIdx.x] = Name;
}

__device__ long long now_ns()
{
    long long time;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
    return time;
}

__global__ void take(long long duration_ns)
{
    for (long long start = now_ns(); now_ns() - start < duration_ns;)
        __nanosleep(1000);
}

__global__ void tile(int *out)
{
    __shared__ int values[THREADS];
    values[threadIdx.x] = threadIdx.x;
    __syncthreads();
    out[blockIdx.x * THREADS + threadIdx.x] = values[THREADS - 1 - threadIdx.x];
}

__global__ void insist(int value)
{
    assert(value == 0);
}

void plain()
{
    static char pageable[BYTES];
    void *pinned, *ordered;
    cudaStream_t side;
    cudaEvent_t done;
    cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking);
    cudaEventCreate(&done);
    cudaMallocHost(&pinned, BYTES);
    nvtxRangePushA("load");
    cudaMemcpy(data, pageable, BYTES, cudaMemcpyHostToDevice);
    cudaMemset(data, 0, BYTES / 2);
    tile<<<264, THREADS, 2048>>>(data);
    nvtxRangePop();
    nvtxRangePushA("step");
    take<<<1, 1>>>(20 * MILLISECOND_NS);
    take<<<1, 1, 0, side>>>(5 * MILLISECOND_NS);
    cudaEventRecord(done);
    cudaStreamWaitEvent(side, done);
    cudaMallocAsync(&ordered, BYTES, side);
    cudaMemcpyAsync(ordered, data, BYTES / 4, cudaMemcpyDefault, side);
    cudaMemcpy2DAsync(pinned, 256, ordered, 512, 128, 64, cudaMemcpyDeviceToHost, side);
    cudaFreeAsync(ordered, side);
    mark<0><<<1, THREADS, 0, side>>>(data);
    cudaStreamSynchronize(side);
    nvtxRangePop();
    cudaFreeHost(pinned);
}

template <int Name>
cudaGraphNode_t add(cudaGraph_t graph)
{
    void *arguments[] = {&data};
    cudaKernelNodeParams kernel = {(void *)mark<Name>, dim3(1), dim3(THREADS), 0, arguments, nullptr};
    cudaGraphNode_t node;
    cudaGraphAddKernelNode(&node, graph, nullptr, 0, &kernel);
    return node;
}

void follow(cudaGraph_t graph, cudaGraphNode_t from, cudaGraphNode_t to)
{
    cudaGraphAddDependencies(graph, &from, &to, nullptr, 1);
}

// Its nodes are made in another order than they run in.
void built_graph()
{
    cudaGraph_t graph, child;
    cudaGraphCreate(&graph, 0);
    cudaGraphCreate(&child, 0);
    cudaGraphNode_t inner_last = add<11>(child), inner_first = add<10>(child), nested;
    follow(child, inner_first, inner_last);
    cudaGraphNode_t last = add<15>(graph), left = add<13>(graph), right = add<14>(graph),
                    first = add<12>(graph);
    cudaGraphAddChildGraphNode(&nested, graph, &right, 1, child);
    follow(graph, first, left);
    follow(graph, first, right);
    follow(graph, left, last);
    follow(graph, nested, last);
    cudaGraphExec_t instance;
    cudaGraphInstantiate(&instance, graph);
    cudaGraphLaunch(instance, nullptr);
    cudaGraphNodeSetEnabled(instance, left, 0);
    cudaGraphLaunch(instance, nullptr);
    mark<16><<<1, THREADS>>>(data);
}

void graphs()
{
    cudaStream_t main, side;
    cudaEvent_t forked, joined;
    cudaStreamCreate(&main);
    cudaStreamCreate(&side);
    cudaEventCreate(&forked);
    cudaEventCreate(&joined);
    mark<0><<<1, THREADS, 0, main>>>(data);
    cudaStreamBeginCapture(main, cudaStreamCaptureModeGlobal);
    cudaMemsetAsync(data, 0, 4096, main);
    mark<1><<<1, THREADS, 0, main>>>(data);
    cudaEventRecord(forked, main);
    cudaStreamWaitEvent(side, forked);
    mark<2><<<1, THREADS, 0, side>>>(data);
    mark<3><<<1, THREADS, 0, main>>>(data);
    mark<4><<<1, THREADS, 0, side>>>(data);
    mark<5><<<1, THREADS, 0, main>>>(data);
    cudaEventRecord(joined, side);
    cudaStreamWaitEvent(main, joined);
    cudaMemcpyAsync(data + 8192, data, 2048, cudaMemcpyDeviceToDevice, main);
    mark<6><<<1, THREADS, 0, main>>>(data);
    cudaGraph_t graph;
    cudaGraphExec_t instance;
    cudaStreamEndCapture(main, &graph);
    cudaGraphInstantiate(&instance, graph);
    cudaGraphDestroy(graph);
    for (int i = 0; i < 2; i++) {
        cudaGraphLaunch(instance, main);
        mark<7><<<1, THREADS, 0, main>>>(data);
    }
    built_graph();
}

void refused()
{
    mark<0><<<1, THREADS>>>(data);
    mark<1><<<1, 4096>>>(data);
    cudaGetLastError();
    mark<2><<<1, THREADS>>>(data);
}

void fault()
{
    mark<0><<<1, THREADS>>>(data);
    usleep(300000); // after a fault CUPTI gives no more times, so a flush must come first
    mark<1><<<1, THREADS>>>(nullptr);
    if (cudaDeviceSynchronize()) abort();
}

void assertion()
{
    insist<<<1, 1>>>(1);
}

void hang()
{
    take<<<1, 1>>>(0); // loading a kernel would wait for the others
    for (int i = 1; i < 100; i++)
        mark<0><<<1, THREADS>>>(data);
    take<<<1, 1>>>(2000 * MILLISECOND_NS);
    mark<0><<<1, THREADS>>>(data);
    sleep(1);
    raise(SIGKILL);
}

void vanish()
{
    for (int i = 0; i < 100; i++)
        mark<0><<<1, THREADS>>>(data);
    cudaDeviceSynchronize();
    _exit(0);
}

void many()
{
    auto work = [] {
        for (int i = 0; i < 50000; i++)
            mark<0><<<1, THREADS, 0, cudaStreamPerThread>>>(data);
        cudaStreamSynchronize(cudaStreamPerThread);
    };
    std::thread other(work);
    work();
    other.join();
    usleep(200000); // longer than CUPTI keeps any times back
}

void reset()
{
    mark<0><<<1, THREADS>>>(data);
    cudaDeviceReset();
    cudaMalloc(&data, BYTES);
    mark<1><<<1, THREADS>>>(data);
}

} // namespace

int main(int argc, char **argv)
{
    const struct {
        const char *name;
        void (*run)();
    } moments[] = {{"plain", plain},   {"graphs", graphs},    {"refused", refused},
                   {"fault", fault},   {"assert", assertion}, {"hang", hang},
                   {"vanish", vanish}, {"many", many},        {"reset", reset}};
    cudaMalloc(&data, BYTES);
    for (int i = 1; i < argc; i++)
        for (const auto &moment : moments)
            if (strcmp(argv[i], moment.name) == 0) moment.run();
    cudaError_t status = cudaDeviceSynchronize();
    cudaFree(data);
    puts(cudaGetErrorName(status));
    return status != cudaSuccess;
}
