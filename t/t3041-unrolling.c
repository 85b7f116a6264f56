/* SPDX-License-Identifier: MIT */
/*
 * Generated code unrolls less as a formula grows. Each kind of pass is padded with divisions until
 * it takes each form, on a space that has whole tiles and ragged ones, and must give the CPU's
 * bits.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gpuvec/cpu/cpu-backend.h"
#include "gpuvec/jit/source.h"
#include "gpuvec/runtime/context.h"
#include "tap.h"

enum {
    LENGTH = 9 * 1100
};

static const struct form {
    int divisions;
    const char *in_source;
} forms[] = {{0, "unrolled = GVEC_UP_TO(unrolling::all_tiles)"},
             {7, "unrolled = GVEC_UP_TO(unrolling::whole_tiles)"},
             {13, "unrolled = GVEC_UP_TO(unrolling::none)"}};

/* A gather keeps a pass out of the frames that t3042 tests. */
#define IN_TILES " * x[k[0]]"

/* Sums of whole numbers are for the passes whose order differs between back ends. */
static const char *const statements[] = {
    "y = v * k + iota(len(y))",
    "y[0] = sum(v); y[1] = argmin(v)",
    "matrix(y, 1100) = matrix(v, 1100) - x[:1100]",
    "matrix(y, 550)[1:] = matrix(v, 550)[1:] - roll(matrix(x, 550), 7, axis=1)[:-1]" IN_TILES,
    "y = roll(array(v, 3, 6, 550), 1, axis=1) + roll(array(x, 3, 6, 550), -300, axis=2)" IN_TILES,
    "y[:1650] = sum(roll(array(v, 3, 6, 550), 2, axis=2), axis=1)",
    "let M = matrix(v, 3); y = M - sum(M, axis=1)[:, newaxis]" IN_TILES,
    "let M = matrix(v, 1100); y = M - max(M, axis=1)[:, newaxis]" IN_TILES,
    "y[:9] = rowsum(matrix(v, 1100))",
    "y[:825] = rowsum(matrix(v, 12))",
    "y[:1100] = colsum(matrix(v, 1100))",
    "y[:12] = colsum(matrix(v, 12))",
    "y[k] += floor(1000 * v * x[k])",
    "y[:3] = segsum(floor(1000 * v), offsets)",
};

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Leaves y in result, which may be NULL. k[poisoned] is out of range, if there is such an element.
 */
static gpuvec_status run(gpuvec_context *ctx, const struct form *form, const char *statement,
                         size_t poisoned, double *result)
{
    static double inputs[LENGTH];
    static int16_t indices[LENGTH];
    const int32_t bounds[] = {3, 2500, 2500, LENGTH - 1};
    gpuvec_vector *x = NULL, *y = NULL, *k = NULL, *offsets = NULL;
    uint64_t seed = 1;
    char text[256];

    for (size_t i = 0; i < LENGTH; i++) {
        inputs[i] = (double)(tap_random(&seed) % 100000) / 7e4;
        indices[i] = (int16_t)(i == poisoned ? LENGTH + 7 : tap_random(&seed) % LENGTH);
    }
    CHECK_OK(ctx, gpuvec_vector_new(ctx, GPUVEC_F64, LENGTH, &x));
    CHECK_OK(ctx, gpuvec_vector_new(ctx, GPUVEC_F64, LENGTH, &y));
    CHECK_OK(ctx, gpuvec_vector_new(ctx, GPUVEC_I16, LENGTH, &k));
    CHECK_OK(ctx, gpuvec_vector_new(ctx, GPUVEC_I32, COUNT(bounds), &offsets));
    CHECK_OK(ctx, gpuvec_vector_write(x, 0, LENGTH, inputs));
    CHECK_OK(ctx, gpuvec_vector_write(k, 0, LENGTH, indices));
    CHECK_OK(ctx, gpuvec_vector_write(offsets, 0, COUNT(bounds), bounds));

    int length = snprintf(text, sizeof text, "let v = x * d");

    for (int i = 0; i < form->divisions; i++)
        length += snprintf(text + length, sizeof text - (size_t)length, " / d");
    snprintf(text + length, sizeof text - (size_t)length, "; %s", statement);

    gpuvec_arg args[5] = {GPUVEC_ARG(x), GPUVEC_ARG(y), GPUVEC_AS("d", 1.01)};
    size_t count = 3;

    if (strchr(statement, 'k'))
        args[count++] = GPUVEC_ARG(k);
    if (strstr(statement, "offsets"))
        args[count++] = GPUVEC_ARG(offsets);

    gpuvec_status status = gpuvec_eval(ctx, text, args, count);

    if (status == GPUVEC_OK)
        status = result ? gpuvec_vector_read(y, 0, LENGTH, result) : gpuvec_context_sync(ctx);
    gpuvec_vector_free(x);
    gpuvec_vector_free(y);
    gpuvec_vector_free(k);
    gpuvec_vector_free(offsets);
    return status;
}

