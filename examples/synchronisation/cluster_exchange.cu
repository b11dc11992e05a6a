// kind: race-shared
// kernel: swap_tiles
// threads: -
// first: -
// what: a block reads its cluster partner's shared memory without the cluster sync after it is filled
#include <cooperative_groups.h>

#include "../common.cuh"

constexpr int BLOCKS = 8, BLOCK = 128, N = BLOCKS * BLOCK;

template <bool Fixed>
__global__ void __cluster_dims__(2, 1, 1) swap_tiles(int *out, const int *in)
{
    __shared__ int tile[BLOCK];
    auto cluster = cooperative_groups::this_cluster();
    const int t = threadIdx.x, i = blockIdx.x * BLOCK + t;
    const int *partner = cluster.map_shared_rank(tile, cluster.block_rank() ^ 1);
    tile[t] = 0;
    cluster.sync(); // the partner has started

    tile[t] = in[i]; // FAULT
    if (Fixed) cluster.sync();
    out[i] = partner[t]; // FAULT
    cluster.sync();      // neither block leaves while the other may still read it
}

int main(int argc, char **argv)
{
    const auto in = small_numbers<int>(N);
    DeviceArray<int> d_in(in), d_out(N);
    const auto kernel = wants_fixed(argc, argv) ? swap_tiles<true> : swap_tiles<false>;
    kernel<<<BLOCKS, BLOCK>>>(d_out.data, d_in.data);
    return verdict(d_out.download(), [&](int i) { return in[i ^ BLOCK]; });
}
