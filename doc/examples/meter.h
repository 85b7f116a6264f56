/* SPDX-License-Identifier: MIT */
/* Measures a program's peak memory. */
#ifndef METER_H
#define METER_H

#include <gpuvec.h>

/* Counts what a context made with these options allocates. That bypasses a GPU's memory pool, and
 * so is slower. */
void meter_install(gpuvec_options *options);
/* In bytes: the most that such contexts have held, on the host and the GPU together; and the most
 * host memory that the whole process has had. */
uint64_t meter_peak_allocated(void);
uint64_t meter_peak_resident(void);

#endif
