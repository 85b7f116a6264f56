# SPDX-License-Identifier: MIT
# Reads the C headers, and makes Fortran for their constants and functions: the texts `constants`,
# `interfaces` and `wrappers`, which template.awk puts in place. An unknown C type is an error.

BEGIN {
    # Where the C function takes NULL. A count or a flag that comes out is always optional.
    split("gpuvec_context_new.options gpuvec_context_error.ctx gpuvec_reduce_by_key.equal " \
          "gpuvec_reduce_by_key.values gpuvec_reduce_by_key.out_keys " \
          "gpuvec_reduce_by_key.out_values gpuvec_reduce_by_key.device_count " \
          "gpuvec_select.device_count gpusparse_map_set_mask.mask gpusparse_get_one.column " \
          "gpusparse_export.column gpusparse_by_key.column", listed)
    for (i in listed)
        may_be_null[listed[i]] = 1
    handles = "(gpuvec_(options|context|vector)|gpusparse_map)"
    integers = "^(int|uint32_t|gpuvec_(status|type|backend|jit|memory|order|scan_kind)|gpusparse_part)$"
}

function fail(message) {
    print FILENAME ": " message >"/dev/stderr"
    exit 1
}

# One statement, continued after a comma wherever it would be too long.
function statement(indent, text,    lines, cut) {
    while (length(indent text) > 100) {
        for (cut = 97 - length(indent); cut && substr(text, cut, 2) != ", "; cut--)
            continue
        if (!cut)
            break
        lines = lines indent substr(text, 1, cut) " &\n"
        text = "    " substr(text, cut + 2)
    }
    return lines indent text "\n"
}

function joined(list, item) {
    return list == "" ? item : list ", " item
}

function inner(text) {
    return statement("        ", text)
}

# Adds a parameter: its declaration in the wrapper, that in the C interface, and what is passed.
function add(name, declared, c_declared, passed) {
    if (declared != "") {
        dummies = joined(dummies, name)
        declarations = declarations inner(declared)
    }
    c_dummies = joined(c_dummies, name)
    c_declarations = c_declarations statement("            ", c_declared)
    actuals = joined(actuals, passed)
}

function add_value(name, type, c_type, passed) {
    add(name, type ", intent(in) :: " name, c_type ", value :: " name, passed)
}

function add_optional(name, type, address) {
    add(name, type ", intent(in), optional :: " name, "type(c_ptr), value :: " name, name "_c")
    locals = locals inner("type(c_ptr) :: " name "_c")
    before = before inner(name "_c = c_null_ptr") inner("if (present(" name ")) " name "_c = " address)
}

function add_output(name, type, c_type) {
    add(name, type ", intent(out), optional :: " name, "type(c_ptr), value :: " name,
        "merge(c_loc(" name "_c), c_null_ptr, present(" name "))")
    locals = locals inner(c_type ", target :: " name "_c")
    before = before inner(name "_c = " (type == "logical" ? ".false." : "0"))
    after = after inner("if (present(" name ")) " name " = " name "_c")
}

function add_array(name, type, c_type, passed) {
    add(name, type ", intent(in), target :: " name "(:)", c_type ", intent(in) :: " name "(*)", passed)
    counted = name
}

function add_parameter(call, type, name,    bare, array) {
    array = counted
    counted = ""
    bare = type
    gsub(/const | |\*/, "", bare)
    if (type == "size_t" && array != "") {
        add(name, "", "integer(c_size_t), value :: " name, "size(" array ", kind=c_size_t)")
    } else if (type == "size_t") {
        add_value(name, "integer(@size@)", "integer(c_size_t)", "int(" name ", c_size_t)")
    } else if (type ~ integers) {
        add_value(name, "integer(c_int)", "integer(c_int)", name)
    } else if (type == "bool") {
        add_value(name, "logical", "logical(c_bool)", "logical(" name ", c_bool)")
    } else if (type == "size_t *") {
        add_output(name, "integer(c_size_t)", "integer(c_size_t)")
    } else if (type == "gpuvec_type *") {
        add_output(name, "integer(c_int)", "integer(c_int)")
    } else if (type == "bool *") {
        add_output(name, "logical", "logical(c_bool)")
    } else if (type == "const char *" && (call "." name) in may_be_null) {
        locals = locals inner("character(kind=c_char), allocatable, target :: " name "_text(:)")
        before = before inner("if (present(" name ")) then") \
            inner("    allocate (" name "_text(len_trim(" name ") + 1))") \
            inner("    " name "_text(:) = transfer(trim(" name ") // c_null_char, [c_null_char])") \
            inner("end if")
        add_optional(name, "character(*)", "c_loc(" name "_text)")
    } else if (type == "const char *") {
        add(name, "character(*), intent(in) :: " name,
            "character(kind=c_char), intent(in) :: " name "(*)", "trim(" name ") // c_null_char")
    } else if (type == "const char **") {
        add(name, "character(:), allocatable, intent(out) :: " name,
            "type(c_ptr), intent(inout) :: " name, name "_c")
        locals = locals inner("type(c_ptr) :: " name "_c")
        before = before inner(name "_c = c_null_ptr")
        after = after inner(name " = gpuvec_text_at(" name "_c)")
    } else if (type ~ "^(const )?" handles " \\*$" && (call "." name) in may_be_null) {
        add_optional(name, "type(" bare ")", name "%handle")
    } else if (type ~ "^" handles " \\*$" && call ~ /_free$/) {
        add(name, "type(" bare "), intent(inout) :: " name, "type(c_ptr), value :: " name, name "%handle")
        after = after inner(name "%handle = c_null_ptr")
    } else if (type ~ "^(const )?" handles " \\*$") {
        add_value(name, "type(" bare ")", "type(c_ptr)", name "%handle")
    } else if (type ~ "^" handles " \\*\\*$") {
        add(name, "type(" bare "), intent(out) :: " name, "type(c_ptr), intent(inout) :: " name,
            name "%handle")
    } else if (type == "gpuvec_vector *const *") {
        add_array(name, "type(gpuvec_vector)", "type(gpuvec_vector)", name)
    } else if (type == "const void *const *") {
        add_array(name, "type(c_ptr)", "type(c_ptr)", name)
    } else if (type == "const gpuvec_arg *") {
        add_array(name, "type(gpuvec_arg)", "type(c_arg)", "for_c(" name ")")
    } else if (type == "gpuvec_arg") {
        add(name, "type(gpuvec_arg), intent(in), target :: " name, "type(c_arg), value :: " name,
            "for_c(" name ")")
    } else if (type ~ /^((const )?void|struct DL[A-Za-z]+) \*$/) {
        add_value(name, "type(c_ptr)", "type(c_ptr)", name)
    } else if (type ~ /^(void|struct DL[A-Za-z]+) \*\*$/) {
        add(name, "type(c_ptr), intent(out) :: " name, "type(c_ptr), intent(out) :: " name, name)
    } else if (type ~ /_fn \*$/) {
        add_value(name, "type(c_funptr)", "type(c_funptr)", name)
    } else if (type ~ /^gpusparse_(view|column_view|pool) \*$/) {
        add(name, "type(" bare "), intent(out) :: " name, "type(" bare "), intent(out) :: " name, name)
    } else {
        fail(call " takes a " type ", which has no Fortran type")
    }
}

