// kind: uninit-shared
// kernel: window_sum
// threads: 512
// first: 3,0,0/224,0,0
// what: the last tile's slots past the end of the signal are never zeroed, yet the last windows read them
#include "../common.cuh"

constexpr int CHANNELS = 64, TILE = 256, RADIUS = 8;

// Sums the samples within RADIUS of each position. Samples outside the signal count as zero.
__global__ void window_sum(const float *in, float *out, int length, bool zero_tail)
{
    __shared__ float tile[TILE + 2 * RADIUS];
    const float *signal = in + blockIdx.y * length;
    int t = threadIdx.x, i = blockIdx.x * TILE + t;

    if (i < length)
        tile[RADIUS + t] = signal[i];
    else if (zero_tail)
        tile[RADIUS + t] = 0.0f;
    if (t < RADIUS) {
        int left = i - RADIUS, right = i + TILE;
        tile[t] = left >= 0 && left < length ? signal[left] : 0.0f;
        tile[RADIUS + TILE + t] = right < length ? signal[right] : 0.0f;
    }
    __syncthreads();

    if (i >= length) return;
    float sum = 0.0f;
    for (int k = 0; k <= 2 * RADIUS; k++)
        sum += tile[t + k]; // FAULT
    out[blockIdx.y * length + i] = sum;
}

static int count_wrong(const float *in, const float *out, int length)
{
    int wrong = 0;
    for (int c = 0; c < CHANNELS; c++)
        for (int i = 0; i < length; i++) {
            double want = 0.0;
            for (int k = i - RADIUS; k <= i + RADIUS; k++)
                if (k >= 0 && k < length) want += in[c * length + k];
            wrong += !(fabs(out[c * length + i] - want) <= 1e-3);
        }
    return wrong;
}

int main(int argc, char **argv)
{
    const bool fixed = wants_fixed(argc, argv);
    // Two recordings, stored one after the other. Only the first fills its tiles exactly.
    const int lengths[2] = {1024, 1000}, starts[2] = {0, CHANNELS * lengths[0]};
    const int total = CHANNELS * (lengths[0] + lengths[1]);
    std::vector<float> in(total), out(total);
    unsigned seed = 2;
    for (float &x : in) {
        seed = seed * 1664525u + 1013904223u;
        x = 1.0f + (seed >> 8) / 16777216.0f;
    }

    float *d_in, *d_out;
    CHECK(cudaMalloc(&d_in, total * sizeof(float)));
    CHECK(cudaMalloc(&d_out, total * sizeof(float)));
    CHECK(cudaMemcpy(d_in, in.data(), total * sizeof(float), cudaMemcpyHostToDevice));
    for (int r = 0; r < 2; r++) {
        dim3 grid((lengths[r] + TILE - 1) / TILE, CHANNELS);
        window_sum<<<grid, TILE>>>(d_in + starts[r], d_out + starts[r], lengths[r], fixed);
        CHECK(cudaGetLastError());
    }
    CHECK(cudaMemcpy(out.data(), d_out, total * sizeof(float), cudaMemcpyDeviceToHost));
    CHECK(cudaFree(d_in));
    CHECK(cudaFree(d_out));

    int wrong = 0;
    for (int r = 0; r < 2; r++)
        wrong += count_wrong(&in[starts[r]], &out[starts[r]], lengths[r]);
    printf("%d of %d sums wrong\n", wrong, total);
    return wrong ? 1 : 0;
}
