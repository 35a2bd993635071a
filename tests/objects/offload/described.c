/* A linker set whose records DWARF describes, and a pointer to one that lives only in DWARF. */
struct command {
    const char *name;
    long code;
};

#define COMMAND(name, code) \
    __attribute__((used, section(".commands"))) static struct command name = {#name, code}
COMMAND(build, 1);
COMMAND(check, 2);
COMMAND(clean, 3);

__attribute__((noinline)) static void step(void)
{
    __asm__ volatile("");
}

int main(void)
{
    /* NOLINTBEGIN(clang-analyzer-deadcode.DeadStores): only a debugger sees these values. */
    const struct command *current = &build;
    step();
    current = &check;
    step();
    current = &clean;
    step();
    /* NOLINTEND(clang-analyzer-deadcode.DeadStores) */
    (void)current;
    return 0;
}
