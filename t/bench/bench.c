/* SPDX-License-Identifier: MIT */
/* Selects, times and reports the workloads of a benchmark program. */
#include "bench.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    UNCOUNTED_RUNS = 2,
    UNCOUNTED_MICROSECONDS = 20000, /* for the clocks to rise after a pause */
    MOST_MICROSECONDS_WITHOUT_JIT = 500000
};

static char **selections;
static bool *matched;
static size_t selection_count;
static bool failed;
static double uncounted_microseconds = UNCOUNTED_MICROSECONDS;

static void print_note(const char *format, va_list args)
{
    vfprintf(stderr, format, args);
    fputc('\n', stderr);
}

void bench_note(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    fputs("# ", stderr);
    print_note(format, args);
    va_end(args);
}

void bench_die(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    print_note(format, args);
    va_end(args);
    exit(EXIT_FAILURE);
}

void bench_require(const gpuvec_context *ctx, gpuvec_status status, const char *file, int line)
{
    if (status != GPUVEC_OK)
        bench_die("%s:%d: %s", file, line, gpuvec_context_error(ctx));
}

void bench_start(int argc, char **argv)
{
    selections = argv + 1;
    selection_count = (size_t)argc - 1;
    matched = calloc((size_t)argc, sizeof *matched);
    if (!matched)
        bench_die("out of memory");
}

int bench_finish(void)
{
    for (size_t i = 0; i < selection_count; i++) {
        if (!matched[i]) {
            bench_note("no workload that can run here is called \"%s\"", selections[i]);
            failed = true;
        }
    }
    free(matched);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

static bool jit_is_off(void)
{
    const char *mode = getenv("GPUVEC_JIT");

    return mode && strcmp(mode, "off") == 0;
}

static bool has_stem(const char *name, const char *stem)
{
    const size_t length = strlen(stem);

    return strncmp(name, stem, length) == 0 && (!name[length] || name[length] == '-');
}

/* With compilation off, the start-up times mean nothing, and the CPU's would only repeat. */
static bool is_wanted_by_default(const char *name)
{
    return !jit_is_off() ||
           !(has_stem(name, "first") || has_stem(name, "compile") || has_stem(name, "cpu"));
}

bool bench_wanted(const char *name)
{
    bool wanted = selection_count == 0 && is_wanted_by_default(name);

    for (size_t i = 0; i < selection_count; i++)
        if (has_stem(name, selections[i]))
            wanted = matched[i] = true;
    return wanted;
}

gpuvec_context *bench_context(gpuvec_backend backend)
{
    gpuvec_options *options;
    gpuvec_context *ctx;

    BENCH_OK(NULL, gpuvec_options_new(&options));
    BENCH_OK(NULL, gpuvec_options_set_backend(options, backend));

    const gpuvec_status status = gpuvec_context_new(options, &ctx);

    gpuvec_options_free(options);
    if (status == GPUVEC_ERROR_NO_DEVICE) {
        bench_note("skipping the GPU's workloads: %s", gpuvec_context_error(NULL));
        return NULL;
    }
    BENCH_OK(NULL, status);
    bench_note("%s", gpuvec_context_description(ctx));
    return ctx;
}

double bench_now(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static int compare_times(const void *left, const void *right)
{
    const double a = *(const double *)left;
    const double b = *(const double *)right;

    return (a > b) - (a < b);
}

static double time_once(bench_step_fn *prepare, bench_step_fn *run, void *user)
{
    if (prepare)
        prepare(user);

    const double start = bench_now();

    run(user);
    return bench_now() - start;
}

void bench_assume_busy(void)
{
    uncounted_microseconds = 0;
}

double bench_median(size_t runs, bench_step_fn *prepare, bench_step_fn *run, void *user)
{
    double *times = calloc(runs, sizeof *times);
    const double start = bench_now();
    const double deadline = jit_is_off() ? start + MOST_MICROSECONDS_WITHOUT_JIT : INFINITY;
    size_t counted = 0;

    if (!times)
        bench_die("out of memory");
    for (size_t i = 0; i < UNCOUNTED_RUNS || bench_now() - start < uncounted_microseconds; i++)
        if (bench_now() < deadline)
            time_once(prepare, run, user);
    do
        times[counted++] = time_once(prepare, run, user);
    while (counted < runs && bench_now() < deadline);
    qsort(times, counted, sizeof *times, compare_times);

    const double median = times[counted / 2];

    free(times);
    return median;
}

double bench_warm_median(gpuvec_context *ctx, size_t runs, bench_step_fn *prepare,
                         bench_step_fn *run, void *user)
{
    time_once(prepare, run, user);
    BENCH_OK(ctx, gpuvec_context_warm_up(ctx));
    return bench_median(runs, prepare, run, user);
}

bool bench_verify(const char *name, bool correct)
{
    if (!correct) {
        bench_note("%s: wrong result, so its time does not count", name);
        failed = true;
    }
    return correct;
}

void bench_report(const char *name, double ours, const char *peer, double theirs, double target)
{
    const double ratio = theirs / ours;

    printf("%s\t%.2f\t%s\t%.2f\t%.3f\t", name, ours, peer, theirs, ratio);
    if (target > 0)
        printf("%g\t%s\n", target, ratio >= target ? "ok" : "short");
    else
        printf("-\t-\n");
    fflush(stdout);
}
