/* SPDX-License-Identifier: MIT */
/*
 * Checkpoints. A folder has a saved map from each rank, GENERATION-RANK.npz, and index.npy, which
 * names the generation. A save writes a new generation, and then replaces the index in one step.
 */
#include <errno.h>
#include <gpuvec-exchange.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ranges.h"

enum {
    FORMAT_VERSION = 1
};

/* The words of the index. */
enum {
    INDEX_VERSION,
    INDEX_GENERATION,
    INDEX_PARTS,
    INDEX_HAS_RANGES,
    INDEX_SIZES /* of each part, and then the code at which each one's range starts */
};

enum {
    LONGEST_NAME = 64
};

typedef struct file_name {
    char text[PATH_MAX];
} file_name;

static file_name index_in(const char *folder)
{
    file_name name;

    snprintf(name.text, sizeof name.text, "%s/index.npy", folder);
    return name;
}

static file_name part_in(const char *folder, uint64_t generation, uint64_t part)
{
    file_name name;

    snprintf(name.text, sizeof name.text, "%s/%" PRIu64 "-%" PRIu64 ".npz", folder, generation,
             part);
    return name;
}

static bool check_folder(gmpi_call *call, const char *folder)
{
    if (!gmpi_require(call, folder, "folder"))
        return false;
    gmpi_must_match(call, gmpi_hash_text(0, folder));
    return (*folder && strlen(folder) < PATH_MAX - LONGEST_NAME) ||
           GMPI_FAIL(call, GPUVEC_ERROR_IO, "the folder's name is empty, or too long");
}

static bool is_index(const uint64_t *index, size_t words)
{
    uint64_t total = 0;

    if (words <= INDEX_SIZES || index[INDEX_VERSION] != FORMAT_VERSION ||
        (words - INDEX_SIZES) % 2 || index[INDEX_PARTS] != (words - INDEX_SIZES) / 2)
        return false;

    const uint64_t *sizes = index + INDEX_SIZES, *firsts = sizes + index[INDEX_PARTS];

    for (size_t part = 0; part < index[INDEX_PARTS]; total += sizes[part++])
        if (sizes[part] > INT64_MAX - total || (part ? firsts[part] < firsts[part - 1] : firsts[0]))
            return false;
    return true;
}

static const uint64_t *read_index(gmpi_call *call, const char *folder)
{
    gpuvec_vector *saved;

    if (!gmpi_hold(call, gpuvec_vector_load_npy(call->ctx, index_in(folder).text, &saved), &saved))
        return NULL;

    const size_t words = gpuvec_vector_type(saved) == GPUVEC_U64 ? gpuvec_vector_length(saved) : 0;
    uint64_t *index = gmpi_new_array(call, words, sizeof *index);

    if (!index || !gmpi_did(call, gpuvec_vector_read(saved, 0, words, index)))
        return NULL;
    return is_index(index, words) || GMPI_FAIL(call, GPUVEC_ERROR_FORMAT,
                                               "%s is not the index of a checkpoint of version %d",
                                               index_in(folder).text, FORMAT_VERSION)
               ? index
               : NULL;
}

/* ---- Saving ---- */

/* Copies the start of the index that is there, if there is one. */
static bool prepare_folder(gmpi_call *call, const char *folder, uint64_t *old)
{
    if (mkdir(folder, 0777) != 0 && errno != EEXIST)
        return GMPI_FAIL(call, GPUVEC_ERROR_IO, "cannot make the folder %s: %s", folder,
                         strerror(errno));
    if (access(index_in(folder).text, F_OK) != 0 && errno == ENOENT)
        return true;

    const uint64_t *index = read_index(call, folder);

    if (index)
        memcpy(old, index, INDEX_SIZES * sizeof *index);
    return index != NULL;
}

