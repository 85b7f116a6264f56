/* SPDX-License-Identifier: MIT */
/* Complex numbers in formulas. t1910 holds their functions and arrays against NumPy's. */
#include <complex.h>
#include <string.h>

#include "sparse/maps.h"
#include "typed.h"

enum {
    ROWS = 70,
    WIDTH = 37,
    LENGTH = ROWS * WIDTH
};

static double complex x_at(size_t i)
{
    return COMPLEX((int)(i % 7) - 3, i % 5);
}

static double complex y_at(size_t i)
{
    return COMPLEX(i % 3, 1 - (int)(i % 11));
}

#define X_TEXT "complex(iota(2590) % 7 - 3, iota(2590) % 5)"
#define Y_TEXT "complex(iota(2590) % 3, 1 - iota(2590) % 11)"

static void check_all(const gpuvec_vector *z, const double complex *want)
{
    float complex narrow[LENGTH];

    for (size_t i = 0; i < LENGTH; i++)
        narrow[i] = (float complex)want[i];
    CHECK_VECTOR(z, gpuvec_vector_type(z) == GPUVEC_C64 ? (const void *)narrow : want, LENGTH);
}

/* Only its parts are aligned, as C allows. */
static gpuvec_vector *unaligned(gpuvec_context *ctx)
{
    gpuvec_vector *z = NULL;
    void *data = NULL;

    CHECK_OK(ctx, gpuvec_vector_data(tap_vector(ctx, GPUVEC_C128, LENGTH + 1, NULL), &data));
    CHECK_OK(ctx, gpuvec_vector_wrap(ctx, GPUVEC_C128, (double *)data + 1, LENGTH, &z));
    return tap_keep(z);
}

static void long_vectors(gpuvec_context *ctx)
{
    gpuvec_vector *x = typed_vector(ctx, GPUVEC_C128, X_TEXT), *z = unaligned(ctx);
    gpuvec_vector *y = typed_vector(ctx, GPUVEC_C64, Y_TEXT);
    const float complex a = 2 - I;
    double complex want[3][LENGTH], total = 0, sum = 0;

    for (size_t i = 0; i < LENGTH; i++) {
        want[0][i] = a * x_at(i) + y_at(i) + COMPLEX(0.5, 0.25);
        want[1][i] = y_at(i) * x_at(i) + COMPLEX(0.5, 0.25);
        want[2][i] = want[0][i] * want[0][i];
        sum += conj(x_at(i)) * y_at(i);
    }
    EVAL("total = vdot(x, y); let c = complex(0.5, 0.25); z = a * x + y + c; y = y * x + c; x = z "
         "* z",
         &total, x, y, z, &a);
    CHECK(total == sum);
    check_all(z, want[0]);
    check_all(y, want[1]);
    check_all(x, want[2]);
}

static void arrays(gpuvec_context *ctx)
{
    gpuvec_vector *x = typed_vector(ctx, GPUVEC_C128, X_TEXT), *z = EMPTY(GPUVEC_C64);
    double complex want[LENGTH];

    EVAL("let X = array(x, 70, 37); z = roll(X, 1, axis=1) + complex(9, 9)", x, z);
    for (size_t i = 0; i < LENGTH; i++)
        want[i] = x_at(i % WIDTH ? i - 1 : i + WIDTH - 1) + COMPLEX(9, 9);
    check_all(z, want);
    EVAL("let X = array(x, 70, 37); X += column(sum(X, axis=1)) + complex(0.5, 0.5)", x);
    for (size_t i = 0; i < LENGTH; i++) {
        want[i] = x_at(i) + COMPLEX(0.5, 0.5);
        for (size_t j = 0; j < WIDTH; j++)
            want[i] += x_at(i - i % WIDTH + j);
    }
    check_all(x, want);
}

static void a_store_reads_both_parts_first(gpuvec_context *ctx)
{
    gpuvec_vector *z = TYPED(C128, "complex(1, 2), complex(3, 4), complex(5, 6)");
    gpuvec_vector *w = EMPTY(GPUVEC_C64);

    EVAL("z = complex(imag(z), real(z))[::-1]", z);
    CHECK_LIST(z, "complex(6, 5), complex(4, 3), complex(2, 1)");
    EVAL("let old = z * 2; z = complex(0, sum(real(z))) + z[0]; w = old", z, w);
    CHECK_LIST(z, "complex(6, 17), complex(6, 17), complex(6, 17)");
    CHECK_LIST(w, "complex(12, 10), complex(8, 6), complex(4, 2)");
    EVAL("w = cumsum(w * complex(0, 1)); if (real(w) > -18) { w *= complex(0, 1) } else { w = 1 }",
         w);
    CHECK_LIST(w, "complex(-12, -10), complex(-20, -16), 1");
}

static void loops_carry_both_parts(gpuvec_context *ctx)
{
    gpuvec_vector *c = TYPED(C64, "complex(0, 1), complex(1, 1), -1"), *w = EMPTY(GPUVEC_C64);
    double complex s = COMPLEX(1, 1);
    const char *const text = "var z = 0 * c; repeat (3) while (abs(z) < 2) { z = z * z + c } w = z";
    const char *plan = "";

    EVAL(text, c, w);
    CHECK_LIST(w, "complex(0, -1), complex(1, 3), -1");
    CHECK_OK(ctx, GPUVEC_EXPLAIN(ctx, &plan, text, c, w));
    CHECK(strncmp(plan, "1 pass", strlen("1 pass")) == 0);
    EVAL("repeat (2) { s *= sum(c) }", &s, c);
    CHECK(s == COMPLEX(-4, -4));
}

