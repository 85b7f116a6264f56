/* SPDX-License-Identifier: MIT */
/* Lists the keys that a planned flush will add. */
#ifndef GSP_NEW_KEYS_H
#define GSP_NEW_KEYS_H

#include "folding.h"

/* The folding lists all runs, of which count make a new entry. It changes no entry. */
gpuvec_status gsp_list_new_keys(const gsp_schema *schema, const gsp_folding *folding, size_t count,
                                gpuvec_vector **added);

#endif
