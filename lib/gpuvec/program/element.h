/* SPDX-License-Identifier: MIT */
/* Work on one element that is the same in every executor: memory and index checks. */
#ifndef GVEC_PROGRAM_ELEMENT_H
#define GVEC_PROGRAM_ELEMENT_H

#ifndef __CUDACC_RTC__
#include "program.h"
#endif

#ifdef __CUDACC__
#define GVEC_ELEMENT_INLINE static __device__ __forceinline__
#define GVEC_MAY_ALIAS
#else
#define GVEC_ELEMENT_INLINE GVEC_INLINE
#define GVEC_MAY_ALIAS __attribute__((may_alias))
#endif

typedef uint16_t GVEC_MAY_ALIAS gvec_bits16;
typedef uint32_t GVEC_MAY_ALIAS gvec_bits32;
typedef uint64_t GVEC_MAY_ALIAS gvec_bits64;

GVEC_ELEMENT_INLINE void *gvec_pointer(gvec_word address)
{
    void *pointer = (void *)address; /* NOLINT(performance-no-int-to-ptr) */

#ifdef __CUDACC__
    /* __cvta_global_to_generic says the same, but in a loop it can hang CUDA 13.0's compiler. */
    __builtin_assume(__isGlobal(pointer));
#endif
    return pointer;
}

GVEC_ELEMENT_INLINE gvec_control *gvec_pass_control(const gvec_word *words)
{
    return (gvec_control *)gvec_pointer(words[GVEC_PASS_CONTROL]);
}

/* Whether a loop around the pass has stopped. */
GVEC_ELEMENT_INLINE bool gvec_pass_is_held(const gvec_word *words)
{
    return words[GVEC_PASS_DEPTH] && gvec_pass_control(words)->gate <= words[GVEC_PASS_DEPTH];
}

GVEC_ELEMENT_INLINE gvec_word gvec_read_bits(gvec_word address, uint32_t size)
{
    const void *at = gvec_pointer(address);

    if (size == 4)
        return *(const gvec_bits32 *)at;
    if (size == 8)
        return *(const gvec_bits64 *)at;
    return size == 2 ? *(const gvec_bits16 *)at : *(const uint8_t *)at;
}

GVEC_ELEMENT_INLINE void gvec_write_bits(gvec_word address, uint32_t size, gvec_word bits)
{
    void *at = gvec_pointer(address);

    if (size == 4)
        *(gvec_bits32 *)at = (uint32_t)bits;
    else if (size == 8)
        *(gvec_bits64 *)at = bits;
    else if (size == 2)
        *(gvec_bits16 *)at = (uint16_t)bits;
    else
        *(uint8_t *)at = (uint8_t)bits;
}

GVEC_ELEMENT_INLINE gvec_word gvec_read_element(gvec_word address, uint32_t type)
{
    return gvec_widen(type, gvec_read_bits(address, gvec_storage_size(type)));
}

/* The BOUND step. */
GVEC_ELEMENT_INLINE gvec_word gvec_bound(const gvec_word *words, gvec_instruction in,
                                         gvec_word index, bool guard)
{
    const gvec_word *record = words + (in.c & GVEC_INDEX_MASK);

    if (guard && index < record[GVEC_AT_LENGTH])
        return index;
    if (guard)
        gvec_report_fault(&gvec_pass_control(words)->faults,
                          in.type == GVEC_STORED_BOOL  ? GVEC_FAULT_OFFSET
                          : in.type == GVEC_STORED_U64 ? GVEC_FAULT_UNSIGNED_INDEX
                                                       : GVEC_FAULT_INDEX,
                          (int64_t)(in.type == GVEC_STORED_BOOL ? ~index : index),
                          (int64_t)record[GVEC_AT_LENGTH], record[GVEC_AT_SITE]);
    return ~0ULL;
}

/* Stores one result of a REDUCE along an axis: a line is a row or a column. */
GVEC_ELEMENT_INLINE void gvec_write_line_result(const gvec_word *words, gvec_instruction in,
                                                int64_t line, int64_t block, gvec_word result)
{
    const gvec_word *record = words + in.c;
    const gvec_word index = (gvec_word)line * record[GVEC_AT_LINE_STRIDE] +
                            (gvec_word)block * record[GVEC_AT_BLOCK_STRIDE];

    if (in.layout)
        gvec_write_bits(record[GVEC_AT_ADDRESS] + index * 4, 4,
                        gvec_word_f32((gvec_f32)gvec_as_f64(result)));
    else
        gvec_write_bits(record[GVEC_AT_ADDRESS] + index * 8, 8, result);
}

/* Where a whole reduction keeps block's result: one word, or two for ARGMIN. */
GVEC_ELEMENT_INLINE gvec_word *gvec_block_result(const gvec_word *words, gvec_instruction in,
                                                 int64_t block)
{
    return (gvec_word *)gvec_pointer(words[in.c + GVEC_AT_ADDRESS]) +
           block * (in.type == GVEC_ARGMIN ? 2 : 1);
}

