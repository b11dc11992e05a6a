// kind: bank-conflict
// kernel: transpose
// threads: -
// first: -
// what: a shared tile is 32 floats wide, so each of its columns lies in one bank
#include "../common.cuh"

constexpr int SIDE = 512, TILE = 32;

template <int Padding>
__global__ void transpose(float *out, const float *in, int side)
{
    __shared__ float tile[TILE][TILE + Padding];
    const int x = threadIdx.x, y = threadIdx.y, left = blockIdx.x * TILE, top = blockIdx.y * TILE;
    tile[y][x] = in[(top + y) * side + left + x];
    __syncthreads();
    out[(left + y) * side + top + x] = tile[x][y]; // FAULT
}

int main(int argc, char **argv)
{
    const auto in = small_numbers<float>(SIDE * SIDE);
    DeviceArray<float> d_in(in), d_out(SIDE * SIDE);
    const auto kernel = wants_fixed(argc, argv) ? transpose<1> : transpose<0>;
    kernel<<<dim3(SIDE / TILE, SIDE / TILE), dim3(TILE, TILE)>>>(d_out.data, d_in.data, SIDE);
    return verdict(d_out.download(), [&](int i) { return in[i % SIDE * SIDE + i / SIDE]; });
}
