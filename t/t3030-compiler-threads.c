/* SPDX-License-Identifier: MIT */
/* The background compiler under threads that submit, wait, free and end at once. */
#include <pthread.h>
#include <stdlib.h>

#include "compiling/jobs.h"
#include "scratch-files.h"

enum {
    THREADS = 8
};

static void *churn(void *rounds)
{
    for (size_t i = 0; i < *(const size_t *)rounds; i++) {
        gvec_job_free(jobs_submit(SOME_KERNEL));
        jobs_finish(jobs_submit(SOME_KERNEL));
    }
    return jobs_submit(SOME_KERNEL);
}

/* The threads end at different times, each with a job pending. */
static void serves_every_thread(gpuvec_context *ctx)
{
    pthread_t threads[THREADS];
    size_t rounds[THREADS];

    (void)ctx;
    if (!jobs_begin())
        return;
    setenv("GPUVEC_CACHE_DIR", scratch_enter(), 1);
    for (size_t i = 0; i < THREADS; i++) {
        rounds[i] = 10 * i;
        CHECK_INT(pthread_create(&threads[i], NULL, churn, &rounds[i]), 0);
    }
    for (size_t i = 0; i < THREADS; i++) {
        void *job = NULL;

        pthread_join(threads[i], &job);
        jobs_finish(job);
    }
}

int main(void)
{
    static const tap_case cases[] = {
        {"a thread's end loses no job, its own or another's", serves_every_thread, TAP_ONCE},
    };

    return TAP_RUN(cases);
}
