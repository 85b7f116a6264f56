// SPDX-License-Identifier: MIT
// The element types that are classes.
#include "cxx/checks.hpp"

namespace
{

using gpuvec::bf16;
using gpuvec::context;
using gpuvec::f16;
using gpuvec::vector;

// Each element, and the doubles at and beside the tie above it.
template <class Half>
void host_converts_as_the_library_does(const context &ctx)
{
    std::vector<Half> all(1 << 16);
    std::vector<double> samples = {0x1p16, 65520, 0x1.ffp127, 1e300, 1e-300};

    for (size_t i = 0; i < all.size(); i++)
        all[i].bits = static_cast<uint16_t>(i);

    const std::vector<double> values = vector<double>(vector<Half>(ctx, all)).to_host();

    for (size_t i = 0; i < all.size(); i++) {
        const double tie = (values[i] + values[(i + 1) % all.size()]) / 2;

        if (!CHECK_REAL(all[i], values[i]))
            return;
        samples.insert(samples.end(), {values[i], std::nextafter(tie, 0), tie, tie * (1 + 1e-15)});
    }

    const std::vector<Half> rounded = vector<Half>(vector<double>(ctx, samples)).to_host();

    for (size_t i = 0; i < samples.size(); i++)
        if (!CHECK_INT(Half(samples[i]).bits, rounded[i].bits))
            return;
}

void halves_are_elements(const context &ctx)
{
    vector<f16> h(ctx, {1, 2, 2048});
    const vector<bf16> b(ctx, 3, 0.5);
    f16 last = 0;

    static_assert(std::is_same_v<decltype(h + b)::value_type, float>);
    static_assert(std::is_same_v<decltype(max(h, h))::value_type, f16>);
    CHECK_HOLDS(h + b, 1.5, 2.5, 2048.5);
    h += f16(1);
    CHECK_HOLDS(h, 2, 3, 2048);
    CHECK_HOLDS(gpuvec::cast<bf16>(h + 255), 256, 258, 2304);

    const double second = h[1];

    CHECK_REAL(second, 3);
    CHECK_REAL(h.sum(), 2053);
    ctx.eval("last = h[-1]", {{"last", &last}, {"h", h}});
    CHECK_REAL(last, 2048);

    bf16 memory[] = {3, 4};

    CHECK_REAL(vector<bf16>::adopt(cpu_context(), memory, 2, [](bf16 *) {}).norm(), 5);
}

void complex_numbers_are_elements(const context &ctx)
{
    using c64 = std::complex<float>;
    using c128 = std::complex<double>;
    const c128 i(0, 1);
    const vector<float> x(ctx, {3, 0});
    vector<c64> z = make_complex(x, 4);
    c128 total = 0;

    static_assert(std::is_same_v<decltype(i * x)::value_type, c64>);
    static_assert(std::is_same_v<decltype(abs(z) + arg(z) + imag(z))::value_type, float>);
    static_assert(std::is_same_v<decltype(mean(z))::value_type, c128>);
    CHECK_HOLDS(abs(z), 5, 4);
    z *= i;
    CHECK((z.to_host() == std::vector<c64>{{-4, 3}, {-4, 0}}));
    CHECK_HOLDS(real(conj(z) * i + x), 6, 0);
    CHECK(z.sum() == c128(-8, 3) && z.sqnorm() == 41 && vdot(z, z).value() == c128(41));
    z[1] = c64(1, 2);

    const c64 second = z[1];

    ctx.eval("total = sum(z) * a", {{"total", &total}, {"z", z}, {"a", second}});
    CHECK(total == c128(-13, -1));

    c128 memory[] = {{3, 4}};

    CHECK_REAL(vector<c128>::adopt(cpu_context(), memory, 1, [](c128 *) {}).norm(), 5);
}

} // namespace

int main()
{
    static const tap_case cases[] = {
        {"the host converts f16 as formulas do", in_cxx<host_converts_as_the_library_does<f16>>,
         TAP_CPU},
        {"and bf16", in_cxx<host_converts_as_the_library_does<bf16>>, TAP_CPU},
        {"16-bit floats are elements and numbers", in_cxx<halves_are_elements>, TAP_BACKENDS},
        {"so is std::complex", in_cxx<complex_numbers_are_elements>, TAP_BACKENDS},
    };

    return TAP_RUN(cases);
}
