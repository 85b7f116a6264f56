/* SPDX-License-Identifier: MIT */
/* The random draws from which families make their shapes, and the names of variants. */
#include "family.h"

#include <math.h>

const char *variant_suffix(data_variant which)
{
    static const char *const suffixes[VARIANTS] = {
        [VARIANT_ONLY] = "",
        [VARIANT_5_POINT] = "-5pt",
        [VARIANT_7_POINT] = "-7pt",
        [VARIANT_27_POINT] = "-27pt",
        [VARIANT_BANDED] = "-banded",
        [VARIANT_POWER_LAW] = "-powerlaw",
        [VARIANT_GIANT_ROWS] = "-giants",
        [VARIANT_WHOLE_SET] = "-whole",
        [VARIANT_BOUNDARY] = "-boundary",
        [VARIANT_EVEN] = "-even",
        [VARIANT_NORMAL] = "-normal",
        [VARIANT_SKEWED] = "-skewed",
        [VARIANT_HOT] = "-hot",
        [VARIANT_FEW] = "-few",
        [VARIANT_RUNS] = "-runs",
        [VARIANT_ASCENDING] = "-ascending",
        [VARIANT_DESCENDING] = "-descending",
        [VARIANT_INCLUSIVE] = "-inclusive",
        [VARIANT_EXCLUSIVE] = "-exclusive",
        [VARIANT_DISTINCT] = "-distinct",
        [VARIANT_NEARLY_SORTED] = "-nearly-sorted",
        [VARIANT_OUTLIER] = "-outlier",
        [VARIANT_CLUSTERS] = "-clusters",
        [VARIANT_LINEAR] = "-linear",
        [VARIANT_PACKED] = "-packed",
    };

    return suffixes[which];
}

size_t random_between(uint64_t *state, size_t low, size_t high)
{
    const double fraction = ldexp((double)(bench_hash((*state)++) >> 32), -32);

    return (size_t)((double)low * pow((double)(high + 1) / (double)low, fraction));
}

bool random_flip(uint64_t *state)
{
    return bench_hash((*state)++) & 1;
}

problem random_matrix(uint64_t *state, size_t elements, size_t narrowest, size_t widest)
{
    const size_t columns = random_between(state, narrowest, widest);

    return (problem){.type = random_float_type(state),
                     .extent = {1, (elements + columns - 1) / columns, columns}};
}
