/* SPDX-License-Identifier: MIT */
/* An allocator hook that counts, checks each release, poisons host memory and fails on request. */
#ifndef LEDGER_H
#define LEDGER_H

#include <gpuvec.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Start from zeros. It serves one thread at a time, and must outlive its contexts' objects. */
typedef struct ledger {
    size_t requests; /* refused ones too */
    size_t refusals;
    size_t live_blocks;
    size_t live_bytes; /* host and device together */
    size_t peak_bytes; /* the caller may reset it */
    size_t byte_limit; /* refuses what would take live_bytes past it; 0 for none */
    size_t first_refused;
    size_t last_refused;
    void *blocks;
} ledger;

void ledger_install(ledger *book, gpuvec_options *options);
/* A context on the running configuration that allocates through book, or the test program ends. */
gpuvec_context *ledger_context(ledger *book);
gpuvec_context *ledger_strict_context(ledger *book);

/* Refuses the nth request from now, counting from 1: that one alone, or all later ones too. */
void ledger_fail_once(ledger *book, size_t nth);
void ledger_fail_from(ledger *book, size_t nth);
/* Ends the refusals, and says whether one has happened since they were asked for. */
bool ledger_recover(ledger *book);

#ifdef __cplusplus
}
#endif

#endif
