/* SPDX-License-Identifier: MIT */
/* A map's key and columns, and the reducers that a column may have. */
#include "schema.h"

#include "gpuvec/syntax/advice.h"

#define SPELL_REDUCER(name, word, ...) word,
static const char *const reducer_names[] = {GVEC_REDUCERS(SPELL_REDUCER, )
                                                GSP_DESCRIBERS(SPELL_REDUCER)};

gpuvec_status gsp_check_rows(const gsp_schema *schema, size_t rows, const char *name)
{
    if (rows <= GSP_MOST_BYTES / schema->row_bytes)
        return GPUVEC_OK;
    return gpuvec_private_fail(schema->ctx, GPUVEC_ERROR_LIMIT,
                               "%s: the size of %zu rows of %zu bytes overflows", name, rows,
                               schema->row_bytes);
}

uint64_t gsp_host_code(const gsp_schema *schema, const void *key)
{
    union {
        uint32_t narrow;
        uint64_t wide;
    } copy = {.wide = 0};

    memcpy(&copy, key, schema->key_size);
    return (schema->key_size == 4 ? copy.narrow : copy.wide) ^
           gpusparse_sign_bit_(schema->key_type);
}

gsp_column *gsp_column_named(const gsp_schema *schema, const char *name)
{
    for (size_t c = 0; c < schema->column_count; c++)
        if (strcmp(schema->columns[c].name, name) == 0)
            return &schema->columns[c];
    return NULL;
}

bool gsp_is_mask(const gsp_schema *schema, const gsp_column *column)
{
    for (size_t c = 0; c < schema->column_count; c++)
        if (schema->columns[c].mask != GSP_NO_MASK &&
            &schema->columns[schema->columns[c].mask] == column)
            return true;
    return false;
}

const gsp_column *gsp_follower_of(const gsp_schema *schema, const gsp_column *column)
{
    for (size_t c = 0; c < schema->column_count; c++)
        if (schema->columns[c].reducer == GSP_FOLLOW &&
            &schema->columns[schema->columns[c].leader] == column)
            return &schema->columns[c];
    return NULL;
}

uint64_t gsp_host_background(const gsp_column *column, size_t element)
{
    return column->background.row ? gsp_get(column->host_row, column->size, element)
                                  : column->background.bits;
}

static gpuvec_status copy_text(gpuvec_context *ctx, const char *text, char **copy)
{
    const size_t bytes = strlen(text) + 1;
    void *memory = NULL;
    const gpuvec_status status = gpuvec_private_allocate(ctx, GPUVEC_MEMORY_HOST, bytes, &memory);

    *copy = status == GPUVEC_OK ? memcpy(memory, text, bytes) : NULL;
    return status;
}

static void free_text(gpuvec_context *ctx, char *text)
{
    if (text)
        gpuvec_private_free(ctx, GPUVEC_MEMORY_HOST, text, strlen(text) + 1);
}

enum {
    FOLLOW_PREFIX = sizeof "at_min(" - 1
};

/* The reducer that text needs of a leader, or GSP_EXPRESSION if it names none. */
static gsp_reducer reducer_followed(const char *text)
{
    if (strncmp(text, "at_min(", FOLLOW_PREFIX) == 0)
        return GSP_MIN;
    return strncmp(text, "at_max(", FOLLOW_PREFIX) == 0 ? GSP_MAX : GSP_EXPRESSION;
}

static const gsp_column *leader_named(const gsp_schema *schema, const char *text)
{
    for (size_t c = 0; c < schema->column_count; c++) {
        const char *name = schema->columns[c].name, *given = text + FOLLOW_PREFIX;

        if (strncmp(given, name, strlen(name)) == 0 && strcmp(given + strlen(name), ")") == 0)
            return &schema->columns[c];
    }
    return NULL;
}

