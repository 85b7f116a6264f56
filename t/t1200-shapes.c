/* SPDX-License-Identifier: MIT */
/* Slices, concat, gathers, scatters and matrices, with known answers. */
#include "answers.h"
#include "tap.h"

#define FIVE "x: i32 10 11 12 13 14"
/* Two rows of three, with a pitch of 4 and no padding after the last. */
#define PITCHED "A: f64 1 2 3 -9 4 5 6"

static void slices(gpuvec_context *ctx)
{
    static const answer rows[] = {
        {FIVE "; y: i32", "y = concat(x[1:3], x[3:], x[:1], x[::2], x[1::3], x[2:2], x[5:])",
         "y: 11 12 13 14 10 10 12 14 11 14"},
        {FIVE "; y: i32", "y = (x * 2 + iota(5))[1:][::2]", "y: 23 29"},
        {FIVE "; y: i32", "y = concat(x, 7, x)[3:9:2]", "y: 13 7 11"},
        {FIVE "; y: i32; n: number u64 4", "y = x[n / 2:len(x) - 1]", "y: 12 13"},
        {FIVE "; y: i32", "y = x[1:5:100]", "y: 11"},
        {FIVE, "x[1:4:2] = 0", "x: 10 0 12 0 14"},
        {FIVE, "x[1:][1:][::2] *= -1", "x: 10 11 -12 13 -14"},
        {FIVE, "x[1:] = x[:4]", "x: 10 10 11 12 13"},
        {FIVE, "x[:4] = x[1:]", "x: 11 12 13 14 14"},
        {FIVE, "x = concat(x[1:], x[0])", "x: 11 12 13 14 10"},
        {FIVE, "x -= x[0]", "x: 0 1 2 3 4"},
        {FIVE "; v: view x 1 4 1; w: wrap x 0 4 1", "v += w", "x: 10 21 23 25 27"},
        {FIVE "; v: view x 0 3 2; w: view x 0 3 1", "v = w", "x: 10 11 11 13 12"},
        {"x: f32 1 2; y: i32 3; z: f64", "z = concat(x, 2 * y, 1.5, sum(x), x[:0])",
         "z: 1 2 6 1.5 3"},
    };

    CHECK_ANSWERS(ctx, rows);
}

/* Enough that reading through them would compute an inner part first, which a target cannot. */
#define TEN_GATHERS "[i][i][i][i][i][i][i][i][i][i]"

static void gathers_and_scatters(gpuvec_context *ctx)
{
    static const answer rows[] = {
        {FIVE "; i: u8 4 0 4; y: i32", "y = x[i]", "y: 14 10 14"},
        {FIVE "; i: i64 1 2 0; y: i32", "y = concat((x + 1)[i], x[i[i]], x[2:][i])",
         "y: 12 13 11 12 10 11 13 14 12"},
        {FIVE, "x = x[4 - iota(5)]", "x: 14 13 12 11 10"},
        {FIVE, "x[4 - iota(5)] = x", "x: 14 13 12 11 10"},
        {"i: i32 2 0 1", "i[i] = iota(3)", "i: 1 2 0"},
        {FIVE "; i: i32 1 2 3 4 0", "x" TEN_GATHERS "[i][i] = iota(5)", "x: 3 4 0 1 2"},
        {FIVE "; i: i32 1 2 3 4 0",
         "if (i > 1) x" TEN_GATHERS TEN_GATHERS TEN_GATHERS TEN_GATHERS "[i] += x",
         "x: 10 11 23 25 27"},
        {FIVE "; i: i32 1 2 3 4 0", "x[i" TEN_GATHERS TEN_GATHERS "][1:][i[:2]] = 0",
         "x: 10 11 12 0 0"},
        {FIVE "; i: i32 1 1 3", "x[i] += x[i]", "x: 10 33 12 26 14"},
        {FIVE "; i: i32 2 0", "x[1:4][i] = concat(1, 2)", "x: 10 2 12 1 14"},
        {"y: f32 0 0; i: i32 1 1 0 1", "y[i] += 0.5", "y: 0.5 1.5"},
        {"y: u8 1 1 1 1; i: i32 1 1 2", "y[i] *= 20", "y: 1 144 20 1"},
        {"r: f32 3 9 9 1", "r[argmax(r)] = -1; r[argmax(r)] = -2", "r: 3 -1 -2 1"},
        {"w: u32 0x80000001 0x80000001; y: bool", "y = bit(w, concat(0, 1, 30, 31, 32, 33, 63))",
         "y: 1 0 0 1 1 0 1"},
        {"w: i8 -128 2; y: bool", "y = bit(w, 6 + iota(4))", "y: 0 1 0 1"},
    };

    CHECK_ANSWERS(ctx, rows);
}

