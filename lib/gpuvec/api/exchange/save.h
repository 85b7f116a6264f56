/* SPDX-License-Identifier: MIT */
/* Writes a header and a vector's elements to a file, all or nothing. */
#ifndef GVEC_API_EXCHANGE_SAVE_H
#define GVEC_API_EXCHANGE_SAVE_H

#include <gpuvec.h>

typedef struct gvec_file_contents {
    const void *header;
    size_t header_bytes;
    const gpuvec_vector *vector; /* written in the host's byte order, and bool as 0 or 1 */
    size_t count;                /* of its first elements */
    size_t padding;              /* zero bytes at the end, at most 8 */
    const struct gvec_file_contents *next; /* what follows, or NULL */
} gvec_file_contents;

gpuvec_status gvec_save(gpuvec_context *ctx, const char *path, const gvec_file_contents *contents);

/* ---- For libgpusparse too ---- */

typedef struct gvec_output {
    gpuvec_context *ctx;
    const char *path; /* for messages */
    int descriptor;
} gvec_output;

typedef gpuvec_status gvec_write_fn(const gvec_output *file, const void *user);

/* Has fill write a new file, in which it may seek, and only then puts that in path's place. It
 * refuses a pipe or a device. */
GPUVEC_API gpuvec_status gpuvec_private_replace_file(gpuvec_context *ctx, const char *path,
                                                     gvec_write_fn *fill, const void *user);
/* Writes all the bytes, and raises no signal. */
GPUVEC_API gpuvec_status gpuvec_private_write(const gvec_output *file, const void *data,
                                              size_t bytes);

#endif
