/* Calls assembly.S, and reads in the ways that optimised string code does. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <immintrin.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>

#include "bugs.h"

long words[4] = {-1, -1, 5, 7};
_Alignas(16) char text[21] = "twenty letters long.";
_Alignas(32) int lanes[5] = {1, 2, 3, 4, 5};

long add_with_carry(long *values, long count);
long keep_everything(const long *values, long index);
long table_in_code(long index);
long short_entry(long *values, long count);
long own_address(void);
long skip_prefix(long *value, long shared);
void fill(char *bytes, long count);
long call_over_table(void);
long ask_shadow_stack(const long *value);
int after_string(const char *string);
int resume_after_trap(long traps);
long trap_at_entry(const long *value);
long (*volatile entry)(long *, long) = short_entry;

static void step_over_trap(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info;
    ((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP] += 2;
}

static NOINLINE size_t length_by_words(const char *string)
{
    const volatile uint64_t *word = (const volatile uint64_t *)string;
    for (size_t length = 0;; length += 8) {
        uint64_t bytes = *word++,
                 zeros = (bytes - 0x0101010101010101) & ~bytes & 0x8080808080808080;
        if (zeros)
            return length + (size_t)__builtin_ctzll(zeros) / 8;
    }
}

static NOINLINE size_t length_by_vectors(const char *string)
{
    for (size_t length = 0;; length += 16) {
        __m128i bytes = _mm_load_si128((const __m128i *)(string + length));
        // NOLINTNEXTLINE(portability-simd-intrinsics)
        int zeros = _mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_setzero_si128()));
        if (zeros)
            return length + (size_t)__builtin_ctz((unsigned)zeros);
    }
}

/* Reads lanes 3 and 4, with the other six masked off. */
static NOINLINE __attribute__((target("avx2"))) int masked_sum(const int *values, int on)
{
    __m256i loaded = _mm256_maskload_epi32(values + 3, _mm256_setr_epi32(on, on, 0, 0, 0, 0, 0, 0));
    return _mm256_extract_epi32(loaded, 0) + _mm256_extract_epi32(loaded, 1);
}

int main(int argc, char **argv)
{
    printf("%d %zu %zu\n", text[argc], length_by_words(text), length_by_vectors(text));
    printf("%d\n", lanes[argc] + (__builtin_cpu_supports("avx2") ? masked_sum(lanes, -argc) : 9));
    // bug carry: global variable 'words'
    printf("%ld\n", add_with_carry(words, 4 + asked(argv, "carry")));
    // bug spill: global variable 'words'
    printf("%ld\n", keep_everything(words, 3 + asked(argv, "spill")));
    // bug short: global variable 'words'
    printf("%ld\n", entry(words, 4 + asked(argv, "short")));
    // bug block: global variable 'text'
    fill(text, 20 + 2 * asked(argv, "block"));
    printf("%s %ld %ld\n", text, table_in_code(argc), own_address());
    printf("%ld %ld\n", skip_prefix(&words[2], 0), skip_prefix(&words[2], 1));
    // bug scan: global variable 'text'
    text[19] = asked(argv, "scan") ? 'y' : 0;
    printf("%d\n", after_string(text));
    printf("%ld %ld\n", call_over_table(), ask_shadow_stack(&words[3]));
    struct sigaction once = {.sa_sigaction = step_over_trap, .sa_flags = SA_SIGINFO | SA_RESETHAND};
    sigaction(SIGILL, &once, NULL);
    printf("%d\n", resume_after_trap(argc));
    long (*volatile trapping)(const long *) = trap_at_entry;
    sigaction(SIGILL, &once, NULL);
    printf("%ld\n", trapping(&words[3]));
    return 0;
}
