# SPDX-License-Identifier: MIT
# Prints a module from its template, after prototypes.awk has read the headers.
#
#   !@constants, !@interfaces, !@wrappers   become those texts
#   !@each type ... !@end                   repeats for each type: @name@, @type@, @code@
#   !@each array ... !@end                  and for each rank too: @rank@, @colons@

function print_for_each(most_rank,    count, types, parts, i, rank, colons, text) {
    count = split("bool logical(c_bool);i8 integer(c_int8_t);i16 integer(c_int16_t);" \
                  "i32 integer(c_int32_t);i64 integer(c_int64_t);f32 real(c_float);" \
                  "f64 real(c_double);c64 complex(c_float_complex);" \
                  "c128 complex(c_double_complex)", types, ";")
    for (i = 1; i <= count; i++) {
        split(types[i], parts, " ")
        colons = ":"
        for (rank = 1; rank <= most_rank; rank++) {
            text = block
            gsub(/@name@/, parts[1], text)
            gsub(/@type@/, parts[2], text)
            gsub(/@code@/, "GPUVEC_" toupper(parts[1]), text)
            gsub(/@rank@/, rank, text)
            gsub(/@colons@/, colons, text)
            printf "%s", text
            colons = colons ", :"
        }
    }
}

FILENAME ~ /\.h$/ { next }
$1 == "!@constants" { printf "%s", constants; next }
$1 == "!@interfaces" { printf "%s", interfaces; next }
$1 == "!@wrappers" { printf "%s", wrappers; next }
$1 == "!@each" { ranks = $2 == "array" ? 6 : 1; block = ""; next }
$1 == "!@end" { print_for_each(ranks); ranks = 0; next }
ranks { block = block $0 "\n"; next }
{ print }
