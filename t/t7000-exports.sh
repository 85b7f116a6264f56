#!/bin/bash
# SPDX-License-Identifier: MIT
# The libraries export what their headers declare and no more, and load with no CUDA library.
. "$(dirname "$0")/tap.sh"

# The functions that these headers mark with GPUVEC_API.
declared() {
    cat "$@" | grep -v '^#' | tr '\n' ' ' | grep -oE 'GPUVEC_API [^(;]+\(' |
        sed -E 's/.*[ *]([a-z0-9_]+)\($/\1/' | sort -u
}

# exported FILE VERSION_PATTERN
exported() {
    nm -D --defined-only "$1" | awk '$2 != "A" { print $3 }' | grep -E "$2" | sed 's/@.*//' | sort -u
}

exports_the_api() {
    local headers
    mapfile -t headers < <(find "$GPUVEC_TEST_SOURCE/include" -name "$1*.h" ! -name '*-mpi.h')
    diff <(declared "${headers[@]}") <(exported "$2" "@@${1^^}_[0-9]")
}

exports_only_the_mpi_api() {
    diff <(declared "$GPUVEC_TEST_SOURCE/include/gpuvec-mpi.h") <(exported "$1" .) &&
        diff <(exported "$1" .) <(exported "$1" '@@GPUVEC_MPI_[0-9]')
}

exports_only_private_besides() {
    local headers
    mapfile -t headers < <(find "$GPUVEC_TEST_SOURCE/lib/$1" -name '*.h')
    diff <(declared "${headers[@]}") <(exported "$2" "@@${1^^}_PRIVATE_") || return
    diff <(exported "$2" .) <(exported "$2" "@@${1^^}_")
}

needs_only_system_libraries() {
    readelf -d "$1" >"$tap_scratch/dynamic" && grep -q 'NEEDED.*libc\.' "$tap_scratch/dynamic" &&
        ! grep -E 'NEEDED.*lib(cu|nv|mpi|gomp|graphblas)' "$tap_scratch/dynamic"
}

stays_loaded() {
    readelf -d "$1" | grep NODELETE
}

# Names that C++ mangles, or that start with an underscore, cannot clash with a C program's.
prefixes_its_globals() {
    nm -g --defined-only "$1" | awk '$2 ~ /^[TDBR]$/ { print $3 }' >"$tap_scratch/globals"
    [ -s "$tap_scratch/globals" ] && ! grep -vE "^($2|_)" "$tap_scratch/globals"
}

declare -A hidden_prefix=([gpuvec]=gvec_ [gpusparse]=gsp_)
for name in gpuvec gpusparse; do
    library=$GPUVEC_TEST_BUILD/.libs/lib$name
    tap_check "lib$name exports its API, with versions" exports_the_api $name "$library.so"
    tap_check "lib$name's other exports are its private ones" \
        exports_only_private_besides $name "$library.so"
    tap_check "lib$name needs no CUDA, MPI or OpenMP library" \
        needs_only_system_libraries "$library.so"
    tap_check "dlclose does not unmap lib$name" stays_loaded "$library.so"
    if [ -f "$library.a" ]; then
        tap_check "lib$name.a keeps to its prefixes" \
            prefixes_its_globals "$library.a" "${name}_|${hidden_prefix[$name]}"
    else
        tap_skip "lib$name.a keeps to its prefixes" "no static library"
    fi
done

library=$GPUVEC_TEST_BUILD/.libs/libgpuvec-mpi
if [ -f "$library.so" ]; then
    tap_check "libgpuvec-mpi exports only its API, with versions" exports_only_the_mpi_api "$library.so"
    tap_check "dlclose does not unmap libgpuvec-mpi" stays_loaded "$library.so"
else
    tap_skip "libgpuvec-mpi exports only its API, with versions" "a build without MPI"
fi
if [ -f "$library.a" ]; then
    tap_check "libgpuvec-mpi.a keeps to its prefixes" \
        prefixes_its_globals "$library.a" 'gpuvec_mpi_|gpusparse_mpi_|gmpi_'
fi
tap_done
