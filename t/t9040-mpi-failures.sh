#!/bin/sh
# SPDX-License-Identifier: MIT
# An allocation that fails on one rank is an error on all, and loses nothing.

# shellcheck source=t/mpi/common.sh
. "$(dirname "$0")/mpi/common.sh"
needs_ranks t/mpi/out-of-memory

on_ranks "failed allocations" out-of-memory 3
tap_done
