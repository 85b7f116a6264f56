/* SPDX-License-Identifier: MIT */
/*
 * Seeded random formulas against the naive evaluator, bit for bit.
 *
 * GPUVEC_TEST_SEED=N runs that seed alone, and prints it first. GPUVEC_TEST_ROUNDS=N runs N times
 * as many seeds as usual.
 */
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "judge.h"
#include "random/formulas.h"
#include "tap.h"

enum {
    BUDGET = 100 * 1000 * 1000,
    MOST_REPORTS = 4
};

/* clang-format off */
static const char *const constructs[] = {
    "bool", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "f32", "f64", "cast", "+", "-",
    "*", "/", "%", "negation", "unary +", "&", "|", "^", "~", "<<", ">>", "<", "<=", ">", ">=",
    "==", "!=", "!", "&&", "||", "?:", "chained ?:", "precedence", "comment", "abs", "min", "max",
    "clamp", "fabs", "sqrt", "rsqrt", "floor", "ceil", "trunc", "round", "rint", "nearbyint",
    "fmin", "fmax", "fmod", "fdim", "fma", "copysign", "isnan", "isinf", "isfinite", "signbit",
    "integer literal", "float literal", "number argument", "arithmetic on the host", "len",
    "shape from an argument", "stretched scalar", "stretched vector", "=", "+=", "-=", "*=", "/=",
    "%=", "&=", "|=", "^=", "<<=", ">>=", "let", "if", "nested if", "slice", "slice with a step",
    "store to a slice", "store to a slice of a slice", "concat", "scalar in a concat", "iota",
    "bit", "element", "element at a computed index", "store to an element", "gather",
    "gather of an expression", "gather under a condition", "computed index", "bad index", "scatter",
    "scatter to repeated indices", "scatter under a condition", "packed matrix", "pitched matrix",
    "row", "gather of rows", "slice of rows", "row broadcast", "column broadcast", "outer product",
    "store to a matrix", "store to a row", "scatter of rows", "store to a slice of rows",
    "store through a let", "reduction of a whole array", "reduction of a scalar", "rowsum",
    "rowmin", "rowmax", "colsum", "colmin", "colmax", "segsum", "lazy", "nested lazy", "result",
    "compound result", "result read back", "scalar kept in a vector", "growth", "aliased view",
    "aliased wrap", "strided view", "aligned guarded view", "unaligned guarded view", "sum of all",
    "sum along an axis", "prod of all", "prod along an axis", "dot of all", "dot along an axis",
    "norm of all", "norm along an axis", "sqnorm of all", "sqnorm along an axis", "infnorm of all",
    "infnorm along an axis", "min_positive of all", "min_positive along an axis", "argmin of all",
    "argmin along an axis", "argmax of all", "argmax along an axis", "any of all",
    "any along an axis", "all of all", "all along an axis", "count of all", "count along an axis",
    "min of all", "min along an axis", "max of all", "max along an axis", "mean of all",
    "mean along an axis", "variance of all", "variance along an axis", "1 axis", "2 axes", "3 axes",
    "4 axes", "5 axes", "6 axes", "extent of 0", "extent of 1", "array of an array", "flat",
    "subscripts", "negative literal", "reversed slice", "reversed slice with a step", "newaxis",
    "gather from an array", "indices that broadcast together", "indices that are not neighbours",
    "broadcast of an array", "transpose", "permutation of axes", "roll", "roll of a roll",
    "roll of a concat", "roll of a gather", "shift", "shift with a fill", "index",
    "len along an axis", "store to subscripts", "scatter to an array", "store to a transpose",
    "store to a roll", "store to flat", "store to an array through a let",
    "array stored to a vector", "array as a vector's condition", "growth to an array's size",
    "stencil in place", "red-black sweep", "row reduced and used again",
    "column reduced and used again", "update by a reduction", "def", "var", "var that widens",
    "store to a var", "store to a var in a block", "store to a part of a var", "if block",
    "if block on a vector", "else", "else if", "nested block", "repeat", "while",
    "while on a vector", "element-wise repeat", "element-wise while on a counter",
    "element-wise while", "nested element-wise while", "block in an element-wise loop",
    "gather in an element-wise loop", "store in an element-wise loop",
    "stretched var in an element-wise loop", "swap of vars", "solver's loop", "sort", "argsort",
    "descending", "slice of a sort", "element of a sort", "cumsum", "cumprod", "cummin", "cummax",
    "scan of rows", "scan of columns", "search", "search of a sort", "segment", "segmin", "segmax",
    "segments of rows", "min=", "max=", "scatter of extremes", "mod", "bits", "popcount", "clz",
};
/* clang-format on */