#define STRAY FIVE "; i: i32 1 7 2; y: i32 5 5 5"

static void what_is_not_selected_cannot_fail(gpuvec_context *ctx)
{
    static const answer rows[] = {
        {STRAY, "y = i < 5 ? x[i] : -1", "y: 11 -1 12"},
        {STRAY, "y = i >= 5 ? -1 : x[i] + x[i]", "y: 22 -1 24"},
        {STRAY, "y = i < 5 && x[i] > 11", "y: 0 0 1"},
        {STRAY, "y = i >= 5 || x[i] > 11", "y: 0 1 1"},
        {STRAY, "if (i < 5) y = x[i]", "y: 11 5 12"},
        {STRAY, "if (i < 5) if (x[i] > 11) y = 0", "y: 5 5 0"},
        {STRAY, "if (i < 5) x[i] = y", "x: 10 5 5 13 14"},
        {STRAY, "y = i > 9 ? x[99] : 1", "y: 1 1 1"},
        {STRAY, "y = len(x) > 99 ? x[99] : 1", "y: 1 1 1"},
        {STRAY, "if (y[0] == 0) x[99] = 1", ""},
        {STRAY, "y[:2] = x[i][::2]", "y: 11 12 5"},
        {STRAY, "y = y[0] == 0 ? sum(x[i]) : 1", "y: 1 1 1"},
        {STRAY "; z: lazy x[i]", "y = i < 5 ? z : 0", "y: 11 0 12"},
        {STRAY, "y = i < 5 ? bit(x, i * 32) : 3", "y: 1 3 0"},
        {STRAY "; none: i32", "none += none < 4 && sum(x[i])", ""},
        {STRAY "; none: i32", "y = i < 0 ? x[none][i] : 1", "y: 1 1 1"},
    };

    CHECK_ANSWERS(ctx, rows);
}

static void bad_indices_touch_nothing(gpuvec_context *ctx)
{
    static const answer seven[] = {
        {STRAY, "y = x[i]", "y: 11 0 12"},
        {STRAY, "y = (x + 1)[i]", "y: 12 0 13"},
        {STRAY, "x[i] = y", "x: 10 5 5 13 14"},
        {STRAY, "x[i] += y", "x: 10 16 17 13 14"},
        {STRAY, "y = 0 * x[i]", "y: 0 0 0"},
        {STRAY, "y = i > 1 ? x[7] : 1", "y: 1 0 0"},
        {STRAY, "let t = x[i]; y = i < 5 ? t : 1", "y: 11 1 12"},
        {STRAY, "y = (i < 5 ? x[i] : 0) + x[i]", "y: 22 0 24"},
        {STRAY, "y = x[i]; y = 1", "y: 1 1 1"},
        {STRAY, "y = x[max(i)]", "y: 0 0 0"},
        {STRAY, "y = rowsum(matrix(x, 1)[i])", "y: 11 0 12"},
        {"x: i32 1 2 3 4 5 6 7 8 9; v: view x 0 5 1; i: i32 7", "v[i] = 0", ""},
    };
    static const answer negative[] = {{FIVE "; i: i8 -1 0; y: i32 5 5", "y = x[i]", "y: 0 10"}};
    static const answer wide[] = {
        {FIVE "; i: i64 4294967296 0; y: i32 5 5", "y = x[i]", "y: 0 10"}};
    static const answer huge[] = {{FIVE "; i: u64 18446744073709551615", "x[i] = 0", ""}};
    static const answer empty[] = {{"x: f32; i: i32 0; y: f32 5", "y = x[i]", "y: 0"}};

    CHECK_FAULTS(ctx, seven, "index 7 is out of range for length 5");
    CHECK_FAULTS(ctx, negative, "index -1 is out of range for length 5");
    CHECK_FAULTS(ctx, wide, "index 4294967296 is");
    CHECK_FAULTS(ctx, huge, "index 18446744073709551615 is");
    CHECK_FAULTS(ctx, empty, "index 0 is out of range for length 0");
}

