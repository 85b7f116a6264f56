/* SPDX-License-Identifier: MIT */
/* Lowers scans, sorts and searches. */
#include "order.h"

#include <inttypes.h>
#include <stdio.h>

#include "broadcast.h"
#include "gpuvec/graph/access.h"
#include "gpuvec/graph/remap.h"
#include "gpuvec/program/order.h"
#include "half.h"
#include "known.h"
#include "promote.h"
#include "reuse.h"
#include "structure.h"

static gvec_value swap_to_last(gvec_lowering *lowering, gvec_value value, int32_t axis, bool back)
{
    int32_t order[GVEC_AXES];

    for (int32_t i = 0; i < GVEC_AXES; i++) {
        const int32_t old = i == GVEC_LAST_AXIS ? axis : i < axis ? i : i + 1;

        order[back ? old : i] = back ? i : old;
    }
    return axis == GVEC_LAST_AXIS ? value : gvec_transposed(lowering, value, order);
}

/* A scan reads a vector. What only gathers could flatten is better copied, as a transpose is. */
static gvec_value as_vector(gvec_lowering *lowering, gvec_value value)
{
    const gvec_shape flat = GVEC_VECTOR(gvec_elements(value.shape));
    const gvec_value reshaped = gvec_reshaped(lowering, value, flat);

    if (reshaped.node->flags & ~value.node->flags & GVEC_HAS_GATHER)
        return gvec_reshaped(lowering, gvec_copy_of(lowering, value), flat);
    return reshaped;
}

static __attribute__((noinline)) gvec_value scan(gvec_lowering *lowering, const gvec_term *term,
                                                 const gvec_value *operands)
{
    const int32_t axis = gvec_axis_of(lowering, term, operands);

    if (gvec_is_empty(operands[0].shape))
        return gvec_widen_value(lowering, operands[0]);

    const gvec_value rows = swap_to_last(lowering, operands[0], axis, false);
    gvec_value result = gvec_widen_value(lowering, as_vector(lowering, rows));

    result.node =
        gvec_result_of(lowering->graph,
                       &(gvec_key){.form = GVEC_NODE_SCAN,
                                   .kind = result.node->is.kind,
                                   .operands = {result.node},
                                   .scan = {gvec_elements(rows.shape), gvec_columns(rows.shape),
                                            term->function->detail}},
                       result.type);
    result.seams = NULL;
    return swap_to_last(lowering, gvec_reshaped(lowering, result, rows.shape), axis, true);
}

static bool descends(gvec_lowering *lowering, const gvec_term *term, const gvec_value *operands)
{
    gvec_value given[2];

    if (!term->option_at)
        return false;
    given[1] = operands[1];
    if (given[1].type == GPUVEC_BOOL)
        given[1] = gvec_convert(lowering, given[1], GPUVEC_I32);
    return gvec_known_operand(lowering, term, given, 1, "descending=").size != 0;
}

static gvec_value sort(gvec_lowering *lowering, const gvec_term *term, const gvec_value *operands)
{
    const bool gives_positions = term->function->detail;
    gvec_value value = gvec_unpacked(lowering, operands[0]);
    char what[32];

    snprintf(what, sizeof what, "what %s sorts", term->function->name);

    const int64_t length = gvec_length_of(lowering, value, what);
    const bool turned = descends(lowering, term, operands);
    const gpuvec_type type = gives_positions ? GPUVEC_I64 : gvec_kind_type(value.node->is.kind);

    if (length > UINT32_MAX)
        gvec_mistake(lowering->compilation, GPUVEC_ERROR_LIMIT,
                     "%s takes at most %" PRIu32 " elements, not %" PRId64, term->function->name,
                     UINT32_MAX, length);
    value.shape = GVEC_VECTOR(length);
    value.seams = NULL;
    if (length)
        value.node =
            gvec_result_of(lowering->graph,
                           &(gvec_key){.form = GVEC_NODE_SORT,
                                       .kind = gvec_storage_kind(type),
                                       .operands = {value.node},
                                       .sort = {length, 0, length, turned, gives_positions}},
                           type);
    else if (gives_positions)
        value.node = gvec_position(lowering->graph, value.shape, GVEC_LAST_AXIS);
    if (gives_positions)
        return gvec_strong(value.node, type, value.shape);
    return gvec_after_work(lowering, value, operands[0].type);
}

gvec_value gvec_shorten_sort(gvec_lowering *lowering, gvec_value value)
{
    gvec_key load = value.node->is;

    /* A 16-bit float is sorted as f32, and packed again. */
    if (gvec_type_is_half(value.type) &&
        (load.opcode == GVEC_PACK_F16_f32 || load.opcode == GVEC_PACK_BF16_f32)) {
        const gvec_value wide = gvec_strong(load.operands[0], GPUVEC_F32, value.shape);

        return gvec_with_node(value,
                              gvec_packed(lowering, gvec_shorten_sort(lowering, wide), value.type));
    }
    if (!gvec_is_straight(value.node) || !load.operands[1] ||
        load.operands[1]->is.form != GVEC_NODE_SORT || gvec_is_empty(value.shape))
        return value;

    const gvec_byte_range reached = gvec_bytes_reached(&load, value.shape);
    const int64_t size = gvec_storage_size(load.type);
    gvec_key pending = load.operands[1]->is;

    pending.sort.first += reached.first / size;
    pending.sort.count = (reached.end - reached.first) / size;
    if (!gvec_is_short_slice(pending.sort.length, pending.sort.count))
        return value;
    load.operands[1] = gvec_intern(lowering->graph, &pending);
    load.access.offset -= reached.first;
    return gvec_with_node(value, gvec_intern(lowering->graph, &load));
}

gvec_node *gvec_search_in(gvec_lowering *lowering, gvec_value sorted, gvec_node *value)
{
    const gvec_key *load =
        &(gvec_is_straight(sorted.node) ? sorted : gvec_copy_of(lowering, sorted)).node->is;

    return gvec_intern(
        lowering->graph,
        &(gvec_key){.form = GVEC_NODE_SEARCH,
                    .kind = GVEC_KIND_i64,
                    .type = load->type,
                    .operands = {value, load->operands[1]},
                    .region = load->region,
                    .search = {load->access.offset, load->access.stride[GVEC_LAST_AXIS],
                               gvec_columns(sorted.shape), load->access.version}});
}

static gvec_value search(gvec_lowering *lowering, const gvec_value *operands)
{
    const int64_t length = gvec_length_of(lowering, operands[0], "what search looks in");
    gvec_graph *graph = lowering->graph;
    gvec_value sides[] = {operands[0], operands[1]};

    gvec_coerce_for_work(lowering, sides, 2, gvec_common_type(sides, 2));

    /* The step converts each element as it reads it, which a cast's copy would only repeat. */
    gvec_node *count =
        length ? gvec_search_in(lowering, gvec_unpacked(lowering, operands[0]), sides[1].node)
               : gvec_select(graph, gvec_off_host(graph, gvec_truth(lowering, sides[1]).node),
                             gvec_integer(graph, GVEC_KIND_i64, 0),
                             gvec_integer(graph, GVEC_KIND_i64, 0));
    gvec_value result = gvec_strong(count, GPUVEC_I64, operands[1].shape);

    result.seams = operands[1].seams;
    return result;
}

gvec_value gvec_lower_order(gvec_lowering *lowering, const gvec_term *term,
                            const gvec_value *operands)
{
    if (term->function->id == GVEC_FN_SCAN)
        return scan(lowering, term, operands);
    return term->function->id == GVEC_FN_SORT ? sort(lowering, term, operands)
                                              : search(lowering, operands);
}
