/* SPDX-License-Identifier: MIT */
/* The table of element types, and all that follows from it. Valid as C11, CUDA and for NVRTC. */
#ifndef GVEC_PROGRAM_TYPES_H
#define GVEC_PROGRAM_TYPES_H

#ifndef __CUDACC_RTC__
#include "half.h" /* not embedded: generated code gets it only where it is used */
#include "scalar.h"
#endif

/* X(name, name in formulas, bytes, the kind that holds it in a word, family), in the order of
 * gpuvec_type, which generated code cannot include. A word holds a 16-bit float's bits. */
/* clang-format off */
#define GVEC_REAL_TYPES(X) \
    X(BOOL, "bool", 1, i32, TRUTH) \
    X(I8,   "i8",   1, i32, SIGNED) \
    X(I16,  "i16",  2, i32, SIGNED) \
    X(I32,  "i32",  4, i32, SIGNED) \
    X(I64,  "i64",  8, i64, SIGNED) \
    X(U8,   "u8",   1, i32, UNSIGNED) \
    X(U16,  "u16",  2, i32, UNSIGNED) \
    X(U32,  "u32",  4, u32, UNSIGNED) \
    X(U64,  "u64",  8, u64, UNSIGNED) \
    X(F32,  "f32",  4, f32, FLOAT) \
    X(F64,  "f64",  8, f64, FLOAT) \
    X(F16,  "f16",  2, i32, FLOAT) \
    X(BF16, "bf16", 2, i32, FLOAT)

/* A complex type's row describes one of its two parts. No pass has such a type. */
#define GVEC_TYPES(X) GVEC_REAL_TYPES(X) \
    X(C64,  "c64",  4, f32, COMPLEX) \
    X(C128, "c128", 8, f64, COMPLEX)

#define GVEC_NAME_TYPE(name, ...) GVEC_STORED_##name,
typedef enum gvec_storage {
    GVEC_TYPES(GVEC_NAME_TYPE)
    GVEC_TYPE_COUNT
} gvec_storage;
/* clang-format on */

typedef enum gvec_family {
    GVEC_FAMILY_TRUTH,
    GVEC_FAMILY_SIGNED,
    GVEC_FAMILY_UNSIGNED,
    GVEC_FAMILY_FLOAT,
    GVEC_FAMILY_COMPLEX
} gvec_family;

/* A column of the table is packed into a constant, four bits to a row, so that a kernel looks a
 * type up with a shift and no load. */
#define GVEC_CELL(name, value) | (uint64_t)(value) << 4 * GVEC_STORED_##name
#define GVEC_BYTES_CELL(name, spelling, bytes, k, family) GVEC_CELL(name, bytes)
#define GVEC_KIND_CELL(name, spelling, bytes, k, family) GVEC_CELL(name, GVEC_KIND_##k)
#define GVEC_FAMILY_CELL(name, spelling, bytes, k, family) GVEC_CELL(name, GVEC_FAMILY_##family)
#define GVEC_LOOK_UP(cell, type) ((0 GVEC_TYPES(cell)) >> 4 * (type)&15)

GVEC_INLINE uint32_t gvec_storage_size(uint32_t type)
{
    return (uint32_t)GVEC_LOOK_UP(GVEC_BYTES_CELL, type);
}

GVEC_INLINE gvec_kind gvec_storage_kind(uint32_t type)
{
    return (gvec_kind)GVEC_LOOK_UP(GVEC_KIND_CELL, type);
}

GVEC_INLINE gvec_family gvec_type_family(uint32_t type)
{
    return (gvec_family)GVEC_LOOK_UP(GVEC_FAMILY_CELL, type);
}

GVEC_INLINE bool gvec_type_is_float(uint32_t type)
{
    return gvec_type_family(type) == GVEC_FAMILY_FLOAT;
}

GVEC_INLINE bool gvec_type_is_signed(uint32_t type)
{
    return gvec_type_family(type) == GVEC_FAMILY_SIGNED;
}

/* bool is not one. */
GVEC_INLINE bool gvec_type_is_integer(uint32_t type)
{
    return gvec_type_is_signed(type) || gvec_type_family(type) == GVEC_FAMILY_UNSIGNED;
}

