// SPDX-License-Identifier: MIT
// Finding, reading, inserting and removing from inside the caller's kernels.
#include <gpusparse.cuh>

#include <string>
#include <vector>

#include "sparse/maps.h"

namespace
{

constexpr unsigned threads = 96;
constexpr uint32_t version = GPUSPARSE_VIEW_VERSION;

template <class... Parameters, class... Arguments>
void launch(gpuvec_context *ctx, void (*kernel)(size_t, Parameters...), size_t count,
            Arguments... arguments)
{
    const auto stream = static_cast<cudaStream_t>(gpuvec_context_stream(ctx));

    kernel<<<unsigned(count / threads + 1), threads, 0, stream>>>(count, arguments...);
    CHECK_INT(cudaGetLastError(), cudaSuccess);
}

__device__ size_t thread_number()
{
    return size_t{blockIdx.x} * blockDim.x + threadIdx.x;
}

template <class T>
T *data_of(const gpuvec_vector *vector)
{
    void *data = nullptr;

    CHECK_INT(gpuvec_vector_data(vector, &data), GPUVEC_OK);
    return static_cast<T *>(data);
}

gpusparse_view view_of(gpuvec_context *ctx, const gpusparse_map *map)
{
    gpusparse_view view = {};

    CHECK_OK(ctx, gpusparse_map_view(map, version, &view));
    return view;
}

gpusparse_column_view column_view_of(gpuvec_context *ctx, gpusparse_map *map, const char *name)
{
    gpusparse_column_view view = {};

    CHECK_OK(ctx, gpusparse_map_column_view(map, name, version, &view));
    return view;
}

template <class T>
struct open_pool {
    gpusparse_pool pool = {};
    T *values = nullptr;

