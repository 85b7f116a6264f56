/* SPDX-License-Identifier: MIT */
/* Making, checking, resizing and freeing vectors. */
#include "vector.h"

#include "types.h"

gpuvec_vector gvec_vector_on(gpuvec_context *ctx, gpuvec_type type, void *data, size_t length)
{
    return (gpuvec_vector){
        .ctx = ctx, .references = 1, .type = type, .length = length, .stride = 1, .data = data};
}

gpuvec_vector *gvec_vector_handle(gpuvec_context *ctx, gpuvec_type type, size_t length)
{
    gpuvec_vector *vector = gvec_host_new(ctx, sizeof *vector);

    if (vector) {
        *vector = gvec_vector_on(ctx, type, NULL, length);
        gpuvec_private_retain(ctx);
    }
    return vector;
}

void gpuvec_vector_free(gpuvec_vector *vector)
{
    if (!vector || --vector->references)
        return;

    gpuvec_context *ctx = vector->ctx;

    if (vector->lazy)
        ctx->upcalls->free_lazy(ctx, vector->lazy);
    if (vector->keyed) {
        vector->keyed->source.release(vector->keyed->source.user);
        gvec_host_free(ctx, vector->keyed, sizeof *vector->keyed);
    }
    gpuvec_private_buffer_release(vector->buffer);
    gvec_host_free(ctx, vector, sizeof *vector);
    gpuvec_private_release(ctx);
}

gpuvec_status gvec_refuse_keyed(const gpuvec_vector *vector, const char *name)
{
    return vector->keyed ? gpuvec_private_fail(vector->ctx, GPUVEC_ERROR_ARGUMENT, GVEC_ONLY_BY_KEY,
                                               name, name)
                         : GPUVEC_OK;
}

gpuvec_status gpuvec_private_check(gpuvec_context *ctx, const gpuvec_vector *vector,
                                   const char *name, gpuvec_access access)
{
    if (!vector)
        return gvec_fail_null(ctx, name);
    if (vector->ctx != ctx)
        return gpuvec_private_fail(ctx, GPUVEC_ERROR_ARGUMENT, "%s belongs to another context",
                                   name);
    if (vector->keyed)
        return gvec_refuse_keyed(vector, name);
    if (vector->buffer && vector->generation != vector->buffer->generation)
        return gpuvec_private_fail(ctx, GPUVEC_ERROR_OUTDATED,
                                   "%s is an outdated view: its source was resized or flushed",
                                   name);
    if (access == GPUVEC_ACCESS_WRITE && (vector->lazy || vector->read_only))
        return gpuvec_private_fail(ctx, GPUVEC_ERROR_ARGUMENT, "%s is %s, and cannot be written",
                                   name, vector->lazy ? "lazy" : "read-only");
    return vector->lazy ? ctx->upcalls->check_lazy(vector, name) : GPUVEC_OK;
}

gpuvec_status gpuvec_private_check_output(gpuvec_context *ctx, gpuvec_vector *vector,
                                          const char *name, size_t length)
{
    const gpuvec_status status = gpuvec_private_check(ctx, vector, name, GPUVEC_ACCESS_WRITE);

    if (status != GPUVEC_OK || vector->length == length)
        return status;
    if (gvec_vector_can_grow(vector))
        return gpuvec_vector_resize(vector, length);
    return gpuvec_private_fail(ctx, GPUVEC_ERROR_LENGTH, "%s has length %zu, but needs %zu", name,
                               vector->length, length);
}

gpuvec_status gvec_vector_enter(const gpuvec_vector *vector, const char *name, gpuvec_access access)
{
    if (!vector)
        return gvec_fail_null(NULL, name);

    const gpuvec_status status = gpuvec_private_enter(vector->ctx);

    return status == GPUVEC_OK ? gpuvec_private_check(vector->ctx, vector, name, access) : status;
}

gpuvec_status gvec_vector_check_range(const gpuvec_vector *vector, size_t first, size_t count,
                                      size_t step)
{
    if (first <= vector->length &&
        (count == 0 ||
         (first < vector->length && count - 1 <= (vector->length - 1 - first) / step)))
        return GPUVEC_OK;
    if (step == 1)
        return gpuvec_private_fail(vector->ctx, GPUVEC_ERROR_LENGTH,
                                   "%zu elements from element %zu do not fit in length %zu", count,
                                   first, vector->length);
    return gpuvec_private_fail(vector->ctx, GPUVEC_ERROR_LENGTH,
                               "%zu elements from element %zu, %zu apart, do not fit in length %zu",
                               count, first, step, vector->length);
}

static gpuvec_status enter_to_make(gpuvec_context *ctx, gpuvec_type type, gpuvec_vector **vector)
{
    if (vector)
        *vector = NULL;

    const gpuvec_status status = gpuvec_private_enter(ctx);

    if (status != GPUVEC_OK)
        return status;
    return vector ? gvec_check_type(ctx, type, "type") : gvec_fail_null(ctx, "vector");
}