/* These two are for integer types and bool. */
GVEC_INLINE uint64_t gvec_type_greatest(uint32_t type)
{
    if (gvec_type_family(type) == GVEC_FAMILY_TRUTH)
        return 1;
    return ~0ULL >> (64 - 8 * gvec_storage_size(type) + gvec_type_is_signed(type));
}

GVEC_INLINE int64_t gvec_type_least(uint32_t type)
{
    return gvec_type_is_signed(type) ? -(int64_t)gvec_type_greatest(type) - 1 : 0;
}

/* An element's bits, padded with zeros, as a word of the type's kind. */
GVEC_INLINE gvec_word gvec_widen(uint32_t type, gvec_word bits)
{
    if (type == GVEC_STORED_BOOL)
        return (uint8_t)bits != 0;
    if (type == GVEC_STORED_I8)
        return gvec_word_i32((int8_t)bits);
    return type == GVEC_STORED_I16 ? gvec_word_i32((int16_t)bits) : bits;
}

#ifndef __CUDACC_RTC__ /* not embedded */
GVEC_INLINE bool gvec_type_is_half(uint32_t type)
{
    return type == GVEC_STORED_F16 || type == GVEC_STORED_BF16;
}

GVEC_INLINE bool gvec_type_is_complex(uint32_t type)
{
    return gvec_type_family(type) == GVEC_FAMILY_COMPLEX;
}

GVEC_INLINE uint32_t gvec_part_count(uint32_t type)
{
    return gvec_type_is_complex(type) ? 2 : 1;
}

/* A real type is its own. */
GVEC_INLINE uint32_t gvec_storage_of_part(uint32_t type)
{
    if (!gvec_type_is_complex(type))
        return type;
    return type == GVEC_STORED_C64 ? GVEC_STORED_F32 : GVEC_STORED_F64;
}

GVEC_INLINE uint32_t gvec_element_size(uint32_t type)
{
    return gvec_storage_size(type) * gvec_part_count(type);
}

/* The type that holds every value of the kind, and no others. */
GVEC_INLINE gvec_storage gvec_type_of_kind(gvec_kind kind)
{
    uint32_t type = 0;

    while (gvec_storage_kind(type) != kind || gvec_storage_size(type) < 4)
        type++;
    return (gvec_storage)type;
}

/* What reductions, scans and maps accumulate the type in: i64, u64 or f64. */
GVEC_INLINE gvec_kind gvec_accumulator_kind(uint32_t type)
{
    if (gvec_type_is_float(type))
        return GVEC_KIND_f64;
    return type == GVEC_STORED_U64 ? GVEC_KIND_u64 : GVEC_KIND_i64;
}

/* An element's bits, padded with zeros, as a word of that kind. Not for a 16-bit float. */
GVEC_INLINE gvec_word gvec_to_accumulator(uint32_t type, gvec_word bits)
{
    const gvec_word sign = (gvec_word)gvec_type_is_signed(type)
                           << (8 * gvec_storage_size(type) - 1);

    if (type == GVEC_STORED_F32)
        return gvec_word_f64(gvec_as_f32(bits));
    return type == GVEC_STORED_BOOL ? bits != 0 : (bits ^ sign) - sign;
}

/* The reverse. The element is the result's low bits. */
GVEC_INLINE gvec_word gvec_from_accumulator(uint32_t type, gvec_word accumulator)
{
    if (type == GVEC_STORED_F32)
        return gvec_word_f32((gvec_f32)gvec_as_f64(accumulator));
    return type == GVEC_STORED_BOOL ? accumulator != 0 : accumulator;
}

/* The same two, for code that may meet a 16-bit float. */
GVEC_INLINE gvec_word gvec_any_to_accumulator(uint32_t type, gvec_word bits)
{
    if (!gvec_type_is_half(type))
        return gvec_to_accumulator(type, bits);
    return gvec_word_f64(type == GVEC_STORED_F16 ? gvec_unpack_f16((uint32_t)bits)
                                                 : gvec_unpack_bf16((uint32_t)bits));
}

GVEC_INLINE gvec_word gvec_any_from_accumulator(uint32_t type, gvec_word accumulator)
{
    if (!gvec_type_is_half(type))
        return gvec_from_accumulator(type, accumulator);

    const float value = gvec_round_to_odd(gvec_as_f64(accumulator));

    return type == GVEC_STORED_F16 ? gvec_pack_f16(value) : gvec_pack_bf16(value);
}
#endif

#endif
