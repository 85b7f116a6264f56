/* SPDX-License-Identifier: MIT */
/*
 * Keeps NVRTC's hands off the process while it runs on our thread.
 *
 * NVRTC acts as if its caller were waiting for it. During a compile it takes over SIGINT and
 * SIGTERM, and then puts the program's handlers back with signal(), which loses their flags. It
 * also registers exit handlers that would tear down a compile under way. It has no option against
 * either, so its own entries for the two functions, in its table of imports, are pointed here. A
 * program that uses NVRTC on its own threads sees no change.
 */
#include "gpuvec/jit/imports.h"

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
extern int __cxa_atexit(void (*handler)(void *), void *object, void *library);

typedef struct import_table {
    uintptr_t base;
    const Elf64_Rela *entries;
    size_t count;
    const Elf64_Sym *symbols;
    const char *names;
    uintptr_t sealed_start; /* the pages that the linker made read-only */
    uintptr_t sealed_end;
} import_table;

static _Thread_local bool confined;

static sighandler_t confined_signal(int number, sighandler_t handler)
{
    return confined ? SIG_DFL : signal(number, handler);
}

/* The library is never unloaded, so its objects need no destruction. */
static int confined_atexit(void (*handler)(void *), void *object, void *library)
{
    return confined ? 0 : __cxa_atexit(handler, object, library);
}

static uintptr_t page_of(uintptr_t address)
{
    return address & -(uintptr_t)sysconf(_SC_PAGESIZE);
}

static void *at(uintptr_t address)
{
    return (void *)address; /* NOLINT(performance-no-int-to-ptr): ELF gives addresses as numbers */
}

static int find_sealed_pages(struct dl_phdr_info *object, size_t size, void *user)
{
    import_table *table = user;

    (void)size;
    if (object->dlpi_addr != table->base)
        return 0;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const uintptr_t start = table->base + object->dlpi_phdr[i].p_vaddr;

        if (object->dlpi_phdr[i].p_type == PT_GNU_RELRO) {
            table->sealed_start = page_of(start);
            table->sealed_end = page_of(start + object->dlpi_phdr[i].p_memsz);
        }
    }
    return 1;
}

/* Knows the 64-bit form alone, as does NVRTC. */
static bool read_table(const struct link_map *library, import_table *table)
{
    bool known_form = false;

    *table = (import_table){.base = library->l_addr};
    for (const ElfW(Dyn) *entry = library->l_ld; entry->d_tag != DT_NULL; entry++) {
        /* Some linkers have added the base already, and some have not. */
        const uintptr_t value = entry->d_un.d_ptr;
        const void *address = at(value < table->base ? table->base + value : value);

        if (entry->d_tag == DT_JMPREL)
            table->entries = address;
        else if (entry->d_tag == DT_PLTRELSZ)
            table->count = value / sizeof *table->entries;
        else if (entry->d_tag == DT_PLTREL)
            known_form = value == DT_RELA && sizeof(uintptr_t) == sizeof(Elf64_Addr);
        else if (entry->d_tag == DT_SYMTAB)
            table->symbols = address;
        else if (entry->d_tag == DT_STRTAB)
            table->names = address;
    }
    dl_iterate_phdr(find_sealed_pages, table);
    return known_form && table->entries && table->symbols && table->names;
}

static void redirect(const import_table *table, const char *name, uintptr_t function)
{
    for (size_t i = 0; i < table->count; i++) {
        const Elf64_Sym *symbol = &table->symbols[ELF64_R_SYM(table->entries[i].r_info)];
        const uintptr_t address = table->base + table->entries[i].r_offset;
        const bool sealed = address >= table->sealed_start && address < table->sealed_end;
        uintptr_t *slot = at(address);

        if (strcmp(table->names + symbol->st_name, name) != 0 || *slot == function ||
            (sealed && mprotect(at(page_of(address)), 1, PROT_READ | PROT_WRITE) != 0))
            continue;
        __atomic_store_n(slot, function, __ATOMIC_RELAXED);
        if (sealed)
            mprotect(at(page_of(address)), 1, PROT_READ);
    }
}

void gvec_imports_confine(const struct link_map *library)
{
    import_table table;

    confined = true;
    if (!read_table(library, &table))
        return;
    redirect(&table, "signal", (uintptr_t)confined_signal);
    redirect(&table, "__cxa_atexit", (uintptr_t)confined_atexit);
}
