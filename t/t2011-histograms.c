/* SPDX-License-Identifier: MIT */
/* Long scatters to few or hot targets, whose updates are gathered first, against a plain loop. */
#include <math.h>
#include <stdio.h>

#include "algorithms/modelled.h"

enum {
    FEWEST_GATHERED = 1 << 15
};

typedef enum spread {
    EVEN,
    ONE_BIN,
    HOT,       /* most updates go to five bins */
    COLLIDING, /* bins that share their low bits, and so perhaps a place in a cache */
    DRIFTING,  /* each bin is hot for a while */
    SPREADS
} spread;

typedef struct histogram {
    const char *assignment;
    const char *op;
    gpuvec_type type;
    size_t bins;
    size_t updates;
    spread where;
} histogram;

static size_t pick_bin(const histogram *job, size_t update, uint64_t *seed)
{
    const uint64_t random = tap_random(seed);

    if (job->where == ONE_BIN)
        return job->bins - 1;
    if (job->where == HOT && random >> 61)
        return random % 5 * 7919 % job->bins;
    if (job->where == COLLIDING)
        return random % 16 * 4096 % job->bins;
    return (job->where == DRIFTING ? update / 100 * 37 : random) % job->bins;
}

/* Float sums are of small whole numbers, which no order rounds. */
static items random_updates(const histogram *job, uint64_t *seed)
{
    const items values = items_random(job->type, job->updates, job->op, seed);

    for (size_t i = 0; type_is_float(job->type) && *job->assignment == '+' && i < job->updates; i++)
        item_set(values, i, number_of((int64_t)(tap_random(seed) % 9) - 3));
    return values;
}

/* The target starts at -0, which shows an update of +0 to a bin that has none. */
static void check_histogram(gpuvec_context *ctx, histogram job)
{
    uint64_t seed = job.bins + job.where;
    const items values = random_updates(&job, &seed), places = items_new(GPUVEC_I32, job.updates);
    const items expected = items_new(job.type, job.bins + 2);
    char text[32];

    for (size_t bin = 1; bin <= job.bins; bin++)
        item_set(expected, bin, (number){bin * 77, -0.0});

    gpuvec_vector *guarded = upload(ctx, expected), *y = NULL;

    for (size_t i = 0; i < job.updates; i++) {
        const size_t bin = pick_bin(&job, i, &seed);

        item_set(places, i, number_of((int64_t)bin));
        item_set(expected, bin + 1,
                 naive_fold(fold_kind_of(job.op), job.type, item_get(expected, bin + 1),
                            item_get(values, i)));
    }

    gpuvec_vector *x = upload(ctx, values), *index = upload(ctx, places);

    snprintf(text, sizeof text, "y[index] %s x", job.assignment);
    if (!CHECK_OK(ctx, gpuvec_vector_view(guarded, 1, job.bins, 1, &y)) ||
        !CHECK_OK(ctx, GPUVEC_EVAL(ctx, text, y, index, x)) || !CHECK_ITEMS(guarded, expected))
        tap_note("%s: %zu updates of %zu %s, spread %d", text, job.updates, job.bins,
                 gpuvec_type_name(job.type), (int)job.where);
    FREE_VECTORS(x, index, y, guarded);
    FREE_ITEMS(values, places, expected);
}

static void every_size_and_spread(gpuvec_context *ctx)
{
    static const size_t bins[] = {256,  100003, 1,    4096, 4097, 2,    1024,
                                  1025, 2048,   2049, 8192, 8193, 12289};

    for (size_t i = 0; i < (tap_quick() ? 5 : sizeof bins / sizeof bins[0]); i++)
        for (spread where = 0; where < SPREADS; where++)
            check_histogram(ctx, (histogram){"+=", "sum", GPUVEC_F32, bins[i], 40001, where});
    for (size_t n = FEWEST_GATHERED - 1; n <= FEWEST_GATHERED + 1; n++)
        check_histogram(ctx, (histogram){"+=", "sum", GPUVEC_F32, 256, n, EVEN});
    for (size_t i = 0; !tap_quick() && i < 2; i++)
        check_histogram(ctx, (histogram){"+=", "sum", GPUVEC_F32, bins[i], 2000003, HOT});
}

