/* Everything that differs between architectures, as one constant table each. No other code names
 * a machine's relocations, registers or encodings. */
#ifndef ARCH_ARCH_H
#define ARCH_ARCH_H

#include "arch/insn.h"
#include "arch/readback.h"
#include "runtime/abi.h"
#include "support/bytes.h"

enum reloc_kind {
    RELOC_UNKNOWN,
    RELOC_NONE,
    RELOC_TLS,         /* Any thread-local form. */
    RELOC_ABSOLUTE,    /* symbol + addend */
    RELOC_PC_RELATIVE, /* symbol + addend - place */
    RELOC_VIA_GOT,     /* Code that reaches the symbol's GOT slot, unless the linker relaxed it. */
    RELOC_GOT_OFFSET,  /* symbol + addend - GOT */
    RELOC_RELATIVE,    /* load bias + addend */
    RELOC_IRELATIVE,
    RELOC_GOT_SLOT,
    RELOC_PLT_SLOT,
    RELOC_COPY,
};

/* How much of an address a relocated instruction holds. */
enum address_half {
    HALF_BOTH,
    HALF_HIGH,
    HALF_LOW,
    HALF_SHORT,   /* All of it, in a form that cannot follow it far. */
    HALF_RELAXED, /* All of it, after a no-op that a linker left in place of the high half. */
};

struct reloc_form {
    enum reloc_kind kind;
    uint8_t width; /* The bytes that it fills, when applied to data. */
    uint8_t half;  /* enum address_half */
};

struct abi {
    uint8_t stack_pointer, frame_pointer;
    uint8_t dwarf_stack_pointer;
    uint8_t argument_count, arguments[8];
    uint8_t red_zone;   /* The bytes below the stack pointer that signals leave alone. */
    regset call_inputs; /* All that a call may pass values in. */
    regset results;
    regset callee_saved;
    regset saved_by_others[2]; /* What rarer conventions save of `scratch`. */
    regset scratch;            /* What a check may use, when it is dead. */
    regset flags;              /* What a check's inline test changes besides. */
    regset veneer_scratch;     /* What a distant branch changes. */
    regset plt_scratch;        /* What every entry of the PLT overwrites. */
};

/* How checked code finds the shadow of an address. */
enum shadow_kind {
    SHADOW_NONE,
    SHADOW_FIXED,  /* ASan's: all memory, at the architecture's fixed offset. */
    SHADOW_WINDOW, /* What struct runtime_window covers, such as the file's own data. */
};

struct check_setup {
    enum shadow_kind shadow;
    uint64_t state;                     /* The address of struct runtime_state... */
    uint64_t window;                    /* ...and of its struct runtime_window. */
    uint64_t window_size;               /* Its `size`, or 0 if only start-up decides that. */
    uint64_t screen;                    /* The address of the limit that screens test. */
    bool has_screens;                   /* The heap and the stacks lie above the window. */
    uint64_t ranges;                    /* The zone of pointers whose ranges have bounds. */
    uint64_t everything;                /* A zone that takes in every pointer. */
    bool has_pointer_bounds, has_texts; /* What lies in `ranges`. */
    uint64_t results;                   /* The zone of results that ROUTINE_RESULT must see. */
    uint64_t zones;                     /* Those of the bounds checks. */
    uint64_t head;                      /* Where the runtime's image starts. */
    uint64_t handler;                   /* The runtime's entry for stubs. */
};

/* A screen is one comparison that passes all memory above the window. It tests this: */
enum screen {
    SCREEN_NONE,
    SCREEN_BASE,
    SCREEN_ADDRESS,
};

/* A check stands in two parts: a fast test inline, and a stub of fixed size that calls the
 * runtime for an exact answer and comes back. A detour may lie between them. */
