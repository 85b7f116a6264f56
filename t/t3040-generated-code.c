/* SPDX-License-Identifier: MIT */
/*
 * NVRTC compiles the code that is generated for random formulas and for callers' operators. It
 * needs no GPU: the CPU back end runs the same plans, and each pass is compiled on its way there.
 */
#include <gpusparse.h>
#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "compiling/jobs.h"
#include "gpuvec/cpu/cpu-backend.h"
#include "gpuvec/jit/kernels.h"
#include "gpuvec/jit/source.h"
#include "gpuvec/runtime/context.h"
#include "random/formulas.h"

enum {
    MOST_CHILDREN = 16
};

static struct {
    size_t passes[GVEC_PASS_KINDS];
    bool failed;
} compiled;

/* NVRTC 13 has dropped sm_70. */
static int32_t oldest_architecture(void)
{
    static int32_t oldest;

    if (!oldest) {
        gvec_job *job = gvec_job_submit(SOME_KERNEL, 70, 0);

        oldest = job && gvec_job_wait(job) == GVEC_JOB_READY ? 70 : 75;
        gvec_job_free(job);
        tap_note("compiling for sm_%" PRId32 " and sm_90", oldest);
    }
    return oldest;
}

static int compare_sources(const void *a, const void *b)
{
    return strcmp(a, b);
}

/* Each round of a loop has the same passes. It keeps the source if that is new. */
static bool is_new(char *source)
{
    static void *seen;
    char *const *found = tsearch(source, &seen, compare_sources);

    return !found || *found == source;
}

static gpuvec_status compile_and_run(gpuvec_context *ctx, const gvec_pass *pass, void *module)
{
    const int32_t architectures[] = {oldest_architecture(), 90};
    char *source = pass->kind == GVEC_PASS_SORT ? NULL : gvec_kernel_source(pass);

    if (pass->kind == GVEC_PASS_SORT || (source && !is_new(source))) {
        free(source);
        return gvec_cpu_backend.executors[pass->kind].run(ctx, pass, module);
    }

    const size_t earlier = compiled.passes[pass->kind]++;
    gvec_job *job = source ? gvec_job_submit(source, architectures[earlier % 2], 0) : NULL;

    if (!job || gvec_job_wait(job) != GVEC_JOB_READY) {
        tap_fail(__FILE__, __LINE__, "%s", job ? gvec_job_failure(job) : "out of memory");
        compiled.failed = true;
    }
    gvec_job_free(job);
    return gvec_cpu_backend.executors[pass->kind].run(ctx, pass, module);
}

static void run_passes_through(gpuvec_context *ctx,
                               gpuvec_status (*run)(gpuvec_context *, const gvec_pass *, void *))
{
    static gvec_backend backend;

    backend = gvec_cpu_backend;
    for (size_t kind = 0; kind < GVEC_PASS_KINDS; kind++)
        backend.executors[kind].run = run;
    ctx->backend = &backend;
}

static void compile_every_pass(gpuvec_context *ctx)
{
    run_passes_through(ctx, compile_and_run);
    compiled.passes[GVEC_PASS_MAP] = compiled.passes[GVEC_PASS_FOLD] = 0;
    compiled.failed = false;
}

/* Returns whether it ran: some formulas hold a mistake on purpose. */
static bool run_formula(gpuvec_context *ctx, uint64_t seed)
{
    random_formula *formula = random_formula_new(seed, RANDOM_TINY);
    scenario_binding bound;
    const bool ran = scenario_bind(formula->scene, ctx, &bound) == GPUVEC_OK &&
                     gpuvec_eval(ctx, formula->scene->text, bound.args, bound.count) == GPUVEC_OK;

    if (compiled.failed) {
        tap_note("seed %" PRIu64, seed);
        scenario_print(formula->scene);
    }
    scenario_unbind(&bound);
    random_formula_free(formula);
    return ran;
}

static int child_count(void)
{
    const long processors = sysconf(_SC_NPROCESSORS_ONLN);

    return !tap_long() ? 1 : processors < MOST_CHILDREN ? (int)processors : MOST_CHILDREN;
}

