/* SPDX-License-Identifier: MIT */
/* Lowers the reductions of the language to the few that executors have. */
#include "reduction.h"

#include "broadcast.h"
#include "complex-maths.h"
#include "elementwise.h"
#include "global.h"
#include "gpuvec/graph/remap.h"
#include "gpuvec/program/exchange.h"
#include "half.h"
#include "known.h"
#include "promote.h"
#include "structure.h"

enum {
    EVERY_AXIS = -1
};

static gvec_shape shape_after(gvec_shape shape, int32_t axis)
{
    return axis == EVERY_AXIS ? GVEC_SCALAR : gvec_without_axis(shape, axis);
}

/* How many elements go into each result. */
static int64_t count_along(gvec_shape shape, int32_t axis)
{
    return axis == EVERY_AXIS ? gvec_elements(shape) : shape.extent[axis];
}

/* A result, with the axis that it lost put back, so that it stretches along it. */
static gvec_node *spread(gvec_lowering *lowering, gvec_value result, gvec_shape shape, int32_t axis)
{
    shape.extent[axis] = 1;
    return gvec_reshape(lowering->graph, result.node, result.shape, shape);
}

/* The matrix whose rows are that axis, and whose columns are all the others. */
static __attribute__((noinline)) gvec_value as_rows(gvec_lowering *lowering, gvec_value value,
                                                    int32_t axis)
{
    const int32_t first = gvec_first_axis(value.shape);
    int32_t order[GVEC_AXES];

    for (int32_t i = first; i < GVEC_AXES; i++)
        order[i] = i == first ? axis : i <= axis ? i - 1 : i;
    return gvec_reshaped(
        lowering, gvec_transposed(lowering, value, order),
        GVEC_MATRIX(value.shape.extent[axis], gvec_elements(shape_after(value.shape, axis))));
}

static gvec_value reduce_here(gvec_lowering *lowering, gvec_reducer reducer, int32_t axis,
                              gvec_value value)
{
    gvec_graph *graph = lowering->graph;
    gvec_value wide = gvec_widen_value(lowering, value);
    const gvec_kind kind = wide.node->is.kind;
    const gvec_walk walk = axis == EVERY_AXIS       ? GVEC_WALK_WHOLE
                           : axis == GVEC_LAST_AXIS ? GVEC_WALK_ROWS
                                                    : GVEC_WALK_COLUMNS;
    gvec_value result = {.shape = shape_after(value.shape, axis), .type = wide.type, .weak = true};

    if (gvec_is_empty(value.shape))
        return gvec_with_node(
            result, gvec_off_host(
                        graph, gvec_constant(graph, kind, gvec_identity_for(reducer, value.type))));
    if (walk == GVEC_WALK_COLUMNS)
        wide = as_rows(lowering, wide, axis);
    result.node = gvec_reduction_result(graph, gvec_reduction_of(reducer, kind), walk, wide.node,
                                        wide.shape, kind == GVEC_KIND_f64 ? wide.seams : NULL);
    return gvec_with_node(
        result,
        gvec_reshape(graph, result.node, GVEC_VECTOR(gvec_elements(result.shape)), result.shape));
}

static gvec_value combined(gvec_lowering *lowering, gvec_reducer reducer, gvec_value result)
{
    return lowering->spans_ranks ? gvec_across_ranks(lowering, reducer, result) : result;
}

static gvec_value reduce(gvec_lowering *lowering, gvec_reducer reducer, int32_t axis,
                         gvec_value value)
{
    return combined(lowering, reducer, reduce_here(lowering, reducer, axis, value));
}

/* count_along, on all the ranks that the reduction spans. */
static gvec_node *total_along(gvec_lowering *lowering, gvec_kind kind, gvec_shape shape,
                              int32_t axis)
{
    gvec_node *here = gvec_integer(lowering->graph, kind, count_along(shape, axis));

    return combined(lowering, GVEC_REDUCER_SUM, gvec_weak_scalar(here, gvec_kind_type(kind))).node;
}

static gvec_value sum(gvec_lowering *lowering, int32_t axis, gvec_value value)
{
    if (gvec_is_complex(value)) {
        const gvec_value real = sum(lowering, axis, gvec_part_value(value, 0));

        return gvec_paired(lowering->graph, real,
                           sum(lowering, axis, gvec_part_value(value, 1)).node);
    }
    return reduce(lowering, GVEC_REDUCER_SUM, axis, value);
}

