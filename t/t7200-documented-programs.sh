#!/bin/bash
# SPDX-License-Identifier: MIT
# The programs in the README and the manual compile, run, and print what the text says.
. "$(dirname "$0")/tap.sh"
# shellcheck source=t/fortran/compiler.sh
. "$GPUVEC_TEST_SOURCE/t/fortran/compiler.sh"

shopt -s nullglob
read -ra cc <<<"${GPUVEC_TEST_CC:-cc}"
read -ra cxx <<<"${GPUVEC_TEST_CXX-c++}"
read -ra nvcc <<<"${GPUVEC_TEST_NVCC-}"
flags=(-I"$GPUVEC_TEST_SOURCE/include" -L"$GPUVEC_TEST_BUILD/.libs" -lgpusparse -lgpuvec -lm)
export LD_LIBRARY_PATH=$GPUVEC_TEST_BUILD/.libs${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}

# extract DOCUMENT PREFIX: section 3 pages, the tutorial and the README must hold a program.
extract() {
    awk -v prefix="$2" -f "$GPUVEC_TEST_SOURCE/t/extract-examples.awk" "$1" || return
    [[ $1 == *.7 && $1 != *tutorial.7 ]] || compgen -G "$2-*.c*"
}

# runs PROGRAM [LAUNCHER...]
runs() {
    mkdir "$1.folder" && cd "$1.folder" && "${@:2}" "$1" >"$1.printed" || return
    [ ! -f "$1.out" ] || diff "$1.out" "$1.printed"
}

compiles_and_runs() {
    "${cc[@]}" -std=c11 -Wall -Wextra -Werror -o "$1" "$1.c" "${flags[@]}" && runs "$1"
}

# On two ranks. Containers often run tests as root, on one core.
mpi_compiles_and_runs() {
    OMPI_CC=${cc[0]} mpicc "${cc[@]:1}" -std=c11 -Wall -Wextra -Werror -o "$1" "$1.c" -lgpuvec-mpi \
        "${flags[@]}" &&
        OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 runs "$1" timeout 120 \
            mpirun -n 2 --host localhost:2 --oversubscribe --bind-to none --mca pml ob1 \
            --mca btl self,vader --mca btl_vader_single_copy_mechanism none \
            --mca mpi_yield_when_idle 1 --mca oob_tcp_if_include lo </dev/null
}

cxx_compiles_and_runs() {
    "${cxx[@]}" -std=c++17 -Wall -Wextra -Werror -o "$1" "$1.cc" "${flags[@]}" && runs "$1"
}

fortran_compiles_and_runs() {
    compile_fortran_modules && link_fortran "$1" "$1.f90" && runs "$1"
}

# The back end's name is refused, so no context can be made.
reports_a_failure() {
    cd "$1.folder" && ! GPUVEC_BACKEND=absent "$1" >printed 2>errors && diff /dev/null printed &&
        grep GPUVEC_BACKEND errors
}

check_cuda_program() {
    if ((${#nvcc[@]} == 0)); then
        tap_skip "${1##*/} compiles and runs" "a build without CUDA"
        return
    fi
    tap_check "${1##*/} compiles" "${nvcc[@]}" -std=c++17 --extended-lambda -o "$1" "$1.cu" "${flags[@]}"
    if nvidia-smi -L >/dev/null 2>&1 || [ "${GPUVEC_TEST_REQUIRE_GPU-}" = 1 ]; then
        tap_check "${1##*/} runs" runs "$1"
    else
        tap_skip "${1##*/} runs" "no GPU"
    fi
}

for document in "$GPUVEC_TEST_SOURCE"/{README.md,doc/man/*.[37]}; do
    prefix=$tap_scratch/${document##*/}
    if grep -qE 'gpusparse_(map|mpi)_save\(map' "$document" &&
        ! grep -q 'define HAVE_LIBZIP' "$GPUVEC_TEST_BUILD/config.h"; then
        tap_skip "${document##*/} has programs that run" "no libzip"
        continue
    fi
    tap_check "${document##*/} gives up its programs" extract "$document" "$prefix"
    for program in "$prefix"-*.c; do
        if ! grep -q 'gpuvec-mpi\.h' "$program"; then
            tap_check "${program##*/} compiles and runs" compiles_and_runs "${program%.c}"
        elif [ -f "$GPUVEC_TEST_BUILD/.libs/libgpuvec-mpi.so" ] && command -v mpirun >/dev/null; then
            tap_check "${program##*/} compiles and runs" mpi_compiles_and_runs "${program%.c}"
        else
            tap_skip "${program##*/} compiles and runs" "no Open MPI"
        fi
        [[ $document != */README.md ]] ||
            tap_check "${program##*/} reports a failure" reports_a_failure "${program%.c}"
    done
    for program in "$prefix"-*.cc; do
        if ((${#cxx[@]})); then
            tap_check "${program##*/} compiles and runs" cxx_compiles_and_runs "${program%.cc}"
        else
            tap_skip "${program##*/} compiles and runs" "a C++17 compiler"
        fi
    done
    for program in "$prefix"-*.f90; do
        if has_fortran; then
            tap_check "${program##*/} compiles and runs" fortran_compiles_and_runs "${program%.f90}"
        else
            tap_skip "${program##*/} compiles and runs" "no gfortran"
        fi
    done
    for program in "$prefix"-*.cu; do
        check_cuda_program "${program%.cu}"
    done
done
tap_done
