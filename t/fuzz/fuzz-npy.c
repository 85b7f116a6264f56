/* SPDX-License-Identifier: MIT */
/* Fuzzes the .npy reader: an input is refused as malformed, or gives a vector that fits in it. */
#include <gpuvec-exchange.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static gpuvec_context *cpu_context(void)
{
    gpuvec_options *options;
    gpuvec_context *ctx;

    if (gpuvec_options_new(&options) || gpuvec_options_set_backend(options, GPUVEC_BACKEND_CPU) ||
        gpuvec_options_set_threads(options, 1) || gpuvec_context_new(options, &ctx))
        abort();
    gpuvec_options_free(options);
    return ctx;
}

/* Whatever the order of the elements and of their bytes, those bytes lie together in the input. */
static bool is_made_of(const gpuvec_vector *vector, const uint8_t *data, size_t size)
{
    const size_t length = gpuvec_vector_length(vector);
    const size_t bytes = length * gpuvec_type_size(gpuvec_vector_type(vector));
    const size_t start = data[6] == 1 ? 10U + data[8] + (data[9] << 8U)
                                      : 12U + data[8] + (data[9] << 8U) + (data[10] << 16U);
    uint8_t *elements = malloc(bytes + 1);
    long surplus[256] = {0};
    bool same = start + bytes <= size && gpuvec_vector_read(vector, 0, length, elements) == 0;

    for (size_t i = 0; same && i < bytes; i++) {
        const bool truth = gpuvec_vector_type(vector) == GPUVEC_BOOL;

        surplus[truth ? elements[i] != 0 : elements[i]]++;
        surplus[truth ? data[start + i] != 0 : data[start + i]]--;
    }
    for (size_t value = 0; value < 256; value++)
        same &= surplus[value] == 0;
    free(elements);
    return same;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static gpuvec_context *ctx;
    const int file = memfd_create("input", MFD_CLOEXEC);
    gpuvec_vector *vector;
    char path[32];

    if (!ctx)
        ctx = cpu_context();
    if (write(file, data, size) != (ssize_t)size)
        abort();
    snprintf(path, sizeof path, "/dev/fd/%d", file);

    const gpuvec_status status = gpuvec_vector_load_npy(ctx, path, &vector);

    if (status ? status != GPUVEC_ERROR_FORMAT || vector || !strstr(gpuvec_context_error(ctx), path)
               : !is_made_of(vector, data, size))
        abort();
    gpuvec_vector_free(vector);
    close(file);
    return 0;
}
