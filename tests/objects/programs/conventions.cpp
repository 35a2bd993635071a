/* Registers and stack slots that are in use although no path of the code shows it. The asm
 * statements stand for register pressure, which no compiler release then changes. */
#include <csignal>
#include <cstdio>

#include "bugs.h"

long cells[8];

/* Keeps every register that a System V call may change busy around a load, but rsi and rdi. */
#define BUSY_LOAD(result, address)                                        \
    asm volatile("mov $1, %%eax; mov $2, %%edx; mov $3, %%r8d\n"          \
                 "mov $4, %%r9d; mov $5, %%r10d; mov $6, %%r11d\n"        \
                 "add (%1), %%rax; add %1, %%rdx; sub %1, %%rdx\n"        \
                 ".irp r, rdx, r8, r9, r10, r11; add %%\\r, %%rax; .endr" \
                 : "=&a"(result)                                          \
                 : "c"(address)                                           \
                 : "rdx", "r8", "r9", "r10", "r11", "cc", "memory")

static NOINLINE __attribute__((ms_abi)) long windows_load(const long *address)
{
    long result;
    BUSY_LOAD(result, address);
    return result;
}
static auto *volatile windows_hook = windows_load;

static NOINLINE long across_windows_call(long first, long second, const long *address)
{
    asm volatile("" : "+D"(first), "+S"(second));
    long loaded = windows_hook(address);
    asm volatile("" : "+D"(first), "+S"(second));
    return first * 1000 + second * 100 + loaded;
}

#ifdef __clang__
static NOINLINE __attribute__((preserve_most)) void careful_bump(long *address)
{
    ++*address;
}
static auto *volatile careful_hook = careful_bump;

static NOINLINE long across_careful_call(long kept, long *address)
{
    register long held asm("r10") = kept;
    asm volatile("" : "+r"(held));
    careful_hook(address);
    asm volatile("" : "+r"(held));
    return held;
}
#else
static void raise_exception(int number)
{
    throw number;
}

/* Only the handler needs `kept`, which is in rbx. */
static NOINLINE long across_fault(long kept, const volatile long *address)
{
    asm volatile("" : "+b"(kept));
    try {
        register long r8 asm("r8") = 1, r9 asm("r9") = 2, r10 asm("r10") = 3, r11 asm("r11") = 4;
        long a = 5, c = 6, d = 7, si = 8;
#define HOLD                                                                                      \
    asm volatile("imul %0, %1; imul %2, %3; imul %4, %5; imul %6, %7; xchg %8, %0; xchg %8, %0"   \
                 : "+a"(a), "+c"(c), "+d"(d), "+S"(si), "+r"(r8), "+r"(r9), "+r"(r10), "+r"(r11), \
                   "+D"(address))
        HOLD;
        a += *address;
        HOLD;
        return a;
    } catch (int) {
        return kept;
    }
}
#endif

/* Fills the whole red zone and sums it, by an index that counts up to zero. */
extern "C" long sum_in_red_zone(const long *address);
asm(".text; .type sum_in_red_zone, @function; sum_in_red_zone:\n"
    "   .irp r, eax, edx, esi, r8d, r9d, r10d, r11d; mov $1, %\\r; .endr\n"
    "   mov $-128, %rcx\n"
    "1: mov %rcx, (%rsp,%rcx); add $8, %rcx; jnz 1b\n"
    "   add (%rdi), %rax; add %rdi, %rcx; sub %rdi, %rcx\n"
    "   .irp r, rcx, rdx, rsi, r8, r9, r10, r11; add %\\r, %rax; .endr\n"
    "   mov $-128, %rcx\n"
    "2: add (%rsp,%rcx), %rax; add $8, %rcx; jnz 2b\n"
    "   ret; .size sum_in_red_zone, . - sum_in_red_zone");

/* The same, with the stack pointer as the second term of a sum, as clang puts it. Its call stands
 * for that of -pg -mfentry. */
