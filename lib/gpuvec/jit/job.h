/* SPDX-License-Identifier: MIT */
/* One request for machine code, and the work that meets it. */
#ifndef GVEC_JIT_JOB_H
#define GVEC_JIT_JOB_H

#include <stdatomic.h>

#include "gpuvec/jit/compiler.h"
#include "gpuvec/jit/nvrtc.h"

struct gvec_job {
    _Atomic gvec_job_state state;
    bool abandoned; /* freed by its owner while it ran */
    gvec_job *next;
    char *source;
    /* The environment is read by the submitter, since the worker could race with a setenv. */
    char *nvrtc_path;
    char *cache_folder;
    int32_t architecture;
    int32_t toolkit;
    gvec_code code;
    char cause[GVEC_CAUSE_BYTES];
};

gvec_job *gvec_job_new(const char *source, int32_t architecture, int32_t toolkit);
void gvec_job_destroy(gvec_job *job);
/* Fills in code, from the cache or the compiler, or else cause. */
void gvec_job_build(gvec_job *job, const gvec_nvrtc *nvrtc);

#endif
