/* SPDX-License-Identifier: MIT */
/* Conditions, pushed down to the index checks that they cover. */
#include "guard.h"

#include "remap.h"
#include "walk.h"

typedef enum guarding {
    GUARD_EVERY_INDEX,
    GUARD_UNCHECKED,
    GUARD_BAD_AND_UNCHECKED
} guarding;

typedef struct selection {
    gvec_node *condition;
    gvec_shape shape;
    guarding way;
} selection;

typedef struct gvec_check {
    gvec_shape shape;
    uint32_t loops_ended; /* by then. The let may be in the next one, which need not run. */
} gvec_check;

static gvec_node *guard(gvec_graph *graph, gvec_node *node, selection chosen);

gvec_node *gvec_anywhere(gvec_graph *graph, gvec_node *condition, gvec_shape shape)
{
    if (gvec_is_empty(shape))
        return gvec_integer(graph, GVEC_KIND_i32, 0);
    if (!(condition->flags & GVEC_VARIES))
        return condition;
    return gvec_with_integer(graph, GVEC_OP_UNEQUAL,
                             gvec_reduction_result(graph, GVEC_SUM_I64, GVEC_WALK_WHOLE,
                                                   gvec_cast(graph, condition, GVEC_KIND_i64),
                                                   shape, NULL),
                             0);
}

/* A reduction is one thing: it is selected if any element selects it. */
static gvec_node *guard_reduction(gvec_graph *graph, const gvec_node *pending,
                                  const selection *chosen)
{
    const selection whole = {gvec_anywhere(graph, chosen->condition, chosen->shape), GVEC_SCALAR,
                             chosen->way};
    gvec_key key = pending->is;

    for (size_t i = 0; i < 2 && key.operands[i]; i++)
        key.operands[i] = guard(graph, key.operands[i], whole);
    return gvec_intern(graph, &key);
}

static gvec_node *guard_side(gvec_graph *graph, gvec_node *side, const selection *chosen,
                             int64_t first, int64_t length)
{
    return guard(graph, side,
                 (selection){gvec_slice(graph, chosen->condition, first, length, 1),
                             GVEC_VECTOR(length), chosen->way});
}

static gvec_node *condition_for(gvec_graph *graph, const gvec_key *bound, const selection *chosen)
{
    if (chosen->way != GUARD_BAD_AND_UNCHECKED)
        return chosen->condition;
    return gvec_binary(graph, GVEC_OP_OR, chosen->condition,
                       gvec_with_integer(graph, GVEC_OP_LESS,
                                         gvec_cast(graph, bound->operands[0], GVEC_KIND_u64),
                                         bound->bound.length));
}

void gvec_note_checked(gvec_graph *graph, gvec_node *bound, gvec_shape shape)
{
    bound->check = GVEC_NEW(graph->arena, gvec_check, 1);
    *bound->check = (gvec_check){shape, graph->loops_ended};
}

/* Another guard on it would excuse nothing, and would copy all that depends on it. */
static bool needs_no_guard(const gvec_graph *graph, const gvec_node *node, const selection *chosen)
{
    return !(node->flags & GVEC_HAS_BOUND) || (node->check && chosen->way != GUARD_EVERY_INDEX &&
                                               node->check->loops_ended == graph->loops_ended &&
                                               gvec_same_space(node->check->shape, chosen->shape));
}

static gvec_node *guard_node(gvec_graph *graph, gvec_node *node, const selection *chosen,
                             uint32_t walk)
{
    if (!node || needs_no_guard(graph, node, chosen))
        return node;
    if (gvec_visit(graph, node, walk))
        return node->image;

    gvec_key key = node->is;
    gvec_node *image;

    if (gvec_is_pending(&key)) {
        image = guard_reduction(graph, node, chosen);
    } else {
        if (key.form == GVEC_NODE_CONCAT) {
            key.operands[0] = guard_side(graph, key.operands[0], chosen, 0, key.concat.left_length);
            key.operands[1] = guard_side(graph, key.operands[1], chosen, key.concat.left_length,
                                         key.concat.right_length);
        } else {
            for (size_t i = 0; i < 3; i++)
                key.operands[i] = guard_node(graph, key.operands[i], chosen, walk);
        }
        if (gvec_is_bound(node)) {
            key.operands[1] = gvec_both(graph, key.operands[1], condition_for(graph, &key, chosen));
            key.bound.branch = 0;
        }
        image = gvec_intern(graph, &key);
    }
    node->walk = walk;
    node->image = image;
    return image;
}

static gvec_node *guard(gvec_graph *graph, gvec_node *node, selection chosen)
{
    /* An empty condition selects nothing, and has no element that a reduction could look at. */
    if (gvec_is_empty(chosen.shape))
        chosen.condition = gvec_integer(graph, GVEC_KIND_i32, 0);
    return guard_node(graph, node, &chosen, gvec_start_walk(graph));
}

gvec_node *gvec_guard(gvec_graph *graph, gvec_node *node, gvec_node *condition, gvec_shape shape)
{
    return guard(graph, node, (selection){condition, shape, GUARD_UNCHECKED});
}

gvec_node *gvec_guard_place(gvec_graph *graph, gvec_node *node, gvec_node *condition,
                            gvec_shape shape)
{
    return guard(graph, node, (selection){condition, shape, GUARD_EVERY_INDEX});
}

gvec_node *gvec_excuse(gvec_graph *graph, gvec_node *node, gvec_node *condition, gvec_shape shape)
{
    return guard(graph, node, (selection){condition, shape, GUARD_BAD_AND_UNCHECKED});
}
