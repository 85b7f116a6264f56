// SPDX-License-Identifier: MIT
// gpuvec::reduce and reduce_by_key inside a kernel, by one thread and by blocks of any size.
#include <cmath>

#include "algorithms/teams.cuh"

namespace
{

using ints = std::vector<int32_t>;
using maps = std::vector<uint32_t>;

struct plus {
    template <class T>
    __host__ __device__ auto operator()(T a, T b) const
    {
        return a + b;
    }
};

// Composes x -> m * x + c, with m in the high half: associative, and every operand's place shows.
struct compose {
    __host__ __device__ uint32_t operator()(uint32_t a, uint32_t b) const
    {
        return (a >> 16) * (b >> 16) << 16 | (((a & 65535) * (b >> 16) + (b & 65535)) & 65535);
    }
};

struct same_tens {
    __device__ bool operator()(int32_t a, int32_t b) const
    {
        return a / 10 == b / 10;
    }
};

template <class Keys, class Values, class OutKeys, class OutValues, class Op, class... Equal>
struct by_key_call {
    Keys keys;
    Values values;
    OutKeys out_keys;
    OutValues out_values;

    template <class Team>
    __device__ returned operator()(Team team) const
    {
        const gpuvec::runs_result result =
            gpuvec::reduce_by_key(team, keys, values, out_keys, out_values, Op{}, Equal{}...);

        return {result.status, static_cast<int64_t>(result.runs)};
    }
};

template <class Op, class... Equal, class... Operands>
by_key_call<Operands..., Op, Equal...> by_key(Operands... operands)
{
    return {operands...};
}

template <class T>
gpuvec::view<const T> input(gpuvec_context *ctx, const std::vector<T> &values)
{
    return checked_view<const T>(vector_of(ctx, values));
}

// The outputs have just the expected lengths, and a zero after them that must stay.
template <class Op, class... Equal, class T>
bool folds(gpuvec_context *ctx, const team_shape &shape, const ints &keys,
           const std::vector<T> &values, ints run_keys, std::vector<T> run_values, returned result)
{
    const gpuvec_vector *out_keys = vector_of(ctx, ints(run_keys.size() + 1));
    const gpuvec_vector *out_values = vector_of(ctx, std::vector<T>(run_values.size() + 1));
    const auto call =
        by_key<Op, Equal...>(input(ctx, keys), input(ctx, values),
                             checked_view<int32_t>(out_keys).slice(0, run_keys.size()),
                             checked_view<T>(out_values).slice(0, run_values.size()));

    run_keys.push_back(0);
    run_values.push_back(0);
    return team_returns(ctx, shape, call, result) && CHECK_HOLDS(out_keys, run_keys) &&
           CHECK_HOLDS(out_values, run_values);
}

const ints nine_keys{11, 11, 21, 20, 21, 21, 21, 37, 37}, nine_values{0, 1, 2, 3, 4, 5, 6, 7, 8};
const ints five_keys{11, 21, 20, 21, 37}, five_sums{1, 2, 3, 15, 15};

void known_answers(gpuvec_context *ctx)
{
    for_each_team([&](const team_shape &shape) {
        return folds<plus>(ctx, shape, nine_keys, nine_values, five_keys, five_sums,
                           {GPUVEC_OK, 5}) &&
               folds<plus, same_tens>(ctx, shape, nine_keys, nine_values, {11, 21, 37}, {1, 20, 15},
                                      {GPUVEC_OK, 3}) &&
               folds<plus>(ctx, shape, {7, 7}, std::vector<int8_t>{100, 100}, {7}, {-56},
                           {GPUVEC_OK, 1});
    });
}

void bad_lengths(gpuvec_context *ctx)
{
    for_each_team([&](const team_shape &shape) {
        const returned too_short{GPUVEC_ERROR_LENGTH, 5};

        return folds<plus>(ctx, shape, nine_keys, nine_values, {11, 21}, five_sums, too_short) &&
               folds<plus>(ctx, shape, nine_keys, nine_values, five_keys, {1, 2, 3, 15},
                           too_short) &&
               folds<plus>(ctx, shape, nine_keys, nine_values, {}, {}, too_short) &&
               folds<plus>(ctx, shape, nine_keys, five_sums, {0}, {0}, {GPUVEC_ERROR_LENGTH, 0});
    });
}

void discards(gpuvec_context *ctx)
{
    for_each_team([&](const team_shape &shape) {
        return team_returns(ctx, shape,
                            by_key<plus>(input(ctx, nine_keys), input(ctx, nine_values),
                                         gpuvec::discard{}, gpuvec::discard{}),
                            {GPUVEC_OK, 5});
    });
}

// An accumulator that is no whole number of words, and has no default constructor.
struct tally {
    __device__ explicit tally(uint32_t map)
        : high(static_cast<uint16_t>(map >> 16)), low(static_cast<uint16_t>(map)), count(1)
    {
    }
    __device__ uint32_t map() const
    {
        return uint32_t{high} << 16 | low;
    }

    uint16_t high, low, count;
};

constexpr uint32_t first_map = 0x30007;

struct reduce_call {
    gpuvec::view<const uint32_t> values;

