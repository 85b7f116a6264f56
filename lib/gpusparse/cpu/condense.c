/* SPDX-License-Identifier: MIT */
/* Condenses a batch on the CPU, a group to a task, with the grouping of steps/totals.h. */
#include "condense.h"

/* A row's items, listed by key. */
typedef struct row {
    uint32_t keys;
    uint32_t numbers[GSP_ROW_ITEMS], counts[GSP_ROW_ITEMS];
    uint8_t items[GSP_ROW_ITEMS][GSP_ROW_ITEMS];
} row;

/* lists is all zeros before and after. Between, it has one more than each number's list. */
GVEC_INLINE void list_by_key(const gsp_condense_job *job, uint64_t first, uint32_t count,
                             uint8_t *lists, row *listed)
{
    const gsp_code_table *table = &job->table;
    const uint64_t first_key = table->first_code - job->keys.packing.base;

    listed->keys = 0;
    for (uint32_t i = 0; i < count; i++) {
        const uint64_t held =
            gsp_get(job->keys.data, job->keys.size == 4 ? 4 : 8, first + i) ^ first_key;
        const uint32_t number =
            gsp_number_of(table, held, gsp_glimpse_cell(table, gsp_home_cell(table, held)));

        if (!lists[number]) {
            listed->numbers[listed->keys] = number;
            listed->counts[listed->keys] = 0;
            lists[number] = (uint8_t)++listed->keys;
        }
        listed->items[lists[number] - 1][listed->counts[lists[number] - 1]++] = (uint8_t)i;
    }
    for (uint32_t key = 0; key < listed->keys; key++)
        lists[listed->numbers[key]] = 0;
}

GVEC_INLINE uint64_t fold_by_pairs(const gsp_condense_job *job, uint64_t first,
                                   const uint8_t *items, uint32_t count, uint32_t element)
{
    uint64_t terms[GSP_ROW_ITEMS];

    terms[0] = gsp_term_of(job, first + items[0], element);
    if (count == 1)
        return terms[0];
    for (uint32_t i = 1; i < count; i++)
        terms[i] = gsp_term_of(job, first + items[i], element);
    for (uint32_t apart = 1; apart < count; apart *= 2)
        for (uint32_t i = 0; i + apart < count; i += 2 * apart)
            terms[i] = gsp_reduce(job->reducer, job->type, terms[i], terms[i + apart]);
    return terms[0];
}

GVEC_INLINE void fold_strand(const gsp_condense_job *job, uint64_t strand, uint64_t *totals)
{
    const uint64_t stop = gsp_min((strand + 1) * job->strand_items, job->items);
    uint8_t lists[GSP_MOST_TOTALS] = {0};
    row listed;

    for (uint32_t i = 0; i < job->table.room * job->width; i++)
        totals[i] = job->identity;
    for (uint64_t first = strand * job->strand_items; first < stop; first += GSP_ROW_ITEMS) {
        list_by_key(job, first, (uint32_t)gsp_min(stop - first, GSP_ROW_ITEMS), lists, &listed);
        for (uint32_t key = 0; key < listed.keys; key++) {
            uint64_t *total = totals + (size_t)listed.numbers[key] * job->width;

            for (uint32_t e = 0; e < job->width; e++)
                total[e] =
                    gsp_reduce(job->reducer, job->type, total[e],
                               fold_by_pairs(job, first, listed.items[key], listed.counts[key], e));
        }
    }
}

GVEC_INLINE void sum_strand(gsp_condense_job job, gpuvec_type type, uint64_t strand,
                            uint64_t *totals)
{
    job.reducer = GSP_SUM;
    job.type = type;
    job.size = gvec_storage_size(type);
    fold_strand(&job, strand, totals);
}

/* The commonest folds get code of their own. */
static void condense_strand(gsp_condense_job job, uint64_t strand, uint64_t *totals)
{
    if (job.reducer == GSP_SUM && job.type == GPUVEC_F32)
        sum_strand(job, GPUVEC_F32, strand, totals);
    else if (job.reducer == GSP_SUM && job.type == GPUVEC_F64)
        sum_strand(job, GPUVEC_F64, strand, totals);
    else
        fold_strand(&job, strand, totals);
}

static void condense_group(void *user, size_t group, size_t worker)
{
    const gsp_condense_job job = *(const gsp_condense_job *)user;
    const uint32_t length = job.table.room * job.width;
    uint64_t *totals = job.by_group + group * length, next[GSP_MOST_TOTALS];

    (void)worker;
    condense_strand(job, group * GSP_STRANDS, totals);
    for (uint32_t strand = 1; strand < GSP_STRANDS; strand++) {
        condense_strand(job, group * GSP_STRANDS + strand, next);
        for (uint32_t i = 0; i < length; i++)
            totals[i] = gsp_reduce(job.reducer, job.type, totals[i], next[i]);
    }
}

gpuvec_status gsp_cpu_condense(gpuvec_context *ctx, const gsp_condense_job *job)
{
    gsp_condense_job shared = *job;

    gpuvec_private_parallel_for(ctx, job->groups, condense_group, &shared);
    return GPUVEC_OK;
}
