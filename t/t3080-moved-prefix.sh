#!/bin/bash
# SPDX-License-Identifier: MIT
# The library finds the helper program that lies near it, wherever the two have been moved.
. "$(dirname "$0")/tap.sh"

library=$GPUVEC_TEST_BUILD/.libs/libgpuvec.so.0
[ -e "$library" ] || library=$GPUVEC_TEST_BUILD/lib/libgpuvec.so.0
helper=libexec/gpuvec/gpuvec-nvrtc-0
prefix="$tap_scratch/a moved prefix"
export GPUVEC_CACHE_DIR=off
unset GPUVEC_JIT_HELPER

mkdir -p "$prefix/lib" "$prefix/${helper%/*}" "$tap_scratch/links"
cp "$library" "$prefix/lib"
ln -s "$prefix/lib/libgpuvec.so.0" "$tap_scratch/links"

# says FOLDER LIBRARY PATTERN
says() {
    cd "$1" && tap_built t/compiling/status "$2" | tee /dev/stderr | grep -qE "$3"
}

from_nvrtc='^[0-9]+\.[0-9]+, .*nvrtc|^NVRTC was not found'
tap_check "the library as built reaches its helper" says . "$library" "$from_nvrtc"
cp "$GPUVEC_TEST_BUILD/$helper" "$prefix/$helper"
tap_check "so does a copy in another prefix" says "$prefix" ./lib/libgpuvec.so.0 "$from_nvrtc"

# A stand-in shows which helper runs.
printf '#!/bin/sh\nexit 7\n' >"$prefix/$helper"
tap_check "the copy uses the helper of its own prefix" \
    says "$prefix" ./lib/libgpuvec.so.0 'with status 7'
tap_check "also when it is loaded through a link" \
    says "$tap_scratch" links/libgpuvec.so.0 'with status 7'

passes_it_over() {
    tap_built t/compiling/status "$prefix/lib/libgpuvec.so.0" | tee /dev/stderr |
        grep -qE "$from_nvrtc|does not start"
}

if [ "$EUID" != 12345 ] && chown 12345 "$prefix/$helper" 2>/dev/null; then
    tap_check "a helper that another user put there is not run" passes_it_over
else
    tap_skip "a helper that another user put there is not run" "no right to chown"
fi
tap_done
