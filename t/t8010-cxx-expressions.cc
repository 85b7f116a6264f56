// SPDX-License-Identifier: MIT
// Each operator and function of gpuvec.hpp has the type, the length and the bits of its formula.
#include "cxx/checks.hpp"

using gpuvec::axis;
using gpuvec::context;

namespace
{

struct operands {
    explicit operands(const context &in)
        : ctx(in), x(in, {0.25, -0.5, 1.5, 2, -3, 0.75}), f(in, {1.5F, 2, -0.25F, 4, 0.5F, 3}),
          i(in, {5, 0, 3, 1, 4, 2}), u(in, {200, 1, 0, 7, 3, 2})
    {
    }

    context ctx;
    gpuvec::vector<double> x;
    gpuvec::vector<float> f;
    gpuvec::vector<int32_t> i;
    gpuvec::vector<uint8_t> u;
};

// The value of a formula over any of the operands. Every argument of a formula must be used.
gpuvec_vector *formula(const operands &all, const std::string &text)
{
    const std::string whole = "concat(flat(" + text + "))[:len(flat(" + text +
                              ")) + 0 * (len(x) + len(f) + len(i) + len(u))]";
    gpuvec_vector *lazy = nullptr;

    all.ctx.check(GPUVEC_LAZY(all.ctx.handle(), &lazy, whole.c_str(),
                              GPUVEC_AS("x", all.x.handle()), GPUVEC_AS("f", all.f.handle()),
                              GPUVEC_AS("i", all.i.handle()), GPUVEC_AS("u", all.u.handle())));
    return lazy;
}

void compare(const operands &all, int line, const char *text, const gpuvec_vector *got, size_t size)
{
    gpuvec_vector *want = formula(all, text);
    const gpuvec_type type = gpuvec_vector_type(want);
    const size_t length = gpuvec_vector_length(want);
    std::vector<uint64_t> bytes(length + 1);

    all.ctx.check(gpuvec_vector_read(want, 0, length, bytes.data()));
    gpuvec_vector_free(want);
    tap_check_int(__FILE__, line, text, static_cast<int64_t>(size), static_cast<int64_t>(length));
    if (tap_check_int(__FILE__, line, text, gpuvec_vector_type(got), type))
        tap_check_vector(__FILE__, line, text, got, bytes.data(), length);
}

template <class Expression>
void same(const operands &all, int line, const char *text, const Expression &expression)
{
    compare(all, line, text, gpuvec::vector(expression).handle(), expression.size());
}

#define OPERANDS                                                                                   \
    const operands given(ctx);                                                                     \
    const auto &x = given.x;                                                                       \
    const auto &f = given.f;                                                                       \
    const auto &i = given.i;                                                                       \
    const auto &u = given.u
#define MEANS(expression, text) same(given, __LINE__, text, expression)
#define AS_WRITTEN(expression) MEANS(expression, #expression)

// clang-format off
void operators(const context &ctx)
{
    OPERANDS;
    enum { THREE = 3 };

    AS_WRITTEN(x + f); AS_WRITTEN(f - i); AS_WRITTEN(u * u); AS_WRITTEN(i / 2); AS_WRITTEN(i % 4);
    AS_WRITTEN(2 - f); AS_WRITTEN(0.1 * f); AS_WRITTEN(i * 0.1); AS_WRITTEN(x - (f - i) * (x + 1));
    AS_WRITTEN(-u); AS_WRITTEN(+u); AS_WRITTEN(~i); AS_WRITTEN(!u); AS_WRITTEN(-(-x));
    AS_WRITTEN(i & u); AS_WRITTEN(i | 8); AS_WRITTEN(i ^ u); AS_WRITTEN(1 << i); AS_WRITTEN(u >> 1);
    AS_WRITTEN(i == 3); AS_WRITTEN(i != 3); AS_WRITTEN(i < 3); AS_WRITTEN(i <= 3);
    AS_WRITTEN(i > 3); AS_WRITTEN(3 >= i); AS_WRITTEN(i && u); AS_WRITTEN(x > 0 || i > 3);
    MEANS(i * THREE, "i * 3");
    MEANS(where(i > 2, u, u / u), "i > 2 ? u : u / u");
    MEANS(where(x > 0, 1, 0.5) * f, "(x > 0 ? 1 : 0.5) * f");
    MEANS(gpuvec::cast<int16_t>(x), "i16(x)");
    MEANS(gpuvec::cast<unsigned long long>(i), "u64(i)");
}

void functions(const context &ctx)
{
    OPERANDS;

    AS_WRITTEN(abs(x)); AS_WRITTEN(abs(u)); AS_WRITTEN(fabs(i)); AS_WRITTEN(sqrt(i));
    AS_WRITTEN(rsqrt(i)); AS_WRITTEN(cbrt(f)); AS_WRITTEN(floor(x)); AS_WRITTEN(ceil(x));
    AS_WRITTEN(trunc(x)); AS_WRITTEN(round(x)); AS_WRITTEN(rint(x)); AS_WRITTEN(nearbyint(i));
    AS_WRITTEN(exp(x) + exp2(x) * exp10(x) - expm1(x));
    AS_WRITTEN(log(i + 1) + log2(i + 1) * log10(i + 1) - log1p(i));
    AS_WRITTEN(sin(f) + cos(f) * tan(f)); AS_WRITTEN(asin(x / 4) + acos(x / 4) * atan(x));
    AS_WRITTEN(sinh(x) + cosh(x) * tanh(x)); AS_WRITTEN(asinh(x) + acosh(i + 1) * atanh(x / 4));
    AS_WRITTEN(erf(x) + erfc(x) * tgamma(i + 1) - lgamma(i + 1));
    AS_WRITTEN(pow(f, 3)); AS_WRITTEN(pow(2, i)); AS_WRITTEN(hypot(x, f)); AS_WRITTEN(atan2(i, f));
    AS_WRITTEN(fmin(i, u)); AS_WRITTEN(fmax(x, f)); AS_WRITTEN(fmod(f, 0.75));
    AS_WRITTEN(fdim(x, f)); AS_WRITTEN(copysign(f, x)); AS_WRITTEN(fma(f, i, 0.1));
    AS_WRITTEN(isnan(sqrt(x))); AS_WRITTEN(isinf(f / i)); AS_WRITTEN(isfinite(f / i));
    AS_WRITTEN(signbit(x)); AS_WRITTEN(min(u, u)); AS_WRITTEN(max(u, 2)); AS_WRITTEN(max(0, f));
    AS_WRITTEN(clamp(f, 0, 2)); AS_WRITTEN(clamp(u, u, u));
    AS_WRITTEN(random_bits(7, i)); AS_WRITTEN(uniform(7, i)); AS_WRITTEN(uniformf(7, i));
    AS_WRITTEN(normal(7, i)); AS_WRITTEN(normalf(u, i));
    MEANS((2 * x + f.abs()).max(1).min(i).clamp(0, 3.5).pow(2),
          "pow(clamp(min(max(2 * x + abs(f), 1), i), 0, 3.5), 2)");
}

void arrays(const context &ctx)
{
    OPERANDS;

    AS_WRITTEN(x[i]); AS_WRITTEN((x + f)[4]); AS_WRITTEN(concat(u, u)); AS_WRITTEN(concat(f, 1, i));
    AS_WRITTEN(matrix(x, 2, 4)); AS_WRITTEN(matrix(x, 2)[1]); AS_WRITTEN(matrix(x, 1)[i]);
    AS_WRITTEN(x[array(i, 2, 3)]); AS_WRITTEN(column(x) * f); AS_WRITTEN(array(x, 1, 2, 1, 3, 1, 1));
    AS_WRITTEN(transpose(array(x, 2, 3))[2]); AS_WRITTEN(flat(array(x, 2, 3)) + f);
    AS_WRITTEN(roll(x, -2)); AS_WRITTEN(shift(u, 2)); AS_WRITTEN(index(u));
    MEANS(x.slice(1, 6, 2), "x[1:6:2]");
    MEANS(x.slice(2, 2), "x[2:2]");
    MEANS(x.concat(f, 2).slice(5, 13), "concat(x, f, 2)[5:13]");
    MEANS(slice(array(x, 2, 3), 1, 3, axis(1)), "array(x, 2, 3)[:, 1:3]");
    MEANS(reverse(array(x, 2, 1, 3), axis(-1)), "array(x, 2, 1, 3)[:, :, ::-1]");
    MEANS(pick(array(x, 2, 3), i % 3, axis(1)), "array(x, 2, 3)[:, i % 3]");
    MEANS(add_axis(array(x, 2, 3), axis(1)) + column(f), "array(x, 2, 3)[:, newaxis] + column(f)");
    MEANS(roll(array(x, 2, 3), 1, axis(1)), "roll(array(x, 2, 3), 1, axis=1)");
    MEANS(shift(array(u, 2, 3), 1, 0.5, axis(1)), "shift(array(u, 2, 3), 1, axis=1, fill=0.5)");
    MEANS(index(array(x, 2, 3), axis(1)) * f[0], "index(array(x, 2, 3), axis=1) * f[0]");
    MEANS(gpuvec::iota(6) + i, "iota(6) + i");
    MEANS(unpack_bits(u, 10), "bit(u, iota(10))");
    CHECK_INT(matrix(x, 2, 4).extent(axis(0)), 2);
    CHECK_THROWS(GPUVEC_ERROR_LENGTH, "axis 2 is out of range for rank 2", roll(matrix(x, 2), 1, axis(2)));
    CHECK_THROWS(GPUVEC_ERROR_LENGTH, "step is -1", x.slice(3, 0, -1));
}

void reductions(const context &ctx)
{
    OPERANDS;

    AS_WRITTEN(sum(f)); AS_WRITTEN(sum(u)); AS_WRITTEN(prod(x)); AS_WRITTEN(sqnorm(i));
    AS_WRITTEN(min(f)); AS_WRITTEN(max(u)); AS_WRITTEN(min_positive(x)); AS_WRITTEN(infnorm(i));
    AS_WRITTEN(norm(i)); AS_WRITTEN(mean(i)); AS_WRITTEN(variance(f)); AS_WRITTEN(argmin(x));
    AS_WRITTEN(argmax(x)); AS_WRITTEN(count(u)); AS_WRITTEN(any(u) && i); AS_WRITTEN(all(u) || i);
    AS_WRITTEN(dot(i, u)); AS_WRITTEN(dot(i, f)); AS_WRITTEN(f / norm(f)); AS_WRITTEN(i + sum(u));
    AS_WRITTEN(infnorm(index(x))); AS_WRITTEN(rowsum(matrix(f, 2, 4)) * f[0]);
    AS_WRITTEN(colsum(matrix(x, 3) * column(rowsum(matrix(i, 3)))));
    MEANS(max(array(u, 1, 2, 3), axis(1)), "max(array(u, 1, 2, 3), axis=1)");
    MEANS(segsum(f, concat(0, i[3], i[0])) * f[0], "segsum(f, concat(0, i[3], i[0])) * f[0]");
}
// clang-format on

void host_values(const context &ctx)
{
    const gpuvec::vector<float> x(ctx, {3, -4, 0});
    const gpuvec::vector<uint64_t> big(ctx, {UINT64_MAX - 1, 1});
    const auto [length, where, positive] = values(norm(x), argmin(x), any(x > 0));
    const double total = sum(x);

    static_assert(std::is_same_v<decltype(positive), const bool>);
    CHECK(length == 5 && where == 1 && positive && total == -1);
    CHECK(x.sum() == -1 && x.prod() == 0 && x.sqnorm() == 25 && (-x).norm() == 5);
    CHECK(x.infnorm() == 4 && x.min() == -4 && x.max() == 3 && x.min_positive() == 3);
    CHECK(x.argmin() == 1 && x.argmax() == 0 && x.count() == 2 && x.any() && !x.all());
    CHECK(x.dot(x + 1) == 24 && x.slice(0, 2).mean() == -0.5 && x.slice(0, 2).variance() == 12.25);
    CHECK(big.sum() == UINT64_MAX);
    CHECK_INT(ctx.value(sum(gpuvec::iota(1000))), 499500);
    CHECK_THROWS(GPUVEC_ERROR_ARGUMENT, "no vector", gpuvec::iota(3).sum());
}

void numbers_beside_one_element(const context &ctx)
{
    const gpuvec::vector<float> f(ctx, {1, 2});

    CHECK_HOLDS(where(f > 1, f[0], 1e40), 1e40, 1);
    CHECK_HOLDS(concat(f[0], 1e40), 1, 1e40);
    CHECK_REAL(fma(f[1], 1e40, 0), 2e40);
    CHECK_REAL(fma(f[0], f[1], 1e40), 1e40);
    CHECK_REAL(clamp(f[0], 1e40, 1e41), 1e40);
    CHECK_REAL(dot(f[1], 1e40), 2e40);
    static_assert(std::is_same_v<decltype(fma(f[0], f, 1e40))::value_type, float>);
    static_assert(std::is_same_v<decltype(where(f[0], f, 1e40))::value_type, float>);
}

void statements(const context &ctx)
{
    gpuvec::vector<int> k(ctx, {12, 7, -3, 20});
    const gpuvec::vector<uint32_t> mask(ctx, {0b0110});

    ((((k += 2) -= 1) *= 4) /= 2) %= 25;
    CHECK_HOLDS(k, 1, 16, -4, 17);
    ((((k &= 27) |= 4) ^= 1) <<= 2) >>= 1;
    CHECK_HOLDS(k, 8, 42, 58, 40);
    k.set(k > 41, -k);
    CHECK_HOLDS(k, 8, -42, -58, 40);
    k.max_in_place(-50);
    k.min_in_place(30);
    CHECK_HOLDS(k, 8, -42, -50, 30);
    k.slice(0, 2).abs_in_place();
    k.clamp_in_place(-9, 40);
    CHECK_HOLDS(k, 8, 40, -9, 30);
    k.set(unpack_bits(mask, k.size()), 0);
    CHECK_HOLDS(k, 8, 0, 0, 30);
    k[gpuvec::iota(5) % 2] += 1;
    k.slice(2, 4) = k.slice(0, 2);
    CHECK_HOLDS(k, 11, 2, 11, 2);
}

void pitched_rows(const context &ctx)
{
    const gpuvec::vector<float> row(ctx, {1, 2}), weights(ctx, {10, 20});
    gpuvec::vector<float> wide(ctx, 6, -1), narrow(ctx, 4);
    const auto rows = matrix(wide, 2, 3);

    rows = row;
    rows += column(weights);
    CHECK_HOLDS(wide, 11, 12, -1, 21, 22, -1);
    CHECK_HOLDS(rowsum(rows), 23, 43);
    CHECK_HOLDS(colsum(rows * column(weights)), 530, 560);
    matrix(narrow, 2) = rows;
    CHECK_HOLDS(narrow, 11, 12, 21, 22);
    CHECK_HOLDS(repeat_row(row, 2, 3) + wide, 12, 14, -1, 22, 24, -1);
    CHECK_HOLDS(repeat_column(weights, 3, 4), 10, 10, 10, 0, 20, 20, 20, 0);
    CHECK_THROWS(GPUVEC_ERROR_LENGTH, "pitch of 1", repeat_row(row, 2, 1));
}

// ---- The rules for types, against the library's, for every pair ----

using gpuvec::detail::typing;

struct typed_text {
    std::string text;
    typing types;
};

std::vector<typed_text> every_typing()
{
    std::vector<typed_text> all = {{"sum(i)", {GPUVEC_I64, true}},
                                   {"sum(u64(i))", {GPUVEC_U64, true}},
                                   {"sum(x)", {GPUVEC_F64, true}},
                                   {"sum(c64(x))", {GPUVEC_C128, true}},
                                   {"any(x)", {GPUVEC_BOOL, true}}};

    for (int type = GPUVEC_BOOL; type <= GPUVEC_C128; type++)
        all.push_back({gpuvec_type_name(static_cast<gpuvec_type>(type)) + std::string("(i)"),
                       {static_cast<gpuvec_type>(type), false}});
    return all;
}

void check_typing(const operands &all, const std::string &text, typing want)
{
    // Beside an f32 or an i32, a weak value gives way and a strong 64-bit one does not.
    const std::pair<std::string, typing> probes[] = {
        {text, want.weak ? gpuvec::detail::promoted(want) : want}, // A lazy vector widens it.
        {"(" + text + ") + f", gpuvec::detail::computed(want, {GPUVEC_F32, false})},
        {"(" + text + ") + i", gpuvec::detail::computed(want, {GPUVEC_I32, false})},
        {"(" + text + ") + 1 + u", gpuvec::detail::computed(want, {GPUVEC_U8, false})}};

    for (const auto &[probe, types] : probes) {
        gpuvec_vector *lazy = formula(all, probe);

        tap_check_int(__FILE__, __LINE__, probe.c_str(), types.type, gpuvec_vector_type(lazy));
        gpuvec_vector_free(lazy);
    }
}

void type_rules(gpuvec_context *lenient)
{
    namespace rules = gpuvec::detail;
    const operands all(context::borrow(lenient));

    for (const auto &[a, of_a] : every_typing()) {
        check_typing(all, "-" + a, rules::promoted(of_a));
        check_typing(all, "abs(" + a + ")", rules::absolute(of_a));
        check_typing(all, "sqrt(" + a + ")", rules::floating(of_a));
        check_typing(all, "arg(" + a + ")", rules::angle(of_a));
        check_typing(all, "imag(" + a + ")", rules::real_part(of_a));
        check_typing(all, (rules::is_complex(of_a.type) ? "sum(" : "max(") + a + ")",
                     {rules::accumulated(of_a.type), true});
        check_typing(all, "infnorm(" + a + ")", {rules::magnitude(of_a.type), true});
        for (const auto &[b, of_b] : every_typing()) {
            const auto pair = [&, &a = a, &b = b](const char *before, const char *between) {
                return std::string(before).append(a).append(between).append(b).append(")");
            };

            check_typing(all, pair("(", " + "), rules::computed(of_a, of_b));
            check_typing(all, pair("(i ? ", " : "), rules::chosen(of_a, of_b));
            check_typing(all, pair("concat(", ", ") + "[0]", rules::chosen(of_a, of_b));
            if (rules::is_complex(of_a.type) || rules::is_complex(of_b.type))
                continue;
            check_typing(all, pair("(", " < "), rules::truth(of_a, of_b));
            check_typing(all, pair("min(", ", "), rules::chosen(of_a, of_b));
            check_typing(all, pair("complex(", ", "), rules::computed_as_complex(of_a, of_b));
            check_typing(all, pair("hypot(", ", "), rules::computed_as_float(of_a, of_b));
            if (!rules::is_float(of_a.type) && !rules::is_float(of_b.type))
                check_typing(all, pair("(", " >> "), rules::shifted(of_a, of_b));
        }
    }
}

} // namespace

int main()
{
    static const tap_case cases[] = {
        {"operators mean what they do in a formula", in_cxx<operators>, TAP_BACKENDS},
        {"so do functions", in_cxx<functions>, TAP_BACKENDS},
        {"so do slices, gathers and arrays", in_cxx<arrays>, TAP_BACKENDS},
        {"so do reductions", in_cxx<reductions>, TAP_BACKENDS},
        {"scalars come to the host", in_cxx<host_values>, TAP_BACKENDS},
        {"a number keeps its type beside one element", in_cxx<numbers_beside_one_element>, TAP_CPU},
        {"compound, masked and in-place statements store", in_cxx<statements>, TAP_BACKENDS},
        {"pitched rows are filled, summed and copied", in_cxx<pitched_rows>, TAP_EVERYWHERE},
        {"every pair of types gives the library's type", type_rules, TAP_CPU},
    };

    return TAP_RUN(cases);
}
