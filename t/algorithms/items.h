/* SPDX-License-Identifier: MIT */
/* Host arrays of any element type, and naive folds over them, for the algorithms' tests. */
#ifndef ITEMS_H
#define ITEMS_H

#include "tap.h"

#ifdef __cplusplus
extern "C" {
#endif

/* An element after widening: real for a float, and else integer, with its sign extended. */
typedef struct number {
    uint64_t integer;
    double real;
} number;

typedef struct items {
    gpuvec_type type;
    size_t length;
    void *data;
} items;

/* Every byte of an output that must not be written. */
#define UNTOUCHED 0x5a

typedef enum key_kind {
    KEYS_ANY, /* any bits, so floats of every class */
    KEYS_FEW, /* the type's extremes, both zeros and NaN, over and over */
    KEYS_EQUAL,
    KEYS_CLOSE, /* they differ in their lowest bits alone, but for a rare one */
    KEYS_RISING,
    KEY_KINDS
} key_kind;

bool type_is_float(gpuvec_type type);
bool type_is_signed(gpuvec_type type);
/* Steps through every type, or through two where each new formula costs a compile. */
bool next_type(gpuvec_type *type);
#define FIRST_TYPE (tap_compiles() ? GPUVEC_I16 : GPUVEC_BOOL)
/* Steps through lengths on both sides of every warp, tile and chunk; *step starts at 0. */
bool next_length(size_t *step, size_t *length);
/* The same for the lengths at which tiles are gathered into groups, which are millions. */
bool next_large_length(size_t *step, size_t *length);

/* Filled with UNTOUCHED. */
items items_new(gpuvec_type type, size_t length);
/* Random values on which op is exact however it is grouped, and does not settle on one result. */
items items_random(gpuvec_type type, size_t length, const char *op, uint64_t *seed);
/* Keys in runs of that mean length. Neighbouring runs differ, and others may not. */
items items_in_runs(gpuvec_type type, size_t length, size_t mean_run, uint64_t *seed);
items items_to_order(gpuvec_type type, size_t length, key_kind kind, uint64_t *seed);
/* f64 near 1, whose sums and products show how they were grouped. */
items items_inexact(size_t length, uint64_t *seed);
void items_free(items list);

number item_get(items list, size_t index);
/* Integers wrap, and floats round. */
void item_set(items list, size_t index, number value);
number number_of(int64_t value);
bool numbers_equal(gpuvec_type type, number a, number b);

/* An expression that is associative and does not commute, for every type. */
#define LAST_NONZERO "b != 0 ? b : a"
/* For u32: composes x -> m * x + c, with m in the high half, so every operand's place shows. */
#define COMPOSE "(a >> 16) * (b >> 16) << 16 | (a & 65535) * (b >> 16) + (b & 65535) & 65535"

typedef enum fold_kind {
    FOLD_SUM,
    FOLD_PROD,
    FOLD_MIN,
    FOLD_MAX,
    FOLD_FIRST,
    FOLD_LAST,
    FOLD_AND,
    FOLD_OR,
    FOLD_XOR,
    FOLD_LAST_NONZERO,
    FOLD_COMPOSE,
    FOLD_OTHER
} fold_kind;

/* op is a built-in operator or one of the two above. */
fold_kind fold_kind_of(const char *op);
/* Of sum, prod, min, max, and, or and xor. */
number identity_of(fold_kind kind, gpuvec_type type);
number naive_fold(fold_kind kind, gpuvec_type type, number a, number b);

/* A vector that the caller frees. */
gpuvec_vector *upload(gpuvec_context *ctx, items list);
/* These two are freed when the case ends. */
gpuvec_vector *kept_view(const gpuvec_vector *base, size_t first, size_t length, size_t stride);
#define KEPT_LAZY(ctx, ...) kept_lazy(ctx, GPUVEC_CALL_(__VA_ARGS__))
gpuvec_vector *kept_lazy(gpuvec_context *ctx, const char *text, const gpuvec_arg *args,
                         size_t count);

/* C only: each frees all of its arguments. */
#define FREE_EACH(T, free_one, ...)                                                                \
    do {                                                                                           \
        T const each[] = {__VA_ARGS__};                                                            \
                                                                                                   \
        for (size_t nth = 0; nth < sizeof each / sizeof each[0]; nth++)                            \
            free_one(each[nth]);                                                                   \
    } while (0)
#define FREE_VECTORS(...) FREE_EACH(gpuvec_vector *, gpuvec_vector_free, __VA_ARGS__)
#define FREE_ITEMS(...) FREE_EACH(items, items_free, __VA_ARGS__)

/* C only, with ctx in scope: an i32 vector of these values, and an empty vector. */
#define INTS(...) VECTOR_OF(ctx, GPUVEC_I32, int32_t, __VA_ARGS__)
#define EMPTY(type) tap_vector(ctx, type, 0, NULL)

#define CHECK_ITEMS(vector, list) CHECK_VECTOR(vector, (list).data, (list).length)

/* A call's own failure, or else that of the work that it queued. */
gpuvec_status settled(gpuvec_context *ctx, gpuvec_status status);

#ifdef __cplusplus
}
#endif

#endif
