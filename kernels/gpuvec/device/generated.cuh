// SPDX-License-Identifier: MIT
// The words in which lib/gpuvec/jit/source.c writes a kernel. Only NVRTC reads this file.

// A compiled kernel holds the instructions, so its parameter is the pass's data alone.
struct pass_data {
    gvec_word words[DATA_WORDS];
};

#define STEP GVEC_STEP
#define IN(bits) gvec_decode_instruction(bits##ULL)
#define ACCUMULATOR(at, bits) gvec::accumulator sum##at = gvec::empty_accumulator(IN(bits))
#define WRITE_RESULTS(at, bits) gvec::write_results(words, IN(bits), block, sum##at)

template <class Piece>
STEP void run_piece(const gvec_word *words, uint32_t at, gvec_code code)
{
    const gvec_word first =
        at == GVEC_MAP_PIECES ? 0 : words[at - GVEC_PIECE_WORDS + GVEC_PIECE_END_BLOCK];
    Piece piece;

    gvec::run_block<true>(words, code,
                          gvec::place_block(words + at, code, blockIdx.x - uint32_t(first)), piece);
}

template <class Piece>
STEP void run_epilogue(const gvec_word *words, gvec_code code)
{
    Piece piece;

    if (!gvec::is_last_block(words))
        return;
    gvec::run_block<false>(words, code, gvec::epilogue_place(), piece);
    gvec::deliver_ticket(words);
}

#define IS_IN_PIECE(at) (blockIdx.x < words[at + GVEC_PIECE_END_BLOCK])
#define RUN_PIECE(at, code) run_piece<piece##at>(words, at, gvec_decode_code(code))
#define RUN_EPILOGUE(at, code) run_epilogue<piece##at>(words, gvec_decode_code(code))

#define MAP_KERNEL                                                                                 \
    STEP void run_map(const gvec_word *words);                                                     \
    extern "C" __global__ void __launch_bounds__(GVEC_LANES)                                       \
        gvec_compiled(const __grid_constant__ pass_data data)                                      \
    {                                                                                              \
        run_map(data.words);                                                                       \
    }                                                                                              \
    STEP void run_map(const gvec_word *words)

#define FOLD_FORM(bits)                                                                            \
    static constexpr bool specialised = true;                                                      \
    STEP gvec_fold_form form() const                                                               \
    {                                                                                              \
        return gvec_decode_fold_form(bits);                                                        \
    }

#define FOLD_KERNEL                                                                                \
    extern "C" __global__ void __launch_bounds__(gvec::fold_threads)                               \
        gvec_compiled(const __grid_constant__ pass_data data, const gvec::fold_layout layout,      \
                      const gvec::fold_phase phase)                                                \
    {                                                                                              \
        fold compiled = {data.words};                                                              \
        gvec::run_fold(compiled, layout, phase);                                                   \
    }
