// SPDX-License-Identifier: MIT
// The bytecode kernel for folds.
#include "device/fold.cuh"
#include "interpreter.cuh"

namespace gvec
{
namespace
{

__device__ __noinline__ gvec_word interpret_operator(const gvec_word *words, uint32_t at,
                                                     gvec_word a, gvec_word b)
{
    return gvec_run_operator(words, gvec_decode_code(words[at]), a, b, apply_any);
}

// The usual operators run inline.
class fold_operator
{
  public:
    GVEC_STEP fold_operator(const gvec_word *words, uint32_t at)
        : plain(gvec_plain_operator(words, gvec_decode_code(words[at])))
    {
    }

    GVEC_STEP gvec_word combine(const gvec_word *words, gvec_word a, gvec_word b) const
    {
        if (plain == GVEC_ADD_f64)
            return ADD_f64::on(a, b, 0);
        if (plain == GVEC_ADD_i64 || plain == GVEC_ADD_u64)
            return a + b;
        return run(words, GVEC_FOLD_COMBINE, a, b);
    }
    GVEC_STEP gvec_word equal(const gvec_word *words, gvec_word a, gvec_word b) const
    {
        if (plain == GVEC_EQUAL_i64 || plain == GVEC_EQUAL_u64)
            return a == b;
        if (plain == GVEC_EQUAL_i32 || plain == GVEC_EQUAL_u32)
            return gvec_as_u32(a) == gvec_as_u32(b);
        return run(words, GVEC_FOLD_EQUAL, a, b);
    }
    static GVEC_STEP gvec_word run(const gvec_word *words, uint32_t at, gvec_word a, gvec_word b)
    {
        return words[at] ? interpret_operator(words, at, a, b) : a;
    }

  private:
    uint32_t plain;
};

struct interpreted_fold {
    static constexpr bool specialised = false;
    const gvec_word *words;
    interpreter<fold_threads> machine;
    fold_operator combining;
    fold_operator comparing;

    GVEC_STEP gvec_fold_form form() const
    {
        return gvec_decode_fold_form(words[GVEC_FOLD_FORM]);
    }
    GVEC_STEP void run(const cursor &at, lanes &values, lanes &keys) const
    {
        machine.run(words, gvec_decode_code(words[GVEC_FOLD_INPUT]), at,
                    [&](gvec_instruction in, const lanes &a) {
                        if (in.target == GVEC_YIELD_KEY)
                            keys = a;
                        else
                            values = a;
                        return false;
                    });
    }
    GVEC_STEP gvec_word combine(gvec_word a, gvec_word b) const
    {
        return combining.combine(words, a, b);
    }
    GVEC_STEP gvec_word equal(gvec_word a, gvec_word b) const
    {
        return comparing.equal(words, a, b);
    }
    GVEC_STEP gvec_word convert_value(gvec_word a, gvec_word b) const
    {
        return fold_operator::run(words, GVEC_FOLD_CONVERT_VALUE, a, b);
    }
    GVEC_STEP gvec_word convert_key(gvec_word a, gvec_word b) const
    {
        return fold_operator::run(words, GVEC_FOLD_CONVERT_KEY, a, b);
    }
};

__global__ void __launch_bounds__(fold_threads, 2)
    interpret_fold(const __grid_constant__ pass_words pass, const fold_layout layout,
                   const fold_phase phase, const spilled_slots spilled)
{
    const interpreted_fold fold = {pass.words, interpreter<fold_threads>(spilled),
                                   fold_operator(pass.words, GVEC_FOLD_COMBINE),
                                   fold_operator(pass.words, GVEC_FOLD_EQUAL)};

    run_fold(fold, layout, phase);
}

} // namespace

const void *bytecode_fold_kernel()
{
    return reinterpret_cast<const void *>(interpret_fold);
}

} // namespace gvec
