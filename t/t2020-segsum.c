/* SPDX-License-Identifier: MIT */
/* segsum, segmin, segmax and segment against plain loops, on even, skewed and bad segments. */
#include <stdio.h>

#include "algorithms/items.h"

typedef enum shape {
    SHORT_SEGMENTS,
    MOSTLY_EMPTY,
    SKEWED,      /* a few items each, and one segment with half of them all */
    ONE_SEGMENT, /* between two thousands of empty ones */
    INNER,       /* the first and last items are in no segment */
    BOUNDARIES,  /* lengths around those at which a warp shares a segment, or two spans do */
    SHAPES
} shape;

static size_t next_offset(shape kind, size_t segment, size_t offset, size_t n, uint64_t *seed)
{
    static const size_t edges[] = {1, 1, 8, 23, 23, 23, 32, 64, 90, 90, 256, 256, 512, 4096, 4400};
    const uint64_t random = tap_random(seed);

    if (kind == BOUNDARIES)
        return offset + edges[random % (sizeof edges / sizeof edges[0])] + (random >> 32) % 3 - 1;
    if (kind == MOSTLY_EMPTY)
        return offset + (random % 8 ? 0 : random / 8 % 20);
    if (kind == ONE_SEGMENT)
        return segment < 2500 ? 0 : n;
    return offset + (kind == SKEWED && segment == 3 ? n / 2 : random % 9);
}

static items make_offsets(shape kind, size_t n, uint64_t *seed)
{
    const size_t end = kind == INNER ? n - n / 3 : n;
    const size_t least = kind == ONE_SEGMENT ? 5000 : 2;
    items offsets = items_new(GPUVEC_I32, 4 * n + least + 100);
    size_t offset = kind == INNER ? n / 3 : 0, count = 0;

    item_set(offsets, count++, number_of((int64_t)offset));
    for (; (offset < end || count < least) && count < offsets.length; count++) {
        offset = next_offset(kind, count, offset, n, seed);
        offset = offset < end ? offset : end;
        item_set(offsets, count, number_of((int64_t)offset));
    }
    offsets.length = count;
    return offsets;
}

static items fold_in_a_loop(const char *op, items values, size_t width, items edges)
{
    const gpuvec_type wide = type_is_float(values.type) ? GPUVEC_F64 : GPUVEC_I64;
    const items folds = items_new(wide, (edges.length - 1) * width);
    const fold_kind kind = fold_kind_of(op);

    for (size_t k = 0; k < folds.length; k++) {
        const size_t end = item_get(edges, k / width + 1).integer;
        number fold = identity_of(kind, values.type);

        for (size_t i = item_get(edges, k / width).integer; i < end; i++)
            fold = naive_fold(kind, values.type, fold, item_get(values, i * width + k % width));
        item_set(folds, k, fold);
    }
    return folds;
}

/* A width of 1 stands for a vector. */
static void check_fold(gpuvec_context *ctx, const char *op, gpuvec_type type, size_t n,
                       size_t width, shape kind)
{
    uint64_t seed = n * SHAPES + kind;
    const items values = items_random(type, n * width, op, &seed);
    const items edges = make_offsets(kind, n, &seed),
                folds = fold_in_a_loop(op, values, width, edges);
    const items blank = items_new(folds.type, folds.length);
    gpuvec_vector *x = upload(ctx, values), *offsets = upload(ctx, edges), *y = upload(ctx, blank);
    char text[64];

    snprintf(text, sizeof text, "y = seg%s(%s, offsets)", op, width > 1 ? "matrix(x, width)" : "x");
    if (!CHECK_OK(ctx, width > 1 ? GPUVEC_EVAL(ctx, text, y, x, offsets, width)
                                 : GPUVEC_EVAL(ctx, text, y, x, offsets)) ||
        !CHECK_ITEMS(y, folds))
        tap_note("%s of %zu by %zu %s, shape %d", op, n, width, gpuvec_type_name(type), (int)kind);
    FREE_VECTORS(x, offsets, y);
    FREE_ITEMS(values, edges, folds, blank);
}

static void check_segments(gpuvec_context *ctx, gpuvec_type type, size_t n, shape kind)
{
    check_fold(ctx, "sum", type, n, 1, kind);
}

