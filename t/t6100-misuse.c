/* SPDX-License-Identifier: MIT */
/* Misuse gets a status, and a message that names the argument. */
#include "tap.h"

#define REFUSED(ctx, call, words) CHECK_FAILS(ctx, call, GPUVEC_ERROR_ARGUMENT, words)
#define TOO_LONG(ctx, call, words) CHECK_FAILS(ctx, call, GPUVEC_ERROR_LENGTH, words)
#define OVERFLOWS(ctx, call) CHECK_FAILS(ctx, call, GPUVEC_ERROR_LIMIT, "")

static gpuvec_vector *lazy_copy(gpuvec_context *ctx, const gpuvec_vector *x)
{
    gpuvec_vector *lazy;

    CHECK_OK(ctx, GPUVEC_LAZY(ctx, &lazy, "x", x));
    return tap_keep(lazy);
}

static void null_handles(gpuvec_context *ctx)
{
    gpuvec_vector *x = tap_vector(ctx, GPUVEC_F32, 4, NULL);
    gpuvec_vector *made = x;
    const char *report;
    float host[4] = {0};
    void *data;

    REFUSED(NULL, gpuvec_context_sync(NULL), "ctx");
    REFUSED(NULL, gpuvec_context_reserve(NULL, 1), "ctx");
    REFUSED(NULL, gpuvec_context_trim(NULL), "ctx");
    REFUSED(NULL, gpuvec_context_warm_up(NULL), "ctx");
    REFUSED(NULL, gpuvec_vector_new(NULL, GPUVEC_F32, 1, &made), "ctx");
    CHECK(made == NULL);
    REFUSED(NULL, gpuvec_vector_wrap(NULL, GPUVEC_F32, host, 1, &made), "ctx");
    REFUSED(NULL, GPUVEC_EVAL(NULL, "x = 1", x), "ctx");
    REFUSED(NULL, GPUVEC_LAZY(NULL, &made, "x", x), "ctx");
    REFUSED(NULL, GPUVEC_EXPLAIN(NULL, &report, "x = 1", x), "ctx");
    REFUSED(NULL, gpuvec_vector_view(NULL, 0, 1, 1, &made), "base");
    REFUSED(NULL, gpuvec_vector_data(NULL, &data), "vector");
    REFUSED(NULL, gpuvec_vector_read(NULL, 0, 1, host), "vector");
    REFUSED(NULL, gpuvec_vector_read_slice(NULL, 0, 1, 1, host), "vector");
    REFUSED(NULL, gpuvec_vector_write(NULL, 0, 1, host), "vector");
    REFUSED(NULL, gpuvec_vector_get(NULL, 0, host), "vector");
    REFUSED(NULL, gpuvec_vector_set(NULL, 0, host), "vector");
    REFUSED(NULL, gpuvec_vector_resize(NULL, 1), "vector");
    REFUSED(NULL, gpuvec_vector_clear(NULL), "vector");
    REFUSED(NULL, gpuvec_vector_swap(NULL, NULL), "NULL");
    REFUSED(NULL, gpuvec_vector_copy(NULL, NULL), "target");
    REFUSED(NULL, gpuvec_reduce(NULL, "sum", GPUVEC_ARG(0), GPUVEC_ARG(x)), "values");
    REFUSED(ctx, gpuvec_reduce_by_key(NULL, x, NULL, "sum", NULL, NULL, NULL, NULL), "keys");
    REFUSED(ctx, gpuvec_vector_swap(x, NULL), "b is NULL");
    REFUSED(ctx, gpuvec_vector_copy(x, NULL), "source");

    gpuvec_vector_free(NULL);
    CHECK(gpuvec_vector_context(NULL) == NULL);
    CHECK_INT(gpuvec_vector_length(NULL), 0);
    CHECK_INT(gpuvec_vector_stride(NULL), 0);
    CHECK(gpuvec_vector_type(NULL) <= GPUVEC_F64);
    CHECK(gpuvec_context_backend(NULL) <= GPUVEC_BACKEND_CUDA);
    CHECK(gpuvec_context_description(NULL) != NULL);
    CHECK_INT(gpuvec_context_device(NULL), -1);
    CHECK(gpuvec_context_stream(NULL) == NULL);
}

