/* SPDX-License-Identifier: MIT */
/* One call's arguments, with lazy vectors opened up. */
#ifndef GVEC_LOWER_INPUTS_H
#define GVEC_LOWER_INPUTS_H

#include "gpuvec/program/program.h"
#include "gpuvec/runtime/types.h"
#include "gpuvec/runtime/vector.h"
#include "gpuvec/syntax/formula.h"

struct gvec_lazy {
    gvec_formula *formula;
    struct gvec_lazy *next_to_free;
    struct gvec_captured {
        gpuvec_arg arg;
        size_t length;   /* a vector's, at the capture */
        double parts[2]; /* room for a complex number */
    } captured[];
};

typedef enum gvec_input_form {
    GVEC_INPUT_VECTOR,
    GVEC_INPUT_LAZY,
    GVEC_INPUT_KEYED,
    GVEC_INPUT_NUMBER,
    GVEC_INPUT_RESULT
} gvec_input_form;

/* The links of a vector that is read by key: first a number for each word of a FIND's record. A
 * link to the vector itself stands for an array that it does not have. */
enum {
    GVEC_KEYED_VALUES = GVEC_MAP_KEY_WORDS,
    GVEC_KEYED_MASK,
    GVEC_KEYED_BACKGROUND, /* a row, or a number in the form of a loaded element */
    GVEC_KEYED_LINKS
};

typedef struct gvec_input {
    gvec_input_form form;
    gpuvec_type type;        /* a vector's or a result's */
    gpuvec_type number_type; /* bool, i64, u64, f64 or c128 */
    gvec_word number[2];     /* its parts */
    const char *name;
    gpuvec_vector *vector;
    void *result;
    uint32_t first_link; /* of a lazy vector's arguments, or a keyed one's parts */
    /* Vectors that overlap, directly or through others, are placed from the lowest of them. */
    uint32_t lowest;
    size_t offset;
} gvec_input;

/* A link is an argument's input. The call's own links come first. */
typedef struct gvec_inputs {
    gvec_input *items;
    uint32_t *links;
    size_t count;
    size_t link_count;
} gvec_inputs;

static inline bool gvec_has_long_slots(const gvec_keyed *keyed)
{
    return keyed->column.keys.head + keyed->column.keys.tail > INT32_MAX;
}

/* The bytes from the first element of a vector that is not empty to the end of its last. */
static inline size_t gvec_reach(const gpuvec_vector *vector)
{
    return ((vector->length - 1) * vector->stride + 1) * gvec_element_size(vector->type);
}

#endif
