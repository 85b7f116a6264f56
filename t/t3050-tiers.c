/* SPDX-License-Identifier: MIT */
/*
 * When compiled code takes over from the interpreter. Every tier gives the same bits, so the back
 * end is watched to see which one ran. On the CPU a stand-in takes the code and still interprets,
 * which tests the policy where there is no GPU.
 */
#include <elf.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "compiling/jobs.h"
#include "gpuvec/jit/kernels.h"
#include "gpuvec/runtime/context.h"
#include "ledger.h"
#include "scratch-files.h"

enum {
    LENGTH = 5001,
    COLD_CALLS = 200,
    HOT_CALLS = 300,
    PATIENCE_MILLISECONDS = 120000
};

#define FORMULA "y = sin(x) * x + 0.1; total = sum(y)"

typedef struct rig {
    gpuvec_context *ctx;
    gpuvec_vector *x;
    gpuvec_vector *y;
    ledger book;
    const gvec_backend *real;
    gvec_backend watched;
    size_t interpreted;
    size_t compiled;
    size_t modules;
    size_t looks;
    bool busy;
    bool refuses_code;
} rig;

static rig on;

static gpuvec_status watch_run(gpuvec_context *ctx, const gvec_pass *pass, void *module)
{
    on.compiled += module != NULL;
    on.interpreted += module == NULL;
    return on.real->executors[pass->kind].run(ctx, pass, on.real->load ? module : NULL);
}

static void *watch_load(gpuvec_context *ctx, const void *code, const char **cause)
{
    CHECK(memcmp(code, ELFMAG, SELFMAG) == 0);
    if (on.refuses_code) {
        *cause = "the driver is too old";
        return NULL;
    }

    void *module = on.real->load ? on.real->load(ctx, code, cause) : &on;

    on.modules += module != NULL;
    return module;
}

static void watch_unload(gpuvec_context *ctx, void *module)
{
    on.modules--;
    if (on.real->unload)
        on.real->unload(ctx, module);
}

static bool watch_idleness(gpuvec_context *ctx)
{
    on.looks++;
    return !on.busy && (!on.real->is_idle || on.real->is_idle(ctx));
}

static float element(size_t i)
{
    return (float)i / 7;
}

/* Returns false, with the case skipped or failed, if there is nothing to test. */
static bool begin(gpuvec_jit jit)
{
    if (!jobs_begin())
        return false;

    gpuvec_options *options = tap_options();
    static float ramp[LENGTH];

    on = (rig){0};
    gpuvec_options_set_jit(options, jit);
    ledger_install(&on.book, options);
    CHECK_OK(NULL, gpuvec_context_new(options, &on.ctx));
    gpuvec_options_free(options);
    if (!on.ctx)
        return false;
    on.real = on.ctx->backend;
    on.watched = *on.real;
    for (size_t kind = 0; kind < GVEC_PASS_KINDS; kind++)
        on.watched.executors[kind].run = watch_run;
    on.watched.load = watch_load;
    on.watched.unload = watch_unload;
    on.watched.is_idle = watch_idleness;
    on.ctx->backend = &on.watched;
    if (!on.real->load) {
        on.ctx->gpu.architecture = SOME_ARCHITECTURE;
        CHECK_OK(on.ctx, gvec_kernels_new(on.ctx));
    }
    for (size_t i = 0; i < LENGTH; i++)
        ramp[i] = element(i);
    CHECK_OK(on.ctx, gpuvec_vector_new(on.ctx, GPUVEC_F32, LENGTH, &on.x));
    CHECK_OK(on.ctx, gpuvec_vector_new(on.ctx, GPUVEC_F32, LENGTH, &on.y));
    CHECK_OK(on.ctx, gpuvec_vector_write(on.x, 0, LENGTH, ramp));
    return true;
}

static void end(void)
{
    gpuvec_vector_free(on.x);
    gpuvec_vector_free(on.y);
    gpuvec_context_free(on.ctx);
    CHECK_INT(on.modules, 0);
    CHECK_INT(on.book.live_blocks, 0);
}

static double evaluate(void)
{
    double total = 0;

    CHECK_OK(on.ctx, GPUVEC_EVAL(on.ctx, FORMULA, on.x, on.y, &total));
    return total;
}

static const char *report_on(const char *formula)
{
    const char *report = "";
    double total = 0;

    CHECK_OK(on.ctx, strstr(formula, "total")
                         ? GPUVEC_EXPLAIN(on.ctx, &report, formula, on.x, on.y, &total)
                         : GPUVEC_EXPLAIN(on.ctx, &report, formula, on.x, on.y));
    return report;
}

static void expect_report(const char *words)
{
    const char *report = report_on(FORMULA);

    if (!strstr(report, words))
        tap_fail(__FILE__, __LINE__, "no \"%s\" in:\n%s", words, report);
}

