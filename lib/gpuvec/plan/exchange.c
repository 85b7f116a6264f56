/* SPDX-License-Identifier: MIT */
/* The exchange step, which the context's ranks run. */
#include "exchange.h"

#include <inttypes.h>

#include "gpuvec/ranks.h"

/* No round that has an exchange is queued ahead of its test, so the gate is open. */
gpuvec_status gvec_run_exchange(gpuvec_context *ctx, const gvec_pass *pass, gvec_occasion occasion)
{
    const gvec_word *words = pass->words;

    (void)occasion;
    return ctx->ranks->exchange(
        ctx->ranks,
        &(gpuvec_exchange){.first = words[GVEC_EXCHANGE_FIRST],
                           .count = words[GVEC_EXCHANGE_COUNT],
                           .parts = words + GVEC_EXCHANGE_PARTS,
                           .outgoing = (const uint64_t *)(uintptr_t)words[GVEC_EXCHANGE_OUTGOING],
                           .incoming = (uint64_t *)(uintptr_t)words[GVEC_EXCHANGE_INCOMING]});
}

void gvec_explain_exchange(gvec_report *report, const gvec_launch *launch)
{
    const uint64_t numbers = launch->pass.words[GVEC_EXCHANGE_SIZE] - launch->part_count;

    gvec_say(report, " an exchange of %" PRIu64 " number%s between ranks", numbers,
             numbers == 1 ? "" : "s");
}

size_t gvec_largest_exchange(const gvec_pass *steps, size_t count)
{
    size_t size = 0;

    for (size_t i = 0; i < count; i++)
        if (steps[i].kind == GVEC_PASS_EXCHANGE)
            size = gvec_max_u64(size, steps[i].words[GVEC_EXCHANGE_SIZE]);
    return size;
}
