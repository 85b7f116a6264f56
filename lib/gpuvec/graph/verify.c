/* SPDX-License-Identifier: MIT */
/* What a legal graph is. Each rule gives what is wrong, or NULL. */
#include "verify.h"

#include "access.h"
#include "dump.h"
#include "gpuvec/runtime/types.h"

static bool is_of_kind(const gvec_node *node, gvec_kind kind)
{
    return node && node->is.kind == kind;
}

static size_t operand_count(const gvec_key *key)
{
    return (key->operands[0] != NULL) + (key->operands[1] != NULL) + (key->operands[2] != NULL);
}

static const char *judge_apply(const gvec_key *key)
{
    if (key->opcode == GVEC_SELECT)
        return is_of_kind(key->operands[0], GVEC_KIND_i32) &&
                       is_of_kind(key->operands[1], key->kind) &&
                       is_of_kind(key->operands[2], key->kind)
                   ? NULL
                   : "a select takes an i32, and two values of its own kind";

    const gvec_operation_facts *facts = &gvec_operations[key->opcode];

    if (!facts->name)
        return "the operation does not take that kind";
    for (size_t i = 0; i < 3; i++)
        if (i < facts->operands ? !is_of_kind(key->operands[i], facts->kind)
                                : key->operands[i] != NULL)
            return "the operands are not those of the operation";
    return key->kind == facts->result ? NULL : "the kind is not the operation's";
}

static const char *judge_load(const gvec_key *key)
{
    const gvec_node *pending = key->operands[1];

    if (key->kind != gvec_storage_kind(key->type) || gvec_type_is_complex(key->type))
        return "the kind is not the type's";
    if (key->operands[0] && !is_of_kind(key->operands[0], GVEC_KIND_i64))
        return "an index is an i64";
    if (pending ? key->region || !gvec_is_pending(&pending->is) : !key->region)
        return "a load reads either a region or a pending node";
    return NULL;
}

static const char *judge(const gvec_key *key)
{
    gvec_node *const *operands = key->operands;

    for (size_t i = 0; i < 3; i++)
        if (operands[i] &&
            (operands[i]->is.form == GVEC_NODE_SLICE || gvec_is_pair(operands[i]) ||
             (gvec_is_pending(&operands[i]->is) &&
              ((key->form != GVEC_NODE_LOAD && key->form != GVEC_NODE_SEARCH) || i != 1))))
            return "an operand has no value";
    switch (key->form) {
    case GVEC_NODE_APPLY:
        return judge_apply(key);
    case GVEC_NODE_LOAD:
        return judge_load(key);
    case GVEC_NODE_SEARCH:
        return operands[0] && key->search.length > 0 && !key->region != !operands[1]
                   ? NULL
                   : "a search takes a value, and a region or a pending node that is not empty";
    case GVEC_NODE_FIND:
        return operands[0] && gvec_type_is_integer(gvec_kind_type(operands[0]->is.kind)) &&
                       key->kind == GVEC_KIND_i64
                   ? NULL
                   : "a find takes an integer, and gives an i64";
    case GVEC_NODE_SORT:
        return operands[0] && key->sort.count > 0 &&
                       key->sort.first + key->sort.count <= key->sort.length
                   ? NULL
                   : "a sort gives some of its operand's elements";
    case GVEC_NODE_PAIR:
        return is_of_kind(operands[0], key->kind) && is_of_kind(operands[1], key->kind)
                   ? NULL
                   : "a pair has two parts of its own kind";
    case GVEC_NODE_FIT:
        return is_of_kind(operands[0], key->kind) && operands[0]->flags & GVEC_ON_HOST
                   ? NULL
                   : "only the host can check a fit";
    case GVEC_NODE_BOUND:
        return is_of_kind(operands[0], key->type == GPUVEC_U64 ? GVEC_KIND_u64 : GVEC_KIND_i64) &&
                       is_of_kind(operands[1], GVEC_KIND_i32) && key->bound.length >= 0
                   ? NULL
                   : "a bound takes a 64-bit index, a guard and a length";
    case GVEC_NODE_CONCAT:
        return is_of_kind(operands[0], key->kind) && is_of_kind(operands[1], key->kind) &&
                       key->concat.left_length > 0 && key->concat.right_length > 0
                   ? NULL
                   : "a concat joins two vectors of its own kind, neither of them empty";
    case GVEC_NODE_REDUCTION:
        if (gvec_is_empty(key->reduction.shape))
            return "a reduction is never empty";
        /* fall through */
    case GVEC_NODE_SEGMENTS:
    case GVEC_NODE_SCAN:
        if (!gvec_kind_is_wide(key->kind))
            return "a reduction accumulates in 64 bits";
        /* fall through */
    case GVEC_NODE_COPY:
        return is_of_kind(operands[0], key->kind) ? NULL : "the operand is of another kind";
    case GVEC_NODE_SLICE:
    case GVEC_NODE_BENDS:
        return NULL;
    default:
        return operand_count(key) ? "a leaf has operands" : NULL;
    }
}

static void refuse_if(gvec_graph *graph, const gvec_node *node, const char *fault)
{
    char text[GVEC_MESSAGE_BYTES / 4];

    if (!fault)
        return;
    gvec_dump(node, text, sizeof text);
    /* No mistake of the caller's has this status, so no test can take it for an expected one. */
    gvec_mistake(graph->compilation, GPUVEC_ERROR_DEVICE, "a bug in libgpuvec: %s: %s", fault,
                 text);
}

void gvec_verify_node(gvec_graph *graph, const gvec_node *node)
{
    refuse_if(graph, node, judge(&node->is));
}

static const char *judge_in_space(const gvec_node *node, gvec_shape space)
{
    const gvec_access *access = &node->is.access;

    if (node->flags & (GVEC_HAS_CONCAT | GVEC_HAS_REDUCTION) || gvec_is_pair(node))
        return "a pass can hold no concat, pair or pending node";
    if (!gvec_has_access(&node->is))
        return NULL;
    for (int32_t axis = 0; access->bends && axis < GVEC_AXES; axis++)
        if (access->bends->jump[axis] &&
            (access->bends->at[axis] < 1 || access->bends->at[axis] >= space.extent[axis]))
            return "a bend lies outside its axis";
    if (gvec_is_gather(node) && gvec_bend_words(access, space))
        return "a gather in a pass has no bends";
    if (!gvec_is_affine(node))
        return NULL;

    const gvec_byte_range reached = gvec_bytes_reached(&node->is, space);

    return reached.first >= 0 && reached.end <= node->is.region->bytes
               ? NULL
               : "an access leaves its region";
}

void gvec_verify_in_pass(gvec_graph *graph, const gvec_node *node, gvec_shape space)
{
    refuse_if(graph, node, judge_in_space(node, space));
}
