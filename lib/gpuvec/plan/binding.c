/* SPDX-License-Identifier: MIT */
/* Checks a call's arguments, and sums up all that a plan can depend on. This runs on every call. */
#include "binding.h"

#include <stdlib.h>

#include "cache.h"
#include "gpuvec/program/element.h"
#include "gpuvec/runtime/types.h"
#include "gpuvec/syntax/stack.h"

enum {
    FEW_STARTS = 32,
    WORDS_PER_INPUT = 4
};

static void set_number(gvec_input *input, gvec_word bits)
{
    input->number[0] = bits;
    if (gvec_type_is_float(input->type)) {
        input->number_type = GPUVEC_F64;
    } else if (input->type == GPUVEC_BOOL) {
        input->number_type = GPUVEC_BOOL;
        input->number[0] = bits != 0;
    } else {
        input->number_type =
            gvec_type_is_signed(input->type) || bits <= INT64_MAX ? GPUVEC_I64 : GPUVEC_U64;
    }
}

static gvec_word read_result(const gvec_input *input)
{
    return gvec_any_to_accumulator(
        input->type, gvec_read_bits((uintptr_t)input->result, gvec_storage_size(input->type)));
}

/* It goes by address either way. A result that is assigned first may hold anything. */
static gpuvec_status bind_complex(gpuvec_context *ctx, gvec_input *input, const gpuvec_arg *arg,
                                  const gvec_name *name)
{
    const bool is_number = arg->kind == GPUVEC_ARG_NUMBER;
    const gpuvec_type part = gvec_part_type(arg->type);
    const uint32_t size = gvec_storage_size(part);
    const uintptr_t parts = (uintptr_t)arg->value.parts;

    if (!parts)
        return gvec_fail_null(ctx, name->text);
    input->form = is_number ? GVEC_INPUT_NUMBER : GVEC_INPUT_RESULT;
    input->result = is_number ? NULL : arg->value.result;
    input->number_type = GPUVEC_C128;
    for (size_t i = 0; i < 2 && (is_number || name->read_first || !name->assigned); i++)
        input->number[i] = gvec_to_accumulator(part, gvec_read_bits(parts + i * size, size));
    return GPUVEC_OK;
}

static gpuvec_status bind_number(gpuvec_context *ctx, gvec_input *input, const gpuvec_arg *arg,
                                 const gvec_name *name)
{
    if (gpuvec_type_size(arg->type) == 0)
        return gpuvec_private_fail(ctx, GPUVEC_ERROR_ARGUMENT,
                                   "the type of %s is %d, which is not a gpuvec_type", name->text,
                                   (int)arg->type);
    input->type = arg->type;
    if (gvec_type_is_complex(arg->type) &&
        (arg->kind == GPUVEC_ARG_NUMBER || arg->kind == GPUVEC_ARG_RESULT))
        return bind_complex(ctx, input, arg, name);
    if (arg->kind == GPUVEC_ARG_NUMBER) {
        input->form = GVEC_INPUT_NUMBER;
        set_number(input, arg->value.u64);
        return GPUVEC_OK;
    }
    if (arg->kind != GPUVEC_ARG_RESULT)
        return gpuvec_private_fail(ctx, GPUVEC_ERROR_ARGUMENT,
                                   "the kind of %s is %d, which is not a gpuvec_arg_kind",
                                   name->text, (int)arg->kind);
    if (!arg->value.result)
        return gvec_fail_null(ctx, name->text);
    input->form = GVEC_INPUT_RESULT;
    input->result = arg->value.result;
    set_number(input, name->read_first ? read_result(input) : 0);
    return GPUVEC_OK;
}

static gpuvec_status add_links(gpuvec_context *ctx, gvec_binding *binding, size_t count)
{
    binding->inputs.link_count += count;
    if (binding->inputs.link_count > GVEC_MOST_TERMS)
        return gpuvec_private_fail(ctx, GPUVEC_ERROR_LIMIT,
                                   "the lazy vectors have more than %d arguments in all",
                                   GVEC_MOST_TERMS);
    return gvec_host_reserve(ctx, &binding->inputs.links, &binding->link_capacity,
                             binding->inputs.link_count, sizeof(uint32_t));
}

