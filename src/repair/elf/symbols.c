/* Keeps the symbol tables true. */
#include <stddef.h>

#include "analyze/input/landmarks.h"
#include "repair/elf/elf.h"

const struct records *repair_symbol_home(const struct repair *repair, const struct symbol *symbol)
{
    EACH(const struct records, records, &repair->padded) {
        uint64_t offset = symbol->value - records->section->address;
        if (symbol->section != records->section->index || offset > records->section->size)
            continue;
        bool follows = records_are_wrappers(records) || is_trailing_marker(symbol->name);
        return offset == records->section->size && follows ? NULL : records;
    }
    return NULL;
}

uint64_t repair_symbol_value(const struct repair *repair, const struct symbol *symbol)
{
    const struct records *home = repair_symbol_home(repair, symbol);
    return home ? repair_packed(home, symbol->value) : symbol->value;
}

static void update_table(struct repair *repair, uint32_t type, const symbol_vec *symbols)
{
    const struct section *table = image_section_typed(repair->binary->elf, type);
    for (size_t i = 0; i < symbols->count; i++) {
        const struct symbol *symbol = &symbols->at[i];
        const struct records *home = repair_symbol_home(repair, symbol);
        if (!home)
            continue;
        uint64_t value = repair_packed(home, symbol->value);
        uint64_t end = symbol->value + MIN(symbol->size, home->section->size);
        uint64_t size = repair_packed(home, end) - value;
        uint64_t entry = table->offset + i * sizeof(Elf64_Sym);
        repair_edit_field(repair, entry + offsetof(Elf64_Sym, st_value), WORD, value);
        repair_edit_field(repair, entry + offsetof(Elf64_Sym, st_size), WORD, size);
        repair_note(repair, CHANGE_SYMBOL, symbol->value, symbol->value, value, symbol->name);
        repair_note(repair, CHANGE_SYMBOL_SIZE, symbol->value, symbol->size, size, symbol->name);
    }
}

void repair_symbols(struct repair *repair)
{
    update_table(repair, SHT_SYMTAB, &repair->binary->elf->symbols);
    update_table(repair, SHT_DYNSYM, &repair->binary->elf->dynamic_symbols);
}
