/* SPDX-License-Identifier: MIT */
/* One request for machine code, and the work that meets it. */
#include "gpuvec/jit/job.h"

#include <stdlib.h>
#include <string.h>

#include "gpuvec/jit/disk_cache.h"

gvec_job *gvec_job_new(const char *source, int32_t architecture, int32_t toolkit)
{
    const char *nvrtc_path = secure_getenv("GPUVEC_NVRTC");
    const bool chosen = nvrtc_path && nvrtc_path[0];
    gvec_job *job = calloc(1, sizeof *job);

    if (!job)
        return NULL;
    atomic_init(&job->state, GVEC_JOB_PENDING);
    job->source = strdup(source);
    job->nvrtc_path = chosen ? strdup(nvrtc_path) : NULL;
    job->cache_folder = gvec_disk_cache_folder();
    job->architecture = architecture;
    job->toolkit = toolkit;
    if (job->source && (job->nvrtc_path || !chosen))
        return job;
    gvec_job_destroy(job);
    return NULL;
}

void gvec_job_destroy(gvec_job *job)
{
    free(job->source);
    free(job->nvrtc_path);
    free(job->cache_folder);
    free(job->code.data);
    free(job);
}

void gvec_job_build(gvec_job *job, const gvec_nvrtc *nvrtc)
{
    char *key = job->cache_folder ? gvec_nvrtc_key(nvrtc, job->source, job->architecture) : NULL;
    const bool cached = key && gvec_disk_cache_load(job->cache_folder, key, &job->code);
    const bool compiled = !cached && gvec_nvrtc_compile(nvrtc, job->source, job->architecture,
                                                        &job->code, job->cause);

    if (compiled && key)
        gvec_disk_cache_store(job->cache_folder, key, &job->code);
    free(key);
}

gvec_job_state gvec_job_poll(const gvec_job *job)
{
    return atomic_load_explicit(&job->state, memory_order_acquire);
}

const void *gvec_job_code(const gvec_job *job, size_t *bytes)
{
    const bool ready = gvec_job_poll(job) == GVEC_JOB_READY;

    *bytes = ready ? job->code.bytes : 0;
    return ready ? job->code.data : NULL;
}

const char *gvec_job_failure(const gvec_job *job)
{
    return gvec_job_poll(job) == GVEC_JOB_PENDING ? "" : job->cause;
}