static void every_shape_and_length(gpuvec_context *ctx)
{
    for (shape kind = 0; kind < SHAPES; kind++)
        for (size_t step = 0, n; next_length(&step, &n);)
            check_segments(ctx, GPUVEC_F32, n, kind);
}

static void every_type(gpuvec_context *ctx)
{
    gpuvec_type type = FIRST_TYPE;

    do
        check_segments(ctx, type, 9001, SKEWED);
    while (next_type(&type));
}

static void extremes_of_every_type(gpuvec_context *ctx)
{
    gpuvec_type type = FIRST_TYPE;

    do {
        for (shape kind = tap_quick() ? BOUNDARIES : 0; kind < SHAPES; kind++) {
            check_fold(ctx, "min", type, 9001, 1, kind);
            check_fold(ctx, "max", type, 9001, 1, kind);
        }
    } while (next_type(&type));
}

static void rows_of_every_width(gpuvec_context *ctx)
{
    static const size_t widths[] = {3, 12, 2, 11, 33, 4, 8, 13, 32, 130};
    const size_t count = tap_compiles() ? 2 : tap_quick() ? 5 : sizeof widths / sizeof widths[0];

    for (size_t i = 0; i < count; i++) {
        for (shape kind = 0; kind < SHAPES; kind++)
            check_fold(ctx, "sum", GPUVEC_F32, tap_quick() ? 1501 : 9001, widths[i], kind);
        check_fold(ctx, i % 2 ? "min" : "max", GPUVEC_I16, 5001, widths[i], BOUNDARIES);
        check_fold(ctx, "sum", GPUVEC_F32, 0, widths[i], SHORT_SEGMENTS);
    }
}

static void check_numbering(gpuvec_context *ctx, size_t n, shape kind)
{
    uint64_t seed = n * SHAPES + kind;
    const items edges = make_offsets(kind, n, &seed), numbers = items_new(GPUVEC_I64, n);
    gpuvec_vector *offsets = upload(ctx, edges), *y = upload(ctx, numbers);

    for (size_t i = 0; i < n; i++)
        item_set(numbers, i, number_of(-1));
    for (size_t s = 0; s + 1 < edges.length; s++)
        for (size_t i = item_get(edges, s).integer; i < item_get(edges, s + 1).integer; i++)
            item_set(numbers, i, number_of((int64_t)s));
    if (!CHECK_OK(ctx, GPUVEC_EVAL(ctx, "y = segment(offsets, n)", y, offsets, n)) ||
        !CHECK_ITEMS(y, numbers))
        tap_note("%zu items, shape %d", n, (int)kind);
    FREE_VECTORS(offsets, y);
    FREE_ITEMS(edges, numbers);
}

static void items_find_their_segments(gpuvec_context *ctx)
{
    for (size_t step = 0, n; next_length(&step, &n);)
        for (shape kind = 0; kind < SHAPES; kind += tap_quick() ? 2 : 1)
            check_numbering(ctx, n, kind);
}

static void inexact_sums_repeat(gpuvec_context *ctx)
{
    const size_t n = tap_quick() ? 20001 : 500001;
    uint64_t seed = 5;
    const items values = items_inexact(n, &seed), edges = make_offsets(BOUNDARIES, n, &seed);
    const items near = fold_in_a_loop("sum", values, 1, edges),
                first = items_new(near.type, near.length);
    const gpuvec_vector *x = tap_keep(upload(ctx, values)), *offsets = tap_keep(upload(ctx, edges));

    for (int round = 0; round < 4; round++) {
        gpuvec_vector *y = EMPTY(GPUVEC_F64);

        CHECK_OK(ctx, GPUVEC_EVAL(ctx, "y = segsum(x, offsets)", y, x, offsets));
        if (round == 0)
            CHECK_OK(ctx, gpuvec_vector_read(y, 0, first.length, first.data));
        else
            CHECK_ITEMS(y, first);
    }
    for (size_t s = 0; s < near.length; s++)
        if (!CHECK_NEAR(item_get(first, s).real, item_get(near, s).real, 1e-13))
            break;
    FREE_ITEMS(values, edges, near, first);
}