extern "C" long sum_by_added_pointer(const long *address);
asm(".text; .type sum_by_added_pointer, @function; sum_by_added_pointer:\n"
    "   call profile\n"
    "   .irp r, eax, edx, esi, r8d, r9d, r10d, r11d; mov $1, %\\r; .endr\n"
    "   mov $-128, %rcx; add %rsp, %rcx; movq $77, (%rcx)\n"
    "   jmp 1f\n"
    "1: add (%rdi), %rax; add %rdi, %rdx; sub %rdi, %rdx\n"
    "   .irp r, rdx, rsi, r8, r9, r10, r11; add %\\r, %rax; .endr\n"
    "   add (%rcx), %rax\n"
    "   ret; .size sum_by_added_pointer, . - sum_by_added_pointer\n"
    "   .type profile, @function; profile: ret; .size profile, 1");

/* A shrink-wrapped preserve_most function, whose two paths share a tail after the pops. */
extern "C" void wrapped_bump(long *address);
asm(".text; .type wrapped_bump, @function; wrapped_bump:\n"
    "   cmpq $0, (%rdi); je 2f\n"
    "   .irp r, rcx, rsi, r8, r9, r10; push %\\r; mov $9, %\\r; .endr\n"
    "   .irp r, r10, r9, r8, rsi, rcx; pop %\\r; .endr\n"
    "   jmp 3f\n"
    "2: incq 8(%rdi)\n"
    "3: incq 16(%rdi)\n"
    "   ret; .size wrapped_bump, . - wrapped_bump");

/* Another, which saves registers only on the way to a call that never returns. */
extern "C" void doomed_bump(long *address);
asm(".text; .type doomed_bump, @function; doomed_bump:\n"
    "   cmpq $0, (%rdi); js 1f\n"
    "   incq 8(%rdi); ret\n"
    "1: .irp r, rcx, rdi, rsi, r8, r9; push %\\r; mov $9, %\\r; .endr\n"
    "   call exit@PLT; .size doomed_bump, . - doomed_bump");

/* preserve_none passes an argument in r11, and on through a tail call. Returns 11. */
extern "C" long pass_in_r11(const long *address);
asm(".text; .type pass_in_r11, @function; pass_in_r11:\n"
    "   lea 2f(%rip), %rcx; lea 1f(%rip), %rdx; mov $11, %r11d; jmp *%rdx\n"
    "   .size pass_in_r11, . - pass_in_r11\n"
    "   .type pass_on, @function; pass_on:\n"
    "1: cmpq $0, (%rdi); jmp *%rcx; .size pass_on, . - pass_on\n"
    "   .type take_r11, @function; take_r11:\n"
    "2: mov %r11, %rax; ret; .size take_r11, . - take_r11");

static NOINLINE long across_wrapped_call(void (*volatile hook)(long *), const long *address)
{
    long sum;
    asm volatile("sub $128, %%rsp\n"
                 ".irp r, rcx, rsi, r8, r9, r10; mov $1, %%\\r; .endr\n"
                 "call *%2; xor %%eax, %%eax\n"
                 ".irp r, rcx, rsi, r8, r9, r10; add %%\\r, %%rax; .endr\n"
                 "add $128, %%rsp"
                 : "=&a"(sum), "+D"(address)
                 : "b"(hook)
                 : "rcx", "rdx", "rsi", "r8", "r9", "r10", "r11", "cc", "memory");
    return sum;
}

int main(int argc, char **argv)
{
    // bug windows: global variable 'cells'
    printf("%ld\n", across_windows_call(argc, argc + 1, &cells[7 + asked(argv, "windows")]));
    // bug leaf: global variable 'cells'
    printf("%ld\n", sum_in_red_zone(&cells[7 + asked(argv, "leaf")]));
    printf("%ld %ld\n", sum_by_added_pointer(&cells[argc]), pass_in_r11(&cells[argc]));
    printf("%ld\n", across_wrapped_call(wrapped_bump, &cells[argc]));
    printf("%ld\n", across_wrapped_call(doomed_bump, &cells[argc]));
#ifdef __clang__
    printf("%ld\n", across_careful_call(argc + 40, &cells[argc]));
#else
    signal(SIGSEGV, raise_exception);
    const long *volatile nowhere = nullptr;
    printf("%ld\n", across_fault(argc + 40, nowhere));
#endif
    return 0;
}
