// SPDX-License-Identifier: MIT
// Maps at the limits of a GPU: past 2^31 entries, out of memory, and after 100,000 steps.
// These cases take or measure all of the GPU's memory, so they need it to themselves.
#include <cuda_runtime.h>
#include <unistd.h>

#include <fstream>
#include <vector>

#include "sparse/maps.h"

namespace
{

constexpr size_t mebibyte = size_t{1} << 20;

size_t free_device_bytes()
{
    size_t available = 0, total = 0;

    CHECK_INT(cudaMemGetInfo(&available, &total), cudaSuccess);
    return available;
}

// Unlike the ledger, this sees what the CUDA runtime and driver keep on the host.
size_t resident_bytes()
{
    size_t all = 0, resident = 0;

    std::ifstream("/proc/self/statm") >> all >> resident;
    CHECK(resident > 0);
    return resident * size_t(sysconf(_SC_PAGESIZE));
}

bool can_run(size_t gibibytes)
{
    if (!tap_long())
        tap_skip("GPUVEC_TEST_LONG=1");
    else if (free_device_bytes() < (gibibytes << 30))
        tap_skip("free memory on the GPU");
    else
        return true;
    return false;
}

gpuvec_vector *lazy(gpuvec_context *ctx, const char *text, int64_t n)
{
    gpuvec_vector *vector;

    CHECK_OK(ctx, GPUVEC_LAZY(ctx, &vector, text, n));
    return tap_keep(vector);
}

// Gives the scratch back, so that the next stage fits beside the entries.
void flush_and_trim(gpuvec_context *ctx, gpusparse_map *map)
{
    FLUSH(map);
    CHECK_OK(ctx, gpuvec_context_trim(ctx));
}

void past_two_to_the_31(gpuvec_context *ctx)
{
    if (!can_run(70))
        return;

    // Even keys are stored, with the value 1. The batch has every multiple of 257, with 2.
    const int64_t stored = (int64_t{1} << 31) - 4096;
    const int64_t batch = 2 * stored / 257 + 1;
    const column_spec column = COLUMN("v", GPUVEC_U8, 1, "sum");
    gpusparse_map *map = map_of(ctx, GPUVEC_U32, &column, 1);
    gpuvec_vector *ones = lazy(ctx, "u8(iota(n) >= 0)", stored);
    gpuvec_vector *twos = lazy(ctx, "u8(2 * (iota(n) >= 0))", batch);
    int64_t wrong = -1;

    CHECK_OK(ctx, gpusparse_load(map, lazy(ctx, "u32(2 * iota(n))", stored), &ones, 1));
    CHECK_OK(ctx,
             gpusparse_insert(map, lazy(ctx, "u32(257 * (n - 1 - iota(n)))", batch), &twos, 1));
    flush_and_trim(ctx, map);
    CHECK_INT(size_of(map), stored + batch / 2);
    CHECK(size_of(map) > size_t{1} << 31);

    // A small flush at the far end: one key goes, and a new one comes.
    const uint32_t gone = uint32_t(2 * stored - 2), added = UINT32_MAX;
    const uint8_t seven = 7;
    const void *const values[] = {&seven};
    uint8_t value = 0;
    bool found = false;

    CHECK_OK(ctx, gpusparse_remove_one(map, &gone));
    CHECK_OK(ctx, gpusparse_insert_one(map, &added, values, 1));
    flush_and_trim(ctx, map);
    CHECK_OK(ctx, gpusparse_get_one(map, &added, "v", &value, &found));
    CHECK(found && value == 7);
    CHECK_OK(ctx, gpusparse_get_one(map, &gone, "v", &value, &found));
    CHECK(!found);

    gpuvec_vector *position = tap_vector(ctx, GPUVEC_I64, 1, nullptr);
    const int64_t n = stored + batch / 2, last = n - 1;

    CHECK_OK(ctx, gpusparse_find(map, tap_vector(ctx, GPUVEC_U32, 1, &added), position));
    CHECK_VECTOR(position, &last, 1);

    const gpuvec_vector *keys = keys_of(map), *v = column_of(map, "v");

    CHECK_OK(ctx, GPUVEC_EVAL(ctx,
                              "let k = keys[:n - 1]; let want = (k % 2 == 0) + 2 * (k % 257 == 0);"
                              "wrong = count(k >= keys[1:] || v[:n - 1] != want || want == 0)",
                              keys, v, n, &wrong));
    CHECK_INT(wrong, 0);
    gpusparse_map_free(map);
}

void batch_past_two_to_the_31(gpuvec_context *ctx)
{
    if (!can_run(70))
        return;

    const int64_t n = (int64_t{1} << 31) + 1000 * 1000, each = 2048 + 1;
    const column_spec column = COLUMN("count", GPUVEC_I64, 1, "count");
    gpusparse_map *map = map_of(ctx, GPUVEC_U32, &column, 1);
    int64_t wrong = -1;

    CHECK_OK(ctx, gpusparse_insert(map, lazy(ctx, "u32(iota(n) % (1 << 20))", n), nullptr, 0));
    FLUSH(map);
    CHECK_INT(size_of(map), 1 << 20);

    const gpuvec_vector *keys = keys_of(map), *count = column_of(map, "count");

    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "wrong = count(count != each - (keys >= 1000 * 1000))", count,
                              each, keys, &wrong));
    CHECK_INT(wrong, 0);
    gpusparse_map_free(map);
}

