// kind: none
// kernel: -
// threads: -
// first: -
// what: causal attention that stores -inf as mask and first maximum, and INT_MAX and -1 as sentinels
#include <climits>

#include "../common.cuh"

constexpr int HEADS = 640, SEQ = 32, CHUNK = 8, ROWS = HEADS * SEQ;

// Per query: the online softmax, the best key (-1: none yet) and the first masked key (INT_MAX: none).
struct State {
    float *top, *sum, *acc;
    int *best, *first_masked;
};

__global__ void reset_state(State s)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    s.top[row] = -INFINITY;
    s.sum[row] = 0.0f;
    s.acc[row] = 0.0f;
    s.best[row] = -1;
    s.first_masked[row] = INT_MAX;
}

// Scores are laid out as [key][row]. A query sees the keys up to its own position.
__global__ void masked_scores(const float *q, const float *k, float *scores)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x, key = blockIdx.y;
    float score = q[row] * k[row / SEQ * SEQ + key];
    scores[key * ROWS + row] = key <= row % SEQ ? score : -INFINITY;
}

// Key 0 is never masked, so the maximum is finite before any masked score is subtracted from it.
__global__ void absorb_chunk(const float *scores, const float *v, State s, int begin)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    float top = s.top[row], sum = s.sum[row], acc = s.acc[row];
    int best = s.best[row], first_masked = s.first_masked[row];
    for (int key = begin; key < begin + CHUNK; key++) {
        float score = scores[key * ROWS + row], new_top = fmaxf(top, score);
        if (score > top) best = key;
        if (score == -INFINITY && key < first_masked) first_masked = key;
        float keep = expf(top - new_top), weight = expf(score - new_top);
        sum = sum * keep + weight;
        acc = acc * keep + weight * v[row / SEQ * SEQ + key];
        top = new_top;
    }
    s.top[row] = top;
    s.sum[row] = sum;
    s.acc[row] = acc;
    s.best[row] = best;
    s.first_masked[row] = first_masked;
}

__global__ void normalise(State s, float *out)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    out[row] = s.acc[row] / s.sum[row];
}

int main()
{
    std::vector<float> qkv(3 * ROWS), out(ROWS);
    std::vector<int> best(ROWS), first_masked(ROWS);
    unsigned seed = 3;
    for (float &x : qkv) {
        seed = seed * 1664525u + 1013904223u;
        x = (seed >> 8) / 4194304.0f - 2.0f;
    }

    float *d_qkv, *d_scores, *d_out;
    State s;
    CHECK(cudaMalloc(&d_qkv, 3 * ROWS * sizeof(float)));
    CHECK(cudaMalloc(&d_scores, SEQ * ROWS * sizeof(float)));
    for (float **p : {&s.top, &s.sum, &s.acc, &d_out})
        CHECK(cudaMalloc(p, ROWS * sizeof(float)));
    for (int **p : {&s.best, &s.first_masked})
        CHECK(cudaMalloc(p, ROWS * sizeof(int)));
    CHECK(cudaMemcpy(d_qkv, qkv.data(), 3 * ROWS * sizeof(float), cudaMemcpyHostToDevice));
    dim3 score_grid(ROWS / 256, SEQ);
    reset_state<<<ROWS / 256, 256>>>(s);
    masked_scores<<<score_grid, 256>>>(d_qkv, d_qkv + ROWS, d_scores);
    for (int begin = 0; begin < SEQ; begin += CHUNK)
        absorb_chunk<<<ROWS / 256, 256>>>(d_scores, d_qkv + 2 * ROWS, s, begin);
    normalise<<<ROWS / 256, 256>>>(s, d_out);
    CHECK(cudaGetLastError());
    CHECK(cudaMemcpy(out.data(), d_out, ROWS * sizeof(float), cudaMemcpyDeviceToHost));
    CHECK(cudaMemcpy(best.data(), s.best, ROWS * sizeof(int), cudaMemcpyDeviceToHost));
    CHECK(cudaMemcpy(first_masked.data(), s.first_masked, ROWS * sizeof(int), cudaMemcpyDeviceToHost));
    for (float *p : {d_qkv, d_scores, d_out, s.top, s.sum, s.acc})
        CHECK(cudaFree(p));
    for (int *p : {s.best, s.first_masked})
        CHECK(cudaFree(p));

    int wrong = 0;
    for (int row = 0; row < ROWS; row++) {
        int pos = row % SEQ, want_best = 0;
        const float *k = &qkv[ROWS + row - pos], *v = k + ROWS;
        double sum = 0.0, acc = 0.0;
        for (int key = 0; key <= pos; key++) {
            float score = qkv[row] * k[key], best_score = qkv[row] * k[want_best];
            if (score > best_score) want_best = key;
            sum += exp(score);
            acc += exp(score) * v[key];
        }
        wrong += !(fabs(out[row] - acc / sum) <= 1e-4) || best[row] != want_best ||
                 first_masked[row] != (pos + 1 < SEQ ? pos + 1 : INT_MAX);
    }
    printf("%d of %d rows wrong\n", wrong, ROWS);
    return wrong ? 1 : 0;
}
