/* SPDX-License-Identifier: MIT */
/* Builds, copies and prints scenarios, and makes their objects in a context. */
#include "scenario.h"

#include <stdlib.h>
#include <string.h>

#include "naive/lexer.h"
#include "naive/scalar.h"
#include "tap.h"

enum {
    MOST_PRINTED_ELEMENTS = 12
};

scenario *scenario_new(void)
{
    return tap_allocate(1, sizeof(scenario));
}

static void *duplicate(const void *source, size_t bytes)
{
    return memcpy(tap_allocate(bytes, 1), source, bytes);
}

scenario *scenario_copy(const scenario *source)
{
    scenario *copy = duplicate(source, sizeof *source);

    if (source->text)
        copy->text = duplicate(source->text, strlen(source->text) + 1);
    for (size_t i = 0; i < copy->count; i++) {
        operand *item = &copy->operands[i];

        if (item->data)
            item->data = duplicate(item->data, item->length * scalar_size(item->type));
        if (item->text)
            item->text = duplicate(item->text, strlen(item->text) + 1);
    }
    return copy;
}

void scenario_free(scenario *scene)
{
    if (!scene)
        return;
    for (size_t i = 0; i < scene->count; i++) {
        free(scene->operands[i].data);
        free(scene->operands[i].text);
    }
    free(scene->text);
    free(scene);
}

operand *scenario_add(scenario *scene, const char *name, operand_kind kind, gpuvec_type type,
                      size_t length)
{
    if (scene->count == SCENARIO_MOST_OPERANDS) {
        printf("Bail out! a scenario has too many operands\n");
        exit(EXIT_FAILURE);
    }

    operand *item = &scene->operands[scene->count++];

    *item = (operand){.kind = kind, .type = type, .length = length, .stride = 1};
    snprintf(item->name, sizeof item->name, "%s", name);
    if (kind == OPERAND_OWNER || kind == OPERAND_NUMBER || kind == OPERAND_RESULT)
        item->data = tap_allocate(length, scalar_size(type));
    return item;
}

static void print_operand(const scenario *scene, const operand *item)
{
    static const char *const kinds[] = {"vector", "view", "wrap", "lazy", "number", "result"};

    printf("#   %s: %s ", item->name, kinds[item->kind]);
    if (item->kind == OPERAND_LAZY) {
        printf("%s\n", item->text);
        return;
    }
    printf("%s[%zu]", scalar_type_name(item->type), item->length);
    if (!item->data)
        printf(" of %s from %zu by %zu", scene->operands[item->owner].name, item->first,
               item->stride);
    for (size_t i = 0; item->data && i < item->length && i < MOST_PRINTED_ELEMENTS; i++)
        printf(" %s", scalar_print(scalar_load(item->type, item->data, i), item->type).text);
    printf("\n");
}

static void mark_named(const scenario *scene, const char *text, bool *named)
{
    bool follows_def = false;

    for (token at = token_first(text); at.kind != TOKEN_END && at.kind != TOKEN_BAD;) {
        const token next = token_after(&at);
        const bool is_call = token_is(&next, "(") && !follows_def;

        for (size_t i = 0; at.kind == TOKEN_NAME && !is_call && i < scene->count; i++)
            named[i] |= token_is(&at, scene->operands[i].name);
        follows_def = token_is(&at, "def");
        at = next;
    }
}

void scenario_print(const scenario *scene)
{
    bool needed[SCENARIO_MOST_OPERANDS] = {false};

    mark_named(scene, scene->text, needed);
    for (size_t i = scene->count; i-- > 0;) {
        const operand *item = &scene->operands[i];

        if (needed[i] && item->text)
            mark_named(scene, item->text, needed);
        else if (needed[i] && !item->data)
            needed[item->owner] = true;
    }
    for (size_t i = 0; i < scene->count; i++)
        if (needed[i])
            print_operand(scene, &scene->operands[i]);
    tap_note("%s", scene->text);
}

static gpuvec_arg argument_for(operand *item, const gpuvec_vector *vector)
{
    gpuvec_arg arg = {item->name, GPUVEC_ARG_VECTOR, item->type, {.vector = vector}};

    if (item->kind == OPERAND_NUMBER) {
        arg.kind = GPUVEC_ARG_NUMBER;
        arg.value.u64 = scalar_load(item->type, item->data, 0).u;
    } else if (item->kind == OPERAND_RESULT) {
        arg.kind = GPUVEC_ARG_RESULT;
        arg.value.result = item->data;
    }
    return arg;
}

static void collect_arguments(scenario *scene, const char *text, scenario_binding *binding)
{
    bool named[SCENARIO_MOST_OPERANDS] = {false};

    mark_named(scene, text, named);
    binding->count = 0;
    for (size_t i = 0; i < scene->count; i++)
        if (named[i])
            binding->args[binding->count++] =
                argument_for(&scene->operands[i], binding->vectors[i]);
}

static gpuvec_status make_vector(scenario *scene, size_t index, gpuvec_context *ctx,
                                 scenario_binding *binding)
{
    const operand *item = &scene->operands[index];
    const gpuvec_vector *owner = binding->vectors[item->owner];
    gpuvec_vector **made = &binding->vectors[index];
    gpuvec_status status = GPUVEC_OK;
    void *memory;

    switch (item->kind) {
    case OPERAND_OWNER:
        status = gpuvec_vector_new(ctx, item->type, item->length, made);
        return status ? status : gpuvec_vector_write(*made, 0, item->length, item->data);
    case OPERAND_VIEW:
        return gpuvec_vector_view(owner, item->first, item->length, item->stride, made);
    case OPERAND_WRAP:
        status = gpuvec_vector_data(owner, &memory);
        if (status != GPUVEC_OK)
            return status;
        return gpuvec_vector_wrap(ctx, item->type,
                                  (char *)memory + item->first * scalar_size(item->type),
                                  item->length, made);
    case OPERAND_LAZY:
        collect_arguments(scene, item->text, binding);
        return gpuvec_lazy(ctx, item->text, binding->args, binding->count, made);
    default:
        return status;
    }
}

gpuvec_status scenario_bind(scenario *scene, gpuvec_context *ctx, scenario_binding *binding)
{
    gpuvec_status status = GPUVEC_OK;

    memset(binding, 0, sizeof *binding);
    for (size_t i = 0; status == GPUVEC_OK && i < scene->count; i++)
        status = make_vector(scene, i, ctx, binding);
    collect_arguments(scene, scene->text, binding);
    return status;
}

gpuvec_status scenario_read_back(scenario *scene, const scenario_binding *binding)
{
    gpuvec_status status = GPUVEC_OK;

    for (size_t i = 0; status == GPUVEC_OK && i < scene->count; i++) {
        operand *item = &scene->operands[i];

        if (item->kind != OPERAND_OWNER || !binding->vectors[i])
            continue;
        free(item->data);
        item->length = gpuvec_vector_length(binding->vectors[i]);
        item->data = tap_allocate(item->length, scalar_size(item->type));
        status = gpuvec_vector_read(binding->vectors[i], 0, item->length, item->data);
    }
    return status;
}

void scenario_unbind(scenario_binding *binding)
{
    /* Last first, so that an owner outlives the vectors that wrap its memory. */
    for (size_t i = SCENARIO_MOST_OPERANDS; i-- > 0;) {
        gpuvec_vector_free(binding->vectors[i]);
        binding->vectors[i] = NULL;
    }
}
