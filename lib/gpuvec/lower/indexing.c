/* SPDX-License-Identifier: MIT */
/* Lowers subscripts, and bit. */
#include "indexing.h"

#include <inttypes.h>
#include <stdio.h>

#include "broadcast.h"
#include "gpuvec/graph/remap.h"
#include "gpuvec/graph/restride.h"
#include "gpuvec/graph/seams.h"
#include "gpuvec/syntax/sites.h"
#include "keyed.h"
#include "known.h"
#include "order.h"
#include "promote.h"
#include "reuse.h"

/* What the subscripts of one term make of their base. */
typedef struct selection {
    const gvec_term *term;
    gvec_value *operands;
    gvec_mapping mapping;
    gvec_shape of_indices; /* which broadcast together */
    bool indices_first;    /* they are not all neighbours, so their axes come first */
    int32_t next_axis;     /* of the result */
    int32_t indices_end;   /* the result's axis after theirs */
    bool slices;
    const gvec_seams *seams; /* of the indices */
    const gvec_input *keyed; /* the base, if its first subscript is a key */
} selection;

static gvec_node *checked(gvec_lowering *lowering, const gvec_term *term, uint32_t subscript,
                          gvec_node *index, int64_t length)
{
    return gvec_checked_index(lowering->graph, index, length, lowering->branch,
                              gvec_site_of(lowering->scope.formula, term) + subscript);
}

/* Nothing can be read from nothing, not even an index. A load stays one, as it may be a target. */
static gvec_node *emptied(gvec_lowering *lowering, const gvec_node *node)
{
    gvec_key key = node->is;

    key.operands[0] = NULL;
    return key.form == GVEC_NODE_LOAD ? gvec_intern(lowering->graph, &key)
                                      : gvec_integer(lowering->graph, key.kind, 0);
}

/* A bad index gives 0. */
static gvec_value pick(gvec_lowering *lowering, gvec_value base, gvec_mapping *mapping)
{
    gvec_graph *graph = lowering->graph;

    if (gvec_is_empty(base.shape))
        base.node = emptied(lowering, base.node);

    const bool from_memory = base.node->is.form == GVEC_NODE_LOAD;

    base.node = gvec_off_host(graph, gvec_remap(graph, base.node, mapping));
    base.shape = mapping->shape;
    base.seams = NULL;
    if (mapping->valid && !from_memory)
        base.node = gvec_select(graph, gvec_with_integer(graph, GVEC_OP_LESS, mapping->valid, 0),
                                gvec_integer(graph, base.node->is.kind, 0), base.node);
    return base;
}

/* Finds the indices' common shape and the result's rank, and refuses what the base cannot take. */
static void survey(gvec_lowering *lowering, selection *chosen)
{
    const gvec_shape base = chosen->operands[0].shape;
    const uint32_t count = gvec_subscript_count(chosen->term);
    uint32_t taken = 0, indices = 0, last_index = 0;

    for (uint32_t i = 0; i < count; i++) {
        const gvec_subscript kind = gvec_subscript_at(chosen->term, i);

        taken += kind != GVEC_NEW_AXIS;
        chosen->slices |= kind == GVEC_SLICE;
        if (kind != GVEC_INDEX)
            continue;
        gvec_require_integer(lowering, chosen->operands[1 + 3 * i], "an index");
        chosen->of_indices =
            gvec_common_shape(lowering, chosen->of_indices, chosen->operands[1 + 3 * i].shape);
        chosen->indices_first |= indices++ && last_index + 1 != i;
        last_index = i;
    }
    if (taken && base.rank == 0)
        gvec_mistake(lowering->compilation, GPUVEC_ERROR_FORMULA,
                     "%s needs a vector or an array, not a scalar",
                     indices ? "an index" : "a slice");
    if (taken > base.rank)
        gvec_mistake(lowering->compilation, GPUVEC_ERROR_FORMULA,
                     "%s has %" PRId64 " ax%cs, but these subscripts take %" PRIu32,
                     gvec_describe_shape(base).text, base.rank, base.rank == 1 ? 'i' : 'e', taken);

    const int64_t rank = base.rank + (count - taken) - indices + chosen->of_indices.rank;

    if (rank > GVEC_AXES)
        gvec_mistake(lowering->compilation, GPUVEC_ERROR_LIMIT,
                     "this would have %" PRId64 " axes, but an array has at most %d", rank,
                     GVEC_AXES);
    chosen->mapping.shape = GVEC_SCALAR;
    chosen->mapping.shape.rank = rank;
    chosen->next_axis = gvec_first_axis(chosen->mapping.shape);
}

