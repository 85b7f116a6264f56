/* SPDX-License-Identifier: MIT */
/* What a fold's values were before they were widened. They take half the room that way. */
#ifndef GVEC_PROGRAM_ORIGIN_H
#define GVEC_PROGRAM_ORIGIN_H

#include "element.h"

typedef enum gvec_origin {
    GVEC_ORIGIN_WORD,
    GVEC_ORIGIN_F32,
    GVEC_ORIGIN_I32,
    GVEC_ORIGIN_U32
} gvec_origin;

GVEC_INLINE gvec_word gvec_to_origin(uint32_t origin, gvec_word value)
{
    return origin == GVEC_ORIGIN_WORD  ? value
           : origin == GVEC_ORIGIN_F32 ? gvec_word_f32((gvec_f32)gvec_as_f64(value))
                                       : (uint32_t)value;
}

GVEC_INLINE gvec_word gvec_from_origin(uint32_t origin, gvec_word held)
{
    return origin == GVEC_ORIGIN_WORD  ? held
           : origin == GVEC_ORIGIN_F32 ? gvec_word_f64(gvec_as_f32(held))
           : origin == GVEC_ORIGIN_I32 ? gvec_word_i64(gvec_as_i32(held))
                                       : (uint32_t)held;
}

#ifndef __CUDACC_RTC__
/* Of a pass that yields no keys. */
GVEC_INLINE gvec_origin gvec_origin_of_values(const gvec_word *words)
{
    const gvec_code input = gvec_decode_code(words[GVEC_FOLD_INPUT]);
    const uint32_t yield = input.first + input.count - 1;

    if (input.count < 2 || gvec_decode_instruction(words[yield]).a)
        return GVEC_ORIGIN_WORD;
    switch (gvec_decode_instruction(words[yield - 1]).opcode) {
    case GVEC_TO_F64_f32:
        return GVEC_ORIGIN_F32;
    case GVEC_TO_I64_i32:
        return GVEC_ORIGIN_I32;
    case GVEC_TO_I64_u32:
    case GVEC_TO_U64_u32:
        return GVEC_ORIGIN_U32;
    default:
        return GVEC_ORIGIN_WORD;
    }
}
#endif

#endif
