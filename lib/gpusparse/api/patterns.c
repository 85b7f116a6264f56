/* SPDX-License-Identifier: MIT */
/* Flushes with a pattern, hands its parts out, and replays it. */
#include "arguments.h"
#include "gpusparse/flush/replay.h"
#include "gpusparse/store/change.h"

gpuvec_status gpusparse_flush_with_pattern(gpusparse_map *map)
{
    gpuvec_status status = gsp_enter(map);

    if (status == GPUVEC_OK)
        status = gsp_check_wait(map, gsp_has_items(&map->inbox));
    if (status == GPUVEC_OK)
        status = gsp_gather_items(&map->store.schema, &map->inbox);
    if (status == GPUVEC_OK)
        status = gsp_settle(&map->store);
    if (status != GPUVEC_OK)
        return status;
    return gsp_flush_with_pattern(&map->flusher, &map->store, &map->inbox.queued);
}

static gpuvec_status enter_with_pattern(const gpusparse_map *map)
{
    const gpuvec_status status = gsp_enter(map);

    if (status != GPUVEC_OK || map->flusher.pattern.valid)
        return status;
    return gpuvec_private_fail(map->ctx, GPUVEC_ERROR_OUTDATED,
                               "map has no current pattern: only gpusparse_flush_with_pattern "
                               "keeps one, and only until the keys next change");
}

static gpuvec_status hand_out(const gpusparse_map *map, gpuvec_vector *out, gpuvec_type type,
                              const void *array, size_t length)
{
    const gpuvec_status status = gpuvec_private_check_output(map->ctx, out, "out", length);

    return status == GPUVEC_OK && length ? gpuvec_private_unpack(out, type, array) : status;
}

static gpuvec_status write_part(const gpusparse_map *map, gpusparse_part part, gpuvec_vector *out,
                                size_t length)
{
    const bool is_direct = gpuvec_private_packed(out) || !gpuvec_vector_length(out);
    gsp_part_step step = {map->flusher.pattern.runs, part, NULL};
    void *memory = NULL;
    gpuvec_status status = is_direct ? GPUVEC_OK
                                     : gpuvec_private_scratch(map->ctx, GPUVEC_SCRATCH_SPARSE_BATCH,
                                                              length * sizeof *step.out, &memory);

    if (status == GPUVEC_OK)
        status = gpuvec_private_check_output(map->ctx, out, "out", length);
    if (status != GPUVEC_OK || !length)
        return status;
    step.out = is_direct ? gpuvec_private_packed(out) : memory;
    status = map->store.schema.backend->part(map->ctx, &step, length);
    return status == GPUVEC_OK && !is_direct ? gpuvec_private_unpack(out, GPUVEC_I64, memory)
                                             : status;
}

gpuvec_status gpusparse_pattern(const gpusparse_map *map, gpusparse_part part, gpuvec_vector *out)
{
    gpuvec_status status = enter_with_pattern(map);
    const gsp_pattern *pattern;

    if (status == GPUVEC_OK && (unsigned)part > GPUSPARSE_ENTRY_POSITIONS)
        return gpuvec_private_fail(map->ctx, GPUVEC_ERROR_ARGUMENT,
                                   "part is %d, which is not a gpusparse_part", (int)part);
    if (status == GPUVEC_OK)
        status = gsp_check_vector(
            map, out, "out", part == GPUSPARSE_RUN_KEYS ? map->store.schema.key_type : GPUVEC_I64,
            GPUVEC_ACCESS_WRITE);
    if (status != GPUVEC_OK)
        return status;
    pattern = &map->flusher.pattern;
    if (part == GPUSPARSE_RUN_KEYS)
        return hand_out(map, out, map->store.schema.key_type, pattern->run_keys,
                        pattern->runs.count);
    if (part == GPUSPARSE_ENTRY_POSITIONS)
        return hand_out(map, out, GPUVEC_I64, pattern->entry_positions, pattern->earlier_entries);
    if (part == GPUSPARSE_SORTED_ORDER && pattern->runs.order)
        return hand_out(map, out, GPUVEC_U32, pattern->runs.order, pattern->runs.items);
    return write_part(map, part, out,
                      part == GPUSPARSE_RUN_STARTS ? pattern->runs.count + 1 : pattern->runs.items);
}

gpuvec_status gpusparse_replay(gpusparse_map *map, gpuvec_vector *const *values, size_t count)
{
    gpuvec_status status = enter_with_pattern(map);

    if (status == GPUVEC_OK)
        status = gsp_require_empty_queue(map, "replay a pattern");
    if (status == GPUVEC_OK && map->flusher.pattern.has_removals)
        return gpuvec_private_fail(map->ctx, GPUVEC_ERROR_ARGUMENT,
                                   "map: a pattern whose batch had a removal cannot be replayed");
    if (status == GPUVEC_OK)
        status = gsp_check_rows(&map->store.schema, map->flusher.pattern.runs.items, "values");
    if (status == GPUVEC_OK)
        status = gsp_check_values(map, values, count, map->flusher.pattern.runs.items, GSP_TO_FOLD);
    if (status != GPUVEC_OK || !map->flusher.pattern.runs.items)
        return status;
    return gsp_replay(&map->store, &map->flusher.pattern, map->flusher.inputs, values, count);
}
