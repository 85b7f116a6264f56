/* SPDX-License-Identifier: MIT */
/* A map step: pieces side by side, and then an epilogue of scalars. */
#include "encode-map.h"

#include "encode-table.h"
#include "encode.h"
#include "frame.h"
#include "pairs.h"

enum {
    MOST_PIECES = GVEC_PASS_WORDS / GVEC_PIECE_WORDS,
    /* A tile of 32 x 32 takes whole sectors of memory along its rows and down its columns. */
    SQUARE_WIDTH_LOG2 = 2,
    SQUARE_SIDE = GVEC_ITEMS << SQUARE_WIDTH_LOG2,
    /* A tile of 4 x 256 finds most of a stencil's neighbouring rows in a GPU's first cache. */
    STENCIL_WIDTH_LOG2 = 5,
    STENCIL_LEAST_ROWS = 16,
    MOST_COUNTED_ROUNDS = 1 << 14
};

static const gvec_key *access_of(const gvec_action *action)
{
    return !action->control && action->node && gvec_has_access(&action->node->is)
               ? &action->node->is
               : NULL;
}

/* For each element. A loop is taken to run as many rounds as this call allows, within reason. */
static size_t steps_of(gvec_actions actions)
{
    size_t steps = 0;

    for (size_t i = 0; i < actions.count; i++) {
        uint64_t rounds = 1;

        for (const gvec_action *loop = actions.items[i]->loop; loop; loop = loop->loop)
            rounds *=
                gvec_min_u64(loop->operands[0]->node->value, MOST_COUNTED_ROUNDS / rounds) | 1;
        steps += rounds;
    }
    return steps;
}

/* With no reduction to fix the order, columns take in each axis that every access lets them. */
static int32_t first_inner_axis(const gvec_piece *piece, gvec_actions actions)
{
    int32_t inner = piece->walk == GVEC_WALK_MAP ? 0 : GVEC_LAST_AXIS;

    for (size_t i = 0; i < actions.count; i++) {
        const gvec_key *key = access_of(actions.items[i]);

        while (key && inner < GVEC_LAST_AXIS &&
               !gvec_axes_run_together(&key->access, piece->space, inner, GVEC_AXES))
            inner++;
    }
    return inner;
}

/* How the accesses of a piece with no reduction lie in memory. */
typedef struct survey {
    bool unaligned;
    bool transposed;
    bool overlapping; /* several read the rows of one array, as a stencil does */
} survey;

static survey survey_accesses(const gvec_encoder *out, gvec_actions actions)
{
    survey found = {false, false, false};
    const gvec_region *last_with_rows = NULL;

    for (size_t i = 0; i < actions.count; i++) {
        const gvec_key *key = access_of(actions.items[i]);
        const gvec_effect *effect = actions.items[i]->effect;

        found.unaligned |=
            actions.items[i]->node && actions.items[i]->node->is.form == GVEC_NODE_FIND;
        if (!key || key->form != GVEC_NODE_LOAD ||
            (effect && gvec_stays_on_chip(out->scheduler, effect, out->space)))
            continue;

        const gvec_route route = gvec_route_of(&key->access, out->space, out->inner);
        const gvec_layout layout = gvec_layout_of(key, &route);

        found.unaligned |=
            key->operands[0] || layout == GVEC_LAYOUT_PACKED || layout == GVEC_LAYOUT_STRIDED;
        found.transposed |= !key->operands[0] && gvec_abs_i64(route.row_stride) == 1 &&
                            gvec_abs_i64(route.column_stride) >= GVEC_ITEMS;
        if (!key->operands[0] && !effect && route.row_stride) {
            found.overlapping |= key->region == last_with_rows;
            last_with_rows = key->region;
        }
    }
    return found;
}

static void narrow(gvec_geometry *geometry, uint32_t width_log2)
{
    geometry->width_log2 = width_log2;
    geometry->blocks_across = gvec_divide_up(geometry->columns, GVEC_ITEMS << width_log2);
}

