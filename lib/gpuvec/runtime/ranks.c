/* SPDX-License-Identifier: MIT */
/* A context's place among ranks, and the host memory through which their data travels. */
#include "gpuvec/ranks.h"

#include "context.h"

gpuvec_ranks *gpuvec_private_ranks(const gpuvec_context *ctx)
{
    return ctx->ranks;
}

void gpuvec_private_set_ranks(gpuvec_context *ctx, gpuvec_ranks *ranks)
{
    ctx->ranks = ranks;
}

void gpuvec_private_set_local_rank(gpuvec_options *options, int local_rank)
{
    options->has_local_rank = true;
    options->local_rank = local_rank;
}

gpuvec_status gpuvec_private_allocate_pinned(gpuvec_context *ctx, size_t bytes, void **pointer)
{
    if (!bytes || !ctx->backend->allocate_pinned)
        return gpuvec_private_allocate(ctx, GPUVEC_MEMORY_HOST, bytes, pointer);

    const gpuvec_status status = ctx->backend->allocate_pinned(ctx, bytes, pointer);

    if (status != GPUVEC_OK)
        *pointer = NULL;
    if (status != GPUVEC_ERROR_MEMORY)
        return status;
    return gpuvec_private_fail(ctx, status,
                               "out of memory: %zu pinned bytes were needed on the host", bytes);
}

void gpuvec_private_free_pinned(gpuvec_context *ctx, void *pointer, size_t bytes)
{
    if (pointer && ctx->backend->release_pinned)
        ctx->backend->release_pinned(ctx, pointer);
    else
        gvec_host_free(ctx, pointer, bytes);
}
