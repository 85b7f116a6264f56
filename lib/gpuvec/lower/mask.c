/* SPDX-License-Identifier: MIT */
/* Where a statement takes effect. A block's mask is a let, so stores in the block leave it alone.
 */
#include "mask.h"

#include "elementwise.h"
#include "expression.h"
#include "gpuvec/graph/guard.h"
#include "gpuvec/graph/remap.h"
#include "promote.h"
#include "temporary.h"

gvec_value gvec_within_mask(gvec_lowering *lowering, uint32_t mask, gvec_value condition)
{
    if (!mask)
        return gvec_truth(lowering, condition);
    return gvec_lower_logic(lowering, GVEC_AND_THEN,
                            (gvec_value[]){gvec_read_temporary(lowering, mask - 1), condition});
}

static gvec_value lower_in_mask(gvec_lowering *lowering, uint32_t mask, const gvec_term *term)
{
    return mask ? gvec_lower_conditional(lowering, term) : gvec_lower(lowering, term);
}

gvec_value gvec_lower_selection(gvec_lowering *lowering, const gvec_statement *statement)
{
    if (!statement->condition)
        return gvec_read_temporary(lowering, statement->mask - 1);
    return gvec_within_mask(lowering, statement->mask,
                            lower_in_mask(lowering, statement->mask, statement->condition));
}

gvec_value gvec_lower_definition(gvec_lowering *lowering, const gvec_statement *statement)
{
    gvec_graph *graph = lowering->graph;
    const gvec_value value = lower_in_mask(lowering, statement->mask, statement->value);

    if (!statement->mask || !(value.node->flags & GVEC_HAS_BOUND))
        return value;

    const gvec_value mask = gvec_read_temporary(lowering, statement->mask - 1);
    /* A concat in the mask must not cut a sum of the value into pieces. */
    gvec_node *selected = gvec_flatten(graph, mask.node);

    if (gvec_elements(mask.shape) != 1 && gvec_stretches_to(mask.shape, value.shape))
        return gvec_with_node(value, gvec_excuse(graph, value.node, selected, value.shape));
    /* If nothing is selected nothing is stored, and the value does not matter. */
    return gvec_with_node(
        value,
        gvec_guard(graph, value.node, gvec_anywhere(graph, selected, mask.shape), GVEC_SCALAR));
}

void gvec_open_branch(gvec_lowering *lowering, uint32_t number)
{
    const gvec_statement *statements = lowering->scope.formula->statements;
    const gvec_statement *statement = &statements[number];
    gvec_value mask;

    if (statement->form == GVEC_STATEMENT_IF) {
        mask = gvec_lower_selection(lowering, statement);
    } else {
        /* The statement before an else is the end of its if. */
        const gvec_value taken = gvec_read_temporary(lowering, statements[number - 1].mask - 1);

        mask = gvec_within_mask(lowering, statement->mask,
                                gvec_lower_unary(lowering, GVEC_NOT, taken));
    }
    gvec_set_temporary(lowering, statement->temporary, mask, number);
}
