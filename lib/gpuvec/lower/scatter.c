/* SPDX-License-Identifier: MIT */
/* Lowers assignments through indices that may repeat. */
#include "scatter.h"

#include "complex-maths.h"
#include "elementwise.h"
#include "gpuvec/graph/access.h"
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

/* Each part is updated by itself, which a product with a complex number would not allow. */
static void update_pairs(gvec_lowering *lowering, gvec_operator update, gvec_value place,
                         gvec_value value, gvec_value old)
{
    const gpuvec_type type = gvec_arithmetic(lowering, update, place, value).type;
    const bool scales = update == GVEC_TIMES || update == GVEC_OVER;
    gvec_node *operand = gvec_convert(lowering, value, type).node;

    if (scales && gvec_is_complex(value))
        gvec_mistake(lowering->compilation, GPUVEC_ERROR_FORMULA,
                     "a scatter takes '%s=' only with a real value, not a complex one",
                     gvec_operator_text(update));
    if (scales)
        operand = gvec_part_of(operand, 0);
    if (update == GVEC_MINUS)
        operand = gvec_complex_unary(lowering->graph, GVEC_OP_NEGATE, operand);
    gvec_scatter(lowering->scheduler, place.node, place.shape,
                 gvec_opcode_of(scales ? gvec_operation_of(update) : GVEC_OP_ADD, operand->is.kind),
                 operand, old.node == place.node ? NULL : old.node);
}

/* The items of one index first settle which of them stores, or the parts could be of two. */
static gvec_node *without_repeats(gvec_lowering *lowering, gvec_value place)
{
    gvec_graph *graph = lowering->graph;
    gvec_node *winners =
        gvec_shadow_of(lowering->scheduler, gvec_part_of(place.node, 0), GPUVEC_I64);
    gvec_node *position = gvec_coordinate(graph, gvec_packed_access(place.shape));
    gvec_node *wins = gvec_binary(graph, GVEC_OP_EQUAL, winners, position), *parts[2];

    gvec_scatter(lowering->scheduler, winners, place.shape, GVEC_STORE, position, NULL);
    for (uint32_t i = 0; i < 2; i++) {
        gvec_key key = gvec_part_of(place.node, i)->is;

        key.operands[0] =
            gvec_select(graph, wins, key.operands[0], gvec_integer(graph, GVEC_KIND_i64, -1));
        parts[i] = gvec_intern(graph, &key);
    }
    return gvec_pair(graph, parts[0], parts[1]);
}

void gvec_lower_scatter(gvec_lowering *lowering, gvec_operator update, gvec_value place,
                        gvec_value value, gvec_value old)
{
    if (update == GVEC_MODULO || update == GVEC_LEFT || update == GVEC_RIGHT)
        gvec_mistake(lowering->compilation, GPUVEC_ERROR_FORMULA,
                     "a scatter cannot update with '%s='", gvec_operator_text(update));
    gvec_require_room(lowering, value.type, place.type);
    if (!update && gvec_is_complex(place) && gvec_elements(place.shape) > 1)
        place.node = without_repeats(lowering, place);
    if (!update)
        put(lowering, place, value);
    else if (gvec_is_complex(place))
        update_pairs(lowering, update, place, value, old);
    else if (gvec_type_is_half(place.type))
        update_halves(lowering, update, place, value, old);
    else
        update_elements(lowering, update, place, value, old);
}
