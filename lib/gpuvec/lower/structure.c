/* SPDX-License-Identifier: MIT */
/* Lowers the functions that make or rearrange shapes. */
#include "structure.h"

#include <inttypes.h>

#include "broadcast.h"
#include "gpuvec/graph/guard.h"
#include "gpuvec/graph/remap.h"
#include "gpuvec/graph/seams.h"
#include "indexing.h"
#include "known.h"
#include "promote.h"
#include "reuse.h"

#define ANY_LENGTH_FROM(least) ((gvec_range){least, GVEC_LENGTH_LIMIT - 1, -1})

/* A balanced tree, so that cutting it into its pieces takes n log n. */
static gvec_value join(gvec_lowering *lowering, const gvec_value *parts, uint32_t count)
{
    gvec_value left = parts[0];

    if (count == 1) {
        left.shape = GVEC_VECTOR(gvec_length_of(lowering, left, "what concat joins"));
        return left;
    }
    left = join(lowering, parts, count / 2);

    const gvec_value right = join(lowering, parts + count / 2, count - count / 2);

    left.node = gvec_concat(lowering->graph, left.node, gvec_columns(left.shape), right.node,
                            gvec_columns(right.shape));

    const int64_t split = gvec_columns(left.shape);

    left.shape = GVEC_VECTOR(split + gvec_columns(right.shape));
    gvec_check_size(lowering, left.shape);
    left.seams = gvec_merge_seams(
        lowering->graph, left.seams,
        gvec_slice_seams(lowering->graph, right.seams, -split, gvec_columns(left.shape), 1));
    return left;
}

/* The host knows only scalars, even where an array is made of one number. */
static gvec_value rearranged(gvec_lowering *lowering, gvec_value value, gvec_node *node,
                             gvec_shape shape)
{
    value.node = gvec_off_host(lowering->graph, node);
    value.shape = shape;
    value.seams = NULL;
    return value;
}

static gvec_value mapped(gvec_lowering *lowering, gvec_value value, gvec_mapping *mapping)
{
    return rearranged(
        lowering, value,
        gvec_remap(lowering->graph, gvec_flatten(lowering->graph, value.node), mapping),
        mapping->shape);
}

gvec_value gvec_reshaped(gvec_lowering *lowering, gvec_value value, gvec_shape shape)
{
    if (gvec_is_complex(value))
        return gvec_paired(lowering->graph,
                           gvec_reshaped(lowering, gvec_part_value(value, 0), shape),
                           gvec_reshaped(lowering, gvec_part_value(value, 1), shape).node);
    return rearranged(lowering, value,
                      gvec_reshape(lowering->graph, value.node, value.shape, shape), shape);
}

static gvec_value matrix(gvec_lowering *lowering, const gvec_term *term, const gvec_value *operands)
{
    const int64_t length = gvec_length_of(lowering, operands[0], "a matrix's storage");
    const int64_t columns =
        gvec_known_size(lowering, term, operands, 1, "the number of columns", ANY_LENGTH_FROM(1));
    const int64_t pitch = term->count > 2 ? gvec_known_size(lowering, term, operands, 2,
                                                            "the pitch", ANY_LENGTH_FROM(columns))
                                          : columns;
    const int64_t rest = length % pitch;
    gvec_mapping mapping = {
        .axis[GVEC_LAST_AXIS].by = {[GVEC_LAST_AXIS - 1] = pitch, [GVEC_LAST_AXIS] = 1},
        .shape = GVEC_MATRIX(length / pitch + (rest != 0), columns)};

    if (rest && rest < columns)
        gvec_mistake(lowering->compilation, GPUVEC_ERROR_LENGTH,
                     "with a pitch of %" PRId64 ", length %" PRId64 " leaves a last row of %" PRId64
                     " elements, but rows have %" PRId64,
                     pitch, length, rest, columns);
    return rearranged(lowering, operands[0],
                      gvec_remap(lowering->graph, operands[0].node, &mapping), mapping.shape);
}

