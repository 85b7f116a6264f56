/* SPDX-License-Identifier: MIT */
/* Mistakes in formulas get a status, a position, a caret and a cause, and nothing is written. */
#include <string.h>

#include "answers.h"
#include "tap.h"

#define FORMULA GPUVEC_ERROR_FORMULA
#define LENGTH GPUVEC_ERROR_LENGTH
#define XY "x: f32 1 2 3 4 5 6; y: f32 0 0 0 0 0 0"

static void bad_syntax(gpuvec_context *ctx)
{
    static const mistake rows[] = {
        {XY, "y = x +", FORMULA, "1:8: "},
        {XY, "y = (x", FORMULA, "')'"},
        {XY, "y = x[1", FORMULA, "']'"},
        {XY, "y = x)", FORMULA, "1:6: "},
        {XY, "y = x[]", FORMULA, "1:7: "},
        {XY, "y = x[1:2:3:4]", FORMULA, "1:12: "},
        {XY, "y = x ? 1", FORMULA, "':'"},
        {XY, "y = x y = x", FORMULA, "1:7: "},
        {XY, "y = x = 1", FORMULA, "1:7: "},
        {XY, "x + y", FORMULA, "1:"},
        {XY, "y = x @ 2", FORMULA, "1:7: "},
        {XY, "y = x \xc3\x97 2", FORMULA, "1:7: "},
        {XY, "y = x /* open", FORMULA, "1:7: "},
        {XY, "y = x + 010", FORMULA, "1:9: "},
        {XY, "y = x + 0x", FORMULA, "1:9: "},
        {XY, "y = x + 0b2", FORMULA, "1:9: "},
        {XY, "y = x + 1e", FORMULA, "1:9: "},
        {XY, "y = x + 1e999", FORMULA, "write inf"},
        {XY, "y = x + 1e39f", FORMULA, "write inf"},
        {XY, "y = x + 2x", FORMULA, "1:9: "},
        {XY, "y = x + 1,5", FORMULA, "1:10: "},
        {XY, "y = x + 18446744073709551616", FORMULA, "1:9: "},
        {XY, "if x y = 1", FORMULA, "1:4: "},
        {XY, "if (x) y = 1; else y = 2", FORMULA, "1:"},
        {XY, "if (x) { y = 1", FORMULA, "1:15: "},
        {XY, "if (x) let t = 1; y = t", FORMULA, "1:8: "},
        {XY, "let 3 = x; y = 1", FORMULA, "1:5: "},
        {XY, "y = min(x,)", FORMULA, "1:11: "},
    };

    CHECK_MISTAKES(ctx, rows);
}

static void bad_names(gpuvec_context *ctx)
{
    static const mistake rows[] = {
        {XY, "y = x + zeta", FORMULA, "'zeta'"},
        {XY "; alpha: number f64 1", "y = alpha * x + alhpa", FORMULA, "did you mean 'alpha'?"},
        {XY, "let total = x; y = total + totl", FORMULA, "did you mean 'total'?"},
        {XY, "y = sqrtt(x)", FORMULA, "did you mean 'sqrt'?"},
        {XY, "y = rowsun(x)", FORMULA, "did you mean 'rowsum'?"},
        {XY, "y = sqrt + x", FORMULA, "sqrt"},
        {XY, "y = sqrt(x, x)", FORMULA, "sqrt"},
        {XY, "y = clamp(x, 1)", FORMULA, "clamp"},
        {XY, "y = max(x, x, x)", FORMULA, "max"},
        {XY, "y = x + concat()", FORMULA, "1:"},
        {XY, "let idle = x; y = x", FORMULA, "'idle'"},
        {XY, "let t = x; let t = y; y = t", FORMULA, "'t'"},
        {XY, "let x = y; y = x", FORMULA, "'x'"},
        {XY, "let t = x; t = y", FORMULA, "'t'"},
        {XY "; i: i32 1 0", "let M = matrix(y[i], 2); M = 1", FORMULA, "1:26: 'M' holds gathered"},
        {XY "; z: lazy x + 1", "let M = matrix(z, 2); M = 1", GPUVEC_ERROR_ARGUMENT, "'z' is lazy"},
        {XY, "y = t; let t = x", FORMULA, "'t'"},
        {XY "; k: number i32 1", "k = sum(x)", FORMULA, "'k'"},
        {XY "; r: result f64 1", "y = x * r", FORMULA, "'r'"},
        {XY "; z: lazy x + 1", "z = y", GPUVEC_ERROR_ARGUMENT, "'z'"},
        {XY "; z: lazy x + 1", "z[0] = 1", GPUVEC_ERROR_ARGUMENT, "'z'"},
        {XY, "abs(y) = x", FORMULA, "1:1: "},
        {XY, "concat(y, y) = 1", FORMULA, "1:1: "},
    };

    CHECK_MISTAKES(ctx, rows);
}

