#!/bin/sh
# SPDX-License-Identifier: MIT
# A map that was saved in format version 1 opens, with all that it held.
# shellcheck disable=SC2317 # tap_check calls the functions.
# shellcheck source=t/tap.sh
. "$(dirname "$0")/tap.sh"

holds_the_sample() {
    tap_built t/sparse/map-file print "$1" >"$tap_scratch/printed" && diff - "$tap_scratch/printed" <<END
i64 -5 40
mass: 1 f64, by a + b + 1, mask none
  background -1
  values 2 4.5
set: 2 bool, by or, mask none
  background 0 0
  values 0 1 1 0
größe/x: 2 i16, by max, mask set
  background -7 -8
  values -7 4 5 -8
visits: 1 u32, by count, mask none
  background 0
  values 1 2
END
}

saves_the_sample() {
    tap_built t/sparse/map-file sample "$tap_scratch/new.npz" && holds_the_sample "$tap_scratch/new.npz"
}

kept=$GPUVEC_TEST_SOURCE/t/sparse/format-1.npz
if "$GPUVEC_TEST_BUILD/t/sparse/map-file" print "$kept" 2>&1 | grep -q 'without libzip'; then
    tap_skip 'saved maps' 'no libzip'
    tap_done
fi
[ "${GPUVEC_TEST_REQUIRE_GPU-}" != 1 ] || export GPUVEC_BACKEND=cuda
tap_check 'the kept file of version 1 opens' holds_the_sample "$kept"
tap_check 'a new file holds the same' saves_the_sample
tap_done
