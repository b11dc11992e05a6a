// kind: none
// kernel: -
// threads: -
// first: -
// what: a cuBLAS matrix product and dot product: closed-source kernels without line information
// flags: -lcublas
#include <cublas_v2.h>

#include "../common.cuh"

constexpr int SIDE = 96, CELLS = SIDE * SIDE;

int main()
{
    const auto a = small_numbers<float>(CELLS, 1), b = small_numbers<float>(CELLS, 2);
    DeviceArray<float> d_a(a), d_b(b), d_product(CELLS);
    const float one = 1.0f, zero = 0.0f;
    float corner = 0.0f;

    cublasHandle_t blas;
    require(cublasCreate(&blas) == CUBLAS_STATUS_SUCCESS, "cublasCreate");
    require(cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, SIDE, SIDE, SIDE, &one, d_a.data, SIDE, d_b.data,
                        SIDE, &zero, d_product.data, SIDE) == CUBLAS_STATUS_SUCCESS,
            "cublasSgemm");
    require(cublasSdot(blas, SIDE, d_a.data, SIDE, d_b.data, 1, &corner) == CUBLAS_STATUS_SUCCESS,
            "cublasSdot");
    auto results = d_product.download();
    require(cublasDestroy(blas) == CUBLAS_STATUS_SUCCESS, "cublasDestroy");

    // The matrices are column-major. The dot product repeats the first cell.
    results.push_back(corner);
    return verdict(results, [&](int i) {
        const int row = i % SIDE, column = i % CELLS / SIDE;
        float sum = 0.0f;
        for (int k = 0; k < SIDE; ++k)
            sum += a[k * SIDE + row] * b[column * SIDE + k];
        return sum;
    });
}
