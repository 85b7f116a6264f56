/* SPDX-License-Identifier: MIT */
/* Runs problems in memory that they share: first to have them compiled, then to check and time. */
#include "trial.h"

#include <math.h>

typedef struct arena {
    const machine *device;
    trial_effort effort;
    gpuvec_vector *memory[OPERANDS];
    operands on;
    void (*peer)(const operands *on); /* NULL for the limit */
    gpuvec_status status;             /* the first failure while timing */
} arena;

static size_t operand_bytes(const problem *job)
{
    return problem_elements(job) * gpuvec_type_size(job->type);
}

/* A copy moves each of its bytes twice. */
static size_t limit_bytes(const problem *job)
{
    return operand_bytes(job) * job->family->arrays_moved / 2;
}

static void allocate(arena *space, const trial *trials, size_t count)
{
    gpuvec_context *ctx = space->on.ctx;
    size_t bytes = 1;

    for (size_t i = 0; i < count; i++) {
        const problem *job = &trials[i].problem;

        if (job->family->contest)
            continue;
        bytes = operand_bytes(job) > bytes ? operand_bytes(job) : bytes;
        bytes = limit_bytes(job) > bytes ? limit_bytes(job) : bytes;
    }
    for (size_t i = 0; i < OPERANDS; i++) {
        BENCH_OK(ctx, gpuvec_vector_new(ctx, GPUVEC_U8, bytes, &space->memory[i]));
        BENCH_OK(ctx, gpuvec_vector_data(space->memory[i], &space->on.data[i]));
    }
}

static void free_vectors(operands *on)
{
    gpuvec_vector_free(on->x);
    gpuvec_vector_free(on->y);
    gpuvec_vector_free(on->out);
}

static void wrap_vectors(operands *on, const problem *job)
{
    const size_t n = problem_elements(job);
    const bool single = job->family->gives_position;

    free_vectors(on);
    on->problem = job;
    BENCH_OK(on->ctx, gpuvec_vector_wrap(on->ctx, job->type, on->data[OPERAND_X], n, &on->x));
    BENCH_OK(on->ctx, gpuvec_vector_wrap(on->ctx, job->type, on->data[OPERAND_Y], n, &on->y));
    BENCH_OK(on->ctx, gpuvec_vector_wrap(on->ctx, single ? GPUVEC_I64 : job->type,
                                         on->data[OPERAND_OUT], single ? 1 : n, &on->out));
}

static bool succeeded(const arena *space, const char *name, gpuvec_status status)
{
    if (status != GPUVEC_OK)
        bench_note("%s: %s", name, gpuvec_context_error(space->on.ctx));
    return bench_verify(name, status == GPUVEC_OK);
}

/* Faces, edges and corners go wrong most easily, so half of all coordinates are at an end. */
static position sample_position(const problem *job, uint64_t *state)
{
    position at;

    for (size_t axis = 0; axis < PROBLEM_AXES; axis++) {
        if (random_flip(state))
            at.along[axis] = bench_hash((*state)++) % job->extent[axis];
        else
            at.along[axis] = random_flip(state) ? 0 : job->extent[axis] - 1;
    }
    return at;
}

/* NaN if it cannot be read. */
static double element_of(const gpuvec_vector *vector, size_t index)
{
    const gpuvec_type type = gpuvec_vector_type(vector);
    union {
        float f32;
        double f64;
        int32_t i32;
        int64_t i64;
        uint16_t f16;
    } value;

    if (gpuvec_vector_get(vector, index, &value) != GPUVEC_OK)
        return NAN;
    if (type == GPUVEC_F16) /* the results are positive and normal */
        return ldexp(1024 + value.f16 % 1024, value.f16 / 1024 - 25);
    if (type == GPUVEC_F32 || type == GPUVEC_F64)
        return type == GPUVEC_F32 ? value.f32 : value.f64;
    return type == GPUVEC_I32 ? value.i32 : (double)value.i64;
}

static bool samples_agree(const arena *space, const char *name, const char *whose)
{
    const problem *job = space->on.problem;
    const gpuvec_type type = gpuvec_vector_type(space->on.out);
    const double tolerance = type == GPUVEC_F32   ? 1e-5
                             : type == GPUVEC_F64 ? 1e-11
                             : type == GPUVEC_F16 ? 0x1p-11
                                                  : 0;
    const bool single = job->family->gives_position;
    uint64_t state = 0;

    for (size_t i = 0; i < (single ? 1 : space->effort.samples); i++) {
        const position at = single ? (position){{0}} : sample_position(job, &state);
        const double expected = job->family->expected(job, at);
        const double found = element_of(space->on.out, problem_offset(job, at));

        if (!(fabs(found - expected) <= tolerance * (fabs(expected) + job->family->error_floor))) {
            bench_note("%s: %s element (%zu, %zu, %zu) is %.17g, not %.17g", name, whose,
                       at.along[0], at.along[1], at.along[2], found, expected);
            return bench_verify(name, false);
        }
    }
    return true;
}