static gpuvec_status bind_argument(gpuvec_context *ctx, gvec_binding *binding, size_t link,
                                   const gpuvec_arg *arg, const gvec_name *name, uint32_t depth);

static gpuvec_status bind_captured(gpuvec_context *ctx, gvec_binding *binding,
                                   const gvec_lazy *lazy, const char *name, uint32_t depth)
{
    if (gvec_stack_is_spent(depth))
        return gpuvec_private_fail(
            ctx, GPUVEC_ERROR_LIMIT,
            "lazy vectors are nested too deeply for the calling thread's stack");

    const gvec_formula *formula = lazy->formula;
    const size_t first = binding->inputs.link_count;
    gpuvec_status status = add_links(ctx, binding, formula->argument_count);

    for (uint32_t i = 0; status == GPUVEC_OK && i < formula->argument_count; i++) {
        const gpuvec_arg *arg = &lazy->captured[i].arg;
        const gpuvec_vector *vector = arg->kind == GPUVEC_ARG_VECTOR ? arg->value.vector : NULL;

        if (vector && vector->length != lazy->captured[i].length)
            status = GPUVEC_ERROR_OUTDATED;
        else
            status = bind_argument(ctx, binding, first + i, arg, &formula->arguments[i], depth + 1);
        if (status == GPUVEC_ERROR_OUTDATED)
            gpuvec_private_fail(ctx, status,
                                "%s is an outdated lazy vector: its argument %s was resized, or "
                                "looks at something that was resized or flushed",
                                name, formula->arguments[i].text);
    }
    return status;
}

/* Makes the link lead to a new input. */
static gpuvec_status add_input(gpuvec_context *ctx, gvec_binding *binding, size_t link,
                               gvec_input input)
{
    const gpuvec_status status =
        gvec_host_reserve(ctx, &binding->inputs.items, &binding->input_capacity,
                          binding->inputs.count + 1, sizeof input);

    if (status != GPUVEC_OK)
        return status;
    input.lowest = binding->inputs.links[link] = (uint32_t)binding->inputs.count;
    binding->inputs.items[binding->inputs.count++] = input;
    return GPUVEC_OK;
}

static gvec_input word_input(gvec_word word)
{
    return (gvec_input){.form = GVEC_INPUT_NUMBER, .number_type = GPUVEC_U64, .number = {word}};
}

static gvec_input array_input(const gvec_input *keyed, gpuvec_vector *array, gpuvec_type type,
                              const void *data, size_t rows)
{
    *array = gvec_vector_on(keyed->vector->ctx, type, (void *)data,
                            rows * keyed->vector->keyed->source.width);
    return (gvec_input){.type = type, .name = keyed->name, .vector = array};
}

/* Columns of one map link to the same numbers, and so share their searches. */
static gpuvec_status bind_map_keys(gpuvec_context *ctx, gvec_binding *binding,
                                   const gvec_input *keyed)
{
    const gpuvec_keyed_column *column = &keyed->vector->keyed->column;
    const gvec_word words[GVEC_MAP_KEY_WORDS] = {
        [GVEC_AT_MAP_KEYS] = (uintptr_t)column->keys.keys,
        [GVEC_AT_MAP_REMOVED] = (uintptr_t)column->keys.removed,
        [GVEC_AT_MAP_INDEX] = (uintptr_t)column->keys.index,
        [GVEC_AT_MAP_HEAD] = column->keys.head,
        [GVEC_AT_MAP_TAIL] = column->keys.tail};
    gpuvec_status status = GPUVEC_OK;

    for (size_t i = 0; i < keyed->lowest; i++) {
        const gvec_input *earlier = &binding->inputs.items[i];

        if (earlier->form == GVEC_INPUT_KEYED &&
            earlier->vector->keyed->column.map == column->map) {
            memcpy(binding->inputs.links + keyed->first_link,
                   binding->inputs.links + earlier->first_link,
                   GVEC_MAP_KEY_WORDS * sizeof *binding->inputs.links);
            return GPUVEC_OK;
        }
    }
    for (size_t i = 0; status == GPUVEC_OK && i < GVEC_MAP_KEY_WORDS; i++)
        status = add_input(ctx, binding, keyed->first_link + i, word_input(words[i]));
    return status;
}

