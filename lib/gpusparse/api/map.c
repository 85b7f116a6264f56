/* SPDX-License-Identifier: MIT */
/* Makes, swaps and frees maps. */
#include "config.h"

#include "arguments.h"

static const gsp_backend *backend_of(const gpuvec_context *ctx)
{
#ifdef GPUVEC_WITH_CUDA
    if (gpuvec_context_backend(ctx) == GPUVEC_BACKEND_CUDA)
        return gsp_cuda_backend();
#endif
    (void)ctx;
    return gsp_cpu_backend();
}

gpuvec_status gpusparse_map_new(gpuvec_context *ctx, gpuvec_type key_type, gpusparse_map **map)
{
    gpuvec_status status = gpuvec_private_enter(ctx);
    void *memory = NULL;

    if (map)
        *map = NULL;
    if (status != GPUVEC_OK)
        return status;
    if (!map)
        return gpuvec_private_fail(ctx, GPUVEC_ERROR_ARGUMENT, "map is NULL");
    if (key_type != GPUVEC_I32 && key_type != GPUVEC_U32 && !gpusparse_is_wide_(key_type))
        return gpuvec_private_fail(ctx, GPUVEC_ERROR_ARGUMENT,
                                   "key_type is %s, and must be i32, u32, i64 or u64",
                                   gpuvec_type_name(key_type));
    status = gpuvec_private_allocate(ctx, GPUVEC_MEMORY_HOST, sizeof **map, &memory);
    if (status != GPUVEC_OK)
        return status;
    gpuvec_private_retain(ctx);
    *map = memory;
    **map = (gpusparse_map){
        .ctx = ctx,
        .store = gsp_empty_store(ctx, backend_of(ctx), key_type),
        .inbox = gsp_empty_inbox(),
    };
    return GPUVEC_OK;
}

void gpusparse_map_free(gpusparse_map *map)
{
    gpuvec_context *ctx;

    if (!map)
        return;
    if (map->loans) {
        map->loans--;
        return;
    }
    ctx = map->ctx;
    if (map->ranges)
        gpuvec_private_free(ctx, GPUVEC_MEMORY_HOST, map->ranges,
                            gsp_ranges_bytes(map->ranges->count));
    gsp_free_flusher(&map->store.schema, &map->flusher);
    gsp_free_inbox(&map->store.schema, &map->inbox);
    gsp_free_store(&map->store);
    gpuvec_private_free(ctx, GPUVEC_MEMORY_HOST, map, sizeof *map);
    gpuvec_private_release(ctx);
}

gsp_tuning *gpusparse_private_tuning(gpusparse_map *map)
{
    return &map->store.tuning;
}

gpuvec_status gpusparse_map_swap(gpusparse_map *a, gpusparse_map *b)
{
    gpusparse_map held;
    gpuvec_status status;

    if (!a)
        return gpuvec_private_fail(b ? b->ctx : NULL, GPUVEC_ERROR_ARGUMENT, "a is NULL");
    status = gsp_enter(a);
    if (status == GPUVEC_OK)
        status = gsp_require(a, b, "b");
    if (status != GPUVEC_OK)
        return status;
    if (a->ctx != b->ctx)
        return gpuvec_private_fail(a->ctx, GPUVEC_ERROR_ARGUMENT, "b belongs to another context");
    held = *a;
    *a = *b;
    *b = held;
    b->loans = a->loans;
    a->loans = held.loans;
    return GPUVEC_OK;
}
