/* SPDX-License-Identifier: MIT */
/* The table of functions behind which the CPU and CUDA sit. */
#ifndef GVEC_RUNTIME_BACKEND_H
#define GVEC_RUNTIME_BACKEND_H

#include "gpuvec/private.h"
#include "gpuvec/program/frames.h"
#include "gpuvec/program/program.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gvec_kernel gvec_kernel;

typedef enum gvec_pass_kind {
    GVEC_PASS_MAP,
    GVEC_PASS_FOLD,     /* whole, or by key */
    GVEC_PASS_SEGMENTS, /* a fold by offset */
    GVEC_PASS_SCAN,
    GVEC_PASS_SELECT,
    GVEC_PASS_SORT,
    GVEC_PASS_LOOP,     /* it has no instructions, and its body follows it in the same array */
    GVEC_PASS_EXCHANGE, /* between ranks; no back end has an executor for it */
    GVEC_PASS_KINDS
} gvec_pass_kind;

typedef struct gvec_pass {
    gvec_pass_kind kind;
    uint32_t piece_count;
    uint32_t slot_rows;
    uint32_t table_bytes; /* of its scatters, for each worker */
    uint32_t data_words;  /* those before the instructions */
    uint32_t word_count;  /* up to the last instruction; the frame's words follow */
    gvec_frame frame;
    gvec_word *words;
    uint64_t work;       /* elements times instructions */
    gvec_kernel *kernel; /* NULL where nothing is compiled */
} gvec_pass;

static inline uint32_t gvec_pass_length(const gvec_pass *pass)
{
    return pass->word_count + pass->frame.note_words + pass->frame.number_words;
}

/* The pass, and for a loop all those in it. */
static inline size_t gvec_pass_span(const gvec_pass *pass)
{
    return 1 + (pass->kind == GVEC_PASS_LOOP ? (size_t)pass->words[GVEC_LOOP_PASSES] : 0);
}

/* Whether it has a fold's header. */
static inline bool gvec_pass_folds(const gvec_pass *pass)
{
    return pass->kind >= GVEC_PASS_FOLD && pass->kind <= GVEC_PASS_SELECT;
}

/* Whether it can be part of a loop that is compiled whole. */
static inline bool gvec_can_join_loop(const gvec_pass *pass)
{
    return pass->kind == GVEC_PASS_MAP || pass->kind == GVEC_PASS_SEGMENTS ||
           pass->kind == GVEC_PASS_LOOP;
}

static inline const gvec_note *gvec_piece_note(const gvec_pass *pass, uint32_t piece)
{
    return (const gvec_note *)(pass->words + pass->word_count) + piece;
}

/* at is the word that holds the instruction. */
static inline const gvec_note *gvec_instruction_note(const gvec_pass *pass, uint32_t at)
{
    return gvec_piece_note(pass, pass->piece_count + at - pass->data_words);
}

static inline gvec_word *gvec_frame_numbers(const gvec_pass *pass)
{
    return pass->words + pass->word_count + pass->frame.note_words;
}

/* How a back end runs one kind of pass. */
typedef struct gvec_executor {
    /* The scratch that the pass needs at GVEC_PASS_WORKSPACE. A loop needs none. */
    size_t (*workspace)(const gpuvec_context *ctx, const gvec_pass *pass);
    /* module is the pass's compiled code, or NULL for the interpreter. A loop comes here only with
     * a module, which runs all its rounds in one launch. */
    gpuvec_status (*run)(gpuvec_context *ctx, const gvec_pass *pass, void *module);
} gvec_executor;

typedef struct gvec_backend {
    gpuvec_backend id;
    /* Fills in the description, device, stream, mailbox and control. close follows, come what may.
     */
    gpuvec_status (*open)(gpuvec_context *ctx, const gpuvec_options *options);
    void (*close)(gpuvec_context *ctx);
    /* As gpuvec_private_on_device. */
    gpuvec_status (*on_device)(gpuvec_context *ctx, gpuvec_device_fn *body, void *user);

    /* Out of memory is a NULL pointer and GPUVEC_OK. Queued work may still use what is released. */
    gpuvec_status (*allocate)(gpuvec_context *ctx, size_t bytes, void **pointer);
    void (*release)(gpuvec_context *ctx, void *pointer, size_t bytes);
    /* Comes before the release of memory that another library has had as a tensor. */
    void (*await_borrowers)(gpuvec_context *ctx);
    /* Gives back whatever release has kept for reuse. */
    void (*trim)(gpuvec_context *ctx);
    /* Memory as from allocate, already zeroed, or NULL if none is at hand. The entry may be NULL.
     */
    void *(*take_zeroed)(gpuvec_context *ctx, size_t bytes);
    gpuvec_status (*check_foreign)(gpuvec_context *ctx, const void *pointer);
    gpuvec_status (*copy)(gpuvec_context *ctx, void *target, const void *source, size_t bytes,
                          gpuvec_copy_direction direction);
    gpuvec_status (*zero)(gpuvec_context *ctx, void *target, size_t bytes);
    /* Waits until the mailbox holds the ticket or a later one, or all work is done. 0 is none. */
    gpuvec_status (*wait)(gpuvec_context *ctx, uint64_t ticket);
    /* The same for all work, on the way to a free: any thread may call it, and it reports nothing.
     */
    void (*drain)(gpuvec_context *ctx);
    bool (*capturing)(gpuvec_context *ctx);
    /* Work queued on the stream later from now on waits for what the stream earlier holds now. */
    gpuvec_status (*order_streams)(gpuvec_context *ctx, void *earlier, void *later);

    gvec_executor executors[GVEC_PASS_KINDS];

    /* NULL in a back end that compiles nothing. load gives NULL and a cause if it fails. */
    void *(*load)(gpuvec_context *ctx, const void *code, const char **cause);
    void (*unload)(gpuvec_context *ctx, void *module);
    /* Whether the stream can hold a loop's module. A run that finds it cannot launches nothing. */
    bool (*holds_loop)(void *module);
    /* Those two wait for all the GPU's work. This says, within a millisecond, whether the stream is
     * empty and no kernel is running. Not during a capture. */
    bool (*is_idle)(gpuvec_context *ctx);

    /* NULL in a back end whose copies are as quick with any host memory. */
    gpuvec_status (*allocate_pinned)(gpuvec_context *ctx, size_t bytes, void **pointer);
    void (*release_pinned)(gpuvec_context *ctx, void *pointer);
} gvec_backend;

#ifdef __cplusplus
}
#endif

#endif