/* A process compiles on one thread, so the formulas are shared among several. */
static int compile_share(int child)
{
    const char *chosen = getenv("GPUVEC_TEST_SEED");
    const uint64_t first = chosen ? strtoull(chosen, NULL, 10) : 0;
    const int formulas = tap_long() ? 150 : tap_quick() ? 2 : 8;
    gpuvec_context *ctx = tap_cpu_context(1);
    int tried = 0, ran = 0;

    if (!ctx)
        return EXIT_FAILURE;
    compile_every_pass(ctx);
    for (int seed = child; seed < formulas && !compiled.failed; seed += child_count(), tried++) {
        jobs_restart_deadline();
        ran += run_formula(ctx, first + (uint64_t)seed);
    }
    gpuvec_context_free(ctx);
    tap_note("%d of %d formulas ran, in %zu maps and %zu folds", ran, tried,
             compiled.passes[GVEC_PASS_MAP], compiled.passes[GVEC_PASS_FOLD]);
    return compiled.failed || 2 * ran < tried || !compiled.passes[GVEC_PASS_MAP];
}

static void random_formulas_compile(gpuvec_context *unused)
{
    const int count = child_count();
    pid_t children[MOST_CHILDREN];

    (void)unused;
    if (!jobs_begin())
        return;
    for (int child = 0; child < count; child++)
        children[child] = jobs_start_child(compile_share, child);
    for (int child = 0; child < count; child++)
        CHECK_INT(jobs_child_result(children[child]), EXIT_SUCCESS);
}

static void operators_compile(gpuvec_context *ctx)
{
    if (!jobs_begin())
        return;

    const gpuvec_vector *keys = VECTOR_OF(ctx, GPUVEC_I16, int16_t, 11, 12, 21);
    const gpuvec_vector *values = VECTOR_OF(ctx, GPUVEC_F32, float, 3, 4, 12);
    gpuvec_vector *out_keys = tap_vector(ctx, GPUVEC_F64, 2, NULL);
    gpuvec_vector *out_values = tap_vector(ctx, GPUVEC_U8, 2, NULL);
    double length = 0;

    compile_every_pass(ctx);
    CHECK_OK(ctx, gpuvec_reduce_by_key(keys, values, "a / 10 == b / 10", "b != 0 ? b : a", out_keys,
                                       out_values, NULL, NULL));
    CHECK_VALUES(out_values, uint8_t, 4, 12);
    CHECK_OK(ctx, gpuvec_reduce(values, "hypot(a, b)", GPUVEC_ARG(0), GPUVEC_ARG(&length)));
    CHECK_NEAR(length, 13, 1e-6);
    CHECK(compiled.passes[GVEC_PASS_FOLD] >= 2);
}

static size_t loops_offered;

static void *keep_nothing(gpuvec_context *ctx, const void *code, const char **cause)
{
    (void)code, (void)cause;
    return ctx;
}

static void free_nothing(gpuvec_context *ctx, void *module)
{
    (void)ctx, (void)module;
}

/* Only a loop whose code has compiled is offered. The CPU then runs its rounds. */
static bool decline_loop(void *module)
{
    (void)module;
    loops_offered++;
    return false;
}

static void pose_as_gpu(gpuvec_context *ctx, int32_t architecture)
{
    static gvec_backend backend;

    backend = gvec_cpu_backend;
    backend.id = GPUVEC_BACKEND_CUDA;
    backend.load = keep_nothing;
    backend.unload = free_nothing;
    backend.holds_loop = decline_loop;
    ctx->backend = &backend;
    ctx->options.jit = GPUVEC_JIT_EAGER;
    ctx->gpu.architecture = architecture;
    CHECK_OK(ctx, gvec_kernels_new(ctx));
}

static void whole_loops_compile(gpuvec_context *ctx)
{
    if (!jobs_begin())
        return;

    gpuvec_vector *x = VECTOR_OF(ctx, GPUVEC_F64, double, 1, 2, 3);
    const gpuvec_vector *at = VECTOR_OF(ctx, GPUVEC_I32, int32_t, 0, 2, 2, 3);

    pose_as_gpu(ctx, oldest_architecture());
    CHECK_OK(ctx, GPUVEC_EVAL(ctx,
                              "repeat (1) while (sum(x) < 99) {"
                              "    x = segsum(x, at); repeat (2) { x[at[:3]] += max(x) }"
                              "}",
                              x, at));
    CHECK_VALUES(x, double, 15, 0, 27);
    CHECK(loops_offered > 0);
}

