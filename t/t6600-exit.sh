#!/bin/bash
# SPDX-License-Identifier: MIT
# A process may exit, or close the library, with objects alive and a compile under way.
. "$(dirname "$0")/tap.sh"

library=$GPUVEC_TEST_BUILD/.libs/libgpuvec.so.0
[ -e "$library" ] || library=$GPUVEC_TEST_BUILD/lib/libgpuvec.so.0

# leaves BACKEND HOW: all at once, each with an empty cache and at another moment of its compile.
leaves() {
    local delay children=() child failed=0
    for delay in 0 5 20 60 150; do
        # shellcheck disable=SC2086 # The wrapper is a command and its arguments.
        GPUVEC_CACHE_DIR=$tap_scratch/$1-$2-$delay timeout 60 ${GPUVEC_TEST_WRAPPER-} \
            "$GPUVEC_TEST_BUILD/t/unload" "$library" "$1" "$2" "$delay" &
        children+=($!)
    done
    for child in "${children[@]}"; do
        wait "$child" || { echo "exit status $?" && failed=1; }
    done
    return "$failed"
}

GPUVEC_CACHE_DIR=$tap_scratch/probe "$GPUVEC_TEST_BUILD/t/unload" "$library" cuda exit 0
gpu_status=$?
for how in exit dlclose; do
    tap_check "cpu: $how with objects alive" leaves cpu "$how"
    if ((gpu_status == 77)) && [ "${GPUVEC_TEST_REQUIRE_GPU-}" != 1 ]; then
        tap_skip "cuda: $how with a compile under way" "no GPU"
    else
        tap_check "cuda: $how with a compile under way" leaves cuda "$how"
    fi
done
tap_done
