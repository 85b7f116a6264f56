/* SPDX-License-Identifier: MIT */
/* The table of public calls, and the vectors that they work on. */
#include "calls.h"

#include <stdlib.h>

#include "tap.h"

enum {
    LENGTH = 6000
};

#define V(name) state->vectors[CALL_##name]
#define AS(name, vector) GPUVEC_AS(name, V(vector))

#define PUBLIC_CALLS(ROW)                                                                          \
    ROW(sync, gpuvec_context_sync(state->ctx))                                                     \
    ROW(reserve, gpuvec_context_reserve(state->ctx, 1 << 20))                                      \
    ROW(trim, gpuvec_context_trim(state->ctx))                                                     \
    ROW(warm_up, gpuvec_context_warm_up(state->ctx))                                               \
    ROW(new_vector, gpuvec_vector_new(state->ctx, GPUVEC_I16, 100, &V(MADE)))                      \
    ROW(wrap, gpuvec_vector_wrap(state->ctx, GPUVEC_F32, state->y_data, 5, &V(MADE)))              \
    ROW(view, gpuvec_vector_view(V(STRIDED), 1, 4, 2, &V(MADE)))                                   \
    ROW(data, gpuvec_vector_data(V(Y), &state->y_data))                                            \
    ROW(read, gpuvec_vector_read(V(X), 3, 8, state->host))                                         \
    ROW(read_lazy, gpuvec_vector_read(V(LAZY), 3, 8, state->host))                                 \
    ROW(read_slice, gpuvec_vector_read_slice(V(X), 3, 8, 5, state->host))                          \
    ROW(get, gpuvec_vector_get(V(LAZY), 7, state->host))                                           \
    ROW(write, gpuvec_vector_write(V(X), 3, 8, state->host))                                       \
    ROW(write_strided, gpuvec_vector_write(V(STRIDED), 3, 8, state->host))                         \
    ROW(set, gpuvec_vector_set(V(STRIDED), 7, state->host))                                        \
    ROW(grow, gpuvec_vector_resize(V(Y), 3 * (size_t)LENGTH))                                      \
    ROW(grow_empty, gpuvec_vector_resize(V(EMPTY), LENGTH))                                        \
    ROW(shrink, gpuvec_vector_resize(V(Y), 10))                                                    \
    ROW(clear, gpuvec_vector_clear(V(Y)))                                                          \
    ROW(swap, gpuvec_vector_swap(V(Y), V(EMPTY)))                                                  \
    ROW(copy, gpuvec_vector_copy(V(Y), V(KEYS)))                                                   \
    ROW(copy_to_empty, gpuvec_vector_copy(V(EMPTY), V(LAZY)))                                      \
    ROW(copy_foreign, gpuvec_vector_copy(V(EMPTY), V(FOREIGN)))                                    \
    ROW(eval, GPUVEC_EVAL(state->ctx, "y += x; number = sum(y)", AS("x", X), AS("y", Y),           \
                          &state->number))                                                         \
    ROW(eval_with_scratch, GPUVEC_EVAL(state->ctx, "y += 1; x[1:] += x[:len(x) - 1]; y[i] = 2",    \
                                       AS("x", X), AS("y", Y), AS("i", KEYS)))                     \
    ROW(eval_with_growth,                                                                          \
        GPUVEC_EVAL(state->ctx, "y *= 2; e = colsum(matrix(z, 100)); k = segsum(y, i)",            \
                    AS("y", Y), AS("z", LAZY), AS("e", EMPTY), AS("k", EMPTY_KEYS),                \
                    AS("i", KEYS)))                                                                \
    ROW(lazy, GPUVEC_LAZY(state->ctx, &V(MADE), "z * x - max(x)", AS("z", LAZY), AS("x", X)))      \
    ROW(explain, GPUVEC_EXPLAIN(state->ctx, &(const char *){NULL}, "x /= norm(x)", AS("x", X)))    \
    ROW(reduce_by_key, gpuvec_reduce_by_key(V(KEYS), V(LAZY), NULL, "sum", V(EMPTY_KEYS),          \
                                            V(EMPTY), &state->count, V(ONE)))                      \
    ROW(reduce_by_key_in_place, gpuvec_reduce_by_key(V(KEYS), V(X), "a / 2 == b / 2", "max(a, b)", \
                                                     V(KEYS), V(X), &state->count, NULL))          \
    ROW(reduce, gpuvec_reduce(V(LAZY), "a + b", GPUVEC_ARG(1), GPUVEC_ARG(&state->number)))        \
    ROW(select, gpuvec_select(V(LAZY), V(KEYS), V(EMPTY), &state->count, V(ONE)))                  \
    ROW(select_in_place, gpuvec_select(V(X), V(KEYS), V(X), &state->count, NULL))                  \
    ROW(scan, gpuvec_scan(V(LAZY), "sum", GPUVEC_SCAN_EXCLUSIVE, V(EMPTY)))                        \
    ROW(scan_strided, gpuvec_scan(V(STRIDED), "max", GPUVEC_SCAN_INCLUSIVE, V(STRIDED)))

