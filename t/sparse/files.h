/* SPDX-License-Identifier: MIT */
/* What the tests of saved maps share. */
#ifndef SPARSE_FILES_H
#define SPARSE_FILES_H

#include <gpusparse.h>

#ifdef __cplusplus
extern "C" {
#endif

bool has_libzip(void);
/* The same, and skips the running case if not. */
bool can_save_maps(void);
/* Has every kind of column, and is what format-1.npz holds. The caller frees it. */
gpusparse_map *sample_map(gpuvec_context *ctx);

#ifdef __cplusplus
}
#endif

#endif
