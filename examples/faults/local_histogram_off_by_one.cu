// kind: oob-local
// kernel: most_common_level
// threads: 42
// first: 0,0,0/41,0,0
// what: a sample of exactly 1.0 maps to bin 16 of a thread's own 16 counters
#include "../common.cuh"

constexpr int ROWS = 4096, SAMPLES = 6, LEVELS = 16, BLOCK = 128;

// One thread to a row. The counters are indexed by data, so they live in local memory.
template <bool Fixed>
__global__ void most_common_level(int *mode, const float *samples)
{
    const int row = blockIdx.x * blockDim.x + threadIdx.x;
    int counts[LEVELS] = {};
    for (int k = 0; k < SAMPLES; ++k) {
        const int level = int(samples[k * ROWS + row] * LEVELS);
        counts[Fixed ? min(level, LEVELS - 1) : level] += 1; // FAULT
    }
    int best = 0, best_count = 0;
    for (int level = 0; level < LEVELS; ++level)
        if (counts[level] > best_count) best = level, best_count = counts[level];
    mode[row] = best;
}

static bool saturated(int row)
{
    return row % 97 == 41;
}

int main(int argc, char **argv)
{
    const auto samples = tabulate<float>(SAMPLES * ROWS, [](int i) {
        const int row = i % ROWS;
        return saturated(row) ? 1.0f : (row % LEVELS + 0.5f) / LEVELS;
    });
    DeviceArray<float> d_samples(samples);
    DeviceArray<int> d_mode(ROWS);
    const auto kernel = wants_fixed(argc, argv) ? most_common_level<true> : most_common_level<false>;
    kernel<<<ROWS / BLOCK, BLOCK>>>(d_mode.data, d_samples.data);
    return verdict(d_mode.download(), [](int row) { return saturated(row) ? LEVELS - 1 : row % LEVELS; });
}