struct check {
    const struct insn *access;
    int32_t displacement; /* The access's own, adjusted for any steps that the check precedes. */
    regset live;          /* Where the check stands. */
    uint8_t routine;      /* enum routine */
    bool has_free_slot;   /* The function leaves the red zone's last word alone. */
    uint8_t screen;       /* enum screen */
    /* Follows a check with the same base, index and `live`, whose address it may reuse. */
    bool has_leader;
    int32_t leader_displacement;
    /* The address of a struct runtime_zone, for a check that tests no shadow; else 0. It calls the
     * runtime for an address inside the zone or, with `zone_passes`, outside it. */
    uint64_t zone;
    bool zone_passes;
    bool counts_from_thread;         /* The zone holds distances from the thread pointer. */
    const struct runtime_loop *loop; /* For ROUTINE_LOOP. */
    bool loads;                      /* What it tests is the word that `access` addresses. */
};

/* What a check's stub asks of the runtime. */
static inline uint32_t check_request(const struct check *check)
{
    return CHECK_REQUEST(check->access->size, check->access->access & ACCESS_WRITE,
                         check->routine) |
           (check->zone && !check->routine ? REQUEST_BOUNDS : 0U);
}

/* Stands before a switch's jump, and leads to the copy of the case. Any other address goes on to
 * the jump. */
struct lookup {
    /* Word i of the map is the distance from the address `last - i` to its copy, or 0. */
    uint64_t map, last;
    uint32_t count;
    regset live;
    uint8_t target; /* The register that the jump goes by. */
    /* It may leave the copy's address there. If not, the flags must be dead, and either a register
     * or the last two words of the red zone. */
    bool changes_target;
};

/* A few instructions being written for a known address. */
struct assembly {
    uint64_t address;
    uint8_t bytes[128 + sizeof(uint64_t)];
    uint8_t size;
    bool out_of_range;
    regset clobbers; /* The dead registers that a check leaves changed. */
    /* From `offset` on, the stack pointer lies `depth` bytes below where the program keeps it. */
    struct stack_move {
        uint8_t offset;
        uint16_t depth;
    } moves[6];
    uint8_t move_count;
};

/* How the stubs, as one array, unwind to the accesses that they check. */
struct stub_unwind {
    uint8_t return_column;
    uint8_t return_address_bias; /* From an access to what stands for its return address. */
    void (*describe)(struct buffer *instructions);
};

/* Under SHADOW_WINDOW, a test out of line that spares most valid accesses to the window their stub.
 * Detours have one size, and form an array as the stubs do. */
struct detours {
    unsigned (*size)(const struct check_setup *setup);
    /* The flags must be dead, and a register too; after a screen, a free slot will do for that. */
    void (*emit)(struct assembly *out, const struct check *check, const struct check_setup *setup,
                 const struct detour_exits *exits, uint64_t site);
    void (*describe)(struct buffer *instructions, const struct check_setup *setup);
};

/* What lets a counted loop run without the checks of its accesses. */
struct gates {
    /* From the instruction that sets the flags and the branch back, fills a loop's `constant`,
     * `is_narrow` and `ending`. Returns false for any other kind of test. */
    bool (*read_test)(const struct insn *test, const uint8_t *bytes, const uint8_t *branch,
                      struct runtime_loop *loop);
    /* Jumps to `target` if the loop that starts here has been admitted. */
    void (*emit_gate)(struct assembly *out, uint64_t target);
    /* Appends the code that a loop's stub calls, which is to lie at `address`, and returns its
     * entry. `loop` is followed by its accesses, and is to lie at `record`. */
    uint64_t (*emit_admission)(struct buffer *section, uint64_t address,
                               const struct runtime_loop *loop, uint64_t record,
                               const struct check_setup *setup);
    void (*describe_admissions)(struct buffer *instructions);
};

/* A compact jump table leads to base + (entry << shift). */
struct table_form {
    uint64_t base;
    uint8_t width, shift;
    bool is_unsigned;
};

/* The instructions that turn an entry of such a table into a target. */
#define DISPATCH_LENGTH 3
struct dispatch {
    struct table_form form;
    uint8_t load, base; /* Which of them reads the entry, and which takes the base. */
};

enum mapping {
    MAPPING_NONE,
    MAPPING_CODE,
    MAPPING_DATA,
};

