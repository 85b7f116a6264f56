/* SPDX-License-Identifier: MIT */
/* Makes nodes, each only once, and works out at once those that the host can. */
#include "graph.h"

#include "access.h"
#include "gpuvec/runtime/types.h"
#include "verify.h"

enum {
    MOST_WORDS = 1 << 20
};

/* How much of a key says what it is. The rest of its union may hold anything. */
static size_t significant_bytes(const gvec_key *key)
{
#define UP_TO(member) (offsetof(gvec_key, member) + sizeof key->member)
    switch (key->form) {
    case GVEC_NODE_FIT:
    case GVEC_NODE_APPLY:
    case GVEC_NODE_PAIR:
        return offsetof(gvec_key, constant);
    case GVEC_NODE_BOUND:
        return UP_TO(bound);
    case GVEC_NODE_COORDINATE:
    case GVEC_NODE_LOAD:
        return UP_TO(access);
    case GVEC_NODE_BENDS:
        return UP_TO(bends);
    case GVEC_NODE_CONCAT:
        return UP_TO(concat);
    case GVEC_NODE_REDUCTION:
        return UP_TO(reduction);
    case GVEC_NODE_SEGMENTS:
        return UP_TO(segments);
    case GVEC_NODE_SCAN:
        return UP_TO(scan);
    case GVEC_NODE_SORT:
        return UP_TO(sort);
    case GVEC_NODE_SEARCH:
        return UP_TO(search);
    case GVEC_NODE_FIND:
        return UP_TO(find);
    case GVEC_NODE_COPY:
        return UP_TO(copy);
    case GVEC_NODE_SLICE:
        return UP_TO(slice);
    case GVEC_NODE_FINISH:
        return UP_TO(finish);
    default:
        return UP_TO(constant);
    }
}

static uint32_t hash_key(const gvec_key *key, size_t bytes)
{
    uint64_t hash = 0;

    for (size_t at = 0; at < bytes; at += sizeof hash) {
        uint64_t word;

        memcpy(&word, (const char *)key + at, sizeof word);
        hash = (hash ^ hash >> 31 ^ word) * 0x9e3779b97f4a7c15U;
    }
    return (uint32_t)(hash >> 32);
}

static void grow_table(gvec_graph *graph)
{
    const uint32_t mask = graph->buckets ? 4 * graph->bucket_mask + 3 : 63;
    gvec_node **buckets = GVEC_NEW(graph->arena, gvec_node *, mask + 1);

    for (uint32_t i = 0; graph->buckets && i <= graph->bucket_mask; i++) {
        while (graph->buckets[i]) {
            gvec_node *node = graph->buckets[i];

            graph->buckets[i] = node->next_in_bucket;
            node->next_in_bucket = buckets[node->hash & mask];
            buckets[node->hash & mask] = node;
        }
    }
    graph->buckets = buckets;
    graph->bucket_mask = mask;
}

static bool is_on_host(const gvec_key *key)
{
    if (key->form == GVEC_NODE_PAIR)
        return key->operands[0]->flags & key->operands[1]->flags & GVEC_ON_HOST;
    if (key->form != GVEC_NODE_APPLY)
        return key->form <= GVEC_NODE_FIT;
    for (size_t i = 0; i < 3; i++)
        if (key->operands[i] && !(key->operands[i]->flags & GVEC_ON_HOST))
            return false;
    return gvec_operations[key->opcode].cost != GVEC_COST_MATH;
}

/* gvec_number gives a number its value. */
static gvec_word host_value(const gvec_key *key)
{
    gvec_word operands[3];

    for (size_t i = 0; i < 3; i++)
        operands[i] = key->operands[i] ? key->operands[i]->value : 0;
    if (key->form == GVEC_NODE_CONSTANT)
        return key->constant;
    return key->form == GVEC_NODE_APPLY
               ? gvec_apply(key->opcode, operands[0], operands[1], operands[2])
               : operands[0];
}

uint32_t gvec_own_words(const gvec_node *node)
{
    switch (node->is.form) {
    case GVEC_NODE_LOAD:
        return node->is.operands[0] ? 5 : 4;
    case GVEC_NODE_COORDINATE:
    case GVEC_NODE_SEARCH:
        return 4;
    case GVEC_NODE_FIND:
        return 1 + GVEC_MAP_KEY_WORDS;
    case GVEC_NODE_BOUND:
    case GVEC_NODE_FINISH:
        return 3;
    default:
        return 1;
    }
}

