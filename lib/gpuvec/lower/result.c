/* SPDX-License-Identifier: MIT */
/* Arguments that receive a scalar on the host. */
#include "result.h"

#include "gpuvec/schedule/store.h"
#include "promote.h"
#include "variable.h"

/* What a result that holds the node reads as. */
static gvec_value as_read(gvec_lowering *lowering, gvec_node *node, gpuvec_type type)
{
    const gvec_value value = gvec_weak_scalar(node, type);

    return type == GPUVEC_BOOL ? value : gvec_widen_value(lowering, value);
}

static gvec_variable carrier_of(const gvec_lowering *lowering, uint32_t input)
{
    return (gvec_variable){.region = lowering->meanings[input].region,
                           .type = lowering->inputs->items[input].type,
                           .shape = GVEC_SCALAR};
}

static void post(gvec_lowering *lowering, uint32_t input, gvec_node *node, gpuvec_type type)
{
    gvec_meaning *meaning = &lowering->meanings[input];

    if (!meaning->mailbox) {
        meaning->mailbox = lowering->mailbox_words + 1;
        lowering->mailbox_words += gvec_part_count(type);
        if (lowering->mailbox_words > GPUVEC_MAILBOX_WORDS)
            gvec_mistake(lowering->compilation, GPUVEC_ERROR_LIMIT,
                         "a formula can hand at most %d results to the host", GPUVEC_MAILBOX_WORDS);
        gvec_add_fact(lowering, &lowering->results, input, meaning->mailbox - 1);
    }

    const gvec_key place = {.form = GVEC_NODE_LOAD,
                            .kind = node->is.kind,
                            .type = type,
                            .region = lowering->mailbox,
                            .access.offset = (int64_t)sizeof(gvec_word) * (meaning->mailbox - 1)};

    gvec_store(lowering->scheduler, gvec_load_elements(lowering->graph, place), GVEC_SCALAR, node);
}

void gvec_store_result(gvec_lowering *lowering, uint32_t input, gvec_value value, bool read_later)
{
    const gvec_variable carrier = carrier_of(lowering, input);

    if (carrier.region) {
        gvec_write_variable(lowering, &carrier, value.node);
        return;
    }
    if (read_later) {
        value.node =
            gvec_store_to_scratch(lowering->scheduler, value.node, value.type, GVEC_SCALAR);
        lowering->meanings[input].value = as_read(lowering, value.node, value.type);
    }
    post(lowering, input, value.node, value.type);
}

void gvec_carry_result(gvec_lowering *lowering, uint32_t input, gvec_value first)
{
    const gvec_input *bound = &lowering->inputs->items[input];
    const gvec_variable carrier =
        gvec_make_variable(lowering, bound->name, input, bound->type, GVEC_SCALAR);

    gvec_write_variable(lowering, &carrier, gvec_convert(lowering, first, bound->type).node);
    lowering->meanings[input].region = carrier.region;
}

gvec_value gvec_read_carried_result(gvec_lowering *lowering, uint32_t input)
{
    const gvec_variable carrier = carrier_of(lowering, input);

    return as_read(lowering, gvec_read_variable(lowering, &carrier).node, carrier.type);
}

void gvec_hand_over_result(gvec_lowering *lowering, uint32_t input)
{
    const gvec_variable carrier = carrier_of(lowering, input);

    lowering->meanings[input].value = gvec_read_carried_result(lowering, input);
    lowering->meanings[input].region = NULL;
    post(lowering, input, gvec_read_variable(lowering, &carrier).node, carrier.type);
}
