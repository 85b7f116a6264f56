/* SPDX-License-Identifier: MIT */
/* What every example needs: a context, vectors from host arrays, a clock, and a way to give up. */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include "readers/text.h"

#include <gpuvec.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The libraries leave it to the caller what a failure means. These programs print it and exit. */
void die(const char *format, ...) __attribute__((noreturn, format(printf, 1, 2)));
void check(const gpuvec_context *ctx, gpuvec_status status);
#define EVAL(ctx, ...) check(ctx, GPUVEC_EVAL(ctx, __VA_ARGS__))

/* In strict mode, on a GPU if there is one, else on the CPU. It says which, and why, on stderr. */
gpuvec_context *open_context(void);
/* The same, with more options, which it frees. */
gpuvec_context *open_context_with(gpuvec_options *options);
/* Gives up if work that nothing has waited for has failed. */
void close_context(gpuvec_context *ctx);
/* host may be NULL, for zeros. */
gpuvec_vector *new_vector(gpuvec_context *ctx, gpuvec_type type, size_t length, const void *host);
/* The caller frees these. A new array is zero-filled. */
void *new_array(size_t count, size_t size);
void *read_vector(const gpuvec_vector *vector);
/* Prints each element of an f64 vector, with its number from 1 and all its digits. */
void print_elements(const gpuvec_vector *vector);

/* Prints a reader's notes, and gives up if it failed. */
void finish_reading(text_file *text);
/* Takes the option out of the arguments, wherever it is. */
bool take_option(int *argc, char **argv, const char *option);
/* Prints the usage and exits on --help, an unknown option, or too few or too many operands. */
void check_usage(int argc, char **argv, int least, int most, const char *usage);
/* Gives up unless word is a whole number from least to most. */
size_t parse_count(const char *name, const char *word, int least, int most);
double seconds(void);
/* main's exit status, which tells whether the output was written. */
int finish_output(void);

#ifdef __cplusplus
}
#endif

#endif
