/* SPDX-License-Identifier: MIT */
/* Writes a loop, with all the passes in it, as one cooperative kernel. */
#ifndef GVEC_JIT_LOOP_SOURCE_H
#define GVEC_JIT_LOOP_SOURCE_H

#include <stdio.h>

#include "gpuvec/runtime/backend.h"

/* The kernel's parameter is the data of each pass in turn, the loop's own first. The text ends
 * inside namespace gvec. */
void gvec_write_loop(FILE *out, const gvec_pass *loop);

#endif
