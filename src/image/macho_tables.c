#include "image/macho_tables.h"

enum {
    WORD = 8,
    HEADER_SIZE = 32,
    SEGMENT_COMMAND_SIZE = 72,
    SECTION_HEADER_SIZE = 80,
    FILE_EXECUTABLE = 2,
    FLAG_PIE = 0x200000,
};

/* Without the top bit, which says that dyld must understand the command. */
enum command {
    COMMAND_SYMTAB = 0x02,
    COMMAND_DYSYMTAB = 0x0b,
    COMMAND_SEGMENT_64 = 0x19,
    COMMAND_CODE_SIGNATURE = 0x1d,
    COMMAND_SEGMENT_SPLIT_INFO = 0x1e,
    COMMAND_DYLD_INFO = 0x22,
    COMMAND_FUNCTION_STARTS = 0x26,
    COMMAND_ENCRYPTION_INFO_64 = 0x2c,
    COMMAND_DYLD_EXPORTS_TRIE = 0x33,
    COMMAND_DYLD_CHAINED_FIXUPS = 0x34,
};

enum bind_opcode {
    BIND_SET_LIBRARY = 0x20,
    BIND_SET_SYMBOL = 0x40,
    BIND_SET_ADDEND = 0x60,
    BIND_SET_SEGMENT = 0x70,
    BIND_SKIP = 0x80,
    BIND_ONE = 0x90,
    BIND_ONE_AND_SKIP = 0xa0,
    BIND_ONE_AND_SKIP_WORDS = 0xb0,
    BIND_SPACED = 0xc0,
};

struct reader {
    const struct binary *binary;
    struct macho_tables *tables;
    bool is_cut;
};

/* The table whose offset and count stand at `field`. */
static struct cursor table_at(struct reader *reader, uint64_t field, uint64_t entry_size)
{
    const struct binary *binary = reader->binary;
    uint64_t offset = binary_field(binary, field, 4);
    uint64_t size = binary_field(binary, field + 4, 4) * entry_size;
    if (size && range_fits(offset, size, binary->size))
        return (struct cursor){.bytes = binary->file->bytes + binary->offset + offset,
                               .size = size};
    reader->is_cut |= size != 0;
    return (struct cursor){0};
}

/* dyld_chained_fixups_header leads to a list of offsets, each to a dyld_chained_starts_in_segment
 * or zero. */
static void read_chain_starts(struct reader *reader, uint64_t field)
{
    const struct binary *binary = reader->binary;
    uint64_t header = binary_field(binary, field, 4);
    uint64_t end = header + table_at(reader, field, 1).size;
    uint64_t list = header + binary_field(binary, header + 4, 4);
    uint64_t count = end > header ? binary_field(binary, list, 4) : 0;
    reader->is_cut |= count > binary->segments.count;
    for (uint64_t i = 0; i < count && !reader->is_cut; i++) {
        uint64_t at = list + binary_field(binary, list + 4 + 4 * i, 4);
        if (at == list)
            continue;
        uint64_t format = binary_field(binary, at + 6, 2);
        struct chain_starts starts = {
            .address = binary->base + binary_field(binary, at + 8, 8),
            .page_size = binary_field(binary, at + 4, 2),
            .page_count = binary_field(binary, at + 20, 2),
            .table = at + 22,
        };
        reader->is_cut |= !range_fits(starts.table, 2 * starts.page_count, end);
        if (format != binary->chain_format || !binary_has_plain_pointers(binary) || !format ||
            !starts.page_size || starts.page_size > (uint64_t)(CHAIN_NEXT_MASK + 1) * CHAIN_STEP)
            reader->tables->unread = "chained fixups of another format";
        PUSH(binary->ctx, &reader->tables->chains, starts);
    }
}

static void read_segment(struct reader *reader, uint64_t at, uint64_t size)
{
    uint64_t count = binary_field(reader->binary, at + 64, 4);
    reader->is_cut |= SEGMENT_COMMAND_SIZE + count * SECTION_HEADER_SIZE > size;
    for (uint64_t i = 0; i < count && !reader->is_cut; i++)
        PUSH(reader->binary->ctx, &reader->tables->section_headers,
             at + SEGMENT_COMMAND_SIZE + i * SECTION_HEADER_SIZE);
}

