/* SPDX-License-Identifier: MIT */
/* The shapes of values, which are also the spaces that passes walk. */
#ifndef GVEC_GRAPH_SHAPE_H
#define GVEC_GRAPH_SHAPE_H

#include <stdbool.h>
#include <stdint.h>

/* Axes are aligned on the right, as broadcasting has them: a vector's one axis is the last. */
enum {
    GVEC_AXES = 6,
    GVEC_LAST_AXIS = GVEC_AXES - 1
};

typedef struct gvec_shape {
    int64_t extent[GVEC_AXES]; /* 1 for the axes that it does not have */
    int64_t rank;
} gvec_shape;

#define GVEC_SCALAR ((gvec_shape){{1, 1, 1, 1, 1, 1}, 0})
#define GVEC_VECTOR(length) ((gvec_shape){{1, 1, 1, 1, 1, length}, 1})
#define GVEC_MATRIX(rows, columns) ((gvec_shape){{1, 1, 1, 1, rows, columns}, 2})

/* The one that a formula calls axis 0. */
static inline int32_t gvec_first_axis(gvec_shape shape)
{
    return GVEC_AXES - (int32_t)shape.rank;
}

/* The product of the extents from first up to end. */
static inline int64_t gvec_elements_of_axes(gvec_shape shape, int32_t first, int32_t end)
{
    int64_t product = 1;

    for (int32_t axis = first; axis < end; axis++)
        product *= shape.extent[axis];
    return product;
}

static inline int64_t gvec_elements(gvec_shape shape)
{
    return gvec_elements_of_axes(shape, 0, GVEC_AXES);
}

/* A pass sees the outer axes run together as rows. */
static inline int64_t gvec_rows(gvec_shape shape)
{
    return gvec_elements_of_axes(shape, 0, GVEC_LAST_AXIS);
}

static inline int64_t gvec_columns(gvec_shape shape)
{
    return shape.extent[GVEC_LAST_AXIS];
}

static inline bool gvec_is_empty(gvec_shape shape)
{
    return gvec_elements(shape) == 0;
}

/* Whether its rows take more than one stride to walk. */
static inline bool gvec_has_outer_axes(gvec_shape shape)
{
    return gvec_elements_of_axes(shape, 0, GVEC_LAST_AXIS - 1) > 1;
}

static inline bool gvec_same_space(gvec_shape a, gvec_shape b)
{
    for (int32_t axis = 0; axis < GVEC_AXES; axis++)
        if (a.extent[axis] != b.extent[axis])
            return false;
    return true;
}

static inline bool gvec_stretches_to(gvec_shape from, gvec_shape to)
{
    for (int32_t axis = 0; axis < GVEC_AXES; axis++)
        if (from.extent[axis] != 1 && from.extent[axis] != to.extent[axis])
            return false;
    return true;
}

/* Adds an axis at the end. There is room for it. */
static inline void gvec_append_axis(gvec_shape *shape, int64_t extent)
{
    for (int32_t axis = 0; axis < GVEC_LAST_AXIS; axis++)
        shape->extent[axis] = shape->extent[axis + 1];
    shape->extent[GVEC_LAST_AXIS] = extent;
    shape->rank++;
}

static inline gvec_shape gvec_without_axis(gvec_shape shape, int32_t dropped)
{
    gvec_shape rest = GVEC_SCALAR;

    for (int32_t axis = gvec_first_axis(shape); axis < GVEC_AXES; axis++)
        if (axis != dropped)
            gvec_append_axis(&rest, shape.extent[axis]);
    return rest;
}

#endif
