/* SPDX-License-Identifier: MIT */
/* mod, bits, popcount and clz, and the assignments min= and max=. */
#include "algorithms/modelled.h"

#define FORMULA GPUVEC_ERROR_FORMULA

static void mod_has_the_divisors_sign(gpuvec_context *ctx)
{
    static const answer rows[] = {
        {"a: i32 7 -7 7 -7 6 -6 5; b: i32 3 3 -3 -3 -3 3 0; y: i32", "y = mod(a, b)",
         "y: 1 2 -2 -1 0 0 0"},
        {"a: i32 -2147483648 -2147483648 -1 2147483647; y: i32;"
         "b: i32 -1 2147483647 -2147483648 -2147483648",
         "y = mod(a, b)", "y: 0 2147483646 -1 -1"},
        {"a: i64 -9223372036854775808 -1; b: i64 -1 9223372036854775807; y: i64", "y = mod(a, b)",
         "y: 0 9223372036854775806"},
        {"a: u64 18446744073709551615 5; b: u64 10 18446744073709551615; y: u64", "y = mod(a, b)",
         "y: 5 5"},
        {"a: i32 -1; b: u32 10; y: i64", "y = mod(a, b)", "y: 5"},
        {"a: i8 -1 -128; y: i32", "y = mod(a, 300)", "y: 299 172"},
        {"a: i32 -9 -8 9; k: number i32 8; y: i32", "y = concat(mod(a, k), mod(a, -k), mod(a, 0))",
         "y: 7 0 1 -1 0 -7 0 0 0"},
        {"a: i32 -1; b: i32 2147483647 1; y: i32", "y = mod(a, sum(b))", "y: 2147483647"},
        {"a: f64 5.5 -5.5 5.5 -5.5 -4 4 -0 0; b: f64 2 2 -2 -2 2 -2 1 -1; y: f64", "y = mod(a, b)",
         "y: 1.5 0.5 -0.5 -1.5 0 -0 0 -0"},
        {"a: f32 1 inf nan 1 -1 1 -1e-30; b: f32 0 1 1 inf inf nan 1; y: f32", "y = mod(a, b)",
         "y: nan nan nan 1 inf nan 1"},
        {"a: i32 -1; y: f64", "y = mod(a, 2.5)", "y: 1.5"},
        {"x: i32 1 2 3; y: i32", "y = x[mod(-2, 3):]", "y: 2 3"},
    };

    CHECK_ANSWERS(ctx, rows);
}

static void bits_and_their_counts(gpuvec_context *ctx)
{
    static const answer rows[] = {
        {"x: f32 1 -0 inf 0x1p-149; y: i64", "y = bits(x)",
         "y: 0x3f800000 0x80000000 0x7f800000 1"},
        {"x: f64 -2 0x1p-1074; y: u64", "y = bits(x)", "y: 0xc000000000000000 1"},
        {"x: f32 1; y: u64", "y = concat(bits(1.0), bits(sum(x)), bits(0.5f))",
         "y: 0x3ff0000000000000 0x3ff0000000000000 0x3fe0000000000000"},
        {"x: f32 -0; y: i64", "y = bits(x) + bits(x)", "y: 0"},
        {"x: i8 -1 0 1 -128; y: i32", "y = concat(popcount(x), clz(x))", "y: 8 0 1 1 0 8 7 0"},
        {"x: u16 65535 0 256; y: i32", "y = concat(popcount(x), clz(x))", "y: 16 0 1 0 16 7"},
        {"x: i32 -2 0 65536; y: i32", "y = concat(popcount(x), clz(x))", "y: 31 0 1 0 32 15"},
        {"x: bool 0 1 255; y: i32", "y = concat(popcount(x), clz(x))", "y: 0 1 1 8 7 7"},
        {"x: i64 -1 0 4294967296; y: i32", "y = concat(popcount(x), clz(x))", "y: 64 0 1 0 64 31"},
        {"x: i8 -1; k: number i8 -1; y: i32",
         "y = concat(popcount(k), clz(1), popcount(sum(x)), popcount(+x), clz(true))",
         "y: 64 63 64 32 7"},
        {"x: u64 3; y: i64; z: i64 0", "y = popcount(x) << 31; z = popcount(3) << 31",
         "y: 0; z: 4294967296"},
        {"x: i32 1 2 3; y: i32", "y = x[:popcount(5)]", "y: 1 2"},
    };

    CHECK_ANSWERS(ctx, rows);
}

