/* SPDX-License-Identifier: MIT */
/* Decides what is worth compiling, and hands a pass its module once that is ready. */
#include "kernels.h"

#include <stdio.h>
#include <stdlib.h>

#include "compiler.h"
#include "lull.h"
#include "maths.h"
#include "source.h"
#include "structure.h"

enum {
    BUCKETS = 256,
    MOST_IDLE = 256,
    MOST_MODULES = 1024
};

/*
 * Heat is in elements times instructions. A launch adds what its larger parameters cost, so a small
 * formula is compiled after some hundred calls, and one over 2^26 elements after the first.
 */
#define LAUNCH_HEAT (UINT64_C(1) << 20)
#define WORTH_COMPILING (UINT64_C(1) << 28)
/* Code that is ready waits for an idle GPU, until bytecode has done some tenths of a second more.
 */
#define WORTH_A_STALL (UINT64_C(1) << 38)

struct gvec_kernel {
    gvec_kernel *next;
    size_t passes; /* that are attached */
    uint64_t hash;
    uint64_t heat;
    gvec_job *job;
    void *module;
    const char *failure;
    bool deferred;    /* its code is ready, and awaits an idle GPU */
    bool captured;    /* by a CUDA graph, so it stays until the context ends */
    gvec_pass pass[]; /* its structure */
};

typedef struct gvec_kernels {
    gvec_kernel *buckets[BUCKETS];
    size_t count;
    size_t sweep_at;
    size_t modules;
    size_t deferred;
    gvec_lull_watch lull;
} gvec_kernels;

static size_t kernel_bytes(const gvec_pass *pass)
{
    return sizeof(gvec_kernel) + gvec_structure_bytes(pass);
}

gpuvec_status gvec_kernels_new(gpuvec_context *ctx)
{
    if (!ctx->backend->load || ctx->options.jit == GPUVEC_JIT_OFF)
        return GPUVEC_OK;
    ctx->kernels = gvec_host_new(ctx, sizeof *ctx->kernels);
    if (!ctx->kernels)
        return GPUVEC_ERROR_MEMORY;
    ctx->kernels->sweep_at = MOST_IDLE;
    return GPUVEC_OK;
}

static void set_deferred(gvec_kernels *kernels, gvec_kernel *kernel, bool deferred)
{
    kernels->deferred += (size_t)deferred - kernel->deferred;
    kernel->deferred = deferred;
}

static void drop(gpuvec_context *ctx, gvec_kernel **link)
{
    gvec_kernel *kernel = *link;

    *link = kernel->next;
    ctx->kernels->count--;
    set_deferred(ctx->kernels, kernel, false);
    gvec_job_free(kernel->job);
    if (kernel->module) {
        ctx->backend->unload(ctx, kernel->module);
        ctx->kernels->modules--;
    }
    gvec_host_free(ctx, kernel, kernel_bytes(kernel->pass));
}

void gvec_kernels_free(gpuvec_context *ctx)
{
    for (size_t i = 0; ctx->kernels && i < BUCKETS; i++)
        while (ctx->kernels->buckets[i])
            drop(ctx, &ctx->kernels->buckets[i]);
    gvec_host_free(ctx, ctx->kernels, sizeof *ctx->kernels);
}

/* Unloading waits for the GPU, so a busy one is made to do it only when little room is left. */
static bool should_unload(gpuvec_context *ctx)
{
    gvec_kernels *kernels = ctx->kernels;

    return kernels->modules > MOST_MODULES / 2 && !ctx->backend->capturing(ctx) &&
           (kernels->modules >= MOST_MODULES - MOST_IDLE ||
            gvec_lull_has_come(ctx, &kernels->lull));
}

/* Drops the kernels that no plan uses. */
static void sweep(gpuvec_context *ctx)
{
    gvec_kernels *kernels = ctx->kernels;
    const bool unload = should_unload(ctx);

    for (size_t i = 0; i < BUCKETS; i++) {
        for (gvec_kernel **link = &kernels->buckets[i]; *link;) {
            if ((*link)->passes || (*link)->captured || ((*link)->module && !unload))
                link = &(*link)->next;
            else
                drop(ctx, link);
        }
    }
    kernels->sweep_at = kernels->count + MOST_IDLE;
}

static gvec_kernel *find(const gvec_kernels *kernels, const gvec_pass *pass, uint64_t hash)
{
    gvec_kernel *kernel = kernels->buckets[hash % BUCKETS];

    while (kernel && !(kernel->hash == hash && gvec_same_structure(kernel->pass, pass)))
        kernel = kernel->next;
    return kernel;
}

