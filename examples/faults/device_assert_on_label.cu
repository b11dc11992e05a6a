// kind: assert
// kernel: pixel_loss
// threads: 33
// first: 2,0,0/221,0,0
// what: the class count leaves out the background, so the highest label fails the range assertion
#include <cassert>

#include "../common.cuh"

// Negative log likelihood of each pixel; log_probs is [classes][pixels].
__global__ void pixel_loss(float *loss, const float *log_probs, const int *labels, int classes, int pixels)
{
    int p = blockIdx.x * blockDim.x + threadIdx.x;
    if (p >= pixels) return;
    int label = labels[p];
    assert(label >= 0 && label < classes); // FAULT
    loss[p] = -log_probs[label * pixels + p];
}

static float log_prob(int label, int pixel)
{
    return -0.125f * (1 + (label * 5 + pixel) % 31);
}

int main(int argc, char **argv)
{
    const bool fixed = wants_fixed(argc, argv);
    const int pixels = 256 * 192;

    // Label 0 is the background and 1 to 12 are objects, the last of them rare.
    const int objects = 12;
    const int classes = fixed ? objects + 1 : objects;
    std::vector<int> labels(pixels);
    for (int p = 0; p < pixels; ++p)
        labels[p] = p % 1499 == 733 ? objects : scramble(p) % objects;

    std::vector<float> log_probs(classes * pixels), loss(pixels);
    for (int i = 0; i < classes * pixels; ++i)
        log_probs[i] = log_prob(i / pixels, i % pixels);

    float *d_log_probs, *d_loss;
    int *d_labels;
    CHECK(cudaMalloc(&d_log_probs, log_probs.size() * sizeof(float)));
    CHECK(cudaMalloc(&d_loss, pixels * sizeof(float)));
    CHECK(cudaMalloc(&d_labels, pixels * sizeof(int)));
    CHECK(
        cudaMemcpy(d_log_probs, log_probs.data(), log_probs.size() * sizeof(float), cudaMemcpyHostToDevice));
    CHECK(cudaMemcpy(d_labels, labels.data(), pixels * sizeof(int), cudaMemcpyHostToDevice));

    pixel_loss<<<(pixels + 255) / 256, 256>>>(d_loss, d_log_probs, d_labels, classes, pixels);
    CHECK(cudaGetLastError());
    CHECK(cudaMemcpy(loss.data(), d_loss, pixels * sizeof(float), cudaMemcpyDeviceToHost));
    CHECK(cudaFree(d_labels));
    CHECK(cudaFree(d_loss));
    CHECK(cudaFree(d_log_probs));

    int wrong = 0;
    for (int p = 0; p < pixels; ++p)
        wrong += loss[p] != -log_prob(labels[p], p);
    printf("%d of %d losses wrong\n", wrong, pixels);
    return wrong != 0;
}
