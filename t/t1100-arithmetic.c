/* SPDX-License-Identifier: MIT */
/* Operators, functions, literals and types, against answers worked out from their definitions. */
#include "answers.h"
#include "naive/scalar.h"
#include "tap.h"

#define I32_MIN "-2147483648"
#define I64_MIN "-9223372036854775808"
#define I64_MAX "9223372036854775807"
#define U64_MAX "18446744073709551615"

static void integers_are_defined_everywhere(gpuvec_context *ctx)
{
    static const answer rows[] = {
        {"a: i32 7 -7 7 " I32_MIN "; b: i32 2 2 0 -1; y: i64", "y = a / b", "y: 3 -3 0 " I32_MIN},
        {"a: i32 7 -7 7 " I32_MIN "; b: i32 -2 2 0 -1; y: i64", "y = a % b", "y: 1 -1 0 0"},
        {"a: i64 " I64_MIN " 5; b: i64 -1 0", "a /= b", "a: " I64_MIN " 0"},
        {"a: i64 " I64_MIN " 5; b: i64 -1 0", "a %= b", "a: 0 0"},
        {"a: u32 4294967295 9; b: u32 2 0; y: i64", "y = a / b", "y: 2147483647 0"},
        {"a: u64 " U64_MAX " 9; b: u64 10 0", "a %= b", "a: 5 0"},
        {"a: i32 2147483647; y: i64", "y = a + 1", "y: " I32_MIN},
        {"a: i32 65536 46341; y: i64", "y = a * a", "y: 0 -2147479015"},
        {"a: i32 " I32_MIN " -3; y: i64", "y = concat(-a, abs(a))",
         "y: " I32_MIN " 3 " I32_MIN " 3"},
        {"a: u32 0 1; y: i64", "y = concat(a - 1, -a, ~a)",
         "y: 4294967295 0 0 4294967295 4294967295 4294967294"},
        {"a: i8 127 -128; y: i64", "y = concat(a + a, abs(a))", "y: 254 -256 127 128"},
        {"a: u16 65535; y: i64", "y = a * a", "y: -131071"},
        {"a: u8 200", "a += 100", "a: 44"},
        {"a: i32 1; b: i32 0 31 32 -1; y: i64", "y = a << b", "y: 1 " I32_MIN " 0 0"},
        {"a: i32 -8; b: i64 1 32 -1 4294967296; y: i64", "y = a >> b", "y: -4 -1 -1 -1"},
        {"a: u32 4294967295; b: u8 31 32; y: i64", "y = a >> b", "y: 1 0"},
        {"b: i64 40 63 64; y: u64", "y = 1 << b", "y: 1099511627776 9223372036854775808 0"},
        {"b: i32 31 40; y: i64", "y = 1 << b", "y: " I32_MIN " 0"},
        {"a: i32 -1; b: u32 1; c: i64 1; y: bool", "y = concat(a < b, a < c)", "y: 0 1"},
    };

    CHECK_ANSWERS(ctx, rows);
}

static void conversions_saturate_or_wrap(gpuvec_context *ctx)
{
    static const answer rows[] = {
        {"a: f32 nan inf -inf 3e9 -2.9 2147483520; y: i32", "y = a",
         "y: 0 2147483647 " I32_MIN " 2147483647 -2 2147483520"},
        {"a: f64 nan 1e19 -1e19 0x1p63; y: i64", "y = a", "y: 0 " I64_MAX " " I64_MIN " " I64_MAX},
        {"a: f64 -1 -0.5 0x1p63 0x1p64; y: u64", "y = a", "y: 0 0 9223372036854775808 " U64_MAX},
        {"a: f32 -1 4294967040 5e9; y: u32", "y = a", "y: 0 4294967040 4294967295"},
        {"a: f32 300 -300 127.9; y: i64", "y = concat(i8(a), u8(a))", "y: 127 -128 127 255 0 127"},
        {"a: f64 1e6 -1e6; y: i64", "y = concat(i16(a), u16(a))", "y: 32767 -32768 65535 0"},
        {"a: i32 300 -1; y: i64", "y = concat(i8(a), u8(a), u16(a))", "y: 44 -1 44 255 300 65535"},
        {"a: f64 0 -0 nan 0.25; y: bool", "y = a", "y: 0 0 1 1"},
        {"a: i64 256 4294967296 0; y: bool", "y = a", "y: 1 1 0"},
        {"a: bool 0 1 2 255; y: i32", "y = a + a", "y: 0 2 2 2"},
        {"a: u64 " U64_MAX "; y: f64", "y = concat(f32(a), f64(a))", "y: 0x1p64 0x1p64"},
        /* Through f64 it would round twice, and give 2^60. */
        {"a: i64 0x1000001000000001; y: f32", "y = a", "y: 0x1.000002p60"},
        {"y: i64", "y = concat(u8(300), i8(-129), u32(-1))", "y: 44 127 4294967295"},
        {"y: bool 0", "y = 300", "y: 1"},
    };

    CHECK_ANSWERS(ctx, rows);
}

