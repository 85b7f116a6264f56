/* SPDX-License-Identifier: MIT */
/* What the tests of background compilation share. */
#ifndef COMPILING_JOBS_H
#define COMPILING_JOBS_H

#include <sys/types.h>

#include "gpuvec/jit/compiler.h"
#include "tap.h"

#define KERNEL(body) "extern \"C\" __global__ void probe(float *x) { " body "; }"
#define SOME_KERNEL KERNEL("x[threadIdx.x] = sinf(x[0]) + 1")

enum {
    SOME_ARCHITECTURE = 80
};

/* Turns the disk cache off. Skips the case if there is no NVRTC, and never loads it here. */
bool jobs_begin(void);
/* The same, but loads it. A fork derails compute-sanitizer, so tests on a GPU use this. */
bool jobs_begin_without_fork(void);
gvec_job *jobs_submit(const char *source);
/* Waits for the job, checks that it made a cubin of the kernel, and frees it. */
bool jobs_finish(gvec_job *job);
void jobs_sleep(int milliseconds);

/* The child exits with what body returns, or is killed after two minutes. */
pid_t jobs_start_child(int (*body)(int argument), int argument);
/* Gives the calling child its two minutes afresh. */
void jobs_restart_deadline(void);
/* Its exit code, or minus the signal that ended it. */
int jobs_child_result(pid_t child);

#endif
