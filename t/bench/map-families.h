/* SPDX-License-Identifier: MIT */
/* The families of jobs on a map. A problem is a matrix, with a row for each item or entry. */
#ifndef MAP_FAMILIES_H
#define MAP_FAMILIES_H

#include "trial.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The number is the thickness of the shell. */
extern const family family_neighbours;
/* The number counts clusters, if there are any. */
extern const family family_lookup_skewed;
/* The number counts the keys that the items draw from. Those of groups are spread over all bits. */
extern const family family_groups_few, family_groups_some, family_groups_many;
extern const family family_expression, family_cell_list, family_pool;
/* The number counts the items of a batch. */
extern const family family_tiny_new, family_tiny_present;
/* The number is the percentage that is removed. */
extern const family family_thin;

void contest_neighbours(const contest_terms *terms, trial *one);
void contest_lookup_skewed(const contest_terms *terms, trial *one);
void contest_groups(const contest_terms *terms, trial *one);
void contest_expression(const contest_terms *terms, trial *one);
void contest_cell_list(const contest_terms *terms, trial *one);
void contest_pool(const contest_terms *terms, trial *one);
void contest_tiny_new(const contest_terms *terms, trial *one);
void contest_tiny_present(const contest_terms *terms, trial *one);
void contest_thin(const contest_terms *terms, trial *one);

#ifdef __cplusplus
}
#endif

#endif
