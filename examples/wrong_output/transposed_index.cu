// kind: none
// kernel: add_bias
// threads: -
// first: -
// what: the bias is read as [column][row], which stays in bounds and is right only on the diagonal
// usage: transposed_index [fixed] [REFERENCE.npy]
#include "reference.cuh"

constexpr int HEADS = 8, SIDE = 16, CELLS = SIDE * SIDE, N = HEADS * CELLS;

// Scales each head's square of attention scores and adds the position bias that all heads share.
template <bool Fixed>
__global__ void add_bias(float *out, const float *scores, const float *bias, float scale)
{
    const int row = threadIdx.y, column = threadIdx.x;
    const int i = blockIdx.x * CELLS + row * SIDE + column;
    const float score = scores[i];
    const float shift = bias[Fixed ? row * SIDE + column : column * SIDE + row]; // FAULT
    out[i] = score * scale + shift;
}

int main(int argc, char **argv)
{
    const float scale = 0.5f;
    const auto scores = small_numbers<float>(N);
    const auto bias = tabulate<float>(CELLS, [](int cell) { return 0.25f * cell; });
    const auto reference = tabulate<float>(N, [&](int i) { return scores[i] * scale + bias[i % CELLS]; });
    if (const char *path = reference_path(argc, argv)) save_npy(path, reference, "(8, 16, 16)");

    float *d_out, *d_scores, *d_bias;
    CHECK(cudaMalloc(&d_out, N * sizeof(float)));
    CHECK(cudaMalloc(&d_scores, N * sizeof(float)));
    CHECK(cudaMalloc(&d_bias, CELLS * sizeof(float)));
    CHECK(cudaMemcpy(d_scores, scores.data(), N * sizeof(float), cudaMemcpyHostToDevice));
    CHECK(cudaMemcpy(d_bias, bias.data(), CELLS * sizeof(float), cudaMemcpyHostToDevice));

    const auto kernel = wants_fixed(argc, argv) ? add_bias<true> : add_bias<false>;
    kernel<<<HEADS, dim3(SIDE, SIDE)>>>(d_out, d_scores, d_bias, scale);
    CHECK(cudaGetLastError());

    std::vector<float> out(N);
    CHECK(cudaMemcpy(out.data(), d_out, N * sizeof(float), cudaMemcpyDeviceToHost));
    for (float *buffer : {d_out, d_scores, d_bias})
        CHECK(cudaFree(buffer));
    return verdict(out, [&](int i) { return reference[i]; });
}
