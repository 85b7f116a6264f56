/* SPDX-License-Identifier: MIT */
/* The rules for types: conversion, promotion and weakness. */
#ifndef GVEC_LOWER_PROMOTE_H
#define GVEC_LOWER_PROMOTE_H

#include "lowering.h"

/* As a cast does. The result is strong. */
gvec_value gvec_convert(gvec_lowering *lowering, gvec_value value, gpuvec_type type);
/* The same, but a weak integer on the host must fit. */
gvec_value gvec_coerce(gvec_lowering *lowering, gvec_value value, gpuvec_type type);
/* To i64, u64, f64 or c128, as reductions accumulate. The result is weak. */
gvec_value gvec_widen_value(gvec_lowering *lowering, gvec_value value);
gvec_value gvec_truth(gvec_lowering *lowering, gvec_value value);
/* The type that arithmetic on all the values gives. */
gpuvec_type gvec_common_type(const gvec_value *values, size_t count);
/* The same, except that values of one type keep it, however narrow. */
gpuvec_type gvec_kept_type(const gvec_value *values, size_t count);
/* The type in which to compare or divide for a result of that type. It is wider beside a weak
 * integer that the host does not know, such as a sum, since nothing can check that it fits. For a
 * 16-bit float it is f32. */
gpuvec_type gvec_working_type(const gvec_value *values, size_t count, gpuvec_type type);
/* Coerces all the values to the type, and leaves them weak if they all were. */
void gvec_coerce_all(gvec_lowering *lowering, gvec_value *values, size_t count, gpuvec_type type);
/* The same, to the working type for that type. */
void gvec_coerce_for_work(gvec_lowering *lowering, gvec_value *values, size_t count,
                          gpuvec_type type);
/* Brings a result from its working type back to that type. */
gvec_value gvec_after_work(gvec_lowering *lowering, gvec_value value, gpuvec_type type);
/* Refuses to make a complex type real. */
void gvec_require_room(gvec_lowering *lowering, gpuvec_type from, gpuvec_type to);
void gvec_require_integer(gvec_lowering *lowering, gvec_value value, const char *what);

/* GPUVEC_OK if the number, an i64 or a u64, is a value of the integer type. */
gpuvec_status gvec_check_fit(gpuvec_context *ctx, const char *text, uint32_t position,
                             gvec_kind kind, gvec_word number, gpuvec_type type);

#endif
