/* SPDX-License-Identifier: MIT */
/* Lowers the functions of offsets. */
#include "segments.h"

#include <stdio.h>

#include "broadcast.h"
#include "global.h"
#include "gpuvec/graph/remap.h"
#include "known.h"
#include "order.h"
#include "promote.h"
#include "structure.h"

/* Gives the number of segments. */
static int64_t check_offsets(gvec_lowering *lowering, const gvec_term *term, gvec_value offsets)
{
    char what[32];

    snprintf(what, sizeof what, "%s's offsets", term->function->name);

    const int64_t length = gvec_length_of(lowering, offsets, what);

    gvec_require_integer(lowering, offsets, "an offset");
    if (length == 0)
        gvec_mistake(lowering->compilation, GPUVEC_ERROR_LENGTH,
                     "%s are empty, but m segments need m + 1", what);
    return length - 1;
}

static gvec_value fold_segments(gvec_lowering *lowering, const gvec_term *term, gvec_value values,
                                gvec_value offsets)
{
    static const int32_t swapped[GVEC_AXES] = {0, 1, 2, 3, GVEC_LAST_AXIS, GVEC_LAST_AXIS - 1};
    const gvec_reducer reducer = term->function->detail;
    const bool of_matrix = values.shape.rank == 2;

    if (values.shape.rank > 2)
        gvec_mistake(lowering->compilation, GPUVEC_ERROR_FORMULA,
                     "%s's values must be a vector or a matrix, not %s", term->function->name,
                     gvec_describe_shape(values.shape).text);

    const int64_t count = check_offsets(lowering, term, offsets);
    const int64_t lines = of_matrix ? gvec_columns(values.shape) : 1;
    const gvec_shape shape = of_matrix ? GVEC_MATRIX(count, lines) : GVEC_VECTOR(count);
    gvec_value result =
        gvec_widen_value(lowering, of_matrix ? gvec_transposed(lowering, values, swapped) : values);

    gvec_check_size(lowering, shape);
    if (offsets.type != GPUVEC_I32 && offsets.type != GPUVEC_U64)
        offsets = gvec_convert(lowering, offsets, GPUVEC_I64);

    /* With no columns there is nothing to fold, but the offsets are still checked. */
    const gvec_key pending = {
        .form = GVEC_NODE_SEGMENTS,
        .kind = result.node->is.kind,
        .type = offsets.type,
        .operands = {lines ? result.node : gvec_integer(lowering->graph, result.node->is.kind, 0),
                     offsets.node},
        .segments = {gvec_columns(result.shape), count, gvec_max_i64(lines, 1), reducer,
                     gvec_identity_for(reducer, values.type)},
        .site = gvec_site_of(lowering->scope.formula, term)};

    result.node =
        gvec_reshape(lowering->graph, gvec_result_of(lowering->graph, &pending, result.type),
                     gvec_result_shape(&pending), shape);
    result.seams = NULL;
    result.shape = shape;
    return gvec_spans_ranks(lowering, term) ? gvec_across_ranks(lowering, reducer, result) : result;
}

/* 0 if the offsets suit that many items, and otherwise -1 and a fault. */
static gvec_node *verdict_on(gvec_lowering *lowering, const gvec_term *term, gvec_value offsets,
                             int64_t items)
{
    gvec_graph *graph = lowering->graph;
    const int64_t length = gvec_columns(offsets.shape);
    gvec_node *all = gvec_cast(graph, gvec_cast(graph, offsets.node, GVEC_KIND_i64), GVEC_KIND_u64);
    gvec_node *before = gvec_concat(graph, gvec_integer(graph, GVEC_KIND_u64, 0), 1,
                                    gvec_slice(graph, all, 0, length - 1, 1), length - 1);
    gvec_node *limit = gvec_integer(graph, GVEC_KIND_u64, items);
    /* An offset after one that is out of range is not to blame. */
    gvec_node *falls =
        gvec_binary(graph, GVEC_OP_AND, gvec_binary(graph, GVEC_OP_LESS, all, before),
                    gvec_binary(graph, GVEC_OP_LESS_OR_EQUAL, before, limit));
    gvec_node *is_bad =
        gvec_binary(graph, GVEC_OP_OR, falls, gvec_binary(graph, GVEC_OP_LESS, limit, all));
    gvec_node *inverted = gvec_with_integer(
        graph, GVEC_OP_XOR, gvec_position(graph, GVEC_VECTOR(length), GVEC_LAST_AXIS), -1);
    gvec_key check =
        gvec_checked_index(
            graph, gvec_select(graph, is_bad, inverted, gvec_integer(graph, GVEC_KIND_i64, 0)),
            items, lowering->branch, gvec_site_of(lowering->scope.formula, term))
            ->is;

    check.type = GPUVEC_BOOL;
    return gvec_reduction_result(graph, GVEC_MIN_I64, GVEC_WALK_WHOLE, gvec_intern(graph, &check),
                                 GVEC_VECTOR(length), NULL);
}

static gvec_value find_segments(gvec_lowering *lowering, const gvec_term *term,
                                const gvec_value *operands)
{
    gvec_graph *graph = lowering->graph;
    const int64_t count = check_offsets(lowering, term, operands[0]);
    const gvec_shape shape =
        GVEC_VECTOR(gvec_known_size(lowering, term, operands, 1, "segment's number of items",
                                    (gvec_range){0, GVEC_LENGTH_LIMIT - 1, -1}));
    gvec_node *position = gvec_position(graph, shape, GVEC_LAST_AXIS);

    if (gvec_is_empty(shape))
        return gvec_strong(position, GPUVEC_I64, shape);

    gvec_node *started =
        gvec_search_in(lowering, operands[0], gvec_with_integer(graph, GVEC_OP_ADD, position, 1));
    gvec_node *segment =
        gvec_select(graph, gvec_with_integer(graph, GVEC_OP_LESS_OR_EQUAL, started, count),
                    gvec_with_integer(graph, GVEC_OP_SUBTRACT, started, 1),
                    gvec_integer(graph, GVEC_KIND_i64, -1));

    return gvec_strong(gvec_binary(graph, GVEC_OP_OR, segment,
                                   verdict_on(lowering, term, operands[0], gvec_columns(shape))),
                       GPUVEC_I64, shape);
}

gvec_value gvec_lower_segments(gvec_lowering *lowering, const gvec_term *term,
                               const gvec_value *operands)
{
    return term->function->id == GVEC_FN_SEGMENT
               ? find_segments(lowering, term, operands)
               : fold_segments(lowering, term, operands[0], operands[1]);
}
