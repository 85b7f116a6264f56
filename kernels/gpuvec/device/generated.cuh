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
#define FOLD_WARPS(at, bits)                                                                       \
    __shared__ warp_results of_warps##at;                                                          \
    of_warps##at.fold(IN(bits), sum##at)
#define JOIN_WARPS(at, bits) of_warps##at.join(words, IN(bits), block)

// write_results for a whole reduction, in two halves, so that a piece's many share one barrier.
struct warp_results {
    gvec_partial of[GVEC_LANES / gvec::warp_threads];
    static_assert(sizeof of == 4 * sizeof(gvec_partial), "join takes four");

    STEP void fold(gvec_instruction in, const gvec::accumulator &sum)
    {
        const gvec_partial result = gvec::fold_lanes(in.type, {sum.cell[0], sum.cell[1]}, 0, 5);

        if (threadIdx.x % gvec::warp_threads == 0)
            of[threadIdx.x / gvec::warp_threads] = result;
    }
    STEP void join(const gvec_word *words, gvec_instruction in, const gvec::block_place &block)
    {
        if (threadIdx.x == 0)
            gvec::write_block_result(words, in, block,
                                     gvec_combine(in.type, gvec_combine(in.type, of[0], of[1]),
                                                  gvec_combine(in.type, of[2], of[3])));
    }
};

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
    gvec::cursor at = gvec::cursor_in_tile(code, 0, 0, 1);

    if (!gvec::is_last_block(words))
        return;
    // Told that only the first item can be present, the compiler drops the code of the others.
    at.present = threadIdx.x == 0;
    at.in_pairs = false;
    piece.run(words, at);
    piece.end(words, gvec::epilogue_place());
    gvec::deliver_ticket(words);
}

#define IS_IN_PIECE(at) (blockIdx.x < words[at + GVEC_PIECE_END_BLOCK])
#define RUN_PIECE(at, code) run_piece<piece##at>(words, at, gvec_decode_code(code))
#define RUN_EPILOGUE(at, code) run_epilogue<piece##at>(words, gvec_decode_code(code))

#define MAP_KERNEL(least_blocks)                                                                   \
    STEP void run_map(const gvec_word *words);                                                     \
    extern "C" __global__ void __launch_bounds__(GVEC_LANES, least_blocks)                         \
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

#define FOLD_KERNEL(least_blocks)                                                                  \
    extern "C" __global__ void __launch_bounds__(gvec::fold_threads, least_blocks)                 \
        gvec_compiled(const __grid_constant__ pass_data data, const gvec::fold_layout layout,      \
                      const gvec::fold_phase phase)                                                \
    {                                                                                              \
        fold compiled = {data.words};                                                              \
        gvec::run_fold(compiled, layout, phase);                                                   \
    }
