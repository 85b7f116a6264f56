/* SPDX-License-Identifier: MIT */
/* The jobs that each back end does in its own way: copy, survey, sort, plan, merge and a
 * tiny flush. */
#ifndef GSP_JOBS_H
#define GSP_JOBS_H

#include "census.h"
#include "fold-run.h"

enum {
    GSP_ARRAYS = 8,         /* that one copy or merge takes */
    GSP_SMALL_BATCH = 8192, /* the most that sort_small takes */
    GSP_MOST_DISTINCT = 1 << 20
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
    gsp_ranks ranks;   /* none, or the codes of GPUVEC_U32 keys; the gsp_survey is then void */
    bool takes_census; /* of 64-bit codes, in the gsp_census that begins with the survey */
} gsp_survey_job;

GVEC_INLINE size_t gsp_surveyed_bytes(bool takes_census)
{
    return takes_census ? sizeof(gsp_census) : sizeof(gsp_survey);
}

typedef struct gsp_pairs {
    void *keys;
    void *payloads;
} gsp_pairs;

GVEC_INLINE uint64_t gsp_payload_at(gsp_pairs pairs, uint32_t size, uint64_t i)
{
    return pairs.payloads ? gsp_get(pairs.payloads, size, i) : i;
}

/* A stable sort of pairs by their keys. Its passes write the two rooms in turn, so the second may
 * be the arrays that it starts from. */
typedef struct gsp_sort_job {
    gsp_pairs from; /* without payloads, the items' numbers stand in */
    gsp_pairs rooms[2];
    gsp_pairs sorted; /* set to one of the rooms */
    uint64_t count;
    uint32_t key_size;
    bool has_wide_payloads;   /* of 8 bytes, and not 4 */
    uint64_t differing;       /* not 0, and has every bit in which two keys differ */
    const gsp_survey *survey; /* NULL, or the back end's survey of these very keys */
    void *work;
    uint64_t *zeroed; /* the work area of what follows, which the sort clears */
    uint64_t zeroed_words;
} gsp_sort_job;

GVEC_INLINE uint32_t gsp_payload_size(const gsp_sort_job *job)
{
    return job->has_wide_payloads ? 8 : 4;
}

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
GVEC_INLINE gsp_split gsp_absorb_split(const gsp_plan_job *job, uint64_t rank)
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

enum {
    GSP_TINY_BATCH = 256,
    GSP_TINY_TAIL = 32768
};

/*
 * A whole flush of a few inserts, into a store with no marks. Fresh keys join the tail, in place.
 * It counts them, and changes nothing if they are too many or its wait reports a fault.
 */
typedef struct gsp_tiny_job {
    const void *codes;
    uint32_t items;
    uint32_t most_fresh; /* 0 unless the tail has at most GSP_TINY_TAIL entries */
    gpusparse_view store;
    uint32_t column_count;
    gsp_fold_step folds[GSP_ARRAYS]; /* masked columns first, and without their runs */
} gsp_tiny_job;

typedef struct gsp_merged_array {
    const void *a, *b; /* where a column's b is NULL, those rows are left unwritten */
    void *to;
    uint64_t row_bytes;
} gsp_merged_array;

/* Merges two ascending lists with no key in common, and leaves out a's removed entries. With drops
 * it only compacts a: b is empty, and there are no marks. */
typedef struct gsp_merge_job {
    gsp_merged_array keys, columns[GSP_ARRAYS];
    uint32_t key_type, column_count;
    uint64_t a_count, b_count;
    const uint32_t *removed; /* NULL, or the store's marks */
    uint64_t a_slot;         /* where a starts in those */
    const uint8_t *drops;    /* NULL, or a flag for each entry of a */
    uint64_t *kept;          /* with drops, receives the number of entries that are left */
    uint64_t *work;
} gsp_merge_job;

/* Whether that entry of a is among the first rank merged ones. */
GVEC_INLINE bool gsp_merge_takes_a(const gsp_merge_job *job, uint64_t rank, uint64_t entry)
{
    return gpusparse_code_at_(job->keys.a, job->key_type, entry) <
           gpusparse_code_at_(job->keys.b, job->key_type, rank - 1 - entry);
}

/* How many of the first rank merged entries, removed ones included, come from a. */
GVEC_INLINE uint64_t gsp_merge_split(const gsp_merge_job *job, uint64_t rank)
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

GVEC_INLINE bool gsp_merge_drops(const gsp_merge_job *job, uint64_t a_index)
{
    const uint64_t slot = job->a_slot + a_index;

    return job->removed && job->removed[slot / 32] >> slot % 32 & 1;
}

#endif
