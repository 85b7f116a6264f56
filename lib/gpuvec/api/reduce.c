/* SPDX-License-Identifier: MIT */
/* gpuvec_reduce_by_key and gpuvec_reduce: plans with one fold, whose operators are formulas. */
#include "associative.h"
#include "gpuvec/lower/expression.h"
#include "gpuvec/lower/promote.h"
#include "gpuvec/lower/statement.h"
#include "gpuvec/plan/planner.h"
#include "gpuvec/plan/run.h"
#include "gpuvec/schedule/fold.h"
#include "gpuvec/schedule/overlap.h"
#include "operator.h"

enum {
    KEYS,
    VALUES,
    OUT_KEYS,
    OUT_VALUES,
    COUNT,
    DEVICE_COUNT,
    BY_KEY_ARGUMENTS
};
enum {
    ITEMS,
    INITIAL,
    RESULT,
    REDUCE_ARGUMENTS
};

typedef struct operators {
    gvec_combining combine;
    gvec_formula *equal;
    gpuvec_type type;
} operators;

static gvec_node *take_output(gvec_lowering *lowering, uint32_t argument, gpuvec_type from,
                              gvec_fold *fold, gvec_node **convert)
{
    const gvec_value output = gvec_argument(lowering, argument);

    fold->capacity = gvec_min_i64(fold->capacity, gvec_columns(output.shape));
    *convert = gvec_conversion(lowering, from, output.type);
    return output.node;
}

static gvec_node *scalar_scratch(gvec_lowering *lowering, gpuvec_type type)
{
    return gvec_scratch_for(lowering->scheduler, "scratch", type, GVEC_SCALAR);
}

static bool outputs_overlap(const gvec_fold *fold)
{
    const gvec_shape space = GVEC_VECTOR(fold->capacity);

    for (uint32_t part = 0; fold->keys_out && fold->values_out && fold->capacity && part < 2;
         part++)
        if (gvec_may_overlap(fold->keys_out, space, gvec_part_of(fold->values_out, part), space))
            return true;
    return false;
}

static void lower_by_key(gvec_lowering *lowering, void *details)
{
    const operators *parsed = details;
    const gvec_value keys = gvec_argument(lowering, KEYS);
    gvec_value count = {.node = gvec_integer(lowering->graph, GVEC_KIND_i64, 0),
                        .type = GPUVEC_I64,
                        .shape = GVEC_SCALAR};
    gvec_fold fold = {.kind = GVEC_PASS_FOLD,
                      .segments = GVEC_SEGMENTS_BY_KEY,
                      .items = gvec_columns(keys.shape),
                      .capacity = INT64_MAX,
                      .key = keys.node,
                      .value = count.node};

    fold.equal = gvec_operator_node(lowering, parsed->equal, keys.type, GPUVEC_BOOL);
    if (gvec_is_given(lowering, VALUES)) {
        const gvec_value values = gvec_accumulated(lowering, &parsed->combine,
                                                   gvec_values_for(lowering, VALUES, OUT_VALUES));
        gvec_node *combine =
            gvec_operator_node(lowering, parsed->combine.formula, values.type, values.type);

        if (gvec_is_given(lowering, OUT_VALUES)) {
            fold.value = values.node;
            fold.combine = combine;
            fold.values_out =
                take_output(lowering, OUT_VALUES, values.type, &fold, &fold.convert_value);
        }
    }
    if (gvec_is_given(lowering, OUT_KEYS))
        fold.keys_out = take_output(lowering, OUT_KEYS, keys.type, &fold, &fold.convert_key);
    if (outputs_overlap(&fold))
        gvec_escape_with(&lowering->compilation->escape,
                         gpuvec_private_fail(lowering->compilation->escape.ctx,
                                             GPUVEC_ERROR_ARGUMENT,
                                             "out_keys and out_values overlap"));
    if (fold.items) {
        count.node = fold.count = scalar_scratch(lowering, GPUVEC_I64);
        gvec_schedule_fold(lowering->scheduler, fold);
    }
    for (uint32_t argument = COUNT; argument <= DEVICE_COUNT; argument++)
        if (gvec_is_given(lowering, argument))
            gvec_deliver(lowering, lowering->scope.links[argument], count);
}

static void lower_reduce(gvec_lowering *lowering, void *details)
{
    const operators *parsed = details;
    const gvec_value values =
        gvec_accumulated(lowering, &parsed->combine, gvec_argument(lowering, ITEMS));
    gvec_node *combine =
        gvec_operator_node(lowering, parsed->combine.formula, values.type, values.type);
    gvec_value result = gvec_argument(lowering, INITIAL);

    result = gvec_coerce(lowering, result, values.type);
    if (gvec_columns(values.shape)) {
        const gvec_value folded = {.node = scalar_scratch(lowering, values.type),
                                   .type = values.type,
                                   .shape = GVEC_SCALAR};

        gvec_schedule_fold(lowering->scheduler, (gvec_fold){.kind = GVEC_PASS_FOLD,
                                                            .segments = GVEC_SEGMENTS_ONE,
                                                            .items = gvec_columns(values.shape),
                                                            .capacity = 1,
                                                            .value = values.node,
                                                            .combine = combine,
                                                            .values_out = folded.node});
        result = gvec_convert(
            lowering, gvec_lower_operator(lowering, parsed->combine.formula, result, folded),
            values.type);
    }
    gvec_deliver(lowering, lowering->scope.links[RESULT], result);
}

