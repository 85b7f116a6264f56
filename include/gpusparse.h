/* SPDX-License-Identifier: MIT */
/*
 * libgpusparse: a sorted sparse map on a GPU or the CPU, updated in batches by a flush.
 *
 * gpusparse(7) has the concepts. A map holds entries: a key, and a value in each column. Inserts
 * and removals are items that wait in the map's queue, where no lookup sees them, until a flush.
 * An entry's position is its rank by ascending key.
 *
 * The rules of gpuvec.h hold here too. A call that fails leaves the map and its queue as they were.
 * Vector arguments belong to the map's context and have exactly the type of the keys or column that
 * they stand for. A column of width w has w elements for each key, row-major. Inputs may be lazy or
 * strided. An output has exactly the length needed, or is empty, owns its memory and takes it.
 */
#ifndef GPUSPARSE_H
#define GPUSPARSE_H

#include <gpuvec.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gpusparse_map gpusparse_map;

/* ---- Maps and their columns ---- */

/* key_type is GPUVEC_I32, GPUVEC_U32, GPUVEC_I64 or GPUVEC_U64. Every key value is legal. */
GPUVEC_API gpuvec_status gpusparse_map_new(gpuvec_context *ctx, gpuvec_type key_type,
                                           gpusparse_map **map);
GPUVEC_API void gpusparse_map_free(gpusparse_map *map);

/*
 * Adds a column, with the background 0, which entries already stored get. The queue must be empty.
 *
 * The reducer folds a key's values, element by element, the stored one first. It is "sum", "prod",
 * "min", "max", "first", "last", for bool and integers "and", "or" or "xor", or any associative
 * expression in a and b. Float sums and products are rounded from f64 once in a flush.
 *
 * "count", "start" and "stop" take no input, and need the width 1 and a type other than bool. They
 * describe the key's inserts, after its last removal, in the flush's sorted batch: count adds their
 * number to a stored value, and start and stop replace it by their half-open range. As with every
 * reducer, entries that the batch does not name keep their values.
 *
 * "at_min(c)" and "at_max(c)" take the whole row that came with the first least, or greatest, value
 * of the column c, which has the width 1 and the reducer "min", or "max". Neither has a mask.
 */
GPUVEC_API gpuvec_status gpusparse_map_add_column(gpusparse_map *map, const char *name,
                                                  gpuvec_type type, size_t width,
                                                  const char *reducer);
/* Takes effect at the next flush, also for items already queued. */
GPUVEC_API gpuvec_status gpusparse_map_set_reducer(gpusparse_map *map, const char *column,
                                                   const char *reducer);
/*
 * Makes the column mask say which elements of column exist, or, with NULL, makes all exist. The
 * queue must be empty. A mask is a bool column of the same width, with the reducer "or", the
 * background false and no mask of its own, and must stay so. Several columns can share it.
 *
 * An insert that gives column must give mask too, and touches only the elements set there. Each
 * element then behaves as an entry of its own. One that does not exist reads as the background, and
 * clearing a stored mask, through gpusparse_column or in a kernel, removes the element.
 */
GPUVEC_API gpuvec_status gpusparse_map_set_mask(gpusparse_map *map, const char *column,
                                                const char *mask);
/* value is one element of the column's type. Changing it changes no stored value. */
GPUVEC_API gpuvec_status gpusparse_map_set_background(gpusparse_map *map, const char *column,
                                                      const void *value);
GPUVEC_API gpuvec_status gpusparse_map_background(const gpusparse_map *map, const char *column,
                                                  void *value);
/* The same with a background for each element: row has the column's width of them. While they
 * differ, gpusparse_map_background fails. Setting them may wait. */
GPUVEC_API gpuvec_status gpusparse_map_set_background_row(gpusparse_map *map, const char *column,
                                                          const void *row);
GPUVEC_API gpuvec_status gpusparse_map_background_row(const gpusparse_map *map, const char *column,
                                                      void *row);

/* A new map in ctx, on any back end, with source's columns and entries, and an empty queue. It
 * waits, and a failure's message goes to both contexts. */
GPUVEC_API gpuvec_status gpusparse_map_clone(gpusparse_map *source, gpuvec_context *ctx,
                                             gpusparse_map **copy);