gpuvec_status gpuvec_vector_new(gpuvec_context *ctx, gpuvec_type type, size_t length,
                                gpuvec_vector **vector)
{
    gpuvec_status status = enter_to_make(ctx, type, vector);

    if (status != GPUVEC_OK)
        return status;

    gpuvec_vector *made = gvec_vector_handle(ctx, type, 0);

    if (!made)
        return GPUVEC_ERROR_MEMORY;
    made->owner = true;
    status = gpuvec_vector_resize(made, length);
    if (status == GPUVEC_OK)
        *vector = made;
    else
        gpuvec_vector_free(made);
    return status;
}

static gpuvec_status check_foreign(gpuvec_context *ctx, gpuvec_type type, const void *data,
                                   size_t length)
{
    const size_t size = gpuvec_type_size(type);

    if (length == 0)
        return GPUVEC_OK;
    if (!data)
        return gvec_fail_null(ctx, "data");
    if (length >= GVEC_LENGTH_LIMIT || length > PTRDIFF_MAX / size ||
        length * size > UINTPTR_MAX - (uintptr_t)data)
        return gpuvec_private_fail(ctx, GPUVEC_ERROR_LIMIT,
                                   "a length of %zu is too large for %s elements", length,
                                   gpuvec_type_name(type));
    if ((uintptr_t)data % gvec_storage_size(type))
        return gpuvec_private_fail(ctx, GPUVEC_ERROR_ARGUMENT,
                                   "data is not aligned to the %u bytes of %s",
                                   gvec_storage_size(type), gpuvec_type_name(gvec_part_type(type)));
    return ctx->backend->check_foreign(ctx, data);
}

gpuvec_status gpuvec_vector_wrap(gpuvec_context *ctx, gpuvec_type type, void *data, size_t length,
                                 gpuvec_vector **vector)
{
    gpuvec_status status = enter_to_make(ctx, type, vector);

    if (status == GPUVEC_OK)
        status = check_foreign(ctx, type, data, length);
    if (status != GPUVEC_OK)
        return status;
    *vector = gvec_vector_handle(ctx, type, length);
    if (!*vector)
        return GPUVEC_ERROR_MEMORY;
    (*vector)->data = data;
    return GPUVEC_OK;
}

gpuvec_status gpuvec_private_buffer_view(gpuvec_buffer *buffer, gpuvec_type type, void *data,
                                         size_t length, size_t stride, gpuvec_access access,
                                         gpuvec_vector **view)
{
    gpuvec_vector *vector = gvec_vector_handle(buffer->ctx, type, length);

    *view = vector;
    if (!vector)
        return GPUVEC_ERROR_MEMORY;
    vector->read_only = access == GPUVEC_ACCESS_READ;
    vector->stride = stride;
    vector->data = data;
    vector->buffer = buffer;
    vector->generation = buffer->generation;
    gvec_buffer_retain(buffer);
    return GPUVEC_OK;
}

gpuvec_status gpuvec_private_keyed_vector(gpuvec_context *ctx, gpuvec_type type,
                                          const gpuvec_keyed_source *source, gpuvec_vector **vector)
{
    gpuvec_vector *made = gvec_vector_handle(ctx, type, 0);

    if (made)
        made->keyed = gvec_host_new(ctx, sizeof *made->keyed);
    if (!made || !made->keyed) {
        gpuvec_vector_free(made);
        return GPUVEC_ERROR_MEMORY;
    }
    made->keyed->source = *source;
    made->read_only = true;
    *vector = made;
    return GPUVEC_OK;
}

gpuvec_context *gpuvec_vector_context(const gpuvec_vector *vector)
{
    return vector ? vector->ctx : NULL;
}

gpuvec_type gpuvec_vector_type(const gpuvec_vector *vector)
{
    return vector ? vector->type : GPUVEC_BOOL;
}

size_t gpuvec_vector_length(const gpuvec_vector *vector)
{
    return vector ? vector->length : 0;
}

size_t gpuvec_vector_stride(const gpuvec_vector *vector)
{
    return vector ? vector->stride : 0;
}

gpuvec_status gpuvec_vector_data(const gpuvec_vector *vector, void **data)
{
    if (data)
        *data = NULL;

    const gpuvec_status status = gvec_vector_enter(vector, "vector", GPUVEC_ACCESS_READ);

    if (status != GPUVEC_OK)
        return status;
    if (!data)
        return gvec_fail_null(vector->ctx, "data");
    if (vector->lazy)
        return gpuvec_private_fail(vector->ctx, GPUVEC_ERROR_ARGUMENT,
                                   "vector is lazy, and has no memory");
    *data = vector->data;
    return GPUVEC_OK;
}

void *gpuvec_private_packed(const gpuvec_vector *vector)
{
    return vector->length == 1 || (vector->length && vector->stride == 1) ? vector->data : NULL;
}

