/* The tables of a 64-bit Mach-O binary that LIEF's C API does not tell, as <mach-o/loader.h> and
 * <mach-o/fixup-chains.h> describe them. Offsets count from the binary's start. */
#ifndef IMAGE_MACHO_TABLES_H
#define IMAGE_MACHO_TABLES_H

#include "image/fixups.h"

enum {
    MACHO_SYMBOL_SIZE = 16,
};

/* An opcode's low four bits are an operand. */
enum rebase_opcode {
    REBASE_DONE = 0x00,
    REBASE_SET_TYPE = 0x10,
    REBASE_SET_SEGMENT = 0x20, /* Then an offset in it. */
    REBASE_SKIP = 0x30,        /* Then bytes. */
    REBASE_SKIP_WORDS = 0x40,
    REBASE_FEW = 0x50,
    REBASE_MANY = 0x60,         /* Then a count. */
    REBASE_ONE_AND_SKIP = 0x70, /* Then bytes. */
    REBASE_SPACED = 0x80,       /* Then a count, and the bytes to skip after each. */
};
enum {
    OPCODE_OPERAND = 0x0f,
    REBASE_TYPE_POINTER = 1,
};

/* Each page has a chain, whose slots hold the distance to the next. */
enum {
    CHAIN_NO_START = 0xffff,
    CHAIN_NEXT_SHIFT = 51,
    CHAIN_NEXT_MASK = 0xfff,
    CHAIN_STEP = 4,
};

/* The pages of one segment that have chains. */
struct chain_starts {
    uint64_t address, page_size, page_count;
    uint64_t table; /* Of where each page's chain starts, in 16 bits. */
};

/* Each cursor lies within the binary, and is empty for a table that it lacks. */
struct macho_tables {
    address_vec section_headers; /* In the order of binary->sections. */
    struct cursor rebases, binds[3], exports, symbols, names, function_starts, signature;
    VEC(struct chain_starts) chains;
    bool is_fixed;      /* An executable that is not position-independent. */
    const char *unread; /* What else it has that records addresses, or NULL. */
};

int macho_read_tables(const struct binary *binary, struct macho_tables *tables);

/* Rebases, binds and chained fixups, by address. */
int macho_read_fixups(const struct binary *binary, fixup_vec *fixups);

/* Appends the slots that a table of rebase opcodes names. */
int macho_read_rebases(const struct binary *binary, struct cursor in, fixup_vec *fixups);

#endif
