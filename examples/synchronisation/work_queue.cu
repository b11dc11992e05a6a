// kind: race-global
// kernel: walk_tree
// threads: -
// first: -
// what: persistent workers publish tasks to each other with relaxed atomics
#include <cuda/atomic>

#include "../common.cuh"

// The nodes of a binary tree count from 1; the children of n are 2n and 2n + 1.
constexpr int NODES = 63, WORKERS = 6, BLOCK = 32;

struct Queue {
    int taken, added;
    int node[NODES]; // 0 until the task is published
    int depth[NODES];
};

using Slot = cuda::atomic_ref<int, cuda::thread_scope_device>;

// Tasks are taken in order, by workers that are running, so each awaited task is published in the end.
template <bool Fixed>
__global__ void walk_tree(int *depths, Queue *queue)
{
    constexpr auto acquire = Fixed ? cuda::memory_order_acquire : cuda::memory_order_relaxed;
    constexpr auto release = Fixed ? cuda::memory_order_release : cuda::memory_order_relaxed;
    if (threadIdx.x != 0) return;
    for (int task; (task = atomicAdd(&queue->taken, 1)) < NODES;) {
        int node;
        while (!(node = Slot(queue->node[task]).load(acquire)))
            __nanosleep(200);
        const int depth = queue->depth[task]; // FAULT
        depths[node - 1] = depth;
        for (int child = 2 * node; child <= min(2 * node + 1, NODES); ++child) {
            const int slot = atomicAdd(&queue->added, 1);
            queue->depth[slot] = depth + 1; // FAULT
            Slot(queue->node[slot]).store(child, release);
        }
    }
}

int main(int argc, char **argv)
{
    Queue with_root = {};
    with_root.added = 1;
    with_root.node[0] = 1;
    DeviceArray<Queue> d_queue(std::vector<Queue>{with_root});
    DeviceArray<int> d_depths(NODES);
    const auto kernel = wants_fixed(argc, argv) ? walk_tree<true> : walk_tree<false>;
    kernel<<<WORKERS, BLOCK>>>(d_depths.data, d_queue.data);
    return verdict(d_depths.download(), [](int i) { return ilogb(i + 1); });
}