/* Gives its number. */
static int32_t add_axis(selection *chosen, int64_t extent)
{
    chosen->mapping.shape.extent[chosen->next_axis] = extent;
    return chosen->next_axis++;
}

static void add_axes_of_indices(selection *chosen)
{
    for (int32_t axis = gvec_first_axis(chosen->of_indices); axis < GVEC_AXES; axis++)
        add_axis(chosen, chosen->of_indices.extent[axis]);
    chosen->indices_end = chosen->next_axis;
}

static int64_t slice_part(gvec_lowering *lowering, const selection *chosen, uint32_t operand,
                          int32_t axis, gvec_range range, int64_t otherwise)
{
    static const char *const parts[] = {"step", "start", "end"};
    const gvec_shape base = chosen->operands[0].shape;
    char what[sizeof(gvec_shape_text) + 48];

    if (!chosen->term->operands[operand])
        return otherwise;
    if (base.rank > 1)
        snprintf(what, sizeof what, "on axis %d of %s, the slice's %s",
                 axis - gvec_first_axis(base), gvec_describe_shape(base).text, parts[operand % 3]);
    else
        snprintf(what, sizeof what, "the slice's %s", parts[operand % 3]);
    return gvec_known_size(lowering, chosen->term, chosen->operands, operand, what, range);
}

/* at is the first of the subscript's operands. */
static void take_slice(gvec_lowering *lowering, selection *chosen, uint32_t at, int32_t axis)
{
    const int64_t n = chosen->operands[0].shape.extent[axis];
    const gvec_term *step_term = chosen->term->operands[at + 2];
    int64_t first, distance, step;

    if (step_term && gvec_is_negative_literal(step_term)) {
        step = -(int64_t)step_term->operands[0]->literal;
        first = slice_part(lowering, chosen, at, axis, (gvec_range){0, n - 1, n}, n - 1);
        distance =
            first - slice_part(lowering, chosen, at + 1, axis, (gvec_range){0, first, n}, -1);
    } else {
        first = slice_part(lowering, chosen, at, axis, (gvec_range){0, n, n}, 0);
        distance = slice_part(lowering, chosen, at + 1, axis, (gvec_range){first, n, n}, n) - first;
        step = slice_part(lowering, chosen, at + 2, axis, (gvec_range){1, INT64_MAX, -1}, 1);
    }
    chosen->mapping.axis[axis].first = first;
    chosen->mapping.axis[axis]
        .by[add_axis(chosen, distance ? (distance - 1) / gvec_abs_i64(step) + 1 : 0)] = step;
}

static _Noreturn void refuse_index(gvec_lowering *lowering, const gvec_term *term,
                                   uint32_t subscript, gvec_known index, int64_t length)
{
    char cause[96];

    snprintf(cause, sizeof cause, "index %s%" PRIu64 " is out of range for length %" PRId64,
             index.negative ? "-" : "", index.size, length);
    gvec_escape_with(&lowering->compilation->escape,
                     gvec_fail_at_check(lowering->compilation->escape.ctx, GPUVEC_ERROR_INDEX,
                                        lowering->scope.formula, term->index + subscript, cause));
}

/* An index's own axes are the last ones. This moves them to where they stand in the result. */
static __attribute__((noinline)) gvec_node *align_index(gvec_lowering *lowering,
                                                        const selection *chosen, gvec_value index)
{
    const int32_t after = GVEC_AXES - chosen->indices_end;
    gvec_shape moved = index.shape;

    for (int32_t i = 0; i < after && index.shape.rank; i++)
        gvec_append_axis(&moved, 1);
    return chosen->mapping.shape.rank > 1
               ? gvec_reshape(lowering->graph, index.node, index.shape, moved)
               : index.node;
}

