/* SPDX-License-Identifier: MIT */
/* A formula with its operands and their contents, as plain host data that belongs to no context. */
#ifndef SCENARIO_H
#define SCENARIO_H

#include <gpuvec.h>

#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum operand_kind {
    OPERAND_OWNER,
    OPERAND_VIEW,
    OPERAND_WRAP, /* a pointer into an owner's memory, with a stride of 1 */
    OPERAND_LAZY,
    OPERAND_NUMBER,
    OPERAND_RESULT
} operand_kind;

typedef struct operand {
    char name[16];
    operand_kind kind;
    gpuvec_type type;
    size_t length;
    size_t owner; /* a view's or a wrap's: the owner's place among the operands, which is earlier */
    size_t first;
    size_t stride;
    unsigned char *data; /* an owner's elements, or a number's or a result's one */
    char *text;          /* a lazy vector's expression, in earlier operands */
} operand;

enum {
    SCENARIO_MOST_OPERANDS = 400
};

/* A text's arguments are the operands that it names. */
typedef struct scenario {
    char *text;
    size_t count;
    operand operands[SCENARIO_MOST_OPERANDS];
} scenario;

scenario *scenario_new(void);
scenario *scenario_copy(const scenario *source);
void scenario_free(scenario *scene);
/* Gives owners, numbers and results zeroed data. */
operand *scenario_add(scenario *scene, const char *name, operand_kind kind, gpuvec_type type,
                      size_t length);
/* Prints the text and the operands that it needs, as TAP diagnostics. */
void scenario_print(const scenario *scene);

/* A scenario's objects in one context. args and count are ready for gpuvec_eval. */
typedef struct scenario_binding {
    gpuvec_vector *vectors[SCENARIO_MOST_OPERANDS];
    gpuvec_arg args[SCENARIO_MOST_OPERANDS];
    size_t count;
} scenario_binding;

/* Results point into scene. Call scenario_unbind even if this fails. */
gpuvec_status scenario_bind(scenario *scene, gpuvec_context *ctx, scenario_binding *binding);
/* Reads the owners' lengths and contents back into scene. */
gpuvec_status scenario_read_back(scenario *scene, const scenario_binding *binding);
void scenario_unbind(scenario_binding *binding);

#ifdef __cplusplus
}
#endif

#endif
