/* SPDX-License-Identifier: MIT */
/* Finds what follows C, and is never what was meant. Each warning says what to write. */
#include "traps.h"

#include "gpuvec/syntax/lexer.h"

enum {
    /* A literal factor up to 2^8 is taken for a weight, and not for the length of a row. */
    WEIGHT_BITS = 8
};

#define WARN(lowering, term, ...)                                                                  \
    gvec_warn((lowering)->compilation, (lowering)->scope.formula->text, (term)->position,          \
              __VA_ARGS__)

void gvec_check_text(gvec_lowering *lowering)
{
    const gvec_formula *formula = lowering->scope.formula;

    if (formula->comment_like_division)
        gvec_warn(
            lowering->compilation, formula->text, formula->comment_like_division - 1,
            "// starts a comment; to divide, write /, which truncates integers, or floor(x / y)");
}

/* ---- Grouping ---- */

static bool is_comparison(const gvec_term *term)
{
    return term->form == GVEC_TERM_BINARY && term->symbol >= GVEC_BELOW &&
           term->symbol <= GVEC_IS_NOT;
}

static bool is_bare_comparison(const gvec_term *term)
{
    return is_comparison(term) && !term->bracketed;
}

static bool is_bare_not(const gvec_term *term)
{
    return term->form == GVEC_TERM_UNARY && term->symbol == GVEC_NOT && !term->bracketed;
}

static bool is_nan(gvec_value value)
{
    return value.node->is.form == GVEC_NODE_CONSTANT && value.type == GPUVEC_F64 &&
           isnan(gvec_as_f64(value.node->value));
}

static bool is_literal(const gvec_term *term, gvec_word value)
{
    return term->form == GVEC_TERM_LITERAL && term->type == GPUVEC_I64 && term->literal == value;
}

static void check_binary(gvec_lowering *lowering, const gvec_term *term, const gvec_value *sides)
{
    const char *symbol = gvec_operator_text(term->symbol);
    const bool bitwise = term->symbol >= GVEC_BIT_AND && term->symbol <= GVEC_BIT_OR;

    /* Beside another bool, C's grouping is the one that was meant. */
    for (size_t i = 0; i < 2; i++) {
        const gvec_term *side = term->operands[i];

        if (sides[1 - i].type == GPUVEC_BOOL)
            continue;
        if (is_comparison(term) && is_bare_comparison(side))
            WARN(lowering, term,
                 "'%s' compares the 0 or 1 of another comparison; write a < x && x < b", symbol);
        if (bitwise && is_bare_comparison(side))
            WARN(lowering, term, "'%s' binds less tightly than '%s'; write (x %s y) %s z", symbol,
                 gvec_operator_text(side->symbol), symbol, gvec_operator_text(side->symbol));
        if ((bitwise || is_comparison(term)) && i == 0 && is_bare_not(side))
            WARN(lowering, side, "'!' applies before '%s'; write !(x %s y)", symbol, symbol);
    }
    if (is_comparison(term) && (is_nan(sides[0]) || is_nan(sides[1])))
        WARN(lowering, term,
             "a comparison with nan does not depend on the other side; write isnan(x)");
    if (term->symbol == GVEC_BIT_XOR &&
        (is_literal(term->operands[0], 10) ||
         (is_literal(term->operands[0], 2) && term->operands[1]->form == GVEC_TERM_LITERAL)))
        WARN(lowering, term, "'^' is exclusive or; for a power write pow(x, y), or 1 << n");
}

/* ---- Integers that may have lost something ---- */

static bool is_constant(gvec_value value)
{
    return value.node->is.form == GVEC_NODE_CONSTANT && !gvec_type_is_float(value.type);
}

static int64_t constant_of(gvec_value value)
{
    return value.node->is.kind == GVEC_KIND_i32 ? gvec_as_i32(value.node->value)
                                                : gvec_as_i64(value.node->value);
}

