#!/bin/bash
# SPDX-License-Identifier: MIT
# The manual covers every public symbol, refers only to pages that exist, and is well formed.
. "$(dirname "$0")/tap.sh"

cd "$GPUVEC_TEST_SOURCE/doc/man" || exit
"$GPUVEC_TEST_SOURCE/scripts/man-names" ./*.[137] | sort >"$tap_scratch/names"

# Fails on, and prints, the names on standard input that no page has.
all_have_pages() {
    sort -u >"$tap_scratch/wanted"
    [ -s "$tap_scratch/wanted" ] && ! grep -vxFf "$tap_scratch/names" "$tap_scratch/wanted"
}

symbols_have_pages() {
    nm -D --defined-only "$GPUVEC_TEST_BUILD/.libs/$1.so" |
        sed -nE 's/.* (.*)@@(GPUVEC|GPUSPARSE|GPUVEC_MPI)_[0-9].*/\1/p' | all_have_pages
}

references_have_pages() {
    sed 's/\\-/-/g; s/\\%//g' ./*.[137] |
        sed -nE 's/^\.(BR|IR|MR|Xr) (gpu(vec|sparse)[^ ]*) \(?[137].*/\2/p' | all_have_pages
}

# no_name_has_two_pages PAGE...
no_name_has_two_pages() {
    ! "$GPUVEC_TEST_SOURCE/scripts/man-names" "$@" | sort | uniq -d | grep .
}

tap_check "every public symbol of libgpuvec has a page" symbols_have_pages libgpuvec
tap_check "every public symbol of libgpusparse has a page" symbols_have_pages libgpusparse
if [ -f "$GPUVEC_TEST_BUILD/.libs/libgpuvec-mpi.so" ]; then
    tap_check "every public symbol of libgpuvec-mpi has a page" symbols_have_pages libgpuvec-mpi
else
    tap_skip "every public symbol of libgpuvec-mpi has a page" "a build without MPI"
fi
tap_check "every page that is referred to exists" references_have_pages
tap_check "no command has two pages" no_name_has_two_pages ./*.1
tap_check "no other name has two pages" no_name_has_two_pages ./*.[37]
if command -v mandoc >/dev/null; then
    tap_check "mandoc finds no fault" mandoc -Tlint -Wwarning ./*.[137]
else
    tap_skip "mandoc finds no fault" "no mandoc"
fi
tap_done