static void read_command(struct reader *reader, uint64_t at, uint64_t size)
{
    const struct binary *binary = reader->binary;
    struct macho_tables *tables = reader->tables;
    switch (binary_field(binary, at, 4) & INT32_MAX) {
    case COMMAND_SEGMENT_64:
        read_segment(reader, at, size);
        break;
    case COMMAND_SYMTAB:
        tables->symbols = table_at(reader, at + 8, MACHO_SYMBOL_SIZE);
        tables->names = table_at(reader, at + 16, 1);
        break;
    case COMMAND_DYSYMTAB: /* nextrel and nlocrel */
        if (binary_field(binary, at + 68, 4) || binary_field(binary, at + 76, 4))
            tables->unread = "relocations in the form that macOS 10.6 replaced";
        break;
    case COMMAND_DYLD_INFO:
        tables->rebases = table_at(reader, at + 8, 1);
        for (size_t i = 0; i < COUNT_OF(tables->binds); i++)
            tables->binds[i] = table_at(reader, at + 16 + 8 * i, 1);
        tables->exports = table_at(reader, at + 40, 1);
        break;
    case COMMAND_DYLD_EXPORTS_TRIE:
        tables->exports = table_at(reader, at + 8, 1);
        break;
    case COMMAND_DYLD_CHAINED_FIXUPS:
        read_chain_starts(reader, at + 8);
        break;
    case COMMAND_FUNCTION_STARTS:
        tables->function_starts = table_at(reader, at + 8, 1);
        break;
    case COMMAND_CODE_SIGNATURE:
        tables->signature = table_at(reader, at + 8, 1);
        break;
    case COMMAND_SEGMENT_SPLIT_INFO:
        if (table_at(reader, at + 8, 1).size)
            tables->unread = "a list of references for the shared cache";
        break;
    case COMMAND_ENCRYPTION_INFO_64: /* cryptid */
        if (binary_field(binary, at + 16, 4))
            tables->unread = "encrypted code";
        break;
    default:
        break;
    }
}

int macho_read_tables(const struct binary *binary, struct macho_tables *tables)
{
    struct reader reader = {binary, tables, false};
    *tables = (struct macho_tables){.is_fixed = binary_field(binary, 12, 4) == FILE_EXECUTABLE &&
                                                !(binary_field(binary, 24, 4) & FLAG_PIE)};
    uint64_t at = HEADER_SIZE, end = HEADER_SIZE + binary_field(binary, 20, 4);
    for (uint64_t left = binary_field(binary, 16, 4); left && !reader.is_cut; left--) {
        uint64_t size = binary_field(binary, at + 4, 4);
        reader.is_cut = size < 8 || !range_fits(at, size, end);
        if (!reader.is_cut)
            read_command(&reader, at, size);
        at += size;
    }
    if (reader.is_cut || tables->section_headers.count != binary->sections.count)
        return binary_damaged(binary, "a load command or its table is truncated");
    return 0;
}

/* The state that opcodes change. */
struct machine {
    const struct binary *binary;
    fixup_vec *fixups;
    uint64_t address;
    bool binds;
};

static int read_slot(const struct machine *machine, struct fixup *fixup)
{
    const struct binary *binary = machine->binary;
    const uint8_t *slot = binary_bytes_at(binary, machine->address, WORD);
    /* A weak symbol's slot is both rebased and bound, so there may be two for a word. */
    if (!slot || machine->fixups->count > binary->size / 4)
        return binary_damaged(binary, "a fixup lies outside the file's data");
    uint64_t word = load_le(slot, WORD);
    *fixup = (struct fixup){machine->address, word, word, WORD, machine->binds};
    return 0;
}

static int add_slots(struct machine *machine, uint64_t count, uint64_t skip)
{
    for (; count; count--, machine->address += WORD + skip) {
        struct fixup fixup;
        TRY(read_slot(machine, &fixup));
        PUSH(machine->binary->ctx, machine->fixups, fixup);
    }
    return 0;
}

static int add_spaced_slots(struct machine *machine, struct cursor *in)
{
    uint64_t count = cursor_uleb(in);
    return add_slots(machine, count, cursor_uleb(in));
}

static int set_segment(struct machine *machine, uint64_t index, struct cursor *in)
{
    const region_vec *segments = &machine->binary->segments;
    if (index >= segments->count)
        return binary_damaged(machine->binary, "a fixup names a segment that does not exist");
    machine->address = segments->at[index].address + cursor_uleb(in);
    return 0;
}

