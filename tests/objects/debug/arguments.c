/* Overflows while all six arguments are still needed, in the registers that they came in. */
long table[5];

__attribute__((noinline)) long put(long a, long b, long c, long d, long e, long f)
{
    ((volatile long *)table)[a] = b;
    __asm__ volatile("" : : "r"(a), "r"(b), "r"(c), "r"(d), "r"(e), "r"(f));
    return 0;
}

int main(int argc, char **argv)
{
    (void)argv;
    return (int)put(argc + 4, argc + 10, argc + 20, argc + 30, argc + 40, argc + 50);
}
