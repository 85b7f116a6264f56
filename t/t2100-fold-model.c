/* SPDX-License-Identifier: MIT */
/* gpuvec_reduce_by_key and gpuvec_reduce against plain loops, for every type and operator. */
#include "algorithms/items.h"

/* The last three are for integers. */
static const char *const operators[] = {"sum",  "prod",       "min", "max", "first",
                                        "last", LAST_NONZERO, "and", "or",  "xor"};

static size_t operator_count(gpuvec_type type)
{
    return sizeof operators / sizeof operators[0] - (type_is_float(type) ? 3 : 0);
}

typedef struct trial {
    gpuvec_type key_type;
    gpuvec_type value_type;
    const char *op;
    size_t length;
    size_t mean_run;
} trial;

static size_t naive_runs(items keys, items values, const char *op, items out_keys, items out_values)
{
    const fold_kind folding = fold_kind_of(op);
    size_t runs = 0;
    number fold = {0, 0};

    for (size_t i = 0; i < keys.length; i++) {
        if (i && numbers_equal(keys.type, item_get(keys, i - 1), item_get(keys, i))) {
            fold = naive_fold(folding, values.type, fold, item_get(values, i));
        } else {
            fold = item_get(values, i);
            item_set(out_keys, runs++, item_get(keys, i));
        }
        item_set(out_values, runs - 1, fold);
    }
    return runs;
}

static void check_runs(gpuvec_context *ctx, trial t)
{
    uint64_t seed = t.length + t.mean_run;
    const items keys = items_in_runs(t.key_type, t.length, t.mean_run, &seed);
    const items values = items_random(t.value_type, t.length, t.op, &seed);
    const items run_keys = items_new(t.key_type, t.length + 1);
    const items folds = items_new(t.value_type, t.length + 1);
    gpuvec_vector *in_keys = upload(ctx, keys), *in_values = upload(ctx, values);
    gpuvec_vector *out_keys = upload(ctx, run_keys), *out_values = upload(ctx, folds);
    const size_t runs = naive_runs(keys, values, t.op, run_keys, folds);
    size_t count = SIZE_MAX;

    if (!CHECK_OK(ctx, gpuvec_reduce_by_key(in_keys, in_values, NULL, t.op, out_keys, out_values,
                                            &count, NULL)) ||
        !CHECK_INT(count, runs) || !CHECK_ITEMS(out_keys, run_keys) ||
        !CHECK_ITEMS(out_values, folds))
        tap_note("%s of %zu %s by %s, in runs of about %zu", t.op, t.length,
                 gpuvec_type_name(t.value_type), gpuvec_type_name(t.key_type), t.mean_run);
    FREE_VECTORS(in_keys, in_values, out_keys, out_values);
    FREE_ITEMS(keys, values, run_keys, folds);
}

static void check_reduce(gpuvec_context *ctx, gpuvec_type type, const char *op, size_t length)
{
    const fold_kind folding = fold_kind_of(op);
    uint64_t seed = length;
    const items values = items_random(type, length, op, &seed);
    const items start = items_random(type, 1, op, &seed), expected = items_new(type, 1);
    gpuvec_vector *x = upload(ctx, values), *initial = upload(ctx, start);
    gpuvec_vector *result = upload(ctx, expected);
    number fold = item_get(start, 0);

    for (size_t i = 0; i < length; i++)
        fold = naive_fold(folding, type, fold, item_get(values, i));
    item_set(expected, 0, fold);
    if (!CHECK_OK(ctx, gpuvec_reduce(x, op, GPUVEC_ARG(initial), GPUVEC_ARG(result))) ||
        !CHECK_ITEMS(result, expected))
        tap_note("%s of %zu %s", op, length, gpuvec_type_name(type));
    FREE_VECTORS(x, initial, result);
    FREE_ITEMS(values, start, expected);
}

/* Where each costs a compile, a type gets every third operator. */
static void every_operator_and_type(gpuvec_context *ctx)
{
    gpuvec_type type = FIRST_TYPE;

    do {
        for (size_t o = 0; o < operator_count(type); o += tap_compiles() ? 3 : 1) {
            check_runs(ctx, (trial){GPUVEC_I32, type, operators[o], 9001, 3});
            check_runs(ctx, (trial){GPUVEC_I32, type, operators[o], 9001, 2500});
            check_reduce(ctx, type, operators[o], 0);
            check_reduce(ctx, type, operators[o], 3);
            check_reduce(ctx, type, operators[o], 9001);
        }
    } while (next_type(&type));
}

static void every_key_type(gpuvec_context *ctx)
{
    gpuvec_type type = FIRST_TYPE;

    do
        check_runs(ctx, (trial){type, GPUVEC_F32, "sum", 9001, 4});
    while (next_type(&type));
}

static void every_length(gpuvec_context *ctx)
{
    static const size_t mean_runs[] = {1, 2, 40, 3000, SIZE_MAX};

    for (size_t step = 0, n; next_length(&step, &n);) {
        for (size_t m = 0; m < sizeof mean_runs / sizeof mean_runs[0]; m += 1 + tap_quick()) {
            check_runs(ctx, (trial){GPUVEC_I64, GPUVEC_F32, "sum", n, mean_runs[m]});
            check_runs(ctx, (trial){GPUVEC_I64, GPUVEC_U32, COMPOSE, n, mean_runs[m]});
        }
        check_reduce(ctx, GPUVEC_U32, COMPOSE, n);
    }
}

static void groups_of_tiles(gpuvec_context *ctx)
{
    static const size_t mean_runs[] = {SIZE_MAX, 1000000, 3};

    for (size_t step = 0, n; next_large_length(&step, &n);)
        check_runs(ctx, (trial){GPUVEC_I64, GPUVEC_U32, COMPOSE, n, mean_runs[step % 3]});
    if (!tap_quick())
        check_reduce(ctx, GPUVEC_U32, COMPOSE, (size_t)2 * 2048 * 2048 + 1);
}

/* With runs of every length from 2030 on, their ends meet a tile's edge at every distance. */
static void runs_at_tile_edges(gpuvec_context *ctx)
{
    for (int64_t k = 2030; k <= 2050; k++) {
        const int64_t n = 4 * k;
        gpuvec_vector *sums = tap_vector(ctx, GPUVEC_I64, 4, NULL);
        const int64_t first = k * (k - 1) / 2;

        CHECK_OK(ctx, gpuvec_reduce_by_key(KEPT_LAZY(ctx, "iota(n) / k", n, k),
                                           KEPT_LAZY(ctx, "iota(n)", n), NULL, "sum", NULL, sums,
                                           NULL, NULL));
        CHECK_VALUES(sums, int64_t, first, first + k * k, first + 2 * k * k, first + 3 * k * k);
    }
}

int main(void)
{
    static const tap_case cases[] = {
        {"every operator folds every type", every_operator_and_type, TAP_EVERYWHERE},
        {"keys of every type are compared in full", every_key_type, TAP_EVERYWHERE},
        {"operands keep their order at every length", every_length, TAP_EVERYWHERE},
        {"operands keep their order over millions of items", groups_of_tiles, TAP_EVERYWHERE},
        {"a run may end on either side of a tile's edge", runs_at_tile_edges, TAP_EVERYWHERE},
    };

    return TAP_RUN(cases);
}
