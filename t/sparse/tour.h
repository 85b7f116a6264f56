/* SPDX-License-Identifier: MIT */
/* A fixed sequence of calls on one map, with the types and inputs that the twin's model lacks. */
#ifndef SPARSE_TOUR_H
#define SPARSE_TOUR_H

#include <gpusparse.h>

typedef struct tour {
    gpuvec_context *ctx;
    gpusparse_map *map;
    gpuvec_vector *keys, *later_keys, *halves, *row, *one; /* inputs */
    gpuvec_vector *out;                                    /* f32 */
    gpuvec_vector *made;                                   /* NULL until a step makes it */
    gpuvec_vector *leader, *has, *pair;                    /* the same, and read by key */
    float background[4];
} tour;

typedef struct tour_step {
    const char *name;
    gpuvec_status (*run)(tour *on);
} tour_step;

extern const tour_step tour_steps[];
extern const size_t tour_step_count;

/* Takes ctx over, and runs the steps before that one. */
tour tour_new(gpuvec_context *ctx, size_t step);
/* Frees it all. Returns a hash of the outputs, the columns, and the entries before and after a
 * flush. */
uint64_t tour_finish(tour *on);

#endif
