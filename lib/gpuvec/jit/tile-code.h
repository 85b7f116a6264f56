/* SPDX-License-Identifier: MIT */
/* The types and functions that hold a pass's code, for the frames that walk tiles. */
#ifndef GVEC_JIT_TILE_CODE_H
#define GVEC_JIT_TILE_CODE_H

#include <stdio.h>

#include "gpuvec/runtime/backend.h"

/* The Pieces of compiled/map-kernel.cuh. A frame of boxes or rows counts as tiles. */
void gvec_write_pieces(FILE *out, const gvec_pass *given);
/* Those, and the type map_code, which is their Map. */
void gvec_write_map_code(FILE *out, const gvec_pass *pass);
/* A kernel's statements. They need the pieces, and with tables the Map. */
void gvec_write_map_body(FILE *out, const gvec_pass *pass);
/* The type fold_code of compiled/fold-kernel.cuh. */
void gvec_write_fold_code(FILE *out, const gvec_pass *pass);

#endif