/* Why the column cannot follow as text says, or NULL. */
static const char *leader_fault(const gsp_schema *schema, const gsp_column *column,
                                const char *text)
{
    const gsp_column *leader = leader_named(schema, text);

    if (!leader)
        return "the brackets must hold the name of one of the map's columns";
    if (leader == column)
        return "a column cannot follow itself";
    if (gsp_given_width(leader) != 1)
        return "the column in brackets must have the width 1";
    if (leader->mask != GSP_NO_MASK || column->mask != GSP_NO_MASK)
        return "neither column can have a mask";
    if (leader->reducer == reducer_followed(text))
        return NULL;
    return reducer_followed(text) == GSP_MIN
               ? "the column in brackets must have the reducer \"min\""
               : "the column in brackets must have the reducer \"max\"";
}

gsp_reducer gsp_reducer_named(const char *text)
{
    int reducer = 0;

    if (reducer_followed(text) != GSP_EXPRESSION)
        return GSP_FOLLOW;
    while (reducer < GSP_EXPRESSION && strcmp(text, reducer_names[reducer]) != 0)
        reducer++;
    return (gsp_reducer)reducer;
}

const char *gsp_reducer_text(const gsp_column *column)
{
    return column->expression ? column->expression : reducer_names[column->reducer];
}

/* A lone word that is no expression was meant as a name, and a map knows more of those. */
static gpuvec_status check_expression(gpuvec_context *ctx, const char *text, gpuvec_type type)
{
#define LIST_REDUCER(name, word, ...) word ", "
    static const char known[] = GVEC_REDUCERS(LIST_REDUCER, ) GSP_DESCRIBERS(LIST_REDUCER);
    const gpuvec_status status = gpuvec_private_check_operator(ctx, text, type);

    if (status != GPUVEC_ERROR_FORMULA || text[strspn(text, "abcdefghijklmnopqrstuvwxyz_")])
        return status;

    const char *meant =
        gpuvec_private_suggest_reducer(text, &reducer_names[GSP_COUNT], GSP_EXPRESSION - GSP_COUNT);

    return gpuvec_private_fail(
        ctx, status, "unknown reducer '%.80s': it is not %sor an expression in a and b%s%s%s", text,
        known, meant ? "; did you mean '" : "", meant ? meant : "", meant ? "'?" : "");
}

static gpuvec_status check_reducer(const gsp_schema *schema, const gsp_column *column,
                                   const char *text)
{
    const gsp_reducer reducer = gsp_reducer_named(text);
    const gsp_column *follower = gsp_follower_of(schema, column);

    if (follower && reducer != column->reducer)
        return gpuvec_private_fail(
            schema->ctx, GPUVEC_ERROR_ARGUMENT,
            "reducer: column '%s' must keep \"%s\" while column '%s' has \"%s\"", column->name,
            gsp_reducer_text(column), follower->name, follower->expression);
    if (reducer == GSP_FOLLOW && leader_fault(schema, column, text))
        return gpuvec_private_fail(schema->ctx, GPUVEC_ERROR_ARGUMENT,
                                   "reducer \"%.100s\" cannot serve column '%s': %s", text,
                                   column->name, leader_fault(schema, column, text));
    if (reducer != GSP_OR && gsp_is_mask(schema, column))
        return gpuvec_private_fail(schema->ctx, GPUVEC_ERROR_ARGUMENT,
                                   "reducer: column '%s' is a mask, and must keep \"or\"",
                                   column->name);
    if (gvec_type_is_complex(column->type) && reducer != GSP_FOLLOW &&
        !gvec_reducer_goes_by_parts(gvec_reducer_named(text)))
        return gpuvec_private_fail(
            schema->ctx, GPUVEC_ERROR_FORMULA,
            "column '%s' is complex, and takes sum, first, last, at_min or at_max, not \"%.80s\"",
            column->name, text);
    if (reducer == GSP_EXPRESSION)
        return check_expression(schema->ctx, text, column->type);
    if (reducer >= GSP_AND && reducer <= GSP_XOR && gvec_type_is_float(column->type))
        return gpuvec_private_fail(schema->ctx, GPUVEC_ERROR_FORMULA,
                                   "reducer \"%s\" needs integers, and column '%s' is %s", text,
                                   column->name, gpuvec_type_name(column->type));
    if (!gsp_takes_input(reducer) &&
        (column->width != 1 || column->type == GPUVEC_BOOL || column->mask != GSP_NO_MASK))
        return gpuvec_private_fail(schema->ctx, GPUVEC_ERROR_ARGUMENT,
                                   "reducer \"%s\" needs the width 1, no mask and a type other "
                                   "than bool; column '%s' is %s, of width %zu",
                                   text, column->name, gpuvec_type_name(column->type),
                                   column->width);
    return GPUVEC_OK;
}

