/* SPDX-License-Identifier: MIT */
/* A pass's structure: all that its source depends on, and so not its lengths, addresses or numbers.
 * That of a loop takes in the passes that follow it. */
#ifndef GVEC_JIT_STRUCTURE_H
#define GVEC_JIT_STRUCTURE_H

#include "gpuvec/runtime/backend.h"

uint64_t gvec_hash_structure(const gvec_pass *pass);
bool gvec_same_structure(const gvec_pass *a, const gvec_pass *b);
size_t gvec_structure_bytes(const gvec_pass *pass);
/* Fills that many zeroed bytes with passes that have the structure and nothing else. */
void gvec_copy_structure(gvec_pass *copy, const gvec_pass *pass);

#endif