static bool save(gmpi_call *call, const gmpi_map *spread, const char *folder)
{
    const size_t rank = call->team->rank, ranks = call->team->size, words = INDEX_SIZES + 2 * ranks;
    const uint64_t size = spread->size;
    uint64_t old[INDEX_SIZES] = {0}, *index = gmpi_new_array(call, words, sizeof *index);

    if (!index || !gmpi_all_gather(call, &size, 1, index + INDEX_SIZES) ||
        (rank == 0 && !prepare_folder(call, folder, old)) || !gmpi_all_or(call, old, INDEX_SIZES))
        return false;
    index[INDEX_VERSION] = FORMAT_VERSION;
    index[INDEX_GENERATION] = old[INDEX_GENERATION] + 1;
    index[INDEX_PARTS] = ranks;
    index[INDEX_HAS_RANGES] = spread->known;
    memcpy(index + INDEX_SIZES + ranks, spread->firsts, ranks * sizeof *index);

    const file_name own = part_in(folder, index[INDEX_GENERATION], rank);
    const gpuvec_vector *listed = gmpi_new_vector(call, GPUVEC_U64, words, index);

    if (listed)
        gmpi_did(call, gpusparse_map_save(spread->map, own.text));
    if (!gmpi_agree(call)) {
        unlink(own.text);
        return false;
    }
    /* Even if this fails, the new index may be in place, so from here on the new parts stay. */
    if (rank == 0)
        gmpi_did(call, gpuvec_vector_save_npy(listed, index_in(folder).text));
    if (!gmpi_conclude(call))
        return false;
    for (uint64_t part = rank; part < old[INDEX_PARTS]; part += ranks)
        unlink(part_in(folder, old[INDEX_GENERATION], part).text);
    return true;
}

gpuvec_status gpusparse_mpi_save(gpusparse_map *map, const char *folder)
{
    gmpi_call call;
    gmpi_map spread;

    if (gmpi_open_on_map(&call, map, __func__, &spread) && check_folder(&call, folder))
        save(&call, &spread, folder);
    return gmpi_close(&call);
}

/* ---- Opening ---- */

typedef struct opening {
    gmpi_call *call;
    const char *folder;
    const uint64_t *index;
    gpusparse_map *map; /* the first part opened, which then takes this rank's share */
    size_t share, filled;
    uint64_t highest; /* of the codes so far */
} opening;

static bool open_part(const opening *o, size_t part, gpusparse_map **map)
{
    const file_name name = part_in(o->folder, o->index[INDEX_GENERATION], part);
    size_t size = 0;

    if (!gmpi_did(o->call, gpusparse_map_open(o->call->ctx, name.text, map)) ||
        !gmpi_did(o->call, gpusparse_size(*map, &size)))
        return false;
    return (size == o->index[INDEX_SIZES + part] &&
            gpusparse_private_fingerprint(*map) == gpusparse_private_fingerprint(o->map)) ||
           GMPI_FAIL(o->call, GPUVEC_ERROR_FORMAT,
                     "%s is not part of this checkpoint: its size or its columns differ",
                     name.text);
}

static bool append_entries(opening *o, gpusparse_map *part, size_t first, size_t count)
{
    gmpi_call *call = o->call;
    size_t columns = 0;
    uint64_t lowest;

    if (!gmpi_code_at(call, part, first, &lowest) ||
        !gmpi_did(call, gpusparse_map_column_count(part, &columns)))
        return false;
    if (o->filled && lowest <= o->highest)
        return GMPI_FAIL(call, GPUVEC_ERROR_FORMAT, "the keys of the parts in %s do not ascend",
                         o->folder);
    for (size_t i = 0; i <= columns; i++) {
        const gpusparse_array from = gpusparse_private_entry_array(part, i);
        char *to = gpusparse_private_new_entry_array(o->map, i).data;

        if (!gmpi_did(call, gpuvec_private_copy(call->ctx, to + o->filled * from.row_bytes,
                                                (char *)from.data + first * from.row_bytes,
                                                count * from.row_bytes, GPUVEC_COPY_WITHIN)))
            return false;
    }
    o->filled += count;
    return gmpi_code_at(call, part, first + count - 1, &o->highest);
}

