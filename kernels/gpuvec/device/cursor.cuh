// SPDX-License-Identifier: MIT
// The elements that a thread holds, and where they lie.
//
// The headers of this folder serve both the bytecode kernels and generated code. What the first
// finds out at run time, the second knows from a type, and its compiler never sees the other cases.
#pragma once

#include "common/warp.cuh"
#include "gpuvec/program/element.h"

#define GVEC_STEP __device__ __forceinline__
#define GVEC_EACH(i, count) _Pragma("unroll") for (int32_t i = 0; i < (count); i++)

namespace gvec
{

constexpr uint32_t all_items = (1U << GVEC_ITEMS) - 1;

struct lanes {
    gvec_word item[GVEC_ITEMS];
};

GVEC_STEP lanes splat(gvec_word word)
{
    lanes result;

    GVEC_EACH (i, GVEC_ITEMS)
        result.item[i] = word;
    return result;
}

// What a cursor's type says of its items.
enum class presence {
    unknown,
    all,
    each // they are tested one by one, even if all are there
};

struct cursor {
    static constexpr int32_t count = GVEC_ITEMS;
    static constexpr presence known = presence::unknown;
    static constexpr bool streams = false;   // what it loads should leave the caches first
    static constexpr bool prefetches = true; // or else ahead is 0

    int64_t row; // of the first item
    int64_t column;
    int64_t row_length;
    int32_t quad_rows; // from the first quad to the second
    int32_t quad_columns;
    int32_t item_columns; // from one item of a quad to the next
    uint32_t present;     // a bit for each item that lies inside the space
    bool in_pairs;        // the warp has all its items, and odd lanes continue the even ones' rows
    int32_t ahead;        // if not 0, packed loads also start to fetch this many columns further on

    GVEC_STEP int32_t rows_to(int32_t i) const
    {
        return i / GVEC_QUAD * quad_rows;
    }
    GVEC_STEP int32_t columns_to(int32_t i) const
    {
        return i / GVEC_QUAD * quad_columns + i % GVEC_QUAD * item_columns;
    }
    GVEC_STEP bool has(int32_t i) const
    {
        return (present >> i & 1) != 0;
    }
};

} // namespace gvec
