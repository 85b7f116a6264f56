#!/bin/sh
# SPDX-License-Identifier: MIT
# NumPy reads a saved map, and writes files that open or are refused with their cause.
# shellcheck source=t/tap.sh
. "$(dirname "$0")/tap.sh"
# shellcheck source=t/exchange/with-numpy.sh
. "$GPUVEC_TEST_SOURCE/t/exchange/with-numpy.sh"

# Many short programs run, and what they test is the same on every back end.
export GPUVEC_BACKEND=cpu
GPUVEC_TEST_WRAPPER=
run_with_numpy 'saved maps and NumPy' ../sparse/map_files.py \
    "$GPUVEC_TEST_BUILD/t/sparse/map-file" "$tap_scratch"