static void lower_check(gvec_lowering *lowering, void *details)
{
    const operators *parsed = details;
    const gpuvec_type type =
        gvec_accumulated(lowering, &parsed->combine, gvec_operand(lowering, parsed->type, 0)).type;

    gvec_operator_node(lowering, parsed->combine.formula, type, type);
}

gpuvec_status gpuvec_private_check_operator(gpuvec_context *ctx, const char *op, gpuvec_type type)
{
    operators parsed = {.type = type};
    gpuvec_status status = gvec_parse_combining(ctx, op, GPUVEC_ERROR_FORMULA, &parsed.combine);

    if (status == GPUVEC_OK)
        status = gvec_check_associative(ctx, op, type, &parsed.combine.formula->associative_types);
    if (status != GPUVEC_OK)
        return status;
    return gvec_lower_request(ctx, &(gvec_request){.formula = parsed.combine.formula,
                                                   .lower = lower_check,
                                                   .details = &parsed});
}

static gpuvec_status check_single(gpuvec_context *ctx, const gpuvec_vector *vector,
                                  const char *name, gpuvec_access access)
{
    const gpuvec_status status = gpuvec_private_check(ctx, vector, name, access);

    if (status != GPUVEC_OK || vector->length == 1 ||
        (access == GPUVEC_ACCESS_WRITE && gvec_vector_can_grow(vector)))
        return status;
    return gpuvec_private_fail(ctx, GPUVEC_ERROR_LENGTH, "%s has length %zu, but needs 1", name,
                               vector->length);
}

static gpuvec_status check_by_key(const gpuvec_vector *keys, const gpuvec_vector *values,
                                  const gpuvec_vector *out_keys, const gpuvec_vector *out_values,
                                  const gpuvec_vector *device_count)
{
    gpuvec_context *ctx = keys->ctx;
    gpuvec_status status = gpuvec_private_enter(ctx);

    if (status == GPUVEC_OK)
        status = gvec_refuse_keyed(keys, "keys");
    if (status == GPUVEC_OK && values)
        status = gvec_refuse_keyed(values, "values");
    if (status == GPUVEC_OK && out_keys)
        status = gpuvec_private_check(ctx, out_keys, "out_keys", GPUVEC_ACCESS_WRITE);
    if (status == GPUVEC_OK && out_values)
        status = values ? gpuvec_private_check(ctx, out_values, "out_values", GPUVEC_ACCESS_WRITE)
                        : gvec_fail_null(ctx, "values");
    if (status == GPUVEC_OK && device_count)
        status = check_single(ctx, device_count, "device_count", GPUVEC_ACCESS_WRITE);
    if (status != GPUVEC_OK)
        return status;
    if (device_count && !gvec_type_is_integer(device_count->type))
        return gpuvec_private_fail(ctx, GPUVEC_ERROR_ARGUMENT,
                                   "device_count must be an integer vector, not %s",
                                   gpuvec_type_name(device_count->type));
    if (gvec_type_is_complex(keys->type) || (out_keys && gvec_type_is_complex(out_keys->type)))
        return gpuvec_private_fail(ctx, GPUVEC_ERROR_ARGUMENT,
                                   "keys and out_keys cannot be complex");
    if (out_keys && out_keys == out_values)
        return gpuvec_private_fail(ctx, GPUVEC_ERROR_ARGUMENT, "out_keys and out_values overlap");
    if (values && values->length != keys->length)
        return gpuvec_private_fail(ctx, GPUVEC_ERROR_LENGTH,
                                   "keys has length %zu, but values has %zu", keys->length,
                                   values->length);
    return GPUVEC_OK;
}

/* Counts the runs in a pass of its own, and gives the empty outputs that length. */
static gpuvec_status grow_outputs(gpuvec_context *ctx, gvec_request request,
                                  gpuvec_vector *const *empty)
{
    gpuvec_arg args[BY_KEY_ARGUMENTS] = {request.args[KEYS],  request.args[VALUES],
                                         gvec_optional(NULL), gvec_optional(NULL),
                                         gvec_optional(NULL), gvec_optional(NULL)};
    size_t runs = 0;

    args[COUNT] = GPUVEC_ARG(&runs);
    request.args = args;

    gpuvec_status status = gvec_run_request(ctx, &request);

    for (size_t i = 0; status == GPUVEC_OK && i < 2; i++)
        if (empty[i])
            status = gpuvec_vector_resize(empty[i], runs);
    return status;
}

