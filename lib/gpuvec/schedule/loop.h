/* SPDX-License-Identifier: MIT */
/* Loops. One that each element can run by itself becomes an effect, and any other a step that
 * runs the launches after it. No work moves into a loop of launches, or out of it. */
#ifndef GVEC_SCHEDULE_LOOP_H
#define GVEC_SCHEDULE_LOOP_H

#include "agenda.h"

/* What is placed from now on is the loop's body. The caller fills in the rest as it goes. */
void gvec_open_loop(gvec_scheduler *scheduler, gvec_repetition *loop);
void gvec_close_loop(gvec_scheduler *scheduler);
/* A loop may run no round, so what it has computed cannot stand for a node after it. */
void gvec_note_scheduled(gvec_scheduler *scheduler, gvec_node *node);
/* Comes after the encoding of the loop's body, and before that of earlier launches. */
void gvec_encode_loop(gvec_scheduler *scheduler, gvec_launch *launch);
/* Finds each loop's launches anew, once some have been dropped. */
void gvec_renumber_loops(gvec_scheduler *scheduler);

#endif