enum {
    CONSTRUCTS = sizeof constructs / sizeof constructs[0]
};

typedef struct campaign {
    gpuvec_context *ctx;
    gpuvec_context *witness;
    size_t runs;
    size_t exact;
    size_t compiled; /* formulas whose every pass ran as compiled code */
    size_t reports;
    bool lacks_compiler;
    bool seen[CONSTRUCTS];
} campaign;

static char running_seed[64];
static struct sigaction usual_actions[NSIG];

static void name_the_seed(int signal_number)
{
    const ssize_t written = write(STDOUT_FILENO, running_seed, strlen(running_seed));

    (void)written;
    sigaction(signal_number, &usual_actions[signal_number], NULL);
}

/* Drops each statement that the mismatch does not need. */
static void shrink(const campaign *run, scenario *scene, judgement *found)
{
    for (size_t start = 0; strstr(scene->text + start, ";\n");) {
        const size_t end = (size_t)(strstr(scene->text + start, ";\n") - scene->text) + 2;
        scenario *shorter = scenario_copy(scene);

        memmove(shorter->text + start, shorter->text + end, strlen(shorter->text + end) + 1);

        const judgement again = judge_scenario(shorter, run->ctx, run->witness, BUDGET);

        if (again.mismatch[0] && again.expected.refusal == found->expected.refusal) {
            memcpy(scene->text, shorter->text, strlen(shorter->text) + 1);
            *found = again;
        } else {
            start = end;
        }
        scenario_free(shorter);
    }
}

/* A failed compile would fall back on the bytecode kernel, and pass for the same bits. */
static void check_tier(campaign *run, const scenario *scene)
{
    scenario *fresh = scenario_copy(scene);
    scenario_binding bound;
    const char *report = "";

    if (CHECK_OK(run->ctx, scenario_bind(fresh, run->ctx, &bound)) &&
        CHECK_OK(run->ctx, gpuvec_explain(run->ctx, fresh->text, bound.args, bound.count, &report)))
        run->compiled += strstr(report, "compiled code") && !strstr(report, "bytecode kernel");
    else
        report = "";
    if (strstr(report, "NVRTC was not found")) {
        tap_skip("no NVRTC");
        run->lacks_compiler = true;
    } else if (strstr(report, "compiling failed")) {
        tap_fail(__FILE__, __LINE__, "%s%s", running_seed, report);
    }
    scenario_unbind(&bound);
    scenario_free(fresh);
}

static bool judge_once(campaign *run, random_formula *formula, uint64_t seed, int variation)
{
    if (getenv("GPUVEC_TEST_SEED"))
        scenario_print(formula->scene);

    judgement found = judge_scenario(formula->scene, run->ctx, run->witness, BUDGET);

    run->runs += variation == 0;
    if (variation == 0 && !found.expected.refusal && found.expected.certainty == NAIVE_EXACT) {
        run->exact++;
        check_tier(run, formula->scene);
        for (size_t i = 0; i < formula->construct_count; i++)
            for (size_t k = 0; k < CONSTRUCTS; k++)
                run->seen[k] |= strcmp(constructs[k], formula->constructs[i]) == 0;
    }
    if (!found.mismatch[0])
        return true;
    run->reports++;
    shrink(run, formula->scene, &found);
    tap_fail(__FILE__, __LINE__, "GPUVEC_TEST_SEED=%" PRIu64 ", variation %d: %s", seed, variation,
             found.mismatch);
    scenario_print(formula->scene);
    return false;
}

