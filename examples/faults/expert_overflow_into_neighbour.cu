// kind: oob-global
// kernel: dispatch_tokens
// threads: 582
// first: 113,0,0/59,0,0
// what: the last expert's surplus tokens are written past the buffer, into the live weights next to it
#include <algorithm>

#include "../common.cuh"

// Groups the tokens by expert: the dispatch buffer is [experts][capacity].
__global__ void dispatch_tokens(float *dispatch, const float *tokens, const int *expert, const int *rank,
                                int capacity, int n)
{
    int t = blockIdx.x * blockDim.x + threadIdx.x;
    if (t >= n) return;
    int slot = expert[t] * capacity + rank[t];
    float value = tokens[t];
    dispatch[slot] = value; // FAULT
}

template <typename T>
static T *upload(const std::vector<T> &host)
{
    T *device;
    CHECK(cudaMalloc(&device, host.size() * sizeof(T)));
    CHECK(cudaMemcpy(device, host.data(), host.size() * sizeof(T), cudaMemcpyHostToDevice));
    return device;
}

int main(int argc, char **argv)
{
    const bool fixed = wants_fixed(argc, argv);
    const int n = 32768, experts = 8, weight_count = 4096;

    // The router favours the last expert.
    std::vector<float> tokens(n), weights(weight_count, -0.5f);
    std::vector<int> expert(n), rank(n), load(experts, 0);
    for (int t = 0; t < n; ++t) {
        tokens[t] = 1.0f + t;
        expert[t] = scramble(t) % 100 < 16 ? experts - 1 : (scramble(t) >> 8) % (experts - 1);
        rank[t] = load[expert[t]]++;
    }

    // An even share plus one eighth, or else room for the busiest expert.
    int capacity = n / experts * 9 / 8;
    if (fixed) capacity = (*std::max_element(load.begin(), load.end()) + 127) / 128 * 128;
    const int slots = experts * capacity;

    // Both sizes are multiples of 512 bytes, so the allocator leaves no gap between them.
    float *d_dispatch;
    CHECK(cudaMalloc(&d_dispatch, slots * sizeof(float)));
    float *d_weights = upload(weights);
    float *d_tokens = upload(tokens);
    int *d_expert = upload(expert);
    int *d_rank = upload(rank);
    CHECK(cudaMemset(d_dispatch, 0, slots * sizeof(float)));
    printf("weights follow the dispatch buffer: %s\n", d_dispatch + slots == d_weights ? "yes" : "no");

    dispatch_tokens<<<(n + 255) / 256, 256>>>(d_dispatch, d_tokens, d_expert, d_rank, capacity, n);
    CHECK(cudaGetLastError());

    std::vector<float> dispatch(slots), after(weight_count);
    CHECK(cudaMemcpy(dispatch.data(), d_dispatch, slots * sizeof(float), cudaMemcpyDeviceToHost));
    CHECK(cudaMemcpy(after.data(), d_weights, weight_count * sizeof(float), cudaMemcpyDeviceToHost));
    CHECK(cudaFree(d_rank));
    CHECK(cudaFree(d_expert));
    CHECK(cudaFree(d_tokens));
    CHECK(cudaFree(d_weights));
    CHECK(cudaFree(d_dispatch));

    int lost = 0, damaged = 0;
    for (int t = 0; t < n; ++t)
        lost += rank[t] >= capacity || dispatch[expert[t] * capacity + rank[t]] != tokens[t];
    for (int i = 0; i < weight_count; ++i)
        damaged += after[i] != weights[i];
    printf("%d tokens lost, %d weights damaged\n", lost, damaged);
    return lost != 0 || damaged != 0;
}