static gpuvec_status enter_owner(const gpuvec_vector *vector, const char *name)
{
    const gpuvec_status status = gvec_vector_enter(vector, name, GPUVEC_ACCESS_WRITE);

    if (status != GPUVEC_OK || vector->owner)
        return status;
    return gpuvec_private_fail(vector->ctx, GPUVEC_ERROR_ARGUMENT,
                               "%s is a view or wraps foreign memory, and does not own it", name);
}

void gvec_vector_adopt(gpuvec_vector *vector, gpuvec_buffer *buffer, size_t length)
{
    gpuvec_private_buffer_outdate(vector->buffer);
    gpuvec_private_buffer_release(vector->buffer);
    vector->buffer = buffer;
    vector->generation = buffer ? buffer->generation : 0;
    vector->data = gpuvec_private_buffer_data(buffer);
    vector->length = length;
}

/* In elements. Memory that another library may still write is never used for a new length. */
static size_t capacity_of(const gpuvec_vector *vector)
{
    const gpuvec_buffer *buffer = vector->buffer;

    return buffer && !buffer->lent ? buffer->bytes / gpuvec_type_size(vector->type) : 0;
}

/* Zeroes the elements that a longer length adds, and the rest of the last 32-bit word. */
static gpuvec_status zero_new_elements(const gpuvec_vector *vector, char *data, size_t length)
{
    const size_t size = gpuvec_type_size(vector->type);
    const size_t kept = gvec_min_u64(length, vector->length) * size;

    return gpuvec_private_zero(vector->ctx, data + kept, (length * size + 3) / 4 * 4 - kept);
}

static gpuvec_status resize_in_place(gpuvec_vector *vector, size_t length)
{
    gpuvec_status status = gpuvec_private_refuse_capture(vector->ctx, "resize a vector");

    if (status == GPUVEC_OK)
        status = zero_new_elements(vector, vector->data, length);
    if (status == GPUVEC_OK) {
        gvec_buffer_retain(vector->buffer);
        gvec_vector_adopt(vector, vector->buffer, length);
    }
    return status;
}

/* Capacity grows by at least half, so that growth by small steps takes linear time in all. */
static gpuvec_status resize_by_moving(gpuvec_vector *vector, size_t length)
{
    gpuvec_context *ctx = vector->ctx;
    const size_t roomy = vector->length + vector->length / 2;
    const size_t kept = gvec_min_u64(length, vector->length) * gpuvec_type_size(vector->type);
    gpuvec_buffer *buffer = NULL;
    gpuvec_status status = GPUVEC_ERROR_MEMORY;

    if (length > vector->length && length < roomy)
        status = gvec_buffer_for(ctx, vector->type, roomy, &buffer);
    if (status == GPUVEC_ERROR_MEMORY)
        status = gvec_buffer_for(ctx, vector->type, length, &buffer);
    if (buffer)
        status = gpuvec_private_copy(ctx, buffer->data, vector->data, kept, GPUVEC_COPY_WITHIN);
    if (buffer && status == GPUVEC_OK)
        status = zero_new_elements(vector, buffer->data, length);
    if (status == GPUVEC_OK)
        gvec_vector_adopt(vector, buffer, length);
    else
        gpuvec_private_buffer_release(buffer);
    return status;
}

gpuvec_status gpuvec_vector_resize(gpuvec_vector *vector, size_t length)
{
    const gpuvec_status status = enter_owner(vector, "vector");

    if (status != GPUVEC_OK || length == vector->length)
        return status;

    gpuvec_buffer *zeros =
        vector->length ? NULL : gvec_buffer_at_hand(vector->ctx, vector->type, length);

    if (zeros) {
        gvec_vector_adopt(vector, zeros, length);
        return GPUVEC_OK;
    }

    const size_t capacity = capacity_of(vector);

    return length <= capacity && length > capacity / 2 ? resize_in_place(vector, length)
                                                       : resize_by_moving(vector, length);
}

gpuvec_status gpuvec_vector_clear(gpuvec_vector *vector)
{
    return gpuvec_vector_resize(vector, 0);
}

static void take_memory(gpuvec_vector *vector, const gpuvec_vector *from)
{
    vector->length = from->length;
    vector->data = from->data;
    vector->buffer = from->buffer;
    vector->generation = from->generation;
}

gpuvec_status gpuvec_vector_swap(gpuvec_vector *a, gpuvec_vector *b)
{
    gpuvec_status status = a || !b ? enter_owner(a, "a") : gvec_fail_null(b->ctx, "a");

    if (status == GPUVEC_OK)
        status = gpuvec_private_check(a->ctx, b, "b", GPUVEC_ACCESS_WRITE);
    if (status == GPUVEC_OK)
        status = enter_owner(b, "b");
    if (status != GPUVEC_OK)
        return status;
    if (a->type != b->type)
        return gpuvec_private_fail(a->ctx, GPUVEC_ERROR_ARGUMENT, "a is %s, but b is %s",
                                   gpuvec_type_name(a->type), gpuvec_type_name(b->type));

    const gpuvec_vector old_a = *a;

    take_memory(a, b);
    take_memory(b, &old_a);
    return GPUVEC_OK;
}
