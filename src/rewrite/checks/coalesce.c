/* A test reads the shadow of 1, 2, 4 or 8 granules. However the base is aligned, one of N granules
 * takes in the bytes from its own displacement to 8 * (N - 1) past that. So it is made wide enough
 * for both ends of each access that it serves. When it fails, each of those gets its exact check;
 * reading too much can cost time, but never cause a report. The spare granule lies below the
 * accesses where that is likely to be in the same object, and otherwise above them. */
#include "rewrite/checks/coalesce.h"

#include "runtime/abi.h"

enum {
    WIDEST_TEST = 8 * SHADOW_GRANULE,
    LOWEST_ADDRESS = 1 << 20, /* A displacement from here on is no offset within an object. */
    MOST_OVERSHOOT = SHADOW_GRANULE,
};

struct batch {
    const struct program *program;
    const struct site *sites;
    size_t count;
    uint32_t untested; /* A set of sites, as are `members` below. */
    int64_t floor;     /* The lowest displacement that is likely to lie in the object. */
};

struct test {
    int64_t displacement;
    unsigned size;
    uint32_t members;
};

/* The highest displacement that a test takes in at any alignment. */
static int64_t top_of(struct test test)
{
    return test.displacement + test.size - SHADOW_GRANULE;
}

/* The displacement of an access's last byte, as far as one test can reach. */
static int64_t last_byte(const struct batch *batch, size_t i)
{
    int size = SHAPE(batch->program->code, batch->sites[i].access)->size;
    return (int64_t)batch->sites[i].displacement +
           MIN(MAX(size, 1) - 1, WIDEST_TEST - SHADOW_GRANULE);
}

static int64_t find_floor(const struct site *sites, size_t count)
{
    int64_t lowest = sites[0].displacement;
    for (size_t i = 1; i < count; i++)
        lowest = MIN(lowest, sites[i].displacement);
    return lowest >= LOWEST_ADDRESS ? lowest : MIN(lowest, 0);
}

/* A test of some size that ends with an access, or as little above it as it can. Ending on the last
 * byte of a granule lets more tests share a shadow address. */
static struct test test_ending_with(const struct batch *batch, size_t last, unsigned size)
{
    const int64_t start = (last_byte(batch, last) | (SHADOW_GRANULE - 1)) + SHADOW_GRANULE - size;
    struct test test = {MAX(batch->floor, MIN(start, batch->sites[last].displacement)), size, 0};
    for (size_t i = 0; i < batch->count; i++)
        if (batch->sites[i].displacement >= test.displacement &&
            last_byte(batch, i) <= top_of(test))
            test.members |= batch->untested & 1U << i;
    return test;
}

static size_t highest_untested(const struct batch *batch)
{
    size_t highest = (size_t)__builtin_ctz(batch->untested);
    for (size_t i = highest + 1; i < batch->count; i++)
        if (batch->untested >> i & 1 && last_byte(batch, i) > last_byte(batch, highest))
            highest = i;
    return highest;
}

/* The test for the highest access that has none yet. It widens to serve others, but not far past
 * that access, where the object may end. */
static struct test next_test(const struct batch *batch, bool merges)
{
    const size_t highest = highest_untested(batch);
    struct test best = test_ending_with(batch, highest, SHADOW_GRANULE);
    while (!(best.members >> highest & 1))
        best = test_ending_with(batch, highest, 2 * best.size);
    if (!merges)
        return (struct test){best.displacement, best.size, 1U << highest};
    for (unsigned size = 2 * best.size; size <= WIDEST_TEST; size *= 2) {
        const struct test wider = test_ending_with(batch, highest, size);
        if (wider.members != best.members &&
            top_of(wider) - last_byte(batch, highest) <= MOST_OVERSHOOT)
            best = wider;
    }
    return best;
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
                          (uint32_t)((UINT64_C(1) << count) - 1), find_floor(sites, count)};
    while (batch.untested) {
        tests[test_count] = next_test(&batch, merges);
        batch.untested &= ~tests[test_count++].members;
    }
    vec_sort(tests, test_count, sizeof *tests, by_residue);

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