gpuvec_status gsp_set_reducer(const gsp_schema *schema, gsp_column *column, const char *text)
{
    char *expression = NULL;
    gpuvec_status status = check_reducer(schema, column, text);

    if (status == GPUVEC_OK && gsp_reducer_named(text) >= GSP_EXPRESSION)
        status = copy_text(schema->ctx, text, &expression);
    if (status != GPUVEC_OK)
        return status;
    column->reducer = gsp_reducer_named(text);
    if (column->reducer == GSP_FOLLOW)
        column->leader = (size_t)(leader_named(schema, text) - schema->columns);
    /* Last, since text may be the old one, from gpusparse_map_column_info. */
    free_text(schema->ctx, column->expression);
    column->expression = expression;
    return GPUVEC_OK;
}

static gpuvec_status make_column_room(gsp_schema *schema)
{
    const size_t room = 2 * schema->column_room + 4;
    void *columns = NULL;
    gpuvec_status status;

    if (schema->column_count < schema->column_room)
        return GPUVEC_OK;
    status = gpuvec_private_allocate(schema->ctx, GPUVEC_MEMORY_HOST, room * sizeof(gsp_column),
                                     &columns);
    if (status != GPUVEC_OK)
        return status;
    if (schema->columns)
        memcpy(columns, schema->columns, schema->column_count * sizeof(gsp_column));
    gpuvec_private_free(schema->ctx, GPUVEC_MEMORY_HOST, schema->columns,
                        schema->column_room * sizeof(gsp_column));
    schema->columns = columns;
    schema->column_room = room;
    return GPUVEC_OK;
}

gpuvec_status gsp_new_column(gsp_schema *schema, const char *name, gpuvec_type type, size_t width,
                             const char *reducer, gsp_column *column)
{
    gpuvec_status status;

    *column = (gsp_column){
        .type = type,
        .size = gvec_storage_size(type),
        .width = width * gvec_part_count(type),
        .row_bytes = width * gpuvec_type_size(type),
        .offset = schema->row_bytes,
        .mask = GSP_NO_MASK,
    };
    status = copy_text(schema->ctx, name, &column->name);
    if (status == GPUVEC_OK)
        status = gsp_set_reducer(schema, column, reducer);
    if (status == GPUVEC_OK)
        status = make_column_room(schema);
    if (status != GPUVEC_OK)
        gsp_free_column(schema, column);
    return status;
}

void gsp_append_column(gsp_schema *schema, const gsp_column *column)
{
    schema->columns[schema->column_count++] = *column;
    schema->row_bytes += column->row_bytes;
}

void gsp_free_column(const gsp_schema *schema, gsp_column *column)
{
    free_text(schema->ctx, column->name);
    free_text(schema->ctx, column->expression);
    gpuvec_private_free(schema->ctx, GPUVEC_MEMORY_HOST, column->host_row, column->row_bytes);
    gpuvec_private_free(schema->ctx, GPUVEC_MEMORY_DEVICE, column->backend_row, column->row_bytes);
    column->host_row = column->backend_row = NULL;
    column->name = column->expression = NULL;
}

void gsp_free_columns(gsp_schema *schema)
{
    for (size_t c = 0; c < schema->column_count; c++)
        gsp_free_column(schema, &schema->columns[c]);
    gpuvec_private_free(schema->ctx, GPUVEC_MEMORY_HOST, schema->columns,
                        schema->column_room * sizeof(gsp_column));
}
