// kind: none
// kernel: -
// threads: -
// first: -
// what: Thrust's transform and two-pass reduction over device vectors
#include <numeric>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/transform.h>

#include "../common.cuh"

constexpr int N = 12345;

struct Square {
    __device__ int operator()(int value) const { return value * value; }
};

int main()
{
    const auto values = small_numbers<int>(N);
    thrust::device_vector<int> d_values(values.begin(), values.end()), d_squares(N);
    thrust::transform(d_values.begin(), d_values.end(), d_squares.begin(), Square());
    const int sum = thrust::reduce(d_squares.begin(), d_squares.end());

    return verdict(std::vector<int>{sum},
                   [&](int) { return std::inner_product(values.begin(), values.end(), values.begin(), 0); });
}
