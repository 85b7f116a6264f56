#!/bin/sh
# SPDX-License-Identifier: MIT
# The distributed map agrees with one process that is given the same batches in rank order.

# shellcheck source=t/mpi/common.sh
. "$(dirname "$0")/mpi/common.sh"
needs_ranks t/mpi/map-model

on_ranks "a seeded model of the map" map-model 1 2 3 4
on_ranks "ranges, checkpoints and mistakes" map-cases 4
tap_done
