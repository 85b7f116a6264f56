/* SPDX-License-Identifier: MIT */
/* Times the random functions against cuRAND. Usage: random [WORKLOAD]... */
#include "random-families.h"
#include "trial.h"

enum {
    N = 1 << 28
};

int main(int argc, char **argv)
{
    trial trials[] = {
        {.name = "uniform", .problem = {&family_uniform, GPUVEC_F32, {1, 1, N}, .number = 0}},
        {.name = "normal", .problem = {&family_normal, GPUVEC_F32, {1, 1, N}, .number = 0}},
    };

    bench_start(argc, argv);
    trials_report_wanted((trial_effort){.runs = 11, .calls = 8, .samples = 2000}, trials,
                         sizeof trials / sizeof trials[0]);
    return bench_finish();
}
