/* A switch's table, its base and its target keep their values, and its cases keep their checks. */
#include <stdio.h>
#include <string.h>

int cells[7];

#define FUNCTION(name, body, data)                                                           \
    __asm__(".text\n.type " #name ",@function\n" #name ":\n" body ".size " #name ",.-" #name \
            "\n.section .rodata\n.balign 4\n" data ".text")
#define JUMP_BY(table) \
    "lea " table "(%rip),%rdx\n movslq (%rdx,%rdi,4),%rax\n add %rdx,%rax\n jmp *%rax\n"
#define STORE "lea cells(%rip),%rcx\n movl $1,(%rcx,%rsi,4)\n"
/* Keeps every register live. */
#define MAY_TRAP "test %rdi,%rdi\n jns 9f\n ud2\n9:\n"

/* An unnamed constant looks like a table, by way of an edge that cannot be taken. */
int data_like_a_table(long zero, int other);
FUNCTION(data_like_a_table,
         "test %esi,%esi\n jnz 2f\n lea .Ldata(%rip),%r8\n" JUMP_BY(
             ".Lfirst") "1: movzbl 4(%r8,%rdi),%eax\n ret\n"
                        "2: lea .Lthird(%rip),%r8\n" JUMP_BY(
                            ".Lsecond") "3: movslq (%r8,%rdi,4),%rax\n add %r8,%rax\n jmp *%rax\n"
                                        "4: xor %eax,%eax\n ret\n",
         ".Ldata: .long 4b-.Ldata, 42\n.Lfirst: .long 1b-.Lfirst\n"
         ".Lsecond: .long 3b-.Lsecond\n.Lthird: .long 4b-.Lthird\n");

/* The compiler knew the index on one path, and reads that entry directly. */
int folded(long which, long index, int is_known);
FUNCTION(folded,
         "test %edx,%edx\n jnz 3f\n" JUMP_BY(
             ".Lfolded") "3: movslq .Lfolded+4(%rip),%rax\n lea .Lfolded(%rip),%rcx\n add "
                         "%rcx,%rax\n jmp *%rax\n"
                         "1: mov $10,%eax\n ret\n"
                         "2:" STORE "mov $11,%eax\n ret\n",
         ".Lfolded: .long 1b-.Lfolded, 2b-.Lfolded\n");

/* One for each place where the copy of a case can be looked up. They use what the jump leaves. */
int with_dead_register(long zero, long index);
FUNCTION(with_dead_register, JUMP_BY(".Ldead") "1:" STORE "sub %rdx,%rax\n sub (%rdx),%eax\n ret\n",
         ".Ldead: .long 1b-.Ldead\n");

int with_free_slots(long zero, long index);
FUNCTION(
    with_free_slots,
    "mov $5,%r11d\n" JUMP_BY(".Lslots") "1:" MAY_TRAP STORE
                                        "sub %rdx,%rax\n sub (%rdx),%eax\n add %r11d,%eax\n ret\n",
    ".Lslots: .long 1b-.Lslots\n");

int with_full_red_zone(long zero, long index);
FUNCTION(with_full_red_zone,
         "mov $5,%r11d\n movq $6,-128(%rsp)\n movq $7,-120(%rsp)\n" JUMP_BY(
             ".Lfull") "1:" MAY_TRAP STORE
                       "mov -128(%rsp),%eax\n add -120(%rsp),%eax\n add %r11d,%eax\n ret\n",
         ".Lfull: .long 1b-.Lfull\n");

int with_nothing_to_spare(long zero);
FUNCTION(with_nothing_to_spare,
         "movq $6,-128(%rsp)\n" JUMP_BY(
             ".Lnothing") "1:" MAY_TRAP
                          "sub %rdx,%rax\n sub (%rdx),%eax\n add -128(%rsp),%eax\n ret\n",
         ".Lnothing: .long 1b-.Lnothing\n");

/* gcc moves a comparison that all cases make to before the jump. */
int with_live_flags(long zero, long index);
FUNCTION(with_live_flags,
         "lea .Lflags(%rip),%rdx\n movslq (%rdx,%rdi,4),%rax\n add %rdx,%rax\n"
         "cmp $0,%rdi\n jmp *%rax\n"
         "1: mov $0,%eax\n sete %al\n" STORE "ret\n",
         ".Lflags: .long 1b-.Lflags\n");

int main(int argc, char **argv)
{
    const char *bug = argc > 1 ? argv[1] : "";
    printf("%d\n", data_like_a_table(0, 0));
    // bug folded: global-buffer-overflow
    printf("%d %d\n", folded(0, 0, 0), folded(0, strcmp(bug, "folded") ? 6 : 7, 1));
    // bug dead: global-buffer-overflow
    printf("%d\n", with_dead_register(0, strcmp(bug, "dead") ? 6 : 7));
    // bug slots: global-buffer-overflow
    printf("%d\n", with_free_slots(0, strcmp(bug, "slots") ? 6 : 7));
    // bug full: global-buffer-overflow
    printf("%d\n", with_full_red_zone(0, strcmp(bug, "full") ? 6 : 7));
    // bug flags: global-buffer-overflow
    printf("%d\n", with_live_flags(0, strcmp(bug, "flags") ? 6 : 7));
    printf("%d\n", with_nothing_to_spare(0));
}
