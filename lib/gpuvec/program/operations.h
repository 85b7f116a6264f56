/* SPDX-License-Identifier: MIT */
/*
 * The table of operations. The CPU's loops, the bytecode kernel and generated code all come from
 * it.
 *
 * A row is X(name, operand kind, function name in formulas, operands, result kind, cost, value).
 * LIGHT rows take a machine instruction or two, and SLOW ones a dozen; the bytecode kernel unrolls
 * both, and calls the others. MATH rows are transcendental: the host never evaluates them for a
 * GPU, and the CPU takes them from a vector maths library.
 *
 * In DIVIDE_BY and REMAINDER_BY, c is the RECIPROCAL of b, and both are the same in every element.
 */
#ifndef GVEC_PROGRAM_OPERATIONS_H
#define GVEC_PROGRAM_OPERATIONS_H

#ifndef __CUDACC_RTC__
#include "arithmetic.h" /* not embedded: generated code gets these only where they are used */
#include "half.h"       /* not embedded */
#include "random.h"     /* not embedded */
#include "scalar.h"
#endif

/* clang-format off */
#define GVEC_NUMBER_OPERATIONS(X, k) \
    X(ADD,           k, "",         2, k,   LIGHT, (gvec_ring_##k)a + (gvec_ring_##k)b) \
    X(SUBTRACT,      k, "",         2, k,   LIGHT, (gvec_ring_##k)a - (gvec_ring_##k)b) \
    X(MULTIPLY,      k, "",         2, k,   LIGHT, (gvec_ring_##k)a * (gvec_ring_##k)b) \
    X(DIVIDE,        k, "",         2, k,   SLOW,  gvec_divide_##k(a, b)) \
    X(REMAINDER,     k, "",         2, k,   HEAVY, gvec_remainder_##k(a, b)) \
    X(NEGATE,        k, "",         1, k,   LIGHT, gvec_negate_##k(a)) \
    X(ABS,           k, "abs",      1, k,   LIGHT, gvec_abs_##k(a)) \
    X(MIN,           k, "",         2, k,   LIGHT, gvec_min_##k(a, b)) \
    X(MAX,           k, "",         2, k,   LIGHT, gvec_max_##k(a, b)) \
    X(EQUAL,         k, "",         2, i32, LIGHT, a == b) \
    X(UNEQUAL,       k, "",         2, i32, LIGHT, a != b) \
    X(LESS,          k, "",         2, i32, LIGHT, a < b) \
    X(LESS_OR_EQUAL, k, "",         2, i32, LIGHT, a <= b) \
    X(TO_I32,        k, "",         1, i32, LIGHT, gvec_to_i32_##k(a)) \
    X(TO_U32,        k, "",         1, u32, LIGHT, gvec_to_u32_##k(a)) \
    X(TO_F32,        k, "",         1, f32, LIGHT, a) \
    X(TO_I64,        k, "",         1, i64, LIGHT, gvec_to_i64_##k(a)) \
    X(TO_U64,        k, "",         1, u64, LIGHT, gvec_to_u64_##k(a)) \
    X(TO_F64,        k, "",         1, f64, LIGHT, a)

#define GVEC_INTEGER_OPERATIONS(X, k) \
    X(AND,           k, "",         2, k,   LIGHT, a & b) \
    X(OR,            k, "",         2, k,   LIGHT, a | b) \
    X(XOR,           k, "",         2, k,   LIGHT, a ^ b) \
    X(SHIFT_LEFT,    k, "",         2, k,   LIGHT, gvec_shift_left_##k(a, b)) \
    X(SHIFT_RIGHT,   k, "",         2, k,   LIGHT, gvec_shift_right_##k(a, b)) \
    X(POPCOUNT,      k, "",         1, k,   LIGHT, gvec_popcount((gvec_ring_##k)a)) \
    X(LEADING_ZEROS, k, "",         1, k,   LIGHT, a ? 8 * sizeof a - 1 - gvec_top_bit((gvec_ring_##k)a) : 8 * sizeof a) \
    X(RECIPROCAL,    k, "",         1, k,   HEAVY, gvec_reciprocal_##k(a)) \
    X(DIVIDE_BY,     k, "",         3, k,   SLOW,  gvec_divide_by_##k(a, b, c)) \
    X(REMAINDER_BY,  k, "",         3, k,   SLOW,  gvec_remainder_by_##k(a, b, c))

#define GVEC_FLOAT_OPERATIONS(X, k, f, u) \
    X(BITS,          k, "",         1, u,   LIGHT, gvec_word_##k(a)) \
    X(SQRT,          k, "sqrt",     1, k,   SLOW,  sqrt##f(a)) \
    X(RSQRT,         k, "rsqrt",    1, k,   HEAVY, 1 / sqrt##f(a)) \
    X(FLOOR,         k, "floor",    1, k,   LIGHT, floor##f(a)) \
    X(CEIL,          k, "ceil",     1, k,   LIGHT, ceil##f(a)) \
    X(TRUNC,         k, "trunc",    1, k,   LIGHT, trunc##f(a)) \
    X(RINT,          k, "rint",     1, k,   LIGHT, rint##f(a)) \
    X(ROUND,         k, "round",    1, k,   HEAVY, round##f(a)) \
    X(COPYSIGN,      k, "copysign", 2, k,   LIGHT, copysign##f(a, b)) \
    X(FMA,           k, "fma",      3, k,   LIGHT, fma##f(a, b, c)) \
    X(FDIM,          k, "fdim",     2, k,   HEAVY, a <= b ? 0 : a - b) \
    X(FMIN,          k, "fmin",     2, k,   HEAVY, a != a ? b : b != b ? a : gvec_min_##k(a, b)) \
    X(FMAX,          k, "fmax",     2, k,   HEAVY, a != a ? b : b != b ? a : gvec_max_##k(a, b)) \
    X(ISNAN,         k, "isnan",    1, i32, LIGHT, a != a) \
    X(ISINF,         k, "isinf",    1, i32, LIGHT, gvec_is_infinite(a)) \
    X(ISFINITE,      k, "isfinite", 1, i32, LIGHT, a == a && !gvec_is_infinite(a)) \
    X(SIGNBIT,       k, "signbit",  1, i32, LIGHT, gvec_sign_bit_##k(a)) \
    X(ORDER_KEY,     k, "",         1, i64, LIGHT, gvec_order_key_##k(a)) \
    X(TGAMMA,        k, "tgamma",   1, k,   MATH,  tgamma##f(a)) \
    X(LGAMMA,        k, "lgamma",   1, k,   MATH,  gvec_lgamma##f(a)) \
    GVEC_VECTOR_MATH(GVEC_MATH_ROW, X, k, f)

/* The functions that the CPU's vector maths library has: Y(name, C function, operands, ...). */
#define GVEC_VECTOR_MATH(Y, ...) \
    Y(EXP,   exp,   1, __VA_ARGS__) Y(EXP2,  exp2,  1, __VA_ARGS__) Y(EXP10, exp10, 1, __VA_ARGS__) \
    Y(EXPM1, expm1, 1, __VA_ARGS__) Y(LOG,   log,   1, __VA_ARGS__) Y(LOG2,  log2,  1, __VA_ARGS__) \
    Y(LOG10, log10, 1, __VA_ARGS__) Y(LOG1P, log1p, 1, __VA_ARGS__) Y(POW,   pow,   2, __VA_ARGS__) \
    Y(SIN,   sin,   1, __VA_ARGS__) Y(COS,   cos,   1, __VA_ARGS__) Y(TAN,   tan,   1, __VA_ARGS__) \
    Y(ASIN,  asin,  1, __VA_ARGS__) Y(ACOS,  acos,  1, __VA_ARGS__) Y(ATAN,  atan,  1, __VA_ARGS__) \
    Y(ATAN2, atan2, 2, __VA_ARGS__) Y(SINH,  sinh,  1, __VA_ARGS__) Y(COSH,  cosh,  1, __VA_ARGS__) \
    Y(TANH,  tanh,  1, __VA_ARGS__) Y(ASINH, asinh, 1, __VA_ARGS__) Y(ACOSH, acosh, 1, __VA_ARGS__) \
    Y(ATANH, atanh, 1, __VA_ARGS__) Y(CBRT,  cbrt,  1, __VA_ARGS__) Y(HYPOT, hypot, 2, __VA_ARGS__) \
    Y(ERF,   erf,   1, __VA_ARGS__) Y(ERFC,  erfc,  1, __VA_ARGS__)

#define GVEC_OPERANDS_1(a, b) (a)
#define GVEC_OPERANDS_2(a, b) (a, b)
#define GVEC_MATH_ROW(name, function, operands, X, k, f) \
    X(name, k, #function, operands, k, MATH, function##f GVEC_OPERANDS_##operands(a, b))

/* Of a seed and a position: Y(name, function name, stream, kind of bits, result kind, function of
 * the bits, ...). */
#define GVEC_RANDOM_FUNCTIONS(Y, ...) \
    Y(RANDOM_BITS, "random_bits", 0, u32, u32, gvec_to_u32_u32,  __VA_ARGS__) \
    Y(UNIFORMF,    "uniformf",    1, u32, f32, gvec_uniform_f32, __VA_ARGS__) \
    Y(UNIFORM,     "uniform",     2, u64, f64, gvec_uniform_f64, __VA_ARGS__) \
    Y(NORMALF,     "normalf",     3, u32, f32, gvec_normal_f32,  __VA_ARGS__) \
    Y(NORMAL,      "normal",      4, u64, f64, gvec_normal_f64,  __VA_ARGS__)

#define GVEC_RANDOM_ROW(name, spelling, stream, bits, result, function, X) \
    X(name, u64, spelling, 2, result, HEAVY, function(gvec_random_##bits(a, b, stream)))
#define GVEC_RANDOM_OPERATIONS(X) GVEC_RANDOM_FUNCTIONS(GVEC_RANDOM_ROW, X)

#define GVEC_HALF_OPERATIONS(X) \
    X(PACK_F16,      f32, "",       1, i32, LIGHT, gvec_pack_f16(a)) \
    X(PACK_BF16,     f32, "",       1, i32, LIGHT, gvec_pack_bf16(a)) \
    X(UNPACK_F16,    i32, "",       1, f32, LIGHT, gvec_unpack_f16((uint32_t)a)) \
    X(UNPACK_BF16,   i32, "",       1, f32, LIGHT, gvec_unpack_bf16((uint32_t)a)) \
    X(ROUND_TO_ODD,  f64, "",       1, f32, LIGHT, gvec_round_to_odd(a))

#define GVEC_OPERATIONS(X) \
    GVEC_NUMBER_OPERATIONS(X, i32) GVEC_INTEGER_OPERATIONS(X, i32) \
    GVEC_NUMBER_OPERATIONS(X, u32) GVEC_INTEGER_OPERATIONS(X, u32) \
    GVEC_NUMBER_OPERATIONS(X, i64) GVEC_INTEGER_OPERATIONS(X, i64) \
    GVEC_NUMBER_OPERATIONS(X, u64) GVEC_INTEGER_OPERATIONS(X, u64) \
    GVEC_NUMBER_OPERATIONS(X, f32) GVEC_FLOAT_OPERATIONS(X, f32, f, u32) \
    GVEC_NUMBER_OPERATIONS(X, f64) GVEC_FLOAT_OPERATIONS(X, f64, , u64) \
    GVEC_RANDOM_OPERATIONS(X) GVEC_HALF_OPERATIONS(X)

#define GVEC_NAME_OPERATION(name, ...) GVEC_OP_##name,
typedef enum gvec_operation {
    GVEC_NUMBER_OPERATIONS(GVEC_NAME_OPERATION, f32)
    GVEC_INTEGER_OPERATIONS(GVEC_NAME_OPERATION, i32)
    GVEC_FLOAT_OPERATIONS(GVEC_NAME_OPERATION, f32, f, u32)
    GVEC_RANDOM_OPERATIONS(GVEC_NAME_OPERATION)
    GVEC_HALF_OPERATIONS(GVEC_NAME_OPERATION)
    GVEC_OPERATION_COUNT
} gvec_operation;

/* An opcode is one of these steps, or an operation on one kind. program.h describes the steps. */
#define GVEC_NAME_OPCODE(name, k, ...) GVEC_##name##_##k,
typedef enum gvec_opcode {
    GVEC_LOAD, GVEC_STORE, GVEC_GATHER, GVEC_SCATTER, GVEC_BOUND, GVEC_COORDINATE, GVEC_SELECT,
    GVEC_REDUCE, GVEC_FINISH, GVEC_SEARCH, GVEC_FIND, GVEC_CARRY, GVEC_ASSIGN, GVEC_LOOP, GVEC_AGAIN,
    GVEC_YIELD,
    GVEC_OPERATIONS(GVEC_NAME_OPCODE)
    GVEC_OPCODE_COUNT
} gvec_opcode;
/* clang-format on */

typedef enum gvec_cost {
    GVEC_COST_LIGHT,
    GVEC_COST_SLOW,
    GVEC_COST_HEAVY,
    GVEC_COST_MATH
} gvec_cost;

#ifdef __CUDACC__
#define gvec_lgamma lgamma
#define gvec_lgammaf lgammaf
#else
/* The host's lgamma writes a global, which threads would race on. */
#define gvec_lgamma(a) lgamma_r(a, &(int){0})
#define gvec_lgammaf(a) lgammaf_r(a, &(int){0})
#endif

/* Generated code defines only the rows that it uses, which is quicker to compile. */
#ifndef __CUDACC_RTC__ /* not embedded */
#define GVEC_DEFINE_OPERATION(name, k, spelling, operands, result, cost, value)                    \
    GVEC_INLINE gvec_##result gvec_do_##name##_##k(gvec_##k a, gvec_##k b, gvec_##k c)             \
    {                                                                                              \
        (void)b;                                                                                   \
        (void)c;                                                                                   \
        return (gvec_##result)(value);                                                             \
    }
GVEC_OPERATIONS(GVEC_DEFINE_OPERATION)

#define GVEC_ON_WORDS(name, k, result, a, b, c)                                                    \
    gvec_word_##result(gvec_do_##name##_##k(gvec_as_##k(a), gvec_as_##k(b), gvec_as_##k(c)))

/* Any operation, or a select, on words. It is large: each executor wraps it in one function. */
GVEC_INLINE gvec_word gvec_apply_inline(uint32_t opcode, gvec_word a, gvec_word b, gvec_word c)
{
#define GVEC_APPLY_CASE(name, k, spelling, operands, result, ...)                                  \
    case GVEC_##name##_##k:                                                                        \
        return GVEC_ON_WORDS(name, k, result, a, b, c);
    switch (opcode) {
        GVEC_OPERATIONS(GVEC_APPLY_CASE)
    default:
        return gvec_as_i32(a) ? b : c;
    }
}
#endif

#endif
