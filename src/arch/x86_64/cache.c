/* Most instructions repeat an earlier one, but for a distance at their end. No encoding is the
 * start of another, so the first remembered run of bytes that matches is the instruction. */
#include "arch/x86_64/x86_64.h"

enum {
    SLOT_BITS = 12,
    LONGEST_KEY = 7, /* With its length, it fits a word. */
};

struct decode_cache {
    uint64_t keys[1 << SLOT_BITS];
    struct insn insns[1 << SLOT_BITS];
};

struct decode_cache *x86_new_cache(struct context *ctx)
{
    struct decode_cache *cache = context_resize(ctx, NULL, 1, sizeof *cache);
    memset(cache->keys, 0, sizeof cache->keys);
    return cache;
}

static uint64_t key_of(uint64_t bytes, unsigned length)
{
    return bytes << (64 - 8 * length) | length;
}

static size_t slot_of(uint64_t key)
{
    return (key ^ key >> 32) * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SLOT_BITS);
}

/* The bytes that decide all of an instruction but its target; 0 if an immediate follows that. */
static unsigned key_length(const struct insn *insn)
{
    if (insn_is_direct_branch(insn))
        return insn->detail[IMMEDIATE_AT];
    if (insn->traits & TRAIT_PC_RELATIVE)
        return insn->detail[IMMEDIATE_WIDTH] || insn->detail[DISPLACEMENT_AT] + 4 != insn->length
                   ? 0
                   : insn->detail[DISPLACEMENT_AT];
    return insn->length;
}

bool x86_decode_cached(struct decode_cache *cache, const uint8_t *bytes, uint64_t available,
                       uint64_t address, struct insn *insn)
{
    if (available < LONGEST_KEY + sizeof(uint32_t))
        return x86_decode(bytes, available, address, insn);
    uint64_t word = load_le(bytes, sizeof word);
    for (unsigned length = 1; length <= LONGEST_KEY; length++) {
        uint64_t key = key_of(word, length);
        if (cache->keys[slot_of(key)] != key)
            continue;
        *insn = cache->insns[slot_of(key)];
        insn->address = address;
        if (length < insn->length)
            insn->target =
                insn_end(insn) + (uint64_t)sign_extend(load_le(bytes + length, sizeof(uint32_t)),
                                                       8 * (insn->length - length));
        return true;
    }
    if (!x86_decode(bytes, available, address, insn))
        return false;
    unsigned length = key_length(insn);
    if (length && length <= LONGEST_KEY) {
        uint64_t key = key_of(word, length);
        cache->keys[slot_of(key)] = key;
        cache->insns[slot_of(key)] = *insn;
    }
    return true;
}
