/* SPDX-License-Identifier: MIT */
/* Gives values their slots, and writes a launch out in the format of program/program.h. */
#include "encode.h"

#include "encode-table.h"
#include "gpuvec/program/bends.h"

#define MOST_BYTES (INT64_C(1) << 56)

static uint32_t add_word(gvec_encoder *out, gvec_word word)
{
    out->data[out->data_count] = word;
    return out->data_count++;
}

static void add_blank(gvec_encoder *out, gvec_blank blank)
{
    *GVEC_APPEND(out->scheduler->arena, gvec_blank, out->launch->blanks, out->launch->blank_count) =
        blank;
}

void gvec_set_address(gvec_encoder *out, uint32_t word, gvec_region *region, int64_t offset,
                      bool write, int64_t bytes)
{
    gvec_launch *launch = out->launch;

    add_blank(out, (gvec_blank){.word = word, .region = region, .offset = offset});
    for (size_t i = 0; i < launch->use_count; i++) {
        if (launch->uses[i].region == region && launch->uses[i].write == write) {
            launch->uses[i].bytes = gvec_min_i64(launch->uses[i].bytes + bytes, MOST_BYTES);
            return;
        }
    }
    *GVEC_APPEND(out->scheduler->arena, gvec_use, launch->uses, launch->use_count) =
        (gvec_use){region, write, bytes};
}

static uint32_t add_pair(gvec_encoder *out, gvec_word first, gvec_word second)
{
    add_word(out, first);
    return add_word(out, second) - 1;
}

/* For a dividend below 2^63, the quotient is the high half of its product with this, shifted. */
static void add_row_bend(gvec_encoder *out, gvec_row_bend bend)
{
    const uint32_t shift = 63 - (uint32_t)__builtin_clzll((uint64_t)bend.divisor - 1);

    add_pair(out, (gvec_word)bend.jump,
             (gvec_word)(((__extension__(unsigned __int128) 1 << (64 + shift)) - 1) /
                         (uint64_t)bend.divisor) +
                 1);
    add_word(out, (gvec_word)bend.addend << 6 | shift);
}

gvec_layout gvec_layout_of(const gvec_key *load, const gvec_route *route)
{
    const uint64_t size = gvec_storage_size(load->type);
    uint64_t steps = (uint64_t)route->row_stride;

    if (route->column_stride != 1)
        return route->column_stride || route->column_jump ? GVEC_LAYOUT_STRIDED
                                                          : GVEC_LAYOUT_CONSTANT;
    for (uint32_t i = 0; i < route->row_bend_count; i++)
        steps |= (uint64_t)route->row_bends[i].jump;
    return route->column_jump ||
                   ((load->region->alignment + (uint64_t)load->access.offset) | steps * size) %
                       gvec_min_u64(GVEC_QUAD * size, 16)
               ? GVEC_LAYOUT_PACKED
               : GVEC_LAYOUT_ALIGNED;
}

static void add_route(gvec_encoder *out, const gvec_key *key, gvec_instruction *in)
{
    const gvec_route route = gvec_route_of(&key->access, out->space, out->inner);

    add_pair(out, (gvec_word)route.row_stride, (gvec_word)route.column_stride);
    if (key->operands[0]) {
        add_word(out, (gvec_word)key->access.index_stride);
        if (in->opcode == GVEC_GATHER && key->access.index_stride == 1 && !route.row_stride &&
            !route.column_stride)
            in->layout = GVEC_LAYOUT_PACKED;
        return;
    }
    in->b = route.row_bend_count | (route.column_jump ? GVEC_BENDS_COLUMNS : 0);
    if (route.column_jump)
        add_pair(out, (gvec_word)route.bend_column, (gvec_word)route.column_jump);
    for (uint32_t i = 0; i < route.row_bend_count; i++)
        add_row_bend(out, route.row_bends[i]);
    if (key->form == GVEC_NODE_LOAD)
        in->layout = gvec_layout_of(key, &route);
    else if (route.column_stride == 1)
        in->layout = GVEC_LAYOUT_PACKED;
    if (out->striped && in->layout == GVEC_LAYOUT_ALIGNED)
        in->layout = GVEC_LAYOUT_PACKED;
}