/* Exchanges everything between two maps of one context. Views follow the entries. */
GPUVEC_API gpuvec_status gpusparse_map_swap(gpusparse_map *a, gpusparse_map *b);
/* Makes room for that many entries, and that many items in the queue, ahead of need. */
GPUVEC_API gpuvec_status gpusparse_map_reserve(gpusparse_map *map, size_t entries, size_t items);
/* Gives back the room that the entries and queued items do not need, and drops the pattern. */
GPUVEC_API gpuvec_status gpusparse_map_trim(gpusparse_map *map);
/* What the map holds for its entries, queue and pattern. Scratch belongs to the context. */
GPUVEC_API gpuvec_status gpusparse_map_bytes(const gpusparse_map *map, size_t *bytes);

/* ---- Files: an uncompressed .npz, in which NumPy finds keys and values/NAME ---- */

/* Saves the entries and the columns, with their reducers, backgrounds and masks, but not the queue.
 * A save that fails, or is killed, leaves the old file whole. Both calls wait. */
GPUVEC_API gpuvec_status gpusparse_map_save(gpusparse_map *map, const char *path);
/* A new map, on any back end. A damaged file gives GPUVEC_ERROR_FORMAT. */
GPUVEC_API gpuvec_status gpusparse_map_open(gpuvec_context *ctx, const char *path,
                                            gpusparse_map **map);

/* ---- What a map is made of ---- */

GPUVEC_API gpuvec_status gpusparse_map_key_type(const gpusparse_map *map, gpuvec_type *type);
GPUVEC_API gpuvec_status gpusparse_map_column_count(const gpusparse_map *map, size_t *count);
/* Columns are numbered from 0, in the order added. Any output may be NULL, and mask receives NULL
 * for a column with none. The map owns the texts; a reducer's lasts until it is next set. */
GPUVEC_API gpuvec_status gpusparse_map_column_info(const gpusparse_map *map, size_t index,
                                                   const char **name, gpuvec_type *type,
                                                   size_t *width, const char **reducer,
                                                   const char **mask);
/* Counts the items that wait for a flush. Either output may be NULL. It waits if a pool is open,
 * and leaves it open. */
GPUVEC_API gpuvec_status gpusparse_queue_size(const gpusparse_map *map, size_t *inserts,
                                              size_t *removals);

/* ---- The queue: at most 2^32 - 1 items. Input is taken at the call, in stream order ---- */

/*
 * values has a vector for each of the first count columns, in the order added. A column past count,
 * or whose vector is NULL, is left out: a stored value stays, and a new key gets the background.
 * Columns that take no input must be left out. A vector of one element, or of one row, serves every
 * key.
 */
GPUVEC_API gpuvec_status gpusparse_insert(gpusparse_map *map, const gpuvec_vector *keys,
                                          gpuvec_vector *const *values, size_t count);
/* Absent and repeated keys are fine. */
GPUVEC_API gpuvec_status gpusparse_remove(gpusparse_map *map, const gpuvec_vector *keys);
/* One item from host memory, buffered there. key points to a number of the map's key type, and each
 * of values to a column's width of elements. */
GPUVEC_API gpuvec_status gpusparse_insert_one(gpusparse_map *map, const void *key,
                                              const void *const *values, size_t count);
GPUVEC_API gpuvec_status gpusparse_remove_one(gpusparse_map *map, const void *key);
/* Empties the queue, an open pool included. */
GPUVEC_API gpuvec_status gpusparse_discard(gpusparse_map *map);

/* Applies the queued items as if one by one, in order, and empties the queue. It may wait. With an
 * empty queue it does nothing. */
GPUVEC_API gpuvec_status gpusparse_flush(gpusparse_map *map);
/* A flush that also gives the keys that were absent before it and are stored now, ascending, in a
 * new vector that the caller frees. */
GPUVEC_API gpuvec_status gpusparse_flush_with_new_keys(gpusparse_map *map, gpuvec_vector **added);
/* Flushes one insert of its own at once. What is queued stays queued. is_new may be NULL. */
GPUVEC_API gpuvec_status gpusparse_insert_now(gpusparse_map *map, const void *key,
                                              const void *const *values, size_t count,
                                              bool *is_new);

/* ---- Patterns: where a flush put things ---- */

/* The batch is all items of a flush, removals included, numbered in the order queued. Every part
 * but the keys is GPUVEC_I64, and a key that is absent after the flush has the position -1. */
typedef enum gpusparse_part {
    GPUSPARSE_ITEM_POSITIONS = 0, /* for each item, its key's position */
    GPUSPARSE_SORTED_ORDER = 1,   /* the items' numbers, sorted by key, stably */
    GPUSPARSE_RUN_KEYS = 2,       /* the batch's distinct keys, ascending */
    GPUSPARSE_RUN_STARTS = 3,     /* where each starts in that order, and then the batch's size */
    GPUSPARSE_ENTRY_POSITIONS = 4 /* for each entry before the flush, its key's position now */
} gpusparse_part;

