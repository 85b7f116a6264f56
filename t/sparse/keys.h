/* SPDX-License-Identifier: MIT */
/* Functions for formulas that make 64-bit keys. */
#ifndef T_SPARSE_KEYS_H
#define T_SPARSE_KEYS_H

/* wide(x) scatters x over 64 bits. So does alike(x), but a census takes all its keys for one, if
 * the batch starts with alike(0): it is gsp_unmix of numbers with the same part and level. */
#define KEY_FUNCTIONS                                                                              \
    "def wide(x) = u64(random_bits(1, x)) << 32 | random_bits(2, x);"                              \
    "def folded(x) = x ^ x >> 32;"                                                                 \
    "def alike(x) = folded(folded((u64(x) << 32) * 0xcfee444d8b59a89b) * 0xf1de83e19937733d);"

#endif
