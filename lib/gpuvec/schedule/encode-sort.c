/* SPDX-License-Identifier: MIT */
/* A sort step, in the format of program/order.h. */
#include "encode-sort.h"

#include "encode.h"
#include "gpuvec/program/order.h"

void gvec_encode_sort(gvec_scheduler *scheduler, gvec_launch *launch)
{
    gvec_encoder out = {.scheduler = scheduler, .launch = launch, .data_count = GVEC_SORT_WORDS};
    const gvec_key *input = &launch->fold->value->is, *output = &launch->fold->values_out->is;
    const gvec_key *pending = launch->fold->sort;

    input->region->notes->needed = true;
    gvec_set_address(&out, GVEC_SORT_INPUT, input->region, input->access.offset, false,
                     pending->sort.length * gvec_storage_size(input->type));
    gvec_set_address(&out, GVEC_SORT_OUTPUT, output->region, output->access.offset, true,
                     pending->sort.count * gvec_storage_size(output->type));
    out.data[GVEC_SORT_KIND] = input->kind;
    out.data[GVEC_SORT_DESCENDS] = pending->sort.descends;
    out.data[GVEC_SORT_INDEX_SIZE] =
        pending->sort.gives_positions ? gvec_storage_size(output->type) : 0;
    out.data[GVEC_SORT_LENGTH] = (gvec_word)pending->sort.length;
    out.data[GVEC_SORT_FIRST] = (gvec_word)pending->sort.first;
    out.data[GVEC_SORT_COUNT] = (gvec_word)pending->sort.count;
    gvec_finish_encoding(&out);
}
