/* Doing for the program's copy what execve() has done for the original. */
#include <fcntl.h>
#include <sys/mman.h>

#include "runtime/loader/loader.h"

#define PROGRAM_PATH "/proc/self/exe"

#if defined __x86_64__
#define RSEQ_SIGNATURE 0x53053053
#elif defined __aarch64__
#define RSEQ_SIGNATURE 0xd428bc00
#endif

enum {
    RSEQ_LEAST_SIZE = 32,
    RSEQ_UNREGISTER = 1,
};

/* The loader has these from glibc 2.35 on. */
extern const ptrdiff_t __rseq_offset __attribute__((weak, visibility("default")));
extern const unsigned __rseq_size __attribute__((weak, visibility("default")));

struct elf {
    long file;
    uint64_t page_size;
    Elf64_Ehdr header;
    const Elf64_Phdr *segments;
    uint64_t start, end; /* Of the loaded pages. */
};

/* NOLINTBEGIN(bugprone-macro-parentheses): `segment` is a name. */
#define EACH_SEGMENT(segment, elf)                    \
    for (const Elf64_Phdr *segment = (elf)->segments; \
         segment < (elf)->segments + (elf)->header.e_phnum; segment++)
/* NOLINTEND(bugprone-macro-parentheses) */

static uint64_t page_below(const struct elf *elf, uint64_t address)
{
    return address & -elf->page_size;
}

static uint64_t page_above(const struct elf *elf, uint64_t address)
{
    return page_below(elf, address + elf->page_size - 1);
}

static bool read_elf(long file, uint64_t page_size, struct elf *elf)
{
    *elf = (struct elf){file, page_size, .start = UINT64_MAX};
    if (SYSTEM(pread64, file, &elf->header, sizeof elf->header, 0) != sizeof elf->header)
        return false;
    size_t size = elf->header.e_phnum * sizeof *elf->segments;
    elf->segments = allocate(size);
    if (SYSTEM(pread64, file, elf->segments, size, elf->header.e_phoff) != (long)size)
        return false;
    EACH_SEGMENT(load, elf) {
        uint64_t start = page_below(elf, load->p_vaddr);
        uint64_t end = page_above(elf, load->p_vaddr + load->p_memsz);
        if (load->p_type == PT_LOAD) {
            elf->start = start < elf->start ? start : elf->start;
            elf->end = end > elf->end ? end : elf->end;
        }
    }
    return elf->start < elf->end;
}

static bool map_segment(const struct elf *elf, const Elf64_Phdr *load, uint64_t bias)
{
    const int access = (load->p_flags & PF_R ? PROT_READ : 0) |
                       (load->p_flags & PF_W ? PROT_WRITE : 0) |
                       (load->p_flags & PF_X ? PROT_EXEC : 0);
    const uint64_t address = bias + load->p_vaddr, start = page_below(elf, address);
    const uint64_t stored_end = address + load->p_filesz;
    const uint64_t zeros = load->p_filesz ? page_above(elf, stored_end) : start;
    const uint64_t end = page_above(elf, address + load->p_memsz);
    if (zeros > start && SYSTEM(mmap, start, zeros - start, access, MAP_PRIVATE | MAP_FIXED,
                                elf->file, page_below(elf, load->p_offset)) < 0)
        return false;
    if (zeros > start && load->p_memsz > load->p_filesz && access & PROT_WRITE)
        memset(pointer_to(stored_end), 0, zeros - stored_end);
    return end <= zeros || SYSTEM(mmap, zeros, end - zeros, access,
                                  MAP_PRIVATE | MAP_FIXED | MAP_ANONYMOUS, -1) >= 0;
}

/* The whole range must be ours already. Gaps between segments are left unmapped. */
static bool map_elf(const struct elf *elf, uint64_t bias)
{
    SYSTEM(munmap, bias + elf->start, elf->end - elf->start);
    EACH_SEGMENT(load, elf)
        if (load->p_type == PT_LOAD && !map_segment(elf, load, bias))
            return false;
    return true;
}

static long reserve(uint64_t address, uint64_t size)
{
    return SYSTEM(mmap, address, size, PROT_NONE,
                  MAP_PRIVATE | MAP_ANONYMOUS | (address ? MAP_FIXED_NOREPLACE : 0), -1);
}

static bool claim(uint64_t start, uint64_t end)
{
    return start >= end || reserve(start, end - start) == (long)start;
}

