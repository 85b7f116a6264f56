/* SPDX-License-Identifier: MIT */
/* Describes a plan's passes: their spaces, their memory, what parts them, and what runs them. */
#include "explain.h"

#include <inttypes.h>

#include "gpuvec/jit/kernels.h"
#include "gpuvec/lower/statement.h"
#include "gpuvec/syntax/diagnose.h"
#include "steps.h"

static bool is_listed(const gvec_launch *launch, size_t use)
{
    for (size_t i = 0; i < use; i++)
        if (launch->uses[i].write == launch->uses[use].write &&
            strcmp(launch->uses[i].region->name, launch->uses[use].region->name) == 0)
            return true;
    return false;
}

/* Arguments that overlap are one region, and go by all their names. */
static void say_region(gvec_report *out, const gvec_lowering *lowering, const gvec_region *region)
{
    const gvec_inputs *inputs = lowering->inputs;

    gvec_say(out, "%s", region->name);
    for (size_t i = 0; region->kind == GVEC_REGION_INPUT && i < inputs->count; i++)
        if (lowering->meanings[i].region == region && inputs->items[i].name != region->name)
            gvec_say(out, "/%s", inputs->items[i].name);
}

static void say_uses(gvec_report *out, const gvec_lowering *lowering, const gvec_launch *launch,
                     bool write)
{
    size_t count = 0;

    gvec_say(out, "  %s:", write ? "writes" : "reads");
    for (size_t i = 0; i < launch->use_count; i++) {
        if (launch->uses[i].write == write && !is_listed(launch, i)) {
            gvec_say(out, "%s ", count++ ? "," : "");
            say_region(out, lowering, launch->uses[i].region);
        }
    }
    gvec_say(out, "%s\n", count ? "" : " nothing");
}

static void say_barrier(gvec_report *out, const gvec_launch *launch, size_t before)
{
    gvec_say(out, "  not fused with pass %zu: ", before);
    if (launch->barrier == GVEC_READ_AFTER_WRITE && launch->waits_on_scratch)
        gvec_say(out, "it needs %s, which must be complete first\n", launch->obstacle);
    else if (launch->barrier == GVEC_READ_AFTER_WRITE)
        gvec_say(out, "it reads %s, which is written before at other positions\n",
                 launch->obstacle);
    else if (launch->barrier == GVEC_WRITE_AFTER_USE)
        gvec_say(out, "it writes %s, which is used before at other positions\n", launch->obstacle);
    else if (launch->barrier == GVEC_LOOP_EDGE)
        gvec_say(out, "a loop starts or ends between them\n");
    else if (launch->barrier == GVEC_ALONE)
        gvec_say(out, "%s is a pass of its own\n", launch->obstacle);
    else
        gvec_say(out,
                 "together they are too large for one kernel, or reduce along different axes\n");
}

static void say_warnings(gvec_report *out)
{
    for (size_t i = 0; i < out->compilation->warning_count; i++) {
        const gvec_warning *warning = &out->compilation->warnings[i];
        char message[GVEC_MESSAGE_BYTES];

        gvec_format_diagnosis(message, warning->text, warning->position, warning->cause);
        gvec_say(out, "warning: %s\n", message);
    }
}

static void say_lookups(gvec_report *out, const gvec_pass *pass)
{
    uint32_t lookups = 0;

    for (uint32_t at = pass->data_words; at < pass->word_count; at++)
        lookups += gvec_decode_instruction(pass->words[at]).opcode == GVEC_FIND;
    if (lookups)
        gvec_say(out, "  makes: %" PRIu32 " lookup%s in a map for each element\n", lookups,
                 lookups == 1 ? "" : "s");
}

static void say_pass(gvec_report *out, const gvec_lowering *lowering, const gvec_launch *launch,
                     size_t number)
{
    char executor[GVEC_MESSAGE_BYTES / 2];

    gvec_say(out, "pass %zu:", number);
    gvec_steps[launch->pass.kind].explain(out, launch);
    gvec_say(out, "\n");
    say_uses(out, lowering, launch, false);
    say_uses(out, lowering, launch, true);
    gvec_say(out, "  moves: %" PRId64 " bytes\n", gvec_bytes_moved(launch));
    say_lookups(out, &launch->pass);
    if (number > 1)
        say_barrier(out, launch, number - 1);
    gvec_kernel_describe(lowering->compilation->escape.ctx, &launch->pass, executor,
                         sizeof executor);
    gvec_say(out, "  runs on: %s\n", executor);
}

static size_t count_passes(const gvec_scheduler *scheduler, size_t first, size_t end)
{
    size_t count = 0;

    for (size_t i = first; i < end; i++)
        count += !scheduler->launches[i]->opens;
    return count;
}

static void say_loop(gvec_report *out, const gvec_launch *launch, size_t passes_before)
{
    const size_t passes =
        count_passes(out->scheduler, launch->opens->head, launch->opens->last + 1);

    if (passes == 0)
        gvec_say(out, "loop over nothing:");
    else if (passes == 1)
        gvec_say(out, "loop over pass %zu:", passes_before + 1);
    else
        gvec_say(out, "loop over passes %zu to %zu:", passes_before + 1, passes_before + passes);
    gvec_steps[launch->pass.kind].explain(out, launch);
    gvec_say(out, "\n");
}

static void say_steps(gvec_report *out, const gvec_lowering *lowering)
{
    const gvec_scheduler *scheduler = lowering->scheduler;
    const size_t passes = count_passes(scheduler, 0, scheduler->launch_count);
    size_t said = 0;

    gvec_say(out, "%zu pass%s\n", passes, passes == 1 ? "" : "es");
    for (size_t i = 0; i < scheduler->launch_count; i++) {
        if (scheduler->launches[i]->opens)
            say_loop(out, scheduler->launches[i], said);
        else
            say_pass(out, lowering, scheduler->launches[i], ++said);
    }
}

void gvec_write_report(gvec_lowering *lowering, void *unused)
{
    gvec_scheduler *scheduler = lowering->scheduler;
    gvec_report out = {.compilation = lowering->compilation, .scheduler = scheduler};

    (void)unused;
    lowering->compilation->keeps_warnings = true;
    gvec_lower_statements(lowering);
    gvec_check_results(lowering);
    gvec_encode_launches(scheduler);
    say_steps(&out, lowering);
    gvec_say(&out, "scratch for values: %zu bytes\n", gvec_lay_out_scratch(scheduler));
    say_warnings(&out);
}
