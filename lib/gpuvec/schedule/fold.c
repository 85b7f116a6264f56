/* SPDX-License-Identifier: MIT */
/* Schedules the passes that stream through a vector. */
#include "fold.h"

#include "gpuvec/runtime/types.h"
#include "pending.h"
#include "place.h"
#include "split.h"
#include "store.h"

/* A scan reads each item before it stores in that place, but in no other order. */
static bool is_overwritten(gvec_scheduler *scheduler, const gvec_fold *fold, gvec_node *input,
                           const gvec_node *output)
{
    if (!output)
        return false;
    return fold->kind == GVEC_PASS_SCAN ? gvec_reads_elsewhere(scheduler, input, output)
                                        : gvec_reads_region(scheduler, input, output->is.region);
}

static gvec_node *settle_input(gvec_scheduler *scheduler, const gvec_fold *fold, gvec_node *node)
{
    const gvec_shape space = GVEC_MATRIX(gvec_max_i64(fold->lines, 1), fold->items);

    if (fold->items == 0)
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a fold always has a value */
        return gvec_integer(scheduler->graph, node->is.kind, 0);
    node = gvec_settle(scheduler, node, space, fold->key ? GVEC_PAIR_WORDS : GVEC_ROOT_WORDS);
    if (is_overwritten(scheduler, fold, node, fold->values_out) ||
        is_overwritten(scheduler, fold, node, fold->keys_out))
        return gvec_spill(scheduler, node, space);
    return node;
}

bool gvec_keeps_low_bits(const gvec_node *node)
{
    if (node->is.form != GVEC_NODE_APPLY || !gvec_operations[node->is.opcode].name)
        return false;

    const gvec_operation_facts *facts = &gvec_operations[node->is.opcode];
    const bool of_integer = facts->kind != GVEC_KIND_f32 && facts->kind != GVEC_KIND_f64;

    return of_integer &&
           (facts->operation == GVEC_OP_TO_I32 || facts->operation == GVEC_OP_TO_U32 ||
            (facts->operation == GVEC_OP_TO_U64 && facts->kind == GVEC_KIND_i64) ||
            (facts->operation == GVEC_OP_TO_I64 && facts->kind == GVEC_KIND_u64));
}

/* Schedules the imaginary parts' pass, and gives that of the real parts, which writes any keys. */
static gvec_fold fold_imaginary_parts(gvec_scheduler *scheduler, gvec_fold fold)
{
    const gvec_shape space = GVEC_VECTOR(fold.items);
    const gvec_region *target = gvec_part_of(fold.values_out, 0)->is.region;
    gvec_fold imaginary = fold;

    fold.value = gvec_saved_from(scheduler, gvec_part_of(fold.value, 0), space, target);
    fold.values_out = gvec_part_of(fold.values_out, 0);
    if (fold.key)
        imaginary.key = fold.key = gvec_saved_from(scheduler, fold.key, space, target);
    imaginary.value = gvec_part_of(imaginary.value, 1);
    imaginary.values_out = gvec_part_of(imaginary.values_out, 1);
    imaginary.keys_out = imaginary.convert_key = NULL;
    gvec_schedule_fold(scheduler, imaginary);
    return fold;
}

void gvec_schedule_fold(gvec_scheduler *scheduler, gvec_fold fold)
{
    if (gvec_is_pair(fold.value))
        fold = fold_imaginary_parts(scheduler, fold);
    fold.value = settle_input(scheduler, &fold, fold.value);
    if (fold.key)
        fold.key = settle_input(scheduler, &fold, fold.key);
    if (fold.convert_value && gvec_keeps_low_bits(fold.convert_value))
        fold.convert_value = fold.convert_value->is.operands[0];
    gvec_place_fold(scheduler, &fold);
}

static gvec_node *operator_for(gvec_graph *graph, uint64_t reducer, gvec_kind kind)
{
    static const gvec_operation operations[] = {[GVEC_REDUCER_SUM] = GVEC_OP_ADD,
                                                [GVEC_REDUCER_PROD] = GVEC_OP_MULTIPLY,
                                                [GVEC_REDUCER_MIN] = GVEC_OP_MIN,
                                                [GVEC_REDUCER_MAX] = GVEC_OP_MAX};

    return gvec_binary(graph, operations[reducer], gvec_parameter(graph, kind, 0),
                       gvec_parameter(graph, kind, 1));
}

