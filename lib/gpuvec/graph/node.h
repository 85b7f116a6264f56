/* SPDX-License-Identifier: MIT */
/*
 * A node of the typed graph. It is a function of six coordinates, and has no shape of its own:
 * along an axis of extent 1 it does not vary, so it stretches to any extent.
 */
#ifndef GVEC_GRAPH_NODE_H
#define GVEC_GRAPH_NODE_H

#include "gpuvec/program/opcodes.h"
#include "gpuvec/program/program.h"
#include "region.h"
#include "shape.h"

/* Each form has the member of gvec_key that is named here, or none. */
typedef enum gvec_node_form {
    GVEC_NODE_CONSTANT,  /* constant */
    GVEC_NODE_NUMBER,    /* number */
    GVEC_NODE_FIT,       /* the operand, once the host has seen that it fits in type */
    GVEC_NODE_PARAMETER, /* parameter */
    GVEC_NODE_APPLY,     /* an operation or a select */
    /* A complex value's two parts. Lowering takes them apart, so it is the operand of no node. */
    GVEC_NODE_PAIR,
    GVEC_NODE_BOUND,      /* bound: an index, checked where a guard holds */
    GVEC_NODE_COORDINATE, /* access, which counts in ones */
    /* access. Operand 0, if any, is a gather's index. Until it is scheduled, the result of a
     * pending node has no region, and operand 1 is that node. */
    GVEC_NODE_LOAD,
    GVEC_NODE_CONCAT, /* concat */
    /* search, for the value of operand 0. Until it is scheduled, operand 1 is as a load's. */
    GVEC_NODE_SEARCH,
    GVEC_NODE_FIND, /* find: the slot of a sparse map that has the key in operand 0, or -1 */
    /* These five are pending: each takes a pass of its own, whose result others load. */
    GVEC_NODE_REDUCTION, /* reduction */
    GVEC_NODE_SEGMENTS,  /* segments, of values with a row for each line, and offsets */
    GVEC_NODE_SCAN,      /* scan */
    GVEC_NODE_SORT,      /* sort */
    GVEC_NODE_COPY,      /* copy: the operand, in scratch */
    GVEC_NODE_SLICE,     /* slice. It is in no graph: its image remembers a slice of a concat. */
    GVEC_NODE_BENDS,     /* bends. It is in no graph: it makes equal bends one pointer. */
    GVEC_NODE_FINISH,    /* finish: the fold of blocks' results, which are in region */
    GVEC_NODE_FORMS
} gvec_node_form;

enum {
    GVEC_ON_HOST = 1, /* known before any pass runs */
    GVEC_VARIES = 2,  /* with some coordinate */
    GVEC_HAS_CONCAT = 4,
    GVEC_HAS_BOUND = 8,
    GVEC_HAS_REDUCTION = 16,  /* or another pending node that has not been scheduled */
    GVEC_READS_ARGUMENT = 32, /* or a variable, which can change as an argument does */
    GVEC_IS_COSTLY = 64,      /* it calls a function for each element */
    GVEC_HAS_GATHER = 128
};

typedef struct gvec_node gvec_node;

/* Positions in a vector, in ascending order, where concats met before it was copied to scratch. */
typedef struct gvec_seams {
    size_t count;
    int64_t at[];
} gvec_seams;

/* Where a roll wraps: from that coordinate on, which is inside the axis, an access jumps. */
typedef struct gvec_bends {
    int64_t at[GVEC_AXES];
    int64_t jump[GVEC_AXES]; /* 0, as at is, for none */
} gvec_bends;

typedef struct gvec_access {
    int64_t offset; /* in bytes; strides and jumps count elements */
    int64_t stride[GVEC_AXES];
    int64_t index_stride;
    const gvec_bends *bends; /* NULL for none */
    uint64_t version;        /* the region's */
} gvec_access;

