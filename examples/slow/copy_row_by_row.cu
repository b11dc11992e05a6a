// kind: transfer
// kernel: -
// threads: -
// first: -
// what: a matrix goes to the GPU a short row at a time, where one copy would do
#include "../common.cuh"

constexpr int ROWS = 512, COLUMNS = 64;

__global__ void halve(float *matrix)
{
    matrix[blockIdx.x * COLUMNS + threadIdx.x] *= 0.5f;
}

int main(int argc, char **argv)
{
    const auto in = small_numbers<float>(ROWS * COLUMNS);
    DeviceArray<float> d_matrix(in.size());
    const size_t step = wants_fixed(argc, argv) ? in.size() : COLUMNS;
    for (size_t i = 0; i < in.size(); i += step)
        CHECK(cudaMemcpy(d_matrix.data + i, &in[i], step * sizeof(float), cudaMemcpyHostToDevice)); // FAULT
    halve<<<ROWS, COLUMNS>>>(d_matrix.data);
    return verdict(d_matrix.download(), [&](int i) { return 0.5f * in[i]; });
}
