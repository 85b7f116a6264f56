/* SPDX-License-Identifier: MIT */
/* A batch of very few keys is folded with no sort, to the results that a sort gives. */
#include "sparse/maps.h"

#include "gpusparse/store/tuning.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EVAL(...) CHECK_OK(ctx, GPUVEC_EVAL(ctx, __VA_ARGS__))

enum {
    MOST_COLUMNS = 8
};

/* A column, and its values as an expression in i and a random r; NULL leaves it out. */
typedef struct given_column {
    column_spec spec;
    const char *values;
} given_column;

typedef struct batch {
    gpuvec_type key_type;
    const char *keys; /* in i, n, r, round, and wide(x), which scatters x over 64 bits */
    given_column columns[MOST_COLUMNS];
} batch;

static size_t item_count(void)
{
    return tap_quick() ? 9001 : tap_long() ? 5000011 : 70001;
}

static gpuvec_vector *generated(gpuvec_context *ctx, gpuvec_type type, size_t n, const char *value,
                                int64_t round)
{
    gpuvec_vector *v;
    char text[400];

    snprintf(text, sizeof text,
             "def wide(x) = u64(random_bits(1, x)) << 32 | random_bits(2, x);"
             "let i = iota(n); let r = i64(random_bits(round, i)); v = %s",
             value);
    CHECK_OK(ctx, gpuvec_vector_new(ctx, type, n, &v));
    EVAL(text, v, n, round);
    return v;
}

static void flush_round(gpuvec_context *ctx, gpusparse_map *map, const batch *items, size_t count,
                        int64_t round)
{
    gpuvec_vector *keys = generated(ctx, items->key_type, item_count(), items->keys, round);
    gpuvec_vector *values[MOST_COLUMNS] = {0};

    for (size_t c = 0; c < count; c++) {
        const given_column *column = &items->columns[c];

        if (column->values)
            values[c] = generated(ctx, column->spec.type, item_count() * column->spec.width,
                                  column->values, round + 100);
    }
    CHECK_OK(ctx, gpusparse_insert(map, keys, values, count));
    FLUSH(map);
    gpuvec_vector_free(keys);
    for (size_t c = 0; c < count; c++)
        gpuvec_vector_free(values[c]);
}

/* Two flushes, so that the second folds onto stored values. */
static gpusparse_map *built(gpuvec_context *ctx, const batch *items, bool may_condense)
{
    column_spec specs[MOST_COLUMNS];
    size_t count = 0;

    for (; count < MOST_COLUMNS && items->columns[count].spec.name; count++)
        specs[count] = items->columns[count].spec;

    gpusparse_map *map = map_of(ctx, items->key_type, specs, count);

    gpusparse_private_tuning(map)->sampled_batch = 5000;
    gpusparse_private_tuning(map)->condensed_batch = may_condense ? 5000 : SIZE_MAX;
    for (int64_t round = 5; round < 7; round++)
        flush_round(ctx, map, items, count, round);
    return map;
}

/* A NULL column stands for the keys. */
static void *read_bytes(gpuvec_context *ctx, gpusparse_map *map, const char *column, size_t *bytes)
{
    gpuvec_vector *view;

    CHECK_OK(ctx, column ? gpusparse_column(map, column, &view) : gpusparse_keys(map, &view));
    *bytes = gpuvec_vector_length(view) * gpuvec_type_size(gpuvec_vector_type(view));

    void *host = tap_allocate(*bytes, 1);

    CHECK_OK(ctx, gpuvec_vector_read(view, 0, gpuvec_vector_length(view), host));
    gpuvec_vector_free(view);
    return host;
}

