/* SPDX-License-Identifier: MIT */
/* Lends vectors as DLPack tensors, and makes vectors on the memory of others' tensors. */
#include <inttypes.h>
#include <limits.h>

#include "common.h"
#include "dlpack_abi.h"
#include "gpuvec/runtime/vector.h"

typedef struct DLManagedTensorVersioned versioned_tensor;
typedef struct DLManagedTensor legacy_tensor;

/* An exported tensor, in both forms, of which the taker sees one. */
typedef struct loan {
    versioned_tensor versioned;
    legacy_tensor legacy;
    gpuvec_vector *view; /* keeps the memory and the context alive */
    int64_t length;
    int64_t stride;
} loan;

/* An imported tensor. At most one of the two is set, and neither until the import has succeeded. */
typedef struct debt {
    gpuvec_context *ctx;
    versioned_tensor *versioned;
    legacy_tensor *legacy;
} debt;

/* A tensor's elements, as a vector sees them. */
typedef struct layout {
    gpuvec_type type;
    void *data;
    size_t length;
    size_t stride;
} layout;

static const struct {
    char kind;
    uint8_t code;
} codes[] = {{'i', GVEC_DL_INT},  {'u', GVEC_DL_UINT},    {'f', GVEC_DL_FLOAT},
             {'b', GVEC_DL_BOOL}, {'c', GVEC_DL_COMPLEX}, {GVEC_EXCHANGE_BFLOAT, GVEC_DL_BFLOAT}};

static bool on_gpu(const gpuvec_context *ctx)
{
    return gpuvec_context_backend(ctx) == GPUVEC_BACKEND_CUDA;
}

static gpuvec_status order_streams(gpuvec_context *ctx, void *earlier, void *later)
{
    /* The protocol's stream -1 asks for no ordering. */
    if ((intptr_t)earlier == -1 || (intptr_t)later == -1)
        return GPUVEC_OK;
    return ctx->backend->order_streams(ctx, earlier, later);
}

/* ---- Out ---- */

static void end_loan(loan *lent)
{
    gpuvec_vector *view = lent->view;

    gpuvec_private_free(gpuvec_vector_context(view), GPUVEC_MEMORY_HOST, lent, sizeof *lent);
    gpuvec_vector_free(view);
}

static void delete_versioned(versioned_tensor *tensor)
{
    if (tensor)
        end_loan(tensor->manager_ctx);
}

static void delete_legacy(legacy_tensor *tensor)
{
    if (tensor)
        end_loan(tensor->manager_ctx);
}

static uint8_t code_of(gpuvec_type type)
{
    size_t i = 0;

    while (codes[i].kind != gvec_exchange_kind(type))
        i++;
    return codes[i].code;
}

static void describe_loan(loan *lent, gpuvec_vector *view, void *data)
{
    const gpuvec_context *ctx = gpuvec_vector_context(view);
    const size_t length = gpuvec_vector_length(view);
    const gvec_dl_tensor tensor = {
        .data = length ? data : NULL,
        .device_type = on_gpu(ctx) ? GVEC_DL_CUDA : GVEC_DL_CPU,
        .device_id = on_gpu(ctx) ? gpuvec_context_device(ctx) : 0,
        .ndim = 1,
        .code = code_of(gpuvec_vector_type(view)),
        .bits = (uint8_t)(CHAR_BIT * gpuvec_type_size(gpuvec_vector_type(view))),
        .lanes = 1,
        .shape = &lent->length,
        .strides = &lent->stride,
    };

    *lent = (loan){
        .versioned = {.major = GVEC_DL_MAJOR,
                      .manager_ctx = lent,
                      .deleter = delete_versioned,
                      .flags = view->read_only ? GVEC_DL_READ_ONLY : 0,
                      .dl_tensor = tensor},
        .legacy = {.dl_tensor = tensor, .manager_ctx = lent, .deleter = delete_legacy},
        .view = view,
        .length = (int64_t)length,
        .stride = length > 1 ? (int64_t)gpuvec_vector_stride(view) : 1,
    };
}

/* tensor is where the caller wants the result. */
static gpuvec_status check_loan(const gpuvec_vector *vector, const void *tensor)
{
    gpuvec_context *ctx;
    const gpuvec_status status = gvec_exchange_enter(vector, &ctx);

    return status || tensor ? status : gvec_fail_null(ctx, "tensor");
}

static gpuvec_status lend(const gpuvec_vector *vector, void *stream, loan **lent)
{
    gpuvec_context *ctx = gpuvec_vector_context(vector);
    gpuvec_vector *view = NULL;
    void *data = NULL;
    void *memory = NULL;
    gpuvec_status status = gpuvec_vector_data(vector, &data);

    if (!status)
        status = gpuvec_vector_view(vector, 0, gpuvec_vector_length(vector), 1, &view);
    if (!status)
        status = order_streams(ctx, gpuvec_context_stream(ctx), stream);
    if (!status)
        status = gpuvec_private_allocate(ctx, GPUVEC_MEMORY_HOST, sizeof(loan), &memory);
    if (status) {
        gpuvec_vector_free(view);
        return status;
    }
    if (view->buffer)
        view->buffer->lent = true;
    *lent = memory;
    describe_loan(*lent, view, data);
    return GPUVEC_OK;
}

