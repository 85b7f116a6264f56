/* SPDX-License-Identifier: MIT */
/* search, in short and long vectors, sorted or not. */
#include "algorithms/modelled.h"

#define FORMULA GPUVEC_ERROR_FORMULA
#define SEARCH "y = search(s, q)"

static void known_answers(gpuvec_context *ctx)
{
    static const answer rows[] = {
        {"s: f32 -inf -0 0 1 inf nan nan; q: f32 -inf 0 -0 0.5 inf nan -nan; y: i64", SEARCH,
         "y: 0 1 1 3 4 5 5"},
        {"s: i32 1 3 3 3 7; q: i32 0 1 2 3 4 7 8; y: i64", SEARCH, "y: 0 0 1 1 4 4 5"},
        {"s: f64 1 2; q: f64 nan; y: i64", SEARCH, "y: 2"},
        {"s: i32; q: i32 1 2; y: i64", SEARCH, "y: 0 0"},
        {"s: i32 1; q: i32; y: i64", SEARCH, ""},
        {"s: u8 0 200 255; q: i32 -1 256 200; y: i64", SEARCH, "y: 0 3 1"},
        {"s: u32 1 2; q: i32 -1; y: i64", SEARCH, "y: 2"},
        {"s: i32 1 2 3; q: f32 1.5 nan; y: i64", SEARCH, "y: 1 3"},
        {"s: u64 1 9223372036854775808; q: u64 2 18446744073709551615; y: i64", SEARCH, "y: 1 2"},
        {"s: bool 0 0 2 1; q: bool 0 255; y: i64", SEARCH, "y: 0 2"},
        {"s: f32 0.7; y: i64", "y = concat(search(s, 0.7), search(s, f64(0.7)))", "y: 0 1"},
        {"s: i32 1 2; q: i32 2147483647 1; y: i64", "y = search(s, sum(q))", "y: 2"},
        {"s: i32 1 2; q: i32 3 2 1 0; y: i64", "y = search(s, matrix(q, 2))[:, 0] << 40",
         "y: 2199023255552 0"},
        {"w: f32 1 0 3; q: f32 0.5 1 1.5; y: i64", "y = search(cumsum(w), q)", "y: 0 0 2"},
        {"s: i32 0 0 2 3", "s = search(s, iota(4))", "s: 0 2 2 3"},
        {"x: i32 5 0 3 0 1; y: i64", "y = search(x[::-2], x)", "y: 2 0 1 0 0"},
        {"s: i32 1 3; z: lazy 2 * s; q: i32 3; y: i64", "y = search(z, q) + search(iota(9), q)",
         "y: 4"},
        {"s: i32 1 3 5 7; q: i32 8 2", "repeat (2) { q = search(s, q) }", "q: 2 0"},
    };

    CHECK_ANSWERS(ctx, rows);
}

/* Half of the queries are present. */
static void check_search(gpuvec_context *ctx, gpuvec_type type, size_t n, key_kind kind)
{
    uint64_t seed = n;
    scenario *unsorted = modelled("x = sort(x)", "x: i8");

    modelled_fill(unsorted, "x", items_to_order(type, n, kind, &seed));

    const items sorted = modelled_result(unsorted, "x");
    const items queries = items_to_order(type, 1201, kind, &seed);
    scenario *scene = modelled(SEARCH, "s: i8; q: i8; y: i64");

    for (size_t i = 0; n > 0 && i < queries.length; i += 2)
        item_set(queries, i, item_get(sorted, i < 4 ? i / 2 * (n - 1) : tap_random(&seed) % n));
    modelled_fill(scene, "s", sorted);
    modelled_fill(scene, "q", queries);
    CHECK_MODELLED(ctx, scene);
}

static void every_type(gpuvec_context *ctx)
{
    gpuvec_type type = FIRST_TYPE;

    do {
        for (key_kind kind = 0; kind < KEY_KINDS; kind++)
            check_search(ctx, type, 777, kind);
    } while (next_type(&type));
}

static void every_length(gpuvec_context *ctx)
{
    for (size_t step = 0, n; next_length(&step, &n);)
        check_search(ctx, GPUVEC_F32, n, KEYS_ANY);
}

static void unsorted_input_gives_some_position(gpuvec_context *ctx)
{
    uint64_t seed = 1;
    const items keys = items_to_order(GPUVEC_F32, 5001, KEYS_ANY, &seed);
    const gpuvec_vector *x = tap_keep(upload(ctx, keys));
    int64_t outside = -1;

    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "let p = search(x, x); outside = count(p < 0 || p > len(x))", x,
                              &outside));
    CHECK_INT(outside, 0);
    items_free(keys);
}

static void mistakes(gpuvec_context *ctx)
{
#define SY "s: u32 1 2 3 4; y: i32 0 0 0 0"
    static const mistake rows[] = {
        {SY, "y = search(matrix(s, 2), 1)", FORMULA, "matrix"},
        {SY, "y = search(s)", FORMULA, "search"},
        {SY, "y = search(s, s, axis=0)", FORMULA, "axis"},
        {SY, "y = search(s, -1)", FORMULA, "u32"},
        {SY, "y = s[:search(s, 2)]", FORMULA, "host"},
        {SY, "s = 0; y = search(s, s[1:])", GPUVEC_ERROR_LENGTH, "3"},
    };

    CHECK_MISTAKES(ctx, rows);
}

int main(void)
{
    static const tap_case cases[] = {
        {"search counts the elements below, compared as < does", known_answers, TAP_EVERYWHERE},
        {"every type is searched, whatever its keys are like", every_type, TAP_EVERYWHERE},
        {"every length is searched", every_length, TAP_EVERYWHERE},
        {"unsorted input gives a position from 0 to its length", unsorted_input_gives_some_position,
         TAP_EVERYWHERE},
        {"mistakes are named, and write nothing", mistakes, TAP_CPU},
    };

    return TAP_RUN(cases);
}