static void floats_round_once_per_operation(gpuvec_context *ctx)
{
    static const answer rows[] = {
        {"a: f32 0x1.001p0; b: f32 -0x1.002p0; y: f64", "y = concat(a * a + b, fma(a, a, b))",
         "y: 0 0x1p-24"},
        {"a: f64 0x1.0000002p0; b: f64 -0x1.0000004p0; y: f64",
         "y = concat(a * a + b, fma(a, a, b))", "y: 0 0x1p-54"},
        {"a: f32 0x1p-149 0x1p-126; y: f32", "y = concat(a + a, a / 2)",
         "y: 0x1p-148 0x1p-125 0 0x1p-127"},
        {"a: f32 -0 0; y: f32", "y = concat(a + 0, a * 1, -a, 0 - a, 1 / a)",
         "y: 0 0 -0 0 0 -0 0 0 -inf inf"},
        {"a: f64 inf nan; y: f64", "y = concat(a - a, a * 0, a == a)", "y: nan nan nan nan 1 0"},
        {"a: f64 nan; y: bool", "y = concat(a < 1, a >= 1, !(a < 1), a != a, !a, a && 1)",
         "y: 0 0 1 1 0 1"},
        {"a: f32 5.5 -5.5 1 inf; b: f32 2 2 0 2; y: f32", "y = a % b", "y: 1.5 -1.5 nan nan"},
        {"a: f64 -2.5 -0.5 0.5 1.5 0.49999999999999994; y: f64", "y = concat(round(a), rint(a))",
         "y: -3 -1 1 2 0 -2 -0 0 2 0"},
        {"a: f32 -1.5 -0.5; y: f32", "y = concat(floor(a), ceil(a), trunc(a), nearbyint(a))",
         "y: -2 -1 -1 -0 -1 -0 -2 -0"},
        {"a: f32 4 0 -0 -1; y: f32", "y = concat(sqrt(a), rsqrt(a))",
         "y: 2 0 -0 nan 0.5 inf -inf nan"},
        {"a: f32 nan 1 0 -0; b: f32 1 nan -0 0; y: f32", "y = concat(min(a, b), max(a, b))",
         "y: nan nan -0 -0 nan nan 0 0"},
        {"a: f32 nan 1 nan; b: f32 2 nan nan; y: f32", "y = concat(fmin(a, b), fmax(a, b))",
         "y: 2 1 nan 2 1 nan"},
        {"a: f64 -5 0.5 5 nan; y: f64", "y = concat(clamp(a, 0, 1), clamp(a, 1, 0))",
         "y: 0 0.5 1 nan 0 0 0 nan"},
        {"a: f64 3 1 nan; y: f64", "y = concat(fdim(a, 2), copysign(a, -0.0))",
         "y: 1 0 nan -3 -1 nan"},
        {"a: f32 nan -inf -0; y: bool",
         "y = concat(isnan(a), isinf(a), isfinite(a), signbit(a[1:]))", "y: 1 0 0 0 1 0 0 0 1 1 1"},
    };

    CHECK_ANSWERS(ctx, rows);
}

