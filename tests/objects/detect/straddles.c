/* Unaligned accesses that end on an object's last byte, and with a bug a little past it. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "../programs/bugs.h"

struct __attribute__((packed)) record {
    uint64_t first, second;
    uint32_t third;
};
typedef uint64_t __attribute__((vector_size(16), aligned(1))) wide;

_Alignas(64) unsigned char packet[40];

static NOINLINE uint64_t load_word(const unsigned char *at)
{
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return word;
}

static NOINLINE void store_half(unsigned char *at)
{
    memcpy(at, &(uint16_t){7}, sizeof(uint16_t));
}

static NOINLINE void fill_record(volatile struct record *record)
{
    record->first = 1;
    record->second = 2;
    record->third = 3;
}

static NOINLINE uint64_t load_wide(const volatile wide *at)
{
    const wide both = *at;
    return both[0] + both[1];
}

int main(int argc, char **argv)
{
    unsigned char *volatile start = packet, *volatile block = calloc(1, 24);
    unsigned char *end = start + sizeof packet;
    // bug word: 0 bytes (after|to the right of) global variable 'packet'
    uint64_t sum = load_word(end - 8 + asked(argv, "word"));
    // bug half: 0 bytes (after|to the right of) global variable 'packet'
    store_half(end - 2 + asked(argv, "half"));
    // bug record: 0 bytes (after|to the right of) global variable 'packet'
    fill_record((struct record *)(end - sizeof(struct record) + asked(argv, "record")));
    // bug wide: 0 bytes (after|to the right of) global variable 'packet'
    sum += load_wide((const wide *)(end - 16 + asked(argv, "wide")));
    // bug heap: heap-buffer-overflow
    sum += load_word(block + 16 + asked(argv, "heap"));
    // bug heap-front: heap-buffer-overflow
    sum += load_word(block - asked(argv, "heap-front"));
    // bug heap-record: heap-buffer-overflow
    fill_record((struct record *)(block + 4 + asked(argv, "heap-record")));
    printf("%d %lu\n", argc, (unsigned long)sum);
    free(block);
    return 0;
}
