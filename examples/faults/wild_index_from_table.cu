// kind: oob-global
// kernel: gather_codes
// threads: 224
// first: 3,0,0/144,0,0
// what: masked rows keep the argmax sentinel INT_MAX, and the gather uses it as a codebook row
#include <climits>

#include "../common.cuh"

constexpr int kCodes = 8, kDim = 16;

// Picks the best code of each row. A row without a finite score gets `none`.
__global__ void best_code(int *choice, const float *scores, int rows, int none)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows) return;
    float best = -INFINITY;
    int index = none;
    for (int c = 0; c < kCodes; ++c) {
        float score = scores[row * kCodes + c];
        if (score > best) best = score, index = c;
    }
    choice[row] = index;
}

__global__ void gather_codes(float *out, const float *codebook, const int *choice, int rows)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= rows * kDim) return;
    size_t code = choice[i / kDim];
    float value = codebook[code * kDim + i % kDim]; // FAULT
    out[i] = value;
}

static bool masked(int row)
{
    return row % 293 == 57;
}

int main(int argc, char **argv)
{
    const bool fixed = wants_fixed(argc, argv);
    const int rows = 4096;

    std::vector<float> scores(rows * kCodes), codebook(kCodes * kDim), out(rows * kDim);
    for (int i = 0; i < kCodes * kDim; ++i)
        codebook[i] = 0.25f * i;
    for (int row = 0; row < rows; ++row)
        for (int c = 0; c < kCodes; ++c)
            scores[row * kCodes + c] = masked(row) ? -INFINITY : -fabsf(c - row % kCodes);

    float *d_scores, *d_codebook, *d_out;
    int *d_choice;
    CHECK(cudaMalloc(&d_scores, scores.size() * sizeof(float)));
    CHECK(cudaMalloc(&d_codebook, codebook.size() * sizeof(float)));
    CHECK(cudaMalloc(&d_out, out.size() * sizeof(float)));
    CHECK(cudaMalloc(&d_choice, rows * sizeof(int)));
    CHECK(cudaMemcpy(d_scores, scores.data(), scores.size() * sizeof(float), cudaMemcpyHostToDevice));
    CHECK(cudaMemcpy(d_codebook, codebook.data(), codebook.size() * sizeof(float), cudaMemcpyHostToDevice));

    // Masked rows are meant to fall back to code 0.
    best_code<<<rows / 256, 256>>>(d_choice, d_scores, rows, fixed ? 0 : INT_MAX);
    gather_codes<<<rows * kDim / 256, 256>>>(d_out, d_codebook, d_choice, rows);
    CHECK(cudaGetLastError());
    CHECK(cudaMemcpy(out.data(), d_out, out.size() * sizeof(float), cudaMemcpyDeviceToHost));
    CHECK(cudaFree(d_choice));
    CHECK(cudaFree(d_out));
    CHECK(cudaFree(d_codebook));
    CHECK(cudaFree(d_scores));

    int wrong = 0;
    for (int i = 0; i < rows * kDim; ++i) {
        int row = i / kDim, code = masked(row) ? 0 : row % kCodes;
        wrong += out[i] != codebook[code * kDim + i % kDim];
    }
    printf("%d of %d values wrong\n", wrong, rows * kDim);
    return wrong != 0;
}
