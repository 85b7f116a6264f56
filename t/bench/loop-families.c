/* SPDX-License-Identifier: MIT */
/* The shapes and the targets of the jobs with loops. */
#include "loop-families.h"

#include <math.h>

#include "naive/philox.h"

/* A grid of about so many points, whose sides differ by a factor of up to four. */
static problem draw_grid(uint64_t *state, size_t points, data_variant stencil)
{
    const bool flat = stencil == VARIANT_5_POINT;
    const size_t side = (size_t)(flat ? sqrt((double)points) : cbrt((double)points));
    const size_t width = random_between(state, side / 2, side * 2), depth = flat ? 1 : side;

    return (problem){.type = random_float_type(state),
                     .extent = {depth, points / depth / width + 1, width},
                     .variant = stencil};
}

static problem draw_solve(uint64_t *state, size_t fewest, size_t most, int64_t iterations)
{
    const size_t points = random_between(state, fewest, most);
    /* A small cube would converge within the count. */
    const bool flat = points < 1 << 17 || random_flip(state);
    problem job = draw_grid(state, points, flat ? VARIANT_5_POINT : VARIANT_7_POINT);

    job.number = iterations;
    return job;
}

/* Each size of solver has a target of its own, and so keeps near the size that it was set for. */
static problem draw_solve_small(uint64_t *state, size_t elements)
{
    (void)elements;
    return draw_solve(state, 1 << 12, 1 << 15, 100);
}

static problem draw_solve_middle(uint64_t *state, size_t elements)
{
    (void)elements;
    return draw_solve(state, 1 << 15, 3 << 17, 80);
}

static problem draw_solve_large(uint64_t *state, size_t elements)
{
    (void)elements;
    return draw_solve(state, 1 << 20, 1 << 23, 20);
}

const family family_solve_small = {
    .name = "solve-small", .target = 6, .draw = draw_solve_small, .contest = contest_solve};
const family family_solve_middle = {
    .name = "solve-middle", .target = 4.5, .draw = draw_solve_middle, .contest = contest_solve};
const family family_solve_large = {
    .name = "solve-large", .target = 1.4, .draw = draw_solve_large, .contest = contest_solve};

static problem draw_rows(uint64_t *state, data_variant pattern, size_t rows, size_t length)
{
    return (problem){.type = random_float_type(state),
                     .extent = {1, 1, rows},
                     .number = (int64_t)length,
                     .variant = pattern};
}

static problem draw_spmv(uint64_t *state, size_t entries)
{
    static const data_variant patterns[] = {
        VARIANT_5_POINT, VARIANT_7_POINT,   VARIANT_27_POINT,  VARIANT_BANDED,    VARIANT_BANDED,
        VARIANT_BANDED,  VARIANT_POWER_LAW, VARIANT_POWER_LAW, VARIANT_GIANT_ROWS};
    const data_variant pattern = RANDOM_ELEMENT(state, patterns);
    const size_t length = random_between(state, 1, pattern == VARIANT_BANDED ? 10000 : 16);

    switch (pattern) {
    case VARIANT_5_POINT:
        return draw_grid(state, entries / 5, pattern);
    case VARIANT_7_POINT:
        return draw_grid(state, entries / 7, pattern);
    case VARIANT_27_POINT:
        return draw_grid(state, entries / 27, pattern);
    case VARIANT_POWER_LAW:
        return draw_rows(state, pattern, entries / (5 * length), length);
    default:
        return draw_rows(state, pattern, entries / length, length);
    }
}

const family family_spmv = {
    .name = "spmv", .target = 1, .draw = draw_spmv, .contest = contest_spmv};

/* A pixel is hundreds of operations, so there are fewer than elsewhere. */
static problem draw_mandelbrot(uint64_t *state, size_t elements)
{
    problem job = draw_grid(state, (1 << 23) + elements / 8, VARIANT_5_POINT);

    job.number = (int64_t)random_between(state, 30, 2000);
    job.variant = random_flip(state) ? VARIANT_WHOLE_SET : VARIANT_BOUNDARY;
    return job;
}

const family family_mandelbrot = {
    .name = "mandelbrot", .target = 0.8, .draw = draw_mandelbrot, .contest = contest_mandelbrot};

static problem draw_paths(uint64_t *state, size_t elements)
{
    const size_t steps = random_between(state, 8, 1000);

    return draw_rows(state, VARIANT_ONLY, (1 << 19) + 4 * elements / steps, steps);
}

const family family_paths = {
    .name = "paths", .target = 0.5, .draw = draw_paths, .contest = contest_paths};

double paths_mean_price(const problem *job, size_t path)
{
    const random_function normal = job->type == GPUVEC_F32 ? RANDOM_NORMALF : RANDOM_NORMAL;
    const uint64_t steps = (uint64_t)job->number;
    double price = 1, sum = 0;

    for (uint64_t k = 0; k < steps; k++) {
        price *= exp(PATHS_DRIFT +
                     PATHS_VOLATILITY * philox_value(normal, PATHS_SEED, path * steps + k).f);
        sum += price;
    }
    return sum / (double)steps;
}
