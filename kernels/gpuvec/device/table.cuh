// SPDX-License-Identifier: MIT
// A scatter's table, as program/table.h has it, in a block's shared memory.
//
// Besides what scatter.cuh asks, an Update has is_wide, and combine(a, b) for two of its values.
// All of a block's threads clear a table and flush it, with barriers around the updates between.
#pragma once

#include "gpuvec/program/table.h"
#include "scatter.cuh"

namespace gvec
{

template <class Indices>
GVEC_STEP bool are_indexed(const cursor &at, const Indices &index)
{
    bool are_good = true;

    GVEC_EACH (i, GVEC_ITEMS)
        are_good &= is_indexed(at, i, index[i]);
    return are_good;
}

template <class Update>
class block_table
{
  public:
    GVEC_STEP block_table(Update its_update, const gvec_word *its_record, char *all_tables)
        : update(its_update), record(its_record),
          shape(gvec_decode_table(its_record[GVEC_AT_TABLE_SHAPE])), tables(all_tables)
    {
    }

    GVEC_STEP void clear() const
    {
        for (uint32_t cell = threadIdx.x; cell < shape.cells; cell += GVEC_LANES) {
            if (update.is_wide)
                cells<gvec_word>()[cell] = record[GVEC_AT_TABLE_NEUTRAL];
            else
                cells<uint32_t>()[cell] = uint32_t(record[GVEC_AT_TABLE_NEUTRAL]);
            if (shape.tagged)
                tags()[cell] = last_misses()[cell] = GVEC_NO_KEY;
        }
    }

    GVEC_STEP bool is_tagged() const
    {
        return shape.tagged;
    }

    GVEC_STEP void take(gvec_word address, gvec_word value) const
    {
        add(offset_of(key_at(address) << shape.copies_log2 | own_copy()), value);
    }

    // The same for a thread's items. 32 bits are enough to find their cells.
    template <class Cursor, class Indices, class Values>
    GVEC_STEP void take_all(const Cursor &at, const Indices &index, const Values &values) const
    {
        const auto stride = [&](uint32_t word) {
            return uint32_t(record[word]) << (shape.copies_log2 + cell_bytes_log2());
        };
        const uint32_t down = stride(GVEC_AT_ROW_STRIDE), across = stride(GVEC_AT_COLUMN_STRIDE);
        const uint32_t own = (key_at(record[GVEC_AT_ADDRESS]) << shape.copies_log2) + own_copy();
        const uint32_t first =
            offset_of(own) + uint32_t(at.row) * down + uint32_t(at.column) * across;
        const auto place = [&](int32_t i) {
            return first + at.rows_to(i) * down + at.columns_to(i) * across +
                   uint32_t(good_index(index[i])) * stride(GVEC_AT_INDEX_STRIDE);
        };
        bool are_good = false;
        bool count = !update.is_wide && GVEC_IS_INTEGER(update.opcode, ADD);

        if constexpr (Cursor::known == presence::all)
            are_good = are_indexed(at, index);
        GVEC_EACH (i, Cursor::count)
            count &= uint32_t(values[i]) == 1;
        // Adding a constant 1 has a quicker instruction, and a branch around each item would double
        // the others.
        if (are_good && count) {
            GVEC_EACH (i, Cursor::count)
                add(place(i), 1);
        } else if (are_good && !GVEC_IS_INTEGER(update.opcode, ADD)) {
            add_runs<Cursor::count>(place, values);
        } else if (are_good) {
            GVEC_EACH (i, Cursor::count)
                add(place(i), values[i]);
        } else {
            GVEC_EACH (i, Cursor::count)
                if (is_indexed(at, i, index[i]))
                    add(place(i), values[i]);
        }
    }

    // A key gets its cell once it has missed there twice running, so that rare ones seldom do. Only
    // some updates need apply for that.
    GVEC_STEP void take_if_hot(gvec_word address, gvec_word value, bool applies) const
    {
        const uint32_t key = key_at(address);
        const uint32_t cell = ((key * 0x9e3779b1U >> 16) + own_copy()) & (shape.cells - 1);
        uint32_t tag = atomicOr(&tags()[cell], 0U);

        if (applies && tag == GVEC_NO_KEY && atomicExch(&last_misses()[cell], key) == key)
            tag = atomicCAS(&tags()[cell], GVEC_NO_KEY, key);
        if (tag == key)
            add(offset_of(cell), value);
        else
            update_element(update, address, value);
    }

