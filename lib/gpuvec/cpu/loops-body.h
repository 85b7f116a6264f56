/* SPDX-License-Identifier: MIT */
/*
 * The loops of loops.h, made from the table of operations. The including file defines LOOPS, the
 * table's name, and TARGET, its functions' attributes. For x86 it also defines VECTOR_BYTES, STREAM
 * and MATH_ABI, which is the vector function ABI's letter, with MATH_f32 and MATH_f64, its lanes.
 */
#include "config.h"

#include "loops-patches.h"
#include "loops.h"

#define EACH_GROUP(a_type, b_type, out_type, body)                                                 \
    const gvec_lanes in[4] = {operands[0], operands[1], operands[2], operands[3]};                 \
    for (size_t group = 0; group < groups; group++) {                                              \
        const a_type *a = (const void *)(in[0].data + group * in[0].advance);                      \
        const b_type *b = (const void *)(in[1].data + group * in[1].advance);                      \
        const b_type *c = (const void *)(in[2].data + group * in[2].advance);                      \
        out_type *results =                                                                        \
            (out_type *)out + group * GVEC_GROUP; /* NOLINT(bugprone-macro-parentheses) */         \
        (void)b;                                                                                   \
        (void)c;                                                                                   \
        __builtin_prefetch(in[3].data + group * in[3].advance, 0, 2);                              \
        if (sizeof(b_type) == 8)                                                                   \
            __builtin_prefetch(in[3].data + group * in[3].advance + in[3].advance / 2, 0, 2);      \
        body                                                                                       \
    }

#define EACH_LANE(value)                                                                           \
    _Pragma("omp simd") for (size_t i = 0; i < GVEC_GROUP; i++) results[i] = (value);

