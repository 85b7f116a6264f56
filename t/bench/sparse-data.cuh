// SPDX-License-Identifier: MIT
// Makes the sparse benchmark's inputs on the GPU, and compares its results there.
#pragma once

#include "sparse-device.cuh"

enum class key_shape {
    stored,    // ascending: one random key in every four
    random,    // below 2^bits
    present,   // drawn from the stored keys below 2^bits
    mesh,      // the entries of each hexahedron's 8 x 8 matrix, in a grid of 128 x 128 x any
    one_key,   // 2^bits - 1
    distinct,  // a permutation of the numbers below 2^bits
    reversed,  // from 2^bits - 1 down
    clustered, // 256 dense clusters anywhere below 2^bits
    outlier    // below 2^24, but for one that is 2^bits - 1
};

// Values are small whole numbers, so that sums are exact in any order.
void generate(const pairs &out, key_shape shape, int bits);
bool same_values(const float *left, const float *right, size_t count);
bool same_pairs(const pairs &left, const pairs &right);
