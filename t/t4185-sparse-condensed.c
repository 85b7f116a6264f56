/* SPDX-License-Identifier: MIT */
/* A batch of few keys is folded with no sort, to the results that a sort gives. */
#include "sparse/keys.h"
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
    const char *keys; /* in i, n, r, round and KEY_FUNCTIONS */
    given_column columns[MOST_COLUMNS];
} batch;

typedef enum way {
    SORTED,
    AS_CHOSEN,
    IN_PARTS, /* however few the keys are */
    IN_SLICES /* as on a GPU with little shared memory */
} way;

static size_t item_count(void)
{
    return tap_quick() ? 9001 : tap_long() ? 5000011 : 70001;
}

static gpuvec_vector *generated(gpuvec_context *ctx, gpuvec_type type, size_t n, const char *value,
                                int64_t round)
{
    gpuvec_vector *v;
    char text[800];

    snprintf(text, sizeof text, "%s let i = iota(n); let r = i64(random_bits(round, i)); v = %s",
             KEY_FUNCTIONS, value);
    CHECK_OK(ctx, gpuvec_vector_new(ctx, type, n, &v));
    EVAL(text, v, n, round);
    return v;
}

static void flush_round(gpuvec_context *ctx, gpusparse_map *map, const batch *items, size_t n,
                        size_t count, int64_t round)
{
    gpuvec_vector *keys = generated(ctx, items->key_type, n, items->keys, round);
    gpuvec_vector *values[MOST_COLUMNS] = {0};

    for (size_t c = 0; c < count; c++) {
        const given_column *column = &items->columns[c];

        if (column->values)
            values[c] = generated(ctx, column->spec.type, n * column->spec.width, column->values,
                                  round + 100);
    }
    CHECK_OK(ctx, gpusparse_insert(map, keys, values, count));
    FLUSH(map);
    gpuvec_vector_free(keys);
    for (size_t c = 0; c < count; c++)
        gpuvec_vector_free(values[c]);
}

