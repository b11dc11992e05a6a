// filters SCENE: correct programs in which two kernels of one module, `wanted` and `other`, take turns.
#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <thread>
#include <vector>

#define CHECK(call)                                                                                          \
    do {                                                                                                     \
        if (cudaError_t error = (call)) {                                                                    \
            fprintf(stderr, "%s: %s\n", #call, cudaGetErrorString(error));                                   \
            exit(2);                                                                                         \
        }                                                                                                    \
    } while (0)

constexpr int BLOCKS = 2048, THREADS = 256, COUNT = BLOCKS * THREADS, TURNS = 10;

namespace steps
{
template <int AMOUNT>
__global__ void wanted(int *cells)
{
    cells[blockIdx.x * blockDim.x + threadIdx.x] += AMOUNT;
}
} // namespace steps

__global__ void other(int *cells)
{
    cells[blockIdx.x * blockDim.x + threadIdx.x] += 100;
}

__global__ void waits(int *flag, int value)
{
    while (atomicAdd(flag, 0) < value)
        continue;
}

__global__ void releases(int *flag, int value)
{
    atomicExch(flag, value);
}

struct Work {
    int *cells;
    cudaStream_t stream;

    Work()
    {
        CHECK(cudaMalloc(&cells, COUNT * sizeof *cells));
        CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
        CHECK(cudaMemsetAsync(cells, 0, COUNT * sizeof *cells, stream));
    }

    void turn()
    {
        other<<<BLOCKS, THREADS, 0, stream>>>(cells);
        steps::wanted<1><<<BLOCKS, THREADS, 0, stream>>>(cells);
    }

    bool finish(int turns)
    {
        std::vector<int> result(COUNT);
        CHECK(cudaMemcpyAsync(result.data(), cells, COUNT * sizeof *cells, cudaMemcpyDeviceToHost, stream));
        CHECK(cudaStreamSynchronize(stream));
        CHECK(cudaFree(cells));
        return std::count(result.begin(), result.end(), 101 * turns) == COUNT;
    }
};

// Nothing waits, so each module is patched and unpatched while its kernels are queued.
static bool queue()
{
    Work work;
    for (int i = 0; i < TURNS; i++)
        work.turn();
    return work.finish(TURNS);
}

static bool graph()
{
    Work work;
    cudaGraph_t graph;
    cudaGraphExec_t instance;
    work.turn();
    CHECK(cudaStreamBeginCapture(work.stream, cudaStreamCaptureModeGlobal));
    work.turn();
    work.turn();
    CHECK(cudaStreamEndCapture(work.stream, &graph));
    CHECK(cudaGraphInstantiate(&instance, graph));
    for (int i = 0; i < TURNS / 2; i++) {
        CHECK(cudaGraphLaunch(instance, work.stream));
        work.turn();
    }
    return work.finish(1 + TURNS / 2 * 3);
}

static bool threads()
{
    bool is_right = false;
    std::thread second([&] { is_right = queue(); });
    bool is_first_right = queue();
    second.join();
    return is_right && is_first_right;
}

// One thread loads and unloads modules while the other's is patched and unpatched.
static bool loading()
{
    static const char module[] = ".version 8.0\n.target sm_75\n.address_size 64\n.entry idle() { ret; }";
    std::atomic<bool> is_over{false};
    std::thread loader([&] {
        while (!is_over) {
            cudaLibrary_t library;
            cudaKernel_t kernel;
            cudaFuncAttributes attributes;
            CHECK(cudaLibraryLoadData(&library, module, nullptr, nullptr, 0, nullptr, nullptr, 0));
            CHECK(cudaLibraryGetKernel(&kernel, library, "idle"));
            CHECK(cudaFuncGetAttributes(&attributes, (const void *)kernel));
            CHECK(cudaLibraryUnload(library));
        }
    });
    bool is_right = true;
    for (int round = 0; round < 5; round++)
        is_right &= queue();
    is_over = true;
    loader.join();
    return is_right;
}

// One kernel runs until the next does. The first round only loads them.
static bool handshake()
{
    Work first, second;
    CHECK(cudaDeviceSynchronize());
    for (int round = 0; round < 3; round++) {
        waits<<<1, 1, 0, first.stream>>>(first.cells, round);
        releases<<<1, 1, 0, second.stream>>>(first.cells, round);
        CHECK(cudaDeviceSynchronize());
    }
    return true;
}

// Takes a turn for each line that it reads.
static bool prompted()
{
    Work work;
    int turns = 0;
    for (char line[16]; fgets(line, sizeof line, stdin); fflush(stdout)) {
        work.turn();
        CHECK(cudaStreamSynchronize(work.stream));
        printf("turn %d\n", ++turns);
    }
    return work.finish(turns);
}

int main(int argc, char **argv)
{
    const struct {
        const char *name;
        bool (*run)();
    } scenes[] = {{"queue", queue},     {"graph", graph},         {"threads", threads},
                  {"loading", loading}, {"handshake", handshake}, {"prompted", prompted}};
    for (const auto &scene : scenes)
        if (argc == 2 && strcmp(argv[1], scene.name) == 0) return scene.run() ? 0 : 1;
    return 64;
}
