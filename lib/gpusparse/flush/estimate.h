/* SPDX-License-Identifier: MIT */
/* Estimates from a census how many of a batch's keys are distinct. */
#ifndef GSP_ESTIMATE_H
#define GSP_ESTIMATE_H

#include "gpusparse/steps/census.h"

/* Its standard error is about 5%, up to a few million. It is 0 if no census was taken. */
uint64_t gsp_likely_keys(const gsp_census *census);
/* How many more than their even share any of that many parts may have, short of very bad luck. */
uint64_t gsp_spare_keys(uint64_t likely_keys, uint32_t parts);

#endif