static void spans_groups_of_tiles(gpuvec_context *ctx)
{
    for (size_t step = 0, n; next_large_length(&step, &n);)
        check_segments(ctx, GPUVEC_F32, n, step % 2 ? ONE_SEGMENT : SKEWED);
}

static void multiplies_a_sparse_matrix(gpuvec_context *ctx)
{
    const gpuvec_vector *value = VECTOR_OF(ctx, GPUVEC_F64, double, 1, 2, 3, 4, 5);
    const gpuvec_vector *col = INTS(0, 2, 1, 0, 2), *offsets = INTS(0, 2, 2, 5);
    gpuvec_vector *x = VECTOR_OF(ctx, GPUVEC_F64, double, 1, 10, 100);

    CHECK_OK(ctx,
             GPUVEC_EVAL(ctx, "x = segsum(value * x[col], offsets) + 0.5", x, value, col, offsets));
    CHECK_VALUES(x, double, 201.5, 0.5, 534.5);
}

static void accumulates_widely(gpuvec_context *ctx)
{
    const gpuvec_vector *x = VECTOR_OF(ctx, GPUVEC_F32, float, 16777216, 1, 1, 1, -16777216);
    const gpuvec_vector *offsets = INTS(0, 5);
    gpuvec_vector *y = EMPTY(GPUVEC_F32);

    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "y = segsum(x, offsets)", y, x, offsets));
    CHECK_VALUES(y, float, 3);
}

static void needs_one_offset(gpuvec_context *ctx)
{
    static const char text[] = "y = segsum(x, offsets)";
    const gpuvec_vector *x = INTS(1, 2), *offsets = INTS(1);
    gpuvec_vector *y = EMPTY(GPUVEC_I64);

    CHECK_OK(ctx, settled(ctx, GPUVEC_EVAL(ctx, text, y, x, offsets)));
    CHECK_INT(gpuvec_vector_length(y), 0);
    offsets = EMPTY(GPUVEC_I32);
    CHECK_FAILS(ctx, GPUVEC_EVAL(ctx, text, y, x, offsets), GPUVEC_ERROR_LENGTH, "offset");
    offsets = VECTOR_OF(ctx, GPUVEC_F32, float, 0, 2);
    CHECK_FAILS(ctx, GPUVEC_EVAL(ctx, text, y, x, offsets), GPUVEC_ERROR_FORMULA, "integer");
}

/* The sums are then unspecified, but the elements around them are not. */
static void refuses_bad_offsets(gpuvec_context *ctx)
{
    const size_t segments = 5000, n = 3 * segments;
    const size_t places[] = {0, 1, 510, 2040, segments - 1, segments};
    const int64_t bad[] = {-1, (int64_t)n + 1, INT64_MAX, INT64_MIN, INT64_C(1) << 32, 2};
    const gpuvec_vector *x = tap_vector(ctx, GPUVEC_F32, n, NULL);
    gpuvec_vector *offsets = tap_vector(ctx, GPUVEC_I64, segments + 1, NULL);
    gpuvec_vector *guarded = tap_vector(ctx, GPUVEC_F32, segments + 2, NULL);
    gpuvec_vector *y = kept_view(guarded, 1, segments, 1);

    CHECK_OK(ctx,
             GPUVEC_EVAL(ctx, "offsets = 3 * iota(len(offsets)); guarded = 9", offsets, guarded));
    for (size_t p = 0; p < sizeof places / sizeof places[0]; p++) {
        const int64_t good = 3 * (int64_t)places[p];

        /* The last bad value is in range, and decreases only from the third offset on. */
        for (size_t b = 0; b < sizeof bad / sizeof bad[0] - (places[p] < 2); b++) {
            CHECK_OK(ctx, gpuvec_vector_set(offsets, places[p], &bad[b]));
            if (!CHECK_FAILS(
                    ctx, settled(ctx, GPUVEC_EVAL(ctx, "y = segsum(x, offsets)", y, x, offsets)),
                    GPUVEC_ERROR_INDEX, "offset"))
                tap_note("bad value %zu at %zu", b, places[p]);
        }
        CHECK_OK(ctx, gpuvec_vector_set(offsets, places[p], &good));
    }
    CHECK_OK(ctx, settled(ctx, GPUVEC_EVAL(ctx, "y = segsum(x, offsets)", y, x, offsets)));
    CHECK_VALUES(kept_view(guarded, 0, 2, segments + 1), float, 9, 9);
}

