/* SPDX-License-Identifier: MIT */
/* Runs a plan. All that can fail on the host is done before the first pass starts. */
#include "run.h"

#include "cache.h"
#include "exchange.h"
#include "gpuvec/lower/repeat.h"
#include "gpuvec/ranks.h"
#include "gpuvec/runtime/float_mode.h"

/* Either every empty output grows, on every one of the ranks, or none does. */
static gpuvec_status grow_outputs(gpuvec_context *ctx, const gvec_plan *plan, gpuvec_ranks *ranks)
{
    const gvec_input *inputs = ctx->cache->binding.inputs.items;
    gpuvec_status status = GPUVEC_OK;
    size_t made = 0;

    for (; status == GPUVEC_OK && made < plan->growth_count; made++)
        status = gvec_buffer_for(ctx, inputs[plan->growths[made].subject].type,
                                 plan->growths[made].value, &plan->grown[made]);
    if (ranks)
        status = ranks->start(ranks, status, gvec_largest_exchange(plan->steps, plan->step_count));
    for (size_t i = 0; i < made; i++) {
        if (status == GPUVEC_OK)
            gvec_vector_adopt(inputs[plan->growths[i].subject].vector, plan->grown[i],
                              plan->growths[i].value);
        else
            gpuvec_private_buffer_release(plan->grown[i]);
    }
    return status;
}

static void fill_blanks(const gpuvec_context *ctx, const gvec_plan *plan, const void *scratch)
{
    for (size_t i = 0; i < plan->patch_count; i++) {
        const gvec_patch *patch = &plan->patches[i];
        gvec_word word;

        if (patch->is_value)
            word = plan->host_values[patch->index];
        else if (patch->region == GVEC_REGION_INPUT)
            word = (uintptr_t)ctx->cache->binding.inputs.items[patch->index].vector->data;
        else if (patch->region == GVEC_REGION_SCRATCH)
            word = (uintptr_t)scratch;
        else if (patch->region == GVEC_REGION_MAILBOX)
            word = (uintptr_t)ctx->inbox->mailbox.words;
        else
            word = (uintptr_t)&ctx->control->gate;
        plan->words[patch->word] = word + patch->offset;
    }
}

static gpuvec_status run_steps(gpuvec_context *ctx, const gvec_plan *plan, bool capturing,
                               gpuvec_ranks *ranks)
{
    /* Even a plan that does not signal may write the mailbox, and so outdates earlier tickets. */
    ctx->last_ticket++;

    gpuvec_status status = gvec_run_steps(ctx, plan->steps, plan->step_count,
                                          (gvec_occasion){capturing, plan->signals, false});

    if (status == GPUVEC_OK &&
        (plan->result_count || ranks || ctx->backend->id == GPUVEC_BACKEND_CPU))
        status = gpuvec_private_await(ctx, plan->signals ? ctx->last_ticket : 0);
    if (ranks)
        status = ranks->finish(ranks, status);
    for (size_t i = 0; status == GPUVEC_OK && i < plan->result_count; i++) {
        const gvec_input *input = &ctx->cache->binding.inputs.items[plan->results[i].subject];

        memcpy(input->result, &ctx->inbox->mailbox.words[plan->results[i].value],
               gvec_element_size(input->type));
    }
    return status;
}

static gpuvec_status bind_and_run(gpuvec_context *ctx, const gvec_request *request)
{
    gpuvec_ranks *ranks = request->manner == GVEC_RUN_WITH_RANKS ? ctx->ranks : NULL;
    gvec_plan *plan;
    void *scratch = NULL;
    gpuvec_status status = gvec_bind(ctx, &ctx->cache->binding, request->names, request->args,
                                     request->count, request->variant);

    if (status == GPUVEC_OK && ranks)
        status = gpuvec_private_refuse_capture(ctx, "wait for other ranks");
    if (status == GPUVEC_OK)
        status = gvec_cache_plan(ctx, request, &plan);
    if (status != GPUVEC_OK)
        return status;

    /* The question is a driver call, so it is asked once, and only where the answer matters. */
    const bool capturing =
        (plan->result_count || plan->has_loops || ctx->kernels) && ctx->backend->capturing(ctx);

    if (plan->result_count && capturing)
        return gpuvec_private_fail(ctx, GPUVEC_ERROR_ARGUMENT,
                                   "%s is a result on the host, which cannot be captured into a "
                                   "CUDA graph; use a vector of length 1",
                                   ctx->cache->binding.inputs.items[plan->results[0].subject].name);
    status = gvec_check_host_fits(ctx, request->formula->text, plan->host_operations,
                                  plan->host_count, plan->host_values);
    for (size_t i = 0; status == GPUVEC_OK && i < plan->count_count; i++)
        status = gvec_check_rounds(ctx, request->formula->text, (uint32_t)plan->counts[i].value,
                                   gvec_as_i64(plan->host_values[plan->counts[i].subject]));
    if (status == GPUVEC_OK && plan->scratch_bytes)
        status = gpuvec_private_scratch(ctx, GPUVEC_SCRATCH_FORMULA, plan->scratch_bytes, &scratch);
    if (request->manner == GVEC_REHEARSE)
        return status;
    if (status == GPUVEC_OK)
        status = grow_outputs(ctx, plan, ranks);
    if (status != GPUVEC_OK)
        return status;
    fill_blanks(ctx, plan, scratch);
    return run_steps(ctx, plan, capturing, ranks);
}

gpuvec_status gvec_run_request(gpuvec_context *ctx, const gvec_request *request)
{
    gvec_float_mode mode;

    gvec_float_mode_begin(&mode);

    const gpuvec_status status = bind_and_run(ctx, request);

    gvec_float_mode_end(&mode);
    return status;
}
