/* SPDX-License-Identifier: MIT */
/* Fails the Nth allocation of every call, for every N: nothing changes or leaks, and a retry works.
 */
#include <string.h>

#include "calls.h"
#include "formula-steps.h"
#include "judge.h"
#include "ledger.h"
#include "random/formulas.h"
#include "tap.h"

typedef void refusal(ledger *book, size_t nth);

static void making_a_context(gpuvec_context *unused)
{
    gpuvec_options *options = tap_options();
    ledger book = {0};
    size_t nth = 0;

    (void)unused;
    ledger_install(&book, options);
    do {
        gpuvec_context *ctx;

        ledger_fail_once(&book, ++nth);

        const gpuvec_status status = gpuvec_context_new(options, &ctx);

        CHECK_FAILS(NULL, status, book.refusals ? GPUVEC_ERROR_MEMORY : GPUVEC_OK,
                    book.refusals ? "memory" : "");
        CHECK_INT(ctx == NULL, status != GPUVEC_OK);
        gpuvec_context_free(ctx);
        CHECK_INT(book.live_blocks, 0);
    } while (ledger_recover(&book));
    CHECK(nth > 1);
    gpuvec_options_free(options);
}

typedef call_state preparation(ledger *book);

static call_state plain_state(ledger *book)
{
    return call_state_new(ledger_context(book));
}

/* Says whether the call came as far as its nth allocation. */
static bool fail_call(preparation *prepare, const public_call *call, refusal *refuse, size_t nth,
                      uint64_t right)
{
    ledger book = {0};
    call_state state = prepare(&book);
    const uint64_t before = call_state_fingerprint(&state);
    const char *fault = NULL;

    refuse(&book, nth);

    gpuvec_status status = call->run(&state);
    const bool refused = ledger_recover(&book);

    /* A call may do without what it was refused, as long as its outcome is right. */
    if (status != GPUVEC_OK) {
        if (!refused || status != GPUVEC_ERROR_MEMORY ||
            !strstr(gpuvec_context_error(state.ctx), "memory"))
            tap_fail(__FILE__, __LINE__, "%s, allocation %zu: \"%s\": %s", call->name, nth,
                     gpuvec_status_text(status), gpuvec_context_error(state.ctx));
        if (call_state_fingerprint(&state) != before)
            fault = "the call failed, but changed something";
        status = call->run(&state);
    }
    if (!fault && (status != GPUVEC_OK || call_state_fingerprint(&state) != right))
        fault = "the outcome is wrong in the end";
    call_state_free(&state);
    if (fault || book.live_blocks)
        tap_fail(__FILE__, __LINE__, "%s, allocation %zu: %s", call->name, nth,
                 fault ? fault : "memory leaked");
    return refused;
}

static void fail_each(preparation *prepare, const public_call *calls, size_t count)
{
    const size_t step = (tap_compiles() || tap_quick()) && !tap_long() ? 6 : 1;
    size_t refusals = 0;

    for (size_t i = step - 1; i < count; i += step) {
        ledger book = {0};
        call_state state = prepare(&book);
        const bool works = CHECK_OK(state.ctx, calls[i].run(&state));
        const uint64_t right = call_state_fingerprint(&state);

        call_state_free(&state);
        for (size_t nth = 1; works && fail_call(prepare, &calls[i], ledger_fail_once, nth, right);
             nth++) {
            fail_call(prepare, &calls[i], ledger_fail_from, nth, right);
            refusals++;
        }
    }
    tap_note("%zu allocations were refused in turn", refusals);
    CHECK(refusals >= count / step);
}

static void every_call(gpuvec_context *unused)
{
    (void)unused;
    fail_each(plain_state, public_calls, public_call_count);
}

static void every_step(gpuvec_context *unused)
{
    (void)unused;
    fail_each(real_step_state, real_steps, real_step_count);
}

static void halves(gpuvec_context *unused)
{
    (void)unused;
    fail_each(half_step_state, half_steps, half_step_count);
}

static void complex_numbers(gpuvec_context *unused)
{
    (void)unused;
    fail_each(complex_step_state, complex_steps, complex_step_count);
}

