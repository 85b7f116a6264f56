/* SPDX-License-Identifier: MIT */
/* Exchanges between ranks, among the launches. */
#include "exchange.h"

#include "agenda.h"
#include "encode.h"
#include "gpuvec/program/exchange.h"
#include "gpuvec/runtime/types.h"
#include "place.h"
#include "store.h"

static gvec_exchanges *exchanges_of(gvec_scheduler *scheduler)
{
    if (!scheduler->exchanges) {
        gvec_exchanges *made = scheduler->exchanges = GVEC_NEW(scheduler->arena, gvec_exchanges, 1);

        made->outgoing = gvec_new_region(scheduler, GVEC_REGION_SCRATCH, "this rank's results");
        made->incoming = gvec_new_region(scheduler, GVEC_REGION_SCRATCH, "all ranks' results");
        made->outgoing->notes->needed = true;
    }
    return scheduler->exchanges;
}

static gvec_node *load_at(gvec_graph *graph, gvec_region *region, int64_t offset, gpuvec_type type,
                          gvec_shape shape)
{
    gvec_key key = gvec_load(graph, region, type, shape)->is;

    key.access.offset = offset;
    return gvec_intern(graph, &key);
}

void gvec_schedule_exchange(gvec_scheduler *scheduler, uint32_t how, gvec_shape shape,
                            gvec_node **arrays, size_t count)
{
    gvec_exchanges *all = exchanges_of(scheduler);
    gvec_exchange_entry *entry = GVEC_NEW(scheduler->arena, gvec_exchange_entry, 1);

    *entry = (gvec_exchange_entry){gvec_exchange_part(how, (uint64_t)gvec_elements(shape)),
                                   all->part_count++, all->outgoing->bytes};
    for (size_t i = 0; i < count && !gvec_is_empty(shape); i++) {
        const gpuvec_type type = gvec_kind_type(arrays[i]->is.kind);
        const int64_t offset = all->outgoing->bytes;

        all->incoming->bytes = all->outgoing->bytes +=
            gvec_elements(shape) * gvec_storage_size(type);
        gvec_store(scheduler, load_at(scheduler->graph, all->outgoing, offset, type, shape), shape,
                   arrays[i]);
        arrays[i] = load_at(scheduler->graph, all->incoming, offset, type, shape);
    }
    if (scheduler->agenda)
        gvec_add_to_agenda(scheduler, (gvec_entry){.exchange = entry});
    else
        gvec_place_exchange(scheduler, entry);
}

static int64_t bytes_of(const gvec_exchange_entry *entry)
{
    return (int64_t)(gvec_part_words(entry->part) * sizeof(gvec_word));
}

static gvec_touch touch_of(gvec_scheduler *scheduler, const gvec_exchange_entry *entry, bool write)
{
    const gvec_exchanges *all = scheduler->exchanges;
    const gvec_shape space = GVEC_VECTOR((int64_t)gvec_part_words(entry->part));

    return (gvec_touch){.node = load_at(scheduler->graph, write ? all->incoming : all->outgoing,
                                        entry->offset, GPUVEC_U64, space),
                        .space = space,
                        .write = write};
}

static bool can_join_latest(const gvec_scheduler *scheduler, const gvec_exchange_entry *entry,
                            gvec_opening earliest)
{
    const size_t latest = scheduler->exchanges->latest;

    if (latest <= scheduler->after_edge || earliest.moment > 2 * (latest - 1))
        return false;

    const gvec_launch *launch = scheduler->launches[latest - 1];

    return launch->part_count < GVEC_MOST_EXCHANGE_PARTS &&
           (entry->offset + bytes_of(entry) - launch->parts[0].offset) /
                   (int64_t)sizeof(gvec_word) <=
               GVEC_MOST_EXCHANGE_WORDS;
}

void gvec_place_exchange(gvec_scheduler *scheduler, const gvec_exchange_entry *entry)
{
    gvec_exchanges *all = scheduler->exchanges;
    gvec_opening earliest = {0};

    if (bytes_of(entry))
        gvec_wait_for_conflicts(&earliest, touch_of(scheduler, entry, false), false);
    if (!can_join_latest(scheduler, entry, earliest)) {
        gvec_add_lone_launch(scheduler, earliest, "an exchange between ranks")->pass.kind =
            GVEC_PASS_EXCHANGE;
        all->latest = scheduler->launch_count;
    }

    gvec_launch *launch = scheduler->launches[all->latest - 1];

    *GVEC_APPEND(scheduler->arena, gvec_exchange_entry, launch->parts, launch->part_count) = *entry;
    if (bytes_of(entry)) {
        /* Nothing writes the outgoing words again, so only this touch can conflict. */
        gvec_touch written = touch_of(scheduler, entry, true);

        written.moment = 2 * (uint32_t)(all->latest - 1);
        gvec_remember(scheduler, written);
    }
}

void gvec_encode_exchange(gvec_scheduler *scheduler, gvec_launch *launch)
{
    const gvec_exchanges *all = scheduler->exchanges;
    const gvec_exchange_entry *first = launch->parts, *last = first + launch->part_count - 1;
    const int64_t bytes = last->offset + bytes_of(last) - first->offset;
    gvec_encoder out = {
        .scheduler = scheduler, .launch = launch, .data_count = GVEC_EXCHANGE_PARTS};

    if (bytes) {
        gvec_set_address(&out, GVEC_EXCHANGE_OUTGOING, all->outgoing, first->offset, false, bytes);
        gvec_set_address(&out, GVEC_EXCHANGE_INCOMING, all->incoming, first->offset, true, bytes);
    }
    out.data[GVEC_EXCHANGE_FIRST] = first->number;
    out.data[GVEC_EXCHANGE_COUNT] = launch->part_count;
    out.data[GVEC_EXCHANGE_SIZE] = launch->part_count + (gvec_word)bytes / sizeof(gvec_word);
    for (size_t i = 0; i < launch->part_count; i++)
        out.data[out.data_count++] = first[i].part;
    gvec_finish_encoding(&out);
}