static uint32_t bits_in(gpuvec_type type)
{
    return type == GPUVEC_BOOL ? 0 : 8 * gvec_storage_size(type) - gvec_type_is_signed(type);
}

/* An n for which the magnitude is at most 2^n. */
static uint32_t bits_of(gvec_value value)
{
    if (is_constant(value)) {
        const uint64_t size = (uint64_t)gvec_abs_i64(constant_of(value));

        return size < 2 ? 0 : 64 - (uint32_t)__builtin_clzll(size - 1);
    }
    return value.doubt.bits ? value.doubt.bits - 1U : bits_in(value.type);
}

static uint32_t bits_of_binary(gvec_operator symbol, const gvec_value *sides)
{
    const uint32_t left = bits_of(sides[0]), right = bits_of(sides[1]);
    const uint32_t count =
        is_constant(sides[1]) ? (uint32_t)gvec_min_u64((uint64_t)constant_of(sides[1]), 64) : 0;

    switch (symbol) {
    case GVEC_TIMES:
        return left + right;
    case GVEC_LEFT:
        return is_constant(sides[1]) ? left + count : left + (1U << gvec_min_u32(right, 6));
    case GVEC_RIGHT:
        return left - gvec_min_u32(count, left);
    case GVEC_OVER:
        return left;
    case GVEC_MODULO:
    case GVEC_BIT_AND:
        return gvec_min_u32(left, right);
    default:
        return gvec_max_u32(left, right) + 1;
    }
}

static bool is_weight(gvec_value value)
{
    return is_constant(value) && bits_of(value) <= WEIGHT_BITS;
}

static bool may_wrap(const gvec_term *term, const gvec_value *sides, gvec_value result)
{
    if (gvec_storage_size(result.type) != 4 ||
        bits_of_binary(term->symbol, sides) <= bits_in(result.type))
        return false;
    if (term->symbol == GVEC_LEFT)
        return !is_constant(sides[1]) || constant_of(sides[1]) > WEIGHT_BITS;
    return term->symbol == GVEC_TIMES && !is_weight(sides[0]) && !is_weight(sides[1]);
}

static bool drops_fraction(const gvec_term *term)
{
    const gvec_term *left = term->operands[0], *right = term->operands[1];

    while (left->form == GVEC_TERM_UNARY && left->symbol == GVEC_MINUS)
        left = left->operands[0];
    return term->symbol == GVEC_OVER && left->form == GVEC_TERM_LITERAL &&
           right->form == GVEC_TERM_LITERAL && right->literal && left->literal % right->literal;
}

static void warn_of_wrap(gvec_lowering *lowering, gvec_doubt doubt)
{
    gvec_warn(lowering->compilation, doubt.text, doubt.term->position,
              "'%s' wraps in 32 bits before its result is widened; write i64(x) %s y, or cast the "
              "result to its own type if it is meant to wrap",
              gvec_operator_text(doubt.term->symbol), gvec_operator_text(doubt.term->symbol));
}

void gvec_check_conversion(gvec_lowering *lowering, gvec_value value, gpuvec_type type)
{
    const gvec_doubt doubt = value.doubt;

    type = gvec_part_type(type);
    if (!doubt.term)
        return;
    if (doubt.term->symbol != GVEC_OVER &&
        (gvec_type_is_float(type) || gvec_storage_size(type) == 8))
        warn_of_wrap(lowering, doubt);
    if (doubt.term->symbol == GVEC_OVER && gvec_type_is_float(type))
        gvec_warn(lowering->compilation, doubt.text, doubt.term->position,
                  "'/' truncates between integers; write one of them with a point, as in 1.0 / 2");
}

void gvec_check_variable(gvec_lowering *lowering, const gvec_statement *statement,
                         const gvec_variable *variable, gvec_value value)
{
    if (variable->weak && gvec_type_is_integer(variable->type) && gvec_type_is_float(value.type))
        WARN(lowering, statement,
             "'%s' has its first value's type, and so truncates this; start it with a point, as in "
             "0.0, or cast this value",
             variable->region->name);
}

