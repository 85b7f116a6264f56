/* SPDX-License-Identifier: MIT */
/* Formulas that read a map by key. */
#include "sparse/maps.h"

#include <gpusparse-view.h>
#include <stdlib.h>
#include <string.h>

#define EVAL(...) CHECK_OK(ctx, GPUVEC_EVAL(ctx, __VA_ARGS__))
#define REFUSED(status, words, ...) CHECK_FAILS(ctx, GPUVEC_EVAL(ctx, __VA_ARGS__), status, words)

/* -5: 1, 2: 20, 3: 300, and the background 7. */
static gpusparse_map *small_map(gpuvec_context *ctx)
{
    gpusparse_map *map = simple_map(ctx, "sum");

    CHECK_OK(ctx, gpusparse_map_set_background(map, "v", &(int32_t){7}));
    CHECK_OK(ctx, gpusparse_load(map, I64(-5, 2, 3), VALUES(I32(1, 20, 300))));
    return map;
}

static void values_and_presence(gpuvec_context *ctx)
{
    gpusparse_map *map = small_map(ctx);
    gpuvec_vector *u = by_key(map, "v"), *has = by_key(map, NULL), *k = I32(3, 0, -5, 2);
    gpuvec_vector *out = EMPTY(GPUVEC_I32), *lazy = NULL;
    int64_t total = 0, one = 0;

    EVAL("out = u[k] + 1000 * has[k - 1]; total = sum(u[k + 1]); one = u[-5] + u[4]", out, u, has,
         k, &total, &one);
    CHECK_VALUES(out, int32_t, 1300, 7, 1, 20);
    CHECK_INT(total, 321);
    CHECK_INT(one, 8);
    CHECK_OK(ctx, GPUVEC_LAZY(ctx, &lazy, "u[k]", u, k));
    CHECK_VALUES(tap_keep(lazy), int32_t, 300, 7, 1, 20);

    /* A tail, and a removed entry. */
    REMOVE(map, I64(3));
    INSERT(map, I64(0), I32(50));
    FLUSH(map);
    CHECK_OK(ctx, gpusparse_map_set_background(map, "v", &(int32_t){-1}));
    gpusparse_map_free(map);
    CHECK_VALUES(lazy, int32_t, -1, 50, 1, 20);
}

static void empty_maps(gpuvec_context *ctx)
{
    gpusparse_map *map = simple_map(ctx, "sum");
    gpuvec_vector *u = by_key(map, "v"), *k = I64(1, 2), *out = EMPTY(GPUVEC_I32);

    EVAL("out = u[k] + 1", out, u, k);
    CHECK_VALUES(out, int32_t, 1, 1);
    INSERT(map, I64(2), I32(5));
    FLUSH(map);
    EVAL("out = u[k] + 1", out, u, k);
    CHECK_VALUES(out, int32_t, 1, 6);
    CHECK_OK(ctx, gpusparse_clear(map));
    CHECK_OK(ctx, gpusparse_map_trim(map));
    EVAL("out = u[k] + 1", out, u, k);
    CHECK_VALUES(out, int32_t, 1, 1);
    k = EMPTY(GPUVEC_I64);
    out = EMPTY(GPUVEC_I32);
    EVAL("out = u[k]", out, u, k);
    CHECK_INT(gpuvec_vector_length(out), 0);
    gpusparse_map_free(map);
}

