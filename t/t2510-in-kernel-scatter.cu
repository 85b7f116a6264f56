// SPDX-License-Identifier: MIT
// gpuvec::scatter and scatter_if inside a kernel, by one thread and by blocks of any size.
#include <numeric>

#include "algorithms/teams.cuh"

namespace
{

using ints = std::vector<int32_t>;
using indices = std::vector<int64_t>;

struct is_odd {
    __device__ bool operator()(int32_t value) const
    {
        return value % 2 != 0;
    }
};

enum form {
    plain,
    if_nonzero,
    if_odd
};

struct scatter_call {
    form kind;
    gpuvec::view<const int32_t> values, conditions;
    gpuvec::view<const int64_t> index;
    gpuvec::view<int32_t> out;

    template <class Team>
    __device__ returned operator()(Team team) const
    {
        const gpuvec::scatter_result result =
            kind == plain ? gpuvec::scatter(team, values, index, out)
            : kind == if_nonzero
                ? gpuvec::scatter_if(team, values, index, conditions, out)
                : gpuvec::scatter_if(team, values, index, conditions, out, is_odd{});

        return {result.status, static_cast<int64_t>(result.first_bad)};
    }
};

struct trial {
    form kind;
    ints values;
    indices index;
    ints conditions;
    ints expected; // from zeros
    returned result;
};

// The output is every other element of a longer vector, so that a stray store shows.
bool scatters(gpuvec_context *ctx, const team_shape &shape, const trial &t)
{
    ints all(2 * t.expected.size() + 3, 0);
    const gpuvec_vector *guarded = vector_of(ctx, all);
    const scatter_call call{t.kind, checked_view<const int32_t>(vector_of(ctx, t.values)),
                            checked_view<const int32_t>(vector_of(ctx, t.conditions)),
                            checked_view<const int64_t>(vector_of(ctx, t.index)),
                            checked_view<int32_t>(kept_view(guarded, 2, t.expected.size(), 2))};

    for (size_t i = 0; i < t.expected.size(); i++)
        all[2 + 2 * i] = t.expected[i];
    return team_returns(ctx, shape, call, t.result) && CHECK_HOLDS(guarded, all);
}

void check_trials(gpuvec_context *ctx, const std::vector<trial> &trials)
{
    for (const trial &t : trials)
        for_each_team([&](const team_shape &shape) { return scatters(ctx, shape, t); });
}

void known_answers(gpuvec_context *ctx)
{
    const ints values{0, 1, 2, 3, 4}, some{0, 0, 0, 1, 0, 0, 0, 3};
    const indices index{6, 3, 1, 7, 2};

    check_trials(ctx, {{plain, values, index, {}, {0, 2, 4, 1, 0, 0, 0, 3}, {GPUVEC_OK, 5}},
                       {if_nonzero, values, index, {0, 1, 0, 1, 0}, some, {GPUVEC_OK, 5}},
                       {if_odd, values, index, {2, 1, 4, -3, 6}, some, {GPUVEC_OK, 5}},
                       {plain, {}, {}, {}, {0}, {GPUVEC_OK, 0}}});
}

void bad_indices(gpuvec_context *ctx)
{
    const ints values{1, 2, 3, 4, 5};
    const indices index{0, 3, -1, (int64_t{1} << 32) + 1, 2};

    check_trials(ctx,
                 {{plain, values, index, {}, {1, 0, 5}, {GPUVEC_ERROR_INDEX, 1}},
                  {if_nonzero, values, index, {1, 0, 1, 1, 1}, {1, 0, 5}, {GPUVEC_ERROR_INDEX, 2}},
                  {if_nonzero, values, index, {1, 0, 0, 0, 1}, {1, 0, 5}, {GPUVEC_OK, 5}}});
}

void unequal_lengths(gpuvec_context *ctx)
{
    check_trials(ctx, {{plain, {1, 2}, {0}, {}, {0, 0}, {GPUVEC_ERROR_LENGTH, 2}},
                       {if_nonzero, {1, 2}, {0, 1}, {1}, {0, 0}, {GPUVEC_ERROR_LENGTH, 2}}});
}

void more_items_than_threads(gpuvec_context *ctx)
{
    const int32_t n = 5003;
    trial t{plain, ints(n), indices(n), {}, ints(n), {GPUVEC_ERROR_INDEX, 3071}};

    std::iota(t.values.begin(), t.values.end(), 1);
    for (int32_t i = 0; i < n; i++) {
        t.index[i] = i == 3071 || i == 4096 ? n : i * 1000 % n;
        if (t.index[i] < n)
            t.expected[t.index[i]] = t.values[i];
    }
    check_trials(ctx, {t});
}

} // namespace

int main()
{
    static const tap_case cases[] = {
        {"values go to their indices, where the condition holds", known_answers, TAP_GPU},
        {"a bad index touches nothing, and the first that is selected is reported", bad_indices,
         TAP_GPU},
        {"inputs of unequal lengths store nothing", unequal_lengths, TAP_GPU},
        {"a block takes more items than it has threads", more_items_than_threads, TAP_GPU},
    };

    return TAP_RUN(cases);
}
