/* SPDX-License-Identifier: MIT */
/* Lowers assignments through indices that may repeat. */
#include "scatter.h"

#include "elementwise.h"
#include "gpuvec/schedule/store.h"
#include "gpuvec/syntax/lexer.h"
#include "half.h"
#include "promote.h"

static void update_elements(gvec_lowering *lowering, gvec_operator update, gvec_value place,
                            gvec_value value, gvec_value old)
{
    /* This refuses what the same update of a whole vector would, and gives the type to work in. */
    gpuvec_type type = gvec_arithmetic(lowering, update, place, value).type;
    gvec_operation operation = gvec_operation_of(update);
    /* The low bits of any other result depend only on the operands' low bits. */
    const bool needs_all_bits = update == GVEC_OVER || update >= GVEC_LEAST;

    if (needs_all_bits)
        type = gvec_working_type(&value, 1, type);

    gvec_node *operand = gvec_coerce(lowering, value, type).node;

    /* Both rewrites are exact, and let the hardware's atomic add do the work. */
    if (operation == GVEC_OP_SUBTRACT) {
        operation = GVEC_OP_ADD;
        operand = gvec_unary(lowering->graph, GVEC_OP_NEGATE, operand);
    }
    if (!needs_all_bits && !gvec_type_is_float(type) && place.type != GPUVEC_BOOL)
        operand = gvec_cast(lowering->graph, operand, place.node->is.kind);
    gvec_scatter(lowering->scheduler, place.node, place.shape,
                 gvec_opcode_of(operation, operand->is.kind), operand,
                 old.node == place.node ? NULL : old.node);
}

static void put(gvec_lowering *lowering, gvec_value place, gvec_value value)
{
    gvec_scatter(lowering->scheduler, place.node, place.shape, GVEC_STORE,
                 gvec_coerce(lowering, value, place.type).node, NULL);
}

/* The updates meet in f32 scratch, so each element is rounded to 16 bits once. */
static void update_halves(gvec_lowering *lowering, gvec_operator update, gvec_value place,
                          gvec_value value, gvec_value old)
{
    const gvec_value wide = gvec_strong(gvec_shadow_of(lowering->scheduler, place.node, GPUVEC_F32),
                                        GPUVEC_F32, place.shape);

    update_elements(lowering, update, wide, value, gvec_unpacked(lowering, old));
    put(lowering, place, wide);
}

void gvec_lower_scatter(gvec_lowering *lowering, gvec_operator update, gvec_value place,
                        gvec_value value, gvec_value old)
{
    if (update == GVEC_MODULO || update == GVEC_LEFT || update == GVEC_RIGHT)
        gvec_mistake(lowering->compilation, GPUVEC_ERROR_FORMULA,
                     "a scatter cannot update with '%s='", gvec_operator_text(update));
    if (!update)
        put(lowering, place, value);
    else if (gvec_type_is_half(place.type))
        update_halves(lowering, update, place, value, old);
    else
        update_elements(lowering, update, place, value, old);
}
