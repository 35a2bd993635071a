/* The functions of a file, their instructions and the graph of their control flow. The steps in
 * code/build.h, refs/hilo.h and graph/graph.h build it. After those it is only read. */
#ifndef ANALYZE_CODE_CODE_H
#define ANALYZE_CODE_CODE_H

#include "analyze/code/insns.h"
#include "analyze/input/objects.h"
#include "analyze/reason/reason.h"
#include "support/parallel.h"

struct function {
    uint64_t start, end;
    const char *name;        /* NULL when only an unwind record marks it. */
    uint32_t file;           /* The STT_FILE symbol of its source, or 0 when unknown. */
    uint32_t first, count;   /* Its instructions. */
    uint32_t family;         /* The head of its family: a parent function and its fragments. */
    struct doubt uncopyable; /* What in its own code rules out a checked copy. */
    struct doubt skipped;    /* Why its copy leaves some accesses unchecked. */
    bool is_irregular;       /* Its bytes do not read as one stream, so none may be patched. */
    bool has_undecoded; /* Some bytes are no known instruction, so those after them may be misread.
                         */
    bool is_inferred;   /* No symbol or unwind record marks it. */
    bool is_adrift; /* Nor does the end of another, so its start may lie inside an instruction. */
    bool has_unwind;
    bool starts_in_frame; /* By its unwind record, so it is a fragment of another function. */
    bool never_returns;
    bool jumps_indirectly; /* This and the rest are set on the family's head. */
    bool takes_labels;     /* Code takes the address of one of its labels. */
    bool is_opaque;        /* An indirect jump may go where the graph has no edge. */
    bool hides_targets; /* And there is a sign of such a place, so that no label may be patched. */
};
typedef VEC(struct function) function_vec;

/* A block ends at any branch or call. One with no instructions is a dispatch node, which stands
 * between indirect jumps and the places that they may reach. */
struct block {
    uint32_t first, count;
    uint32_t function;
    uint32_t callee;                             /* The block that a direct call enters, or NONE. */
    uint32_t first_successor, first_predecessor; /* The next block's lists follow its own. */
    regset changes; /* By its instructions, or as the result of its call. */
    bool is_reached;
    bool is_target; /* Control may arrive other than by falling in. */
    bool is_switch; /* It ends in a jump to what is likely a sum of a table and its entry. */
    bool is_plain; /* Its edges show every direct way out, and no instruction needs special care. */
};

/* A table of distances to the cases of a switch: from its own start, unless it has a form. */
struct jump_table {
    uint64_t address;
    uint32_t count; /* A guess, which may run past the true end. */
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

struct code {
    /* What it is read from. The first three are the input's, which nearly every reader needs. */
    struct context *ctx;
    const struct image *image;
    const struct arch *arch;
    const struct input *input;
    const struct objects *objects;

    function_vec functions; /* These are all sorted by address. */
    struct insn_list insns;
    VEC(struct jump_table) tables;
    VEC(struct label) labels;
    address_vec entries;       /* Where symbols and exception tables say that control may arrive. */
    address_vec stray_targets; /* Where else it may, from code that the graph does not show. */
    uint64_t unread_bytes;     /* In sections of code, but neither in a function nor padding. */
    struct key_index function_index, insn_index;
    /* The runs of functions that threads take: the first function of each, then their count. */
    index_vec shards;

