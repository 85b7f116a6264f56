/* SPDX-License-Identifier: MIT */
/* Finds NVRTC at run time, and compiles one source with it. */
#include "config.h"

#include "gpuvec/jit/helper/nvrtc.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    NEWEST_MAJOR = 13,
    OLDEST_MAJOR = 12
};

/* Returns the name of a function that the library lacks, or NULL. */
static const char *bind_functions(gvec_nvrtc *nvrtc, void *library)
{
    const struct {
        const char *name;
        void *slot;
    } functions[] = {
        {"nvrtcVersion", &nvrtc->get_version},
        {"nvrtcGetNumSupportedArchs", &nvrtc->count_architectures},
        {"nvrtcGetSupportedArchs", &nvrtc->list_architectures},
        {"nvrtcCreateProgram", &nvrtc->create},
        {"nvrtcCompileProgram", &nvrtc->compile},
        {"nvrtcGetProgramLogSize", &nvrtc->log_size},
        {"nvrtcGetProgramLog", &nvrtc->log},
        {"nvrtcGetCUBINSize", &nvrtc->cubin_size},
        {"nvrtcGetCUBIN", &nvrtc->cubin},
        {"nvrtcDestroyProgram", &nvrtc->destroy},
        {"nvrtcGetErrorString", &nvrtc->error_text},
    };

    for (size_t i = 0; i < sizeof functions / sizeof functions[0]; i++) {
        void *address = dlsym(library, functions[i].name);

        if (!address)
            return functions[i].name;
        memcpy(functions[i].slot, &address, sizeof address);
    }
    return NULL;
}

/*
 * NVRTC opens its builtins by soname, which fails outside the linker's path unless they are already
 * loaded. Should they be missing here, NVRTC's own search may still find them, or it says so.
 */
static void load_builtins_beside(const char *nvrtc_file, int major, int minor)
{
    const char *slash = strrchr(nvrtc_file, '/');
    char path[PATH_MAX];

    snprintf(path, sizeof path, "%.*slibnvrtc-builtins.so.%d.%d",
             slash ? (int)(slash + 1 - nvrtc_file) : 0, nvrtc_file, major, minor);
    dlopen(path, RTLD_NOW | RTLD_LOCAL);
}

static bool knows(const gvec_nvrtc *nvrtc, int32_t architecture)
{
    int count = 0;
    int *known =
        nvrtc->count_architectures(&count) == 0 ? calloc((size_t)count, sizeof *known) : NULL;
    bool found = false;

    if (known && nvrtc->list_architectures(known) == 0)
        for (int i = 0; i < count; i++)
            found |= known[i] == architecture;
    free(known);
    return found;
}

static bool adopt(gvec_nvrtc *nvrtc, void *library, int32_t architecture,
                  char cause[GVEC_CAUSE_BYTES])
{
    const char *missing = bind_functions(nvrtc, library);
    struct link_map *map;
    struct stat file;
    int major;
    int minor;

    if (dlinfo(library, RTLD_DI_LINKMAP, &map) != 0) {
        snprintf(cause, GVEC_CAUSE_BYTES, "NVRTC cannot be located: %s", dlerror());
        return false;
    }
    if (missing || nvrtc->get_version(&major, &minor) != 0) {
        snprintf(cause, GVEC_CAUSE_BYTES, "%s is no usable NVRTC: it lacks %s", map->l_name,
                 missing ? missing : "a version");
        return false;
    }
    if (architecture && !knows(nvrtc, architecture)) {
        snprintf(cause, GVEC_CAUSE_BYTES, "%s is NVRTC %d.%d, which cannot compile for sm_%" PRId32,
                 map->l_name, major, minor, architecture);
        return false;
    }
    nvrtc->identity =
        (gvec_nvrtc_identity){.version = major * 1000 + minor * 10,
                              .file_bytes = stat(map->l_name, &file) == 0 ? file.st_size : 0};
    snprintf(nvrtc->identity.path, sizeof nvrtc->identity.path, "%s", map->l_name);
    load_builtins_beside(map->l_name, major, minor);
    return true;
}

/* Leaves cause alone if no file loads. A major version of 0 stands for the name without one. */
static bool search(gvec_nvrtc *nvrtc, int32_t major, int32_t architecture,
                   char cause[GVEC_CAUSE_BYTES])
{
    const char *const folders[] = {
        getenv("GPUVEC_CALLERS_NVRTC"), "", /* the dynamic linker's own search */
        GPUVEC_CUDA_LIBDIR[0] ? GPUVEC_CUDA_LIBDIR "/" : NULL, "/usr/local/cuda/lib64/"};
    char suffix[16] = "";
    char path[PATH_MAX];

    if (major)
        snprintf(suffix, sizeof suffix, ".%" PRId32, major);
    for (size_t i = 0; i < sizeof folders / sizeof folders[0]; i++) {
        if (!folders[i])
            continue;
        snprintf(path, sizeof path, "%slibnvrtc.so%s", folders[i], suffix);

        void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);

        if (library && adopt(nvrtc, library, architecture, cause))
            return true;
    }
    return false;
}

