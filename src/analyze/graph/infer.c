/* Functions of a stripped file that no symbol or unwind record marks.
 *
 * The gaps between the known functions may hold code, data, or code that the program copies to run
 * elsewhere. Whatever reads as a function is listed as one, which changes no byte. ties.c decides
 * which of them get an entry, and so a jump to their copy. */
#include "analyze/graph/infer.h"

#include "analyze/code/build.h"
#include "analyze/graph/graph.h"
#include "analyze/known/libc.h"

struct sweeper {
    const struct code *code;
    struct context *ctx;
    address_vec starts;    /* That calls and headers show; sorted. */
    address_vec called;    /* By the function in hand, and by those before it. */
    bool calls_known_code; /* The function in hand does. */
    bool runs_on;          /* It does not end as a function does. */
    uint64_t read_until;   /* Where its last instruction starts, or the bytes that are none. */
    function_vec found;
};

static bool lists_functions(const struct section *section)
{
    return section && (section->type == SHT_INIT_ARRAY || section->type == SHT_FINI_ARRAY ||
                       section->type == SHT_PREINIT_ARRAY);
}

void add_header_entries(struct context *ctx, const struct image *image, address_vec *to)
{
    static const int64_t tags[] = {DT_INIT, DT_FINI};
    PUSH(ctx, to, image->header.e_entry);
    for (size_t i = 0; i < COUNT_OF(tags); i++)
        if (image_dynamic(image, tags[i]))
            PUSH(ctx, to, image_dynamic(image, tags[i])->d_un.d_ptr);
    EACH(const struct reloc, reloc, &image->relocs)
        if (reloc->addend && !reloc->symbol &&
            lists_functions(image_section_at(image, reloc->address)))
            PUSH(ctx, to, (uint64_t)reloc->addend);
    EACH(const struct section, section, &image->sections)
        for (uint64_t at = 0; lists_functions(section) && range_fits(at, sizeof at, section->size);
             at += sizeof at)
            PUSH(ctx, to, load_le(section->bytes + at, sizeof at));
}

static bool decode_at(const struct code *code, uint64_t at, uint64_t limit, struct insn *insn)
{
    const uint8_t *bytes = at < limit ? image_bytes_at(code->image, at, limit - at) : NULL;
    return bytes && code->arch->decode(bytes, limit - at, at, insn);
}

/* Such a call is made for its return address, which may point to data. */
static bool calls_for_own_address(const struct code *code, const struct insn *call)
{
    const struct section *section = image_section_at(code->image, call->target);
    struct insn first;
    return call->target == insn_end(call) ||
           (!function_at(code, call->target) &&
            decode_at(code, call->target, section->address + section->size, &first) &&
            (first.operation == OP_POP ||
             (first.access & ACCESS_READ && first.base == code->arch->abi.stack_pointer &&
              !first.displacement)));
}

static bool leads_to_code(const struct code *code, const struct insn *branch)
{
    const struct section *section = image_section_at(code->image, branch->target);
    return section && section->flags & SHF_EXECINSTR &&
           (branch->flow != FLOW_CALL || !calls_for_own_address(code, branch));
}

static bool ends_path(const struct code *code, const struct insn *insn, uint64_t limit)
{
    struct insn next;
    return !insn_falls_through(insn) ||
           (insn_is_call(insn) && (libc_never_returns(name_called(code, insn)) ||
                                   !decode_at(code, insn_end(insn), limit, &next)));
}

/* Returns where the function at `start` ends, or 0 if the bytes there read as none. */
static uint64_t sweep_function(struct sweeper *sweeper, uint64_t start, uint64_t limit)
{
    const struct code *code = sweeper->code;
    uint64_t at = start, furthest = start;
    for (struct insn insn; at < limit; at = insn_end(&insn)) {
        sweeper->read_until = at;
        if (!decode_at(code, at, limit, &insn) ||
            (insn_is_direct_branch(&insn) && !leads_to_code(code, &insn)))
            return 0;
        const struct function *callee =
            is_far_transfer(&insn) ? function_at(code, insn.target) : NULL;
        sweeper->calls_known_code |= (callee && callee->start == insn.target) ||
                                     (insn.flow != FLOW_NEXT && import_called(code, &insn));
        if (!(insn.traits & TRAIT_PADDING))
            sweeper->runs_on = insn.flow == FLOW_NEXT || insn.flow == FLOW_BRANCH;
        if (insn.flow == FLOW_CALL)
            PUSH(sweeper->ctx, &sweeper->called, insn.target);
        else if (insn.flow == FLOW_BRANCH && insn.target < limit)
            furthest = MAX(furthest, insn.target);
        if (insn_end(&insn) > furthest && ends_path(code, &insn, limit))
            return insn_end(&insn);
    }
    return at;
}

/* Data often reads as a few short functions. So an unbroken run of them is kept only if one is
 * called, or calls what is known. */
static void sweep_gap(struct sweeper *sweeper, struct extent gap)
{
    const struct code *code = sweeper->code;
    size_t kept = sweeper->found.count;
    bool keeps_run = false, is_adrift = false;
    for (uint64_t at = gap.start; at < gap.end;) {
        const uint64_t limit = MIN(gap.end, addresses_next(&sweeper->starts, at + 1));
        const bool is_called = addresses_next(&sweeper->starts, at) == at;
        if (!is_called)
            at = padding_skipped(code, at, limit);
        if (at == limit)
            continue;
        const size_t known_calls = sweeper->called.count;
        sweeper->calls_known_code = false;
        const uint64_t end = at % code->arch->insn_align ? 0 : sweep_function(sweeper, at, limit);
        keeps_run = end && (keeps_run || is_called || sweeper->calls_known_code);
        if (end) {
            PUSH(sweeper->ctx, &sweeper->found,
                 (struct function){
                     .start = at, .end = end, .is_inferred = true, .is_adrift = is_adrift});
        } else {
            sweeper->called.count = known_calls;
            sweeper->found.count = kept;
        }
        is_adrift = !end || sweeper->runs_on;
        kept = keeps_run ? sweeper->found.count : kept;
        at = end ? end
                 : MIN(limit, align_up(MAX(at, sweeper->read_until) + 1, code->arch->code_align));
    }
    sweeper->found.count = kept;
}

static void sweep(struct sweeper *sweeper, const extent_vec *gaps)
{
    addresses_sort(&sweeper->starts);
    sweeper->found.count = 0;
    sweeper->read_until = 0;
    EACH(const struct extent, gap, gaps)
        sweep_gap(sweeper, *gap);
}

void infer_functions(struct code *code)
{
    if (!code->image->is_stripped)
        return;
    struct sweeper sweeper = {code, .ctx = context_child(code->ctx)};
    add_header_entries(sweeper.ctx, code->image, &sweeper.starts);
    for (size_t i = 0; i < code->insns.count; i++)
        if (SHAPE(code, i)->flow == FLOW_CALL && !function_at(code, INSN(code, i)->target))
            PUSH(sweeper.ctx, &sweeper.starts, INSN(code, i)->target);
    const extent_vec gaps = gaps_between_functions(sweeper.ctx, code);
    /* The first sweep finds the calls that divide the functions of the second. */
    sweep(&sweeper, &gaps);
    EACH(const uint64_t, target, &sweeper.called)
        PUSH(sweeper.ctx, &sweeper.starts, *target);
    sweep(&sweeper, &gaps);
    insert_functions(code, &sweeper.found);
    context_free(sweeper.ctx);
}