static bool check(const arena *space, const char *name)
{
    const operands *on = &space->on;
    const family *kind = on->problem->family;

    for (operand which = 0; which < OPERANDS; which++)
        space->device->fill(on, which);
    if (kind->prepare && !succeeded(space, name, kind->prepare(on)))
        return false;
    if (!succeeded(space, name, kind->run(on)) ||
        !succeeded(space, name, gpuvec_context_sync(on->ctx)) || !samples_agree(space, name, "our"))
        return false;
    if (!space->peer)
        return true;
    space->device->fill(on, OPERAND_OUT);
    space->peer(on);
    return samples_agree(space, name, "the peer's");
}

static void run_ours(void *user)
{
    arena *space = user;

    for (size_t i = 0; i < space->effort.calls && space->status == GPUVEC_OK; i++)
        space->status = space->on.problem->family->run(&space->on);
    space->device->drain(space->on.ctx);
}

static void run_theirs(void *user)
{
    const arena *space = user;
    const operands *on = &space->on;

    for (size_t i = 0; i < space->effort.calls; i++) {
        if (space->peer)
            space->peer(on);
        else
            space->device->copy(on->ctx, on->data[OPERAND_OUT], on->data[OPERAND_X],
                                limit_bytes(on->problem));
    }
    space->device->drain(on->ctx);
}

static void measure_rivals(arena *space, trial *one)
{
    for (const rival *other = one->problem.family->rivals; other->name; other++) {
        space->device->fill(&space->on, OPERAND_OUT);
        space->peer = other->run;
        other->run(&space->on);
        if (!bench_verify(one->name, other->is_right(&space->on))) {
            bench_note("%s: the result of %s is wrong", one->name, other->name);
            one->peer = NULL;
            return;
        }

        const double time =
            bench_median(space->effort.runs, NULL, run_theirs, space) / (double)space->effort.calls;

        if (!one->peer || time < one->theirs) {
            one->peer = other->name;
            one->theirs = time;
        }
    }
}

static void measure(arena *space, trial *one)
{
    const bool on_cpu = space->device->backend == GPUVEC_BACKEND_CPU;
    const family *kind = one->problem.family;
    const double calls = (double)space->effort.calls;

    if (kind->contest) {
        kind->contest(&(contest_terms){space->on.ctx, space->effort, .rehearsal = false}, one);
        return;
    }
    wrap_vectors(&space->on, &one->problem);
    space->peer = on_cpu ? kind->loop : kind->kernel;
    space->status = GPUVEC_OK;
    /* A long list can push a formula's code out of the context, so it is asked for again. */
    if (!succeeded(space, one->name, kind->run(&space->on)) ||
        !succeeded(space, one->name, gpuvec_context_warm_up(space->on.ctx)) ||
        !check(space, one->name))
        return;
    one->ours = bench_median(space->effort.runs, NULL, run_ours, space) / calls;
    if (!succeeded(space, one->name, space->status))
        return;
    if (kind->rivals && !on_cpu) {
        measure_rivals(space, one);
        return;
    }
    one->theirs = bench_median(space->effort.runs, NULL, run_theirs, space) / calls;
    one->peer = !space->peer ? "the limit" : on_cpu ? "OpenMP loop" : "plain kernel";
}

/* Lets the compiles run side by side. A failure here comes again, and is reported, in measure. */
static void compile_all(arena *space, trial *trials, size_t count)
{
    const double start = bench_now();

    for (size_t i = 0; i < count; i++) {
        const family *kind = trials[i].problem.family;

        if (kind->contest) {
            kind->contest(&(contest_terms){space->on.ctx, space->effort, .rehearsal = true},
                          &trials[i]);
        } else {
            wrap_vectors(&space->on, &trials[i].problem);
            (void)kind->run(&space->on);
        }
    }
    (void)gpuvec_context_warm_up(space->on.ctx);
    bench_note("first runs and compiles took %.1f s", (bench_now() - start) / 1e6);
}

void trials_run(const machine *device, trial_effort effort, trial *trials, size_t count,
                trials_progress_fn *progress)
{
    arena space = {.device = device, .effort = effort};

    space.on.ctx = count ? bench_context(device->backend) : NULL;
    if (!space.on.ctx)
        return;
    allocate(&space, trials, count);
    if (device->backend == GPUVEC_BACKEND_CUDA)
        compile_all(&space, trials, count);
    for (size_t i = 0; i < count; i++) {
        measure(&space, &trials[i]);
        progress(trials, i + 1);
    }
    free_vectors(&space.on);
    for (size_t i = 0; i < OPERANDS; i++)
        gpuvec_vector_free(space.memory[i]);
    gpuvec_context_free(space.on.ctx);
}

static void report_last(trial *trials, size_t done)
{
    const trial *one = &trials[done - 1];

    if (one->peer)
        bench_report(one->name, one->ours, one->peer, one->theirs, one->problem.family->target);
}

void trials_report_wanted(trial_effort effort, trial *trials, size_t count)
{
    size_t wanted = 0;

    for (size_t i = 0; i < count; i++)
        if (bench_wanted(trials[i].name))
            trials[wanted++] = trials[i];
    trials_run(&machine_gpu, effort, trials, wanted, report_last);
}