static void syntax_is_that_of_c(gpuvec_context *ctx)
{
    static const answer rows[] = {
        {"a: i32 2; y: i32", "y = concat(1 + a * 3, 9 - a - 3, 24 / a / 3, 1 << a + 1, -a * -a)",
         "y: 7 4 4 8 4"},
        {"a: i32 2; y: i32", "y = concat(a & 3 == 3, a | 1 ^ 3, 6 ^ a & 3, 3 > a > 1, !a + 1)",
         "y: 0 2 4 0 1"},
        {"a: i32 2; y: i32", "y = concat(a || a && 0, a ? 5 : 0 ? 6 : 7, a < 3 == 1, ~a & 7)",
         "y: 1 5 1 5"},
        {"a: i32 5 6 7; y: i32", "y = a[0 ? 0 : 1 : 1 ? 3 : 2]", "y: 6 7"},
        {"y: i64", "y = concat(0, 0x1f, 0XFF, 0b101, 7u, 8UL, 9ll, true, false)",
         "y: 0 31 255 5 7 8 9 1 0"},
        {"y: f64", "y = concat(1., .5, 1e2, 2.5E-1, 0x1.8p1, 0.1f, 0.1, 1.5L, inf, nan, pi)",
         "y: 1 0.5 100 0.25 3 0x1.99999ap-4 0.1 1.5 inf nan 3.141592653589793"},
        {"y: i64 0", "y = " I64_MIN, "y: " I64_MIN},
        {"y: u64 0", "y = " U64_MAX, "y: " U64_MAX},
        {"y: i32 0", "/* ; */ y // = 5\n\t= /**/ 3 // last", "y: 3"},
        {"", " /* nothing */ ;", ""},
        {"y: i32 0", ";; y = 1;\r\n; y += 1;", "y: 2"},
        {"sum: i32 1 2; count: result i32 0; pi: number i32 3",
         "count = sum(sum) * count(sum) + pi", "count: 9"},
    };

    CHECK_ANSWERS(ctx, rows);
}

static void weak_numbers_take_the_vectors_type(gpuvec_context *ctx)
{
    static const answer rows[] = {
        {"x: f32 3; s: number f64 0.1; y: f64", "y = x * (2.0 * s)", "y: 0x1.333334p-1"},
        {"x: f32 16777216; y: f64", "y = concat(x + 1, f64(x) + 1, x + f64(1))",
         "y: 16777216 16777217 16777217"},
        {"x: i32 16777217; y: f64", "y = x * 1.0f", "y: 16777217"},
        {"x: f32 1; w: f64 0x1p-30; y: f64", "y = concat(x + sum(w), x + w[0])",
         "y: 1 0x1.00000004p0"},
        {"k: number i32 2147483647; y: i64 0", "y = k + k", "y: 4294967294"},
        {"k: number u32 1; y: i64 0", "y = k - 2", "y: -1"},
        {"k: number f32 0.1; y: f64 0", "y = k * 3", "y: 0.30000000447034836"},
        {"x: f32 1; y: f64", "let t = 0x1p-30; y = x + t", "y: 1"},
        {"x: i32 1; w: i64 4294967298; y: i64", "y = x + sum(w)", "y: 3"},
        {"x: u64 1; k: number u64 " U64_MAX, "x += k", "x: 0"},
        {"x: u8 0 255; y: bool", "y = concat(x > -1, x < 256)", "y: 1 1 1 1"},
    };

    CHECK_ANSWERS(ctx, rows);
}

/* The host knows only scalars, so what must fit does not depend on a length. */
static void vectors_of_numbers_wrap(gpuvec_context *ctx)
{
    static const answer rows[] = {
        {"y: u8", "y = concat(300, 301)", "y: 44 45"},
        {"y: u8", "y = concat(300)", "y: 44"},
        {"y: u8", "y = concat(concat(1)[:0], 300)", "y: 44"},
        {"y: u64 0", "y = ~concat(0)", "y: " U64_MAX},
        {"y: u8 0", "matrix(y, 1) = column(300)", "y: 44"},
        {"y: u8 0; k: number i32 300", "matrix(y, 1) = matrix(k, 1)", "y: 44"},
    };

    CHECK_ANSWERS(ctx, rows);
}