static void take_index(gvec_lowering *lowering, selection *chosen, uint32_t subscript, int32_t axis)
{
    const gvec_term *term = chosen->term;
    const gvec_value index = chosen->operands[1 + 3 * subscript];
    const int64_t length = chosen->operands[0].shape.extent[axis];
    gvec_mapping *mapping = &chosen->mapping;

    if (gvec_is_host_scalar(index)) {
        const gvec_known known = gvec_know(lowering, index);
        const bool from_end = gvec_is_negative_literal(term->operands[1 + 3 * subscript]);

        if (from_end ? known.size <= (uint64_t)length
                     : !known.negative && known.size < (uint64_t)length) {
            mapping->axis[axis].first =
                from_end ? length - (int64_t)known.size : (int64_t)known.size;
            return;
        }
        if (!lowering->branch)
            refuse_index(lowering, term, subscript, known, length);
    }

    gvec_node *node =
        checked(lowering, term, subscript, align_index(lowering, chosen, index), length);

    mapping->axis[axis].index = node;
    mapping->valid =
        mapping->valid ? gvec_binary(lowering->graph, GVEC_OP_OR, mapping->valid, node) : node;
    chosen->seams = gvec_merge_seams(lowering->graph, chosen->seams, index.seams);
}

/* An absent key is no mistake, so the slot does not count towards the mapping's validity yet. */
static __attribute__((noinline)) void take_key(gvec_lowering *lowering, selection *chosen,
                                               int32_t axis)
{
    enum {
        LEAST_COPIED_SLOTS = 4096
    };
    gvec_value slots = gvec_slots_of(lowering, chosen->keyed, chosen->operands[1]);

    /* One search then serves a whole row. */
    if (chosen->mapping.shape.rank > slots.shape.rank && !(slots.node->flags & GVEC_HAS_BOUND) &&
        gvec_elements(slots.shape) >= LEAST_COPIED_SLOTS)
        slots = gvec_copy_of(lowering, slots);
    chosen->mapping.axis[axis].index = align_index(lowering, chosen, slots);
    chosen->seams = slots.seams;
}

static void take_subscripts(gvec_lowering *lowering, selection *chosen)
{
    const gvec_shape base = chosen->operands[0].shape;
    int32_t axis = gvec_first_axis(base);
    bool has_their_axes = chosen->indices_first;

    if (has_their_axes)
        add_axes_of_indices(chosen);
    for (uint32_t i = 0; i < gvec_subscript_count(chosen->term); i++) {
        const gvec_subscript kind = gvec_subscript_at(chosen->term, i);

        if (kind == GVEC_INDEX && !has_their_axes)
            add_axes_of_indices(chosen);
        has_their_axes |= kind == GVEC_INDEX;
        if (chosen->keyed && i == 0)
            take_key(lowering, chosen, axis++);
        else if (kind == GVEC_INDEX)
            take_index(lowering, chosen, i, axis++);
        else if (kind == GVEC_SLICE)
            take_slice(lowering, chosen, 1 + 3 * i, axis++);
        else
            add_axis(chosen, 1);
    }
    for (; axis < GVEC_AXES; axis++)
        chosen->mapping.axis[axis].by[add_axis(chosen, base.extent[axis])] = 1;
    gvec_check_size(lowering, chosen->mapping.shape);
}

gvec_value gvec_lower_subscripts(gvec_lowering *lowering, const gvec_term *term,
                                 gvec_value *operands)
{
    selection chosen = {.term = term, .operands = operands, .of_indices = GVEC_SCALAR};
    const bool is_checked = term->operands[0]->form == GVEC_TERM_TEMPORARY;
    gvec_value base = operands[0];

    survey(lowering, &chosen);
    take_subscripts(lowering, &chosen);

    const gvec_shape shape = chosen.mapping.shape;
    const gvec_axis along = chosen.mapping.axis[GVEC_LAST_AXIS];

    if (!term->is_target && chosen.mapping.valid)
        base = gvec_source_of_gather(lowering, base, shape, is_checked);
    else if (!term->is_target && chosen.slices)
        base = gvec_source_of_slice(lowering, base, shape, is_checked);

    gvec_value picked = gvec_shorten_sort(lowering, pick(lowering, base, &chosen.mapping));

    if (shape.rank == 1 && along.by[GVEC_LAST_AXIS] > 0 && !chosen.mapping.valid)
        picked.seams = gvec_slice_seams(lowering->graph, base.seams, along.first,
                                        gvec_columns(shape), along.by[GVEC_LAST_AXIS]);
    else if (shape.rank == 1)
        picked.seams = chosen.seams;
    return picked;
}

