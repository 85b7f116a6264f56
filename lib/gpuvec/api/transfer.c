/* SPDX-License-Identifier: MIT */
/* Copies between vectors, and to and from the host. What is not packed goes through scratch. */
#include "gpuvec/runtime/vector.h"

gpuvec_status gpuvec_private_pack(const gpuvec_vector *source, gpuvec_type type, void *target)
{
    const void *packed = gpuvec_private_packed(source);

    if (packed && type == source->type && type != GPUVEC_BOOL)
        return gpuvec_private_copy(source->ctx, target, packed,
                                   source->length * gpuvec_type_size(type), GPUVEC_COPY_WITHIN);

    gpuvec_vector vector = gvec_vector_on(source->ctx, type, target, source->length);

    return GPUVEC_EVAL(source->ctx, "target = source", GPUVEC_AS("target", &vector), source);
}

gpuvec_status gpuvec_private_unpack(gpuvec_vector *target, gpuvec_type type, const void *source)
{
    const gpuvec_vector vector = gvec_vector_on(target->ctx, type, (void *)source, target->length);

    return GPUVEC_EVAL(target->ctx, "target = source", target, GPUVEC_AS("source", &vector));
}

static gpuvec_status enter_transfer(const gpuvec_vector *vector, gpuvec_access access, size_t first,
                                    size_t count, size_t step, const void *host)
{
    const gpuvec_status status = gvec_vector_enter(vector, "vector", access);

    if (status != GPUVEC_OK)
        return status;
    if (count && !host)
        return gvec_fail_null(vector->ctx, "host");
    if (step == 0)
        return gpuvec_private_fail(vector->ctx, GPUVEC_ERROR_ARGUMENT, "step is 0");
    return gvec_vector_check_range(vector, first, count, step);
}

static gpuvec_status make_staging(const gpuvec_vector *vector, size_t count, gpuvec_vector *staging)
{
    const size_t size = gpuvec_type_size(vector->type);
    void *memory;
    const gpuvec_status status =
        gpuvec_private_scratch(vector->ctx, GPUVEC_SCRATCH_ALGORITHM,
                               count <= SIZE_MAX / size ? count * size : SIZE_MAX, &memory);

    *staging = gvec_vector_on(vector->ctx, vector->type, memory, count);
    return status;
}

static bool is_packed(const gpuvec_vector *vector, size_t count, size_t step)
{
    return !vector->lazy && (count == 1 || (step == 1 && vector->stride == 1));
}

gpuvec_status gpuvec_vector_read_slice(const gpuvec_vector *vector, size_t first, size_t count,
                                       size_t step, void *host)
{
    gpuvec_status status = enter_transfer(vector, GPUVEC_ACCESS_READ, first, count, step, host);

    if (status != GPUVEC_OK)
        return status;
    if (count == 0)
        return gpuvec_context_sync(vector->ctx);

    const size_t size = gpuvec_type_size(vector->type);

    if (is_packed(vector, count, step))
        return gpuvec_private_copy(vector->ctx, host, vector->data + first * vector->stride * size,
                                   count * size, GPUVEC_COPY_TO_HOST);

    const size_t end = first + (count - 1) * step + 1;
    gpuvec_vector staging;

    status = gpuvec_private_refuse_capture(vector->ctx, "wait");
    if (status == GPUVEC_OK)
        status = make_staging(vector, count, &staging);
    if (status == GPUVEC_OK)
        status = GPUVEC_EVAL(vector->ctx, "staging = vector[first:end:step]", &staging, vector,
                             first, end, GPUVEC_AS("step", count > 1 ? step : 1));
    return status == GPUVEC_OK ? gpuvec_private_copy(vector->ctx, host, staging.data, count * size,
                                                     GPUVEC_COPY_TO_HOST)
                               : status;
}

gpuvec_status gpuvec_vector_read(const gpuvec_vector *vector, size_t first, size_t count,
                                 void *host)
{
    return gpuvec_vector_read_slice(vector, first, count, 1, host);
}

