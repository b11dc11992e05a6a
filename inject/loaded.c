#include "inject/loaded.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static int match_name(wt_loaded *candidate, size_t size, void *wanted)
{
    (void)size;
    wt_loaded *library = wanted;
    if (!strstr(candidate->dlpi_name, library->dlpi_name)) return false;
    *library = *candidate;
    return true;
}

bool wt_find_loaded(const char *name, wt_loaded *library)
{
    library->dlpi_name = name;
    return dl_iterate_phdr(match_name, library);
}

/* Of this type, and holding the address unless that is 0. */
static const ElfW(Phdr) * find_segment(const wt_loaded *library, ElfW(Word) type, uintptr_t address)
{
    for (int i = 0; i < library->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
        if (segment->p_type == type &&
            (!address || address - library->dlpi_addr - segment->p_vaddr < segment->p_memsz))
            return segment;
    }
    return NULL;
}

static uintptr_t dynamic_value(const wt_loaded *library, ElfW(Sxword) tag)
{
    const ElfW(Phdr) *segment = find_segment(library, PT_DYNAMIC, 0);
    if (!segment) return 0;
    for (const ElfW(Dyn) *entry = (void *)(library->dlpi_addr + segment->p_vaddr); entry->d_tag; entry++)
        if (entry->d_tag == tag) return entry->d_un.d_val;
    return 0;
}

/* By the symbol's name, or else by what the slot holds. */
static void **find_slot(const wt_loaded *library, ElfW(Sxword) table_tag, ElfW(Sxword) size_tag,
                        const char *symbol, const void *content)
{
    const ElfW(Rela) *relocations = (void *)dynamic_value(library, table_tag);
    const ElfW(Sym) *symbols = (void *)dynamic_value(library, DT_SYMTAB);
    const char *names = (void *)dynamic_value(library, DT_STRTAB);
    size_t count = dynamic_value(library, size_tag) / sizeof *relocations;
    for (size_t i = 0; relocations && symbols && names && i < count; i++) {
        size_t index = ELF64_R_SYM(relocations[i].r_info);
        void **slot = (void **)(library->dlpi_addr + relocations[i].r_offset);
        if (index && (symbol ? strcmp(names + symbols[index].st_name, symbol) == 0 : *slot == content))
            return slot;
    }
    return NULL;
}

void **wt_import_slot(const wt_loaded *library, const char *symbol)
{
    void **slot = find_slot(library, DT_JMPREL, DT_PLTRELSZ, symbol, NULL);
    return slot ? slot : find_slot(library, DT_RELA, DT_RELASZ, symbol, NULL); /* built with -fno-plt */
}

void **wt_variable_slot(const wt_loaded *library, const void *variable)
{
    return find_slot(library, DT_RELA, DT_RELASZ, NULL, variable);
}

bool wt_overwrite_slot(const wt_loaded *library, void **slot, void *value)
{
    const ElfW(Phdr) *home = slot ? find_segment(library, PT_LOAD, (uintptr_t)slot) : NULL;
    if (!home || !(home->p_flags & PF_W)) return false;
    uintptr_t page_bytes = (uintptr_t)getpagesize(), page = (uintptr_t)slot & -page_bytes;
    if (mprotect((void *)page, page_bytes, PROT_READ | PROT_WRITE) != 0) return false;
    __atomic_store_n(slot, value, __ATOMIC_RELEASE);
    if (find_segment(library, PT_GNU_RELRO, page + page_bytes - 1))
        mprotect((void *)page, page_bytes, PROT_READ);
    return true;
}