static bool take_from_part(opening *o, size_t part, size_t first, size_t count)
{
    gpusparse_map *later = NULL;

    if (!o->map)
        return open_part(o, part, &o->map) &&
               gmpi_did(o->call, gpusparse_private_expect_entries(o->map, o->share)) &&
               (!count || append_entries(o, o->map, first, count));

    const bool taken = open_part(o, part, &later) && append_entries(o, later, first, count);

    gpusparse_map_free(later);
    return taken;
}

static uint64_t share_start(uint64_t total, size_t rank, size_t ranks)
{
    return total / ranks * rank + total % ranks * rank / ranks;
}

/* Each rank opens, one at a time, the parts that its share of the entries lies in. */
static bool take_equal_share(opening *o)
{
    const gmpi_team *team = o->call->team;
    const uint64_t *sizes = o->index + INDEX_SIZES;
    uint64_t total = 0, passed = 0;
    size_t smallest = 0;

    for (size_t part = 0; part < o->index[INDEX_PARTS]; total += sizes[part++])
        smallest = sizes[part] < sizes[smallest] ? part : smallest;

    const uint64_t start = share_start(total, team->rank, team->size);

    o->share = share_start(total, team->rank + 1, team->size) - start;
    for (size_t part = 0; o->filled < o->share; passed += sizes[part++]) {
        const uint64_t first = start + o->filled - passed;

        if (first < sizes[part] &&
            !take_from_part(o, part, first,
                            gvec_min_u64(sizes[part] - first, o->share - o->filled)))
            return false;
    }
    /* A rank with no share still needs the columns. */
    return (o->map || take_from_part(o, smallest, 0, 0)) &&
           gmpi_did(o->call, gpusparse_private_adopt_entries(o->map, o->share)) &&
           gmpi_did(o->call, gpusparse_map_trim(o->map));
}

static bool take_own_part(opening *o)
{
    const size_t ranks = o->call->team->size;
    gpusparse_ranges *ranges;

    if (!open_part(o, o->call->team->rank, &o->map) ||
        !gmpi_did(o->call, gpusparse_private_ranges(o->map, ranks, &ranges)))
        return false;
    ranges->known = o->index[INDEX_HAS_RANGES];
    ranges->checked = UINT64_MAX;
    memcpy(ranges->firsts, o->index + INDEX_SIZES + ranks, ranks * sizeof *ranges->firsts);
    return true;
}

static bool open_checkpoint(opening *o)
{
    gmpi_call *call = o->call;
    gmpi_map spread;

    o->index = read_index(call, o->folder);
    if (!o->index)
        return false;
    gmpi_must_match(call, o->index[INDEX_GENERATION]);
    if (!gmpi_agree(call) ||
        !(o->index[INDEX_PARTS] == call->team->size ? take_own_part(o) : take_equal_share(o)))
        return false;
    if (gmpi_enter_map(call, o->map, &spread))
        gmpi_keep_ranges(&spread);
    if (gmpi_conclude(call))
        return true;
    /* The arguments have passed, so it is the files that disagree. */
    return call->status == GPUVEC_ERROR_ARGUMENT &&
           GMPI_FAIL(call, GPUVEC_ERROR_FORMAT,
                     "the parts in %s are not of one map: their columns differ, or their keys are "
                     "out of place",
                     o->folder);
}

gpuvec_status gpusparse_mpi_open(gpuvec_context *ctx, const char *folder, gpusparse_map **map)
{
    gmpi_call call;
    opening o = {.call = &call, .folder = folder};

    if (map)
        *map = NULL;
    if (gmpi_open(&call, ctx, __func__, "the folder, or what they find in it") &&
        gmpi_require(&call, map, "map") && check_folder(&call, folder) && open_checkpoint(&o))
        *map = o.map;
    else
        gpusparse_map_free(o.map);
    return gmpi_close(&call);
}
