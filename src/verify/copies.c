/* What stands for one instruction is: checks, lookups, the instruction, a jump to what followed it,
 * and padding. Only the instruction must be there, and not even that if it is a no-op.
 *
 * That a check's registers are dead, and that it tests the right address, is not shown. */
#include "verify/copies.h"

#include "support/parallel.h"

enum {
    RUNS_PER_SHARD = 16384,
    SHARDS_IN_MEMORY = 16,
    LONGEST_CHAIN = 4096, /* Of stubs or detours that lead to each other. */
};

struct fault {
    const char *code, *what;
    uint64_t origin;
};

struct reader {
    const struct comparison *c;
    const struct readback *readback;
    const code_view_vec *expected;
    struct fault *faults; /* By shard: its first. */
    VEC(struct lookup_range) lookups;

    /* These are set in each thread's own copy of the reader. */
    struct fault *fault;
    struct decode_cache *cache;
    struct buffer *out;
};

static bool reject(const struct reader *reader, const char *code, uint64_t origin, const char *what)
{
    *reader->fault = (struct fault){code, what, origin};
    return false;
}

/* Empty unless the whole range lies in the copies' section. */
static struct code_view text_between(const struct comparison *c, uint64_t start, uint64_t end)
{
    if (!range_fits(start - c->text->address, end - start, c->text->size))
        return (struct code_view){c->text->bytes, start, 0};
    return (struct code_view){c->text->bytes + (start - c->text->address), start, end - start};
}

static bool is_slow_path(const struct comparison *c, uint64_t address)
{
    return address >= c->claims->stubs && address - c->text->address < c->text->size;
}

/* A check may be a plain jump, which only its target tells from the program's own. */
static bool take_check(const struct reader *reader, struct code_view *code, uint64_t *stub)
{
    struct code_view in = *code;
    return view_commit(code, &in,
                       reader->readback->check(&in, stub) && is_slow_path(reader->c, *stub));
}

/* Whether nothing but whole checks lies between the start of some code and an address. */
static bool is_past_checks(const struct reader *reader, struct code_view code, uint64_t address)
{
    uint64_t stub;
    while (code.address < address && take_check(reader, &code, &stub))
        continue;
    return code.address == address;
}

static struct code_view text_from(const struct comparison *c, uint64_t start)
{
    return text_between(c, start, c->text->address + c->text->size);
}

/* Follows stubs that lead to each other. Returns where the last one leads, or 0. A loop's stub
 * calls code of its own, which the runtime's hash covers. */
static uint64_t past_stubs(const struct reader *reader, uint64_t at, bool is_for_loop)
{
    const struct comparison *c = reader->c;
    for (unsigned count = 0; count < LONGEST_CHAIN; count++) {
        struct code_view code = text_from(c, at);
        struct stub_exits exits;
        if (!is_slow_path(c, at) || !reader->readback->stub(&code, &exits))
            return count ? at : 0;
        if (is_for_loop ? exits.handler - c->text->address >= c->claims->runtime_size
                        : exits.handler != c->claims->handler)
            break;
        at = exits.resume;
    }
    return 0;
}

/* The same for detours, each of which must lead to one place with its stubs and without. */
static uint64_t past_detours(const struct reader *reader, uint64_t at)
{
    for (unsigned count = 0; count < LONGEST_CHAIN && is_slow_path(reader->c, at); count++) {
        struct code_view code = text_from(reader->c, at);
        struct detour_exits exits;
        if (!reader->readback->detour || !reader->readback->detour(&code, &exits) ||
            past_stubs(reader, exits.stub, false) != exits.pass)
            return 0;
        at = exits.pass;
    }
    return at;
}

/* `rest` follows a check before `insn`. The tests of a call's two arguments share a stub. */
static bool stub_returns(const struct reader *reader, const struct insn *insn, uint64_t stub,
                         const struct code_view *rest)
{
    uint64_t resume = past_stubs(reader, stub, false), shared;
    resume = resume ? resume : past_detours(reader, stub);
    if (insn->flow == FLOW_NEXT)
        return resume == rest->address;
    struct code_view second = *rest;
    return resume == (take_check(reader, &second, &shared) && shared == stub ? second.address
                                                                             : rest->address);
}

/* A branch into the middle of an instruction goes to the original. */
static bool starts_insn(const struct reader *reader, uint64_t address)
{
    struct code_view code = view_at(reader->expected, run_at(reader->c->claims, address)->origin);
    struct insn insn;
    while (code.address < address && decode_view(reader->c->arch, reader->cache, &code, &insn))
        view_skip(&code, insn.length);
    return code.address == address;
}

