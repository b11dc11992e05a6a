// kind: none
// kernel: -
// threads: -
// first: -
// what: a pitched image is set in 2D and added to each slice of a pitched volume that is copied in 3D
#include "../common.cuh"

constexpr int WIDTH = 50, HEIGHT = 12, DEPTH = 5, N = WIDTH * HEIGHT * DEPTH, BLOCK = 64;
constexpr size_t ROW_BYTES = WIDTH * sizeof(int);
constexpr int FILL_BYTE = 1, FILL_WORD = 0x01010101;

// A block to a row of the volume.
__global__ void add_image(cudaPitchedPtr volume, const char *image, size_t image_pitch)
{
    const int x = threadIdx.x, y = blockIdx.x, z = blockIdx.y;
    if (x >= WIDTH) return;
    int *row = reinterpret_cast<int *>(static_cast<char *>(volume.ptr) + (z * HEIGHT + y) * volume.pitch);
    row[x] += reinterpret_cast<const int *>(image + y * image_pitch)[x];
}

static void copy_volume(cudaPitchedPtr to, cudaPitchedPtr from, cudaMemcpyKind kind)
{
    cudaMemcpy3DParms copy = {};
    copy.dstPtr = to;
    copy.srcPtr = from;
    copy.extent = make_cudaExtent(ROW_BYTES, HEIGHT, DEPTH);
    copy.kind = kind;
    CHECK(cudaMemcpy3D(&copy));
}

int main()
{
    auto in = small_numbers<int>(N);
    std::vector<int> out(N);
    cudaPitchedPtr volume;
    char *image;
    size_t image_pitch;
    CHECK(cudaMalloc3D(&volume, make_cudaExtent(ROW_BYTES, HEIGHT, DEPTH)));
    CHECK(cudaMallocPitch(&image, &image_pitch, ROW_BYTES, HEIGHT));
    CHECK(cudaMemset2D(image, image_pitch, FILL_BYTE, ROW_BYTES, HEIGHT));
    copy_volume(volume, make_cudaPitchedPtr(in.data(), ROW_BYTES, WIDTH, HEIGHT), cudaMemcpyHostToDevice);

    add_image<<<dim3(HEIGHT, DEPTH), BLOCK>>>(volume, image, image_pitch);
    CHECK(cudaGetLastError());
    copy_volume(make_cudaPitchedPtr(out.data(), ROW_BYTES, WIDTH, HEIGHT), volume, cudaMemcpyDeviceToHost);
    CHECK(cudaFree(image));
    CHECK(cudaFree(volume.ptr));
    return verdict(out, [&](int i) { return in[i] + FILL_WORD; });
}
