/* Mach-O rebase opcodes: what repair encodes must read back as the same slots, at the cost of a few
 * bytes for each run. */
#include "repair/macho/macho.h"
#include "tests/unit/unit.h"

enum {
    SEGMENT_SIZE = 0x8000,
    SEGMENTS = 3,
};

static void add_random_runs(struct context *ctx, const struct region *segment, fixup_vec *fixups)
{
    uint64_t at = random_below(2) * WORD * random_below(300);
    for (uint64_t runs = random_below(20); runs; runs--) {
        uint64_t stride = WORD + 4 * random_below(1U << random_below(7));
        for (uint64_t count = 1 + random_below(1U << random_below(8));
             count && at + WORD <= segment->size; count--, at += count ? stride : WORD)
            PUSH(ctx, fixups, (struct fixup){.address = segment->address + at});
        at += 4 * random_below(1U << random_below(9));
    }
}

static void slots_round_trip(struct context *ctx)
{
    static const uint8_t bytes[SEGMENTS * SEGMENT_SIZE];
    const struct file file = {.path = "test", .bytes = bytes, .size = sizeof bytes};
    struct binary binary = {.ctx = ctx, .file = &file, .size = sizeof bytes};
    fixup_vec slots = {0}, found = {0};
    for (uint32_t i = 0; i < SEGMENTS; i++) {
        uint64_t start = (uint64_t)i * SEGMENT_SIZE;
        struct region segment = {"", 2 * start, SEGMENT_SIZE, start, SEGMENT_SIZE, .index = i};
        PUSH(ctx, &binary.segments, segment);
        PUSH(ctx, &binary.by_address, i);
        add_random_runs(ctx, &segment, &slots);
    }
    binary.sections = binary.segments;

    struct buffer out = {.ctx = ctx};
    CHECK(encode_rebases(&binary.segments, &slots, &out));
    struct cursor in = {.bytes = out.bytes, .size = out.size};
    CHECK(macho_read_rebases(&binary, in, &found) == 0 && found.count == slots.count);
    size_t changes_of_stride = 0;
    for (size_t i = 0; i < slots.count; i++) {
        const struct fixup *slot = &slots.at[i];
        CHECK(found.at[i].address == slot->address);
        changes_of_stride +=
            i < 2 || slot->address - slot[-1].address != slot[-1].address - slot[-2].address;
    }
    CHECK(out.size <= 1 + 4 * SEGMENTS + 5 * changes_of_stride);
}

int main(void)
{
    check_property(slots_round_trip, 2000);
    return 0;
}
