/* Runs each of accesses.S's functions on the last bytes of `cells`, or one step further. */
#include <stdio.h>
#include <string.h>

// bug load_pair: READ of size 16 .*global variable 'cells'
// bug store_vectors: WRITE of size 32 .*global variable 'cells'
// bug load_after: READ of size 8 .*global variable 'cells'
// bug load_lane: READ of size 4 .*global variable 'cells'
// bug load_four: READ of size 64 .*global variable 'cells'
// bug store_release: WRITE of size 4 .*global variable 'cells'
// bug add_atomic: WRITE of size 8 .*global variable 'cells'
// bug swap_pair: WRITE of size 16 .*global variable 'cells'
// bug store_before: WRITE of size 8 .*global variable 'cells'
// bug load_far: READ of size 8 .*global variable 'cells'
// bug load_indexed: READ of size 8 .*global variable 'cells'
// bug load_wrapped: READ of size 8 .*global variable 'cells'
// bug add_exclusive: WRITE of size 8 .*global variable 'cells'
// bug load_crowded: READ of size 8 .*global variable 'cells'
// bug load_many: READ of size 8 .*global variable 'cells'
#define ACCESSES(X)      \
    X(load_pair, 16)     \
    X(store_vectors, 32) \
    X(load_after, 8)     \
    X(load_lane, 4)      \
    X(load_four, 72)     \
    X(store_release, 4)  \
    X(add_atomic, 8)     \
    X(swap_pair, 16)     \
    X(store_before, 8)   \
    X(load_far, 8)       \
    X(load_indexed, 8)   \
    X(load_wrapped, 8)   \
    X(add_exclusive, 8)  \
    X(load_scalable, 8)  \
    X(load_crowded, 8)   \
    X(load_many, 16)

#define DECLARE(name, size) long name(char *address);
ACCESSES(DECLARE)
int read_pool(void), share_page(void), reach_short(void), meet_erratum(void);
int share_two_pages(void), mix_pages(void), take_page(void), call_over_word(void);
long jump_backward(char *address), call_carefully(char *address, void (*function)(void));
void keep_most(void), keep_outlined(void), pass_on(void), load_three(char *address);

_Alignas(64) char cells[128];
_Alignas(64) char uneven[53];
char *volatile uneven_start = uneven;
char *volatile start = cells;

int main(int argc, char **argv)
{
    char *end = start + sizeof cells;
#define RUN(name, size) name(argc > 1 && strcmp(argv[1], #name) == 0 ? end : end - (size));
    ACCESSES(RUN)
    printf("%ld %d %d %d %d\n", load_crowded(start), read_pool(), share_page(), reach_short(),
           meet_erratum());
    printf("%d %d %d %d\n", share_two_pages(), mix_pages(), take_page(), call_over_word());
    printf("%ld %ld %ld\n", jump_backward(start), call_carefully(start, keep_most),
           call_carefully(start, pass_on));

    printf("%ld\n", call_carefully(start, keep_outlined));
    // bug last_third: READ of size 48 .*global variable 'cells'
    load_three(end - (argc > 1 && strcmp(argv[1], "last_third") == 0 ? 32 : 48));

    /* gcc fills several registers at once, where the last holds any byte that it wants. */
    load_pair(uneven_start + 40);
    // bug load_three: READ of size 48 .*global variable 'uneven'
    load_three(uneven_start + (argc > 1 ? 32 : 16));
}