gpuvec_status gpuvec_vector_to_dlpack(const gpuvec_vector *vector, void *stream,
                                      versioned_tensor **tensor)
{
    loan *lent = NULL;
    gpuvec_status status = check_loan(vector, tensor);

    if (!status)
        status = lend(vector, stream, &lent);
    if (tensor)
        *tensor = lent ? &lent->versioned : NULL;
    return status;
}

gpuvec_status gpuvec_vector_to_dlpack_legacy(const gpuvec_vector *vector, void *stream,
                                             legacy_tensor **tensor)
{
    loan *lent = NULL;
    gpuvec_status status = check_loan(vector, tensor);

    if (!status && vector->read_only && !vector->lazy)
        status = gpuvec_private_fail(vector->ctx, GPUVEC_ERROR_ARGUMENT,
                                     "vector is read-only, which only the versioned tensor of "
                                     "gpuvec_vector_to_dlpack can say");
    if (!status)
        status = lend(vector, stream, &lent);
    if (tensor)
        *tensor = lent ? &lent->legacy : NULL;
    return status;
}

/* ---- In ---- */

static gpuvec_status check_device(gpuvec_context *ctx, const gvec_dl_tensor *tensor)
{
    const int32_t where = tensor->device_type;
    const bool host = where == GVEC_DL_CPU || where == GVEC_DL_CUDA_HOST;

    if (!host && where != GVEC_DL_CUDA && where != GVEC_DL_CUDA_MANAGED)
        return gpuvec_private_fail(
            ctx, GPUVEC_ERROR_FORMAT,
            "tensor has the device type %" PRId32 ", which is neither the CPU nor CUDA", where);
    if (host == on_gpu(ctx))
        return gpuvec_private_fail(ctx, GPUVEC_ERROR_ARGUMENT,
                                   "tensor is in %s memory, but the context is on %s",
                                   host ? "host" : "GPU", gpuvec_context_description(ctx));
    if (where == GVEC_DL_CUDA && tensor->device_id != gpuvec_context_device(ctx))
        return gpuvec_private_fail(ctx, GPUVEC_ERROR_ARGUMENT,
                                   "tensor is on GPU %" PRId32 ", but the context is on GPU %d",
                                   tensor->device_id, gpuvec_context_device(ctx));
    return GPUVEC_OK;
}

static gpuvec_status find_type(gpuvec_context *ctx, const gvec_dl_tensor *tensor, layout *found)
{
    for (size_t i = 0; i < sizeof codes / sizeof codes[0]; i++)
        if (codes[i].code == tensor->code && tensor->lanes == 1 && tensor->bits % CHAR_BIT == 0 &&
            gvec_exchange_type(codes[i].kind, tensor->bits / CHAR_BIT, &found->type))
            return GPUVEC_OK;
    return gpuvec_private_fail(
        ctx, GPUVEC_ERROR_FORMAT,
        "tensor has type code %d with %d bits and %d lanes; vectors hold "
        "bool, integers of 8 to 64 bits, floats of 16 to 64 bits, bf16, c64 or c128",
        tensor->code, tensor->bits, tensor->lanes);
}

static gpuvec_status find_length(gpuvec_context *ctx, const gvec_dl_tensor *tensor, layout *found)
{
    bool overflow = false;
    bool empty = false;

    if (tensor->ndim < 0 || (tensor->ndim > 0 && !tensor->shape))
        return gpuvec_private_fail(ctx, GPUVEC_ERROR_FORMAT,
                                   "tensor has %" PRId32 " dimensions and no shape", tensor->ndim);
    found->length = 1;
    for (int32_t d = 0; d < tensor->ndim; d++) {
        if (tensor->shape[d] < 0)
            return gpuvec_private_fail(ctx, GPUVEC_ERROR_FORMAT,
                                       "tensor's dimension %" PRId32 " is %" PRId64, d,
                                       tensor->shape[d]);
        overflow |= __builtin_mul_overflow(found->length, tensor->shape[d], &found->length);
        empty |= tensor->shape[d] == 0;
    }
    if (overflow && !empty)
        return gpuvec_private_fail(ctx, GPUVEC_ERROR_LIMIT, "tensor's length overflows");
    return GPUVEC_OK;
}

