// kind: use-after-free
// kernel: linearize
// threads: 651
// first: 1,0,0/7,0,0
// what: the functor keeps the pointer of a temporary device array that is freed before the launch
#include "../common.cuh"

constexpr int kLevels = 4096, kKnee = 4032;

// The sensor is linear below the knee; above it a scratch table gives the true value.
struct Response {
    const int *table;
    __device__ int operator()(int raw) const
    {
        if (raw < kKnee) return raw;
        return table[raw - kKnee]; // FAULT
    }
};

__global__ void linearize(int *readings, Response response, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) readings[i] = response(readings[i]);
}

static void run(int *readings, Response response, int n)
{
    linearize<<<(n + 127) / 128, 128>>>(readings, response, n);
    CHECK(cudaGetLastError());
    CHECK(cudaDeviceSynchronize());
}

int main(int argc, char **argv)
{
    const bool fixed = wants_fixed(argc, argv);
    const int n = 40000;

    std::vector<int> raw(n), result(n), table(kLevels - kKnee);
    for (int i = 0; i < n; ++i)
        raw[i] = scramble(i + 1) % kLevels;
    for (int k = 0; k < kLevels - kKnee; ++k)
        table[k] = kKnee + k + k * k;

    DeviceArray<int> readings(raw);
    if (fixed) {
        DeviceArray<int> scratch(table);
        run(readings.data, Response{scratch.data}, n);
    } else {
        Response response{DeviceArray<int>(table).data};
        run(readings.data, response, n);
    }
    CHECK(cudaMemcpy(result.data(), readings.data, n * sizeof(int), cudaMemcpyDeviceToHost));

    int wrong = 0;
    for (int i = 0; i < n; ++i)
        wrong += result[i] != (raw[i] < kKnee ? raw[i] : table[raw[i] - kKnee]);
    printf("%d of %d readings wrong\n", wrong, n);
    return wrong != 0;
}