static gvec_value array(gvec_lowering *lowering, const gvec_term *term, const gvec_value *operands)
{
    gvec_shape shape = GVEC_SCALAR;

    for (uint32_t i = 1; i < term->count; i++)
        gvec_append_axis(
            &shape, gvec_known_size(lowering, term, operands, i, "an extent", ANY_LENGTH_FROM(0)));
    gvec_check_size(lowering, shape);
    if (gvec_elements(shape) != gvec_elements(operands[0].shape))
        gvec_mistake(lowering->compilation, GPUVEC_ERROR_LENGTH,
                     "%s has %" PRId64 " elements, and cannot be made of %s",
                     gvec_describe_shape(shape).text, gvec_elements(shape),
                     gvec_describe_shape(operands[0].shape).text);
    return gvec_reshaped(lowering, operands[0], shape);
}

gvec_value gvec_transposed(gvec_lowering *lowering, gvec_value value,
                           const int32_t order[GVEC_AXES])
{
    gvec_mapping mapping = {.shape = value.shape};

    for (int32_t axis = gvec_first_axis(value.shape); axis < GVEC_AXES; axis++) {
        mapping.shape.extent[axis] = value.shape.extent[order[axis]];
        mapping.axis[order[axis]].by[axis] = 1;
    }
    return mapped(lowering, value, &mapping);
}

static gvec_value transpose(gvec_lowering *lowering, const gvec_term *term,
                            const gvec_value *operands)
{
    const gvec_shape shape = operands[0].shape;
    const int32_t first = gvec_first_axis(shape);
    int32_t order[GVEC_AXES];
    uint32_t named = 0;

    if (term->count > 1 && term->count - 1 != shape.rank)
        gvec_mistake(lowering->compilation, GPUVEC_ERROR_FORMULA,
                     "transpose of %s takes %" PRId64 " axes or none, not %" PRIu32,
                     gvec_describe_shape(shape).text, shape.rank, term->count - 1);
    for (int32_t axis = first; axis < GVEC_AXES; axis++) {
        order[axis] = term->count > 1 ? gvec_known_axis(lowering, term, operands,
                                                        (uint32_t)(1 + axis - first), shape)
                                      : first + GVEC_LAST_AXIS - axis;
        if (named >> order[axis] & 1)
            gvec_mistake(lowering->compilation, GPUVEC_ERROR_LENGTH,
                         "transpose of %s names axis %d twice", gvec_describe_shape(shape).text,
                         order[axis] - first);
        named |= 1U << order[axis];
    }
    return gvec_transposed(lowering, operands[0], order);
}

int32_t gvec_axis_of(gvec_lowering *lowering, const gvec_term *term, const gvec_value *operands)
{
    const gvec_shape shape = operands[0].shape;

    if (shape.rank == 0)
        gvec_mistake(lowering->compilation, GPUVEC_ERROR_FORMULA,
                     "%s needs a vector or an array, not a scalar", term->function->name);
    if (term->axis_at)
        return gvec_known_axis(lowering, term, operands, term->axis_at, shape);
    if (shape.rank > 1 && term->function->id != GVEC_FN_LEN)
        gvec_mistake(lowering->compilation, GPUVEC_ERROR_FORMULA,
                     "%s of %s needs an axis, such as axis=0", term->function->name,
                     gvec_describe_shape(shape).text);
    return gvec_first_axis(shape);
}

static gvec_value rolled(gvec_lowering *lowering, const gvec_term *term, gvec_value value,
                         int32_t axis, gvec_known distance)
{
    const int64_t n = value.shape.extent[axis];
    const int64_t size = n ? (int64_t)(distance.size % (uint64_t)n) : 0;
    const int64_t forward = distance.negative && size ? n - size : size;
    gvec_mapping mapping = gvec_identity_mapping(value.shape);

    if (forward) {
        mapping.axis[axis].first = n - forward;
        mapping.axis[axis].bent = axis;
        mapping.axis[axis].bend_at = forward;
        mapping.axis[axis].jump = -n;
    }
    if (!term->is_target)
        value = gvec_source_of_slice(lowering, value, value.shape,
                                     term->operands[0]->form == GVEC_TERM_TEMPORARY);
    return mapped(lowering, value, &mapping);
}