static void keys_that_do_not_fit(gpuvec_context *ctx)
{
    static const gpuvec_type types[] = {GPUVEC_I32, GPUVEC_U32, GPUVEC_I64, GPUVEC_U64};
    /* Bits for the i32 -1 and 5, the i64 2^32 - 1, 2^32 + 5 and -1, and the u64 2^64 - 1. */
    static const int32_t want[] = {1 + 2 + 16, 2 + 4, 1 + 2 + 16, 2 + 32};
    gpuvec_vector *a = I32(-1, 5), *b = I64(UINT32_MAX, (INT64_C(1) << 32) + 5, -1);
    gpuvec_vector *c = VECTOR_OF(ctx, GPUVEC_U64, uint64_t, UINT64_MAX);

    for (size_t i = 0; i < 4; i++) {
        gpusparse_map *map = map_of(ctx, types[i], NULL, 0);
        gpuvec_vector *has = by_key(map, NULL);
        const uint64_t all_ones = UINT64_MAX, five = 5;
        int32_t found = 0;

        CHECK_OK(ctx, gpusparse_insert_one(map, &all_ones, NULL, 0));
        CHECK_OK(ctx, gpusparse_insert_one(map, &five, NULL, 0));
        FLUSH(map);
        EVAL("found = sum(concat(has[a], has[b], has[c]) * (1 << iota(6)))", &found, has, a, b, c);
        CHECK_INT(found, want[i]);
        gpusparse_map_free(map);
    }
}

static void rows_and_masks(gpuvec_context *ctx)
{
    gpusparse_map *map =
        map_of(ctx, GPUVEC_I64,
               COLUMNS(COLUMN("v", GPUVEC_I32, 3, "sum"), COLUMN("m", GPUVEC_BOOL, 3, "or")));
    gpuvec_vector *u = by_key(map, "v"), *k = I64(4, 9, 1), *j = I32(2, 1, 1);
    gpuvec_vector *rows = EMPTY(GPUVEC_I32), *picked = EMPTY(GPUVEC_I32);

    CHECK_OK(ctx, gpusparse_map_set_background_row(map, "v", (int32_t[]){-1, -2, -3}));
    CHECK_OK(ctx, gpusparse_map_set_mask(map, "v", "m"));
    INSERT(map, I64(1, 4), I32(10, 20, 30, 40, 50, 60), BOOLS(1, 0, 1, 1, 1, 0));
    FLUSH(map);
    EVAL("rows = flat(u[k]); picked = concat(u[k, j], u[k, 0], u[4, 1:], sum(u[k], axis=1))", rows,
         picked, u, k, j);
    CHECK_VALUES(rows, int32_t, 40, 50, -3, -1, -2, -3, 10, -2, 30);
    CHECK_VALUES(picked, int32_t, -3, -2, -2, 40, -1, 10, 50, -3, 87, -6, 38);
    REFUSED(GPUVEC_ERROR_INDEX, "index 3 is out of range for length 3", "j = u[k, 3]", j, u, k);

    /* Until now, what the mask hides held the background too. */
    EVAL("v = 9", GPUVEC_AS("v", column_of(map, "v")));
    EVAL("rows = flat(u[k])", rows, u, k);
    CHECK_VALUES(rows, int32_t, 9, 9, -3, -1, -2, -3, 9, -2, 9);
    gpusparse_map_free(map);
}

static void other_types(gpuvec_context *ctx)
{
    gpusparse_map *map =
        map_of(ctx, GPUVEC_I32,
               COLUMNS(COLUMN("z", GPUVEC_C64, 1, "sum"), COLUMN("h", GPUVEC_F16, 1, "sum"),
                       COLUMN("b", GPUVEC_I8, 1, "sum")));
    gpuvec_vector *z = by_key(map, "z"), *h = by_key(map, "h"), *b = by_key(map, "b");
    gpuvec_vector *k = I32(1, 2), *out = EMPTY(GPUVEC_F32);

    CHECK_OK(ctx, gpusparse_map_set_background(map, "z", (float[]){5, 6}));
    CHECK_OK(ctx, gpusparse_map_set_background(map, "h", &(uint16_t){0xc000}));
    CHECK_OK(ctx, gpusparse_map_set_background(map, "b", &(int8_t){-3}));
    CHECK_OK(ctx, gpusparse_insert_one(
                      map, &(int32_t){2},
                      (const void *[]){(float[]){3, 4}, &(uint16_t){0x3e00}, &(int8_t){-100}}, 3));
    FLUSH(map);
    EVAL("out = concat(real(z[k]), imag(z[k]), f32(h[k]), f32(b[k]))", out, z, h, b, k);
    CHECK_VALUES(out, float, 5, 3, 6, 4, -2, 1.5F, -3, -100);
    gpusparse_map_free(map);
}

