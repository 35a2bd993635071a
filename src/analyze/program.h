/* What analysis learns of a linked file: its functions and their control flow, its globals, and
 * which global each address in it means. docs/ownership.md explains the reasoning. */
#ifndef ANALYZE_PROGRAM_H
#define ANALYZE_PROGRAM_H

#include "analyze/reason.h"
#include "arch/arch.h"
#include "image/dwarf/eh_frame.h"
#include "image/elf/elf_file.h"
#include "support/key_index.h"
#include "support/parallel.h"

#define NONE UINT32_MAX

/* How far from its object a biased address is looked for. */
#define BIAS_WINDOW 256

struct function {
    uint64_t start, end;
    const char *name;       /* NULL when only an unwind record marks it. */
    uint32_t file;          /* The STT_FILE symbol of its source, or 0 when unknown. */
    uint32_t first, count;  /* Its instructions. */
    uint32_t family;        /* Shared with the fragments that the compiler split from it. */
    struct doubt unchecked; /* Why it gets no checked copy; REASON_NONE if it does. */
    struct doubt skipped;   /* Why its copy leaves some accesses unchecked. */
    bool is_irregular;      /* Its bytes do not read as one stream, so none may be patched. */
    bool is_early;          /* May run before the runtime has started. */
    bool never_returns;
    bool jumps_indirectly; /* This and the rest are set on the family's head. */
    bool is_opaque;        /* An indirect jump may go where the graph has no edge. */
    bool hides_targets; /* And there is a sign of such a place, so that no label may be patched. */
};

/* A block ends at any branch or call. One with no instructions is a dispatch node, which stands
 * between indirect jumps and the places that they may reach. */
struct block {
    uint32_t first, count;
    uint32_t function;
    uint32_t callee; /* The block that a direct call enters, or NONE. */
    uint32_t first_successor, successor_count;
    uint32_t first_predecessor, predecessor_count;
    uint32_t near_predecessors[2]; /* Copies of the first ones, which spare a cache miss. */
    regset live_out;
    regset changes; /* By its instructions, or as the result of its call. */
    bool is_reached;
    bool is_target; /* Control may arrive other than by falling in. */
    bool is_plain; /* Its edges show every direct way out, and no instruction needs special care. */
};

/* A table of distances to the cases of a switch: from its own start, unless it has a form. */
struct jump_table {
    uint64_t address;
    uint32_t count; /* May run past the true end, but never stops short of it. */
    uint32_t family, dispatch_node;
    struct table_form form; /* Of a compact table; else its width is 0. */
    uint32_t jump;          /* The instruction that a compact table feeds. */
    uint8_t entry_size;     /* Of any other table. */
    bool is_confirmed;      /* Its address was seen to feed a jump. */
};

/* A place inside a function whose address the program holds. */
struct label {
    uint64_t address;
    uint32_t block;
    bool is_jumped_to; /* As opposed to read as data. */
    bool is_taken_by_code;
};

/* A global: one symbol, or several that overlap. */
struct object {
    uint64_t start, end;
    const char *name;
    uint32_t symbol, section;
    uint32_t file; /* For a static whose source is known; else 0. */
    bool is_static;
    struct doubt pinned; /* Why it must stay in place. */
    struct doubt joined; /* Why it must keep its distance to the next object. */
};

enum reference_kind {
    REFERENCE_ACCESS,  /* An instruction reads or writes at the address. */
    REFERENCE_ADDRESS, /* An instruction takes the address. */
    REFERENCE_POINTER, /* A slot in data holds it. */
};

/* The addresses that a reference's symbol or input section spans. */
enum scope_kind {
    SCOPE_UNKNOWN,
    SCOPE_OUTPUT_SECTION, /* From a section symbol, which assemblers use for statics. */
    SCOPE_INPUT_SECTION,
    SCOPE_SYMBOL,
};

struct scope {
    uint64_t start, end;
    enum scope_kind kind;
};

struct reference {
    uint64_t site; /* The instruction or the slot. */
    uint64_t target;
    struct scope scope;
    uint32_t insn;  /* NONE for a pointer. */
    uint32_t reloc; /* A pointer's dynamic relocation, or NONE. */
    uint32_t owner; /* The object that it is proven to move with, or NONE. */
    uint8_t kind;   /* enum reference_kind */
    uint8_t field;  /* enum field, or a pointer's width. */
    bool is_label;  /* A pointer that may go straight to the checked copy of its target. */
};

/* One of the instructions that an address is split over. */
struct half {
    uint64_t site, target;
    struct scope scope;
    uint32_t insn; /* NONE if no instruction there holds the address. */
    uint32_t family, owner;
    bool is_high, is_short;
};

/* Evidence from a link: the relocated field at `site` refers to what lies in [start, end). */
struct origin {
    uint64_t site, start, end;
};
typedef VEC(struct origin) origin_vec;

struct extent {
    uint64_t start, end;
};
typedef VEC(struct extent) extent_vec;

