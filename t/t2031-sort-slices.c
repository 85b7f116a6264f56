/* SPDX-License-Identifier: MIT */
/* A short slice of a long sort is selected, and must be what the whole sort has there. */
#include <math.h>
#include <string.h>

#include "algorithms/modelled.h"

enum {
    SHORTEST_SELECTED = 1 << 16
};

typedef struct sorted_keys {
    items keys;
    items order; /* by the naive evaluator */
    gpuvec_vector *x;
    bool down;
} sorted_keys;

static sorted_keys sort_naively(gpuvec_context *ctx, items keys, bool down)
{
    const items copy = items_new(keys.type, keys.length);
    scenario *scene =
        modelled("p = argsort(x, descending=d)", "x: i8; p: i64; d: number bool %d", down);

    memcpy(copy.data, keys.data, keys.length * gpuvec_type_size(keys.type));
    modelled_fill(scene, "x", copy);
    return (sorted_keys){keys, modelled_result(scene, "p"), upload(ctx, keys), down};
}

static bool holds_keys(gpuvec_context *ctx, const gpuvec_vector *y, const sorted_keys *all,
                       size_t first, size_t count)
{
    const items got = items_new(all->keys.type, count);
    bool right = CHECK_OK(ctx, gpuvec_vector_read(y, 0, count, got.data));

    for (size_t i = 0; right && i < count; i++) {
        const number a = item_get(got, i);
        const number b = item_get(all->keys, item_get(all->order, first + i).integer);

        right = CHECK_INT(a.integer, b.integer) && CHECK_REAL(a.real, b.real) &&
                CHECK(isnan(b.real) || !signbit(a.real) == !signbit(b.real));
    }
    items_free(got);
    return right;
}

static void check_slice(gpuvec_context *ctx, const sorted_keys *all, size_t first, size_t count)
{
    gpuvec_vector *y = tap_vector(ctx, all->keys.type, count, NULL);
    gpuvec_vector *p = tap_vector(ctx, GPUVEC_I64, count, NULL);
    const size_t end = first + count;

    if (!CHECK_OK(ctx, GPUVEC_EVAL(ctx, "y = sort(x, descending=down)[first:end]", y, all->x,
                                   all->down, first, end)) ||
        !CHECK_OK(ctx, GPUVEC_EVAL(ctx, "p = argsort(x, descending=down)[first:end]", p, all->x,
                                   all->down, first, end)) ||
        !CHECK_VECTOR(p, (const int64_t *)all->order.data + first, count) ||
        !holds_keys(ctx, y, all, first, count))
        tap_note("%zu from %zu of %zu %s, descending %d", count, first, all->keys.length,
                 gpuvec_type_name(all->keys.type), all->down);
}

static void check_slices(gpuvec_context *ctx, gpuvec_type type, size_t n, key_kind kind, bool down)
{
    const size_t slices[][2] = {{0, 10},     {n / 2, 2}, {n - 300, 300},
                                {0, 1},      {n - 1, 1}, {n / 3, 1025},
                                {0, n / 17}, {7, 0},     {n / 5, n / 3}};
    uint64_t seed = n + kind;
    sorted_keys all = sort_naively(ctx, items_to_order(type, n, kind, &seed), down);

    for (size_t i = 0; i < (tap_quick() || tap_compiles() ? 3 : sizeof slices / sizeof slices[0]);
         i++)
        check_slice(ctx, &all, slices[i][0], slices[i][1]);
    gpuvec_vector_free(all.x);
    FREE_ITEMS(all.keys, all.order);
}

static void every_kind_of_keys(gpuvec_context *ctx)
{
    for (key_kind kind = 0; kind < KEY_KINDS; kind++) {
        check_slices(ctx, GPUVEC_F32, 70001, kind, kind % 2);
        if (!tap_quick())
            check_slices(ctx, GPUVEC_F32, 70001, kind, kind % 2 == 0);
    }
}

static void every_type(gpuvec_context *ctx)
{
    gpuvec_type type = FIRST_TYPE;

    do {
        check_slices(ctx, type, 66001, KEYS_ANY, type % 2);
        if (!tap_quick())
            check_slices(ctx, type, 66001, KEYS_CLOSE, type % 2 == 0);
    } while (next_type(&type));
}

static void lengths_around_the_shortest(gpuvec_context *ctx)
{
    check_slices(ctx, GPUVEC_F32, SHORTEST_SELECTED - 1, KEYS_FEW, false);
    check_slices(ctx, GPUVEC_F32, SHORTEST_SELECTED, KEYS_FEW, false);
    if (!tap_quick())
        check_slices(ctx, GPUVEC_F32, 500001, KEYS_ANY, true);
}

static void in_larger_formulas(gpuvec_context *ctx)
{
    static const char *const formulas[] = {
        "let n = len(x); y = sort(x[::-1] % 1000)[n / 2] - x[argsort(x)[-1]]",
        "x[:5] = sort(x)[-5:]; y = x[:9]",
        "x[argsort(x, descending=true)[:100]] = 0; y = max(x)",
        "let s = sort(x); y = concat(s[0], s[len(x) / 2], s[-1])",
        "let p = argsort(x); y = p[:3]; x = x[p]",
        "y = concat(sort(x)[20:2:-3], argsort(x)[100:][:40:4][1:], sort(x)[::9000])",
        "let p = argsort(x)[:4]; x = 1; y = p",
        "var top = 0; repeat (3) { top += sort(x)[-2]; x[argmax(x)] = 0 } y = top",
    };
    uint64_t seed = 1;

    for (size_t i = 0; i < (tap_compiles() ? 2 : sizeof formulas / sizeof formulas[0]); i++) {
        scenario *scene = modelled(formulas[i], "x: i32; y: i64");

        modelled_fill(scene, "x", items_to_order(GPUVEC_I32, 66001, KEYS_ANY, &seed));
        CHECK_MODELLED(ctx, scene);
    }
}

static bool selects(gpuvec_context *ctx, const char *text, size_t n)
{
    const gpuvec_arg args[] = {GPUVEC_AS("y", EMPTY(GPUVEC_I64)), GPUVEC_ARG(n)};
    const char *report = "";

    CHECK_OK(ctx, gpuvec_explain(ctx, text, args, 2, &report));
    return strstr(report, "a selection of") && !strstr(report, "a sort of");
}

static void only_short_slices_of_long_vectors_are_selected(gpuvec_context *ctx)
{
    CHECK(selects(ctx, "y = argsort(-iota(n))[:10]", SHORTEST_SELECTED));
    CHECK(selects(ctx, "y = sort(-iota(n))[n / 2]", SHORTEST_SELECTED));
    CHECK(selects(ctx, "y = sort(-iota(n), descending=true)[-300:]", SHORTEST_SELECTED));
    CHECK(!selects(ctx, "y = argsort(-iota(n))[:10]", SHORTEST_SELECTED - 1));
    CHECK(!selects(ctx, "y = argsort(-iota(n))[1:]", SHORTEST_SELECTED));
}

int main(void)
{
    static const tap_case cases[] = {
        {"only short slices of long vectors are selected",
         only_short_slices_of_long_vectors_are_selected, TAP_CPU},
        {"a slice is right among ties, equal keys and NaN", every_kind_of_keys, TAP_EVERYWHERE},
        {"a slice is right for every type", every_type, TAP_EVERYWHERE},
        {"a slice is right on both sides of the length where selection starts",
         lengths_around_the_shortest, TAP_EVERYWHERE},
        {"medians and top-k work in larger formulas", in_larger_formulas, TAP_EVERYWHERE},
    };

    return TAP_RUN(cases);
}
