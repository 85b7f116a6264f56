/* SPDX-License-Identifier: MIT */
/* Lowers and schedules statements, one after another. */
#ifndef GVEC_LOWER_STATEMENT_H
#define GVEC_LOWER_STATEMENT_H

#include "lowering.h"

void gvec_lower_statements(gvec_lowering *lowering);
/* Refuses a result argument that no statement has assigned. */
void gvec_check_results(gvec_lowering *lowering);
/* Gives an empty vector that owns its memory the length of the value that it is to take. */
void gvec_grow(gvec_lowering *lowering, uint32_t input, gvec_value value);
/* Stores a scalar to a result argument or to a vector of length 1. */
void gvec_deliver(gvec_lowering *lowering, uint32_t input, gvec_value value);

#endif
