/* Making the pages between globals inaccessible. */
#include <asm/errno.h>
#include <asm/mman.h>
#include <asm/signal.h>
#include <asm/unistd.h>
#include <linux/fcntl.h>

#include "runtime/guard/guard.h"
#include "runtime/line.h"

/* Since Linux 6.13. Unlike mprotect, it splits no mapping. */
#ifndef MADV_GUARD_INSTALL
#define MADV_GUARD_INSTALL 102
#endif

#define DEFAULT_MAX_MAP_COUNT 65530

/* The kernel reads the new action before it finds that SIGKILL takes none. */
bool guard_is_readable(uint64_t address)
{
    return runtime_syscall(__NR_rt_sigaction, SIGKILL, address, 0, sizeof(sigset_t)) != -EFAULT;
}

struct tally {
    uint64_t lines;
    uint64_t number; /* That of the first line. */
};

/* Both are 0 for a file that cannot be read. */
static struct tally read_tally(const char *path)
{
    struct tally tally = {0};
    long file = runtime_syscall(__NR_openat, (uint64_t)AT_FDCWD, (uint64_t)path, O_CLOEXEC, 0);
    if (file < 0)
        return tally;
    uint8_t bytes[1024];
    for (long size;
         (size = runtime_syscall(__NR_read, (uint64_t)file, (uint64_t)bytes, sizeof bytes, 0)) > 0;)
        for (long i = 0; i < size; i++) {
            unsigned digit = bytes[i] - (unsigned)'0'; // NOLINT(clang-analyzer-core.*): it is read.
            tally.lines += bytes[i] == '\n';
            if (!tally.lines && digit < 10)
                tally.number = tally.number * 10 + digit;
        }
    runtime_syscall(__NR_close, (uint64_t)file, 0, 0, 0);
    return tally;
}

/* How many guards mprotect may make. Each takes two mappings, and half of those that are still
 * free are left to the program. */
static uint64_t mprotect_budget(void)
{
    uint64_t limit = read_tally("/proc/sys/vm/max_map_count").number;
    uint64_t used = read_tally("/proc/self/maps").lines;
    limit = limit ? limit : DEFAULT_MAX_MAP_COUNT;
    return used < limit ? (limit - used) / 4 : 0;
}

static void warn_of_missing(uint64_t count)
{
    struct line line;
    line_start(&line, "postsan: ");
    line_number(&line, count);
    line_text(&line, " guard pages are missing, as this process is short of mappings; raise "
                     "vm.max_map_count, or use Linux 6.13 or later");
    line_print(&line);
}

void guard_install_pages(void)
{
    const uint64_t page_mask = runtime_config.page_size - 1;
    bool tries_advice = true, trusts_advice = false;
    uint64_t budget = 0, missing = 0;
    EACH_ENTRY(entry) {
        uint64_t start = (entry->address + entry->size + page_mask) & ~page_mask;
        uint64_t end = (entry->address + entry->size + entry->redzone) & ~page_mask;
        if (start >= end)
            continue;
        uint64_t size = end - start;
        start += runtime_bias();
        if (tries_advice) {
            /* qemu claims success for advice that it does not know. */
            trusts_advice = !runtime_syscall(__NR_madvise, start, size, MADV_GUARD_INSTALL, 0) &&
                            (trusts_advice || !guard_is_readable(start));
            if (trusts_advice)
                continue;
            tries_advice = false;
            budget = mprotect_budget();
        }
        if (budget && !runtime_syscall(__NR_mprotect, start, size, PROT_NONE, 0))
            budget--;
        else
            missing++;
    }
    if (missing)
        warn_of_missing(missing);
}