/* The other map is built on its own context, and condenses if that is another one. */
static void check_same_bits(gpuvec_context *ctx, gpuvec_context *other, const batch *items,
                            gsp_path path)
{
    gpusparse_map *map = built(ctx, items, true), *peer = built(other, items, other != ctx);

    if (gpusparse_private_tuning(map)->taken[path] != 2)
        tap_fail(__FILE__, __LINE__, "the keys %s did not take the path %d", items->keys,
                 (int)path);
    for (size_t c = 0; c == 0 || (c <= MOST_COLUMNS && items->columns[c - 1].spec.name); c++) {
        const char *name = c ? items->columns[c - 1].spec.name : NULL;
        size_t bytes, wanted_bytes;
        void *got = read_bytes(ctx, map, name, &bytes);
        void *want = read_bytes(other, peer, name, &wanted_bytes);

        if (bytes != wanted_bytes || memcmp(got, want, bytes) != 0)
            tap_fail(__FILE__, __LINE__, "%s differ for the keys %s", name ? name : "the keys",
                     items->keys);
        free(got);
        free(want);
    }
    gpusparse_map_free(map);
    gpusparse_map_free(peer);
}

static const batch key_forms[] = {
    {.key_type = GPUVEC_U64, .keys = "wide(r % 2)"},
    {.key_type = GPUVEC_I64, .keys = "r % 7 ? wide(r % 11) : r % 2 ? u64(0) : ~u64(0)"},
    {.key_type = GPUVEC_U64, .keys = "wide((r % 50 ? random_bits(3, i / 37) : r) % 20 + round)"},
    {.key_type = GPUVEC_I64, .keys = "(i64(7) << 40) + r % 257 + 90 * round"},
    {.key_type = GPUVEC_I32, .keys = "r % 1433 - 700"},
    {.key_type = GPUVEC_U32, .keys = "i == n - 1 ? 0 : 1 + r % 600"},
};

static void check_key_forms(gpuvec_context *ctx, gpuvec_context *other, const char *values)
{
    for (size_t form = 0; form < COUNT_OF(key_forms); form++) {
        for (size_t is_wide = 0; is_wide < 2; is_wide++) {
            const gpuvec_type type = (form + is_wide) % 2 ? GPUVEC_F32 : GPUVEC_F64;
            batch items = key_forms[form];

            items.columns[0] = (given_column){
                COLUMN("sums", type, is_wide && form < 3 ? 8 - form : 1, "sum"), values};
            check_same_bits(ctx, other, &items, GSP_PATH_CONDENSED);
        }
    }
}

static void exact_sums(gpuvec_context *ctx)
{
    check_key_forms(ctx, ctx, "r % 7 - 3");
}

static void rounded_sums(gpuvec_context *ctx)
{
    gpuvec_context *other = tap_cpu_context(1);

    check_key_forms(ctx, other, "(f64(r % 1000) - 500) / 7 * f64(i64(1) << r % 61)");
    gpuvec_context_free(other);
}

static void other_reducers(gpuvec_context *ctx)
{
    static const batch batches[] = {
        {GPUVEC_I64,
         "wide(r % 23 + round)",
         {{COLUMN("wrapped sums", GPUVEC_I16, 1, "sum"), "i16(r)"},
          {COLUMN("counts", GPUVEC_U32, 1, "count"), NULL},
          {COLUMN("float counts", GPUVEC_F32, 1, "count"), NULL},
          {COLUMN("maxima", GPUVEC_U64, 2, "max"), "wide(r)"},
          {COLUMN("minima", GPUVEC_I8, 3, "min"), "1 + r % 100"},
          {COLUMN("ands", GPUVEC_U32, 1, "and"), "~(u32(r % 4000 == 0) << u32(i % 32))"},
          {COLUMN("xors", GPUVEC_I64, 1, "xor"), "r"},
          {COLUMN("left out", GPUVEC_F64, 20, "last"), NULL}}},
        {GPUVEC_U32,
         "r % 90",
         {{COLUMN("products", GPUVEC_F64, 1, "prod"), "r % 3 ? 1.0 : -1.0"},
          {COLUMN("halves", GPUVEC_F16, 2, "sum"), "r % 3 - 1"},
          {COLUMN("complex sums", GPUVEC_C64, 2, "sum"), "complex(f32(r % 5), f32(i % 3))"},
          {COLUMN("negative zeros", GPUVEC_F32, 1, "sum"), "-f32(r % 1)"},
          {COLUMN("negative maxima", GPUVEC_F32, 1, "max"), "-1 - r % 100000"},
          {COLUMN("ors", GPUVEC_BOOL, 1, "or"), "r % 900 == 0"}}},
        {GPUVEC_I32,
         "r % 40 - 9",
         {{COLUMN("rows of sums", GPUVEC_I32, 5, "sum"), "i32(r)"},
          {COLUMN("signed maxima", GPUVEC_I64, 1, "max"), "r - (i64(1) << 31) - (r << 32)"},
          {COLUMN("unsigned minima", GPUVEC_U64, 1, "min"), "wide(r)"},
          {COLUMN("greater zeros", GPUVEC_F64, 3, "max"), "r % 900 ? -0.0 : 0.0"},
          {COLUMN("float minima", GPUVEC_F32, 6, "min"), "r % 100000 - 5000"},
          {COLUMN("half maxima", GPUVEC_BF16, 1, "max"), "r % 100000"}}},
        {.key_type = GPUVEC_U64, .keys = "wide(r % 23 + round)"},
    };

    for (size_t i = 0; i < COUNT_OF(batches); i++)
        check_same_bits(ctx, ctx, &batches[i], GSP_PATH_CONDENSED);
}