static bool leads_to(const struct reader *reader, uint64_t target, uint64_t actual)
{
    const struct comparison *c = reader->c;
    const uint64_t copy = copy_of(c->claims, target);
    if (!copy || actual == target)
        return actual == target && (!copy || !starts_insn(reader, target));
    /* A loop may skip the checks that were hoisted to its head. */
    const uint64_t end = run_at(c->claims, target)[1].address;
    return actual == copy ||
           (actual <= end && is_past_checks(reader, text_between(c, copy, actual), actual));
}

static bool is_padding(const struct reader *reader, struct code_view code)
{
    struct insn insn;
    while (decode_view(reader->c->arch, reader->cache, &code, &insn) &&
           insn.traits & TRAIT_NO_EFFECT)
        view_skip(&code, insn.length);
    return !code.size;
}

/* The operands that were claimed have followed already. Any other must mean nothing that moved. */
static bool is_left_behind(const struct comparison *c, const struct insn *insn)
{
    const moved_reference_vec *claims = &c->claims->operands;
    if (!(insn->traits & TRAIT_PC_RELATIVE) || !shift_of_byte(&c->moves, insn->target))
        return false;
    /* With a far bias, an operand that has followed may lie in another global's old place. */
    for (size_t i = COUNT_BELOW(claims, site, insn->address);
         i < claims->count && claims->at[i].site == insn->address; i++)
        if (claims->at[i].target + claims->at[i].shift == insn->target)
            return false;
    return true;
}

static bool take_insn(const struct reader *reader, const struct insn *insn,
                      const struct code_view *original, struct code_view *copy)
{
    uint64_t target = insn->target;
    if (insn_is_direct_branch(insn)) {
        if (!reader->readback->branch(copy, insn, original->bytes, &target))
            return reject(reader, "copy-changed", insn->address, "is another branch in its copy");
        return leads_to(reader, insn->target, target) ||
               reject(reader, "branch-misplaced", insn->address, "leads elsewhere in its copy");
    }
    if (!reader->readback->copy(copy, insn, original, &target))
        return insn->traits & TRAIT_NO_EFFECT ||
               reject(reader, "copy-changed", insn->address, "differs from its copy");
    return (target == insn->target && !is_left_behind(reader->c, insn)) ||
           reject(reader, "operand-misplaced", insn->address, "means another address in its copy");
}

/* `next_follows` if the next instruction's copy is known to start where this one's ends. */
static bool compare_insn(const struct reader *reader, const struct insn *insn,
                         const struct code_view *original, struct code_view copy, bool next_follows)
{
    uint64_t target;
    struct lookup_range lookup;
    while (copy.size > insn->length && take_check(reader, &copy, &target)) {
        const uint64_t stub = target, end = copy.address;
        const bool has_gate = reader->readback->gate && reader->readback->gate(&copy, &target);
        if (has_gate ? past_stubs(reader, stub, true) != end
                     : !stub_returns(reader, insn, stub, &copy))
            return reject(reader, "check-changed", insn->address,
                          "has a check that does not call the runtime and come back");
        if (has_gate && !is_past_checks(reader, copy, target))
            return reject(reader, "check-changed", insn->address,
                          "has a gate that skips more than checks");
    }
    while (insn->flow == FLOW_JUMP_INDIRECT && reader->readback->lookup &&
           reader->readback->lookup(&copy, insn, original->bytes, &lookup))
        buffer_append(reader->out, &lookup, sizeof lookup);
    if (!take_insn(reader, insn, original, &copy))
        return false;
    if (insn_falls_through(insn) || insn->flow == FLOW_STOP) {
        bool goes_on = copy.size && reader->readback->branch(&copy, NULL, NULL, &target)
                           ? leads_to(reader, insn_end(insn), target)
                           : next_follows || copy_of(reader->c->claims, insn_end(insn)) ==
                                                 copy.address + copy.size;
        if (!goes_on)
            return reject(reader, "branch-misplaced", insn->address,
                          "is followed by something else in its copy");
    }
    return is_padding(reader, copy) ||
           reject(reader, "copy-changed", insn->address, "has more than checks added in its copy");
}

static uint64_t common_length(const uint8_t *a, const uint8_t *b, uint64_t size)
{
    uint64_t at = 0;
    while (at + sizeof at <= size && load_le(a + at, sizeof at) == load_le(b + at, sizeof at))
        at += sizeof at;
    while (at < size && a[at] == b[at])
        at++;
    return at;
}

