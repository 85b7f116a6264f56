/* SPDX-License-Identifier: MIT */
/* Compares statuses, then every element that a scenario owns, the guards around its views too. */
#include "judge.h"

#include <string.h>

#include "naive/scalar.h"
#include "tap.h"

outcome outcome_of(const scenario *scene, gpuvec_context *ctx)
{
    outcome got = {.after = scenario_copy(scene)};
    scenario_binding binding;

    got.status = scenario_bind(got.after, ctx, &binding);
    if (got.status == GPUVEC_OK)
        got.status = gpuvec_eval(ctx, scene->text, binding.args, binding.count);
    got.call_succeeded = got.status == GPUVEC_OK;
    if (got.call_succeeded)
        got.status = gpuvec_context_sync(ctx);
    if (got.status != GPUVEC_OK)
        snprintf(got.message, sizeof got.message, "%s", gpuvec_context_error(ctx));
    CHECK_OK(ctx, scenario_read_back(got.after, &binding));
    scenario_unbind(&binding);
    return got;
}

static bool operands_differ(const operand *got, const operand *want, char *difference)
{
    if (got->length != want->length) {
        snprintf(difference, DIFFERENCE_BYTES, "%s has length %zu, not %zu", got->name, got->length,
                 want->length);
        return true;
    }
    if (memcmp(got->data, want->data, got->length * scalar_size(got->type)) == 0)
        return false;
    for (size_t k = 0; k < got->length; k++) {
        const scalar a = scalar_load(got->type, got->data, k);
        const scalar b = scalar_load(got->type, want->data, k);

        if (!scalar_same(a, b, got->type)) {
            snprintf(difference, DIFFERENCE_BYTES, "%s[%zu] is %s, not %s", got->name, k,
                     scalar_print(a, got->type).text, scalar_print(b, got->type).text);
            return true;
        }
    }
    return false;
}

bool scenarios_differ(const scenario *got, const scenario *want, char difference[DIFFERENCE_BYTES])
{
    for (size_t i = 0; i < want->count; i++)
        if (want->operands[i].data &&
            operands_differ(&got->operands[i], &want->operands[i], difference))
            return true;
    return false;
}

static void object(judgement *out, const char *charge, const char *detail)
{
    if (!out->mismatch[0])
        snprintf(out->mismatch, sizeof out->mismatch, "%s: %s", charge, detail);
}

static void compare(const outcome *got, const scenario *want, const char *charge, judgement *out)
{
    char difference[DIFFERENCE_BYTES];

    if (scenarios_differ(got->after, want, difference))
        object(out, charge, difference);
}

static void check_status(const outcome *got, judgement *out)
{
    const naive_verdict *expected = &out->expected;

    if (expected->refusal != GPUVEC_OK) {
        if (got->call_succeeded)
            object(out, "a mistake was accepted", expected->cause);
    } else if (got->status == GPUVEC_OK) {
        if (expected->must_fault)
            object(out, "a bad index went unreported", "the call and the wait succeeded");
    } else if (got->status != GPUVEC_ERROR_INDEX || !expected->may_fault) {
        object(out, "a valid formula failed", got->message);
    }
}

static void ask_witness(const scenario *scene, const outcome *got, gpuvec_context *witness,
                        judgement *out)
{
    const outcome second = outcome_of(scene, witness);

    if (second.status != got->status)
        object(out, "only one of two contexts failed", got->status ? got->message : second.message);
    compare(got, second.after, "against the second context", out);
    scenario_free(second.after);
}

/* A call that fails writes no result. */
static void restore_results(scenario *scene, const scenario *before)
{
    for (size_t i = 0; i < scene->count; i++)
        if (scene->operands[i].kind == OPERAND_RESULT)
            memcpy(scene->operands[i].data, before->operands[i].data,
                   scalar_size(scene->operands[i].type));
}

static void plan_only(scenario *scene, gpuvec_context *ctx)
{
    scenario_binding binding;
    const char *report;

    if (scenario_bind(scene, ctx, &binding) == GPUVEC_OK)
        gpuvec_explain(ctx, scene->text, binding.args, binding.count, &report);
    scenario_unbind(&binding);
}

judgement judge_scenario(const scenario *scene, gpuvec_context *ctx, gpuvec_context *witness,
                         size_t budget)
{
    scenario *want = scenario_copy(scene);
    judgement out = {.expected = naive_evaluate(want, budget)};

    if (out.expected.certainty == NAIVE_TOO_LARGE) {
        plan_only(want, ctx);
        scenario_free(want);
        return out;
    }

    const outcome got = outcome_of(scene, ctx);

    check_status(&got, &out);
    if (!got.call_succeeded)
        restore_results(want, scene);
    if (out.expected.refusal != GPUVEC_OK)
        compare(&got, scene, "a refused call wrote", &out);
    else if (out.expected.certainty == NAIVE_EXACT)
        compare(&got, want, "against the naive evaluator", &out);
    else if (out.expected.certainty == NAIVE_REPEATABLE)
        ask_witness(scene, &got, witness, &out);
    scenario_free(got.after);
    scenario_free(want);
    return out;
}
