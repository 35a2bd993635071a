/* x86-64 instructions read the same from the decoder, from its cache, and from a packed list. */
#include <elf.h>

#include "analyze/code/insns.h"
#include "arch/arch.h"
#include "tests/unit/unit.h"

enum {
    ENCODINGS = 300,
    INSNS = 4000,
    LONGEST = 16,
};

static bool are_equal(const struct insn *a, const struct insn *b)
{
    return memcmp(a, b, offsetof(struct insn, detail) + sizeof a->detail) == 0;
}

/* A few encodings recur with other bytes from some place on, as those of real code do. */
static void reads_alike(struct context *ctx)
{
    const struct arch *arch = arch_find(EM_X86_64);
    struct decode_cache *cache = arch->new_cache(ctx);
    uint8_t encodings[ENCODINGS][LONGEST];
    for (size_t i = 0; i < ENCODINGS; i++) {
        for (size_t at = 0; at < LONGEST; at++)
            encodings[i][at] = (uint8_t)random_word();
        if (random_below(2))
            encodings[i][0] = (uint8_t)(0x48 | random_below(8));
    }
    struct insn_list part = {.base = random_below(UINT32_MAX)}, whole = {.base = part.base};
    VEC(struct insn) expected = {0};
    for (uint64_t address = part.base; expected.count < INSNS; address += LONGEST) {
        uint8_t bytes[LONGEST];
        struct insn plain, cached;
        memcpy(bytes, encodings[random_below(ENCODINGS)], sizeof bytes);
        for (size_t at = 1 + random_below(8); at < LONGEST; at++)
            bytes[at] = random_below(2) ? (uint8_t)random_word() : 0;
        const uint64_t available = random_below(4) ? sizeof bytes : 1 + random_below(LONGEST);
        const bool is_valid = arch->decode(bytes, available, address, &plain);
        CHECK(arch->decode_cached(cache, bytes, available, address, &cached) == is_valid);
        if (!is_valid)
            continue;
        CHECK(are_equal(&plain, &cached));
        PUSH(ctx, &expected, plain);
        insns_append(ctx, &part, &plain);
    }
    struct buffer written = {.ctx = ctx};
    insns_write(&part, &written);
    insns_append(ctx, &whole, LAST(&expected));
    insns_collect(ctx, &whole, &written);
    CHECK(whole.count == INSNS + 1);
    for (size_t i = 0; i < INSNS; i++) {
        struct insn unpacked;
        insns_unpack(&whole, i + 1, &unpacked);
        CHECK(are_equal(&unpacked, &expected.at[i]));
    }
}

int main(void)
{
    check_property(reads_alike, 100);
    return 0;
}
