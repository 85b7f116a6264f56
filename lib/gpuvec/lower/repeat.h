/* SPDX-License-Identifier: MIT */
/* Lowers loops. A body is lowered once, and stands for every round. */
#ifndef GVEC_LOWER_REPEAT_H
#define GVEC_LOWER_REPEAT_H

#include "lowering.h"

/* number is the repeat's. */
void gvec_begin_repeat(gvec_lowering *lowering, uint32_t number);
void gvec_end_repeat(gvec_lowering *lowering);
/* Refuses a negative count, which is an i64 or a u64. */
gpuvec_status gvec_check_rounds(gpuvec_context *ctx, const char *text, uint32_t position,
                                int64_t rounds);

#endif
