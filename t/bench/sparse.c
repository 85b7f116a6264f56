/* SPDX-License-Identifier: MIT */
/*
 * Times libgpusparse against Thrust, CUB and GraphBLAS: sparse [WORKLOAD...]
 *
 * By default it runs build, hot, hashed, grow, update, trickle, small, replay, blocks, lookup
 * and cpu-build. These run only when named: hostile, scale and sweep.
 */
#include "config.h"

#include "sparse.h"

int main(int argc, char **argv)
{
    bench_start(argc, argv);
#ifdef GPUVEC_WITH_CUDA
    gpuvec_context *probe = bench_context(GPUVEC_BACKEND_CUDA);

    if (probe) {
        gpuvec_context_free(probe);
        run_gpu_workloads();
        if (argc > 1)
            run_gpu_studies();
    }
#endif
    run_cpu_build();
    return bench_finish();
}
