/* SPDX-License-Identifier: MIT */
/* The names that let defines. */
#include "temporary.h"

#include "gpuvec/graph/guard.h"
#include "gpuvec/graph/walk.h"
#include "gpuvec/schedule/place.h"
#include "gpuvec/schedule/split.h"

typedef struct temporary {
    gvec_value value;
    gvec_node *snapshot; /* stands in once a store has changed what value reads */
    uint32_t as_of;
} temporary;

typedef struct gvec_temporaries {
    temporary *items;
    gvec_root *roots;   /* by statement */
    uint32_t *upcoming; /* by home: a statement that stores to its region, not yet passed */
} gvec_temporaries;

static gvec_root find_root(const gvec_lowering *lowering, const gvec_term *term)
{
    const gvec_formula *formula = lowering->scope.formula;

    while (gvec_picks_elements(term))
        term = term->operands[0];
    if (term->form == GVEC_TERM_ARGUMENT)
        return (gvec_root){lowering->inputs->items[lowering->scope.links[term->index]].lowest,
                           GVEC_NONE, GVEC_NONE};
    if (term->form == GVEC_TERM_VARIABLE)
        return (gvec_root){(uint32_t)lowering->inputs->count + term->index, GVEC_NONE, GVEC_NONE};
    if (term->form == GVEC_TERM_TEMPORARY)
        return (gvec_root){
            lowering->temporaries->roots[formula->temporaries[term->index].defined_in].home,
            term->index, GVEC_NONE};
    return (gvec_root){GVEC_NONE, GVEC_NONE, GVEC_NONE};
}

void gvec_start_temporaries(gvec_lowering *lowering)
{
    const gvec_formula *formula = lowering->scope.formula;

    if (formula->temporary_count == 0)
        return;

    const size_t homes = lowering->inputs->count + formula->temporary_count;
    gvec_temporaries *all = lowering->temporaries = GVEC_NEW(lowering->arena, gvec_temporaries, 1);

    all->items = GVEC_NEW(lowering->arena, temporary, formula->temporary_count);
    all->roots = GVEC_NEW(lowering->arena, gvec_root, formula->statement_count);
    all->upcoming = GVEC_NEW(lowering->arena, uint32_t, homes);
    for (size_t i = 0; i < homes; i++)
        all->upcoming[i] = GVEC_NONE;
    for (uint32_t i = 0; i < formula->statement_count; i++) {
        const gvec_statement *statement = &formula->statements[i];

        if (statement->target || statement->form == GVEC_STATEMENT_LET)
            all->roots[i] =
                find_root(lowering, statement->target ? statement->target : statement->value);
    }
    for (uint32_t i = formula->statement_count; i--;) {
        if (formula->statements[i].target && all->roots[i].home != GVEC_NONE) {
            all->roots[i].next_store = all->upcoming[all->roots[i].home];
            all->upcoming[all->roots[i].home] = i;
        }
    }
}

gvec_root gvec_root_of(const gvec_lowering *lowering, uint32_t statement)
{
    return lowering->temporaries->roots[statement];
}

/* A use in a loop that began after the definition comes again, once all its body has run. */
static uint32_t last_use_of(const gvec_formula *formula, const gvec_name *name)
{
    uint32_t last = name->last_used_in;

    for (uint32_t after = last < formula->statement_count ? last + 1 : 0;
         after > name->defined_in + 1; after = formula->statements[after - 1].block)
        if (formula->statements[after - 1].form == GVEC_STATEMENT_REPEAT)
            last = formula->statements[after - 1].end;
    return last;
}

/* Whether what the node reads is stored to before the temporary's last use. A store through the
 * temporary itself does not count, since that defines it anew. */
static bool will_go_stale(gvec_lowering *lowering, gvec_node *node, uint32_t index,
                          uint32_t statement)
{
    const gvec_temporaries *all = lowering->temporaries;
    const gvec_formula *formula = lowering->scope.formula;
    const uint32_t last_use = last_use_of(formula, &formula->temporaries[index]);
    size_t count;
    gvec_node **nodes = gvec_list(lowering->graph, node, GVEC_READS_ARGUMENT, &count);

    for (size_t i = 0; i < count; i++) {
        const gvec_region *region = nodes[i]->is.region;

        if (!region || !gvec_can_change(region))
            continue;

        uint32_t *store = &all->upcoming[region->input];

        while (*store <= statement)
            *store = all->roots[*store].next_store;
        if (*store < last_use && all->roots[*store].alias != index)
            return true;
    }
    return false;
}

