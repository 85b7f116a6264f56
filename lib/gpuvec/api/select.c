/* SPDX-License-Identifier: MIT */
/* gpuvec_select: out[k] = values[i], for the k-th i at which mask[i] is not zero. */
#include "gpuvec/lower/promote.h"
#include "gpuvec/lower/statement.h"
#include "gpuvec/lower/structure.h"
#include "gpuvec/plan/run.h"
#include "gpuvec/schedule/fold.h"
#include "gpuvec/schedule/store.h"
#include "operator.h"

enum {
    VALUES,
    MASK,
    OUT,
    COUNT,
    DEVICE_COUNT,
    NEEDED, /* the length that an empty out is to take */
    ARGUMENTS
};

static gvec_node *count_kept(gvec_lowering *lowering, gvec_value mask)
{
    return gvec_reduction_result(lowering->graph, GVEC_SUM_I64, GVEC_WALK_WHOLE,
                                 gvec_cast(lowering->graph, mask.node, GVEC_KIND_i64), mask.shape,
                                 NULL);
}

static void deliver_count(gvec_lowering *lowering, gvec_node *count)
{
    for (uint32_t argument = COUNT; argument <= DEVICE_COUNT; argument++)
        if (gvec_is_given(lowering, argument))
            gvec_deliver(lowering, lowering->scope.links[argument],
                         gvec_strong(count, GPUVEC_I64, GVEC_SCALAR));
}

static void lower_count(gvec_lowering *lowering, void *unused)
{
    (void)unused;
    deliver_count(lowering,
                  count_kept(lowering, gvec_truth(lowering, gvec_argument(lowering, MASK))));
}

/* A row is kept by keeping each of its elements. */
static gvec_node *mask_of_elements(gvec_lowering *lowering, gvec_value mask, int64_t width)
{
    const int64_t rows = gvec_columns(mask.shape);

    if (width == 1)
        return mask.node;
    mask = gvec_reshaped(lowering, mask, GVEC_MATRIX(rows, 1));
    mask.shape = GVEC_MATRIX(rows, width);
    return gvec_reshaped(lowering, mask, GVEC_VECTOR(rows * width)).node;
}

/* details says whether out may be too short, so that the pass must know the count beforehand. */
static void lower_select(gvec_lowering *lowering, void *details)
{
    gvec_graph *graph = lowering->graph;
    gvec_value out = gvec_argument(lowering, OUT);
    const gvec_value values = gvec_convert(lowering, gvec_argument(lowering, VALUES), out.type);
    const gvec_value mask = gvec_truth(lowering, gvec_argument(lowering, MASK));

    /* A lazy input may be made of an empty out, so it is lowered before out grows. */
    if (gvec_is_empty(out.shape)) {
        out.shape = GVEC_VECTOR((int64_t)gvec_pin(lowering, gvec_argument(lowering, NEEDED).node));
        gvec_grow(lowering, lowering->scope.links[OUT], out);
        out = gvec_argument(lowering, OUT);
    }
    if (gvec_is_empty(values.shape) || gvec_is_empty(out.shape)) {
        deliver_count(lowering, gvec_integer(graph, GVEC_KIND_i64, 0));
        return;
    }

    const int64_t width = gvec_columns(values.shape) / gvec_columns(mask.shape);
    gvec_fold fold = {.kind = GVEC_PASS_SELECT,
                      .items = gvec_columns(values.shape),
                      .capacity = gvec_columns(out.shape),
                      .counted = *(const bool *)details,
                      .value = values.node,
                      .key = mask_of_elements(lowering, mask, width),
                      .values_out = out.node};

    fold.count = fold.counted
                     ? gvec_store_to_scratch(lowering->scheduler,
                                             gvec_with_integer(graph, GVEC_OP_MULTIPLY,
                                                               count_kept(lowering, mask), width),
                                             GPUVEC_I64, GVEC_SCALAR)
                     : gvec_scratch_for(lowering->scheduler, "scratch", GPUVEC_I64, GVEC_SCALAR);
    gvec_schedule_fold(lowering->scheduler, fold);
    deliver_count(lowering, width == 1
                                ? fold.count
                                : gvec_with_integer(graph, GVEC_OP_DIVIDE, fold.count, width));
}

static gpuvec_status check_device_count(gpuvec_context *ctx, const gpuvec_vector *device_count)
{
    const gpuvec_status status =
        gpuvec_private_check(ctx, device_count, "device_count", GPUVEC_ACCESS_WRITE);

    if (status != GPUVEC_OK)
        return status;

    const gpuvec_type type = gpuvec_vector_type(device_count);

    if (!gvec_type_is_integer(type))
        return gpuvec_private_fail(ctx, GPUVEC_ERROR_ARGUMENT,
                                   "device_count is %s, but must be of an integer type",
                                   gpuvec_type_name(type));
    if (gpuvec_vector_length(device_count) != 1)
        return gpuvec_private_fail(ctx, GPUVEC_ERROR_LENGTH,
                                   "device_count has length %zu, but must have length 1",
                                   gpuvec_vector_length(device_count));
    return GPUVEC_OK;
}

