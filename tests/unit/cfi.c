/* Call frame instructions against a model written from DWARF 5, section 6.4.2. The reader must
 * split a stream as it was written. A translated stream must give each instruction of a copy the
 * rules of its original, with the frame deeper wherever a check has moved the stack pointer. */
#include "rewrite/unwind/cfi.h"

#include <dwarf.h>

#include "tests/unit/unit.h"

enum {
    STACK_POINTER = 7,
    FRAME_POINTER = 6,
    DATA_ALIGN = -8,
    ORIGINAL = 0x1000,
    COPY = 0x800000,
    INSN_SIZE = 4,
    MOST_INSNS = 40,
    MOST_REMEMBERED = 8,
};

/* The operands: a fixed width, unsigned or signed LEB128, or a block. */
static const struct form {
    uint8_t opcode;
    const char *operands;
} forms[] = {
    {DW_CFA_nop, ""},
    {DW_CFA_offset, "u"},
    {DW_CFA_restore, ""},
    {DW_CFA_offset_extended, "uu"},
    {DW_CFA_restore_extended, "u"},
    {DW_CFA_undefined, "u"},
    {DW_CFA_same_value, "u"},
    {DW_CFA_register, "uu"},
    {DW_CFA_expression, "ub"},
    {DW_CFA_offset_extended_sf, "us"},
    {DW_CFA_val_offset, "uu"},
    {DW_CFA_val_offset_sf, "us"},
    {DW_CFA_val_expression, "ub"},
    {DW_CFA_AARCH64_negate_ra_state, ""},
    {DW_CFA_GNU_args_size, "u"},
    {DW_CFA_GNU_negative_offset_extended, "uu"},
#define REGISTER_FORMS 16 /* Those above concern neither the location nor the frame's address. */
    {DW_CFA_advance_loc, ""},
    {DW_CFA_advance_loc1, "1"},
    {DW_CFA_advance_loc2, "2"},
    {DW_CFA_advance_loc4, "4"},
    {DW_CFA_remember_state, ""},
    {DW_CFA_restore_state, ""},
    {DW_CFA_def_cfa, "uu"},
    {DW_CFA_def_cfa_sf, "us"},
    {DW_CFA_def_cfa_register, "u"},
    {DW_CFA_def_cfa_offset, "u"},
    {DW_CFA_def_cfa_offset_sf, "s"},
    {DW_CFA_def_cfa_expression, "b"},
};

static struct cursor cursor_on(const struct buffer *buffer)
{
    return (struct cursor){.bytes = buffer->bytes, .size = buffer->size};
}

static uint64_t put_random_operand(struct buffer *out, char form)
{
    uint64_t value = random_word() >> random_below(64);
    if (form == 'u') {
        buffer_uleb(out, value);
    } else if (form == 's') {
        value = random_below(2) ? value : ~value;
        buffer_sleb(out, (int64_t)value);
    } else if (form == 'b') {
        value %= 200;
        buffer_uleb(out, value);
        buffer_extend(out, value);
    } else {
        size_t width = (size_t)(form - '0');
        value %= UINT64_C(1) << 8 * width;
        buffer_uint(out, width, value);
    }
    return value;
}

static struct cfi_step put_random_step(struct buffer *out, const struct form *form)
{
    uint64_t operands[3] = {0}, *next = operands, start = out->size;
    if (form->opcode >= DW_CFA_advance_loc)
        *next++ = random_below(64);
    buffer_uint(out, 1, form->opcode | operands[0]);
    for (const char *operand = form->operands; *operand; operand++)
        *next++ = put_random_operand(out, *operand);
    return (struct cfi_step){form->opcode, operands[0], operands[1], NULL, out->size - start};
}

/* A stream that is cut short yields its whole instructions, and then reports the cut. */
static void streams_read_as_written(struct context *ctx)
{
    struct cfi_step written[20], step;
    struct buffer out = {.ctx = ctx};
    for (size_t i = 0; i < COUNT_OF(written); i++)
        written[i] = put_random_step(&out, &forms[random_below(COUNT_OF(forms))]);

    size_t size = random_below(2) ? out.size : 1 + random_below(out.size), at = 0;
    struct cursor in = {.bytes = context_copy(ctx, out.bytes, size), .size = size};
    for (size_t i = 0; i < COUNT_OF(written) && at + written[i].size <= size; i++) {
        CHECK(cfi_next(&in, &step));
        CHECK(step.opcode == written[i].opcode && step.size == written[i].size);
        CHECK(step.first == written[i].first && step.second == written[i].second);
        CHECK(step.bytes == in.bytes + at);
        at += step.size;
    }
    CHECK(!cfi_next(&in, &step) && in.overrun == (at != size));
}

