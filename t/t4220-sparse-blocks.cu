// SPDX-License-Identifier: MIT
// gpusparse::flush_blocks: whole rows, merged by the caller's functor in item order.
#include <gpusparse.cuh>

#include <map>
#include <vector>

#include "sparse/maps.h"

namespace
{

// Mixes a row's elements, and is neither associative nor commutative.
struct stir {
    template <class Stored, class Row>
    __host__ __device__ void operator()(Stored stored, Row row) const
    {
        uint32_t carry = stored[stored.size() - 1];

        for (size_t i = 0; i < row.size(); i++)
            carry = stored[i] = 31 * stored[i] + 7 * carry + row[i];
    }
};

gpuvec_status flush_stirred(gpusparse_map *map, const gpuvec_vector *rows)
{
    const gpuvec::outcome result = gpusparse::flush_blocks<uint32_t>(map, "block", rows, stir{});

    if (result.status != GPUVEC_OK)
        tap_note("%s", result.message);
    return result;
}

// A map, and the same in the standard library's.
class stirred_map
{
  public:
    stirred_map(gpuvec_context *in, size_t row_width) : ctx(in), width(row_width)
    {
        const column_spec columns[] = {{"n", GPUVEC_I64, 1, "sum", 0, nullptr},
                                       {"block", GPUVEC_U32, width, "sum", 99, nullptr}};

        map = map_of(ctx, GPUVEC_I64, columns, 2);
    }
    ~stirred_map()
    {
        gpusparse_map_free(map);
    }
    stirred_map(const stirred_map &) = delete;
    stirred_map &operator=(const stirred_map &) = delete;

    // Queues random keys from -range up to range, and keeps their rows for the flush.
    void insert(size_t count, int64_t range)
    {
        gpuvec_vector *one = ramp(ctx, GPUVEC_I64, 1, 1, 0);
        std::vector<int64_t> keys(count);

        for (int64_t &key : keys) {
            key = int64_t(tap_random(&seed) % uint64_t(2 * range)) - range;
            for (size_t i = 0; i < width; i++)
                rows.push_back(uint32_t(tap_random(&seed)));
            note(key, &rows[rows.size() - width]);
        }
        CHECK_OK(ctx,
                 gpusparse_insert(map, tap_vector(ctx, GPUVEC_I64, count, keys.data()), &one, 1));
    }

    void note(int64_t key, const uint32_t *row)
    {
        entry &stored = entries[key];

        if (stored.count++ == 0)
            stored.block.assign(row, row + width);
        else
            stir{}(gpuvec::view<uint32_t>{stored.block.data(), width},
                   gpuvec::view<const uint32_t>{row, width});
    }

    void flush()
    {
        CHECK_INT(flush_stirred(map, tap_vector(ctx, GPUVEC_U32, rows.size(), rows.data())),
                  GPUVEC_OK);
        rows.clear();
    }

    void remove_lowest()
    {
        const int64_t key = entries.begin()->first;

        entries.erase(key);
        CHECK_OK(ctx, gpusparse_remove_one(map, &key));
        FLUSH(map);
    }

    void check() const
    {
        std::vector<int64_t> keys, counts;
        std::vector<uint32_t> blocks;

        for (const auto &[key, stored] : entries) {
            keys.push_back(key);
            counts.push_back(stored.count);
            blocks.insert(blocks.end(), stored.block.begin(), stored.block.end());
        }
        CHECK_VECTOR(keys_of(map), keys.data(), keys.size());
        CHECK_VECTOR(column_of(map, "n"), counts.data(), counts.size());
        CHECK_VECTOR(column_of(map, "block"), blocks.data(), blocks.size());
    }

    struct entry {
        int64_t count = 0;
        std::vector<uint32_t> block;
    };

    gpusparse_map *map;
    std::map<int64_t, entry> entries;

