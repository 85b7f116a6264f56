/* SPDX-License-Identifier: MIT */
/*
 * Combines a reduction's result with those of the other ranks.
 *
 * All ranks must make the same parts, whatever their lengths and conditions. So a part is scheduled
 * where the text has it, is never shared with an equal one, and stays even if nothing reads it.
 */
#include "global.h"

#include <inttypes.h>

#include "gpuvec/program/exchange.h"
#include "gpuvec/schedule/exchange.h"

enum {
    MOST_RESULTS = GVEC_MOST_EXCHANGE_WORDS / GVEC_MOMENT_ARRAYS
};

bool gvec_spans_ranks(const gvec_lowering *lowering, const gvec_term *term)
{
    return term->is_global && lowering->compilation->escape.ctx->ranks;
}

static void exchange(gvec_lowering *lowering, uint32_t how, gvec_shape shape, gvec_node **arrays,
                     size_t count)
{
    if (gvec_elements(shape) > MOST_RESULTS)
        gvec_mistake(lowering->compilation, GPUVEC_ERROR_LIMIT,
                     "global takes at most %d results, not %" PRId64, MOST_RESULTS,
                     gvec_elements(shape));
    gvec_schedule_exchange(lowering->scheduler, how, shape, arrays, count);
}

gvec_value gvec_across_ranks(gvec_lowering *lowering, gvec_reducer reducer, gvec_value result)
{
    exchange(lowering, gvec_reduction_of(reducer, result.node->is.kind), result.shape, &result.node,
             1);
    return result;
}

void gvec_moments_across_ranks(gvec_lowering *lowering, gvec_shape shape, gvec_node **moments)
{
    exchange(lowering, GVEC_MOMENTS, shape, moments, GVEC_MOMENT_ARRAYS);
}
