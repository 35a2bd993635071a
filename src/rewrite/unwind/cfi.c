#include "rewrite/unwind/cfi.h"

#include <dwarf.h>

enum {
    STATE_DEPTH = 16
};

/* The rule for the canonical frame address, as far as a check's spill affects it. */
struct frame_rule {
    bool uses_stack_pointer;
    uint64_t offset;
};

struct translation {
    struct buffer *out;
    const struct copies *copies;
    const struct cie *cie;
    uint64_t location;  /* In the copy. */
    size_t next_change; /* Of the copies' depth changes. */
    struct frame_rule rule, remembered[STATE_DEPTH];
    unsigned depth;
};

static void follow_rule(struct translation *t, const struct cfi_step *step)
{
    uint8_t stack_pointer = t->copies->program->arch->abi.dwarf_stack_pointer;
    uint64_t factor = (uint64_t)t->cie->data_align;
    switch (step->opcode) {
    case DW_CFA_def_cfa:
        t->rule = (struct frame_rule){step->first == stack_pointer, step->second};
        break;
    case DW_CFA_def_cfa_sf:
        t->rule = (struct frame_rule){step->first == stack_pointer, step->second * factor};
        break;
    case DW_CFA_def_cfa_register:
        t->rule.uses_stack_pointer = step->first == stack_pointer;
        break;
    case DW_CFA_def_cfa_offset:
        t->rule.offset = step->first;
        break;
    case DW_CFA_def_cfa_offset_sf:
        t->rule.offset = step->first * factor;
        break;
    case DW_CFA_def_cfa_expression:
        t->rule.uses_stack_pointer = false;
        break;
    case DW_CFA_remember_state:
        t->remembered[t->depth++ % STATE_DEPTH] = t->rule;
        break;
    case DW_CFA_restore_state:
        t->rule = t->remembered[--t->depth % STATE_DEPTH];
        break;
    default:
        break;
    }
}

static void advance(struct translation *t, uint64_t address)
{
    uint64_t delta = (address - t->location) / t->cie->code_align;
    t->location = address;
    if (delta > UINT16_MAX) {
        buffer_uint(t->out, 5, DW_CFA_advance_loc4 | delta << 8);
    } else if (delta > UINT8_MAX) {
        buffer_uint(t->out, 3, DW_CFA_advance_loc2 | delta << 8);
    } else if (delta > 0x3f) {
        buffer_uint(t->out, 2, DW_CFA_advance_loc1 | delta << 8);
    } else if (delta) {
        buffer_uint(t->out, 1, DW_CFA_advance_loc | delta);
    }
}

/* A signal may arrive while a check has a register on the stack. */
static void describe_spills(struct translation *t, uint64_t until)
{
    for (; t->next_change < t->copies->depth_changes.count; t->next_change++) {
        const struct depth_change *change = &t->copies->depth_changes.at[t->next_change];
        if (change->address > until)
            break;
        if (!t->rule.uses_stack_pointer)
            continue;
        advance(t, change->address);
        buffer_uint(t->out, 1, DW_CFA_def_cfa_offset);
        buffer_uleb(t->out, t->rule.offset + change->depth);
    }
}

static bool is_advance(const struct cfi_step *step)
{
    return step->opcode == DW_CFA_advance_loc ||
           (step->opcode >= DW_CFA_advance_loc1 && step->opcode <= DW_CFA_advance_loc4);
}

void cfi_translate(struct buffer *out, const struct copies *copies, const struct function *function,
                   const struct cie *cie, const struct fde *fde)
{
    struct translation t = {out, copies, cie,
                            .location = copies_translate(copies, function, fde->start)};
    t.next_change = COUNT_BELOW(&copies->depth_changes, address, t.location + 1);
    struct cfi_step step;
    for (struct cursor in = t.cie->instructions; cfi_next(&in, &step);)
        follow_rule(&t, &step);

    uint64_t original = fde->start;
    for (struct cursor in = fde->instructions; cfi_next(&in, &step);) {
        if (is_advance(&step)) {
            original = MIN(original + step.first * t.cie->code_align, fde->end);
            uint64_t address = copies_translate(copies, function, original);
            describe_spills(&t, address);
            advance(&t, address);
        } else if (step.opcode != DW_CFA_nop) {
            follow_rule(&t, &step);
            buffer_append(out, step.bytes, step.size);
        }
    }
    describe_spills(&t, copies_translate(copies, function, fde->end));
}

bool lsda_translate(struct buffer *out, uint64_t section, const struct copies *copies,
                    const struct function *function, const struct fde *fde)
{
    const struct program *program = copies->program;
    const struct lsda *lsda = &program->input->lsdas[fde - program->input->unwind.fdes.at];
    uint64_t base = copies_translate(copies, function, fde->start);
    struct buffer sites = {.ctx = out->ctx}, body = {.ctx = out->ctx};
    EACH(const struct call_site, site, &lsda->sites) {
        uint64_t start = copies_translate(copies, function, site->start);
        buffer_uleb(&sites, start - base);
        buffer_uleb(&sites, copies_translate(copies, function, site->end) - start);
        buffer_uleb(&sites, site->landing_pad
                                ? copies_translate(copies, function, site->landing_pad) - base
                                : 0);
        buffer_uleb(&sites, site->action);
    }
    buffer_uint(&body, 1, DW_EH_PE_uleb128);
    buffer_uleb(&body, sites.size);
    buffer_append(&body, sites.bytes, sites.size);
    buffer_append(&body, lsda->actions.bytes, lsda->actions.size);

    unsigned width = encoded_size(lsda->type_encoding);
    buffer_uint(out, 1, DW_EH_PE_omit);
    buffer_uint(out, 1, lsda->type_encoding);
    if (lsda->type_encoding != DW_EH_PE_omit)
        buffer_uleb(out, body.size + lsda->types.count * width);
    buffer_append(out, body.bytes, body.size);
    bool fits = true;
    for (size_t filter = lsda->types.count; filter; filter--) {
        uint64_t place = section + out->size;
        fits &= encoded_store(buffer_extend(out, width), place, lsda->type_encoding,
                              lsda->types.at[filter - 1]);
    }
    buffer_append(out, lsda->specifications.bytes, lsda->specifications.size);
    context_resize(out->ctx, sites.bytes, 0, 0);
    context_resize(out->ctx, body.bytes, 0, 0);
    return fits;
}
