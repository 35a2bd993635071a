/* Putting copies in the place of libraries, under the libraries' own names.
 *
 * When the loader searches folders, it opens what la_objsearch() returns and keeps the name that it
 * was trying. When it is given a path, it keeps what la_objsearch() returns. That name is then
 * padded with slashes, so that the true name and $ORIGIN fit in the loader's strings, and are
 * written there before anything reads them. */
#include <fcntl.h>

#include "runtime/loader/loader.h"

#if defined __x86_64__
#define MACHINE EM_X86_64
#elif defined __aarch64__
#define MACHINE EM_AARCH64
#endif

enum {
    /* glibc's link map is larger than this, and has l_origin in this part of it. */
    LINK_MAP_WORDS = 128,
};

static struct module *modules; /* It never shrinks, as the symbolizer reads it without a lock. */

/* What the last search has found. */
static struct {
    struct module *module;
    char name[PATH_MAX], padded[PATH_MAX];
} pending;

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name.
#define EACH_MODULE(item) for (struct module *item = modules; item; item = item->next)

static void release(struct module *module)
{
    for (size_t i = 0; module && i < sizeof module->pins / sizeof *module->pins; i++) {
        unpin(module->pins[i]);
        module->pins[i] = 0;
    }
    if (module)
        module->map = NULL;
}

static void forget_pending(void)
{
    release(pending.module);
    pending.module = NULL;
}

static struct module *new_module(const struct stat *status)
{
    struct module *module = modules;
    while (module && module->map)
        module = module->next;
    if (!module) {
        module = allocate(sizeof *module);
        module->next = modules;
        __atomic_store_n(&modules, module, __ATOMIC_RELEASE);
    }
    module->device = status->st_dev;
    module->inode = status->st_ino;
    module->copy = NULL;
    return module;
}

static bool take_copy(struct module *module, const char *copy)
{
    module->pins[1] = copy ? pin_copy(copy) : 0;
    module->copy = module->pins[1] > 0 ? copy : NULL;
    return module->copy == copy;
}

/* The loader takes two names of one file for one library. So two files with the same content, which
 * a program may load to have two sets of globals, each need a copy of their own. */
static bool is_taken(const char *copy)
{
    EACH_MODULE(module)
        if (copy && module->map && module->copy && text_equal(module->copy, copy))
            return true;
    return false;
}

static void find_copy(struct module *module, const char *name, const struct stat *status)
{
    EACH_MODULE(other)
        if (other->map && other->device == module->device && other->inode == module->inode) {
            take_copy(module, other->copy);
            return;
        }
    const struct answer *answer = find_answer(status);
    bool is_found = answer && !is_taken(answer->copy) && take_copy(module, answer->copy);
    for (unsigned twin = 0; !is_found; twin++) {
        const struct answer *old = answer;
        const long pin = ask_helper(session.has_asan ? KIND_GUEST : KIND_LIBRARY, twin, name, NULL);
        answer = find_answer(status);
        const bool is_new = answer && answer != old, needs_twin = is_new && is_taken(answer->copy);
        is_found = is_new && !needs_twin && take_copy(module, answer->copy);
        unpin(pin);
        if (!needs_twin)
            break;
    }
    if (!is_found)
        warn_about(name, "runs as it is: postsan could not prepare it");
}

static bool is_loadable(long file)
{
    Elf64_Ehdr header = {0};
    SYSTEM(pread64, file, &header, sizeof header, 0);
    return text_after((const char *)header.e_ident, ELFMAG) &&
           header.e_ident[EI_CLASS] == ELFCLASS64 && header.e_type == ET_DYN &&
           header.e_machine == MACHINE;
}

/* The folder of a file, as the loader makes it: absolute, but with no link resolved. */
static bool find_origin(const char *name, char (*origin)[PATH_MAX])
{
    struct text text = TEXT_IN(*origin);
    if (*name != '/') {
        long size = SYSTEM(getcwd, *origin, sizeof *origin);
        if (size <= 0)
            return false;
        text.length = (size_t)size - 1;
        text_add(&text, size > 2 ? "/" : "");
    }
    text_add(&text, name);
    if (text.length >= text.room)
        return false;
    while (text.length > 1 && text.at[text.length] != '/')
        text.length--;
    text.at[text.length] = 0;
    return true;
}

static bool is_name_letter(char letter)
{
    return letter == '_' || (letter >= '0' && letter <= '9') ||
           ((letter | ' ') >= 'a' && (letter | ' ') <= 'z');
}

