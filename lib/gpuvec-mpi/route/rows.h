/* SPDX-License-Identifier: MIT */
/* Packs and unpacks rows of width elements, by formulas, so on the back end. */
#ifndef GMPI_ROWS_H
#define GMPI_ROWS_H

#include "gpuvec-mpi/team/call.h"

/* to = from[rows] */
bool gmpi_gather_rows(gmpi_call *call, gpuvec_vector *to, const gpuvec_vector *from,
                      const gpuvec_vector *rows, size_t width);
/* The same for that many rows of raw memory, into a new vector. */
gpuvec_vector *gmpi_gather_bytes(gmpi_call *call, void *from, size_t count, size_t row_bytes,
                                 const gpuvec_vector *rows);
/* Concludes the call, and if no rank has failed, does to[rows] = from. No row repeats. */
bool gmpi_conclude_and_scatter(gmpi_call *call, gpuvec_vector *to, const gpuvec_vector *from,
                               const gpuvec_vector *rows, size_t width);
/* The same for all the rows of a caller's output, which may be empty and take their length. */
bool gmpi_conclude_and_deliver(gmpi_call *call, gpuvec_vector *out, const char *name,
                               const gpuvec_vector *from, const gpuvec_vector *rows, size_t width);
/* Checks a caller's vector, which must be of that type. */
bool gmpi_check_vector(gmpi_call *call, const gpuvec_vector *vector, const char *name,
                       gpuvec_type type, gpuvec_access access);

#endif