/* A roll, but for the elements that went round. */
static gvec_value shifted(gvec_lowering *lowering, const gvec_term *term,
                          const gvec_value *operands, int32_t axis, gvec_known distance)
{
    gvec_graph *graph = lowering->graph;
    const gvec_shape shape = operands[0].shape;
    const int64_t n = shape.extent[axis], size = (int64_t)gvec_min_u64(distance.size, (uint64_t)n);
    gvec_value sides[] = {rolled(lowering, term, operands[0], axis, distance),
                          operands[term->option_at]};
    gvec_node *position = gvec_position(graph, shape, axis);
    gvec_node *edge = gvec_integer(graph, GVEC_KIND_i64, distance.negative ? n - size : size);
    gvec_node *inside = distance.negative
                            ? gvec_binary(graph, GVEC_OP_LESS, position, edge)
                            : gvec_binary(graph, GVEC_OP_LESS_OR_EQUAL, edge, position);

    if (term->option_at) {
        gvec_stretch(lowering, &sides[1], shape, "what it fills, ");
        gvec_coerce_all(lowering, sides, 2, gvec_kept_type(sides, 2));
    } else {
        sides[1].node = gvec_integer(graph, sides[0].node->is.kind, 0);
    }

    gvec_node *kept = gvec_guard(graph, sides[0].node, inside, shape);
    gvec_node *fill = gvec_guard(graph, gvec_flatten(graph, sides[1].node),
                                 gvec_with_integer(graph, GVEC_OP_XOR, inside, 1), shape);

    return gvec_with_node(sides[0], gvec_select(graph, inside, kept, fill));
}

static gvec_value along_axis(gvec_lowering *lowering, const gvec_term *term,
                             const gvec_value *operands)
{
    const gvec_function_id id = term->function->id;
    const gvec_shape shape = operands[0].shape;
    const int32_t axis = gvec_axis_of(lowering, term, operands);

    if (id == GVEC_FN_LEN)
        return gvec_weak_scalar(gvec_integer(lowering->graph, GVEC_KIND_i64, shape.extent[axis]),
                                GPUVEC_I64);
    if (id == GVEC_FN_INDEX)
        return gvec_strong(gvec_position(lowering->graph, shape, axis), GPUVEC_I64, shape);

    const gvec_known distance = gvec_known_operand(lowering, term, operands, 1, "the distance");

    return id == GVEC_FN_ROLL ? rolled(lowering, term, operands[0], axis, distance)
                              : shifted(lowering, term, operands, axis, distance);
}

gvec_value gvec_lower_structure(gvec_lowering *lowering, const gvec_term *term,
                                gvec_value *operands)
{
    gvec_value value = operands[0];

    switch (term->function->id) {
    case GVEC_FN_IOTA:
        value.shape = GVEC_VECTOR(
            gvec_known_size(lowering, term, operands, 0, "iota's length", ANY_LENGTH_FROM(0)));
        return gvec_strong(gvec_position(lowering->graph, value.shape, GVEC_LAST_AXIS), GPUVEC_I64,
                           value.shape);
    case GVEC_FN_CONCAT:
        gvec_coerce_all(lowering, operands, term->count, gvec_kept_type(operands, term->count));
        value = join(lowering, operands, term->count);
        return gvec_with_node(value, gvec_off_host(lowering->graph, value.node));
    case GVEC_FN_BIT:
        return gvec_lower_bit(lowering, term, value, operands[1]);
    case GVEC_FN_COLUMN:
        return gvec_reshaped(lowering, value,
                             GVEC_MATRIX(gvec_length_of(lowering, value, "what column turns"), 1));
    case GVEC_FN_MATRIX:
        return matrix(lowering, term, operands);
    case GVEC_FN_ARRAY:
        return array(lowering, term, operands);
    case GVEC_FN_FLAT:
        return gvec_reshaped(lowering, value, GVEC_VECTOR(gvec_elements(value.shape)));
    case GVEC_FN_TRANSPOSE:
        return transpose(lowering, term, operands);
    default:
        return along_axis(lowering, term, operands);
    }
}