  private:
    gpuvec_context *const ctx;
    const size_t width;
    uint64_t seed = 1;
    std::vector<uint32_t> rows;
};

void in_item_order(gpuvec_context *ctx)
{
    const struct {
        size_t items;
        int64_t range;
    } batches[] = {{1, 5}, {300, 2}, {129, 1000}, {9000, 3000}, {40, 100000}};

    for (const size_t width : {1, 3, 64}) {
        stirred_map both(ctx, width);

        for (const auto &batch : batches) {
            both.insert(batch.items, batch.range);
            both.insert(batch.items / 3 + 1, batch.range);
            both.flush();
            both.check();
            both.remove_lowest();
        }
    }
}

void rows_of_any_kind(gpuvec_context *ctx)
{
    constexpr size_t width = 2;
    stirred_map both(ctx, width);
    gpuvec_vector *one = ramp(ctx, GPUVEC_I64, 1, 1, 0), *lazy = nullptr;

    both.insert(500, 200);
    both.flush();

    // Each entry's row goes to the key below, so the flush moves what it is reading.
    const auto before = both.entries;
    std::vector<int64_t> keys;

    for (const auto &[key, stored] : before) {
        keys.push_back(key - 1);
        both.note(key - 1, stored.block.data());
    }
    CHECK_OK(ctx, gpusparse_insert(both.map, tap_vector(ctx, GPUVEC_I64, keys.size(), keys.data()),
                                   &one, 1));
    CHECK_INT(flush_stirred(both.map, column_of(both.map, "block")), GPUVEC_OK);
    both.check();

    const uint32_t rows[] = {0, 3, 6, 9};

    CHECK_OK(ctx, GPUVEC_LAZY(ctx, &lazy, "u32(3 * iota(n))", GPUVEC_AS("n", 2 * width)));
    CHECK_OK(ctx, gpusparse_insert(both.map, ramp(ctx, GPUVEC_I64, 2, 7, 0), &one, 1));
    CHECK_INT(flush_stirred(both.map, tap_keep(lazy)), GPUVEC_OK);
    both.note(7, rows);
    both.note(7, rows + width);
    both.check();

    CHECK_INT(flush_stirred(both.map, EMPTY(GPUVEC_U32)), GPUVEC_OK);
    both.check();
}

void check_refusal(const gpuvec::outcome &result, gpuvec_status status, const char *words)
{
    CHECK_INT(result.status, status);
    if (!CHECK(strstr(result.message, words) != nullptr))
        tap_note("\"%s\" is not in \"%s\"", words, result.message);
}

void mistakes(gpuvec_context *ctx)
{
    const auto flush = [](gpusparse_map *map, const char *column, const gpuvec_vector *rows) {
        return gpusparse::flush_blocks<uint32_t>(map, column, rows, stir{});
    };
    const column_spec masked[] = {{"mask", GPUVEC_BOOL, 3, "or", 0, nullptr},
                                  {"block", GPUVEC_U32, 3, "sum", 0, "mask"}};
    gpuvec_context *cpu = tap_cpu_context(1);
    gpusparse_map *with_mask = map_of(ctx, GPUVEC_I64, masked, 2), *on_cpu = simple_map(cpu, "sum");
    const gpuvec_vector *rows = tap_vector(ctx, GPUVEC_U32, 12, nullptr);
    const gpuvec_status wrong = GPUVEC_ERROR_ARGUMENT;
    stirred_map both(ctx, 3);
    const int64_t key = 1;

    both.insert(4, 2);
    check_refusal(flush(nullptr, "block", rows), wrong, "map is NULL");
    check_refusal(flush(both.map, nullptr, rows), wrong, "column is NULL");
    check_refusal(flush(both.map, "block", nullptr), wrong, "rows is NULL");
    check_refusal(flush(both.map, "blok", rows), wrong, "no column \"blok\"");
    check_refusal(flush(both.map, "n", rows), wrong, "\"n\" is i64, but the kernel takes u32");
    check_refusal(flush(both.map, "block", EMPTY(GPUVEC_F32)), wrong, "rows is f32");
    check_refusal(flush(with_mask, "block", rows), wrong, "has a mask");
    check_refusal(flush(on_cpu, "v", rows), wrong, "another context");
    check_refusal(flush(both.map, "block", tap_vector(ctx, GPUVEC_U32, 13, nullptr)),
                  GPUVEC_ERROR_LENGTH, "rows has length 13, but 4 inserts need 3 each");
    CHECK_INT(size_of(both.map), 0);
    both.flush();
    both.check();

    CHECK_OK(ctx, gpusparse_remove_one(both.map, &key));
    check_refusal(flush(both.map, "block", EMPTY(GPUVEC_U32)), wrong, "1 removals");
    both.check();
    gpusparse_map_free(with_mask);
    gpusparse_map_free(on_cpu);
    gpuvec_context_free(cpu);
}

const tap_case cases[] = {
    {"rows are merged in item order, and other columns fold", in_item_order, TAP_GPU_ONCE},
    {"rows may be a view of the map, lazy or empty", rows_of_any_kind, TAP_GPU_ONCE},
    {"a mistake names its cause, and keeps the queue", mistakes, TAP_GPU_ONCE},
};

} // namespace

int main()
{
    return TAP_RUN(cases);
}
