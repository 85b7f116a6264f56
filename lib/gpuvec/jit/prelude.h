/* SPDX-License-Identifier: MIT */
/* What comes before a pass's code: the headers and the rows of tables that it uses, and no others.
 */
#ifndef GVEC_JIT_PRELUDE_H
#define GVEC_JIT_PRELUDE_H

#include <stdio.h>

#include "gpuvec/runtime/backend.h"

/* frames names the headers of the kernel's frame, and ends with NULL. The text ends inside
 * namespace gvec. */
void gvec_write_prelude(FILE *out, const gvec_pass *pass, const char *const *frames);
/* The types that the body of a pass's scatters expects. */
void gvec_write_updates(FILE *out, const gvec_pass *pass);

#endif
