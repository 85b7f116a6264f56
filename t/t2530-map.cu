// SPDX-License-Identifier: MIT
// gpuvec::view_of and gpuvec::map, which the host calls.
#include <cstring>

#include "algorithms/device.cuh"

// A device lambda's function must have a name outside its file.
namespace map_test
{

using ints = std::vector<int32_t>;

#define CHECK_OUTCOME(call, status, words) check_outcome(__LINE__, call, status, words)

void check_outcome(int line, const gpuvec::outcome &got, gpuvec_status status, const char *words)
{
    if (got.status != status || !std::strstr(got.message, words))
        tap_fail(__FILE__, line, "gave \"%s: %s\", not \"%s: %s\"", gpuvec_status_text(got.status),
                 got.message, gpuvec_status_text(status), words);
}

struct add {
    __device__ int32_t operator()(int32_t a, int32_t b) const
    {
        return a + b;
    }
};

gpuvec::outcome add_into(gpuvec_vector *out, const gpuvec_vector *a, const gpuvec_vector *b)
{
    return gpuvec::map<int32_t, int32_t, int32_t>(add{}, out, a, b);
}

void maps_a_lambda(gpuvec_context *)
{
    const callers_stream own;
    const double scale = 0.5;
    const auto weigh = [scale] __device__(uint64_t bits, float x) {
        return __popcll(bits) * scale + x;
    };

    for (const size_t n : {0, 1, 255, 256, 257, 1023, 1024, 1025, 70001}) {
        std::vector<uint64_t> bits(n);
        std::vector<float> x(n);
        std::vector<double> expected(n + 1);
        const gpuvec_vector *guarded = vector_of(own.ctx, expected);
        uint64_t seed = n;

        for (size_t i = 0; i < n; i++) {
            bits[i] = tap_random(&seed);
            x[i] = static_cast<float>(i);
            expected[i] = __builtin_popcountll(bits[i]) * scale + x[i];
        }
        CHECK_OUTCOME(
            (gpuvec::map<double, uint64_t, float>(weigh, kept_view(guarded, 0, n, 1),
                                                  vector_of(own.ctx, bits), vector_of(own.ctx, x))),
            GPUVEC_OK, "");
        CHECK_HOLDS(guarded, expected);
    }
}

void takes_any_vector(gpuvec_context *ctx)
{
    const gpuvec_vector *x = vector_of(ctx, ints{1, 2, 3, 4, 5, 6});
    gpuvec_vector *grown = vector_of(ctx, ints{});

    CHECK_OUTCOME(add_into(grown, kept_view(x, 1, 3, 2), KEPT_LAZY(ctx, "10 * x[:3]", x)),
                  GPUVEC_OK, "");
    CHECK_HOLDS(grown, ints{12, 24, 36});
    CHECK_OUTCOME(add_into(kept_view(x, 0, 3, 2), grown, grown), GPUVEC_OK, "");
    CHECK_HOLDS(x, ints{24, 2, 48, 4, 72, 6});
}

void reads_before_it_stores(gpuvec_context *ctx)
{
    const size_t n = tap_quick() ? 20000 : 3000000;
    ints expected(n, 2);
    const gpuvec_vector *x = vector_of(ctx, ints(n, 1));
    gpuvec_vector *tail = kept_view(x, 1, n - 1, 1);

    expected[0] = 1;
    CHECK_OUTCOME(add_into(tail, tail, kept_view(x, 0, n - 1, 1)), GPUVEC_OK, "");
    CHECK_HOLDS(x, expected);
}

void map_refuses_mistakes(gpuvec_context *ctx)
{
    const callers_stream other;
    gpuvec_vector *x = vector_of(ctx, ints{1, 2, 3}), *empty = vector_of(ctx, ints{});
    const gpuvec_vector *pair = vector_of(ctx, ints{1, 2});

    CHECK_OUTCOME(add_into(nullptr, x, x), GPUVEC_ERROR_ARGUMENT, "out is NULL");
    CHECK_OUTCOME(add_into(empty, nullptr, x), GPUVEC_ERROR_ARGUMENT, "input 1 is NULL");
    CHECK_OUTCOME(add_into(empty, x, pair), GPUVEC_ERROR_LENGTH,
                  "input 2 has length 2, but the map has length 3");
    CHECK_OUTCOME(add_into(x, x, vector_of(ctx, std::vector<float>(3))), GPUVEC_ERROR_ARGUMENT,
                  "input 2 is f32, but the kernel takes i32");
    CHECK_OUTCOME(add_into(x, vector_of(other.ctx, ints(3)), x), GPUVEC_ERROR_ARGUMENT,
                  "another context");
    CHECK_OUTCOME(add_into(KEPT_LAZY(ctx, "x + 1", x), x, x), GPUVEC_ERROR_ARGUMENT, "lazy");
    CHECK_HOLDS(x, ints{1, 2, 3});
    CHECK_INT(gpuvec_vector_length(empty), 0);
}

void views_need_memory(gpuvec_context *ctx)
{
    gpuvec_vector *x = vector_of(ctx, ints{1, 2, 3, 4, 5});
    const gpuvec_vector *odd = kept_view(x, 1, 2, 2);
    gpuvec::view<const int32_t> all, some;

    CHECK_OUTCOME(gpuvec::view_of(x, &all), GPUVEC_OK, "");
    CHECK_OUTCOME(gpuvec::view_of(odd, &some), GPUVEC_OK, "");
    CHECK(some.size() == 2 && &some[1] == &all[3] && &some.slice(1, 1)[0] == &all[3]);
    CHECK_OUTCOME(gpuvec::view_of(KEPT_LAZY(ctx, "x + 1", x), &some), GPUVEC_ERROR_ARGUMENT,
                  "lazy");
    CHECK_INT(some.size(), 0);
    CHECK_OK(ctx, gpuvec_vector_resize(x, 9));
    CHECK_OUTCOME(gpuvec::view_of(odd, &some), GPUVEC_ERROR_OUTDATED, "vector");
}

void refuses_the_cpu(gpuvec_context *ctx)
{
    gpuvec_vector *x = vector_of(ctx, ints{1, 2, 3});
    gpuvec::view<int32_t> view;

    CHECK_OUTCOME(gpuvec::view_of(x, &view), GPUVEC_ERROR_ARGUMENT, "vector is on the CPU");
    CHECK_OUTCOME(add_into(x, x, x), GPUVEC_ERROR_ARGUMENT, "out is on the CPU");
}

} // namespace map_test

int main()
{
    using namespace map_test;
    static const tap_case cases[] = {
        {"a device lambda is mapped over vectors of any length", maps_a_lambda, TAP_GPU},
        {"inputs may be strided or lazy, and an empty output grows", takes_any_vector, TAP_GPU},
        {"the output may overlap an input", reads_before_it_stores, TAP_GPU},
        {"a map's mistakes are named, and write nothing", map_refuses_mistakes, TAP_GPU},
        {"a lazy or outdated vector has no view", views_need_memory, TAP_GPU},
        {"a vector on the CPU is refused", refuses_the_cpu, TAP_CPU},
    };

    return TAP_RUN(cases);
}