static bool reads_stale(gvec_lowering *lowering, gvec_node *node)
{
    size_t count;
    gvec_node **nodes = gvec_list(lowering->graph, node, GVEC_READS_ARGUMENT, &count);

    for (size_t i = 0; i < count; i++)
        if (gvec_is_stale(&nodes[i]->is))
            return true;
    return false;
}

gvec_value gvec_read_temporary(gvec_lowering *lowering, uint32_t index)
{
    temporary *named = &lowering->temporaries->items[index];

    if (named->snapshot && named->as_of != lowering->stores &&
        reads_stale(lowering, named->value.node))
        named->value.node = named->snapshot;
    named->as_of = lowering->stores;
    return named->value;
}

bool gvec_is_current(gvec_lowering *lowering, uint32_t index)
{
    const gvec_value value = lowering->temporaries->items[index].value;

    return gvec_is_empty(value.shape) ||
           (value.node->flags & GVEC_READS_ARGUMENT && !reads_stale(lowering, value.node));
}

/* A let checks all its indices, whichever of its elements are used later. */
static void check_indices(gvec_lowering *lowering, const gvec_part *part)
{
    size_t count;
    gvec_node **listed = gvec_list(lowering->graph, part->node, GVEC_HAS_BOUND, &count);
    gvec_node **nodes = GVEC_NEW(lowering->arena, gvec_node *, count);

    for (size_t i = 0; i < count; i++)
        nodes[i] = listed[i];
    for (size_t i = 0; i < count; i++) {
        if (!gvec_is_bound(nodes[i]))
            continue;
        gvec_place(lowering->scheduler, (gvec_effect){.form = GVEC_EFFECT_CHECK, .value = nodes[i]},
                   part->space);
        gvec_note_checked(lowering->graph, nodes[i], part->space);
    }
}

/*
 * A temporary is recomputed wherever it is used. In case a store changes what it reads before then,
 * a snapshot is scheduled now; the encoder drops that unless a later pass reads it.
 */
static temporary define(gvec_lowering *lowering, uint32_t index, gvec_value value,
                        uint32_t statement)
{
    const gvec_formula *formula = lowering->scope.formula;
    const gvec_name *name = &formula->temporaries[index];
    temporary defined = {.value = value, .as_of = lowering->stores};
    const gvec_parts parts =
        gvec_split(lowering->scheduler, defined.value.node, defined.value.shape);

    defined.value.node =
        parts.count ? gvec_join_parts(lowering->graph, parts.items, parts.count)
                    : gvec_off_host(lowering->graph,
                                    gvec_integer(lowering->graph, defined.value.node->is.kind, 0));

    const bool outlives_a_store = will_go_stale(lowering, defined.value.node, index, statement);

    for (size_t i = 0; i < parts.count; i++) {
        gvec_part *part = &parts.items[i];

        check_indices(lowering, part);
        if (!outlives_a_store || !(part->node->flags & GVEC_READS_ARGUMENT))
            continue;

        gvec_node *place =
            gvec_scratch_for(lowering->scheduler, name->text, value.type, part->space);

        gvec_place(
            lowering->scheduler,
            (gvec_effect){
                .form = GVEC_EFFECT_STORE, .value = part->node, .place = place, .dormant = true},
            part->space);
        part->node = place;
    }
    if (parts.count && outlives_a_store)
        defined.snapshot = gvec_join_parts(lowering->graph, parts.items, parts.count);
    return defined;
}

void gvec_set_temporary(gvec_lowering *lowering, uint32_t index, gvec_value value,
                        uint32_t statement)
{
    temporary defined = define(lowering, index, gvec_part_value(value, 0), statement);

    if (gvec_is_complex(value)) {
        const temporary other = define(lowering, index, gvec_part_value(value, 1), statement);

        if (defined.snapshot || other.snapshot)
            defined.snapshot =
                gvec_pair(lowering->graph, defined.snapshot ? defined.snapshot : defined.value.node,
                          other.snapshot ? other.snapshot : other.value.node);
        defined.value = gvec_paired(lowering->graph, defined.value, other.value.node);
    }
    lowering->temporaries->items[index] = defined;
}
