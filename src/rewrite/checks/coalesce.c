/* A test reads the shadow of 1, 2, 4 or 8 granules. One that starts a whole number of granules
 * below an access ends on that access's own granule however the base is aligned, and so takes in
 * every granule that the tests which it replaces would have read. When it fails, each of those
 * accesses gets its exact check; so reading too much can cost time, but never cause a report. */
#include "rewrite/checks/coalesce.h"

#include "runtime/abi.h"

enum {
    WIDEST_TEST = 8 * SHADOW_GRANULE
};

struct batch {
    const struct program *program;
    const struct site *sites;
    size_t count;
    uint32_t untested; /* A set of sites, as are `members` below. */
};

struct test {
    int64_t displacement;
    unsigned size;
    uint32_t members;
};

static struct test own_test(const struct batch *batch, size_t i)
{
    unsigned size = SHADOW_GRANULE;
    while (size < WIDEST_TEST && size < batch->program->code->insns.at[batch->sites[i].access].size)
        size *= 2;
    return (struct test){batch->sites[i].displacement, size, 1U << i};
}

/* The displacement of a test's last granule. */
static int64_t top_of(struct test test)
{
    return test.displacement + test.size - SHADOW_GRANULE;
}

static uint32_t covered_by(const struct batch *batch, struct test test)
{
    uint32_t members = 0;
    for (size_t i = 0; i < batch->count; i++)
        if (batch->sites[i].displacement >= test.displacement &&
            top_of(own_test(batch, i)) <= top_of(test))
            members |= 1U << i;
    return members & batch->untested;
}

/* A test widens downward only as far as the object is likely to reach: to the base, or to the
 * lowest access. */
static struct test widen(const struct batch *batch, struct test test)
{
    int64_t floor = 0;
    for (size_t i = 0; i < batch->count; i++)
        floor = MIN(floor, batch->sites[i].displacement);
    struct test best = test;
    for (; test.size <= WIDEST_TEST && test.displacement >= floor; test.size *= 2) {
        test.members = covered_by(batch, test);
        if (test.members != best.members)
            best = test;
        test.displacement -= test.size;
    }
    return best;
}

static struct test highest_untested(const struct batch *batch)
{
    struct test highest = {0};
    for (size_t i = 0; i < batch->count; i++)
        if (batch->untested >> i & 1 &&
            (!highest.members || top_of(own_test(batch, i)) > top_of(highest)))
            highest = own_test(batch, i);
    return highest;
}

/* Tests that can share a shadow address come together, and otherwise the first access leads. */
static int by_residue(const void *left, const void *right)
{
    const struct test *a = left, *b = right;
    int order =
        ORDER(a->displacement & (SHADOW_GRANULE - 1), b->displacement & (SHADOW_GRANULE - 1));
    return order ? order : ORDER(__builtin_ctz(a->members), __builtin_ctz(b->members));
}

void batch_arrange(const struct program *program, struct site *sites, size_t count, bool merges,
                   bool chains)
{
    struct site given[BATCH_LIMIT];
    struct test tests[BATCH_LIMIT];
    size_t test_count = 0;
    struct batch batch = {program, memcpy(given, sites, count * sizeof *sites), count,
                          (uint32_t)((UINT64_C(1) << count) - 1)};
    while (batch.untested) {
        struct test test = highest_untested(&batch);
        tests[test_count] = merges ? widen(&batch, test) : test;
        batch.untested &= ~tests[test_count++].members;
    }
    qsort(tests, test_count, sizeof *tests, by_residue);

    const struct site *leader = NULL;
    for (const struct test *test = tests; test < tests + test_count; test++) {
        struct site *head = sites;
        for (uint32_t rest = test->members; rest; rest &= rest - 1) {
            *sites = given[__builtin_ctz(rest)];
            sites++->test_size = 0;
        }
        head->test_displacement = (int32_t)test->displacement;
        head->test_size = (uint8_t)test->size;
        if (chains && leader &&
            (test->displacement - leader->test_displacement) % SHADOW_GRANULE == 0)
            head->leader = (uint8_t)(head - leader);
        else
            leader = head;
    }
}