    open_pool(gpuvec_context *ctx, gpusparse_map *map, size_t capacity)
    {
        void *buffer = nullptr;

        CHECK_OK(ctx, gpusparse_open_pool(map, capacity, version, &pool));
        CHECK_OK(ctx, gpusparse_pool_column(map, "v", &buffer));
        values = static_cast<T *>(buffer);
    }
};

// ---- Reading ----

// Three numbers for each key from first on: whether it is there, a plain and a masked value.
template <class Key>
__global__ void read_keys(size_t count, gpusparse_view view, gpusparse_column_view plain,
                          gpusparse_column_view block, int64_t first, int64_t *out)
{
    const size_t i = thread_number();

    if (i >= count)
        return;

    const Key key = Key(first + int64_t(i));
    const int64_t slot = gpusparse::find(view, key);

    out[3 * i] = gpusparse::holds(view, slot) && gpusparse::key_at<Key>(view, slot) == key;
    if (gpusparse::find_from(view, key, slot + int64_t(i % 61) - 30) != slot)
        out[3 * i] = -1;
    out[3 * i + 1] = gpusparse::get<int16_t>(view, plain, key);
    out[3 * i + 2] = int64_t(gpusparse::value_at<float>(block, slot, i % 4));
}

template <class Key>
void check_reads(twin *t)
{
    constexpr int64_t first = -1100;
    constexpr size_t count = 2200;
    gpuvec_vector *out = tap_vector(t->ctx, GPUVEC_I64, 3 * count, nullptr);
    std::vector<int64_t> want;

    for (size_t i = 0; i < count; i++) {
        const int64_t position = model_find(&t->oracle, uint64_t(first) + i);
        double element;

        cell_store(GPUVEC_F64, &element, 0, model_read(&t->oracle, position, 2, i % 4));
        want.insert(want.end(), {position >= 0, int64_t(model_read(&t->oracle, position, 0, 0)),
                                 int64_t(element)});
    }
    launch(t->ctx, read_keys<Key>, count, view_of(t->ctx, t->map),
           column_view_of(t->ctx, t->map, "plain"), column_view_of(t->ctx, t->map, "block"), first,
           data_of<int64_t>(out));
    CHECK_VECTOR(out, want.data(), want.size());
}

template <class Key>
void read_after_each_flush(gpuvec_context *ctx, gpuvec_type key_type)
{
    const column_spec columns[] = {{"plain", GPUVEC_I16, 1, "sum", -5, nullptr},
                                   {"mask", GPUVEC_BOOL, 4, "or", 0, nullptr},
                                   {"block", GPUVEC_F32, 4, "max", 666, "mask"}};
    twin *t = twin_new(ctx, key_type, columns, COUNT_OF(columns));
    size_t untidy_views = 0;

    twin_lower_thresholds(t);
    check_reads<Key>(t);
    for (size_t round = 0; round < 12; round++) {
        std::vector<uint64_t> keys(round ? 8 : 1500);

        for (uint64_t &key : keys)
            key = twin_random(t, 2000) - 1000;
        twin_insert(t, keys.data() + 4, keys.size() - 4, ALL_COLUMNS);
        twin_remove(t, keys.data(), 4);
        if (round == 6)
            twin_set_background_row(t, 2, 600, 7);
        twin_flush(t);
        check_reads<Key>(t);

        const gpusparse_view view = view_of(ctx, t->map);

        untidy_views += view.tail && view.removed && view.index;
    }
    CHECK(untidy_views > 0);
    twin_free(t);
}

void reading(gpuvec_context *ctx)
{
    read_after_each_flush<int32_t>(ctx, GPUVEC_I32);
    read_after_each_flush<uint32_t>(ctx, GPUVEC_U32);
    read_after_each_flush<int64_t>(ctx, GPUVEC_I64);
    read_after_each_flush<uint64_t>(ctx, GPUVEC_U64);
}

__global__ void add_keys(size_t, gpusparse_view view, gpusparse_column_view v, int32_t *visits)
{
    const int64_t slot = int64_t(thread_number());

    if (gpusparse::holds(view, slot)) {
        gpusparse::at<int32_t>(v, slot) += int32_t(gpusparse::key_at<int64_t>(view, slot));
        atomicAdd(visits, 1);
    }
}

void updating_in_place(gpuvec_context *ctx)
{
    gpusparse_map *map = simple_map(ctx, "sum");
    gpuvec_vector *zeros = tap_vector(ctx, GPUVEC_I32, 1000, nullptr);
    gpuvec_vector *visits = tap_vector(ctx, GPUVEC_I32, 1, nullptr);
    const int32_t entries = 1000 - 10 + 20;
    int64_t wrong = -1;

    CHECK_OK(ctx, gpusparse_map_reserve(map, 2000, 0));
    CHECK_OK(ctx, gpusparse_insert(map, ramp(ctx, GPUVEC_I64, 1000, -1000, 2), &zeros, 1));
    FLUSH(map);
    CHECK_OK(ctx, gpusparse_insert(map, ramp(ctx, GPUVEC_I64, 20, -99, 10), nullptr, 0));
    REMOVE(map, ramp(ctx, GPUVEC_I64, 10, 0, 4));
    FLUSH(map);

    const gpusparse_view view = view_of(ctx, map);

    launch(ctx, add_keys, gpusparse::slots(view), view, column_view_of(ctx, map, "v"),
           data_of<int32_t>(visits));
    CHECK_VECTOR(visits, &entries, 1);

    const gpuvec_vector *keys = keys_of(map), *v = column_of(map, "v");

    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "wrong = count(v != keys)", &wrong, v, keys));
    CHECK_INT(wrong, 0);
    gpusparse_map_free(map);
}

// ---- Pools ----

// Threads leave at once, or insert up to three times: nothing needs all of them.
__global__ void insert_unevenly(size_t count, open_pool<int32_t> to)
{
    const size_t i = thread_number();

    for (size_t copy = 0; i < count && copy < i % 4; copy++) {
        const int64_t slot = gpusparse::insert(to.pool, int64_t(i % 40) - 20);

        if (slot >= 0)
            to.values[slot] = 1;
    }
}

__global__ void remove_keys(size_t count, gpusparse_pool pool, int64_t first)
{
    if (thread_number() < count)
        gpusparse::remove(pool, first + int64_t(thread_number()));
}

size_t uneven_items(size_t count, int32_t (&sums)[40])
{
    size_t items = 0;

    for (size_t i = 0; i < count; i++) {
        sums[i % 40] += int32_t(i % 4);
        items += i % 4;
    }
    return items;
}

void several_kernels(gpuvec_context *ctx)
{
    for (const size_t *n = boundary_sizes(); *n; n++) {
        gpusparse_map *map = simple_map(ctx, "sum");
        int32_t sums[40] = {};
        size_t items = uneven_items(*n, sums) + 20;

        for (size_t key = 0; key < 20; key++)
            sums[key] = 0;
        items += uneven_items(*n / 2, sums);

        const open_pool<int32_t> to(ctx, map, *n % 2 ? items : 2 * items);

        launch(ctx, insert_unevenly, *n, to);
        launch(ctx, remove_keys, 20, to.pool, int64_t{-20});
        launch(ctx, insert_unevenly, *n / 2, to);
        FLUSH(map);
        CHECK_VECTOR(values_at(map, ramp(ctx, GPUVEC_I64, 40, -20, 1), "v", GPUVEC_I32), sums, 40);
        gpusparse_map_free(map);
    }
}