/* What makes a node what it is. Nothing in it has padding, so that it can be compared as bytes. */
typedef struct gvec_key {
    uint8_t form;
    uint8_t kind;
    uint16_t type; /* of a load, a search, a map's keys, a fit, a bound's index or offsets */
    uint32_t opcode;
    gvec_node *operands[3];
    gvec_region *region;
    union {
        gvec_word constant;
        struct {
            uint32_t input, part;
        } number;
        uint64_t parameter; /* 0 for an operator's a, and 1 for b */
        gvec_access access;
        gvec_bends bends;
        struct {
            int64_t length;
            uint64_t branch; /* keeps checks under different conditions apart, until guarded */
        } bound;
        struct {
            int64_t left_length, right_length;
        } concat;
        struct {
            gvec_shape shape;
            uint32_t how;  /* a gvec_reduction */
            uint32_t walk; /* a gvec_walk */
            const gvec_seams *seams;
        } reduction;
        struct {
            int64_t items, count, lines;
            uint64_t reducer; /* a gvec_reducer, here and below */
            gvec_word empty;
        } segments;
        struct {
            int64_t items, period;
            uint64_t reducer;
        } scan;
        struct {
            int64_t length, first, count; /* it gives only that slice */
            uint32_t descends, gives_positions;
        } sort;
        struct {
            int64_t offset, stride, length; /* as an access has them */
            uint64_t version;
        } search;
        struct {
            const gvec_node *words[GVEC_MAP_KEY_WORDS]; /* numbers; no formula changes the keys */
            uint64_t has_long_slots;
        } find;
        gvec_shape copy;
        struct {
            int64_t first, count, step;
        } slice;
        struct {
            int64_t blocks;
            uint64_t how; /* a gvec_reduction */
        } finish;
    };
    /* For messages about a bound, offsets or a fit. Equal nodes share the first one's. */
    uint64_t site;
} gvec_key;

struct gvec_node {
    gvec_key is;
    gvec_node *next_in_bucket;
    uint32_t hash;
    uint16_t depth;
    uint8_t flags;
    uint8_t lookups;      /* of keys, with its operands', up to UINT8_MAX */
    uint32_t words;       /* at least as many as it takes in a pass, with its operands */
    uint32_t host_number; /* among the nodes that are on the host */
    gvec_word value;      /* on the host, in this call */

    /* Walks remember here what they have seen, and what it became. */
    uint32_t walk;
    gvec_node *image;
    struct gvec_check *check;      /* of a bound that a let has checked */
    struct gvec_node_notes *notes; /* the scheduler's */
};

static inline bool gvec_is_pending(const gvec_key *key)
{
    return key->form >= GVEC_NODE_REDUCTION && key->form <= GVEC_NODE_COPY;
}

static inline bool gvec_is_pair(const gvec_node *node)
{
    return node->is.form == GVEC_NODE_PAIR;
}

/* Part 0 is the real one. Any other node is each of its own parts. */
static inline gvec_node *gvec_part_of(gvec_node *node, uint32_t part)
{
    return gvec_is_pair(node) ? node->is.operands[part] : node;
}

static inline bool gvec_always_holds(const gvec_node *condition)
{
    return condition->is.form == GVEC_NODE_CONSTANT && condition->value;
}

static inline bool gvec_is_bound(const gvec_node *node)
{
    return node->is.form == GVEC_NODE_BOUND;
}

/* A load whose addresses follow from the coordinates alone. */
static inline bool gvec_is_affine(const gvec_node *node)
{
    return node->is.form == GVEC_NODE_LOAD && !node->is.operands[0];
}

/* The same, by its strides alone. */
static inline bool gvec_is_straight(const gvec_node *node)
{
    return gvec_is_affine(node) && !node->is.access.bends;
}

static inline bool gvec_has_access(const gvec_key *key)
{
    return key->form == GVEC_NODE_LOAD || key->form == GVEC_NODE_COORDINATE;
}

/* Whether a store to its region has come since it was made. */
static inline bool gvec_is_stale(const gvec_key *key)
{
    return key->region && key->form != GVEC_NODE_FINISH &&
           (key->form == GVEC_NODE_SEARCH ? key->search.version : key->access.version) !=
               key->region->version;
}

static inline bool gvec_is_gather(const gvec_node *node)
{
    return node->is.form == GVEC_NODE_LOAD && node->is.operands[0];
}

#endif
