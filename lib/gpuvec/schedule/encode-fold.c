/* SPDX-License-Identifier: MIT */
/* A step with a fold's header: a segmented reduction, a scan or a select, with its operators. */
#include "encode-fold.h"

#include "encode.h"

enum {
    FEWEST_LINES_ACROSS = 12,
    SHORTEST_SPAN = 256,
    LONGEST_SPAN = 4096,
    LONGEST_LONE_SPAN = 1024,
    /* About the warps that a large GPU holds in a loop that is one launch, and half of those that
     * it holds otherwise. The order of a sum follows from it, so it is the same for every GPU. */
    WARPS_AT_ONCE = 2048
};

static void encode_operator(gvec_encoder *out, uint32_t word, gvec_node *node)
{
    gvec_effect yield = {.form = GVEC_EFFECT_YIELD, .value = node};
    const gvec_piece piece = {.space = GVEC_SCALAR, .effects = &yield};

    if (node && !(node->is.form == GVEC_NODE_PARAMETER && node->is.parameter == 0))
        gvec_encode_actions(out, word, gvec_linearise(out->scheduler, &piece), (gvec_code){0},
                            true);
}

/* Gives the element's size. */
static uint32_t encode_array(gvec_encoder *out, uint32_t word, const gvec_node *place)
{
    if (!place)
        return 0;
    gvec_set_address(out, word, place->is.region, place->is.access.offset,
                     word != GVEC_FOLD_OFFSETS, place->is.region->bytes);
    if (word == GVEC_FOLD_VALUES || word == GVEC_FOLD_KEYS)
        out->data[word + 1] = (gvec_word)place->is.access.stride[GVEC_LAST_AXIS];
    return gvec_storage_size(place->is.type);
}

/* Longer spans search less often. Their number is one that keeps all of a GPU's warps busy. */
static int64_t span_for(const gvec_fold *fold, gvec_fold_form form)
{
    const int64_t warps = gvec_divide_up(WARPS_AT_ONCE, gvec_max_i64(fold->lines, 1));
    const int64_t steps = gvec_divide_up(fold->items + fold->capacity + 1, warps);
    const int64_t turns =
        steps <= LONGEST_LONE_SPAN ? 1 : 2 * gvec_divide_up(steps, 2 * LONGEST_SPAN);

    return form.lines == GVEC_LINES_ACROSS
               ? SHORTEST_SPAN
               : gvec_max_i64(gvec_divide_up(steps, turns), SHORTEST_SPAN);
}

void gvec_encode_fold(gvec_scheduler *scheduler, gvec_launch *launch)
{
    gvec_encoder *out =
        &(gvec_encoder){.scheduler = scheduler, .launch = launch, .space = launch->pieces->space};
    const gvec_fold *fold = launch->fold;
    const gvec_actions actions = gvec_linearise(out->scheduler, launch->pieces);
    gvec_fold_form form = {.segments = fold->segments,
                           .exclusive = fold->exclusive,
                           .counted = fold->counted,
                           .lines = fold->lines >= FEWEST_LINES_ACROSS ? GVEC_LINES_ACROSS
                                    : fold->lines > 1                  ? GVEC_LINES_APART
                                                                       : GVEC_LINES_ONE};

    out->data_count = GVEC_FOLD_WORDS;
    out->inner = GVEC_LAST_AXIS;
    gvec_encode_actions(out, GVEC_FOLD_INPUT, actions,
                        (gvec_code){.flat = fold->lines <= 1,
                                    .striped = fold->offsets || fold->kind == GVEC_PASS_SELECT},
                        false);
    encode_operator(out, GVEC_FOLD_COMBINE, fold->combine);
    encode_operator(out, GVEC_FOLD_EQUAL, fold->equal);
    encode_operator(out, GVEC_FOLD_CONVERT_VALUE, fold->convert_value);
    encode_operator(out, GVEC_FOLD_CONVERT_KEY, fold->convert_key);
    form.value_size = encode_array(out, GVEC_FOLD_VALUES, fold->values_out);
    form.key_size = encode_array(out, GVEC_FOLD_KEYS, fold->keys_out);
    form.offset_size = encode_array(out, GVEC_FOLD_OFFSETS, fold->offsets);
    encode_array(out, GVEC_FOLD_COUNT, fold->count);
    if (fold->counted)
        fold->count->is.region->notes->needed = true;
    out->data[GVEC_FOLD_PERIOD] = (gvec_word)fold->period;
    if (fold->offsets) {
        const int64_t span = span_for(fold, form);

        out->data[GVEC_FOLD_SPAN] = (gvec_word)span;
        out->data[GVEC_FOLD_SPANS] = (gvec_word)((fold->items + fold->capacity) / span + 1);
        fold->offsets->is.region->notes->needed = true;
        out->data[GVEC_FOLD_LINE_STRIDE] =
            (gvec_word)fold->values_out->is.access.stride[GVEC_LAST_AXIS - 1];
    }
    out->data[GVEC_FOLD_LINES] = (gvec_word)gvec_max_i64(fold->lines, 1);
    out->data[GVEC_FOLD_NEUTRAL] = fold->neutral;

    out->data[GVEC_FOLD_EMPTY] = fold->empty;
    out->data[GVEC_FOLD_FORM] = gvec_encode_fold_form(form);
    out->data[GVEC_FOLD_ITEMS] = (gvec_word)fold->items;
    out->data[GVEC_FOLD_CAPACITY] = (gvec_word)fold->capacity;
    out->data[GVEC_FOLD_SITE] = fold->site;
    gvec_add_work(&launch->pass, launch->pieces->space, 4 * (size_t)out->code_count);
    gvec_finish_encoding(out);
}