static void writing_what_is_read(gpuvec_context *ctx)
{
    enum {
        CELLS = 3000,
        ROUNDS = 4
    };
    gpusparse_map *map = simple_map(ctx, "sum");
    int32_t *cells = tap_allocate(CELLS + 2, sizeof *cells);

    for (int32_t i = 0; i < CELLS; i++)
        cells[1 + i] = i;
    CHECK_OK(ctx, gpusparse_load(map, ramp(ctx, GPUVEC_I64, CELLS, -9, 1),
                                 VALUES(ramp(ctx, GPUVEC_I32, CELLS, 0, 1))));

    gpuvec_vector *u = by_key(map, "v"), *k = keys_of(map), *v = column_of(map, "v");
    const int32_t rounds = ROUNDS;
    int64_t before = 0;

    EVAL("def around(f, at) = f[at - 1] + f[at + 1]; let old = u[k + 1];"
         "repeat (rounds) { v = around(u, k) ^ 1 } before = sum(old)",
         u, k, v, rounds, &before);
    for (int32_t round = 0; round < ROUNDS; round++) {
        for (int32_t i = 1, left = 0; i <= CELLS; i++) {
            const int32_t own = cells[i];

            cells[i] = (left + cells[i + 1]) ^ 1;
            left = own;
        }
    }
    CHECK_VECTOR(v, cells + 1, CELLS);
    CHECK_INT(before, CELLS * (CELLS - 1) / 2);
    free(cells);
    gpusparse_map_free(map);
}

/* Runs of keys with gaps of every size, so that neighbouring queries land near and far. */
static gpuvec_vector *patchy_keys(gpuvec_context *ctx, gpuvec_type type, size_t count)
{
    gpuvec_vector *k = tap_vector(ctx, type, count, NULL);
    const int64_t lowest = type == GPUVEC_I32 || type == GPUVEC_I64 ? -20000 : 0;

    EVAL("let r = random_bits(1, iota(len(k)));"
         "k = lowest + cumsum(r % 5 ? 1 : r % 1009 < 2 ? 3000 : i64(r % 13) + 1)",
         k, lowest);
    return k;
}

static void check_against_get(gpuvec_context *ctx, gpusparse_map *map, gpuvec_vector *q)
{
    gpuvec_vector *u = by_key(map, "v"), *got = EMPTY(GPUVEC_I32), *rows = EMPTY(GPUVEC_I32);
    gpuvec_vector *want = values_at(map, q, "v", GPUVEC_I32), *w = by_key(map, "w");
    gpuvec_vector *want_rows = values_at(map, q, "w", GPUVEC_I32);
    int64_t stored_wrong = -1, summed_wrong = -1, hits = 0;

    EVAL("got = u[q]; rows = flat(w[q])", got, rows, u, w, q);
    EVAL("stored_wrong = count(got != want) + count(rows != want_rows); hits = count(got > 0)",
         &stored_wrong, &hits, got, want, rows, want_rows);
    EVAL("summed_wrong = count(u[q] != want)", &summed_wrong, u, q, want);
    CHECK_INT(stored_wrong, 0);
    CHECK_INT(summed_wrong, 0);
    CHECK(hits > 0 && (size_t)hits < gpuvec_vector_length(q));
}

static void check_orders(gpuvec_context *ctx, gpusparse_map *map, gpuvec_vector *k)
{
    static const int64_t steps[] = {1, -1, 3, -4, 5, 47, 2999};
    gpuvec_vector *q = tap_vector(ctx, gpuvec_vector_type(k), gpuvec_vector_length(k), NULL);

    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
        const int64_t step = steps[i];

        EVAL("q = i64(k) + step", q, k, step);
        check_against_get(ctx, map, q);
    }
    /* Most are one past the key at their own position, and a few are further. */
    EVAL("q = i64(k) + (iota(len(k)) % 301 == 77 ? 3 : 1)", q, k);
    check_against_get(ctx, map, q);
    /* Ascending with strays, then descending, then at random. */
    for (int32_t order = 0; order < 3; order++) {
        EVAL("let i = iota(len(k)); let r = i64(random_bits(2, i));"
             "q = k[order == 1 ? len(k) - 1 - i : order == 2 || r % 50 == 0 ? r % len(k) : i] + 2",
             q, k, order);
        check_against_get(ctx, map, q);
    }
}

