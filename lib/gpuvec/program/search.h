/* SPDX-License-Identifier: MIT */
/* The SEARCH step: how many elements of a sorted array are below a value. NaN is above all else. */
#ifndef GVEC_PROGRAM_SEARCH_H
#define GVEC_PROGRAM_SEARCH_H

#include "update.h"

enum {
    GVEC_AT_SORTED_STRIDE = 1,
    GVEC_AT_SORTED_LENGTH
};

/* Whether the element at that position is below the value, which is of that kind. */
GVEC_ELEMENT_INLINE bool gvec_lies_below(const gvec_word *record, uint32_t type, uint32_t kind,
                                         gvec_word position, gvec_word value)
{
    const gvec_word element =
        gvec_read_element(record[GVEC_AT_ADDRESS] +
                              position * record[GVEC_AT_SORTED_STRIDE] * gvec_storage_size(type),
                          type);

#define GVEC_BELOW_CASE(k, below)                                                                  \
    case GVEC_KIND_##k: {                                                                          \
        const gvec_##k a = gvec_into_##k(type, element), b = gvec_as_##k(value);                   \
        return below;                                                                              \
    }
    switch (kind) {
        GVEC_BELOW_CASE(i32, a < b)
        GVEC_BELOW_CASE(u32, a < b)
        GVEC_BELOW_CASE(i64, a < b)
        GVEC_BELOW_CASE(u64, a < b)
        GVEC_BELOW_CASE(f32, a == a && !(a >= b))
    default:
        GVEC_BELOW_CASE(f64, a == a && !(a >= b))
    }
}

/* Every search of one array takes the same steps, so that many can go side by side. */
GVEC_ELEMENT_INLINE gvec_word gvec_search_step(gvec_word left)
{
    return (left + 1) / 2;
}

GVEC_ELEMENT_INLINE gvec_word gvec_search(const gvec_word *record, uint32_t type, uint32_t kind,
                                          gvec_word value)
{
    gvec_word below = 0;

    for (gvec_word left = record[GVEC_AT_SORTED_LENGTH]; left; left -= gvec_search_step(left))
        if (gvec_lies_below(record, type, kind, below + left / 2, value))
            below += gvec_search_step(left);
    return below;
}

#endif
