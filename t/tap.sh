# SPDX-License-Identifier: MIT
# shellcheck shell=sh
# Sourced by shell tests: prints TAP, and says where things are. `make check` and run-tests set
# these variables; the defaults serve a test that is run by hand after ./bootstrap.
#
#   GPUVEC_TEST_SOURCE   the source tree, or a staged folder, which has only the $(test_files)
#   GPUVEC_TEST_BUILD    built programs, such as $GPUVEC_TEST_BUILD/doc/examples/pagerank
#   GPUVEC_TEST_DATA     real input files; the folder may be absent
#   GPUVEC_TEST_WRAPPER  a command, such as compute-sanitizer, to put before each built program

: "${GPUVEC_TEST_SOURCE:=$(cd "$(dirname "$0")/.." && pwd)}"
if [ -z "${GPUVEC_TEST_BUILD-}" ]; then
    GPUVEC_TEST_BUILD=$GPUVEC_TEST_SOURCE
    [ ! -f "$GPUVEC_TEST_SOURCE/build/Makefile" ] || GPUVEC_TEST_BUILD=$GPUVEC_TEST_SOURCE/build
fi
: "${GPUVEC_TEST_DATA:=$GPUVEC_TEST_SOURCE/../shared/data}"
export GPUVEC_TEST_SOURCE GPUVEC_TEST_BUILD GPUVEC_TEST_DATA

tap_count=0
tap_failures=0
tap_scratch=$(mktemp -d)
trap 'rm -rf "$tap_scratch"' EXIT

# tap_check TITLE COMMAND...: passes if the command does, and otherwise shows its output.
tap_check() {
    tap_title=$1
    shift
    tap_count=$((tap_count + 1))
    if ("$@") >"$tap_scratch/.output" 2>&1; then
        echo "ok $tap_count - $tap_title"
    else
        awk '{ print "# " $0 }' "$tap_scratch/.output"
        echo "not ok $tap_count - $tap_title"
        tap_failures=$((tap_failures + 1))
    fi
}

# tap_skip TITLE WHAT_IS_MISSING
tap_skip() {
    tap_count=$((tap_count + 1))
    echo "ok $tap_count - $1 # SKIP $2"
}

# tap_built PATH ARGUMENT...: runs a built program, such as doc/examples/pagerank.
tap_built() {
    tap_program=$1
    shift
    ${GPUVEC_TEST_WRAPPER-} "$GPUVEC_TEST_BUILD/$tap_program" "$@"
}

# Ends the test.
tap_done() {
    echo "1..$tap_count"
    exit $((tap_failures > 0))
}
