/* SPDX-License-Identifier: MIT */
/* Lowers operators and the functions of single elements. */
#include "elementwise.h"

#include "broadcast.h"
#include "complex-terms.h"
#include "gpuvec/graph/division.h"
#include "gpuvec/graph/guard.h"
#include "gpuvec/syntax/lexer.h"
#include "power.h"
#include "promote.h"

static gvec_value as_bool(gvec_value like, gvec_node *node)
{
    like.type = GPUVEC_BOOL;
    return gvec_with_node(like, node);
}

static gvec_node *negation(gvec_lowering *lowering, gvec_node *truth)
{
    return gvec_with_integer(lowering->graph, GVEC_OP_XOR, truth, 1);
}

gvec_operation gvec_operation_of(gvec_operator symbol)
{
    static const gvec_operation operations[] = {
        [GVEC_TIMES] = GVEC_OP_MULTIPLY,    [GVEC_OVER] = GVEC_OP_DIVIDE,
        [GVEC_MODULO] = GVEC_OP_REMAINDER,  [GVEC_PLUS] = GVEC_OP_ADD,
        [GVEC_MINUS] = GVEC_OP_SUBTRACT,    [GVEC_LEFT] = GVEC_OP_SHIFT_LEFT,
        [GVEC_RIGHT] = GVEC_OP_SHIFT_RIGHT, [GVEC_BIT_AND] = GVEC_OP_AND,
        [GVEC_BIT_XOR] = GVEC_OP_XOR,       [GVEC_BIT_OR] = GVEC_OP_OR,
        [GVEC_BELOW] = GVEC_OP_LESS,        [GVEC_AT_MOST] = GVEC_OP_LESS_OR_EQUAL,
        [GVEC_ABOVE] = GVEC_OP_LESS,        [GVEC_AT_LEAST] = GVEC_OP_LESS_OR_EQUAL,
        [GVEC_IS] = GVEC_OP_EQUAL,          [GVEC_IS_NOT] = GVEC_OP_UNEQUAL,
        [GVEC_LEAST] = GVEC_OP_MIN,         [GVEC_GREATEST] = GVEC_OP_MAX,
    };

    return operations[symbol];
}

static void refuse_float(gvec_lowering *lowering, gvec_operator symbol, gpuvec_type type)
{
    if (gvec_type_is_float(type))
        gvec_mistake(lowering->compilation, GPUVEC_ERROR_FORMULA, "'%s' needs integers, not %s%s",
                     gvec_operator_text(symbol), gpuvec_type_name(type),
                     symbol == GVEC_BIT_XOR ? "; for a power write pow(x, y)" : "");
}

static gvec_value shift(gvec_lowering *lowering, gvec_operator symbol, gvec_value *sides)
{
    const bool weak = sides[0].weak && sides[1].weak;
    const gpuvec_type type = gvec_common_type(sides, sides[0].weak && !weak ? 2 : 1);
    gvec_value left = gvec_coerce(lowering, sides[0], gvec_working_type(sides, 1, type));
    gvec_node *count = sides[1].node;

    /* Cutting a wide count down must not bring it back into range. */
    if (gvec_kind_is_wide(count->is.kind) && !gvec_kind_is_wide(left.node->is.kind))
        count = gvec_with_integer(lowering->graph, GVEC_OP_MIN,
                                  gvec_cast(lowering->graph, count, GVEC_KIND_u64), 64);
    left.weak = weak;
    left.node = gvec_binary(lowering->graph, gvec_operation_of(symbol), left.node,
                            gvec_cast(lowering->graph, count, left.node->is.kind));
    return gvec_after_work(lowering, left, type);
}

/* min or max of two values. With a third, that is an upper bound on the result. */
static gvec_value extreme(gvec_lowering *lowering, gvec_operation operation, gvec_value *operands,
                          size_t count)
{
    const gpuvec_type type = gvec_kept_type(operands, count);

    gvec_coerce_for_work(lowering, operands, count, type);

    gvec_node *node = gvec_binary(lowering->graph, operation, operands[0].node, operands[1].node);

    if (count == 3)
        node = gvec_binary(lowering->graph, GVEC_OP_MIN, node, operands[2].node);
    return gvec_after_work(lowering, gvec_with_node(operands[0], node), type);
}