struct link_evidence {
    origin_vec origins;        /* By site. */
    extent_vec input_sections; /* By start. */
};

/* The function that a GOT slot holds. */
struct import {
    uint64_t slot;
    const char *name;
    uint64_t definition;  /* In this file, or 0. */
    bool is_from_library; /* It has a version or a resolver, as the C library's functions do. */
};

struct program {
    struct context *ctx;
    struct image *image;
    const struct arch *arch;
    const struct link_evidence *link; /* NULL without a link. */
    bool is_library, is_static, is_non_pie;

    reloc_vec static_relocs; /* By address; from --emit-relocs. */
    struct unwind_table unwind;
    struct lsda *lsdas;         /* By FDE. */
    VEC(struct import) imports; /* These are all sorted by address. */
    VEC(struct function) functions;
    VEC(struct insn) insns;
    VEC(struct jump_table) tables;
    VEC(struct label) labels;
    VEC(struct object) objects;
    VEC(struct reference) references;
    VEC(struct half) address_halves;    /* In no order. */
    address_vec data_marks, code_marks; /* From mapping symbols. */
    address_vec entries; /* Where symbols and exception tables say that control may arrive. */
    struct key_index function_index, insn_index, object_starts, object_ends;
    /* The shares of the code that threads take: the first function of each, then their count. */
    index_vec shards;

    VEC(struct block) blocks; /* By address, then the dispatch nodes. */
    uint32_t *block_of;       /* By instruction. */
    uint32_t *successors, *predecessors;
};

/* Finds functions, globals and references, and the graph of the code. */
int program_read_code(struct program *program);

/* The next two follow it, and may run side by side. */
int program_find_owners(struct program *program);
/* Fills block.live_out, with scratch memory from `ctx`. */
void find_liveness(struct context *ctx, const struct program *program);

/* What is live at the start of a block. */
regset live_into(const struct program *program, const struct block *block);
/* What is live before an instruction, given what is live after it. */
regset live_before(const struct insn *insn, regset live_after);

/* These return NULL or NONE when nothing is there. */
struct function *function_at(const struct program *program, uint64_t address);
struct object *object_at(const struct program *program, uint64_t address);
uint32_t insn_starting_at(const struct program *program, uint64_t address);
struct label *label_at(const struct program *program, uint64_t address);
const struct jump_table *table_starting_at(const struct program *program, uint64_t address);
/* The imported function that an instruction calls or jumps to, by PLT or GOT. */
const struct import *import_called(const struct program *program, const struct insn *insn);
/* Its name, or that of the function which the instruction enters directly. */
const char *name_called(const struct program *program, const struct insn *insn);

/* Runs `work` once for each of the program's shards. */
void for_each_shard(const struct program *program, struct parallel_work work);

/* Visits the functions of one shard. NOLINTBEGIN(bugprone-macro-parentheses): `item` is a name. */
#define EACH_IN_SHARD(item, program, shard)                                             \
    for (struct function *item = &(program)->functions.at[(program)->shards.at[shard]]; \
         item < &(program)->functions.at[(program)->shards.at[(shard) + 1]]; item++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Whether a block ends in a jump that one known table feeds. */
bool block_jumps_by_table(const struct program *program, const struct block *block);
uint64_t table_target(const struct program *program, const struct jump_table *table,
                      uint32_t entry);

/* How many globals start, or end, below an address. */
static inline size_t objects_starting_below(const struct program *program, uint64_t address)
{
    return key_index_count_below(&program->object_starts, address);
}

static inline size_t objects_ending_below(const struct program *program, uint64_t address)
{
    return key_index_count_below(&program->object_ends, address);
}

/* How many of a function's instructions start below an address. */
static inline uint32_t insns_below(const struct program *program, const struct function *function,
                                   uint64_t address)
{
    uint32_t all = (uint32_t)key_index_count_below(&program->insn_index, address);
    return MIN(all - MIN(all, function->first), function->count);
}

static inline uint32_t block_predecessor(const struct program *program, const struct block *block,
                                         uint32_t i)
{
    return i < COUNT_OF(block->near_predecessors)
               ? block->near_predecessors[i]
               : program->predecessors[block->first_predecessor + i];
}

static inline struct function *function_of(const struct program *program, uint32_t insn)
{
    return &program->functions.at[program->blocks.at[program->block_of[insn]].function];
}

/* Whether a call leads into its own function, other than to its start. */
static inline bool insn_calls_inward(const struct function *function, const struct insn *insn)
{
    return insn->flow == FLOW_CALL && insn->target > function->start &&
           insn->target < function->end;
}

static inline bool insn_is_reached(const struct program *program, uint32_t insn)
{
    return program->blocks.at[program->block_of[insn]].is_reached;
}

static inline const uint8_t *insn_bytes(const struct program *program, const struct insn *insn)
{
    return image_bytes_at(program->image, insn->address, insn->length);
}

#endif
