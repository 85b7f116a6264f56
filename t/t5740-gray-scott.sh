#!/bin/sh
# SPDX-License-Identifier: MIT
# gray-scott agrees with a dense grid and a known answer, and a restart changes no bit.

# shellcheck source=t/examples/common.sh
. "$(dirname "$0")/examples/common.sh"

# The count and the means are those of a NumPy version, from the state after one step.
agrees_and_draws() {
    run gray-scott 20 150 slice.svg
    begins "cells 2560 steps 150"
    between u 0.61965214 0.61965216
    between v 0.13334206 0.13334208
    between difference 0 0
    grep -q '^<path stroke="#ffffff" d=".*M5 10H15' slice.svg || fail "no hole: $(cat slice.svg)"
    grep -q '^<path stroke="#b4411e" d="M' slice.svg || fail "no deep red: $(cat slice.svg)"
}

restarts() {
    rm -f state.npz
    run gray-scott --no-check 20 90 whole.svg
    mv out whole
    run gray-scott --no-check 20 37 slice.svg state.npz
    run gray-scott --no-check 20 90 slice.svg state.npz
    holds err "going on from step 37"
    holds err "53 steps in"
    same whole out
    same whole.svg slice.svg
}

refuses_checkpoints() {
    run gray-scott --no-check 12 5 a.svg small.npz
    cp small.npz kept.npz
    refuses "other cells than the shell of N = 14" gray-scott 14 9 a.svg small.npz
    refuses "at step 5, which is past STEPS = 4" gray-scott 12 4 a.svg small.npz
    same kept.npz small.npz
    head -c 300 kept.npz >cut.npz
    refuses "cut.npz" gray-scott 12 9 a.svg cut.npz
    refuses "absent/a.npz" gray-scott 12 1 a.svg absent/a.npz
}

everywhere "20 cells across agree with the dense grid, and are drawn" agrees_and_draws
if "$GPUVEC_TEST_BUILD/doc/examples/gray-scott" 12 1 a.svg a.npz 2>&1 | grep -q 'without libzip'; then
    tap_skip "checkpoints" "no libzip"
else
    everywhere "a restarted run has the bits of an unbroken one" restarts
    on_cpu "checkpoints that do not fit, or cannot be read or written" refuses_checkpoints
fi
on_cpu "N = 11" refuses "N must be a whole number from 12" gray-scott 11
on_cpu "a picture in another format" refuses "must end in .svg" gray-scott 12 1 slice.png
tap_done