/* Gives the piece's geometry. before is that of the piece before it. */
static gvec_geometry encode_piece(gvec_encoder *out, uint32_t first, const gvec_piece *piece,
                                  gvec_actions actions, gvec_geometry before)
{
    if (out->scheduler->for_gpu && !piece->loops)
        gvec_join_pairs(actions);
    out->space = piece->space;
    out->inner = first_inner_axis(piece, actions);

    const int64_t rows = gvec_elements_of_axes(piece->space, 0, out->inner);
    const int64_t columns = gvec_elements_of_axes(piece->space, out->inner, GVEC_AXES);
    gvec_geometry geometry = piece->leader ? before : gvec_geometry_of(rows, columns, piece->walk);
    survey accesses = {false, false, false};

    if (piece->walk == GVEC_WALK_MAP)
        accesses = survey_accesses(out, actions);
    if (accesses.transposed && rows >= SQUARE_SIDE && columns >= SQUARE_SIDE) {
        narrow(&geometry, SQUARE_WIDTH_LOG2);
        accesses.unaligned = false;
    } else if (accesses.overlapping && out->scheduler->for_gpu && rows >= STENCIL_LEAST_ROWS &&
               geometry.width_log2 > STENCIL_WIDTH_LOG2) {
        narrow(&geometry, STENCIL_WIDTH_LOG2);
    }
    if (!piece->leader)
        out->data[GVEC_MAP_BLOCKS] += (gvec_word)gvec_blocks(&geometry);
    out->data[first + GVEC_PIECE_END_BLOCK] = out->data[GVEC_MAP_BLOCKS];
    out->data[first + GVEC_PIECE_ROWS] = (gvec_word)rows;
    out->data[first + GVEC_PIECE_COLUMNS] = (gvec_word)columns;
    out->data[first + GVEC_PIECE_STEPS] = (gvec_word)geometry.steps;
    out->data[first + GVEC_PIECE_BLOCKS_ACROSS] = (gvec_word)geometry.blocks_across;
    /* Without a reduction lanes may take any elements, and neighbours should then take neighbours.
     */
    gvec_encode_actions(out, first + GVEC_PIECE_CODE, actions,
                        (gvec_code){.walk = piece->walk,
                                    .width_log2 = geometry.width_log2,
                                    .flat = geometry.rows == 1,
                                    .striped = accesses.unaligned || piece->loops,
                                    .follows = piece->leader != NULL},
                        false);
    gvec_add_work(&out->launch->pass, piece->space, steps_of(actions));
    return geometry;
}

/* Later passes have been linearised by now, and this one has not. */
static void note_what_outlives(const gvec_launch *launch)
{
    for (const gvec_piece *piece = launch->pieces; piece; piece = piece->next) {
        for (gvec_effect *effect = piece->effects; effect; effect = effect->next) {
            const gvec_region *region = effect->place ? effect->place->is.region : NULL;

            effect->outlives_pass =
                region && (region->kind != GVEC_REGION_SCRATCH || region->notes->needed);
        }
    }
}

/* Drops the pieces that do nothing. A follower decides which of its chain's stores are needed. */
static uint32_t linearise_pieces(gvec_encoder *out, gvec_actions *actions)
{
    gvec_piece *pieces[MOST_PIECES];
    gvec_piece **link = &out->launch->pieces;
    uint32_t count = 0, kept = 0;

    for (gvec_piece *piece = *link; piece; piece = piece->next)
        pieces[count++] = piece;
    for (uint32_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && pieces[end]->leader)
            end++;
        for (uint32_t i = end; i-- > first;)
            actions[i] = gvec_linearise(out->scheduler, pieces[i]);
    }
    for (uint32_t i = 0; i < count; i++) {
        if (actions[i].count) {
            actions[kept++] = actions[i];
            *link = pieces[i];
            link = &pieces[i]->next;
        }
    }
    *link = NULL;
    return kept;
}

static void encode_pieces(gvec_encoder *out, gvec_actions *actions)
{
    gvec_launch *launch = out->launch;
    const gvec_actions epilogue = launch->epilogue
                                      ? gvec_linearise(out->scheduler, launch->epilogue)
                                      : (gvec_actions){NULL, 0};
    gvec_geometry geometry = {0};
    uint32_t number = 0;

    note_what_outlives(launch);
    launch->pass.piece_count = linearise_pieces(out, actions);
    if (launch->pass.piece_count == 0 && epilogue.count == 0)
        return;
    out->data_count = GVEC_MAP_PIECES + launch->pass.piece_count * GVEC_PIECE_WORDS;
    for (const gvec_piece *piece = launch->pieces; piece; piece = piece->next, number++)
        geometry = encode_piece(out, GVEC_MAP_PIECES + number * GVEC_PIECE_WORDS, piece,
                                actions[number], geometry);
    launch->can_signal = epilogue.count != 0;
    out->space = GVEC_SCALAR;
    if (epilogue.count)
        gvec_encode_actions(out, GVEC_MAP_EPILOGUE, epilogue,
                            (gvec_code){.width_log2 = GVEC_LANES_LOG2, .flat = true}, false);
}

void gvec_encode_map(gvec_scheduler *scheduler, gvec_launch *launch)
{
    gvec_encoder out = {.scheduler = scheduler, .launch = launch};
    gvec_actions actions[MOST_PIECES];

    encode_pieces(&out, actions);
    gvec_finish_encoding(&out);
    gvec_choose_frame(scheduler, launch, actions);
}
