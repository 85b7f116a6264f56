#!/bin/sh
# SPDX-License-Identifier: MIT
# Numbers in formulas are read alike under a locale with a decimal comma.
. "$(dirname "$0")/tap.sh"

# shellcheck disable=SC2317 # tap_check calls it.
in_german() {
    LOCPATH=$tap_scratch LC_ALL=de_DE tap_built t/in-locale
}

title="formulas are read alike under de_DE"
if localedef -i de_DE -f ISO-8859-1 "$tap_scratch/de_DE" >/dev/null 2>&1; then
    tap_check "$title" in_german
else
    tap_skip "$title" "localedef, or the source of the de_DE locale"
fi
tap_done
