/* SPDX-License-Identifier: MIT */
/*
 * What the benchmark programs share: selection by name, timing, checks and the output's format.
 *
 * Each workload prints one tab-separated line: name, our microseconds, peer, its microseconds,
 * ratio (peer / ours), target, and "ok" or "short". Everything else goes to stderr.
 */
#ifndef BENCH_H
#define BENCH_H

#include <gpuvec.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Each argument selects the workload of that name, and those that add "-suffix" to it. */
void bench_start(int argc, char **argv);
/* Returns main's exit status: a failure for a wrong result or an unknown name, not for "short". */
int bench_finish(void);
/* Whether a workload is selected. With no arguments, all are, except that GPUVEC_JIT=off leaves
 * out first, compile and those of the CPU. */
bool bench_wanted(const char *name);

/* NULL, after a note, if there is no such device. */
gpuvec_context *bench_context(gpuvec_backend backend);

typedef void bench_step_fn(void *user);

/* Wall-clock microseconds. */
double bench_now(void);
/* The median time of run, after two runs and 20 ms that do not count. prepare, which may be NULL,
 * goes before each run and is not timed. Both must return with their stream drained. Under
 * GPUVEC_JIT=off, which can be slow, it stops after half a second and at least one run. */
double bench_median(size_t runs, bench_step_fn *prepare, bench_step_fn *run, void *user);
/* Drops those 20 ms, for a program that never lets the device idle. */
void bench_assume_busy(void);
/* Runs once, waits for the native code of what ran, and then takes the median. */
double bench_warm_median(gpuvec_context *ctx, size_t runs, bench_step_fn *prepare,
                         bench_step_fn *run, void *user);

/* Returns correct. If it is false, the program will fail, and the caller reports no time. */
bool bench_verify(const char *name, bool correct);
/* A target of 0 is none, for the points of a sweep: the last two fields are then "-". */
void bench_report(const char *name, double ours, const char *peer, double theirs, double target);
void bench_note(const char *format, ...) __attribute__((format(printf, 1, 2)));
void bench_die(const char *format, ...) __attribute__((format(printf, 1, 2), noreturn));

/* Ends the program unless the library's call succeeds. */
#define BENCH_OK(ctx, call) bench_require(ctx, call, __FILE__, __LINE__)
void bench_require(const gpuvec_context *ctx, gpuvec_status status, const char *file, int line);

#ifdef __cplusplus
}

#include <utility>

// The same two timers, for lambdas.
template <class Prepare, class Run>
struct bench_steps {
    Prepare &prepare;
    Run &run;

    static void call_prepare(void *self)
    {
        static_cast<bench_steps *>(self)->prepare();
    }
    static void call_run(void *self)
    {
        static_cast<bench_steps *>(self)->run();
    }
};

template <class Prepare, class Run>
double bench_median(size_t runs, Prepare prepare, Run run)
{
    bench_steps<Prepare, Run> steps{prepare, run};

    return bench_median(runs, steps.call_prepare, steps.call_run, &steps);
}

template <class Prepare, class Run>
double bench_warm_median(gpuvec_context *ctx, size_t runs, Prepare prepare, Run run)
{
    bench_steps<Prepare, Run> steps{prepare, run};

    return bench_warm_median(ctx, runs, steps.call_prepare, steps.call_run, &steps);
}

template <class Run>
double bench_median(size_t runs, Run run)
{
    return bench_median(
        runs, [] {}, std::move(run));
}

template <class Run>
double bench_warm_median(gpuvec_context *ctx, size_t runs, Run run)
{
    return bench_warm_median(
        ctx, runs, [] {}, std::move(run));
}
#endif

#ifdef __CUDACC__
// Ends the program unless the CUDA call succeeds.
#define BENCH_CUDA(call) bench_require_cuda(call, __FILE__, __LINE__)

inline void bench_require_cuda(cudaError_t error, const char *file, int line)
{
    if (error != cudaSuccess)
        bench_die("%s:%d: %s", file, line, cudaGetErrorString(error));
}

#define BENCH_ANYWHERE __host__ __device__
#else
#define BENCH_ANYWHERE
#endif

/* A random number that depends on index alone (SplitMix64), so that inputs fill in parallel. */
static inline BENCH_ANYWHERE uint64_t bench_hash(uint64_t index)
{
    uint64_t bits = (index + 1) * 0x9e3779b97f4a7c15U;

    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

#endif
