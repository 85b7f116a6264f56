/* SPDX-License-Identifier: MIT */
/* Columns that follow a leader, whose reducer is min or max: each takes the row of the item that
 * gives the leader its value. Items contest by atomic maxima, so the order of the work is free. */
#ifndef GSP_FOLLOW_H
#define GSP_FOLLOW_H

#include "fold-run.h"

enum {
    GSP_CONTEST_PLACES = 16 /* for each i; they share a search, and an atomic for each run */
};

/* For each run. It starts as zeros, and stays so if no item takes part. */
typedef struct gsp_winner {
    uint64_t score;
    uint64_t not_place; /* the complement of the first place that has the score */
} gsp_winner;

/* Highest for the value that the leader's reducer keeps: NaN wins, and -0 is below +0. */
GVEC_INLINE uint64_t gsp_score(const gsp_fold_step *leader, uint64_t bits)
{
    const uint64_t sign = UINT64_C(1) << 63;
    uint64_t rank = gvec_any_to_accumulator(leader->type, bits);

    if (gvec_type_is_float(leader->type)) {
        const double value = gvec_as_f64(rank);

        if (value != value)
            return UINT64_MAX;
        rank = rank & sign ? ~rank : rank | sign;
    } else if (gvec_type_is_signed(leader->type)) {
        rank ^= sign;
    }
    return leader->reducer == GSP_MIN ? ~rank : rank;
}

/* The winner among a run's places from first up to stop. */
GVEC_INLINE gsp_winner gsp_best_place(const gsp_fold_step *leader, uint64_t run, uint64_t first,
                                      uint64_t stop)
{
    uint32_t opening;
    const bool continues = gsp_continues(leader, run, 0, &opening);
    gsp_winner best = {0, 0};

    for (uint64_t place = gsp_max(first, opening); place < stop; place++) {
        const uint64_t item = gsp_item_at(&leader->runs, place);
        const bool gives = gsp_gives(leader, item);

        /* An item that leaves the leader out gives it the background, if it makes the entry. */
        if (!gives && (continues || place != opening))
            continue;

        const uint64_t score = gsp_score(leader, gives ? gsp_get(leader->values, leader->size, item)
                                                       : leader->background.bits);

        if (!best.not_place || score > best.score) {
            best.score = score;
            best.not_place = ~place;
        }
    }
    return best;
}

/* For each GSP_CONTEST_PLACES sorted places, twice: for the scores, and then for their places. */
typedef struct gsp_contest_step {
    gsp_fold_step leader;
    gsp_winner *winners;
    bool knows_scores;
} gsp_contest_step;

GVEC_INLINE void gsp_contest_at(const gsp_contest_step *step, uint64_t i)
{
    const gsp_runs *runs = &step->leader.runs;
    const uint64_t first = i * GSP_CONTEST_PLACES;
    const uint64_t end = gsp_min(first + GSP_CONTEST_PLACES, runs->items);

    for (uint64_t place = first, run = gsp_run_holding(runs, first, 0); place < end; run++) {
        const uint64_t stop = gsp_min(runs->stops[run], end);
        const bool is_whole = runs->starts[run] >= first && runs->stops[run] <= end;
        gsp_winner *winner = &step->winners[run];

        if (!is_whole) {
            const gsp_winner best = gsp_best_place(&step->leader, run, place, stop);

            if (!step->knows_scores)
                gsp_atomic_max(&winner->score, best.score);
            else if (best.score == winner->score)
                gsp_atomic_max(&winner->not_place, best.not_place);
        } else if (!step->knows_scores) {
            *winner = gsp_best_place(&step->leader, run, place, stop);
        }
        place = stop;
    }
}

/* For each element of each run, before the leader is folded. */
typedef struct gsp_follow_step {
    gsp_fold_step fold, leader;
    const gsp_winner *winners;
} gsp_follow_step;

GVEC_INLINE void gsp_follow_at(const gsp_follow_step *step, uint64_t i)
{
    const gsp_fold_step *fold = &step->fold, *leader = &step->leader;
    const uint64_t run = gsp_row_of(i, fold->width), element = i - run * fold->width;
    const uint64_t target = fold->runs.targets[run], slot = gsp_slot_of(target);
    const gsp_winner winner = step->winners[run];
    uint32_t opening;

    if (!gsp_survives(target) ||
        (gsp_continues(leader, run, 0, &opening) &&
         gsp_score(leader, gsp_get(leader->stored, leader->size, slot)) >= winner.score))
        return;

    const uint64_t item = gsp_item_at(&fold->runs, ~winner.not_place);

    gsp_put(gsp_fate_of(target) == GSP_FRESH ? fold->fresh : fold->stored, fold->size,
            slot * fold->width + element,
            gsp_gives(fold, item) ? gsp_get(fold->values, fold->size, item * fold->width + element)
                                  : gsp_background_at(fold->background, fold->size, element));
}

#endif
