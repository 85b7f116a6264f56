/* SPDX-License-Identifier: MIT */
/*
 * Formulas up to each documented limit work, and those past it are refused. Times are printed and
 * never asserted; a planner that is far from linear shows as memory, or as a test that never ends.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "ledger.h"
#include "tap.h"

enum {
    MOST_TEXT_BYTES = 16 << 20,
    MOST_ARGUMENTS = 4096,
    MOST_BRACKETS = 256,
    MOST_DEPTH = 2000,
    MOST_RESULTS = 1024
};

/* head, then `count` of open, then middle, then `count` of close. The caller frees it. */
static char *nest(const char *head, const char *open, size_t count, const char *middle,
                  const char *close)
{
    char *text =
        tap_allocate(strlen(head) + strlen(middle) + count * (strlen(open) + strlen(close)) + 1, 1);
    char *end = stpcpy(text, head);

    for (size_t i = 0; i < count; i++)
        end = stpcpy(end, open);
    end = stpcpy(end, middle);
    for (size_t i = 0; i < count; i++)
        end = stpcpy(end, close);
    return text;
}

/* Runs text on x = {1, 1}, and frees it. */
static void check_text(gpuvec_context *ctx, char *text, gpuvec_status status, int64_t want)
{
    gpuvec_vector *x = VECTOR_OF(ctx, GPUVEC_I64, int64_t, 1, 1);

    if (!CHECK_FAILS(ctx, GPUVEC_EVAL(ctx, text, x), status, "") ||
        !CHECK_VALUES(x, int64_t, want, want))
        tap_note("the formula starts: %.60s", text);
    free(text);
}

static void check_refused(gpuvec_context *ctx, char *text)
{
    check_text(ctx, text, GPUVEC_ERROR_LIMIT, 1);
}

static bool compiles_too_much(void)
{
    if (tap_compiles())
        tap_skip("time to compile thousands of operations");
    return tap_compiles();
}

static void the_length_of_a_text(gpuvec_context *ctx)
{
    check_text(ctx, nest("x = 2", " ", MOST_TEXT_BYTES - 6, "", ""), GPUVEC_OK, 2);
    check_refused(ctx, nest("x = 2", " ", MOST_TEXT_BYTES, "", ""));
    check_refused(ctx, nest("", "x += 1;", 1000001, "", ""));
    check_text(ctx, nest("x = x + y", "y", 1 << 20, "", ""), GPUVEC_ERROR_FORMULA, 1);
    check_text(ctx, nest("x = 2.", "0", 1 << 20, "1", ""), GPUVEC_OK, 2);
}

static void nesting(gpuvec_context *ctx)
{
    const size_t far = 1000000;

    if (compiles_too_much())
        return;
    check_text(ctx, nest("x = ", "(1 + ", MOST_BRACKETS - 1, "x", ")"), GPUVEC_OK, MOST_BRACKETS);
    check_text(ctx, nest("x = 2 * ", "x[", MOST_BRACKETS - 1, "x", "]"), GPUVEC_OK, 2);
    check_text(ctx, nest("x = 2 * x", "", MOST_DEPTH - 10, "", " + x"), GPUVEC_OK, MOST_DEPTH - 8);
    check_refused(ctx, nest("x = ", "(", MOST_BRACKETS + 1, "x", ")"));
    check_refused(ctx, nest("x = x", "", MOST_DEPTH + 1, "", " + x"));
    check_refused(ctx, nest("x = ", "(", far, "x", ")"));
    check_refused(ctx, nest("x = ", "abs(", far, "x", ")"));
    check_refused(ctx, nest("x = ", "x[", far, "0", "]"));
    check_refused(ctx, nest("x = ", "- ", far, "x", ""));
    check_refused(ctx, nest("x = ", "x ? x : ", far, "x", ""));
    check_refused(ctx, nest("x = ", "x ? ", far, "x", " : x"));
    check_refused(ctx, nest("x = x", "", far, "", "[:]"));
    check_refused(ctx, nest("x", "", far, "", "[:]"));
    check_refused(ctx, nest("", "if (x) ", far, "x = 2", ""));
}

static void *run_nesting(void *ctx)
{
    nesting(ctx);
    return NULL;
}

/* Sanitizers make stack frames several times as large. */
static void nesting_on_a_thread(gpuvec_context *ctx)
{
    pthread_attr_t attributes;
    pthread_t thread;

    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 4 << 20);
    if (CHECK_INT(pthread_create(&thread, &attributes, run_nesting, ctx), 0))
        pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
}

