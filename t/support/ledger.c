/* SPDX-License-Identifier: MIT */
/* Keeps the ledger's live blocks in a tree, so that a wrong release fails the running case. */
#include "ledger.h"

#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tap.h"

enum {
    POISON = 0xa5,
    MOST_POISONED_BYTES = 1 << 24 /* touching all of a huge block would commit it */
};

typedef struct block {
    uintptr_t address;
    gpuvec_memory memory;
    size_t bytes;
} block;

static int compare_blocks(const void *left, const void *right)
{
    const uintptr_t a = ((const block *)left)->address;
    const uintptr_t b = ((const block *)right)->address;

    return (a > b) - (a < b);
}

static void poison(gpuvec_memory memory, void *pointer, size_t bytes)
{
    if (memory == GPUVEC_MEMORY_HOST)
        memset(pointer, POISON, bytes < MOST_POISONED_BYTES ? bytes : MOST_POISONED_BYTES);
}

static bool refuses(const ledger *book, size_t bytes)
{
    if (book->requests >= book->first_refused && book->requests <= book->last_refused)
        return true;
    return book->byte_limit &&
           (bytes > book->byte_limit || book->live_bytes > book->byte_limit - bytes);
}

static void *allocate(void *user, gpuvec_memory memory, size_t bytes)
{
    ledger *book = user;

    book->requests++;
    if (refuses(book, bytes)) {
        book->refusals++;
        return NULL;
    }

    void *pointer = gpuvec_default_allocate(NULL, memory, bytes);

    if (!pointer)
        return NULL;

    block *entry = tap_allocate(1, sizeof *entry);

    *entry = (block){(uintptr_t)pointer, memory, bytes};
    CHECK(tsearch(entry, &book->blocks, compare_blocks) != NULL);
    poison(memory, pointer, bytes);
    book->live_blocks++;
    book->live_bytes += bytes;
    if (book->live_bytes > book->peak_bytes)
        book->peak_bytes = book->live_bytes;
    return pointer;
}

static void release(void *user, gpuvec_memory memory, void *pointer, size_t bytes)
{
    ledger *book = user;
    const block wanted = {(uintptr_t)pointer, memory, bytes};
    block *const *found = tfind(&wanted, &book->blocks, compare_blocks);

    if (!found) {
        tap_fail(__FILE__, __LINE__, "a release of %zu bytes at %p, which are not allocated", bytes,
                 pointer);
        return;
    }

    block *entry = *found;

    CHECK_INT(bytes, entry->bytes);
    CHECK_INT(memory, entry->memory);
    book->live_blocks--;
    book->live_bytes -= entry->bytes;
    poison(entry->memory, pointer, entry->bytes);
    gpuvec_default_release(NULL, entry->memory, pointer, entry->bytes);
    tdelete(&wanted, &book->blocks, compare_blocks);
    free(entry);
}

void ledger_install(ledger *book, gpuvec_options *options)
{
    CHECK_OK(NULL, gpuvec_options_set_allocator(options, allocate, release, book));
}

/* Frees the options. */
static gpuvec_context *context_with(ledger *book, gpuvec_options *options)
{
    gpuvec_context *ctx;

    ledger_install(book, options);
    if (gpuvec_context_new(options, &ctx) != GPUVEC_OK) {
        printf("Bail out! %s\n", gpuvec_context_error(NULL));
        exit(EXIT_FAILURE);
    }
    gpuvec_options_free(options);
    return ctx;
}

gpuvec_context *ledger_context(ledger *book)
{
    return context_with(book, tap_options());
}

gpuvec_context *ledger_strict_context(ledger *book)
{
    gpuvec_options *options = tap_options();

    CHECK_OK(NULL, gpuvec_options_set_strict(options, true));
    return context_with(book, options);
}

void ledger_fail_once(ledger *book, size_t nth)
{
    book->refusals = 0;
    book->first_refused = book->requests + nth;
    book->last_refused = book->first_refused;
}

void ledger_fail_from(ledger *book, size_t nth)
{
    ledger_fail_once(book, nth);
    book->last_refused = SIZE_MAX;
}

bool ledger_recover(ledger *book)
{
    book->first_refused = 0;
    book->last_refused = 0;
    return book->refusals > 0;
}