static void the_others_refuse_bad_offsets(gpuvec_context *ctx)
{
    static const char *const formulas[] = {
        "y[:4] = segment(offsets, len(x) / 12)", "y[:24] = segmax(matrix(x, 12), offsets)",
        "y[:4] = segsum(matrix(x[:8], 2), offsets)", "y[:2] = segmin(x[:4], offsets)"};
    const gpuvec_vector *bad[] = {INTS(0, 2, 5), INTS(-1, 2, 4), INTS(0, 3, 2), INTS(5, 5, 5)};
    const gpuvec_vector *x = tap_vector(ctx, GPUVEC_F32, 48, NULL), *good = INTS(0, 2, 4);
    gpuvec_vector *y = tap_vector(ctx, GPUVEC_F32, 24, NULL);

    for (size_t f = 0; f < (tap_compiles() ? 2 : sizeof formulas / sizeof formulas[0]); f++) {
        for (size_t b = 0; b < sizeof bad / sizeof bad[0]; b++)
            if (!CHECK_FAILS(
                    ctx,
                    settled(ctx, GPUVEC_EVAL(ctx, formulas[f], y, x, GPUVEC_AS("offsets", bad[b]))),
                    GPUVEC_ERROR_INDEX, "offset"))
                tap_note("%s, with bad offsets %zu", formulas[f], b);
        CHECK_OK(ctx,
                 settled(ctx, GPUVEC_EVAL(ctx, formulas[f], y, x, GPUVEC_AS("offsets", good))));
    }
}

static void survives_random_offsets(gpuvec_context *ctx)
{
    const size_t n = 30000;
    const items edges = items_new(GPUVEC_I64, 20000);
    const gpuvec_vector *x = tap_vector(ctx, GPUVEC_F32, n, NULL);
    gpuvec_vector *y = tap_vector(ctx, GPUVEC_F32, edges.length - 1, NULL);
    uint64_t seed = 4;

    for (int round = 0; round < 4; round++) {
        for (size_t i = 0; i < edges.length; i++)
            item_set(edges, i,
                     number_of((int64_t)(tap_random(&seed) % (round % 2 ? n : SIZE_MAX))));

        const gpuvec_vector *offsets = tap_keep(upload(ctx, edges));

        CHECK_FAILS(ctx, settled(ctx, GPUVEC_EVAL(ctx, "y = segsum(x, offsets)", y, x, offsets)),
                    GPUVEC_ERROR_INDEX, "offset");
    }
    items_free(edges);
}

int main(void)
{
    static const tap_case cases[] = {
        {"short, empty, skewed and inner segments sum right at every length",
         every_shape_and_length, TAP_EVERYWHERE},
        {"every type sums in 64 bits", every_type, TAP_EVERYWHERE},
        {"every type has its least and greatest in each segment", extremes_of_every_type,
         TAP_EVERYWHERE},
        {"the rows of narrow and wide matrices are folded", rows_of_every_width, TAP_EVERYWHERE},
        {"each item finds its segment", items_find_their_segments, TAP_EVERYWHERE},
        {"inexact sums have the same bits on every run", inexact_sums_repeat, TAP_EVERYWHERE},
        {"a segment may hold millions of items", spans_groups_of_tiles, TAP_EVERYWHERE},
        {"a CSR product may overwrite its own vector", multiplies_a_sparse_matrix, TAP_EVERYWHERE},
        {"f32 items accumulate in f64", accumulates_widely, TAP_EVERYWHERE},
        {"offsets are integers, and at least one", needs_one_offset, TAP_EVERYWHERE},
        {"an offset that decreases or is out of range is reported", refuses_bad_offsets,
         TAP_EVERYWHERE},
        {"segment, segmin and folds of rows report bad offsets too", the_others_refuse_bad_offsets,
         TAP_EVERYWHERE},
        {"offsets in no order at all are reported", survives_random_offsets, TAP_EVERYWHERE},
    };

    return TAP_RUN(cases);
}