# Sets the Fortran type of the result, its C type, and the statement that calls.
function add_result(call, type,    called) {
    called = "c_" call "(" actuals ")"
    calling = "answer = " called
    if (type == "void") {
        result_type = c_result_type = ""
        calling = "call " called
    } else if (type ~ integers) {
        result_type = c_result_type = "integer(c_int)"
    } else if (type == "size_t") {
        result_type = c_result_type = "integer(c_size_t)"
    } else if (type == "void *") {
        result_type = c_result_type = "type(c_ptr)"
    } else if (type == "const char *") {
        result_type = "character(:), allocatable"
        c_result_type = "type(c_ptr)"
        calling = "answer = gpuvec_text_at(" called ")"
    } else if (type == "gpuvec_context *") {
        result_type = "type(gpuvec_context)"
        c_result_type = "type(c_ptr)"
        calling = "answer%handle = " called
    } else {
        fail(call " returns a " type ", which has no Fortran type")
    }
}

# Splits "const char *name" into declared_type and declared_name.
function split_declaration(text) {
    match(text, /[a-z_0-9]+$/)
    declared_name = substr(text, RSTART)
    declared_type = substr(text, 1, RSTART - 1)
    gsub(/^ | $/, "", declared_type)
}

function wrapper(name, size_kind,    kind, text) {
    kind = result_type == "" ? "subroutine" : "function"
    text = statement("    ", kind " " name "(" dummies ")" (result_type == "" ? "" : " result(answer)"))
    text = text declarations (result_type == "" ? "" : inner(result_type " :: answer")) locals "\n"
    gsub(/@size@/, size_kind, text)
    return "\n" text before inner(calling) after "    end " kind "\n"
}

function bind(prototype,    call, returns, count, parameters, i, kind) {
    dummies = c_dummies = declarations = c_declarations = actuals = locals = before = after = counted = ""
    sub(/^GPUVEC_API /, "", prototype)
    gsub(/ +/, " ", prototype)
    split_declaration(substr(prototype, 1, index(prototype, "(") - 1))
    call = declared_name
    returns = declared_type
    gsub(/^[^(]*\(|(void)?\);.*/, "", prototype)
    count = split(prototype, parameters, ",")
    for (i = 1; i <= count; i++) {
        split_declaration(parameters[i])
        add_parameter(call, declared_type, declared_name)
    }
    add_result(call, returns)

    kind = result_type == "" ? "subroutine" : "function"
    interfaces = interfaces "\n    public :: " call "\n    interface\n" \
        inner(kind " c_" call "(" c_dummies ") &") "            bind(c, name='" call "')\n" \
        "            import\n" c_declarations \
        (result_type == "" ? "" : "            " c_result_type " :: c_" call "\n") \
        "        end " kind "\n    end interface\n"
    if (declarations !~ /@size@/) {
        wrappers = wrappers wrapper(call)
        return
    }
    interfaces = interfaces "    interface " call "\n" \
        inner("module procedure " call "_32, " call "_64") "    end interface\n"
    wrappers = wrappers wrapper(call "_32", "c_int32_t") wrapper(call "_64", "c_int64_t")
}

FILENAME ~ /\.h$/ && /^typedef enum/ { enumeration = $3 }

FILENAME ~ /\.h$/ && /^    GPU[A-Z_0-9]+ = [0-9]+/ {
    # Fortran ignores case, and gpusparse_insert is a function.
    if (enumeration == "gpusparse_action")
        sub(/_/, "_ACTION_", $1)
    constants = constants "    integer(c_int), parameter, public :: " $1 " = " ($3 + 0) "\n"
}

FILENAME ~ /\.h$/ && /^#define GPUSPARSE_VIEW_VERSION / {
    constants = constants "    integer(c_int), parameter, public :: " $2 " = " ($3 + 0) "\n"
}

FILENAME ~ /\.h$/ && (/^GPUVEC_API / || unfinished != "") {
    unfinished = unfinished (unfinished == "" ? "" : " ") $0
    if (/;/) {
        bind(unfinished)
        unfinished = ""
    }
}