static void every_type(gpuvec_context *ctx)
{
    gpuvec_type type = FIRST_TYPE;
    uint64_t seed = 1;

    do {
        const char *text = type_is_float(type)
                               ? "y = mod(a, b); p = bits(fmax(a, -inf))"
                               : "y = mod(a, b >> (a & 63)); p = popcount(a) + 100 * clz(a) +"
                                 "10000 * clz(b >> (a & 63))";
        scenario *scene = modelled(text, "a: i8; b: i8; y: %s; p: u64", gpuvec_type_name(type));

        modelled_fill(scene, "a", items_to_order(type, 3001, KEYS_ANY, &seed));
        modelled_fill(scene, "b", items_to_order(type, 3001, KEYS_ANY, &seed));
        CHECK_MODELLED(ctx, scene);
    } while (next_type(&type));
}

static void extremes_are_assigned(gpuvec_context *ctx)
{
    static const answer rows[] = {
        {"x: i32 1 5 3; y: i32 2 2 2; z: i32 2 2 2", "y min= x; z max= x", "y: 1 2 2; z: 2 5 3"},
        {"x: f32 nan 1 -0 0; y: f32 1 nan 0 -0", "y min= x", "y: nan nan -0 -0"},
        {"x: f32 nan 1 -0 0; y: f32 1 nan 0 -0", "y max= x", "y: nan nan 0 0"},
        {"x: i32 -1 300; y: u8 7 7", "y min= x", "y: 255 7"},
        {"y: i32 1 5 9", "if (y > 1) y max= 3 + 4", "y: 1 7 9"},
        {"y: i32 3 1 2", "y[1:] max= y[:-1]", "y: 3 3 2"},
        {"x: i32 4 9; r: result i32 5", "repeat (2) { r max= sum(x) - r }", "r: 8"},
        {"x: i32 4 9; y: i32", "var top = 5; top max= x; y = top", "y: 5 9"},
        {"i: u8 0 2 0 2 0; x: f64 3 nan 1 2 5; y: f64 4 4 4", "y[i] min= x", "y: 1 4 nan"},
        {"i: u8 1 1 0; x: u64 18446744073709551615 2 1; y: u64 3 3", "y[i] max= x",
         "y: 3 18446744073709551615"},
        {"i: u8 0 0 1; x: i8 -3 -9 7; y: i8 0 0", "y[i] min= x", "y: -9 0"},
        {"i: u8 0 0 1 1; x: f32 0 -0 -0 0; y: f32 1 1", "y[i] min= x", "y: -0 -0"},
        {"i: u8 0 0 1; x: bool 1 0 0; y: bool 0 0", "y[i] max= x", "y: 1 0"},
        {"min: i32 0 0", "min = 3", "min: 3 3"},
        {"max: i32 0 0", "max= 3", "max: 3 3"},
        {"min: i32 1 9; max: i32 5 5", "min min= max; if (min > 1) max= min + 1",
         "min: 1 5; max: 5 6"},
        {"y: i32 0", "var min= 3; let max= 4; y = min + max", "y: 7"},
    };

    CHECK_ANSWERS(ctx, rows);
}

static void mistakes(gpuvec_context *ctx)
{
    static const mistake rows[] = {
        {"x: i32 1; y: u32", "y = bits(x)", FORMULA, "i32"},
        {"x: bool 1; y: u32", "y = bits(x)", FORMULA, "bool"},
        {"y: u64 0", "y = bits(1)", FORMULA, "bits"},
        {"x: f32 1; y: i32", "y = popcount(x)", FORMULA, "f32"},
        {"y: i32 0", "y = clz(1.0)", FORMULA, "f64"},
        {"x: i32 1; y: i32", "y = mod(x)", FORMULA, "mod"},
        {"x: i32 1; y: i32", "y = clz(x, x)", FORMULA, "clz"},
        {"x: u32 1; y: u32", "y = mod(x, -1)", FORMULA, "u32"},
        {"y: u32 1", "y max= -1", FORMULA, "u32"},
        {"y: i32 1", "y min 3", FORMULA, "1:3: "},
        {"y: i32 1", "y min== 3", FORMULA, "1:"},
        {"y: i32 1", "y abs= 3", FORMULA, "1:3: "},
        {"x: i32 1 2; y: i32", "y min= x", GPUVEC_ERROR_LENGTH, "2"},
    };

    CHECK_MISTAKES(ctx, rows);
}

int main(void)
{
    static const tap_case cases[] = {
        {"mod has the sign of its divisor", mod_has_the_divisors_sign, TAP_EVERYWHERE},
        {"bits, popcount and clz keep to their operand's width", bits_and_their_counts,
         TAP_EVERYWHERE},
        {"they agree with the naive evaluator on any bits of every type", every_type,
         TAP_EVERYWHERE},
        {"min= and max= store and scatter, and reserve no word", extremes_are_assigned,
         TAP_EVERYWHERE},
        {"mistakes are named, and write nothing", mistakes, TAP_CPU},
    };

    return TAP_RUN(cases);
}
