/* A linker set in Mach-O, whose bounds the linker supplies. */
struct command {
    const char *name;
    long code;
};

#define COMMAND(name, code) \
    __attribute__((used, section("__DATA,__commands"))) static struct command name = {#name, code}
COMMAND(build, 1);
COMMAND(check, 2);
COMMAND(clean, 3);

extern struct command first[] __asm__("section$start$__DATA$__commands");
extern struct command end[] __asm__("section$end$__DATA$__commands");

long sum(void)
{
    long total = 0;
    for (const struct command *command = first; command < end; command++)
        total += command->code;
    return total;
}
