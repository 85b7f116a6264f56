/* SPDX-License-Identifier: MIT */
/* gpuvec_scan: out[i] = values[0] op ... op values[i], without values[i] if exclusive. */
#include "associative.h"
#include "gpuvec/lower/promote.h"
#include "gpuvec/lower/statement.h"
#include "gpuvec/plan/run.h"
#include "gpuvec/schedule/fold.h"
#include "operator.h"

enum {
    VALUES,
    OUT,
    ARGUMENTS
};

typedef struct scanning {
    gvec_combining combine;
    bool exclusive;
} scanning;

static bool has_identity(gvec_reducer reducer)
{
    return reducer != GVEC_REDUCER_COUNT && reducer != GVEC_REDUCER_FIRST &&
           reducer != GVEC_REDUCER_LAST;
}

/* As a word of the type's kind. */
static gvec_word identity_of(gvec_reducer reducer, gpuvec_type type)
{
    if (gvec_reducer_has_identity(reducer))
        return gvec_from_accumulator(type, gvec_identity_for(reducer, type));
    if (reducer != GVEC_REDUCER_AND)
        return 0;
    return gvec_type_is_signed(type) ? UINT64_MAX : gvec_type_greatest(type);
}

static void lower_scan(gvec_lowering *lowering, void *details)
{
    const scanning *scan = details;
    const gvec_value values =
        gvec_accumulated(lowering, &scan->combine, gvec_values_for(lowering, VALUES, OUT));
    gvec_node *combine =
        gvec_operator_node(lowering, scan->combine.formula, values.type, values.type);

    if (gvec_is_empty(values.shape))
        return;
    gvec_grow(lowering, lowering->scope.links[OUT], values);

    const gvec_value out = gvec_argument(lowering, OUT);

    gvec_schedule_fold(
        lowering->scheduler,
        (gvec_fold){.kind = GVEC_PASS_SCAN,
                    .items = gvec_columns(values.shape),
                    .capacity = gvec_columns(values.shape),
                    .empty = scan->exclusive
                                 ? identity_of(scan->combine.reducer, gvec_part_type(values.type))
                                 : 0,
                    .exclusive = scan->exclusive,
                    .value = values.node,
                    .combine = combine,
                    .convert_value = gvec_conversion(lowering, values.type, out.type),
                    .values_out = out.node});
}

static gpuvec_status check_arguments(gpuvec_context *ctx, const gpuvec_vector *values,
                                     gpuvec_scan_kind kind, const gpuvec_vector *out)
{
    gpuvec_status status = gpuvec_private_enter(ctx);

    if (status == GPUVEC_OK)
        status = gpuvec_private_check(ctx, values, "values", GPUVEC_ACCESS_READ);
    if (status == GPUVEC_OK)
        status = gpuvec_private_check(ctx, out, "out", GPUVEC_ACCESS_WRITE);
    if (status != GPUVEC_OK)
        return status;
    if (kind != GPUVEC_SCAN_INCLUSIVE && kind != GPUVEC_SCAN_EXCLUSIVE)
        return gpuvec_private_fail(ctx, GPUVEC_ERROR_ARGUMENT,
                                   "kind is %d, which is neither inclusive nor exclusive",
                                   (int)kind);
    if (out->length != values->length && !gvec_vector_can_grow(out))
        return gpuvec_private_fail(ctx, GPUVEC_ERROR_LENGTH,
                                   "out has length %zu, but values has length %zu", out->length,
                                   values->length);
    return gvec_check_storable(ctx, values->length);
}

gpuvec_status gpuvec_scan(const gpuvec_vector *values, const char *op, gpuvec_scan_kind kind,
                          gpuvec_vector *out)
{
    static const gvec_name names[] = {{.text = "values"}, {.text = "out"}};

    if (!values)
        return gvec_fail_null(gpuvec_vector_context(out), "values");

    gpuvec_context *ctx = values->ctx;
    scanning scan = {.exclusive = kind == GPUVEC_SCAN_EXCLUSIVE};
    gpuvec_status status = check_arguments(ctx, values, kind, out);

    if (status == GPUVEC_OK)
        status = gvec_parse_combining(ctx, op, GPUVEC_ERROR_ARGUMENT, &scan.combine);
    if (status == GPUVEC_OK && scan.exclusive && !has_identity(scan.combine.reducer))
        status = gpuvec_private_fail(ctx, GPUVEC_ERROR_ARGUMENT,
                                     "op is \"%.64s\", but an exclusive scan starts from an "
                                     "identity, and so takes sum, prod, min, max, and, or or xor",
                                     op);
    if (status == GPUVEC_OK)
        status =
            gvec_check_associative(ctx, op, values->type, &scan.combine.formula->associative_types);
    if (status != GPUVEC_OK)
        return status;

    const gpuvec_arg args[] = {GPUVEC_ARG(values), GPUVEC_ARG(out)};

    return gvec_run_request(
        ctx, &(gvec_request){scan.combine.formula, names, args, ARGUMENTS,
                             gvec_variant_of(&scan.combine, GVEC_VARIANT_SCAN, scan.exclusive),
                             lower_scan, &scan, GVEC_RUN_ALONE});
}
