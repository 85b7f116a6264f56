/* SPDX-License-Identifier: MIT */
/* Scalar arithmetic, written for plainness: 64 bits wide, then cut down to the type. */
#include "scalar.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

const char *scalar_type_name(gpuvec_type type)
{
    static const char *const names[] = {"bool", "i8",  "i16", "i32", "i64", "u8",
                                        "u16",  "u32", "u64", "f32", "f64"};

    return names[type];
}

size_t scalar_size(gpuvec_type type)
{
    static const size_t sizes[] = {1, 1, 2, 4, 8, 1, 2, 4, 8, 4, 8};

    return sizes[type];
}

bool scalar_is_float(gpuvec_type type)
{
    return type == GPUVEC_F32 || type == GPUVEC_F64;
}

bool scalar_is_signed(gpuvec_type type)
{
    return type >= GPUVEC_I8 && type <= GPUVEC_I64;
}

scalar scalar_highest(gpuvec_type type)
{
    if (scalar_is_float(type))
        return (scalar){.f = INFINITY};
    if (type == GPUVEC_BOOL)
        return (scalar){.u = 1};
    return (scalar){.u = UINT64_MAX >> (64 - 8 * scalar_size(type) + scalar_is_signed(type))};
}

scalar scalar_lowest(gpuvec_type type)
{
    if (scalar_is_float(type))
        return (scalar){.f = -INFINITY};
    return (scalar){.u = scalar_is_signed(type) ? ~scalar_highest(type).u : 0};
}

static scalar wrap(uint64_t bits, gpuvec_type type)
{
    const uint64_t mask = UINT64_MAX >> (64 - 8 * scalar_size(type));
    const bool negative = scalar_is_signed(type) && (bits & mask) > mask / 2;

    if (type == GPUVEC_BOOL)
        return (scalar){.u = bits != 0};
    return (scalar){.u = negative ? bits | ~mask : bits & mask};
}

scalar scalar_load(gpuvec_type type, const void *array, size_t index)
{
    if (type == GPUVEC_F32)
        return (scalar){.f = ((const float *)array)[index]};
    if (type == GPUVEC_F64)
        return (scalar){.f = ((const double *)array)[index]};
    switch (scalar_size(type)) {
    case 1:
        return wrap(((const uint8_t *)array)[index], type);
    case 2:
        return wrap(((const uint16_t *)array)[index], type);
    case 4:
        return wrap(((const uint32_t *)array)[index], type);
    default:
        return wrap(((const uint64_t *)array)[index], type);
    }
}

void scalar_store(gpuvec_type type, void *array, size_t index, scalar x)
{
    if (type == GPUVEC_F32)
        ((float *)array)[index] = (float)x.f;
    else if (type == GPUVEC_F64)
        ((double *)array)[index] = x.f;
    else if (scalar_size(type) == 1)
        ((uint8_t *)array)[index] = (uint8_t)x.u;
    else if (scalar_size(type) == 2)
        ((uint16_t *)array)[index] = (uint16_t)x.u;
    else if (scalar_size(type) == 4)
        ((uint32_t *)array)[index] = (uint32_t)x.u;
    else
        ((uint64_t *)array)[index] = x.u;
}

scalar_text scalar_print(scalar x, gpuvec_type type)
{
    scalar_text out;

    if (scalar_is_float(type))
        snprintf(out.text, sizeof out.text, "%.*g", type == GPUVEC_F32 ? 9 : 17, x.f);
    else if (scalar_is_signed(type))
        snprintf(out.text, sizeof out.text, "%" PRId64, x.i);
    else
        snprintf(out.text, sizeof out.text, "%" PRIu64, x.u);
    return out;
}

bool scalar_same(scalar a, scalar b, gpuvec_type type)
{
    return a.u == b.u || (scalar_is_float(type) && isnan(a.f) && isnan(b.f));
}

bool scalar_truth(scalar x, gpuvec_type type)
{
    return scalar_is_float(type) ? x.f != 0 : x.u != 0;
}

static scalar saturate(double x, gpuvec_type type)
{
    const scalar lowest = scalar_lowest(type);
    const scalar highest = scalar_highest(type);

    if (isnan(x))
        return (scalar){0};
    if (x <= (double)lowest.i)
        return lowest;
    if (x >= (double)highest.u)
        return highest;
    return x < 0 ? (scalar){.i = (int64_t)x} : (scalar){.u = (uint64_t)x};
}

