// What the example programs share: the `fixed` argument, error checks, device arrays and the exit status.
#pragma once

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cuda_runtime.h>
#include <vector>

constexpr int EXIT_RIGHT = 0, EXIT_WRONG = 1, EXIT_ERROR = 2;

#define CHECK(call) require_success(call, __FILE__, __LINE__)

inline void require_success(cudaError_t status, const char *file, int line)
{
    if (status == cudaSuccess) return;
    fprintf(stderr, "%s:%d: %s\n", file, line, cudaGetErrorString(status));
    exit(EXIT_ERROR);
}

// For the status of any other API.
inline void require(bool succeeded, const char *what)
{
    if (succeeded) return;
    fprintf(stderr, "%s failed\n", what);
    exit(EXIT_ERROR);
}

inline bool wants_fixed(int argc, char **argv)
{
    return argc > 1 && strcmp(argv[1], "fixed") == 0;
}

// Turns an index into repeatable noise.
__host__ __device__ inline unsigned scramble(unsigned x)
{
    x *= 2654435761u;
    x = (x ^ (x >> 15)) * 2246822519u;
    return x ^ (x >> 13);
}

// The vector {element(0), ..., element(count - 1)}.
template <typename T, typename Function>
std::vector<T> tabulate(int count, Function element)
{
    std::vector<T> result(count);
    for (int i = 0; i < count; ++i)
        result[i] = element(i);
    return result;
}

// Whole numbers below 100, whose sums are exact in any order, also as floats.
template <typename T>
std::vector<T> small_numbers(int count, unsigned seed = 1)
{
    return tabulate<T>(count, [=](int i) { return T(scramble(seed * 1000003u + i) % 100); });
}

// Owns device memory, which starts uninitialised or as a copy of a host vector.
template <typename T>
struct DeviceArray {
    T *data = nullptr;
    const size_t count;

    explicit DeviceArray(size_t elements) : count(elements) { CHECK(cudaMalloc(&data, bytes())); }
    explicit DeviceArray(const std::vector<T> &host) : DeviceArray(host.size())
    {
        CHECK(cudaMemcpy(data, host.data(), bytes(), cudaMemcpyHostToDevice));
    }
    DeviceArray(const DeviceArray &) = delete;
    ~DeviceArray() { CHECK(cudaFree(data)); }

    size_t bytes() const { return count * sizeof(T); }
    void zero() { CHECK(cudaMemset(data, 0, bytes())); }

    // Waits for the default stream only.
    std::vector<T> download() const
    {
        std::vector<T> host(count);
        CHECK(cudaGetLastError());
        CHECK(cudaMemcpy(host.data(), data, bytes(), cudaMemcpyDeviceToHost));
        return host;
    }
};

// A stream that is not ordered with the default stream.
struct Stream {
    cudaStream_t handle;

    Stream() { CHECK(cudaStreamCreateWithFlags(&handle, cudaStreamNonBlocking)); }
    Stream(const Stream &) = delete;
    ~Stream() { CHECK(cudaStreamDestroy(handle)); }
    operator cudaStream_t() const { return handle; }

    // Puts this stream's later work after all that `other` has been given so far.
    void wait_for(const Stream &other)
    {
        cudaEvent_t reached;
        CHECK(cudaEventCreateWithFlags(&reached, cudaEventDisableTiming));
        CHECK(cudaEventRecord(reached, other));
        CHECK(cudaStreamWaitEvent(handle, reached, 0));
        CHECK(cudaEventDestroy(reached));
    }
};

// Compares a result with `expected(index)`, prints the outcome and returns the exit status.
template <typename T, typename Function>
int verdict(const std::vector<T> &result, Function expected)
{
    int wrong = 0;
    for (int i = 0; i < int(result.size()); ++i)
        wrong += !(result[i] == T(expected(i)));
    printf("%d of %zu results wrong\n", wrong, result.size());
    return wrong ? EXIT_WRONG : EXIT_RIGHT;
}
