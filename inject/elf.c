#include "inject/elf.h"

#include <elf.h>
#include <string.h>

#include "base/text.h"

enum { KERNEL_MARK = 0x10 /* in st_other */, CUDA_OBJECT = STT_LOPROC };

void wt_visit_cubin_symbols(const void *image, size_t size_bytes,
                            void (*visit)(void *context, wt_symbol_kind kind, const char *name),
                            void *context)
{
    const char *bytes = image;
    const Elf64_Ehdr *head = image;
    if (size_bytes < sizeof *head || memcmp(bytes, ELFMAG, SELFMAG) != 0) return;
    const Elf64_Shdr *sections = (const void *)(bytes + head->e_shoff);
    size_t section_count = head->e_shnum ? head->e_shnum : sections->sh_size;
    size_t names_section = head->e_shstrndx == SHN_XINDEX ? sections->sh_link : head->e_shstrndx;
    const char *section_names = bytes + sections[names_section].sh_offset;

    for (const Elf64_Shdr *table = sections; table < sections + section_count; table++) {
        if (table->sh_type != SHT_SYMTAB) continue;
        const Elf64_Sym *symbols = (const void *)(bytes + table->sh_offset);
        for (const Elf64_Sym *symbol = symbols; symbol < symbols + table->sh_size / sizeof *symbol;
             symbol++) {
            if (!symbol->st_size || symbol->st_shndx == SHN_UNDEF || symbol->st_shndx >= section_count)
                continue;
            const char *name = bytes + sections[table->sh_link].sh_offset + symbol->st_name;
            const char *section = section_names + sections[symbol->st_shndx].sh_name;
            unsigned type = ELF64_ST_TYPE(symbol->st_info);
            if (type == STT_FUNC && !symbol->st_value)
                visit(context, symbol->st_other & KERNEL_MARK ? WT_SYMBOL_KERNEL : WT_SYMBOL_DEVICE_FUNCTION,
                      name);
            else if ((type == STT_OBJECT || type == CUDA_OBJECT) &&
                     (wt_starts_with(section, ".nv.global") || strcmp(section, ".nv.constant3") == 0))
                visit(context, WT_SYMBOL_VARIABLE, name);
        }
    }
}
