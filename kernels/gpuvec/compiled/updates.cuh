// SPDX-License-Identifier: MIT
// The updates of generated code's scatters.
#pragma once

#include "gpuvec/device/table.cuh"
#include "gpuvec/program/update.h"
#include "steps.cuh"

namespace gvec
{

template <uint32_t Type>
struct plain_store {
    static constexpr uint32_t opcode = GVEC_STORE, type = Type;

    GVEC_STEP gvec_word updated(gvec_word, gvec_word value) const
    {
        return value;
    }
};

// operation is the name of a GVEC_OPERATION on kind k.
#define GVEC_UPDATE(name, operation, k, element_type)                                              \
    struct name {                                                                                  \
        static constexpr uint32_t opcode = GVEC_##operation, type = element_type;                  \
        static constexpr bool is_wide = sizeof(gvec_##k) == 8;                                     \
        GVEC_STEP gvec_word combine(gvec_word a, gvec_word b) const                                \
        {                                                                                          \
            return operation(a, b);                                                                \
        }                                                                                          \
        GVEC_STEP gvec_word updated(gvec_word bits, gvec_word value) const                         \
        {                                                                                          \
            const gvec_word old = gvec_word_##k(gvec_into_##k(type, gvec_widen(type, bits)));      \
            return gvec_from_##k(type, gvec_as_##k(operation(old, value)));                        \
        }                                                                                          \
    };

template <class Update>
GVEC_STEP block_table<Update> table_of(Update update, const gvec_word *record)
{
    return {update, record, gpu::dynamic_shared<char>()};
}

template <class Update, class Cursor, class Indices, class Values>
GVEC_STEP void scatter_to_table(Update update, const gvec_word *record, const Cursor &at,
                                const Indices &index, const Values &values)
{
    const block_table<Update> table = table_of(update, record);

    if (table.is_tagged())
        for_each_target(update.type, record, at, index, [&](int32_t i, gvec_word address) {
            table.take_if_hot(address, values[i], i % GVEC_QUAD == 0);
        });
    else
        table.take_all(at, index, values);
}

// Whether an item's index alone finds its cell, as in a histogram. The pass has one row.
GVEC_STEP bool has_bins(const gvec_word *record)
{
    return !gvec_decode_table(record[GVEC_AT_TABLE_SHAPE]).tagged && !record[GVEC_AT_COLUMN_STRIDE];
}

template <class Update, class Indices, class Values>
GVEC_STEP void scatter_to_table(Update update, const gvec_word *record, const binning_cursor &,
                                const Indices &index, const Values &values)
{
    const tile_cursor<presence::all> anywhere = {{0, 0, 0, 0, 0, 0, all_items, false, 0}};

    table_of(update, record).take_all(anywhere, index, values);
}

} // namespace gvec
