/* SPDX-License-Identifier: MIT */
/* When to compute an expression once, into scratch. */
#include "reuse.h"

#include "gpuvec/graph/seams.h"
#include "gpuvec/graph/walk.h"

enum {
    /* A copy may be this much longer than what is wanted of it, or of any length up to this. */
    MOST_WASTE = 4,
    ALWAYS_CHEAP = 1 << 20,
    /* More words than this cost more than a store and a load: three loads and their arithmetic. */
    CHEAP_WORDS = 16,
    /* A stretched value is read in order, from the cache, so it takes more to repay a pass. */
    LEAST_STRETCH = 64,
    LEAST_STRETCHED_ELEMENTS = 1 << 16
};

gvec_value gvec_copy_of(gvec_lowering *lowering, gvec_value value)
{
    value.node = gvec_result_of(lowering->graph,
                                &(gvec_key){.form = GVEC_NODE_COPY,
                                            .kind = value.node->is.kind,
                                            .operands = {value.node},
                                            .copy = value.shape},
                                value.type);
    return value;
}

static bool is_worth_copying(gvec_shape shape, gvec_shape wanted)
{
    const int64_t elements = gvec_elements(shape);

    return elements > 1 &&
           (elements <= ALWAYS_CHEAP || elements / MOST_WASTE <= gvec_elements(wanted));
}

gvec_value gvec_source_of_gather(gvec_lowering *lowering, gvec_value base, gvec_shape wanted,
                                 bool checked)
{
    gvec_node *node = base.node;

    if (!is_worth_copying(base.shape, wanted))
        return base;
    /* Gathers of gathers can double the graph at each level. */
    if (node->flags & GVEC_HAS_BOUND &&
        gvec_takes_more_than(lowering->graph, node, base.shape, GVEC_PAIR_WORDS))
        return gvec_copy_of(lowering, base);
    if (gvec_elements(wanted) / 2 >= gvec_elements(base.shape) &&
        (checked || !(node->flags & GVEC_HAS_BOUND)) &&
        (node->flags & GVEC_IS_COSTLY ||
         gvec_takes_more_than(lowering->graph, node, base.shape, CHEAP_WORDS)))
        return gvec_copy_of(lowering, base);
    return base;
}

/* A stencil of a stencil reads ever more places. Past one kernel's worth, it starts afresh. */
gvec_value gvec_source_of_slice(gvec_lowering *lowering, gvec_value base, gvec_shape wanted,
                                bool checked)
{
    /* What a slice drops cannot fail. */
    if ((base.node->flags & GVEC_HAS_BOUND && !checked) || !is_worth_copying(base.shape, wanted) ||
        !gvec_takes_more_than(lowering->graph, base.node, base.shape, GVEC_ROOT_WORDS))
        return base;
    base.seams = gvec_merge_seams(lowering->graph, base.seams,
                                  gvec_seams_of(lowering->graph, base.node, base.shape));
    return gvec_copy_of(lowering, base);
}

gvec_value gvec_source_of_stretch(gvec_lowering *lowering, gvec_value base, gvec_shape wanted)
{
    const bool repays = gvec_elements(wanted) >= LEAST_STRETCHED_ELEMENTS &&
                        gvec_elements(wanted) / LEAST_STRETCH >= gvec_elements(base.shape);

    return repays && (base.node->flags & (GVEC_IS_COSTLY | GVEC_HAS_BOUND)) == GVEC_IS_COSTLY
               ? gvec_copy_of(lowering, base)
               : base;
}
