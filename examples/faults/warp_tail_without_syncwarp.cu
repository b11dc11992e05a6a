// kind: race-shared
// kernel: block_dot
// threads: 6400
// first: 0,0,0/0,0,0
// what: the last warp of a tree reduction relies on volatile and lockstep, with no __syncwarp
#include "../common.cuh"

constexpr int BLOCKS = 200, BLOCK = 256, N = BLOCKS * BLOCK;

// Each block leaves the dot product of its slice in partial[blockIdx.x].
template <bool Fixed>
__global__ void block_dot(const float *x, const float *y, float *partial)
{
    __shared__ float acc[BLOCK];
    const int t = threadIdx.x, i = blockIdx.x * BLOCK + t;
    acc[t] = x[i] * y[i];
    __syncthreads();
    for (int half = BLOCK / 2; half > 32; half >>= 1) {
        if (t < half) acc[t] += acc[t + half];
        __syncthreads();
    }
    if (t >= 32) return;

    // 64 values are left, and one warp folds them.
    volatile float *tail = acc;
    if (Fixed) {
        for (int half = 32; half > 0; half >>= 1) {
            const float sum = tail[t] + tail[t + half];
            __syncwarp();
            tail[t] = sum;
            __syncwarp();
        }
    } else {
        for (int half = 32; half > 0; half >>= 1) {
            tail[t] = tail[t] + tail[t + half]; // FAULT
        }
    }
    if (t == 0) partial[blockIdx.x] = tail[0];
}

int main(int argc, char **argv)
{
    const bool fixed = wants_fixed(argc, argv);
    std::vector<float> x(N), y(N), partial(BLOCKS);
    for (int i = 0; i < N; ++i) {
        x[i] = float(i % 19 - 7);
        y[i] = float(i % 11 + 1);
    }

    float *d_x, *d_y, *d_partial;
    CHECK(cudaMalloc(&d_x, N * sizeof(float)));
    CHECK(cudaMalloc(&d_y, N * sizeof(float)));
    CHECK(cudaMalloc(&d_partial, BLOCKS * sizeof(float)));
    CHECK(cudaMemcpy(d_x, x.data(), N * sizeof(float), cudaMemcpyHostToDevice));
    CHECK(cudaMemcpy(d_y, y.data(), N * sizeof(float), cudaMemcpyHostToDevice));

    if (fixed)
        block_dot<true><<<BLOCKS, BLOCK>>>(d_x, d_y, d_partial);
    else
        block_dot<false><<<BLOCKS, BLOCK>>>(d_x, d_y, d_partial);
    CHECK(cudaGetLastError());
    CHECK(cudaMemcpy(partial.data(), d_partial, BLOCKS * sizeof(float), cudaMemcpyDeviceToHost));
    CHECK(cudaFree(d_x));
    CHECK(cudaFree(d_y));
    CHECK(cudaFree(d_partial));

    double got = 0.0, want = 0.0;
    for (float p : partial)
        got += p;
    for (int i = 0; i < N; ++i)
        want += x[i] * y[i];
    printf("dot product %.0f, expected %.0f\n", got, want);
    return got == want ? 0 : 1;
}
