/* SPDX-License-Identifier: MIT */
/* What the left side of an assignment stores to. */
#include "target.h"

#include "expression.h"

static _Noreturn void refuse_temporary(gvec_lowering *lowering, const gvec_term *temporary,
                                       const char *why)
{
    gvec_point_at(lowering, temporary->position);
    gvec_mistake(lowering->compilation, GPUVEC_ERROR_FORMULA, "'%s' %s",
                 lowering->scope.formula->temporaries[temporary->index].text, why);
}

static _Noreturn void refuse_value(gvec_lowering *lowering, const gvec_term *temporary)
{
    refuse_temporary(
        lowering, temporary,
        "is a temporary, and cannot be assigned; define another with let, or make it a var");
}

static gvec_term *write_out(gvec_lowering *lowering, gvec_term *term, gvec_target *found,
                            uint32_t depth);

static gvec_term *write_out_temporary(gvec_lowering *lowering, const gvec_term *term,
                                      gvec_target *found, uint32_t depth)
{
    const gvec_formula *formula = lowering->scope.formula;
    gvec_term *definition = formula->statements[formula->temporaries[term->index].defined_in].value;
    const bool outermost = !found->alias;

    if (!gvec_picks_elements(definition) && definition->form != GVEC_TERM_TEMPORARY)
        refuse_value(lowering, term);
    if (outermost)
        found->alias = term;

    gvec_term *place = write_out(lowering, definition, found, depth + 1);

    if (outermost)
        found->aliased = place;
    return place;
}

static gvec_term *write_out(gvec_lowering *lowering, gvec_term *term, gvec_target *found,
                            uint32_t depth)
{
    gvec_point_at(lowering, term->position);
    if (depth > GVEC_MOST_DEPTH)
        gvec_mistake(lowering->compilation, GPUVEC_ERROR_LIMIT,
                     "with its temporaries, this target is more than %d operations deep",
                     GVEC_MOST_DEPTH);
    gvec_check_stack(lowering->compilation, depth);
    if (term->form == GVEC_TERM_ARGUMENT) {
        found->input = lowering->scope.links[term->index];
        found->name = lowering->scope.formula->arguments[term->index].text;
        return term;
    }
    if (term->form == GVEC_TERM_VARIABLE) {
        found->variable = &lowering->variables[term->index];
        return term;
    }
    if (term->form == GVEC_TERM_TEMPORARY)
        return write_out_temporary(lowering, term, found, depth);
    if (!gvec_picks_elements(term))
        gvec_mistake(
            lowering->compilation, GPUVEC_ERROR_FORMULA,
            "this cannot be assigned: a target is a vector, a part of one, or an array of one");

    gvec_term *copy = GVEC_NEW(lowering->arena, gvec_term, 1);

    *copy = *term;
    copy->is_target = true;
    copy->operands = memcpy(GVEC_NEW(lowering->arena, gvec_term *, term->count), term->operands,
                            term->count * sizeof(gvec_term *));
    copy->operands[0] = write_out(lowering, term->operands[0], found, depth + 1);
    return copy;
}

static void check_alias(gvec_lowering *lowering, const gvec_target *found)
{
    const gvec_value place = gvec_lower(lowering, found->aliased);

    /* `let t = x[0]; t = 1` reads as a variable of its own. */
    if (place.shape.rank == 0)
        refuse_value(lowering, found->alias);
    /* The indices may have changed since the let, which kept only what they gathered. */
    if (place.node->flags & GVEC_HAS_BOUND)
        refuse_temporary(
            lowering, found->alias,
            "holds gathered elements, and cannot be assigned; write the indices in the target");
}

static void take_argument(gvec_lowering *lowering, gvec_target *found)
{
    const gvec_input *input = &lowering->inputs->items[found->input];

    if (input->form == GVEC_INPUT_NUMBER)
        gvec_mistake(
            lowering->compilation, GPUVEC_ERROR_FORMULA,
            "'%s' is a number, and cannot be assigned; pass its address to receive a result",
            found->name);
    if (input->form == GVEC_INPUT_KEYED)
        gvec_mistake(lowering->compilation, GPUVEC_ERROR_ARGUMENT,
                     "'%s' is a map's column by key, and cannot be written; store to the vector of "
                     "gpusparse_column",
                     found->name);
    if (input->vector && (input->vector->lazy || input->vector->read_only))
        gvec_mistake(lowering->compilation, GPUVEC_ERROR_ARGUMENT,
                     "'%s' is %s, and cannot be written", found->name,
                     input->vector->lazy ? "lazy" : "read-only");
    if (found->term->form != GVEC_TERM_ARGUMENT && !input->vector)
        gvec_mistake(lowering->compilation, GPUVEC_ERROR_FORMULA,
                     "'%s' is a scalar result, and can only be assigned as a whole", found->name);
    found->type = input->type;
    found->region = input->vector ? lowering->meanings[found->input].region : NULL;
}

gvec_target gvec_find_target(gvec_lowering *lowering, gvec_term *term)
{
    gvec_target found = {0};

    found.term = write_out(lowering, term, &found, 0);
    if (found.variable) {
        found.region = found.variable->region;
        found.name = found.region->name;
        found.type = found.variable->type;
    } else {
        take_argument(lowering, &found);
    }
    if (found.alias)
        check_alias(lowering, &found);
    return found;
}
