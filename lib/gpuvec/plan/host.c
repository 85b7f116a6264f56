/* SPDX-License-Identifier: MIT */
/* Arithmetic that is done on the host before a plan's steps start. */
#include "host.h"

#include "gpuvec/lower/promote.h"

void gvec_write_host_operations(const gvec_graph *graph, gvec_host_operation *operations,
                                gvec_word *values)
{
    for (size_t i = 0; i < graph->host_node_count; i++) {
        const gvec_key *key = &graph->host_nodes[i]->is;

        values[i] = graph->host_nodes[i]->value;
        operations[i] = (gvec_host_operation){.form = key->form,
                                              .opcode = key->opcode,
                                              .kind = key->kind,
                                              .fits_in = key->type,
                                              .position = (uint32_t)key->site};
        for (size_t j = 0; j < 3 && key->operands[j]; j++)
            operations[i].operands[j] = key->operands[j]->host_number;
        if (key->form == GVEC_NODE_NUMBER) {
            operations[i].operands[0] = key->number.input;
            operations[i].operands[1] = key->number.part;
        }
    }
}

void gvec_run_host_operations(const gvec_host_operation *operations, size_t count,
                              const gvec_input *inputs, gvec_word *values)
{
    for (size_t i = 0; i < count; i++) {
        const uint32_t *operands = operations[i].operands;

        if (operations[i].form == GVEC_NODE_NUMBER)
            values[i] = inputs[operands[0]].number[operands[1]];
        else if (operations[i].form == GVEC_NODE_APPLY)
            values[i] = gvec_apply(operations[i].opcode, values[operands[0]], values[operands[1]],
                                   values[operands[2]]);
        else if (operations[i].form == GVEC_NODE_FIT)
            values[i] = values[operands[0]];
    }
}

gpuvec_status gvec_check_host_fits(gpuvec_context *ctx, const char *text,
                                   const gvec_host_operation *operations, size_t count,
                                   const gvec_word *values)
{
    gpuvec_status status = GPUVEC_OK;

    for (size_t i = 0; status == GPUVEC_OK && i < count; i++)
        if (operations[i].form == GVEC_NODE_FIT)
            status = gvec_check_fit(ctx, text, operations[i].position, operations[i].kind,
                                    values[i], operations[i].fits_in);
    return status;
}