static void expressions_have_these_types(gpuvec_context *ctx)
{
    static const struct {
        const char *text;
        gpuvec_type type;
    } rows[] = {
        {"b + b", GPUVEC_I32},
        {"c * h", GPUVEC_I32},
        {"i + u", GPUVEC_U32},
        {"u + l", GPUVEC_I64},
        {"l + q", GPUVEC_U64},
        {"q + f", GPUVEC_F32},
        {"f + d", GPUVEC_F64},
        {"c + 1", GPUVEC_I32},
        {"u + 1", GPUVEC_U32},
        {"2.0 * i", GPUVEC_F64},
        {"2.0 * f", GPUVEC_F32},
        {"1 + 2", GPUVEC_I64},
        {"1 + 2.0f", GPUVEC_F64},
        {"f < d", GPUVEC_BOOL},
        {"!f", GPUVEC_BOOL},
        {"-c", GPUVEC_I32},
        {"c << l", GPUVEC_I32},
        {"1 << u", GPUVEC_U32},
        {"b ? c : c", GPUVEC_I8},
        {"b ? c : h", GPUVEC_I32},
        {"b ? 1 : 2", GPUVEC_I64},
        {"min(h, h)", GPUVEC_U16},
        {"clamp(c, c, c)", GPUVEC_I8},
        {"concat(b, b)", GPUVEC_BOOL},
        {"concat(f, 1.5)", GPUVEC_F32},
        {"abs(i)", GPUVEC_I32},
        {"sqrt(i)", GPUVEC_F64},
        {"floor(c)", GPUVEC_F64},
        {"exp(f)", GPUVEC_F32},
        {"pow(f, 2)", GPUVEC_F32},
        {"pow(i, 2)", GPUVEC_F64},
        {"isnan(i)", GPUVEC_BOOL},
        {"bit(u, i)", GPUVEC_BOOL},
        {"iota(3)", GPUVEC_I64},
        {"len(f)", GPUVEC_I64},
        {"sum(f)", GPUVEC_F64},
        {"sum(f) * f", GPUVEC_F32},
        {"sum(u)", GPUVEC_I64},
        {"max(q)", GPUVEC_U64},
        {"sum(q) + 1", GPUVEC_U64},
        {"norm(i)", GPUVEC_F64},
        {"infnorm(l)", GPUVEC_U64},
        {"any(f)", GPUVEC_BOOL},
        {"count(f)", GPUVEC_I64},
        {"argmin(f)", GPUVEC_I64},
        {"rowsum(matrix(f, 1))", GPUVEC_F64},
        {"segsum(f, iota(2)) * f", GPUVEC_F32},
    };
    static const char operands[] = "b: bool 0; c: i8 0; h: u16 0; i: i32 0; u: u32 0; l: i64 0;"
                                   "q: u64 0; f: f32 0; d: f64 0";

    for (size_t i = 0; i < sizeof rows / sizeof rows[0]; i++) {
        scenario *scene = scenario_declare(operands, rows[i].text);
        scenario_binding bound;
        gpuvec_vector *lazy = NULL;

        if (CHECK_OK(ctx, scenario_bind(scene, ctx, &bound)) &&
            CHECK_OK(ctx, gpuvec_lazy(ctx, scene->text, bound.args, bound.count, &lazy)) &&
            gpuvec_vector_type(lazy) != rows[i].type)
            tap_fail(__FILE__, __LINE__, "%s is %s, not %s", rows[i].text,
                     scalar_type_name(gpuvec_vector_type(lazy)), scalar_type_name(rows[i].type));
        gpuvec_vector_free(lazy);
        scenario_unbind(&bound);
        scenario_free(scene);
    }
}

int main(void)
{
    static const tap_case cases[] = {
        {"integer arithmetic is defined everywhere", integers_are_defined_everywhere,
         TAP_EVERYWHERE},
        {"conversions saturate or wrap", conversions_saturate_or_wrap, TAP_EVERYWHERE},
        {"floats round once per operation", floats_round_once_per_operation, TAP_EVERYWHERE},
        {"precedence, literals and comments are C's", syntax_is_that_of_c, TAP_EVERYWHERE},
        {"weak numbers take the vector's type", weak_numbers_take_the_vectors_type, TAP_EVERYWHERE},
        {"vectors made of numbers wrap, however short", vectors_of_numbers_wrap, TAP_EVERYWHERE},
        {"expressions have the documented types", expressions_have_these_types, TAP_CPU},
    };

    return TAP_RUN(cases);
}
