// SPDX-License-Identifier: MIT
// A pass with a fold's header, as the bytecode kernels run it.
#pragma once

#include "gpuvec/device/fold.cuh"
#include "interpreter.cuh"

namespace gvec
{

static __device__ __noinline__ gvec_word interpret_operator(const gvec_word *words, uint32_t at,
                                                            gvec_word a, gvec_word b)
{
    return gvec_run_operator(words, gvec_decode_code(words[at]), a, b, apply_any);
}

GVEC_STEP gvec_word run_operator(const gvec_word *words, uint32_t at, gvec_word a, gvec_word b)
{
    return words[at] ? interpret_operator(words, at, a, b) : a;
}

// At is its word of the header. The plain operators that can serve as it run inline.
template <uint32_t At>
class fold_operator
{
  public:
    GVEC_STEP explicit fold_operator(const gvec_word *words)
        : plain(gvec_plain_operator(words, gvec_decode_code(words[At])))
    {
    }

    GVEC_STEP gvec_word run(const gvec_word *words, gvec_word a, gvec_word b) const
    {
#define GVEC_RUN_IF_PLAIN(name, k, result)                                                         \
    if (GVEC_OP_##name == (At == GVEC_FOLD_EQUAL     ? GVEC_OP_EQUAL                               \
                           : At == GVEC_FOLD_COMBINE ? GVEC_OP_ADD                                 \
                                                     : GVEC_OP_TO_F32) &&                          \
        plain == GVEC_##name##_##k)                                                                \
        return name##_##k::on(a, b, 0);
        GVEC_PLAIN_OPERATORS(GVEC_RUN_IF_PLAIN)
        return run_operator(words, At, a, b);
    }

  private:
    uint32_t plain;
};

struct yields {
    lanes &values;
    lanes &keys;

    GVEC_STEP bool own_step(const gvec_word *, gvec_instruction in, const cursor &,
                            const lanes &a) const
    {
        if (in.target == GVEC_YIELD_KEY)
            keys = a;
        else
            values = a;
        return false;
    }
};

struct interpreted_fold {
    static constexpr bool is_compiled = false;
    static constexpr uint32_t origin = 0;

    const gvec_word *words;
    interpreter<fold_threads> machine;
    fold_operator<GVEC_FOLD_COMBINE> combining;
    fold_operator<GVEC_FOLD_EQUAL> comparing;
    fold_operator<GVEC_FOLD_CONVERT_VALUE> converting;

    GVEC_STEP interpreted_fold(const gvec_word *its_words, spilled_slots spilled)
        : words(its_words), machine(spilled), combining(its_words), comparing(its_words),
          converting(its_words)
    {
    }

    GVEC_STEP gvec_fold_form form() const
    {
        return gvec_decode_fold_form(words[GVEC_FOLD_FORM]);
    }
    GVEC_STEP void run(const cursor &at, lanes &values, lanes &keys) const
    {
        machine.run(words, gvec_decode_code(words[GVEC_FOLD_INPUT]), at, yields{values, keys});
    }
    GVEC_STEP void run_whole(const cursor &at, lanes &values, lanes &keys) const
    {
        run(at, values, keys);
    }
    GVEC_STEP void run_some(const cursor &at, lanes &values, lanes &keys) const
    {
        evaluate_at(*this, at, values, keys);
    }
    GVEC_STEP void run_items(const cursor &at, lanes &values, lanes &keys) const
    {
        run(at, values, keys);
    }
    GVEC_STEP gvec_word combine(gvec_word a, gvec_word b) const
    {
        return combining.run(words, a, b);
    }
    GVEC_STEP gvec_word equal(gvec_word a, gvec_word b) const
    {
        return comparing.run(words, a, b);
    }
    GVEC_STEP gvec_word convert_value(gvec_word a, gvec_word b) const
    {
        return converting.run(words, a, b);
    }
    GVEC_STEP gvec_word convert_key(gvec_word a, gvec_word b) const
    {
        return run_operator(words, GVEC_FOLD_CONVERT_KEY, a, b);
    }
};

} // namespace gvec