static void the_number_of_arguments(gpuvec_context *ctx)
{
    static gpuvec_arg args[MOST_ARGUMENTS + 1];
    static char names[MOST_ARGUMENTS + 1][16];
    gpuvec_vector *total = tap_vector(ctx, GPUVEC_I64, 1, NULL);
    char *text;
    size_t size;

    if (compiles_too_much())
        return;

    FILE *out = open_memstream(&text, &size);

    args[0] = GPUVEC_ARG(total);
    fprintf(out, "total = sum(concat(0");
    for (int32_t i = 1; i <= MOST_ARGUMENTS; i++) {
        snprintf(names[i], sizeof names[i], "a%d", i);
        args[i] = i % 4 ? GPUVEC_AS(names[i], i)
                        : GPUVEC_AS(names[i], VECTOR_OF(ctx, GPUVEC_I32, int32_t, i, 0));
        if (i < MOST_ARGUMENTS)
            fprintf(out, ", %s", names[i]);
    }
    fprintf(out, "))");
    fclose(out);
    CHECK_OK(ctx, gpuvec_eval(ctx, text, args, MOST_ARGUMENTS));
    CHECK_VALUES(total, int64_t, MOST_ARGUMENTS * (MOST_ARGUMENTS - 1) / 2);
    CHECK_FAILS(ctx, gpuvec_eval(ctx, text, args, MOST_ARGUMENTS + 1), GPUVEC_ERROR_LIMIT, "4096");
    free(text);
}

static void the_number_of_results(gpuvec_context *ctx)
{
    static gpuvec_arg args[MOST_RESULTS + 2];
    static char names[MOST_RESULTS + 1][8];
    static int32_t results[MOST_RESULTS + 1];
    static char text[(MOST_RESULTS + 1) * 24];
    size_t length = 0;

    args[0] = GPUVEC_AS("x", VECTOR_OF(ctx, GPUVEC_I32, int32_t, 5));
    for (size_t i = 0; i <= MOST_RESULTS; i++) {
        if (i == MOST_RESULTS)
            CHECK_OK(ctx, gpuvec_eval(ctx, text, args, 1 + MOST_RESULTS));
        snprintf(names[i], sizeof names[i], "r%zu", i);
        args[1 + i] = GPUVEC_AS(names[i], &results[i]);
        length += (size_t)snprintf(text + length, sizeof text - length, "r%zu = x + %zu;", i, i);
    }
    CHECK_FAILS(ctx, gpuvec_eval(ctx, text, args, 2 + MOST_RESULTS), GPUVEC_ERROR_LIMIT, "1024");
    for (size_t i = 0; i < MOST_RESULTS; i++)
        CHECK_INT(results[i], 5 + i);
}

static void the_size_of_an_operator(gpuvec_context *ctx)
{
    const gpuvec_vector *x = VECTOR_OF(ctx, GPUVEC_I64, int64_t, 1, 2, 3);
    char *fits = nest("a + b", "", 40, "", " + a - a");
    char *too_long = nest("a + b", "", 400, "", " + a - a");
    int64_t total = 0;

    CHECK_OK(ctx, gpuvec_reduce(x, fits, GPUVEC_ARG(10), GPUVEC_ARG(&total)));
    CHECK_FAILS(ctx, gpuvec_reduce(x, too_long, GPUVEC_ARG(0), GPUVEC_ARG(&total)),
                GPUVEC_ERROR_LIMIT, "an operator may have at most");
    CHECK_INT(total, 16);
    free(fits);
    free(too_long);
}

/* Each # in the statement is its number, and each @ the one before. It must add 1 to x[0]. */
static size_t peak_bytes_for(const char *statement, int64_t count)
{
    ledger book = {0};
    gpuvec_context *ctx = ledger_context(&book);
    const bool chained = strchr(statement, '@') != NULL;
    gpuvec_vector *x;
    int64_t first = 0;
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);

    fprintf(out, "let t0 = x; x = t0;\n");
    for (int64_t i = 1; i <= count; i++) {
        for (const char *at = statement; *at; at++)
            if (*at == '#' || *at == '@')
                fprintf(out, "%lld", (long long)i - (*at == '@'));
            else
                fputc(*at, out);
        fprintf(out, ";\n");
    }
    fprintf(out, "x = t%lld", chained ? (long long)count : 0);
    fclose(out);
    if (!chained)
        *strrchr(text, ';') = '\0';
    CHECK_OK(ctx, gpuvec_vector_new(ctx, GPUVEC_I64, 16, &x));

    const clock_t start = clock();

    CHECK_OK(ctx, GPUVEC_EVAL(ctx, text, x));
    tap_note("%lld of \"%s\": %.3f s, %zu bytes", (long long)count, statement,
             (double)(clock() - start) / CLOCKS_PER_SEC, book.peak_bytes);
    CHECK_OK(ctx, gpuvec_vector_get(x, 0, &first));
    CHECK_INT(first, count);
    gpuvec_vector_free(x);
    gpuvec_context_free(ctx);
    free(text);
    return book.peak_bytes;
}