static void add_record(gvec_encoder *out, const gvec_action *action, gvec_instruction *in)
{
    const gvec_key *key = &action->node->is;
    const bool reduces = in->opcode == GVEC_REDUCE;

    if (key->form == GVEC_NODE_BOUND) {
        in->c = GVEC_FROM_WORD << GVEC_INDEX_BITS |
                add_pair(out, (gvec_word)key->bound.length, key->site);
        return;
    }
    if (key->form == GVEC_NODE_FINISH) {
        in->c = add_pair(out, 0, (gvec_word)key->finish.blocks);
        gvec_set_address(out, in->c, key->region, 0, false, key->region->bytes);
        return;
    }
    if (key->form == GVEC_NODE_SEARCH) {
        in->b = key->operands[0]->is.kind;
        in->c = add_word(out, 0);
        add_pair(out, (gvec_word)key->search.stride, (gvec_word)key->search.length);
        gvec_set_address(out, in->c, key->region, key->search.offset, false,
                         gvec_min_i64(key->search.length, MOST_BYTES / 8) *
                             gvec_storage_size(key->type));
        return;
    }
    if (key->form == GVEC_NODE_FIND) {
        in->b = key->operands[0]->is.kind;
        in->c = out->data_count;
        in->layout = (uint32_t)key->find.has_long_slots;
        for (size_t i = 0; i < GVEC_MAP_KEY_WORDS; i++)
            add_blank(out, (gvec_blank){.word = add_word(out, 0), .value = key->find.words[i]});
        return;
    }
    in->c = add_word(out, (gvec_word)key->access.offset);
    if (key->region)
        gvec_set_address(
            out, in->c, key->region, key->access.offset, action->effect != NULL,
            gvec_min_i64(gvec_elements_reached(key, reduces ? action->effect->results : out->space),
                         MOST_BYTES / 8) *
                gvec_storage_size(key->type));
    if (!reduces)
        add_route(out, key, in);
    else if (action->effect->walk == GVEC_WALK_WHOLE)
        add_word(out, (gvec_word)action->effect->first_index);
    else
        add_pair(out, (gvec_word)key->access.stride[GVEC_LAST_AXIS - 1],
                 (gvec_word)key->access.stride[GVEC_LAST_AXIS]);
}

/* Goes on with a scatter's record. */
static void add_table(gvec_encoder *out, const gvec_effect *scatter, gvec_instruction *in)
{
    gvec_table table;

    if (!gvec_plan_table(out->scheduler, out->launch, scatter, out->space, &table))
        return;
    add_blank(out, (gvec_blank){.word = add_word(out, 0), .region = scatter->place->is.region});
    add_pair(out, gvec_encode_table(table), gvec_neutral_update(scatter->detail));
    in->layout |= GVEC_HAS_TABLE;
}

static bool commutes(const gvec_action *action)
{
    const uint32_t opcode =
        action->effect || action->control || action->node->is.form != GVEC_NODE_APPLY
            ? GVEC_LOAD
            : action->node->is.opcode;

    return gvec_operations[opcode].name && (gvec_operations[opcode].operation == GVEC_OP_ADD ||
                                            gvec_operations[opcode].operation == GVEC_OP_MULTIPLY);
}

/* A value from before a loop must last through all its rounds. */
static void note_use(gvec_action *operand, const gvec_action *user)
{
    for (const gvec_action *loop = user->loop; loop && loop != operand->loop; loop = loop->loop)
        user = loop->again;
    if (!operand->last_user || operand->last_user->number < user->number)
        operand->last_user = user;
}

