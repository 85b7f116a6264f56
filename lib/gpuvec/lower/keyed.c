/* SPDX-License-Identifier: MIT */
/* The parts of a vector that is read by key: its map's search, and arrays with a row for each slot.
 */
#include "keyed.h"

const gvec_input *gvec_keyed_base(const gvec_lowering *lowering, const gvec_term *term)
{
    if (term->form != GVEC_TERM_SUBSCRIPTS || term->operands[0]->form != GVEC_TERM_ARGUMENT ||
        lowering->scope.parameters)
        return NULL;

    const gvec_input *input =
        &lowering->inputs->items[lowering->scope.links[term->operands[0]->index]];

    return input->form == GVEC_INPUT_KEYED ? input : NULL;
}

static gvec_node *number_of(gvec_lowering *lowering, uint32_t input, gvec_kind kind)
{
    return gvec_number(lowering->graph, kind, input, 0, lowering->inputs->items[input].number[0]);
}

gvec_value gvec_keyed_array(gvec_lowering *lowering, const gvec_input *keyed, uint32_t which)
{
    const uint32_t number = lowering->inputs->links[keyed->first_link + which];
    const gvec_input *part = &lowering->inputs->items[number];
    const int64_t width = (int64_t)keyed->vector->keyed->source.width;
    gvec_value array = gvec_strong(NULL, which == GVEC_KEYED_MASK ? GPUVEC_BOOL : keyed->type,
                                   width > 1 ? GVEC_MATRIX(1, width) : GVEC_VECTOR(1));

    if (part->form == GVEC_INPUT_NUMBER) {
        array.node = number_of(lowering, number, gvec_storage_kind(array.type));
        if (gvec_is_complex(array))
            array.node = gvec_pair(lowering->graph, array.node, array.node);
    } else if (part->form == GVEC_INPUT_VECTOR) {
        gvec_region *region = lowering->meanings[number].region;
        gvec_key load = {.form = GVEC_NODE_LOAD,
                         .kind = gvec_storage_kind(array.type),
                         .type = array.type,
                         .region = region,
                         .access = {.offset = (int64_t)part->offset,
                                    .stride[GVEC_LAST_AXIS] = width > 1,
                                    .version = region->version}};

        if (which != GVEC_KEYED_BACKGROUND)
            load.access.stride[gvec_first_axis(array.shape)] = width;
        array.node = gvec_load_elements(lowering->graph, load);
    }
    return array;
}

gvec_value gvec_slots_of(gvec_lowering *lowering, const gvec_input *keyed, gvec_value keys)
{
    gvec_key find = {.form = GVEC_NODE_FIND,
                     .kind = GVEC_KIND_i64,
                     .type = (uint16_t)keyed->vector->keyed->column.keys.key_type,
                     .operands = {keys.node},
                     .find.has_long_slots = gvec_has_long_slots(keyed->vector->keyed)};

    for (uint32_t i = 0; i < GVEC_MAP_KEY_WORDS; i++)
        find.find.words[i] =
            number_of(lowering, lowering->inputs->links[keyed->first_link + i], GVEC_KIND_u64);
    keys.node = gvec_intern(lowering->graph, &find);
    keys.type = GPUVEC_I64;
    keys.weak = false;
    return keys;
}
