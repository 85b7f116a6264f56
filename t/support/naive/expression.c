/* SPDX-License-Identifier: MIT */
/* Reads an expression by recursive descent, and gives its value. */
#include <math.h>
#include <string.h>

#include "value.h"

enum {
    MOST_DEPTH = 100,
    MOST_CALL_ARGUMENTS = 64,
    LOGICAL_OR = 1,
    LOGICAL_AND = 2
};

typedef struct infix {
    const char *symbol;
    int precedence;
    scalar_op op;
} infix;

static const infix infixes[] = {
    {"||", LOGICAL_OR, SCALAR_OR},
    {"&&", LOGICAL_AND, SCALAR_AND},
    {"|", 3, SCALAR_OR},
    {"^", 4, SCALAR_XOR},
    {"&", 5, SCALAR_AND},
    {"==", 6, SCALAR_EQUAL},
    {"!=", 6, SCALAR_NOT_EQUAL},
    {"<", 7, SCALAR_LESS},
    {"<=", 7, SCALAR_LESS_EQUAL},
    {">", 7, SCALAR_GREATER},
    {">=", 7, SCALAR_GREATER_EQUAL},
    {"<<", 8, SCALAR_SHIFT_LEFT},
    {">>", 8, SCALAR_SHIFT_RIGHT},
    {"+", 9, SCALAR_ADD},
    {"-", 9, SCALAR_SUBTRACT},
    {"*", 10, SCALAR_MULTIPLY},
    {"/", 10, SCALAR_DIVIDE},
    {"%", 10, SCALAR_REMAINDER},
};

bool parse_accept(evaluator *e, const char *symbol)
{
    if (e->next.kind == TOKEN_BAD || !token_is(&e->next, symbol))
        return false;
    e->next = token_after(&e->next);
    return true;
}

void parse_expect(evaluator *e, const char *symbol)
{
    if (!parse_accept(e, symbol))
        naive_refuse(e, GPUVEC_ERROR_FORMULA, "syntax");
}

operand *find_operand(const evaluator *e, const token *name)
{
    for (size_t i = 0; i < e->scene->count; i++)
        if (token_is(name, e->scene->operands[i].name))
            return &e->scene->operands[i];
    return NULL;
}

void *operand_array(const evaluator *e, const operand *item)
{
    return item->data ? item->data : e->scene->operands[item->owner].data;
}

size_t operand_index(const operand *item, size_t position)
{
    return item->first + position * item->stride;
}

static value *read_lazy(evaluator *e, const operand *item)
{
    const token resume = e->next;
    const bool was_in_lazy = e->in_lazy;
    const size_t conditions = e->conditions;

    e->next = token_first(item->text);
    e->in_lazy = true;
    e->conditions = 0;

    value *inner = parse_expression(e);
    value *out = value_cast(e, inner, (typing){inner->type, false});

    if (e->next.kind != TOKEN_END || out->shape.rank > 1)
        naive_refuse(e, GPUVEC_ERROR_FORMULA, "not a vector expression");
    out->shape = shape_of_vector(out->size);
    out->known = false;
    e->next = resume;
    e->in_lazy = was_in_lazy;
    e->conditions = conditions;
    return out;
}

static value *read_number(evaluator *e, operand *item)
{
    const scalar x = scalar_load(item->type, item->data, 0);
    const bool unknown = e->assigned[item - e->scene->operands];
    gpuvec_type type = scalar_is_float(item->type) ? GPUVEC_F64 : GPUVEC_I64;

    if (item->type == GPUVEC_BOOL || (item->type == GPUVEC_U64 && (unknown || x.i < 0)))
        type = item->type;

    value *out = value_known(e, type, x);

    out->known = !unknown;
    out->home = item->kind == OPERAND_RESULT ? item : NULL;
    return out;
}