static void submit(gpuvec_context *ctx, gvec_kernel *kernel)
{
    if (kernel->module || kernel->failure || kernel->job || ctx->kernels->modules >= MOST_MODULES)
        return;

    char *source = gvec_kernel_source(kernel->pass);
    char *whole = source ? gvec_with_carried_maths(kernel->pass, ctx->gpu.toolkit, source) : NULL;

    if (whole)
        kernel->job = gvec_job_submit(whole, ctx->gpu.architecture, ctx->gpu.toolkit);
    free(whole);
    free(source);
    /* If that failed, the kernel has to earn another try. */
    kernel->heat = 1;
}

static gpuvec_status attach(gpuvec_context *ctx, gvec_pass *pass)
{
    gvec_kernels *kernels = ctx->kernels;
    const uint64_t hash = gvec_hash_structure(pass);
    gvec_kernel *kernel = find(kernels, pass, hash);

    if (!kernel) {
        if (kernels->count >= kernels->sweep_at)
            sweep(ctx);
        kernel = gvec_host_new(ctx, kernel_bytes(pass));
        if (!kernel)
            return GPUVEC_ERROR_MEMORY;
        kernel->hash = hash;
        gvec_copy_structure(kernel->pass, pass);
        kernel->next = kernels->buckets[hash % BUCKETS];
        kernels->buckets[hash % BUCKETS] = kernel;
        kernels->count++;
    }
    kernel->passes++;
    pass->kernel = kernel;
    return GPUVEC_OK;
}

static bool is_loop_of_way(const gvec_pass *pass, gvec_loop_way way)
{
    return pass->kind == GVEC_PASS_LOOP && pass->words[GVEC_LOOP_WAY] == way;
}

gpuvec_status gvec_kernels_attach(gpuvec_context *ctx, gvec_pass *passes, size_t count)
{
    gpuvec_status status = GPUVEC_OK;

    if (!ctx->kernels)
        return GPUVEC_OK;
    for (size_t i = 0; status == GPUVEC_OK && i < count; i++)
        if (passes[i].kind != GVEC_PASS_SORT && passes[i].kind != GVEC_PASS_EXCHANGE &&
            !is_loop_of_way(&passes[i], GVEC_WHOLE_NEVER))
            status = attach(ctx, &passes[i]);
    /* The call will wait for each of its kernels in turn, so let them all compile at once. */
    for (size_t i = 0; ctx->options.jit == GPUVEC_JIT_EAGER && status == GPUVEC_OK && i < count;
         i += is_loop_of_way(&passes[i], GVEC_WHOLE_ALWAYS) ? gvec_pass_span(&passes[i]) : 1)
        if (passes[i].kernel && !is_loop_of_way(&passes[i], GVEC_WHOLE_IN_CAPTURE))
            submit(ctx, passes[i].kernel);
    return status;
}

void gvec_kernel_detach(gvec_pass *pass)
{
    if (pass->kernel)
        pass->kernel->passes--;
    pass->kernel = NULL;
}

static void collect(gpuvec_context *ctx, gvec_kernel *kernel, gvec_job_state state)
{
    size_t bytes;

    if (state == GVEC_JOB_PENDING)
        return;
    if (state == GVEC_JOB_FAILED) {
        kernel->failure = gvec_job_failure(kernel->job);
        return;
    }
    if (state == GVEC_JOB_READY) {
        kernel->module =
            ctx->backend->load(ctx, gvec_job_code(kernel->job, &bytes), &kernel->failure);
        ctx->kernels->modules += kernel->module != NULL;
    }
    set_deferred(ctx->kernels, kernel, false);
    gvec_job_free(kernel->job);
    kernel->job = NULL;
}

static void compile_now(gpuvec_context *ctx, gvec_kernel *kernel)
{
    enum {
        MOST_TRIES = 3
    };

    /* A job is dropped when the queue is full, which is no reason to give up. */
    for (int32_t tries = 0; tries < MOST_TRIES && !kernel->module && !kernel->failure; tries++) {
        submit(ctx, kernel);
        if (kernel->job)
            collect(ctx, kernel, gvec_job_wait(kernel->job));
    }
}

static void for_each_kernel(gpuvec_context *ctx, void (*act)(gpuvec_context *, gvec_kernel *))
{
    for (size_t i = 0; i < BUCKETS; i++)
        for (gvec_kernel *kernel = ctx->kernels->buckets[i]; kernel; kernel = kernel->next)
            act(ctx, kernel);
}

