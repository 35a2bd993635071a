/* The inner loop ends at &heaps[8].old[age], 200 bytes past the array and inside another. */
#include <stdio.h>

struct heap {
    long head[25], old[2], tail[17];
};
long after[100];
struct heap heaps[8];

__attribute__((noinline)) long total(int first)
{
    long sum = 0;
    for (int age = first; age < 2; age++)
        for (int i = 0; i < 8; i++)
            sum = sum * 3 + heaps[i].old[age] + printf("%s", sum < 0 ? "?" : "");
    return sum;
}

int main(int argc, char **argv)
{
    (void)argv;
    for (int i = 0; i < 8; i++)
        heaps[i].old[0] = heaps[i].old[1] = (long)i * argc;
    after[argc] = 1;
    printf("%ld %ld\n", total(argc - 1), after[1]);
}
