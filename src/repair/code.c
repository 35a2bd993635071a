/* Retargets the instructions that name a record. Linking left them no relocations, so they are
 * found by decoding: each function from its start, as far as a stripped file tells where that is.
 *
 * An instruction is patched one field at a time, always with the whole new address. Where an
 * address is split over several instructions, each part must be listed as a use of that address;
 * a record for which no use is found is refused, not moved. */
#include "repair/edits.h"
#include "repair/hilo.h"

/* A field of an instruction that may hold an address. */
struct use {
    struct insn insn;
    uint64_t place;
    enum field field;
    uint64_t target;
    uint64_t base;  /* The field holds target - base. */
    bool is_number; /* Only its value suggests that it is an address. */
    /* The rest of a split address, or the no-op that a linker left for it; else of no length. */
    struct insn high;
    bool is_unsure; /* It may belong to another high half. */
};

/* What is known of the code that names one record. */
struct record_users {
    bool found;
    uint64_t guessed_in; /* The function in which a number was taken for its address. */
    uint64_t suspect;    /* Bytes that spell its address, but in no field that was decoded. */
};

struct scan {
    struct repair *repair;
    struct record_users **users; /* By section, then by record. */

    /* The current function. */
    const struct region *section;
    uint64_t start, end;
    VEC(struct use) uses;
    VEC(struct insn) insns; /* Kept only where addresses are split. */
    bool undecodable;
};

static const uint8_t *code_at(const struct scan *scan, uint64_t address)
{
    return region_bytes(scan->repair->binary, scan->section) + (address - scan->section->address);
}

static struct record_users *users_of(const struct scan *scan, struct destination to)
{
    return &scan->users[to.records - scan->repair->padded.at][to.record];
}

static void add_use(struct scan *scan, struct use use)
{
    const struct repair *repair = scan->repair;
    const struct insn *insn = &use.insn;
    bool direct_access = use.field == FIELD_DISPLACEMENT && insn->access &&
                         insn->base == NO_REGISTER && insn->index == NO_REGISTER;
    if (use.field != FIELD_PC_RELATIVE) {
        bool absolute = repair->is_fixed && repair_locate(repair, use.target).records;
        if (!absolute && !(repair->got && insn->traits & TRAIT_WIDE_IMMEDIATE))
            return;
        use.base = absolute ? 0 : repair->got;
        use.target += use.base;
        use.is_number = !(absolute && direct_access);
    }
    if (use.is_number && repair->link_relocs.count) {
        if (!repair_is_link_address(repair, use.place))
            return;
        use.is_number = use.base != 0; /* The distance to the GOT has a relocation too. */
    }
    PUSH(repair->ctx, &scan->uses, use);
}

static bool takes_page_of_records(const struct scan *scan)
{
    uint64_t page = scan->repair->arch->split->page;
    EACH(const struct insn, insn, &scan->insns)
        EACH(const struct records, records, &scan->repair->padded)
            if (insn->traits & TRAIT_HIGH_HALF && insn->target + page > records->section->address &&
                insn->target <= records->section->address + records->section->size)
                return true;
    return false;
}

static int by_place(const void *left, const void *right)
{
    const struct use *a = left, *b = right;
    int order = ORDER(a->place, b->place);
    return order ? order : ORDER(a->high.address, b->high.address);
}

static void add_split_uses(struct scan *scan)
{
    if (!scan->insns.at || !takes_page_of_records(scan))
        return;
    struct context *scratch = context_child(scan->repair->ctx);
    const struct insn *insns = scan->insns.at;
    pair_vec pairs = find_pairs(scratch, scan->repair->arch, insns, (uint32_t)scan->insns.count);
    EACH(const struct pair, pair, &pairs)
        if (pair->is_sure || repair_locate(scan->repair, pair->address).at_record_start)
            add_use(scan, (struct use){insns[pair->low], insns[pair->low].address,
                                       FIELD_PC_RELATIVE, pair->address, .high = insns[pair->high],
                                       .is_unsure = !pair->is_sure});
    SORT(&scan->uses, by_place);
    context_free(scratch);
}

static void decode_function(struct scan *scan)
{
    const struct arch *arch = scan->repair->arch;
    uint64_t limit = scan->section->address + scan->section->file_size;
    scan->uses.count = scan->insns.count = 0;
    scan->undecodable = false;
    for (uint64_t at = scan->start; at < scan->end;) {
        struct use use = {0};
        if (!arch->decode(code_at(scan, at), limit - at, at, &use.insn)) {
            scan->undecodable = true;
            at += arch->insn_align;
            continue;
        }
        if (scan->insns.count && LAST(&scan->insns)->traits & TRAIT_NO_EFFECT)
            use.high = *LAST(&scan->insns);
        if (arch->split)
            PUSH(scan->repair->ctx, &scan->insns, use.insn);
        for (unsigned i = 0; i < use.insn.length && !insn_is_direct_branch(&use.insn); i++) {
            use.place = at + i;
            if (arch->read_field(&use.insn, code_at(scan, at), i, &use.field, &use.target))
                add_use(scan, use);
        }
        at += use.insn.length;
    }
    if (arch->split)
        add_split_uses(scan);
}

