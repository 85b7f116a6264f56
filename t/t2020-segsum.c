/* SPDX-License-Identifier: MIT */
/* segsum against a plain loop, on even, skewed, empty and bad segments. */
#include "algorithms/items.h"

typedef enum shape {
    SHORT_SEGMENTS,
    MOSTLY_EMPTY,
    SKEWED,      /* a few items each, and one segment with half of them all */
    ONE_SEGMENT, /* between two thousands of empty ones */
    INNER,       /* the first and last items are in no segment */
    SHAPES
} shape;

static size_t next_offset(shape kind, size_t segment, size_t offset, size_t n, uint64_t *seed)
{
    const uint64_t random = tap_random(seed);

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

static void check_segments(gpuvec_context *ctx, gpuvec_type type, size_t n, shape kind)
{
    uint64_t seed = n * SHAPES + kind;
    const items values = items_random(type, n, "sum", &seed), edges = make_offsets(kind, n, &seed);
    const items sums = items_new(type_is_float(type) ? GPUVEC_F64 : GPUVEC_I64, edges.length - 1);
    gpuvec_vector *x = upload(ctx, values), *offsets = upload(ctx, edges), *y = upload(ctx, sums);

    for (size_t s = 0; s < sums.length; s++) {
        number sum = number_of(0);

        for (size_t i = item_get(edges, s).integer; i < item_get(edges, s + 1).integer; i++)
            sum = naive_fold(FOLD_SUM, type, sum, item_get(values, i));
        item_set(sums, s, sum);
    }
    if (!CHECK_OK(ctx, GPUVEC_EVAL(ctx, "y = segsum(x, offsets)", y, x, offsets)) ||
        !CHECK_ITEMS(y, sums))
        tap_note("%zu of %s, shape %d", n, gpuvec_type_name(type), (int)kind);
    FREE_VECTORS(x, offsets, y);
    FREE_ITEMS(values, edges, sums);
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
        {"a segment may hold millions of items", spans_groups_of_tiles, TAP_EVERYWHERE},
        {"a CSR product may overwrite its own vector", multiplies_a_sparse_matrix, TAP_EVERYWHERE},
        {"f32 items accumulate in f64", accumulates_widely, TAP_EVERYWHERE},
        {"offsets are integers, and at least one", needs_one_offset, TAP_EVERYWHERE},
        {"an offset that decreases or is out of range is reported", refuses_bad_offsets,
         TAP_EVERYWHERE},
        {"offsets in no order at all are reported", survives_random_offsets, TAP_EVERYWHERE},
    };

    return TAP_RUN(cases);
}
