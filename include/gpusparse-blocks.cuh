// SPDX-License-Identifier: MIT
// A flush that merges whole rows with a device functor. Include <gpusparse.cuh>, not this file.
#ifndef GPUSPARSE_BLOCKS_CUH
#define GPUSPARSE_BLOCKS_CUH

#include <gpusparse-view.h>
#include <gpuvec-cuda/map.cuh>

#include <cstring>

namespace gpusparse
{
namespace detail
{

constexpr unsigned merge_threads = 128;

// Three parts of a flush's pattern, and the rows.
template <class T>
struct block_job {
    gpuvec::view<const int64_t> order, item_positions, entry_positions;
    gpuvec::view<const T> rows;
    gpuvec::view<T> column;
    size_t width;

    __device__ int64_t position_at(size_t place) const
    {
        return item_positions[order[place]];
    }
    __device__ gpuvec::view<const T> row_at(size_t place) const
    {
        return rows.slice(order[place] * width, width);
    }
    // With no removals, the earlier entries' positions ascend.
    __device__ bool is_new(int64_t position) const
    {
        const uint64_t at = gpusparse_bisect_(entry_positions.data, GPUVEC_U64, 0,
                                              entry_positions.length, position);

        return at == entry_positions.length || entry_positions[at] != position;
    }
};

// A thread has a place in the sorted batch. The first of each key's does that key's work.
template <class T, class Merge>
__global__ void __launch_bounds__(merge_threads) merge_kernel(block_job<T> job, Merge merge)
{
    size_t place = size_t{blockIdx.x} * merge_threads + threadIdx.x;

    if (place >= job.order.length)
        return;

    const int64_t position = job.position_at(place);
    const gpuvec::view<T> stored = job.column.slice(position * job.width, job.width);

    if (place && job.position_at(place - 1) == position)
        return;
    if (job.is_new(position)) {
        const gpuvec::view<const T> first = job.row_at(place++);

        for (size_t i = 0; i < job.width; i++)
            stored[i] = first[i];
    }
    for (; place < job.order.length && job.position_at(place) == position; place++)
        merge(stored, job.row_at(place));
}

// The steps of flush_blocks. Each says whether it succeeded, and otherwise sets the result.
template <class T>
class block_flush
{
  public:
    block_flush(gpusparse_map *flushed, const char *column) : map(flushed), name(column) {}

    bool check(const gpuvec_vector *given)
    {
        if (!map || !name)
            return refuse(GPUVEC_ERROR_ARGUMENT, "%s is NULL", map ? "column" : "map");
        result = gpuvec::detail::check_vector<const T>(given, "rows");
        if (result.status != GPUVEC_OK)
            return false;
        ctx = gpuvec_vector_context(given);
        return check_context() && check_column() && check_queue(gpuvec_vector_length(given));
    }

    // All memory is taken before the flush, so that a lack of it loses nothing.
    bool prepare(const gpuvec_vector *given)
    {
        size_t entries = 0;

        return passes(gpusparse_size(map, &entries)) && make(rows, items * job.width, &job.rows) &&
               make(order, items, &job.order) && make(item_positions, items, &job.item_positions) &&
               make(entry_positions, entries, &job.entry_positions) &&
               passes(gpuvec_vector_copy(rows.get(), given));
    }

    bool flush()
    {
        gpusparse_column_view column;

        if (!passes(gpusparse_flush_with_pattern(map)) ||
            !passes(gpusparse_pattern(map, GPUSPARSE_SORTED_ORDER, order.get())) ||
            !passes(gpusparse_pattern(map, GPUSPARSE_ITEM_POSITIONS, item_positions.get())) ||
            !passes(gpusparse_pattern(map, GPUSPARSE_ENTRY_POSITIONS, entry_positions.get())) ||
            !passes(gpusparse_map_column_view(map, name, GPUSPARSE_VIEW_VERSION, &column)))
            return false;
        job.column.data = static_cast<T *>(column.values);
        return true;
    }

