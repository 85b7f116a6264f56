/* SPDX-License-Identifier: MIT */
/* Drives the compiler's stages, and copies the plan out of their arena. */
#include "planner.h"

#include "cache.h"
#include "gpuvec/jit/kernels.h"
#include "gpuvec/runtime/float_mode.h"

typedef struct gvec_planner {
    gvec_compilation compilation;
    gvec_graph graph;
    gvec_scheduler scheduler;
    gvec_lowering lowering;
    gvec_plan draft; /* with its arrays in the arena */
} gvec_planner;

static void add_patch(gvec_planner *planner, gvec_patch patch)
{
    *GVEC_APPEND(planner->compilation.arena, gvec_patch, planner->draft.patches,
                 planner->draft.patch_count) = patch;
}

static gvec_patch patch_for(const gvec_blank *blank, size_t first_word)
{
    if (blank->value)
        return (gvec_patch){
            .is_value = true, .index = blank->value->host_number, .word = first_word + blank->word};
    return (gvec_patch){.region = blank->region->kind,
                        .index = blank->region->input,
                        .word = first_word + blank->word,
                        .offset = blank->region->notes->offset + (gvec_word)blank->offset};
}

static void write_patches(gvec_planner *planner)
{
    const gpuvec_context *ctx = planner->compilation.escape.ctx;
    gvec_plan *draft = &planner->draft;
    const size_t regions = gvec_lay_out_scratch(&planner->scheduler);

    draft->scratch_bytes = regions;
    for (size_t i = 0; i < draft->step_count; i++) {
        const gvec_launch *launch = planner->scheduler.launches[i];

        draft->signals = draft->result_count && launch->can_signal && !launch->loop;
        draft->has_loops |= launch->opens != NULL;

        const size_t workspace = gvec_steps[launch->pass.kind].size(ctx, &launch->pass);

        launch->pass.words[GVEC_PASS_CONTROL] = (uintptr_t)ctx->control;
        draft->scratch_bytes = gvec_max_u64(draft->scratch_bytes, regions + workspace);
        if (workspace)
            add_patch(planner, (gvec_patch){.region = GVEC_REGION_SCRATCH,
                                            .word = draft->word_count + GVEC_PASS_WORKSPACE,
                                            .offset = regions});
        for (size_t j = 0; j < launch->blank_count; j++)
            add_patch(planner, patch_for(&launch->blanks[j], draft->word_count));
        draft->word_count += gvec_pass_length(&launch->pass);
    }
}

static void write_draft(gvec_planner *planner)
{
    const gvec_binding *binding = &planner->compilation.escape.ctx->cache->binding;
    const gvec_lowering *lowering = &planner->lowering;
    gvec_arena *arena = planner->compilation.arena;
    const size_t host_count = planner->graph.host_node_count;

    gvec_encode_launches(&planner->scheduler);
    planner->draft =
        (gvec_plan){.signature = binding->signature,
                    .signature_count = binding->signature_count,
                    .pins = lowering->pins.items,
                    .pin_count = lowering->pins.count,
                    .growths = lowering->growths.items,
                    .growth_count = lowering->growths.count,
                    .results = lowering->results.items,
                    .result_count = lowering->results.count,
                    .counts = lowering->counts.items,
                    .count_count = lowering->counts.count,
                    .host_operations = GVEC_NEW(arena, gvec_host_operation, host_count),
                    .host_values = GVEC_NEW(arena, gvec_word, host_count),
                    .host_count = host_count,
                    .step_count = planner->scheduler.launch_count};
    gvec_write_host_operations(&planner->graph, planner->draft.host_operations,
                               planner->draft.host_values);
    write_patches(planner);
}

/* Takes the next part of a plan's memory, or with no memory only counts it. */
static void *carve(char *memory, size_t *used, const void *contents, size_t bytes)
{
    void *part = memory ? memory + *used : NULL;

    *used += (bytes + 7) / 8 * 8;
    return part && contents ? memcpy(part, contents, bytes) : part;
}

