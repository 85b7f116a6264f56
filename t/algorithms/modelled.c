/* SPDX-License-Identifier: MIT */
/* Puts lists of items into scenarios, and has those judged. */
#include "modelled.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "judge.h"

enum {
    BUDGET = 100 * 1000 * 1000
};

scenario *modelled(const char *formula, const char *operands, ...)
{
    char declarations[512];
    va_list args;

    va_start(args, operands);
    vsnprintf(declarations, sizeof declarations, operands, args);
    va_end(args);
    return scenario_declare(declarations, formula);
}

void modelled_fill(scenario *scene, const char *name, items list)
{
    operand *vector = scenario_operand(scene, name);

    free(vector->data);
    vector->type = list.type;
    vector->length = list.length;
    vector->data = list.data;
}

static bool is_exact(const char *file, int line, const scenario *scene, naive_verdict verdict)
{
    return (!verdict.refusal && verdict.certainty == NAIVE_EXACT) ||
           tap_fail(file, line, "%s\nhas no one right outcome: %s", scene->text, verdict.cause);
}

items modelled_result(scenario *scene, const char *name)
{
    is_exact(__FILE__, __LINE__, scene, naive_evaluate(scene, BUDGET));

    operand *vector = scenario_operand(scene, name);
    const items result = {vector->type, vector->length, vector->data};

    vector->data = NULL;
    scenario_free(scene);
    return result;
}

bool check_modelled(const char *file, int line, gpuvec_context *ctx, scenario *scene)
{
    const judgement found = judge_scenario(scene, ctx, ctx, BUDGET);
    const bool right = is_exact(file, line, scene, found.expected) &&
                       (!found.mismatch[0] || tap_fail(file, line, "%s", found.mismatch));

    if (!right)
        scenario_print(scene);
    scenario_free(scene);
    return right;
}
