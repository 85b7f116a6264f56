/* SPDX-License-Identifier: MIT */
/* What the calls share whose plans are one fold, scan or select, with operators that are formulas.
 */
#ifndef GVEC_API_OPERATOR_H
#define GVEC_API_OPERATOR_H

#include "gpuvec/lower/lowering.h"

/* An operator's formula keeps the plans of all these calls, and a request's variant parts them. */
enum {
    GVEC_VARIANT_REDUCE,
    GVEC_VARIANT_BY_KEY,
    GVEC_VARIANT_SCAN,
    GVEC_VARIANT_COUNT,
    GVEC_VARIANT_SELECT,
    GVEC_VARIANT_WIDE = 8,
    GVEC_VARIANT_BITS = 4 /* a call's own go above these */
};

typedef struct gvec_combining {
    gvec_formula *formula;
    gvec_reducer reducer; /* GVEC_REDUCER_COUNT for an expression */
    bool wide;            /* it accumulates in 64 bits */
} gvec_combining;

gpuvec_status gvec_parse_operator(gpuvec_context *ctx, const char *text, gvec_formula **formula);
/* op names a reducer, or is an expression. A word that is neither gives the status unknown. */
gpuvec_status gvec_parse_combining(gpuvec_context *ctx, const char *op, gpuvec_status unknown,
                                   gvec_combining *parsed);
/* Refuses a length that only a lazy vector can have, and whose scratch could not be counted. */
gpuvec_status gvec_check_storable(gpuvec_context *ctx, size_t length);

static inline uint64_t gvec_variant_of(const gvec_combining *parsed, uint64_t call, uint64_t own)
{
    return own << GVEC_VARIANT_BITS | call | (parsed->wide ? GVEC_VARIANT_WIDE : 0);
}

/* An argument that the caller leaves out is bound as a number. */
static inline gpuvec_arg gvec_optional(const gpuvec_vector *vector)
{
    return vector ? GPUVEC_ARG(vector) : GPUVEC_ARG(0);
}

bool gvec_is_given(const gvec_lowering *lowering, uint32_t argument);
gvec_value gvec_argument(gvec_lowering *lowering, uint32_t argument);
/* An operator's a, for number 0, or its b. */
gvec_value gvec_operand(gvec_lowering *lowering, gpuvec_type type, uint32_t number);
gvec_node *gvec_operator_node(gvec_lowering *lowering, const gvec_formula *formula,
                              gpuvec_type operands, gpuvec_type result);
/* The operator that converts. Operators on a complex type work on one part at a time. */
gvec_node *gvec_conversion(gvec_lowering *lowering, gpuvec_type from, gpuvec_type to);
/* The first of these two arguments, made complex if the second is. */
gvec_value gvec_values_for(gvec_lowering *lowering, uint32_t values, uint32_t out);
/* The values in the type that they are combined in. */
gvec_value gvec_accumulated(gvec_lowering *lowering, const gvec_combining *parsed,
                            gvec_value values);

#endif
