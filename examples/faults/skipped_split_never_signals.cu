// kind: hang
// kernel: ordered_split_sum
// threads: 5
// first: 3,13,0/0,0,0
// what: a block with an empty split returns without passing the turn on, so later splits spin for ever
#include <chrono>
#include <unistd.h>

#include "../common.cuh"

// 192 small blocks: all of them are resident at once.
constexpr int TILES = 24, SPLITS = 8, WIDTH = 128, MAX_ROWS = 6;

// The splits of a tile add to its output in a set order, which makes the sum
// reproducible. turn[tile] names the split that may go next.
template <bool Fixed>
__global__ void ordered_split_sum(const float *in, const int *rows, float *out, int *turn)
{
    const int split = blockIdx.x, tile = blockIdx.y, t = threadIdx.x;
    const int work = tile * SPLITS + split, count = rows[work];
    if (!Fixed && count == 0) return;

    float sum = 0.0f;
    for (int r = 0; r < count; ++r)
        sum += in[(work * MAX_ROWS + r) * WIDTH + t];

    if (t == 0) {
        const volatile int *now = turn + tile;
        while (*now != split) // FAULT
            __nanosleep(1000);
        __threadfence();
    }
    __syncthreads();
    out[tile * WIDTH + t] += sum;
    __threadfence();
    __syncthreads();
    if (t == 0) {
        __threadfence();
        atomicExch(turn + tile, split + 1);
    }
}

static void wait_or_give_up(cudaStream_t stream)
{
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(5);
    cudaError_t state;
    while ((state = cudaStreamQuery(stream)) == cudaErrorNotReady) {
        if (std::chrono::steady_clock::now() > deadline) {
            fprintf(stderr, "kernel still running after 5 s, giving up\n");
            _exit(1);
        }
        usleep(1000);
    }
    CHECK(state);
}

int main(int argc, char **argv)
{
    const bool fixed = wants_fixed(argc, argv);
    std::vector<float> in(TILES * SPLITS * MAX_ROWS * WIDTH), out(TILES * WIDTH), want(TILES * WIDTH);
    std::vector<int> rows(TILES * SPLITS);
    for (size_t i = 0; i < in.size(); ++i)
        in[i] = float(i % 29);
    for (size_t w = 0; w < rows.size(); ++w)
        rows[w] = 1 + int(w * 5 % MAX_ROWS);
    rows[13 * SPLITS + 2] = 0; // every row of this split is masked out

    float *d_in, *d_out;
    int *d_rows, *d_turn;
    CHECK(cudaMalloc(&d_in, in.size() * sizeof(float)));
    CHECK(cudaMalloc(&d_out, out.size() * sizeof(float)));
    CHECK(cudaMalloc(&d_rows, rows.size() * sizeof(int)));
    CHECK(cudaMalloc(&d_turn, TILES * sizeof(int)));
    CHECK(cudaMemcpy(d_in, in.data(), in.size() * sizeof(float), cudaMemcpyHostToDevice));
    CHECK(cudaMemcpy(d_rows, rows.data(), rows.size() * sizeof(int), cudaMemcpyHostToDevice));
    CHECK(cudaMemset(d_out, 0, out.size() * sizeof(float)));
    CHECK(cudaMemset(d_turn, 0, TILES * sizeof(int)));

    const dim3 grid(SPLITS, TILES);
    if (fixed)
        ordered_split_sum<true><<<grid, WIDTH>>>(d_in, d_rows, d_out, d_turn);
    else
        ordered_split_sum<false><<<grid, WIDTH>>>(d_in, d_rows, d_out, d_turn);
    CHECK(cudaGetLastError());
    wait_or_give_up(0);
    CHECK(cudaMemcpy(out.data(), d_out, out.size() * sizeof(float), cudaMemcpyDeviceToHost));
    CHECK(cudaFree(d_in));
    CHECK(cudaFree(d_out));
    CHECK(cudaFree(d_rows));
    CHECK(cudaFree(d_turn));

    for (int w = 0; w < TILES * SPLITS; ++w)
        for (int r = 0; r < rows[w]; ++r)
            for (int t = 0; t < WIDTH; ++t)
                want[w / SPLITS * WIDTH + t] += in[(w * MAX_ROWS + r) * WIDTH + t];
    puts(out == want ? "sums correct" : "sums wrong");
    return out == want ? 0 : 1;
}
