/* SPDX-License-Identifier: MIT */
/* The stages of a flush: sort, plan, fold, and on request keep the pattern. */
#ifndef GSP_FLUSH_H
#define GSP_FLUSH_H

#include "map.h"

/* ---- sort.c ---- */

typedef struct gsp_sorting {
    gsp_path path;
    gsp_sort_keys queued; /* the queue's codes, or their low words */
    gsp_sort_keys sorted;
    bool repacks;      /* the keys are copied, in a shorter form, before they are sorted */
    gsp_column *rider; /* NULL, or the column whose queued values are sorted with the keys */
    uint32_t *order;   /* NULL with a rider, or where the batch was in order */
    size_t most_keys;  /* a bound on the distinct keys that are inserted */
    gsp_sort_job job;
} gsp_sorting;

/* Chooses how to sort, which may wait. The radix sort of a rider leaves the queue in disorder, so
 * after it the flush must not fail. */
gpuvec_status gsp_choose_sort(gpusparse_map *map, const gsp_queue *queue, gsp_column *rider,
                              gsp_sorting *sorting);
void gsp_lay_out_sort(gsp_arena *arena, const gpusparse_map *map, const gsp_queue *queue,
                      gsp_sorting *sorting);
/* Sorts, and zeroes the plan's work area. */
gpuvec_status gsp_sort(gpusparse_map *map, gsp_sorting *sorting, uint64_t *work, size_t words);

/* ---- fold.c: each column's operands are its values, by item ---- */

typedef struct gsp_folding {
    gsp_runs runs;
    const gsp_queue *queue; /* for its gaps; NULL in a replay */
    gsp_sort_keys keys;     /* the sorted keys, where they are at hand */
    gsp_rows fresh;
    gsp_partial *tree;
    bool has_long_runs;
} gsp_folding;

/* For the runs' items, and at most that many runs. */
void gsp_lay_out_folds(gsp_arena *arena, gpusparse_map *map, gsp_folding *folding, size_t runs);
gsp_fold_step gsp_fold_step_of(const gpusparse_map *map, const gsp_folding *folding,
                               const gsp_column *column);
/* Writes every column's results. It allocates nothing. */
gpuvec_status gsp_fold_columns(gpusparse_map *map, const gsp_folding *folding);

/* ---- expression.c ---- */

/* Computes the results of the columns whose reducer is an expression, and changes no entry. */
gpuvec_status gsp_fold_expressions(gpusparse_map *map, const gsp_folding *folding);

/* ---- pattern.c ---- */

/* Makes a pattern with room for those runs, in the memory of the map's own if that will do. */
gpuvec_status gsp_prepare_pattern(gpusparse_map *map, const gsp_runs *runs, gsp_pattern *pattern);
/* Fills it in once the flush is done, and makes it the map's. */
gpuvec_status gsp_keep_pattern(gpusparse_map *map, gsp_pattern *pattern, const gsp_folding *folding,
                               const void *earlier_keys);
void gsp_free_pattern(gpusparse_map *map);

/* ---- flush.c ---- */

gpuvec_status gsp_flush_queue(gpusparse_map *map, gsp_queue *queue);

#endif