/* The products of integers are taken in 64 bits, as their sum is. */
static gvec_value products(gvec_lowering *lowering, const gvec_term *term,
                           const gvec_value *operands)
{
    gvec_value sides[] = {operands[0], operands[term->positional - 1]};
    const bool of_integers = gvec_type_is_integer(gvec_common_type(sides, 2));

    if (gvec_is_complex(sides[0]) && term->positional == 1)
        return gvec_with_node(gvec_part_value(sides[0], 0),
                              gvec_squared_size(lowering->graph, sides[0].node));
    if (gvec_is_complex(sides[0]) && term->function->detail)
        sides[0].node = gvec_conjugate(lowering->graph, sides[0].node);
    for (size_t i = 0; of_integers && i < 2; i++)
        if (!sides[i].weak)
            sides[i] = gvec_convert(lowering, sides[i], gvec_accumulator_type(sides[i].type));
    return gvec_arithmetic(lowering, GVEC_TIMES, sides[0], sides[1]);
}

static gvec_node *power_of_two(gvec_graph *graph, int32_t exponent)
{
    return gvec_constant(graph, GVEC_KIND_f64, gvec_word_f64(ldexp(1, exponent)));
}

static gvec_value sum_of_squares(gvec_lowering *lowering, int32_t axis, gvec_value value,
                                 int32_t exponent)
{
    gvec_graph *graph = lowering->graph;

    if (exponent && gvec_is_complex(value))
        value.node =
            gvec_complex_binary(graph, GVEC_OP_MULTIPLY, value.node, power_of_two(graph, exponent));
    else if (exponent)
        value.node =
            gvec_binary(graph, GVEC_OP_MULTIPLY, value.node, power_of_two(graph, exponent));
    return sum(lowering, axis,
               gvec_with_node(gvec_part_value(value, 0), gvec_squared_size(graph, value.node)));
}

/*
 * Squares of any type but f64 fit in f64. For f64, one pass sums them at three scales, and the
 * plain sum is taken unless it overflowed, or is so small that squares may have underflowed.
 */
static gvec_value norm(gvec_lowering *lowering, int32_t axis, gvec_value value)
{
    enum {
        SCALE = 600,
        SMALL = -900
    };
    gvec_graph *graph = lowering->graph;
    const gvec_value wide =
        gvec_convert(lowering, value, gvec_is_complex(value) ? GPUVEC_C128 : GPUVEC_F64);
    const gvec_value plain = sum_of_squares(lowering, axis, wide, 0);
    gvec_node *result = gvec_unary(graph, GVEC_OP_SQRT, plain.node);

    for (int32_t exponent = -SCALE; value.type == wide.type && exponent <= SCALE;
         exponent += 2 * SCALE) {
        gvec_node *root =
            gvec_unary(graph, GVEC_OP_SQRT, sum_of_squares(lowering, axis, wide, exponent).node);
        gvec_node *wanted =
            exponent < 0 ? gvec_unary(graph, GVEC_OP_ISINF, plain.node)
                         : gvec_binary(graph, GVEC_OP_LESS, plain.node, power_of_two(graph, SMALL));

        result = gvec_select(
            graph, wanted,
            gvec_binary(graph, GVEC_OP_MULTIPLY, root, power_of_two(graph, -exponent)), result);
    }
    return gvec_with_node(plain, result);
}

static gvec_value infnorm(gvec_lowering *lowering, int32_t axis, gvec_value value)
{
    gvec_value size = gvec_widen_value(lowering, value);

    size.node = (gvec_is_complex(size) ? gvec_complex_unary : gvec_unary)(lowering->graph,
                                                                          GVEC_OP_ABS, size.node);
    size.type = gvec_part_type(size.type);
    if (value.type == GPUVEC_I64)
        size = gvec_convert(lowering, size, GPUVEC_U64);
    return combined(lowering, GVEC_REDUCER_MAX,
                    reduce_here(lowering,
                                gvec_is_empty(value.shape) ? GVEC_REDUCER_SUM : GVEC_REDUCER_MAX,
                                axis, size));
}

static gvec_value min_positive(gvec_lowering *lowering, int32_t axis, gvec_value value)
{
    gvec_graph *graph = lowering->graph;
    const gvec_kind kind = value.node->is.kind;
    gvec_node *positive =
        gvec_binary(graph, GVEC_OP_LESS, gvec_integer(graph, kind, 0), value.node);
    gvec_node *none = gvec_constant(graph, gvec_accumulator_kind(value.type),
                                    gvec_identity_for(GVEC_REDUCER_MIN, value.type));

    value.node = gvec_select(graph, positive, value.node, gvec_cast(graph, none, kind));
    return reduce(lowering, GVEC_REDUCER_MIN, axis, value);
}

