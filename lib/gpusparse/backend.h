/* SPDX-License-Identifier: MIT */
/* What a back end does for the map. Pointers are to back-end memory; no function allocates, and
 * only fetch, plan and absorb wait. The policy that calls them is the same for every back end. */
#ifndef GSP_BACKEND_H
#define GSP_BACKEND_H

#include "gpuvec/private.h"
#include "shared/fold.h"
#include "shared/store.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Each NAME has a gsp_NAME_step and a gsp_NAME_at in shared/. */
#define GSP_STEPS(X)                                                                               \
    X(ascent)                                                                                      \
    X(chunk)                                                                                       \
    X(cut)                                                                                         \
    X(fill)                                                                                        \
    X(fold)                                                                                        \
    X(gather)                                                                                      \
    X(index)                                                                                       \
    X(lookup)                                                                                      \
    X(mark)                                                                                        \
    X(operand)                                                                                     \
    X(part)                                                                                        \
    X(repack)                                                                                      \
    X(retarget)                                                                                    \
    X(run_key)                                                                                     \
    X(start)                                                                                       \
    X(tally)                                                                                       \
    X(unmark)                                                                                      \
    X(unused)                                                                                      \
    X(widen)

#define GSP_STEP_MEMBER(name)                                                                      \
    gpuvec_status (*name)(gpuvec_context * ctx, const gsp_##name##_step *step, uint64_t count);
typedef struct gsp_steps {
    GSP_STEPS(GSP_STEP_MEMBER)
} gsp_steps;
#undef GSP_STEP_MEMBER

enum {
    GSP_ARRAYS = 8,        /* that one copy or merge takes */
    GSP_SMALL_BATCH = 8192 /* the most that sort_small takes */
};

typedef struct gsp_span {
    void *to;
    const void *from; /* apart from to, or equal to it */
    uint64_t bytes;   /* not 0 */
    uint64_t flip;    /* 0, or the sign bits of the keys in 8 bytes, to turn keys into codes */
} gsp_span;

typedef struct gsp_copy_job {
    gsp_span spans[GSP_ARRAYS];
    uint32_t count;
} gsp_copy_job;

/* Surveys the codes of keys. They go to low_words, if that is given and they share their high
 * word, and otherwise to codes, if that is given. */
typedef struct gsp_survey_job {
    const void *keys;
    uint32_t key_type;
    uint64_t count;
    uint32_t *low_words;
    void *codes;
    gsp_survey *survey;
} gsp_survey_job;

typedef struct gsp_pairs {
    void *keys;
    uint32_t *payloads;
} gsp_pairs;

/* A stable sort of pairs by their keys. Its passes write the two rooms in turn, so the second may
 * be the arrays that it starts from. */
typedef struct gsp_sort_job {
    gsp_pairs from; /* without payloads, the items' numbers stand in */
    gsp_pairs rooms[2];
    gsp_pairs sorted; /* set to one of the rooms */
    uint64_t count;
    uint32_t key_size;
    uint64_t differing;       /* not 0, and has every bit in which two keys differ */
    const gsp_survey *survey; /* NULL, or the back end's survey of these very keys */
    void *work;
    uint64_t *zeroed; /* the work area of the plan that follows, which the sort clears */
    uint64_t zeroed_words;
} gsp_sort_job;

/* Where the plan lists all runs, long_runs need only say whether there are any. Where it lists only
 * the long ones, runs need say nothing. */
typedef struct gsp_counts {
    uint64_t runs, fresh, long_runs, revived, dropped_from_head, dropped_from_tail;
} gsp_counts;

/*
 * Finds a sorted batch's runs and their targets, and lists them. It writes the fresh keys in order.
 * If fold has values, it folds the short runs at once, and lists only the long ones, in any order
 * and without their starts; those values are 4 bytes each and sorted, and no item is a removal.
 * It changes no entry if its wait reports a fault.
 *
 * To absorb is to do such a fold into a store that has no tail and no marks, and to write all
 * entries, merged, where the fresh rows would go. A long run's slot is then one of those.
 */
typedef struct gsp_plan_job {
    gsp_sort_keys keys;
    gsp_runs runs;
    const uint8_t *actions; /* by item; NULL if all are inserts */
    gpusparse_view store;
    void *fresh_keys;
    gsp_fold_step fold;
    uint64_t *work; /* zeroed */
} gsp_plan_job;

typedef struct gsp_split {
    uint64_t entry, item;
} gsp_split;

/* Cuts the entries and the items after about rank of them. A key's entry stays with its last item.
 */
GSP_INLINE gsp_split gsp_absorb_split(const gsp_plan_job *job, uint64_t rank)
{
    const gpusparse_view *store = &job->store;
    uint64_t low = rank - gsp_min(rank, job->runs.items), high = gsp_min(rank, store->head);
    uint64_t item, code;

    while (low < high) {
        const uint64_t middle = low + (high - low) / 2;

        if (gpusparse_code_at_(store->keys, store->key_type, middle) <
            gsp_code_of(&job->keys, rank - 1 - middle))
            low = middle + 1;
        else
            high = middle;
    }
    item = rank - low;
    if (item && low < store->head) {
        code = gpusparse_code_at_(store->keys, store->key_type, low);
        low += code == gsp_code_of(&job->keys, item - 1) &&
               (item == job->runs.items || code != gsp_code_of(&job->keys, item));
    }
    const gsp_split split = {low, item};

    return split;
}

typedef struct gsp_merged_array {
    const void *a, *b; /* where a column's b is NULL, those rows are left unwritten */
    void *to;
    uint64_t row_bytes;
} gsp_merged_array;

/* Merges two ascending lists with no key in common, and leaves out a's removed entries. */
typedef struct gsp_merge_job {
    gsp_merged_array keys, columns[GSP_ARRAYS];
    uint32_t key_type, column_count;
    uint64_t a_count, b_count;
    const uint32_t *removed; /* NULL, or the store's marks */
    uint64_t a_slot;         /* where a starts in those */
    uint64_t *work;
} gsp_merge_job;

/* Whether that entry of a is among the first rank merged ones. */
GSP_INLINE bool gsp_merge_takes_a(const gsp_merge_job *job, uint64_t rank, uint64_t entry)
{
    return gpusparse_code_at_(job->keys.a, job->key_type, entry) <
           gpusparse_code_at_(job->keys.b, job->key_type, rank - 1 - entry);
}

/* How many of the first rank merged entries, removed ones included, come from a. */
GSP_INLINE uint64_t gsp_merge_split(const gsp_merge_job *job, uint64_t rank)
{
    uint64_t low = rank - gsp_min(rank, job->b_count), high = gsp_min(rank, job->a_count);

    while (low < high) {
        const uint64_t middle = low + (high - low) / 2;

        if (gsp_merge_takes_a(job, rank, middle))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

GSP_INLINE bool gsp_merge_drops(const gsp_merge_job *job, uint64_t a_index)
{
    const uint64_t slot = job->a_slot + a_index;

    return job->removed && job->removed[slot / 32] >> slot % 32 & 1;
}

/* Waits for the ticket, and copies what came with it. */
static inline gpuvec_status gsp_collect(gpuvec_context *ctx, const gpuvec_mailbox *mailbox,
                                        uint64_t ticket, void *host, size_t bytes)
{
    const gpuvec_status status = gpuvec_private_await(ctx, ticket);

    if (status == GPUVEC_OK)
        memcpy(host, mailbox->words, bytes);
    return status;
}

typedef struct gsp_backend {
    const gsp_steps *steps;
    gpuvec_status (*copy)(gpuvec_context *ctx, const gsp_copy_job *job);
    /* Brings a few words to the host. */
    gpuvec_status (*fetch)(gpuvec_context *ctx, void *host, const void *words, size_t bytes);
    /* Sends them to the mailbox, and does not wait. NULL where fetching takes no time. */
    gpuvec_status (*post)(gpuvec_context *ctx, const void *words, size_t bytes, uint64_t *ticket);
    size_t survey_bytes; /* a gsp_survey, and whatever else the back end notes for its sort */
    gpuvec_status (*survey)(gpuvec_context *ctx, const gsp_survey_job *job);
    size_t (*sort_bytes)(uint64_t items);
    gpuvec_status (*sort)(gpuvec_context *ctx, gsp_sort_job *job);
    /* Needs no differing, survey or work area. */
    gpuvec_status (*sort_small)(gpuvec_context *ctx, gsp_sort_job *job);
    size_t (*plan_words)(uint64_t items);
    gpuvec_status (*plan)(gpuvec_context *ctx, const gsp_plan_job *job, gsp_counts *counts);
    size_t (*absorb_words)(uint64_t entries_and_items);
    gpuvec_status (*absorb)(gpuvec_context *ctx, const gsp_plan_job *job, gsp_counts *counts);
    size_t (*merge_words)(uint64_t entries);
    gpuvec_status (*merge)(gpuvec_context *ctx, const gsp_merge_job *job);
} gsp_backend;

const gsp_backend *gsp_cpu_backend(void);
const gsp_backend *gsp_cuda_backend(void);

#ifdef __cplusplus
}
#endif

#endif