// Takes all of the GPU's memory but for a little.
std::vector<void *> take_memory()
{
    std::vector<void *> blocks;

    for (size_t bytes = size_t{1} << 36; bytes >= 16 * mebibyte;) {
        void *block;

        if (free_device_bytes() >= bytes + 16 * mebibyte &&
            cudaMalloc(&block, bytes) == cudaSuccess)
            blocks.push_back(block);
        else
            bytes /= 2;
    }
    cudaGetLastError();
    return blocks;
}

void really_out_of_memory(gpuvec_context *ctx)
{
    if (!can_run(4))
        return;

    const int64_t n = 1 << 25;
    gpusparse_map *map = simple_map(ctx, "sum");
    gpuvec_vector *values = lazy(ctx, "i32(iota(n))", n);
    int64_t wrong = -1;

    CHECK_OK(ctx, gpusparse_insert(map, lazy(ctx, "2 * (n - 1 - iota(n))", n), &values, 1));
    flush_and_trim(ctx, map);
    CHECK_OK(ctx, gpusparse_map_trim(map));
    CHECK_OK(ctx, gpusparse_insert(map, lazy(ctx, "2 * (n - iota(n)) - 1", n), &values, 1));
    CHECK_OK(ctx, gpuvec_context_sync(ctx));

    const std::vector<void *> blocks = take_memory();

    CHECK_FAILS(ctx, gpusparse_flush(map), GPUVEC_ERROR_MEMORY, "memory");
    CHECK_INT(size_of(map), n);
    for (void *block : blocks)
        CHECK_INT(cudaFree(block), cudaSuccess);
    FLUSH(map);

    const gpuvec_vector *keys = keys_of(map), *v = column_of(map, "v");

    CHECK_OK(ctx, GPUVEC_EVAL(ctx, "wrong = count(keys != iota(2 * n) || v != n - 1 - keys / 2)",
                              keys, v, n, &wrong));
    CHECK_INT(wrong, 0);
    gpusparse_map_free(map);
}

// A window of keys slides along: each step inserts at its front, and removes at its back.
void flat_memory(gpuvec_context *)
{
    if (!can_run(1))
        return;

    constexpr int64_t steps = 100000, stride = 500, window = 200;
    static ledger book; // outlives the case, as its vectors do
    gpuvec_context *ctx = ledger_context(&book);
    gpusparse_map *map = simple_map(ctx, "sum");
    gpuvec_vector *keys = tap_vector(ctx, GPUVEC_I64, stride, nullptr);
    gpuvec_vector *old = tap_vector(ctx, GPUVEC_I64, stride, nullptr);
    gpuvec_vector *values = tap_vector(ctx, GPUVEC_I32, stride, nullptr);
    size_t warm_peak = 0, warm_free = 0, warm_resident = 0;
    bool fine = true;

    for (int64_t step = 0; step < steps && fine; step++) {
        fine = CHECK_OK(ctx, GPUVEC_EVAL(ctx,
                                         "keys = step * stride + iota(stride) * 7 % stride;"
                                         "old = keys - window * stride; values = step",
                                         keys, old, values, step, stride, window)) &&
               CHECK_OK(ctx, gpusparse_insert(map, keys, &values, 1)) && REMOVE(map, old) &&
               FLUSH(map);
        if (fine && step % 97 == 0) {
            gpuvec_vector *v;
            int64_t newest = -1;

            fine = CHECK_OK(ctx, gpusparse_column(map, "v", &v)) &&
                   CHECK_OK(ctx, GPUVEC_EVAL(ctx, "newest = max(v)", &newest, v)) &&
                   CHECK_INT(newest, step);
            gpuvec_vector_free(v);
        }
        if (step == steps / 10) {
            warm_peak = book.peak_bytes;
            warm_free = free_device_bytes();
            warm_resident = resident_bytes();
        }
    }
    CHECK_INT(size_of(map), window * stride);
    tap_note("bytes resident on the host: %zu, then %zu; free on the GPU: %zu, then %zu",
             warm_resident, resident_bytes(), warm_free, free_device_bytes());
    CHECK_INT(book.peak_bytes, warm_peak);
    CHECK(resident_bytes() <= warm_resident + 4 * mebibyte);
    CHECK(free_device_bytes() + 4 * mebibyte >= warm_free);
    gpusparse_map_free(map);
    gpuvec_context_free(ctx);
}

const tap_case cases[] = {
    {"a flush takes a map past 2^31 entries", past_two_to_the_31, TAP_GPU_ONCE},
    {"a batch can have more than 2^31 items", batch_past_two_to_the_31, TAP_GPU_ONCE},
    {"a flush recovers when the GPU's memory comes back", really_out_of_memory, TAP_GPU_ONCE},
    {"100,000 formulas and flushes use no more memory than 10,000", flat_memory, TAP_GPU_ONCE},
};

} // namespace

int main()
{
    return TAP_RUN(cases);
}
