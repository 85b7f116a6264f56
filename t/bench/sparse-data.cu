// SPDX-License-Identifier: MIT
// The kernels that make the sparse benchmark's inputs and compare its results.
#include "sparse-data.cuh"

namespace
{

constexpr unsigned threads = 256;
constexpr uint64_t batch_seed = uint64_t{1} << 40;
constexpr uint64_t value_seed = uint64_t{1} << 41;
constexpr uint64_t mesh_side = 128;
constexpr uint64_t mesh_nodes = (mesh_side + 1) * (mesh_side + 1) * 65;

unsigned blocks_for(size_t count)
{
    return unsigned(count / threads + 1);
}

__device__ uint64_t thread_number()
{
    return uint64_t{blockIdx.x} * threads + threadIdx.x;
}

__device__ uint64_t stored_key(uint64_t position)
{
    return 4 * position + (bench_hash(position) & 3);
}

__device__ uint64_t mesh_node(uint64_t element, uint64_t corner)
{
    const uint64_t x = element % mesh_side + (corner & 1);
    const uint64_t y = element / mesh_side % mesh_side + (corner >> 1 & 1);
    const uint64_t z = element / (mesh_side * mesh_side) + (corner >> 2);

    return x + (mesh_side + 1) * (y + (mesh_side + 1) * z);
}

// Each step can be undone, so no two numbers meet.
__device__ uint64_t permute(uint64_t number, int bits, uint64_t mask)
{
    for (int round = 0; round < 3; round++) {
        number = number * 0x9e3779b97f4a7c15U & mask;
        number ^= number >> bits / 2;
    }
    return number;
}

__device__ uint64_t key_of(key_shape shape, int bits, uint64_t i, uint64_t count)
{
    const uint64_t mask = UINT64_MAX >> (64 - bits);
    const uint64_t random = bench_hash(batch_seed + i);

    switch (shape) {
    case key_shape::stored:
        return stored_key(i);
    case key_shape::random:
        return random & mask;
    case key_shape::present:
        return stored_key((random & mask) / 4);
    case key_shape::mesh:
        return mesh_node(i / 64, i / 8 % 8) * mesh_nodes + mesh_node(i / 64, i % 8);
    case key_shape::one_key:
        return mask;
    case key_shape::distinct:
        return permute(i, bits, mask);
    case key_shape::reversed:
        return mask - i;
    case key_shape::clustered:
        return (bench_hash(random >> 56) + (random & 0xffff)) & mask;
    case key_shape::outlier:
        return i == count / 2 ? mask : random & 0xffffff;
    }
    return 0;
}

__global__ void fill(pairs out, key_shape shape, int bits)
{
    const uint64_t i = thread_number();
    // The sum of a whole batch must stay exact in a float.
    const int value_bits = shape == key_shape::one_key ? 1 : 3;

    if (i < out.count)
        out.keys[i] = int64_t(key_of(shape, bits, i, out.count));
    if (i < out.count * out.width)
        out.values[i] = float(bench_hash(value_seed * (1 + int(shape)) + i) >> (64 - value_bits));
}

template <class T>
__global__ void find_difference(const T *left, const T *right, size_t count, bool *differs)
{
    const uint64_t i = thread_number();

    if (i < count && left[i] != right[i])
        *differs = true;
}

template <class T>
bool same_elements(const T *left, const T *right, size_t count)
{
    const device_array<bool> flag(1);
    bool differs;

    BENCH_CUDA(cudaMemset(flag.data, 0, sizeof differs));
    find_difference<<<blocks_for(count), threads>>>(left, right, count, flag.data);
    BENCH_CUDA(cudaGetLastError());
    BENCH_CUDA(cudaMemcpy(&differs, flag.data, sizeof differs, cudaMemcpyDeviceToHost));
    return !differs;
}

} // namespace

void generate(const pairs &out, key_shape shape, int bits)
{
    fill<<<blocks_for(out.count * out.width), threads>>>(out, shape, bits);
    BENCH_CUDA(cudaGetLastError());
    drain();
}

bool same_values(const float *left, const float *right, size_t count)
{
    return same_elements(left, right, count);
}

bool same_pairs(const pairs &left, const pairs &right)
{
    return left.count == right.count && same_elements(left.keys, right.keys, left.count) &&
           same_values(left.values, right.values, left.count * left.width);
}