/* For an architecture whose instructions are too short to hold an address. */
struct split_addressing {
    uint64_t page; /* The unit of a high half. */
    /* Tells an instruction which address it holds a half of; false if it does not. HALF_RELAXED
     * also completes the instruction before it. */
    bool (*complete)(struct insn *insn, const uint8_t *bytes, enum address_half half,
                     uint64_t address);
    /* Whether an instruction could be a low half, and then its offset in the page. */
    bool (*low_half)(const struct insn *insn, uint64_t *offset);
};

/* For an architecture whose calls leave the return address on the stack, where code can replace it
 * to make an indirect jump out of a return. */
struct retpolines {
    /* Whether `store` puts a word on top of the stack for the return that follows it. */
    bool (*replaces_return_address)(const struct insn *store, const struct insn *ret);
    /* Whether a retpoline's body starts at `first`, in the function that spans [start, end).
     * `second` is the function's next instruction, or NULL. */
    bool (*starts_body)(const struct insn *first, const struct insn *second, uint64_t start,
                        uint64_t end);
};

/* How many instructions a switch takes to load a distance, add it to its table and jump. */
#define TABLE_JUMP_LENGTH 3

/* What an instruction does with the thread pointer, which `struct insn` does not show. */
struct thread_use {
    enum {
        THREAD_UNUSED,
        THREAD_LOADED, /* result = thread pointer */
        THREAD_ADDED,  /* result += thread pointer */
        THREAD_ACCESS, /* Its operand counts from the thread pointer. */
    } kind;
    uint16_t size;
    uint8_t access; /* enum access */
};

struct decode_cache;

struct arch {
    uint16_t machine;
    const char *name;      /* As in a target triple. */
    uint64_t page_size;    /* The largest that its kernels use. */
    uint64_t reach;        /* How far code can address data. */
    uint64_t branch_reach; /* How far a jump goes, if that is less; else 0. */
    /* How far code may count from a section anchor: one address that serves several globals. 0
     * where compilers use none. */
    uint64_t anchor_reach;
    uint8_t insn_align;         /* Instructions start at multiples of this. */
    bool has_one_insn_size;     /* So a jump that replaces an instruction covers no other. */
    bool has_address_bytes;     /* An address in an instruction is four whole bytes of it. */
    bool gold_misplaces_relocs; /* In what --emit-relocs keeps. */
    uint8_t code_align;         /* Of functions and loops. */
    uint64_t shadow_offset;     /* ASan's, on Linux. */
    uint32_t reloc_relative, reloc_got_slot;
    struct abi abi;
    const struct split_addressing *split; /* NULL where one instruction holds an address. */
    const struct retpolines *retpolines;  /* NULL where compilers make none. */

    struct reloc_form (*classify)(uint32_t reloc_type);
    /* What a mapping symbol marks. NULL where the ABI has none. */
    enum mapping (*mapping_of)(const char *symbol);
    /* The general register with a DWARF number, or none. */
    regset (*dwarf_register)(uint64_t number);

