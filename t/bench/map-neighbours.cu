// SPDX-License-Identifier: MIT
// Sums each cell's six neighbours in a spherical shell, against a kernel that knows the grid.
#include <cmath>

#include "cub-scan.cuh"
#include "map-contest.cuh"

namespace bench
{
namespace
{

// A shell in the middle of a cube, whose rows run along x. No cell is on a face of the cube.
struct shell {
    // It has some 10% more cells than the problem, which takes the first of them.
    explicit shell(const problem &job)
    {
        const auto thickness = static_cast<int>(job.number);
        const double area = static_cast<double>(job.extent[1]) / thickness;

        inner = static_cast<int>(1.04 * std::sqrt(area / (4 * M_PI)));
        outer = inner + thickness;
        while (side() < 2 * (outer + 1))
            side_bits++;
        field = job.variant == VARIANT_PACKED ? key_bits(job) / 3 : side_bits;
        require(field >= side_bits && 3 * field <= key_bits(job), "the keys are too short");
    }

    __host__ __device__ int side() const
    {
        return 1 << side_bits;
    }
    __device__ bool has(int row, int x) const
    {
        const int a = x - side() / 2, b = (row & (side() - 1)) - side() / 2;
        const int c = (row >> side_bits) - side() / 2, square = a * a + b * b + c * c;

        return square >= inner * inner && square < outer * outer;
    }
    __device__ uint64_t key_of(int row, int x) const
    {
        return (uint64_t(row >> side_bits) << field | (row & (side() - 1))) << field | x;
    }
    __device__ uint32_t row_of(uint64_t key) const
    {
        return uint32_t(key >> 2 * field) << side_bits | (uint32_t(key >> field) & (side() - 1));
    }

    int inner, outer, side_bits = 1;
    int field; // a coordinate's bits in a key
};

// Lists the cells' keys, and where each row starts among them.
template <class Key>
void list_cells(const contest &on, const shell &grid, const array<Key> &keys,
                const array<int32_t> &row_starts)
{
    const int n = static_cast<int>(keys.length());
    int32_t *starts = row_starts.data();
    Key *key = keys.data();

    generate(on, row_starts, [=] __device__(size_t row) {
        int count = 0;

        for (int x = 0; x < grid.side(); x++)
            count += grid.has(int(row), x);
        return count;
    });
    cub_scan(on, GPUVEC_SCAN_EXCLUSIVE, row_starts, row_starts)();
    require(row_starts.at(row_starts.length() - 1) >= n, "the shell has too few cells");
    for_each(on, row_starts.length(), [=] __device__(size_t row) {
        int next = starts[row] = min(starts[row], n);

        for (int x = 0; x < grid.side() && next < n; x++)
            if (grid.has(int(row), x))
                key[next++] = Key(grid.key_of(int(row), x));
    });
}

// Looks next door along x, and bisects one row for each other neighbour.
template <class Key, class T>
__global__ void neighbours_kernel(shell grid, const int32_t *row_starts, const Key *keys,
                                  const T *values, uint32_t n, T *out)
{
    const auto i = static_cast<uint32_t>(thread_index());

    if (i >= n)
        return;

    const Key key = keys[i], along_y = Key{1} << grid.field, along_z = along_y << grid.field;
    const uint32_t row = grid.row_of(key);
    const auto value_in = [&](uint32_t other, Key wanted) {
        const uint32_t stop = row_starts[other + 1];
        const uint32_t at = bisect(keys, row_starts[other], stop, wanted);

        return at < stop && keys[at] == wanted ? values[at] : 0;
    };

    out[i] = (i > 0 && keys[i - 1] == key - 1 ? values[i - 1] : 0) +
             (i + 1 < n && keys[i + 1] == key + 1 ? values[i + 1] : 0) +
             value_in(row - 1, key - along_y) + value_in(row + 1, key + along_y) +
             value_in(row - grid.side(), key - along_z) +
             value_in(row + grid.side(), key + along_z);
}

template <class Key, class T>
void sum_neighbours(contest &on)
{
    const auto n = static_cast<uint32_t>(on.job.extent[1]);
    const shell grid(on.job);
    const int64_t row = int64_t{1} << grid.field, plane = row * row;
    const array<Key> keys(on, n, on.job.key_type);
    const array<T> values(on, n), sums(on, n), expected(on, n);
    const array<int32_t> row_starts(on, size_t(grid.side()) * grid.side() + 1);
    const contest_map map(on, "sum");
    gpuvec_vector *by_key;

    list_cells(on, grid, keys, row_starts);
    generate(on, values, [] __device__(size_t i) { return tag_of(i); });
    map.add(keys.vector(), values.vector());
    on.require_ok(gpusparse_by_key(map.get(), "value", &by_key));

    const owned_vector u(by_key), k = map.view(nullptr);
    const auto theirs = [&] {
        neighbours_kernel<<<blocks_for(n), block_threads, 0, on.stream>>>(
            grid, row_starts.data(), keys.data(), values.data(), n, expected.data());
        require(cudaGetLastError());
    };
    const auto ours = [&] {
        on.require_ok(GPUVEC_EVAL(
            on.ctx,
            "sums = u[k - 1] + u[k + 1] + u[k - row] + u[k + row] + u[k - plane] + u[k + plane]",
            GPUVEC_AS("sums", sums.vector()), GPUVEC_AS("u", u.get()), GPUVEC_AS("k", k.get()), row,
            plane));
    };
    const auto clear = [&] { expected.zero(); };

    on.time_peer("a kernel with a table of rows", {clear, theirs, nullptr});
    on.time_ours({[&] { sums.poison(); }, ours, [&] { return equal(on, sums, expected); }});
}

} // namespace
} // namespace bench

void contest_neighbours(const contest_terms *terms, trial *one)
{
    bench::hold(terms, one, FOR_MAP_TYPES(one->problem, bench::sum_neighbours));
}
