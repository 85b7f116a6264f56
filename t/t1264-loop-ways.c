/* SPDX-License-Identifier: MIT */
/*
 * How a loop runs: what it queues, and when it waits. The CPU's back end stands in for a GPU's
 * here, behind a table that counts its calls, and hides each test from the host until it waits.
 */
#include <string.h>

#include "gpuvec/plan/cache.h"
#include "tap.h"

#define COUNTING "repeat (n) while (x[0] < goal) { x += 1 }"

enum {
    MOST_TICKETS = 1024
};

static struct {
    const gvec_backend *real;
    gvec_backend table;
    bool capturing;
    uint32_t gates[MOST_TICKETS]; /* by ticket */
    int64_t passes, held, waits, tickets;
    uint64_t least_lead; /* of the last ticket over the one that is waited for */
} spy;

static gpuvec_status run_map(gpuvec_context *ctx, const gvec_pass *pass, void *module)
{
    const uint32_t seen = ctx->inbox->gate;
    const bool held =
        pass->words[GVEC_PASS_DEPTH] && ctx->control->gate <= pass->words[GVEC_PASS_DEPTH];
    const gpuvec_status status =
        held ? GPUVEC_OK : spy.real->executors[GVEC_PASS_MAP].run(ctx, pass, module);

    spy.passes++;
    spy.held += held;
    spy.tickets += pass->words[GVEC_MAP_TICKET] != 0;
    /* A pass that is held hands nothing over, so a wait for it would be a long one. */
    spy.gates[pass->words[GVEC_MAP_TICKET] % MOST_TICKETS] = held ? 0 : ctx->inbox->gate;
    ctx->inbox->gate = seen;
    return status;
}

static gpuvec_status wait_for(gpuvec_context *ctx, uint64_t ticket)
{
    spy.waits++;
    spy.least_lead = gvec_min_u64(spy.least_lead, ctx->last_ticket - ticket);
    ctx->inbox->gate = spy.gates[ticket % MOST_TICKETS];
    CHECK(ticket != 0 && ctx->inbox->gate != 0);
    return spy.real->wait(ctx, ticket);
}

static bool is_capturing(gpuvec_context *ctx)
{
    (void)ctx;
    return spy.capturing;
}

static void pose_as_gpu(gpuvec_context *ctx)
{
    spy.real = ctx->backend;
    spy.table = *ctx->backend;
    spy.table.id = GPUVEC_BACKEND_CUDA;
    spy.table.executors[GVEC_PASS_MAP].run = run_map;
    spy.table.wait = wait_for;
    spy.table.capturing = is_capturing;
    spy.passes = spy.held = spy.waits = spy.tickets = 0;
    spy.least_lead = UINT64_MAX;
    ctx->backend = &spy.table;
}

/* Runs the text on a zeroed x, and gives x[0]. */
static int32_t run(gpuvec_context *ctx, const char *text, size_t length, int64_t n, int goal)
{
    gpuvec_vector *x = tap_vector(ctx, GPUVEC_I32, length, NULL);
    int32_t first = -1;

    pose_as_gpu(ctx);
    CHECK_OK(ctx, GPUVEC_EVAL(ctx, text, x, n, goal));
    ctx->backend = spy.real;
    CHECK_OK(ctx, gpuvec_vector_read(x, 0, 1, &first));
    return first;
}

static void a_stopped_loop_skips_its_remaining_rounds(gpuvec_context *ctx)
{
    for (int goal = 0; goal < 200; goal += 1 + goal / 8) {
        CHECK_INT(run(ctx, COUNTING, 100, INT64_MAX, goal), goal);
        CHECK_INT(spy.passes - spy.held, 1 + goal);
        CHECK_INT(spy.held, 6);
        CHECK_INT(spy.least_lead, 6);
    }
}

static void the_count_ends_a_loop_in_any_round(gpuvec_context *ctx)
{
    for (int n = 0; n < 20; n++) {
        CHECK_INT(run(ctx, COUNTING, 100, n, 1000), n);
        CHECK_INT(spy.passes, 1 + n);
        CHECK_INT(spy.waits, n > 6 ? n - 6 : 0);
    }
}

static void a_loop_with_no_test_never_waits(gpuvec_context *ctx)
{
    CHECK_INT(run(ctx, "repeat (n) { x += goal + 0 * sum(x) }", 100, 500, 2), 1000);
    CHECK_INT(spy.passes, 1000);
    CHECK_INT(spy.waits, 0);
}

static void no_round_with_a_loop_in_it_is_queued_in_vain(gpuvec_context *ctx)
{
    const char *const text =
        "repeat (n) while (x[0] < goal) { repeat (100) { x += 1 + 0 * sum(x) } }";

    CHECK_INT(run(ctx, text, 100, 1000, 0), 0);
    CHECK_INT(spy.passes, 1);
    CHECK_INT(run(ctx, text, 100, 1000, 250), 300);
    CHECK_INT(spy.passes, 1 + 3 * 201);
}

