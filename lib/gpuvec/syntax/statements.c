/* SPDX-License-Identifier: MIT */
/* Parses statements. */
#include "statements.h"

#include "expressions.h"
#include "names.h"
#include "reader.h"
#include "terms.h"

/* A result argument's host value is fetched only if the formula can see it. */
static void note_reads(gvec_parser *parser, const gvec_term *term)
{
    if (!term)
        return;
    gvec_check_nesting(parser, term->depth, term->position);
    if (term->form == GVEC_TERM_ARGUMENT) {
        gvec_name *name = &parser->formula->arguments[term->index];

        name->read = true;
        name->read_first |= !name->assigned;
    }
    for (uint32_t i = 0; i < term->count; i++)
        note_reads(parser, term->operands[i]);
}

static gvec_token take_name(gvec_parser *parser)
{
    const gvec_token name = parser->token;

    if (name.form != GVEC_TOKEN_NAME)
        gvec_refuse_token(parser, "a name");
    gvec_advance(parser);
    return name;
}

/* Only `let` and `if` are reserved. The other words are keywords where no name could stand. */
static bool accept_before_name(gvec_parser *parser, const char *word)
{
    return gvec_sees(parser, word) && gvec_peek(parser).form == GVEC_TOKEN_NAME &&
           gvec_accept(parser, word);
}

static void parse_def(gvec_parser *parser)
{
    gvec_definition *made = gvec_define_function(parser, take_name(parser));

    gvec_expect(parser, "(");
    if (!gvec_sees(parser, ")")) {
        do
            gvec_define_parameter(parser, take_name(parser));
        while (gvec_accept(parser, ","));
    }
    gvec_expect(parser, ")");
    gvec_expect(parser, "=");
    made->body = gvec_parse_expression(parser);
    made->parameter_count = gvec_end_parameters(parser);
}

static void add_statement(gvec_parser *parser, gvec_statement statement)
{
    gvec_formula *formula = parser->formula;

    statement.block = parser->block;
    statement.mask = parser->mask;
    *GVEC_APPEND(&formula->arena, gvec_statement, formula->statements, formula->statement_count) =
        statement;
}

/* A let or a var. */
static void parse_temporary(gvec_parser *parser, gvec_statement_form form)
{
    const gvec_token name = take_name(parser);
    gvec_statement statement = {.form = form, .position = name.position};

    gvec_expect(parser, "=");
    statement.value = gvec_parse_expression(parser);
    statement.temporary = gvec_define_temporary(parser, name);
    if (form == GVEC_STATEMENT_VAR) {
        parser->formula->temporaries[statement.temporary].is_variable = true;
        parser->formula->has_variables = true;
    }
    note_reads(parser, statement.value);
    add_statement(parser, statement);
}

static gvec_term *parse_bracketed(gvec_parser *parser)
{
    gvec_expect(parser, "(");

    gvec_term *term = gvec_parse_expression(parser);

    gvec_expect(parser, ")");
    return term;
}

static bool accept_repeat(gvec_parser *parser)
{
    return gvec_sees(parser, "repeat") && gvec_token_is(parser, gvec_peek(parser), "(") &&
           !gvec_find_definition(parser, parser->token) && gvec_accept(parser, "repeat");
}

/* No name could stand after a target, so these two need not be reserved. */
static gvec_operator accept_extreme(gvec_parser *parser)
{
    if (parser->token.form != GVEC_TOKEN_NAME || !gvec_token_is(parser, gvec_peek(parser), "="))
        return GVEC_NO_OPERATOR;
    if (gvec_accept(parser, "min"))
        return GVEC_LEAST;
    return gvec_accept(parser, "max") ? GVEC_GREATEST : GVEC_NO_OPERATOR;
}

/* condition is that of an if that has been read, or NULL. */
static void parse_assignment(gvec_parser *parser, gvec_term *condition)
{
    gvec_statement statement = {.form = GVEC_STATEMENT_ASSIGNMENT, .condition = condition};

    while (gvec_accept(parser, "if")) {
        const uint32_t position = parser->token.position;

        statement.condition = gvec_make_binary(parser, GVEC_AND_THEN, position, statement.condition,
                                               parse_bracketed(parser));
    }
    if (condition && gvec_sees(parser, "{"))
        gvec_syntax_error(parser, GPUVEC_ERROR_FORMULA, parser->token.position,
                          "a block takes one if; join the conditions with &&");
    if (condition && (accept_before_name(parser, "var") || accept_repeat(parser)))
        gvec_syntax_error(parser, GPUVEC_ERROR_FORMULA, parser->token.position,
                          "only an assignment follows an if without braces");
    if (gvec_sees(parser, "let"))
        gvec_refuse_token(parser, "an assignment after if");
    statement.target = gvec_parse_unary(parser);
    statement.position = parser->token.position;
    statement.update = accept_extreme(parser);
    if (parser->token.form != GVEC_TOKEN_ASSIGN)
        gvec_refuse_token(parser, "an assignment, such as '=' or '+='");
    if (!statement.update)
        statement.update = parser->token.symbol;
    gvec_advance(parser);
    statement.value = gvec_parse_expression(parser);

    const bool to_argument = statement.target->form == GVEC_TERM_ARGUMENT;

    note_reads(parser, statement.condition);
    note_reads(parser, statement.value);
    if (!to_argument || statement.condition || statement.update || parser->block)
        note_reads(parser, statement.target);
    if (to_argument)
        parser->formula->arguments[statement.target->index].assigned = true;
    add_statement(parser, statement);
}