static char *last_source;

static gpuvec_status keep_source(gpuvec_context *ctx, const gvec_pass *pass, void *module)
{
    free(last_source);
    last_source = gvec_kernel_source(pass);
    return gvec_cpu_backend.executors[pass->kind].run(ctx, pass, module);
}

/* The disk cache's file names come from the source alone, so this holds for them too. */
static void no_text_reaches_the_source(gpuvec_context *ctx)
{
    gpuvec_vector *x = VECTOR_OF(ctx, GPUVEC_F32, float, 1, 2);

    run_passes_through(ctx, keep_source);
    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "x = x * 3.5 + k", x, GPUVEC_AS("k", 7)));

    char *plain = last_source;

    last_source = NULL;
    CHECK_OK(ctx,
             GPUVEC_EVAL(ctx, "/* \n#error\n */ let asm = main * 35e-1; main = asm + NULL // }",
                         GPUVEC_AS("main", x), GPUVEC_AS("NULL", 12345)));
    CHECK(plain && last_source && strcmp(plain, last_source) == 0);
    free(plain);
    free(last_source);
    last_source = NULL;
}

static void only_random_functions_bring_their_header(gpuvec_context *ctx)
{
    gpuvec_vector *x = VECTOR_OF(ctx, GPUVEC_F32, float, 1, 2);

    run_passes_through(ctx, keep_source);
    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "x += sin(f32(index(x)))", x));
    CHECK(last_source && !strstr(last_source, "gvec_philox(") &&
          !strstr(last_source, "GVEC_TAIL_TERMS"));
    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "x += uniformf(1, index(x))", x));
    CHECK(last_source && strstr(last_source, "gvec_philox(") &&
          strstr(last_source, "GVEC_TAIL_TERMS"));
    free(last_source);
    last_source = NULL;
}

static void random_functions_compile(gpuvec_context *ctx)
{
    if (!jobs_begin())
        return;

    gpuvec_vector *x = VECTOR_OF(ctx, GPUVEC_F64, double, 1, 2);

    compile_every_pass(ctx);
    CHECK_OK(ctx, GPUVEC_EVAL(ctx,
                              "let i = index(x); x = normal(1, i) + normalf(1, i) +"
                              "uniform(1, i) + uniformf(1, i) + random_bits(1, i)",
                              x));
    CHECK_INT(compiled.passes[GVEC_PASS_MAP], 1);
}

static void lookups_compile(gpuvec_context *ctx)
{
    gpusparse_map *map = NULL;
    gpuvec_vector *has = NULL, *k = tap_vector(ctx, GPUVEC_I32, 5000, NULL);
    int64_t found = -1;

    if (!jobs_begin())
        return;
    CHECK_OK(ctx, gpusparse_map_new(ctx, GPUVEC_U64, &map));
    CHECK_OK(ctx, gpusparse_by_key(map, NULL, &has));
    compile_every_pass(ctx);
    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "k = has[k + 1]", k, has));
    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "found = count(has[k]) + cumsum(has[k])[1]", &found, k, has));
    CHECK_INT(found, 0);
    CHECK(compiled.passes[GVEC_PASS_MAP] >= 2 && compiled.passes[GVEC_PASS_SCAN] == 1);
    gpuvec_vector_free(has);
    gpusparse_map_free(map);
}

int main(void)
{
    static const tap_case cases[] = {
        {"the code of random formulas compiles", random_formulas_compile, TAP_CPU},
        {"the code of a caller's operators compiles", operators_compile, TAP_CPU},
        {"the code of a whole loop compiles", whole_loops_compile, TAP_CPU},
        {"names, comments and numbers leave no trace in the code", no_text_reaches_the_source,
         TAP_CPU},
        {"the random functions' code compiles", random_functions_compile, TAP_CPU},
        {"the code of a map's lookups compiles", lookups_compile, TAP_CPU},
        {"other code goes without their header", only_random_functions_bring_their_header, TAP_CPU},
    };

    return TAP_RUN(cases);
}