gpuvec_status gpuvec_vector_write(gpuvec_vector *vector, size_t first, size_t count,
                                  const void *host)
{
    gpuvec_status status = enter_transfer(vector, GPUVEC_ACCESS_WRITE, first, count, 1, host);

    if (status != GPUVEC_OK || count == 0)
        return status;

    const size_t size = gpuvec_type_size(vector->type);

    if (is_packed(vector, count, 1))
        return gpuvec_private_copy(vector->ctx, vector->data + first * vector->stride * size, host,
                                   count * size, GPUVEC_COPY_FROM_HOST);

    gpuvec_vector staging;

    status = make_staging(vector, count, &staging);
    if (status == GPUVEC_OK)
        status = gpuvec_private_copy(vector->ctx, staging.data, host, count * size,
                                     GPUVEC_COPY_FROM_HOST);
    return status == GPUVEC_OK ? GPUVEC_EVAL(vector->ctx, "vector[first:first + count] = staging",
                                             vector, first, count, &staging)
                               : status;
}

static gpuvec_status enter_element(const gpuvec_vector *vector, gpuvec_access access, size_t index,
                                   const void *value)
{
    const gpuvec_status status = gvec_vector_enter(vector, "vector", access);

    if (status != GPUVEC_OK)
        return status;
    if (!value)
        return gvec_fail_null(vector->ctx, "value");
    if (index >= vector->length)
        return gpuvec_private_fail(vector->ctx, GPUVEC_ERROR_INDEX,
                                   "index %zu is out of range for length %zu", index,
                                   vector->length);
    return GPUVEC_OK;
}

gpuvec_status gpuvec_vector_get(const gpuvec_vector *vector, size_t index, void *value)
{
    const gpuvec_status status = enter_element(vector, GPUVEC_ACCESS_READ, index, value);

    return status == GPUVEC_OK ? gpuvec_vector_read(vector, index, 1, value) : status;
}

gpuvec_status gpuvec_vector_set(gpuvec_vector *vector, size_t index, const void *value)
{
    const gpuvec_status status = enter_element(vector, GPUVEC_ACCESS_WRITE, index, value);

    return status == GPUVEC_OK ? gpuvec_vector_write(vector, index, 1, value) : status;
}

/* A failure on the source's side is reported in the target's context too. */
static gpuvec_status copy_between_contexts(gpuvec_vector *target, const gpuvec_vector *source)
{
    gpuvec_context *ctx = target->ctx;
    gpuvec_vector staging;
    void *host = NULL;
    const size_t bytes = source->length * gpuvec_type_size(source->type);
    gpuvec_status status =
        source->length <= PTRDIFF_MAX / gpuvec_type_size(GPUVEC_C128)
            ? gpuvec_private_allocate(ctx, GPUVEC_MEMORY_HOST, bytes, &host)
            : gpuvec_private_fail(ctx, GPUVEC_ERROR_LIMIT,
                                  "source's length, %zu, is too large to copy", source->length);

    if (status == GPUVEC_OK) {
        status = gpuvec_vector_read(source, 0, source->length, host);
        if (status != GPUVEC_OK)
            gpuvec_private_fail(ctx, status, "source: %s", source->ctx->message);
    }
    if (status == GPUVEC_OK) {
        staging = gvec_vector_on(ctx, source->type, NULL, 0);
        status = make_staging(&staging, source->length, &staging);
    }
    if (status == GPUVEC_OK)
        status = gpuvec_private_copy(ctx, staging.data, host, bytes, GPUVEC_COPY_FROM_HOST);
    if (status == GPUVEC_OK)
        status = GPUVEC_EVAL(ctx, "target = source", target, GPUVEC_AS("source", &staging));
    gvec_host_free(ctx, host, bytes);
    return status;
}

gpuvec_status gpuvec_vector_copy(gpuvec_vector *target, const gpuvec_vector *source)
{
    if (!target)
        return gvec_fail_null(gpuvec_vector_context(source), "target");

    const gpuvec_status status = gvec_vector_enter(target, "target", GPUVEC_ACCESS_WRITE);

    if (status != GPUVEC_OK)
        return status;
    if (!source)
        return gvec_fail_null(target->ctx, "source");
    if (source->keyed)
        return gpuvec_private_check(target->ctx, source, "source", GPUVEC_ACCESS_READ);
    if (target->length != source->length && !gvec_vector_can_grow(target))
        return gpuvec_private_fail(target->ctx, GPUVEC_ERROR_LENGTH,
                                   "target has length %zu, but source has %zu", target->length,
                                   source->length);
    if (source->ctx != target->ctx)
        return copy_between_contexts(target, source);
    return GPUVEC_EVAL(target->ctx, "target = source", target, source);
}
