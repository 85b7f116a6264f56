/* SPDX-License-Identifier: MIT */
/*
 * A context's compiled kernels. Passes with the same instructions share one, whatever their
 * lengths, addresses and numbers. It counts their work, and is compiled once that is enough to gain
 * from it.
 */
#ifndef GVEC_JIT_KERNELS_H
#define GVEC_JIT_KERNELS_H

#include "gpuvec/runtime/context.h"

gpuvec_status gvec_kernels_new(gpuvec_context *ctx);
void gvec_kernels_free(gpuvec_context *ctx);

/* For all of a plan's passes. */
gpuvec_status gvec_kernels_attach(gpuvec_context *ctx, gvec_pass *passes, size_t count);
void gvec_kernel_detach(gvec_pass *pass);
/* The module to run the pass with, or NULL for the interpreter. It waits only in eager mode, and
 * never while the stream is being captured. */
void *gvec_kernel_for_run(gpuvec_context *ctx, const gvec_pass *pass, bool capturing);
/* Says what would run the pass, and why. */
void gvec_kernel_describe(const gpuvec_context *ctx, const gvec_pass *pass, char *text,
                          size_t room);

#endif
