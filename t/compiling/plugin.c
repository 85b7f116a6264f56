/* SPDX-License-Identifier: MIT */
/* A shared object with the compiler inside, linked as the library is, for a test to dlclose. */
#include "jobs.h"

GPUVEC_API bool plugin_start_compile(void);

bool plugin_start_compile(void)
{
    static gvec_job *volatile job;

    job = gvec_job_submit(SOME_KERNEL, SOME_ARCHITECTURE, 0);
    return job != NULL;
}