    template <class Merge>
    void launch(Merge merge)
    {
        const auto blocks = static_cast<unsigned>((items + merge_threads - 1) / merge_threads);
        const gpuvec::detail::vendor::kernel_shape shape = {blocks, merge_threads};
        void (*const kernel)(block_job<T>, Merge) = merge_kernel<T, Merge>;

        result = gpuvec::detail::launch_in(ctx, "the merge", kernel, shape, job, merge);
    }

    size_t items = 0;
    gpuvec::outcome result;

  private:
    struct vector_deleter {
        void operator()(gpuvec_vector *vector) const
        {
            gpuvec_vector_free(vector);
        }
    };
    using owned_vector = std::unique_ptr<gpuvec_vector, vector_deleter>;

    template <class... Arguments>
    bool refuse(gpuvec_status status, const char *format, Arguments... arguments)
    {
        result = gpuvec::detail::failure(status, format, arguments...);
        return false;
    }

    bool passes(gpuvec_status status)
    {
        return status == GPUVEC_OK || refuse(status, "%s", gpuvec_context_error(ctx));
    }

    // A map tells its context only through its views.
    bool check_context()
    {
        gpuvec_vector *made = nullptr;
        const gpuvec_status status = gpusparse_keys(map, &made);
        const owned_vector keys(made);

        if (!passes(status))
            return false;
        return gpuvec_vector_context(made) == ctx ||
               refuse(GPUVEC_ERROR_ARGUMENT, "%s belongs to another context than the map", "rows");
    }

    bool check_column()
    {
        size_t count = 0;

        if (!passes(gpusparse_map_column_count(map, &count)))
            return false;
        for (size_t i = 0; i < count; i++) {
            const char *own = nullptr, *mask = nullptr;
            gpuvec_type type = GPUVEC_BOOL;

            if (!passes(gpusparse_map_column_info(map, i, &own, &type, &job.width, nullptr, &mask)))
                return false;
            if (std::strcmp(own, name) != 0)
                continue;
            if (type != gpuvec::detail::type_of<T>())
                return refuse(GPUVEC_ERROR_ARGUMENT, "column \"%s\" is %s, but the kernel takes %s",
                              name, gpuvec_type_name(type),
                              gpuvec_type_name(gpuvec::detail::type_of<T>()));
            return !mask || refuse(GPUVEC_ERROR_ARGUMENT,
                                   "column \"%s\" has a mask, so its rows are not whole", name);
        }
        return refuse(GPUVEC_ERROR_ARGUMENT, "the map has no column \"%s\"", name);
    }

    bool check_queue(size_t elements)
    {
        size_t removals = 0;

        if (!passes(gpusparse_queue_size(map, &items, &removals)))
            return false;
        if (removals)
            return refuse(GPUVEC_ERROR_ARGUMENT,
                          "the queue has %zu removals, which need a flush of their own", removals);
        return (elements % job.width == 0 && elements / job.width == items) ||
               refuse(GPUVEC_ERROR_LENGTH, "rows has length %zu, but %zu inserts need %zu each",
                      elements, items, job.width);
    }

    template <class Element>
    bool make(owned_vector &vector, size_t length, gpuvec::view<const Element> *elements)
    {
        gpuvec_vector *made = nullptr;

        if (!passes(gpuvec_vector_new(ctx, gpuvec::detail::type_of<Element>(), length, &made)))
            return false;
        vector.reset(made);
        result = gpuvec::detail::look_at(made, "a temporary", elements);
        return result.status == GPUVEC_OK;
    }

    gpusparse_map *const map;
    const char *const name;
    gpuvec_context *ctx = nullptr;
    owned_vector rows, order, item_positions, entry_positions;
    block_job<T> job = {};
};

} // namespace detail

// Flushes the queued inserts, which leave column out: rows has a row of it for each. Then calls
// merge(gpuvec::view<T> stored, gpuvec::view<const T> row) for each key's items, in order. A new
// key starts as its first item's row. The queue must hold no removal.
template <class T, class Merge>
gpuvec::outcome flush_blocks(gpusparse_map *map, const char *column, const gpuvec_vector *rows,
                             Merge merge)
{
    detail::block_flush<T> steps(map, column);

    if (steps.check(rows) && steps.items && steps.prepare(rows) && steps.flush())
        steps.launch(merge);
    return steps.result;
}

} // namespace gpusparse

#endif
