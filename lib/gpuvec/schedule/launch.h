/* SPDX-License-Identifier: MIT */
/* What a formula does to memory, as effects, grouped into pieces and launches. */
#ifndef GVEC_SCHEDULE_LAUNCH_H
#define GVEC_SCHEDULE_LAUNCH_H

#include "gpuvec/graph/graph.h"

/* Words of a pass. What is larger is split through scratch. */
enum {
    GVEC_MOST_PIECE_NODES = 250, /* so that slot rows fit an operand */
    GVEC_ROOT_WORDS = 240,       /* an effect's one expression */
    GVEC_PAIR_WORDS = 120,       /* each of two */
    GVEC_OPERATOR_WORDS = 100
};

typedef enum gvec_effect_form {
    GVEC_EFFECT_STORE,
    GVEC_EFFECT_SCATTER,
    GVEC_EFFECT_CHECK,
    GVEC_EFFECT_REDUCE,
    GVEC_EFFECT_YIELD,
    GVEC_EFFECT_LOOP /* that each element runs by itself. Its value is the count. */
} gvec_effect_form;

typedef struct gvec_effect {
    gvec_effect_form form;
    gvec_node *value;
    gvec_node *place;   /* the target, as a load of it would be written */
    uint32_t detail;    /* a scatter's opcode, a gvec_reduction, or what a yield feeds */
    bool dormant;       /* a let's snapshot, which checks no index */
    bool outlives_pass; /* from the encoder: the caller or a later pass may read its target */
    /* A reduction writes one result for each line and block, and not one for each element. */
    gvec_walk walk;
    gvec_shape results;
    int64_t first_index;
    const struct gvec_element_loop *loop;
    struct gvec_effect *next;
} gvec_effect;

typedef struct gvec_element_loop {
    gvec_effect *body; /* stores, checks and loops */
    gvec_node *test;   /* one of the places, or NULL */
    /* All that it stores to, in the loops within it too: the first store to each place. */
    const gvec_effect **stores;
    size_t store_count;
    /* Only for an outermost one: its nodes, each once, and the room that it takes besides them. */
    gvec_node **nodes;
    size_t node_count;
    uint32_t further_words, further_nodes;
} gvec_element_loop;

/* Effects on one space, which each element goes through in order. */
typedef struct gvec_piece {
    gvec_shape space;
    gvec_walk walk;
    uint32_t id;
    uint32_t nodes;
    bool loops;
    /* If a block holds whole rows or columns, pieces can follow in that block: see chain.h. */
    const struct gvec_piece *leader; /* NULL unless it follows */
    uint32_t link;                   /* how many pieces are before it in its chain */
    gvec_effect *effects;
    gvec_effect *last_effect;
    struct gvec_piece *next;
} gvec_piece;

static inline const gvec_piece *gvec_leader_of(const gvec_piece *piece)
{
    return piece->leader ? piece->leader : piece;
}

/* Operators are graphs of parameters. NULL leaves out an output, or a conversion. */
typedef struct gvec_fold {
    gvec_pass_kind kind; /* any that has a fold's header, or a sort */
    gvec_segments segments;
    int64_t items;
    int64_t capacity;
    int64_t lines; /* by offset, value and values_out have a row for each; otherwise 0 */
    int64_t period;
    gvec_word neutral, empty;
    bool exclusive, counted; /* as gvec_fold_form has them */
    const gvec_key *sort;    /* its pending node's */
    gvec_node *value;
    gvec_node *key;
    gvec_node *combine;
    gvec_node *equal;
    gvec_node *convert_value;
    gvec_node *convert_key;
    gvec_node *values_out;
    gvec_node *keys_out;
    gvec_node *offsets;
    gvec_node *count;
    uint64_t site; /* of the offsets */
} gvec_fold;

/* Why a launch could not be part of the one before. */
typedef enum gvec_barrier {
    GVEC_NO_BARRIER,
    GVEC_READ_AFTER_WRITE,
    GVEC_WRITE_AFTER_USE,
    GVEC_FULL,
    GVEC_LOOP_EDGE,
    GVEC_ALONE /* one of the two shares with nothing */
} gvec_barrier;

typedef struct gvec_use {
    gvec_region *region;
    bool write;
    int64_t bytes; /* of all its accesses, even where they meet */
} gvec_use;

/* A word that each call fills in: a host value, or an address in a region. */
typedef struct gvec_blank {
    uint32_t word;
    const gvec_node *value;
    const gvec_region *region;
    int64_t offset;
} gvec_blank;

/* A loop whose rounds are launches. */
typedef struct gvec_loop {
    const gvec_node *rounds; /* on the host */
    bool tests;              /* it has a while */
    uint32_t depth;          /* of the launches in it, as program/program.h has it */
    struct gvec_loop *outer;
    size_t head, last; /* its own launch, and the last one inside it */
} gvec_loop;

/* A step of a plan while it is being made. plan/steps.c has the functions for its pass's kind. */
typedef struct gvec_launch {
    const char *alone; /* what it is, if no other work can join it */
    gvec_piece *pieces;
    gvec_piece *epilogue;
    gvec_fold *fold;  /* its input is the one piece */
    gvec_loop *loop;  /* the innermost one around it, or NULL */
    gvec_loop *opens; /* if it is a loop */

    struct gvec_exchange_entry *parts; /* if it is an exchange */
    size_t part_count;

    bool takes_epilogue;
    uint32_t words;
    gvec_barrier barrier;
    const char *obstacle;  /* the name of a region, or of a launch that is alone */
    bool waits_on_scratch; /* that region is scratch */

    /* From the encoder. A launch that turns out to do nothing has no words. */
    gvec_pass pass;
    bool can_signal; /* its end can hand a ticket to the host */
    gvec_use *uses;
    size_t use_count;
    gvec_blank *blanks;
    size_t blank_count;
} gvec_launch;

/* An element that is read or written twice in a pass is taken to be in a cache the second time. */
static inline int64_t gvec_bytes_moved(const gvec_launch *launch)
{
    int64_t bytes = 0;

    for (size_t i = 0; i < launch->use_count; i++)
        bytes += gvec_min_i64(gvec_min_i64(launch->uses[i].bytes, launch->uses[i].region->bytes),
                              INT64_MAX / GVEC_PASS_WORDS);
    return bytes;
}

#endif
