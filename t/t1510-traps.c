/* SPDX-License-Identifier: MIT */
/* Traps run as C would, get a warning from gpuvec_explain, and are refused in strict mode. */
#include <string.h>

#include "answers.h"
#include "tap.h"

#define OPERANDS                                                                                   \
    "x: i32 1 2 3; y: i32 0 0 0; f: f32 1 2 3; key: i64 0 0 0; idx: i32 0 0 1; b: bool 1 0 1;"     \
    "byte: u8 1 2 3; half: i16 1 2 3; a: f32 1 2 3 4 5 6; n: number i32 50000; r: result f64 0;"   \
    "product: lazy x * y"

typedef struct trap {
    const char *formula;
    const char *place; /* of the caret */
    const char *advice;
} trap;

static const trap traps[] = {
    {"key = x * n + y", "1:9: ", "i64(x) * y"},
    {"key = x * 50000 + y", "1:9: ", "i64(x) * y"},
    {"key = i64(x * y)", "1:13: ", "i64(x) * y"},
    {"key = x << 32 | y", "1:9: ", "i64(x) << y"},
    {"let t = x * y;\nkey += t", "1:11: ", "i64(x) * y"},
    {"b = key < x * y", "1:13: ", "i64(x) * y"},
    {"f = x * y", "1:7: ", "i64(x) * y"},
    {"r = sum(x * y)", "1:11: ", "i64(x) * y"},
    {"f = uniformf(1, x * n + y)", "1:19: ", "i64(x) * y"},
    {"key = product", "1:3: ", "i64(x) * y"},
    {"if (~(x > 2)) x = 0", "1:5: ", "write '!'"},
    {"b = ~b", "1:5: ", "write '!'"},
    {"b = 1 < x < 3", "1:11: ", "a < x && x < b"},
    {"b = x == y == n", "1:12: ", "a < x && x < b"},
    {"b = x & 1 == 0", "1:7: ", "(x & y) == z"},
    {"b = 0 != x | y", "1:12: ", "(x | y) != z"},
    {"b = !x == 2", "1:5: ", "!(x == y)"},
    {"y = x // 2", "1:7: ", "to divide"},
    {"y = (x + n) // (n - 1); b = 1", "1:13: ", "to divide"},
    {"y = x // len(x)", "1:7: ", "to divide"},
    {"y[idx] = max(y[idx], x)", "1:15: ", "repeated index"},
    {"y[idx] = y[idx] + x", "1:11: ", "y[i] += v"},
    {"if (x > y[idx]) y[idx] = x", "1:10: ", "repeated index"},
    {"r = dot(matrix(a, 3), f)", "1:5: ", "rowsum(M * v)"},
    {"f = pow(f, 1 / 3)", "1:14: ", "1.0 / 2"},
    {"f = -1 / 2 * f", "1:8: ", "1.0 / 2"},
    {"b = f == nan", "1:7: ", "isnan"},
    {"y = 10 ^ x", "1:8: ", "pow"},
};

/* Their neighbours, and what the warnings say to write. */
static const char *const honest[] = {
    "key = i64(x) * n + y",
    "y = x * n + y",
    "key = i32(x * n) + key",
    "key = (x * 2654435 >> 7) % n",
    "key = byte * byte * byte + half * half + b * x",
    "key = (x & 255) * (y % 1000) + (byte << 16)",
    "r = sum(2 * x) + dot(x, y) + count(x * y)",
    "f = a[x * y]",
    "if (!(x > 2)) x = ~x",
    "b = 1 < x && x < 3",
    "b = (x & 1) == 0",
    "b = x > 0 & x < 5 | b & y > 0",
    "b = (x < y) < 1",
    "b = x < 1 == y < 1",
    "y = x // halve it later",
    "y = x // x is the input",
    "y = n // n - the count",
    "y = x; // 2",
    "y = x // 2 passes",
    "y[idx] += x",
    "let old = y[idx]; y[idx] = max(old, x)",
    "y[idx] = x[idx] + y[x - 1]",
    "y[idx[0]] = y[idx[0]] + 1",
    "if (y[idx] < 0) y[idx] = x",
    "f[:2] = rowsum(matrix(a, 3) * f); r = dot(matrix(a, 3), matrix(a, 3))",
    "f = 1.0 / 3 * f + 4 / 2; y = 7 / 2",
    "y = x ^ 2",
};

/* Gives the report or the message. */
static const char *explained(gpuvec_context *ctx, const char *formula, gpuvec_status want)
{
    scenario *scene = scenario_declare(OPERANDS, formula);
    scenario_binding bound;
    const char *report = "";

    if (CHECK_OK(ctx, scenario_bind(scene, ctx, &bound)) &&
        gpuvec_explain(ctx, formula, bound.args, bound.count, &report) != want)
        tap_fail(__FILE__, __LINE__, "%s\ndid not give \"%s\"\n%s", formula,
                 gpuvec_status_text(want), gpuvec_context_error(ctx));
    scenario_unbind(&bound);
    scenario_free(scene);
    return report ? report : gpuvec_context_error(ctx);
}

static void check_words(const trap *row, const char *text, const char *before)
{
    const char *place = strstr(text, row->place);

    if (!place || !strstr(text, before) || !strstr(place, row->advice) || !strstr(place, " ^"))
        tap_fail(__FILE__, __LINE__, "%s\nlacks \"%s%s\", \"%s\" or a caret:\n%s", row->formula,
                 before, row->place, row->advice, text);
}

static gpuvec_context *strict_context(void)
{
    gpuvec_options *options = tap_options();
    gpuvec_context *ctx = NULL;

    CHECK_OK(NULL, gpuvec_options_set_strict(options, true));
    CHECK_OK(NULL, gpuvec_context_new(options, &ctx));
    gpuvec_options_free(options);
    return ctx;
}

