// kind: oob-global
// kernel: diffuse
// threads: 320
// first: 0,24,0/0,7,0
// what: the south neighbour is clamped to height, not height - 1, so the bottom row reads past the field
#include <algorithm>

#include "../common.cuh"

// One explicit heat step. Cells on an edge stand in for their missing neighbour.
__global__ void diffuse(float *next, const float *field, int width, int height, int last_row)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    float centre = field[y * width + x];
    float west = field[y * width + max(x - 1, 0)];
    float east = field[y * width + min(x + 1, width - 1)];
    float north = field[max(y - 1, 0) * width + x];
    float south = field[min(y + 1, last_row) * width + x]; // FAULT
    next[y * width + x] = 0.5f * centre + 0.125f * (west + east + north + south);
}

int main(int argc, char **argv)
{
    const bool fixed = wants_fixed(argc, argv);
    const int width = 320, height = 200, cells = width * height;
    const size_t bytes = cells * sizeof(float);

    std::vector<float> field(cells), next(cells);
    for (int i = 0; i < cells; ++i)
        field[i] = 20.0f + (i * 7) % 61;

    float *d_next, *d_field;
    CHECK(cudaMalloc(&d_next, bytes));
    CHECK(cudaMalloc(&d_field, bytes));
    CHECK(cudaMemcpy(d_field, field.data(), bytes, cudaMemcpyHostToDevice));

    const dim3 block(32, 8);
    const dim3 grid((width + block.x - 1) / block.x, (height + block.y - 1) / block.y);
    diffuse<<<grid, block>>>(d_next, d_field, width, height, fixed ? height - 1 : height);
    CHECK(cudaGetLastError());
    CHECK(cudaMemcpy(next.data(), d_next, bytes, cudaMemcpyDeviceToHost));
    CHECK(cudaFree(d_field));
    CHECK(cudaFree(d_next));

    auto at = [&](int x, int y) {
        return field[std::clamp(y, 0, height - 1) * width + std::clamp(x, 0, width - 1)];
    };
    int wrong = 0;
    for (int y = 0; y < height; ++y)
        for (int x = 0; x < width; ++x) {
            float around = at(x - 1, y) + at(x + 1, y) + at(x, y - 1) + at(x, y + 1);
            wrong += next[y * width + x] != 0.5f * at(x, y) + 0.125f * around;
        }
    printf("%d of %d cells wrong\n", wrong, cells);
    return wrong != 0;
}
