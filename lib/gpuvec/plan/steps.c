/* SPDX-License-Identifier: MIT */
/* The kinds of step that plans are made of. */
#include "steps.h"

#include <inttypes.h>

#include "exchange.h"
#include "gpuvec/jit/kernels.h"
#include "gpuvec/schedule/encode-fold.h"
#include "gpuvec/schedule/encode-map.h"
#include "gpuvec/schedule/encode-sort.h"
#include "gpuvec/schedule/exchange.h"
#include "gpuvec/schedule/loop.h"
#include "rounds.h"

static size_t size_pass(const gpuvec_context *ctx, const gvec_pass *pass)
{
    return ctx->backend->executors[pass->kind].workspace(ctx, pass);
}

static size_t no_size(const gpuvec_context *ctx, const gvec_pass *pass)
{
    (void)ctx;
    (void)pass;
    return 0;
}

static gpuvec_status run_pass(gpuvec_context *ctx, const gvec_pass *pass, gvec_occasion occasion)
{
    return ctx->backend->executors[pass->kind].run(
        ctx, pass, gvec_kernel_for_run(ctx, pass, occasion.capturing));
}

static bool reduces(const gvec_piece *piece)
{
    const gvec_effect *effect = piece->effects;

    while (effect && effect->form != GVEC_EFFECT_REDUCE)
        effect = effect->next;
    return effect != NULL;
}

static void say_pieces(gvec_report *report, const gvec_launch *launch)
{
    static const char *const walks[] = {[GVEC_WALK_MAP] = "",
                                        [GVEC_WALK_WHOLE] = ", reduced",
                                        [GVEC_WALK_ROWS] = ", reduced along rows",
                                        [GVEC_WALK_COLUMNS] = ", reduced along columns"};

    for (const gvec_piece *piece = launch->pieces; piece; piece = piece->next) {
        for (int32_t axis = gvec_first_axis(piece->space);
             gvec_rows(piece->space) > 1 && axis < GVEC_LAST_AXIS; axis++)
            gvec_say(report, " %" PRId64 " x", piece->space.extent[axis]);
        gvec_say(report, " %" PRId64 " element%s%s%s", gvec_columns(piece->space),
                 gvec_elements(piece->space) == 1 ? "" : "s",
                 walks[reduces(piece) ? piece->walk : GVEC_WALK_MAP],
                 piece->loops ? ", each with its own loop in registers" : "");
        if (piece->next)
            gvec_say(report, piece->next->leader ? "; then in the same blocks," : ";");
    }
}

static gpuvec_status run_map(gpuvec_context *ctx, const gvec_pass *pass, gvec_occasion occasion)
{
    pass->words[GVEC_MAP_SIGNAL] = (uintptr_t)&ctx->inbox->mailbox.delivered;
    pass->words[GVEC_MAP_TICKET] = occasion.signals ? ++ctx->last_ticket : 0;
    pass->words[GVEC_MAP_GATE_COPY] = occasion.tests ? (uintptr_t)&ctx->inbox->gate : 0;
    return run_pass(ctx, pass, occasion);
}

static void explain_map(gvec_report *report, const gvec_launch *launch)
{
    say_pieces(report, launch);
    if (launch->pass.table_bytes)
        gvec_say(report, ", with updates gathered in a table");
    if (launch->pass.words[GVEC_MAP_EPILOGUE])
        gvec_say(report, "%s scalars%s", launch->pieces ? "; then" : "",
                 launch->epilogue->loops ? ", with a loop in registers" : "");
}

static void explain_fold(gvec_report *report, const gvec_launch *launch)
{
    gvec_say(report, " %s of", launch->alone);
    say_pieces(report, launch);
}

static void explain_sort(gvec_report *report, const gvec_launch *launch)
{
    const gvec_fold *sort = launch->fold;

    if (sort->capacity < sort->items)
        gvec_say(report, " a selection of %" PRId64 " from", sort->capacity);
    else
        gvec_say(report, " a sort of");
    say_pieces(report, launch);
}

const gvec_step_functions gvec_steps[GVEC_PASS_KINDS] = {
    [GVEC_PASS_MAP] = {gvec_encode_map, size_pass, run_map, explain_map},
    [GVEC_PASS_FOLD] = {gvec_encode_fold, size_pass, run_pass, explain_fold},
    [GVEC_PASS_SEGMENTS] = {gvec_encode_fold, size_pass, run_pass, explain_fold},
    [GVEC_PASS_SCAN] = {gvec_encode_fold, size_pass, run_pass, explain_fold},
    [GVEC_PASS_SELECT] = {gvec_encode_fold, size_pass, run_pass, explain_fold},
    [GVEC_PASS_SORT] = {gvec_encode_sort, size_pass, run_pass, explain_sort},
    [GVEC_PASS_LOOP] = {gvec_encode_loop, no_size, gvec_run_rounds, gvec_explain_rounds},
    [GVEC_PASS_EXCHANGE] = {gvec_encode_exchange, no_size, gvec_run_exchange,
                            gvec_explain_exchange},
};

void gvec_encode_launches(gvec_scheduler *scheduler)
{
    gvec_launch **launches = scheduler->launches;
    size_t kept = 0;

    for (size_t i = scheduler->launch_count; i--;)
        gvec_steps[launches[i]->pass.kind].encode(scheduler, launches[i]);
    for (size_t i = 0; i < scheduler->launch_count; i++)
        if (launches[i]->pass.word_count)
            launches[kept++] = launches[i];
    scheduler->launch_count = kept;
    gvec_renumber_loops(scheduler);
    for (size_t i = 0; i < kept; i++)
        if (launches[i]->opens)
            gvec_choose_way(scheduler, launches[i]);
}

gpuvec_status gvec_run_steps(gpuvec_context *ctx, const gvec_pass *steps, size_t count,
                             gvec_occasion occasion)
{
    gpuvec_status status = GPUVEC_OK;

    for (size_t i = 0, next; status == GPUVEC_OK && i < count; i = next) {
        next = i + gvec_pass_span(&steps[i]);

        const bool tests = next < count && !occasion.capturing && gvec_awaits_test(&steps[next]);

        status = gvec_steps[steps[i].kind].run(
            ctx, &steps[i],
            next == count ? occasion : (gvec_occasion){occasion.capturing, tests, tests});
    }
    return status;
}
