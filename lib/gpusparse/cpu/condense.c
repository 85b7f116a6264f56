/* SPDX-License-Identifier: MIT */
/* Condenses a batch on the CPU, a group to a task, with the grouping of steps/totals.h. */
#include "condense.h"

enum {
    /* Where a group has several strands. */
    MOST_TOTALS = GSP_GROUP_BYTES / sizeof(uint64_t) / (1 + GSP_GROUP_WARPS)
};

/* What a job says of one column's values, in a form that a caller can fix. */
typedef struct terms {
    const void *values;
    uint64_t constant;
    uint32_t size, width;
    gpuvec_type type;
    gsp_reducer reducer;
} terms;

typedef struct strand {
    gsp_code_table table;
    uint64_t first, stop;
    uint64_t *totals;
} strand;

/* A row's items, listed by key. */
typedef struct row {
    uint32_t keys;
    uint32_t numbers[GSP_ROW_ITEMS], counts[GSP_ROW_ITEMS];
    uint32_t items[GSP_ROW_ITEMS][GSP_ROW_ITEMS];
} row;

GVEC_INLINE uint32_t number_at(const gsp_condense_job *job, const gsp_code_table *table,
                               uint64_t place)
{
    return gsp_look_up_number(table, gsp_get(job->keys, job->key_size == 4 ? 4 : 8, place) ^
                                         job->first_key);
}

GVEC_INLINE uint32_t item_at(const gsp_condense_job *job, uint64_t place)
{
    return job->order ? job->order[place] : (uint32_t)place;
}

/* lists is all zeros before and after. Between, it has one more than each number's list. */
GVEC_INLINE void list_by_key(const gsp_condense_job *job, const gsp_code_table *table,
                             uint64_t first, uint64_t stop, uint8_t *lists, row *listed)
{
    listed->keys = 0;
    for (uint64_t place = first; place < stop; place++) {
        const uint32_t number = number_at(job, table, place);

        if (!lists[number]) {
            listed->numbers[listed->keys] = number;
            listed->counts[listed->keys] = 0;
            lists[number] = (uint8_t)++listed->keys;
        }
        listed->items[lists[number] - 1][listed->counts[lists[number] - 1]++] = item_at(job, place);
    }
    for (uint32_t key = 0; key < listed->keys; key++)
        lists[listed->numbers[key]] = 0;
}

GVEC_INLINE uint64_t term_of(const terms *of, uint64_t item, uint32_t element)
{
    if (!of->values)
        return of->constant;
    return gvec_any_to_accumulator(of->type,
                                   gsp_get(of->values, of->size, item * of->width + element));
}

GVEC_INLINE uint64_t fold_by_pairs(const terms *of, const uint32_t *items, uint32_t count,
                                   uint32_t element)
{
    uint64_t folded[GSP_ROW_ITEMS];

    folded[0] = term_of(of, items[0], element);
    if (count == 1)
        return folded[0];
    for (uint32_t i = 1; i < count; i++)
        folded[i] = term_of(of, items[i], element);
    for (uint32_t apart = 1; apart < count; apart *= 2)
        for (uint32_t i = 0; i + apart < count; i += 2 * apart)
            folded[i] = gsp_reduce(of->reducer, of->type, folded[i], folded[i + apart]);
    return folded[0];
}

GVEC_INLINE void fold_rows(const gsp_condense_job *job, terms of, strand own)
{
    uint8_t lists[1 << GSP_NUMBER_BITS] = {0};
    row listed;

    for (uint64_t first = own.first; first < own.stop; first += GSP_ROW_ITEMS) {
        list_by_key(job, &own.table, first, gsp_min(first + GSP_ROW_ITEMS, own.stop), lists,
                    &listed);
        for (uint32_t key = 0; key < listed.keys; key++) {
            uint64_t *total = own.totals + (size_t)listed.numbers[key] * of.width;

            for (uint32_t e = 0; e < of.width; e++)
                total[e] = gsp_reduce(of.reducer, of.type, total[e],
                                      fold_by_pairs(&of, listed.items[key], listed.counts[key], e));
        }
    }
}

GVEC_INLINE void fold_in_turn(const gsp_condense_job *job, terms of, strand own)
{
    for (uint64_t place = own.first; place < own.stop; place++) {
        uint64_t *total = own.totals + (size_t)number_at(job, &own.table, place) * of.width;
        const uint32_t item = item_at(job, place);

        for (uint32_t e = 0; e < of.width; e++)
            total[e] = gsp_reduce(of.reducer, of.type, total[e], term_of(&of, item, e));
    }
}

GVEC_INLINE void fold_strand(const gsp_condense_job *job, terms of, strand own)
{
    for (uint32_t i = 0; i < own.table.room * of.width; i++)
        own.totals[i] = job->identity;
    if (gsp_keeper_for(own.table.room, of.width) == GSP_STRAND_TEAMS)
        fold_in_turn(job, of, own);
    else
        fold_rows(job, of, own);
}

GVEC_INLINE terms as_sums(terms of, gpuvec_type type)
{
    of.reducer = GSP_SUM;
    of.type = type;
    of.size = gvec_storage_size(type);
    return of;
}

/* The commonest folds get code of their own. */
static void condense_strand(const gsp_condense_job *job, strand own)
{
    const terms of = {job->values, job->constant, job->size, job->width, job->type, job->reducer};

    if (of.reducer == GSP_SUM && of.type == GPUVEC_F32)
        fold_strand(job, as_sums(of, GPUVEC_F32), own);
    else if (of.reducer == GSP_SUM && of.type == GPUVEC_F64)
        fold_strand(job, as_sums(of, GPUVEC_F64), own);
    else
        fold_strand(job, of, own);
}

static void condense_group(void *user, size_t task, size_t worker)
{
    const gsp_condense_job *job = *(const gsp_condense_job *const *)user;
    const uint32_t shares = job->grouping.first_shares[job->grouping.parts];
    const gsp_group group =
        gsp_group_at(&job->grouping, (uint32_t)task % shares, (uint32_t)task / shares);
    const uint32_t strands = gsp_group_strands(job->table.room, job->width);
    const uint32_t items = gsp_strand_items(group, strands), length = job->table.room * job->width;
    const uint64_t stop = (uint64_t)group.first + group.count;
    uint64_t *totals = job->by_group + (size_t)group.index * length, next[MOST_TOTALS];

    (void)worker;
    for (uint64_t i = 0, first = group.first; i < strands; i++, first += items) {
        condense_strand(job, (strand){gsp_table_of_part(job->table, group.part), first,
                                      gsp_min(first + items, stop), i ? next : totals});
        for (uint32_t at = 0; i && at < length; at++)
            totals[at] = gsp_reduce(job->reducer, job->type, totals[at], next[at]);
    }
}

gpuvec_status gsp_cpu_condense(gpuvec_context *ctx, const gsp_condense_job *job)
{
    gsp_list_first_code(&job->table);
    gpuvec_private_parallel_for(ctx, gsp_group_count(&job->grouping), condense_group, &job);
    return GPUVEC_OK;
}
