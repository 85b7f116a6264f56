/* SPDX-License-Identifier: MIT */
/* One number of any of the language's types, and the language's arithmetic on it. */
#ifndef NAIVE_SCALAR_H
#define NAIVE_SCALAR_H

#include <gpuvec.h>

/* Integers are extended to 64 bits as their sign asks; an f32 is held as the equal double. */
typedef union scalar {
    int64_t i;
    uint64_t u;
    double f;
} scalar;

/* The comparisons come last. */
typedef enum scalar_op {
    SCALAR_ADD,
    SCALAR_SUBTRACT,
    SCALAR_MULTIPLY,
    SCALAR_DIVIDE,
    SCALAR_REMAINDER,
    SCALAR_MODULO, /* the remainder with the divisor's sign */
    SCALAR_MIN,
    SCALAR_MAX,
    SCALAR_AND,
    SCALAR_OR,
    SCALAR_XOR,
    SCALAR_SHIFT_LEFT, /* the count is an i64 */
    SCALAR_SHIFT_RIGHT,
    SCALAR_LESS,
    SCALAR_LESS_EQUAL,
    SCALAR_GREATER,
    SCALAR_GREATER_EQUAL,
    SCALAR_EQUAL,
    SCALAR_NOT_EQUAL
} scalar_op;

enum {
    SCALAR_TYPES = GPUVEC_F64 + 1
};

typedef struct scalar_text {
    char text[32];
} scalar_text;

const char *scalar_type_name(gpuvec_type type);
size_t scalar_size(gpuvec_type type);
bool scalar_is_float(gpuvec_type type);
bool scalar_is_signed(gpuvec_type type);
/* Infinite for floats. */
scalar scalar_lowest(gpuvec_type type);
scalar scalar_highest(gpuvec_type type);

scalar scalar_load(gpuvec_type type, const void *array, size_t index);
void scalar_store(gpuvec_type type, void *array, size_t index, scalar x);
scalar_text scalar_print(scalar x, gpuvec_type type);
/* The same bits, or both NaN. */
bool scalar_same(scalar a, scalar b, gpuvec_type type);

bool scalar_truth(scalar x, gpuvec_type type);
scalar scalar_convert(scalar x, gpuvec_type from, gpuvec_type to);
scalar scalar_apply(scalar_op op, gpuvec_type type, scalar a, scalar b);

#endif
