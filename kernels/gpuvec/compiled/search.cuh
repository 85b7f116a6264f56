// SPDX-License-Identifier: MIT
// The searches of generated code. A thread's items take each step together.
#pragma once

#include "gpuvec/program/search.h"
#include "steps.cuh"

namespace gvec
{

template <uint32_t Type, uint32_t Kind, int32_t Count, class Values>
GVEC_STEP void search(const gvec_word *record, const Values &values, gvec_word *below)
{
    GVEC_EACH (i, Count)
        below[i] = 0;
#pragma unroll 1
    for (gvec_word left = record[GVEC_AT_SORTED_LENGTH]; left; left -= gvec_search_step(left)) {
        GVEC_EACH (i, Count)
            below[i] += gvec_lies_below(record, Type, Kind, below[i] + left / 2, values[i])
                            ? gvec_search_step(left)
                            : 0;
    }
}

} // namespace gvec
