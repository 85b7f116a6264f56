# SPDX-License-Identifier: MIT
# shellcheck shell=sh
# Sourced by the tests that start ranks, all on this machine, with the mpirun on PATH.

# shellcheck source=t/examples/common.sh
. "$(dirname "$0")/examples/common.sh"

# needs_ranks PROGRAM: skips the whole test if it cannot be run.
needs_ranks() {
    [ ! -x "$GPUVEC_TEST_BUILD/$1" ] || ! command -v mpirun >/dev/null || return 0
    tap_skip "$1 on several ranks" "no Open MPI"
    tap_done
}

# launch RANKS PROGRAM ARGUMENT...: leaves its output in the files out and err. The ranks talk
# through shared memory. Containers often run tests as root, on fewer cores than ranks.
launch() {
    ranks=$1 program=$2
    shift 2
    # shellcheck disable=SC2086 # The wrapper is a command with its options.
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMP_NUM_THREADS=1 \
        timeout "${GPUVEC_TEST_MPI_SECONDS:-300}" \
        mpirun -n "$ranks" --host "localhost:$ranks" --oversubscribe --bind-to none --mca pml ob1 \
        --mca btl self,vader --mca btl_vader_single_copy_mechanism none --mca mpi_yield_when_idle 1 \
        --mca oob_tcp_if_include lo --mca odls_base_sigkill_timeout 0 ${GPUVEC_TEST_WRAPPER-} \
        "$GPUVEC_TEST_BUILD/$program" "$@" </dev/null >raw 2>err
    status=$?
    drop_checker_lines
    return "$status"
}

# passes RANKS PROGRAM: a C test's cases, in the configuration that is running, and in a new folder.
passes() {
    cd "$(mktemp -d job.XXXXXX)" || exit
    export GPUVEC_TEST_ON="${where:-cpu}"
    launch "$1" "t/mpi/$2" || fail "exit status $?: $(cat out err)"
    awk -v ranks="$1" '/^1\.\.[1-9]/ { ended++ } END { exit ended != ranks }' out ||
        fail "not every rank ended: $(cat out err)"
}

# on_ranks TITLE PROGRAM RANKS...
on_ranks() {
    topic=$1 tested=$2
    shift 2
    for count; do
        everywhere "$topic, with mpirun -n $count" passes "$count" "$tested"
    done
}