/* Every type and both directions become the least of some i64 keys. */
static gvec_node *order_key(gvec_graph *graph, gvec_reducer reducer, gvec_value value)
{
    const bool greatest = reducer == GVEC_REDUCER_MAX;

    if (gvec_type_is_float(value.type))
        return gvec_unary(graph, GVEC_OP_ORDER_KEY,
                          greatest ? gvec_unary(graph, GVEC_OP_NEGATE, value.node) : value.node);

    const gvec_kind kind = value.node->is.kind;
    const int64_t sign = kind == GVEC_KIND_u64 ? INT64_MIN : kind == GVEC_KIND_u32 ? INT32_MIN : 0;
    const int64_t flips = sign ^ (greatest ? -1 : 0);
    gvec_node *key =
        gvec_cast(graph, value.node, gvec_kind_is_wide(kind) ? GVEC_KIND_i64 : GVEC_KIND_i32);

    /* Widened last, so that compiled code can compare narrow keys as they are. */
    return gvec_cast(graph, flips ? gvec_with_integer(graph, GVEC_OP_XOR, key, flips) : key,
                     GVEC_KIND_i64);
}

static gvec_value position_of(gvec_lowering *lowering, gvec_reducer reducer, int32_t axis,
                              gvec_value value)
{
    gvec_graph *graph = lowering->graph;
    const gvec_shape shape = value.shape;
    gvec_node *key = order_key(graph, reducer, value);

    if (axis == EVERY_AXIS)
        return gvec_weak_scalar(
            gvec_reduction_result(graph, GVEC_ARGMIN, GVEC_WALK_WHOLE, key, shape, NULL),
            GPUVEC_I64);

    /* Along an axis, it is the least position that has the least key. */
    const gvec_value least =
        reduce(lowering, GVEC_REDUCER_MIN, axis, gvec_strong(key, GPUVEC_I64, shape));

    if (gvec_is_empty(shape))
        return gvec_with_node(least, gvec_off_host(graph, gvec_integer(graph, GVEC_KIND_i64, -1)));

    gvec_node *candidates = gvec_select(
        graph, gvec_binary(graph, GVEC_OP_EQUAL, key, spread(lowering, least, shape, axis)),
        gvec_position(graph, shape, axis), gvec_integer(graph, GVEC_KIND_i64, INT64_MAX));

    return reduce(lowering, GVEC_REDUCER_MIN, axis, gvec_strong(candidates, GPUVEC_I64, shape));
}

static gvec_value tally(gvec_lowering *lowering, gvec_function_id id, int32_t axis,
                        gvec_value value)
{
    gvec_value result = sum(lowering, axis, gvec_truth(lowering, value));

    if (id != GVEC_FN_COUNT) {
        result.node =
            id == GVEC_FN_ANY
                ? gvec_with_integer(lowering->graph, GVEC_OP_UNEQUAL, result.node, 0)
                : gvec_binary(lowering->graph, GVEC_OP_EQUAL, result.node,
                              total_along(lowering, result.node->is.kind, value.shape, axis));
        result.type = GPUVEC_BOOL;
    }
    return result;
}

static gvec_value mean(gvec_lowering *lowering, int32_t axis, gvec_value value)
{
    const gvec_value total = sum(lowering, axis, gvec_convert(lowering, value, GPUVEC_F64));

    return gvec_with_node(total,
                          gvec_binary(lowering->graph, GVEC_OP_DIVIDE, total.node,
                                      total_along(lowering, GVEC_KIND_f64, value.shape, axis)));
}

static __attribute__((noinline)) gvec_node *first_along(gvec_graph *graph, gvec_value value,
                                                        int32_t axis)
{
    gvec_mapping mapping = gvec_identity_mapping(axis == EVERY_AXIS ? GVEC_SCALAR : value.shape);

    if (axis != EVERY_AXIS)
        mapping.shape.extent[axis] = 1;
    return gvec_remap(graph, value.node, &mapping);
}

