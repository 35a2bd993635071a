/* The back end that checks nothing: each global lies against a page that faults. */
#include <asm/mman.h>
#include <asm/unistd.h>

#include "runtime/guard/guard.h"
#include "runtime/line.h"

/* The loader may have relocated slots in the new place already. Their old places hold zero. */
static void copy_nonzero(uint8_t *to, const uint8_t *from, uint64_t size)
{
    for (uint64_t i = 0; i < size; i++)
        if (from[i])
            to[i] = from[i];
}

static void protect_rodata(void)
{
    if (runtime_config.rodata_size)
        runtime_syscall(__NR_mprotect, runtime_bias() + runtime_config.rodata_start,
                        runtime_config.rodata_size,
                        PROT_READ | (runtime_config.rodata_is_executable ? PROT_EXEC : 0), 0);
}

/* A library's exported data is copied, and its functions may be called, before its DT_INIT runs.
 * So the loader calls this as it relocates the file, taking it for an IFUNC resolver. A static or
 * musl executable calls it before its entry point. A musl library stores its first values instead.
 */
uint64_t runtime_load(void)
{
    EACH_ENTRY(entry) {
        /* Unnamed data may lie between the members of a group. */
        if (entry->kind == ENTRY_GLOBAL && entry->address < runtime_config.copied_end)
            copy_nonzero(runtime_at(entry->address), runtime_at(entry->origin),
                         entry->redzone ? entry->size : entry[1].address - entry->address);
    }
    protect_rodata();
    return runtime_bias() + runtime_config.entry_point;
}

void backend_poison(void)
{
    if (!runtime_config.entry_count)
        return;
    protect_rodata(); /* For a musl library. */
    guard_install_pages();
    guard_install_handler();
}

/* The pages go when the file is unmapped. */
void backend_unpoison(void)
{
    guard_remove_handler();
}

void backend_report(const struct violation *violation)
{
    struct line line;
    line_start(&line, violation->writes ? "postsan: WRITE at " : "postsan: READ at ");
    line_place(&line, violation);
    line_code(&line, violation->frame->pc);
    line_print(&line);
}