/* The heap starts a little way behind the original, where the copy may go on. It is still empty, so
 * its start can be given up. */
static bool make_room(const struct elf *original, const struct elf *copy, uint64_t bias)
{
    const uint64_t heap = (uint64_t)SYSTEM(brk, 0), end = bias + copy->end;
    if (heap >= bias + original->end && heap <= end) {
        SYSTEM(brk, end + copy->page_size);
        SYSTEM(munmap, page_above(copy, heap), end - page_above(copy, heap));
    }
    return claim(bias + copy->start, bias + original->start) && claim(bias + original->end, end);
}

static uint64_t headers_address(const struct elf *elf)
{
    EACH_SEGMENT(load, elf)
        if (load->p_type == PT_LOAD && elf->header.e_phoff - load->p_offset < load->p_filesz)
            return load->p_vaddr + elf->header.e_phoff - load->p_offset;
    return 0;
}

static long open_interpreter(const struct elf *program, uint64_t bias)
{
    struct stat status;
    EACH_SEGMENT(segment, program)
        if (segment->p_type == PT_INTERP)
            return open_file(pointer_to(bias + segment->p_vaddr), &status);
    return -1;
}

/* A thread can register for restartable sequences only once, and the first loader has done so. */
static void unregister_rseq(void)
{
    if (&__rseq_size && __rseq_size)
        SYSTEM(rseq, (char *)__builtin_thread_pointer() + __rseq_offset,
               __rseq_size > RSEQ_LEAST_SIZE ? __rseq_size : RSEQ_LEAST_SIZE, RSEQ_UNREGISTER,
               RSEQ_SIGNATURE);
}

/* Returns `original` if the program runs as it is, and a negative number if there is no answer. */
static long open_answer(long original, const struct stat *status)
{
    const struct answer *answer = find_answer(status);
    session.program_copy = answer ? answer->copy : NULL;
    return !answer ? -1 : answer->copy ? open_copy(answer->copy) : original;
}

static long open_program(const struct start *start, long original, const struct stat *status)
{
    const char *plan = find_variable(start, PLAN_VARIABLE);
    if (plan)
        read_plan(text_after(plan, PLAN_VARIABLE));
    long file = open_answer(original, status);
    if (file >= 0)
        return file;
    const long pin = ask_helper(KIND_PROGRAM, 0, PROGRAM_PATH, start);
    file = open_answer(original, status);
    unpin(pin);
    return file;
}

static void close_files(const struct elf *elves, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (elves[i].page_size && elves[i].file >= 0 && (!i || elves[i].file != elves[0].file))
            SYSTEM(close, elves[i].file);
}

/* The first loader stays where it is, since the environment may point into its memory. */
const char *restart(const struct start *start)
{
    const uint64_t page_size = auxiliary_value(start, AT_PAGESZ);
    struct elf elves[3] = {0}, *original = &elves[0], *copy = &elves[1], *loader = &elves[2];
    struct stat status;
    const char *why = NULL;
    long room = -1;
    if (!read_elf(open_file(PROGRAM_PATH, &status), page_size, original))
        why = "not checked: cannot read " PROGRAM_PATH;
    else if (!read_elf(open_program(start, original->file, &status), page_size, copy))
        why = "not checked: postsan could not prepare it";
    const uint64_t bias = auxiliary_value(start, AT_ENTRY) - original->header.e_entry;
    if (!why && !(make_room(original, copy, bias) &&
                  read_elf(open_interpreter(original, bias), page_size, loader) &&
                  (room = reserve(0, loader->end - loader->start)) >= 0 &&
                  map_elf(loader, (uint64_t)room - loader->start)))
        why = "not checked: its copy does not fit in its place";
    if (!why && !map_elf(copy, bias))
        give_up(session.program_copy ? session.program_copy : PROGRAM_PATH,
                "cannot map it; set XDG_CACHE_HOME to a folder where programs may run");
    close_files(elves, sizeof elves / sizeof *elves);
    if (why)
        return why;

    const uint64_t loader_bias = (uint64_t)room - loader->start;
    const Elf64_auxv_t changes[] = {
        {AT_PHDR, {bias + headers_address(copy)}},
        {AT_PHNUM, {copy->header.e_phnum}},
        {AT_ENTRY, {bias + copy->header.e_entry}},
        {AT_BASE, {loader_bias}},
    };
    unregister_rseq();
    enter_loader(start, loader_bias + loader->header.e_entry, changes,
                 sizeof changes / sizeof *changes);
}