gvec_value gvec_arithmetic(gvec_lowering *lowering, gvec_operator symbol, gvec_value left,
                           gvec_value right)
{
    gvec_value sides[] = {left, right};
    const size_t first = symbol == GVEC_ABOVE || symbol == GVEC_AT_LEAST;
    const bool divides = symbol == GVEC_OVER || symbol == GVEC_MODULO;

    gvec_broadcast(lowering, sides, 2);
    if (gvec_is_complex(left) || gvec_is_complex(right))
        return gvec_complex_arithmetic(lowering, symbol, sides);
    if (symbol >= GVEC_LEAST)
        return extreme(lowering, gvec_operation_of(symbol), sides, 2);
    if (symbol >= GVEC_LEFT && symbol <= GVEC_BIT_OR)
        refuse_float(lowering, symbol, gvec_common_type(sides, 2));
    if (symbol == GVEC_LEFT || symbol == GVEC_RIGHT)
        return shift(lowering, symbol, sides);

    const gpuvec_type type = gvec_common_type(sides, 2);

    /* The low bits of any other result depend only on the operands' low bits. */
    if (symbol >= GVEC_BELOW || divides)
        gvec_coerce_for_work(lowering, sides, 2, type);
    else
        gvec_coerce_all(lowering, sides, 2, type);

    gvec_node *node = (divides ? gvec_divide : gvec_binary)(
        lowering->graph, gvec_operation_of(symbol), sides[first].node, sides[1 - first].node);

    return symbol >= GVEC_BELOW ? as_bool(sides[0], node)
                                : gvec_after_work(lowering, gvec_with_node(sides[0], node), type);
}

gvec_value gvec_lower_unary(gvec_lowering *lowering, gvec_operator symbol, gvec_value value)
{
    if (symbol == GVEC_NOT)
        return as_bool(value, negation(lowering, gvec_truth(lowering, value).node));
    gvec_coerce_all(lowering, &value, 1, gvec_common_type(&value, 1));
    if (symbol == GVEC_PLUS)
        return value;
    if (symbol == GVEC_MINUS)
        return gvec_with_node(value, gvec_unary(lowering->graph, GVEC_OP_NEGATE, value.node));
    refuse_float(lowering, symbol, value.type);
    return gvec_with_node(value, gvec_with_integer(lowering->graph, GVEC_OP_XOR, value.node, -1));
}

gvec_value gvec_lower_logic(gvec_lowering *lowering, gvec_operator symbol, gvec_value *sides)
{
    gvec_broadcast(lowering, sides, 2);

    gvec_node *left = gvec_truth(lowering, sides[0]).node;
    gvec_node *right =
        gvec_guard(lowering->graph, gvec_truth(lowering, sides[1]).node,
                   symbol == GVEC_AND_THEN ? left : negation(lowering, left), sides[0].shape);

    sides[0].weak &= sides[1].weak;
    return as_bool(sides[0],
                   gvec_binary(lowering->graph, symbol == GVEC_AND_THEN ? GVEC_OP_AND : GVEC_OP_OR,
                               left, right));
}

gvec_value gvec_lower_choice(gvec_lowering *lowering, gvec_value *operands)
{
    gvec_value *branches = operands + 1;

    gvec_broadcast(lowering, operands, 3);
    gvec_coerce_all(lowering, branches, 2, gvec_kept_type(branches, 2));

    gvec_node *condition = gvec_truth(lowering, operands[0]).node;
    gvec_node *chosen = gvec_guard(lowering->graph, branches[0].node, condition, branches[0].shape);
    gvec_node *other = gvec_guard(lowering->graph, branches[1].node, negation(lowering, condition),
                                  branches[0].shape);

    return gvec_with_node(branches[0], gvec_select(lowering->graph, condition, chosen, other));
}

static gvec_value modulo(gvec_lowering *lowering, gvec_value *sides)
{
    gvec_graph *graph = lowering->graph;
    const gpuvec_type type = gvec_common_type(sides, 2);

    gvec_coerce_for_work(lowering, sides, 2, type);

    gvec_node *divisor = sides[1].node, *zero = gvec_integer(graph, divisor->is.kind, 0);
    gvec_node *rest = gvec_divide(graph, GVEC_OP_REMAINDER, sides[0].node, divisor);
    gvec_node *differ =
        gvec_binary(graph, GVEC_OP_XOR, gvec_binary(graph, GVEC_OP_LESS, rest, zero),
                    gvec_binary(graph, GVEC_OP_LESS, divisor, zero));

    if (gvec_type_is_float(sides[0].type) || gvec_type_is_signed(sides[0].type))
        rest = gvec_select(
            graph, gvec_binary(graph, GVEC_OP_EQUAL, rest, zero),
            gvec_type_is_float(type) ? gvec_binary(graph, GVEC_OP_COPYSIGN, zero, divisor) : zero,
            gvec_select(graph, differ, gvec_binary(graph, GVEC_OP_ADD, rest, divisor), rest));
    return gvec_after_work(lowering, gvec_with_node(sides[0], rest), type);
}