static void habits(gpuvec_context *ctx)
{
    static const mistake rows[] = {
        {XY, "y = float(x)", FORMULA, "'float'; a cast is written f32(x)"},
        {XY, "y = (f64)x", FORMULA, "'f64'; a cast is written f32(x)"},
        {XY, "double t = x; y = t", FORMULA, "let t = x"},
        {XY, "y = x * M_PI", FORMULA, "write pi"},
        {XY, "y = ++x", FORMULA, "there is no ++; write x += 1"},
        {XY, "--x", FORMULA, "there is no --; write x -= 1"},
        {XY, "y = x ** 2", FORMULA, "write pow(x, y)"},
        {XY, "y = x > 1 and x < 3", FORMULA, "write &&"},
        {XY, "if (x) y = 1; else y = 2", FORMULA, "write c ? a : b"},
        {XY, "while (x) { y = 1; }", FORMULA, "repeat (n) while (c)"},
        {XY, "y = x # twice", FORMULA, "a comment starts with //"},
        {XY, "y = x.sum()", FORMULA, "written sum(x)"},
        {XY, "y = size(x)", FORMULA, "write len(x)"},
        {XY, "y = x + x(1)", FORMULA, "square brackets"},
        {XY, "y = x \xe2\x88\x92 1", FORMULA, "ASCII"},
        {XY "; sizes: f32 1", "y = x * sizes + size", FORMULA, "did you mean 'sizes'?"},
    };

    CHECK_MISTAKES(ctx, rows);
}

static void bad_types(gpuvec_context *ctx)
{
    static const mistake rows[] = {
        {XY, "y = x & 1", FORMULA, "f32"},
        {XY, "y = ~x", FORMULA, "f32"},
        {XY, "y <<= 1", FORMULA, "f32"},
        {XY, "y = x[x]", FORMULA, "f32"},
        {XY, "y = x[0.5:]", FORMULA, "integer"},
        {XY, "y = iota(6.0) + x", FORMULA, "integer"},
        {XY, "y = bit(x, 0)", FORMULA, "f32"},
        {XY, "y = segsum(x, x)", FORMULA, "f32"},
        {"c: u8 1", "c = 300", FORMULA, "300"},
        {"c: i8 1", "c = -100 - 29", FORMULA, "-129"},
        {"u: u32 1", "u = u + -1", FORMULA, "u32"},
        {"u: u64 1; y: bool", "y = u > -1", FORMULA, "u64"},
        {"i: i32 1; k: number i64 2147483648", "i += k", FORMULA, "2147483648"},
        {"i: i64 1; k: number u64 9223372036854775808", "i += k", FORMULA, "9223372036854775808"},
        {"i: i64 1", "i = 18446744073709551615 + 1", FORMULA, "18446744073709551615"},
        {"r: result i8 1", "r = 128", FORMULA, "128"},
        {"y: i32 1 2; i: i32 0", "y[i] %= 2", FORMULA, "%="},
    };

    CHECK_MISTAKES(ctx, rows);
}

