// What tests/gpu/failures records: failures MOMENT [NUMBER]. Prints the name of CUDA's last error, and exits
// 0 or 2 by it.
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <thread>
#include <unistd.h>
#include <vector>

constexpr int BLOCK = 256, BLOCKS = 256, THREADS = BLOCK * BLOCKS;

static int *data;
static long number;

__global__ void scatter(int *out, int value)
{
    out[(blockIdx.x * blockDim.x + threadIdx.x) * 40503U % THREADS] = value;
}

__global__ void mark(int *out, int value)
{
    out[threadIdx.x] = value;
}

__global__ void add_one(int *out)
{
    out[threadIdx.x]++;
}

__global__ void persist(volatile int *out)
{
    for (unsigned round = 0;; round++) {
        out[round % BLOCKS * BLOCK + threadIdx.x] = round;
        __nanosleep(100000);
    }
}

// Only the threads from 2^32 on store.
__global__ void far_threads(int *out)
{
    uint64_t gid = (uint64_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (gid >> 32) out[(uint32_t)gid] = 1;
}

__global__ void wild_under_lock(int *lock, volatile int *total, int *nowhere)
{
    if (threadIdx.x != 0) return;
    while (atomicCAS(lock, 0, 1) != 0) {
    }
    __threadfence();
    int before = *total;
    *total = before + (before == 3 ? *nowhere : 1);
    __threadfence();
    atomicExch(lock, 0);
}

// Says on stderr when each launch is over. It stops at the end of its input, if it is given no number.
static void steady()
{
    static volatile bool is_over;
    if (!number) std::thread([] { is_over = getchar(); }).detach();
    for (long i = 0; number ? i < number : !is_over; i++) {
        scatter<<<BLOCKS, BLOCK>>>(data, i);
        if (cudaDeviceSynchronize() == cudaSuccess) fputs("launch over\n", stderr);
        usleep(number ? 0 : 20000);
    }
}

// SIGKILL comes so many microseconds from now.
static void doomed()
{
    sigevent event = {};
    event.sigev_notify = SIGEV_SIGNAL;
    event.sigev_signo = SIGKILL;
    itimerspec delay = {{}, {number / 1000000, number % 1000000 * 1000}};
    timer_t timer;
    timer_create(CLOCK_MONOTONIC, &event, &timer);
    timer_settime(timer, 0, &delay, nullptr);
    number = INT32_MAX;
    steady();
}

// Each of 16 threads makes so many launches on each of its 8 streams, all with values of their own.
static void crowd()
{
    constexpr int HOST_THREADS = 16, STREAMS = 8;
    std::vector<std::thread> threads;
    for (int thread = 0; thread < HOST_THREADS; thread++)
        threads.emplace_back([thread] {
            cudaStream_t streams[STREAMS];
            for (cudaStream_t &stream : streams)
                cudaStreamCreate(&stream);
            for (int i = 0; i < STREAMS * number; i++)
                mark<<<1, 32, 0, streams[i % STREAMS]>>>(data + (thread * STREAMS + i % STREAMS) * 32,
                                                         i * HOST_THREADS + thread);
        });
    for (std::thread &thread : threads)
        thread.join();
}

// The second buffer lies where the first did. It is half as long, and nothing has written it.
static void reuse()
{
    int *first, *second;
    cudaMalloc(&first, 128 * sizeof(int));
    mark<<<1, 128>>>(first, 1);
    cudaFree(first);
    cudaMalloc(&second, 64 * sizeof(int));
    if (first != second) puts("the address was not reused");
    add_one<<<1, 32>>>(second);
    mark<<<1, 128>>>(second, 2);
    cudaFree(second);
}

static void far_grid()
{
    int *out;
    cudaMalloc(&out, 2000 * sizeof(int));
    far_threads<<<(1 << 22) + 2, 1024>>>(out);
    cudaFree(out);
}

static const struct {
    const char *name;
    void (*run)();
} moments[] = {
    {"steady", steady},
    {"doomed-early", doomed},
    {"doomed", [] { mark<<<1, 1>>>(data, 0), cudaDeviceSynchronize(), doomed(); }},
    {"crowd", crowd},
    {"reuse", reuse},
    {"far", far_grid},
    {"persist", [] { persist<<<1, 32>>>(data); }},
    {"lock", [] { wild_under_lock<<<16, 32>>>(data, data + 1, nullptr); }},
};

int main(int argc, char **argv)
{
    number = argc > 2 ? atol(argv[2]) : 0;
    for (const auto &moment : moments) {
        if (argc < 2 || strcmp(argv[1], moment.name) != 0) continue;
        cudaMalloc(&data, THREADS * sizeof *data);
        cudaMemset(data, 0, THREADS * sizeof *data);
        moment.run();
        cudaError_t error = cudaDeviceSynchronize();
        puts(cudaGetErrorName(error));
        return error ? 2 : 0;
    }
    fputs("usage: failures MOMENT [NUMBER]\n", stderr);
    return 64;
}
