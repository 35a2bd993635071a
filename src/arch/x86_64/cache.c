/* Most instructions repeat an earlier one, but for the numbers at their end. No encoding is the
 * start of another, so any remembered run of bytes that matches is the instruction. */
#include "arch/x86_64/x86_64.h"

enum {
    SLOT_BITS = 14,
    LONGEST_INSN = 15,
    LONGEST_KEY = 7, /* With its length, it fits a word. */
};

/* The instruction's `address` is its key. */
struct slot {
    struct insn insn;
    /* How to read the number that follows the key, and where it goes. The last two are masks. */
    uint8_t number_at, spare_bits;
    int8_t is_target, is_displacement;
};

struct decode_cache {
    /* The likely length of a key: by its first two bytes if it has no more, or else by three. */
    uint8_t short_lengths[1 << 16], guesses[1 << SLOT_BITS];
    uint16_t tags[1 << SLOT_BITS]; /* They spare a search most of its reads of slots. */
    struct slot slots[1 << SLOT_BITS];
};

struct decode_cache *x86_new_cache(struct context *ctx)
{
    struct decode_cache *cache = NEW(ctx, struct decode_cache, 1);
    memset(cache->guesses, 3, sizeof cache->guesses);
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
static unsigned key_length(const struct insn *insn, unsigned byte_displacement)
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
    if (byte_displacement && byte_displacement + 1 + immediate == insn->length)
        return byte_displacement;
    if (insn->traits & TRAIT_PC_RELATIVE)
        return LONGEST_INSN;
    return immediate && !displacement && insn->access ? insn->detail[IMMEDIATE_AT] : insn->length;
}

static uint16_t tag_of(uint64_t key)
{
    return (uint16_t)(key * UINT64_C(0xff51afd7ed558ccd) >> 48 | 1);
}

static void remember(struct decode_cache *cache, uint64_t key, unsigned length,
                     const struct insn *insn, bool has_byte)
{
    const bool has_number = length < insn->length, is_branch = insn_is_direct_branch(insn);
    const bool is_target = has_number && (is_branch || insn->traits & TRAIT_PC_RELATIVE);
    const bool is_displacement =
        has_number && !is_target &&
        (insn->detail[DISPLACEMENT_AT] || has_byte || loads_constant(insn));
    const unsigned width = has_number && is_branch ? insn->length - length : has_byte ? 1 : 4;
    struct slot *slot = &cache->slots[slot_of(key)];
    cache->tags[slot_of(key)] = tag_of(key);
    *slot = (struct slot){*insn, (uint8_t)length, (uint8_t)(64 - 8 * width), (int8_t)-is_target,
                          (int8_t)-is_displacement};
    slot->insn.address = key;
    slot->insn.target = is_target ? 0 : insn->target;
    slot->insn.displacement = is_displacement ? 0 : insn->displacement;
}

static inline void recall(const struct slot *slot, const uint8_t *bytes, uint64_t address,
                          struct insn *insn)
{
    const int64_t number =
        sign_extend(load_le(bytes + slot->number_at, sizeof(uint32_t)), 64U - slot->spare_bits);
    const uint64_t target = address + slot->insn.length + (uint64_t)number;
    *insn = slot->insn;
    insn->address = address;
    insn->target = slot->insn.target | (target & (uint64_t)(int64_t)slot->is_target);
    insn->displacement = slot->insn.displacement | ((int32_t)number & slot->is_displacement);
}

/* Returns the length of the key that matches, or 0. */
static unsigned search(const struct decode_cache *cache, uint64_t word)
{
    for (unsigned length = 1; length <= LONGEST_KEY; length++) {
        const uint64_t key = key_of(word, length);
        if (cache->tags[slot_of(key)] == tag_of(key) &&
            cache->slots[slot_of(key)].insn.address == key)
            return length;
    }
    return 0;
}

__attribute__((noinline)) static bool decode_unguessed(struct decode_cache *cache,
                                                       const uint8_t *bytes, uint64_t available,
                                                       uint64_t address, struct insn *insn)
{
    uint8_t padded[LONGEST_INSN + 1] = {0};
    memcpy(padded, bytes, available < LONGEST_INSN ? available : LONGEST_INSN);
    const uint64_t word = load_le(padded, sizeof word);
    unsigned length = search(cache, word);
    if (length) {
        recall(&cache->slots[slot_of(key_of(word, length))], padded, address, insn);
        if (insn->length > available)
            return false;
    } else {
        unsigned byte_displacement;
        if (!x86_decode_further(bytes, available, address, insn, &byte_displacement))
            return false;
        length = key_length(insn, byte_displacement);
        if (length > LONGEST_KEY)
            return true;
        remember(cache, key_of(word, length), length, insn, length == byte_displacement);
    }
    *(length <= 2 ? &cache->short_lengths[(uint16_t)word]
                  : &cache->guesses[slot_of(key_of(word, 3))]) = (uint8_t)length;
    return true;
}

bool x86_decode_cached(struct decode_cache *cache, const uint8_t *bytes, uint64_t available,
                       uint64_t address, struct insn *insn)
{
    if (available >= LONGEST_INSN) {
        const uint64_t word = load_le(bytes, sizeof word);
        const unsigned known = cache->short_lengths[(uint16_t)word];
        const unsigned guess = cache->guesses[slot_of(key_of(word, 3))];
        const uint64_t key = key_of(word, known | (guess & (0U - !known)));
        if (cache->slots[slot_of(key)].insn.address == key) {
            recall(&cache->slots[slot_of(key)], bytes, address, insn);
            return true;
        }
    }
    return decode_unguessed(cache, bytes, available, address, insn);
}