/* A flush that also keeps its pattern, until the entries next change by a flush, insert_now, load,
 * rekey, truncate, remove_if or clear. Without a pattern the next two calls give
 * GPUVEC_ERROR_OUTDATED. */
GPUVEC_API gpuvec_status gpusparse_flush_with_pattern(gpusparse_map *map);
GPUVEC_API gpuvec_status gpusparse_pattern(const gpusparse_map *map, gpusparse_part part,
                                           gpuvec_vector *out);
/* Has the effect of inserting the pattern's batch again with these values and flushing, so they
 * fold into the stored ones, but sorts nothing, and keeps the pattern and all views valid. The
 * batch must have had no removal, and the queue must be empty. */
GPUVEC_API gpuvec_status gpusparse_replay(gpusparse_map *map, gpuvec_vector *const *values,
                                          size_t count);

/* ---- Lookup: outputs may overlap keys ---- */

GPUVEC_API gpuvec_status gpusparse_size(const gpusparse_map *map, size_t *count);
/* Absent keys give the column's background. */
GPUVEC_API gpuvec_status gpusparse_get(const gpusparse_map *map, const gpuvec_vector *keys,
                                       const char *column, gpuvec_vector *out);
/* out is GPUVEC_BOOL. */
GPUVEC_API gpuvec_status gpusparse_contains(const gpusparse_map *map, const gpuvec_vector *keys,
                                            gpuvec_vector *out);
/* out is GPUVEC_I64: each key's position, or -1; and the number of stored keys below each key. */
GPUVEC_API gpuvec_status gpusparse_find(gpusparse_map *map, const gpuvec_vector *keys,
                                        gpuvec_vector *out);
GPUVEC_API gpuvec_status gpusparse_lower_bound(gpusparse_map *map, const gpuvec_vector *keys,
                                               gpuvec_vector *out);
/* One key from the host, which waits. value receives the column's width of elements. Either output
 * may be NULL, and column may be too if value is. */
GPUVEC_API gpuvec_status gpusparse_get_one(const gpusparse_map *map, const void *key,
                                           const char *column, void *value, bool *found);

/*
 * A vector that formulas read by key, and in no other way: u[key] is the stored value or row, or
 * the background. With a NULL column it says whether the key is stored. It follows the map through
 * every change, and keeps it alive. The caller frees it.
 */
GPUVEC_API gpuvec_status gpusparse_by_key(gpusparse_map *map, const char *column,
                                          gpuvec_vector **vector);

/* ---- The entries as a whole ---- */

/*
 * Views in key order, with no copy, which the caller frees. The keys are read-only. A column is
 * writable, and holds unspecified values where its mask is false. They are outdated by a flush of
 * any item, insert_now, load, rekey, truncate, remove_if, clear, add_column, reserve and trim.
 */
GPUVEC_API gpuvec_status gpusparse_keys(gpusparse_map *map, gpuvec_vector **view);
GPUVEC_API gpuvec_status gpusparse_column(gpusparse_map *map, const char *column,
                                          gpuvec_vector **view);
/* Copies count entries' values, or with a NULL column their keys, to the host, and waits. Elements
 * that do not exist give the background. */
GPUVEC_API gpuvec_status gpusparse_export(gpusparse_map *map, const char *column, size_t first,
                                          size_t count, void *host);

/* These four leave the queue alone. The first two wait, and give GPUVEC_ERROR_ARGUMENT with the
 * first index at which keys do not strictly ascend. */

/* Replaces all entries. values is as for gpusparse_insert, but may give any column. */
GPUVEC_API gpuvec_status gpusparse_load(gpusparse_map *map, const gpuvec_vector *keys,
                                        gpuvec_vector *const *values, size_t count);
/* Gives each entry a new key, and keeps its values and position. */
GPUVEC_API gpuvec_status gpusparse_rekey(gpusparse_map *map, const gpuvec_vector *keys);
/* Keeps the count lowest keys, or all if there are fewer. */
GPUVEC_API gpuvec_status gpusparse_truncate(gpusparse_map *map, size_t count);
/* Drops the entries for which mask is true, at once, and waits. mask is GPUVEC_BOOL, with an
 * element for each entry in key order. */
GPUVEC_API gpuvec_status gpusparse_remove_if(gpusparse_map *map, const gpuvec_vector *mask);

/* Drops all entries and queued items. The columns, and the room, stay. */
GPUVEC_API gpuvec_status gpusparse_clear(gpusparse_map *map);

#ifdef __cplusplus
}
#endif

#endif