/* Two flushes, so that the second folds onto stored values. */
static gpusparse_map *built(gpuvec_context *ctx, const batch *items, size_t n, way taken)
{
    column_spec specs[MOST_COLUMNS];
    size_t count = 0;

    for (; count < MOST_COLUMNS && items->columns[count].spec.name; count++)
        specs[count] = items->columns[count].spec;

    gpusparse_map *map = map_of(ctx, items->key_type, specs, count);

    gpusparse_private_tuning(map)->sampled_batch = 5000;
    gpusparse_private_tuning(map)->condensed_batch = taken == SORTED ? SIZE_MAX : 5000;
    gpusparse_private_tuning(map)->group_keys = taken == IN_PARTS ? 0 : SIZE_MAX;
    gpusparse_private_tuning(map)->group_bytes = taken == IN_SLICES ? 0 : SIZE_MAX;
    for (int64_t round = 5; round < 7; round++)
        flush_round(ctx, map, items, n, count, round);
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
                            size_t n, way taken, gsp_path path)
{
    gpusparse_map *map = built(ctx, items, n, taken);
    gpusparse_map *peer = built(other, items, n, other != ctx ? taken : SORTED);

    CHECK_INT(gpusparse_private_tuning(map)->taken[GSP_PATH_CONDENSED],
              path == GSP_PATH_NOT_CONDENSED ? 0 : 2);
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

/* Only keys that differ in their high words can be shared out in parts. */
static void check_both_ways(gpuvec_context *ctx, gpuvec_context *other, const batch *items)
{
    check_same_bits(ctx, other, items, item_count(), AS_CHOSEN, GSP_PATH_CONDENSED);
    if (strstr(items->keys, "wide"))
        check_same_bits(ctx, other, items, item_count(), IN_PARTS, GSP_PATH_PARTITIONED);
}

static const batch key_forms[] = {
    {.key_type = GPUVEC_U64, .keys = "wide(r % 2)"},
    {.key_type = GPUVEC_I64, .keys = "r % 7 ? wide(r % 11) : r % 2 ? u64(0) : ~u64(0)"},
    {.key_type = GPUVEC_U64, .keys = "wide((r % 50 ? random_bits(3, i / 37) : r) % 20 + round)"},
    {.key_type = GPUVEC_I64, .keys = "wide(r % (1 + r % 31) ? r % 500 : 0)"},
    {.key_type = GPUVEC_I64, .keys = "(i64(7) << 40) + r % 257 + 90 * round"},
    {.key_type = GPUVEC_I32, .keys = "r % 1433 - 700"},
    {.key_type = GPUVEC_U32, .keys = "i == n - 1 ? 0 : 1 + r % 600"},
};

static void check_key_forms(gpuvec_context *ctx, gpuvec_context *other, const char *values)
{
    static const size_t widths[COUNT_OF(key_forms)] = {8, 7, 4, 2, 6, 3, 5};

    for (size_t form = 0; form < COUNT_OF(key_forms); form++) {
        for (size_t is_wide = 0; is_wide < 2; is_wide++) {
            const gpuvec_type type = (form + is_wide) % 2 ? GPUVEC_F32 : GPUVEC_F64;
            batch items = key_forms[form];

            items.columns[0] =
                (given_column){COLUMN("sums", type, is_wide ? widths[form] : 1, "sum"), values};
            check_both_ways(ctx, other, &items);
        }
    }
}

/* Rows that fill shared memory, runs, a sort of many keys, and several rounds. The last are slow.
 */
static void check_many_keys(gpuvec_context *ctx, gpuvec_context *other, const char *values)
{
    static const struct {
        size_t n, width;
        const char *keys;
        way taken;
        gsp_path path;
    } sizes[] = {
        {20001, 7, "r % 1200", AS_CHOSEN, GSP_PATH_CONDENSED},
        {20001, 7, "r % 1200", IN_SLICES, GSP_PATH_CONDENSED},
        {20001, 3, "wide((r % 50 ? random_bits(3, i / 37) : r) % 150)", AS_CHOSEN,
         GSP_PATH_CONDENSED},
        {160001, 2, "wide(r % 8900)", AS_CHOSEN, GSP_PATH_MANY_DISTINCT},
        {700001, 5, "wide(r % 40000)", AS_CHOSEN, GSP_PATH_PARTITIONED},
        {5500001, 8, "wide(r % 4 ? r % 200000 : i % 3)", AS_CHOSEN, GSP_PATH_PARTITIONED},
        {14000001, 1, "wide(r % 4 ? r % 260000 : i % 3)", AS_CHOSEN, GSP_PATH_PARTITIONED},
    };

    for (size_t i = 0; i < COUNT_OF(sizes) - (tap_quick() ? 3 : tap_long() ? 0 : 2); i++) {
        const batch items = {
            GPUVEC_I64,
            sizes[i].keys,
            {{COLUMN("sums", i % 2 ? GPUVEC_F64 : GPUVEC_F32, sizes[i].width, "sum"), values}}};

        check_same_bits(ctx, other, &items, sizes[i].n, sizes[i].taken, sizes[i].path);
    }
}

static void exact_sums(gpuvec_context *ctx)
{
    check_key_forms(ctx, ctx, "r % 7 - 3");
    check_many_keys(ctx, ctx, "r % 7 - 3");
}

static void rounded_sums(gpuvec_context *ctx)
{
    const char *values = "(f64(r % 1000) - 500) / 7 * f64(i64(1) << r % 61)";
    gpuvec_context *other = tap_cpu_context(1);

    check_key_forms(ctx, other, values);
    check_many_keys(ctx, other, values);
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
        check_both_ways(ctx, ctx, &batches[i]);
}

/* A key's items are NaN from some place on, each with its own payload, and the first is kept. */
static void check_first_nans(gpuvec_context *ctx, const char *reducer, size_t width, way taken)
{
    enum {
        KEYS = 5,
        MOST_WIDTH = 3
    };
    const uint64_t quiet_nan = UINT64_C(0x7ff8) << 48;
    const size_t n = item_count(), starts[KEYS] = {0, 45, 300, 1500, n - 40};
    uint64_t want[KEYS * MOST_WIDTH] = {0}, got[KEYS * MOST_WIDTH] = {0};
    uint64_t *values = tap_allocate(n * width, sizeof *values);
    uint64_t *keys = tap_allocate(n, sizeof *keys);
    gpusparse_map *map = map_of(ctx, GPUVEC_U64, COLUMNS(COLUMN("v", GPUVEC_F64, width, reducer)));

    for (size_t i = 0; i < n * width; i++) {
        const size_t item = i / width, key = item * 3 % KEYS, at = key * width + i % width;

        keys[item] = key * UINT64_C(0x0101010101010101);
        values[i] = item >= starts[key] ? quiet_nan + i : 0;
        want[at] = want[at] ? want[at] : values[i];
    }
    gpusparse_private_tuning(map)->condensed_batch = 5000;
    gpusparse_private_tuning(map)->group_keys = taken == IN_PARTS ? 0 : SIZE_MAX;
    INSERT(map, tap_vector(ctx, GPUVEC_U64, n, keys),
           tap_vector(ctx, GPUVEC_F64, n * width, values));
    FLUSH(map);
    CHECK_INT(gpusparse_private_tuning(map)->taken[GSP_PATH_CONDENSED], 1);
    CHECK_INT(gpusparse_private_tuning(map)->taken[GSP_PATH_PARTITIONED], taken == IN_PARTS);
    CHECK_OK(ctx, gpuvec_vector_read(column_of(map, "v"), 0, KEYS * width, got));
    CHECK(memcmp(got, want, sizeof want) == 0);
    gpusparse_map_free(map);
    free(keys);
    free(values);
}

static void operands_keep_their_order(gpuvec_context *ctx)
{
    for (way taken = AS_CHOSEN; taken <= IN_PARTS; taken++) {
        check_first_nans(ctx, "min", 1, taken);
        check_first_nans(ctx, "max", 1, taken);
        check_first_nans(ctx, "max", 3, taken);
    }
}

/* The keys are too many for one group, or only for the whole batch. */
static void more_keys_than_it_seemed(gpuvec_context *ctx)
{
    static const char *const keys[] = {"i > n - 600 ? alike(i) : alike(i ? r % 5 : 0)",
                                       "alike(i * 100 / n + (r % 2 && i))"};

    for (size_t form = 0; form < 2 * COUNT_OF(keys); form++) {
        const batch items = {GPUVEC_U64,
                             keys[form / 2],
                             {{COLUMN("sums", GPUVEC_F32, 1 + form % 2, "sum"), "r % 7 - 3"}}};

        for (way taken = AS_CHOSEN; taken <= IN_PARTS; taken++)
            check_same_bits(ctx, ctx, &items, item_count(), taken, GSP_PATH_NOT_CONDENSED);
    }
}

/* A spare that is too small would show as a batch that is not condensed. */
static void keys_with_a_pattern(gpuvec_context *ctx)
{
    static const char *const keys[] = {
        "u64(r % 900) << 54",
        "u64(r % 900) * 0x100000001",
        "u64(r % 10) << 42 | u64(r / 10 % 10) << 21 | u64(r / 100 % 10)",
        "u64(r % 1000) * 1000000007 * 4096",
    };

    for (size_t form = 0; form < COUNT_OF(keys); form++) {
        const batch items = {
            GPUVEC_U64, keys[form], {{COLUMN("sums", GPUVEC_I32, 1, "sum"), "r % 7 - 3"}}};

        check_same_bits(ctx, ctx, &items, item_count(), AS_CHOSEN, GSP_PATH_CONDENSED);
    }
}

static const tap_case cases[] = {
    {"sums that are exact equal those of a sort", exact_sums, TAP_BACKENDS},
    {"sums that round have the same bits on every back end", rounded_sums, TAP_BACKENDS},
    {"other reducers and types, counts, and no column", other_reducers, TAP_BACKENDS},
    {"operands keep their order", operands_keep_their_order, TAP_BACKENDS},
    {"it is given up when the keys are more than the census showed", more_keys_than_it_seemed,
     TAP_BACKENDS},
    {"the census counts keys that follow a pattern", keys_with_a_pattern, TAP_BACKENDS},
};

int main(void)
{
    return TAP_RUN(cases);
}