GVEC_ELEMENT_INLINE gvec_word gvec_offset_address(const gvec_word *words, uint32_t size,
                                                  int64_t segment)
{
    return words[GVEC_FOLD_OFFSETS] + (gvec_word)segment * size;
}

GVEC_ELEMENT_INLINE int64_t gvec_as_offset(uint32_t size, gvec_word bits)
{
    return size == 4 ? gvec_as_i32(bits) : gvec_as_i64(bits);
}

GVEC_ELEMENT_INLINE int64_t gvec_fold_offset(const gvec_word *words, uint32_t size, int64_t segment)
{
    return gvec_as_offset(size, gvec_read_bits(gvec_offset_address(words, size, segment), size));
}

/* output is GVEC_FOLD_VALUES or GVEC_FOLD_KEYS. What does not fit is left out. */
GVEC_ELEMENT_INLINE void gvec_fold_write(const gvec_word *words, uint32_t output, uint32_t size,
                                         int64_t position, gvec_word bits)
{
    if (size && (gvec_word)position < words[GVEC_FOLD_CAPACITY])
        gvec_write_bits(words[output] + (gvec_word)position * words[output + 1] * size, size, bits);
}

/* Stores one line's fold of a segment by offset. What lies outside the segments is left out. */
GVEC_ELEMENT_INLINE void gvec_write_segment(const gvec_word *words, uint32_t size, int64_t segment,
                                            int64_t line, gvec_word bits)
{
    const gvec_word place = (gvec_word)segment * words[GVEC_FOLD_VALUES + 1] +
                            (gvec_word)line * words[GVEC_FOLD_LINE_STRIDE];

    if ((gvec_word)segment < words[GVEC_FOLD_CAPACITY])
        gvec_write_bits(words[GVEC_FOLD_VALUES] + place * size, size, bits);
}

/* Ends a fold by key that found count segments, or a select that found so many values. */
GVEC_ELEMENT_INLINE void gvec_fold_report_count(const gvec_word *words, int64_t count)
{
    if (words[GVEC_FOLD_COUNT])
        gvec_write_bits(words[GVEC_FOLD_COUNT], 8, (gvec_word)count);
    if ((gvec_word)count > words[GVEC_FOLD_CAPACITY])
        gvec_report_fault(&gvec_pass_control(words)->faults, GVEC_FAULT_SHORT_OUTPUT, count,
                          (int64_t)words[GVEC_FOLD_CAPACITY], 0);
}

#ifndef __CUDACC_RTC__
/* Interprets a fold's operator. */
GVEC_ELEMENT_INLINE gvec_word gvec_run_operator(const gvec_word *words, gvec_code code, gvec_word a,
                                                gvec_word b,
                                                gvec_word (*apply)(uint32_t, gvec_word, gvec_word,
                                                                   gvec_word))
{
#define GVEC_SCALAR_OPERAND(operand)                                                               \
    ((operand) >> GVEC_INDEX_BITS == GVEC_FROM_PREVIOUS                                            \
         ? a                                                                                       \
         : ((operand) >> GVEC_INDEX_BITS == GVEC_FROM_WORD ? words                                 \
                                                           : slots)[(operand)&GVEC_INDEX_MASK])
    gvec_word slots[GVEC_OPERATOR_SLOTS];

    slots[0] = a;
    slots[1] = b;
    for (uint32_t at = code.first; at < code.first + code.count; at++) {
        const gvec_instruction in = gvec_decode_instruction(words[at]);

        if (in.opcode == GVEC_YIELD)
            return GVEC_SCALAR_OPERAND(in.a);
        a = apply(in.opcode, GVEC_SCALAR_OPERAND(in.a), GVEC_SCALAR_OPERAND(in.b),
                  GVEC_SCALAR_OPERAND(in.c));
        if (in.target)
            slots[in.target & GVEC_INDEX_MASK] = a;
    }
    return a;
}

/* The opcode of an operator that is just `a op b` or `op a`, for executors to inline; else
 * GVEC_YIELD. */
GVEC_INLINE uint32_t gvec_plain_operator(const gvec_word *words, gvec_code code)
{
    if (code.count != 2)
        return GVEC_YIELD;

    const gvec_instruction in = gvec_decode_instruction(words[code.first]);
    const uint32_t a = GVEC_FROM_NARROW_SLOT << GVEC_INDEX_BITS;

    return in.a == a && (in.b == a + 1 || !in.b) && !in.c ? in.opcode : (uint32_t)GVEC_YIELD;
}

#define GVEC_PLAIN_OPERATORS(Y)                                                                    \
    Y(ADD, f64, f64)                                                                               \
    Y(TO_F32, f64, f32)                                                                            \
    Y(ADD, i64, i64)                                                                               \
    Y(ADD, u64, u64)                                                                               \
    Y(EQUAL, i32, i32)                                                                             \
    Y(EQUAL, u32, i32)                                                                             \
    Y(EQUAL, i64, i32)                                                                             \
    Y(EQUAL, u64, i32)
#endif

#endif