#define DEFINE(name, call)                                                                         \
    static gpuvec_status call_##name(call_state *state)                                            \
    {                                                                                              \
        return call;                                                                               \
    }
PUBLIC_CALLS(DEFINE)

#define LIST(name, call) {#name, call_##name},
const public_call public_calls[] = {PUBLIC_CALLS(LIST)};
const size_t public_call_count = sizeof public_calls / sizeof public_calls[0];

/* Small whole numbers, so that every order of summing agrees. It runs no formula, so that the calls
 * find no scratch ready. */
static void fill(const call_state *state)
{
    static float x[LENGTH];
    static int32_t keys[LENGTH];

    for (size_t i = 0; i < LENGTH; i++) {
        x[i] = (float)(i % 13);
        keys[i] = (int32_t)(i / 7);
    }
    CHECK_OK(state->ctx, gpuvec_vector_write(V(X), 0, LENGTH, x));
    CHECK_OK(state->ctx, gpuvec_vector_write(V(Y), 1, LENGTH - 1, x));
    CHECK_OK(state->ctx, gpuvec_vector_write(V(KEYS), 0, LENGTH, keys));
}

call_state call_state_new(gpuvec_context *ctx)
{
    call_state made = {.ctx = ctx, .host = {-1, -2, -3, -4, -5, -6, -7, -8}};
    call_state *state = &made;
    gpuvec_options *options = tap_options();
    gpuvec_context *other;

    CHECK_OK(ctx, gpuvec_vector_new(ctx, GPUVEC_F32, LENGTH, &V(X)));
    CHECK_OK(ctx, gpuvec_vector_new(ctx, GPUVEC_F32, LENGTH, &V(Y)));
    CHECK_OK(ctx, gpuvec_vector_new(ctx, GPUVEC_I32, LENGTH, &V(KEYS)));
    CHECK_OK(ctx, gpuvec_vector_new(ctx, GPUVEC_F32, 0, &V(EMPTY)));
    CHECK_OK(ctx, gpuvec_vector_new(ctx, GPUVEC_I32, 0, &V(EMPTY_KEYS)));
    CHECK_OK(ctx, gpuvec_vector_new(ctx, GPUVEC_I64, 1, &V(ONE)));
    CHECK_OK(ctx, gpuvec_vector_view(V(X), 1, LENGTH / 3, 3, &V(STRIDED)));
    CHECK_OK(ctx, GPUVEC_LAZY(ctx, &V(LAZY), "x * 2 - 5", AS("x", X)));
    CHECK_OK(ctx, gpuvec_vector_data(V(Y), &state->y_data));
    fill(state);

    gpuvec_options_set_backend(options, GPUVEC_BACKEND_CPU);
    CHECK_OK(NULL, gpuvec_context_new(options, &other));
    CHECK_OK(other, gpuvec_vector_new(other, GPUVEC_F64, 10, &V(FOREIGN)));
    CHECK_OK(other, gpuvec_vector_set(V(FOREIGN), 9, &(const double){2.5}));
    gpuvec_context_free(other);
    gpuvec_options_free(options);
    return made;
}

void call_state_free(call_state *state)
{
    for (size_t i = CALL_VECTORS; i-- > 0;)
        gpuvec_vector_free(state->vectors[i]);
    gpuvec_context_free(state->ctx);
}

static uint64_t mix(uint64_t hash, const void *data, size_t bytes)
{
    for (size_t i = 0; i < bytes; i++)
        hash = (hash ^ ((const unsigned char *)data)[i]) * 0x100000001b3U;
    return hash;
}

uint64_t call_state_fingerprint(const call_state *state)
{
    uint64_t hash = mix(1, &state->number, sizeof state->number);

    hash = mix(mix(hash, &state->count, sizeof state->count), state->host, sizeof state->host);
    for (size_t i = 0; i < CALL_VECTORS; i++) {
        const gpuvec_vector *vector = state->vectors[i];

        /* Reading these two would make the plans and the scratch that a retry ought to make. */
        if (!vector || i == CALL_STRIDED || i == CALL_LAZY)
            continue;

        const size_t length = gpuvec_vector_length(vector);
        const size_t size = gpuvec_type_size(gpuvec_vector_type(vector));
        void *contents = tap_allocate(length, size);

        CHECK_OK(state->ctx, gpuvec_vector_read(vector, 0, length, contents));
        hash = mix(mix(hash, &length, sizeof length), contents, length * size);
        free(contents);
    }
    return hash;
}
