/* SPDX-License-Identifier: MIT */
/* The CPU's interpreter. It runs each instruction over a strip: up to a tile, as a rectangle. */
#ifndef GVEC_CPU_MACHINE_H
#define GVEC_CPU_MACHINE_H

#include "gpuvec/runtime/context.h"
#include "loops.h"

/* A strip's elements are packed row after row. */
typedef struct gvec_strip {
    int64_t row;
    int64_t column;
    size_t rows;
    size_t columns;
} gvec_strip;

enum {
    GVEC_TILE_BYTES = GVEC_TILE * sizeof(gvec_word),
    GVEC_GROUP_BYTES = GVEC_GROUP * sizeof(gvec_word)
};

/* Memory that the next strip will load. */
typedef struct gvec_upcoming {
    gvec_word address;
    uint32_t bytes;
} gvec_upcoming;

enum {
    GVEC_MOST_UPCOMING = 16,
    GVEC_CACHE_LINE = 64
};

/* One thread's state, which lives in the pass's workspace. */
typedef struct gvec_machine {
    const gvec_loops *loops;
    const gvec_word *words;
    bool shared;    /* other threads are running the pass too */
    bool streaming; /* the pass is far larger than the cache */
    bool prefetching;
    int64_t row_length;
    gvec_code code;
    gvec_strip strip;
    size_t count;
    size_t groups;
    gvec_upcoming upcoming[GVEC_MOST_UPCOMING];
    uint32_t upcoming_count;
    uint32_t upcoming_bytes;
    gvec_word expected[GVEC_MOST_UPCOMING]; /* where each began, for they shrink and leave */
    uint32_t expected_count;
    gvec_lanes *slots; /* by first row */
    char *rows;
    char *uniforms; /* a group for each row, and one for each operand */
    char *spares;   /* two tiles for results with no slot, and one to work in */
    gvec_word *yields[2];
    char *tables; /* of its scatters, which it uses only if it is shared */
} gvec_machine;

size_t gvec_machine_bytes(const gvec_pass *pass);
/* Worker number i's machine is the i-th in the workspace. */
gvec_machine gvec_machine_for(const gvec_pass *pass, size_t worker);
void gvec_machine_run(gvec_machine *machine, gvec_code code, gvec_strip strip);
void *gvec_machine_row(const gvec_machine *machine, uint32_t row);
/* All of a value's elements as words: where they lie, or else copied to the buffer. */
const gvec_word *gvec_machine_words(const gvec_machine *machine, gvec_lanes value, bool wide,
                                    gvec_word *buffer);

/* access.c: at is the instruction's word, out has room for a tile, and uniform for a group */
gvec_lanes gvec_cpu_load(gvec_machine *machine, uint32_t at, char *out, char *uniform);
void gvec_cpu_store(const gvec_machine *machine, uint32_t at, gvec_lanes value, bool is_loaded);
gvec_lanes gvec_cpu_coordinate(const gvec_machine *machine, gvec_instruction in, char *out,
                               char *uniform);
gvec_word gvec_cpu_first_address(const gvec_machine *machine, uint32_t at);

/* indexed.c */
void gvec_cpu_gather(const gvec_machine *machine, gvec_instruction in, gvec_lanes index, char *out);
void gvec_cpu_scatter(const gvec_machine *machine, gvec_instruction in, gvec_lanes index,
                      gvec_lanes value);
/* Empties the tables. If they hold updates, those go to their targets first. */
void gvec_cpu_reset_tables(const gvec_machine *machine, const gvec_pass *pass, bool hold_updates);
void gvec_cpu_find(const gvec_machine *machine, gvec_instruction in, gvec_lanes keys,
                   gvec_word *out);
void gvec_cpu_search(const gvec_machine *machine, gvec_instruction in, gvec_lanes values,
                     gvec_word *out);

/* accumulate.c */
void gvec_cpu_begin_block(const gvec_machine *machine, gvec_code code);
void gvec_cpu_reduce(const gvec_machine *machine, gvec_code code, gvec_instruction in,
                     gvec_lanes value);
/* The same for a sum along rows, of f32 values that differ. */
void gvec_cpu_sum_f32(const gvec_machine *machine, gvec_instruction in, gvec_lanes value);
void gvec_cpu_end_block(const gvec_machine *machine, gvec_code code, const gvec_geometry *geometry,
                        int64_t block);
gvec_word gvec_cpu_finish(const gvec_word *words, gvec_instruction in);

/* map.c, segments.c, prefixes.c, compact.c and radix.c. The bytes come after the machines. */
void gvec_cpu_run_map(gpuvec_context *ctx, const gvec_pass *pass);
void gvec_cpu_run_fold(gpuvec_context *ctx, const gvec_pass *pass);
size_t gvec_cpu_fold_bytes(const gvec_pass *pass);
void gvec_cpu_run_scan(gpuvec_context *ctx, const gvec_pass *pass);
size_t gvec_cpu_scan_bytes(const gvec_pass *pass, size_t workers);
void gvec_cpu_run_select(gpuvec_context *ctx, const gvec_pass *pass);
size_t gvec_cpu_select_bytes(const gvec_pass *pass);
/* A sort has no machines. */
void gvec_cpu_run_sort(gpuvec_context *ctx, const gvec_pass *pass);
size_t gvec_cpu_sort_bytes(const gvec_pass *pass);

const gvec_loops *gvec_cpu_loops(void);

static inline void *gvec_past_machines(const gvec_pass *pass, size_t workers)
{
    return gvec_pointer(pass->words[GVEC_PASS_WORKSPACE] + workers * gvec_machine_bytes(pass));
}

static inline gvec_word *gvec_machine_workbench(const gvec_machine *machine)
{
    return (gvec_word *)(machine->spares + 2 * (size_t)GVEC_TILE_BYTES);
}

/* The rest of the last group is computed and never used; zeros keep it defined. */
static inline void gvec_machine_pad(const gvec_machine *machine, char *out, size_t size)
{
    memset(out + machine->count * size, 0, (machine->groups * GVEC_GROUP - machine->count) * size);
}

static inline gvec_word gvec_lane(gvec_lanes value, size_t size, size_t i)
{
    return gvec_read_bits((uintptr_t)value.data + (value.advance ? i * size : 0), (uint32_t)size);
}

static inline gvec_lanes gvec_uniform(char *group, gvec_word word, bool wide)
{
    for (size_t i = 0; i < GVEC_GROUP; i++)
        ((gvec_bits64 *)group)[i] = wide ? word : (uint32_t)word * 0x100000001U;
    return (gvec_lanes){group, 0};
}

#endif