/* A row of the unwind table. */
struct row {
    uint64_t base, offset; /* Of the frame's address. */
    bool is_expression;
    uint64_t other_rules; /* A hash of the instructions that have set any other rule. */
};

struct unwinder {
    struct row row, remembered[MOST_REMEMBERED];
    unsigned depth;
};

static void execute(struct unwinder *unwinder, const struct cfi_step *step)
{
    struct row *row = &unwinder->row;
    switch (step->opcode) {
    case DW_CFA_nop:
        break;
    case DW_CFA_remember_state:
        CHECK(unwinder->depth < MOST_REMEMBERED);
        unwinder->remembered[unwinder->depth++] = *row;
        break;
    case DW_CFA_restore_state:
        CHECK(unwinder->depth);
        *row = unwinder->remembered[--unwinder->depth];
        break;
    case DW_CFA_def_cfa:
    case DW_CFA_def_cfa_sf:
        row->base = step->first;
        row->offset = step->second * (step->opcode == DW_CFA_def_cfa ? 1 : (uint64_t)DATA_ALIGN);
        row->is_expression = false;
        break;
    case DW_CFA_def_cfa_register:
        row->base = step->first;
        break;
    case DW_CFA_def_cfa_offset:
        row->offset = step->first;
        break;
    case DW_CFA_def_cfa_offset_sf:
        row->offset = step->first * (uint64_t)DATA_ALIGN;
        break;
    default:
        row->is_expression |= step->opcode == DW_CFA_def_cfa_expression;
        for (size_t i = 0; i < step->size; i++)
            row->other_rules = row->other_rules * 257 + step->bytes[i] + 1;
    }
}

/* The state at `distance` bytes from the start of a function. */
static struct unwinder unwind_at(const struct cie *cie, struct cursor in, uint64_t distance)
{
    struct unwinder unwinder = {0};
    struct cfi_step step;
    for (struct cursor initial = cie->instructions; cfi_next(&initial, &step);)
        execute(&unwinder, &step);
    for (uint64_t location = 0; location <= distance && cfi_next(&in, &step);) {
        if (step.opcode == DW_CFA_advance_loc || step.opcode == DW_CFA_advance_loc1 ||
            step.opcode == DW_CFA_advance_loc2 || step.opcode == DW_CFA_advance_loc4)
            location += step.first * cie->code_align;
        else
            execute(&unwinder, &step);
    }
    CHECK(!in.overrun);
    return unwinder;
}

/* Appends an instruction that is valid in the state that `out` has led to. */
static void put_random_rule(struct buffer *out, const struct cie *cie)
{
    struct unwinder now = unwind_at(cie, cursor_on(out), UINT64_MAX);
    uint64_t base = random_below(3) ? STACK_POINTER : FRAME_POINTER, slots = random_below(300);
    uint64_t choice = random_below(10);
    if (choice == 0) {
        buffer_uint(out, 2, DW_CFA_def_cfa | base << 8);
        buffer_uleb(out, slots * 8);
    } else if (choice == 1) {
        buffer_uint(out, 2, DW_CFA_def_cfa_sf | base << 8);
        buffer_sleb(out, -(int64_t)slots);
    } else if (choice == 2 && !now.row.is_expression) {
        buffer_uint(out, 2, DW_CFA_def_cfa_register | base << 8);
    } else if (choice == 3 && !now.row.is_expression) {
        buffer_uint(out, 1, DW_CFA_def_cfa_offset);
        buffer_uleb(out, slots * 8);
    } else if (choice == 4 && !now.row.is_expression) {
        buffer_uint(out, 1, DW_CFA_def_cfa_offset_sf);
        buffer_sleb(out, -(int64_t)slots);
    } else if (choice == 5) {
        put_random_step(out, &(struct form){DW_CFA_def_cfa_expression, "b"});
    } else if (choice == 6 && now.depth < MOST_REMEMBERED) {
        buffer_uint(out, 1, DW_CFA_remember_state);
    } else if (choice == 7 && now.depth) {
        buffer_uint(out, 1, DW_CFA_restore_state);
    } else {
        put_random_step(out, &forms[random_below(REGISTER_FORMS)]);
    }
}

static struct buffer random_rules(struct context *ctx, const struct cie *cie, size_t insn_count)
{
    struct buffer out = {.ctx = ctx};
    uint64_t delta = 0;
    for (size_t i = 0; i < insn_count; i++, delta += INSN_SIZE / cie->code_align) {
        if (random_below(2))
            continue;
        size_t width = random_below(4);
        if (!width && delta < 64)
            buffer_uint(&out, 1, DW_CFA_advance_loc | delta);
        else if (width < 3)
            buffer_uint(&out, 2 + width / 2, (DW_CFA_advance_loc1 + width / 2) | delta << 8);
        else
            buffer_uint(&out, 5, DW_CFA_advance_loc4 | delta << 8);
        delta = 0;
        for (uint64_t rules = 1 + random_below(3); rules; rules--)
            put_random_rule(&out, cie);
    }
    return out;
}

