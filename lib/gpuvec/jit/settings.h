/* SPDX-License-Identifier: MIT */
/*
 * All that decides how a helper starts. The thread that asks for code reads it, since a worker
 * could race with that thread's setenv.
 */
#ifndef GVEC_JIT_SETTINGS_H
#define GVEC_JIT_SETTINGS_H

#include <stdbool.h>
#include <stdint.h>

enum {
    GVEC_HELPER_VARIABLES = 5
};

typedef struct gvec_helper_settings {
    char *program;                                /* NULL to search for it */
    char *environment[GVEC_HELPER_VARIABLES + 1]; /* the whole of it, ended by NULL */
    int32_t architecture;
    int32_t toolkit;
    int32_t patience; /* in seconds */
} gvec_helper_settings;

/* Returns false for want of memory. Free the settings either way. */
bool gvec_helper_settings_read(gvec_helper_settings *settings, int32_t architecture,
                               int32_t toolkit);
/* Settings with the same hash can share a helper. */
uint64_t gvec_helper_settings_hash(const gvec_helper_settings *settings);
void gvec_helper_settings_free(gvec_helper_settings *settings);

#endif