static void a_cold_formula_is_not_compiled(gpuvec_context *unused)
{
    (void)unused;
    if (!begin(GPUVEC_JIT_BACKGROUND))
        return;
    for (int call = 0; call < COLD_CALLS; call++)
        evaluate();
    expect_report("has not run enough");
    CHECK_INT(on.compiled, 0);
    for (int call = COLD_CALLS; call < HOT_CALLS; call++)
        evaluate();
    CHECK(!strstr(report_on(FORMULA), "has not run enough"));
    end();
}

static void a_hot_formula_changes_tier(gpuvec_context *unused)
{
    (void)unused;
    if (!begin(GPUVEC_JIT_BACKGROUND))
        return;

    const double first = evaluate();

    CHECK_INT(on.compiled, 0);
    for (int call = 0; call < HOT_CALLS; call++)
        CHECK_REAL(evaluate(), first);
    for (int waited = 0; !on.compiled && waited < PATIENCE_MILLISECONDS; waited += 20) {
        jobs_sleep(20);
        CHECK_REAL(evaluate(), first);
    }
    expect_report("runs on: compiled code");
    on.interpreted = 0;
    CHECK_REAL(evaluate(), first);
    CHECK_INT(on.interpreted, 0);
    end();
}

/* Leaves the formula's code ready, on a GPU that is never idle. */
static void defer_loading(const char *formula, gpuvec_vector *x)
{
    const char *report = "";

    on.busy = true;
    for (int call = 0; call < PATIENCE_MILLISECONDS && !strstr(report, "GPU is idle"); call++) {
        jobs_sleep(call > HOT_CALLS);
        CHECK_OK(on.ctx, GPUVEC_EVAL(on.ctx, formula, x));
        CHECK_OK(on.ctx, GPUVEC_EXPLAIN(on.ctx, &report, formula, x));
    }
    CHECK(strstr(report, "GPU is idle"));
    CHECK_INT(on.modules, 0);
}

static void any_pass_loads_in_a_lull(gpuvec_context *unused)
{
    (void)unused;
    if (!begin(GPUVEC_JIT_BACKGROUND))
        return;
    defer_loading("x += 1", on.x);
    on.busy = false;
    jobs_sleep(100);
    evaluate();
    CHECK_INT(on.modules, 1);
    on.looks = 0;
    evaluate();
    CHECK_INT(on.looks, 0);
    end();
}

static void a_busy_gpu_gets_its_code_at_last(gpuvec_context *unused)
{
    const int32_t most_calls = 1 << 18;
    int32_t calls = 0;

    (void)unused;
    if (!begin(GPUVEC_JIT_BACKGROUND))
        return;
    defer_loading("x += 1", on.x);
    for (; calls < most_calls && !on.compiled; calls++)
        CHECK_OK(on.ctx, GPUVEC_EVAL(on.ctx, "x += 1", on.x));
    CHECK_INT(on.compiled, 1);
    CHECK(calls > most_calls / 2);
    CHECK(on.looks < (size_t)calls / 100);
    end();
}

static void a_long_formula_does_not_wait(gpuvec_context *unused)
{
    const int64_t n = INT64_C(1) << 26;
    const char *text = "total = sum((iota(n) ^ 1) + 3)", *report = "";
    int64_t total = 0;

    (void)unused;
    if (!begin(GPUVEC_JIT_BACKGROUND))
        return;
    CHECK_OK(on.ctx, GPUVEC_EVAL(on.ctx, text, n, &total));
    CHECK_INT(total, n * (n - 1) / 2 + 3 * n);
    CHECK_INT(on.compiled, 0);
    CHECK_OK(on.ctx, GPUVEC_EXPLAIN(on.ctx, &report, text, n, &total));
    CHECK(strstr(report, "being compiled") || strstr(report, "compiled code"));
    end();
}

static void warming_up_compiles_what_has_run(gpuvec_context *unused)
{
    double sums[2] = {0, 1};

    (void)unused;
    if (!begin(GPUVEC_JIT_BACKGROUND))
        return;
    for (int warm = 0; warm < 2; warm++) {
        on.interpreted = on.compiled = 0;
        evaluate();
        CHECK_OK(on.ctx, gpuvec_reduce(on.y, "a + b", GPUVEC_ARG(0), GPUVEC_ARG(&sums[warm])));
        CHECK_INT(warm ? on.interpreted : on.compiled, 0);
        CHECK_OK(on.ctx, gpuvec_context_warm_up(on.ctx));
    }
    CHECK_REAL(sums[1], sums[0]);
    end();
}

static void numbers_compile_nothing(gpuvec_context *unused)
{
    (void)unused;
    if (!begin(GPUVEC_JIT_EAGER))
        return;
    for (int k = 2; k < 6; k++) {
        double most = 0;

        CHECK_OK(on.ctx, GPUVEC_EVAL(on.ctx, "most = max(min(x, k))", on.x, k, &most));
        CHECK_REAL(most, k);
    }
    CHECK_INT(on.interpreted, 0);
    CHECK_INT(on.modules, 1);
    end();
}

