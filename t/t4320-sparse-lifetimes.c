/* SPDX-License-Identifier: MIT */
/* Handles can be freed in every order, with work queued, and nothing leaks. */
#include "sparse/maps.h"

#include <gpusparse-view.h>

enum {
    CONTEXT,
    MAP,
    KEY_VIEW,
    LAZY_COLUMN,
    INPUT,
    HANDLES,
    ORDERS = 120
};

typedef struct handles {
    gpuvec_context *ctx;
    gpusparse_map *map;
    gpuvec_vector *vectors[HANDLES];
} handles;

/* The map has a pattern, and every kind of queued item. */
static handles make_handles(ledger *book)
{
    const int64_t numbers[] = {3, 1, 2};
    gpuvec_context *ctx = ledger_context(book);
    handles h = {ctx, map_of(ctx, GPUVEC_I64, COLUMNS(COLUMN("v", GPUVEC_I64, 1, "sum"))), {0}};
    gpuvec_vector *column;
    gpusparse_pool pool;

    CHECK_OK(ctx, gpuvec_vector_new(ctx, GPUVEC_I64, 3, &h.vectors[INPUT]));
    CHECK_OK(ctx, gpuvec_vector_write(h.vectors[INPUT], 0, 3, numbers));
    INSERT(h.map, h.vectors[INPUT], h.vectors[INPUT]);
    CHECK_OK(ctx, gpusparse_flush_with_pattern(h.map));
    CHECK_OK(ctx, gpusparse_keys(h.map, &h.vectors[KEY_VIEW]));
    CHECK_OK(ctx, gpusparse_column(h.map, "v", &column));
    CHECK_OK(ctx, GPUVEC_LAZY(ctx, &h.vectors[LAZY_COLUMN], "2 * column", column));
    gpuvec_vector_free(column);
    INSERT(h.map, h.vectors[INPUT], h.vectors[INPUT]);
    CHECK_OK(ctx, gpusparse_remove_one(h.map, numbers));
    CHECK_OK(ctx, gpusparse_open_pool(h.map, 10, GPUSPARSE_VIEW_VERSION, &pool));
    return h;
}

static void free_handle(handles *h, size_t which)
{
    if (which == CONTEXT)
        gpuvec_context_free(h->ctx);
    if (which == MAP) {
        gpusparse_map_free(h->map);
        h->map = NULL;
    }
    gpuvec_vector_free(h->vectors[which]);
    h->vectors[which] = NULL;
}

static void use_the_rest(const handles *h)
{
    int64_t value = 0;

    if (h->map) {
        CHECK_INT(gpusparse_get_one(h->map, &(int64_t){2}, "v", &value, NULL), GPUVEC_OK);
        CHECK_INT(value, 2);
    }
    if (h->vectors[KEY_VIEW])
        CHECK_VALUES(h->vectors[KEY_VIEW], int64_t, 1, 2, 3);
    if (h->vectors[LAZY_COLUMN])
        CHECK_VALUES(h->vectors[LAZY_COLUMN], int64_t, 2, 4, 6);
}

static void every_order(gpuvec_context *unused)
{
    (void)unused;
    for (size_t order = 0; order < ORDERS; order += tap_quick() || tap_compiles() ? 23 : 1) {
        ledger book = {0};
        handles h = make_handles(&book);
        size_t left[HANDLES] = {CONTEXT, MAP, KEY_VIEW, LAZY_COLUMN, INPUT};
        size_t digits = order;

        for (size_t count = HANDLES; count > 0; count--) {
            free_handle(&h, left[digits % count]);
            left[digits % count] = left[count - 1];
            digits /= count;
            use_the_rest(&h);
        }
        if (!CHECK_INT(book.live_blocks, 0))
            tap_note("in order %zu", order);
    }
}

static void copy_outlives_its_source(gpuvec_context *ctx)
{
    ledger book = {0};
    handles h = make_handles(&book);
    gpusparse_map *copy;

    CHECK_OK(ctx, gpusparse_map_clone(h.map, ctx, &copy));
    for (size_t which = 0; which < HANDLES; which++)
        free_handle(&h, which);
    CHECK_INT(book.live_blocks, 0);
    CHECK_VALUES(column_of(copy, "v"), int64_t, 1, 2, 3);
    gpusparse_map_free(copy);
}

static void free_during_a_flush(gpuvec_context *ctx)
{
    const size_t n = tap_quick() ? 20000 : 1000000;
    gpusparse_map *map = simple_map(ctx, "sum");
    const gpuvec_vector *keys = ramp(ctx, GPUVEC_I64, n, (int64_t)n, -1);
    gpuvec_vector *values = ramp(ctx, GPUVEC_I32, n, 0, 1);
    gpuvec_vector *out = tap_vector(ctx, GPUVEC_I32, n, NULL);
    int64_t wrong = -1;

    INSERT(map, keys, values);
    FLUSH(map);
    CHECK_OK(ctx, gpusparse_get(map, keys, "v", out));
    gpusparse_map_free(map);
    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "wrong = count(out != values)", &wrong, out, values));
    CHECK_INT(wrong, 0);
}

static const tap_case cases[] = {
    {"a context, a map and its views can be freed in any order", every_order, TAP_EVERYWHERE},
    {"a copy holds nothing of its source's context", copy_outlives_its_source, TAP_EVERYWHERE},
    {"a map can be freed while its work is queued", free_during_a_flush, TAP_EVERYWHERE},
};

int main(void)
{
    return TAP_RUN(cases);
}
