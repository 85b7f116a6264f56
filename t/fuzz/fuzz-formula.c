/* SPDX-License-Identifier: MIT */
/* Fuzzes the formula compiler, which must refuse and compute what the naive evaluator does. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "answers.h"
#include "judge.h"

enum {
    BUDGET = 100000
};

static const char operands[] =
    "x: f32 1.5 -2 0 4 nan 0.1; y: f32 6 5 4 3 2 1; d: f64 0.1 -0 1e300 -inf 3 7;"
    "b: bool 1 0 0 2 1 0; c: i8 -128 127 0 1 -1 5; h: u16 65535 0 1 2 300 7;"
    "i: i32 5 0 3 1 4 2; j: i64 -1 2 2 6 0 9223372036854775807; u: u32 4294967295 1 31 32 0 3;"
    "q: u64 18446744073709551615 1 2 64 0 5; o: u8 0 2 2 6; s: f64 2; t: i32 1 2 0; e: f32; g: i64;"
    "A: f64 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18;"
    "v: view A 1 6 1; w: view A 0 6 3; p: wrap A 3 6 1;"
    "k: number i32 2; m: number i64 -3; n: number u64 6; a: number f64 0.5;"
    "r: result f64 1.25; l: result i32 3; z: lazy x * a + y; f: lazy concat(A[i][1:], sum(t))";

/* The naive evaluator has neither 16-bit floats nor complex numbers. */
static bool is_beyond_the_model(const char *text)
{
    static const char *const names[] = {"f16",  "c64",  "c128", "complex", "real",
                                        "imag", "conj", "arg",  "vdot"};

    for (size_t i = 0; i < sizeof names / sizeof names[0]; i++)
        for (const char *at = text; (at = strstr(at, names[i])); at++)
            if (!isalnum((unsigned char)at[strlen(names[i])]))
                return true;
    return false;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static gpuvec_context *ctx;
    static scenario *scene;

    if (!ctx) {
        if (gpuvec_context_new(NULL, &ctx) != GPUVEC_OK)
            abort();
        scene = scenario_declare(operands, "");
    }
    free(scene->text);
    scene->text = strndup((const char *)data, size);
    if (is_beyond_the_model(scene->text))
        return 0;

    const judgement found = judge_scenario(scene, ctx, ctx, BUDGET);

    if (found.mismatch[0]) {
        fprintf(stderr, "MISMATCH: %s\nIN: %s\n", found.mismatch, scene->text);
        abort();
    }
    return 0;
}
