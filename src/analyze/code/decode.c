/* Decodes each function once, from start to end. Whether an instruction is really code is
 * decided later, by whether control reaches it. */
#include "analyze/code/build.h"

/* The bytes of code that a thread takes at a time. */
enum {
    SHARD_SIZE = 64 * 1024
};

/* An exclusive store must follow its load closely, and with no other access in between. */
static void guard_reservation(struct insn *insn, uint64_t *until)
{
    enum {
        LONGEST_SEQUENCE = 128
    };
    bool is_exclusive_store = insn->traits & TRAIT_NO_INSERT && insn->access;
    if (insn->address < *until)
        insn->traits |= TRAIT_NO_INSERT;
    if (insn->traits & TRAIT_RESERVES)
        *until = insn->address + LONGEST_SEQUENCE;
    else if (is_exclusive_store)
        *until = 0;
}

static bool decode(const struct arch *arch, struct decode_cache *cache, const uint8_t *bytes,
                   uint64_t available, uint64_t address, struct insn *insn)
{
    return cache ? arch->decode_cached(cache, bytes, available, address, insn)
                 : arch->decode(bytes, available, address, insn);
}

/* `starts` marks the places ahead that a branch goes to. After a jump or return the bytes may be
 * data, so an instruction there gives way to a marked place that it would cover. */
static void decode_function(const struct code *code, struct function *function,
                            struct decode_cache *cache, uint8_t *starts, struct context *ctx,
                            struct insn_list *list)
{
    const struct arch *arch = code->arch;
    uint64_t size = function->end - function->start;
    const uint8_t *bytes = image_bytes_at(code->image, function->start, size);
    bool holds_data = addresses_next(&code->input->data_marks, function->start) < function->end;
    bool may_be_data = false;
    uint64_t reserved_until = 0;
    for (uint64_t at = 0; bytes && at < size;) {
        struct insn insn;
        may_be_data &= !starts[at];
        bool is_data = holds_data && is_marked_as_data(code, function->start + at);
        bool is_decoded =
            !is_data && decode(arch, cache, bytes + at, size - at, function->start + at, &insn);
        bool is_fill = at + 1 == size && !bytes[at]; /* gold pads with zeros, which go in pairs. */
        function->has_undecoded |= !is_data && !is_decoded && !is_fill;
        if (!is_decoded || (may_be_data && memchr(starts + at + 1, 1, insn.length - 1U))) {
            may_be_data = true;
            at += arch->insn_align;
            continue;
        }
        if (insn_is_direct_branch(&insn) && insn.target - function->start < size)
            starts[insn.target - function->start] = 1;
        may_be_data |= !insn_falls_through(&insn);
        guard_reservation(&insn, &reserved_until);
        insns_append(ctx, list, &insn);
        function->count++;
        at += insn.length;
    }
}

struct decoder {
    struct code *code;
    struct decode_cache *cache;
};

static void *new_decoder(void *argument, struct context *ctx)
{
    struct code *code = argument;
    const struct decoder decoder = {code,
                                    code->arch->new_cache ? code->arch->new_cache(ctx) : NULL};
    return context_copy(ctx, &decoder, sizeof decoder);
}

static void decode_shard(void *argument, size_t shard, struct buffer *out)
{
    const struct decoder *decoder = argument;
    struct code *code = decoder->code;
    struct buffer starts = {.ctx = context_child(out->ctx)};
    struct insn_list list = {.base = code->insns.base};
    EACH_IN_SHARD(struct function, function, code, shard) {
        starts.size = 0;
        decode_function(code, function, decoder->cache,
                        buffer_extend(&starts, function->end - function->start), starts.ctx, &list);
    }
    insns_write(&list, out);
    context_free(starts.ctx);
}

static void collect_shard(void *argument, size_t shard, const struct buffer *out)
{
    struct code *code = argument;
    uint32_t first = (uint32_t)code->insns.count;
    EACH_IN_SHARD(struct function, function, code, shard) {
        function->first = first;
        first += function->count;
    }
    insns_collect(code->ctx, &code->insns, out);
}

