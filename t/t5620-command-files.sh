#!/bin/sh
# SPDX-License-Identifier: MIT
# gpuvec eval reads and writes .npy files, and changes none when anything is wrong.

# shellcheck source=t/command/common.sh
. "$(dirname "$0")/command/common.sh"

doubles() {
    rm -f y.npy
    prints "s = 12" "y = 2 * x; s = sum(y)" x=x.npy -o y=y.npy
    has_array y.npy '<f4' 3 "$two_four_six"
    ! grep gpuvec: err
}

in_place() {
    cp x.npy mine.npy
    prints "s = 12" "x *= 2; s = sum(x)" x=mine.npy
    same x.npy mine.npy
    prints "" "x *= 2" x=mine.npy -o x=mine.npy
    has_array mine.npy '<f4' 3 "$two_four_six"
}

takes_type_and_length() {
    prints "s = 6" "y = u8(x[1:]); y[0] = 7; big = x > 1; none = x[:0]; s = i16(sum(x))" x=x.npy \
        -o y=y.npy -o big=big.npy -o none=none.npy -o s=s.npy
    has_array y.npy '|u1' 2 '\07\03'
    has_array big.npy '|b1' 3 '\0\01\01'
    has_array none.npy '<f4' 0 ''
    has_array s.npy '<i2' 1 '\06\0'
}

reads_matrices() {
    npy '|u1' '2, 3' '\01\02\03\04\05\06' >rows.npy
    npy '|u1' '2, 3' '\01\04\02\05\03\06' True >columns.npy
    for file in rows.npy columns.npy; do
        prints "" "y = u8(rowsum(matrix(a, 3)))" a="$file" -o y=y.npy
        has_array y.npy '|u1' 2 '\06\017'
    done
}

tells_files_from_numbers() {
    cp x.npy 5 && cp x.npy 1e3.npy && cp x.npy "a=b c.npy"
    prints "s = 23" "s = n + sum(a + b + c)" n=5 a=./5 b=1e3.npy "c=a=b c.npy"
}

pipes() {
    "$GPUVEC_TEST_BUILD/$program" eval "y = 2 * x; s = sum(x)" x=- -o y=- <x.npy 2>first |
        prints "t = 12" "t = sum(y)" y=- || fail "$(cat first)"
    holds first "s = 6"
}

# keeps STATUS WORDS FORMULA ARGUMENT...: a failure, with y to be saved over an old file.
keeps() {
    echo old >kept.npy
    code=$1 cause=$2 formula=$3
    shift 3
    stops "$code" "$cause" eval "$formula" x=x.npy -o y=kept.npy "$@"
    [ "$(cat kept.npy)" = old ] || fail "kept.npy was replaced"
}

npy '<U1' 1, '\0\0\0\0' >letter.npy
head -c -1 x.npy >short.npy
echo 1,2,3 >x.csv

everywhere "a result is saved, and a scalar is printed" doubles
everywhere "an input's file changes only through -o" in_place
everywhere "a new name takes its first value's type and length" takes_type_and_length
on_cpu "a 2-D array arrives row by row" reads_matrices
on_cpu "files whose names look like numbers or inputs" tells_files_from_numbers
on_cpu "- is standard input and output" pipes

everywhere "a bad index replaces nothing" keeps 1 "index" "y = x; z = x[i32(x)]" -o z=z.npy
on_cpu "nor does a mistake" keeps 1 "unknown name 'w'" "y = x; z = w"
on_cpu "nor do unequal lengths" keeps 1 "length" "y = x; y = x[1:]"
on_cpu "-o of a name that is not assigned" keeps 1 "cannot save 'z'" "y = x" -o z=z.npy
on_cpu "-o of a let" keeps 1 "cannot save 't'" "let t = x; y = t" -o t=t.npy
on_cpu "-o of a number" keeps 1 "cannot save 'a'" "y = a * x" a=2 -o a=a.npy
on_cpu "-o into a missing folder" keeps 1 "cannot write absent/x.npy: No such" "y = x" \
    -o x=absent/x.npy
on_cpu "-o of a folder" keeps 1 "cannot write .: Is a directory" "y = x" -o x=.
on_cpu "-o of a new folder" keeps 1 "cannot write new/: Is a directory" "y = x" -o x=new/
on_cpu "-o of another format" keeps 2 "x.CSV is named as another format" "y = x" -o x=x.CSV
on_cpu "two results for an old file" keeps 2 "'y' and 'x' would both" "y = x" -o x=./kept.npy
on_cpu "two results for a new file" keeps 2 "would both" "y = x" -o y=new.npy -o x=./new.npy
on_cpu "a missing file" keeps 1 "a: cannot read absent.npy: No such file" "y = x + a" a=absent.npy
on_cpu "a forgotten -o" keeps 1 "needs -o before it" "y = x; z = x" z=new.npy
on_cpu "a file that is cut short" keeps 1 "short.npy is cut short" "y = x + a" a=short.npy
on_cpu "a type that vectors lack" keeps 1 "letter.npy" "y = x + a" a=letter.npy
on_cpu "a file of text" keeps 1 "x.csv does not start as a .npy" "y = x + a" a=x.csv
on_cpu "a full disk" stops 1 "No space left" eval "y = x; s = sum(x)" x=x.npy -o y=/dev/full
tap_done
