#include "tests/unit/unit.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static uint64_t draws;
static unsigned current_round;

static uint64_t seed(void)
{
    const char *text = getenv("UNIT_SEED");
    return text ? strtoull(text, NULL, 0) : 1;
}

void check_failed(const char *file, int line, const char *condition)
{
    fprintf(stderr, "%s:%d: %s is false in round %u with UNIT_SEED=%" PRIu64 "\n", file, line,
            condition, current_round, seed());
    _Exit(1);
}

/* SplitMix64, which gives the same numbers with every C library. */
uint64_t random_word(void)
{
    static uint64_t start;
    if (!draws)
        start = seed();
    uint64_t word = start + ++draws * UINT64_C(0x9e3779b97f4a7c15);
    word = (word ^ word >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    word = (word ^ word >> 27) * UINT64_C(0x94d049bb133111eb);
    return word ^ word >> 31;
}

uint64_t random_below(uint64_t limit)
{
    return random_word() % limit;
}

void check_property(void (*property)(struct context *ctx), unsigned rounds)
{
    for (current_round = 0; current_round < rounds; current_round++) {
        struct context *ctx = context_new();
        CHECK(ctx);
        property(ctx);
        context_free(ctx);
    }
}
