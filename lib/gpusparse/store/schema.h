/* SPDX-License-Identifier: MIT */
/* What all of a map's tables share: where they live, their key type and their columns. */
#ifndef GSP_SCHEMA_H
#define GSP_SCHEMA_H

#include "gpusparse/steps/backend.h"

#define GSP_NO_MASK SIZE_MAX
/* Far above any real memory, and low enough that a few such sizes can be added unchecked. */
#define GSP_MOST_BYTES (SIZE_MAX >> (SIZE_MAX > UINT32_MAX ? 6 : 2))

enum {
    GSP_WIDE_ROW_BYTES = 64 /* from here on, moving a row costs more than searching for it */
};

typedef struct gsp_column {
    char *name;
    char *expression; /* the text of GSP_EXPRESSION or GSP_FOLLOW */
    gsp_reducer reducer;
    gpuvec_type type;
    /* To all but the caller, each part of a complex number is an element. */
    uint32_t size;
    size_t width, row_bytes;
    size_t offset; /* the row bytes of the keys and of the columns before it */
    size_t mask;   /* a column's number, or GSP_NO_MASK */
    size_t leader; /* with GSP_FOLLOW, a column's number */
    gsp_background background;
    /* NULL, or room for a row of backgrounds. Views point to it, so it lasts as the column does. */
    void *host_row, *backend_row;
} gsp_column;

/* The width as the caller gave it. */
static inline size_t gsp_given_width(const gsp_column *column)
{
    return column->width / gvec_part_count(column->type);
}

typedef struct gsp_schema {
    gpuvec_context *ctx;
    const gsp_backend *backend;
    gpuvec_type key_type;
    uint32_t key_size;
    gsp_column *columns;
    size_t column_count, column_room;
    size_t row_bytes; /* of a key and all its values */
} gsp_schema;

/* Refuses rows whose size overflows; name is what messages call them. */
gpuvec_status gsp_check_rows(const gsp_schema *schema, size_t rows, const char *name);
/* The code of a key in host memory, at any alignment. */
uint64_t gsp_host_code(const gsp_schema *schema, const void *key);

gsp_column *gsp_column_named(const gsp_schema *schema, const char *name);
bool gsp_is_mask(const gsp_schema *schema, const gsp_column *column);
/* The first column that follows this one, or NULL. */
const gsp_column *gsp_follower_of(const gsp_schema *schema, const gsp_column *column);
uint64_t gsp_host_background(const gsp_column *column, size_t element);
gsp_reducer gsp_reducer_named(const char *text);
/* The reducer as the caller wrote it. */
const char *gsp_reducer_text(const gsp_column *column);
/* Refuses a reducer that does not suit the column. */
gpuvec_status gsp_set_reducer(const gsp_schema *schema, gsp_column *column, const char *text);

/* Makes a column, and the room to append it. The caller then appends it or frees it. */
gpuvec_status gsp_new_column(gsp_schema *schema, const char *name, gpuvec_type type, size_t width,
                             const char *reducer, gsp_column *column);
void gsp_append_column(gsp_schema *schema, const gsp_column *column);
void gsp_free_column(const gsp_schema *schema, gsp_column *column);
void gsp_free_columns(gsp_schema *schema);

#endif
