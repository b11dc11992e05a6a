// Processes and contexts: processes MOMENT. Exits 0 unless CUDA or a child fails. Built as a library, it
// gives processes.py its kernel.
#include <cuda.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

#include "../../examples/common.cuh"

constexpr int ELEMENTS = 100, EXCESS = 5;

static char *self;

__global__ void stamp(int *out, int value)
{
    out[threadIdx.x] = value;
}

// One launch, in which EXCESS threads overrun if it is faulty.
extern "C" void work(int value, bool is_faulty)
{
    DeviceArray<int> out(ELEMENTS);
    stamp<<<1, ELEMENTS + (is_faulty ? EXCESS : 0)>>>(out.data, value);
    require(out.download()[0] == value, "the kernel");
}

// Rank 1 is faulty, and starts only when rank 0 has had time to end.
static void work_as_rank()
{
    int rank = 0;
    for (const char *name : {"RANK", "OMPI_COMM_WORLD_RANK", "PMI_RANK", "SLURM_PROCID"})
        if (getenv(name)) rank = atoi(getenv(name));
    sleep(4 * rank);
    work(rank, rank == 1);
}

template <typename Work>
static void start_child(Work child)
{
    if (fork()) return;
    child();
    exit(EXIT_RIGHT);
}

static void await_children()
{
    for (int status; wait(&status) > 0;)
        require(status == 0, "a child");
}

static void become(const char *moment)
{
    execl(self, self, moment, nullptr);
    require(false, "exec");
}

static void fork_before_cuda()
{
    for (int i = 1; i <= 2; i++)
        start_child([=] { work(i, i == 1); });
    work(0, false);
    await_children();
}

template <typename Work>
static void fork_after_cuda(Work child)
{
    work(0, false);
    start_child(child);
    await_children();
    work(0, false);
}

static CUcontext new_context()
{
    CUcontext context;
    require(cuInit(0) == CUDA_SUCCESS && cuCtxCreate(&context, nullptr, 0, 0) == CUDA_SUCCESS, "cuCtxCreate");
    return context;
}

// Two threads have a context each, and a third outlasts them.
static void several_contexts()
{
    auto use_own_context = [](int value) {
        CUcontext context = new_context();
        for (int round = 0; round < 3; round++)
            work(value, value == 1 && round == 2);
        cuCtxDestroy(context);
    };
    work(0, false);
    std::thread first(use_own_context, 1), second(use_own_context, 2);
    first.join();
    second.join();
    work(0, false);
}

static void reset_twice()
{
    for (int round = 0; round < 3; round++) {
        if (round) CHECK(cudaDeviceReset());
        work(round, round == 1);
    }
}

__global__ void increment(int *data)
{
    data[threadIdx.x]++;
}

// The child reads and writes what the parent allocated and filled.
static void share_memory()
{
    int ends[2];
    cudaIpcMemHandle_t handle;
    require(pipe(ends) == 0, "pipe");
    start_child([&] {
        int *data;
        close(ends[1]);
        require(read(ends[0], &handle, sizeof handle) == sizeof handle, "read");
        CHECK(cudaIpcOpenMemHandle((void **)&data, handle, cudaIpcMemLazyEnablePeerAccess));
        increment<<<1, ELEMENTS>>>(data);
        stamp<<<1, ELEMENTS>>>(data + ELEMENTS, 7);
        CHECK(cudaDeviceSynchronize());
        CHECK(cudaIpcCloseMemHandle(data));
    });
    DeviceArray<int> shared(2 * ELEMENTS);
    stamp<<<1, ELEMENTS>>>(shared.data, 1);
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaIpcGetMemHandle(&handle, shared.data));
    require(write(ends[1], &handle, sizeof handle) == sizeof handle, "write");
    await_children();
    increment<<<1, 2 * ELEMENTS>>>(shared.data);
    std::vector<int> result = shared.download();
    require(result.front() == 3 && result.back() == 8, "sharing");
}

static const struct {
    const char *name;
    void (*run)();
} moments[] = {
    {"faulty", [] { work(1, true); }},
    {"rank", work_as_rank},
    {"fork", fork_before_cuda},
    {"fork-exec", [] { fork_after_cuda([] { become("faulty"); }); }},
    {"fork-_exit", [] { fork_after_cuda([] { _exit(EXIT_RIGHT); }); }},
    {"fork-exit", [] { fork_after_cuda([] {}); }},
    {"exec", [] { work(0, false), become("faulty"); }},
    {"contexts", several_contexts},
    {"reset", reset_twice},
    {"share", share_memory},
};

int main(int argc, char **argv)
{
    self = argv[0];
    for (const auto &moment : moments) {
        if (argc != 2 || strcmp(argv[1], moment.name) != 0) continue;
        moment.run();
        return EXIT_RIGHT;
    }
    fputs("usage: processes MOMENT\n", stderr);
    return 64;
}