bool gvec_nvrtc_load(gvec_nvrtc *nvrtc, int32_t architecture, int32_t toolkit,
                     char cause[GVEC_CAUSE_BYTES])
{
    const char *chosen = getenv("GPUVEC_NVRTC");
    const int32_t own = toolkit ? toolkit / 1000 : NEWEST_MAJOR;

    if (chosen) {
        void *library = dlopen(chosen, RTLD_NOW | RTLD_LOCAL);

        if (!library)
            snprintf(cause, GVEC_CAUSE_BYTES, "GPUVEC_NVRTC does not load: %s", dlerror());
        return library && adopt(nvrtc, library, architecture, cause);
    }
    snprintf(cause, GVEC_CAUSE_BYTES,
             "NVRTC was not found: install libnvrtc.so.%" PRId32 ", or name it in GPUVEC_NVRTC",
             own);
    /* A driver that runs the library loads code of that major version and of older ones. */
    for (int32_t major = own; major >= OLDEST_MAJOR; major--)
        if (search(nvrtc, major, architecture, cause))
            return true;
    for (int32_t major = own + 1; major <= NEWEST_MAJOR; major++)
        if (search(nvrtc, major, architecture, cause))
            return true;
    return search(nvrtc, 0, architecture, cause);
}

static void describe_failure(const gvec_nvrtc *nvrtc, void *program, int result,
                             char cause[GVEC_CAUSE_BYTES])
{
    size_t bytes = 0;
    char *log = program && nvrtc->log_size(program, &bytes) == 0 ? calloc(bytes + 1, 1) : NULL;
    const bool logged = log && nvrtc->log(program, log) == 0 && log[0];

    snprintf(cause, GVEC_CAUSE_BYTES, "%s%s%s", nvrtc->error_text(result), logged ? ": " : "",
             logged ? log : "");
    free(log);
}

static bool take_cubin(const gvec_nvrtc *nvrtc, void *program, gvec_blob *code)
{
    size_t bytes = 0;
    char *cubin = nvrtc->cubin_size(program, &bytes) == 0 && bytes ? malloc(bytes) : NULL;

    if (!cubin || nvrtc->cubin(program, cubin) != 0) {
        free(cubin);
        return false;
    }
    *code = (gvec_blob){cubin, bytes};
    return true;
}

static bool compile_with(const gvec_nvrtc *nvrtc, const char *source, const char *const *options,
                         int option_count, gvec_blob *cubin, char cause[GVEC_CAUSE_BYTES])
{
    void *program = NULL;
    int result = nvrtc->create(&program, source, "gpuvec.cu", 0, NULL, NULL);

    if (result == 0)
        result = nvrtc->compile(program, option_count, options);

    const bool compiled = result == 0 && take_cubin(nvrtc, program, cubin);

    if (result != 0)
        describe_failure(nvrtc, program, result, cause);
    else if (!compiled)
        snprintf(cause, GVEC_CAUSE_BYTES, "NVRTC gave no code, or there is no memory for it");
    if (program)
        nvrtc->destroy(&program);
    return compiled;
}

/* Now and then ptxas runs out of predicate registers, in code that is unrolled around branches. */
bool gvec_nvrtc_compile(const gvec_nvrtc *nvrtc, char *request, gvec_blob *cubin,
                        char cause[GVEC_CAUSE_BYTES])
{
    static const char *const retreats[] = {"-DGVEC_MOST_UNROLLING=whole_tiles",
                                           "-DGVEC_MOST_UNROLLING=none"};
    char *line = strsep(&request, "\n");
    const char *options[GVEC_MOST_OPTIONS + 1];
    int count = 0;

    while (line && count < GVEC_MOST_OPTIONS)
        options[count++] = strsep(&line, " ");

    bool compiled = compile_with(nvrtc, request, options, count, cubin, cause);

    for (size_t i = 0; i < sizeof retreats / sizeof retreats[0] && !compiled &&
                       strstr(cause, "Register allocation failed");
         i++) {
        options[count] = retreats[i];
        compiled = compile_with(nvrtc, request, options, count + 1, cubin, cause);
    }
    return compiled;
}