static void inherit(gvec_graph *graph, gvec_node *node)
{
    const gvec_key *key = &node->is;
    uint32_t flags = gvec_is_bound(node) ? GVEC_HAS_BOUND : 0;
    uint32_t lookups = key->form == GVEC_NODE_FIND;

    for (size_t i = 0; i < 3; i++) {
        const gvec_node *operand = key->operands[i];

        if (!operand)
            continue;
        flags |= operand->flags & ~GVEC_ON_HOST;
        node->depth = (uint16_t)gvec_max_u32(node->depth, operand->depth + 1U);
        node->words = gvec_min_u32(node->words + operand->words, MOST_WORDS);
        lookups += operand->lookups;
    }
    if (gvec_is_pending(key)) {
        flags = (flags & GVEC_HAS_BOUND) | GVEC_HAS_REDUCTION;
        node->words = lookups = 0;
    }
    if (key->form == GVEC_NODE_CONCAT)
        flags |= GVEC_VARIES | GVEC_HAS_CONCAT;
    for (int32_t axis = 0; gvec_has_access(key) && axis < GVEC_AXES; axis++)
        if (gvec_moves_along(&key->access, axis))
            flags |= GVEC_VARIES;
    if (gvec_is_gather(node))
        flags |= GVEC_HAS_GATHER;
    if (key->form == GVEC_NODE_APPLY && flags & GVEC_VARIES &&
        gvec_operations[key->opcode].cost >= GVEC_COST_HEAVY)
        flags |= GVEC_IS_COSTLY;
    if ((key->form == GVEC_NODE_SEARCH || key->form == GVEC_NODE_FIND) && flags & GVEC_VARIES)
        flags |= GVEC_IS_COSTLY;
    if (key->region && gvec_can_change(key->region))
        flags |= GVEC_READS_ARGUMENT;
    node->flags = (uint8_t)flags;
    node->lookups = (uint8_t)gvec_min_u32(lookups, UINT8_MAX);
    /* One operation of the text can become a few nodes. */
    if (node->depth > 4 * GVEC_MOST_DEPTH)
        gvec_mistake(graph->compilation, GPUVEC_ERROR_LIMIT,
                     "this expression is more than %d operations deep; split it with let",
                     GVEC_MOST_DEPTH);
}

gvec_node *gvec_intern(gvec_graph *graph, const gvec_key *key)
{
    const size_t bytes = significant_bytes(key);
    const uint32_t hash = hash_key(key, bytes);

    if (graph->node_count >= graph->bucket_mask)
        grow_table(graph);

    gvec_node **bucket = &graph->buckets[hash & graph->bucket_mask];

    for (gvec_node *node = *bucket; node; node = node->next_in_bucket)
        if (node->hash == hash && memcmp(&node->is, key, bytes) == 0)
            return node;
    if (++graph->node_count > GVEC_MOST_TERMS)
        gvec_mistake(graph->compilation, GPUVEC_ERROR_LIMIT,
                     "the formula expands to more than %d terms", GVEC_MOST_TERMS);

    gvec_node *node = GVEC_NEW(graph->arena, gvec_node, 1);

    node->is = *key;
    node->hash = hash;
    node->words =
        gvec_own_words(node) + (gvec_has_access(key) ? gvec_flat_bend_words(&key->access) : 0);
    node->next_in_bucket = *bucket;
    *bucket = node;
    if (is_on_host(key)) {
        node->flags = GVEC_ON_HOST;
        node->value = host_value(key);
        node->host_number = (uint32_t)graph->host_node_count;
        *GVEC_APPEND(graph->arena, gvec_node *, graph->host_nodes, graph->host_node_count) = node;
    } else {
        inherit(graph, node);
    }
    if (graph->compilation->verifies)
        gvec_verify_node(graph, node);
    return node;
}

gvec_node *gvec_constant(gvec_graph *graph, gvec_kind kind, gvec_word word)
{
    return gvec_intern(graph,
                       &(gvec_key){.form = GVEC_NODE_CONSTANT,
                                   .kind = kind,
                                   .constant = gvec_kind_is_wide(kind) ? word : (uint32_t)word});
}

gvec_node *gvec_integer(gvec_graph *graph, gvec_kind kind, int64_t value)
{
    if (kind == GVEC_KIND_f32)
        return gvec_constant(graph, kind, gvec_word_f32((float)value));
    return gvec_constant(graph, kind,
                         kind == GVEC_KIND_f64 ? gvec_word_f64((double)value) : (gvec_word)value);
}

