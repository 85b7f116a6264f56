/* SPDX-License-Identifier: MIT */
/* Random operations on a twin, which keep its map at a few hundred entries. */
#ifndef SPARSE_WALK_H
#define SPARSE_WALK_H

#include "twin.h"

/* Gives an empty twin the columns of one of several kinds of map, by number. */
enum {
    WALK_SCHEMAS = 9
};
void walk_add_columns(twin *t, size_t schema);

/* Queues a few batches of any kind. */
void walk_queue(twin *t);
/* Flushes in one of the ways that there are. */
void walk_flush(twin *t);
/* Does something else, or more often nothing. other is a context for copies. */
void walk_aside(twin *t, gpuvec_context *other);

#endif