/* The slots' array, at the mapping. Parts of a complex number are picked one by one. */
static gvec_node *pick_parts(gvec_lowering *lowering, gvec_value array, gvec_mapping *mapping)
{
    if (array.node->flags & GVEC_ON_HOST)
        return array.node;

    gvec_node *first = pick(lowering, gvec_part_value(array, 0), mapping).node;

    if (!gvec_is_complex(array))
        return first;
    return gvec_pair(lowering->graph, first,
                     pick(lowering, gvec_part_value(array, 1), mapping).node);
}

gvec_value gvec_lower_by_key(gvec_lowering *lowering, const gvec_term *term, gvec_value *operands,
                             const gvec_input *keyed)
{
    gvec_graph *graph = lowering->graph;
    selection chosen = {
        .term = term, .operands = operands, .of_indices = GVEC_SCALAR, .keyed = keyed};
    gvec_mapping *mapping = &chosen.mapping;
    const gvec_value values = operands[0] = gvec_keyed_array(lowering, keyed, GVEC_KEYED_VALUES);
    const gvec_value mask = gvec_keyed_array(lowering, keyed, GVEC_KEYED_MASK);

    if (!gvec_subscript_count(term) || gvec_subscript_at(term, 0) != GVEC_INDEX)
        gvec_mistake(lowering->compilation, GPUVEC_ERROR_FORMULA, GVEC_ONLY_BY_KEY, keyed->name,
                     keyed->name);
    survey(lowering, &chosen);
    take_subscripts(lowering, &chosen);

    gvec_node *slot = mapping->axis[gvec_first_axis(values.shape)].index;
    gvec_value result = gvec_strong(gvec_is_valid(graph, slot), keyed->type, mapping->shape);

    result.seams = result.shape.rank == 1 ? chosen.seams : NULL;
    if (!values.node)
        return result;

    gvec_node *background =
        pick_parts(lowering, gvec_keyed_array(lowering, keyed, GVEC_KEYED_BACKGROUND), mapping);

    mapping->valid = mapping->valid ? gvec_binary(graph, GVEC_OP_OR, mapping->valid, slot) : slot;
    result.node = gvec_select(graph, mask.node ? pick_parts(lowering, mask, mapping) : result.node,
                              pick_parts(lowering, values, mapping), background);
    return result;
}

gvec_value gvec_lower_bit(gvec_lowering *lowering, const gvec_term *term, gvec_value words,
                          gvec_value position)
{
    gvec_graph *graph = lowering->graph;
    const int64_t length = gvec_length_of(lowering, words, "bit's words");
    const int64_t width = 8 * (int64_t)gvec_storage_size(words.type);

    gvec_require_integer(lowering, words, "bit's words");
    gvec_require_integer(lowering, position, "bit's position");

    gvec_node *index = checked(lowering, term, 0, position.node,
                               length > INT64_MAX / width ? INT64_MAX : length * width);
    gvec_node *of_word =
        gvec_with_integer(graph, GVEC_OP_SHIFT_RIGHT, index, __builtin_ctzll((uint64_t)width));
    gvec_node *word =
        pick(lowering, words,
             &(gvec_mapping){
                 .axis[GVEC_LAST_AXIS].index = of_word, .valid = of_word, .shape = position.shape})
            .node;
    gvec_node *shift =
        gvec_with_integer(graph, GVEC_OP_AND, gvec_cast(graph, index, word->is.kind), width - 1);
    gvec_node *shifted =
        gvec_cast(graph, gvec_binary(graph, GVEC_OP_SHIFT_RIGHT, word, shift), GVEC_KIND_i32);

    return (gvec_value){.node = gvec_with_integer(graph, GVEC_OP_AND, shifted, 1),
                        .type = GPUVEC_BOOL,
                        .shape = position.shape,
                        .seams = position.seams};
}
