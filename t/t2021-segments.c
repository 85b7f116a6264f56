/* SPDX-License-Identifier: MIT */
/* Known answers of segment, segmin and segmax, and of all three folds on the rows of a matrix. */
#include "answers.h"
#include "tap.h"

#define FORMULA GPUVEC_ERROR_FORMULA
#define LENGTH GPUVEC_ERROR_LENGTH
#define EXTREMES "l = segmin(x, o); h = segmax(x, o)"

static void extremes(gpuvec_context *ctx)
{
    static const answer rows[] = {
        {"x: f32 1 nan 2 0 -0; o: i32 0 3 3 5; l: f64; h: f64", EXTREMES,
         "l: nan inf -0; h: nan -inf 0"},
        {"x: i8 3 -1 7; o: u8 0 0 2 3; l: i64; h: i64", EXTREMES, "l: 127 -1 7; h: -128 3 7"},
        {"x: u16 3 9; o: i64 0 2 2; l: i64; h: i64", EXTREMES, "l: 3 65535; h: 9 0"},
        {"x: bool 0 255; o: i32 0 2 2; l: i64; h: i64", EXTREMES, "l: 0 1; h: 1 0"},
        {"x: u64 1 9223372036854775808; o: i32 0 2 2; l: u64; h: f64", EXTREMES,
         "l: 1 18446744073709551615; h: 0x1p63 0"},
        {"x: i32 -9 1 2 9; o: i32 1 3; l: i32; h: i32", EXTREMES, "l: 1; h: 2"},
        {"x: i32; o: i32 0 0; l: i64; h: i64", EXTREMES, "l: 2147483647; h: -2147483648"},
        {"x: i32 1; o: i32 1; l: i64; h: i64", EXTREMES, ""},
        {"x: i32 1 5 2 4; o: i32 0 2 4", "x -= segmax(x, o)[segment(o, len(x))]", "x: -4 0 -2 0"},
    };

    CHECK_ANSWERS(ctx, rows);
}

static void rows_of_a_matrix(gpuvec_context *ctx)
{
#define XO "x: i32 1 8 3 4 5 6; o: i32 0 2 2 3; y: i64"
    static const answer rows[] = {
        {XO, "y = segsum(matrix(x, 2), o)", "y: 4 12 0 0 5 6"},
        {XO, "y = segmin(matrix(x, 2), o)", "y: 1 4 2147483647 2147483647 5 6"},
        {XO, "y = segmax(matrix(x, 2), o)[::2, 1]", "y: 8 6"},
        {XO, "y = segsum(matrix(x, 1, 2), o)[:, 0]", "y: 4 0 5"},
        {XO, "y = segsum(transpose(matrix(x, 3)), o)", "y: 9 9 0 0 3 6"},
        {XO, "y = segsum(column(x[:3]) * x[4:], o)", "y: 45 54 0 0 15 18"},
        {XO, "y = segsum(matrix(x, 2)[o[1:] - 1], o)", "y: 6 8 0 0 5 6"},
        {XO, "y = segsum(array(x[:0], 3, 0), o)", ""},
        {XO, "x = segsum(matrix(x, 2), o)", "x: 4 12 0 0 5 6"},
    };

    CHECK_ANSWERS(ctx, rows);
}

static void segment_numbers(gpuvec_context *ctx)
{
    static const answer rows[] = {
        {"o: i32 1 1 3 3 3 4 4; y: i64", "y = segment(o, 6)", "y: -1 1 1 4 -1 -1"},
        {"o: u8 0 2 3; n: number i32 3; y: i64", "y = segment(o, n) << 40", "y: 0 0 1099511627776"},
        {"o: i32 2; y: i64", "y = segment(o, 3)", "y: -1 -1 -1"},
        {"o: i32 0 0; y: i64", "y = segment(o, 0)", ""},
        {"o: i32 0 9 1 9 4; y: i64", "y = segment(o[::2], 4)[::-1]", "y: 1 1 1 0"},
        {"o: i32 0 1 3", "o = segment(o, 3)", "o: 0 1 1"},
        {"y: i64", "y = segment(2 * iota(3), 5)", "y: 0 0 1 1 -1"},
    };

    CHECK_ANSWERS(ctx, rows);
}

static void mistakes(gpuvec_context *ctx)
{
    static const mistake rows[] = {
        {XO, "y = segmin(array(x, 3, 1, 2), o)", FORMULA, "1:"},
        {XO, "y = segmax(x, matrix(o, 2))", FORMULA, "matrix"},
        {XO, "y = segmin(x, o * 1.0)", FORMULA, "integer"},
        {XO, "y = segmax(x, o[:0])", LENGTH, "offset"},
        {XO, "y = segmin(x)", FORMULA, "segmin"},
        {XO, "y = segment(o[:0], 3)", LENGTH, "offset"},
        {XO, "y = segment(o > 0, 3)", FORMULA, "integer"},
        {XO, "y = segment(matrix(o, 2), 3)", FORMULA, "matrix"},
        {XO, "y = segment(o, o[-1])", FORMULA, "host"},
        {XO, "y = segment(o, 3.0)", FORMULA, "integer"},
        {XO, "y = segment(o, -1)", LENGTH, "-1"},
        {XO, "y = segment(o)", FORMULA, "segment"},
    };

    CHECK_MISTAKES(ctx, rows);
}

int main(void)
{
    static const tap_case cases[] = {
        {"segmin and segmax give an empty segment the identity of its type", extremes,
         TAP_EVERYWHERE},
        {"the rows of a matrix are folded", rows_of_a_matrix, TAP_EVERYWHERE},
        {"segment numbers the items, and gives -1 outside", segment_numbers, TAP_EVERYWHERE},
        {"mistakes are named, and write nothing", mistakes, TAP_CPU},
    };

    return TAP_RUN(cases);
}
