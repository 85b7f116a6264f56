/* SPDX-License-Identifier: MIT */
/* Makes the algorithms' inputs and expected outputs, with no code of the library's. */
#include "items.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bool type_is_float(gpuvec_type type)
{
    return type == GPUVEC_F32 || type == GPUVEC_F64;
}

bool type_is_signed(gpuvec_type type)
{
    return type >= GPUVEC_I8 && type <= GPUVEC_I64;
}

bool next_type(gpuvec_type *type)
{
    if (*type == (tap_compiles() ? GPUVEC_F32 : GPUVEC_F64))
        return false;
    *type = tap_compiles() ? GPUVEC_F32 : *type + 1;
    return true;
}

/* Gives edge - 1, edge and edge + 1, or only the last in a quick run. */
static bool next_around(const size_t *edges, size_t count, size_t *step, size_t *length)
{
    if (tap_quick() && *step >= 3)
        *step += 2;
    if (*step >= 3 * count)
        return false;
    *length = edges[*step / 3] + *step % 3 - 1;
    ++*step;
    return true;
}

bool next_length(size_t *step, size_t *length)
{
    static const size_t edges[] = {1, 8, 32, 256, 512, 1024, 2040, 2048, 4080, 4096, 32768, 65536};

    return next_around(edges, sizeof edges / sizeof edges[0], step, length);
}

bool next_large_length(size_t *step, size_t *length)
{
    static const size_t edges[] = {(size_t)2040 * 2048, (size_t)2048 * 2048};

    if (tap_quick() && *step == 0)
        *step = 3;
    return next_around(edges, sizeof edges / sizeof edges[0], step, length);
}

items items_new(gpuvec_type type, size_t length)
{
    const items list = {type, length, tap_allocate(length, gpuvec_type_size(type))};

    memset(list.data, UNTOUCHED, length * gpuvec_type_size(type));
    return list;
}

void items_free(items list)
{
    free(list.data);
}

number number_of(int64_t value)
{
    return (number){(uint64_t)value, (double)value};
}

bool numbers_equal(gpuvec_type type, number a, number b)
{
    return type_is_float(type) ? a.real == b.real : a.integer == b.integer;
}

/* clang-format off */
#define INTEGER_TYPES(X) \
    X(GPUVEC_I8, int8_t) X(GPUVEC_I16, int16_t) X(GPUVEC_I32, int32_t) X(GPUVEC_I64, int64_t) \
    X(GPUVEC_U8, uint8_t) X(GPUVEC_U16, uint16_t) X(GPUVEC_U32, uint32_t) X(GPUVEC_U64, uint64_t)
/* clang-format on */

number item_get(items list, size_t index)
{
#define GET(type, T)                                                                               \
    case type:                                                                                     \
        return number_of((int64_t)((const T *)list.data)[index]);
    switch (list.type) {
        INTEGER_TYPES(GET)
    case GPUVEC_F32:
        return (number){0, ((const float *)list.data)[index]};
    case GPUVEC_F64:
        return (number){0, ((const double *)list.data)[index]};
    default:
        return number_of(((const uint8_t *)list.data)[index] != 0);
    }
}

void item_set(items list, size_t index, number value)
{
#define SET(type, T)                                                                               \
    case type:                                                                                     \
        ((T *)list.data)[index] = (T)value.integer;                                                \
        break;
    switch (list.type) {
        INTEGER_TYPES(SET)
    case GPUVEC_F32:
        ((float *)list.data)[index] = (float)value.real;
        break;
    case GPUVEC_F64:
        ((double *)list.data)[index] = value.real;
        break;
    default:
        ((uint8_t *)list.data)[index] = value.integer != 0;
    }
}

static number random_operand(gpuvec_type type, fold_kind kind, uint64_t *seed)
{
    const uint64_t bits = tap_random(seed);
    const double sign = bits & 1 ? 1 : -1;
    number value = {bits, sign * (double)(1 + (bits >> 44)) / 4};

    if (kind == FOLD_PROD)
        value = (number){bits | 1, bits >> 52 ? sign : bits & 2 ? 2 : 0.5};
    else if (kind == FOLD_COMPOSE)
        value.integer |= 1U << 16;
    else if (kind == FOLD_LAST_NONZERO && bits >> 62)
        value = number_of(0);
    if (type == GPUVEC_BOOL)
        value.integer = value.integer >> 7 & 1;
    return value;
}

items items_random(gpuvec_type type, size_t length, const char *op, uint64_t *seed)
{
    const items list = items_new(type, length);
    const fold_kind kind = fold_kind_of(op);

    for (size_t i = 0; i < length; i++)
        item_set(list, i, random_operand(type, kind, seed));
    return list;
}

items items_in_runs(gpuvec_type type, size_t length, size_t mean_run, uint64_t *seed)
{
    const items list = items_new(type, length);
    const size_t bits = type == GPUVEC_BOOL ? 1 : 8 * gpuvec_type_size(type);
    number key = {0, 0};

    /* Neighbours differ in any one bit, which a comparison of too few bits would miss. */
    for (size_t i = 0; i < length; i++) {
        if (tap_random(seed) % mean_run == 0) {
            key.integer ^= UINT64_C(1) << tap_random(seed) % bits;
            key.real += tap_random(seed) % 2 ? 0.25 : -0.25;
        }
        item_set(list, i, key);
    }
    return list;
}

