// SPDX-License-Identifier: MIT
// Sorts and short slices of them, against a whole sort by cub::DeviceRadixSort.
#include "cub-sort.cuh"
#include "order-families.h"

namespace bench
{
namespace
{

constexpr char peer_name[] = "cub::DeviceRadixSort";
constexpr unsigned few_keys = 23;
constexpr double hot_share = 0.6;

// Between -1 and 1.
__device__ double key_at(const problem &job, size_t i)
{
    const double along = double(i) / double(job.extent[2]);

    switch (job.variant) {
    case VARIANT_NORMAL:
        return sqrt(-2 * log(1 - fraction(i))) * cospi(2 * fraction(i, 1)) / 10;
    case VARIANT_SKEWED:
        return exp2(-30 * fraction(i) - 1);
    case VARIANT_HOT:
        return fraction(i, 1) < hot_share ? 0 : fraction(i);
    case VARIANT_FEW:
        return 2 * fraction(bench_hash(i) % few_keys) - 1;
    case VARIANT_ASCENDING:
        return along;
    case VARIANT_DESCENDING:
        return 1 - along;
    default:
        return 2 * fraction(i) - 1;
    }
}

template <class T>
void make_keys(const contest &on, const array<T> &x)
{
    const problem job = on.job;
    const double scale = std::is_integral_v<T> ? INT32_MAX : 1;

    generate(on, x, [=] __device__(size_t i) { return scale * key_at(job, i); });
}

// Sums of these are exact in a double. -0 counts as +0.
__device__ double fingerprint(double key)
{
    return double(bench_hash(uint64_t(__double_as_longlong(key + 0.0))) >> 40);
}

template <class T>
bool is_sorted_copy(const contest &on, const array<T> &x, const array<T> &y)
{
    const T *keys = x.data(), *sorted = y.data();

    return total(on, y.length() - 1,
                 [=] __device__(size_t i) { return !(sorted[i] <= sorted[i + 1]); }) == 0 &&
           total(on, y.length(), [=] __device__(size_t i) {
               return fingerprint(sorted[i]) - fingerprint(keys[i]);
           }) == 0;
}

// Whether a stable sort puts element a before element b.
template <class T>
__device__ bool precedes(const T *keys, size_t a, size_t b, bool descending)
{
    return keys[a] == keys[b] ? a < b : (keys[a] > keys[b]) == descending;
}

// The positions are in order, and no element that they leave out belongs among them.
template <class T>
bool starts_argsort(const contest &on, const array<T> &x, const array<int32_t> &positions,
                    bool descending)
{
    const T *keys = x.data();
    const int32_t *at = positions.data();
    const size_t n = x.length(), count = positions.length(), last = positions.at(count - 1);

    return total(on, count, [=] __device__(size_t i) { return size_t(at[i]) >= n; }) == 0 &&
           total(on, count - 1,
                 [=] __device__(size_t i) {
                     return !precedes(keys, at[i], at[i + 1], descending);
                 }) == 0 &&
           total(on, n, [=] __device__(size_t i) { return precedes(keys, i, last, descending); }) ==
               double(count - 1);
}

template <class T>
void time_cub_sort(contest &on, const array<T> &x, const array<T> &sorted)
{
    on.time_peer(peer_name, {[&] { sorted.poison(); }, cub_sort(on, x, sorted),
                             [&] { return is_sorted_copy(on, x, sorted); }});
}

// The peer has its 0, 1, 2, ... made beforehand.
template <class T>
void time_cub_argsort(contest &on, const array<T> &x)
{
    const array<T> sorted(on, x.length());
    const array<int32_t> counting(on, x.length()), positions(on, x.length());

    generate(on, counting, [] __device__(size_t i) { return i; });
    on.time_peer(peer_name,
                 {[&] { positions.poison(); }, cub_sort_pairs(on, x, sorted, counting, positions),
                  [&] { return starts_argsort(on, x, positions, false); }});
}

template <class T>
void race_sort(contest &on, const array<T> &x)
{
    const array<T> y(on, x.length());
    const auto ours = [&] {
        on.require_ok(GPUVEC_EVAL(on.ctx, "y = sort(x)", GPUVEC_AS("y", y.vector()),
                                  GPUVEC_AS("x", x.vector())));
    };

    time_cub_sort(on, x, y);
    on.time_ours({[&] { y.poison(); }, ours, [&] { return is_sorted_copy(on, x, y); }});
}

template <class T>
void race_median(contest &on, const array<T> &x)
{
    const array<T> sorted(on, x.length()), y(on, 1);
    const auto ours = [&] {
        on.require_ok(GPUVEC_EVAL(on.ctx, "y = sort(x)[len(x) / 2]", GPUVEC_AS("y", y.vector()),
                                  GPUVEC_AS("x", x.vector())));
    };

    time_cub_sort(on, x, sorted);
    on.time_ours({[&] { y.poison(); }, ours, [&] { return y.at(0) == sorted.at(x.length() / 2); }});
}

template <class T>
void race_argsort(contest &on, const array<T> &x)
{
    const array<int32_t> i(on, x.length());
    const auto ours = [&] {
        on.require_ok(GPUVEC_EVAL(on.ctx, "i = argsort(x)", GPUVEC_AS("i", i.vector()),
                                  GPUVEC_AS("x", x.vector())));
    };

    time_cub_argsort(on, x);
    on.time_ours({[&] { i.poison(); }, ours, [&] { return starts_argsort(on, x, i, false); }});
}

// CUB takes as long in either direction, so its ascending sort is the peer of both.
template <class T>
void race_top(contest &on, const array<T> &x, bool descending)
{
    const char *text = descending ? "i = argsort(x, descending=true)[:k]" : "i = argsort(x)[:k]";
    const int64_t k = on.job.number;
    const array<int32_t> i(on, size_t(k));
    const auto ours = [&] {
        on.require_ok(
            GPUVEC_EVAL(on.ctx, text, GPUVEC_AS("i", i.vector()), GPUVEC_AS("x", x.vector()), k));
    };

    time_cub_argsort(on, x);
    on.time_ours({[&] { i.poison(); }, ours, [&] { return starts_argsort(on, x, i, descending); }});
}

enum class wanted {
    keys,
    median,
    positions,
    smallest,
    largest
};

template <class T, wanted What>
void race(contest &on)
{
    const array<T> x(on, problem_elements(&on.job));

    make_keys(on, x);
    if (What == wanted::keys)
        race_sort(on, x);
    else if (What == wanted::median)
        race_median(on, x);
    else if (What == wanted::positions)
        race_argsort(on, x);
    else
        race_top(on, x, What == wanted::largest);
}

template <wanted What>
void hold_race(const contest_terms *terms, trial *one)
{
    const gpuvec_type type = one->problem.type;

    hold(terms, one,
         type == GPUVEC_F32   ? race<float, What>
         : type == GPUVEC_F64 ? race<double, What>
                              : race<int32_t, What>);
}

} // namespace
} // namespace bench

void contest_sort(const contest_terms *terms, trial *one)
{
    bench::hold_race<bench::wanted::keys>(terms, one);
}

void contest_argsort(const contest_terms *terms, trial *one)
{
    bench::hold_race<bench::wanted::positions>(terms, one);
}

void contest_top(const contest_terms *terms, trial *one)
{
    bench::hold_race<bench::wanted::smallest>(terms, one);
}

void contest_top_largest(const contest_terms *terms, trial *one)
{
    bench::hold_race<bench::wanted::largest>(terms, one);
}

void contest_top_middle(const contest_terms *terms, trial *one)
{
    bench::hold_race<bench::wanted::median>(terms, one);
}
