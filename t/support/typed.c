/* SPDX-License-Identifier: MIT */
/* Makes and checks vectors on a CPU context of its own, so that a test compiles nothing for it. */
#include "typed.h"

#include <stdlib.h>

/* The elements, converted to the type, for the caller to free. */
static void *elements_of(gpuvec_type type, const gpuvec_vector *source)
{
    gpuvec_context *cpu = tap_cpu_context(1);
    const size_t length = gpuvec_vector_length(source);
    void *elements = tap_allocate(length + 1, gpuvec_type_size(type));
    gpuvec_vector *target = NULL;

    CHECK_OK(cpu, gpuvec_vector_wrap(cpu, type, elements, length, &target));
    CHECK_OK(cpu, gpuvec_vector_copy(target, source));
    gpuvec_vector_free(target);
    gpuvec_context_free(cpu);
    return elements;
}

static gpuvec_vector *lazy_of(const char *expression)
{
    gpuvec_context *cpu = tap_cpu_context(1);
    gpuvec_vector *lazy = NULL;

    CHECK_OK(cpu, GPUVEC_LAZY(cpu, &lazy, expression));
    gpuvec_context_free(cpu);
    return tap_keep(lazy);
}

gpuvec_vector *typed_vector(gpuvec_context *ctx, gpuvec_type type, const char *expression)
{
    const gpuvec_vector *lazy = lazy_of(expression);
    void *elements = elements_of(type, lazy);
    gpuvec_vector *vector = tap_vector(ctx, type, gpuvec_vector_length(lazy), elements);

    free(elements);
    return vector;
}

bool typed_check(const char *file, int line, const gpuvec_vector *vector, const char *expression)
{
    const gpuvec_vector *lazy = lazy_of(expression);
    const size_t length = gpuvec_vector_length(lazy);
    bool agree =
        tap_check_int(file, line, "length", (int64_t)gpuvec_vector_length(vector), (int64_t)length);
    double *got = elements_of(GPUVEC_C128, vector), *want = elements_of(GPUVEC_C128, lazy);

    for (size_t i = 0; agree && i < 2 * length; i++)
        agree = tap_check_real(file, line, expression, got[i], want[i], 0);
    free(got);
    free(want);
    return agree;
}
