/* Its constructor calls the host before the host's own constructors have run. */
int host_sum(void);

int exported[4] = {5, 6, 7, 8};
static int slots[4] = {1, 2, 3, 4};
static const int primes[4] = {2, 3, 5, 7};
static int early;

__attribute__((constructor)) static void construct(void)
{
    early += host_sum();
}

int library_read(int index)
{
    return slots[index]++ + primes[index % 4] + early;
}
