/* SPDX-License-Identifier: MIT */
/* Recursive descent over C's expression syntax, with slices. */
#include "expressions.h"

#include "advice.h"
#include "global.h"
#include "inlining.h"
#include "names.h"
#include "reader.h"
#include "terms.h"

enum {
    LONGEST_QUOTED = 40
};

static const uint8_t precedence[GVEC_COMPLEMENT + 1] = {
    [GVEC_OR_ELSE] = 1, [GVEC_AND_THEN] = 2, [GVEC_BIT_OR] = 3,   [GVEC_BIT_XOR] = 4,
    [GVEC_BIT_AND] = 5, [GVEC_IS] = 6,       [GVEC_IS_NOT] = 6,   [GVEC_BELOW] = 7,
    [GVEC_AT_MOST] = 7, [GVEC_ABOVE] = 7,    [GVEC_AT_LEAST] = 7, [GVEC_LEFT] = 8,
    [GVEC_RIGHT] = 8,   [GVEC_PLUS] = 9,     [GVEC_MINUS] = 9,    [GVEC_TIMES] = 10,
    [GVEC_OVER] = 10,   [GVEC_MODULO] = 10,
};

static void descend(gvec_parser *parser)
{
    gvec_check_nesting(parser, parser->brackets, parser->token.position);
    /* The statement's own expression is the first level. */
    if (parser->brackets++ > GVEC_MOST_BRACKETS)
        gvec_syntax_error(parser, GPUVEC_ERROR_LIMIT, parser->token.position,
                          "this is nested more than %d levels deep", GVEC_MOST_BRACKETS);
}

static void refuse_in_operator(gvec_parser *parser, uint32_t position, const char *what)
{
    if (parser->formula->grammar == GVEC_OPERATOR)
        gvec_syntax_error(parser, GPUVEC_ERROR_FORMULA, position,
                          "an operator works on two elements, a and b, and cannot use %s", what);
}

/* Reads `axis=`, `fill=` or `descending=`, and notes that the call's next operand is its value. */
static bool accept_keyword(gvec_parser *parser, gvec_term *call)
{
    const gvec_token word = parser->token;

    if (word.form != GVEC_TOKEN_NAME || !gvec_token_is(parser, gvec_peek(parser), "="))
        return false;

    const bool is_axis =
        gvec_sees(parser, "axis") && gvec_takes_axis(call->function, call->positional);
    const bool is_option = (gvec_sees(parser, "fill") && call->function->id == GVEC_FN_SHIFT) ||
                           (gvec_sees(parser, "descending") && call->function->id == GVEC_FN_SORT);
    uint32_t *operand = is_axis ? &call->axis_at : &call->option_at;
    const char *text = parser->formula->text + word.position;
    const int shown = (int)gvec_min_u32(word.length, LONGEST_QUOTED);

    if (call->positional == 0)
        gvec_syntax_error(parser, GPUVEC_ERROR_FORMULA, word.position,
                          "%.*s= comes after the other arguments", shown, text);
    if (!is_axis && !is_option)
        gvec_syntax_error(
            parser, GPUVEC_ERROR_FORMULA, word.position,
            "%s%s takes no %.*s=", call->function->name,
            call->function->id == GVEC_FN_EXTREME && call->positional > 1 ? " of two values" : "",
            shown, text);
    if (*operand)
        gvec_syntax_error(parser, GPUVEC_ERROR_FORMULA, word.position, "%.*s= is given twice",
                          shown, text);
    *operand = call->count;
    gvec_advance(parser);
    gvec_advance(parser);
    return true;
}

static gvec_term *parse_inlined_call(gvec_parser *parser, gvec_token name, gvec_definition called)
{
    gvec_term **arguments = NULL;
    uint32_t count = 0;

    if (!gvec_sees(parser, ")")) {
        do {
            gvec_term *argument = gvec_parse_expression(parser);

            *GVEC_APPEND(&parser->formula->arena, gvec_term *, arguments, count) = argument;
        } while (gvec_accept(parser, ","));
    }
    gvec_expect(parser, ")");
    if (count != called.parameter_count)
        gvec_syntax_error(
            parser, GPUVEC_ERROR_FORMULA, name.position, "%.*s takes %u argument%s, not %u",
            (int)gvec_min_u32(name.length, LONGEST_QUOTED), parser->formula->text + name.position,
            called.parameter_count, called.parameter_count == 1 ? "" : "s", count);
    return gvec_inline(parser, name.position, called.body, arguments);
}

