/* SPDX-License-Identifier: MIT */
/* Which terms take complex operands, and how. */
#include "complex-terms.h"

#include "broadcast.h"
#include "complex-maths.h"
#include "elementwise.h"
#include "gpuvec/program/reducers.h"
#include "gpuvec/syntax/lexer.h"
#include "promote.h"

static _Noreturn void refuse(gvec_lowering *lowering, const char *name, bool needs_order)
{
    gvec_mistake(lowering->compilation, GPUVEC_ERROR_FORMULA,
                 "'%s' %s; take real(z), imag(z) or abs(z)", name,
                 needs_order ? "needs an order, which complex numbers lack"
                             : "does not take complex numbers");
}

/* The result of an operation on like: a pair, a real number or a truth. */
static gvec_value outcome(gvec_value like, gvec_node *node)
{
    const gpuvec_type type = gvec_kind_type(node->is.kind);

    like.type = gvec_is_pair(node)   ? gvec_complex_type(type)
                : type == GPUVEC_I32 ? GPUVEC_BOOL
                                     : type;
    return gvec_with_node(like, node);
}

gvec_value gvec_complex_arithmetic(gvec_lowering *lowering, gvec_operator symbol, gvec_value *sides)
{
    const gpuvec_type type = gvec_common_type(sides, 2);
    const bool weak = sides[0].weak && sides[1].weak;

    if (symbol != GVEC_TIMES && symbol != GVEC_OVER && symbol != GVEC_PLUS &&
        symbol != GVEC_MINUS && symbol != GVEC_IS && symbol != GVEC_IS_NOT)
        refuse(lowering, gvec_operator_text(symbol), symbol >= GVEC_BELOW);
    for (size_t i = 0; i < 2; i++)
        sides[i] = gvec_convert(lowering, sides[i],
                                gvec_is_complex(sides[i]) ? type : gvec_part_type(type));
    sides[0].weak = weak;
    return outcome(sides[0], gvec_complex_binary(lowering->graph, gvec_operation_of(symbol),
                                                 sides[0].node, sides[1].node));
}

gvec_value gvec_lower_parts(gvec_lowering *lowering, const gvec_function *function,
                            gvec_value *operands)
{
    gvec_graph *graph = lowering->graph;
    const size_t count = function->most_operands;
    gvec_value value = operands[0];

    if (function->id == GVEC_FN_CONJUGATE)
        return gvec_is_complex(value) ? gvec_with_node(value, gvec_conjugate(graph, value.node))
                                      : value;
    if (function->id == GVEC_FN_PART) {
        if (function->detail && !gvec_is_complex(value))
            value.node = gvec_integer(graph, value.node->is.kind, 0);
        value = gvec_part_value(value, function->detail);
        return value.shape.rank ? gvec_with_node(value, gvec_off_host(graph, value.node)) : value;
    }

    const gpuvec_type common = gvec_common_type(operands, count);

    if (function->id == GVEC_FN_COMPLEX && gvec_type_is_complex(common))
        refuse(lowering, function->name, false);
    gvec_broadcast(lowering, operands, count);
    gvec_coerce_all(lowering, operands, count, gvec_type_is_integer(common) ? GPUVEC_F64 : common);
    return function->id == GVEC_FN_COMPLEX
               ? gvec_paired(graph, operands[0], operands[1].node)
               : outcome(operands[0], gvec_angle(graph, operands[0].node));
}

bool gvec_has_complex_operand(const gvec_term *term, const gvec_value *operands)
{
    for (uint32_t i = 0; i < term->count; i++)
        if (term->operands[i] && gvec_is_complex(operands[i]))
            return true;
    return false;
}

/* Whether the term takes its elements from that operand, and not an index or a condition. */
static bool gives_elements(const gvec_term *term, uint32_t operand)
{
    if (term->form == GVEC_TERM_CHOICE)
        return operand > 0;
    return operand == 0 || (term->form == GVEC_TERM_CALL &&
                            (term->function->id == GVEC_FN_CONCAT || operand == term->option_at));
}