static void open_block(gvec_parser *parser, gvec_statement opening)
{
    gvec_check_nesting(parser, parser->open_blocks, opening.position);
    if (++parser->open_blocks > GVEC_MOST_NESTED_BLOCKS)
        gvec_syntax_error(parser, GPUVEC_ERROR_LIMIT, opening.position,
                          "this block is nested more than %d deep", GVEC_MOST_NESTED_BLOCKS);
    note_reads(parser, opening.value);
    note_reads(parser, opening.condition);
    opening.temporary = gvec_define_mask(parser);
    add_statement(parser, opening);
    parser->block = parser->formula->statement_count;
    if (opening.condition || opening.form == GVEC_STATEMENT_ELSE)
        parser->mask = opening.temporary + 1;
}

static void close_block(gvec_parser *parser)
{
    gvec_formula *formula = parser->formula;

    add_statement(parser,
                  (gvec_statement){.form = GVEC_STATEMENT_END, .position = parser->token.position});

    gvec_statement *opening = &formula->statements[parser->block - 1];

    opening->end = formula->statement_count - 1;
    formula->temporaries[opening->temporary].last_used_in = opening->end - 1;
    gvec_end_names(parser, opening->temporary);
    parser->block = opening->block;
    parser->mask = opening->mask;
    parser->open_blocks--;
}

static void parse_statement(gvec_parser *parser);

static void parse_block(gvec_parser *parser, gvec_statement opening)
{
    gvec_expect(parser, "{");
    open_block(parser, opening);
    while (!gvec_sees(parser, "}") && parser->token.form != GVEC_TOKEN_END)
        parse_statement(parser);
    close_block(parser);
    gvec_expect(parser, "}");
}

static void end_statement(gvec_parser *parser)
{
    if (parser->token.form != GVEC_TOKEN_END && !(parser->block && gvec_sees(parser, "}")))
        gvec_expect(parser, ";");
}

/* An argument may be called else, and be assigned just after a block. */
static bool accept_else(gvec_parser *parser)
{
    if (!gvec_sees(parser, "else"))
        return false;

    const gvec_token next = gvec_peek(parser);

    return (gvec_token_is(parser, next, "{") || gvec_token_is(parser, next, "if")) &&
           gvec_accept(parser, "else");
}

static void parse_if(gvec_parser *parser, uint32_t position)
{
    gvec_formula *formula = parser->formula;
    gvec_term *condition = parse_bracketed(parser);
    const uint32_t mask = formula->temporary_count;

    if (!gvec_sees(parser, "{")) {
        parse_assignment(parser, condition);
        end_statement(parser);
        return;
    }
    parse_block(
        parser,
        (gvec_statement){.form = GVEC_STATEMENT_IF, .position = position, .condition = condition});

    const gvec_statement other = {.form = GVEC_STATEMENT_ELSE, .position = parser->token.position};

    if (!accept_else(parser))
        return;
    gvec_note_use(parser, &formula->temporaries[mask]);
    if (gvec_sees(parser, "{")) {
        parse_block(parser, other);
        return;
    }
    open_block(parser, other);
    parse_statement(parser);
    close_block(parser);
}

static void parse_repeat(gvec_parser *parser, uint32_t position)
{
    gvec_statement loop = {
        .form = GVEC_STATEMENT_REPEAT, .position = position, .value = parse_bracketed(parser)};

    if (gvec_accept(parser, "while"))
        loop.condition = parse_bracketed(parser);
    parse_block(parser, loop);
}

static void parse_plain_statement(gvec_parser *parser)
{
    if (accept_before_name(parser, "def"))
        parse_def(parser);
    else if (accept_before_name(parser, "var"))
        parse_temporary(parser, GVEC_STATEMENT_VAR);
    else if (gvec_accept(parser, "let"))
        parse_temporary(parser, GVEC_STATEMENT_LET);
    else
        parse_assignment(parser, NULL);
    end_statement(parser);
}

static void parse_statement(gvec_parser *parser)
{
    const uint32_t position = parser->token.position;

    if (gvec_accept(parser, "if"))
        parse_if(parser, position);
    else if (accept_repeat(parser))
        parse_repeat(parser, position);
    else if (!gvec_accept(parser, ";"))
        parse_plain_statement(parser);
}

static bool accept_output(gvec_parser *parser)
{
    const gvec_token name = parser->token;

    if (name.form != GVEC_TOKEN_NAME || gvec_sees(parser, "let") || gvec_sees(parser, "if") ||
        gvec_is_defined(parser, parser->formula->text + name.position, name.length))
        return false;
    gvec_advance(parser);
    if (!gvec_accept(parser, "=")) {
        parser->token = name;
        return false;
    }
    parser->formula->output = name.position;
    parser->formula->expression = gvec_parse_expression(parser);
    return true;
}

void gvec_parse_statements(gvec_parser *parser)
{
    while (parser->token.form != GVEC_TOKEN_END &&
           !(parser->formula->grammar == GVEC_UP_TO_OUTPUT && accept_output(parser)))
        parse_statement(parser);
}
