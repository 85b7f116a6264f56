/* SPDX-License-Identifier: MIT */
/* Reads the tables' notation, and runs their rows. */
#include "answers.h"

#include <stdlib.h>
#include <string.h>

#include "judge.h"
#include "naive/scalar.h"
#include "tap.h"

enum {
    BUDGET = 1 << 20,
    COMPILED_ROW_STEP = 8 /* each compiled row costs a third of a second */
};

static _Noreturn void bad_table(const char *word)
{
    printf("Bail out! a table of formulas has the bad word \"%s\"\n", word);
    exit(EXIT_FAILURE);
}

static const char *next_word(char **rest)
{
    const char *word = strtok_r(NULL, " ", rest);

    return word ? word : "";
}

static gpuvec_type type_named(const char *name)
{
    for (gpuvec_type type = 0; type <= GPUVEC_F64; type++)
        if (strcmp(name, scalar_type_name(type)) == 0)
            return type;
    bad_table(name);
}

operand *scenario_operand(scenario *scene, const char *name)
{
    for (size_t i = 0; i < scene->count; i++)
        if (strcmp(name, scene->operands[i].name) == 0)
            return &scene->operands[i];
    bad_table(name);
}

static void read_numbers(operand *item, char **rest)
{
    free(item->data);
    item->data = tap_allocate(strlen(*rest), scalar_size(item->type));
    item->length = 0;
    for (const char *word; *(word = next_word(rest));) {
        char *end;
        const scalar x = scalar_is_float(item->type) ? (scalar){.f = strtod(word, &end)}
                                                     : (scalar){.u = strtoull(word, &end, 0)};

        if (*end)
            bad_table(word);
        scalar_store(item->type, item->data, item->length++, x);
    }
}

static void declare_view(scenario *scene, const char *name, operand_kind kind, char **rest)
{
    const operand *owner = scenario_operand(scene, next_word(rest));
    operand *view = scenario_add(scene, name, kind, owner->type, 0);

    view->owner = (size_t)(owner - scene->operands);
    view->first = strtoul(next_word(rest), NULL, 10);
    view->length = strtoul(next_word(rest), NULL, 10);
    view->stride = strtoul(next_word(rest), NULL, 10);
}

static void declare(scenario *scene, const char *name, char **rest)
{
    const char *word = next_word(rest);

    if (strcmp(word, "lazy") == 0) {
        scenario_add(scene, name, OPERAND_LAZY, GPUVEC_BOOL, 0)->text = strdup(*rest);
    } else if (strcmp(word, "view") == 0 || strcmp(word, "wrap") == 0) {
        declare_view(scene, name, *word == 'v' ? OPERAND_VIEW : OPERAND_WRAP, rest);
    } else if (strcmp(word, "number") == 0 || strcmp(word, "result") == 0) {
        const operand_kind kind = *word == 'n' ? OPERAND_NUMBER : OPERAND_RESULT;

        read_numbers(scenario_add(scene, name, kind, type_named(next_word(rest)), 1), rest);
    } else {
        read_numbers(scenario_add(scene, name, OPERAND_OWNER, type_named(word), 0), rest);
    }
}

static void change(scenario *scene, const char *name, char **rest)
{
    read_numbers(scenario_operand(scene, name), rest);
}

static void read_entries(scenario *scene, const char *entries,
                         void (*read)(scenario *, const char *, char **))
{
    char *copy = strdup(entries);
    char *later;

    for (char *entry = strtok_r(copy, ";", &later); entry; entry = strtok_r(NULL, ";", &later)) {
        char *rest;
        const char *name = strtok_r(entry, ": ", &rest);

        read(scene, name, &rest);
    }
    free(copy);
}

scenario *scenario_declare(const char *operands, const char *formula)
{
    scenario *scene = scenario_new();

    scene->text = strdup(formula);
    read_entries(scene, operands, declare);
    return scene;
}

static void check_outcome(gpuvec_context *ctx, const scenario *before, const scenario *want,
                          gpuvec_status status, const char *words)
{
    const outcome got = outcome_of(before, ctx);
    char difference[DIFFERENCE_BYTES];

    if (got.status != status || !strstr(got.message, words))
        tap_fail(__FILE__, __LINE__, "%s\ngave \"%s\", not \"%s\" with \"%s\"\n%s", before->text,
                 gpuvec_status_text(got.status), gpuvec_status_text(status), words, got.message);
    else if (scenarios_differ(got.after, want, difference))
        tap_fail(__FILE__, __LINE__, "%s\n%s", before->text, difference);
    scenario_free(got.after);
}

static void check_oracle(const scenario *before, const scenario *want, bool faults)
{
    scenario *after = scenario_copy(before);
    const naive_verdict verdict = naive_evaluate(after, BUDGET);
    char difference[DIFFERENCE_BYTES];

    if (verdict.certainty == NAIVE_EXACT && (verdict.refusal || verdict.must_fault != faults))
        tap_fail(__FILE__, __LINE__, "%s\nthe naive evaluator disagrees on its status: %s",
                 before->text, verdict.refusal ? verdict.cause : "a bad index");
    else if (verdict.certainty == NAIVE_EXACT && scenarios_differ(after, want, difference))
        tap_fail(__FILE__, __LINE__, "%s\nby the naive evaluator, %s", before->text, difference);
    scenario_free(after);
}

void check_answers(gpuvec_context *ctx, const answer *rows, size_t count, const char *fault)
{
    const size_t step = tap_compiles() && !tap_long() ? COMPILED_ROW_STEP : 1;

    for (size_t i = 0; i < count; i += step) {
        scenario *before = scenario_declare(rows[i].operands, rows[i].formula);
        scenario *want = scenario_copy(before);

        read_entries(want, rows[i].changes, change);
        check_outcome(ctx, before, want, fault ? GPUVEC_ERROR_INDEX : GPUVEC_OK,
                      fault ? fault : "");
        check_oracle(before, want, fault != NULL);
        scenario_free(before);
        scenario_free(want);
    }
}

void check_mistakes(gpuvec_context *ctx, const mistake *rows, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        scenario *scene = scenario_declare(rows[i].operands, rows[i].formula);

        check_outcome(ctx, scene, scene, rows[i].status, rows[i].words);

        const naive_verdict verdict = naive_evaluate(scene, BUDGET);

        if (!verdict.refusal && verdict.certainty != NAIVE_TOO_LARGE)
            tap_fail(__FILE__, __LINE__, "%s\nthe naive evaluator accepts it", scene->text);
        scenario_free(scene);
    }
}
