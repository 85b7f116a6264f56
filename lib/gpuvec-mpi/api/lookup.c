/* SPDX-License-Identifier: MIT */
/* Asks the whole map: for its size, and for keys, which go to their owners and come back answered.
 */
#include <string.h>

#include "gpuvec-mpi/route/rows.h"
#include "gpuvec-mpi/route/transfer.h"
#include "ranges.h"

typedef enum question {
    VALUE,
    PRESENCE,
    POSITION
} question;

typedef struct lookup {
    question asks;
    const char *column;
    gpuvec_type type; /* of the answers */
    size_t width;
} lookup;

gpuvec_status gpusparse_mpi_size(gpusparse_map *map, size_t *total, size_t *before)
{
    gmpi_call call;
    gmpi_map spread;
    size_t all = 0, earlier = 0;

    if (gmpi_open_on_map(&call, map, __func__, &spread) &&
        gmpi_add_up(&call, spread.size, &all, &earlier) && gmpi_conclude(&call)) {
        if (total)
            *total = all;
        if (before)
            *before = earlier;
    }
    return gmpi_close(&call);
}

static bool find_column(gmpi_call *call, const gmpi_map *spread, lookup *job)
{
    if (!gmpi_require(call, job->column, "column"))
        return false;
    for (size_t c = 0; c < spread->columns; c++) {
        const char *name;

        if (!gmpi_did(call, gpusparse_map_column_info(spread->map, c, &name, &job->type,
                                                      &job->width, NULL, NULL)))
            return false;
        if (strcmp(name, job->column) == 0) {
            gmpi_must_match(call, c);
            return true;
        }
    }
    return GMPI_FAIL(call, GPUVEC_ERROR_ARGUMENT, "the map has no column '%.80s'", job->column);
}

static bool answer(gmpi_call *call, const gmpi_map *spread, const lookup *job,
                   const gpuvec_vector *asked, gpuvec_vector *answers)
{
    size_t total = 0, before = 0;

    if (job->asks == VALUE)
        return gmpi_did(call, gpusparse_get(spread->map, asked, job->column, answers));
    if (job->asks == PRESENCE)
        return gmpi_did(call, gpusparse_contains(spread->map, asked, answers));
    return gmpi_did(call, gpusparse_find(spread->map, asked, answers)) &&
           gmpi_add_up(call, spread->size, &total, &before) &&
           GMPI_EVAL(call, "if (answers >= 0) answers += i64(before)", answers, before);
}

static bool ask_owners(gmpi_call *call, const gmpi_map *spread, const lookup *job,
                       const gpuvec_vector *keys, gpuvec_vector *out)
{
    gmpi_route route;

    if (!gmpi_find_route(call, keys, spread->coding, spread->firsts, &route))
        return false;

    const gpuvec_vector *asked = gmpi_send_keys(call, keys, &route);
    gpuvec_vector *answers =
        gmpi_new_vector(call, job->type, gpuvec_vector_length(asked) * job->width, NULL);
    const gpuvec_vector *replies =
        gmpi_new_vector(call, job->type, gpuvec_vector_length(keys) * job->width, NULL);

    return replies && answer(call, spread, job, asked, answers) &&
           gmpi_transfer(call, (gmpi_rows){gpuvec_private_packed(replies), route.sent},
                         (gmpi_rows){gpuvec_private_packed(answers), route.received},
                         job->width * gpuvec_type_size(job->type)) &&
           gmpi_conclude_and_deliver(call, out, "out", replies, route.order, job->width);
}

static gpuvec_status look_up(const char *name, gpusparse_map *map, const gpuvec_vector *keys,
                             lookup job, gpuvec_vector *out)
{
    gmpi_call call;
    gmpi_map spread;

    if (gmpi_open_on_map(&call, map, name, &spread) &&
        (job.asks != VALUE || find_column(&call, &spread, &job)) &&
        gmpi_check_vector(&call, keys, "keys", spread.key_type, GPUVEC_ACCESS_READ) &&
        gmpi_check_vector(&call, out, "out", job.type, GPUVEC_ACCESS_WRITE))
        ask_owners(&call, &spread, &job, keys, out);
    return gmpi_close(&call);
}

gpuvec_status gpusparse_mpi_get(gpusparse_map *map, const gpuvec_vector *keys, const char *column,
                                gpuvec_vector *out)
{
    return look_up(__func__, map, keys, (lookup){.asks = VALUE, .column = column}, out);
}

gpuvec_status gpusparse_mpi_contains(gpusparse_map *map, const gpuvec_vector *keys,
                                     gpuvec_vector *out)
{
    return look_up(__func__, map, keys, (lookup){PRESENCE, NULL, GPUVEC_BOOL, 1}, out);
}

gpuvec_status gpusparse_mpi_find(gpusparse_map *map, const gpuvec_vector *keys, gpuvec_vector *out)
{
    return look_up(__func__, map, keys, (lookup){POSITION, NULL, GPUVEC_I64, 1}, out);
}
