/* SPDX-License-Identifier: MIT */
/* The rules for types: conversion, promotion and weakness. */
#include "promote.h"

#include <inttypes.h>
#include <stdio.h>

#include "gpuvec/syntax/diagnose.h"
#include "half.h"

static gvec_node *to_narrow(gvec_lowering *lowering, gvec_value value, gpuvec_type type)
{
    const int64_t least = gvec_type_least(type);
    const int64_t greatest = (int64_t)gvec_type_greatest(type);
    const int64_t spare_bits = 32 - 8 * (int64_t)gvec_storage_size(type);
    gvec_node *node = gvec_cast(lowering->graph, value.node, GVEC_KIND_i32);

    if (gvec_type_is_float(value.type))
        return gvec_with_integer(lowering->graph, GVEC_OP_MIN,
                                 gvec_with_integer(lowering->graph, GVEC_OP_MAX, node, least),
                                 greatest);
    if (gvec_type_least(value.type) >= least &&
        gvec_type_greatest(value.type) <= (uint64_t)greatest)
        return node;
    if (least == 0)
        return gvec_with_integer(lowering->graph, GVEC_OP_AND, node, greatest);
    return gvec_with_integer(
        lowering->graph, GVEC_OP_SHIFT_RIGHT,
        gvec_with_integer(lowering->graph, GVEC_OP_SHIFT_LEFT, node, spare_bits), spare_bits);
}

void gvec_require_room(gvec_lowering *lowering, gpuvec_type from, gpuvec_type to)
{
    if (gvec_type_is_complex(from) && !gvec_type_is_complex(to))
        gvec_mistake(
            lowering->compilation, GPUVEC_ERROR_FORMULA,
            "a complex value cannot become %s, which is real; take real(z), imag(z) or abs(z)",
            gpuvec_type_name(to));
}

static gvec_value to_complex(gvec_lowering *lowering, gvec_value value, gpuvec_type part)
{
    const gvec_value real = gvec_convert(lowering, gvec_part_value(value, 0), part);

    return gvec_paired(lowering->graph, real,
                       gvec_is_complex(value)
                           ? gvec_convert(lowering, gvec_part_value(value, 1), part).node
                           : gvec_integer(lowering->graph, real.node->is.kind, 0));
}

gvec_value gvec_convert(gvec_lowering *lowering, gvec_value value, gpuvec_type type)
{
    value.weak = false;
    if (value.type == type)
        return value;
    gvec_require_room(lowering, value.type, type);
    if (gvec_type_is_complex(type))
        return to_complex(lowering, value, gvec_part_type(type));
    value = gvec_unpacked(lowering, value);
    if (type == GPUVEC_BOOL)
        value.node = gvec_with_integer(lowering->graph, GVEC_OP_UNEQUAL, value.node, 0);
    else if (gvec_type_is_half(type))
        value.node = gvec_packed(lowering, value, type);
    else if (gvec_storage_size(type) < 4)
        value.node = to_narrow(lowering, value, type);
    else
        value.node = gvec_cast(lowering->graph, value.node, gvec_storage_kind(type));
    value.type = type;
    return value;
}

gpuvec_status gvec_check_fit(gpuvec_context *ctx, const char *text, uint32_t position,
                             gvec_kind kind, gvec_word number, gpuvec_type type)
{
    const bool negative = kind == GVEC_KIND_i64 && gvec_as_i64(number) < 0;
    char cause[96];

    if (negative ? gvec_as_i64(number) >= gvec_type_least(type)
                 : number <= gvec_type_greatest(type))
        return GPUVEC_OK;
    snprintf(cause, sizeof cause, "%s%" PRIu64 " does not fit in %s", negative ? "-" : "",
             negative ? 0 - number : number, gpuvec_type_name(type));
    return gvec_diagnose(ctx, GPUVEC_ERROR_FORMULA, text, position, cause);
}

gvec_value gvec_coerce(gvec_lowering *lowering, gvec_value value, gpuvec_type type)
{
    if (value.weak && value.node->flags & GVEC_ON_HOST && value.type != type &&
        gvec_type_is_integer(value.type) && gvec_type_is_integer(type)) {
        gvec_compilation *compilation = lowering->compilation;
        const gpuvec_status status =
            gvec_check_fit(compilation->escape.ctx, compilation->text, compilation->position,
                           value.node->is.kind, value.node->value, type);
        /* A lazy vector's numbers were checked when it was made, and do not change. */
        const bool can_change = value.node->is.form != GVEC_NODE_CONSTANT &&
                                lowering->scope.formula->grammar != GVEC_EXPRESSION;

        if (status != GPUVEC_OK)
            gvec_escape_with(&compilation->escape, status);
        if (can_change)
            value.node = gvec_intern(lowering->graph, &(gvec_key){.form = GVEC_NODE_FIT,
                                                                  .kind = value.node->is.kind,
                                                                  .type = type,
                                                                  .operands = {value.node},
                                                                  .site = compilation->position});
    }
    return gvec_convert(lowering, value, type);
}

