/* SPDX-License-Identifier: MIT */
/* The examples' common helpers. */
#include "example.h"

#include "readers/number.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

void die(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    fputs("error: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(EXIT_FAILURE);
}

void check(const gpuvec_context *ctx, gpuvec_status status)
{
    if (status != GPUVEC_OK)
        die("%s", gpuvec_context_error(ctx));
}

gpuvec_context *open_context(void)
{
    gpuvec_options *options;

    check(NULL, gpuvec_options_new(&options));
    return open_context_with(options);
}

gpuvec_context *open_context_with(gpuvec_options *options)
{
    gpuvec_context *ctx;

    check(NULL, gpuvec_options_set_strict(options, true));
    check(NULL, gpuvec_context_new(options, &ctx));
    gpuvec_options_free(options);
    fprintf(stderr, "back end: %s\n", gpuvec_context_description(ctx));
    if (gpuvec_context_fallback_reason(ctx))
        fprintf(stderr, "on the CPU because %s\n", gpuvec_context_fallback_reason(ctx));
    return ctx;
}

void close_context(gpuvec_context *ctx)
{
    check(ctx, gpuvec_context_sync(ctx));
    gpuvec_context_free(ctx);
}

gpuvec_vector *new_vector(gpuvec_context *ctx, gpuvec_type type, size_t length, const void *host)
{
    gpuvec_vector *vector;

    check(ctx, gpuvec_vector_new(ctx, type, length, &vector));
    if (host)
        check(ctx, gpuvec_vector_write(vector, 0, length, host));
    return vector;
}

void *new_array(size_t count, size_t size)
{
    void *array = calloc(count ? count : 1, size);

    if (!array)
        die("out of memory for %zu items of %zu bytes", count, size);
    return array;
}

void *read_vector(const gpuvec_vector *vector)
{
    const size_t length = gpuvec_vector_length(vector);
    void *host = new_array(length, gpuvec_type_size(gpuvec_vector_type(vector)));

    check(gpuvec_vector_context(vector), gpuvec_vector_read(vector, 0, length, host));
    return host;
}

void print_elements(const gpuvec_vector *vector)
{
    double *host = (double *)read_vector(vector);

    for (size_t i = 0; i < gpuvec_vector_length(vector); i++)
        printf("%zu %.17g\n", i + 1, host[i]);
    free(host);
}

void finish_reading(text_file *text)
{
    text_close(text);
    fputs(text->notes, stderr);
    if (text_failed(text))
        die("%s", text->error);
}

bool take_option(int *argc, char **argv, const char *option)
{
    const int before = *argc;

    *argc = 1;
    for (int i = 1; i < before; i++)
        if (strcmp(argv[i], option) != 0)
            argv[(*argc)++] = argv[i];
    return *argc < before;
}

void check_usage(int argc, char **argv, int least, int most, const char *usage)
{
    bool valid = argc - 1 >= least && argc - 1 <= most;

    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0) {
            printf("usage: %s", usage);
            exit(finish_output());
        }
        if (strncmp(argv[i], "--", 2) == 0) {
            fprintf(stderr, "error: unknown option '%s'\n", argv[i]);
            valid = false;
        }
    }
    if (!valid) {
        fprintf(stderr, "usage: %s", usage);
        exit(2);
    }
}

size_t parse_count(const char *name, const char *word, int least, int most)
{
    decimal number;
    int64_t n = 0;

    if (decimal_scan(span_of(word), &number) || number.mark || decimal_to_integer(&number, &n) ||
        n < least || n > most)
        die("%s must be a whole number from %d to %d, not '%s'", name, least, most, word);
    return (size_t)n;
}

double seconds(void)
{
    struct timespec now;

    timespec_get(&now, TIME_UTC);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

int finish_output(void)
{
    if (fflush(stdout) != 0 || ferror(stdout))
        die("cannot write the output: %s", strerror(errno));
    return EXIT_SUCCESS;
}
