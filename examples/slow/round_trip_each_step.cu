// kind: transfer
// kernel: -
// threads: -
// first: -
// what: each step of a loop copies its state to the host and back, though only the GPU works on it
#include "../common.cuh"

constexpr int BLOCK = 256, N = 1 << 17, STEPS = 8;

__global__ void advance(float *state)
{
    state[blockIdx.x * BLOCK + threadIdx.x] += 1.0f;
}

int main(int argc, char **argv)
{
    const auto start = small_numbers<float>(N);
    auto state = start;
    DeviceArray<float> d_state(start);
    for (int step = 0; step < STEPS; ++step) {
        advance<<<N / BLOCK, BLOCK>>>(d_state.data);
        if (wants_fixed(argc, argv)) continue;
        CHECK(cudaMemcpy(state.data(), d_state.data, d_state.bytes(), cudaMemcpyDeviceToHost)); // FAULT
        CHECK(cudaMemcpy(d_state.data, state.data(), d_state.bytes(), cudaMemcpyHostToDevice)); // FAULT
    }
    return verdict(d_state.download(), [&](int i) { return start[i] + STEPS; });
}
