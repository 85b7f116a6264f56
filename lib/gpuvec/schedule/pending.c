/* SPDX-License-Identifier: MIT */
/* Turns reductions, folds and copies into effects, and their results into loads. */
#include "pending.h"

#include "fold.h"
#include "gpuvec/graph/access.h"
#include "gpuvec/graph/remap.h"
#include "gpuvec/graph/walk.h"
#include "gpuvec/runtime/types.h"
#include "loop.h"
#include "place.h"
#include "split.h"
#include "store.h"

enum {
    MOST_FINISHING_WORDS = 24
};

static gvec_node *restrided(gvec_scheduler *scheduler, const gvec_node *load, int64_t bytes,
                            int64_t rows, int64_t columns)
{
    gvec_key key = load->is;

    key.access.offset += bytes;
    key.access.stride[GVEC_LAST_AXIS - 1] = rows;
    key.access.stride[GVEC_LAST_AXIS] = columns;
    return gvec_intern(scheduler->graph, &key);
}

static int64_t blocks_of(gvec_shape space)
{
    const gvec_geometry geometry =
        gvec_geometry_of(gvec_rows(space), gvec_columns(space), GVEC_WALK_WHOLE);

    return gvec_blocks(&geometry);
}

static void reduce_whole(gvec_scheduler *scheduler, const gvec_key *pending, gvec_node *place)
{
    const gvec_reduction how = pending->reduction.how;
    const gvec_shape space = pending->reduction.shape;
    const gvec_parts parts =
        gvec_cut_at_seams(scheduler->graph, gvec_split(scheduler, pending->operands[0], space),
                          pending->reduction.seams);
    const int64_t words_each = how == GVEC_ARGMIN ? 2 : 1;
    int64_t total = 0;
    int64_t done = 0;

    for (size_t i = 0; i < parts.count; i++)
        total += blocks_of(parts.items[i].space);

    const gvec_node *partials =
        gvec_scratch_for(scheduler, "partial results", GPUVEC_U64, GVEC_VECTOR(total * words_each));

    for (size_t i = 0; i < parts.count; i++) {
        const gvec_part *part = &parts.items[i];
        const int64_t words = blocks_of(part->space) * words_each;

        gvec_place(scheduler,
                   (gvec_effect){.form = GVEC_EFFECT_REDUCE,
                                 .value = part->node,
                                 .place = restrided(scheduler, partials, done * 8, 0, 1),
                                 .detail = how,
                                 .walk = GVEC_WALK_WHOLE,
                                 .results = GVEC_VECTOR(words),
                                 .first_index = part->first},
                   part->space);
        done += words;
    }

    gvec_node *finish = gvec_intern(scheduler->graph, &(gvec_key){.form = GVEC_NODE_FINISH,
                                                                  .kind = pending->kind,
                                                                  .region = partials->is.region,
                                                                  .finish = {total, how}});

    gvec_place(scheduler, (gvec_effect){.form = GVEC_EFFECT_STORE, .value = finish, .place = place},
               GVEC_SCALAR);
}

/* While a line takes several blocks, their results form a smaller matrix to reduce next. */
static void reduce_lines(gvec_scheduler *scheduler, const gvec_key *pending, gvec_node *place)
{
    const gvec_walk walk = pending->reduction.walk;
    const bool by_row = walk == GVEC_WALK_ROWS;
    gvec_shape space = pending->reduction.shape;
    gvec_effect effect = {.form = GVEC_EFFECT_REDUCE,
                          .value =
                              gvec_settle(scheduler, pending->operands[0], space, GVEC_ROOT_WORDS),
                          .detail = pending->reduction.how,
                          .walk = walk};

    for (;;) {
        const gvec_geometry geometry =
            gvec_geometry_of(gvec_rows(space), gvec_columns(space), walk);
        const int64_t lines = by_row ? gvec_rows(space) : gvec_columns(space);
        const int64_t blocks = by_row ? geometry.blocks_across : gvec_blocks_down(&geometry);

        effect.results = GVEC_MATRIX(lines, blocks);
        if (blocks == 1) {
            effect.place =
                restrided(scheduler, place, 0, place->is.access.stride[GVEC_LAST_AXIS], 0);
            gvec_place(scheduler, effect, space);
            return;
        }

        const gvec_shape next = by_row ? GVEC_MATRIX(lines, blocks) : GVEC_MATRIX(blocks, lines);
        gvec_node *partials =
            gvec_scratch_for(scheduler, "partial results", gvec_kind_type(pending->kind), next);

        effect.place =
            by_row ? partials
                   : restrided(scheduler, partials, 0, partials->is.access.stride[GVEC_LAST_AXIS],
                               partials->is.access.stride[GVEC_LAST_AXIS - 1]);
        gvec_place(scheduler, effect, space);
        effect.value = partials;
        space = next;
    }
}

static void reduce_to(gvec_scheduler *scheduler, const gvec_key *pending, gvec_node *place)
{
    if (pending->form == GVEC_NODE_COPY)
        gvec_store(scheduler, place, gvec_result_shape(pending), pending->operands[0]);
    else if (pending->form != GVEC_NODE_REDUCTION)
        gvec_fold_to(scheduler, pending, place, NULL);
    else if (pending->reduction.walk == GVEC_WALK_WHOLE)
        reduce_whole(scheduler, pending, place);
    else
        reduce_lines(scheduler, pending, place);
}