value *operand_read(evaluator *e, operand *item)
{
    if (item->kind == OPERAND_LAZY)
        return read_lazy(e, item);
    if (item->kind == OPERAND_NUMBER || item->kind == OPERAND_RESULT)
        return read_number(e, item);

    value *out = value_new(e, (typing){item->type, false}, shape_of_vector(item->length));

    for (size_t k = 0; k < item->length; k++) {
        out->at[k].is = scalar_load(item->type, operand_array(e, item), operand_index(item, k));
        out->at[k].position = (int32_t)k;
    }
    out->home = item;
    out->whole = true;
    return out;
}

static value *read_name(evaluator *e, const token *name)
{
    definition *defined = find_definition(e, name);
    operand *item = find_operand(e, name);

    if (is_parameter(e, name))
        return read_parameter(e, name);
    if (is_function(defined) || is_being_expanded(e, name))
        naive_refuse(e, GPUVEC_ERROR_FORMULA, "a function that is not called");
    if (defined) {
        defined->used = true;
        return defined->variable ? variable_read(e, defined->variable) : defined->is;
    }
    if (item)
        return operand_read(e, item);
    if (token_is(name, "true") || token_is(name, "false"))
        return value_known(e, GPUVEC_BOOL, (scalar){.u = token_is(name, "true")});
    if (token_is(name, "inf") || token_is(name, "nan"))
        return value_known(e, GPUVEC_F64, (scalar){.f = token_is(name, "inf") ? INFINITY : NAN});
    if (token_is(name, "pi"))
        return value_known(e, GPUVEC_F64, (scalar){.f = M_PI});
    naive_refuse(e, GPUVEC_ERROR_FORMULA, "an unknown name");
}

static bool accept_keyword(evaluator *e, const char *word)
{
    const token after = token_after(&e->next);

    if (e->next.kind != TOKEN_NAME || !token_is(&e->next, word) || !token_is(&after, "="))
        return false;
    e->next = token_after(&after);
    return true;
}

static value *parse_call(evaluator *e, token name)
{
    value *args[MOST_CALL_ARGUMENTS];
    call site = {.name = name, .args = args};
    definition *defined = find_definition(e, &name);

    if (is_function(defined))
        return expand_call(e, defined);
    if (is_being_expanded(e, &name))
        naive_refuse(e, GPUVEC_ERROR_FORMULA, "recursion");
    do {
        if (site.count == MOST_CALL_ARGUMENTS)
            naive_give_up(e);
        if (site.count > 0 && !site.axis && accept_keyword(e, "axis"))
            site.axis = parse_expression(e);
        else if (site.count > 0 && !site.fill && accept_keyword(e, "fill"))
            site.fill = parse_expression(e);
        else if (site.count > 0 && !site.descending && accept_keyword(e, "descending"))
            site.descending = parse_expression(e);
        else if (!site.axis && !site.fill && !site.descending)
            args[site.count++] = parse_expression(e);
        else
            naive_refuse(e, GPUVEC_ERROR_FORMULA, "an operand after a named one");
    } while (parse_accept(e, ","));
    parse_expect(e, ")");

    value *out = call_function(e, &site);

    out = out ? out : call_reduction(e, &site);
    out = out ? out : call_shaper(e, &site);
    out = out ? out : call_mover(e, &site);
    out = out ? out : call_ordering(e, &site);
    out = out ? out : call_scan(e, &site);
    out = out ? out : call_segmented(e, &site);
    if (!out)
        naive_refuse(e, GPUVEC_ERROR_FORMULA, "an unknown function");
    return out;
}

static value *parse_primary(evaluator *e)
{
    const token at = e->next;

    if (parse_accept(e, "(")) {
        value *inner = parse_expression(e);

        parse_expect(e, ")");
        return inner;
    }
    if (at.kind != TOKEN_NAME && at.kind != TOKEN_INTEGER && at.kind != TOKEN_FLOAT)
        naive_refuse(e, GPUVEC_ERROR_FORMULA, "syntax");
    e->next = token_after(&at);
    if (at.kind == TOKEN_FLOAT)
        return value_known(e, GPUVEC_F64, at.number);
    if (at.kind == TOKEN_NAME)
        return parse_accept(e, "(") ? parse_call(e, at) : read_name(e, &at);

    value *integer = value_known(e, at.number.i < 0 ? GPUVEC_U64 : GPUVEC_I64, at.number);

    integer->literal = integer->type == GPUVEC_I64;
    return integer;
}