/* The result has a row for each segment, and the pass wants one for each line. */
static gvec_node *by_line(gvec_graph *graph, const gvec_node *place)
{
    gvec_key key = place->is;

    key.access.stride[GVEC_LAST_AXIS] = place->is.access.stride[GVEC_LAST_AXIS - 1];
    key.access.stride[GVEC_LAST_AXIS - 1] = place->is.access.stride[GVEC_LAST_AXIS];
    return gvec_intern(graph, &key);
}

static void add_segments(gvec_scheduler *scheduler, const gvec_key *pending, gvec_fold *fold)
{
    const gvec_reducer reducer = (gvec_reducer)pending->segments.reducer;
    const gvec_reduction how = gvec_reduction_of(reducer, pending->kind);

    fold->offsets = gvec_schedule_reductions(scheduler, pending->operands[1]);
    if (!gvec_is_straight(fold->offsets) || fold->offsets->is.type != pending->type ||
        (pending->segments.count && fold->offsets->is.access.stride[GVEC_LAST_AXIS] != 1) ||
        fold->offsets->is.region == fold->values_out->is.region)
        fold->offsets = gvec_store_to_scratch(scheduler, fold->offsets, pending->type,
                                              GVEC_VECTOR(pending->segments.count + 1));
    fold->kind = GVEC_PASS_SEGMENTS;
    fold->segments = GVEC_SEGMENTS_BY_OFFSET;
    fold->items = pending->segments.items;
    fold->capacity = pending->segments.count;
    fold->lines = pending->segments.lines;
    fold->site = pending->site;
    /* Only -0 leaves a sum of -0 as it is. */
    fold->neutral = how == GVEC_SUM_F64 ? GVEC_SIGN_BIT : gvec_identity(how).value;
    fold->empty = pending->segments.empty;
    fold->combine = operator_for(scheduler->graph, reducer, pending->kind);
    if (fold->lines > 1)
        fold->values_out = by_line(scheduler->graph, fold->values_out);
}

static void add_scan(gvec_scheduler *scheduler, const gvec_key *pending, gvec_fold *fold)
{
    fold->kind = GVEC_PASS_SCAN;
    fold->items = fold->capacity = pending->scan.items;
    fold->period = pending->scan.period;
    fold->segments = fold->period < fold->items ? GVEC_SEGMENTS_BY_PERIOD : GVEC_SEGMENTS_ONE;
    fold->combine = operator_for(scheduler->graph, pending->scan.reducer, pending->kind);
}

/* A sort reads its input several times, so that is packed in memory, as words of its kind. */
static void add_sort(gvec_scheduler *scheduler, const gvec_key *pending, gvec_fold *fold)
{
    const gpuvec_type type = gvec_kind_type(fold->value->is.kind);
    gvec_node *input = gvec_schedule_reductions(scheduler, fold->value);

    fold->kind = GVEC_PASS_SORT;
    fold->items = pending->sort.length;
    fold->capacity = pending->sort.count;
    fold->sort = pending;
    fold->value = gvec_is_straight(input) && input->is.type == type &&
                          input->is.access.stride[GVEC_LAST_AXIS] == 1
                      ? input
                      : gvec_store_to_scratch(scheduler, input, type, GVEC_VECTOR(fold->items));
}

void gvec_fold_to(gvec_scheduler *scheduler, const gvec_key *pending, gvec_node *place,
                  gvec_node *finish)
{
    gvec_fold fold = {.value = pending->operands[0], .convert_value = finish, .values_out = place};

    if (pending->form == GVEC_NODE_SEGMENTS)
        add_segments(scheduler, pending, &fold);
    else if (pending->form == GVEC_NODE_SCAN)
        add_scan(scheduler, pending, &fold);
    else
        add_sort(scheduler, pending, &fold);
    gvec_schedule_fold(scheduler, fold);
}