static void null_pointers(gpuvec_context *ctx)
{
    gpuvec_vector *x = tap_vector(ctx, GPUVEC_F32, 4, NULL);
    gpuvec_vector *missing = NULL;
    gpuvec_vector *made;
    double *nowhere = NULL;

    REFUSED(ctx, gpuvec_vector_new(ctx, GPUVEC_F32, 1, NULL), "vector");
    REFUSED(ctx, gpuvec_vector_wrap(ctx, GPUVEC_F32, NULL, 0, NULL), "vector");
    REFUSED(ctx, gpuvec_vector_wrap(ctx, GPUVEC_F32, NULL, 1, &made), "data");
    REFUSED(ctx, gpuvec_vector_view(x, 0, 1, 1, NULL), "view");
    REFUSED(ctx, gpuvec_vector_data(x, NULL), "data");
    REFUSED(ctx, gpuvec_vector_read(x, 0, 1, NULL), "NULL");
    REFUSED(ctx, gpuvec_vector_write(x, 0, 1, NULL), "NULL");
    REFUSED(ctx, gpuvec_vector_get(x, 0, NULL), "NULL");
    REFUSED(ctx, gpuvec_vector_set(x, 0, NULL), "NULL");
    REFUSED(ctx, gpuvec_eval(ctx, NULL, NULL, 0), "text");
    REFUSED(ctx, gpuvec_eval(ctx, "x = 1", NULL, 1), "args");
    REFUSED(ctx, GPUVEC_LAZY(ctx, NULL, "x", x), "lazy");
    REFUSED(ctx, GPUVEC_EXPLAIN(ctx, NULL, "x = 1", x), "report");
    REFUSED(ctx, GPUVEC_EVAL(ctx, "missing = 1", missing), "missing is NULL");
    REFUSED(ctx, GPUVEC_EVAL(ctx, "nowhere = 1", nowhere), "nowhere is NULL");
    REFUSED(ctx, GPUVEC_EVAL(ctx, "x = 1", GPUVEC_AS(NULL, x)), "name");
}

/* Each follows a good call with the same text, so that a cached plan is at hand. */
static void bad_arguments_of_a_known_formula(gpuvec_context *ctx)
{
    gpuvec_vector *x = tap_vector(ctx, GPUVEC_F32, 4, NULL);
    gpuvec_options *options = tap_options();
    gpuvec_context *other;
    double total;
    const gpuvec_arg good[] = {GPUVEC_ARG(x), GPUVEC_AS("k", 1), GPUVEC_ARG(&total)};

    CHECK_OK(NULL, gpuvec_context_new(options, &other));

    const struct {
        size_t place;
        gpuvec_arg arg;
        const char *words;
        bool in_the_text; /* a mistake in the formula, whose names these are */
    } rows[] = {
        {0, GPUVEC_AS("x", (gpuvec_vector *)NULL), "x is NULL", false},
        {0, GPUVEC_AS("x", tap_vector(other, GPUVEC_F32, 4, NULL)), "context", false},
        {0, GPUVEC_AS("x", lazy_copy(ctx, x)), "lazy", false},
        {0, GPUVEC_AS(NULL, x), "name", false},
        {0, GPUVEC_AS("", x), "name", true},
        {0, GPUVEC_AS("x y", x), "x y", true},
        {1, GPUVEC_AS("x", 1), "'x'", true},
        {1, {"k", (gpuvec_arg_kind)3, GPUVEC_I32, {.i64 = 1}}, "kind of k", false},
        {1, {"k", GPUVEC_ARG_NUMBER, (gpuvec_type)15, {.i64 = 1}}, "type of k", false},
        {2,
         {"total", GPUVEC_ARG_RESULT, (gpuvec_type)-1, {.result = &total}},
         "type of total",
         false},
        {2, GPUVEC_AS("total", (double *)NULL), "total is NULL", false},
    };

    for (size_t i = 0; i < sizeof rows / sizeof rows[0]; i++) {
        gpuvec_arg args[] = {good[0], good[1], good[2]};

        CHECK_OK(ctx, gpuvec_eval(ctx, "x += k; total = sum(x)", args, 3));
        CHECK_REAL(total, 4.0 * (double)(i + 1));
        args[rows[i].place] = rows[i].arg;
        CHECK_FAILS(ctx, gpuvec_eval(ctx, "x += k; total = sum(x)", args, 3),
                    rows[i].in_the_text ? GPUVEC_ERROR_FORMULA : GPUVEC_ERROR_ARGUMENT,
                    rows[i].words);
    }
    REFUSED(ctx, gpuvec_vector_swap(x, tap_vector(other, GPUVEC_F32, 4, NULL)), "context");
    gpuvec_context_free(other);
    gpuvec_options_free(options);
}

