/* SPDX-License-Identifier: MIT */
/* The rules for shapes: which meet, and which stretch. */
#include "broadcast.h"

#include <inttypes.h>
#include <stdio.h>

#include "gpuvec/graph/remap.h"
#include "gpuvec/graph/seams.h"
#include "reuse.h"

gvec_shape_text gvec_describe_shape(gvec_shape shape)
{
    gvec_shape_text described = {"a scalar"};
    size_t used = 0;

    if (shape.rank == 1)
        snprintf(described.text, sizeof described.text, "a vector of length %" PRId64,
                 gvec_columns(shape));
    for (int32_t axis = gvec_first_axis(shape); shape.rank > 1 && axis < GVEC_AXES; axis++)
        used += (size_t)snprintf(described.text + used, sizeof described.text - used,
                                 "%s %" PRId64 "%s", used ? " x" : "a", shape.extent[axis],
                                 axis < GVEC_LAST_AXIS ? ""
                                 : shape.rank == 2     ? " matrix"
                                                       : " array");
    return described;
}

void gvec_check_size(gvec_lowering *lowering, gvec_shape shape)
{
    int64_t room = GVEC_LENGTH_LIMIT - 1;

    /* An empty array's other extents count too, since strides are made of them. */
    for (int32_t axis = gvec_first_axis(shape); axis < GVEC_AXES; axis++)
        room /= gvec_max_i64(shape.extent[axis], 1);
    if (room == 0)
        gvec_mistake(lowering->compilation, GPUVEC_ERROR_LIMIT, "%s has too many elements",
                     gvec_describe_shape(shape).text);
}

static _Noreturn void refuse_pair(gvec_lowering *lowering, gvec_shape a, const char *between,
                                  gvec_shape b, int32_t axis)
{
    const gvec_shape higher = a.rank > b.rank ? a : b;
    char where[96] = "";

    if (higher.rank > 1)
        snprintf(where, sizeof where, "; axis %d has %" PRId64 " and %" PRId64,
                 axis - gvec_first_axis(higher), a.extent[axis], b.extent[axis]);
    gvec_mistake(lowering->compilation, GPUVEC_ERROR_LENGTH, "unequal lengths: %s meets %s%s%s",
                 gvec_describe_shape(a).text, between, gvec_describe_shape(b).text, where);
}

gvec_shape gvec_common_shape(gvec_lowering *lowering, gvec_shape a, gvec_shape b)
{
    gvec_shape common = {.rank = gvec_max_i64(a.rank, b.rank)};

    for (int32_t axis = 0; axis < GVEC_AXES; axis++) {
        if (a.extent[axis] != b.extent[axis] && a.extent[axis] != 1 && b.extent[axis] != 1)
            refuse_pair(lowering, a, "", b, axis);
        common.extent[axis] = a.extent[axis] == 1 ? b.extent[axis] : a.extent[axis];
    }
    if (common.rank > 1)
        gvec_check_size(lowering, common);
    return common;
}

static gvec_node *stretched(gvec_lowering *lowering, gvec_value value, gvec_shape shape)
{
    if (gvec_is_complex(value))
        return gvec_pair(lowering->graph, stretched(lowering, gvec_part_value(value, 0), shape),
                         stretched(lowering, gvec_part_value(value, 1), shape));
    return gvec_flatten(lowering->graph, gvec_source_of_stretch(lowering, value, shape).node);
}

void gvec_stretch(gvec_lowering *lowering, gvec_value *value, gvec_shape shape, const char *what)
{
    if (value->shape.rank > gvec_max_i64(shape.rank, 1))
        gvec_mistake(lowering->compilation, GPUVEC_ERROR_FORMULA,
                     "%s meets %s%s, which has fewer axes", gvec_describe_shape(value->shape).text,
                     what, gvec_describe_shape(shape).text);
    for (int32_t axis = 0; axis < GVEC_AXES; axis++)
        if (value->shape.extent[axis] != 1 && value->shape.extent[axis] != shape.extent[axis])
            refuse_pair(lowering, value->shape, what, shape, axis);
    /* Only a vector is cut into pieces. */
    if (shape.rank > 1) {
        value->node = stretched(lowering, *value, shape);
        value->seams = NULL;
    }
    value->shape = shape;
}

void gvec_broadcast(gvec_lowering *lowering, gvec_value *values, size_t count)
{
    gvec_shape shape = values[0].shape;
    const gvec_seams *seams = NULL;

    for (size_t i = 1; i < count; i++)
        shape = gvec_common_shape(lowering, shape, values[i].shape);
    for (size_t i = 0; i < count; i++) {
        gvec_stretch(lowering, &values[i], shape, "");
        seams = gvec_merge_seams(lowering->graph, seams, values[i].seams);
    }
    for (size_t i = 0; i < count; i++)
        values[i].seams = seams;
}

int64_t gvec_length_of(gvec_lowering *lowering, gvec_value value, const char *what)
{
    if (value.shape.rank > 1)
        gvec_mistake(lowering->compilation, GPUVEC_ERROR_FORMULA,
                     "%s must be a vector, not %s; flat() makes one", what,
                     gvec_describe_shape(value.shape).text);
    return gvec_columns(value.shape);
}