/* Measured from the first element, a large mean cancels before anything is squared. */
static gvec_value variance(gvec_lowering *lowering, int32_t axis, gvec_value value)
{
    gvec_graph *graph = lowering->graph;
    gvec_node *origin = gvec_integer(graph, GVEC_KIND_f64, 0);

    if (gvec_is_complex(value)) {
        const gvec_value real = variance(lowering, axis, gvec_part_value(value, 0));

        return gvec_arithmetic(lowering, GVEC_PLUS, real,
                               variance(lowering, axis, gvec_part_value(value, 1)));
    }
    value = gvec_convert(lowering, value, GPUVEC_F64);
    if (!gvec_is_empty(value.shape)) {
        origin = first_along(graph, value, axis);
        value.node = gvec_binary(graph, GVEC_OP_SUBTRACT, value.node, origin);
    }

    const gvec_value total = reduce_here(lowering, GVEC_REDUCER_SUM, axis, value);
    const gvec_value square = gvec_with_node(value, gvec_squared_size(graph, value.node));
    gvec_node *moments[GVEC_MOMENT_ARRAYS] = {
        [GVEC_MOMENT_COUNT] = gvec_integer(graph, GVEC_KIND_f64, count_along(value.shape, axis)),
        [GVEC_MOMENT_ORIGIN] = origin,
        [GVEC_MOMENT_SUM] = total.node,
        [GVEC_MOMENT_SQUARES] = reduce_here(lowering, GVEC_REDUCER_SUM, axis, square).node};

    if (lowering->spans_ranks) {
        if (axis != EVERY_AXIS && !gvec_is_empty(value.shape)) {
            value.shape.extent[axis] = 1;
            moments[GVEC_MOMENT_ORIGIN] = gvec_reshape(graph, origin, value.shape, total.shape);
        }
        gvec_moments_across_ranks(lowering, total.shape, moments);
    }

    gvec_node *n = moments[GVEC_MOMENT_COUNT], *first = moments[GVEC_MOMENT_SUM];
    gvec_node *excess =
        gvec_binary(graph, GVEC_OP_DIVIDE, gvec_binary(graph, GVEC_OP_MULTIPLY, first, first), n);
    gvec_node *squares = gvec_binary(graph, GVEC_OP_SUBTRACT, moments[GVEC_MOMENT_SQUARES], excess);

    return gvec_with_node(
        total,
        gvec_with_integer(graph, GVEC_OP_MAX, gvec_binary(graph, GVEC_OP_DIVIDE, squares, n), 0));
}

static int32_t axis_to_reduce(gvec_lowering *lowering, const gvec_term *term,
                              const gvec_value *operands, gvec_shape shape)
{
    const gvec_function *function = term->function;

    if (function->id == GVEC_FN_ROWS || function->id == GVEC_FN_COLUMNS) {
        if (shape.rank != 2)
            gvec_mistake(lowering->compilation, GPUVEC_ERROR_FORMULA, "%s needs a matrix, not %s",
                         function->name, gvec_describe_shape(shape).text);
        return function->id == GVEC_FN_ROWS ? GVEC_LAST_AXIS : GVEC_LAST_AXIS - 1;
    }
    if (!term->axis_at)
        return EVERY_AXIS;

    const int32_t axis = gvec_known_axis(lowering, term, operands, term->axis_at,
                                         shape.rank ? shape : GVEC_VECTOR(1));

    return shape.rank > 1 ? axis : EVERY_AXIS;
}

gvec_value gvec_lower_reduction(gvec_lowering *lowering, const gvec_term *term,
                                gvec_value *operands)
{
    const gvec_function *function = term->function;
    const gvec_value value = function->id == GVEC_FN_DOT ? products(lowering, term, operands)
                                                         : gvec_unpacked(lowering, operands[0]);
    const int32_t axis = axis_to_reduce(lowering, term, operands, value.shape);

    lowering->spans_ranks = gvec_spans_ranks(lowering, term);
    switch (function->id) {
    case GVEC_FN_ARG:
        return position_of(lowering, function->detail, axis, value);
    case GVEC_FN_DOT:
        return sum(lowering, axis, value);
    case GVEC_FN_NORM:
        return norm(lowering, axis, value);
    case GVEC_FN_INFNORM:
        return infnorm(lowering, axis, value);
    case GVEC_FN_MIN_POSITIVE:
        return min_positive(lowering, axis, value);
    case GVEC_FN_ANY:
    case GVEC_FN_ALL:
    case GVEC_FN_COUNT:
        return tally(lowering, function->id, axis, value);
    case GVEC_FN_MEAN:
        return mean(lowering, axis, value);
    case GVEC_FN_VARIANCE:
        return variance(lowering, axis, value);
    default:
        return reduce(lowering, function->detail, axis, value);
    }
}