/* The stride of a dimension of one element means nothing, and libraries put anything there. */
static gpuvec_status find_stride(gpuvec_context *ctx, const gvec_dl_tensor *tensor, layout *found)
{
    int64_t expected = 0;

    found->stride = 1;
    for (int32_t d = tensor->ndim - 1; d >= 0 && tensor->strides && found->length; d--) {
        const int64_t stride = tensor->strides[d];

        if (tensor->shape[d] == 1)
            continue;
        if (stride <= 0 || (expected && stride != expected))
            return gpuvec_private_fail(ctx, GPUVEC_ERROR_FORMAT,
                                       "tensor's dimension %" PRId32 " has the stride %" PRId64
                                       ", so its elements are not evenly spaced and ascending; "
                                       "make it contiguous first",
                                       d, stride);
        if (!expected)
            found->stride = (size_t)stride;
        if (__builtin_mul_overflow(stride, tensor->shape[d], &expected))
            return gpuvec_private_fail(ctx, GPUVEC_ERROR_LIMIT, "tensor's extent overflows");
    }
    return GPUVEC_OK;
}

/* Wrapping the whole extent checks its size and its alignment, and that the back end can reach it.
 */
static gpuvec_status find_data(gpuvec_context *ctx, const gvec_dl_tensor *tensor, layout *found)
{
    gpuvec_vector *extent;

    if (!found->length)
        return GPUVEC_OK;
    if (!tensor->data)
        return gpuvec_private_fail(ctx, GPUVEC_ERROR_FORMAT, "tensor has %zu elements and no data",
                                   found->length);
    found->data = (char *)tensor->data + tensor->byte_offset;

    const gpuvec_status status = gpuvec_vector_wrap(
        ctx, found->type, found->data, (found->length - 1) * found->stride + 1, &extent);

    gpuvec_vector_free(extent);
    return status;
}

static void repay(void *user)
{
    const debt owed = *(const debt *)user;

    gpuvec_private_free(owed.ctx, GPUVEC_MEMORY_HOST, user, sizeof owed);
    if (owed.versioned && owed.versioned->deleter)
        owed.versioned->deleter(owed.versioned);
    if (owed.legacy && owed.legacy->deleter)
        owed.legacy->deleter(owed.legacy);
}

static gpuvec_status make_vector(debt owed, const layout *found, gpuvec_access access,
                                 gpuvec_vector **vector)
{
    gpuvec_buffer *buffer;
    void *memory;
    gpuvec_status status =
        gpuvec_private_allocate(owed.ctx, GPUVEC_MEMORY_HOST, sizeof owed, &memory);

    if (status)
        return status;

    debt *record = memory;

    *record = (debt){.ctx = owed.ctx};
    status = gpuvec_private_buffer_borrow(owed.ctx, found->data, repay, record, &buffer);
    if (status) {
        repay(record);
        return status;
    }
    status = gpuvec_private_buffer_view(buffer, found->type, found->data, found->length,
                                        found->stride, access, vector);
    if (!status)
        *record = owed;
    gpuvec_private_buffer_release(buffer);
    return status;
}

static gpuvec_status borrow(debt owed, const gvec_dl_tensor *tensor, gpuvec_access access,
                            void *stream, gpuvec_vector **vector)
{
    layout found = {0};
    gpuvec_status status = check_device(owed.ctx, tensor);

    if (!status)
        status = find_type(owed.ctx, tensor, &found);
    if (!status)
        status = find_length(owed.ctx, tensor, &found);
    if (!status)
        status = find_stride(owed.ctx, tensor, &found);
    if (!status)
        status = find_data(owed.ctx, tensor, &found);
    if (!status)
        status = order_streams(owed.ctx, stream, gpuvec_context_stream(owed.ctx));
    return status ? status : make_vector(owed, &found, access, vector);
}

gpuvec_status gpuvec_vector_from_dlpack(gpuvec_context *ctx, versioned_tensor *tensor, void *stream,
                                        gpuvec_vector **vector)
{
    const gpuvec_status status = gvec_exchange_enter_new(ctx, vector);

    if (status || !tensor)
        return status ? status : gvec_fail_null(ctx, "tensor");
    if (tensor->major != GVEC_DL_MAJOR)
        return gpuvec_private_fail(ctx, GPUVEC_ERROR_FORMAT,
                                   "tensor is of DLPack %" PRIu32 ".%" PRIu32 ", not 1.x",
                                   tensor->major, tensor->minor);
    return borrow((debt){.ctx = ctx, .versioned = tensor}, &tensor->dl_tensor,
                  tensor->flags & GVEC_DL_READ_ONLY ? GPUVEC_ACCESS_READ : GPUVEC_ACCESS_WRITE,
                  stream, vector);
}

gpuvec_status gpuvec_vector_from_dlpack_legacy(gpuvec_context *ctx, legacy_tensor *tensor,
                                               void *stream, gpuvec_vector **vector)
{
    const gpuvec_status status = gvec_exchange_enter_new(ctx, vector);

    if (status || !tensor)
        return status ? status : gvec_fail_null(ctx, "tensor");
    return borrow((debt){.ctx = ctx, .legacy = tensor}, &tensor->dl_tensor, GPUVEC_ACCESS_WRITE,
                  stream, vector);
}
