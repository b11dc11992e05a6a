// kind: race-stream
// kernel: accumulate
// threads: -
// first: -
// what: a captured graph joins its side branch after the kernel that needs the branch's result
#include "../common.cuh"

constexpr int BLOCKS = 4, BLOCK = 256, N = BLOCKS * BLOCK, REPLAYS = 3;

__global__ void advance(int *counters)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    counters[i] += i; // FAULT
}

__global__ void accumulate(int *totals, const int *first, const int *second)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    totals[i] += first[i] + second[i]; // FAULT
}

int main(int argc, char **argv)
{
    const bool fixed = wants_fixed(argc, argv);
    DeviceArray<int> d_first(N), d_second(N), d_totals(N);
    Stream trunk, side;
    d_second.zero();
    d_totals.zero();
    CHECK(cudaDeviceSynchronize());

    cudaGraph_t graph;
    CHECK(cudaStreamBeginCapture(trunk, cudaStreamCaptureModeGlobal));
    CHECK(cudaMemsetAsync(d_first.data, 0, d_first.bytes(), trunk));
    side.wait_for(trunk);
    advance<<<BLOCKS, BLOCK, 0, trunk>>>(d_first.data);
    advance<<<BLOCKS, BLOCK, 0, side>>>(d_second.data);
    if (fixed) trunk.wait_for(side);
    accumulate<<<BLOCKS, BLOCK, 0, trunk>>>(d_totals.data, d_first.data, d_second.data);
    if (!fixed) trunk.wait_for(side);
    CHECK(cudaStreamEndCapture(trunk, &graph));

    cudaGraphExec_t executable;
    CHECK(cudaGraphInstantiate(&executable, graph));
    for (int replay = 0; replay < REPLAYS; ++replay)
        CHECK(cudaGraphLaunch(executable, trunk));
    CHECK(cudaStreamSynchronize(trunk));
    CHECK(cudaGraphExecDestroy(executable));
    CHECK(cudaGraphDestroy(graph));

    // Replay r, from 1, adds i + r * i.
    return verdict(d_totals.download(), [](int i) { return (REPLAYS + REPLAYS * (REPLAYS + 1) / 2) * i; });
}
