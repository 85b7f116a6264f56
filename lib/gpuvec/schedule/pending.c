/* SPDX-License-Identifier: MIT */
/* Turns reductions, folds and copies into effects, and their results into loads. */
#include "pending.h"

#include "gpuvec/graph/access.h"
#include "gpuvec/graph/remap.h"
#include "gpuvec/runtime/types.h"
#include "loop.h"
#include "place.h"
#include "split.h"
#include "store.h"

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

static gvec_node *settle_input(gvec_scheduler *scheduler, const gvec_fold *fold, gvec_node *node)
{
    const gvec_node *outputs[] = {fold->values_out, fold->keys_out};

    if (fold->items == 0)
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a fold always has a value */
        return gvec_integer(scheduler->graph, node->is.kind, 0);
    node = gvec_settle(scheduler, node, GVEC_VECTOR(fold->items),
                       fold->key ? GVEC_PAIR_WORDS : GVEC_ROOT_WORDS);
    for (size_t i = 0; i < 2; i++)
        if (outputs[i] && gvec_reads_region(scheduler, node, outputs[i]->is.region))
            node = gvec_spill(scheduler, node, GVEC_VECTOR(fold->items));
    return node;
}

void gvec_schedule_fold(gvec_scheduler *scheduler, gvec_fold fold)
{
    fold.value = settle_input(scheduler, &fold, fold.value);
    if (fold.key)
        fold.key = settle_input(scheduler, &fold, fold.key);
    gvec_place_fold(scheduler, &fold);
}

static void sum_segments(gvec_scheduler *scheduler, const gvec_key *pending, gvec_node *place)
{
    gvec_node *a = gvec_parameter(scheduler->graph, pending->kind, 0);
    gvec_node *offsets = gvec_schedule_reductions(scheduler, pending->operands[1]);

    if (!gvec_is_straight(offsets) || offsets->is.type != pending->type ||
        offsets->is.region == place->is.region)
        offsets = gvec_store_to_scratch(scheduler, offsets, pending->type,
                                        GVEC_VECTOR(pending->segsum.segments + 1));
    gvec_schedule_fold(
        scheduler,
        (gvec_fold){.segments = GVEC_SEGMENTS_BY_OFFSET,
                    .items = pending->segsum.items,
                    .capacity = pending->segsum.segments,
                    .lines = 1,
                    .neutral = pending->kind == GVEC_KIND_f64 ? GVEC_SIGN_BIT : 0,
                    .value = pending->operands[0],
                    .combine = gvec_binary(scheduler->graph, GVEC_OP_ADD, a,
                                           gvec_parameter(scheduler->graph, pending->kind, 1)),
                    .convert_value = gvec_cast(scheduler->graph, a, place->is.kind),
                    .values_out = place,
                    .offsets = offsets,
                    .site = pending->site});
}

static void reduce_to(gvec_scheduler *scheduler, const gvec_key *pending, gvec_node *place)
{
    if (pending->form == GVEC_NODE_SEGSUM)
        sum_segments(scheduler, pending, place);
    else if (pending->form == GVEC_NODE_COPY)
        gvec_store(scheduler, place, gvec_result_shape(pending), pending->operands[0]);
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
        notes->scheduled = gvec_scratch_for(
            scheduler, pending->is.form == GVEC_NODE_COPY ? "scratch" : "a reduction's result",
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

    if (key.form == GVEC_NODE_LOAD && key.operands[1]) {
        key.region = schedule_once(scheduler, key.operands[1], key.type);
        key.operands[1] = NULL;
    }
    for (size_t i = 0; i < 3; i++)
        key.operands[i] = gvec_schedule_reductions(scheduler, key.operands[i]);
    node->notes->scheduled = gvec_intern(scheduler->graph, &key);
    gvec_note_scheduled(scheduler, node);
    return node->notes->scheduled;
}

bool gvec_reduce_in_place(gvec_scheduler *scheduler, gvec_node *place, gvec_shape shape,
                          gvec_node *value)
{
    const bool rounds = value->is.form == GVEC_NODE_APPLY && value->is.opcode == GVEC_TO_F32_f64;
    const gvec_key *result = rounds ? &value->is.operands[0]->is : &value->is;
    gvec_node *pending = result->form == GVEC_NODE_LOAD ? result->operands[1] : NULL;
    const gvec_access packed = gvec_packed_access(shape);

    if (!pending || pending->is.form == GVEC_NODE_COPY ||
        gvec_notes_on(scheduler, pending)->scheduled || result->operands[0] ||
        !gvec_same_access(&result->access, &packed) || gvec_elements(shape) < 2 ||
        gvec_elements(gvec_result_shape(&pending->is)) != gvec_elements(shape))
        return false;
    place = gvec_reshape(scheduler->graph, place, shape, gvec_result_shape(&pending->is));
    if (!gvec_is_straight(place))
        return false;
    if (gvec_reads_region(scheduler, gvec_schedule_reductions(scheduler, pending->is.operands[0]),
                          place->is.region))
        return false;
    reduce_to(scheduler, &pending->is, place);
    return true;
}
