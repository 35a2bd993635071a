/* Globals that are walked as one array: from a member of a packed section, and between labels. */
#include <stdio.h>

#include "../programs/bugs.h"

#define PACKED __attribute__((used, section("steps"), aligned(16)))
PACKED int step_one[3] = {1, 2, 3};
PACKED int step_two[4] = {4, 5, 6, 7};
PACKED int step_three[4] = {8, 9, 10, 11};
extern int __start_steps[], __stop_steps[];

#define ITEM(name)                                                                        \
    ".balign 32; .globl " #name "; .type " #name ", %object; .size " #name ", 24\n" #name \
    ": .fill 6, 4, 5\n"
__asm__(".pushsection .data.items, \"aw\"; .balign 32; .globl items_start, items_end\n"
        "items_start:\n" ITEM(item_one) ITEM(item_two) ITEM(item_three) "items_end: .popsection");
extern int items_start[], items_end[];

int ordinary[5] = {1};

static NOINLINE int sum(const volatile int *from, const int *to)
{
    int total = 0;
    while (from < to)
        total += *from++;
    return total;
}

// NOLINTBEGIN(clang-analyzer-core.*): the overflow is deliberate.
int main(int argc, char **argv)
{
    (void)argc;
    printf("%d %d\n", sum(__start_steps, __stop_steps), sum(items_start, items_end));
    for (volatile int i = 0; i < 8; i++)
        printf("%d %d\n", __start_steps[i + 4], items_start[i + 8]);
    // bug ordinary: global variable 'ordinary'
    printf("%d\n", sum(ordinary, ordinary + 5 + asked(argv, "ordinary")));
}
// NOLINTEND(clang-analyzer-core.*)