static bool fail_formula(const scenario *scene, const scenario *right, size_t nth)
{
    ledger book = {0};
    gpuvec_context *ctx = ledger_context(&book);
    scenario *now = scenario_copy(scene);
    scenario_binding bound;
    char difference[DIFFERENCE_BYTES];

    CHECK_OK(ctx, scenario_bind(now, ctx, &bound));
    ledger_fail_once(&book, nth);

    const gpuvec_status status = gpuvec_eval(ctx, now->text, bound.args, bound.count);
    const bool refused = ledger_recover(&book);

    if (status != GPUVEC_OK) {
        CHECK_FAILS(ctx, status, GPUVEC_ERROR_MEMORY, "memory");
        CHECK_OK(ctx, scenario_read_back(now, &bound));
        if (scenarios_differ(now, scene, difference))
            tap_fail(__FILE__, __LINE__, "%safter allocation %zu, %s", now->text, nth, difference);
        CHECK_OK(ctx, gpuvec_eval(ctx, now->text, bound.args, bound.count));
    }
    CHECK_OK(ctx, scenario_read_back(now, &bound));
    if (scenarios_differ(now, right, difference))
        tap_fail(__FILE__, __LINE__, "%sretried after allocation %zu, %s", now->text, nth,
                 difference);
    scenario_unbind(&bound);
    scenario_free(now);
    gpuvec_context_free(ctx);
    CHECK_INT(book.live_blocks, 0);
    return refused;
}

static void random_formulas(gpuvec_context *ctx)
{
    const bool gpu = gpuvec_context_backend(ctx) == GPUVEC_BACKEND_CUDA;
    const uint64_t seeds = tap_compiles() || tap_quick() ? 2 : gpu ? 12 : 60;

    for (uint64_t seed = 1; seed <= seeds; seed++) {
        random_formula *made =
            random_formula_new(seed, seed % 30 ? RANDOM_TINY : RANDOM_MANY_STATEMENTS);
        scenario *right = scenario_copy(made->scene);
        const naive_verdict verdict = naive_evaluate(right, 1 << 24);

        if (!verdict.refusal && !verdict.may_fault)
            for (size_t nth = 1; fail_formula(made->scene, right, nth);)
                nth++;
        scenario_free(right);
        random_formula_free(made);
    }
}

static void a_request_past_all_memory(gpuvec_context *unused)
{
    ledger book = {.byte_limit = 1 << 30};
    gpuvec_context *ctx = ledger_context(&book);
    gpuvec_vector *x;
    gpuvec_vector *y;

    (void)unused;
    CHECK_FAILS(ctx, gpuvec_vector_new(ctx, GPUVEC_U8, (size_t)1 << 50, &x), GPUVEC_ERROR_MEMORY,
                "1125899906842624");
    CHECK(x == NULL);
    CHECK_OK(ctx, gpuvec_vector_new(ctx, GPUVEC_I32, 0, &y));
    CHECK_FAILS(ctx, GPUVEC_EVAL(ctx, "y = iota(1 << 50)", y), GPUVEC_ERROR_MEMORY, "memory");
    CHECK_FAILS(ctx, gpuvec_context_reserve(ctx, (size_t)1 << 50), GPUVEC_ERROR_MEMORY, "memory");
    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "y = iota(2)", y));
    CHECK_VALUES(y, int32_t, 0, 1);
    gpuvec_vector_free(y);
    gpuvec_context_free(ctx);
    CHECK_INT(book.live_blocks, 0);
}

int main(void)
{
    static const tap_case cases[] = {
        {"making a context", making_a_context, TAP_EVERYWHERE},
        {"every call on vectors", every_call, TAP_EVERYWHERE},
        {"every kind of step in a formula", every_step, TAP_EVERYWHERE},
        {"16-bit floats", halves, TAP_EVERYWHERE},
        {"complex numbers", complex_numbers, TAP_EVERYWHERE},
        {"random formulas", random_formulas, TAP_EVERYWHERE},
        {"a request past all memory", a_request_past_all_memory, TAP_EVERYWHERE},
    };

    return TAP_RUN(cases);
}
