/* SPDX-License-Identifier: MIT */
/* Finds NVRTC at run time, and compiles one source with it. */
#ifndef GVEC_JIT_NVRTC_H
#define GVEC_JIT_NVRTC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    GVEC_CAUSE_BYTES = 1024
};

/* Memory from malloc. */
typedef struct gvec_code {
    void *data;
    size_t bytes;
} gvec_code;

/* A loaded NVRTC, which is never unloaded. Each function returns 0 for success. */
typedef struct gvec_nvrtc {
    int (*get_version)(int *major, int *minor);
    int (*create)(void **program, const char *source, const char *name, int header_count,
                  const char *const *headers, const char *const *header_names);
    int (*compile)(void *program, int option_count, const char *const *options);
    int (*log_size)(void *program, size_t *bytes);
    int (*log)(void *program, char *text);
    int (*cubin_size)(void *program, size_t *bytes);
    int (*cubin)(void *program, char *code);
    int (*destroy)(void **program);
    const char *(*error_text)(int result);
    int32_t version;    /* in CUDART_VERSION's form */
    int64_t file_bytes; /* tells apart the patch releases of one version */
} gvec_nvrtc;

/* Tries path alone if it is not NULL, else the usual places. A toolkit of 0 takes any version. */
bool gvec_nvrtc_load(gvec_nvrtc *nvrtc, const char *path, int32_t toolkit,
                     char cause[GVEC_CAUSE_BYTES]);
/* A text, from malloc, that holds all that the code depends on. NULL if there is no memory. */
char *gvec_nvrtc_key(const gvec_nvrtc *nvrtc, const char *source, int32_t architecture);
bool gvec_nvrtc_compile(const gvec_nvrtc *nvrtc, const char *source, int32_t architecture,
                        gvec_code *code, char cause[GVEC_CAUSE_BYTES]);

#endif
