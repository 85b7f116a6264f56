/* SPDX-License-Identifier: MIT */
/* Follows gpuvec-formula(7)'s description of the reduction tree, sentence by sentence. */
#include "float-order.h"

#include <math.h>

enum {
    LANES = 128,
    QUAD = 4,
    TILE = 1024
};

typedef struct lanes {
    scalar_op op;
    double identity;
    size_t taken;
    double lane[LANES];
} lanes;

static double combine(const lanes *set, double a, double b)
{
    return set->op == SCALAR_ADD ? a + b : a * b;
}

static lanes lanes_start(scalar_op op)
{
    lanes set = {.op = op, .identity = op == SCALAR_ADD ? 0 : 1};

    for (size_t i = 0; i < LANES; i++)
        set.lane[i] = set.identity;
    return set;
}

static void lanes_take(lanes *set, double x)
{
    double *lane = &set->lane[set->taken++ % LANES];

    *lane = combine(set, *lane, x);
}

static double lanes_fold(lanes *set)
{
    for (size_t distance = 1; distance < LANES; distance *= 2)
        for (size_t i = 0; i < LANES; i += 2 * distance)
            set->lane[i] = combine(set, set->lane[i], set->lane[i + distance]);
    return set->lane[0];
}

static double fold_chunk(scalar_op op, const element *items, size_t count)
{
    lanes set = lanes_start(op);

    for (size_t first = 0; first < count; first += QUAD) {
        double x[QUAD];

        for (size_t i = 0; i < QUAD; i++)
            x[i] = first + i < count ? items[first + i].is.f : set.identity;
        lanes_take(&set, combine(&set, combine(&set, x[0], x[1]), combine(&set, x[2], x[3])));
    }
    return lanes_fold(&set);
}

static size_t chunk_length(size_t count)
{
    const size_t tiles = (count + TILE - 1) / TILE;
    size_t t = 1;

    while ((t < 8 && t * 512 < tiles) || t * 8192 < tiles)
        t *= 2;
    return t * TILE;
}

double float_order_tree(scalar_op op, const element *items, size_t count)
{
    lanes results = lanes_start(op);

    for (size_t start = 0, end = 1; start < count; start = end++) {
        while (end < count && !items[end].cut)
            end++;

        const size_t chunk = chunk_length(end - start);

        for (size_t at = start; at < end; at += chunk)
            lanes_take(&results, fold_chunk(op, items + at, end - at < chunk ? end - at : chunk));
    }
    return lanes_fold(&results);
}

/* The largest power of two that divides x. */
static double grain(double x)
{
    int exponent;
    const uint64_t digits = (uint64_t)ldexp(frexp(fabs(x), &exponent), 53);

    return ldexp(1, exponent - 53 + __builtin_ctzll(digits));
}

bool float_order_is_free(element_run items, int digits)
{
    double finest = INFINITY;
    double magnitude = 0;
    bool infinite = false;

    for (size_t k = 0; k < items.count; k++) {
        const double x = items.first[k * items.step].is.f;

        if (isnan(x))
            return true;
        infinite |= isinf(x) != 0;
        if (isfinite(x) && x != 0) {
            finest = fmin(finest, grain(x));
            magnitude += fabs(x);
        }
    }
    if (items.count <= 2)
        return true;
    return magnitude < 1e38 && (infinite || magnitude < ldexp(finest, digits - 1));
}
