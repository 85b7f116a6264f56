/* SPDX-License-Identifier: MIT */
/* The families of jobs on grids. */
#ifndef GRID_FAMILIES_H
#define GRID_FAMILIES_H

#include "family.h"

extern const family family_stencil_2d, family_stencil_3d, family_red_black;
extern const family family_lattice;
extern const family family_transpose, family_softmax, family_layernorm, family_unit_rows;
extern const family family_argmax, family_cube, family_digits, family_half;

#endif
