#!/bin/bash
# SPDX-License-Identifier: MIT
# A folder uses only those before it, by includes and by calls.
. "$(dirname "$0")/tap.sh"

# Folders on one floor are joined with commas. kernels stands for kernels/LIBRARY.
declare -A floors=(
    [gpuvec]='program runtime cpu,jit,kernels syntax graph schedule lower plan api'
    [gpusparse]='steps cpu,kernels store queue flush api'
    [gpuvec-mpi]='team route api'
)

# Prints FOLDER PATH for each source file of the library that is in a folder.
sources() {
    (cd "$GPUVEC_TEST_SOURCE" && find "lib/$1"/*/ kernels -path "*/$1/*" -type f -name '*.[ch]*' ! -name '*.d') |
        awk -F/ '/\.(c|h|cu|cuh)$/ { print ($1 == "lib" ? $3 : $1), $0 }'
}

# Each prints lines of USER_FOLDER USED_FOLDER DESCRIPTION.
includes() {
    local folder file
    sources "$1" | while read -r folder file; do
        sed -nE "s,^#include \"($1|\.\.)/([a-z]+)/.*,\2,p" "$GPUVEC_TEST_SOURCE/$file" |
            while read -r used; do
                [ -d "$GPUVEC_TEST_SOURCE/lib/$1/$used" ] || used=kernels
                echo "$folder $used $file includes from $used/"
            done
    done
}

calls() {
    local folder file object
    sources "$1" | while read -r folder file; do
        object=${file##*/}
        object=$GPUVEC_TEST_BUILD/${file%/*}/.libs/${object%.*}.o
        [[ ($file == *.c || $file == *.cu) && -f $object ]] || continue
        nm -gP "$object" | awk -v place="$folder $file" '{ print place, $1, $2 }'
    done | awk '$4 ~ /^[TDBR]$/ { home[$3] = $1 }
                $4 == "U" { wanted[++count] = $0 }
                END {
                    for (i = 1; i <= count; i++) {
                        split(wanted[i], use)
                        if (use[3] in home)
                            print use[1], home[use[3]], use[2], "calls", use[3]
                    }
                }'
}

# against_the_order USES_FILE FLOORS: prints the uses that go up, or are of a folder with no floor.
against_the_order() {
    awk -v order="$2" 'BEGIN {
            for (floor = split(order, floors); floor; floor--)
                for (i = split(floors[floor], folders, ","); i; i--)
                    floor_of[folders[i]] = floor
        }
        !floor_of[$1] || !floor_of[$2] || floor_of[$2] > floor_of[$1]' "$1"
}

keeps_the_order() {
    local uses=$tap_scratch/$1-$2 upside_down
    "$2" "$1" >"$uses"
    upside_down=$(tr ' ' '\n' <<<"${floors[$1]}" | tac | xargs)
    against_the_order "$uses" "$upside_down" | grep -c '^api ' >/dev/null || {
        echo "no $2 were found"
        return 1
    }
    ! against_the_order "$uses" "${floors[$1]}" | cut -d' ' -f3- | grep .
}

libraries=(gpuvec gpusparse)
[ ! -f "$GPUVEC_TEST_BUILD/.libs/libgpuvec-mpi.so" ] || libraries+=(gpuvec-mpi)
for library in "${libraries[@]}"; do
    tap_check "lib$library includes only from lower folders" keeps_the_order "$library" includes
    tap_check "lib$library's objects call only into lower folders" keeps_the_order "$library" calls
done
tap_done
