#!/bin/sh
# SPDX-License-Identifier: MIT
# gpuvec eval reads and prints numbers exactly, and shows a mistake; explain runs nothing.

# shellcheck source=t/command/common.sh
. "$(dirname "$0")/command/common.sh"

lines() {
    printf '%s\n' "$@"
}

reads_back() {
    for number in "$@"; do
        prints "b = $number" "b = a" "a=$number"
    done
}

notes() {
    words=$1
    shift
    prints "$@"
    holds err "$words"
}

explains() {
    exits 0 explain "y = x / norm(x); s = sum(y)" x=x.npy -o y=unwritten.npy
    grep -q '^2 passes' out || fail "$(cat out)"
    [ ! -e unwritten.npy ] || fail "it wrote the file"
}

explain_only_warns() {
    exits 0 explain "y = 1 < x < 3" x=x.npy
    holds out "warning"
    holds out "^"
}

# The commands of the manual's page, and what it says that they print.
follows_the_manual() {
    mkdir manual && cd manual || return
    prints "" "x = iota(n) + 1.0" n=3 -o x=x.npy
    prints "s = 12" "y = 2 * x; s = sum(y)" x=x.npy -o y=y.npy
    prints "first = 0.3333333333333333" "x /= max(x); first = x[0]" x=x.npy -o x=x.npy
}

everywhere "scalars are printed in order, each in its type" \
    prints "$(lines "top = 3" "at = 2" "ok = true" "low = -2" "tenth = 0.10000000149011612")" \
    "top = max(x); at = argmax(x); ok = all(x > 0); low = i8(-2); tenth = x[0] / 10" x=x.npy
on_cpu "every integer type is printed whole" \
    prints "$(lines "a = 255" "b = 65535" "c = 4294967295" "d = -32768" "e = -2147483648")" \
    "a = u8(-1); b = u16(-1); c = u32(-1); d = i16(32768); e = i32(1 << 31)"
on_cpu "a result can be used, and assigned again" \
    prints "$(lines "s = 12" "t = 7")" "s = sum(x); t = s + 1; s *= 2" x=x.npy
on_cpu "integers read back" reads_back 0 -3 -9223372036854775808 18446744073709551615 true false
on_cpu "floats read back" reads_back 0.1 -2.5 0.30000000000000004 0.0001 1e-05 1e+16 123456.789 \
    5e-324 1.7976931348623157e+308 -0.0 inf -inf nan
on_cpu "other spellings" prints "$(lines "s = 270" "t = 1000.5")" "s = a + b + c; t = d + e" \
    a=0xff b=010 c=+5 d=1E3 e=.5
on_cpu "complex numbers and halves" prints "$(lines "s = 2+1.5j" "t = 1.5-2j" "h = 2048")" \
    "s = a * b; t = c64(b); h = f16(2049)" a=1j b=1.5-2j
on_cpu "an integer stays one" prints "$(lines "s = 3" "t = 3.5")" "s = a / 2; t = b / 2" a=7 b=7.0
on_cpu "options and operands come in any order" prints "s = -1" --output=s=s.npy -- "s = a" a=-1
on_cpu "the manual's examples" follows_the_manual
on_cpu "a result is updated as a matrix" \
    prints "s = 14" "y = x; matrix(y, 3) *= w; s = sum(y)" x=x.npy w=x.npy
on_cpu "an array becomes a vector, in row-major order" \
    prints "$(lines "n = 6" "second = 3")" \
    "y = transpose(array(iota(6), 2, 3)); n = len(y); second = y[1]" -o y=y.npy
on_cpu "axis= and fill= are not results" \
    prints "s = 9" "s = sum(shift(array(x, 1, 3), 1, axis=1, fill=6))" x=x.npy
on_cpu "a vector that is not saved" notes "the vector 'y' is not saved; add -o y=FILE" \
    "s = 12" "y = 2 * x; s = sum(y)" x=x.npy
on_cpu "a result that is named as an input" notes "the vector 'y' is not saved" \
    "s = 12" "y = 2 * x; s = sum(y)" x=x.npy y=x.npy
on_cpu "a change that is not saved" notes "nothing is saved" "" "x *= 2" x=x.npy

on_cpu "too large an integer" stops 2 "does not fit in a 64-bit integer" \
    eval "s = a" a=-9223372036854775809
on_cpu "too large a float" stops 2 "1e999 does not fit in a 64-bit float" eval "s = a" a=1e999
on_cpu "a decimal comma" stops 1 "a number is written as" eval "s = a" a=1,5
on_cpu "bad syntax gets a caret" stops 1 "^" eval "s = sum(x" x=x.npy
on_cpu "a missing input" stops 1 "unknown name 'x'" eval "s = sum(x)"
on_cpu "an unused input" stops 1 "'a'" eval "s = sum(x)" x=x.npy a=1
on_cpu "an assigned number" stops 1 "'a'" eval "a = sum(x)" x=x.npy a=1
on_cpu "a trap is an error" stops 1 "^" eval "y = 1 < x < 3" x=x.npy

everywhere "explain prints the passes, and writes nothing" explains
on_cpu "explain warns of a trap" explain_only_warns
on_cpu "explain finds a mistake" stops 1 "unknown name 'z'" explain "y = x + z" x=x.npy
tap_done
