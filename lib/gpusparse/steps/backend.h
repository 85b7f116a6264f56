/* SPDX-License-Identifier: MIT */
/* What a back end does for the map. Pointers are to back-end memory; no function allocates, and
 * only fetch, plan, absorb and flush_tiny wait. The policy that calls them is the same for every
 * back end. */
#ifndef GSP_BACKEND_H
#define GSP_BACKEND_H

#include "follow.h"
#include "gpuvec/private.h"
#include "index.h"
#include "jobs.h"
#include "operands.h"
#include "ranks.h"
#include "sample.h"
#include "stored.h"
#include "ties.h"
#include "totals.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Each NAME has a gsp_NAME_step and a gsp_NAME_at in this folder. */
#define GSP_STEPS(X)                                                                               \
    X(ascent)                                                                                      \
    X(chunk)                                                                                       \
    X(compare)                                                                                     \
    X(contest)                                                                                     \
    X(cut)                                                                                         \
    X(fill)                                                                                        \
    X(fold)                                                                                        \
    X(follow)                                                                                      \
    X(gather)                                                                                      \
    X(hash)                                                                                        \
    X(index)                                                                                       \
    X(join)                                                                                        \
    X(list)                                                                                        \
    X(lookup)                                                                                      \
    X(mark)                                                                                        \
    X(novelty)                                                                                     \
    X(operand)                                                                                     \
    X(own_slot)                                                                                    \
    X(parity)                                                                                      \
    X(part)                                                                                        \
    X(rank)                                                                                        \
    X(repack)                                                                                      \
    X(repeat)                                                                                      \
    X(retarget)                                                                                    \
    X(run_key)                                                                                     \
    X(sample)                                                                                      \
    X(seed)                                                                                        \
    X(side)                                                                                        \
    X(start)                                                                                       \
    X(stop)                                                                                        \
    X(subtotal)                                                                                    \
    X(tally)                                                                                       \
    X(tie)                                                                                         \
    X(total)                                                                                       \
    X(unmark)                                                                                      \
    X(untie)                                                                                       \
    X(unused)                                                                                      \
    X(widen)

/* Waits for the ticket, and copies what came with it. */
static inline gpuvec_status gsp_collect(gpuvec_context *ctx, const gpuvec_mailbox *mailbox,
                                        uint64_t ticket, void *host, size_t bytes)
{
    const gpuvec_status status = gpuvec_private_await(ctx, ticket);

    if (status == GPUVEC_OK)
        memcpy(host, mailbox->words, bytes);
    return status;
}

/* Runs a step for every i below count. */
#define GSP_STEP_MEMBER(name)                                                                      \
    gpuvec_status (*name)(gpuvec_context * ctx, const gsp_##name##_step *step, uint64_t count);

typedef struct gsp_backend {
    GSP_STEPS(GSP_STEP_MEMBER)
    gpuvec_status (*copy)(gpuvec_context *ctx, const gsp_copy_job *job);
    /* Brings a few words to the host. */
    gpuvec_status (*fetch)(gpuvec_context *ctx, void *host, const void *words, size_t bytes);
    /* Sends them to the mailbox, and does not wait. NULL where fetching takes no time. */
    gpuvec_status (*post)(gpuvec_context *ctx, const void *words, size_t bytes, uint64_t *ticket);
    size_t survey_bytes; /* a gsp_census, and whatever else the back end notes for its sort */
    gpuvec_status (*survey)(gpuvec_context *ctx, const gsp_survey_job *job);
    gpuvec_status (*condense)(gpuvec_context *ctx, const gsp_condense_job *job);
    size_t (*sort_bytes)(uint64_t items);
    gpuvec_status (*sort)(gpuvec_context *ctx, gsp_sort_job *job);
    /* Needs no differing, survey or work area. */
    gpuvec_status (*sort_small)(gpuvec_context *ctx, gsp_sort_job *job);
    size_t (*distinct_bytes)(uint64_t keys);
    /* For at most GSP_MOST_DISTINCT keys, no two equal. It needs no survey. */
    gpuvec_status (*sort_distinct)(gpuvec_context *ctx, gsp_sort_job *job);
    /* Mixes 64-bit codes, and sorts them by their parts alone, into the first room. The survey took
     * a census, and the work area is that of a sort. */
    gpuvec_status (*partition)(gpuvec_context *ctx, gsp_sort_job *job, uint64_t first_code);
    size_t (*plan_words)(uint64_t items);
    gpuvec_status (*plan)(gpuvec_context *ctx, const gsp_plan_job *job, gsp_counts *counts);
    size_t (*absorb_words)(uint64_t entries_and_items);
    gpuvec_status (*absorb)(gpuvec_context *ctx, const gsp_plan_job *job, gsp_counts *counts);
    size_t (*merge_words)(uint64_t entries);
    gpuvec_status (*merge)(gpuvec_context *ctx, const gsp_merge_job *job);
    /* NULL where launches cost nothing. */
    gpuvec_status (*flush_tiny)(gpuvec_context *ctx, const gsp_tiny_job *job, uint64_t *fresh);
} gsp_backend;
#undef GSP_STEP_MEMBER

/* Takes words that were posted with the ticket, or fetches them if that is 0 or out of date. */
static inline gpuvec_status gsp_receive(gpuvec_context *ctx, const gsp_backend *backend,
                                        uint64_t ticket, void *host, const void *words,
                                        size_t bytes)
{
    const gpuvec_mailbox *posted = gpuvec_private_mailbox_of(ctx, ticket);

    return posted ? gsp_collect(ctx, posted, ticket, host, bytes)
                  : backend->fetch(ctx, host, words, bytes);
}

const gsp_backend *gsp_cpu_backend(void);
const gsp_backend *gsp_cuda_backend(void);

#ifdef __cplusplus
}
#endif

#endif