static bool function_names(const struct scan *scan, uint64_t address)
{
    EACH(const struct use, use, &scan->uses)
        if (use->target == address)
            return true;
    return false;
}

static bool repeats(const struct use *first, const struct use *second)
{
    uint64_t end = insn_end(&first->insn);
    return first->target == second->target &&
           (end == second->insn.address ||
            (end == second->high.address && insn_end(&second->high) == second->insn.address));
}

/* crtstuff compares __TMC_LIST__ with __TMC_END__, the equal bounds of an empty table, which the
 * linker puts wherever the data happens to end. */
static bool bounds_empty_table(const struct scan *scan, const struct use *use)
{
    return (use > scan->uses.at && repeats(use - 1, use)) ||
           (use < LAST(&scan->uses) && repeats(use, use + 1));
}

static int refuse_use(const struct scan *scan, const struct use *use, struct destination to,
                      const char *is)
{
    return repair_refuse_reference(scan->repair, to.records, "instruction", use->insn.address,
                                   use->target, is);
}

/* A walk names both bounds of its section, which tells the end of one from the start of the
 * next. */
static int judge_end(const struct scan *scan, const struct use *use, struct destination *to)
{
    const struct region *next = repair_successor(scan->repair, to->records);
    bool walks_this = function_names(scan, to->records->section->address);
    bool walks_next = next && function_names(scan, next->address + next->size);
    if ((use->insn.access && use->field != FIELD_IMMEDIATE) || bounds_empty_table(scan, use) ||
        (walks_next && !walks_this))
        to->kind = DESTINATION_STAYS;
    else if (use->is_number)
        return refuse_use(scan, use, *to, repair_may_be_a_number(scan->repair));
    else if (next && walks_this == walks_next)
        return refuse_use(scan, use, *to, MAY_BE_NEXT_SECTION);
    return 0;
}

/* Without PIC, a constructor passes its wrapper's address as an immediate, which looks like any
 * number. It is believed when it is exactly a wrapper's start, is only moved or stored, and occurs
 * in no other function. */
static int judge_moved(const struct scan *scan, const struct use *use, struct destination to)
{
    const struct insn *insn = &use->insn;
    struct record_users *users = users_of(scan, to);
    if (use->is_unsure)
        return refuse_use(scan, use, to, "may be a record, whose page the code keeps in memory");
    if (!records_are_wrappers(to.records) ||
        (insn->access && insn->size > 8 && to.address % insn->size))
        return refuse_use(scan, use, to, "is a record whose alignment the code may rely on");
    if (use->is_number) {
        bool copied = insn->operation == OP_STORE ||
                      (insn->operation == OP_LINEAR && insn->base == NO_REGISTER &&
                       insn->index == NO_REGISTER);
        bool elsewhere = users->guessed_in && users->guessed_in != scan->start;
        if (!copied || !to.at_record_start || elsewhere)
            return refuse_use(scan, use, to,
                              use->base ? "may be a mere number"
                                        : repair_may_be_a_number(scan->repair));
        users->guessed_in = scan->start;
    }
    users->found = true;
    return 0;
}

static int patch_field(struct scan *scan, const struct use *use, const struct insn *insn,
                       struct destination to)
{
    struct repair *repair = scan->repair;
    const uint8_t *old = code_at(scan, insn->address);
    uint8_t *patched = context_copy(repair->ctx, old, insn->length);
    if (!repair->arch->patch(insn, patched, insn->address, use->field, to.address - use->base))
        return refuse_use(scan, use, to, "would be out of its reach");
    /* Byte by byte, as another field of the instruction may be patched too. */
    for (unsigned i = 0; i < insn->length; i++)
        if (patched[i] != old[i])
            repair_edit_bytes(repair, old + i, patched + i, 1);
    return 0;
}

static int patch_high_half(struct scan *scan, const struct use *use, struct destination to)
{
    struct repair *repair = scan->repair;
    uint64_t page = repair->arch->split->page;
    PUSH(repair->ctx, &repair->retargets,
         (struct retarget){use->high.address, (int64_t)(to.address - use->target)});
    if (!(use->high.traits & TRAIT_HIGH_HALF) || to.address / page == use->target / page)
        return 0;
    EACH(const struct use, other, &scan->uses)
        if (other->high.address == use->high.address &&
            repair_locate(repair, other->target).address / page != to.address / page)
            return refuse_use(scan, use, to, "would leave a page that it shares with other data");
    return patch_field(scan, use, &use->high, to);
}

static int patch_use(struct scan *scan, const struct use *use)
{
    struct repair *repair = scan->repair;
    const struct insn *insn = &use->insn;
    struct destination to = repair_locate(repair, use->target);
    if (to.kind == DESTINATION_PADDING)
        return refuse_use(scan, use, to, POINTS_INTO_PADDING);
    if (to.kind == DESTINATION_END)
        TRY(judge_end(scan, use, &to));
    else if (to.kind == DESTINATION_MOVES)
        TRY(judge_moved(scan, use, to));
    if (to.kind == DESTINATION_STAYS)
        return 0;

    TRY(patch_field(scan, use, insn, to));
    if (use->high.length)
        TRY(patch_high_half(scan, use, to));
    PUSH(repair->ctx, &repair->retargets,
         (struct retarget){use->place, (int64_t)(to.address - use->target)});
    repair_note(repair, CHANGE_CODE, insn->address, use->target, to.address, scan->section->name);
    return 0;
}

