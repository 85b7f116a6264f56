/* SPDX-License-Identifier: MIT */
/* Reads arrays from an uncompressed .npz file that nothing vouches for, through libzip. */
#ifndef GSP_NPZ_READER_H
#define GSP_NPZ_READER_H

#include "gpuvec/api/exchange/npy_header.h"

#include <zip.h>

typedef struct gsp_npz {
    gpuvec_context *ctx;
    const char *path;
    zip_t *archive;
    size_t members;
} gsp_npz;

/* The members are then known to be uncompressed, to fit in the file, and to match their checksums.
 */
gpuvec_status gsp_open_npz(gpuvec_context *ctx, const char *path, gsp_npz *file);
/* Also after an open that failed. */
void gsp_close_npz(gsp_npz *file);
/* Puts the path before the message, and gives GPUVEC_ERROR_FORMAT. */
gpuvec_status gsp_refuse_file(const gsp_npz *file, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

typedef struct gsp_npz_array {
    const gsp_npz *file;
    char name[128]; /* for messages */
    zip_file_t *member;
    uint64_t unread;
    gvec_npy_header header;
} gsp_npz_array;

/* member_name includes ".npy". What is unread is then exactly the elements: row-major, and in the
 * host's byte order. */
gpuvec_status gsp_open_array(const gsp_npz *file, const char *member_name, gsp_npz_array *array);
gpuvec_status gsp_read_array(gsp_npz_array *array, void *data, size_t bytes);
/* Also after an open that failed. */
void gsp_close_array(gsp_npz_array *array);

#endif