/* Where each instruction starts in the copy, with its checks; and then the copy's end. */
static uint64_t copy_of[MOST_INSNS + 1];

/* mk/unit.mk links this in place of the address map, which would need a whole program. */
uint64_t __wrap_copies_translate(const struct copies *copies, const struct function *function,
                                 uint64_t address);
uint64_t __wrap_copies_translate(const struct copies *copies, const struct function *function,
                                 uint64_t address)
{
    (void)copies;
    (void)function;
    CHECK(address % INSN_SIZE == 0 && (address - ORIGINAL) / INSN_SIZE <= MOST_INSNS);
    return copy_of[(address - ORIGINAL) / INSN_SIZE];
}

/* Lays out the copy. The sizes of the checks lie around the limits of each form of advance. */
static void add_random_checks(struct context *ctx, struct copies *copies, size_t insn_count)
{
    static const uint32_t limits[] = {32, 32, 64, 256, 1024, 0x10000, 0x40000};
    PUSH(ctx, &copies->depth_changes, (struct depth_change){COPY - 8, 128});
    PUSH(ctx, &copies->depth_changes, (struct depth_change){COPY - 4, 0});
    copy_of[0] = COPY;
    for (size_t i = 0; i < insn_count; i++) {
        uint64_t at = copy_of[i];
        if (random_below(2)) {
            uint64_t size = limits[random_below(COUNT_OF(limits))] - INSN_SIZE * random_below(4);
            if (random_below(2)) {
                uint32_t depth = 8 * (1 + (uint32_t)random_below(40));
                PUSH(ctx, &copies->depth_changes, (struct depth_change){at + INSN_SIZE, depth});
                PUSH(ctx, &copies->depth_changes, (struct depth_change){at + size, 0});
            }
            at += size;
        }
        copy_of[i + 1] = at + INSN_SIZE;
    }
    PUSH(ctx, &copies->depth_changes, (struct depth_change){copy_of[insn_count] + 4, 128});
}

static uint32_t depth_at(const struct copies *copies, uint64_t address)
{
    uint32_t depth = 0;
    EACH(const struct depth_change, change, &copies->depth_changes)
        depth = change->address <= address ? change->depth : depth;
    return depth;
}

static void check_row(struct row got, struct row original, uint32_t depth)
{
    CHECK(got.other_rules == original.other_rules && got.is_expression == original.is_expression);
    CHECK(got.base == original.base);
    bool follows_stack = !original.is_expression && original.base == STACK_POINTER;
    CHECK(got.offset == original.offset + (follows_stack ? depth : 0));
}

static void copies_unwind_as_originals(struct context *ctx)
{
    static const uint8_t initial[] = {DW_CFA_def_cfa, STACK_POINTER, 8};
    struct cie cie = {.instructions = {.bytes = initial, .size = sizeof initial},
                      .code_align = random_below(2) ? 1 : INSN_SIZE,
                      .data_align = DATA_ALIGN};
    size_t count = 1 + random_below(MOST_INSNS);
    struct buffer rules = random_rules(ctx, &cie, count), out = {.ctx = ctx};
    struct fde fde = {ORIGINAL, ORIGINAL + count * INSN_SIZE, .instructions = cursor_on(&rules)};

    struct arch arch = {.abi.dwarf_stack_pointer = STACK_POINTER};
    struct program program = {.arch = &arch};
    struct copies copies = {.program = &program};
    add_random_checks(ctx, &copies, count);
    cfi_translate(&out, &copies, NULL, &cie, &fde);

    for (size_t i = 0; i < count; i++) {
        struct row original = unwind_at(&cie, fde.instructions, i * INSN_SIZE).row;
        uint64_t first = copy_of[i], last = copy_of[i + 1] - INSN_SIZE;
        uint64_t places[] = {first, MIN(first + INSN_SIZE, last), MAX(last - INSN_SIZE, first),
                             last};
        for (size_t j = 0; j < COUNT_OF(places); j++)
            check_row(unwind_at(&cie, cursor_on(&out), places[j] - COPY).row, original,
                      depth_at(&copies, places[j]));
    }
}

int main(void)
{
    check_property(streams_read_as_written, 20000);
    check_property(copies_unwind_as_originals, 3000);
    return 0;
}
