/* SPDX-License-Identifier: MIT */
/* Opens a context on the back end that its options choose, and closes it after its last object. */
#include "config.h"

#include <pthread.h>
#include <stdio.h>

#include "eval.h"
#include "gpuvec/cpu/cpu-backend.h"
#include "gpuvec/cuda-backend.h"
#include "gpuvec/jit/kernels.h"
#include "gpuvec/plan/cache.h"
#include "gpuvec/ranks.h"
#include "gpuvec/runtime/threads.h"
#include "options.h"

const char *gpuvec_version(void)
{
    return PACKAGE_VERSION;
}

static void close_context(gpuvec_context *ctx)
{
    if (ctx->ranks)
        ctx->ranks->close(ctx->ranks);
    gvec_cache_free(ctx);
    gvec_kernels_free(ctx);
    gvec_scratch_free_all(ctx);
    gvec_pool_free(ctx);
    ctx->backend->close(ctx);
    ctx->options.release(ctx->options.user, GPUVEC_MEMORY_HOST, ctx, sizeof *ctx);
}

static const gvec_upcalls upcalls = {.close_context = close_context,
                                     .free_lazy = gvec_lazy_free,
                                     .check_lazy = gvec_lazy_check,
                                     .fail_at_site = gvec_fail_at_site};

static gpuvec_status open_context(const gpuvec_options *options, const gvec_backend *backend,
                                  gpuvec_context **opened)
{
    gpuvec_context *ctx = options->allocate(options->user, GPUVEC_MEMORY_HOST, sizeof *ctx);

    if (!ctx)
        return gpuvec_private_fail(NULL, GPUVEC_ERROR_MEMORY, "out of host memory for a context");
    *ctx = (gpuvec_context){.references = 1,
                            .backend = backend,
                            .upcalls = &upcalls,
                            .options = *options,
                            .fork_count = gvec_fork_count()};

    gpuvec_status status = backend->open(ctx, options);

    if (status == GPUVEC_OK)
        status = gvec_pool_new(ctx);
    if (status == GPUVEC_OK)
        status = gvec_cache_new(ctx);
    if (status == GPUVEC_OK)
        status = gvec_kernels_new(ctx);
    if (status != GPUVEC_OK) {
        gpuvec_private_fail(NULL, status, "%s", ctx->message);
        gpuvec_private_release(ctx);
        return status;
    }
    *opened = ctx;
    return GPUVEC_OK;
}

#ifdef GPUVEC_WITH_CUDA
/* A first formula would spend most of its time on faults of the planner's pages. Beside the
 * driver's start they go unnoticed, so a context that is thrown away takes them. */
static void rehearse_planning(void)
{
    gpuvec_options options;
    gpuvec_context *ctx = NULL;
    gpuvec_vector *x = NULL;
    float data[GVEC_ITEMS];
    double total;
    const char *report;

    if (gvec_options_resolve(NULL, &options) == GPUVEC_OK &&
        open_context(&options, &gvec_cpu_backend, &ctx) == GPUVEC_OK &&
        gpuvec_vector_wrap(ctx, GPUVEC_F32, data, GVEC_ITEMS, &x) == GPUVEC_OK)
        GPUVEC_EXPLAIN(ctx, &report, "let y = 0.5 * x + 1; x = sqrt(y); total = sum(x)", x, &total);
    gpuvec_vector_free(x);
    gpuvec_context_free(ctx);
}
#endif

static gpuvec_status open_gpu(const gpuvec_options *options, gpuvec_context **ctx)
{
#ifdef GPUVEC_WITH_CUDA
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const gpuvec_status status = open_context(options, gvec_cuda_backend(), ctx);

    if (status == GPUVEC_OK)
        pthread_once(&once, rehearse_planning);
    return status;
#else
    (void)options;
    (void)ctx;
    return gpuvec_private_fail(NULL, GPUVEC_ERROR_NO_DEVICE,
                               "no GPU can be used: this libgpuvec was built without CUDA");
#endif
}

/* The calling thread's message still says why no GPU could be opened. */
static gpuvec_status fall_back(const gpuvec_options *options, gpuvec_context **ctx)
{
    const gpuvec_status status = open_context(options, &gvec_cpu_backend, ctx);

    if (*ctx)
        snprintf((*ctx)->fallback_reason, sizeof(*ctx)->fallback_reason, "%s",
                 gpuvec_context_error(NULL));
    return status;
}

gpuvec_status gpuvec_context_new(const gpuvec_options *options, gpuvec_context **ctx)
{
    gpuvec_options resolved;

    if (!ctx)
        return gvec_fail_null(NULL, "ctx");
    *ctx = NULL;
    gvec_watch_forks();

    gpuvec_status status = gvec_options_resolve(options, &resolved);

    if (status != GPUVEC_OK)
        return status;
    if (resolved.backend == GPUVEC_BACKEND_CPU)
        return open_context(&resolved, &gvec_cpu_backend, ctx);
    status = open_gpu(&resolved, ctx);
    return status == GPUVEC_ERROR_NO_DEVICE && resolved.backend == GPUVEC_BACKEND_AUTO
               ? fall_back(&resolved, ctx)
               : status;
}

void gpuvec_context_free(gpuvec_context *ctx)
{
    if (ctx)
        gpuvec_private_release(ctx);
}
