/* SPDX-License-Identifier: MIT */
/* The public calls that take a formula: to run it, to explain it, or to keep it as a lazy vector.
 */
#include "eval.h"

#include "gpuvec/lower/expression.h"
#include "gpuvec/lower/statement.h"
#include "gpuvec/plan/cache.h"
#include "gpuvec/plan/explain.h"
#include "gpuvec/plan/planner.h"
#include "gpuvec/plan/run.h"
#include "gpuvec/ranks.h"
#include "gpuvec/syntax/global.h"

static void lower_all(gvec_lowering *lowering, void *unused)
{
    (void)unused;
    gvec_lower_statements(lowering);
    gvec_check_results(lowering);
}

static gpuvec_status begin(gpuvec_context *ctx, gvec_grammar grammar, const char *text,
                           const gpuvec_arg *args, size_t count, gvec_request *request)
{
    gpuvec_status status = gpuvec_private_enter(ctx);

    *request = (gvec_request){.args = args, .count = (uint32_t)count, .lower = lower_all};
    if (status == GPUVEC_OK)
        status = gvec_cache_formula(ctx, grammar, text, args, count, &request->formula);
    if (status == GPUVEC_OK)
        request->names = request->formula->arguments;
    return status;
}

static gpuvec_status evaluate(gpuvec_context *ctx, const char *text, const gpuvec_arg *args,
                              size_t count, gvec_manner manner)
{
    gvec_request request;
    const gpuvec_status status = begin(ctx, GVEC_STATEMENTS, text, args, count, &request);

    request.manner = manner;
    /* A plan from before the communicator came has no exchanges. */
    request.variant = manner == GVEC_RUN_WITH_RANKS;
    return status == GPUVEC_OK ? gvec_run_request(ctx, &request) : status;
}

gpuvec_status gpuvec_eval(gpuvec_context *ctx, const char *text, const gpuvec_arg *args,
                          size_t count)
{
    if (!ctx || !ctx->ranks || !text || !gvec_calls_global(text))
        return evaluate(ctx, text, args, count, GVEC_RUN_ALONE);
    ctx->ranks->begin(ctx->ranks, text);
    return ctx->ranks->finish(ctx->ranks, evaluate(ctx, text, args, count, GVEC_RUN_WITH_RANKS));
}

gpuvec_status gpuvec_private_rehearse(gpuvec_context *ctx, const char *text, const gpuvec_arg *args,
                                      size_t count)
{
    return evaluate(ctx, text, args, count, GVEC_REHEARSE);
}

gpuvec_status gpuvec_explain(gpuvec_context *ctx, const char *text, const gpuvec_arg *args,
                             size_t count, const char **report)
{
    gvec_request request;

    if (report)
        *report = NULL;

    gpuvec_status status = begin(ctx, GVEC_STATEMENTS, text, args, count, &request);

    if (status != GPUVEC_OK)
        return status;
    if (!report)
        return gvec_fail_null(ctx, "report");
    request.lower = gvec_write_report;
    status = gvec_lower_request(ctx, &request);
    if (status == GPUVEC_OK)
        *report = ctx->cache->report;
    return status;
}

static void measure_lazy(gvec_lowering *lowering, void *value)
{
    /* Room for the statement that will read it, so that a lazy vector can always be read. */
    enum {
        READER_DEPTH = 8
    };

    lowering->depth = READER_DEPTH;
    *(gvec_value *)value =
        gvec_lower_lazy(lowering, lowering->scope.formula, lowering->scope.links);
}

static size_t lazy_bytes(const gvec_formula *formula)
{
    return sizeof(gvec_lazy) + formula->argument_count * sizeof(struct gvec_captured);
}

static void capture(gvec_lazy *lazy, gvec_formula *formula, const gpuvec_arg *args)
{
    lazy->formula = formula;
    formula->references++;
    for (uint32_t i = 0; i < formula->argument_count; i++) {
        lazy->captured[i].arg = args[i];
        lazy->captured[i].arg.name = formula->arguments[i].text;
        if (gvec_is_complex_number(&args[i])) {
            lazy->captured[i].arg.kind = GPUVEC_ARG_NUMBER;
            lazy->captured[i].arg.value.parts = memcpy(lazy->captured[i].parts, args[i].value.parts,
                                                       gpuvec_type_size(args[i].type));
        } else if (args[i].kind == GPUVEC_ARG_VECTOR) {
            gpuvec_vector *vector = (gpuvec_vector *)args[i].value.vector;

            vector->references++;
            lazy->captured[i].length = vector->length;
        }
    }
}

gpuvec_status gpuvec_lazy(gpuvec_context *ctx, const char *text, const gpuvec_arg *args,
                          size_t count, gpuvec_vector **lazy)
{
    gvec_request request;
    gvec_value value = {0};

    if (lazy)
        *lazy = NULL;

    gpuvec_status status = begin(ctx, GVEC_EXPRESSION, text, args, count, &request);

    if (status != GPUVEC_OK)
        return status;
    if (!lazy)
        return gvec_fail_null(ctx, "lazy");
    for (size_t i = 0; i < count; i++)
        if (args[i].kind == GPUVEC_ARG_RESULT && !gvec_is_complex_number(&args[i]))
            return gpuvec_private_fail(
                ctx, GPUVEC_ERROR_ARGUMENT,
                "%s is a pointer, but a lazy vector has no results and captures numbers by value",
                request.names[i].text);
    request.lower = measure_lazy;
    request.details = &value;
    status = gvec_lower_request(ctx, &request);
    if (status != GPUVEC_OK)
        return status;

    gpuvec_vector *vector = gvec_vector_handle(ctx, value.type, (size_t)gvec_columns(value.shape));

    if (vector)
        vector->lazy = gvec_host_new(ctx, lazy_bytes(request.formula));
    if (!vector || !vector->lazy) {
        gpuvec_vector_free(vector);
        return GPUVEC_ERROR_MEMORY;
    }
    capture(vector->lazy, request.formula, args);
    *lazy = vector;
    return GPUVEC_OK;
}

static void release_captured(gpuvec_context *ctx, gvec_lazy *lazy)
{
    gvec_formula *formula = lazy->formula;

    for (uint32_t i = 0; i < formula->argument_count; i++)
        if (lazy->captured[i].arg.kind == GPUVEC_ARG_VECTOR)
            gpuvec_vector_free((gpuvec_vector *)lazy->captured[i].arg.value.vector);
    gvec_host_free(ctx, lazy, lazy_bytes(formula));
    gvec_formula_release(ctx, formula);
}

/* A chain of lazy vectors may be longer than the stack is deep, so the outermost call frees all. */
void gvec_lazy_free(gpuvec_context *ctx, gvec_lazy *lazy)
{
    gvec_cache *cache = ctx->cache;

    lazy->next_to_free = cache->to_free;
    cache->to_free = lazy;
    if (cache->freeing_lazy)
        return;
    cache->freeing_lazy = true;
    while (cache->to_free) {
        lazy = cache->to_free;
        cache->to_free = lazy->next_to_free;
        release_captured(ctx, lazy);
    }
    cache->freeing_lazy = false;
}
