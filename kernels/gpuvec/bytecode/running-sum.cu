// SPDX-License-Identifier: MIT
// Kernels for the commonest scan, the running sum of a stored vector. It runs on these until it is
// compiled, since a scan applies its operator too often to interpret it.
#include "gpuvec/device/scan.cuh"
#include "kernels.cuh"

namespace gvec
{
namespace
{

template <class Bits, uint32_t Origin, bool IsFloat>
struct running_sum {
    static constexpr bool is_compiled = true;
    static constexpr uint32_t origin = Origin;

    const gvec_word *words;

    GVEC_STEP gvec_fold_form form() const
    {
        gvec_fold_form known = gvec_decode_fold_form(words[GVEC_FOLD_FORM]);

        known.segments = GVEC_SEGMENTS_ONE;
        known.value_size = known.value_size == 8 ? 8 : 4;
        return known;
    }
    GVEC_STEP void run_items(const cursor &at, lanes &values, lanes &) const
    {
        const gvec_instruction in =
            gvec_decode_instruction(words[gvec_decode_code(words[GVEC_FOLD_INPUT]).first]);
        Bits bits[GVEC_ITEMS];

        load(any_access<false>{words + in.c, in.layout, 0}, at, bits);
        GVEC_EACH (i, GVEC_ITEMS)
            values.item[i] =
                gvec_from_origin(Origin, sizeof(Bits) < 4 ? gvec_widen(in.type, bits[i]) : bits[i]);
    }
    GVEC_STEP void run_whole(const cursor &at, lanes &values, lanes &keys) const
    {
        run_items(at, values, keys);
    }
    GVEC_STEP gvec_word combine(gvec_word a, gvec_word b) const
    {
        return IsFloat ? gvec_word_f64(gvec_as_f64(a) + gvec_as_f64(b)) : a + b;
    }
    GVEC_STEP gvec_word convert_value(gvec_word sum, gvec_word) const
    {
        return IsFloat && form().value_size == 4 ? gvec_to_origin(GVEC_ORIGIN_F32, sum) : sum;
    }
};

template <class Bits, uint32_t Origin, bool IsFloat = Origin == GVEC_ORIGIN_F32>
__global__ void __launch_bounds__(fold_threads, Origin == GVEC_ORIGIN_WORD ? 2 : 3)
    add_up(const __grid_constant__ pass_words pass, const tile_layout layout)
{
    if (!gvec_pass_is_held(pass.words))
        run_scan(running_sum<Bits, Origin, IsFloat>{pass.words}, layout, fold_phase::tiles);
}

uint32_t operator_at(const gvec_word *words, uint32_t at)
{
    return gvec_plain_operator(words, gvec_decode_code(words[at]));
}

} // namespace

const void *running_sum_kernel(const gvec_word *words)
{
    const gvec_code input = gvec_decode_code(words[GVEC_FOLD_INPUT]);
    const gvec_instruction source = gvec_decode_instruction(words[input.first]);
    const gvec_fold_form form = gvec_decode_fold_form(words[GVEC_FOLD_FORM]);
    const gvec_origin origin = gvec_origin_of_values(words);
    const uint32_t size = gvec_storage_size(source.type),
                   sum = operator_at(words, GVEC_FOLD_COMBINE);
    const bool is_float = sum == GVEC_ADD_f64;
    const bool rounds = is_float && operator_at(words, GVEC_FOLD_CONVERT_VALUE) == GVEC_TO_F32_f64;

    if (source.opcode != GVEC_LOAD || source.b ||
        input.count != (origin == GVEC_ORIGIN_WORD ? 2 : 3) || form.segments != GVEC_SEGMENTS_ONE ||
        form.value_size < 4 || (words[GVEC_FOLD_CONVERT_VALUE] && !rounds) ||
        (!is_float && sum != GVEC_ADD_i64 && sum != GVEC_ADD_u64))
        return nullptr;
    if (size == 8)
        return gpu::address_of(is_float ? add_up<uint64_t, GVEC_ORIGIN_WORD, true>
                                        : add_up<uint64_t, GVEC_ORIGIN_WORD>);
    if (size == 1 && origin == GVEC_ORIGIN_I32)
        return gpu::address_of(add_up<uint8_t, GVEC_ORIGIN_I32>);
    if (size != 4)
        return nullptr;
    return gpu::address_of(origin == GVEC_ORIGIN_F32   ? add_up<uint32_t, GVEC_ORIGIN_F32>
                           : origin == GVEC_ORIGIN_I32 ? add_up<uint32_t, GVEC_ORIGIN_I32>
                                                       : add_up<uint32_t, GVEC_ORIGIN_U32>);
}

} // namespace gvec
