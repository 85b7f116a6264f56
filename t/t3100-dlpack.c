/* SPDX-License-Identifier: MIT */
/* DLPack in and out: layout, ownership, refusals and failed allocations. */
#include <gpuvec-exchange.h>

#include "gpuvec/api/exchange/dlpack_abi.h"
#include "ledger.h"
#include "tap.h"

typedef struct DLManagedTensorVersioned versioned_tensor;
typedef struct DLManagedTensor legacy_tensor;

/* Another library's tensor, on twelve floats: 0, 1, 2 and so on. */
typedef struct foreign {
    versioned_tensor tensor;
    int64_t shape[3];
    int64_t strides[3];
    int deletions;
    gpuvec_vector *memory;
} foreign;

static void count_deletion(versioned_tensor *tensor)
{
    ((foreign *)tensor->manager_ctx)->deletions++;
}

static void count_legacy_deletion(legacy_tensor *tensor)
{
    ((foreign *)tensor->manager_ctx)->deletions++;
}

static bool on_gpu(const gpuvec_context *ctx)
{
    return gpuvec_context_backend(ctx) == GPUVEC_BACKEND_CUDA;
}

static gvec_dl_tensor *make_foreign(gpuvec_context *ctx, foreign *other)
{
    gvec_dl_tensor *plain = &other->tensor.dl_tensor;

    *other = (foreign){
        .tensor = {.major = 1, .minor = 7, .manager_ctx = other, .deleter = count_deletion},
        .shape = {12},
        .strides = {1},
        .memory = VECTOR_OF(ctx, GPUVEC_F32, float, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11),
    };
    *plain = (gvec_dl_tensor){.device_type = on_gpu(ctx) ? 2 : 1,
                              .device_id = on_gpu(ctx) ? gpuvec_context_device(ctx) : 0,
                              .ndim = 1,
                              .code = 2,
                              .bits = 32,
                              .lanes = 1,
                              .shape = other->shape,
                              .strides = other->strides};
    CHECK_OK(ctx, gpuvec_vector_data(other->memory, &plain->data));
    return plain;
}

static gpuvec_vector *take(gpuvec_context *ctx, versioned_tensor *tensor)
{
    gpuvec_vector *vector;

    CHECK_OK(ctx, gpuvec_vector_from_dlpack(ctx, tensor, NULL, &vector));
    return vector;
}

static void check_taken(gpuvec_context *ctx, foreign *other, const float *want, size_t length)
{
    gpuvec_vector *vector = take(ctx, &other->tensor);

    CHECK_VECTOR(vector, want, length);
    gpuvec_vector_free(vector);
}

static void describes_a_view(gpuvec_context *ctx)
{
    gpuvec_vector *base = tap_vector(ctx, GPUVEC_U16, 10, NULL);
    gpuvec_vector *view;
    versioned_tensor *tensor;
    void *data;

    CHECK_OK(ctx, gpuvec_vector_view(base, 1, 3, 4, &view));
    CHECK_OK(ctx, gpuvec_vector_data(base, &data));
    if (!CHECK_OK(ctx, gpuvec_vector_to_dlpack(tap_keep(view), NULL, &tensor)))
        return;

    const gvec_dl_tensor *plain = &tensor->dl_tensor;

    CHECK(tensor->major == 1 && tensor->flags == 0);
    CHECK((char *)plain->data + plain->byte_offset == (char *)data + 2);
    CHECK_INT(plain->device_type, on_gpu(ctx) ? 2 : 1);
    CHECK_INT(plain->device_id, on_gpu(ctx) ? gpuvec_context_device(ctx) : 0);
    CHECK(plain->code == 1 && plain->bits == 16 && plain->lanes == 1);
    CHECK(plain->ndim == 1 && plain->shape[0] == 3 && plain->strides[0] == 4);
    tensor->deleter(tensor);
}

