/* SPDX-License-Identifier: MIT */
/* The map's workloads on the CPU. */
#ifndef MAP_CPU_H
#define MAP_CPU_H

/* Runs cpu-union and cpu-ascending, if they are selected. */
void run_cpu_ordered(void);

#endif
