/* SPDX-License-Identifier: MIT */
/* Times the map's lookups and flushes, most against CUB. Usage: maps [WORKLOAD]... */
#include "config.h"

#include "map-cpu.h"
#include "map-families.h"

#include <stdio.h>

#ifdef GPUVEC_WITH_CUDA
static trial line(const char *name, const family *kind, gpuvec_type key_type, int log_rows,
                  int64_t number, data_variant variant)
{
    trial one = {
        .problem = {kind, GPUVEC_F32, {1, (size_t)1 << log_rows, 1}, number, variant, key_type}};

    snprintf(one.name, sizeof one.name, "%s", name);
    return one;
}

static void run_on_gpu(void)
{
    trial trials[] = {
        line("neighbours-linear", &family_neighbours, GPUVEC_U64, 24, 9, VARIANT_LINEAR),
        line("neighbours-packed", &family_neighbours, GPUVEC_U64, 24, 9, VARIANT_PACKED),
        line("lookup-skewed-outlier", &family_lookup_skewed, GPUVEC_I64, 26, 0, VARIANT_OUTLIER),
        line("lookup-skewed-clusters", &family_lookup_skewed, GPUVEC_I64, 26, 256,
             VARIANT_CLUSTERS),
        line("groups-few", &family_groups_few, GPUVEC_U64, 26, 1 << 8, VARIANT_EVEN),
        line("groups-some", &family_groups_some, GPUVEC_U64, 26, 1 << 16, VARIANT_EVEN),
        line("groups-many-repeated", &family_groups_many, GPUVEC_U64, 26, 1 << 24, VARIANT_EVEN),
        line("groups-many-distinct", &family_groups_many, GPUVEC_U64, 26, 1 << 26,
             VARIANT_DISTINCT),
        line("expression", &family_expression, GPUVEC_U32, 26, 1 << 24, VARIANT_EVEN),
        line("cell-list", &family_cell_list, GPUVEC_U32, 24, 1 << 21, VARIANT_EVEN),
        line("pool", &family_pool, GPUVEC_U32, 24, 1 << 22, VARIANT_EVEN),
        line("tiny-new", &family_tiny_new, GPUVEC_U32, 20, 64, VARIANT_EVEN),
        line("tiny-present", &family_tiny_present, GPUVEC_U32, 20, 64, VARIANT_EVEN),
        line("thin", &family_thin, GPUVEC_I64, 26, 70, VARIANT_EVEN),
    };

    trials_report_wanted((trial_effort){.runs = 11, .calls = 8}, trials,
                         sizeof trials / sizeof trials[0]);
}
#endif

int main(int argc, char **argv)
{
    bench_start(argc, argv);
#ifdef GPUVEC_WITH_CUDA
    run_on_gpu();
#endif
    run_cpu_ordered();
    return bench_finish();
}