static void every_type_returns(gpuvec_context *ctx)
{
    static const uint64_t bytes[6] = {0x0001010001000101, 0x0101, 0x01000001, 1, 0x0100, 0x010001};

    for (gpuvec_type type = GPUVEC_BOOL; type <= GPUVEC_C128; type++)
        for (size_t length = 0; length <= 3; length += 3) {
            gpuvec_vector *vector = tap_vector(ctx, type, length, bytes);
            gpuvec_vector *back;
            legacy_tensor *tensor;

            CHECK_OK(ctx, gpuvec_vector_to_dlpack_legacy(vector, NULL, &tensor));
            CHECK_OK(ctx, gpuvec_vector_from_dlpack_legacy(ctx, tensor, NULL, &back));
            CHECK_INT(gpuvec_vector_type(tap_keep(back)), type);
            CHECK_VECTOR(back, bytes, length);
        }
}

static void a_tensor_outlives_everything(gpuvec_context *ctx)
{
    ledger book = {0};
    gpuvec_context *giver = ledger_context(&book);
    gpuvec_vector *vector;
    versioned_tensor *tensor;

    CHECK_OK(giver, gpuvec_vector_new(giver, GPUVEC_I32, 2, &vector));
    CHECK_OK(giver, gpuvec_vector_write(vector, 0, 2, (const int32_t[]){7, 8}));
    CHECK_OK(giver, gpuvec_vector_to_dlpack(vector, gpuvec_context_stream(ctx), &tensor));
    CHECK_OK(giver, gpuvec_vector_resize(vector, 100000));
    gpuvec_vector_free(vector);
    gpuvec_context_free(giver);

    vector = take(ctx, tensor);
    CHECK_VALUES(vector, int32_t, 7, 8);
    CHECK(book.live_blocks > 0);
    gpuvec_vector_free(vector);
    CHECK_INT(book.live_blocks, 0);
}

static void deletes_after_the_last_use(gpuvec_context *ctx)
{
    foreign other;
    legacy_tensor legacy = {*make_foreign(ctx, &other), &other, count_legacy_deletion};
    gpuvec_vector *vector = take(ctx, &other.tensor);
    gpuvec_vector *view;

    CHECK_OK(ctx, gpuvec_vector_view(vector, 10, 2, 1, &view));
    gpuvec_vector_free(vector);
    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "view = -view", view));
    CHECK_INT(other.deletions, 0);
    gpuvec_vector_free(view);
    CHECK_INT(other.deletions, 1);
    CHECK_VALUES(other.memory, float, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, -10, -11);

    CHECK_OK(ctx, gpuvec_vector_from_dlpack_legacy(ctx, &legacy, NULL, &vector));
    gpuvec_vector_free(vector);
    CHECK_INT(other.deletions, 2);
    other.tensor.deleter = NULL;
    gpuvec_vector_free(take(ctx, &other.tensor));
}

static void takes_any_even_layout(gpuvec_context *ctx)
{
    foreign other;
    gvec_dl_tensor *plain = make_foreign(ctx, &other);

    plain->byte_offset = 4;
    plain->ndim = 3;
    other.shape[0] = 2, other.shape[1] = 1, other.shape[2] = 3;
    other.strides[0] = 6, other.strides[1] = -99, other.strides[2] = 2;
    check_taken(ctx, &other, (const float[]){1, 3, 5, 7, 9, 11}, 6);
    plain->strides = NULL;
    check_taken(ctx, &other, (const float[]){1, 2, 3, 4, 5, 6}, 6);
    plain->ndim = 0;
    check_taken(ctx, &other, (const float[]){1}, 1);
    plain->ndim = 3, plain->data = NULL;
    other.shape[0] = other.shape[1] = INT64_MAX, other.shape[2] = 0;
    check_taken(ctx, &other, NULL, 0);
    CHECK_INT(other.deletions, 4);
}