static void cut_into_shards(struct code *code)
{
    uint64_t size = SHARD_SIZE;
    for (uint32_t f = 0; f < code->functions.count; f++) {
        if (size >= SHARD_SIZE) {
            PUSH(code->ctx, &code->shards, f);
            size = 0;
        }
        size += code->functions.at[f].end - code->functions.at[f].start;
    }
    PUSH(code->ctx, &code->shards, (uint32_t)code->functions.count);
}

void index_insns(struct code *code)
{
    const struct insn_list *list = &code->insns;
    code->insn_index = KEY_INDEX_OF(code->ctx, list->packed, list->count, offset, list->base);
}

void decode_functions(struct code *code)
{
    const struct image *image = code->image;
    code->insns.base = image->loaded.count ? image->sections.at[image->loaded.at[0]].address : 0;
    cut_into_shards(code);
    for_each_shard(code, (struct parallel_work){"decoding", .produce = decode_shard,
                                                .collect = collect_shard, .argument = code,
                                                .prepare = new_decoder});
}

void insert_functions(struct code *code, function_vec *added)
{
    if (!added->count)
        return;
    struct context *scratch = context_child(code->ctx);
    struct buffer starts = {.ctx = scratch};
    const size_t old_insns = code->insns.count;
    EACH(struct function, function, added) {
        starts.size = 0;
        function->first = (uint32_t)(code->insns.count - old_insns);
        decode_function(code, function, NULL,
                        buffer_extend(&starts, function->end - function->start), code->ctx,
                        &code->insns);
    }
    /* Both lists merge from their ends, in place. */
    struct packed_insn *packed = code->insns.packed;
    const struct packed_insn *decoded =
        packed ? context_copy(scratch, packed + old_insns,
                              (code->insns.count - old_insns) * sizeof *packed)
               : NULL;
    size_t old = code->functions.count, fresh = added->count;
    RESERVE(code->ctx, &code->functions, fresh);
    code->functions.count += fresh;
    for (size_t end = code->insns.count; fresh;) {
        const bool is_old = old && code->functions.at[old - 1].start > added->at[fresh - 1].start;
        struct function function = is_old ? code->functions.at[--old] : added->at[--fresh];
        end -= function.count;
        if (packed)
            memmove(packed + end, (is_old ? packed : decoded) + function.first,
                    function.count * sizeof *packed);
        function.first = (uint32_t)end;
        function.family = (uint32_t)(old + fresh);
        code->functions.at[old + fresh] = function;
    }
    code->shards.count = 0;
    cut_into_shards(code);
    code->function_index = KEY_INDEX(code->ctx, &code->functions, start);
    context_free(scratch);
}

/* A stripped file shows that it has __morestack by one of libgcc's messages. */
static bool splits_stacks(const struct image *image)
{
    static const char message[] = "unable to allocate additional stack space";
    const struct section *constants = image_section_named(image, ".rodata");
    return symbols_find(&image->symbols, "__morestack") ||
           (image->is_stripped && constants && constants->bytes &&
            memmem(constants->bytes, constants->size, message, strlen(message)));
}

/* With -fsplit-stack, libgcc's __morestack resumes its caller on a new stack, one instruction past
 * the return that follows the call. */
void find_resumed_code(struct code *code)
{
    if (!splits_stacks(code->image))
        return;
    EACH(const struct function, function, &code->functions) {
        for (uint32_t i = function->first + 2; i < function->first + function->count; i++) {
            if (insn_is_call(SHAPE(code, i - 2)) && SHAPE(code, i - 1)->flow == FLOW_RETURN)
                PUSH(code->ctx, &code->entries, insn_address(code, i));
        }
    }
    addresses_sort(&code->entries);
}

void mark_probes(struct code *code)
{
    EACH(const struct probe, probe, &code->input->probes) {
        uint32_t index = insn_starting_at(code, probe->address);
        if (index == NONE)
            continue;
        struct insn insn = *INSN(code, index);
        insn.traits &= (uint16_t)~TRAIT_NO_EFFECT;
        insn.reads |= ~code->arch->abi.flags;
        insns_replace(code->ctx, &code->insns, index, &insn);
    }
}
