#!/bin/sh
# SPDX-License-Identifier: MIT
# Runs t/exchange/peers.py with a Python that has NumPy, on the library that was just built.
# shellcheck source=t/tap.sh
. "$(dirname "$0")/tap.sh"

skip() {
    tap_skip 'exchange with NumPy, SciPy and PyTorch' "$1"
    tap_done
}

libraries=$GPUVEC_TEST_BUILD/.libs
[ -f "$libraries/libgpuvec.so.0" ] || libraries=$GPUVEC_TEST_BUILD/lib
[ -f "$libraries/libgpuvec.so.0" ] || skip 'no shared library'
! grep -q '__[at]san_init' "$libraries/libgpuvec.so.0" || skip 'Python has no sanitizer runtime'

for python in ${PYTHON-} python3 /usr/bin/python3; do
    "$python" -c 'from numpy import from_dlpack' 2>/dev/null || continue
    LD_LIBRARY_PATH=$libraries${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} \
        PYTHONPATH=$GPUVEC_TEST_SOURCE/doc/examples${PYTHONPATH:+:$PYTHONPATH} \
        ${GPUVEC_TEST_WRAPPER-} "$python" -B "$GPUVEC_TEST_SOURCE/t/exchange/peers.py" "$tap_scratch"
    exit
done
skip 'no NumPy 1.23 or later'
