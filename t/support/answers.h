/* SPDX-License-Identifier: MIT */
/*
 * Tables of small formulas with known answers. Each row is held against the library and against the
 * naive evaluator, which keeps that honest too. Operands are declared so, with ";" between them:
 *
 *     x: f32 1 2 3            a vector; with no numbers, an empty one
 *     k: number i32 5         likewise "result"
 *     v: view x 1 2 1         first, length, stride; likewise "wrap", with a stride of 1
 *     z: lazy x + k
 */
#ifndef ANSWERS_H
#define ANSWERS_H

#include "scenario.h"

typedef struct answer {
    const char *operands;
    const char *formula;
    const char *changes; /* such as "y: 2 4 6; r: 12". All else must stay as it was. */
} answer;

/* Refused at once, with nothing written. */
typedef struct mistake {
    const char *operands;
    const char *formula;
    gpuvec_status status;
    const char *words; /* that the message must hold */
} mistake;

scenario *scenario_declare(const char *operands, const char *formula);
/* The test program ends if there is none of that name. */
operand *scenario_operand(scenario *scene, const char *name);

/* fault is NULL, or words of the bad index's message that every row must give. */
void check_answers(gpuvec_context *ctx, const answer *rows, size_t count, const char *fault);
void check_mistakes(gpuvec_context *ctx, const mistake *rows, size_t count);

#define CHECK_ANSWERS(ctx, rows) check_answers(ctx, rows, sizeof(rows) / sizeof((rows)[0]), NULL)
#define CHECK_FAULTS(ctx, rows, words)                                                             \
    check_answers(ctx, rows, sizeof(rows) / sizeof((rows)[0]), words)
#define CHECK_MISTAKES(ctx, rows) check_mistakes(ctx, rows, sizeof(rows) / sizeof((rows)[0]))

#endif
