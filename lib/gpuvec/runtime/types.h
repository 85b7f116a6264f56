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
    return gvec_kind_type(gvec_accumulator_kind(type));
}

static inline gpuvec_type gvec_computed_type(gpuvec_type type)
{
    return gvec_type_is_half(type) ? GPUVEC_F32 : type;
}

gpuvec_status gvec_check_type(gpuvec_context *ctx, gpuvec_type type, const char *name);

#endif
