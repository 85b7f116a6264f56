/* SPDX-License-Identifier: MIT */
/* Parses and lowers the operators of gpuvec_reduce and its kin. */
#include "operator.h"

#include <stdio.h>

#include "gpuvec/graph/walk.h"
#include "gpuvec/lower/expression.h"
#include "gpuvec/lower/half.h"
#include "gpuvec/lower/promote.h"
#include "gpuvec/plan/cache.h"
#include "gpuvec/syntax/advice.h"
#include "gpuvec/syntax/lexer.h"

gpuvec_status gvec_parse_operator(gpuvec_context *ctx, const char *text, gvec_formula **formula)
{
    static const gpuvec_arg names[] = {{.name = "a"}, {.name = "b"}};

    return gvec_cache_formula(ctx, GVEC_OPERATOR, text, names, 2, formula);
}

gpuvec_status gvec_parse_combining(gpuvec_context *ctx, const char *op, gpuvec_status unknown,
                                   gvec_combining *parsed)
{
#define BUILT_IN(reducer, word, formula, widens, ...) {formula, widens},
    static const struct {
        const char *text;
        bool wide;
    } built_in[] = {GVEC_REDUCERS(BUILT_IN, )};

    if (!op)
        return gvec_fail_null(ctx, "op");

    const size_t letters = gvec_identifier_length(op);

    parsed->reducer = gvec_reducer_named(op);
    parsed->wide = parsed->reducer != GVEC_REDUCER_COUNT && built_in[parsed->reducer].wide;
    if (parsed->reducer != GVEC_REDUCER_COUNT)
        return gvec_parse_operator(ctx, built_in[parsed->reducer].text, &parsed->formula);

    const bool is_word = letters >= 2 && !op[letters];
    const bool is_symbol = !op[strspn(op, "+*&|^ ")];

    if (!is_word && !is_symbol)
        return gvec_parse_operator(ctx, op, &parsed->formula);

    char guess[32] = "";
    const char *meant = gpuvec_private_suggest_reducer(op, NULL, 0);

    if (meant)
        snprintf(guess, sizeof guess, "; did you mean '%s'?", meant);
    return gpuvec_private_fail(
        ctx, unknown,
        "unknown operator '%.80s': it is not sum, prod, min, max, first, last, "
        "and, or, xor, or an expression in a and b%s",
        op, guess);
}

gvec_value gvec_operand(gvec_lowering *lowering, gpuvec_type type, uint32_t number)
{
    return (gvec_value){.node = gvec_parameter(lowering->graph, gvec_storage_kind(type), number),
                        .type = gvec_part_type(type),
                        .shape = GVEC_SCALAR};
}

gvec_node *gvec_operator_node(gvec_lowering *lowering, const gvec_formula *formula,
                              gpuvec_type operands, gpuvec_type result)
{
    const gvec_scope outer = lowering->scope;
    const gvec_value value =
        gvec_lower_operator(lowering, formula, gvec_operand(lowering, operands, 0),
                            gvec_operand(lowering, operands, 1));

    gvec_enter_scope(lowering, (gvec_scope){.formula = formula});
    gvec_point_at(lowering, 0);

    gvec_node *node = gvec_coerce(lowering, value, gvec_part_type(result)).node;

    if (gvec_exact_words(lowering->graph, node, GVEC_SCALAR) > GVEC_OPERATOR_WORDS)
        gvec_mistake(lowering->compilation, GPUVEC_ERROR_LIMIT,
                     "an operator may have at most %d operations, operands and numbers",
                     GVEC_OPERATOR_WORDS);
    gvec_enter_scope(lowering, outer);
    return node;
}

gvec_node *gvec_conversion(gvec_lowering *lowering, gpuvec_type from, gpuvec_type to)
{
    gvec_require_room(lowering, from, to);
    return gvec_convert(lowering, gvec_operand(lowering, from, 0), gvec_part_type(to)).node;
}

gvec_value gvec_values_for(gvec_lowering *lowering, uint32_t values, uint32_t out)
{
    const gvec_value given = gvec_argument(lowering, values);

    return gvec_is_given(lowering, out) && gvec_is_complex(gvec_argument(lowering, out)) &&
                   !gvec_is_complex(given)
               ? gvec_convert(lowering, given, GPUVEC_C128)
               : given;
}

gvec_value gvec_accumulated(gvec_lowering *lowering, const gvec_combining *parsed,
                            gvec_value values)
{
    if (gvec_is_complex(values) && !gvec_reducer_goes_by_parts(parsed->reducer))
        gvec_escape_with(
            &lowering->compilation->escape,
            gpuvec_private_fail(
                lowering->compilation->escape.ctx, GPUVEC_ERROR_FORMULA,
                "op must be sum, first or last, since the values or their output are complex"));
    if (parsed->wide)
        values = gvec_widen_value(lowering, values);
    values = gvec_unpacked(lowering, values);
    values.weak = false;
    return values;
}

gpuvec_status gvec_check_storable(gpuvec_context *ctx, size_t length)
{
    if (length <= SIZE_MAX / sizeof(gvec_word) / 4)
        return GPUVEC_OK;
    return gpuvec_private_fail(ctx, GPUVEC_ERROR_LIMIT,
                               "values has length %zu, which no memory can hold", length);
}

bool gvec_is_given(const gvec_lowering *lowering, uint32_t argument)
{
    return lowering->inputs->items[lowering->scope.links[argument]].form != GVEC_INPUT_NUMBER;
}

gvec_value gvec_argument(gvec_lowering *lowering, uint32_t argument)
{
    return gvec_lower_input(lowering, lowering->scope.links[argument]);
}
