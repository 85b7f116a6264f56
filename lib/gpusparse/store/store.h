/* SPDX-License-Identifier: MIT */
/* A map's entries: a sorted head and a short sorted tail, with marks of removal and an index. */
#ifndef GSP_STORE_H
#define GSP_STORE_H

#include "table.h"
#include "tuning.h"

/* The marks of removal and the index, followed by a table. */
typedef struct gsp_block {
    uint32_t *marks;
    uint64_t *index;
    gsp_table table;
    gpuvec_buffer *buffer;
    size_t bytes;
} gsp_block;

typedef struct gsp_store {
    gsp_schema schema;
    gsp_block block, spare; /* a merge into the head writes the spare, and then the two swap */
    size_t head, tail;
    size_t removed; /* marked slots, all in the head; with none, the marks hold nothing */
    bool indexed;
    uint64_t version; /* counts the times that views were outdated */
    gsp_tuning tuning;
} gsp_store;

/* An empty store with no columns, which holds no memory. */
gsp_store gsp_empty_store(gpuvec_context *ctx, const gsp_backend *backend, gpuvec_type key_type);
void gsp_free_store(gsp_store *store);

size_t gsp_size(const gsp_store *store);
bool gsp_in_store(const gsp_store *store, const void *address);
gpusparse_view gsp_view_of(const gsp_store *store);
uint8_t *gsp_stored_mask(const gsp_store *store, const gsp_column *column);
gsp_source gsp_source_of(const gsp_store *store, const gsp_column *column);

/* rows, and room for a tail and for growth. */
size_t gsp_roomy(size_t rows);
/* Whether the block has room for that many rows and some more. */
bool gsp_has_room(const gsp_block *block, size_t rows);
/* Makes sure of that, and may lose the block's contents. */
gpuvec_status gsp_prepare_block(gsp_store *store, gsp_block *block, size_t rows);
gpuvec_status gsp_new_block(const gsp_schema *schema, size_t rows, gsp_block *block);
void gsp_free_block(gsp_block *block);
/* Moves a settled store's entries to a block, which it takes over. */
gpuvec_status gsp_move_store(gsp_store *store, gsp_block block);
/* The store's first count rows are all its entries, in order. */
gpuvec_status gsp_set_head(gsp_store *store, size_t count);
void gsp_swap_blocks(gsp_store *store);
void gsp_outdate_views(gsp_store *store);
/* Gives a settled store's entries a column that the schema is about to get, with its background. */
gpuvec_status gsp_widen_store(gsp_store *store, const gsp_column *column);

#endif
