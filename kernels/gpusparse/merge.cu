// SPDX-License-Identifier: MIT
// Merges two lists of entries: each tile finds where its rows come from, and moves every array.
#include "tiles.cuh"

namespace gsp
{
namespace
{

// Wide rows make for shorter tiles.
constexpr uint64_t tile_bytes = 64 << 10;
constexpr unsigned wide_rows_in_flight = 4;

// Up to here a warp searches for each split, which takes fewer trips to memory but more loads.
constexpr unsigned few_tiles = 4096;

// gsp_merge_split, 32 ways a time.
__device__ uint64_t split_by_warp(const gsp_merge_job &job, uint64_t rank)
{
    uint64_t low = rank - gsp_min(rank, job.b_count), high = gsp_min(rank, job.a_count);

    while (low < high) {
        const uint64_t gap = gsp_divide_up(high - low, warp_size);
        const uint64_t probe = low + (lane() + 1) * gap - 1;

        low += gap * __popc(lanes_where(probe < high && gsp_merge_takes_a(&job, rank, probe)));
        high = gsp_min(high, low + gap - 1);
    }
    return low;
}

// The work area has the splits, one more than the tiles, and then the states of the look-back.
__global__ void __launch_bounds__(threads)
    split_kernel(const __grid_constant__ gsp_merge_job job, unsigned rows, unsigned tiles)
{
    const bool by_warp = tiles <= few_tiles;
    const uint64_t tile = by_warp ? blockIdx.x * warps + warp()
                                  : static_cast<uint64_t>(blockIdx.x) * threads + threadIdx.x;
    const uint64_t rank = gsp_min(tile * rows * threads, job.a_count + job.b_count);

    wait_for_earlier_kernels();
    if (tile > tiles)
        return;

    const uint64_t split = by_warp ? split_by_warp(job, rank) : gsp_merge_split(&job, rank);

    if (by_warp && lane())
        return;
    job.work[tile] = split;
    if (tile < tiles && (job.removed || job.drops))
        job.work[tiles + 1 + tile] = 0;
}

// A source numbers a tile's rows from a, and then its rows from b.
struct tile_rows {
    uint64_t a_first, b_first, to_first;
    unsigned a_count, count;
    const uint16_t *sources;
};

template <class Unit>
__device__ const Unit *row_at(const gsp_merged_array &array, const tile_rows &tile, unsigned source,
                              uint64_t units)
{
    const Unit *a = static_cast<const Unit *>(array.a) + tile.a_first * units;
    const Unit *b = static_cast<const Unit *>(array.b) + tile.b_first * units;

    return source < tile.a_count ? a + source * units : b + (source - tile.a_count) * units;
}

__device__ bool has_row(const gsp_merged_array &array, const tile_rows &tile, unsigned place)
{
    return place < tile.count && (array.b || tile.sources[place] < tile.a_count);
}

template <class Unit>
__device__ void move_scalars(const gsp_merged_array &array, const tile_rows &tile)
{
    Unit *to = static_cast<Unit *>(array.to) + tile.to_first;
    Unit held[most_rows];

#pragma unroll
    for (unsigned row = 0, i = threadIdx.x; row < most_rows; row++, i += threads)
        if (has_row(array, tile, i))
            held[row] = *row_at<Unit>(array, tile, tile.sources[i], 1);
#pragma unroll
    for (unsigned row = 0, i = threadIdx.x; row < most_rows; row++, i += threads)
        if (has_row(array, tile, i))
            to[i] = held[row];
}

// Neighbouring threads share a row, as many as it has units for, rounded down to a power of two.
template <class Unit>
__device__ void move_units(const gsp_merged_array &array, const tile_rows &tile)
{
    const uint64_t units = array.row_bytes / sizeof(Unit);
    const unsigned team_bits = 31 - __clz(static_cast<unsigned>(gsp_min(units, threads)));
    const unsigned team = 1U << team_bits, teams = threads >> team_bits;
    Unit *to = static_cast<Unit *>(array.to) + tile.to_first * units;

    for (unsigned first = threadIdx.x >> team_bits; first < tile.count;
         first += wide_rows_in_flight * teams) {
        for (uint64_t unit = threadIdx.x % team; unit < units; unit += team) {
            Unit held[wide_rows_in_flight];

#pragma unroll
            for (unsigned k = 0, row = first; k < wide_rows_in_flight; k++, row += teams)
                if (has_row(array, tile, row))
                    held[k] = row_at<Unit>(array, tile, tile.sources[row], units)[unit];
#pragma unroll
            for (unsigned k = 0, row = first; k < wide_rows_in_flight; k++, row += teams)
                if (has_row(array, tile, row))
                    to[row * units + unit] = held[k];
        }
    }
}

template <bool only_scalars>
__device__ void move_column(const gsp_merged_array &array, const tile_rows &tile)
{
    if (only_scalars && array.row_bytes == 4)
        move_scalars<uint32_t>(array, tile);
    else if (only_scalars)
        move_scalars<uint64_t>(array, tile);
    else if (array.row_bytes % 16 == 0)
        move_units<uint4>(array, tile);
    else if (array.row_bytes % 8 == 0)
        move_units<uint64_t>(array, tile);
    else if (array.row_bytes % 4 == 0)
        move_units<uint32_t>(array, tile);
    else
        move_units<uint8_t>(array, tile);
}

// The first list's rows travel while the keys are merged.
__device__ void prefetch_rows(const gsp_merged_array &array, const tile_rows &tile)
{
    prefetch_range(row_at<char>(array, tile, 0, array.row_bytes),
                   static_cast<unsigned>(gsp_min(tile.a_count * array.row_bytes, tile_bytes)));
}

template <class Key>
__device__ void load_codes(const gsp_merge_job &job, const tile_rows &tile, Key sign, Key *codes)
{
    Key held[most_rows];

#pragma unroll
    for (unsigned row = 0, i = threadIdx.x; row < most_rows; row++, i += threads)
        if (i < tile.count)
            held[row] = *row_at<Key>(job.keys, tile, i, 1);
#pragma unroll
    for (unsigned row = 0, i = threadIdx.x; row < most_rows; row++, i += threads)
        if (i < tile.count)
            codes[i] = held[row] ^ sign;
}

// Sets a bit at the merged place of each row from b, which is mostly by far the shorter list.
template <class Key>
__device__ void place_b(const tile_rows &tile, const Key *codes, unsigned *from_b)
{
    for (unsigned source = tile.a_count + threadIdx.x; source < tile.count; source += threads) {
        const Key code = codes[source];
        unsigned low = 0, high = tile.a_count;

        while (low < high) {
            const unsigned middle = (low + high) / 2;

            if (codes[middle] < code)
                low = middle + 1;
            else
                high = middle;
        }
        low += source - tile.a_count;
        atomicOr(&from_b[low / warp_size], 1U << low % warp_size);
    }
}

__device__ void list_sources(const tile_rows &tile, const unsigned (&from_b)[most_tile / warp_size],
                             uint16_t *sources)
{
    const unsigned first_word = warp() * most_rows;
    unsigned before = count_bits_before_warp(from_b);

#pragma unroll
    for (unsigned row = 0; row < most_rows; row++) {
        const unsigned word = from_b[first_word + row], place = place_in_tile(most_rows, row);
        const unsigned b = before + count_before_lane(word);

        sources[place] = static_cast<uint16_t>(word >> lane() & 1 ? tile.a_count + b : place - b);
        before += __popc(word);
    }
}

// Lists the rows that stay, and finds where they go. source_at gives the source of a thread's row,
// or no_source.
constexpr unsigned no_source = UINT32_MAX;

template <class SourceAt>
__device__ void list_kept(const gsp_merge_job &job, tile_rows &tile, uint16_t *sources,
                          SourceAt source_at)
{
    __shared__ unsigned kept_by_warp[warps];
    __shared__ uint64_t kept_before;
    unsigned own[most_rows], count = 0;

#pragma unroll
    for (unsigned row = 0; row < most_rows; row++) {
        const unsigned source = source_at(row);
        const bool keeps = source != no_source;
        const lane_mask ballot = lanes_where(keeps);

        own[row] = keeps ? (count + count_before_lane(ballot)) << 16 | source : no_source;
        count += __popc(ballot);
    }
    const block_count kept = count_across_block(kept_by_warp, count);

#pragma unroll
    for (unsigned row = 0; row < most_rows; row++)
        if (own[row] != no_source)
            sources[kept.before_warp + (own[row] >> 16)] = static_cast<uint16_t>(own[row]);
    if (warp() == 0) {
        const uint64_t before = count_before_block(job.work + gridDim.x + 1, kept.total);

        if (lane() == 0)
            kept_before = before;
    }
    __syncthreads();
    tile.count = kept.total;
    tile.to_first = kept_before;
}

__device__ void drop_removed(const gsp_merge_job &job, tile_rows &tile, uint16_t *sources)
{
    list_kept(job, tile, sources, [&](unsigned row) {
        const unsigned place = place_in_tile(most_rows, row), source = sources[place];
        const bool keeps = place < tile.count && (source >= tile.a_count ||
                                                  !gsp_merge_drops(&job, tile.a_first + source));

        return keeps ? source : no_source;
    });
}

// Columns of 4 or 8 bytes need fewer registers than the others, so more of their tiles run at once.
template <class Key, bool only_scalars>
__global__ void __launch_bounds__(threads, only_scalars ? resident_blocks : 4)
    merge_kernel(const __grid_constant__ gsp_merge_job job, unsigned rows)
{
    __shared__ Key codes[most_tile];
    __shared__ uint16_t sources[most_tile];
    __shared__ unsigned from_b[most_tile / warp_size];

    wait_for_earlier_kernels();

    const auto sign = static_cast<Key>(gpusparse_sign_bit_(job.key_type));
    const uint64_t first = static_cast<uint64_t>(blockIdx.x) * rows * threads;
    const uint64_t a_first = job.work[blockIdx.x];
    tile_rows tile = {
        a_first,
        first - a_first,
        first,
        static_cast<unsigned>(job.work[blockIdx.x + 1] - a_first),
        static_cast<unsigned>(gsp_min(rows * threads, job.a_count + job.b_count - first)),
        sources,
    };

    if (threadIdx.x < job.column_count)
        prefetch_rows(job.columns[threadIdx.x], tile);
    if (threadIdx.x < most_tile / warp_size)
        from_b[threadIdx.x] = 0;
    load_codes(job, tile, sign, codes);
    __syncthreads();
    place_b(tile, codes, from_b);
    __syncthreads();
    list_sources(tile, from_b, sources);
    __syncthreads();
    if (job.removed)
        drop_removed(job, tile, sources);
    for (unsigned c = 0; c < job.column_count; c++)
        move_column<only_scalars>(job.columns[c], tile);
    for (unsigned i = threadIdx.x; i < tile.count; i += threads)
        static_cast<Key *>(job.keys.to)[tile.to_first + i] = codes[sources[i]] ^ sign;
}

// Of wide rows, only those stretches are worth fetching whole in which many stay.
__device__ void prefetch_kept_rows(const gsp_merge_job &job, uint64_t first,
                                   const uint8_t (&drops)[most_rows])
{
#pragma unroll
    for (unsigned row = 0; row < most_rows; row++) {
        const lane_mask kept = lanes_where(!drops[row]);

        if (lane() >= job.column_count || __popc(kept) < int{warp_size} / 3)
            continue;

        const gsp_merged_array &array = job.columns[lane()];
        const uint64_t start = first + place_in_tile(most_rows, row) - lane();

        prefetch_range(static_cast<const char *>(array.a) + start * array.row_bytes,
                       static_cast<unsigned>(
                           gsp_min((last_of(kept) + 1) * array.row_bytes, tile_bytes / warps)));
    }
}

// A merge with nothing. The rows travel to the cache while the tile counts those before it.
template <class Key, bool only_scalars>
__global__ void __launch_bounds__(threads, only_scalars ? resident_blocks : 4)
    compact_kernel(const __grid_constant__ gsp_merge_job job, unsigned rows)
{
    __shared__ uint16_t sources[most_tile];

    wait_for_earlier_kernels();

    const uint64_t first = static_cast<uint64_t>(blockIdx.x) * rows * threads;
    const auto count = static_cast<unsigned>(gsp_min(rows * threads, job.a_count - first));
    tile_rows tile = {first, 0, first, count, count, sources};
    uint8_t drops[most_rows];

#pragma unroll
    for (unsigned row = 0; row < most_rows; row++) {
        const unsigned place = place_in_tile(most_rows, row);

        drops[row] = place < count ? job.drops[first + place] : 1;
    }
    if (!only_scalars)
        prefetch_kept_rows(job, first, drops);
    if (only_scalars && threadIdx.x < job.column_count)
        prefetch_rows(job.columns[threadIdx.x], tile);
    else if (threadIdx.x == job.column_count)
        prefetch_rows(job.keys, tile);
    list_kept(job, tile, sources,
              [&](unsigned row) { return drops[row] ? no_source : place_in_tile(most_rows, row); });
    move_scalars<Key>(job.keys, tile);
    for (unsigned c = 0; c < job.column_count; c++)
        move_column<only_scalars>(job.columns[c], tile);
    if (blockIdx.x == gridDim.x - 1 && threadIdx.x == 0)
        *job.kept = tile.to_first + tile.count;
}

template <class Key>
auto kernel_for(const gsp_merge_job &job, bool only_scalars)
{
    if (job.drops)
        return only_scalars ? compact_kernel<Key, true> : compact_kernel<Key, false>;
    return only_scalars ? merge_kernel<Key, true> : merge_kernel<Key, false>;
}

} // namespace

size_t merge_words(uint64_t entries)
{
    return 2 * gsp_divide_up(entries, threads) + 1;
}

gpuvec_status merge(gpuvec_context *ctx, const gsp_merge_job *job)
{
    const uint64_t total = job->a_count + job->b_count;
    uint64_t row_bytes = job->keys.row_bytes;
    bool only_scalars = true;

    for (uint32_t c = 0; c < job->column_count; c++) {
        row_bytes += job->columns[c].row_bytes;
        only_scalars &= job->columns[c].row_bytes == 4 || job->columns[c].row_bytes == 8;
    }
    return cuda_call(ctx, [&](cudaStream_t stream) {
        const auto rows = static_cast<unsigned>(
            gsp_min(rows_for(total), gsp_divide_up(tile_bytes / threads, row_bytes)));
        const unsigned tiles = blocks_for(total, rows * threads);
        const auto kernel = gpusparse_is_wide_(job->key_type)
                                ? kernel_for<uint64_t>(*job, only_scalars)
                                : kernel_for<uint32_t>(*job, only_scalars);
        const unsigned splitters = blocks_for(tiles + 1, tiles <= few_tiles ? warps : threads);
        const cudaError_t error =
            launch_chained(split_kernel, {splitters, threads}, stream, *job, rows, tiles);

        return error == cudaSuccess ? launch_chained(kernel, {tiles, threads}, stream, *job, rows)
                                    : error;
    });
}

} // namespace gsp
