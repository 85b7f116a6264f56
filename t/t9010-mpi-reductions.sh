#!/bin/sh
# SPDX-License-Identifier: MIT
# global() agrees with one process, and its mistakes reach every rank.

# shellcheck source=t/mpi/common.sh
. "$(dirname "$0")/mpi/common.sh"
needs_ranks t/mpi/reductions

on_ranks "reductions across ranks" reductions 1 2 3 4
tap_done
