/* SPDX-License-Identifier: MIT */
/* Condenses a batch on the CPU. */
#ifndef GSP_CPU_CONDENSE_H
#define GSP_CPU_CONDENSE_H

#include "gpusparse/steps/backend.h"

gpuvec_status gsp_cpu_condense(gpuvec_context *ctx, const gsp_condense_job *job);

#endif
