// SPDX-License-Identifier: MIT
// Puts the same flushes through libgpusparse and its peers, and checks that all agree.
#pragma once

#include <vector>

#include "sparse-data.cuh"
#include "sparse-peers.cuh"
#include "sparse.h"

constexpr size_t timed_runs = 7;

constexpr size_t two_to(int power)
{
    return size_t{1} << power;
}

// A map of i64 keys and one summed f32 column, in a context of its own whose memory is counted.
class measured_map
{
  public:
    explicit measured_map(size_t width);
    ~measured_map();
    measured_map(const measured_map &) = delete;
    measured_map &operator=(const measured_map &) = delete;

    struct vectors {
        gpuvec_vector *keys, *values;
    };

    // The vectors live as long as this object.
    vectors wrap(const pairs &memory);
    void load(const vectors &store);
    void insert(const vectors &batch);
    void sync();
    // The entries in key order, until the map next changes.
    pairs entries();

    gpuvec_context *ctx = nullptr;
    gpusparse_map *map = nullptr;
    size_t peak_bytes = 0;

  private:
    static void *allocate(void *self, gpuvec_memory memory, size_t bytes);
    static void release(void *self, gpuvec_memory memory, void *pointer, size_t bytes);

    const size_t width;
    size_t live_bytes = 0;
    std::vector<gpuvec_vector *> wrapped;
};

struct flush_workload {
    size_t stored;
    size_t batch;
    key_shape shape;
    int key_bits;
    size_t width = 1;
    // If not 0, the time is the mean of that many flushes and one read of the sorted keys.
    size_t series = 0;
};

struct flush_figures {
    double ours, thrust, cub; // microseconds
    size_t peak_bytes;
    bool correct;
};

flush_figures time_flushes(const flush_workload &work);
// The peers' side alone. ours is what their results must equal.
void time_peers(const flush_workload &work, const pairs &store, const pairs &batches,
                const pairs &ours, flush_figures &figures);