    template <class Team>
    __device__ returned operator()(Team team) const
    {
        const tally all = gpuvec::reduce(team, values, tally(first_map), [](tally a, tally b) {
            tally both(compose{}(a.map(), b.map()));

            both.count = a.count + b.count;
            return both;
        });

        return {all.map(), all.count};
    }
};

bool keeps_order(gpuvec_context *ctx, const team_shape &shape, size_t n, uint64_t mean_run)
{
    uint64_t seed = n;
    ints keys, run_keys;
    maps values, run_values;
    uint32_t all = first_map;

    for (size_t i = 0; i < n; i++) {
        values.push_back(static_cast<uint32_t>(tap_random(&seed)) | 1U << 16);
        if (i == 0 || tap_random(&seed) % mean_run == 0) {
            run_keys.push_back(static_cast<int32_t>(1 + run_keys.size() % 3));
            run_values.push_back(values[i]);
        } else {
            run_values.back() = compose{}(run_values.back(), values[i]);
        }
        keys.push_back(run_keys.back());
        all = compose{}(all, values[i]);
    }
    if (folds<compose>(ctx, shape, keys, values, run_keys, run_values,
                       {GPUVEC_OK, static_cast<int64_t>(run_keys.size())}) &&
        team_returns(ctx, shape, reduce_call{input(ctx, values)},
                     {all, static_cast<int64_t>(n + 1)}))
        return true;
    tap_note("%zu items", n);
    return false;
}

void every_length(gpuvec_context *ctx)
{
    static const uint64_t mean_runs[] = {1, 3, 300, UINT64_MAX};

    for_each_team([&](const team_shape &shape) {
        const size_t tile = 8 * shape.size();
        size_t round = shape.size();

        for (const size_t n : {size_t{0}, size_t{1}, size_t{2}, size_t{9}, size_t{256}, size_t{258},
                               tile - 1, tile, tile + 1, tile + 2, 3 * tile + 5, 3 * tile + 300})
            if (!keeps_order(ctx, shape, n, mean_runs[round++ % 4]))
                return false;
        return true;
    });
}

void repeats_its_bits(gpuvec_context *ctx)
{
    std::vector<double> values(50000);
    uint64_t seed = 1;
    double expected = 0;

    for (double &value : values)
        expected += value = std::ldexp(static_cast<double>(tap_random(&seed)), -64);

    const gpuvec_vector *sum = tap_vector(ctx, GPUVEC_F64, 1, nullptr);
    const auto call = by_key<plus>(input(ctx, ints(values.size())), input(ctx, values),
                                   gpuvec::discard{}, checked_view<double>(sum));

    for (const team_shape shape : {team_shape{false, 1}, team_shape{true, 1000}}) {
        double first = 0, found = 0;

        for (int round = 0; round < (tap_quick() || tap_compiles() ? 2 : 200); round++) {
            team_returns(ctx, shape, call, {GPUVEC_OK, 1});
            CHECK_OK(ctx, gpuvec_vector_get(sum, 0, &found));
            first = round ? first : found;
            CHECK_REAL(found, first);
        }
        CHECK_NEAR(first, expected, 1e-12);
    }
}

// k is a power of two.
struct run_of {
    unsigned log_k;

    __device__ int64_t operator()(size_t i) const
    {
        return static_cast<int64_t>(i >> log_k);
    }
};

struct place_plus_run {
    unsigned log_k;

    __device__ int64_t operator()(size_t i) const
    {
        return static_cast<int64_t>(i - (i >> log_k << log_k) + (i >> log_k));
    }
};

void check_computed_runs(gpuvec_context *ctx, const team_shape &shape, unsigned log_n)
{
    const size_t n = size_t{1} << log_n;
    const auto k = static_cast<int64_t>(n / 256);
    std::vector<int64_t> expected(256);
    const gpuvec_vector *sums = vector_of(ctx, expected);

    for (int64_t j = 0; j < 256; j++)
        expected[j] = k * (k - 1) / 2 + j * k;
    team_returns(ctx, shape,
                 by_key<plus>(gpuvec::computed(n, run_of{log_n - 8}),
                              gpuvec::computed(n, place_plus_run{log_n - 8}), gpuvec::discard{},
                              checked_view<int64_t>(sums)),
                 {GPUVEC_OK, 256});
    CHECK_HOLDS(sums, expected);
}

void computed_inputs(gpuvec_context *ctx)
{
    check_computed_runs(ctx, {false, 1}, 16);
    check_computed_runs(ctx, {true, 1024}, tap_quick() ? 16 : 22);
}

void billions_of_items(gpuvec_context *ctx)
{
    if (!tap_long() || tap_compiles())
        return tap_skip(tap_long() ? "nothing here is compiled at run time" : "GPUVEC_TEST_LONG=1");
    check_computed_runs(ctx, {false, 1}, 30);
    check_computed_runs(ctx, {true, 1024}, 33);
}

} // namespace

int main()
{
    static const tap_case cases[] = {
        {"runs of equal keys are folded, by == or by the caller's equality", known_answers,
         TAP_GPU},
        {"short outputs and unequal inputs are reported, and not overrun", bad_lengths, TAP_GPU},
        {"outputs may be discarded", discards, TAP_GPU},
        {"operands keep their order at every length and block size", every_length, TAP_GPU},
        {"a float sum has the same bits on every run", repeats_its_bits, TAP_GPU},
        {"inputs may be computed", computed_inputs, TAP_GPU},
        {"computed inputs may have billions of items", billions_of_items, TAP_GPU},
    };

    return TAP_RUN(cases);
}