static gvec_term *parse_call(gvec_parser *parser, gvec_token name)
{
    const gvec_definition *defined = gvec_find_definition(parser, name);

    if (defined)
        return parse_inlined_call(parser, name, *defined);

    const gvec_function *function = gvec_resolve_function(parser, name);
    gvec_term *draft = GVEC_NEW(&parser->formula->arena, gvec_term, 1);

    draft->function = function;
    if (!gvec_sees(parser, ")")) {
        do {
            if (!accept_keyword(parser, draft) && draft->positional++ < draft->count)
                gvec_refuse_token(parser, draft->function->id == GVEC_FN_SORT
                                              ? "')', since descending= comes last"
                                              : "axis= or fill=, since those come last");

            gvec_term *operand = gvec_parse_expression(parser);

            *GVEC_APPEND(&parser->formula->arena, gvec_term *, draft->operands, draft->count) =
                operand;
        } while (gvec_accept(parser, ","));
    }
    gvec_expect(parser, ")");

    const uint32_t count = draft->positional;
    const uint32_t limit =
        count < function->least_operands ? function->least_operands : function->most_operands;

    if (count < function->least_operands || count > function->most_operands)
        gvec_syntax_error(parser, GPUVEC_ERROR_FORMULA, name.position,
                          "%s takes %s%u argument%s, not %u", function->name,
                          function->least_operands == function->most_operands ? ""
                          : count < limit                                     ? "at least "
                                                                              : "at most ",
                          limit, limit == 1 ? "" : "s", count);
    if (function->id >= GVEC_FN_LEN || (function->id == GVEC_FN_EXTREME && count == 1))
        refuse_in_operator(parser, name.position, function->name);
    if (function->id == GVEC_FN_GLOBAL)
        return gvec_make_global(parser, name.position, draft->operands[0]);

    gvec_term *term =
        gvec_make_term(parser, GVEC_TERM_CALL, name.position, draft->operands, draft->count);

    term->function = function;
    term->positional = count;
    term->axis_at = draft->axis_at;
    term->option_at = draft->option_at;
    return gvec_note_checks(parser->formula, term);
}

static gvec_term *parse_primary(gvec_parser *parser)
{
    const gvec_token token = parser->token;

    if (gvec_accept(parser, "(")) {
        gvec_term *inner = gvec_parse_expression(parser);

        gvec_expect(parser, ")");
        inner->bracketed = true;
        return inner;
    }
    if (token.form != GVEC_TOKEN_NAME && token.form != GVEC_TOKEN_NUMBER)
        gvec_refuse_token(parser, "an expression");
    gvec_advance(parser);
    if (token.form == GVEC_TOKEN_NAME && gvec_accept(parser, "("))
        return parse_call(parser, token);

    gvec_term *term = gvec_make_term(parser, GVEC_TERM_LITERAL, token.position, NULL, 0);

    term->type = token.type;
    term->literal = token.literal;
    if (token.form == GVEC_TOKEN_NAME)
        gvec_resolve_name(parser, token, term);
    return term;
}

static bool ends_subscript(const gvec_parser *parser, gvec_token token)
{
    return gvec_token_is(parser, token, "]") || gvec_token_is(parser, token, ",");
}

static gvec_subscript parse_subscript(gvec_parser *parser, gvec_term **operands)
{
    uint32_t count = 0;

    if (gvec_sees(parser, "newaxis") && !gvec_is_defined(parser, "newaxis", strlen("newaxis")) &&
        ends_subscript(parser, gvec_peek(parser))) {
        gvec_advance(parser);
        return GVEC_NEW_AXIS;
    }
    do {
        const bool left_out =
            gvec_sees(parser, ":") || (count && ends_subscript(parser, parser->token));

        operands[count++] = left_out ? NULL : gvec_parse_expression(parser);
    } while (count < 3 && gvec_accept(parser, ":"));
    return count == 1 ? GVEC_INDEX : GVEC_SLICE;
}