/* An executor keeps the last result, or an effect's operand a, in registers. */
static void find_uses(gvec_actions actions)
{
    const gvec_action *held = NULL;

    for (size_t i = 0; i < actions.count; i++)
        actions.items[i]->number = (uint32_t)i;
    for (size_t i = 0; i < actions.count; i++) {
        gvec_action *action = actions.items[i];

        if (held && action->operands[1] == held && commutes(action)) {
            gvec_action *other = action->operands[0];

            action->operands[0] = action->operands[1];
            action->operands[1] = other;
        }
        action->takes_previous = held && action->operands[0] == held;
        for (size_t j = 0; j < 3 && action->operands[j]; j++) {
            note_use(action->operands[j], action);
            action->operands[j]->needs_slot |= j > 0 || !action->takes_previous;
        }
        if (action->control)
            held = NULL;
        else if (action->effect)
            held = action->operands[0] && !gvec_action_is_on_host(action->operands[0])
                       ? action->operands[0]
                       : NULL;
        else
            held = gvec_action_loads(action) || action->node->is.form == GVEC_NODE_PARAMETER
                       ? NULL
                       : action;
    }
}

static uint32_t take_slot(gvec_encoder *out, gvec_kind kind)
{
    const bool wide = !out->scalar && gvec_kind_is_wide(kind);
    const uint32_t source = (uint32_t)(wide ? GVEC_FROM_WIDE_SLOT : GVEC_FROM_NARROW_SLOT)
                            << GVEC_INDEX_BITS;
    const uint32_t first = out->rows;

    if (out->free_count[wide])
        return out->free_slots[wide][--out->free_count[wide]];
    out->rows += out->scalar ? 1 : wide ? 4 : 2;
    return source | first;
}

static void release_if_last(gvec_encoder *out, gvec_action *value, const gvec_action *user)
{
    const uint32_t source = value->operand >> GVEC_INDEX_BITS;
    const bool wide = source == GVEC_FROM_WIDE_SLOT;

    if (value->last_user == user && source >= GVEC_FROM_NARROW_SLOT) {
        out->free_slots[wide][out->free_count[wide]++] = value->operand;
        value->last_user = NULL;
    }
}

static uint32_t name_operand(gvec_encoder *out, gvec_action *operand)
{
    if (operand && !operand->operand && gvec_action_is_on_host(operand)) {
        const uint32_t word = add_word(out, operand->node->value);

        if (operand->node->is.form != GVEC_NODE_CONSTANT)
            add_blank(out, (gvec_blank){.word = word, .value = operand->node});
        operand->operand = GVEC_FROM_WORD << GVEC_INDEX_BITS | word;
    }
    return operand ? operand->operand : 0;
}

static uint32_t opcode_of(const gvec_action *action)
{
    static const uint32_t effects[] = {[GVEC_EFFECT_STORE] = GVEC_STORE,
                                       [GVEC_EFFECT_SCATTER] = GVEC_SCATTER,
                                       [GVEC_EFFECT_REDUCE] = GVEC_REDUCE,
                                       [GVEC_EFFECT_YIELD] = GVEC_YIELD};

    if (action->effect)
        return effects[action->effect->form];
    switch (action->node->is.form) {
    case GVEC_NODE_LOAD:
        return action->node->is.operands[0] ? GVEC_GATHER : GVEC_LOAD;
    case GVEC_NODE_COORDINATE:
        return GVEC_COORDINATE;
    case GVEC_NODE_BOUND:
        return GVEC_BOUND;
    case GVEC_NODE_FINISH:
        return GVEC_FINISH;
    case GVEC_NODE_SEARCH:
        return GVEC_SEARCH;
    case GVEC_NODE_FIND:
        return GVEC_FIND;
    default:
        return action->node->is.opcode;
    }
}

static void encode_action(gvec_encoder *out, gvec_action *action)
{
    gvec_instruction in = {.opcode = opcode_of(action),
                           .type = action->node ? action->node->is.type : 0};

    in.a = action->takes_previous ? 0 : name_operand(out, action->operands[0]);
    in.b = name_operand(out, action->operands[1]);
    in.c = name_operand(out, action->operands[2]);
    for (size_t i = 0; i < 3 && action->operands[i]; i++)
        release_if_last(out, action->operands[i], action);
    if (action->node && action->node->is.form != GVEC_NODE_APPLY)
        add_record(out, action, &in);
    if (in.opcode == GVEC_SELECT || in.opcode == GVEC_SCATTER || in.opcode == GVEC_YIELD)
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): an action is an effect or a node */
        in.layout =
            gvec_kind_is_wide((action->effect ? action->effect->value : action->node)->is.kind);
    if (action->effect && in.opcode == GVEC_SCATTER)
        add_table(out, action->effect, &in);
    if (action->node && in.opcode == GVEC_FINISH)
        in.type = (uint32_t)action->node->is.finish.how;
    if (action->effect && in.opcode == GVEC_REDUCE) {
        in.layout = in.type == GPUVEC_F32;
        in.type = action->effect->detail;
        in.target = out->rows;
        out->rows += action->effect->walk == GVEC_WALK_COLUMNS ? 2 : 1;
    } else if (action->effect) {
        in.target = action->effect->detail;
    } else if (action->needs_slot) {
        in.target = action->operand = take_slot(out, action->node->is.kind);
    }
    if (action->leads_pair)
        *(action->effect ? &in.target : &in.a) = GVEC_LEADS_PAIR;
    out->code[out->code_count++] = gvec_encode_instruction(in);
}

