// SPDX-License-Identifier: MIT
// Scatter and folds inside a kernel. Include <gpuvec.cuh>, not this file.
//
// team is one_thread{} or whole_block{}. An input is a view, or anything else with size() and
// operator[]. Outputs must not overlap inputs, and functors must have no side effects.
#ifndef GPUVEC_CUDA_ALGORITHMS_CUH
#define GPUVEC_CUDA_ALGORITHMS_CUH

#include "team.cuh"
#include "view.cuh"

namespace gpuvec
{

// The input function(0), ..., function(length - 1), with no memory behind it.
template <class Function>
struct computed {
    size_t length;
    Function function;

    __host__ __device__ computed(size_t count, Function at) : length(count), function(at) {}
    __host__ __device__ size_t size() const
    {
        return length;
    }
    __device__ auto operator[](size_t index) const
    {
        return function(index);
    }
};

// Stands for an output of reduce_by_key that is not wanted.
struct discard {
};

// GPUVEC_ERROR_LENGTH: the inputs' lengths differ, and nothing was stored.
// GPUVEC_ERROR_INDEX: items with bad indices were left out, and first_bad is the first's position.
struct [[nodiscard]] scatter_result {
    gpuvec_status status;
    size_t first_bad;
};

// GPUVEC_ERROR_LENGTH: the inputs' lengths differ, and runs is 0; or an output is shorter than
// runs, and holds those that fit.
struct [[nodiscard]] runs_result {
    gpuvec_status status;
    size_t runs;
};

namespace detail
{

template <class Input>
using element_of = std::decay_t<decltype(std::declval<const Input &>()[0])>;

struct is_nonzero {
    template <class T>
    __device__ bool operator()(const T &value) const
    {
        return static_cast<bool>(value);
    }
};

struct always {
    __device__ bool operator()(size_t) const
    {
        return true;
    }
};

struct equal_to {
    template <class T>
    __device__ bool operator()(const T &a, const T &b) const
    {
        return a == b;
    }
};

template <class T>
__device__ bool has_room(const view<T> &out, size_t count)
{
    return count <= out.length;
}

__device__ inline bool has_room(discard, size_t)
{
    return true;
}

template <class T, class Value>
__device__ void store_if_room(const view<T> &out, size_t index, const Value &value)
{
    if (index < out.length)
        out[index] = static_cast<T>(value);
}

template <class Value>
__device__ void store_if_room(discard, size_t, const Value &)
{
}

// A stretch of items: how many runs start in it, and the fold of the items since the last start.
template <class T>
struct stretch {
    size_t starts;
    T tail;
};

} // namespace detail

// out[indices[i]] = values[i] wherever test(conditions[i]) holds. Of repeated indices, one_thread
// stores the last, and whole_block any.
template <class Team, class Values, class Indices, class Conditions, class Out,
          class Test = detail::is_nonzero>
__device__ scatter_result scatter_if(Team team, const Values &values, const Indices &indices,
                                     const Conditions &conditions, const view<Out> &out,
                                     Test test = {})
{
    static_assert(std::is_integral_v<detail::element_of<Indices>>, "indices are integers");
    const size_t length = values.size();
    size_t own_first_bad = length;
    size_t first_bad = length;

    detail::team_sync(team);
    if (indices.size() != length || conditions.size() != length)
        return {GPUVEC_ERROR_LENGTH, length};
    for (size_t i = detail::team_rank(team); i < length; i += detail::team_size(team)) {
        if (!test(conditions[i]))
            continue;

        // A negative index becomes one past any length.
        const auto index = static_cast<size_t>(indices[i]);

        if (index < out.length)
            out[index] = static_cast<Out>(values[i]);
        else
            own_first_bad = min(own_first_bad, i);
    }
    detail::fold_across(team, own_first_bad, detail::team_size(team), first_bad,
                        [](size_t a, size_t b) { return min(a, b); });
    return {first_bad == length ? GPUVEC_OK : GPUVEC_ERROR_INDEX, first_bad};
}

// out[indices[i]] = values[i].
template <class Team, class Values, class Indices, class Out>
__device__ scatter_result scatter(Team team, const Values &values, const Indices &indices,
                                  const view<Out> &out)
{
    return gpuvec::scatter_if(team, values, indices, computed(values.size(), detail::always{}),
                              out);
}

// Folds initial and then the values, in order and in initial's type. op is associative.
template <class Team, class Values, class T, class Op>
__device__ T reduce(Team team, const Values &values, T initial, Op op)
{
    detail::team_sync(team);
    return detail::scan(
        team, 0, values.size(), initial, [&](size_t i) { return static_cast<T>(values[i]); },
        [&](const T &a, const T &b) { return static_cast<T>(op(a, b)); }, detail::no_visit{});
}

// Folds each run of neighbouring keys that are equal(earlier, later), in order and in the type that
// op returns. A run's key is its first. Each output is a view or discard{}.
template <class Team, class Keys, class Values, class OutKeys, class OutValues, class Op,
          class Equal = detail::equal_to>
__device__ runs_result reduce_by_key(Team team, const Keys &keys, const Values &values,
                                     const OutKeys &out_keys, const OutValues &out_values, Op op,
                                     Equal equal = {})
{
    using T = std::decay_t<decltype(op(values[0], values[0]))>;
    using stretch = detail::stretch<T>;
    const size_t length = keys.size();

    detail::team_sync(team);
    if (values.size() != length || length == 0)
        return {values.size() == length ? GPUVEC_OK : GPUVEC_ERROR_LENGTH, 0};

    const stretch all = detail::scan(
        team, 1, length, stretch{1, static_cast<T>(values[0])},
        [&](size_t i) {
            return stretch{equal(keys[i - 1], keys[i]) ? 0U : 1U, static_cast<T>(values[i])};
        },
        [&](const stretch &a, const stretch &b) {
            return stretch{a.starts + b.starts,
                           b.starts ? b.tail : static_cast<T>(op(a.tail, b.tail))};
        },
        [&](size_t i, const stretch &before, const stretch &item) {
            if (!item.starts)
                return;
            detail::store_if_room(out_values, before.starts - 1, before.tail);
            detail::store_if_room(out_keys, before.starts, keys[i]);
        });
    const size_t runs = all.starts;
    const bool fits = detail::has_room(out_keys, runs) && detail::has_room(out_values, runs);

    if (detail::team_rank(team) == 0) {
        detail::store_if_room(out_keys, 0, keys[0]);
        detail::store_if_room(out_values, runs - 1, all.tail);
    }
    detail::team_sync(team);
    return {fits ? GPUVEC_OK : GPUVEC_ERROR_LENGTH, runs};
}

} // namespace gpuvec

#endif