/* Gives the first doubt about the values, once each has been converted to the result's type. */
static gvec_doubt pass_on(gvec_lowering *lowering, const gvec_value *values, size_t count,
                          gpuvec_type type)
{
    gvec_doubt doubt = {0};

    for (size_t i = 0; i < count; i++) {
        gvec_check_conversion(lowering, values[i], type);
        if (!doubt.term && gvec_type_is_integer(type))
            doubt = (gvec_doubt){values[i].doubt.term, values[i].doubt.text, 0};
    }
    return doubt;
}

static gvec_doubt doubt_binary(gvec_lowering *lowering, const gvec_term *term,
                               const gvec_value *sides, gvec_value result)
{
    const gvec_operator symbol = term->symbol;

    if (is_comparison(term)) {
        for (size_t i = 0; i < 2; i++)
            if (!sides[1 - i].weak || gvec_type_is_float(gvec_part_type(sides[1 - i].type)))
                gvec_check_conversion(lowering, sides[i], sides[1 - i].type);
        return (gvec_doubt){0};
    }

    gvec_doubt doubt =
        pass_on(lowering, sides, symbol == GVEC_LEFT || symbol == GVEC_RIGHT ? 1 : 2, result.type);

    if (!gvec_type_is_integer(result.type))
        return doubt;
    /* A hash keeps some bits of a product that is meant to wrap. */
    if (symbol == GVEC_MODULO || symbol == GVEC_RIGHT || symbol == GVEC_BIT_AND ||
        symbol == GVEC_BIT_XOR)
        doubt.term = NULL;
    if (!doubt.term && (may_wrap(term, sides, result) || drops_fraction(term)))
        doubt = (gvec_doubt){term, lowering->scope.formula->text, 0};
    doubt.bits = (uint8_t)(1 + gvec_min_u32(bits_of_binary(symbol, sides), bits_in(result.type)));
    return doubt;
}

static gvec_doubt check_call(gvec_lowering *lowering, const gvec_term *term,
                             const gvec_value *operands, gvec_value result)
{
    switch (term->function->id) {
    case GVEC_FN_CAST:
        gvec_check_conversion(lowering, operands[0], result.type);
        if (!gvec_type_is_integer(result.type) || gvec_type_is_float(operands[0].type))
            return (gvec_doubt){0};
        return (gvec_doubt){
            .bits = (uint8_t)(1 + gvec_min_u32(bits_of(operands[0]), bits_in(result.type)))};
    case GVEC_FN_DOT:
        if (term->count == 2 && !term->axis_at &&
            (operands[0].shape.rank > 1) != (operands[1].shape.rank > 1))
            WARN(lowering, term,
                 "dot gives one total, and not a product for each row; write rowsum(M * v) for "
                 "those, "
                 "or sum(M * v) for the total");
        return pass_on(lowering, operands, term->positional, result.type);
    case GVEC_FN_RANDOM:
        gvec_check_conversion(lowering, operands[1], GPUVEC_U64);
        return (gvec_doubt){0};
    case GVEC_FN_SEGMENTS:
    case GVEC_FN_MATRIX:
    case GVEC_FN_ARRAY:
    case GVEC_FN_TRANSPOSE:
    case GVEC_FN_ROLL:
    case GVEC_FN_SHIFT:
        return pass_on(lowering, operands, 1, result.type);
    case GVEC_FN_LEN:
    case GVEC_FN_INDEX:
    case GVEC_FN_IOTA:
    case GVEC_FN_BIT:
    case GVEC_FN_ARG:
    case GVEC_FN_COUNT:
    case GVEC_FN_MOD:
    case GVEC_FN_BITS:
    case GVEC_FN_BIT_COUNT:
    case GVEC_FN_SEGMENT:
    case GVEC_FN_SORT:
    case GVEC_FN_SEARCH:
        return (gvec_doubt){0};
    default:
        return pass_on(lowering, operands, term->positional, result.type);
    }
}