/* A key's items are NaN from some place on, each with its own payload, and the first is kept. */
static void check_first_nans(gpuvec_context *ctx, const char *reducer)
{
    enum {
        KEYS = 5
    };
    const uint64_t quiet_nan = UINT64_C(0x7ff8) << 48;
    const size_t n = item_count(), starts[KEYS] = {0, 45, 300, 1500, n - 40};
    uint64_t *values = tap_allocate(n, sizeof *values), want[KEYS] = {0}, got[KEYS];
    uint32_t *keys = tap_allocate(n, sizeof *keys);
    gpusparse_map *map = map_of(ctx, GPUVEC_U32, COLUMNS(COLUMN("v", GPUVEC_F64, 1, reducer)));

    for (size_t i = 0; i < n; i++) {
        keys[i] = i * 3 % KEYS;
        values[i] = i >= starts[keys[i]] ? quiet_nan + i : 0;
        want[keys[i]] = want[keys[i]] ? want[keys[i]] : values[i];
    }
    gpusparse_private_tuning(map)->condensed_batch = 5000;
    INSERT(map, tap_vector(ctx, GPUVEC_U32, n, keys), tap_vector(ctx, GPUVEC_F64, n, values));
    FLUSH(map);
    CHECK_INT(gpusparse_private_tuning(map)->taken[GSP_PATH_CONDENSED], 1);
    CHECK_OK(ctx, gpuvec_vector_read(column_of(map, "v"), 0, KEYS, got));
    CHECK(memcmp(got, want, sizeof want) == 0);
    gpusparse_map_free(map);
    free(keys);
    free(values);
}

static void operands_keep_their_order(gpuvec_context *ctx)
{
    check_first_nans(ctx, "min");
    check_first_nans(ctx, "max");
}

static void more_keys_than_it_seemed(gpuvec_context *ctx)
{
    const batch items = {GPUVEC_U64,
                         "i > n - 60 ? wide(i) : wide(r % 5)",
                         {{COLUMN("sums", GPUVEC_F32, 1, "sum"), "r % 7 - 3"}}};

    check_same_bits(ctx, ctx, &items, GSP_PATH_NOT_CONDENSED);
}

static const tap_case cases[] = {
    {"sums that are exact equal those of a sort", exact_sums, TAP_BACKENDS},
    {"sums that round have the same bits on every back end", rounded_sums, TAP_BACKENDS},
    {"other reducers and types, counts, and no column", other_reducers, TAP_BACKENDS},
    {"operands keep their order", operands_keep_their_order, TAP_BACKENDS},
    {"it is given up when the keys are more than the sample showed", more_keys_than_it_seemed,
     TAP_BACKENDS},
};

int main(void)
{
    return TAP_RUN(cases);
}