    /* Returns false for bytes that are no instruction. */
    bool (*decode)(const uint8_t *bytes, uint64_t available, uint64_t address, struct insn *insn);
    /* The same with a memory, which serves one thread. NULL where decoding costs no more. */
    struct decode_cache *(*new_cache)(struct context *ctx);
    bool (*decode_cached)(struct decode_cache *cache, const uint8_t *bytes, uint64_t available,
                          uint64_t address, struct insn *insn);
    /* The field that starts `offset` bytes into an instruction, and the address that it holds. */
    bool (*read_field)(const struct insn *insn, const uint8_t *bytes, unsigned offset,
                       enum field *field, uint64_t *address);
    /* Makes a field of the instruction at `place` mean `address`; false if that is out of range.
     * FIELD_PC_RELATIVE also serves direct branches. */
    bool (*patch)(const struct insn *insn, uint8_t *bytes, uint64_t place, enum field field,
                  uint64_t address);
    /* Recognises the jump through a compact table. NULL where tables count from their own start. */
    bool (*read_dispatch)(const struct insn insns[DISPATCH_LENGTH], const uint8_t *bytes,
                          struct dispatch *dispatch);
    /* Whether the first of these loads an entry of such a self-relative table, for the last to jump
     * by. NULL where tables are compact. */
    bool (*loads_table_entry)(const struct insn insns[TABLE_JUMP_LENGTH]);
    /* The bits that an instruction tests or keeps, or sets in a wide constant; else 0. */
    uint64_t (*mask_of)(const struct insn *insn, const uint8_t *bytes);
    /* How many bytes of its operands an instruction compares, or tests for zero; else 0. NULL where
     * the linker refuses a direct access to a global that is not aligned for it. */
    unsigned (*compared_size)(const uint8_t *bytes);
    /* NULL where thread-local arrays get no bounds. Elsewhere, an executable's end at the thread
     * pointer. */
    struct thread_use (*thread_use)(const struct insn *insn, const uint8_t *bytes);
    /* The GOT slot that a PLT entry jumps through, or 0. */
    uint64_t (*plt_slot)(const uint8_t *bytes, uint64_t available, uint64_t address);

    /* The emitters append to an assembly. Apart from branches, what they write has the same size
     * at any address. */
    void (*emit_copy)(struct assembly *out, const struct insn *insn, const uint8_t *bytes);
    /* A branch like `insn`, or a plain jump if that is NULL. The near form is the shortest. For a
     * branch through a GOT slot, the direct one that does the same. */
    void (*emit_branch)(struct assembly *out, const struct insn *insn, const uint8_t *bytes,
                        uint64_t target, bool near);
    /* The same, past `branch_reach`. With `needs_landings`, indirect branches need a marker. */
    void (*emit_distant_branch)(struct assembly *out, const struct insn *insn, const uint8_t *bytes,
                                uint64_t target, bool needs_landings);
    void (*emit_padding)(struct assembly *out, unsigned size);
    /* `stub` is the check's detour, if it has one. */
    void (*emit_check)(struct assembly *out, const struct check *check,
                       const struct check_setup *setup, uint64_t stub);
    /* `jump` is the bytes of the switch's jump. NULL where tables are compact. */
    void (*emit_lookup)(struct assembly *out, const struct lookup *lookup, const uint8_t *jump);
    /* `resume` is the end of the inline part, or the next stub or detour that stands behind the
     * same test. `site` is the copy of the access. */
    void (*emit_stub)(struct assembly *out, const struct check *check,
                      const struct check_setup *setup, uint64_t resume, uint64_t site);
    uint8_t stub_size;
    bool chains_stubs;             /* A stub's `resume` may be another stub. */
    const struct detours *detours; /* NULL where the inline part tests the window's shadow. */
    const struct gates *gates;     /* NULL where no loop has one. */
    struct stub_unwind stub_unwind;
    const struct readback *readback;
};

extern const struct arch arch_x86_64, arch_aarch64;

/* NULL for a machine that this build does not handle. */
const struct arch *arch_find(uint16_t machine);

/* Cheaper than zeroing the whole structure. */
static inline void assembly_start(struct assembly *out, uint64_t address)
{
    out->address = address;
    out->size = out->move_count = 0;
    out->out_of_range = false;
    out->clobbers = 0;
}

static inline uint64_t assembly_here(const struct assembly *out)
{
    return out->address + out->size;
}

static inline void assembly_put(struct assembly *out, unsigned width, uint64_t value)
{
    const unsigned at = out->size;
    store_le(out->bytes + at, sizeof value, value); /* A whole word is quicker than any width. */
    out->size = (uint8_t)(at + width);
}

static inline void assembly_append(struct assembly *out, const void *bytes, size_t size)
{
    memcpy(out->bytes + out->size, bytes, size);
    out->size = (uint8_t)(out->size + size);
}

/* Records that the instruction just written left the stack pointer `depth` bytes down. */
static inline void assembly_stack_at(struct assembly *out, uint16_t depth)
{
    out->moves[out->move_count++] = (struct stack_move){out->size, depth};
}

#endif
