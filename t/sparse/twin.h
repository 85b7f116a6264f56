/* SPDX-License-Identifier: MIT */
/*
 * A map and its model, which take every operation together, with random values. Keys are given as
 * 64 bits and cut to the key type. given has a bit for each column that an insert gives; the twin
 * adds the masks that those need, and drops the columns that take no input.
 */
#ifndef SPARSE_TWIN_H
#define SPARSE_TWIN_H

#include "ledger.h"
#include "model.h"
#include "tap.h"

#ifdef __cplusplus
extern "C" {
#endif

#define ALL_COLUMNS UINT32_MAX
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Makes one allocation fail, among those of the library's calls that a twin makes. */
typedef struct sabotage {
    ledger *book;
    size_t countdown; /* the request to refuse, from 1; 0 once that has happened */
    bool persists;    /* the call's later requests fail too */
    size_t requests_before;
} sabotage;

typedef struct twin {
    gpuvec_context *ctx;
    gpusparse_map *map;
    model oracle;
    row_list pattern; /* the sorted items of the flush whose pattern the map has */
    uint64_t seed;
    bool varies_inputs; /* they may be misaligned, strided or lazy */
    bool stretches;     /* and may be one row or element for a whole batch */
    bool reads_by_key;  /* lookups are checked in formulas too */
    sabotage *saboteur; /* or NULL */
    bool broken;        /* a check has failed, so later ones say little */
} twin;

twin *twin_new(gpuvec_context *ctx, gpuvec_type key_type, const column_spec *columns, size_t count);
twin *twin_new_sabotaged(gpuvec_context *ctx, gpuvec_type key_type, sabotage *saboteur);
void twin_free(twin *t);
/* Lowers the map's thresholds, so that a few dozen keys reach every path. */
void twin_lower_thresholds(twin *t);
/* A number below bound. */
uint64_t twin_random(twin *t, uint64_t bound);

void twin_add_column(twin *t, const column_spec *spec);
void twin_set_reducer(twin *t, size_t column, const char *reducer);
void twin_set_background(twin *t, size_t column, int64_t background);
/* The elements get first, first + step, ... */
void twin_set_background_row(twin *t, size_t column, int64_t first, int64_t step);

void twin_insert(twin *t, const uint64_t *keys, size_t count, uint32_t given);
void twin_remove(twin *t, const uint64_t *keys, size_t count);
void twin_insert_one(twin *t, uint64_t key, uint32_t given);
void twin_remove_one(twin *t, uint64_t key);
/* Fills a pool's raw buffers: each key is inserted, removed or unused, at random. */
void twin_fill_pool(twin *t, const uint64_t *keys, size_t count, uint32_t given);
void twin_discard(twin *t);

void twin_flush(twin *t);
void twin_flush_with_new_keys(twin *t);
void twin_insert_now(twin *t, uint64_t key, uint32_t given);
/* Also checks every part of the pattern. */
void twin_flush_with_pattern(twin *t);
bool twin_can_replay(const twin *t);
void twin_replay(twin *t, uint32_t given);

/* The keys may come in any order, and repeat. */
void twin_load(twin *t, const uint64_t *keys, size_t count, uint32_t given);
/* Numbers the entries from the key type's small numbers up, step apart. */
void twin_rekey(twin *t, uint64_t step);
/* Overwrites a column through its view. It must not be a mask. */
void twin_overwrite(twin *t, size_t column);
/* Clears some of a mask's elements through its view. */
void twin_clear_mask(twin *t, size_t column);
void twin_truncate(twin *t, size_t count);
/* Drops that share of the entries, at random. */
void twin_remove_if(twin *t, uint64_t percent);
void twin_clear(twin *t);
void twin_reserve(twin *t, size_t entries, size_t items);
void twin_trim(twin *t);
/* Replaces the map by a copy that has been in another context. The queue is lost. */
void twin_round_trip(twin *t, gpuvec_context *other);
/* The same by way of files, if the library has libzip. */
void twin_through_file(twin *t, gpuvec_context *other);

void twin_check_queue(twin *t);
/* Compares through the calls that move no entry. Both return false once the twin is broken. */
bool twin_check_lookups(twin *t);
/* Compares through those too that hand out keys, columns or positions in order. */
bool twin_check_all(twin *t);

/* ---- For the twin's own files ---- */

void twin_before_call(twin *t);
/* Checks the status, and says whether the call met the saboteur and must be made again. */
bool twin_after_call(twin *t, const char *file, int line, const char *text, gpuvec_status status);
#define TWIN_CALL(t, call)                                                                         \
    do                                                                                             \
        twin_before_call(t);                                                                       \
    while (twin_after_call(t, __FILE__, __LINE__, #call, call))

/* A vector that the caller frees. */
gpuvec_vector *twin_upload(twin *t, gpuvec_type type, const cell *cells, size_t count);
/* Compares a vector, or a host array, with the model's numbers. */
void twin_expect(twin *t, const char *what, const gpuvec_vector *got, const cell *want,
                 size_t count);
void twin_expect_host(twin *t, const char *what, gpuvec_type type, const void *got,
                      const cell *want, size_t count);

/* A batch as vectors, for one call. */
typedef struct twin_batch {
    gpuvec_vector *keys;
    gpuvec_vector *values[MODEL_COLUMNS];
    size_t columns; /* past the last one given */
} twin_batch;

uint32_t twin_legal_columns(const twin *t, uint32_t given);
void twin_randomise(twin *t, row *item, uint32_t given);
twin_batch twin_batch_of(twin *t, const row *items, size_t count, uint32_t given);
void twin_batch_free(twin_batch *batch);

#ifdef __cplusplus
}
#endif

#endif
