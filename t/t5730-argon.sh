#!/bin/sh
# SPDX-License-Identifier: MIT
# argon's cell list gives the forces of all pairs, and its steps conserve energy.

# shellcheck source=t/examples/common.sh
. "$(dirname "$0")/examples/common.sh"

# The crystal's potential is the sum over the 54 lattice points within the cutoff.
# melts N STEPS CELLS
melts() {
    run argon "$1" "$2"
    begins "atoms $((4 * $1 * $1 * $1)) cells $3 steps $2" \
        "first temperature 1.440000 potential -6.332812 energy -4.172812"
    between temperature 0.5 1.3
    between drift -1e-3 1e-3
    between error 0 1e-11
}

# With four cells along an edge, most cells are not an atom's neighbours.
unless_quick "864 atoms feel all pairs' forces, and keep their energy" melts 6 40 64
everywhere "three cells along an edge, the fewest, count no pair twice" melts 5 12 27
on_cpu "the number of threads changes no digit" repeats argon 7 3
on_cpu "N = 4" refuses "N must be a whole number from 5" argon 4
tap_done