static void any_order_of_keys(gpuvec_context *ctx)
{
    static const gpuvec_type types[] = {GPUVEC_I32, GPUVEC_U64, GPUVEC_U32, GPUVEC_I64};
    const size_t count = tap_quick() ? 4500 : 20011;

    for (size_t i = 0; i < (tap_quick() ? 2U : 4U); i++) {
        gpusparse_map *map =
            map_of(ctx, types[i],
                   COLUMNS(COLUMN("v", GPUVEC_I32, 1, "sum"), COLUMN("w", GPUVEC_I32, 2, "sum")));
        gpuvec_vector *k = patchy_keys(ctx, types[i], count), *gone = NULL, *added = NULL;
        gpusparse_view view;

        INSERT(map, k, ramp(ctx, GPUVEC_I32, count, 1, 1), ramp(ctx, GPUVEC_I32, 2 * count, 0, 3));
        FLUSH(map);
        check_orders(ctx, map, k);
        CHECK_OK(ctx, GPUVEC_LAZY(ctx, &gone, "k[::31]", k));
        CHECK_OK(ctx, GPUVEC_LAZY(ctx, &added, "k[::17] + 1", k));
        REMOVE(map, tap_keep(gone));
        INSERT(map, tap_keep(added), I32(5), I32(6));
        FLUSH(map);
        CHECK_OK(ctx, gpusparse_map_view(map, GPUSPARSE_VIEW_VERSION, &view));
        CHECK(view.tail && view.removed);
        check_orders(ctx, map, k);
        gpusparse_map_free(map);
    }
}

/* Packed coordinates: the same cell of the next plane has the same low word. */
static void planes_far_apart(gpuvec_context *ctx)
{
    const int64_t cells = 2500, plane = INT64_C(1) << 42;
    gpusparse_map *map = simple_map(ctx, "sum");
    gpuvec_vector *k = ramp(ctx, GPUVEC_I64, 2 * cells, 0, 1), *u = by_key(map, "v");
    gpuvec_vector *got = EMPTY(GPUVEC_I32);
    int64_t wrong = -1;

    EVAL("k = k % cells + k / cells * plane", k, cells, plane);
    CHECK_OK(ctx, gpusparse_load(map, k, VALUES(ramp(ctx, GPUVEC_I32, 2 * cells, 0, 1))));
    EVAL("got = u[iota(len(k)) % 301 == 77 ? k ^ plane : k]", got, u, k, plane);
    EVAL("let i = iota(len(k)); wrong = count(got != (i % 301 == 77 ? (i + cells) % len(k) : i))",
         &wrong, got, k, cells);
    CHECK_INT(wrong, 0);
    gpusparse_map_free(map);
}

static size_t searches_in(const char *report)
{
    const char *found = strstr(report, " lookup");

    while (found && found > report && found[-1] != ' ')
        found--;
    return found ? strtoul(found, NULL, 10) : 0;
}

static void shared_searches(gpuvec_context *ctx)
{
    gpusparse_map *map = small_map(ctx), *other = small_map(ctx);
    gpuvec_vector *u = by_key(map, "v"), *has = by_key(map, NULL), *far = by_key(other, "v");
    gpuvec_vector *k = I32(1, 2);
    const char *report = "";

    CHECK_OK(ctx, GPUVEC_EXPLAIN(ctx, &report, "k = u[k] * has[k]", k, u, has));
    CHECK_INT(searches_in(report), 1);
    CHECK_OK(ctx, GPUVEC_EXPLAIN(ctx, &report, "k = u[k] * far[k] + u[k + 1]", k, u, far));
    CHECK_INT(searches_in(report), 3);
    gpusparse_map_free(map);
    gpusparse_map_free(other);
}

