/* SPDX-License-Identifier: MIT */
/* Times solvers, sparse products and loops per element. Usage: loops [WORKLOAD]... */
#include "loop-families.h"

enum {
    ITERATIONS = 200
};

static problem solve(const family *size, size_t side)
{
    return (problem){size, GPUVEC_F64, {1, side, side}, ITERATIONS, .variant = VARIANT_5_POINT};
}

static problem stencil(gpuvec_type type, size_t side, data_variant points)
{
    return (problem){&family_spmv, type, {side, side, side}, 0, .variant = points};
}

static problem power_law(gpuvec_type type)
{
    return (problem){&family_spmv, type, {1, 1, 1 << 22}, 3, .variant = VARIANT_POWER_LAW};
}

int main(int argc, char **argv)
{
    trial trials[] = {
        {.name = "solve-small", .problem = solve(&family_solve_small, 128)},
        {.name = "solve-middle", .problem = solve(&family_solve_middle, 512)},
        {.name = "solve-large", .problem = solve(&family_solve_large, 2048)},
        {.name = "spmv-7pt-f32", .problem = stencil(GPUVEC_F32, 256, VARIANT_7_POINT)},
        {.name = "spmv-7pt-f64", .problem = stencil(GPUVEC_F64, 256, VARIANT_7_POINT)},
        {.name = "spmv-27pt-f32", .problem = stencil(GPUVEC_F32, 160, VARIANT_27_POINT)},
        {.name = "spmv-27pt-f64", .problem = stencil(GPUVEC_F64, 160, VARIANT_27_POINT)},
        {.name = "spmv-powerlaw-f32", .problem = power_law(GPUVEC_F32)},
        {.name = "spmv-powerlaw-f64", .problem = power_law(GPUVEC_F64)},
        {.name = "mandelbrot",
         .problem =
             {&family_mandelbrot, GPUVEC_F32, {1, 4096, 4096}, 1000, .variant = VARIANT_WHOLE_SET}},
        {.name = "paths",
         .problem = {&family_paths, GPUVEC_F32, {1, 1, 1 << 22}, 256, .variant = VARIANT_ONLY}},
    };

    bench_start(argc, argv);
    trials_report_wanted((trial_effort){.runs = 7, .calls = 8}, trials,
                         sizeof trials / sizeof trials[0]);
    return bench_finish();
}