    GVEC_STEP void flush() const
    {
        const uint32_t copies = shape.tagged ? 1 : 1U << shape.copies_log2;
        const gvec_word neutral = record[GVEC_AT_TABLE_NEUTRAL];

        for (uint32_t key = threadIdx.x; key * copies < shape.cells; key += GVEC_LANES) {
            gvec_word value = cell_at(key * copies + (key & (copies - 1)));

            // Lanes start at different copies, and so in different banks.
            for (uint32_t copy = 1; copy < copies; copy++)
                value =
                    update.combine(value, cell_at(key * copies + ((key + copy) & (copies - 1))));
            if (update.is_wide ? value != neutral : uint32_t(value) != uint32_t(neutral))
                update_element(
                    update, gvec_address_of_key(record, size(), shape.tagged ? tags()[key] : key),
                    value);
        }
    }

  private:
    template <class T>
    GVEC_STEP T *cells() const
    {
        return reinterpret_cast<T *>(tables + shape.offset);
    }
    GVEC_STEP uint32_t cell_bytes_log2() const
    {
        return update.is_wide ? 3 : 2;
    }
    // In bytes, among all tables, so that finding an item's cell is one multiply-add.
    GVEC_STEP uint32_t offset_of(uint32_t cell) const
    {
        return shape.offset + (cell << cell_bytes_log2());
    }
    GVEC_STEP gvec_word cell_at(uint32_t cell) const
    {
        return update.is_wide ? cells<gvec_word>()[cell] : cells<uint32_t>()[cell];
    }
    GVEC_STEP uint32_t *tags() const
    {
        return cells<uint32_t>() + (update.is_wide ? 2 : 1) * shape.cells;
    }
    GVEC_STEP uint32_t *last_misses() const
    {
        return tags() + shape.cells;
    }
    GVEC_STEP uint32_t size() const
    {
        return gvec_storage_size(update.type);
    }
    GVEC_STEP uint32_t key_at(gvec_word address) const
    {
        return gvec_key_at(record, size(), address);
    }
    GVEC_STEP uint32_t own_copy() const
    {
        return threadIdx.x & ((1U << shape.copies_log2) - 1);
    }

    template <class Unit>
    GVEC_STEP void swap_until_combined(Unit *cell, gvec_word value) const
    {
        for (Unit seen = Unit(record[GVEC_AT_TABLE_NEUTRAL]);;) {
            const Unit expected = seen, wanted = Unit(update.combine(seen, value));

            if (wanted == expected || (seen = atomicCAS(cell, expected, wanted)) == expected)
                return;
        }
    }

    GVEC_STEP void add(uint32_t offset, gvec_word value) const
    {
        void *cell = tables + offset;

        if (update.opcode == GVEC_ADD_f32) {
            atomicAdd(static_cast<float *>(cell), gvec_as_f32(value));
        } else if (update.opcode == GVEC_ADD_f64) {
            atomicAdd(static_cast<double *>(cell), gvec_as_f64(value));
        } else if (GVEC_IS_INTEGER(update.opcode, ADD)) {
            // Shared memory adds only 32 bits in one instruction.
            uint32_t *halves = static_cast<uint32_t *>(cell);
            const uint32_t low = uint32_t(value), old = atomicAdd(halves, low);
            const uint32_t high = uint32_t(value >> 32) + (old + low < low);

            if (update.is_wide && high)
                atomicAdd(halves + 1, high);
        } else if (update.is_wide) {
            swap_until_combined(static_cast<unsigned long long *>(cell), value);
        } else {
            swap_until_combined(static_cast<uint32_t *>(cell), value);
        }
    }

    // Lanes that swap one cell take turns, so neighbours in one bin, as sorted data has, go as one.
    template <int32_t Count, class Place, class Values>
    GVEC_STEP void add_runs(Place place, const Values &values) const
    {
        gvec_word run = values[0];

        GVEC_EACH (i, Count - 1) {
            const bool goes_on = place(i + 1) == place(i);

            if (!goes_on)
                add(place(i), run);
            run = goes_on ? update.combine(run, values[i + 1]) : gvec_word(values[i + 1]);
        }
        add(place(Count - 1), run);
    }

    const Update update;
    const gvec_word *const record;
    const gvec_table shape;
    char *const tables;
};

} // namespace gvec
