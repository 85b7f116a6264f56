#!/bin/sh
# SPDX-License-Identifier: MIT
# The examples' readers give the same numbers under a locale with a decimal comma.

# shellcheck source=t/examples/common.sh
. "$(dirname "$0")/examples/common.sh"

reads_alike() {
    LOCPATH=$tap_scratch LC_ALL=de_DE "$GPUVEC_TEST_BUILD/t/t5000-edge-lists" >out 2>&1 ||
        fail "$(cat out)"
    holds out "decimal mark is ','"
}

title="edge lists are read alike under de_DE"
if localedef -i de_DE -f ISO-8859-1 "$tap_scratch/de_DE" >/dev/null 2>&1; then
    tap_check "$title" reads_alike
else
    tap_skip "$title" "localedef, or the source of the de_DE locale"
fi
tap_done