gvec_node *gvec_number(gvec_graph *graph, gvec_kind kind, uint32_t input, uint32_t part,
                       gvec_word value)
{
    gvec_node *node = gvec_intern(
        graph, &(gvec_key){.form = GVEC_NODE_NUMBER, .kind = kind, .number = {input, part}});

    node->value = value;
    return node;
}

gvec_node *gvec_pair(gvec_graph *graph, gvec_node *real, gvec_node *imaginary)
{
    return gvec_intern(
        graph,
        &(gvec_key){.form = GVEC_NODE_PAIR, .kind = real->is.kind, .operands = {real, imaginary}});
}

gvec_node *gvec_parameter(gvec_graph *graph, gvec_kind kind, uint32_t number)
{
    return gvec_intern(graph,
                       &(gvec_key){.form = GVEC_NODE_PARAMETER, .kind = kind, .parameter = number});
}

static bool is_constant(const gvec_node *node)
{
    return !node || node->is.form == GVEC_NODE_CONSTANT;
}

gvec_node *gvec_operate(gvec_graph *graph, gvec_operation operation, gvec_node *a, gvec_node *b,
                        gvec_node *c)
{
    const uint32_t opcode = gvec_opcode_of(operation, a->is.kind);
    const gvec_key key = {.form = GVEC_NODE_APPLY,
                          .kind = gvec_operations[opcode].result,
                          .opcode = opcode,
                          .operands = {a, b, c}};

    if (is_constant(a) && is_constant(b) && is_constant(c) && is_on_host(&key))
        return gvec_constant(graph, key.kind, host_value(&key));
    return gvec_intern(graph, &key);
}

gvec_node *gvec_unary(gvec_graph *graph, gvec_operation operation, gvec_node *a)
{
    return gvec_operate(graph, operation, a, NULL, NULL);
}

gvec_node *gvec_binary(gvec_graph *graph, gvec_operation operation, gvec_node *a, gvec_node *b)
{
    return gvec_operate(graph, operation, a, b, NULL);
}

gvec_node *gvec_with_integer(gvec_graph *graph, gvec_operation operation, gvec_node *a, int64_t b)
{
    return gvec_binary(graph, operation, a, gvec_integer(graph, a->is.kind, b));
}

gvec_node *gvec_cast(gvec_graph *graph, gvec_node *node, gvec_kind kind)
{
    static const gvec_operation casts[GVEC_KINDS] = {GVEC_OP_TO_I32, GVEC_OP_TO_U32,
                                                     GVEC_OP_TO_F32, GVEC_OP_TO_I64,
                                                     GVEC_OP_TO_U64, GVEC_OP_TO_F64};

    return node->is.kind == kind ? node : gvec_unary(graph, casts[kind], node);
}

gvec_node *gvec_select(gvec_graph *graph, gvec_node *condition, gvec_node *chosen, gvec_node *other)
{
    if (gvec_is_pair(chosen))
        return gvec_pair(
            graph, gvec_select(graph, condition, gvec_part_of(chosen, 0), gvec_part_of(other, 0)),
            gvec_select(graph, condition, gvec_part_of(chosen, 1), gvec_part_of(other, 1)));
    return gvec_intern(graph, &(gvec_key){.form = GVEC_NODE_APPLY,
                                          .kind = chosen->is.kind,
                                          .opcode = GVEC_SELECT,
                                          .operands = {condition, chosen, other}});
}

gvec_node *gvec_both(gvec_graph *graph, gvec_node *guard, gvec_node *condition)
{
    return gvec_always_holds(guard) ? condition : gvec_binary(graph, GVEC_OP_AND, guard, condition);
}

gvec_node *gvec_off_host(gvec_graph *graph, gvec_node *node)
{
    if (!(node->flags & GVEC_ON_HOST))
        return node;

    gvec_node *zero = gvec_coordinate(graph, (gvec_access){0});

    return gvec_select(graph, gvec_cast(graph, zero, GVEC_KIND_i32), node, node);
}

gvec_node *gvec_checked_index(gvec_graph *graph, gvec_node *index, int64_t length, uint64_t branch,
                              uint64_t site)
{
    const bool is_unsigned = index->is.kind == GVEC_KIND_u64;
    gvec_key key = {.form = GVEC_NODE_BOUND,
                    .kind = GVEC_KIND_i64,
                    .type = is_unsigned ? GPUVEC_U64 : GPUVEC_I64,
                    .bound = {length, branch},
                    .site = site};

    key.operands[0] = is_unsigned ? index : gvec_cast(graph, index, GVEC_KIND_i64);
    key.operands[1] = gvec_integer(graph, GVEC_KIND_i32, 1);
    return gvec_intern(graph, &key);
}