static bool compare_run(const struct reader *reader, const struct copy_run *run)
{
    const struct comparison *c = reader->c;
    const uint64_t even_end = run->origin + run->even_size;
    const uint64_t end = run->ends_in_gap ? even_end : run[1].origin;
    struct code_view original = view_at(reader->expected, run->origin);
    struct code_view copy = text_between(c, run->address, run[1].address);
    if (copy.size != run[1].address - run->address || (!run->ends_in_gap && end == even_end))
        return reject(reader, "claims-damaged", run->origin, "is not where it is claimed to be");
    const uint64_t same_size = MIN(run->even_size, MIN(original.size, copy.size));
    uint64_t same_until = run->origin;
    while (original.address < end) {
        struct insn insn;
        const bool is_even = original.address < even_end;
        if (!original.size) /* A run may cross into the next section. */
            original = view_at(reader->expected, original.address);
        if (!decode_view(c->arch, reader->cache, &original, &insn) ||
            (is_even ? insn_end(&insn) > even_end : insn_end(&insn) != end))
            return reject(reader, "claims-damaged", original.address,
                          "is not the instruction that it is claimed to be");
        const struct code_view own = {copy.bytes, copy.address, is_even ? insn.length : copy.size};
        const bool next_follows = insn_end(&insn) < end || (!is_even && run[1].even_size);
        const bool is_plain = is_even && next_follows && insn.flow == FLOW_NEXT &&
                              !(insn.traits & (TRAIT_PC_RELATIVE | TRAIT_HIGH_HALF));
        if (is_plain && insn_end(&insn) > same_until)
            same_until = original.address +
                         common_length(own.bytes, original.bytes,
                                       same_size - MIN(same_size, original.address - run->origin));
        if (!(is_plain && insn_end(&insn) <= same_until) &&
            !compare_insn(reader, &insn, &original, own, next_follows))
            return false;
        view_skip(&original, insn.length);
        view_skip(&copy, own.size);
    }
    return is_padding(reader, copy) ||
           reject(reader, "copy-changed", end - 1, "has more than padding after its copy");
}

static void *new_reader(void *argument, struct context *ctx)
{
    struct reader *reader = context_copy(ctx, argument, sizeof *reader);
    const struct arch *arch = reader->c->arch;
    reader->cache = arch->new_cache ? arch->new_cache(ctx) : NULL;
    return reader;
}

__attribute__((flatten)) static void compare_shard(void *argument, size_t shard, struct buffer *out)
{
    struct reader reader = *(const struct reader *)argument;
    const struct claims *claims = reader.c->claims;
    reader.fault = &reader.faults[shard];
    reader.out = out;
    const size_t end = MIN((shard + 1) * RUNS_PER_SHARD, claims->runs.count - 1);
    for (size_t i = shard * RUNS_PER_SHARD; i < end && compare_run(&reader, &claims->runs.at[i]);
         i++)
        continue;
}

static void collect_shard(void *argument, size_t shard, const struct buffer *out)
{
    struct reader *reader = argument;
    const struct fault *fault = &reader->faults[shard];
    COLLECT(reader->c->scratch, &reader->lookups, out);
    if (fault->code)
        report_change(reader->c, fault->code, fault->origin, fault->what);
    if (shard % SHARDS_IN_MEMORY == SHARDS_IN_MEMORY - 1)
        release_files(reader->c);
}

/* A word of 0 leads to the original. */
static void compare_lookup(const struct comparison *c, const struct lookup_range *lookup)
{
    const uint8_t *words = image_bytes_at(c->image, lookup->map, lookup->count * sizeof(int32_t));
    for (uint64_t i = 0; i < lookup->count; i++) {
        const uint64_t origin = lookup->last - i;
        const uint64_t word = words ? load_le(words + i * sizeof(int32_t), sizeof(int32_t)) : 0;
        if (!words ||
            (word && origin + (uint64_t)sign_extend(word, 32) != copy_of(c->claims, origin))) {
            report_change(c, "table-misplaced", origin,
                          "is not where a switch's table leads for it");
            return;
        }
    }
}

static int by_map(const void *left, const void *right)
{
    return ORDER(((const struct lookup_range *)left)->map,
                 ((const struct lookup_range *)right)->map);
}

void compare_copies(const struct comparison *c, const code_view_vec *expected)
{
    const struct claims *claims = c->claims;
    const size_t shards = (claims->runs.count + RUNS_PER_SHARD - 1) / RUNS_PER_SHARD;
    struct reader reader = {c, c->arch->readback, expected,
                            .faults = NEW(c->scratch, struct fault, shards)};
    if (bytes_hash(c->text->bytes, claims->runtime_size) != claims->runtime_hash ||
        claims->handler - c->text->address >= claims->runtime_size)
        finding_add(c->image->ctx, c->findings, "runtime-changed", c->text->name,
                    "the runtime is not the one that was written");
    parallel_run(c->scratch,
                 &(struct parallel_work){"verifying checked code", shards, compare_shard,
                                         collect_shard, &reader, .prepare = new_reader});
    SORT(&reader.lookups, by_map);
    EACH(const struct lookup_range, lookup, &reader.lookups)
        if (lookup == reader.lookups.at || memcmp(lookup, lookup - 1, sizeof *lookup) != 0)
            compare_lookup(c, lookup);
}
