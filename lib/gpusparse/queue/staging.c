/* SPDX-License-Identifier: MIT */
/* Copies a batch from vectors to the end of a queue. */
#include "staging.h"

#include "gpusparse/store/copy.h"

bool gsp_takes_census(const gsp_schema *schema, const gsp_tuning *tuning, size_t items)
{
    return schema->key_size == sizeof(uint64_t) &&
           items >= gsp_min(tuning->sampled_batch, tuning->condensed_batch);
}

/* The values' copy hides the survey's launches. A long one, of rows that cannot ride, hides its
 * trip to the host too. */
static gpuvec_status survey_amid_copies(gsp_copier *copier, gsp_queue *queue,
                                        const gsp_survey_job *job)
{
    const gsp_schema *schema = copier->schema;
    const bool is_long = schema->row_bytes >= GSP_WIDE_ROW_BYTES ||
                         (job->takes_census && schema->row_bytes > 2 * sizeof(uint64_t));
    gpuvec_status status;

    queue->survey_ticket = 0;
    status = is_long ? gsp_start_copies(copier) : gsp_finish_copies(copier);
    if (status == GPUVEC_OK)
        status = schema->backend->survey(schema->ctx, job);
    if (status != GPUVEC_OK || !is_long || !schema->backend->post)
        return status;
    return schema->backend->post(schema->ctx, job->survey, gsp_surveyed_bytes(job->takes_census),
                                 &queue->survey_ticket);
}

/* A large first batch is surveyed as it is copied, and its keys are cut to 32 bits if they allow.
 */
static gpuvec_status stage_keys(gsp_copier *copier, gsp_queue *queue, const gpuvec_vector *keys,
                                bool surveys)
{
    const gsp_schema *schema = copier->schema;
    void *codes = gsp_keys_in(schema, queue->table, queue->count);
    gsp_survey_job job = {
        .keys = gpuvec_private_packed(keys),
        .key_type = schema->key_type,
        .count = gpuvec_vector_length(keys),
        .low_words = queue->low_words,
        .codes = codes,
        .survey = queue->survey,
        .takes_census = queue->has_census,
    };

    if (surveys)
        return survey_amid_copies(copier, queue, &job);
    gsp_copy_as_codes(copier, codes, job.keys ? job.keys : codes, job.count);
    return job.keys ? GPUVEC_OK : gpuvec_private_pack(keys, schema->key_type, codes);
}

gpuvec_status gsp_stage_batch(const gsp_schema *schema, gsp_queue *queue, const gsp_batch *batch,
                              const gsp_tuning *tuning)
{
    const size_t items = gpuvec_vector_length(batch->keys);
    const bool surveys =
        !queue->count && items > tuning->small_batch && gpuvec_private_packed(batch->keys);
    gsp_copier copier = {.schema = schema};
    gpuvec_status status;

    if (!items)
        return GPUVEC_OK;
    status = gsp_make_room(schema, queue, items, "keys");
    for (size_t c = 0; status == GPUVEC_OK && c < schema->column_count; c++) {
        const gsp_column *column = &schema->columns[c];
        const gpuvec_vector *values = c < batch->count ? batch->values[c] : NULL;

        queue->supplies[c].arriving = values ? items : 0;
        if (values)
            status = gsp_copy_values(
                &copier, column, gsp_values_in(column, queue->table, queue->count), values, items);
    }
    if (surveys)
        queue->has_census = gsp_takes_census(schema, tuning, items);
    if (status == GPUVEC_OK)
        status = stage_keys(&copier, queue, batch->keys, surveys);
    if (status == GPUVEC_OK)
        status = gsp_finish_copies(&copier);
    if (status == GPUVEC_OK)
        status = gsp_append(schema, queue, items, batch->action == GPUSPARSE_REMOVE ? items : 0);
    if (status == GPUVEC_OK)
        queue->surveyed = surveys;
    return status;
}
