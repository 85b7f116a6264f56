/* SPDX-License-Identifier: MIT */
/*
 * Loads libgpuvec, starts work, and leaves with every object alive.
 * On a GPU, a compile is under way by then. It exits with 77 if the back end is absent.
 */
#include <dlfcn.h>
#include <gpuvec.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    ABSENT = 77,
    TERMS = 200
};

/* Global, so that a leak checker finds them reachable. */
gpuvec_context *ctx;
gpuvec_vector *x;

static void *find(void *library, const char *name)
{
    void *symbol = library ? dlsym(library, name) : NULL;

    if (!symbol) {
        fprintf(stderr, "%s\n", dlerror());
        exit(EXIT_FAILURE);
    }
    return symbol;
}

#define CALL(library, function) ((__typeof__(function) *)find(library, #function))

static int start_work(void *library)
{
    char text[32 * TERMS];
    int length = snprintf(text, sizeof text, "x = 1");
    gpuvec_status status = CALL(library, gpuvec_context_new)(NULL, &ctx);

    if (status == GPUVEC_ERROR_NO_DEVICE)
        return ABSENT;
    for (int i = 0; i < TERMS; i++)
        length += snprintf(text + length, sizeof text - (size_t)length, " + x * %d", i);
    if (status == GPUVEC_OK)
        status = CALL(library, gpuvec_vector_new)(ctx, GPUVEC_F32, 1 << 18, &x);

    const gpuvec_arg arg = GPUVEC_ARG(x);

    for (int round = 0; round < 3 && status == GPUVEC_OK; round++)
        status = CALL(library, gpuvec_eval)(ctx, text, &arg, 1);
    if (status != GPUVEC_OK)
        fprintf(stderr, "%s\n", CALL(library, gpuvec_context_error)(ctx));
    return status == GPUVEC_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    if (argc != 5) {
        fprintf(stderr, "usage: unload LIBRARY cpu|cuda exit|dlclose MILLISECONDS\n");
        return EXIT_FAILURE;
    }
    setenv("GPUVEC_BACKEND", argv[2], 1);
    setenv("GPUVEC_JIT", "background", 1);
    setenv("OMP_NUM_THREADS", "4", 1);

    void *library = dlopen(argv[1], RTLD_NOW);
    const int status = start_work(library);

    if (strcmp(argv[3], "dlclose") == 0 && dlclose(library) != 0)
        return EXIT_FAILURE;
    usleep((useconds_t)strtoul(argv[4], NULL, 10) * 1000);
    return status;
}
