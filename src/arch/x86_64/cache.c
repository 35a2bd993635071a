/* Most instructions repeat an earlier one, but for the numbers at their end. No encoding is the
 * start of another, so any remembered run of bytes that matches is the instruction. */
#include "arch/x86_64/x86_64.h"

enum {
    SLOT_BITS = 14,
    LONGEST_INSN = 15,
    LONGEST_KEY = 7, /* With its length, it fits a word. */
};

struct decode_cache {
    uint8_t guesses[1 << SLOT_BITS]; /* The likely length of a key, by its first three bytes. */
    uint64_t keys[1 << SLOT_BITS];
    struct insn insns[1 << SLOT_BITS];
};

struct decode_cache *x86_new_cache(struct context *ctx)
{
    struct decode_cache *cache = context_resize(ctx, NULL, 1, sizeof *cache);
    memset(cache->guesses, 1, sizeof cache->guesses);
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

static bool loads_constant(const struct insn *insn)
{
    return insn->operation == OP_LINEAR && insn->base == NO_REGISTER &&
           insn->index == NO_REGISTER && insn->detail[IMMEDIATE_WIDTH] == sizeof(int32_t);
}

/* The bytes that decide all of an instruction but its target or its displacement. */
static unsigned key_length(const struct insn *insn)
{
    const unsigned displacement = insn->detail[DISPLACEMENT_AT],
                   immediate = insn->detail[IMMEDIATE_WIDTH];
    if (insn_is_direct_branch(insn) || loads_constant(insn))
        return insn->detail[IMMEDIATE_AT];
    /* Only beside a plain load or store is an immediate never a step or a shift's count. */
    if (immediate && insn->access != ACCESS_READ && insn->access != ACCESS_WRITE)
        return insn->traits & TRAIT_PC_RELATIVE ? LONGEST_INSN : insn->length;
    if (displacement && displacement + sizeof(int32_t) + immediate == insn->length)
        return displacement;
    if (insn->traits & TRAIT_PC_RELATIVE)
        return LONGEST_INSN;
    return immediate && !displacement && insn->access ? insn->detail[IMMEDIATE_AT] : insn->length;
}

/* Reads the number that follows the key. */
static void complete(struct insn *insn, const uint8_t *bytes, unsigned key)
{
    const uint64_t word = load_le(bytes + key, sizeof(uint32_t));
    if (insn_is_direct_branch(insn))
        insn->target = insn_end(insn) + (uint64_t)sign_extend(word, 8 * (insn->length - key));
    else if (insn->traits & TRAIT_PC_RELATIVE)
        insn->target = insn_end(insn) + (uint64_t)sign_extend(word, 32);
    else if (insn->detail[DISPLACEMENT_AT] || loads_constant(insn))
        insn->displacement = (int32_t)word;
}

static bool is_cached(const struct decode_cache *cache, uint64_t word, unsigned length)
{
    return cache->keys[slot_of(key_of(word, length))] == key_of(word, length);
}

bool x86_decode_cached(struct decode_cache *cache, const uint8_t *bytes, uint64_t available,
                       uint64_t address, struct insn *insn)
{
    if (available < LONGEST_INSN)
        return x86_decode(bytes, available, address, insn);
    const uint64_t word = load_le(bytes, sizeof word);
    uint8_t *guess = &cache->guesses[slot_of(key_of(word, 3))];
    unsigned length = *guess;
    if (!is_cached(cache, word, length))
        for (length = 1; length <= LONGEST_KEY && !is_cached(cache, word, length);)
            length++;
    if (length <= LONGEST_KEY) {
        *insn = cache->insns[slot_of(key_of(word, length))];
        insn->address = address;
        *guess = (uint8_t)length;
        if (length < insn->length)
            complete(insn, bytes, length);
        return true;
    }
    if (!x86_decode(bytes, available, address, insn))
        return false;
    length = key_length(insn);
    if (length <= LONGEST_KEY) {
        const uint64_t key = key_of(word, length);
        cache->keys[slot_of(key)] = key;
        cache->insns[slot_of(key)] = *insn;
    }
    return true;
}
