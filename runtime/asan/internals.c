#include "runtime/asan/internals.h"

#include <asm/mman.h>
#include <asm/unistd.h>
#include <linux/fcntl.h>
#include <linux/fs.h>
#include <linux/mman.h>

/* In the order of enum fork_step. The last two were renamed when the library, in LLVM 18, began to
 * take these locks by itself. */
#define LOCK_NAMES                                                           \
    "_ZN6__lsan18LockThreadRegistryEv\0_ZN6__lsan20UnlockThreadRegistryEv\0" \
    "_ZN6__lsan13LockAllocatorEv\0_ZN6__lsan15UnlockAllocatorEv\0"           \
    "_ZN11__sanitizer17StackDepotLockAllEv\0_ZN11__sanitizer19StackDepotUnlockAllEv\0"

static void take_symbol(const struct module *asan, const Elf64_Sym *symbol, const char *name)
{
    const uint64_t address = asan->bias + symbol->st_value;
    uint64_t *step = runtime_state()->fork.steps;
    /* The flag that says "has warned of a conversion that it does not know", such as %b. */
    if (text_after(name, "_ZZL13printf_common") && ELF64_ST_TYPE(symbol->st_info) == STT_OBJECT &&
        symbol->st_size == sizeof(uint32_t) && module_holds(asan, address))
        *(uint32_t *)runtime_pointer(address) = 1;
    if (!text_after(name, "_ZN"))
        return;
    EACH_NAME(wanted, LOCK_NAMES) {
        if (text_equal(name, wanted))
            *step = address;
        step++;
    }
}

static bool fits(uint64_t offset, uint64_t size, uint64_t room)
{
    return offset <= room && size <= room - offset;
}

/* The loader has accepted the file's header, but has not looked at its sections. */
static void read_symbols(const struct module *asan, const char *file, uint64_t size)
{
    const Elf64_Ehdr *header = (const void *)file, *loaded = runtime_pointer(asan->bias);
    if (!module_holds(asan, asan->bias) || header->e_shoff != loaded->e_shoff ||
        !fits(header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr), size))
        return;
    const Elf64_Shdr *sections = (const void *)(file + header->e_shoff);
    for (const Elf64_Shdr *table = sections; table < sections + header->e_shnum; table++) {
        if (table->sh_type != SHT_SYMTAB || table->sh_link >= header->e_shnum)
            continue;
        const Elf64_Shdr *names = &sections[table->sh_link];
        if (!fits(table->sh_offset, table->sh_size, size) ||
            !fits(names->sh_offset, names->sh_size, size))
            return;
        const Elf64_Sym *symbols = (const void *)(file + table->sh_offset);
        for (uint64_t i = 0; i < table->sh_size / sizeof *symbols; i++)
            if (symbols[i].st_name < names->sh_size)
                take_symbol(asan, &symbols[i], file + names->sh_offset + symbols[i].st_name);
    }
}

void read_internals(const struct module *asan, const struct module *libc)
{
    long (*map)(void *, uint64_t, int, int, int, long) =
        runtime_pointer(module_address(libc, "mmap"));
    const long descriptor = runtime_syscall(__NR_openat, (uint64_t)AT_FDCWD, (uint64_t)asan->path,
                                            O_RDONLY | O_CLOEXEC, 0);
    if (descriptor < 0)
        return;
    const long size = runtime_syscall(__NR_lseek, (uint64_t)descriptor, 0, SEEK_END, 0);
    const long file = map && size >= (long)sizeof(Elf64_Ehdr)
                          ? map(NULL, (uint64_t)size, PROT_READ, MAP_PRIVATE, (int)descriptor, 0)
                          : -1;
    runtime_syscall(__NR_close, (uint64_t)descriptor, 0, 0, 0);
    if (file < 0)
        return;
    read_symbols(asan, runtime_pointer((uint64_t)file), (uint64_t)size);
    runtime_syscall(__NR_munmap, (uint64_t)file, (uint64_t)size, 0, 0);
}