static void load_if_deferred(gpuvec_context *ctx, gvec_kernel *kernel)
{
    if (kernel->deferred)
        collect(ctx, kernel, GVEC_JOB_READY);
}

/* Counts a run on bytecode, and takes the kernel a step towards compiled code. */
static void advance(gpuvec_context *ctx, gvec_kernel *kernel, uint64_t work)
{
    if (!kernel->job || kernel->deferred)
        kernel->heat += LAUNCH_HEAT + work;
    if (!kernel->job) {
        if (kernel->heat >= WORTH_COMPILING)
            submit(ctx, kernel);
        return;
    }

    const gvec_job_state state = gvec_job_poll(kernel->job);

    if (state == GVEC_JOB_READY)
        set_deferred(ctx->kernels, kernel, true);
    else
        collect(ctx, kernel, state);
}

void *gvec_kernel_for_run(gpuvec_context *ctx, const gvec_pass *pass, bool capturing)
{
    gvec_kernel *kernel = pass->kernel;

    if (!kernel)
        return NULL;
    if (capturing) {
        kernel->captured = kernel->module != NULL;
        return kernel->module;
    }
    if (!kernel->module && !kernel->failure) {
        /* Only a warm-up compiles what only a capture would use. */
        if (is_loop_of_way(pass, GVEC_WHOLE_IN_CAPTURE))
            kernel->heat |= 1;
        else if (ctx->options.jit == GPUVEC_JIT_EAGER)
            compile_now(ctx, kernel);
        else
            advance(ctx, kernel, pass->work + (gvec_pass_span(pass) - 1) * LAUNCH_HEAT);
    }
    /* In a loop, the GPU may be idle only before one of the passes, which then loads for all. */
    if (ctx->kernels->deferred && ((kernel->deferred && kernel->heat >= WORTH_A_STALL) ||
                                   gvec_lull_has_come(ctx, &ctx->kernels->lull)))
        for_each_kernel(ctx, load_if_deferred);
    return kernel->module;
}

static void submit_if_it_ran(gpuvec_context *ctx, gvec_kernel *kernel)
{
    if (kernel->passes && kernel->heat)
        submit(ctx, kernel);
}

static void finish_if_it_ran(gpuvec_context *ctx, gvec_kernel *kernel)
{
    if (kernel->passes && kernel->heat)
        compile_now(ctx, kernel);
}

gpuvec_status gpuvec_context_warm_up(gpuvec_context *ctx)
{
    const gpuvec_status status = gpuvec_private_enter(ctx);

    if (status != GPUVEC_OK || !ctx->kernels)
        return status;
    if (ctx->backend->capturing(ctx))
        return gpuvec_private_fail(ctx, GPUVEC_ERROR_ARGUMENT,
                                   "the stream is being captured; warm up before the capture");
    for_each_kernel(ctx, submit_if_it_ran);
    for_each_kernel(ctx, finish_if_it_ran);
    return GPUVEC_OK;
}

void gvec_kernel_describe(const gpuvec_context *ctx, const gvec_pass *pass, char *text, size_t room)
{
    const gvec_kernel *kernel =
        ctx->kernels ? find(ctx->kernels, pass, gvec_hash_structure(pass)) : NULL;
    const gvec_job_state state =
        kernel && kernel->job ? gvec_job_poll(kernel->job) : GVEC_JOB_DROPPED;
    const char *failure = state == GVEC_JOB_FAILED ? gvec_job_failure(kernel->job)
                          : kernel                 ? kernel->failure
                                                   : NULL;

    if (pass->kind == GVEC_PASS_EXCHANGE)
        snprintf(text, room, "the host, as one collective");
    else if (!ctx->backend->load)
        snprintf(text, room, "%s", ctx->description);
    else if (pass->kind == GVEC_PASS_SORT)
        snprintf(text, room, "the library's own kernels");
    else if (!ctx->kernels)
        snprintf(text, room, "the bytecode kernel; compiling is off");
    else if (failure)
        snprintf(text, room, "the bytecode kernel; compiling failed: %s", failure);
    else if (kernel && kernel->deferred)
        snprintf(text, room, "the bytecode kernel; its code will be loaded when the GPU is idle");
    else if ((kernel && kernel->module) || state == GVEC_JOB_READY)
        snprintf(text, room, "compiled code");
    else
        snprintf(text, room, "the bytecode kernel; %s",
                 state == GVEC_JOB_PENDING ? "it is being compiled"
                                           : "it has not run enough to be compiled");
}
