#include "verify/entries.h"

enum {
    LONGEST_UNCHANGED = 4, /* The first bytes of a jump may be those that it replaced. */
    STRIDE = 32,
    WINDOW = 8 << 20, /* How much of each file to keep in memory. */
};

struct changes {
    const struct comparison *c;
    /* Changed bytes that nothing has explained yet, and the bytes of relays: jumps in padding,
     * which a shorter jump before or after them leads to. */
    address_vec unexplained, relays;
};

/* Returns where the jump at an address ends, or 0 if there is none. */
static uint64_t read_jump(const struct comparison *c, uint64_t address, uint64_t *target)
{
    struct code_view code = code_at(c->image, address);
    return code.size && c->arch->readback->branch(&code, NULL, NULL, target) ? code.address : 0;
}

static bool add_relay(struct changes *changes, uint64_t relay, uint64_t copy)
{
    const struct comparison *c = changes->c;
    uint64_t target, end = read_jump(c, relay, &target);
    if (!end || target != copy)
        return false;
    for (uint64_t at = relay; at < end; at++)
        if (copy_of(c->claims, at))
            return false;
    for (uint64_t at = relay; at < end; at++)
        PUSH(c->scratch, &changes->relays, at);
    return true;
}

/* Where the entry jump that covers a changed byte ends, or 0. */
static uint64_t entry_jump_end(struct changes *changes, uint64_t changed)
{
    const struct comparison *c = changes->c;
    for (uint64_t back = changed % c->arch->insn_align; back <= LONGEST_UNCHANGED;
         back += c->arch->insn_align) {
        uint64_t target, end = read_jump(c, changed - back, &target);
        uint64_t copy = end > changed ? copy_of(c->claims, changed - back) : 0;
        if (copy && (target == copy || add_relay(changes, target, copy)))
            return end;
    }
    return 0;
}

static void find_changes(struct changes *changes, const struct code_view *old, const uint8_t *now)
{
    const struct comparison *c = changes->c;
    for (uint64_t at = 0, released = 0; at < old->size;) {
        if (at - released >= WINDOW) {
            release_files(c);
            released = at;
        }
        if (old->size - at >= STRIDE && memcmp(old->bytes + at, now + at, STRIDE) == 0) {
            at += STRIDE;
            continue;
        }
        const uint64_t limit = MIN(at + STRIDE, old->size);
        while (at < limit && old->bytes[at] == now[at])
            at++;
        if (at == limit)
            continue;
        uint64_t end = entry_jump_end(changes, old->address + at);
        end = end ? end - old->address : changed_pointer_end(c, old, now, at);
        if (!end)
            PUSH(c->scratch, &changes->unexplained, old->address + at);
        at = end ? end : at + 1;
    }
}

void compare_original_code(const struct comparison *c, const code_view_vec *expected)
{
    struct changes changes = {.c = c};
    EACH(const struct code_view, old, expected) {
        const uint8_t *now = image_bytes_at(c->image, old->address, old->size);
        if (now)
            find_changes(&changes, old, now);
        else
            report_change(c, "kept-section-moved", old->address,
                          "no longer has its address and size");
    }
    addresses_sort(&changes.relays);
    EACH(const uint64_t, address, &changes.unexplained) {
        if (addresses_next(&changes.relays, *address) != *address) {
            report_change(c, "code-changed", *address,
                          "has changed, and is no jump to its copy and no moved operand");
            return;
        }
    }
}
