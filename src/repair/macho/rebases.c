/* Encodes rebase opcodes. The new table must fit where the linker put the old one, so this chooses
 * among all the ways in which linkers cover a run of slots, for the shortest whole. */
#include "repair/macho/macho.h"

enum {
    MOST_SEGMENTS = OPCODE_OPERAND + 1,
};

/* One opcode that covers some slots, `stride` bytes apart. */
struct step {
    uint64_t count, stride;
    uint64_t rest_size; /* Of the opcodes from here to the segment's end. */
};

static void put_skip(struct buffer *out, uint64_t bytes)
{
    if (bytes % WORD || bytes / WORD > OPCODE_OPERAND) {
        buffer_uint(out, 1, REBASE_SKIP);
        buffer_uleb(out, bytes);
    } else if (bytes) {
        buffer_uint(out, 1, REBASE_SKIP_WORDS | bytes / WORD);
    }
}

/* Writes a step that starts at a slot, and the way to the next slot. Returns false if it would go
 * past that. */
static bool put_step(struct buffer *out, const address_vec *slots, size_t first, struct step step)
{
    if (step.stride == WORD && step.count <= OPCODE_OPERAND) {
        buffer_uint(out, 1, REBASE_FEW | step.count);
    } else {
        buffer_uint(out, 1,
                    step.stride == WORD ? REBASE_MANY
                    : step.count == 1   ? REBASE_ONE_AND_SKIP
                                        : REBASE_SPACED);
        if (step.count > 1)
            buffer_uleb(out, step.count);
        if (step.stride != WORD)
            buffer_uleb(out, step.stride - WORD);
    }
    size_t next = first + step.count;
    uint64_t reached = slots->at[first] + step.count * step.stride;
    if (next < slots->count && slots->at[next] < reached)
        return false;
    put_skip(out, next < slots->count ? slots->at[next] - reached : 0);
    return true;
}

static void encode_segment(struct buffer *out, const address_vec *slots)
{
    struct step *best = NEW(out->ctx, struct step, slots->count + 1);
    struct buffer trial = {.ctx = out->ctx};
    uint64_t run = 1, last_stride = 0; /* How many slots from this one on are evenly spaced. */
    for (size_t i = slots->count; i--;) {
        uint64_t stride = i + 1 < slots->count ? slots->at[i + 1] - slots->at[i] : WORD;
        run = i + 1 == slots->count ? 1 : stride == last_stride ? run + 1 : 2;
        last_stride = stride;
        const struct step choices[] = {
            {1, WORD, 0}, {1, stride, 0}, {MAX(run - 1, 1), stride, 0}, {run, stride, 0}};
        best[i].rest_size = UINT64_MAX;
        for (const struct step *step = choices; step < choices + COUNT_OF(choices); step++) {
            trial.size = 0;
            if (!put_step(&trial, slots, i, *step))
                continue;
            uint64_t size = trial.size + best[i + step->count].rest_size;
            if (size < best[i].rest_size)
                best[i] = (struct step){step->count, step->stride, size};
        }
    }
    for (size_t i = 0; i < slots->count; i += best[i].count)
        put_step(out, slots, i, best[i]);
}

bool encode_rebases(const region_vec *segments, const fixup_vec *fixups, struct buffer *out)
{
    size_t left = 0;
    EACH(const struct fixup, fixup, fixups)
        left += !fixup->is_import;
    buffer_uint(out, 1, REBASE_SET_TYPE | REBASE_TYPE_POINTER);
    for (size_t i = 0; i < MIN(segments->count, MOST_SEGMENTS); i++) {
        address_vec slots = {0};
        EACH(const struct fixup, fixup, fixups) {
            if (fixup->is_import || !region_holds(&segments->at[i], fixup->address))
                continue;
            if (slots.count && fixup->address - *LAST(&slots) < WORD)
                return false;
            PUSH(out->ctx, &slots, fixup->address);
        }
        if (!slots.count)
            continue;
        buffer_uint(out, 1, REBASE_SET_SEGMENT | i);
        buffer_uleb(out, slots.at[0] - segments->at[i].address);
        encode_segment(out, &slots);
        left -= slots.count;
    }
    return !left;
}