void one_item_too_many(gpuvec_context *ctx)
{
    for (const size_t *n = boundary_sizes(); *n; n++) {
        gpusparse_map *map = simple_map(ctx, "sum");
        gpuvec_vector *before = ramp(ctx, GPUVEC_I32, 40, 0, 0);
        const gpuvec_vector *keys = ramp(ctx, GPUVEC_I64, 40, -20, 1);
        const int32_t zeros[40] = {};
        int32_t sums[40] = {};
        const size_t items = uneven_items(*n + 1, sums);

        CHECK_OK(ctx, gpusparse_insert(map, keys, &before, 1));
        FLUSH(map);
        launch(ctx, insert_unevenly, *n + 1, open_pool<int32_t>(ctx, map, items - 1));
        CHECK_FAILS(ctx, gpusparse_flush(map), GPUVEC_ERROR_LENGTH, std::to_string(items).c_str());
        CHECK_VECTOR(column_of(map, "v"), zeros, 40);
        CHECK_OK(ctx, gpusparse_discard(map));
        launch(ctx, insert_unevenly, *n + 1, open_pool<int32_t>(ctx, map, items));
        FLUSH(map);
        CHECK_VECTOR(column_of(map, "v"), sums, 40);
        gpusparse_map_free(map);
    }
}

// Thread i takes every third slot from the far end. The item in slot 3 is a removal.
__global__ void fill_backwards(size_t count, open_pool<int64_t> to)
{
    const size_t i = thread_number();
    const uint64_t slot = 3 * (count - 1 - i);

    if (i < count && slot == 3)
        gpusparse::remove_at(to.pool, slot, uint32_t{0});
    else if (i < count && gpusparse::insert_at(to.pool, slot, uint32_t(slot % 2)) >= 0)
        to.values[slot] = int64_t(slot);
}

void chosen_slots(gpuvec_context *ctx)
{
    const size_t count = 20000, needed = 3 * count - 2;
    const column_spec column = COLUMN("v", GPUVEC_I64, 1, "first");
    gpusparse_map *map = map_of(ctx, GPUVEC_U32, &column, 1);
    const int64_t first[] = {6, 9}, last[] = {needed - 4, needed - 1};

    launch(ctx, fill_backwards, count, open_pool<int64_t>(ctx, map, 100));
    CHECK_FAILS(ctx, gpusparse_flush(map), GPUVEC_ERROR_LENGTH, std::to_string(needed).c_str());
    CHECK_OK(ctx, gpusparse_clear(map));
    launch(ctx, fill_backwards, count, open_pool<int64_t>(ctx, map, needed));
    FLUSH(map);
    CHECK_VECTOR(column_of(map, "v"), first, 2);
    CHECK_OK(ctx, gpusparse_map_set_reducer(map, "v", "last"));
    launch(ctx, fill_backwards, count, open_pool<int64_t>(ctx, map, needed));
    FLUSH(map);
    CHECK_VECTOR(column_of(map, "v"), last, 2);
    gpusparse_map_free(map);
}

// A non-blocking stream does not wait for the default one, so stray work on that would show.
void on_the_callers_stream(gpuvec_context *)
{
    gpuvec_options *options = tap_options();
    gpuvec_context *ctx;
    cudaStream_t stream;

    // The stream is never destroyed, because vectors that are freed after the case still use it.
    CHECK_INT(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
    CHECK_OK(nullptr, gpuvec_options_set_stream(options, stream));
    if (CHECK_OK(nullptr, gpuvec_context_new(options, &ctx))) {
        several_kernels(ctx);
        updating_in_place(ctx);
    }
    gpuvec_options_free(options);
    gpuvec_context_free(ctx);
}

const tap_case cases[] = {
    {"a kernel finds keys in the head and the tail, for every key type", reading, TAP_GPU},
    {"a kernel visits every entry and updates it in place", updating_in_place, TAP_GPU},
    {"several kernels feed one flush, in order", several_kernels, TAP_GPU},
    {"one item too many gives the size needed, and changes nothing", one_item_too_many, TAP_GPU},
    {"chosen slots fix the order", chosen_slots, TAP_GPU},
    {"kernels and flushes share the caller's stream", on_the_callers_stream, TAP_GPU},
};

} // namespace

int main()
{
    return TAP_RUN(cases);
}
