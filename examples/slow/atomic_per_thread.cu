// kind: atomic-contention
// kernel: add_up
// threads: -
// first: -
// what: every thread adds its own value to the one total, where each warp could add its sum
#include "../common.cuh"

constexpr int BLOCK = 256, N = 512 * BLOCK, WARP = 32;

template <bool Fixed>
__global__ void add_up(float *total, const float *in)
{
    float value = in[blockIdx.x * BLOCK + threadIdx.x];
    if (Fixed) {
        for (int distance = WARP / 2; distance > 0; distance /= 2)
            value += __shfl_down_sync(~0u, value, distance);
        if (threadIdx.x % WARP != 0) return;
    }
    atomicAdd(total, value); // FAULT
}

int main(int argc, char **argv)
{
    const auto in = small_numbers<float>(N);
    DeviceArray<float> d_in(in), d_total(1);
    d_total.zero();
    const auto kernel = wants_fixed(argc, argv) ? add_up<true> : add_up<false>;
    kernel<<<N / BLOCK, BLOCK>>>(d_total.data, d_in.data);
    float total = 0.0f;
    for (float value : in)
        total += value;
    return verdict(d_total.download(), [&](int) { return total; });
}