static void the_wrong_kind_of_vector(gpuvec_context *ctx)
{
    gpuvec_vector *x = tap_vector(ctx, GPUVEC_F32, 4, NULL);
    gpuvec_vector *lazy = lazy_copy(ctx, x);
    gpuvec_vector *view;
    gpuvec_vector *made;
    float one = 1;
    void *data;

    CHECK_OK(ctx, gpuvec_vector_view(x, 0, 4, 1, &view));
    tap_keep(view);
    REFUSED(ctx, gpuvec_vector_new(ctx, (gpuvec_type)15, 1, &made), "type");
    REFUSED(ctx, gpuvec_vector_wrap(ctx, (gpuvec_type)15, NULL, 0, &made), "type");
    REFUSED(ctx, gpuvec_vector_data(lazy, &data), "lazy");
    REFUSED(ctx, gpuvec_vector_set(lazy, 0, &one), "lazy");
    REFUSED(ctx, gpuvec_vector_copy(lazy, x), "target");
    REFUSED(ctx, gpuvec_vector_resize(lazy, 1), "vector");
    REFUSED(ctx, gpuvec_vector_resize(view, 1), "own");
    REFUSED(ctx, gpuvec_vector_clear(view), "own");
    REFUSED(ctx, gpuvec_vector_swap(x, view), "own");
    REFUSED(ctx, gpuvec_vector_swap(x, tap_vector(ctx, GPUVEC_I32, 4, NULL)), "b is i32");
    REFUSED(ctx, gpuvec_vector_swap(lazy, x), "a is lazy");
    REFUSED(ctx, GPUVEC_LAZY(ctx, &made, "x + one", x, &one), "one is a pointer");
    CHECK_FAILS(ctx, GPUVEC_LAZY(ctx, &made, "let t = x; t", x), GPUVEC_ERROR_FORMULA,
                "one expression");
    CHECK_FAILS(ctx, GPUVEC_LAZY(ctx, &made, "x = 1", x), GPUVEC_ERROR_FORMULA, "1:3: ");
    CHECK(made == NULL);
    CHECK_OK(ctx, gpuvec_vector_data(x, &data));
    REFUSED(ctx, gpuvec_vector_wrap(ctx, GPUVEC_F32, (char *)data + 1, 1, &made), "align");
}

static void ranges_past_the_end(gpuvec_context *ctx)
{
    gpuvec_vector *x = VECTOR_OF(ctx, GPUVEC_F32, float, 1, 2, 3, 4);
    gpuvec_vector *made;
    float host[8] = {0};

    TOO_LONG(ctx, gpuvec_vector_read(x, 2, 3, host), "4");
    TOO_LONG(ctx, gpuvec_vector_read(x, 5, 0, host), "5");
    TOO_LONG(ctx, gpuvec_vector_read(x, SIZE_MAX, 2, host), "4");
    TOO_LONG(ctx, gpuvec_vector_write(x, 2, SIZE_MAX, host), "4");
    TOO_LONG(ctx, gpuvec_vector_write(x, 1, 4, host), "4");
    CHECK_FAILS(ctx, gpuvec_vector_get(x, 4, host), GPUVEC_ERROR_INDEX, "index 4");
    CHECK_FAILS(ctx, gpuvec_vector_set(x, 4, host), GPUVEC_ERROR_INDEX, "index 4");
    TOO_LONG(ctx, gpuvec_vector_read_slice(x, 0, 3, 2, host), "4");
    TOO_LONG(ctx, gpuvec_vector_read_slice(x, 0, 3, (size_t)1 << 63, host), "4");
    TOO_LONG(ctx, gpuvec_vector_view(x, 1, 2, 3, &made), "4");
    TOO_LONG(ctx, gpuvec_vector_view(x, 1, 3, (size_t)1 << 63, &made), "4");
    CHECK(gpuvec_vector_view(x, 0, 2, 0, &made) != GPUVEC_OK && made == NULL);
    CHECK(gpuvec_vector_read_slice(x, 0, 2, 0, host) != GPUVEC_OK);
    TOO_LONG(ctx, gpuvec_vector_copy(x, tap_vector(ctx, GPUVEC_F32, 3, NULL)), "3");
    TOO_LONG(ctx, gpuvec_vector_copy(x, tap_vector(ctx, GPUVEC_F32, 1, NULL)), "1");
    CHECK_VALUES(x, float, 1, 2, 3, 4);
}