/* Its target is never an operand's slot, which on the CPU may be memory that it must copy. */
static void encode_control(gvec_encoder *out, gvec_actions actions, gvec_action *action)
{
    const gvec_action *head = action->control == GVEC_AGAIN ? action->operands[0] : action;
    gvec_instruction in = {.opcode = action->control};

    in.a = action->takes_previous ? 0 : name_operand(out, action->operands[0]);
    in.b = name_operand(out, action->operands[1]);
    if (action->control == GVEC_ASSIGN)
        in.target = in.b;
    else if (action->control == GVEC_AGAIN)
        in.target = in.a;
    else
        in.target = action->operand =
            take_slot(out, action->node ? action->node->is.kind : GVEC_KIND_u64);
    if (head->again)
        in.c = head->again->number - head->number;
    for (size_t i = 0; i < action->number; i++)
        release_if_last(out, actions.items[i], action);
    out->code[out->code_count++] = gvec_encode_instruction(in);
}

void gvec_encode_actions(gvec_encoder *out, uint32_t word, gvec_actions actions, gvec_code code,
                         bool scalar)
{
    out->scalar = scalar;
    out->striped = code.striped;
    out->rows = scalar ? 2 : 0;
    out->free_count[0] = out->free_count[1] = 0;
    code.first = out->code_count;
    find_uses(actions);
    for (size_t i = 0; i < actions.count; i++) {
        gvec_action *action = actions.items[i];

        if (action->control)
            encode_control(out, actions, action);
        else if (!action->effect && action->node->is.form == GVEC_NODE_PARAMETER)
            action->operand =
                GVEC_FROM_NARROW_SLOT << GVEC_INDEX_BITS | (uint32_t)action->node->is.parameter;
        else
            encode_action(out, action);
    }
    code.count = out->code_count - code.first;
    out->data[word] = gvec_encode_code(code);
    out->code_words[out->code_word_count++] = word;
    if (!scalar)
        out->launch->pass.slot_rows = gvec_max_u32(out->launch->pass.slot_rows, out->rows);
    else if (out->rows > GVEC_OPERATOR_SLOTS)
        gvec_mistake(out->scheduler->graph->compilation, GPUVEC_ERROR_LIMIT,
                     "the operator holds more than %d values at once", GVEC_OPERATOR_SLOTS);
}

void gvec_add_work(gvec_pass *pass, gvec_shape space, size_t actions)
{
    pass->work += gvec_min_u64((uint64_t)gvec_elements(space), UINT64_C(1) << 40) * actions;
}

void gvec_finish_encoding(gvec_encoder *out)
{
    gvec_pass *pass = &out->launch->pass;

    out->data[GVEC_PASS_DEPTH] = out->launch->loop ? out->launch->loop->depth : 0;
    /* Instructions follow the data, and first is a gvec_code's lowest field. */
    for (uint32_t i = 0; i < out->code_word_count; i++)
        out->data[out->code_words[i]] += out->data_count;
    pass->data_words = out->data_count;
    pass->word_count = out->data_count + out->code_count;
    pass->words = GVEC_NEW(out->scheduler->arena, gvec_word, pass->word_count);
    memcpy(pass->words, out->data, out->data_count * sizeof(gvec_word));
    memcpy(pass->words + out->data_count, out->code, out->code_count * sizeof(gvec_word));
}
