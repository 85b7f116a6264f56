/* SPDX-License-Identifier: MIT */
/*
 * Compares (x op y) op z with x op (y op z) for a few values, in a CPU context of its own.
 *
 * Many honest reducers are associative only on the values that they are meant for: a saturating sum
 * on those that are not negative, max(a + b - 1, 0) on fractions. So the values are small and
 * positive, and a float reducer is refused only if it fails on whole numbers and on fractions
 * alike.
 */
#include "associative.h"

#include "gpuvec/program/reducers.h"
#include "gpuvec/runtime/types.h"

#include <stdio.h>

enum {
    SAMPLES = 5,
    TRIPLES = SAMPLES * SAMPLES * SAMPLES,
    PAIRED = 2 * TRIPLES
};

/* A product of three fits every type. */
static const double whole_numbers[SAMPLES] = {1, 2, 3, 4, 5};
static const double fractions[SAMPLES] = {0.125, 0.25, 0.5, 0.625, 0.875};
static const double truths[SAMPLES] = {0, 1, 0, 1, 1};

/* Far above the rounding of a few f32 operations. */
static const double tolerance = 1e-4;

/* Values are held as accumulators, which keep every bit of the type. */
typedef struct trial {
    const char *op;
    gvec_kind kind;
    gpuvec_vector *keys, *operands, *results; /* each run of keys is a pair of operands */
    gvec_word paired[PAIRED];
    gvec_word x[TRIPLES], y[TRIPLES], z[TRIPLES];
    gvec_word left[TRIPLES], right[TRIPLES];
    size_t failed; /* a triple on which the two sides differ, or TRIPLES */
} trial;

static gpuvec_type accumulator_type(const trial *t)
{
    return (gpuvec_type)gvec_type_of_kind(t->kind);
}

/* out = a op b. out may be either operand. */
static gpuvec_status apply(trial *t, const gvec_word *a, const gvec_word *b, gvec_word *out)
{
    for (size_t i = 0; i < TRIPLES; i++) {
        t->paired[2 * i] = a[i];
        t->paired[2 * i + 1] = b[i];
    }

    gpuvec_status status = gpuvec_private_unpack(t->operands, accumulator_type(t), t->paired);

    if (status == GPUVEC_OK)
        status =
            gpuvec_reduce_by_key(t->keys, t->operands, NULL, t->op, NULL, t->results, NULL, NULL);
    return status == GPUVEC_OK ? gpuvec_vector_read(t->results, 0, TRIPLES, out) : status;
}

static gvec_word word_of(const trial *t, double sample)
{
    return t->kind == GVEC_KIND_f64 ? gvec_word_f64(sample) : (gvec_word)sample;
}

/* An infinity or a NaN says only that the values lie outside the reducer's domain. */
static bool differ(const trial *t, gvec_word left, gvec_word right)
{
    const double l = gvec_as_f64(left), r = gvec_as_f64(right);

    if (t->kind != GVEC_KIND_f64)
        return left != right;
    return isfinite(l) && isfinite(r) && fabs(l - r) > tolerance * fmax(1, fmax(fabs(l), fabs(r)));
}

static gpuvec_status try_samples(trial *t, const double *samples)
{
    for (size_t i = 0; i < TRIPLES; i++) {
        t->x[i] = word_of(t, samples[i / SAMPLES / SAMPLES]);
        t->y[i] = word_of(t, samples[i / SAMPLES % SAMPLES]);
        t->z[i] = word_of(t, samples[i % SAMPLES]);
    }

    gpuvec_status status = apply(t, t->x, t->y, t->left);

    if (status == GPUVEC_OK)
        status = apply(t, t->left, t->z, t->left);
    if (status == GPUVEC_OK)
        status = apply(t, t->y, t->z, t->right);
    if (status == GPUVEC_OK)
        status = apply(t, t->x, t->right, t->right);
    for (t->failed = 0; status == GPUVEC_OK && t->failed < TRIPLES; t->failed++)
        if (differ(t, t->left[t->failed], t->right[t->failed]))
            break;
    return status;
}

