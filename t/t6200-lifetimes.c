/* SPDX-License-Identifier: MIT */
/* Handles may be freed in any order, also after a fatal CUDA error, and memory use stays flat. */
#include <stdio.h>
#include <string.h>

#include "calls.h"
#include "gpuvec/private.h"
#include "ledger.h"
#include "tap.h"

enum {
    OWNER,
    VIEW,
    LAZY,
    OUTER_LAZY,
    CONTEXT,
    HANDLES,
    ORDERS = 120,
    LENGTH = 5000,
    CUDA_ILLEGAL_ADDRESS = 700,
    CUDA_OUT_OF_MEMORY = 2,
    CUDA_INVALID_VALUE = 1
};

static void check_survivors(gpuvec_vector *const vectors[CONTEXT])
{
    static const float first[CONTEXT] = {0, 1, 2, 3};

    for (size_t i = 0; i < CONTEXT; i++) {
        float got = -1;

        if (!vectors[i])
            continue;
        CHECK_OK(gpuvec_vector_context(vectors[i]), gpuvec_vector_get(vectors[i], 0, &got));
        CHECK_REAL(got, first[i]);
    }
}

static void free_in_order(size_t order)
{
    ledger book = {0};
    gpuvec_context *ctx = ledger_context(&book);
    gpuvec_vector *v[CONTEXT];
    size_t left[HANDLES] = {OWNER, VIEW, LAZY, OUTER_LAZY, CONTEXT};

    CHECK_OK(ctx, gpuvec_vector_new(ctx, GPUVEC_F32, LENGTH, &v[OWNER]));
    CHECK_OK(ctx, gpuvec_vector_view(v[OWNER], 1, LENGTH / 2, 2, &v[VIEW]));
    CHECK_OK(ctx, GPUVEC_LAZY(ctx, &v[LAZY], "x * 2", GPUVEC_AS("x", v[VIEW])));
    CHECK_OK(ctx, GPUVEC_LAZY(ctx, &v[OUTER_LAZY], "z + x[1]", GPUVEC_AS("z", v[LAZY]),
                              GPUVEC_AS("x", v[OWNER])));
    for (size_t count = HANDLES; count > 0; order /= count--) {
        const size_t next = left[order % count];

        /* Leaves work queued when the handle goes. */
        if (v[OWNER])
            CHECK_OK(ctx, GPUVEC_EVAL(ctx, "x = iota(len(x))", GPUVEC_AS("x", v[OWNER])));
        left[order % count] = left[count - 1];
        if (next == CONTEXT) {
            gpuvec_context_free(ctx);
        } else {
            gpuvec_vector_free(v[next]);
            v[next] = NULL;
        }
        check_survivors(v);
    }
    CHECK_INT(book.live_blocks, 0);
}

static void handles_may_be_freed_in_every_order(gpuvec_context *unused)
{
    (void)unused;
    for (size_t order = 0; order < ORDERS; order += tap_compiles() || tap_quick() ? 59 : 1)
        free_in_order(order);
}

static void after_a_fatal_error_every_call_says_so(gpuvec_context *healthy)
{
    ledger book = {0};
    call_state state = call_state_new(ledger_context(&book));
    gpuvec_vector *x = state.vectors[CALL_X];
    gpuvec_vector *elsewhere = tap_vector(healthy, GPUVEC_F32, 0, NULL);

    CHECK_OK(state.ctx, GPUVEC_EVAL(state.ctx, "x += 1", x));
    CHECK_FAILS(state.ctx, gpuvec_private_cuda_failed(state.ctx, CUDA_ILLEGAL_ADDRESS, "injected"),
                GPUVEC_ERROR_DEVICE, "injected");
    CHECK_FAILS(state.ctx, GPUVEC_EVAL(state.ctx, "x += 1", x), GPUVEC_ERROR_DEVICE, "injected");
    for (size_t i = 0; i < public_call_count; i++) {
        const gpuvec_status status = public_calls[i].run(&state);

        if (status != GPUVEC_ERROR_DEVICE || !strstr(gpuvec_context_error(state.ctx), "injected"))
            tap_fail(__FILE__, __LINE__, "%s gave \"%s\": %s", public_calls[i].name,
                     gpuvec_status_text(status), gpuvec_context_error(state.ctx));
    }
    CHECK_FAILS(healthy, gpuvec_vector_copy(elsewhere, x), GPUVEC_ERROR_DEVICE, "injected");
    CHECK_OK(healthy, GPUVEC_EVAL(healthy, "elsewhere = iota(1)", elsewhere));
    call_state_free(&state);
    CHECK_INT(book.live_blocks, 0);
}