/* Not inlined, so that its callees' locals stay out of the recursion's frames. */
static __attribute__((noinline)) gvec_region *schedule_once(gvec_scheduler *scheduler,
                                                            gvec_node *pending, gpuvec_type type)
{
    gvec_node_notes *notes = gvec_notes_on(scheduler, pending);

    if (!notes->scheduled) {
        notes->scheduled = gvec_scratch_for(scheduler,
                                            pending->is.form == GVEC_NODE_REDUCTION ||
                                                    pending->is.form == GVEC_NODE_SEGMENTS
                                                ? "a reduction's result"
                                                : "scratch",
                                            type, gvec_result_shape(&pending->is));
        gvec_note_scheduled(scheduler, pending);
        reduce_to(scheduler, &pending->is, notes->scheduled);
    }
    return notes->scheduled->is.region;
}

gvec_node *gvec_schedule_reductions(gvec_scheduler *scheduler, gvec_node *node)
{
    if (!node || !(node->flags & GVEC_HAS_REDUCTION))
        return node;
    if (gvec_notes_on(scheduler, node)->scheduled)
        return node->notes->scheduled;
    gvec_check_stack(scheduler->graph->compilation, node->depth);

    gvec_key key = node->is;

    if ((key.form == GVEC_NODE_LOAD || key.form == GVEC_NODE_SEARCH) && key.operands[1]) {
        key.region = schedule_once(scheduler, key.operands[1], key.type);
        key.operands[1] = NULL;
    }
    for (size_t i = 0; i < 3; i++)
        key.operands[i] = gvec_schedule_reductions(scheduler, key.operands[i]);
    node->notes->scheduled = gvec_intern(scheduler->graph, &key);
    gvec_note_scheduled(scheduler, node);
    return node->notes->scheduled;
}

/* The value as an operator of *source, its one node that is neither on the host nor an operation.
 * NULL if it has another. */
static gvec_node *as_operator(gvec_graph *graph, gvec_node *value, gvec_node **source,
                              uint32_t walk)
{
    gvec_key key = value->is;

    if (value->flags & GVEC_ON_HOST)
        return value;
    if (key.form != GVEC_NODE_APPLY) {
        if (*source && *source != value)
            return NULL;
        *source = value;
        return gvec_parameter(graph, key.kind, 0);
    }
    if (gvec_visit(graph, value, walk))
        return value->image;
    for (size_t i = 0; i < 3 && key.operands[i]; i++)
        if (!(key.operands[i] = as_operator(graph, key.operands[i], source, walk)))
            return NULL;
    value->walk = walk;
    return value->image = gvec_intern(graph, &key);
}

/* Whether the pending node's pass can apply the operator to each result that it writes. */
static bool can_finish(const gvec_key *pending, const gvec_node *finish, const gvec_node *place)
{
    const bool is_plain = finish->is.form == GVEC_NODE_PARAMETER;
    const bool is_unary = !is_plain && finish->is.operands[0]->is.form == GVEC_NODE_PARAMETER;

    switch (pending->form) {
    case GVEC_NODE_REDUCTION:
        return is_plain || (is_unary && finish->is.opcode == GVEC_TO_F32_f64);
    case GVEC_NODE_SORT:
        return place->is.access.stride[GVEC_LAST_AXIS] == 1 &&
               gvec_storage_size(place->is.type) >= 4 &&
               (is_plain ||
                (is_unary && pending->sort.gives_positions && gvec_keeps_low_bits(finish)));
    default:
        return pending->form != GVEC_NODE_COPY;
    }
}

bool gvec_reduce_in_place(gvec_scheduler *scheduler, gvec_node *place, gvec_shape shape,
                          gvec_node *value)
{
    gvec_graph *graph = scheduler->graph;
    gvec_node *result = NULL;

    if (!(value->flags & GVEC_HAS_REDUCTION) || gvec_elements(shape) < 2 ||
        gvec_takes_more_than(graph, value, GVEC_SCALAR, MOST_FINISHING_WORDS))
        return false;

    gvec_node *finish = as_operator(graph, value, &result, gvec_start_walk(graph));
    gvec_node *pending = finish && result && gvec_is_affine(result) ? result->is.operands[1] : NULL;
    const gvec_access packed = gvec_packed_access(shape);

    if (!pending || gvec_notes_on(scheduler, pending)->scheduled ||
        !gvec_same_access(&result->is.access, &packed) ||
        gvec_elements(gvec_result_shape(&pending->is)) != gvec_elements(shape))
        return false;
    place = gvec_reshape(graph, place, shape, gvec_result_shape(&pending->is));
    if (!gvec_is_straight(place) || !can_finish(&pending->is, finish, place))
        return false;

    gvec_node *input = gvec_schedule_reductions(scheduler, pending->is.operands[0]);

    if (pending->is.form == GVEC_NODE_SCAN ? gvec_reads_elsewhere(scheduler, input, place)
                                           : gvec_reads_region(scheduler, input, place->is.region))
        return false;
    if (pending->is.form == GVEC_NODE_REDUCTION)
        reduce_to(scheduler, &pending->is, place);
    else
        gvec_fold_to(scheduler, &pending->is, place, finish);
    return true;
}
