// kind: barrier-divergence
// kernel: smooth_twice
// threads: 256
// first: 11,0,0/0,0,0
// what: a __syncthreads stands inside the bounds guard, so the last block's idle warps go to the next one
#include "../common.cuh"

constexpr int BLOCK = 256, BLOCKS = 12, N = (BLOCKS - 1) * BLOCK + 96;

// Adds each sample's right neighbour to it, twice over. Samples past a block or the signal count as zero.
template <bool Fixed>
__global__ void smooth_twice(int *out, const int *in, int n)
{
    __shared__ int raw[BLOCK + 1], once[BLOCK + 1];
    const int t = threadIdx.x, i = blockIdx.x * BLOCK + t;
    raw[t] = i < n ? in[i] : 0;
    once[t] = 0;
    if (t == 0) raw[BLOCK] = once[BLOCK] = 0;
    if (Fixed) __syncthreads();
    if (i < n) {
        if (!Fixed) __syncthreads(); // FAULT
        once[t] = raw[t] + raw[t + 1];
    }
    __syncthreads(); // FAULT
    if (i < n) out[i] = once[t] + once[t + 1];
}

int main(int argc, char **argv)
{
    const auto in = small_numbers<int>(N);
    DeviceArray<int> d_in(in), d_out(N);
    const auto kernel = wants_fixed(argc, argv) ? smooth_twice<true> : smooth_twice<false>;
    kernel<<<BLOCKS, BLOCK>>>(d_out.data, d_in.data, N);
    return verdict(d_out.download(), [&](int i) {
        const auto ahead = [&](int step) {
            return i % BLOCK + step < BLOCK && i + step < N ? in[i + step] : 0;
        };
        return ahead(0) + 2 * ahead(1) + ahead(2);
    });
}
