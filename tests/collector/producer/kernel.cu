// The producer's module. To remake it: nvcc -cubin -arch=sm_90 kernel.cu
extern "C" __global__ void relay(const int *in, int *out, volatile int *flag)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x, value = in[i];
    while (*flag == 0) {
    }
    __syncthreads();
    out[i] = value;
}
