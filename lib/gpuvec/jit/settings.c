/* SPDX-License-Identifier: MIT */
/*
 * Reads the settings of a helper. It gets few of the caller's variables, so that the profilers and
 * checkers that are preloaded into the caller stay out of it.
 */
#include "gpuvec/jit/settings.h"

#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gpuvec/jit/hash.h"

enum {
    USUAL_PATIENCE = 120
};

static const char *const passed_on[] = {"GPUVEC_NVRTC", "LD_LIBRARY_PATH", "TMPDIR"};

_Static_assert(sizeof passed_on / sizeof passed_on[0] + 2 == GVEC_HELPER_VARIABLES,
               "the others are GLIBC_TUNABLES and GPUVEC_CALLERS_NVRTC");

static const char *variable(const char *name)
{
    const char *value = secure_getenv(name);

    return value && value[0] ? value : NULL;
}

static int32_t read_patience(void)
{
    const char *text = variable("GPUVEC_JIT_TIMEOUT");
    char *end = NULL;
    const long seconds = text ? strtol(text, &end, 10) : 0;

    return seconds <= 0 || *end  ? USUAL_PATIENCE
           : seconds > INT32_MAX ? INT32_MAX
                                 : (int32_t)seconds;
}

/* A caller such as PyTorch brings an NVRTC of its own, from a folder that no search knows. */
static int note_callers_nvrtc(struct dl_phdr_info *object, size_t size, void *entry)
{
    const char *name = object->dlpi_name ? strstr(object->dlpi_name, "/libnvrtc.so") : NULL;

    (void)size;
    if (name && asprintf(entry, "GPUVEC_CALLERS_NVRTC=%.*s", (int)(name + 1 - object->dlpi_name),
                         object->dlpi_name) < 0)
        *(char **)entry = NULL;
    return name != NULL;
}

bool gvec_helper_settings_read(gvec_helper_settings *settings, int32_t architecture,
                               int32_t toolkit)
{
    const char *program = variable("GPUVEC_JIT_HELPER");
    char **next = settings->environment;

    *settings = (gvec_helper_settings){.program = program ? strdup(program) : NULL,
                                       .architecture = architecture,
                                       .toolkit = toolkit,
                                       .patience = read_patience()};
    /* Huge pages for its heap spare NVRTC thousands of faults. */
    *next = strdup("GLIBC_TUNABLES=glibc.malloc.hugetlb=1");
    if (!*next++)
        return false;
    for (size_t i = 0; i < sizeof passed_on / sizeof passed_on[0]; i++) {
        const char *value = variable(passed_on[i]);
        char *entry;

        if (!value)
            continue;
        if (asprintf(&entry, "%s=%s", passed_on[i], value) < 0)
            return false;
        *next++ = entry;
    }
    dl_iterate_phdr(note_callers_nvrtc, next);
    return settings->program || !program;
}

uint64_t gvec_helper_settings_hash(const gvec_helper_settings *settings)
{
    const char *program = settings->program ? settings->program : "";
    uint64_t hash = GVEC_EMPTY_HASH;

    hash = gvec_hash_more(hash, &settings->architecture, sizeof settings->architecture);
    hash = gvec_hash_more(hash, &settings->toolkit, sizeof settings->toolkit);
    for (char *const *entry = settings->environment; *entry; entry++)
        hash = gvec_hash_more(hash, *entry, strlen(*entry) + 1);
    return gvec_hash_more(hash, program, strlen(program));
}

void gvec_helper_settings_free(gvec_helper_settings *settings)
{
    free(settings->program);
    for (size_t i = 0; i < GVEC_HELPER_VARIABLES; i++)
        free(settings->environment[i]);
}