/* The input is a copy, since adding others moves them all. */
static __attribute__((noinline)) gpuvec_status bind_keyed(gpuvec_context *ctx,
                                                          gvec_binding *binding, uint32_t number)
{
    const gvec_input input = binding->inputs.items[number];
    gvec_keyed *keyed = input.vector->keyed;
    const gpuvec_keyed_column *column = &keyed->column;
    gpuvec_status status = keyed->source.describe(keyed->source.user, input.name, &keyed->column);

    if (status == GPUVEC_OK)
        status = add_links(ctx, binding, GVEC_KEYED_LINKS);
    for (size_t i = 0; status == GPUVEC_OK && i < GVEC_KEYED_LINKS; i++)
        binding->inputs.links[input.first_link + i] = number;
    if (status == GPUVEC_OK)
        status = bind_map_keys(ctx, binding, &input);
    if (status != GPUVEC_OK || !keyed->source.width)
        return status;
    status =
        add_input(ctx, binding, input.first_link + GVEC_KEYED_VALUES,
                  array_input(&input, &keyed->values, input.type, column->values, column->slots));
    if (status == GPUVEC_OK && column->mask)
        status =
            add_input(ctx, binding, input.first_link + GVEC_KEYED_MASK,
                      array_input(&input, &keyed->mask, GPUVEC_BOOL, column->mask, column->slots));
    if (status != GPUVEC_OK)
        return status;
    return add_input(
        ctx, binding, input.first_link + GVEC_KEYED_BACKGROUND,
        column->background_row
            ? array_input(&input, &keyed->background_row, input.type, column->background_row, 1)
            : word_input(gvec_widen(gvec_part_type(input.type), column->background)));
}

static gpuvec_status bind_argument(gpuvec_context *ctx, gvec_binding *binding, size_t link,
                                   const gpuvec_arg *arg, const gvec_name *name, uint32_t depth)
{
    /* A formula may store to any vector; the argument is const only so that inputs can be. */
    gpuvec_vector *vector =
        arg->kind == GPUVEC_ARG_VECTOR ? (gpuvec_vector *)arg->value.vector : NULL;
    gpuvec_status status = GPUVEC_OK;

    if (arg->kind == GPUVEC_ARG_VECTOR &&
        !(vector && (vector->lazy || vector->keyed) && vector->ctx == ctx))
        status = gpuvec_private_check(ctx, vector, name->text, GPUVEC_ACCESS_READ);
    if (status != GPUVEC_OK)
        return status;
    if (vector && vector->binding == binding->serial) {
        binding->inputs.links[link] = vector->input;
        return GPUVEC_OK;
    }
    status = add_input(ctx, binding, link, (gvec_input){.name = name->text, .vector = vector});
    if (status != GPUVEC_OK)
        return status;

    const uint32_t number = binding->inputs.links[link];
    gvec_input *input = &binding->inputs.items[number];

    if (!vector)
        return bind_number(ctx, input, arg, name);
    vector->binding = binding->serial;
    vector->input = number;
    input->type = vector->type;
    if (!vector->lazy && !vector->keyed)
        return GPUVEC_OK;
    input->form = vector->lazy ? GVEC_INPUT_LAZY : GVEC_INPUT_KEYED;
    input->first_link = (uint32_t)binding->inputs.link_count;
    return vector->lazy ? bind_captured(ctx, binding, vector->lazy, name->text, depth)
                        : bind_keyed(ctx, binding, number);
}

static int compare_starts(const void *left, const void *right)
{
    const gvec_start *a = left;
    const gvec_start *b = right;

    return a->begin != b->begin ? (a->begin < b->begin ? -1 : 1) : (int)a->input - (int)b->input;
}

static void sort_starts(gvec_start *starts, size_t count)
{
    if (count > FEW_STARTS) {
        qsort(starts, count, sizeof *starts, compare_starts);
        return;
    }
    for (size_t i = 1; i < count; i++) {
        const gvec_start start = starts[i];
        size_t at = i;

        for (; at && starts[at - 1].begin > start.begin; at--)
            starts[at] = starts[at - 1];
        starts[at] = start;
    }
}