/* A product that wraps matters as an index only where the axis is longer than its type can count.
 */
static void check_indices(gvec_lowering *lowering, const gvec_term *term,
                          const gvec_value *operands)
{
    int32_t axis = gvec_first_axis(operands[0].shape);

    for (uint32_t i = 0; i < gvec_subscript_count(term); i++) {
        const gvec_value *index = &operands[1 + 3 * i];

        if (gvec_subscript_at(term, i) == GVEC_INDEX && index->doubt.term &&
            (uint64_t)operands[0].shape.extent[axis] > gvec_type_greatest(index->type))
            warn_of_wrap(lowering, index->doubt);
        axis += gvec_subscript_at(term, i) != GVEC_NEW_AXIS;
    }
}

gvec_doubt gvec_check_term(gvec_lowering *lowering, const gvec_term *term,
                           const gvec_value *operands, gvec_value result)
{
    switch (term->form) {
    case GVEC_TERM_UNARY:
        if (term->symbol == GVEC_COMPLEMENT && operands[0].type == GPUVEC_BOOL)
            WARN(lowering, term, "'~' of a bool is -1 or -2, and so always true; write '!'");
        return pass_on(lowering, operands, 1, result.type);
    case GVEC_TERM_BINARY:
        check_binary(lowering, term, operands);
        return doubt_binary(lowering, term, operands, result);
    case GVEC_TERM_CHOICE:
        return pass_on(lowering, operands + 1, 2, result.type);
    case GVEC_TERM_CALL:
        return check_call(lowering, term, operands, result);
    case GVEC_TERM_SUBSCRIPTS:
        check_indices(lowering, term, operands);
        return operands[0].doubt;
    default:
        return result.doubt;
    }
}

/* ---- Scatters ---- */

static bool same_term(gvec_lowering *lowering, const gvec_term *a, const gvec_term *b)
{
    if (!a || !b)
        return a == b;
    if (a->form != b->form || a->count != b->count || a->depth != b->depth ||
        a->symbol != b->symbol || a->function != b->function || a->type != b->type ||
        a->literal != b->literal || a->subscripts != b->subscripts || a->axis_at != b->axis_at ||
        (a->count == 0 && a->index != b->index))
        return false;
    gvec_check_stack(lowering->compilation, a->depth);
    for (uint32_t i = 0; i < a->count; i++)
        if (!same_term(lowering, a->operands[i], b->operands[i]))
            return false;
    return true;
}

static const gvec_term *find_term(gvec_lowering *lowering, const gvec_term *within,
                                  const gvec_term *wanted)
{
    const gvec_term *found = NULL;

    if (!within || same_term(lowering, within, wanted))
        return within;
    gvec_check_stack(lowering->compilation, within->depth);
    for (uint32_t i = 0; !found && i < within->count; i++)
        found = find_term(lowering, within->operands[i], wanted);
    return found;
}

void gvec_check_scatter(gvec_lowering *lowering, const gvec_statement *statement)
{
    const gvec_term *condition = statement->condition;

    if (statement->update)
        return;

    const gvec_term *read = find_term(lowering, statement->value, statement->target);

    /* if (v > top[i]) top[i] = v */
    for (size_t i = 0;
         !read && condition && is_comparison(condition) && condition->symbol < GVEC_IS && i < 2;
         i++)
        if (same_term(lowering, condition->operands[i], statement->target) &&
            same_term(lowering, condition->operands[1 - i], statement->value) &&
            statement->value->form != GVEC_TERM_LITERAL)
            read = condition->operands[i];
    if (read)
        WARN(lowering, read,
             "a repeated index keeps only one of these updates; write y[i] += v, y[i] max= v or "
             "the like. "
             "If no index repeats, read y[i] with a let first");
}
