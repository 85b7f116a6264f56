/* SPDX-License-Identifier: MIT */
/* Times libgpuvec against its peers. Usage: dense [WORKLOAD]... */
#include "dense.h"

int main(int argc, char **argv)
{
    bench_start(argc, argv);
#ifdef DENSE_WITH_GPU
    dense_run_gpu();
#else
    bench_note("skipping the GPU's workloads: built without CUDA or cuBLAS");
#endif
    dense_run_cpu();
    return bench_finish();
}
