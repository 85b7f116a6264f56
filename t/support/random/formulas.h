/* SPDX-License-Identifier: MIT */
/*
 * Seeded random formulas with their operands. To plan or run one:
 *
 *     random_formula *made = random_formula_new(seed, RANDOM_TILES);
 *     scenario_binding bound;
 *
 *     if (scenario_bind(made->scene, ctx, &bound) == GPUVEC_OK)
 *         status = gpuvec_eval(ctx, made->scene->text, bound.args, bound.count);
 *     scenario_unbind(&bound);
 *     random_formula_free(made);
 *
 * About one in twenty holds a mistake or a bad index on purpose.
 */
#ifndef RANDOM_FORMULAS_H
#define RANDOM_FORMULAS_H

#include "scenario.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum random_size {
    RANDOM_TINY,            /* lengths up to 20 */
    RANDOM_TILES,           /* lengths around 512, 1024, 2048 and 4096 */
    RANDOM_LARGE,           /* up to 140,000 */
    RANDOM_HUGE,            /* past 2^20, where a reduction's chunks grow */
    RANDOM_MANY_STATEMENTS, /* up to 120 */
    RANDOM_MANY_TERMS       /* hundreds in one statement */
} random_size;

enum {
    RANDOM_MOST_CONSTRUCTS = 384
};

typedef struct random_formula {
    scenario *scene;
    size_t construct_count;
    const char *constructs[RANDOM_MOST_CONSTRUCTS]; /* the names of what it uses */
    bool variable[SCENARIO_MOST_OPERANDS];          /* it is valid with any contents of these */
    uint64_t state;
    int flavour;
} random_formula;

random_formula *random_formula_new(uint64_t seed, random_size size);
/* Keeps the text, and changes contents, numbers, overlaps and now and then a length or a type. */
void random_formula_vary(random_formula *formula);
void random_formula_free(random_formula *formula);

#ifdef __cplusplus
}
#endif

#endif