/* $LIB and $PLATFORM stay, so a name that has one is found nowhere, and left to the loader. */
static bool expand(const char *name, const struct link_map *caller)
{
    struct text text = TEXT_IN(pending.name);
    const char *origin = NULL;
    EACH_MODULE(module)
        origin = module->map == caller ? module->origin : origin;
    while (*name) {
        const char *bare = text_after(name, "$ORIGIN");
        const char *rest = bare && !is_name_letter(*bare) ? bare : text_after(name, "${ORIGIN}");
        if (rest && origin)
            text_add(&text, origin);
        else
            text_add_part(&text, name, 1);
        name = rest && origin ? rest : name + 1;
    }
    return text.length && text.length < text.room;
}

static bool pad(const struct module *module)
{
    struct text text = TEXT_IN(pending.padded);
    size_t width = sizeof(uint64_t) + text_span(module->origin, 0) + text_span(pending.name, 0);
    while (text.length < width)
        text_add(&text, "/");
    text_add(&text, module->copy);
    return text.length < text.room;
}

const char *modules_substitute(const char *name, const struct link_map *caller, bool is_searched)
{
    struct stat status;
    forget_pending();
    long file = expand(name, is_searched ? NULL : caller) ? open_file(pending.name, &status) : -1;
    if (file < 0)
        return name;
    struct module *module = is_loadable(file) ? new_module(&status) : NULL;
    if (module)
        module->pins[0] = pin_file(file);
    SYSTEM(close, file);
    pending.module = module;
    pending.padded[0] = 0;
    if (!module || !find_origin(pending.name, &module->origin)) {
        forget_pending();
        return name;
    }
    find_copy(module, pending.name, &status);
    if (module->copy && !is_searched && !pad(module))
        forget_pending();
    return !pending.module || !module->copy ? name : is_searched ? module->copy : pending.padded;
}

static void overwrite(char *string, const char *text)
{
    memcpy(string, text, text_span(text, 0) + 1);
}

/* l_origin is private, and its place differs between versions. Only it points to the padded folder.
 */
static void restore_names(struct link_map *map, const struct module *module)
{
    static char folder[PATH_MAX];
    const uintptr_t *word = (const uintptr_t *)map, *end = word + LINK_MAP_WORDS;
    find_origin(pending.padded, &folder);
    while (word < end && !(*word && is_readable(*word) && text_equal(pointer_to(*word), folder)))
        word++;
    if (word == end)
        give_up(pending.name,
                "cannot give it its $ORIGIN under this loader; leave it out with --skip");
    overwrite(pointer_to(*word), module->origin);
    overwrite(map->l_name, pending.name);
}

/* The program, the loader, the vDSO, or a library that the loader did not ask about. */
static void add_unexpected(struct link_map *map)
{
    struct stat status;
    char program[PATH_MAX] = "";
    const char *name = *map->l_name ? map->l_name : "/proc/self/exe";
    if (!name[text_span(name, '/')] || SYSTEM(newfstatat, AT_FDCWD, name, &status))
        return;
    struct module *module = new_module(&status);
    module->map = map;
    if (!*map->l_name) {
        SYSTEM(readlinkat, AT_FDCWD, name, program, sizeof program - 1);
        module->copy = session.program_copy;
    }
    find_origin(*map->l_name ? name : program, &module->origin);
    const struct answer *answer = find_answer(&status);
    if (*map->l_name && (!answer || answer->copy))
        ask_helper(KIND_MISSED, 0, name, NULL);
}

void modules_opened(struct link_map *map)
{
    struct module *module = pending.module;
    if (!module || !text_equal(map->l_name, *pending.padded ? pending.padded : pending.name)) {
        forget_pending();
        add_unexpected(map);
        return;
    }
    if (*pending.padded)
        restore_names(map, module);
    module->map = map;
    pending.module = NULL;
}

/* At exit the program is closed first, and nothing is unmapped. A leak report is yet to come. */
void modules_closed(const struct link_map *map)
{
    static bool is_exiting;
    is_exiting |= !*map->l_name;
    if (is_exiting)
        return;
    forget_pending();
    EACH_MODULE(module)
        if (module->map == map)
            release(module);
}

const char *modules_copy_named(const char *name)
{
    EACH_MODULE(module) {
        const struct link_map *map = module->map;
        if (map && map->l_name == name)
            return module->copy;
    }
    return NULL;
}