static gvec_value by_parts(gvec_lowering *lowering, const gvec_term *term, gvec_value *operands,
                           gvec_term_lowerer *plainly)
{
    gvec_value *given = GVEC_NEW(lowering->arena, gvec_value, term->count), parts[2];
    size_t count = 0;
    bool weak = true;

    for (uint32_t i = 0; i < term->count; i++) {
        if (gives_elements(term, i)) {
            given[count++] = operands[i];
            weak &= operands[i].weak;
        }
    }

    const gpuvec_type type = gvec_common_type(given, count);

    if (!gvec_type_is_complex(type))
        return plainly(lowering, term, operands);
    for (uint32_t part = 0; part < 2; part++) {
        for (uint32_t i = 0; i < term->count; i++) {
            given[i] = operands[i];
            if (gives_elements(term, i)) {
                given[i] = gvec_part_value(gvec_convert(lowering, given[i], type), part);
                given[i].weak = weak;
            }
        }
        parts[part] = plainly(lowering, term, given);
    }
    return gvec_paired(lowering->graph, parts[0], parts[1].node);
}

static gvec_value lower_call(gvec_lowering *lowering, const gvec_term *term, gvec_value *operands,
                             gvec_term_lowerer *plainly)
{
    const gvec_function *function = term->function;
    gvec_node *node = NULL;

    switch (function->id) {
    case GVEC_FN_OPERATION:
    case GVEC_FN_ON_FLOATS:
        if (term->count == 1)
            node = gvec_complex_unary(lowering->graph, function->detail, operands[0].node);
        if (node)
            return outcome(operands[0], node);
        refuse(lowering, function->name,
               function->detail == GVEC_OP_FMIN || function->detail == GVEC_OP_FMAX);
    case GVEC_FN_WHOLE:
    case GVEC_FN_ROWS:
    case GVEC_FN_COLUMNS:
    case GVEC_FN_SEGMENTS:
    case GVEC_FN_SCAN:
        if (function->detail != GVEC_REDUCER_SUM)
            refuse(lowering, function->name, function->detail != GVEC_REDUCER_PROD);
        return by_parts(lowering, term, operands, plainly);
    case GVEC_FN_CONCAT:
    case GVEC_FN_COLUMN:
    case GVEC_FN_SHIFT:
    case GVEC_FN_MEAN:
        return by_parts(lowering, term, operands, plainly);
    case GVEC_FN_EXTREME:
    case GVEC_FN_CLAMP:
    case GVEC_FN_ARG:
    case GVEC_FN_MIN_POSITIVE:
    case GVEC_FN_SORT:
    case GVEC_FN_SEARCH:
        refuse(lowering, function->name, true);
    case GVEC_FN_MOD:
    case GVEC_FN_BITS:
    case GVEC_FN_BIT_COUNT:
        refuse(lowering, function->name, false);
    default: /* these take a complex value, look only at its shape, or ask for an integer */
        return plainly(lowering, term, operands);
    }
}

gvec_value gvec_lower_complex_term(gvec_lowering *lowering, const gvec_term *term,
                                   gvec_value *operands, gvec_term_lowerer *plainly)
{
    if (term->form == GVEC_TERM_CHOICE || gvec_picks_elements(term))
        return by_parts(lowering, term, operands, plainly);
    if (term->form == GVEC_TERM_CALL)
        return lower_call(lowering, term, operands, plainly);
    if (term->form == GVEC_TERM_UNARY && term->symbol == GVEC_COMPLEMENT)
        refuse(lowering, gvec_operator_text(term->symbol), false);
    if (term->form == GVEC_TERM_UNARY && term->symbol == GVEC_MINUS)
        return outcome(operands[0],
                       gvec_complex_unary(lowering->graph, GVEC_OP_NEGATE, operands[0].node));
    return plainly(lowering, term, operands);
}
