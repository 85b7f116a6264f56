/* SPDX-License-Identifier: MIT */
/* The CPU's loop for the repack step. */
#ifndef GSP_CPU_REPACK_H
#define GSP_CPU_REPACK_H

#include "split.h"

/* user is a gsp_repack_step. */
void gsp_cpu_repack_range(void *user, gsp_range range);

#endif
