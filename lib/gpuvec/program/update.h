/* SPDX-License-Identifier: MIT */
/* What a scatter's `element op= value` gives, in every executor. */
#ifndef GVEC_PROGRAM_UPDATE_H
#define GVEC_PROGRAM_UPDATE_H

#include "arithmetic.h"
#include "element.h"

/* Y(operation, kind) for each update that a scatter can make. */
#define GVEC_ARITHMETIC_UPDATES(Y, k)                                                              \
    Y(ADD, k) Y(SUBTRACT, k) Y(MULTIPLY, k) Y(DIVIDE, k) Y(MIN, k) Y(MAX, k)
#define GVEC_INTEGER_UPDATES(Y, k) GVEC_ARITHMETIC_UPDATES(Y, k) Y(AND, k) Y(OR, k) Y(XOR, k)

/* gvec_from_K and gvec_into_K convert between an element and the kind that its update works in. */
#define GVEC_DEFINE_UPDATE_CONVERSIONS(k, is_float)                                                \
    GVEC_ELEMENT_INLINE gvec_##k gvec_into_##k(uint32_t type, gvec_word element)                   \
    {                                                                                              \
        switch (gvec_storage_kind(type)) {                                                         \
        case GVEC_KIND_i32:                                                                        \
            return (gvec_##k)gvec_as_i32(element);                                                 \
        case GVEC_KIND_u32:                                                                        \
            return (gvec_##k)gvec_as_u32(element);                                                 \
        case GVEC_KIND_f32:                                                                        \
            return (gvec_##k)gvec_as_f32(element);                                                 \
        case GVEC_KIND_i64:                                                                        \
            return (gvec_##k)gvec_as_i64(element);                                                 \
        case GVEC_KIND_u64:                                                                        \
            return (gvec_##k)gvec_as_u64(element);                                                 \
        default:                                                                                   \
            return (gvec_##k)gvec_as_f64(element);                                                 \
        }                                                                                          \
    }                                                                                              \
    GVEC_ELEMENT_INLINE gvec_word gvec_from_##k(uint32_t type, gvec_##k value)                     \
    {                                                                                              \
        const uint32_t bits = gvec_storage_size(type) * 8;                                         \
        switch (gvec_storage_kind(type)) {                                                         \
        case GVEC_KIND_u32:                                                                        \
            return gvec_to_u32_##k(value);                                                         \
        case GVEC_KIND_f32:                                                                        \
            return gvec_word_f32((gvec_f32)value);                                                 \
        case GVEC_KIND_i64:                                                                        \
            return gvec_word_i64(gvec_to_i64_##k(value));                                          \
        case GVEC_KIND_u64:                                                                        \
            return gvec_to_u64_##k(value);                                                         \
        case GVEC_KIND_f64:                                                                        \
            return gvec_word_f64((gvec_f64)value);                                                 \
        default:                                                                                   \
            break;                                                                                 \
        }                                                                                          \
        if (type == GVEC_STORED_BOOL)                                                              \
            return value != 0;                                                                     \
        if (!(is_float) || bits == 32)                                                             \
            return gvec_word_i32(gvec_to_i32_##k(value));                                          \
        const gvec_i32 least = gvec_type_is_signed(type) ? -(1 << (bits - 1)) : 0;                 \
        return gvec_word_i32(                                                                      \
            gvec_min_i32(gvec_max_i32(gvec_to_i32_##k(value), least), least + (1 << bits) - 1));   \
    }
GVEC_DEFINE_UPDATE_CONVERSIONS(i32, false)
GVEC_DEFINE_UPDATE_CONVERSIONS(u32, false)
GVEC_DEFINE_UPDATE_CONVERSIONS(i64, false)
GVEC_DEFINE_UPDATE_CONVERSIONS(u64, false)
GVEC_DEFINE_UPDATE_CONVERSIONS(f32, true)
GVEC_DEFINE_UPDATE_CONVERSIONS(f64, true)

#ifndef __CUDACC_RTC__
/* An element's bits after `element op= value`, which computes in the opcode's kind as C does. */
GVEC_ELEMENT_INLINE gvec_word gvec_updated(uint32_t opcode, uint32_t type, gvec_word bits,
                                           gvec_word value)
{
#define GVEC_UPDATE_CASE(name, k)                                                                  \
    case GVEC_##name##_##k:                                                                        \
        return gvec_from_##k(type,                                                                 \
                             gvec_do_##name##_##k(gvec_into_##k(type, gvec_widen(type, bits)),     \
                                                  gvec_as_##k(value), 0));
    switch (opcode) {
        GVEC_INTEGER_UPDATES(GVEC_UPDATE_CASE, i32)
        GVEC_INTEGER_UPDATES(GVEC_UPDATE_CASE, u32)
        GVEC_INTEGER_UPDATES(GVEC_UPDATE_CASE, i64)
        GVEC_INTEGER_UPDATES(GVEC_UPDATE_CASE, u64)
        GVEC_ARITHMETIC_UPDATES(GVEC_UPDATE_CASE, f32)
        GVEC_ARITHMETIC_UPDATES(GVEC_UPDATE_CASE, f64)
    default:
        return value;
    }
}
#endif

#endif