static int unknown_opcode(const struct machine *machine)
{
    return binary_damaged(machine->binary, "a rebase or bind opcode is of an unknown kind");
}

static int step_rebase(struct machine *machine, uint64_t opcode, uint64_t operand,
                       struct cursor *in)
{
    switch (opcode) {
    case REBASE_DONE:
        in->at = in->size;
        return 0;
    case REBASE_SET_TYPE:
        return operand == REBASE_TYPE_POINTER ? 0 : unknown_opcode(machine);
    case REBASE_SET_SEGMENT:
        return set_segment(machine, operand, in);
    case REBASE_SKIP:
    case REBASE_SKIP_WORDS:
        machine->address += opcode == REBASE_SKIP ? cursor_uleb(in) : operand * WORD;
        return 0;
    case REBASE_FEW:
    case REBASE_MANY:
        return add_slots(machine, opcode == REBASE_FEW ? operand : cursor_uleb(in), 0);
    case REBASE_ONE_AND_SKIP:
        return add_slots(machine, 1, cursor_uleb(in));
    case REBASE_SPACED:
        return add_spaced_slots(machine, in);
    default:
        return unknown_opcode(machine);
    }
}

/* Only where a slot lies matters here, and not what is bound to it. */
static int step_bind(struct machine *machine, uint64_t opcode, uint64_t operand, struct cursor *in)
{
    switch (opcode) {
    case BIND_SET_LIBRARY:
    case BIND_SET_ADDEND:
        cursor_sleb(in);
        return 0;
    case BIND_SET_SYMBOL:
        cursor_string(in);
        return 0;
    case BIND_SET_SEGMENT:
        return set_segment(machine, operand, in);
    case BIND_SKIP:
        machine->address += cursor_uleb(in);
        return 0;
    case BIND_ONE:
    case BIND_ONE_AND_SKIP:
        return add_slots(machine, 1, opcode == BIND_ONE ? 0 : cursor_uleb(in));
    case BIND_ONE_AND_SKIP_WORDS:
        return add_slots(machine, 1, operand * WORD);
    case BIND_SPACED:
        return add_spaced_slots(machine, in);
    default:
        return opcode < BIND_SPACED ? 0 : unknown_opcode(machine);
    }
}

static int run_opcodes(struct machine machine, struct cursor in)
{
    while (in.at < in.size) {
        uint64_t byte = cursor_uint(&in, 1), operand = byte & OPCODE_OPERAND;
        TRY((machine.binds ? step_bind : step_rebase)(&machine, byte - operand, operand, &in));
    }
    return in.overrun ? binary_damaged(machine.binary, "a table of fixups is truncated") : 0;
}

int macho_read_rebases(const struct binary *binary, struct cursor in, fixup_vec *fixups)
{
    return run_opcodes((struct machine){binary, fixups, 0, false}, in);
}

static int read_chain(struct machine machine, uint64_t page_end)
{
    for (uint64_t next = 1; next; machine.address += next * CHAIN_STEP) {
        struct fixup fixup;
        if (machine.address >= page_end)
            return binary_damaged(machine.binary, "a chain of fixups leaves its page");
        TRY(read_slot(&machine, &fixup));
        fixup.is_import = !chained_target(machine.binary, fixup.word, &fixup.target);
        PUSH(machine.binary->ctx, machine.fixups, fixup);
        next = fixup.word >> CHAIN_NEXT_SHIFT & CHAIN_NEXT_MASK;
    }
    return 0;
}

int macho_read_fixups(const struct binary *binary, fixup_vec *fixups)
{
    struct macho_tables tables;
    TRY(macho_read_tables(binary, &tables));
    TRY(macho_read_rebases(binary, tables.rebases, fixups));
    for (size_t i = 0; i < COUNT_OF(tables.binds); i++)
        TRY(run_opcodes((struct machine){binary, fixups, 0, true}, tables.binds[i]));
    EACH(const struct chain_starts, starts, &tables.chains)
        for (uint64_t i = 0; i < starts->page_count; i++) {
            uint64_t page = starts->address + i * starts->page_size;
            uint64_t first = binary_field(binary, starts->table + 2 * i, 2);
            if (first != CHAIN_NO_START)
                TRY(read_chain((struct machine){binary, fixups, page + first, false},
                               page + starts->page_size));
        }
    fixups_sort(fixups);
    return 0;
}