static void a_bad_index_is_reported_once_and_withholds_results(gpuvec_context *ctx)
{
    gpuvec_vector *x = VECTOR_OF(ctx, GPUVEC_F32, float, 1, 2);
    gpuvec_vector *i = VECTOR_OF(ctx, GPUVEC_I32, int32_t, 0, 2);
    double total = -1;

    CHECK_FAILS(ctx, GPUVEC_EVAL(ctx, "total = sum(x[i])", x, i, &total), GPUVEC_ERROR_INDEX,
                "index 2");
    CHECK_REAL(total, -1);
    CHECK_OK(ctx, gpuvec_context_sync(ctx));
    CHECK_OK(ctx, gpuvec_vector_set(i, 1, &(const int32_t){1}));
    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "total = sum(x[i])", x, i, &total));
    CHECK_REAL(total, 3);
}

static void matrices(gpuvec_context *ctx)
{
    static const answer rows[] = {
        {PITCHED "; x: f64 1 10 100; y: f64", "y = rowsum(matrix(A, 3, 4) * x)", "y: 321 654"},
        {PITCHED "; w: f64 1 10; y: f64", "y = colsum(matrix(A, 3, 4) * column(w))", "y: 41 52 63"},
        {PITCHED "; y: f64",
         "let M = matrix(A, 3, 4); y = concat(rowmin(M), rowmax(M), colmin(M), colmax(M))",
         "y: 1 4 3 6 1 2 3 4 5 6"},
        {PITCHED "; y: f64",
         "let M = matrix(A, 3, 4); y = concat(sum(M), min(M), argmax(M), len(M), len(M[0]))",
         "y: 21 1 5 2 3"},
        {PITCHED "; x: f64 7 8 9", "matrix(A, 3, 4) = x", "A: 7 8 9 -9 7 8 9"},
        {PITCHED "; w: f64 7 8", "matrix(A, 3, 4) = column(w)", "A: 7 7 7 -9 8 8 8"},
        {PITCHED "; B: f32 0 0 0 0 0 0 0 0 0 0", "matrix(B, 3, 5) = matrix(A, 3, 4)",
         "B: 1 2 3 0 0 4 5 6 0 0"},
        {PITCHED, "matrix(A[:6], 3) = matrix(A, 3, 4)", "A: 1 2 3 4 5 6 6"},
        {PITCHED "; y: f64", "y = matrix(A, 3, 4)[1]", "y: 4 5 6"},
        {PITCHED "; i: i32 1 1 0; y: f64", "y = rowsum(matrix(A, 3, 4)[i])", "y: 15 15 6"},
        {PITCHED "; i: i32 1 0", "matrix(A, 3, 4)[i] = matrix(A, 3, 4)", "A: 4 5 6 -9 1 2 3"},
        {PITCHED, "matrix(A, 3, 4)[1:] *= 2", "A: 1 2 3 -9 8 10 12"},
        {PITCHED, "let M = matrix(A, 3, 4); M[0] += M[1]; M[1] = M[0] * 2", "A: 5 7 9 -9 10 14 18"},
        {PITCHED, "let M = matrix(A, 3, 4); if (M > 2) M -= column(rowmin(M))",
         "A: 1 2 2 -9 0 1 2"},
        {"B: i32 0 0 0 0 0 0", "matrix(B, 3) = column(1 + iota(2)) * iota(3)", "B: 0 1 2 0 2 4"},
        {"y: i64", "y = colsum(matrix(iota(6) * 2, 2))", "y: 12 18"},
        {"A: f32; y: f32; z: f32 1",
         "y = concat(colsum(matrix(A, 2)), colmin(matrix(A, 1)));"
         "z = len(rowsum(matrix(A, 2)))",
         "y: 0 0 inf; z: 0"},
    };

    CHECK_ANSWERS(ctx, rows);
}

int main(void)
{
    static const tap_case cases[] = {
        {"slices and concat, overlapping or not", slices, TAP_EVERYWHERE},
        {"gathers, scatters and bits", gathers_and_scatters, TAP_EVERYWHERE},
        {"what is not selected cannot fail", what_is_not_selected_cannot_fail, TAP_EVERYWHERE},
        {"bad indices touch nothing, and are named", bad_indices_touch_nothing, TAP_EVERYWHERE},
        {"a bad index is reported once, and withholds results",
         a_bad_index_is_reported_once_and_withholds_results, TAP_EVERYWHERE},
        {"matrices leave their padding alone", matrices, TAP_EVERYWHERE},
    };

    return TAP_RUN(cases);
}
