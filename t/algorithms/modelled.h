/* SPDX-License-Identifier: MIT */
/*
 * Formulas on long vectors, held against the naive evaluator:
 *
 *     scenario *scene = modelled("y = sort(x)", "x: i32; y: %s", name);
 *
 *     modelled_fill(scene, "x", items_to_order(GPUVEC_I32, n, KEYS_ANY, &seed));
 *     CHECK_MODELLED(ctx, scene);
 */
#ifndef MODELLED_H
#define MODELLED_H

#include "answers.h"
#include "items.h"

/* The operands are in the notation of answers.h. */
scenario *modelled(const char *formula, const char *operands, ...)
    __attribute__((format(printf, 2, 3)));
/* The vector takes over the list's type and memory. */
void modelled_fill(scenario *scene, const char *name, items list);
/* The naive evaluator's result, which the caller frees. It frees the scenario. */
items modelled_result(scenario *scene, const char *name);

/* The formula must be valid and have one right outcome. It frees the scenario. */
#define CHECK_MODELLED(ctx, scene) check_modelled(__FILE__, __LINE__, ctx, scene)
bool check_modelled(const char *file, int line, gpuvec_context *ctx, scenario *scene);

#endif
