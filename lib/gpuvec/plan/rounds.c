/* SPDX-License-Identifier: MIT */
/*
 * The loop step. On a GPU, a loop of short passes is compiled whole, and is then one cooperative
 * launch. Otherwise the host queues the rounds. The gate keeps those after a failed test from doing
 * anything, so the host stays a little ahead of the tests that it has seen, and no round waits.
 */
#include "rounds.h"

#include <inttypes.h>

#include "gpuvec/jit/kernels.h"

enum {
    /* For a pass on average. Past these, full occupancy gains more than launches cost. */
    SHORT_PASS_BYTES = 1 << 25,
    SHORT_PASS_WORK = 1 << 27,
    /* Code for more takes too long to compile. */
    MOST_PASSES_IN_KERNEL = 32,
    /* A test takes about as long to reach the host as this many short passes take to run. */
    PASSES_AHEAD = 6,
    MOST_LEAD = PASSES_AHEAD
};

static const gpuvec_context *context_of(const gvec_scheduler *scheduler)
{
    return scheduler->graph->compilation->escape.ctx;
}

static gvec_loop_way way_for(const gvec_scheduler *scheduler, const gvec_loop *loop)
{
    const uint64_t passes = loop->last - loop->head;
    uint64_t words = GVEC_LOOP_WORDS, bytes = 0;

    if (!scheduler->for_gpu || passes == 0 || passes > MOST_PASSES_IN_KERNEL)
        return GVEC_WHOLE_NEVER;
    for (size_t i = loop->head + 1; i <= loop->last; i++) {
        const gvec_launch *launch = scheduler->launches[i];

        if (!gvec_can_join_loop(&launch->pass))
            return GVEC_WHOLE_NEVER;
        words += launch->pass.data_words;
        bytes += (uint64_t)gvec_min_i64(gvec_bytes_moved(launch), INT64_MAX / GVEC_PASS_WORDS);
    }
    if (words > gvec_most_parameter_words(&context_of(scheduler)->gpu))
        return GVEC_WHOLE_NEVER;
    if (bytes / passes <= SHORT_PASS_BYTES &&
        scheduler->launches[loop->head]->pass.work / passes <= SHORT_PASS_WORK)
        return GVEC_WHOLE_ALWAYS;
    return loop->tests ? GVEC_WHOLE_IN_CAPTURE : GVEC_WHOLE_NEVER;
}

/* A round with a loop in it may take any time to queue, and the gate cannot hold an exchange back,
 * so no such round is queued in vain. */
static uint64_t lead_for(const gvec_scheduler *scheduler, const gvec_loop *loop)
{
    if (!scheduler->for_gpu || !loop->tests)
        return 0;
    for (size_t i = loop->head + 1; i <= loop->last; i++)
        if (scheduler->launches[i]->opens || scheduler->launches[i]->part_count)
            return 0;
    return gvec_max_u64(1, PASSES_AHEAD / (loop->last - loop->head));
}

static bool is_in_whole_loop(const gvec_scheduler *scheduler, const gvec_launch *launch)
{
    for (const gvec_loop *loop = launch->loop; loop; loop = loop->outer)
        if (scheduler->launches[loop->head]->pass.words[GVEC_LOOP_WAY] == GVEC_WHOLE_ALWAYS)
            return true;
    return false;
}

void gvec_choose_way(const gvec_scheduler *scheduler, gvec_launch *launch)
{
    launch->pass.words[GVEC_LOOP_WAY] =
        is_in_whole_loop(scheduler, launch) ? GVEC_WHOLE_NEVER : way_for(scheduler, launch->opens);
    launch->pass.words[GVEC_LOOP_LEAD] = lead_for(scheduler, launch->opens);
}

bool gvec_awaits_test(const gvec_pass *pass)
{
    return pass->kind == GVEC_PASS_LOOP && pass->words[GVEC_LOOP_TESTS];
}

