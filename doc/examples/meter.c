/* SPDX-License-Identifier: MIT */
/* Measures a program's peak memory. */
#include "meter.h"

#include "example.h"

#include <sys/resource.h>

static uint64_t held, peak;

static void *allocate(void *user, gpuvec_memory memory, size_t bytes)
{
    void *pointer = gpuvec_default_allocate(user, memory, bytes);

    held += pointer ? bytes : 0;
    peak = held > peak ? held : peak;
    return pointer;
}

static void release(void *user, gpuvec_memory memory, void *pointer, size_t bytes)
{
    held -= bytes;
    gpuvec_default_release(user, memory, pointer, bytes);
}

void meter_install(gpuvec_options *options)
{
    check(NULL, gpuvec_options_set_allocator(options, allocate, release, NULL));
}

uint64_t meter_peak_allocated(void)
{
    return peak;
}

uint64_t meter_peak_resident(void)
{
    struct rusage usage;

    return getrusage(RUSAGE_SELF, &usage) == 0 ? (uint64_t)usage.ru_maxrss * 1024 : 0;
}
