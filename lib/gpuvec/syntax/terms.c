/* SPDX-License-Identifier: MIT */
/* Makes terms, within the limits. */
#include "terms.h"

#include "stack.h"

gvec_term *gvec_make_term(gvec_parser *parser, gvec_term_form form, uint32_t position,
                          gvec_term *const *operands, uint32_t count)
{
    gvec_arena *arena = &parser->formula->arena;
    gvec_term *term = GVEC_NEW(arena, gvec_term, 1);

    *term = (gvec_term){.form = form,
                        .position = position,
                        .size = 1,
                        .count = count,
                        .operands = GVEC_NEW(arena, gvec_term *, count)};
    for (uint32_t i = 0; i < count; i++) {
        term->operands[i] = operands[i];
        if (!operands[i])
            continue;
        term->depth = gvec_max_u32(term->depth, operands[i]->depth + 1);
        term->size += operands[i]->size;
    }
    if (term->depth > GVEC_MOST_DEPTH)
        gvec_syntax_error(parser, GPUVEC_ERROR_LIMIT, position,
                          "this expression is more than %d operations deep; split it with let",
                          GVEC_MOST_DEPTH);
    if (++parser->terms > GVEC_MOST_TERMS)
        gvec_syntax_error(parser, GPUVEC_ERROR_LIMIT, position,
                          "the formula has more than %d terms", GVEC_MOST_TERMS);
    return term;
}

gvec_term *gvec_make_binary(gvec_parser *parser, gvec_operator symbol, uint32_t position,
                            gvec_term *left, gvec_term *right)
{
    gvec_term *term =
        gvec_make_term(parser, GVEC_TERM_BINARY, position, (gvec_term *[]){left, right}, 2);

    term->symbol = symbol;
    return term;
}

gvec_term *gvec_note_checks(gvec_formula *formula, gvec_term *term)
{
    const bool is_checking_call = term->function && (term->function->id == GVEC_FN_BIT ||
                                                     term->function->id == GVEC_FN_SEGMENTS ||
                                                     term->function->id == GVEC_FN_SEGMENT);
    const uint32_t count =
        term->form == GVEC_TERM_SUBSCRIPTS ? gvec_subscript_count(term) : is_checking_call;

    if (count == 0)
        return term;
    term->index = formula->checked_count;
    for (uint32_t i = 0; i < count; i++)
        *GVEC_APPEND(&formula->arena, const gvec_term *, formula->checked, formula->checked_count) =
            term;
    return term;
}

void gvec_check_nesting(gvec_parser *parser, uint32_t depth, uint32_t position)
{
    if (gvec_stack_is_spent(depth))
        gvec_syntax_error(parser, GPUVEC_ERROR_LIMIT, position, GVEC_STACK_IS_SPENT);
}