static void find_overlaps(gvec_binding *binding)
{
    size_t count = 0;
    gvec_start lowest = {0, 0};
    uintptr_t end = 0;

    for (uint32_t i = 0; i < binding->inputs.count; i++)
        if (binding->inputs.items[i].form == GVEC_INPUT_VECTOR &&
            binding->inputs.items[i].vector->length)
            binding->starts[count++] =
                (gvec_start){(uintptr_t)binding->inputs.items[i].vector->data, i};
    sort_starts(binding->starts, count);
    for (size_t i = 0; i < count; i++) {
        const gvec_start start = binding->starts[i];
        gvec_input *input = &binding->inputs.items[start.input];

        if (start.begin >= end)
            lowest = start;
        input->lowest = lowest.input;
        input->offset = start.begin - lowest.begin;
        end = gvec_max_u64(end, start.begin + gvec_reach(input->vector));
    }
}

static void sign(gvec_binding *binding, uint64_t variant)
{
    uint64_t *word = binding->signature;

    *word++ = variant;
    for (size_t i = 0; i < binding->inputs.link_count; i++)
        *word++ = binding->inputs.links[i];
    for (size_t i = 0; i < binding->inputs.count; i++) {
        const gvec_input *input = &binding->inputs.items[i];
        const gpuvec_vector *vector = input->vector;
        const uint64_t type = input->form == GVEC_INPUT_NUMBER ? 0 : input->type;

        *word++ = input->form | type << 4 | (uint64_t)input->number_type << 8 |
                  (uint64_t)input->lowest << 32;
        if (input->form == GVEC_INPUT_LAZY)
            *word++ = vector->lazy->formula->serial;
        if (input->form == GVEC_INPUT_KEYED) {
            *word++ = vector->keyed->source.width;
            *word++ = vector->keyed->column.keys.key_type;
            *word++ = gvec_has_long_slots(vector->keyed);
        }
        if (input->form != GVEC_INPUT_VECTOR)
            continue;
        word[-1] |= (uintptr_t)vector->data % 16 << 12 | (uint64_t)vector->read_only << 16 |
                    (uint64_t)gvec_vector_can_grow(vector) << 17;
        *word++ = vector->length;
        *word++ = vector->stride;
        *word++ = input->offset;
    }
    binding->signature_count = (size_t)(word - binding->signature);
}

gpuvec_status gvec_bind(gpuvec_context *ctx, gvec_binding *binding, const gvec_name *names,
                        const gpuvec_arg *args, uint32_t count, uint64_t variant)
{
    binding->serial++;
    binding->inputs.count = 0;
    binding->inputs.link_count = 0;

    gpuvec_status status = add_links(ctx, binding, count);

    for (uint32_t i = 0; status == GPUVEC_OK && i < count; i++)
        status = bind_argument(ctx, binding, i, &args[i], &names[i], 0);
    if (status == GPUVEC_OK)
        status = gvec_host_reserve(ctx, &binding->starts, &binding->start_capacity,
                                   binding->inputs.count, sizeof(gvec_start));
    if (status == GPUVEC_OK)
        status = gvec_host_reserve(ctx, &binding->signature, &binding->signature_capacity,
                                   1 + binding->inputs.link_count +
                                       WORDS_PER_INPUT * binding->inputs.count,
                                   sizeof(uint64_t));
    if (status != GPUVEC_OK)
        return status;
    find_overlaps(binding);
    sign(binding, variant);
    return GPUVEC_OK;
}

gpuvec_status gvec_lazy_check(const gpuvec_vector *vector, const char *name)
{
    const gpuvec_arg arg = GPUVEC_ARG(vector);

    return gvec_bind(vector->ctx, &vector->ctx->cache->binding, &(gvec_name){.text = name}, &arg, 1,
                     0);
}

void gvec_binding_free(gpuvec_context *ctx, gvec_binding *binding)
{
    gvec_host_free(ctx, binding->inputs.items, binding->input_capacity * sizeof(gvec_input));
    gvec_host_free(ctx, binding->inputs.links, binding->link_capacity * sizeof(uint32_t));
    gvec_host_free(ctx, binding->starts, binding->start_capacity * sizeof(gvec_start));
    gvec_host_free(ctx, binding->signature, binding->signature_capacity * sizeof(uint64_t));
}
