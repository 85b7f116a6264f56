// SPDX-License-Identifier: MIT
// How a flush copes with hostile keys, with larger maps, and with each size of batch.
#include <algorithm>
#include <string>

#include "sparse-contest.cuh"

namespace
{

struct hostile_shape {
    const char *name;
    key_shape shape;
    int key_bits;
};

const hostile_shape hostile_shapes[] = {
    {"one-key", key_shape::one_key, 26},   {"distinct", key_shape::distinct, 24},
    {"reversed", key_shape::reversed, 26}, {"clustered", key_shape::clustered, 62},
    {"outlier", key_shape::outlier, 62},
};

// Each shape goes into an empty map, and into one of 2^24 entries.
void run_hostile()
{
    for (const hostile_shape &hostile : hostile_shapes) {
        for (const size_t stored : {size_t{0}, two_to(24)}) {
            const std::string name =
                std::string("hostile-") + hostile.name + (stored ? "-grow" : "-build");

            if (!bench_wanted(name.c_str()))
                continue;

            const flush_figures figures =
                time_flushes({stored, two_to(24), hostile.shape, hostile.key_bits});

            if (bench_verify(name.c_str(), figures.correct)) {
                bench_report(name.c_str(), figures.ours, "Thrust", figures.thrust, 0.9);
                bench_report(name.c_str(), figures.ours, "CUB", figures.cub, 0);
            }
        }
    }
}

// The peer of each size is the smallest size's figure, scaled up in proportion.
void run_scale(const std::string &study, bool grows)
{
    constexpr int least = 24, most = 28;
    flush_figures smallest = {};

    if (!bench_wanted(study.c_str()))
        return;
    for (int power = least; power <= most; power++) {
        const size_t n = two_to(power);
        const std::string name = study + "-2^" + std::to_string(power);
        const flush_figures figures =
            time_flushes({grows ? n : 0, grows ? n / 4 : n, key_shape::random, power + 2});
        const double factor = double(two_to(power - least));
        const double target = power == least ? 0 : 1.0;

        if (!bench_verify(name.c_str(), figures.correct))
            return;
        if (power == least)
            smallest = figures;
        bench_report(name.c_str(), figures.ours, "linear", smallest.ours * factor, target);
        bench_report((name + "-memory").c_str(), double(figures.peak_bytes) / two_to(20),
                     "linear, MiB", double(smallest.peak_bytes) * factor / two_to(20), target);
    }
}

// A point is the mean of a series, so that work which a flush puts off is paid for.
void run_sweep()
{
    for (int power = 4; power <= 26; power += 2) {
        const size_t batch = two_to(power);
        const size_t series = std::clamp(two_to(24) / batch, size_t{1}, size_t{256});
        const std::string name = "sweep-" + std::to_string(batch);

        if (!bench_wanted(name.c_str()))
            continue;

        const flush_figures figures =
            time_flushes({two_to(26), batch, key_shape::random, 28, 1, series});

        if (bench_verify(name.c_str(), figures.correct)) {
            bench_report(name.c_str(), figures.ours, "Thrust", figures.thrust, 0);
            bench_report(name.c_str(), figures.ours, "CUB", figures.cub, 0);
        }
    }
}

} // namespace

void run_gpu_studies(void)
{
    run_hostile();
    run_scale("scale-build", false);
    run_scale("scale-grow", true);
    run_sweep();
}
