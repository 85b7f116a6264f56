/* SPDX-License-Identifier: MIT */
/* The table of types, in terms of the public gpuvec_type. */
#ifndef GVEC_RUNTIME_TYPES_H
#define GVEC_RUNTIME_TYPES_H

#include <gpuvec.h>

#include "gpuvec/program/types.h"

static inline gpuvec_type gvec_kind_type(gvec_kind kind)
{
    return (gpuvec_type)gvec_type_of_kind(kind);
}

static inline gpuvec_type gvec_accumulator_type(gpuvec_type type)
{
    return gvec_type_is_complex(type) ? GPUVEC_C128 : gvec_kind_type(gvec_accumulator_kind(type));
}

static inline gpuvec_type gvec_part_type(gpuvec_type type)
{
    return (gpuvec_type)gvec_storage_of_part(type);
}

/* What arithmetic on a real type gives, as the parts of a complex one. */
static inline gpuvec_type gvec_complex_type(gpuvec_type common)
{
    return common == GPUVEC_F32 ? GPUVEC_C64 : GPUVEC_C128;
}

static inline gpuvec_type gvec_computed_type(gpuvec_type type)
{
    return gvec_type_is_half(type) ? GPUVEC_F32 : type;
}

/* Such an argument is an address, whether it is a number or a result. Its type may be any value. */
static inline bool gvec_is_complex_number(const gpuvec_arg *arg)
{
    return arg->kind != GPUVEC_ARG_VECTOR && (arg->type == GPUVEC_C64 || arg->type == GPUVEC_C128);
}

gpuvec_status gvec_check_type(gpuvec_context *ctx, gpuvec_type type, const char *name);

#endif