    /* By address, then the dispatch nodes. An empty one follows the last, and ends its lists. */
    VEC(struct block) blocks;
    struct key_index block_index; /* By first instruction. */
    uint32_t *successors, *predecessors;
};

/* A pointer to a copy of an instruction. It lasts to the end of the enclosing block, and has no
 * neighbours in memory. */
#define INSN(code, index) \
    ((const struct insn *)insns_unpack(&(code)->insns, index, &(struct insn){0}))
/* Quicker, for a reader that needs no address, target or displacement. */
#define SHAPE(code, index) insns_shape(&(code)->insns, index)

static inline uint64_t insn_address(const struct code *code, size_t index)
{
    return insns_address(&code->insns, index);
}

static inline uint32_t block_of(const struct code *code, size_t insn)
{
    return (uint32_t)key_index_count_below(&code->block_index, insn + 1) - 1;
}

static inline uint32_t block_last(const struct block *block)
{
    return block->first + block->count - 1;
}

static inline uint32_t successor_count(const struct block *block)
{
    return block[1].first_successor - block->first_successor;
}

static inline uint32_t predecessor_count(const struct block *block)
{
    return block[1].first_predecessor - block->first_predecessor;
}

/* These return NULL or NONE when nothing is there. */
const struct function *function_at(const struct code *code, uint64_t address);
static inline uint32_t insn_starting_at(const struct code *code, uint64_t address)
{
    return key_index_find(&code->insn_index, address);
}
const struct label *label_at(const struct code *code, uint64_t address);
const struct jump_table *table_starting_at(const struct code *code, uint64_t address);
/* The imported function that an instruction calls or jumps to, by PLT or GOT. */
const struct import *import_called(const struct code *code, const struct insn *insn);
/* Its name, or that of the function which the instruction enters directly. */
const char *name_called(const struct code *code, const struct insn *insn);

/* function_at() for an address that mostly lies in `likely`. */
static inline const struct function *function_near(const struct code *code,
                                                   const struct function *likely, uint64_t address)
{
    return address >= likely->start && address < likely->end ? likely : function_at(code, address);
}

/* Runs `work` once for each of the code's shards. The input's pages leave memory as it goes. */
void for_each_shard(const struct code *code, struct parallel_work work);

/* Visits the functions of one shard. NOLINTBEGIN(bugprone-macro-parentheses): a type and a name. */
#define EACH_IN_SHARD(type, item, code, shard)                         \
    for (type *item = &(code)->functions.at[(code)->shards.at[shard]]; \
         item < &(code)->functions.at[(code)->shards.at[(shard) + 1]]; item++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* The blocks of one shard, without its dispatch nodes. */
struct block_range {
    uint32_t first, end;
};
struct block_range blocks_in_shard(const struct code *code, size_t shard);

/* Whether a block ends in a jump that one known table feeds. */
bool block_jumps_by_table(const struct code *code, const struct block *block);
uint64_t table_target(const struct code *code, const struct jump_table *table, uint32_t entry);

/* The parts of the code's sections, other than the PLT, that no function covers. */
extent_vec gaps_between_functions(struct context *ctx, const struct code *code);
/* The first address in [at, limit) that holds no padding, or `limit`. */
uint64_t padding_skipped(const struct code *code, uint64_t at, uint64_t limit);

/* Whether an address that a function takes is that of crtstuff's empty clone table. */
bool takes_clone_table(const struct code *code, const struct function *function, uint64_t address);

/* Whether mapping symbols say that bytes among code are data. */
bool is_marked_as_data(const struct code *code, uint64_t address);

static inline uint32_t function_number(const struct code *code, const struct function *function)
{
    return (uint32_t)(function - code->functions.at);
}

/* How many of a function's instructions start below an address. */
static inline uint32_t insns_below(const struct code *code, const struct function *function,
                                   uint64_t address)
{
    uint32_t all = (uint32_t)key_index_count_below(&code->insn_index, address);
    return MIN(all - MIN(all, function->first), function->count);
}

static inline uint32_t block_predecessor(const struct code *code, const struct block *block,
                                         uint32_t i)
{
    return code->predecessors[block->first_predecessor + i];
}

static inline const struct function *function_of(const struct code *code, uint32_t insn)
{
    return &code->functions.at[code->blocks.at[block_of(code, insn)].function];
}

/* Whether a call leads into its own function, other than to its start. */
static inline bool insn_calls_inward(const struct function *function, const struct insn *insn)
{
    return insn->flow == FLOW_CALL && insn->target > function->start &&
           insn->target < function->end;
}

static inline bool insn_is_reached(const struct code *code, uint32_t insn)
{
    return code->blocks.at[block_of(code, insn)].is_reached;
}

static inline const uint8_t *insn_bytes(const struct code *code, const struct insn *insn)
{
    return image_bytes_at(code->image, insn->address, insn->length);
}

static inline uint32_t family_at(const struct code *code, uint32_t block)
{
    return code->functions.at[code->blocks.at[block].function].family;
}

#endif
