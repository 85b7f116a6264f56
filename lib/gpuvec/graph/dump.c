/* SPDX-License-Identifier: MIT */
/* A node as text, such as ADD_f32(load.f32[x+0 by 0,1](), constant.f32[0x3f800000]()). */
#include "dump.h"

#include <gpuvec.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "access.h"
#include "gpuvec/runtime/types.h"

enum {
    MOST_LEVELS = 4
};

typedef struct page {
    char *end;
    size_t room;
} page;

static __attribute__((format(printf, 2, 3))) void put(page *out, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    vsnprintf(out->end, out->room, format, args);
    va_end(args);

    const size_t length = strlen(out->end);

    out->end += length;
    out->room -= length;
}

static void put_access(page *out, const gvec_key *key)
{
    const gvec_access *access = &key->access;
    int32_t axis = 0;

    while (axis < GVEC_LAST_AXIS - 1 && !gvec_moves_along(access, axis))
        axis++;
    put(out, "[%s%+" PRId64 " by ", key->region ? key->region->name : "", access->offset);
    for (; axis < GVEC_AXES; axis++) {
        put(out, "%" PRId64, access->stride[axis]);
        if (access->bends && access->bends->jump[axis])
            put(out, " and %+" PRId64 " from %" PRId64, access->bends->jump[axis],
                access->bends->at[axis]);
        put(out, axis == GVEC_LAST_AXIS ? "]" : ",");
    }
}

static void put_details(page *out, const gvec_key *key)
{
    if (key->form == GVEC_NODE_CONSTANT)
        put(out, "[%#" PRIx64 "]", key->constant);
    else if (key->form == GVEC_NODE_BOUND)
        put(out, "[below %" PRId64 "]", key->bound.length);
    else if (key->form == GVEC_NODE_CONCAT)
        put(out, "[%" PRId64 ",%" PRId64 "]", key->concat.left_length, key->concat.right_length);
    else if (gvec_has_access(key))
        put_access(out, key);
}

static void put_node(page *out, const gvec_node *node, uint32_t level)
{
    static const char *const forms[GVEC_NODE_FORMS] = {[GVEC_NODE_CONSTANT] = "constant",
                                                       [GVEC_NODE_NUMBER] = "number",
                                                       [GVEC_NODE_FIT] = "fit",
                                                       [GVEC_NODE_PARAMETER] = "parameter",
                                                       [GVEC_NODE_APPLY] = "select",
                                                       [GVEC_NODE_PAIR] = "pair",
                                                       [GVEC_NODE_BOUND] = "bound",
                                                       [GVEC_NODE_COORDINATE] = "coordinate",
                                                       [GVEC_NODE_LOAD] = "load",
                                                       [GVEC_NODE_CONCAT] = "concat",
                                                       [GVEC_NODE_REDUCTION] = "reduction",
                                                       [GVEC_NODE_SEGMENTS] = "segments",
                                                       [GVEC_NODE_SCAN] = "scan",
                                                       [GVEC_NODE_SORT] = "sort",
                                                       [GVEC_NODE_SEARCH] = "search",
                                                       [GVEC_NODE_FIND] = "find",
                                                       [GVEC_NODE_COPY] = "copy",
                                                       [GVEC_NODE_SLICE] = "slice",
                                                       [GVEC_NODE_BENDS] = "bends",
                                                       [GVEC_NODE_FINISH] = "finish"};
    const gvec_key *key = &node->is;
    const char *separator = "";

    if (key->form == GVEC_NODE_APPLY && gvec_operations[key->opcode].name)
        put(out, "%s", gvec_operations[key->opcode].name);
    else
        put(out, "%s.%s", forms[key->form], gpuvec_type_name(gvec_kind_type(key->kind)));
    put_details(out, key);
    put(out, "(");
    for (size_t i = 0; i < 3; i++) {
        if (!key->operands[i])
            continue;
        put(out, "%s", separator);
        separator = ", ";
        if (level == MOST_LEVELS)
            put(out, "...");
        else
            put_node(out, key->operands[i], level + 1);
    }
    put(out, ")");
}

void gvec_dump(const gvec_node *node, char *text, size_t room)
{
    put_node(&(page){text, room}, node, 1);
}