static const char *wanted;
static bool found;

static gpuvec_status look_at_source(gpuvec_context *ctx, const gvec_pass *pass, void *module)
{
    char *source = gvec_kernel_source(pass);

    found |= source && strstr(source, wanted);
    free(source);
    return gvec_cpu_backend.executors[pass->kind].run(ctx, pass, module);
}

static bool source_has(gpuvec_context *ctx, const struct form *form, const char *statement,
                       const char *words)
{
    static gvec_backend backend;

    backend = gvec_cpu_backend;
    for (size_t kind = 0; kind < GVEC_PASS_KINDS; kind++)
        backend.executors[kind].run = look_at_source;
    ctx->backend = &backend;
    wanted = words;
    found = false;
    CHECK_OK(ctx, run(ctx, form, statement, LENGTH, NULL));
    return found;
}

static void padding_reaches_each_form(gpuvec_context *ctx)
{
    for (size_t f = 0; f < COUNT(forms); f++)
        for (size_t s = 0; s < COUNT(statements); s++)
            if (!source_has(ctx, &forms[f], statements[s], forms[f].in_source))
                tap_fail(__FILE__, __LINE__, "no %s in %s", forms[f].in_source, statements[s]);
}

static void source_holds_only_what_is_used(gpuvec_context *ctx)
{
    static const struct {
        const char *statement;
        const char *words;
    } parts[] = {{"y[k] *= v", "atomicCAS"},
                 {"y[0] = sum(v)", "struct accumulator"},
                 {"y[:3] = segsum(v, offsets)", "class span_folder"},
                 {"y = sin(v)", "SIN_f64"}};

    for (size_t i = 0; i < COUNT(parts); i++) {
        CHECK(source_has(ctx, &forms[0], parts[i].statement, parts[i].words));
        CHECK(!source_has(ctx, &forms[0], "y = 2 * v + y", parts[i].words));
    }
}

static void each_form_gives_the_same_bits(gpuvec_context *ctx)
{
    static double got[LENGTH], want[LENGTH];
    gpuvec_context *cpu = tap_cpu_context(1);

    for (size_t f = 0; cpu && f < COUNT(forms); f++) {
        for (size_t s = 0; s < COUNT(statements); s++) {
            CHECK_OK(cpu, run(cpu, &forms[f], statements[s], LENGTH, want));
            CHECK_OK(ctx, run(ctx, &forms[f], statements[s], LENGTH, got));
            for (size_t i = 0; i < LENGTH; i++) {
                if (!CHECK_REAL(got[i], want[i])) {
                    tap_note("y[%zu] of %s, with %s", i, statements[s], forms[f].in_source);
                    break;
                }
            }
        }
    }
    gpuvec_context_free(cpu);
}

/* The outer index is then -1, but only because the inner one was bad. */
static void each_form_reports_the_first_bad_index(gpuvec_context *ctx)
{
    static const size_t places[] = {1500, LENGTH - 1};

    for (size_t f = 0; f < COUNT(forms); f++)
        for (size_t p = 0; p < COUNT(places); p++)
            CHECK_FAILS(
                ctx, run(ctx, &forms[f], "y = v * x[i64(x[k] > 1) - (k > 9900)]", places[p], NULL),
                GPUVEC_ERROR_INDEX, "9907");
}

int main(void)
{
    static const tap_case cases[] = {
        {"longer formulas are unrolled less", padding_reaches_each_form, TAP_CPU},
        {"a kernel's source holds only the parts that it uses", source_holds_only_what_is_used,
         TAP_CPU},
        {"unrolled or not, each kind of pass gives the CPU's bits", each_form_gives_the_same_bits,
         TAP_GPU},
        {"unrolled or not, a thread reports its first bad index",
         each_form_reports_the_first_bad_index, TAP_EVERYWHERE},
    };

    return TAP_RUN(cases);
}