scalar scalar_convert(scalar x, gpuvec_type from, gpuvec_type to)
{
    if (to == GPUVEC_BOOL)
        return (scalar){.u = scalar_truth(x, from)};
    if (!scalar_is_float(to))
        return scalar_is_float(from) ? saturate(x.f, to) : wrap(x.u, to);
    if (scalar_is_float(from))
        return (scalar){.f = to == GPUVEC_F32 ? (float)x.f : x.f};
    if (to == GPUVEC_F32)
        return (scalar){.f = scalar_is_signed(from) ? (float)x.i : (float)x.u};
    return (scalar){.f = scalar_is_signed(from) ? (double)x.i : (double)x.u};
}

static bool less(gpuvec_type type, scalar a, scalar b)
{
    if (scalar_is_float(type))
        return a.f < b.f;
    return scalar_is_signed(type) ? a.i < b.i : a.u < b.u;
}

static bool compare(scalar_op op, gpuvec_type type, scalar a, scalar b)
{
    const bool equal = scalar_is_float(type) ? a.f == b.f : a.u == b.u;

    switch (op) {
    case SCALAR_LESS:
        return less(type, a, b);
    case SCALAR_LESS_EQUAL:
        return less(type, a, b) || equal;
    case SCALAR_GREATER:
        return less(type, b, a);
    case SCALAR_GREATER_EQUAL:
        return less(type, b, a) || equal;
    case SCALAR_EQUAL:
        return equal;
    default:
        return !equal;
    }
}

static double float_modulo(double a, double b)
{
    const double r = fmod(a, b);

    if (r == 0)
        return copysign(0, b);
    return (r < 0) != (b < 0) ? r + b : r;
}

/* A double has over twice a float's digits, so rounding these again gives the f32 result. */
static double apply_float(scalar_op op, double a, double b)
{
    const bool a_is_lower = a < b || (a == b && signbit(a));

    switch (op) {
    case SCALAR_ADD:
        return a + b;
    case SCALAR_SUBTRACT:
        return a - b;
    case SCALAR_MULTIPLY:
        return a * b;
    case SCALAR_DIVIDE:
        return a / b;
    case SCALAR_REMAINDER:
        return fmod(a, b);
    case SCALAR_MODULO:
        return float_modulo(a, b);
    default:
        if (isnan(a) || isnan(b))
            return NAN;
        return a_is_lower == (op == SCALAR_MIN) ? a : b;
    }
}

static uint64_t divide(gpuvec_type type, scalar a, scalar b)
{
    if (b.u == 0)
        return 0;
    if (!scalar_is_signed(type))
        return a.u / b.u;
    return b.i == -1 ? 0 - a.u : (uint64_t)(a.i / b.i);
}

static uint64_t integer_modulo(gpuvec_type type, scalar a, scalar b)
{
    const scalar r = scalar_apply(SCALAR_REMAINDER, type, a, b);

    return scalar_is_signed(type) && r.i != 0 && (r.i < 0) != (b.i < 0) ? r.u + b.u : r.u;
}

static uint64_t apply_integer(scalar_op op, gpuvec_type type, scalar a, scalar b)
{
    const bool shifts_out = b.u >= 8 * scalar_size(type);
    const uint64_t sign = scalar_is_signed(type) && a.i < 0 ? UINT64_MAX : 0;

    switch (op) {
    case SCALAR_ADD:
        return a.u + b.u;
    case SCALAR_SUBTRACT:
        return a.u - b.u;
    case SCALAR_MULTIPLY:
        return a.u * b.u;
    case SCALAR_DIVIDE:
        return divide(type, a, b);
    case SCALAR_REMAINDER:
        return b.u == 0 ? 0 : a.u - divide(type, a, b) * b.u;
    case SCALAR_MODULO:
        return integer_modulo(type, a, b);
    case SCALAR_MIN:
        return less(type, a, b) ? a.u : b.u;
    case SCALAR_MAX:
        return less(type, a, b) ? b.u : a.u;
    case SCALAR_AND:
        return a.u & b.u;
    case SCALAR_OR:
        return a.u | b.u;
    case SCALAR_XOR:
        return a.u ^ b.u;
    case SCALAR_SHIFT_LEFT:
        return shifts_out ? 0 : a.u << b.u;
    default:
        return shifts_out ? sign : ((a.u ^ sign) >> b.u) ^ sign;
    }
}

scalar scalar_apply(scalar_op op, gpuvec_type type, scalar a, scalar b)
{
    if (op >= SCALAR_LESS)
        return (scalar){.u = compare(op, type, a, b)};
    if (scalar_is_float(type))
        return scalar_convert((scalar){.f = apply_float(op, a.f, b.f)}, GPUVEC_F64, type);
    return wrap(apply_integer(op, type, a, b), type);
}