/* Where instructions are bytes, an address is spelled out in four of them, which is much cheaper
 * to look for than to decode. An immediate may stand between the field and the instruction's end,
 * which relative addresses count from. */
static bool may_name_records(const struct scan *scan)
{
    const uint32_t slack = 4;
    if (!scan->repair->arch->has_address_bytes)
        return true;
    EACH(const struct records, records, &scan->repair->padded) {
        uint32_t low = (uint32_t)records->section->address;
        uint64_t size = records->section->size;
        for (uint64_t at = scan->start; at + 4 <= scan->end; at++) {
            uint32_t value = (uint32_t)load_le(code_at(scan, at), 4) - low;
            if (value + (uint32_t)at + 4 + slack <= size + slack ||
                (scan->repair->is_fixed && value <= size) ||
                value + (uint32_t)scan->repair->got <= size)
                return true;
        }
    }
    return false;
}

/* Data among the instructions can put the decoder out of step, and hide a use. */
static int note_suspects(const struct scan *scan)
{
    size_t next = 0;
    for (uint64_t at = scan->start; at + 4 <= scan->end; at++) {
        while (next < scan->uses.count && scan->uses.at[next].place < at)
            next++;
        if (next < scan->uses.count && scan->uses.at[next].place == at)
            continue;
        uint64_t value = (uint64_t)sign_extend(load_le(code_at(scan, at), 4), 32);
        uint64_t readings[] = {at + 4 + value, value};
        bool unproven = scan->repair->is_fixed && !scan->repair->link_relocs.count;
        for (size_t i = 0; i < (unproven ? 2 : 1); i++) {
            struct destination to = repair_locate(scan->repair, readings[i]);
            if (to.kind != DESTINATION_MOVES || !to.at_record_start)
                continue;
            if (scan->undecodable)
                return repair_refuse_reference(scan->repair, to.records, "undecodable code", at,
                                               readings[i], "is a record");
            users_of(scan, to)->suspect = at;
        }
    }
    return 0;
}

static int scan_function(struct scan *scan)
{
    if (!may_name_records(scan))
        return 0;
    decode_function(scan);
    EACH(const struct use, use, &scan->uses)
        TRY(patch_use(scan, use));
    return scan->repair->arch->has_address_bytes ? note_suspects(scan) : 0;
}

static int check_users(const struct scan *scan, const struct records *records)
{
    bool spelled_out = scan->repair->arch->has_address_bytes;
    EACH(const uint64_t, offset, &records->offsets) {
        uint64_t address = records->section->address + *offset;
        struct destination to = repair_locate(scan->repair, address);
        if (to.kind != DESTINATION_MOVES || users_of(scan, to)->found)
            continue;
        if (users_of(scan, to)->suspect)
            return repair_refuse_reference(scan->repair, records, "undecodable code",
                                           users_of(scan, to)->suspect, address, "is a record");
        if (!spelled_out && records_are_wrappers(records))
            return repair_refuse(scan->repair, records,
                                 "the code that registers a wrapper cannot be found");
    }
    return 0;
}

static int add_constructors(const struct repair *repair, address_vec *starts)
{
    records_vec all = {0};
    TRY(records_walk(repair->binary, NULL, &all));
    EACH(const struct records, records, &all)
        for (size_t i = 0; records->kind == RECORD_FUNCTION && i < records->offsets.count; i++)
            PUSH(repair->ctx, starts,
                 pointers_at(&records->pointers, records->offsets.at[i]).target);
    return 0;
}

static int by_retargeted_place(const void *left, const void *right)
{
    return ORDER(((const struct retarget *)left)->place, ((const struct retarget *)right)->place);
}

int repair_code(struct repair *repair)
{
    struct scan scan = {
        .repair = repair,
        .users = NEW(repair->ctx, struct record_users *, repair->padded.count),
    };
    for (size_t i = 0; i < repair->padded.count; i++)
        scan.users[i] = NEW(repair->ctx, struct record_users, repair->padded.at[i].offsets.count);
    address_vec *starts = &repair->function_starts;
    TRY(add_constructors(repair, starts));
    addresses_sort(starts);

    EACH(const struct region, section, &repair->code) {
        uint64_t limit = section->address + section->file_size;
        scan.section = section;
        for (scan.start = section->address; scan.start < limit; scan.start = scan.end) {
            scan.end = MIN(limit, addresses_next(starts, scan.start + 1));
            TRY(scan_function(&scan));
        }
    }
    EACH(const struct records, records, &repair->padded)
        TRY(check_users(&scan, records));
    SORT(&repair->retargets, by_retargeted_place);
    return 0;
}