static void expect_interpreter(const char *cause)
{
    const double first = evaluate();
    double expected = 0;

    for (size_t i = 0; i < LENGTH; i++)
        expected += sin((double)element(i)) * element(i) + 0.1;
    CHECK_OK(on.ctx, gpuvec_context_warm_up(on.ctx));
    CHECK_REAL(evaluate(), first);
    CHECK_NEAR(first, expected, 1e-3);
    CHECK_INT(on.compiled, 0);
    expect_report(cause);
    end();
}

static void expect_interpreter_with(const char *variable, const char *value, const char *cause)
{
    const char *callers = getenv(variable);
    char saved[PATH_MAX];

    if (!begin(GPUVEC_JIT_EAGER))
        return;
    snprintf(saved, sizeof saved, "%s", callers ? callers : "");
    setenv(variable, value, 1);
    expect_interpreter(cause);
    setenv(variable, saved, 1);
}

static void the_interpreter_carries_on(gpuvec_context *unused)
{
    (void)unused;
    if (begin(GPUVEC_JIT_OFF))
        expect_interpreter("compiling is off");
    if (begin(GPUVEC_JIT_EAGER)) {
        on.refuses_code = true;
        expect_interpreter("compiling failed: the driver is too old");
    }
    expect_interpreter_with("GPUVEC_NVRTC", "/absent/libnvrtc.so",
                            "compiling failed: GPUVEC_NVRTC does not load");
}

static void put_script(const char *path, const char *text)
{
    scratch_write(path, text, strlen(text));
    CHECK_INT(chmod(path, S_IRWXU), 0);
}

static void a_bad_helper_is_explained(gpuvec_context *unused)
{
    (void)unused;
    if (!jobs_begin())
        return;
    scratch_enter();
    put_script("killed", "#!/bin/sh\nkill -KILL $$\n");
    put_script("hung", "#!/bin/sh\nread -r line\n");
    put_script("foreign", "#!/bin/sh\necho this is some other program >&0\n");
    expect_interpreter_with("GPUVEC_JIT_HELPER", "./absent",
                            "./absent does not start: No such file");
    expect_interpreter_with("GPUVEC_JIT_HELPER", "./killed",
                            "helper program was killed by signal 9");
    expect_interpreter_with("GPUVEC_JIT_HELPER", "./foreign", "does not belong to this version");
    setenv("GPUVEC_JIT_TIMEOUT", "1", 1);
    expect_interpreter_with("GPUVEC_JIT_HELPER", "./hung", "helper program gave no answer in 1 s");
    unsetenv("GPUVEC_JIT_TIMEOUT");
}

/* The bits of shape choose the operations, so no two shapes have the same code. */
static void run_shape(unsigned shape)
{
    char text[200] = "y = x";
    size_t length = strlen(text);

    for (int bit = 0; bit < 13; bit++)
        length += (size_t)snprintf(text + length, sizeof text - length, "; y %c= x",
                                   shape >> bit & 1 ? '+' : '-');
    CHECK_OK(on.ctx, GPUVEC_EVAL(on.ctx, text, on.x, on.y));
    if (shape % 500 == 0)
        CHECK(strstr(report_on(text), "has not run enough"));
}

static void cold_formulas_are_forgotten(gpuvec_context *unused)
{
    size_t early_peak = 0;

    (void)unused;
    if (!begin(GPUVEC_JIT_BACKGROUND))
        return;
    for (unsigned shape = 0; shape < 6000; shape++) {
        run_shape(shape);
        if (shape == 2000)
            early_peak = on.book.peak_bytes;
    }
    CHECK(on.book.peak_bytes <= early_peak + early_peak / 20);
    CHECK_INT(on.modules, 0);
    end();
}

int main(void)
{
    static const tap_case cases[] = {
        {"a short formula is compiled after 300 calls, and not after 200",
         a_cold_formula_is_not_compiled, TAP_BACKENDS},
        {"a hot formula changes tier, and keeps its bits", a_hot_formula_changes_tier,
         TAP_BACKENDS},
        {"code that is ready is loaded by whichever pass finds the GPU idle",
         any_pass_loads_in_a_lull, TAP_CPU},
        {"a GPU that is never idle is seldom asked, and gets the code at last",
         a_busy_gpu_gets_its_code_at_last, TAP_CPU},
        {"a long formula starts a compile, and does not wait", a_long_formula_does_not_wait,
         TAP_BACKENDS},
        {"warming up compiles formulas and operators", warming_up_compiles_what_has_run,
         TAP_BACKENDS},
        {"a new number compiles nothing", numbers_compile_nothing, TAP_BACKENDS},
        {"without code the interpreter carries on, and explain says why",
         the_interpreter_carries_on, TAP_BACKENDS},
        {"so it does with a missing, killed, foreign or hung helper", a_bad_helper_is_explained,
         TAP_BACKENDS},
        {"cold formulas are not compiled, and are forgotten", cold_formulas_are_forgotten, TAP_CPU},
    };

    return TAP_RUN(cases);
}