static void explain_warns(gpuvec_context *ctx)
{
    for (size_t i = 0; i < sizeof traps / sizeof traps[0]; i++)
        check_words(&traps[i], explained(ctx, traps[i].formula, GPUVEC_OK), "\nwarning: ");
}

static void strict_mode_refuses(gpuvec_context *unused)
{
    gpuvec_context *ctx = strict_context();
    gpuvec_vector *x = NULL, *lazy = NULL;
    int64_t total;

    (void)unused;
    for (size_t i = 0; i < sizeof traps / sizeof traps[0]; i++)
        check_words(&traps[i], explained(ctx, traps[i].formula, GPUVEC_ERROR_FORMULA), "");
    CHECK_OK(ctx, gpuvec_vector_new(ctx, GPUVEC_I32, 3, &x));
    CHECK_FAILS(ctx, GPUVEC_EVAL(ctx, "x = 1; total = sum(x * x)", x, &total), GPUVEC_ERROR_FORMULA,
                "wraps");
    CHECK_VALUES(x, int32_t, 0, 0, 0);
    CHECK_FAILS(ctx, GPUVEC_LAZY(ctx, &lazy, "0 < x < 9", x), GPUVEC_ERROR_FORMULA, "1:7: ");
    CHECK_FAILS(ctx, gpuvec_reduce(x, "a + b // 2", GPUVEC_ARG(0), GPUVEC_ARG(&total)),
                GPUVEC_ERROR_FORMULA, "1:7: ");
    gpuvec_vector_free(x);
    gpuvec_context_free(ctx);
}

static void honest_formulas_pass(gpuvec_context *ctx)
{
    gpuvec_context *strict = strict_context();

    for (size_t i = 0; i < sizeof honest / sizeof honest[0]; i++) {
        const char *report = explained(ctx, honest[i], GPUVEC_OK);

        if (strstr(report, "warning"))
            tap_fail(__FILE__, __LINE__, "%s", report);
        explained(strict, honest[i], GPUVEC_OK);
    }
    gpuvec_context_free(strict);
}

static void traps_keep_their_meaning(gpuvec_context *ctx)
{
    static const answer rows[] = {
        {"row: i32 49999; n: number i32 50000; key: i64 0", "key = row * n + 1",
         "key: -1795017295"},
        {"x: i32 1 3", "if (~(x > 2)) x = 0", "x: 0 0"},
        {"x: i32 0 9", "x = 1 < x < 3", "x: 1 1"},
        {"x: i32 2 3", "x = x & 1 == 0", "x: 0 0"},
        {"x: i32 8; y: i32 0", "y = x // 2", "y: 8"},
        {"a: f32 1 2 3 4; v: f32 1 1; r: result f64 0", "r = dot(matrix(a, 2), v)", "r: 10"},
    };

    CHECK_ANSWERS(ctx, rows);
}

static void hints_do_not_mislead(gpuvec_context *ctx)
{
#define XY "x: f32 1 2; y: f32 0 0"
    static const mistake rows[] = {
        {XY, "y = sorted(x)", GPUVEC_ERROR_FORMULA, "write sort(x)"},
        {XY, "y = median(x)", GPUVEC_ERROR_FORMULA, "write sort(x)[len(x) / 2]"},
        {XY, "y = rand(x)", GPUVEC_ERROR_FORMULA, "write uniform(seed, index(y))"},
        {XY, "y = rowargmin(x)", GPUVEC_ERROR_FORMULA, "for each row"},
        {XY, "y = x ^ 2", GPUVEC_ERROR_FORMULA, "pow(x, y)"},
        {XY, "y = diff(x)", GPUVEC_ERROR_FORMULA, "unknown function 'diff'\n"},
        {XY, "y = nansum(x)", GPUVEC_ERROR_FORMULA, "unknown function 'nansum'\n"},
    };
    gpuvec_vector *x = VECTOR_OF(ctx, GPUVEC_I32, int32_t, 1, 2);
    int64_t total;

    CHECK_MISTAKES(ctx, rows);
    CHECK_FAILS(ctx, GPUVEC_EVAL(ctx, "x = x // n", x, GPUVEC_AS("n", 2)), GPUVEC_ERROR_FORMULA,
                "1:7: unused argument 'n'; // starts a comment");
    CHECK_FAILS(ctx, gpuvec_reduce(x, "add", GPUVEC_ARG(0), GPUVEC_ARG(&total)),
                GPUVEC_ERROR_FORMULA, "did you mean 'sum'?");
    CHECK_FAILS(ctx, gpuvec_reduce(x, "summ", GPUVEC_ARG(0), GPUVEC_ARG(&total)),
                GPUVEC_ERROR_FORMULA, "did you mean 'sum'?");
    CHECK_FAILS(ctx, gpuvec_scan(x, "summ", GPUVEC_SCAN_INCLUSIVE, x), GPUVEC_ERROR_ARGUMENT,
                "did you mean 'sum'?");
}

int main(void)
{
    static const tap_case cases[] = {
        {"gpuvec_explain warns of each trap, with a caret and what to write", explain_warns,
         TAP_BACKENDS},
        {"strict mode refuses each trap, and writes nothing", strict_mode_refuses, TAP_BACKENDS},
        {"honest formulas get no warning", honest_formulas_pass, TAP_BACKENDS},
        {"outside strict mode a trap keeps its meaning", traps_keep_their_meaning, TAP_BACKENDS},
        {"hints do not offer another word", hints_do_not_mislead, TAP_BACKENDS},
    };

    return TAP_RUN(cases);
}
