/* SPDX-License-Identifier: MIT */
/* Messages about an index or an offset that point at the term that checks it. */
#include "sites.h"

#include <stdio.h>

#include "diagnose.h"

/* The vector that is indexed, or that holds the offsets. NULL for an expression. */
static const char *name_of(const gvec_formula *formula, const gvec_term *check)
{
    const gvec_term *term =
        check->operands[check->function && check->function->id == GVEC_FN_SEGMENTS];

    while (gvec_picks_elements(term))
        term = term->operands[0];
    if (term->form == GVEC_TERM_ARGUMENT)
        return formula->arguments[term->index].text;
    if (term->form == GVEC_TERM_TEMPORARY || term->form == GVEC_TERM_VARIABLE)
        return formula->temporaries[term->index].text;
    return NULL;
}

gpuvec_status gvec_fail_at_check(gpuvec_context *ctx, gpuvec_status status,
                                 const gvec_formula *formula, uint32_t check, const char *cause)
{
    const gvec_term *term = formula->checked[check];
    const char *name = name_of(formula, term);
    char placed[GVEC_MESSAGE_BYTES / 2], on_axis[32] = "";

    if (term->form == GVEC_TERM_SUBSCRIPTS && gvec_subscript_count(term) > 1) {
        uint32_t axis = 0;

        for (uint32_t i = 0; i < check - term->index; i++)
            axis += gvec_subscript_at(term, i) != GVEC_NEW_AXIS;
        snprintf(on_axis, sizeof on_axis, ", on axis %u", axis);
    }
    snprintf(placed, sizeof placed, "%s%s%s%.80s%s", cause, on_axis, name ? ", in '" : "",
             name ? name : "", name ? "'" : "");
    return gvec_diagnose(ctx, status, formula->text, term->position, placed);
}