static void check_short_and_long(gpuvec_context *ctx, const char *assignment, const char *op,
                                 gpuvec_type type)
{
    check_histogram(ctx, (histogram){assignment, op, type, 301, 40001, HOT});
    check_histogram(ctx, (histogram){assignment, op, type, 50001, 40001, HOT});
}

static void every_type_and_operator(gpuvec_context *ctx)
{
    gpuvec_type type = FIRST_TYPE;

    do {
        check_short_and_long(ctx, "+=", "sum", type);
        check_short_and_long(ctx, "min=", "min", type);
        if (tap_compiles() || tap_quick())
            continue;
        check_short_and_long(ctx, "max=", "max", type);
        if (type_is_float(type))
            continue;
        check_short_and_long(ctx, "*=", "prod", type);
        check_short_and_long(ctx, "&=", "and", type);
        check_short_and_long(ctx, "|=", "or", type);
        check_short_and_long(ctx, "^=", "xor", type);
    } while (next_type(&type));
}

static void in_larger_formulas(gpuvec_context *ctx)
{
    static const char *const formulas[] = {
        "if (x % 3) y[x % 300] -= x; y[u8(x)] += 1",
        "let M = matrix(y, 5); M[x % 50] += column(x) * iota(5)",
        "y[::-2][x % 100] += y[x % 7]",
        "x[x % 9] += x; y[0] = 0",
        "y[x % 9] += 1; y[x % 5] max= x; y += sum(y)",
        "y[x % 9] += 1; y[x % 11 + 1] *= 3",
        "repeat (3) { y[(x + u16(y[0])) % 64] += 1 }",
        "array(y, 20, 20)[x % 20, x / 20 % 20] += 1",
        "var h = 0 * iota(16); h[x % 16] += x; y[:16] = h",
    };
    uint64_t seed = 1;

    for (size_t i = 0; i < (tap_compiles() ? 2 : sizeof formulas / sizeof formulas[0]); i++) {
        scenario *scene = modelled(formulas[i], "x: u16; y: i64");

        modelled_fill(scene, "x", items_random(GPUVEC_U16, 40001, "sum", &seed));
        modelled_fill(scene, "y", items_random(GPUVEC_I64, 400, "sum", &seed));
        CHECK_MODELLED(ctx, scene);
    }
}

static void nan_and_bad_indices_are_not_lost(gpuvec_context *ctx)
{
    const size_t n = 70001;
    const int32_t bad = 3;
    const float nan = NAN;
    gpuvec_vector *x = tap_vector(ctx, GPUVEC_F32, n, NULL),
                  *y = tap_vector(ctx, GPUVEC_F32, 3, NULL);
    gpuvec_vector *index = tap_vector(ctx, GPUVEC_I32, n, NULL);
    float got[3] = {0};

    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "index = iota(n) % 3; x = -iota(n)", index, x, n));
    CHECK_OK(ctx, gpuvec_vector_set(x, 30000, &nan));
    CHECK_OK(ctx, gpuvec_vector_set(index, n - 1, &bad));
    CHECK_FAILS(ctx, settled(ctx, GPUVEC_EVAL(ctx, "y[index] min= x", y, index, x)),
                GPUVEC_ERROR_INDEX, "index 3 is out of range for length 3");
    CHECK_OK(ctx, gpuvec_vector_read(y, 0, 3, got));
    CHECK_REAL(got[0], NAN);
    CHECK_REAL(got[1], -69997);
    CHECK_REAL(got[2], -69998);
}

int main(void)
{
    static const tap_case cases[] = {
        {"few, many and hot bins lose no update, and idle ones keep their bits",
         every_size_and_spread, TAP_EVERYWHERE},
        {"every type and operator is gathered right", every_type_and_operator, TAP_EVERYWHERE},
        {"a histogram may be masked, strided, of rows or in a loop", in_larger_formulas,
         TAP_EVERYWHERE},
        {"a NaN and a bad index among many updates are not lost", nan_and_bad_indices_are_not_lost,
         TAP_EVERYWHERE},
    };

    return TAP_RUN(cases);
}
