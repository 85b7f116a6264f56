/* SPDX-License-Identifier: MIT */
/* The CPU back end. Work is done when its call returns, so there is never anything to wait for. */
#include "cpu-backend.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "machine.h"

/* One choice for the whole process, so that transcendental functions never vary within it. */
static const gvec_loops *chosen_loops = &gvec_loops_generic;

static void choose_loops(void)
{
#ifdef __x86_64__
    const char *cap = getenv("GPUVEC_SIMD");

    if ((cap && strcmp(cap, "generic") == 0) || !__builtin_cpu_supports("avx2") ||
        !__builtin_cpu_supports("fma"))
        return;
    chosen_loops = &gvec_loops_avx2;
    if (!(cap && strcmp(cap, "avx2") == 0) && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw"))
        chosen_loops = &gvec_loops_avx512;
#endif
}

const gvec_loops *gvec_cpu_loops(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, choose_loops);
    return chosen_loops;
}

static gpuvec_status cpu_open(gpuvec_context *ctx, const gpuvec_options *options)
{
    ctx->options.device = -1;
    ctx->options.stream = NULL;
    ctx->inbox = gvec_host_new(ctx, sizeof *ctx->inbox);
    ctx->control = ctx->inbox ? gvec_host_new(ctx, sizeof *ctx->control) : NULL;
    if (!ctx->control)
        return GPUVEC_ERROR_MEMORY;
    ctx->control->faults.fault = &ctx->inbox->fault;
    snprintf(ctx->description, sizeof ctx->description, "cpu (%d thread%s, %s)", options->threads,
             options->threads == 1 ? "" : "s", gvec_cpu_loops()->name);
    return GPUVEC_OK;
}

static void cpu_close(gpuvec_context *ctx)
{
    gvec_host_free(ctx, ctx->control, sizeof *ctx->control);
    gvec_host_free(ctx, ctx->inbox, sizeof *ctx->inbox);
}

static gpuvec_status cpu_on_device(gpuvec_context *ctx, gpuvec_device_fn *body, void *user)
{
    return body(ctx, user);
}

static gpuvec_status cpu_allocate(gpuvec_context *ctx, size_t bytes, void **pointer)
{
    *pointer = ctx->options.allocate(ctx->options.user, GPUVEC_MEMORY_HOST, bytes);
    return GPUVEC_OK;
}

static gpuvec_status cpu_check_foreign(gpuvec_context *ctx, const void *pointer)
{
    (void)ctx;
    (void)pointer;
    return GPUVEC_OK;
}

enum {
    COPY_TASK_BYTES = 1 << 20
};

typedef struct copy_job {
    char *target;
    const char *source; /* NULL for zeros */
    size_t bytes;
} copy_job;

static void copy_part(void *user, size_t task, size_t worker)
{
    const copy_job *job = user;
    const size_t first = task * COPY_TASK_BYTES;
    const size_t bytes = gvec_min_u64(COPY_TASK_BYTES, job->bytes - first);

    (void)worker;
    if (job->source)
        memcpy(job->target + first, job->source + first, bytes);
    else
        memset(job->target + first, 0, bytes);
}

static gpuvec_status cpu_copy(gpuvec_context *ctx, void *target, const void *source, size_t bytes,
                              gpuvec_copy_direction direction)
{
    copy_job job = {target, source, bytes};

    (void)direction;
    /* The caller's host memory may be what a vector wraps. */
    if (source && (uintptr_t)target < (uintptr_t)source + bytes &&
        (uintptr_t)source < (uintptr_t)target + bytes)
        memmove(target, source, bytes);
    else
        gpuvec_private_parallel_for(ctx, (bytes + COPY_TASK_BYTES - 1) / COPY_TASK_BYTES, copy_part,
                                    &job);
    return GPUVEC_OK;
}

static gpuvec_status cpu_zero(gpuvec_context *ctx, void *target, size_t bytes)
{
    return cpu_copy(ctx, target, NULL, bytes, GPUVEC_COPY_WITHIN);
}

static gpuvec_status cpu_wait(gpuvec_context *ctx, uint64_t ticket)
{
    (void)ctx;
    (void)ticket;
    return GPUVEC_OK;
}

static void do_nothing(gpuvec_context *ctx)
{
    (void)ctx;
}

static bool cpu_capturing(gpuvec_context *ctx)
{
    (void)ctx;
    return false;
}

static gpuvec_status cpu_order_streams(gpuvec_context *ctx, void *earlier, void *later)
{
    (void)ctx;
    (void)earlier;
    (void)later;
    return GPUVEC_OK;
}

static size_t workspace_of(const gpuvec_context *ctx, const gvec_pass *pass)
{
    const size_t workers = gpuvec_private_workers(ctx);
    const size_t machines = workers * gvec_machine_bytes(pass);

    switch (pass->kind) {
    case GVEC_PASS_MAP:
        return machines;
    case GVEC_PASS_SCAN:
        return machines + gvec_cpu_scan_bytes(pass, workers);
    case GVEC_PASS_SELECT:
        return machines + gvec_cpu_select_bytes(pass);
    case GVEC_PASS_SORT:
        return gvec_cpu_sort_bytes(pass);
    default:
        return machines + gvec_cpu_fold_bytes(pass);
    }
}

static gpuvec_status run(gpuvec_context *ctx, const gvec_pass *pass, void *module)
{
    static void (*const runners[GVEC_PASS_KINDS])(gpuvec_context *, const gvec_pass *) = {
        [GVEC_PASS_MAP] = gvec_cpu_run_map,       [GVEC_PASS_FOLD] = gvec_cpu_run_fold,
        [GVEC_PASS_SEGMENTS] = gvec_cpu_run_fold, [GVEC_PASS_SCAN] = gvec_cpu_run_scan,
        [GVEC_PASS_SELECT] = gvec_cpu_run_select, [GVEC_PASS_SORT] = gvec_cpu_run_sort};

    (void)module;
    runners[pass->kind](ctx, pass);
    return GPUVEC_OK;
}

const gvec_backend gvec_cpu_backend = {
    .id = GPUVEC_BACKEND_CPU,
    .open = cpu_open,
    .close = cpu_close,
    .on_device = cpu_on_device,
    .allocate = cpu_allocate,
    .release = gvec_host_free,
    .await_borrowers = do_nothing,
    .trim = do_nothing,
    .check_foreign = cpu_check_foreign,
    .copy = cpu_copy,
    .zero = cpu_zero,
    .wait = cpu_wait,
    .drain = do_nothing,
    .capturing = cpu_capturing,
    .order_streams = cpu_order_streams,
    .executors =
        {
            [GVEC_PASS_MAP] = {workspace_of, run},
            [GVEC_PASS_FOLD] = {workspace_of, run},
            [GVEC_PASS_SEGMENTS] = {workspace_of, run},
            [GVEC_PASS_SCAN] = {workspace_of, run},
            [GVEC_PASS_SELECT] = {workspace_of, run},
            [GVEC_PASS_SORT] = {workspace_of, run},
        },
};