static void scatters_and_bad_indices(gpuvec_context *ctx)
{
    gpuvec_vector *z = TYPED(C128, "complex(1, 1), complex(0, 2), 7"), *i = I32(1, 0, 1);
    gpuvec_vector *y = EMPTY(GPUVEC_C128);
    bool whole = false;

    EVAL("z[i] -= complex(iota(3), 1); z[i] *= 2", z, i);
    CHECK_LIST(z, "0, -8, 7");
    EVAL("z[i32(real(z[:1]))] = complex(1, 5)", z);
    CHECK_LIST(z, "complex(1, 5), -8, 7");
    EVAL("y = i > 0 ? z[3 - 3 * i] : complex(0, 1); if (i < 0) { let t = z[i + 9]; y = t }", y, z,
         i);
    CHECK_LIST(y, "complex(1, 5), complex(0, 1), complex(1, 5)");
    EVAL("let k = iota(50000); z[k % 3] = complex(k, -k); whole = all(real(z) == -imag(z) && z)", z,
         &whole);
    CHECK(whole);
    CHECK_FAILS(ctx, GPUVEC_EVAL(ctx, "whole = any(z[i + 2])", &whole, z, i), GPUVEC_ERROR_INDEX,
                "3");
}

static void edges(gpuvec_context *ctx)
{
    gpuvec_vector *y = EMPTY(GPUVEC_C128), *z = TYPED(C128, "complex(3, 4) * 0x1p1000, 0");
    double length = 0;

    EVAL("y = concat(sqrt(complex(-4, -0.0)), sqrt(complex(0, 0)), sqrt(complex(1, inf)),"
         "exp(complex(inf, 0)), log(complex(0, 0)), 2 * complex(inf, 1), complex(1, -1) / z[1],"
         "z[0] / z[0], 2 / complex(0, 1), complex(1, 2) != 1, isnan(complex(0, nan)));"
         "length = norm(z)",
         y, z, &length);
    CHECK_LIST(y, "complex(0, -2), 0, complex(inf, inf), inf, -inf, complex(inf, 2),"
                  "complex(inf, -inf), 1, complex(0, -2), 1, 1");
    CHECK_REAL(length, 5 * 0x1p1000);
}

static void mistakes(gpuvec_context *ctx)
{
    static const char *const rows[][2] = {
        {"x = z", "cannot become f64, which is real"},
        {"x += z", "cannot become f64"},
        {"x[i32(x)] += z", "cannot become f64"},
        {"x = f32(z)", "cannot become f32"},
        {"var v = x; v = z; x = v", "cannot become f64"},
        {"x = z < x", "'<' needs an order"},
        {"z max= x", "needs an order"},
        {"x = max(z)", "'max' needs an order"},
        {"x = argmin(z)", "'argmin' needs an order"},
        {"z = sort(z) + x", "'sort' needs an order"},
        {"z = cummax(z) + x", "'cummax' needs an order"},
        {"z = z % x", "'%' does not take complex"},
        {"z = ~z + x", "'~' does not take complex"},
        {"z = sin(z) + x", "'sin' does not take complex"},
        {"z = pow(x, z)", "'pow' does not take complex"},
        {"z = prod(z) + x", "'prod' does not take complex"},
        {"z = complex(z, x)", "'complex' does not take complex"},
        {"x = x[z]", "must be an integer, not c64"},
        {"z[i32(x)] *= z", "only with a real value"},
    };
    gpuvec_vector *x = F64(0, 1), *z = TYPED(C64, "1, 2");

    for (size_t i = 0; i < sizeof rows / sizeof rows[0]; i++)
        REFUSES(rows[i][1], rows[i][0], x, z);
}

static void the_new_names_are_not_reserved(gpuvec_context *ctx)
{
    const double real = 2, arg = 3, vdot = 4;
    double imag = 0;

    EVAL("def conj(a) = a + 1; let c64 = real(real); imag = conj(c64) * arg + vdot", &imag, real,
         arg, vdot);
    CHECK_REAL(imag, 13);
}

int main(void)
{
    static const tap_case cases[] = {
        {"long vectors, aligned or not, move as pairs", long_vectors, TAP_EVERYWHERE},
        {"so do rolled arrays and reduced rows", arrays, TAP_EVERYWHERE},
        {"a store reads both parts first", a_store_reads_both_parts_first, TAP_BACKENDS},
        {"loops carry both parts", loops_carry_both_parts, TAP_BACKENDS},
        {"scatters store whole elements, and check indices", scatters_and_bad_indices,
         TAP_BACKENDS},
        {"zeros, infinities and huge parts", edges, TAP_BACKENDS},
        {"what complex numbers cannot do is named", mistakes, TAP_CPU},
        {"the new names are not reserved", the_new_names_are_not_reserved, TAP_CPU},
    };

    return TAP_RUN(cases);
}