gvec_value gvec_widen_value(gvec_lowering *lowering, gvec_value value)
{
    value = gvec_convert(lowering, value, gvec_accumulator_type(value.type));
    value.weak = true;
    return value;
}

gvec_value gvec_truth(gvec_lowering *lowering, gvec_value value)
{
    const bool weak = value.weak;

    if (gvec_is_complex(value)) {
        value.node = gvec_binary(lowering->graph, GVEC_OP_OR,
                                 gvec_truth(lowering, gvec_part_value(value, 0)).node,
                                 gvec_truth(lowering, gvec_part_value(value, 1)).node);
        value.type = GPUVEC_BOOL;
    }
    value = gvec_convert(lowering, value, GPUVEC_BOOL);
    value.weak = weak;
    return value;
}

gpuvec_type gvec_common_type(const gvec_value *values, size_t count)
{
    /* C's usual conversions pick the latest of these. */
    static const gpuvec_type ladder[] = {GPUVEC_I32, GPUVEC_U32, GPUVEC_I64,
                                         GPUVEC_U64, GPUVEC_F32, GPUVEC_F64};
    size_t rung = 0;
    bool strong = false;
    bool is_complex = false;
    bool weak_float = false;
    bool weak_unsigned = false;

    for (size_t i = 0; i < count; i++) {
        const gvec_value *value = &values[i];
        const gpuvec_type type = gvec_computed_type(gvec_part_type(value->type));

        strong |= !value->weak;
        is_complex |= gvec_is_complex(*value);
        weak_float |= value->weak && type == GPUVEC_F64;
        weak_unsigned |=
            value->weak && value->type == GPUVEC_U64 && !(value->node->flags & GVEC_ON_HOST);
        for (size_t higher = rung + 1; !value->weak && higher < sizeof ladder / sizeof ladder[0];
             higher++)
            if (ladder[higher] == type)
                rung = higher;
    }
    if (is_complex)
        return gvec_complex_type(ladder[rung]);
    if (weak_float && !gvec_type_is_float(ladder[rung]))
        return GPUVEC_F64;
    return strong ? ladder[rung] : weak_unsigned ? GPUVEC_U64 : GPUVEC_I64;
}

gpuvec_type gvec_kept_type(const gvec_value *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (values[i].weak || values[i].type != values[0].type)
            return gvec_common_type(values, count);
    return values[0].type;
}

void gvec_coerce_all(gvec_lowering *lowering, gvec_value *values, size_t count, gpuvec_type type)
{
    bool weak = true;

    for (size_t i = 0; i < count; i++)
        weak &= values[i].weak;
    for (size_t i = 0; i < count; i++) {
        values[i] = gvec_coerce(lowering, values[i], type);
        values[i].weak = weak;
    }
}

static bool is_unchecked_integer(gvec_value value)
{
    return value.weak && gvec_type_is_integer(value.type) && !(value.node->flags & GVEC_ON_HOST);
}

gpuvec_type gvec_working_type(const gvec_value *values, size_t count, gpuvec_type type)
{
    gpuvec_type working = type;

    if (!gvec_type_is_integer(type) || gvec_storage_size(type) == 8)
        return gvec_computed_type(type);
    for (size_t i = 0; i < count; i++)
        if (is_unchecked_integer(values[i]) && working != GPUVEC_I64)
            working = gvec_type_is_signed(type) ? GPUVEC_I64 : values[i].type;
    return working;
}

void gvec_coerce_for_work(gvec_lowering *lowering, gvec_value *values, size_t count,
                          gpuvec_type type)
{
    const gpuvec_type working = gvec_working_type(values, count, type);

    for (size_t i = 0; working != type && i < count; i++)
        if (!is_unchecked_integer(values[i]))
            values[i] = gvec_coerce(lowering, values[i], type);
    gvec_coerce_all(lowering, values, count, working);
}

gvec_value gvec_after_work(gvec_lowering *lowering, gvec_value value, gpuvec_type type)
{
    return value.type == type ? value : gvec_convert(lowering, value, type);
}

void gvec_require_integer(gvec_lowering *lowering, gvec_value value, const char *what)
{
    if (!gvec_type_is_integer(value.type))
        gvec_mistake(lowering->compilation, GPUVEC_ERROR_FORMULA, "%s must be an integer, not %s",
                     what, gpuvec_type_name(value.type));
}
