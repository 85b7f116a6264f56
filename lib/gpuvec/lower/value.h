/* SPDX-License-Identifier: MIT */
/* What a term lowers to: a node with a type and a shape. */
#ifndef GVEC_LOWER_VALUE_H
#define GVEC_LOWER_VALUE_H

#include "gpuvec/graph/graph.h"
#include "gpuvec/runtime/types.h"

/* What the search for traps knows of an integer. */
typedef struct gvec_doubt {
    const gvec_term *term; /* the operation that may have lost part of it, or NULL */
    const char *text;      /* of that term */
    uint8_t bits;          /* 1 + n if its magnitude is at most 2^n; 0 if only its type says */
} gvec_doubt;

typedef struct gvec_value {
    gvec_node *node;
    gvec_shape shape;
    gpuvec_type type;
    bool weak;
    const gvec_seams *seams; /* NULL for none */
    gvec_doubt doubt;
} gvec_value;

static inline gvec_value gvec_strong(gvec_node *node, gpuvec_type type, gvec_shape shape)
{
    return (gvec_value){.node = node, .type = type, .shape = shape};
}

static inline gvec_value gvec_weak_scalar(gvec_node *node, gpuvec_type type)
{
    return (gvec_value){.node = node, .type = type, .weak = true, .shape = GVEC_SCALAR};
}

static inline gvec_value gvec_with_node(gvec_value like, gvec_node *node)
{
    like.node = node;
    return like;
}

static inline bool gvec_is_complex(gvec_value value)
{
    return gvec_type_is_complex(value.type);
}

/* A real value is each of its own parts. */
static inline gvec_value gvec_part_value(gvec_value value, uint32_t part)
{
    value.type = gvec_part_type(value.type);
    return gvec_with_node(value, gvec_part_of(value.node, part));
}

/* The parts are of one type, f32 or f64, and of one shape. */
static inline gvec_value gvec_paired(gvec_graph *graph, gvec_value real, gvec_node *imaginary)
{
    real.type = gvec_complex_type(real.type);
    return gvec_with_node(real, gvec_pair(graph, real.node, imaginary));
}

static inline bool gvec_is_host_scalar(gvec_value value)
{
    return value.node->flags & GVEC_ON_HOST && value.shape.rank == 0;
}

#endif