static void other_cuda_errors_pass(gpuvec_context *ctx)
{
    CHECK_FAILS(ctx, gpuvec_private_cuda_failed(ctx, CUDA_OUT_OF_MEMORY, "out of memory"),
                GPUVEC_ERROR_MEMORY, "memory");
    CHECK_FAILS(ctx, gpuvec_private_cuda_failed(ctx, CUDA_INVALID_VALUE, "injected"),
                GPUVEC_ERROR_DEVICE, "injected");
    CHECK_OK(ctx, gpuvec_context_sync(ctx));
}

/* New texts, new shapes and new lazy vectors, none of which a bounded cache can keep for ever. */
static void churn(gpuvec_context *ctx, gpuvec_vector *x, int round)
{
    const int n = 1 + round % (LENGTH - 1);
    gpuvec_vector *z;
    char text[100];
    double r;

    snprintf(text, sizeof text, "x[:n] = min(x[1:n + 1] + %d, 9)", round);
    CHECK_OK(ctx, GPUVEC_EVAL(ctx, text, x, n));
    CHECK_OK(ctx, GPUVEC_LAZY(ctx, &z, "x[:n] * 2", x, n));
    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "r = sum(z)", z, &r));
    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "x *= 0.5", x));
    CHECK_FAILS(ctx, GPUVEC_EVAL(ctx, text, x), GPUVEC_ERROR_FORMULA, "'n'");
    gpuvec_vector_free(z);
}

static void memory_stays_flat(gpuvec_context *running)
{
    const bool gpu = gpuvec_context_backend(running) == GPUVEC_BACKEND_CUDA;
    const int rounds = tap_long() || gpu ? 34000 : 10000;
    gpuvec_options *options = tap_options();
    ledger book = {0};
    gpuvec_context *ctx;
    gpuvec_vector *x;
    size_t early_peak = 0;

    if (tap_quick()) {
        tap_skip("time, under GPUVEC_TEST_QUICK=1");
        gpuvec_options_free(options);
        return;
    }
    if (tap_compiles())
        gpuvec_options_set_jit(options, GPUVEC_JIT_BACKGROUND);
    ledger_install(&book, options);
    CHECK_OK(NULL, gpuvec_context_new(options, &ctx));
    CHECK_OK(ctx, gpuvec_vector_new(ctx, GPUVEC_F32, LENGTH, &x));
    for (int round = 0; round < rounds; round++) {
        churn(ctx, x, round);
        if (round == LENGTH)
            early_peak = book.peak_bytes;
    }
    tap_note("peak bytes: %zu after %d formulas, %zu after %d", early_peak, 3 * LENGTH,
             book.peak_bytes, 3 * rounds);
    CHECK(book.peak_bytes <= early_peak + early_peak / 20);
    gpuvec_vector_free(x);
    gpuvec_context_free(ctx);
    gpuvec_options_free(options);
    CHECK_INT(book.live_blocks, 0);
}

int main(void)
{
    static const tap_case cases[] = {
        {"handles may be freed in every order", handles_may_be_freed_in_every_order,
         TAP_EVERYWHERE},
        {"after a fatal CUDA error every call says so, and freeing works",
         after_a_fatal_error_every_call_says_so, TAP_EVERYWHERE},
        {"other CUDA errors pass", other_cuda_errors_pass, TAP_EVERYWHERE},
        {"memory stays flat over many different formulas", memory_stays_flat, TAP_EVERYWHERE},
    };

    return TAP_RUN(cases);
}