gpuvec_status gpuvec_reduce_by_key(const gpuvec_vector *keys, const gpuvec_vector *values,
                                   const char *equal, const char *op, gpuvec_vector *out_keys,
                                   gpuvec_vector *out_values, size_t *count,
                                   gpuvec_vector *device_count)
{
    static const gvec_name names[] = {{.text = "keys"},     {.text = "values"},
                                      {.text = "out_keys"}, {.text = "out_values"},
                                      {.text = "count"},    {.text = "device_count"}};

    if (!keys)
        return gvec_fail_null(gpuvec_vector_context(values), "keys");

    gpuvec_context *ctx = keys->ctx;
    operators parsed = {0};
    gpuvec_status status = check_by_key(keys, values, out_keys, out_values, device_count);

    if (status == GPUVEC_OK)
        status = gvec_parse_operator(ctx, equal ? equal : "a == b", &parsed.equal);
    if (status == GPUVEC_OK)
        status = gvec_parse_combining(ctx, op || values ? op : "first", GPUVEC_ERROR_FORMULA,
                                      &parsed.combine);
    if (status == GPUVEC_OK && values)
        status = gvec_check_associative(ctx, op, values->type,
                                        &parsed.combine.formula->associative_types);
    if (status != GPUVEC_OK)
        return status;

    const gpuvec_arg args[] = {gvec_optional(keys),
                               gvec_optional(values),
                               gvec_optional(out_keys),
                               gvec_optional(out_values),
                               count ? GPUVEC_ARG(count) : gvec_optional(NULL),
                               gvec_optional(device_count)};
    const gvec_request request = {
        parsed.combine.formula,
        names,
        args,
        BY_KEY_ARGUMENTS,
        gvec_variant_of(&parsed.combine, GVEC_VARIANT_BY_KEY, parsed.equal->serial),
        lower_by_key,
        &parsed,
        GVEC_RUN_ALONE};
    gpuvec_vector *const empty[] = {out_keys && gvec_vector_can_grow(out_keys) ? out_keys : NULL,
                                    out_values && gvec_vector_can_grow(out_values) ? out_values
                                                                                   : NULL};

    if (keys->length && (empty[0] || empty[1]))
        status = grow_outputs(ctx, request, empty);
    if (status == GPUVEC_OK)
        status = gvec_run_request(ctx, &request);
    for (size_t i = 0; status != GPUVEC_OK && i < 2; i++)
        if (empty[i] && empty[i]->length)
            gvec_vector_adopt(empty[i], NULL, 0);
    return status;
}

gpuvec_status gpuvec_reduce(const gpuvec_vector *values, const char *op, gpuvec_arg initial,
                            gpuvec_arg result)
{
    static const gvec_name names[] = {
        {.text = "values"}, {.text = "initial"}, {.text = "result", .assigned = true}};

    if (!values)
        return gvec_fail_null(NULL, "values");

    gpuvec_context *ctx = values->ctx;
    operators parsed = {0};
    gpuvec_status status = gpuvec_private_enter(ctx);

    if (status == GPUVEC_OK)
        status = gvec_refuse_keyed(values, "values");
    if (status != GPUVEC_OK)
        return status;
    if (initial.kind == GPUVEC_ARG_RESULT && !gvec_is_complex_number(&initial))
        return gpuvec_private_fail(
            ctx, GPUVEC_ERROR_ARGUMENT,
            "initial is a pointer, but must be a number or a vector of length 1");
    if (result.kind == GPUVEC_ARG_NUMBER)
        return gpuvec_private_fail(
            ctx, GPUVEC_ERROR_ARGUMENT,
            "result is a number, but must be a pointer or a vector of length 1");
    if (initial.kind == GPUVEC_ARG_VECTOR)
        status = check_single(ctx, initial.value.vector, "initial", GPUVEC_ACCESS_READ);
    if (status == GPUVEC_OK && result.kind == GPUVEC_ARG_VECTOR)
        status = check_single(ctx, result.value.vector, "result", GPUVEC_ACCESS_WRITE);
    if (status == GPUVEC_OK)
        status = gvec_parse_combining(ctx, op, GPUVEC_ERROR_FORMULA, &parsed.combine);
    if (status == GPUVEC_OK)
        status = gvec_check_associative(ctx, op, values->type,
                                        &parsed.combine.formula->associative_types);
    if (status != GPUVEC_OK)
        return status;

    const gpuvec_arg args[] = {GPUVEC_ARG(values), initial, result};

    return gvec_run_request(
        ctx, &(gvec_request){parsed.combine.formula, names, args, REDUCE_ARGUMENTS,
                             gvec_variant_of(&parsed.combine, GVEC_VARIANT_REDUCE, 0), lower_reduce,
                             &parsed, GVEC_RUN_ALONE});
}
