/* SPDX-License-Identifier: MIT */
/* Makes an argument for each input, and for each other name that the formula assigns. */
#include "variables.h"

#include <gpuvec-exchange.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "gpuvec/api/outputs.h"
#include "numbers.h"

/* It starts as a number, which owns nothing. NULL if memory runs out. */
static gpuvec_arg *add_variable(variables *all, const char *name, size_t name_length)
{
    gpuvec_arg *args = reallocarray(all->args, all->count + 1, sizeof *args);

    if (!args)
        return NULL;
    all->args = args;
    args[all->count] = (gpuvec_arg){.name = strndup(name, name_length), .kind = GPUVEC_ARG_NUMBER};
    return args[all->count].name ? &args[all->count++] : NULL;
}

/* What may have been meant by a file that does not exist. */
static const char *advise(const char *path)
{
    if (access(path, F_OK) == 0)
        return "";
    if (strchr("+-.,0123456789", path[0]) && !strchr(path, '/') && !strstr(path, ".npy"))
        return "; a number is written as 1000, -0.5 or 1e-3";
    return "; a file to be written needs -o before it";
}

static outcome load_file(gpuvec_context *ctx, const setting *input, gpuvec_arg *arg)
{
    const bool piped = strcmp(input->value, "-") == 0;
    const char *path = piped ? "/dev/stdin" : input->value;
    gpuvec_vector *vector;

    if (piped && isatty(STDIN_FILENO))
        return report_failure("%s: standard input is a terminal, and not a .npy file", input->name);
    if (gpuvec_vector_load_npy(ctx, path, &vector))
        return report_failure("%s: %s%s", input->name, gpuvec_context_error(ctx), advise(path));
    arg->kind = GPUVEC_ARG_VECTOR;
    arg->value.vector = vector;
    return OUTCOME_DONE;
}

static outcome keep_complex(gpuvec_arg *arg, const host_number *parts)
{
    host_number *kept = malloc(sizeof *kept);

    if (!kept)
        return report_failure("out of memory");
    *kept = *parts;
    arg->type = GPUVEC_C128;
    arg->value.parts = kept;
    return OUTCOME_DONE;
}

static outcome bind_input(variables *all, const setting *input)
{
    gpuvec_arg *arg = add_variable(all, input->name, strlen(input->name));

    if (!arg)
        return report_failure("out of memory");

    host_number parts;
    const number_reading as_complex = number_parse_complex(input->value, &parts);

    if (as_complex == NUMBER_READ)
        return keep_complex(arg, &parts);
    arg->type = GPUVEC_F64;

    const number_reading reading =
        as_complex == NUMBER_ABSENT ? number_parse(input->value, arg) : as_complex;

    if (reading == NUMBER_TOO_LARGE)
        return report_misuse("%s: %s does not fit in a 64-bit %s", input->name, input->value,
                             arg->type == GPUVEC_F64 ? "float" : "integer");
    return reading == NUMBER_READ ? OUTCOME_DONE : load_file(all->ctx, input, arg);
}

static outcome bind_output(variables *all, const gpuvec_output *output)
{
    gpuvec_arg *arg = add_variable(all, output->name, output->name_length);
    gpuvec_vector *vector;

    if (!arg)
        return report_failure("out of memory");
    arg->type = output->type;
    if (output->scalar) {
        arg->kind = GPUVEC_ARG_RESULT;
        arg->value.result = calloc(1, sizeof(host_number));
        return arg->value.result ? OUTCOME_DONE : report_failure("out of memory");
    }
    if (gpuvec_vector_new(all->ctx, output->type, output->length, &vector))
        return report_failure("%s: %s", arg->name, gpuvec_context_error(all->ctx));
    arg->kind = GPUVEC_ARG_VECTOR;
    arg->value.vector = vector;
    return OUTCOME_DONE;
}

outcome variables_bind(gpuvec_context *ctx, const request *wanted, variables *all)
{
    outcome result = OUTCOME_DONE;

    *all = (variables){.ctx = ctx, .input_count = wanted->input_count};
    for (size_t i = 0; !result && i < wanted->input_count; i++)
        result = bind_input(all, &wanted->inputs[i]);
    while (!result) {
        gpuvec_output output;

        result = report_status(
            ctx, gpuvec_private_next_output(ctx, wanted->formula, all->args, all->count, &output));
        if (result || !output.name)
            break;
        result = bind_output(all, &output);
    }
    return result;
}

void variables_free(variables *all)
{
    for (size_t i = 0; i < all->count; i++) {
        const gpuvec_arg *arg = &all->args[i];

        if (arg->kind == GPUVEC_ARG_VECTOR)
            gpuvec_vector_free((gpuvec_vector *)arg->value.vector);
        else if (arg->kind == GPUVEC_ARG_RESULT || arg->type == GPUVEC_C128)
            free(arg->value.result);
        free((char *)arg->name);
    }
    free(all->args);
}

const gpuvec_arg *variables_find(const variables *all, const char *name)
{
    for (size_t i = 0; i < all->count; i++)
        if (strcmp(all->args[i].name, name) == 0)
            return &all->args[i];
    return NULL;
}

/* Without it, the formula would bring it into being. */
bool variables_overwrites(const variables *all, const char *formula, size_t input)
{
    gpuvec_arg *others = calloc(all->count, sizeof *others);
    gpuvec_output output;

    if (!others)
        return false;
    memcpy(others, all->args, all->count * sizeof *others);
    others[input] = others[all->count - 1];

    const gpuvec_status status =
        gpuvec_private_next_output(all->ctx, formula, others, all->count - 1, &output);

    free(others);
    return !status && output.name;
}