static void keeps_read_only(gpuvec_context *ctx)
{
    foreign other;
    versioned_tensor *again;
    legacy_tensor *legacy;

    make_foreign(ctx, &other);
    other.tensor.flags = 1;

    gpuvec_vector *x = take(ctx, &other.tensor);

    CHECK_FAILS(ctx, GPUVEC_EVAL(ctx, "x = 1", x), GPUVEC_ERROR_ARGUMENT, "read-only");
    CHECK_FAILS(ctx, gpuvec_vector_to_dlpack_legacy(x, NULL, &legacy), GPUVEC_ERROR_ARGUMENT,
                "read-only");
    CHECK(legacy == NULL);
    if (CHECK_OK(ctx, gpuvec_vector_to_dlpack(x, NULL, &again))) {
        CHECK_INT(again->flags, 1);
        again->deleter(again);
    }
    gpuvec_vector_free(x);
    CHECK_INT(other.deletions, 1);
}

/* Applies change to a good tensor, which must then be refused and stay the caller's. */
#define CHECK_REFUSED(change, status, words)                                                       \
    (plain = make_foreign(ctx, &other), (change),                                                  \
     CHECK_FAILS(ctx, gpuvec_vector_from_dlpack(ctx, &other.tensor, NULL, &vector), status,        \
                 words),                                                                           \
     CHECK(vector == NULL && other.deletions == 0))

static void set_matrix(foreign *other, int64_t side, int64_t row_stride, int64_t column_stride)
{
    other->tensor.dl_tensor.ndim = 2;
    other->shape[0] = other->shape[1] = side;
    other->strides[0] = row_stride;
    other->strides[1] = column_stride;
}

static void refuses_tensors(gpuvec_context *ctx)
{
    foreign other;
    gvec_dl_tensor *plain;
    gpuvec_vector *vector;
    float host[12];

    CHECK_REFUSED(other.tensor.major = 2, GPUVEC_ERROR_FORMAT, "DLPack 2.7");
    CHECK_REFUSED(plain->bits = 8, GPUVEC_ERROR_FORMAT, "8 bits");
    CHECK_REFUSED(plain->bits = 33, GPUVEC_ERROR_FORMAT, "33 bits");
    CHECK_REFUSED(plain->code = 3, GPUVEC_ERROR_FORMAT, "type code 3");
    CHECK_REFUSED(plain->lanes = 4, GPUVEC_ERROR_FORMAT, "4 lanes");
    CHECK_REFUSED(plain->device_type = 10, GPUVEC_ERROR_FORMAT, "device type 10");
    CHECK_REFUSED(plain->device_type ^= 3, GPUVEC_ERROR_ARGUMENT, "but the context is on");
    CHECK_REFUSED(plain->ndim = -1, GPUVEC_ERROR_FORMAT, "-1 dimensions");
    CHECK_REFUSED(plain->shape = NULL, GPUVEC_ERROR_FORMAT, "no shape");
    CHECK_REFUSED(plain->data = NULL, GPUVEC_ERROR_FORMAT, "no data");
    CHECK_REFUSED(plain->byte_offset = 2, GPUVEC_ERROR_ARGUMENT, "aligned");
    CHECK_REFUSED(other.shape[0] = -4, GPUVEC_ERROR_FORMAT, "is -4");
    CHECK_REFUSED(other.strides[0] = 0, GPUVEC_ERROR_FORMAT, "stride 0");
    CHECK_REFUSED(other.strides[0] = -1, GPUVEC_ERROR_FORMAT, "stride -1");
    CHECK_REFUSED(other.strides[0] = INT64_MAX, GPUVEC_ERROR_LIMIT, "overflows");
    CHECK_REFUSED(set_matrix(&other, 3, 4, 1), GPUVEC_ERROR_FORMAT, "stride 4");
    CHECK_REFUSED(set_matrix(&other, 3, 1, 3), GPUVEC_ERROR_FORMAT, "stride 1");
    CHECK_REFUSED(set_matrix(&other, INT64_MAX, 1, 1), GPUVEC_ERROR_LIMIT, "overflows");
    if (on_gpu(ctx)) {
        CHECK_REFUSED(plain->device_id = 99, GPUVEC_ERROR_ARGUMENT, "GPU 99");
        CHECK_REFUSED(plain->data = host, GPUVEC_ERROR_ARGUMENT, "memory");
    }
}