static size_t copy_arrays(const gvec_plan *draft, gvec_plan *plan, char *memory)
{
    size_t used = sizeof *plan;

#define CARVE(array, type, count)                                                                  \
    (plan->array = carve(memory, &used, draft->array, draft->count * sizeof(type)))
    CARVE(signature, uint64_t, signature_count);
    CARVE(pins, gvec_fact, pin_count);
    CARVE(growths, gvec_fact, growth_count);
    CARVE(grown, gpuvec_buffer *, growth_count);
    CARVE(results, gvec_fact, result_count);
    CARVE(counts, gvec_fact, count_count);
    CARVE(host_operations, gvec_host_operation, host_count);
    CARVE(host_values, gvec_word, host_count);
    CARVE(patches, gvec_patch, patch_count);
    CARVE(words, gvec_word, word_count);
    CARVE(steps, gvec_pass, step_count);
    return used;
}

static gvec_plan *take_plan_memory(gvec_planner *planner, size_t bytes)
{
    gvec_cache *cache = planner->compilation.escape.ctx->cache;
    gvec_plan *plan = cache->spare;

    if (plan && plan->bytes >= bytes && plan->bytes / 4 <= bytes) {
        cache->spare = NULL;
        planner->draft.bytes = plan->bytes;
        return plan;
    }
    planner->draft.bytes = bytes;
    plan = gvec_host_new(planner->compilation.escape.ctx, bytes);
    if (!plan)
        gvec_escape_with(&planner->compilation.escape, GPUVEC_ERROR_MEMORY);
    return plan;
}

void gvec_plan_free(gpuvec_context *ctx, gvec_plan *plan)
{
    gvec_plan *smaller = plan;

    for (size_t i = 0; i < plan->step_count; i++)
        gvec_kernel_detach(&plan->steps[i]);
    if (!ctx->cache->spare || ctx->cache->spare->bytes < plan->bytes) {
        smaller = ctx->cache->spare;
        ctx->cache->spare = plan;
    }
    if (smaller)
        gvec_host_free(ctx, smaller, smaller->bytes);
}

static gvec_plan *finish(gvec_planner *planner)
{
    gpuvec_context *ctx = planner->compilation.escape.ctx;
    gvec_plan *draft = &planner->draft;
    gvec_plan measured;

    write_draft(planner);

    gvec_plan *plan = take_plan_memory(planner, copy_arrays(draft, &measured, NULL));
    size_t word = 0;

    *plan = *draft;
    copy_arrays(draft, plan, (char *)plan);
    for (size_t i = 0; i < plan->step_count; i++) {
        gvec_pass *pass = &plan->steps[i];

        *pass = planner->scheduler.launches[i]->pass;
        pass->words =
            memcpy(plan->words + word, pass->words, gvec_pass_length(pass) * sizeof(gvec_word));
        word += gvec_pass_length(pass);
    }

    const gpuvec_status status = gvec_kernels_attach(ctx, plan->steps, plan->step_count);

    if (status != GPUVEC_OK) {
        gvec_plan_free(ctx, plan);
        gvec_escape_with(&planner->compilation.escape, status);
    }
    return plan;
}

gpuvec_status gvec_make_plan(gpuvec_context *ctx, const gvec_request *request, gvec_plan **plan)
{
    gvec_cache *cache = ctx->cache;
    gvec_planner planner = {.compilation = {.escape = {.ctx = ctx},
                                            .arena = &cache->arena,
                                            .text = request->formula->text,
                                            .verifies = cache->verifies},
                            .graph = {.compilation = &planner.compilation, .arena = &cache->arena},
                            .scheduler = {.graph = &planner.graph,
                                          .arena = &cache->arena,
                                          .for_gpu = ctx->backend->id != GPUVEC_BACKEND_CPU}};
    gvec_float_mode mode;

    gvec_float_mode_begin(&mode);
    cache->arena.escape = &planner.compilation.escape;
    if (setjmp(planner.compilation.escape.target) == 0) {
        gvec_start_lowering(&planner.lowering, &planner.scheduler, &cache->binding.inputs,
                            request->formula);
        request->lower(&planner.lowering, request->details);
        if (plan)
            *plan = finish(&planner);
    }
    gvec_float_mode_end(&mode);
    gvec_arena_reset(ctx, &ctx->cache->arena);
    return planner.compilation.escape.status;
}

gpuvec_status gvec_lower_request(gpuvec_context *ctx, const gvec_request *request)
{
    const gpuvec_status status =
        gvec_bind(ctx, &ctx->cache->binding, request->names, request->args, request->count, 0);

    return status == GPUVEC_OK ? gvec_make_plan(ctx, request, NULL) : status;
}