static campaign run_seeds(gpuvec_context *ctx, random_size size, size_t usual, size_t compiled)
{
    const char *only = getenv("GPUVEC_TEST_SEED");
    const char *rounds = getenv("GPUVEC_TEST_ROUNDS");
    const size_t each = tap_compiles() ? compiled : usual;
    const size_t count =
        (tap_quick() ? (each + 9) / 10 : each) * (rounds ? strtoul(rounds, NULL, 10) : 1);
    const uint64_t first = only ? strtoull(only, NULL, 10) : 0;
    const int variations = tap_compiles() || size == RANDOM_HUGE ? 1 : size == RANDOM_TINY ? 3 : 2;
    campaign run = {.ctx = ctx, .witness = tap_cpu_context(1)};

    for (uint64_t seed = first; seed < first + (only ? 1 : count) && run.reports < MOST_REPORTS;
         seed++) {
        random_formula *formula = random_formula_new(seed, size);

        snprintf(running_seed, sizeof running_seed, "# GPUVEC_TEST_SEED=%" PRIu64 "\n", seed);
        for (int i = 0; judge_once(&run, formula, seed, i) && i + 1 < variations; i++)
            random_formula_vary(formula);
        random_formula_free(formula);
    }
    gpuvec_context_free(run.witness);
    tap_note("%zu formulas, %zu of them with one right answer, %zu of those compiled", run.runs,
             run.exact, run.compiled);
    CHECK(!tap_compiles() || run.lacks_compiler || run.compiled >= run.exact / 2);
    CHECK(only || run.exact >= run.runs * 2 / 3);
    return run;
}

static void tiny(gpuvec_context *ctx)
{
    const campaign run = run_seeds(ctx, RANDOM_TINY, 2000, 12);

    for (size_t k = 0; run.runs >= 2000 && k < CONSTRUCTS; k++)
        if (!run.seen[k])
            tap_fail(__FILE__, __LINE__, "no formula had the construct \"%s\"", constructs[k]);
}

static void around_tiles(gpuvec_context *ctx)
{
    run_seeds(ctx, RANDOM_TILES, 400, 24);
}

static void large(gpuvec_context *ctx)
{
    run_seeds(ctx, RANDOM_LARGE, 20, 3);
}

static void huge(gpuvec_context *ctx)
{
    run_seeds(ctx, RANDOM_HUGE, tap_long() ? 40 : 3, 1);
}

static void many_statements(gpuvec_context *ctx)
{
    if (tap_compiles() && !tap_long())
        tap_skip("GPUVEC_TEST_LONG=1, since it compiles for a minute");
    else
        run_seeds(ctx, RANDOM_MANY_STATEMENTS, 40, 2);
}

static void many_terms(gpuvec_context *ctx)
{
    if (tap_compiles() && !tap_long())
        tap_skip("GPUVEC_TEST_LONG=1, since it compiles for a minute");
    else
        run_seeds(ctx, RANDOM_MANY_TERMS, 20, 2);
}

int main(void)
{
    static const tap_case cases[] = {
        {"tiny vectors, and every construct", tiny, TAP_EVERYWHERE},
        {"lengths around the tiles", around_tiles, TAP_EVERYWHERE},
        {"large vectors", large, TAP_EVERYWHERE},
        {"huge vectors", huge, TAP_EVERYWHERE},
        {"many statements of different lengths", many_statements, TAP_EVERYWHERE},
        {"many terms in one statement", many_terms, TAP_EVERYWHERE},
    };
    static const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
    const struct sigaction action = {.sa_handler = name_the_seed};

    for (size_t i = 0; i < sizeof crashes / sizeof crashes[0]; i++)
        sigaction(crashes[i], &action, &usual_actions[crashes[i]]);
    return TAP_RUN(cases);
}