static void refuses_misuse(gpuvec_context *ctx)
{
    gpuvec_vector *x = tap_vector(ctx, GPUVEC_F32, 4, NULL);
    gpuvec_vector *other;
    versioned_tensor *tensor;

    CHECK_FAILS(NULL, gpuvec_vector_to_dlpack(NULL, NULL, &tensor), GPUVEC_ERROR_ARGUMENT,
                "vector");
    CHECK_FAILS(ctx, gpuvec_vector_to_dlpack(x, NULL, NULL), GPUVEC_ERROR_ARGUMENT, "tensor");
    CHECK_FAILS(ctx, gpuvec_vector_to_dlpack_legacy(x, NULL, NULL), GPUVEC_ERROR_ARGUMENT,
                "tensor");
    CHECK_FAILS(ctx, gpuvec_vector_from_dlpack(ctx, NULL, NULL, &other), GPUVEC_ERROR_ARGUMENT,
                "tensor");
    CHECK_FAILS(ctx, gpuvec_vector_from_dlpack_legacy(ctx, NULL, NULL, NULL), GPUVEC_ERROR_ARGUMENT,
                "vector");
    CHECK_FAILS(NULL, gpuvec_vector_from_dlpack_legacy(NULL, NULL, NULL, &other),
                GPUVEC_ERROR_ARGUMENT, "NULL");

    CHECK_OK(ctx, GPUVEC_LAZY(ctx, &other, "2 * x", x));
    CHECK_FAILS(ctx, gpuvec_vector_to_dlpack(tap_keep(other), NULL, &tensor), GPUVEC_ERROR_ARGUMENT,
                "lazy");
    CHECK_OK(ctx, gpuvec_vector_view(x, 0, 2, 1, &other));
    CHECK_OK(ctx, gpuvec_vector_resize(x, 9));
    CHECK_FAILS(ctx, gpuvec_vector_to_dlpack(tap_keep(other), NULL, &tensor), GPUVEC_ERROR_OUTDATED,
                "vector");
    CHECK(tensor == NULL);
}

static void survives_failed_allocations(gpuvec_context *ctx)
{
    ledger book = {0};
    gpuvec_context *failing = ledger_context(&book);
    const size_t idle_blocks = book.live_blocks;
    foreign other;
    bool refused = true;
    size_t nth = 0;

    make_foreign(ctx, &other);
    while (refused) {
        gpuvec_vector *vector;
        versioned_tensor *tensor = NULL;

        other.deletions = 0;
        ledger_fail_once(&book, ++nth);

        gpuvec_status status = gpuvec_vector_from_dlpack(failing, &other.tensor, NULL, &vector);
        const bool taken = status == GPUVEC_OK;

        if (taken)
            status = gpuvec_vector_to_dlpack(vector, NULL, &tensor);
        refused = ledger_recover(&book);
        CHECK_INT(status, refused ? GPUVEC_ERROR_MEMORY : GPUVEC_OK);
        gpuvec_vector_free(vector);
        if (tensor)
            tensor->deleter(tensor);
        CHECK_INT(other.deletions, taken);
        CHECK_INT(book.live_blocks, idle_blocks);
    }
    CHECK(nth > 2);
    gpuvec_context_free(failing);
}

int main(void)
{
    static const tap_case cases[] = {
        {"a tensor gives a view's place, type and stride", describes_a_view, TAP_EVERYWHERE},
        {"every type goes out and comes back", every_type_returns, TAP_EVERYWHERE},
        {"a tensor outlives a resize, its vector and its context", a_tensor_outlives_everything,
         TAP_EVERYWHERE},
        {"a taken tensor is shared, and deleted once after its last use",
         deletes_after_the_last_use, TAP_EVERYWHERE},
        {"any evenly spaced tensor is taken", takes_any_even_layout, TAP_EVERYWHERE},
        {"read-only goes in and out", keeps_read_only, TAP_EVERYWHERE},
        {"a refused tensor stays the caller's", refuses_tensors, TAP_EVERYWHERE},
        {"misuse names the argument", refuses_misuse, TAP_EVERYWHERE},
        {"a failed allocation leaks nothing and deletes nothing", survives_failed_allocations,
         TAP_EVERYWHERE},
    };

    return TAP_RUN(cases);
}
