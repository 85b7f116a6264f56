/* SPDX-License-Identifier: MIT */
/* The header of a .npy file, with the Python dictionary that describes its array. */
#ifndef GVEC_API_EXCHANGE_NPY_HEADER_H
#define GVEC_API_EXCHANGE_NPY_HEADER_H

#include <gpuvec.h>

#define GVEC_NPY_MAGIC "\x93NUMPY"

enum {
    GVEC_NPY_MAGIC_BYTES = sizeof GVEC_NPY_MAGIC - 1,
    GVEC_NPY_WRITTEN_BYTES = 128, /* a multiple of 64 that holds any two extents */
    GVEC_NPY_MOST_DIMENSIONS = 64 /* as in NumPy */
};

typedef struct gvec_npy_header {
    gpuvec_type type;
    bool swapped; /* not in the host's byte order */
    bool column_major;
    size_t dimensions;
    size_t shape[GVEC_NPY_MOST_DIMENSIONS];
    size_t length; /* the shape's product; its bytes fit a ptrdiff_t */
} gvec_npy_header;

/* text has a NUL after its bytes. path is for messages. */
gpuvec_status gvec_npy_parse_header(gpuvec_context *ctx, const char *path, const char *text,
                                    size_t bytes, gvec_npy_header *header);

/* ---- For libgpusparse too ---- */

/* Gives fewer bytes only at the end of the file. */
typedef gpuvec_status gvec_read_fn(void *user, void *data, size_t bytes, size_t *got);

/* Reads up to the first element, and no further. path is for messages. */
GPUVEC_API gpuvec_status gpuvec_private_read_npy_header(gpuvec_context *ctx, const char *path,
                                                        gvec_read_fn *reader, void *user,
                                                        gvec_npy_header *header);
/* For a row-major array of up to two dimensions, in the host's byte order. */
GPUVEC_API void gpuvec_private_write_npy_header(gpuvec_type type, size_t dimensions,
                                                const size_t *shape,
                                                char header[GVEC_NPY_WRITTEN_BYTES]);

#endif
