#!/bin/sh
# SPDX-License-Identifier: MIT
# Halos fetch and fold the right rows, and send no others.

# shellcheck source=t/mpi/common.sh
. "$(dirname "$0")/mpi/common.sh"
needs_ranks t/mpi/halos

on_ranks "halos" halos 1 2 3 4
tap_done
