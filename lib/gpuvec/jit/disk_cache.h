/* SPDX-License-Identifier: MIT */
/* Keeps compiled code on disk. Any trouble is just a miss, or an entry that is not kept. */
#ifndef GVEC_JIT_DISK_CACHE_H
#define GVEC_JIT_DISK_CACHE_H

#include "gpuvec/jit/nvrtc.h"

enum {
    GVEC_DISK_CACHE_BYTES = 64 << 20
};

/* The folder that the environment asks for, from malloc; NULL for no cache. */
char *gvec_disk_cache_folder(void);
bool gvec_disk_cache_load(const char *folder, const char *key, gvec_code *code);
void gvec_disk_cache_store(const char *folder, const char *key, const gvec_code *code);

#endif
