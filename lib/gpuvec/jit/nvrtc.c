/* SPDX-License-Identifier: MIT */
/* Finds NVRTC at run time, and compiles one source with it. */
#include "config.h"

#include "gpuvec/jit/nvrtc.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "gpuvec/jit/imports.h"

/* The options that shape the code, and so belong in its key. */
#define NO_CONTRACTION "--fmad=false"
#define DIALECT "-std=c++17"

enum {
    FIRST_VERSION_WITH_CACHE = 12090
};

static const char *const folders[] = {
    "", /* the dynamic linker's own search */
#ifdef GPUVEC_CUDA_LIBDIR
    GPUVEC_CUDA_LIBDIR "/",
#endif
    "/usr/local/cuda/lib64/",
};

static const char *const sonames[] = {"libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2",
                                      "libnvrtc.so"};

static int major_of(int32_t version)
{
    return version / 1000;
}

static int minor_of(int32_t version)
{
    return version % 1000 / 10;
}

/* Returns the name of a function that the library lacks, or NULL. */
static const char *bind_functions(gvec_nvrtc *nvrtc, void *library)
{
    const struct {
        const char *name;
        void *slot;
    } functions[] = {
        {"nvrtcVersion", &nvrtc->get_version},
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
static void load_builtins_beside(const char *nvrtc_file, int32_t version)
{
    const char *slash = strrchr(nvrtc_file, '/');
    char path[PATH_MAX];

    snprintf(path, sizeof path, "%.*slibnvrtc-builtins.so.%d.%d",
             slash ? (int)(slash + 1 - nvrtc_file) : 0, nvrtc_file, major_of(version),
             minor_of(version));
    dlopen(path, RTLD_NOW | RTLD_LOCAL);
}

static bool adopt(gvec_nvrtc *nvrtc, void *library, int32_t toolkit, char cause[GVEC_CAUSE_BYTES])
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
    if (toolkit && (major != major_of(toolkit) || minor != minor_of(toolkit))) {
        snprintf(cause, GVEC_CAUSE_BYTES, "%s is NVRTC %d.%d, but %d.%d is needed", map->l_name,
                 major, minor, major_of(toolkit), minor_of(toolkit));
        return false;
    }
    nvrtc->version = major * 1000 + minor * 10;
    nvrtc->file_bytes = stat(map->l_name, &file) == 0 ? file.st_size : 0;
    gvec_imports_confine(map);
    load_builtins_beside(map->l_name, nvrtc->version);
    return true;
}

/* Leaves cause alone if the file does not load. */
static bool try_file(gvec_nvrtc *nvrtc, const char *folder, const char *name, int32_t toolkit,
                     char cause[GVEC_CAUSE_BYTES])
{
    char path[PATH_MAX];

    snprintf(path, sizeof path, "%s%s", folder, name);

    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);

    return library && adopt(nvrtc, library, toolkit, cause);
}

bool gvec_nvrtc_load(gvec_nvrtc *nvrtc, const char *path, int32_t toolkit,
                     char cause[GVEC_CAUSE_BYTES])
{
    char wanted[32];

    if (path) {
        void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);

        if (!library)
            snprintf(cause, GVEC_CAUSE_BYTES, "GPUVEC_NVRTC does not load: %s", dlerror());
        return library && adopt(nvrtc, library, toolkit, cause);
    }

    snprintf(wanted, sizeof wanted, "libnvrtc.so.%d", major_of(toolkit));
    snprintf(cause, GVEC_CAUSE_BYTES, "NVRTC was not found: install %s, or name it in GPUVEC_NVRTC",
             toolkit ? wanted : "libnvrtc");
    /* The toolkit's own soname goes first, so that another version is not loaded in vain. */
    for (size_t f = 0; toolkit && f < sizeof folders / sizeof folders[0]; f++)
        if (try_file(nvrtc, folders[f], wanted, toolkit, cause))
            return true;
    for (size_t f = 0; f < sizeof folders / sizeof folders[0]; f++)
        for (size_t s = 0; s < sizeof sonames / sizeof sonames[0]; s++)
            if (try_file(nvrtc, folders[f], sonames[s], toolkit, cause))
                return true;
    return false;
}

char *gvec_nvrtc_key(const gvec_nvrtc *nvrtc, const char *source, int32_t architecture)
{
    char *key;

    if (asprintf(&key,
                 "nvrtc %" PRId32 " %" PRId64 " sm_%" PRId32 " " NO_CONTRACTION " " DIALECT "\n%s",
                 nvrtc->version, nvrtc->file_bytes, architecture, source) < 0)
        return NULL;
    return key;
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

static bool take_cubin(const gvec_nvrtc *nvrtc, void *program, gvec_code *code)
{
    size_t bytes = 0;
    char *cubin = nvrtc->cubin_size(program, &bytes) == 0 && bytes ? malloc(bytes) : NULL;

    if (!cubin || nvrtc->cubin(program, cubin) != 0) {
        free(cubin);
        return false;
    }
    *code = (gvec_code){cubin, bytes};
    return true;
}

bool gvec_nvrtc_compile(const gvec_nvrtc *nvrtc, const char *source, int32_t architecture,
                        gvec_code *code, char cause[GVEC_CAUSE_BYTES])
{
    char target[32];
    /* Left to itself, NVRTC raises the process's stack limit, and keeps a second disk cache. */
    const char *const options[] = {target, NO_CONTRACTION, DIALECT, "--modify-stack-limit=false",
                                   "--no-cache"};
    const int option_count =
        (int)(sizeof options / sizeof options[0]) - (nvrtc->version < FIRST_VERSION_WITH_CACHE);
    void *program = NULL;
    int result = nvrtc->create(&program, source, "gpuvec.cu", 0, NULL, NULL);

    snprintf(target, sizeof target, "-arch=sm_%" PRId32, architecture);
    if (result == 0)
        result = nvrtc->compile(program, option_count, options);

    const bool compiled = result == 0 && take_cubin(nvrtc, program, code);

    if (result != 0)
        describe_failure(nvrtc, program, result, cause);
    else if (!compiled)
        snprintf(cause, GVEC_CAUSE_BYTES, "NVRTC gave no code, or there is no memory for it");
    if (program)
        nvrtc->destroy(&program);
    return compiled;
}