static void bad_shapes(gpuvec_context *ctx)
{
    static const mistake rows[] = {
        {XY, "x = 0; y = x[1:] + x", LENGTH, "length 5 meets a vector of length 6"},
        {XY, "y = x[2:]", LENGTH, "4"},
        {XY, "y[:1] = x", LENGTH, "6"},
        {XY, "y[0] = x", LENGTH, "6"},
        {XY, "if (x[1:] > 0) y = 1", LENGTH, "5"},
        {XY, "y[iota(3)] = x", LENGTH, "3"},
        {XY "; r: result f64 0", "r = x", LENGTH, "6"},
        {XY "; e: f32", "e += x", LENGTH, "6"},
        {XY "; e: f32", "if (x > 0) e = x", LENGTH, "6"},
        {XY "; e: f32", "e = x; y = e[1:]", LENGTH, "5"},
        {XY, "y = x[:7]", LENGTH, "7"},
        {XY, "y = x[-7:]", LENGTH, "-7"},
        {XY, "y = x[3:2]", LENGTH, "3"},
        {XY, "y = x[::0]", LENGTH, "step"},
        {XY, "y = x[::0 - 1]", LENGTH, "step"},
        {XY, "y = x[:count(x)]", FORMULA, "host"},
        {XY, "y = iota(count(x))", FORMULA, "host"},
        {XY, "y = x + iota(-2)", LENGTH, "-2"},
        {XY, "x = 0; y = x[6]", GPUVEC_ERROR_INDEX, "index 6 is out of range for length 6"},
        {XY, "x = 0; y[-7] = 1", GPUVEC_ERROR_INDEX, "index -7"},
        {XY, "y = matrix(x, 3)[2][0]", GPUVEC_ERROR_INDEX, "index 2"},
        {XY, "y = sum(matrix(x, 4))", LENGTH, "4"},
        {XY, "y = sum(matrix(x, 0))", LENGTH, "0"},
        {XY, "y = sum(matrix(x, 3, 2))", LENGTH, "2"},
        {XY, "matrix(y, 3) = matrix(x, 2)", LENGTH, "2"},
        {XY, "matrix(y[:3], 3) = matrix(x, 3)", LENGTH, "1"},
        {XY, "matrix(y, 3) = x", LENGTH, "6"},
        {XY, "matrix(y, 3) = column(x)", LENGTH, "6"},
        {XY, "y[1:] = matrix(x, 6)", LENGTH, "matrix"},
        {XY, "y = concat(matrix(x, 3))", FORMULA, "matrix"},
        {XY, "y = segsum(x, matrix(iota(2), 1))", FORMULA, "matrix"},
        {XY, "y = rowsum(x)", FORMULA, "matrix"},
        {XY, "y = segsum(x, iota(0))", LENGTH, "offset"},
        {XY "; z: lazy matrix(x, 3)", "y = z", FORMULA, "matrix"},
    };

    CHECK_MISTAKES(ctx, rows);
}

static bool ends_with(const char *text, const char *ending)
{
    const size_t length = strlen(text);

    return length >= strlen(ending) && strcmp(text + length - strlen(ending), ending) == 0;
}

static void a_message_shows_the_line_and_a_caret(gpuvec_context *ctx)
{
    gpuvec_vector *x = tap_vector(ctx, GPUVEC_F32, 3, NULL);
    const double alpha = 2;

    CHECK_FAILS(ctx, GPUVEC_EVAL(ctx, "x = 1;\nx += alpah * x;\nx = 2", x, alpha), FORMULA,
                "did you mean 'alpha'?");
    CHECK(strncmp(gpuvec_context_error(ctx), "2:6: ", 5) == 0);
    CHECK(ends_with(gpuvec_context_error(ctx), "\nx += alpah * x;\n     ^"));

    CHECK_FAILS(ctx, GPUVEC_EVAL(ctx, "x = unrelated * alpha", x, alpha), FORMULA, "'unrelated'");
    CHECK(!strstr(gpuvec_context_error(ctx), "did you mean"));
}

static void the_caret_survives_a_very_long_line(gpuvec_context *ctx)
{
    gpuvec_vector *x = tap_vector(ctx, GPUVEC_F32, 3, NULL);
    char text[20000];

    snprintf(text, sizeof text, "x = x + %*s@ %*s", 9000, "", 9000, "1");
    CHECK_FAILS(ctx, GPUVEC_EVAL(ctx, text, x), FORMULA, "1:9009: ");

    const char *message = gpuvec_context_error(ctx);
    const char *line = strchr(message, '\n');
    const char *caret_line = strrchr(message, '\n');

    if (CHECK(line && line != caret_line && ends_with(message, "^")))
        CHECK_INT(line[strlen(caret_line) - 1], '@');
}

static void a_number_that_stops_fitting_is_caught(gpuvec_context *ctx)
{
    gpuvec_vector *c = tap_vector(ctx, GPUVEC_U8, 1, NULL);

    for (int k = 254; k <= 256; k++)
        CHECK_FAILS(ctx, GPUVEC_EVAL(ctx, "c = k", c, k), k < 256 ? GPUVEC_OK : FORMULA,
                    k < 256 ? "" : "256");
    CHECK_VALUES(c, uint8_t, 255);
}

int main(void)
{
    static const tap_case cases[] = {
        {"bad syntax", bad_syntax, TAP_CPU},
        {"unknown, unused and misused names", bad_names, TAP_CPU},
        {"habits of other languages are told what to write", habits, TAP_CPU},
        {"bad types, and integers that do not fit", bad_types, TAP_CPU},
        {"bad lengths and shapes write nothing", bad_shapes, TAP_EVERYWHERE},
        {"a message shows the line and a caret", a_message_shows_the_line_and_a_caret, TAP_CPU},
        {"the caret survives a very long line", the_caret_survives_a_very_long_line, TAP_CPU},
        {"a cached plan still checks that numbers fit", a_number_that_stops_fitting_is_caught,
         TAP_EVERYWHERE},
    };

    return TAP_RUN(cases);
}
