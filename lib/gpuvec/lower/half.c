/* SPDX-License-Identifier: MIT */
/* Converts to and from the 16-bit floats. Each step before the last is exact or rounds to odd, so
 * the result is rounded once. */
#include "half.h"

enum {
    LOW_BITS = (1 << (64 - 53)) - 1 /* of an integer, which an f64 may have no room for */
};

gvec_value gvec_unpacked(gvec_lowering *lowering, gvec_value value)
{
    if (!gvec_type_is_half(value.type))
        return value;
    value.node =
        gvec_unary(lowering->graph,
                   value.type == GPUVEC_F16 ? GVEC_OP_UNPACK_F16 : GVEC_OP_UNPACK_BF16, value.node);
    value.type = GPUVEC_F32;
    return value;
}

static gvec_node *wide_integer_to_odd(gvec_graph *graph, gvec_node *integer)
{
    gvec_node *nearest = gvec_cast(graph, integer, GVEC_KIND_f64);
    gvec_node *is_exact = gvec_with_integer(
        graph, GVEC_OP_LESS, gvec_unary(graph, GVEC_OP_ABS, nearest), INT64_C(1) << 53);
    /* Any low bit that is set carries into the bit above them. */
    gvec_node *carried = gvec_with_integer(
        graph, GVEC_OP_ADD, gvec_with_integer(graph, GVEC_OP_AND, integer, LOW_BITS), LOW_BITS);
    gvec_node *odd = gvec_with_integer(graph, GVEC_OP_AND,
                                       gvec_binary(graph, GVEC_OP_OR, integer, carried), ~LOW_BITS);

    return gvec_select(graph, is_exact, nearest, gvec_cast(graph, odd, GVEC_KIND_f64));
}

gvec_node *gvec_packed(gvec_lowering *lowering, gvec_value value, gpuvec_type type)
{
    gvec_graph *graph = lowering->graph;
    gvec_node *node = value.node;

    /* An integer that f32 would round is far beyond f16. */
    if (type == GPUVEC_BF16 && gvec_type_is_integer(value.type) &&
        gvec_storage_size(value.type) > 2)
        node = gvec_kind_is_wide(node->is.kind) ? wide_integer_to_odd(graph, node)
                                                : gvec_cast(graph, node, GVEC_KIND_f64);
    node = node->is.kind == GVEC_KIND_f64 ? gvec_unary(graph, GVEC_OP_ROUND_TO_ODD, node)
                                          : gvec_cast(graph, node, GVEC_KIND_f32);
    return gvec_unary(graph, type == GPUVEC_F16 ? GVEC_OP_PACK_F16 : GVEC_OP_PACK_BF16, node);
}
