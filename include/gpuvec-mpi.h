/* SPDX-License-Identifier: MIT */
/*
 * libgpuvec-mpi: reductions, halos and a distributed map, over MPI.
 *
 * gpuvec-mpi(7) has the concepts. Unless its comment says otherwise, a call is collective: every
 * rank makes it, in the same order, and it waits. If it fails on one rank it fails on all, with the
 * same status and message, and no entry or queued item has changed.
 */
#ifndef GPUVEC_MPI_H
#define GPUVEC_MPI_H

#include <gpusparse.h>
#include <mpi.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Contexts ---- */

/* A GPU context made with these options takes device i modulo the number that it can see, where i
 * is the rank's place among those on its machine. gpuvec_options_set_device overrules that. */
GPUVEC_API gpuvec_status gpuvec_mpi_choose_device(gpuvec_options *options, MPI_Comm comm);
/* From now on global() in a formula spans the ranks. The context keeps a duplicate of comm, for as
 * long as it lives. */
GPUVEC_API gpuvec_status gpuvec_mpi_attach(gpuvec_context *ctx, MPI_Comm comm);
/* Longer data goes as several messages. The limit is 1 to 2^30 bytes, and 2 MiB at first. */
GPUVEC_API gpuvec_status gpuvec_mpi_set_message_limit(gpuvec_context *ctx, size_t bytes);

typedef enum gpuvec_mpi_counter {
    GPUVEC_MPI_MESSAGES = 0, /* sent to one other rank */
    GPUVEC_MPI_MESSAGE_BYTES = 1,
    GPUVEC_MPI_COLLECTIVES = 2,
    GPUVEC_MPI_COLLECTIVE_BYTES = 3 /* that this rank put in */
} gpuvec_mpi_counter;

/* This rank's traffic since it was attached. It is not collective. */
GPUVEC_API gpuvec_status gpuvec_mpi_traffic(gpuvec_context *ctx, gpuvec_mpi_counter counter,
                                            uint64_t *count);

/* ---- Halos: which rows each rank wants of a vector that is spread over all ---- */

typedef struct gpuvec_mpi_halo gpuvec_mpi_halo;

/* Each rank owns that many rows, numbered on from those of the rank before. wanted has such
 * numbers, of any integer type, in any order, with repeats and the rank's own if need be. */
GPUVEC_API gpuvec_status gpuvec_mpi_halo_new(gpuvec_context *ctx, size_t owned,
                                             const gpuvec_vector *wanted, gpuvec_mpi_halo **halo);
/* A rank owns a row for each of its entries, in key order, and all the keys must be stored. What
 * outdates gpusparse_keys' vectors outdates the halo. */
GPUVEC_API gpuvec_status gpusparse_mpi_halo_new(gpusparse_map *map, const gpuvec_vector *keys,
                                                gpuvec_mpi_halo **halo);
/* Not collective. It waits for an exchange that has begun. */
GPUVEC_API void gpuvec_mpi_halo_free(gpuvec_mpi_halo *halo);

/*
 * A row has width elements, of any type. A begin has read its vector when it returns, and other
 * work can go on until the end. An end that fails can be tried again.
 */

/* ghosts gets a row for each that is wanted. It may be empty, and take that length. */
GPUVEC_API gpuvec_status gpuvec_mpi_fetch_begin(gpuvec_mpi_halo *halo, const gpuvec_vector *owned,
                                                size_t width);
GPUVEC_API gpuvec_status gpuvec_mpi_fetch_end(gpuvec_mpi_halo *halo, gpuvec_vector *ghosts);
/* The other way. op, as gpuvec_reduce takes it, folds each owned row with those sent to it, in rank
 * order, and within a rank in the order wanted. */
GPUVEC_API gpuvec_status gpuvec_mpi_fold_begin(gpuvec_mpi_halo *halo, const gpuvec_vector *ghosts,
                                               size_t width);
GPUVEC_API gpuvec_status gpuvec_mpi_fold_end(gpuvec_mpi_halo *halo, const char *op,
                                             gpuvec_vector *owned);

/* ---- The distributed map: each rank's map has the same columns, and a range of the keys ---- */

/* Sends each queued item to the rank that owns its key, and applies them all in rank order. A map
 * with no ranges yet gets ones that share these items evenly. */
GPUVEC_API gpuvec_status gpusparse_mpi_flush(gpusparse_map *map);
/* The entries of all ranks, and of those before this one. Either output may be NULL. */
GPUVEC_API gpuvec_status gpusparse_mpi_size(gpusparse_map *map, size_t *total, size_t *before);

/* As gpusparse_get, gpusparse_contains and gpusparse_find, on the whole map. */
GPUVEC_API gpuvec_status gpusparse_mpi_get(gpusparse_map *map, const gpuvec_vector *keys,
                                           const char *column, gpuvec_vector *out);
GPUVEC_API gpuvec_status gpusparse_mpi_contains(gpusparse_map *map, const gpuvec_vector *keys,
                                                gpuvec_vector *out);
GPUVEC_API gpuvec_status gpusparse_mpi_find(gpusparse_map *map, const gpuvec_vector *keys,
                                            gpuvec_vector *out);

/* first_keys is host memory, and receives the key at which each rank's range starts. */
GPUVEC_API gpuvec_status gpusparse_mpi_ranges(gpusparse_map *map, void *first_keys);
/* These two move entries to their new owners, outdate views and patterns, and leave the queue. */

/* first_key points to a key on the host, no lower than the rank before's. Rank 0's is ignored. */
GPUVEC_API gpuvec_status gpusparse_mpi_set_range(gpusparse_map *map, const void *first_key);
/* Gives the ranks equal numbers of entries, or equal sums of weights. That is NULL on every rank,
 * or has a finite number, not below 0, for each of the rank's entries in key order. */
GPUVEC_API gpuvec_status gpusparse_mpi_balance(gpusparse_map *map, const gpuvec_vector *weights);

/* A checkpoint is a folder that all ranks can reach. It has the entries and columns, as
 * gpusparse_map_save writes them. A save that fails, or is killed, leaves the old one whole. */
GPUVEC_API gpuvec_status gpusparse_mpi_save(gpusparse_map *map, const char *folder);
/* On as many ranks as saved it the ranges are the same. On another number the shares are equal. */
GPUVEC_API gpuvec_status gpusparse_mpi_open(gpuvec_context *ctx, const char *folder,
                                            gpusparse_map **map);

#ifdef __cplusplus
}
#endif

#endif