static number random_key(gpuvec_type type, key_kind kind, size_t index, uint64_t bits)
{
    const uint64_t top = UINT64_C(1) << (8 * gpuvec_type_size(type) - 1);
    const number few[] = {{0, 0.0},
                          {0, -0.0},
                          {1, NAN},
                          {2, -NAN},
                          {top, 1.5},
                          {top - 1, INFINITY},
                          {UINT64_MAX, -INFINITY}};

    if (kind == KEYS_FEW || (kind == KEYS_CLOSE && bits >> 54 == 0))
        return few[bits % (sizeof few / sizeof few[0])];
    if (kind == KEYS_CLOSE)
        return (number){top / 2 + bits % 600,
                        1 + ldexp((double)(bits % 600), type == GPUVEC_F32 ? -23 : -52)};
    return number_of(kind == KEYS_EQUAL ? 5 : (int64_t)index / 2 - 100);
}

items items_to_order(gpuvec_type type, size_t length, key_kind kind, uint64_t *seed)
{
    const items list = items_new(type, length);
    const size_t size = gpuvec_type_size(type);

    for (size_t i = 0; i < length; i++) {
        const uint64_t bits = tap_random(seed);

        if (kind != KEYS_ANY)
            item_set(list, i, random_key(type, kind, i, bits));
        else if (type == GPUVEC_BOOL) /* any byte but 0 is true */
            ((uint8_t *)list.data)[i] = (uint8_t)(bits % 3 * 127);
        else
            memcpy((char *)list.data + i * size, &bits, size);
    }
    return list;
}

items items_inexact(size_t length, uint64_t *seed)
{
    const items list = items_new(GPUVEC_F64, length);

    for (size_t i = 0; i < length; i++)
        item_set(list, i, (number){0, 1 + ldexp((double)(int64_t)tap_random(seed), -69)});
    return list;
}

static bool is_below(gpuvec_type type, number a, number b)
{
    if (type_is_float(type))
        return a.real < b.real || (a.real == b.real && signbit(a.real) && !signbit(b.real));
    return type_is_signed(type) ? (int64_t)a.integer < (int64_t)b.integer : a.integer < b.integer;
}

fold_kind fold_kind_of(const char *op)
{
    static const char *const texts[FOLD_OTHER] = {
        "sum", "prod", "min", "max", "first", "last", "and", "or", "xor", LAST_NONZERO, COMPOSE};
    fold_kind kind = FOLD_SUM;

    while (kind < FOLD_OTHER && strcmp(op, texts[kind]) != 0)
        kind++;
    return kind;
}

number identity_of(fold_kind kind, gpuvec_type type)
{
    static const uint64_t largest[] = {1,          INT8_MAX,  INT16_MAX,  INT32_MAX,
                                       INT64_MAX,  UINT8_MAX, UINT16_MAX, UINT32_MAX,
                                       UINT64_MAX, 0,         0};

    if (kind == FOLD_AND && type_is_signed(type))
        return number_of(-1);
    if (kind == FOLD_MIN || kind == FOLD_AND)
        return (number){largest[type], INFINITY};
    if (kind == FOLD_MAX)
        return (number){type_is_signed(type) ? -largest[type] - 1 : 0, -INFINITY};
    return number_of(kind == FOLD_PROD);
}

static uint64_t fold_bits(fold_kind kind, uint64_t a, uint64_t b)
{
    switch (kind) {
    case FOLD_AND:
        return a & b;
    case FOLD_OR:
        return a | b;
    case FOLD_XOR:
        return a ^ b;
    case FOLD_COMPOSE:
        return (a / 65536 * (b / 65536) % 65536) * 65536 + (a * (b / 65536) + b) % 65536;
    default:
        abort();
    }
}

number naive_fold(fold_kind kind, gpuvec_type type, number a, number b)
{
    switch (kind) {
    case FOLD_SUM:
        return (number){a.integer + b.integer, a.real + b.real};
    case FOLD_PROD:
        return (number){a.integer * b.integer, a.real * b.real};
    case FOLD_MIN:
        return isnan(b.real) || is_below(type, b, a) ? b : a;
    case FOLD_MAX:
        return isnan(b.real) || is_below(type, a, b) ? b : a;
    case FOLD_FIRST:
        return a;
    case FOLD_LAST:
        return b;
    case FOLD_LAST_NONZERO:
        return numbers_equal(type, b, number_of(0)) ? a : b;
    default:
        return number_of((int64_t)fold_bits(kind, a.integer, b.integer));
    }
}

gpuvec_vector *upload(gpuvec_context *ctx, items list)
{
    gpuvec_vector *vector = NULL;

    if (CHECK_OK(ctx, gpuvec_vector_new(ctx, list.type, list.length, &vector)))
        CHECK_OK(ctx, gpuvec_vector_write(vector, 0, list.length, list.data));
    return vector;
}

gpuvec_vector *kept_view(const gpuvec_vector *base, size_t first, size_t length, size_t stride)
{
    gpuvec_vector *view = NULL;

    CHECK_OK(gpuvec_vector_context(base), gpuvec_vector_view(base, first, length, stride, &view));
    return tap_keep(view);
}

gpuvec_vector *kept_lazy(gpuvec_context *ctx, const char *text, const gpuvec_arg *args,
                         size_t count)
{
    gpuvec_vector *lazy = NULL;

    CHECK_OK(ctx, gpuvec_lazy(ctx, text, args, count, &lazy));
    return tap_keep(lazy);
}

gpuvec_status settled(gpuvec_context *ctx, gpuvec_status status)
{
    return status == GPUVEC_OK ? gpuvec_context_sync(ctx) : status;
}
