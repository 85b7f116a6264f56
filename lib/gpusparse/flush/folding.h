/* SPDX-License-Identifier: MIT */
/* The stage that folds a sorted batch's values into the columns. */
#ifndef GSP_FOLDING_H
#define GSP_FOLDING_H

#include "gpusparse/queue/queue.h"
#include "gpusparse/store/store.h"

/* What one column folds. */
typedef struct gsp_input {
    bool is_given;
    void *values;            /* by item, if it is given */
    void *results;           /* an expression's */
    gsp_subtotals subtotals; /* of a condensed batch, which has no values; else none */
} gsp_input;

typedef struct gsp_folding {
    gsp_runs runs;
    gsp_input *inputs;      /* by column */
    const gsp_queue *queue; /* for its gaps; NULL in a replay */
    gsp_sort_keys keys;     /* the sorted keys, where they are at hand */
    gsp_rows fresh;
    gsp_partial *tree;
    gsp_winner *winners; /* by run, if some column follows another */
    bool has_long_runs;
} gsp_folding;

/* Counts are condensed as sums of ones. */
static inline gsp_reducer gsp_reducer_of_totals(const gsp_column *column)
{
    return column->reducer == GSP_COUNT ? GSP_SUM : column->reducer;
}

/* For the runs' items, and at most that many runs. */
void gsp_lay_out_folds(gsp_arena *arena, const gsp_schema *schema, gsp_folding *folding,
                       size_t runs);
gsp_fold_step gsp_fold_step_of(const gsp_store *store, const gsp_folding *folding, size_t c);
/* Writes every column's results. It allocates nothing. */
gpuvec_status gsp_fold_columns(gsp_store *store, const gsp_folding *folding);

#endif