static void ten_thousand_statements(gpuvec_context *unused)
{
    static const char *const statements[] = {
        "x += 1",
        "let t# = t@ + 1",
        "let t# = max(t@, t@ + 1)",
        "x[:1 + # % 16] += 1",
        "x = max(x) + 1",
        "x = concat(x[1:], x[0]) + 1",
        "x[iota(16) * 3 % 16] += 1",
        "let t# = t@[15 - iota(16)] + 1",
        "let t# = concat(t@[1:], t@[0]) + 1",
    };
    const int64_t count = 10000;

    (void)unused;
    for (size_t i = 0; i < sizeof statements / sizeof statements[0] && !compiles_too_much(); i++) {
        /* A slow checker gets only a short formula, whose memory comes in too few blocks to judge.
         */
        if (tap_quick()) {
            peak_bytes_for(statements[i], 100);
            continue;
        }

        const size_t for_a_quarter = peak_bytes_for(statements[i], count / 4);

        CHECK(peak_bytes_for(statements[i], count) <= 8 * for_a_quarter);
    }
}

static gpuvec_status deepen(gpuvec_context *ctx, const char *text, gpuvec_vector **z, int levels)
{
    for (int level = 0; level < levels; level++) {
        gpuvec_vector *deeper;
        const gpuvec_status status = GPUVEC_LAZY(ctx, &deeper, text, GPUVEC_AS("z", *z));

        if (status != GPUVEC_OK)
            return status;
        gpuvec_vector_free(*z);
        *z = deeper;
    }
    return GPUVEC_OK;
}

static gpuvec_vector *ones(gpuvec_context *ctx, size_t length)
{
    gpuvec_vector *z;

    CHECK_OK(ctx, gpuvec_vector_new(ctx, GPUVEC_I64, length, &z));
    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "z = 1", z));
    return z;
}

static void lazy_vectors_that_double_at_each_of_60_levels(gpuvec_context *ctx)
{
    static const char *const doublings[] = {
        "z + z",
        "z[1:] + z[:len(z) - 1]",
        "z + max(z)",
        "z > 0 ? z + z : z",
        "z + z[len(z) - 1 - iota(len(z))]",
        "z[iota(len(z)) / 2] + z[iota(len(z)) / 3]",
        "z + concat(z[1:], z[0])",
    };

    for (size_t i = 0; i < (tap_compiles() ? 1 : sizeof doublings / sizeof doublings[0]); i++) {
        gpuvec_vector *z = ones(ctx, 64);
        int64_t first = 0;

        if (!CHECK_OK(ctx, deepen(ctx, doublings[i], &z, 60)) ||
            !CHECK_OK(ctx, gpuvec_vector_get(z, 0, &first)) || !CHECK_INT(first, (int64_t)1 << 60))
            tap_note("each level is %s", doublings[i]);
        gpuvec_vector_free(z);
    }
}

static void endless_growth_is_refused(gpuvec_context *ctx)
{
    gpuvec_vector *chain = ones(ctx, 2);
    gpuvec_vector *wide = ones(ctx, 1);
    const char *report;
    double r;

    CHECK_FAILS(ctx, deepen(ctx, "z + 1", &chain, 100000), GPUVEC_ERROR_LIMIT, "2000");
    CHECK_FAILS(ctx, deepen(ctx, "z", &wide, 100000), GPUVEC_ERROR_LIMIT, "2000");
    gpuvec_vector_free(wide);
    wide = ones(ctx, 1);

    /* The order of this sum depends on each of 2^60 pieces. */
    gpuvec_status status = deepen(ctx, "concat(z, z * 0.5)", &wide, 60);

    if (status == GPUVEC_OK)
        status = GPUVEC_EXPLAIN(ctx, &report, "r = sum(wide)", wide, &r);
    CHECK_FAILS(ctx, status, GPUVEC_ERROR_LIMIT, "");
    gpuvec_vector_free(chain);
    gpuvec_vector_free(wide);
}

int main(void)
{
    static const tap_case cases[] = {
        {"the length of a text", the_length_of_a_text, TAP_CPU},
        {"nesting, on a thread with half the usual stack", nesting_on_a_thread, TAP_EVERYWHERE},
        {"the number of arguments", the_number_of_arguments, TAP_EVERYWHERE},
        {"the number of results", the_number_of_results, TAP_BACKENDS},
        {"the size of an operator", the_size_of_an_operator, TAP_BACKENDS},
        {"10,000 statements take memory in proportion", ten_thousand_statements, TAP_EVERYWHERE},
        {"lazy vectors that double at each of 60 levels",
         lazy_vectors_that_double_at_each_of_60_levels, TAP_EVERYWHERE},
        {"endless growth is refused", endless_growth_is_refused, TAP_CPU},
    };

    return TAP_RUN(cases);
}
