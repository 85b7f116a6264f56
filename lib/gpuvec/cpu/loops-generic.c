/* SPDX-License-Identifier: MIT */
/* The loops for any processor, with whatever SIMD the compiler's target has. */
#define LOOPS gvec_loops_generic
#define NAME "generic"
#define TARGET

#include "loops-body.h"
