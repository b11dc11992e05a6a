// kind: race-global
// kernel: pass_messages
// threads: -
// first: -
// what: a flag announces a message with relaxed atomics, where release and acquire are needed
#include <cuda/atomic>

#include "../common.cuh"

// So few blocks are all resident at once.
constexpr int PAIRS = 8, BLOCK = 64, N = PAIRS * BLOCK;

// An even block sends a message to the odd block after it.
template <bool Fixed>
__global__ void pass_messages(int *received, int *messages, int *flags, const int *in)
{
    const int pair = blockIdx.x / 2, i = pair * BLOCK + threadIdx.x;
    cuda::atomic_ref<int, cuda::thread_scope_device> sent(flags[pair]);
    if (blockIdx.x % 2 == 0) {
        messages[i] = in[i] + 1; // FAULT
        __syncthreads();
        if (threadIdx.x == 0) sent.store(1, Fixed ? cuda::memory_order_release : cuda::memory_order_relaxed);
    } else {
        while (threadIdx.x == 0 &&
               !sent.load(Fixed ? cuda::memory_order_acquire : cuda::memory_order_relaxed))
            __nanosleep(100);
        __syncthreads();
        received[i] = messages[i]; // FAULT
    }
}

int main(int argc, char **argv)
{
    const auto in = small_numbers<int>(N);
    DeviceArray<int> d_in(in), d_messages(N), d_received(N), d_flags(PAIRS);
    d_messages.zero();
    d_flags.zero();
    const auto kernel = wants_fixed(argc, argv) ? pass_messages<true> : pass_messages<false>;
    kernel<<<2 * PAIRS, BLOCK>>>(d_received.data, d_messages.data, d_flags.data, d_in.data);
    return verdict(d_received.download(), [&](int i) { return in[i] + 1; });
}
