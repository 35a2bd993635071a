/* Merging checks must lose nothing: however the base is aligned, a merged test reads every granule
 * that each of its members touches. */
#include "rewrite/checks/coalesce.h"

#include "runtime/abi.h"
#include "tests/unit/unit.h"

enum {
    WIDEST_TEST = 8 * SHADOW_GRANULE
};

static unsigned merged_count, chained_count;

static unsigned own_test_size(unsigned access_size)
{
    return access_size <= 8 ? 8 : access_size <= 16 ? 16 : access_size <= 32 ? 32 : WIDEST_TEST;
}

static int64_t granule_of(int64_t address)
{
    return address >> __builtin_ctz(SHADOW_GRANULE);
}

static void check_covers(const struct site *head, const struct site *member, unsigned access_size)
{
    for (int64_t base = 0; base < WIDEST_TEST; base++) {
        int64_t merged = granule_of(base + head->test_displacement);
        int64_t own = granule_of(base + member->displacement);
        CHECK(merged <= own);
        /* No one test can span the widest accesses unless they are aligned. */
        int64_t last = granule_of(base + member->displacement + MIN(access_size, WIDEST_TEST) - 1);
        CHECK(MIN(last, own + WIDEST_TEST / SHADOW_GRANULE - 1) <
              merged + head->test_size / SHADOW_GRANULE);
    }
}

/* A chained test adds a constant to its leader's shadow address, so the two must be a whole number
 * of granules apart, and no test between them may have computed another address. */
static void check_chain(const struct site *head, const struct site *leader)
{
    CHECK(leader && head - head->leader == leader);
    CHECK(((int64_t)head->test_displacement - leader->test_displacement) % SHADOW_GRANULE == 0);
}

static void check_batch(const struct insn *insns, const struct site *given,
                        const struct site *sites, size_t count, bool merges, bool chains)
{
    const struct site *head = NULL, *leader = NULL;
    uint64_t seen = 0;
    for (const struct site *site = sites; site < sites + count; site++) {
        CHECK(site->access < count && !(seen >> site->access & 1));
        CHECK(site->displacement == given[site->access].displacement);
        seen |= UINT64_C(1) << site->access;
        if (site->test_size) {
            head = site;
            CHECK(site->test_size == own_test_size(site->test_size));
            CHECK(chains || !site->leader);
            if (site->leader)
                check_chain(site, leader);
            else
                leader = site;
        }
        CHECK(head && (merges || head == site));
        check_covers(head, site, insns[site->access].size);
        merged_count += head != site;
        chained_count += site->leader != 0;
    }
}

static void merged_tests_cover_their_members(struct context *ctx)
{
    static const uint16_t sizes[] = {1, 2, 3, 4, 4, 8, 8, 8, 10, 12, 16, 24, 32, 48, 64, 512};
    static const int32_t origins[] = {0, 0, -40, -300, 4093, -(1 << 30), 1 << 30};
    int32_t origin = origins[random_below(COUNT_OF(origins))];
    uint64_t spread = 4U << random_below(6), stride = 1U << random_below(4);
    size_t count = 1 + random_below(BATCH_LIMIT);
    struct insn *insns = NEW(ctx, struct insn, count);
    struct site *given = NEW(ctx, struct site, count);
    for (uint32_t i = 0; i < count; i++) {
        insns[i].size = sizes[random_below(COUNT_OF(sizes))];
        given[i].access = i;
        given[i].displacement = origin + (int32_t)(random_below(spread) * stride);
    }

    struct code code = {0};
    for (size_t i = 0; i < count; i++)
        insns_append(ctx, &code.insns, &insns[i]);
    const struct program program = {.code = &code};
    bool merges = random_below(4), chains = random_below(2);
    struct site *sites = context_copy(ctx, given, count * sizeof *given);
    batch_arrange(&program, sites, count, merges, chains);
    check_batch(insns, given, sites, count, merges, chains);
}

int main(void)
{
    check_property(merged_tests_cover_their_members, 20000);
    CHECK(merged_count > 1000 && chained_count > 1000);
    return 0;
}