static void swaps(gpuvec_context *ctx)
{
    gpusparse_map *map = small_map(ctx), *next = simple_map(ctx, "sum");
    gpusparse_map *bare = map_of(ctx, GPUVEC_I64, NULL, 0);
    gpuvec_vector *u = by_key(map, "v");
    int32_t got = 0;

    CHECK_OK(ctx, gpusparse_load(next, I64(2), VALUES(I32(-8))));
    CHECK_OK(ctx, gpusparse_map_swap(map, next));
    gpusparse_map_free(next);
    EVAL("got = u[2]", &got, u);
    CHECK_INT(got, -8);
    CHECK_OK(ctx, gpusparse_map_swap(bare, map));
    REFUSED(GPUVEC_ERROR_ARGUMENT, "u reads the i32 column 'v'", "got = u[2]", &got, u);
    gpusparse_map_free(map);
    gpusparse_map_free(bare);
}

static void misuse(gpuvec_context *ctx)
{
    gpusparse_map *map = small_map(ctx);
    gpuvec_vector *u = by_key(map, "v"), *k = I32(1, 2), *x = F32(1, 2), *made = u;
    int32_t host[1];

    REFUSED(GPUVEC_ERROR_FORMULA, "as u[key]", "k = u + 1", k, u);
    REFUSED(GPUVEC_ERROR_FORMULA, "as u[key]", "k = u[1:3]", k, u);
    REFUSED(GPUVEC_ERROR_FORMULA, "as u[key]", "k = len(u)", k, u);
    REFUSED(GPUVEC_ERROR_FORMULA, "must be an integer", "k = u[x]", k, u, x);
    REFUSED(GPUVEC_ERROR_FORMULA, "subscripts take 2", "k = u[k, 0]", k, u);
    REFUSED(GPUVEC_ERROR_ARGUMENT, "gpusparse_column", "u[k] += 1", k, u);
    CHECK_FAILS(ctx, gpuvec_vector_read(u, 0, 0, host), GPUVEC_ERROR_ARGUMENT, "by key");
    CHECK_FAILS(ctx, gpuvec_vector_copy(k, u), GPUVEC_ERROR_ARGUMENT, "by key");
    CHECK_FAILS(ctx, gpuvec_reduce(u, "sum", GPUVEC_ARG(0), GPUVEC_ARG(&host[0])),
                GPUVEC_ERROR_ARGUMENT, "by key");
    CHECK_FAILS(ctx, gpusparse_insert(map, I64(1), VALUES(u)), GPUVEC_ERROR_ARGUMENT, "by key");
    CHECK_FAILS(ctx, gpusparse_by_key(map, "w", &made), GPUVEC_ERROR_ARGUMENT, "'w'");
    CHECK(!made);
    CHECK_FAILS(ctx, gpusparse_by_key(map, "v", NULL), GPUVEC_ERROR_ARGUMENT, "vector is NULL");
    gpusparse_map_free(map);
}

static const tap_case cases[] = {
    {"a key gives its value, background or presence, through flushes and after the map is freed",
     values_and_presence, TAP_EVERYWHERE},
    {"an empty map gives backgrounds", empty_maps, TAP_EVERYWHERE},
    {"a key that does not fit the key type is absent", keys_that_do_not_fit, TAP_EVERYWHERE},
    {"a wide column gives rows, with backgrounds where its mask is false", rows_and_masks,
     TAP_EVERYWHERE},
    {"complex, 16-bit and 8-bit columns keep their values and backgrounds", other_types,
     TAP_EVERYWHERE},
    {"a loop may write the column that it reads by key", writing_what_is_read, TAP_EVERYWHERE},
    {"keys in any order give what gpusparse_get does, with changes pending too", any_order_of_keys,
     TAP_EVERYWHERE},
    {"keys that differ in their high words alone are told apart", planes_far_apart, TAP_EVERYWHERE},
    {"columns of one map share a search", shared_searches, TAP_BACKENDS},
    {"the vector stays with its map through a swap", swaps, TAP_BACKENDS},
    {"any other use is refused", misuse, TAP_BACKENDS},
};

int main(void)
{
    return TAP_RUN(cases);
}
