// kind: none
// kernel: -
// threads: -
// first: -
// what: structs are written field by field and then loaded whole, padding included
#include "../common.cuh"

constexpr int BLOCKS = 8, BLOCK = 128, N = BLOCKS * BLOCK;

// Three bytes of padding follow `species`, and four follow `speed`.
struct alignas(16) Particle {
    char species;
    float mass, speed;
};

__global__ void create(Particle *particles, const float *masses)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    particles[i].species = char(i % 3);
    particles[i].mass = masses[i];
    particles[i].speed = float(i % 7);
}

__global__ void reverse_blocks(Particle *reversed, const Particle *particles)
{
    __shared__ Particle staged[BLOCK];
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    staged[threadIdx.x] = particles[i];
    __syncthreads();
    reversed[i] = staged[BLOCK - 1 - threadIdx.x];
}

__global__ void momentum(float *out, const Particle *particles)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    const Particle particle = particles[i];
    out[i] = particle.mass * particle.speed + particle.species;
}

int main()
{
    const auto masses = small_numbers<float>(N);
    DeviceArray<float> d_masses(masses), d_out(N);
    DeviceArray<Particle> d_particles(N), d_reversed(N);
    create<<<BLOCKS, BLOCK>>>(d_particles.data, d_masses.data);
    reverse_blocks<<<BLOCKS, BLOCK>>>(d_reversed.data, d_particles.data);
    momentum<<<BLOCKS, BLOCK>>>(d_out.data, d_reversed.data);
    return verdict(d_out.download(), [&](int i) {
        const int from = i ^ (BLOCK - 1);
        return masses[from] * (from % 7) + from % 3;
    });
}
