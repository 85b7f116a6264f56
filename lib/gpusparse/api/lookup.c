/* SPDX-License-Identifier: MIT */
/* Looks keys up, in bulk and one at a time. */
#include "arguments.h"
#include "gpusparse/store/change.h"

typedef struct lookup {
    gsp_lookup_step step;
    size_t count;
    gpuvec_type type; /* of the answers */
    bool packs_keys, stages_answers;
    void *packed_keys, *answers;
    int64_t *slots; /* for a wide column, which one search then serves */
} lookup;

static size_t answer_bytes(const lookup *job)
{
    return job->count * job->step.source.width * gvec_storage_size(job->type);
}

static void lay_out(gsp_arena *arena, const gpusparse_map *map, lookup *job)
{
    job->packed_keys =
        gsp_take(arena, job->packs_keys ? job->count * map->store.schema.key_size : 0);
    job->answers = gsp_take(arena, job->stages_answers ? answer_bytes(job) : 0);
    job->slots = gsp_take(arena, job->step.source.width > 1 ? job->count * sizeof *job->slots : 0);
}

static gpuvec_status gather(const gpusparse_map *map, gsp_lookup_step step, size_t count,
                            int64_t *slots)
{
    const gsp_gather_step values = {.source = step.source, .slots = slots, .out = step.out};
    gpuvec_status status;

    step.answer = GSP_ANSWER_SLOT;
    step.out = slots;
    status = map->store.schema.backend->lookup(map->ctx, &step, count);
    if (status != GPUVEC_OK)
        return status;
    return map->store.schema.backend->gather(map->ctx, &values, count * step.source.width);
}

/* Whether answers can go straight to out, without overwriting what is still to be read. */
static bool takes_answers(const gpusparse_map *map, const lookup *job, const gpuvec_vector *out)
{
    const void *data = gpuvec_private_packed(out);

    if (!gpuvec_vector_length(out))
        return true;
    return data && !gsp_in_store(&map->store, data) &&
           !(job->step.keys && gsp_overlap(data, answer_bytes(job), job->step.keys,
                                           job->count * map->store.schema.key_size));
}

static gpuvec_status look_up(const gpusparse_map *map, const gpuvec_vector *keys, lookup job,
                             gpuvec_vector *out)
{
    gsp_arena arena = {0};
    gpuvec_status status = gsp_check_vector(map, out, "out", job.type, GPUVEC_ACCESS_WRITE);

    if (status != GPUVEC_OK)
        return status;
    job.count = gpuvec_vector_length(keys);
    job.step.store = gsp_view_of(&map->store);
    job.step.keys = gpuvec_private_packed(keys);
    job.packs_keys = job.count && !job.step.keys;
    job.stages_answers = !takes_answers(map, &job, out);
    lay_out(&arena, map, &job);
    if (arena.bytes)
        status = gsp_open_scratch(map->ctx, GPUVEC_SCRATCH_SPARSE_BATCH, &arena);
    lay_out(&arena, map, &job);
    if (status == GPUVEC_OK && job.packs_keys) {
        job.step.keys = job.packed_keys;
        status = gpuvec_private_pack(keys, map->store.schema.key_type, job.packed_keys);
    }
    if (status == GPUVEC_OK)
        status = gpuvec_private_check_output(
            map->ctx, out, "out", job.count * job.step.source.width / gvec_part_count(job.type));
    if (status != GPUVEC_OK || !job.count)
        return status;
    job.step.out = job.stages_answers ? job.answers : gpuvec_private_packed(out);
    status = job.step.source.width > 1
                 ? gather(map, job.step, job.count, job.slots)
                 : map->store.schema.backend->lookup(map->ctx, &job.step, job.count);
    if (status == GPUVEC_OK && job.stages_answers)
        status = gpuvec_private_unpack(out, job.type, job.answers);
    return status;
}

static lookup asking(gsp_answer answer, gpuvec_type type)
{
    return (lookup){.step = {.source = {.width = 1}, .answer = answer}, .type = type};
}