static void sizes_that_overflow(gpuvec_context *ctx)
{
    const size_t huge = (size_t)1 << 61;
    gpuvec_vector *x = VECTOR_OF(ctx, GPUVEC_F64, double, 1, 2);
    gpuvec_vector *y = tap_vector(ctx, GPUVEC_F64, 0, NULL);
    gpuvec_vector *made;
    double r;
    void *data;

    CHECK_OK(ctx, gpuvec_vector_data(x, &data));
    OVERFLOWS(ctx, gpuvec_vector_new(ctx, GPUVEC_F64, huge, &made));
    OVERFLOWS(ctx, gpuvec_vector_new(ctx, GPUVEC_U8, SIZE_MAX, &made));
    OVERFLOWS(ctx, gpuvec_vector_wrap(ctx, GPUVEC_F64, data, huge + 1, &made));
    OVERFLOWS(ctx, gpuvec_vector_resize(x, huge + 2));
    CHECK(gpuvec_context_reserve(ctx, SIZE_MAX) != GPUVEC_OK);
    OVERFLOWS(ctx, GPUVEC_EVAL(ctx, "y = iota(huge)", y, huge));
    OVERFLOWS(ctx, GPUVEC_EVAL(ctx, "r = sum(iota(2 * huge))", huge, &r));
    OVERFLOWS(ctx, GPUVEC_EVAL(ctx, "let a = iota(huge); r = sum(concat(a, a, a, a, a, a, a, a))",
                               huge, &r));
    OVERFLOWS(ctx, GPUVEC_EVAL(ctx, "r = sum(iota(1 << 32) * column(iota(1 << 32)))", &r));
    OVERFLOWS(ctx, GPUVEC_EVAL(ctx, "r = sum(rowsum(matrix(iota(huge), 2)))", huge, &r));
    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "r = sum(x[1::huge][::huge][::huge])", x, huge, &r));
    CHECK_REAL(r, 2);
    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "r = sum(matrix(x, 2, huge)[::huge])", x, huge, &r));
    CHECK_REAL(r, 3);
    CHECK_VALUES(x, double, 1, 2);
    CHECK_INT(gpuvec_vector_length(y), 0);
}

static void *allocate_askew(void *askew, gpuvec_memory memory, size_t bytes)
{
    char *block = gpuvec_default_allocate(NULL, memory, bytes + 8);

    return block && *(bool *)askew ? block + 8 : block;
}

static void release_askew(void *unused, gpuvec_memory memory, void *pointer, size_t bytes)
{
    gpuvec_default_release(unused, memory, (char *)pointer - (uintptr_t)pointer % 16, bytes + 8);
}

static void a_misaligned_allocator(gpuvec_context *unused)
{
    gpuvec_options *options = tap_options();
    gpuvec_context *ctx;
    gpuvec_vector *x;
    bool askew = false;

    (void)unused;
    gpuvec_options_set_allocator(options, allocate_askew, release_askew, &askew);
    CHECK_OK(NULL, gpuvec_context_new(options, &ctx));
    askew = true;
    CHECK_FAILS(ctx, gpuvec_vector_new(ctx, GPUVEC_F32, 100, &x), GPUVEC_ERROR_MEMORY,
                "not aligned to 16 bytes");
    gpuvec_context_free(ctx);
    gpuvec_options_free(options);
}

int main(void)
{
    static const tap_case cases[] = {
        {"NULL for a handle", null_handles, TAP_CPU},
        {"NULL for any other pointer", null_pointers, TAP_EVERYWHERE},
        {"bad arguments to a formula that is cached", bad_arguments_of_a_known_formula,
         TAP_EVERYWHERE},
        {"the wrong kind of vector", the_wrong_kind_of_vector, TAP_EVERYWHERE},
        {"ranges past the end", ranges_past_the_end, TAP_EVERYWHERE},
        {"sizes that overflow", sizes_that_overflow, TAP_EVERYWHERE},
        {"an allocator that misaligns", a_misaligned_allocator, TAP_CPU},
    };

    return TAP_RUN(cases);
}
