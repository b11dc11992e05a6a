// kind: nan-inf
// kernel: softmax_rows
// threads: 63
// first: 5,0,0/35,0,0
// what: expf is taken without subtracting the row maximum, so large scores give inf / inf
#include <algorithm>

#include "../common.cuh"

constexpr int ROWS = 2048, KEYS = 128, DIM = 32, PER_LANE = KEYS / 32;

// One warp turns one row of scores into probabilities.
__global__ void softmax_rows(const float *scores, float *probs, bool shift_by_max)
{
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    float v[PER_LANE], shift = 0.0f, sum = 0.0f;
    for (int j = 0; j < PER_LANE; j++)
        v[j] = scores[row * KEYS + j * 32 + lane];
    if (shift_by_max) {
        shift = v[0];
        for (int j = 1; j < PER_LANE; j++)
            shift = fmaxf(shift, v[j]);
        for (int d = 16; d > 0; d /= 2)
            shift = fmaxf(shift, __shfl_xor_sync(~0u, shift, d));
    }
    for (int j = 0; j < PER_LANE; j++) {
        v[j] = expf(v[j] - shift);
        sum += v[j];
    }
    for (int d = 16; d > 0; d /= 2)
        sum += __shfl_xor_sync(~0u, sum, d);
    for (int j = 0; j < PER_LANE; j++)
        probs[row * KEYS + j * 32 + lane] = v[j] / sum; // FAULT
}

__global__ void mix_values(const float *probs, const float *values, float *mixed)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x, row = i / DIM, d = i % DIM;
    float acc = 0.0f;
    for (int k = 0; k < KEYS; k++)
        acc += probs[row * KEYS + k] * values[k * DIM + d];
    mixed[i] = acc;
}

// Averages each row with the three rows before it, wrapping around at the start.
__global__ void smooth_rows(const float *mixed, float *out)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x, row = i / DIM, d = i % DIM;
    float acc = 0.0f;
    for (int back = 0; back < 4; back++)
        acc += mixed[(row + ROWS - back) % ROWS * DIM + d];
    out[i] = 0.25f * acc;
}

int main(int argc, char **argv)
{
    const bool fixed = wants_fixed(argc, argv);
    unsigned seed = 1;
    auto uniform = [&] {
        seed = seed * 1664525u + 1013904223u;
        return (seed >> 8) / 8388608.0f - 1.0f;
    };
    std::vector<float> scores(ROWS * KEYS), values(KEYS * DIM), out(ROWS * DIM);
    for (float &s : scores)
        s = 6.0f * uniform();
    for (float &v : values)
        v = uniform();
    // A few queries match three of the keys very strongly.
    for (int row = 41; row < ROWS; row += 97)
        for (int hit = 0; hit < 3; hit++)
            scores[row * KEYS + (row + 13 * hit) % KEYS] += 120.0f;

    float *d_scores, *d_probs, *d_values, *d_mixed, *d_out;
    CHECK(cudaMalloc(&d_scores, scores.size() * sizeof(float)));
    CHECK(cudaMalloc(&d_probs, scores.size() * sizeof(float)));
    CHECK(cudaMalloc(&d_values, values.size() * sizeof(float)));
    CHECK(cudaMalloc(&d_mixed, out.size() * sizeof(float)));
    CHECK(cudaMalloc(&d_out, out.size() * sizeof(float)));
    CHECK(cudaMemcpy(d_scores, scores.data(), scores.size() * sizeof(float), cudaMemcpyHostToDevice));
    CHECK(cudaMemcpy(d_values, values.data(), values.size() * sizeof(float), cudaMemcpyHostToDevice));
    softmax_rows<<<ROWS * 32 / 256, 256>>>(d_scores, d_probs, fixed);
    mix_values<<<ROWS * DIM / 256, 256>>>(d_probs, d_values, d_mixed);
    smooth_rows<<<ROWS * DIM / 256, 256>>>(d_mixed, d_out);
    CHECK(cudaGetLastError());
    CHECK(cudaMemcpy(out.data(), d_out, out.size() * sizeof(float), cudaMemcpyDeviceToHost));
    for (float *p : {d_scores, d_probs, d_values, d_mixed, d_out})
        CHECK(cudaFree(p));

    std::vector<double> want(ROWS * DIM, 0.0);
    for (int row = 0; row < ROWS; row++) {
        const float *s = &scores[row * KEYS];
        double top = *std::max_element(s, s + KEYS), sum = 0.0;
        for (int k = 0; k < KEYS; k++)
            sum += exp(s[k] - top);
        for (int k = 0; k < KEYS; k++) {
            double p = 0.25 * exp(s[k] - top) / sum;
            for (int ahead = 0; ahead < 4; ahead++)
                for (int d = 0; d < DIM; d++)
                    want[(row + ahead) % ROWS * DIM + d] += p * values[k * DIM + d];
        }
    }
    int wrong = 0;
    for (int i = 0; i < ROWS * DIM; i++)
        wrong += !(fabs(out[i] - want[i]) <= 1e-4);
    printf("%d of %d outputs wrong\n", wrong, ROWS * DIM);
    return wrong ? 1 : 0;
}
