/* SPDX-License-Identifier: MIT */
/* The families of jobs on order and keys: scatters that add, scans, selection and sorts. */
#ifndef ORDER_FAMILIES_H
#define ORDER_FAMILIES_H

#include "trial.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The number counts bins. The type is the indices' for a histogram, and otherwise the values'. */
extern const family family_histogram, family_group_sum, family_deposit;
extern const family family_scan;
/* The number is the percentage that is kept. */
extern const family family_select;
extern const family family_sort, family_argsort;
/* The positions of the smallest or the largest keys, which the number counts; and the median. */
extern const family family_top, family_top_largest, family_top_middle;

void contest_histogram(const contest_terms *terms, trial *one);
void contest_group_sum(const contest_terms *terms, trial *one);
void contest_deposit(const contest_terms *terms, trial *one);
void contest_scan(const contest_terms *terms, trial *one);
void contest_select(const contest_terms *terms, trial *one);
void contest_sort(const contest_terms *terms, trial *one);
void contest_argsort(const contest_terms *terms, trial *one);
void contest_top(const contest_terms *terms, trial *one);
void contest_top_largest(const contest_terms *terms, trial *one);
void contest_top_middle(const contest_terms *terms, trial *one);

#ifdef __cplusplus
}
#endif

#endif
