// kind: uncoalesced
// kernel: brighten
// threads: -
// first: -
// what: threadIdx.x picks the row of a row-major image, so a warp walks down a column
#include "../common.cuh"

constexpr int SIDE = 512, TILE = 32;

template <bool Fixed>
__global__ void brighten(float *out, const float *in, int side)
{
    const int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;
    const int row = Fixed ? y : x, column = Fixed ? x : y;
    out[row * side + column] = 2.0f * in[row * side + column]; // FAULT
}

int main(int argc, char **argv)
{
    const auto in = small_numbers<float>(SIDE * SIDE);
    DeviceArray<float> d_in(in), d_out(SIDE * SIDE);
    const auto kernel = wants_fixed(argc, argv) ? brighten<true> : brighten<false>;
    kernel<<<dim3(SIDE / TILE, SIDE / TILE), dim3(TILE, TILE)>>>(d_out.data, d_in.data, SIDE);
    return verdict(d_out.download(), [&](int i) { return 2.0f * in[i]; });
}
