/* SPDX-License-Identifier: MIT */
/* Times stencils and formulas on rows against their peers. Usage: grids [WORKLOAD]... */
#include "grid-complex.h"
#include "grid-families.h"
#include "trial.h"

enum {
    N = 1 << 26
};

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* On the CPU, a formula is to take at most twice the time of a plain loop. */
static const double cpu_target = 0.5;

static void report(const trial *one, double target)
{
    if (one->peer)
        bench_report(one->name, one->ours, one->peer, one->theirs, target);
}

static void report_gpu(trial *trials, size_t done)
{
    report(&trials[done - 1], trials[done - 1].problem.family->target);
}

static void report_cpu(trial *trials, size_t done)
{
    report(&trials[done - 1], cpu_target);
}

static void run(const machine *device, trial_effort effort, trials_progress_fn *progress,
                trial *trials, size_t count)
{
    size_t wanted = 0;

    for (size_t i = 0; i < count; i++)
        if (bench_wanted(trials[i].name))
            trials[wanted++] = trials[i];
    trials_run(device, effort, trials, wanted, progress);
}

int main(int argc, char **argv)
{
    trial on_gpu[] = {
        {.name = "stencil-2d",
         .problem = {&family_stencil_2d, GPUVEC_F32, {1, 8192, 8192}, .number = 0}},
        {.name = "stencil-3d",
         .problem = {&family_stencil_3d, GPUVEC_F32, {400, 400, 400}, .number = 0}},
        {.name = "red-black",
         .problem = {&family_red_black, GPUVEC_F64, {384, 384, 384}, .number = 0}},
        {.name = "lattice", .problem = {&family_lattice, GPUVEC_F64, {9, 2048, 2048}, .number = 0}},
        {.name = "transpose",
         .problem = {&family_transpose, GPUVEC_F32, {1, 8192, 8192}, .number = 0}},
        {.name = "softmax-32",
         .problem = {&family_softmax, GPUVEC_F32, {1, N / 32, 32}, .number = 0}},
        {.name = "softmax-1024",
         .problem = {&family_softmax, GPUVEC_F32, {1, N / 1024, 1024}, .number = 0}},
        {.name = "layernorm",
         .problem = {&family_layernorm, GPUVEC_F32, {1, N / 768, 768}, .number = 0}},
        {.name = "unit-rows",
         .problem = {&family_unit_rows, GPUVEC_F32, {1, N / 3, 3}, .number = 0}},
        {.name = "argmax", .problem = {&family_argmax, GPUVEC_F32, {1, 1, N}, .number = N / 3}},
        {.name = "cube", .problem = {&family_cube, GPUVEC_F64, {1, 1, N}, .number = 3}},
        {.name = "digits", .problem = {&family_digits, GPUVEC_I64, {1, 1, N}, .number = 1000}},
        {.name = "half", .problem = {&family_half, GPUVEC_F16, {1, 1, N}, .number = 0}},
        {.name = "complex-axpy",
         .problem = {&family_complex_axpy, GPUVEC_F64, {1, 1, N}, .number = 0}},
        {.name = "complex-vdot",
         .problem = {&family_complex_vdot, GPUVEC_F64, {1, 1, N}, .number = 0}},
    };
    trial on_cpu[] = {
        {.name = "cpu-stencil",
         .problem = {&family_stencil_2d, GPUVEC_F32, {1, 8192, 8192}, .number = 0}},
        {.name = "cpu-roll",
         .problem = {&family_stencil_3d, GPUVEC_F32, {400, 400, 400}, .number = 0}},
    };

    bench_start(argc, argv);
    run(&machine_gpu, (trial_effort){.runs = 11, .calls = 8, .samples = 2000}, report_gpu, on_gpu,
        COUNT(on_gpu));
    run(&machine_cpu, (trial_effort){.runs = 9, .calls = 1, .samples = 100000}, report_cpu, on_cpu,
        COUNT(on_cpu));
    return bench_finish();
}