static gvec_term *parse_subscripts(gvec_parser *parser, gvec_term *base)
{
    const uint32_t position = parser->token.position;
    gvec_term **operands = NULL;
    uint32_t count = 0, subscripts = 0, kinds = 0;

    refuse_in_operator(parser, position, "an index");
    gvec_advance(parser);
    *GVEC_APPEND(&parser->formula->arena, gvec_term *, operands, count) = base;
    do {
        gvec_term *own[3] = {NULL, NULL, NULL};

        if (subscripts == GVEC_MOST_SUBSCRIPTS)
            gvec_syntax_error(parser, GPUVEC_ERROR_FORMULA, parser->token.position,
                              "these are more subscripts than any array takes");
        kinds |= (uint32_t)parse_subscript(parser, own) << 2 * subscripts++;
        for (size_t i = 0; i < 3; i++)
            *GVEC_APPEND(&parser->formula->arena, gvec_term *, operands, count) = own[i];
    } while (gvec_accept(parser, ","));
    gvec_expect(parser, "]");

    gvec_term *term = gvec_make_term(parser, GVEC_TERM_SUBSCRIPTS, position, operands, count);

    term->subscripts = kinds;
    return gvec_note_checks(parser->formula, term);
}

/* Whether a comment reads as more of the formula, and not as prose: numbers, known names and calls,
 * with an operator between each two, up to the end of the line or of the statement. */
static bool reads_as_divisor(const gvec_parser *parser, const char *at)
{
    for (;;) {
        at += strspn(at, " \t(-");

        const size_t letters = gvec_identifier_length(at);
        const size_t length = letters ? letters : strspn(at, "0123456789.");

        if (length == 0 || (letters && at[length] != '(' && !gvec_is_defined(parser, at, length)))
            return false;
        at += length;
        if (letters && *at == '(')
            continue;
        at += strspn(at, " \t)]");
        if (*at == '\0' || strchr("\r\n;", *at))
            return true;
        if (!strchr("+-*/%<>&|[,", *at))
            return false;
        at += strspn(at, "+-*/%<>&|[,=");
    }
}

/* An operand has just ended, so in Python a // here would divide it. */
static void note_comment(gvec_parser *parser)
{
    gvec_formula *formula = parser->formula;

    if (parser->comment && !formula->comment_like_division &&
        reads_as_divisor(parser, formula->text + parser->comment + 1))
        formula->comment_like_division = parser->comment;
}

gvec_term *gvec_parse_unary(gvec_parser *parser)
{
    const gvec_token token = parser->token;
    const bool prefixed =
        token.form == GVEC_TOKEN_OPERATOR &&
        (token.symbol == GVEC_PLUS || token.symbol == GVEC_MINUS || token.symbol >= GVEC_NOT);

    if (!prefixed) {
        gvec_term *term = parse_primary(parser);

        while (gvec_sees(parser, "["))
            term = parse_subscripts(parser, term);
        note_comment(parser);
        return term;
    }

    const char *sign = parser->formula->text + token.position;

    /* Two signs would cancel, where C would count. */
    if (token.symbol < GVEC_NOT && sign[1] == sign[0])
        gvec_syntax_error(parser, GPUVEC_ERROR_FORMULA, token.position,
                          "there is no %.2s; write x %c= 1 as a statement", sign, sign[0]);
    descend(parser);
    gvec_advance(parser);

    gvec_term *operand = gvec_parse_unary(parser);

    parser->brackets--;
    /* The least i64 has no positive twin to negate. */
    if (token.symbol == GVEC_MINUS && operand->form == GVEC_TERM_LITERAL &&
        operand->type == GPUVEC_U64 && operand->literal == GVEC_SIGN_BIT) {
        operand->type = GPUVEC_I64;
        return operand;
    }

    gvec_term *term = gvec_make_term(parser, GVEC_TERM_UNARY, token.position, &operand, 1);

    term->symbol = token.symbol;
    return term;
}

static gvec_term *parse_binary(gvec_parser *parser, uint32_t loosest)
{
    gvec_term *left = gvec_parse_unary(parser);

    while (parser->token.form == GVEC_TOKEN_OPERATOR &&
           precedence[parser->token.symbol] >= loosest) {
        const gvec_token token = parser->token;

        gvec_advance(parser);
        left = gvec_make_binary(parser, token.symbol, token.position, left,
                                parse_binary(parser, precedence[token.symbol] + 1U));
    }
    return left;
}

gvec_term *gvec_parse_expression(gvec_parser *parser)
{
    descend(parser);

    gvec_term *term = parse_binary(parser, 1);
    const uint32_t position = parser->token.position;

    if (gvec_accept(parser, "?")) {
        gvec_term *chosen = gvec_parse_expression(parser);

        gvec_expect(parser, ":");
        term = gvec_make_term(parser, GVEC_TERM_CHOICE, position,
                              (gvec_term *[]){term, chosen, gvec_parse_expression(parser)}, 3);
    }
    parser->brackets--;
    return term;
}
