// kind: race-global
// kernel: diffuse_step
// threads: 598
// first: 0,0,0/255,0,0
// what: a block's last flux is written by the next block, and only __syncthreads precedes its read
#include "../common.cuh"

constexpr int BLOCKS = 300, BLOCK = 256, N = BLOCKS * BLOCK;
constexpr int FLUXES = 1, UPDATE = 2;

// One finite-volume step. flux[i] crosses the left face of cell i; the two
// walls, flux[0] and flux[N], stay zero.
__global__ void diffuse_step(const float *heat, float *flux, float *next, int phases)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if ((phases & FLUXES) && i > 0) {
        flux[i] = 0.25f * (heat[i - 1] - heat[i]); // FAULT
    }
    __syncthreads();
    if (phases & UPDATE) {
        const float inflow = flux[i];
        const float outflow = flux[i + 1]; // FAULT
        next[i] = heat[i] + inflow - outflow;
    }
}

int main(int argc, char **argv)
{
    const bool fixed = wants_fixed(argc, argv);
    std::vector<float> heat(N), next(N);
    for (int i = 0; i < N; ++i)
        heat[i] = float(i * 13 % 101);

    float *d_heat, *d_flux, *d_next;
    CHECK(cudaMalloc(&d_heat, N * sizeof(float)));
    CHECK(cudaMalloc(&d_flux, (N + 1) * sizeof(float)));
    CHECK(cudaMalloc(&d_next, N * sizeof(float)));
    CHECK(cudaMemcpy(d_heat, heat.data(), N * sizeof(float), cudaMemcpyHostToDevice));
    CHECK(cudaMemset(d_flux, 0, (N + 1) * sizeof(float)));

    if (fixed) {
        diffuse_step<<<BLOCKS, BLOCK>>>(d_heat, d_flux, d_next, FLUXES);
        diffuse_step<<<BLOCKS, BLOCK>>>(d_heat, d_flux, d_next, UPDATE);
    } else {
        diffuse_step<<<BLOCKS, BLOCK>>>(d_heat, d_flux, d_next, FLUXES | UPDATE);
    }
    CHECK(cudaGetLastError());
    CHECK(cudaMemcpy(next.data(), d_next, N * sizeof(float), cudaMemcpyDeviceToHost));
    CHECK(cudaFree(d_heat));
    CHECK(cudaFree(d_flux));
    CHECK(cudaFree(d_next));

    int wrong = 0;
    for (int i = 0; i < N; ++i) {
        const float inflow = i > 0 ? 0.25f * (heat[i - 1] - heat[i]) : 0.0f;
        const float outflow = i + 1 < N ? 0.25f * (heat[i] - heat[i + 1]) : 0.0f;
        wrong += next[i] != heat[i] + inflow - outflow;
    }
    printf("%d of %d cells wrong\n", wrong, N);
    return wrong ? 1 : 0;
}
