/* SPDX-License-Identifier: MIT */
/* Writes arrays to an uncompressed .npz file, through libzip. */
#ifndef GSP_NPZ_WRITER_H
#define GSP_NPZ_WRITER_H

#include <gpuvec.h>

typedef struct gsp_saved_array gsp_saved_array;

/* Copies count of the array's rows, from first on, to the host. */
typedef gpuvec_status gsp_rows_fn(const gsp_saved_array *array, size_t first, size_t count,
                                  void *host);

struct gsp_saved_array {
    const char *folder, *name;
    gpuvec_type type;
    size_t dimensions; /* 0, 1 or 2 */
    size_t shape[2];   /* rows and width; 1 where there is no such dimension */
    gsp_rows_fn *get_rows;
    void *owner; /* these two are for get_rows */
    const void *source;
};

/* The file appears whole, or not at all. The same arrays give the same bytes. */
gpuvec_status gsp_write_npz(gpuvec_context *ctx, const char *path, const gsp_saved_array *arrays,
                            size_t count);

#endif