static gpuvec_status check_arguments(gpuvec_context *ctx, const gpuvec_vector *values,
                                     const gpuvec_vector *mask, const gpuvec_vector *out,
                                     const gpuvec_vector *device_count)
{
    gpuvec_status status = gpuvec_private_enter(ctx);

    if (status == GPUVEC_OK)
        status = gpuvec_private_check(ctx, values, "values", GPUVEC_ACCESS_READ);
    if (status == GPUVEC_OK)
        status = gpuvec_private_check(ctx, mask, "mask", GPUVEC_ACCESS_READ);
    if (status == GPUVEC_OK)
        status = gpuvec_private_check(ctx, out, "out", GPUVEC_ACCESS_WRITE);
    if (status == GPUVEC_OK && device_count)
        status = check_device_count(ctx, device_count);
    if (status != GPUVEC_OK)
        return status;
    if (mask->length != values->length &&
        (!mask->length || !values->length || values->length % mask->length))
        return gpuvec_private_fail(ctx, GPUVEC_ERROR_LENGTH,
                                   "mask has length %zu, but values has length %zu, which is not "
                                   "that many whole rows",
                                   mask->length, values->length);
    return gvec_check_storable(ctx, values->length);
}

/* Counts in a pass of its own, and refuses an out that is too short and cannot grow. */
static gpuvec_status check_room(gvec_request request, const gpuvec_vector *out, size_t width,
                                size_t *count, size_t *needed)
{
    size_t rows = 0;
    const gpuvec_arg none = gvec_optional(NULL);
    const gpuvec_arg args[] = {none, request.args[MASK], none, GPUVEC_ARG(&rows), none, none};

    request.args = args;
    request.variant = GVEC_VARIANT_COUNT;
    request.lower = lower_count;

    const gpuvec_status status = gvec_run_request(out->ctx, &request);

    *needed = rows * width;
    if (status != GPUVEC_OK || *needed <= out->length || gvec_vector_can_grow(out))
        return status;
    if (count)
        *count = rows;
    return gpuvec_private_fail(out->ctx, GPUVEC_ERROR_LENGTH,
                               "out has length %zu, but needs length %zu", out->length, *needed);
}

gpuvec_status gpuvec_select(const gpuvec_vector *values, const gpuvec_vector *mask,
                            gpuvec_vector *out, size_t *count, gpuvec_vector *device_count)
{
    static const gvec_name names[] = {{.text = "values"},       {.text = "mask"},
                                      {.text = "out"},          {.text = "count"},
                                      {.text = "device_count"}, {.text = "needed"}};

    if (!values)
        return gvec_fail_null(gpuvec_vector_context(out), "values");

    gpuvec_context *ctx = values->ctx;
    gpuvec_status status = check_arguments(ctx, values, mask, out, device_count);

    if (status != GPUVEC_OK)
        return status;

    const bool waits = values->length && (count || !out->length);
    const bool may_be_short = out->length < values->length;
    /* Where the host would wait anyway, it is the one to judge out's length. */
    const bool host_checks = may_be_short && (waits || ctx->backend->id == GPUVEC_BACKEND_CPU);
    bool counted = may_be_short && !host_checks;
    size_t kept = 0, needed = 0;
    gpuvec_arg args[ARGUMENTS] = {GPUVEC_ARG(values), GPUVEC_ARG(mask), GPUVEC_ARG(out),
                                  count && waits ? GPUVEC_ARG(&kept) : gvec_optional(NULL),
                                  gvec_optional(device_count)};
    gvec_request request = {NULL,
                            names,
                            args,
                            ARGUMENTS,
                            (uint64_t)counted << GVEC_VARIANT_BITS | GVEC_VARIANT_SELECT,
                            lower_select,
                            &counted,
                            GVEC_RUN_ALONE};

    if (waits)
        status = gpuvec_private_refuse_capture(ctx, "wait");
    if (status == GPUVEC_OK)
        status = gvec_parse_operator(ctx, "a", &request.formula);
    if (status == GPUVEC_OK && host_checks)
        status = check_room(request, out, values->length / mask->length, count, &needed);
    args[NEEDED] = GPUVEC_ARG(needed);
    if (status == GPUVEC_OK)
        status = gvec_run_request(ctx, &request);
    if (status == GPUVEC_OK && count)
        *count = kept;
    return status;
}
