/* SPDX-License-Identifier: MIT */
/* Jobs on plain vectors whose arithmetic could cost more than their memory: argmax, pow, / and %,
 * and conversions of f16.
 */
#include "grid-families.h"

#include <math.h>

static const double offset = 1e-3;

static problem draw_argmax(uint64_t *state, size_t elements)
{
    static const gpuvec_type types[] = {GPUVEC_F32, GPUVEC_F64, GPUVEC_I32, GPUVEC_I64};
    const gpuvec_type type = types[bench_hash((*state)++) % (sizeof types / sizeof types[0])];

    return (problem){.type = type,
                     .extent = {1, 1, elements},
                     .number = (int64_t)(bench_hash((*state)++) % elements)};
}

static gpuvec_status plant_peak(const operands *on)
{
    const int64_t at = on->problem->number;

    return GPUVEC_EVAL(on->ctx, "x[at] = max(x) + 1", on->x, at);
}

static gpuvec_status run_argmax(const operands *on)
{
    return GPUVEC_EVAL(on->ctx, "out = argmax(x)", on->out, on->x);
}

static double expect_argmax(const problem *job, position at)
{
    (void)at;
    return (double)job->number;
}

const family family_argmax = {
    .name = "argmax",
    .target = 0.85,
    .draw = draw_argmax,
    .prepare = plant_peak,
    .run = run_argmax,
    .expected = expect_argmax,
    .gives_position = true,
    .arrays_moved = 1,
};

static problem draw_cube(uint64_t *state, size_t elements)
{
    const int64_t exponent = (int64_t)random_between(state, 2, 8);

    return (problem){
        .type = random_float_type(state), .extent = {1, 1, elements}, .number = exponent};
}

static gpuvec_status run_cube(const operands *on)
{
    const double a = offset, p = (double)on->problem->number;

    return GPUVEC_EVAL(on->ctx, "out = a + pow(x, p) * e", on->out, a, on->x, p,
                       GPUVEC_AS("e", on->y));
}

static double expect_cube(const problem *job, position at)
{
    return offset + pow(operand_at(job, OPERAND_X, at), (double)job->number) *
                        operand_at(job, OPERAND_Y, at);
}

const family family_cube = {
    .name = "cube",
    .target = 0.95,
    .draw = draw_cube,
    .run = run_cube,
    .expected = expect_cube,
    .arrays_moved = 3,
};

static problem draw_digits(uint64_t *state, size_t elements)
{
    const int64_t base = (int64_t)random_between(state, 3, 1000000);

    return (problem){.type = random_flip(state) ? GPUVEC_I32 : GPUVEC_I64,
                     .extent = {1, 1, elements},
                     .number = base};
}

static gpuvec_status run_digits(const operands *on)
{
    const int64_t w = on->problem->number;

    return GPUVEC_EVAL(on->ctx, "out = k / w % w", on->out, GPUVEC_AS("k", on->x), w);
}

static double expect_digits(const problem *job, position at)
{
    return (double)((int64_t)operand_at(job, OPERAND_X, at) / job->number % job->number);
}

const family family_digits = {
    .name = "digits",
    .target = 0.95,
    .draw = draw_digits,
    .run = run_digits,
    .expected = expect_digits,
    .arrays_moved = 2,
};

static const double triad_factor = 0.75;

static gpuvec_status run_half(const operands *on)
{
    return GPUVEC_EVAL(on->ctx, "out = x + a * y", on->out, on->x, GPUVEC_AS("a", triad_factor),
                       on->y);
}

static double expect_half(const problem *job, position at)
{
    return operand_at(job, OPERAND_X, at) + triad_factor * operand_at(job, OPERAND_Y, at);
}

const family family_half = {
    .name = "half",
    .target = 0.9,
    .run = run_half,
    .expected = expect_half,
    .arrays_moved = 3,
};