static void a_capture_queues_every_round_behind_the_gate(gpuvec_context *ctx)
{
    const char *const nested =
        "repeat (n) while (x[0] < goal) {"
        "    var k = 0; repeat (n) while (k < 2 + 0 * x[0]) { x += 1; k += 1 }"
        "    x += 1"
        "} x += 100";

    CHECK_INT(run(ctx, nested, 100, 9, 10), 112);
    spy.capturing = true;
    CHECK_INT(run(ctx, COUNTING, 100, 90, 7), 7);
    CHECK_INT(spy.passes, 1 + 90);
    CHECK_INT(spy.held, 90 - 7);
    CHECK_INT(spy.waits + spy.tickets, 0);
    CHECK_INT(run(ctx, nested, 100, 9, 10), 112);
    CHECK_INT(spy.waits, 0);
    spy.capturing = false;
}

static void an_element_wise_loop_is_one_pass(gpuvec_context *ctx)
{
    static const char *const texts[] = {
        "repeat (n) while (x < goal) { x += 1 }",
        "var k = 0 * x; repeat (n) while (k < goal) { repeat (1) { k += 1 } } x = k",
        "var a = x; var b = x + goal; repeat (n + 1) { let t = a; a = b; b = t } x = a"};

    for (size_t i = 0; i < sizeof texts / sizeof texts[0]; i++) {
        CHECK_INT(run(ctx, texts[i], 3000, 90, 7), 7);
        CHECK_INT(spy.passes, 1);
        CHECK_INT(spy.waits, 0);
    }
}

static void a_new_count_plans_nothing(gpuvec_context *ctx)
{
    for (int n = 0; n < 10; n++)
        CHECK_INT(run(ctx, COUNTING, 100, n, 5), n < 5 ? n : 5);

    const gvec_plan *plans = ctx->cache->newest->plans;

    CHECK(strcmp(ctx->cache->newest->text, COUNTING) == 0 && plans && !plans->next);
}

static void check_report(gpuvec_context *ctx, const char *text, const char *words)
{
    gpuvec_vector *x = tap_vector(ctx, GPUVEC_I32, 100, NULL);
    const int n = 50, goal = 9;
    const char *report = "";

    CHECK_OK(ctx, GPUVEC_EXPLAIN(ctx, &report, text, x, n, goal));
    if (!strstr(report, words))
        tap_fail(__FILE__, __LINE__, "no \"%s\" in:\n%s", words, report);
}

static void a_masked_let_is_gathered_once(gpuvec_context *ctx)
{
    check_report(ctx,
                 "let at = iota(100); var j = at; var s = 0.0 * at; var t = s; var u = s;"
                 "repeat (n) while (j < goal) {"
                 "    let a = x[j] - x[j + 1] + x[j + 2]; let b = a * a + x[j + 3] + x[j + 4];"
                 "    let c = b > 1 ? a / b : x[j + 5]; let d = c > 2 ? c * b : a;"
                 "    let e = d > 3 ? d * c : b; let f = e > 4 ? e * d : c;"
                 "    s += f * a; t += f * b; u += f * c; j += 1"
                 "}"
                 "x[:50] = (s + t + u)[50:]",
                 "each with its own loop in registers");
}

static void explain_says_how_each_loop_runs(gpuvec_context *ctx)
{
    const char *const nested = "repeat (n) while (x[0] < goal) { repeat (3) { x += sum(x) } }";
    const char *const by_element = "var k = 0; repeat (n) { x += k; k += goal }";

    check_report(ctx, COUNTING, "2 passes\n");
    check_report(ctx, COUNTING, "not fused with pass 1: a loop starts or ends between them");
    check_report(ctx, COUNTING,
                 "loop over pass 2: at most 50 rounds\n"
                 "  runs as: one round after another, until the test fails\n");
    check_report(ctx, by_element,
                 "100 elements, each with its own loop in registers\n"
                 "  reads: k, x\n  writes: x\n");
    pose_as_gpu(ctx);
    ctx->options.jit = GPUVEC_JIT_OFF;
    check_report(ctx, COUNTING, "runs as: rounds queued up to 6 ahead of the test");
    ctx->options.jit = GPUVEC_JIT_EAGER;
    check_report(
        ctx, nested,
        "loop over passes 2 to 4: at most 50 rounds\n"
        "  runs as: one cooperative launch once it is compiled; until then, one round at a "
        "time, with a wait for the test before each\n"
        "loop over passes 2 to 3: 3 rounds\n"
        "  runs as: part of the outer loop's launch; until then, every round queued, with "
        "no wait\n");
    ctx->backend = spy.real;
}

int main(void)
{
    static const tap_case cases[] = {
        {"a stopped loop skips its remaining rounds", a_stopped_loop_skips_its_remaining_rounds,
         TAP_CPU},
        {"the count ends a loop in any round", the_count_ends_a_loop_in_any_round, TAP_CPU},
        {"a loop with no test never waits", a_loop_with_no_test_never_waits, TAP_CPU},
        {"no round with a loop in it is queued in vain",
         no_round_with_a_loop_in_it_is_queued_in_vain, TAP_CPU},
        {"a capture queues every round behind the gate",
         a_capture_queues_every_round_behind_the_gate, TAP_CPU},
        {"an element-wise loop is one pass", an_element_wise_loop_is_one_pass, TAP_CPU},
        {"a new count plans nothing", a_new_count_plans_nothing, TAP_CPU},
        {"a masked let is gathered once", a_masked_let_is_gathered_once, TAP_CPU},
        {"gpuvec_explain says how each loop runs", explain_says_how_each_loop_runs, TAP_CPU},
    };

    return TAP_RUN(cases);
}