/* What follows from a divisor that never varies is worked out once, before the loop. */
#define HAS_ONE_DIVISOR(name)                                                                      \
    (GVEC_OP_##name == GVEC_OP_DIVIDE_BY || GVEC_OP_##name == GVEC_OP_REMAINDER_BY)
#define OPERAND(name, count, which, lanes)                                                         \
    ((count) <= (which) ? 0 : HAS_ONE_DIVISOR(name) ? fixed[which] : (lanes)[i])

#define DEFINE_LOOP(name, k, spelling, count, result, ...)                                         \
    static TARGET __attribute__((unused)) void loop_##name##_##k(                                  \
        void *out, const gvec_lanes *operands, size_t groups)                                      \
    {                                                                                              \
        const gvec_##k fixed[3] = {                                                                \
            0, HAS_ONE_DIVISOR(name) ? *(const gvec_##k *)operands[1].data : 0,                    \
            HAS_ONE_DIVISOR(name) ? *(const gvec_##k *)operands[2].data : 0};                      \
        EACH_GROUP(gvec_##k, gvec_##k, gvec_##result,                                              \
                   EACH_LANE(gvec_do_##name##_##k(a[i], OPERAND(name, count, 1, b),                \
                                                  OPERAND(name, count, 2, c))))                    \
    }
GVEC_OPERATIONS(DEFINE_LOOP)

#define DEFINE_SELECT(k)                                                                           \
    static TARGET void select_##k(void *out, const gvec_lanes *operands, size_t groups)            \
    {                                                                                              \
        EACH_GROUP(gvec_i32, gvec_##k, gvec_##k,                                                   \
                   EACH_LANE(c[i] ^ ((b[i] ^ c[i]) & (0 - (gvec_##k)(a[i] != 0)))))                \
    }
DEFINE_SELECT(u32)
DEFINE_SELECT(u64)

#define FOLD(operation, k, x, y) GVEC_ON_WORDS(operation, k, k, x, y, 0)
#define DEFINE_ACCUMULATIONS(name, k, operation, identity)                                         \
    static TARGET void add_items_##name(gvec_word *lanes, const void *words, size_t count)         \
    {                                                                                              \
        const gvec_word *items = words;                                                            \
        _Pragma("omp simd") for (size_t i = 0; i < count; i++) lanes[i] =                          \
            FOLD(operation, k, lanes[i], items[i]);                                                \
    }                                                                                              \
    static TARGET void add_quads_##name(gvec_word *lanes, const void *words, size_t count)         \
    {                                                                                              \
        const gvec_word *items = words;                                                            \
        _Pragma("omp simd") for (size_t i = 0; i < count; i++) lanes[i] =                          \
            FOLD(operation, k, lanes[i],                                                           \
                 FOLD(operation, k, FOLD(operation, k, items[4 * i], items[4 * i + 1]),            \
                      FOLD(operation, k, items[4 * i + 2], items[4 * i + 3])));                    \
    }
GVEC_REDUCTIONS(DEFINE_ACCUMULATIONS)

static TARGET void sum_f32_quads(gvec_word *lanes, const void *floats, size_t count)
{
    const float *items = floats;

#pragma omp simd
    for (size_t i = 0; i < count; i++)
        lanes[i] =
            gvec_word_f64(gvec_as_f64(lanes[i]) + (((double)items[4 * i] + items[4 * i + 1]) +
                                                   ((double)items[4 * i + 2] + items[4 * i + 3])));
}

static TARGET bool copy_indices(gvec_word *out, const gvec_word *indices, size_t count,
                                gvec_word length)
{
    gvec_word beyond = 0;

#pragma omp simd reduction(| : beyond)
    for (size_t i = 0; i < count; i++) {
        beyond |= indices[i] | (length - 1 - indices[i]);
        out[i] = indices[i];
    }
    return !(beyond & GVEC_SIGN_BIT);
}

#ifdef STREAM
static TARGET void stream(void *target, const void *source, size_t bytes)
{
    const size_t head = gvec_min_u64((0 - (uintptr_t)target) % VECTOR_BYTES, bytes);
    size_t done = head;

    memcpy(target, source, head);
    for (; done + VECTOR_BYTES <= bytes; done += VECTOR_BYTES)
        STREAM((void *)((char *)target + done), (const void *)((const char *)source + done));
    memcpy((char *)target + done, (const char *)source + done, bytes - done);
}
#else
static void stream(void *target, const void *source, size_t bytes)
{
    memcpy(target, source, bytes);
}
#endif

#if defined(MATH_ABI) && defined(HAVE_LIBMVEC)
typedef float vector_f32 __attribute__((vector_size(VECTOR_BYTES), aligned(4), may_alias));
typedef double vector_f64 __attribute__((vector_size(VECTOR_BYTES), aligned(8), may_alias));

#define PARAMETERS_1 "v"
#define PARAMETERS_2 "vv"
#define DEFINE_MATH_LOOP(name, function, count, k, f)                                              \
    extern TARGET vector_##k library_##name##_##k GVEC_OPERANDS_##count(                           \
        vector_##k,                                                                                \
        vector_##k) __asm__("_ZGV" MATH_ABI "N" MATH_##k PARAMETERS_##count "_" #function #f);     \
    static TARGET void math_##name##_##k(void *out, const gvec_lanes *operands, size_t groups)     \
    {                                                                                              \
        EACH_GROUP(gvec_##k, gvec_##k, gvec_##k,                                                   \
                   for (size_t i = 0; i < GVEC_GROUP * sizeof(gvec_##k) / VECTOR_BYTES;            \
                        i++)((vector_##k *)results)[i] =                                           \
                       library_##name##_##k GVEC_OPERANDS_##count(((const vector_##k *)a)[i],      \
                                                                  ((const vector_##k *)b)[i]);)    \
    }
GVEC_VECTOR_MATH(DEFINE_MATH_LOOP, f32, f)
GVEC_VECTOR_MATH(DEFINE_MATH_LOOP, f64, )

/* From here on, the table's rows for these functions lead to the library. */
#undef GVEC_MATH_ROW
#define GVEC_MATH_ROW(name, function, count, X, k, f) [GVEC_##name##_##k] = math_##name##_##k,
#endif

#define LIST_LOOP(name, k, ...) [GVEC_##name##_##k] = loop_##name##_##k,
#define LIST_ITEMS(name, ...) add_items_##name,
#define LIST_QUADS(name, ...) add_quads_##name,
#define LIST_READER(name, ...) read_##name,
#define LIST_WRITER(name, ...) write_##name,

const gvec_loops LOOPS = {NAME,
                          {GVEC_OPERATIONS(LIST_LOOP)},
                          {select_u32, select_u64},
                          {GVEC_REDUCTIONS(LIST_ITEMS)},
                          {GVEC_REDUCTIONS(LIST_QUADS)},
                          sum_f32_quads,
                          {GVEC_REAL_TYPES(LIST_READER)},
                          {GVEC_REAL_TYPES(LIST_WRITER)},
                          count_patch,
                          copy_indices,
                          stream};