static bool ends_subscript(const token *at)
{
    return token_is(at, ",") || token_is(at, "]");
}

static subscript parse_subscript(evaluator *e)
{
    const token after = token_after(&e->next);
    subscript found = {SUBSCRIPT_SLICE, {NULL}};
    size_t count = 0;

    if (ends_subscript(&after) && !find_operand(e, &e->next) && !find_definition(e, &e->next) &&
        !is_parameter(e, &e->next) && parse_accept(e, "newaxis"))
        return (subscript){SUBSCRIPT_NEWAXIS, {NULL}};
    do {
        if (!token_is(&e->next, ":") && !ends_subscript(&e->next))
            found.parts[count] = parse_expression(e);
    } while (++count < 3 && parse_accept(e, ":"));
    if (count == 1 && !found.parts[0])
        naive_refuse(e, GPUVEC_ERROR_FORMULA, "syntax");
    if (count == 1)
        found.kind = SUBSCRIPT_INDEX;
    return found;
}

value *parse_postfix(evaluator *e)
{
    value *out = parse_primary(e);

    while (parse_accept(e, "[")) {
        subscript list[MOST_SUBSCRIPTS];
        size_t count = 0;

        do {
            if (count == MOST_SUBSCRIPTS)
                naive_refuse(e, GPUVEC_ERROR_LIMIT, "too many subscripts");
            list[count++] = parse_subscript(e);
        } while (parse_accept(e, ","));
        parse_expect(e, "]");
        out = value_subscript(e, out, list, count);
    }
    return out;
}

static value *apply_prefix(evaluator *e, char symbol, value *inner)
{
    value *out = operator_unary(e, symbol, inner);

    out->negative_literal = symbol == '-' && inner->literal && inner->at[0].is.u != 0;
    return out;
}

static value *parse_unary(evaluator *e)
{
    const char symbol = *e->next.start;
    value *out;

    if (++e->depth > MOST_DEPTH)
        naive_give_up(e);
    if ((symbol == '-' || symbol == '+') && e->next.start[1] == symbol)
        naive_refuse(e, GPUVEC_ERROR_FORMULA, "no increment or decrement");
    if (parse_accept(e, "-") || parse_accept(e, "+") || parse_accept(e, "!") ||
        parse_accept(e, "~"))
        out = apply_prefix(e, symbol, parse_unary(e));
    else
        out = parse_postfix(e);
    e->depth--;
    return out;
}

static const infix *accept_infix(evaluator *e, int lowest)
{
    for (size_t i = 0; i < sizeof infixes / sizeof infixes[0]; i++)
        if (infixes[i].precedence >= lowest && parse_accept(e, infixes[i].symbol))
            return &infixes[i];
    return NULL;
}

static value *parse_infix(evaluator *e, int lowest)
{
    value *left = parse_unary(e);

    for (const infix *found; (found = accept_infix(e, lowest));) {
        const bool logical = found->precedence <= LOGICAL_AND;

        e->conditions += logical;

        value *right = parse_infix(e, found->precedence + 1);

        e->conditions -= logical;
        left = logical ? operator_logical(e, found->precedence == LOGICAL_AND, left, right)
                       : operator_binary(e, found->op, left, right);
    }
    return left;
}

value *parse_expression(evaluator *e)
{
    value *condition = parse_infix(e, LOGICAL_OR);

    if (!parse_accept(e, "?"))
        return condition;
    e->conditions++;
    e->depth++;

    value *yes = parse_expression(e);

    parse_expect(e, ":");

    value *no = parse_expression(e);

    e->conditions--;
    e->depth--;
    return operator_choose(e, condition, yes, no);
}