gpuvec_status gpusparse_size(const gpusparse_map *map, size_t *count)
{
    gpuvec_status status = gsp_enter(map);

    if (status == GPUVEC_OK)
        status = gsp_require(map, count, "count");
    if (status == GPUVEC_OK)
        *count = gsp_size(&map->store);
    return status;
}

gpuvec_status gpusparse_get(const gpusparse_map *map, const gpuvec_vector *keys, const char *column,
                            gpuvec_vector *out)
{
    gsp_column *found = NULL;
    gpuvec_status status = gsp_enter_with_keys(map, keys);
    lookup job;

    if (status == GPUVEC_OK)
        status = gsp_find_column(map, column, "column", &found);
    if (status != GPUVEC_OK)
        return status;
    job = asking(GSP_ANSWER_VALUE, found->type);
    job.step.source = gsp_source_of(&map->store, found);
    return look_up(map, keys, job, out);
}

gpuvec_status gpusparse_contains(const gpusparse_map *map, const gpuvec_vector *keys,
                                 gpuvec_vector *out)
{
    const gpuvec_status status = gsp_enter_with_keys(map, keys);

    return status == GPUVEC_OK ? look_up(map, keys, asking(GSP_ANSWER_PRESENCE, GPUVEC_BOOL), out)
                               : status;
}

static gpuvec_status look_up_positions(gpusparse_map *map, const gpuvec_vector *keys,
                                       gsp_answer answer, gpuvec_vector *out)
{
    gpuvec_status status = gsp_enter_with_keys(map, keys);

    if (status == GPUVEC_OK)
        status = gsp_settle(&map->store);
    return status == GPUVEC_OK ? look_up(map, keys, asking(answer, GPUVEC_I64), out) : status;
}

gpuvec_status gpusparse_find(gpusparse_map *map, const gpuvec_vector *keys, gpuvec_vector *out)
{
    return look_up_positions(map, keys, GSP_ANSWER_SLOT, out);
}

gpuvec_status gpusparse_lower_bound(gpusparse_map *map, const gpuvec_vector *keys,
                                    gpuvec_vector *out)
{
    return look_up_positions(map, keys, GSP_ANSWER_LOWER_BOUND, out);
}

/* Leaves a key's slot, and then its values if there is a column, in scratch. */
static gpuvec_status stage_one(const gpusparse_map *map, const void *key, const gsp_column *column,
                               int64_t **slot)
{
    gsp_lookup_step step = {.store = gsp_view_of(&map->store),
                            .code = gsp_host_code(&map->store.schema, key),
                            .answer = GSP_ANSWER_SLOT};
    gsp_arena arena = {.bytes = sizeof **slot + (column ? column->row_bytes : 0)};
    const gpuvec_status status = gsp_open_scratch(map->ctx, GPUVEC_SCRATCH_SPARSE_BATCH, &arena);

    if (status != GPUVEC_OK)
        return status;
    *slot = gsp_take(&arena, 0);
    step.out = column ? *slot + 1 : *slot;
    if (!column)
        return map->store.schema.backend->lookup(map->ctx, &step, 1);
    step.source = gsp_source_of(&map->store, column);
    return gather(map, step, 1, *slot);
}

gpuvec_status gpusparse_get_one(const gpusparse_map *map, const void *key, const char *column,
                                void *value, bool *found)
{
    gsp_column *wanted = NULL;
    int64_t *staged = NULL, slot = -1;
    gpuvec_status status = gsp_enter(map);

    if (status == GPUVEC_OK)
        status = gsp_require(map, key, "key");
    if (status == GPUVEC_OK && (column || value))
        status = gsp_find_column(map, column, "column", &wanted);
    if (status == GPUVEC_OK)
        status = gsp_check_wait(map, value || found);
    if (status == GPUVEC_OK)
        status = stage_one(map, key, value ? wanted : NULL, &staged);
    if (status == GPUVEC_OK && found)
        status = map->store.schema.backend->fetch(map->ctx, &slot, staged, sizeof slot);
    if (status == GPUVEC_OK && value)
        status = gpuvec_private_copy(map->ctx, value, staged + 1, wanted->row_bytes,
                                     GPUVEC_COPY_TO_HOST);
    if (status == GPUVEC_OK && found)
        *found = slot >= 0;
    return status;
}