/* Runs the rounds that are left as one launch, if it can, and then leaves none. */
static gpuvec_status try_whole(gpuvec_context *ctx, const gvec_pass *loop, bool capturing,
                               uint64_t *left)
{
    void *module = gvec_kernel_for_run(ctx, loop, capturing);
    const gvec_word rounds = loop->words[GVEC_LOOP_ROUNDS];

    if (!module || !ctx->backend->holds_loop(module) ||
        (!capturing && loop->words[GVEC_LOOP_WAY] != GVEC_WHOLE_ALWAYS))
        return GPUVEC_OK;
    loop->words[GVEC_LOOP_ROUNDS] = *left;

    const gpuvec_status status = ctx->backend->executors[GVEC_PASS_LOOP].run(ctx, loop, module);

    loop->words[GVEC_LOOP_ROUNDS] = rounds;
    if (ctx->backend->holds_loop(module))
        *left = 0;
    return status;
}

/* The wait leaves a bad index for later, so that it does not cut the formula short. */
static gpuvec_status await_test(gpuvec_context *ctx, const gvec_pass *loop, uint64_t ticket,
                                bool *stopped)
{
    const gpuvec_status status = ctx->backend->wait(ctx, ticket);

    *stopped =
        __atomic_load_n(&ctx->inbox->gate, __ATOMIC_ACQUIRE) <= loop->words[GVEC_PASS_DEPTH] + 1;
    return status;
}

gpuvec_status gvec_run_rounds(gpuvec_context *ctx, const gvec_pass *loop, gvec_occasion occasion)
{
    const size_t passes = loop->words[GVEC_LOOP_PASSES];
    const uint64_t lead = loop->words[GVEC_LOOP_LEAD];
    const bool watches = gvec_awaits_test(loop) && !occasion.capturing;
    uint64_t tickets[MOST_LEAD + 1]; /* of the tests before the latest rounds */
    uint64_t left = passes ? loop->words[GVEC_LOOP_ROUNDS] : 0;
    gpuvec_status status = GPUVEC_OK;
    bool stopped = false;

    for (uint64_t round = 0; status == GPUVEC_OK && left; round++, left--) {
        if (loop->kernel)
            status = try_whole(ctx, loop, occasion.capturing, &left);
        tickets[round % (lead + 1)] = ctx->last_ticket;
        if (status == GPUVEC_OK && left && watches && round >= lead)
            status = await_test(ctx, loop, tickets[(round - lead) % (lead + 1)], &stopped);
        if (status != GPUVEC_OK || !left || stopped)
            break;

        const bool will_watch = watches && left > lead + 1;

        status = gvec_run_steps(ctx, loop + 1, passes,
                                (gvec_occasion){occasion.capturing, will_watch, will_watch});
    }
    return status;
}

static void say_queueing(gvec_report *report, const gvec_launch *launch)
{
    const gvec_pass *loop = &launch->pass;
    const uint64_t lead = loop->words[GVEC_LOOP_LEAD];
    bool exchanges = false;

    for (size_t i = launch->opens->head + 1; i <= launch->opens->last; i++)
        exchanges |= report->scheduler->launches[i]->part_count != 0;
    if (!loop->words[GVEC_LOOP_TESTS])
        gvec_say(report, "every round queued, with no wait%s",
                 exchanges ? " but for exchanges" : "");
    else if (lead == 0)
        gvec_say(report, "one round at a time, with a wait for the test before each");
    else
        gvec_say(report,
                 "rounds queued up to %" PRIu64 " ahead of the test that the call waits for", lead);
}

void gvec_explain_rounds(gvec_report *report, const gvec_launch *launch)
{
    const gvec_scheduler *scheduler = report->scheduler;
    const gvec_loop *loop = launch->opens;

    gvec_say(report, " %s%" PRIu64 " round%s\n  runs as: ", loop->tests ? "at most " : "",
             loop->rounds->value, loop->rounds->value == 1 ? "" : "s");
    if (!scheduler->for_gpu) {
        gvec_say(report, "one round after another%s", loop->tests ? ", until the test fails" : "");
        return;
    }
    if (context_of(scheduler)->options.jit != GPUVEC_JIT_OFF) {
        if (launch->pass.words[GVEC_LOOP_WAY] == GVEC_WHOLE_ALWAYS)
            gvec_say(report, "one cooperative launch once it is compiled; until then, ");
        else if (is_in_whole_loop(scheduler, launch))
            gvec_say(report, "part of the outer loop's launch; until then, ");
    }
    say_queueing(report, launch);
}
