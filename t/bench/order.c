/* SPDX-License-Identifier: MIT */
/* Times scatters, scans, selection and sorts, most against CUB. Usage: order [WORKLOAD]... */
#include "order-families.h"

#include <stdio.h>

static trial line(const char *name, const family *kind, gpuvec_type type, int log_length,
                  int64_t number, data_variant variant)
{
    trial one = {
        .problem = {kind, type, {1, 1, (size_t)1 << log_length}, number, .variant = variant}};

    snprintf(one.name, sizeof one.name, "%s", name);
    return one;
}

int main(int argc, char **argv)
{
    trial trials[] = {
        line("histogram", &family_histogram, GPUVEC_I32, 26, 256, VARIANT_EVEN),
        line("group-sum", &family_group_sum, GPUVEC_F64, 24, 16, VARIANT_EVEN),
        line("deposit", &family_deposit, GPUVEC_F32, 26, 1 << 20, VARIANT_EVEN),
        line("scan-i32", &family_scan, GPUVEC_I32, 28, 0, VARIANT_EXCLUSIVE),
        line("scan-f32", &family_scan, GPUVEC_F32, 28, 0, VARIANT_INCLUSIVE),
        line("select", &family_select, GPUVEC_F32, 28, 50, VARIANT_EVEN),
        line("sort", &family_sort, GPUVEC_F32, 26, 0, VARIANT_NORMAL),
        line("argsort", &family_argsort, GPUVEC_F32, 26, 0, VARIANT_NORMAL),
        line("top", &family_top, GPUVEC_F32, 26, 100, VARIANT_NORMAL),
    };

    bench_start(argc, argv);
    trials_report_wanted((trial_effort){.runs = 11, .calls = 8}, trials,
                         sizeof trials / sizeof trials[0]);
    return bench_finish();
}
