/* SPDX-License-Identifier: MIT */
/* Estimates from a census how many of a batch's keys are distinct. */
#include "estimate.h"

enum {
    ESTIMATE_BITS = 24
};

/* For each level, the odds that a number of keys all miss it in one part. */
typedef struct misses {
    double odds[GSP_LEVELS];
} misses;

static misses misses_of_one_key(void)
{
    misses one;

    for (uint32_t level = 0; level < GSP_LEVELS; level++)
        one.odds[level] = 1 - 1.0 / (GSP_PARTS << gsp_min(level + 1, GSP_LEVELS - 1));
    return one;
}

static misses both(misses a, const misses *b)
{
    for (uint32_t level = 0; level < GSP_LEVELS; level++)
        a.odds[level] *= b->odds[level];
    return a;
}

static double expected_bits(const misses *missed)
{
    double bits = 0;

    for (uint32_t level = 0; level < GSP_LEVELS; level++)
        bits += GSP_PARTS * (1 - missed->odds[level]);
    return bits;
}

/* It finds, digit by digit, the most keys that are expected to set no more bits than were set. */
uint64_t gsp_likely_keys(const gsp_census *census)
{
    misses powers[ESTIMATE_BITS] = {misses_of_one_key()}, missed;
    uint64_t keys = 0;
    int bits = 0;

    if (!census->items[0])
        return 0;
    for (uint32_t part = 0; part < GSP_PARTS; part++)
        bits += __builtin_popcount(census->levels[part]);
    for (uint32_t digit = 1; digit < ESTIMATE_BITS; digit++)
        powers[digit] = both(powers[digit - 1], &powers[digit - 1]);
    for (uint32_t digit = ESTIMATE_BITS; digit--;) {
        const misses tried = keys ? both(missed, &powers[digit]) : powers[digit];

        if (expected_bits(&tried) <= bits + 0.5) {
            keys += UINT64_C(1) << digit;
            missed = tried;
        }
    }
    return keys;
}

uint64_t gsp_spare_keys(uint64_t likely_keys, uint32_t parts)
{
    enum {
        LEAST_SPARE = 6,
        DEVIATIONS = 4
    };
    const uint64_t share = gsp_divide_up(likely_keys, parts);
    uint64_t deviation = 0;

    while (parts > 1 && deviation * deviation < share)
        deviation++;
    return LEAST_SPARE + share / 6 + DEVIATIONS * deviation;
}