static gpuvec_status try_type(trial *t, gpuvec_type type)
{
    if (gvec_type_is_float(type)) {
        const gpuvec_status status = try_samples(t, fractions);

        if (status != GPUVEC_OK || t->failed == TRIPLES)
            return status;
    }
    return try_samples(t, type == GPUVEC_BOOL ? truths : whole_numbers);
}

static gpuvec_status run_trial(gpuvec_context *cpu, trial *t, gpuvec_type type)
{
    gpuvec_status status = gpuvec_vector_new(cpu, GPUVEC_U64, PAIRED, &t->keys);

    for (size_t i = 0; i < PAIRED; i++)
        t->paired[i] = i / 2;
    if (status == GPUVEC_OK)
        status = gpuvec_vector_write(t->keys, 0, PAIRED, t->paired);
    if (status == GPUVEC_OK)
        status = gpuvec_vector_new(cpu, type, PAIRED, &t->operands);
    if (status == GPUVEC_OK)
        status = gpuvec_vector_new(cpu, accumulator_type(t), TRIPLES, &t->results);
    if (status == GPUVEC_OK)
        status = try_type(t, type);
    gpuvec_vector_free(t->keys);
    gpuvec_vector_free(t->operands);
    gpuvec_vector_free(t->results);
    return status;
}

/* It is not strict, or its reductions would ask for a trial in turn. */
static gpuvec_status open_cpu(gpuvec_context **cpu)
{
    gpuvec_options *options = NULL;
    gpuvec_status status = gpuvec_options_new(&options);

    if (status == GPUVEC_OK)
        status = gpuvec_options_set_backend(options, GPUVEC_BACKEND_CPU);
    if (status == GPUVEC_OK)
        status = gpuvec_options_set_threads(options, 1);
    if (status == GPUVEC_OK)
        status = gpuvec_options_set_strict(options, false);
    if (status == GPUVEC_OK)
        status = gpuvec_context_new(options, cpu);
    gpuvec_options_free(options);
    return status;
}

typedef struct number {
    char text[24];
} number;

static number spell(const trial *t, const gvec_word *values)
{
    const gvec_word value = values[t->failed];
    number spelt;

    if (t->kind == GVEC_KIND_f64)
        snprintf(spelt.text, sizeof spelt.text, "%g", gvec_as_f64(value));
    else if (t->kind == GVEC_KIND_u64)
        snprintf(spelt.text, sizeof spelt.text, "%llu", (unsigned long long)value);
    else
        snprintf(spelt.text, sizeof spelt.text, "%lld", (long long)value);
    return spelt;
}

static gpuvec_status refuse(gpuvec_context *ctx, const trial *t, gpuvec_type type)
{
    const number x = spell(t, t->x), y = spell(t, t->y), z = spell(t, t->z);
    const number left = spell(t, t->left), right = spell(t, t->right);

    return gpuvec_private_fail(
        ctx, GPUVEC_ERROR_FORMULA,
        "the reducer '%.80s' is not associative on %s: (%s op %s) op %s is %s, but "
        "%s op (%s op %s) is %s; a parallel reduction may group its operands either way",
        t->op, gpuvec_type_name(type), x.text, y.text, z.text, left.text, x.text, y.text, z.text,
        right.text);
}

gpuvec_status gvec_check_associative(gpuvec_context *ctx, const char *op, gpuvec_type type,
                                     uint32_t *passed)
{
    if (!gpuvec_private_strict(ctx) || *passed >> type & 1 || gvec_type_is_complex(type) ||
        gvec_reducer_named(op) != GVEC_REDUCER_COUNT)
        return GPUVEC_OK;

    trial t = {.op = op, .kind = gvec_accumulator_kind(type)};
    gpuvec_context *cpu = NULL;
    gpuvec_status status = open_cpu(&cpu);

    if (status == GPUVEC_OK)
        status = run_trial(cpu, &t, gvec_computed_type(type));
    if (status == GPUVEC_ERROR_FORMULA || status == GPUVEC_ERROR_LIMIT)
        status = GPUVEC_OK;
    else if (status != GPUVEC_OK)
        gpuvec_private_fail(ctx, status, "%s", gpuvec_context_error(cpu));
    else if (t.failed < TRIPLES)
        status = refuse(ctx, &t, type);
    else
        *passed |= 1U << type;
    gpuvec_context_free(cpu);
    return status;
}