static gvec_value bits(gvec_lowering *lowering, gvec_value value)
{
    if (!gvec_type_is_float(value.type))
        gvec_mistake(lowering->compilation, GPUVEC_ERROR_FORMULA,
                     "bits needs a float, not %s; a cast such as u32(x) gives an integer's",
                     gpuvec_type_name(value.type));
    if (gvec_type_is_half(value.type)) {
        value.type = GPUVEC_U16;
    } else {
        value.node = gvec_unary(lowering->graph, GVEC_OP_BITS, value.node);
        value.type = gvec_kind_type(value.node->is.kind);
    }
    value.weak = false;
    return value;
}

/* Over the width of the value's own type, which its kind may exceed. */
static gvec_value count_bits(gvec_lowering *lowering, const gvec_function *function,
                             gvec_value value)
{
    gvec_graph *graph = lowering->graph;
    const bool weak = value.weak;

    if (gvec_type_is_float(value.type))
        gvec_mistake(lowering->compilation, GPUVEC_ERROR_FORMULA,
                     "%s needs an integer, not %s; bits(x) gives a float's", function->name,
                     gpuvec_type_name(value.type));
    if (weak && value.type != GPUVEC_BOOL)
        value = gvec_widen_value(lowering, value);

    const int64_t width = 8 * (int64_t)gvec_storage_size(value.type);

    if (width < 32)
        value.node = gvec_with_integer(graph, GVEC_OP_AND, value.node, (1 << width) - 1);
    value.node = gvec_unary(graph, function->detail, value.node);
    if (width < 32 && function->detail == GVEC_OP_LEADING_ZEROS)
        value.node = gvec_with_integer(graph, GVEC_OP_SUBTRACT, value.node, 32 - width);
    value.type = weak ? GPUVEC_I64 : GPUVEC_I32;
    return gvec_with_node(value, gvec_cast(graph, value.node, gvec_storage_kind(value.type)));
}

static gvec_value random_number(gvec_lowering *lowering, const gvec_term *term,
                                const gvec_value *operands)
{
    gvec_require_integer(lowering, operands[0], "a random number's seed");
    gvec_require_integer(lowering, operands[1], "a random number's position");

    gvec_value result = gvec_convert(lowering, operands[0], GPUVEC_U64);

    result.node = gvec_binary(lowering->graph, term->function->detail, result.node,
                              gvec_cast(lowering->graph, operands[1].node, GVEC_KIND_u64));
    result.type = gvec_kind_type(result.node->is.kind);
    return result;
}

gvec_value gvec_lower_function(gvec_lowering *lowering, const gvec_term *term, gvec_value *operands)
{
    const gvec_function *function = term->function;
    gpuvec_type type = gvec_common_type(operands, term->count);
    gvec_node *node = NULL;

    gvec_broadcast(lowering, operands, term->count);
    if (function->id == GVEC_FN_EXTREME || function->id == GVEC_FN_CLAMP)
        return extreme(lowering, function->detail == GVEC_REDUCER_MIN ? GVEC_OP_MIN : GVEC_OP_MAX,
                       operands, term->count);
    if (function->id == GVEC_FN_MOD)
        return modulo(lowering, operands);
    if (function->id == GVEC_FN_BITS)
        return bits(lowering, operands[0]);
    if (function->id == GVEC_FN_BIT_COUNT)
        return count_bits(lowering, function, operands[0]);
    if (function->id == GVEC_FN_RANDOM)
        return random_number(lowering, term, operands);
    if (function->id == GVEC_FN_ON_FLOATS && !gvec_type_is_float(type))
        type = GPUVEC_F64;
    gvec_coerce_all(lowering, operands, term->count, type);
    if (function->detail == GVEC_OP_POW)
        node = gvec_whole_power(lowering, operands[0].node, operands[1].node);
    if (!node)
        node = gvec_operate(lowering->graph, function->detail, operands[0].node,
                            term->count > 1 ? operands[1].node : NULL,
                            term->count > 2 ? operands[2].node : NULL);
    return node->is.kind == gvec_storage_kind(type) ? gvec_with_node(operands[0], node)
                                                    : as_bool(operands[0], node);
}