gvec_node *gvec_concat(gvec_graph *graph, gvec_node *left, int64_t left_length, gvec_node *right,
                       int64_t right_length)
{
    if (left_length == 0 || right_length == 0)
        return left_length ? left : right;
    return gvec_intern(graph, &(gvec_key){.form = GVEC_NODE_CONCAT,
                                          .kind = left->is.kind,
                                          .operands = {left, right},
                                          .concat = {left_length, right_length}});
}

gvec_node *gvec_coordinate(gvec_graph *graph, gvec_access access)
{
    return gvec_intern(
        graph, &(gvec_key){.form = GVEC_NODE_COORDINATE, .kind = GVEC_KIND_i64, .access = access});
}

gvec_node *gvec_position(gvec_graph *graph, gvec_shape shape, int32_t axis)
{
    gvec_access access = {0};

    access.stride[axis] = shape.extent[axis] > 1;
    return gvec_coordinate(graph, access);
}

const gvec_bends *gvec_intern_bends(gvec_graph *graph, const gvec_bends *bends)
{
    static const gvec_bends none;

    if (memcmp(bends, &none, sizeof none) == 0)
        return NULL;
    graph->has_bends = true;
    return &gvec_intern(graph, &(gvec_key){.form = GVEC_NODE_BENDS, .bends = *bends})->is.bends;
}

static gvec_key packed(gpuvec_type type, gvec_shape shape)
{
    return (gvec_key){.form = GVEC_NODE_LOAD,
                      .kind = gvec_storage_kind(type),
                      .type = type,
                      .access = gvec_packed_access(shape)};
}

gvec_node *gvec_load_elements(gvec_graph *graph, gvec_key load)
{
    if (!gvec_type_is_complex(load.type))
        return gvec_intern(graph, &load);
    load.type = gvec_part_type(load.type);
    load.region->holds_pairs = true;
    for (int32_t axis = 0; axis < GVEC_AXES; axis++)
        load.access.stride[axis] *= 2;

    gvec_node *real = gvec_intern(graph, &load);

    load.access.offset += gvec_storage_size(load.type);
    return gvec_pair(graph, real, gvec_intern(graph, &load));
}

gvec_node *gvec_load(gvec_graph *graph, gvec_region *region, gpuvec_type type, gvec_shape shape)
{
    gvec_key key = packed(type, shape);

    key.region = region;
    key.access.version = region->version;
    return gvec_load_elements(graph, key);
}

gvec_shape gvec_result_shape(const gvec_key *pending)
{
    if (pending->form == GVEC_NODE_SEGMENTS)
        return pending->segments.lines == 1
                   ? GVEC_VECTOR(pending->segments.count)
                   : GVEC_MATRIX(pending->segments.count, pending->segments.lines);
    if (pending->form == GVEC_NODE_SCAN)
        return GVEC_VECTOR(pending->scan.items);
    if (pending->form == GVEC_NODE_SORT)
        return GVEC_VECTOR(pending->sort.count);
    if (pending->form == GVEC_NODE_COPY)
        return pending->copy;
    if (pending->reduction.walk == GVEC_WALK_WHOLE)
        return GVEC_SCALAR;
    return GVEC_VECTOR(pending->reduction.walk == GVEC_WALK_ROWS
                           ? gvec_rows(pending->reduction.shape)
                           : gvec_columns(pending->reduction.shape));
}

gvec_node *gvec_result_of(gvec_graph *graph, const gvec_key *pending, gpuvec_type type)
{
    gvec_key key = packed(type, gvec_result_shape(pending));

    key.operands[1] = gvec_intern(graph, pending);
    return gvec_intern(graph, &key);
}

gvec_node *gvec_reduction_result(gvec_graph *graph, gvec_reduction how, gvec_walk walk,
                                 gvec_node *operand, gvec_shape shape, const gvec_seams *seams)
{
    const gvec_kind kind = operand->is.kind;

    if (gvec_is_empty(shape))
        return gvec_off_host(
            graph,
            gvec_constant(graph, kind, how == GVEC_ARGMIN ? UINT64_MAX : gvec_identity(how).value));
    return gvec_result_of(graph,
                          &(gvec_key){.form = GVEC_NODE_REDUCTION,
                                      .kind = kind,
                                      .operands = {operand},
                                      .reduction = {shape, how, walk, seams}},
                          gvec_kind_type(kind));
}
