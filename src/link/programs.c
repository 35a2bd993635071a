#include "link/programs.h"

#include <elf.h>
#include <unistd.h>

#include "link/words.h"
#include "support/file.h"
#include "support/process.h"
#include "support/text.h"

bool is_linker_name(const char *path)
{
    return MATCHES(basename(path), "ld", "ld.*", "*-ld", "*-ld.*", "gold", "*-gold", "mold");
}

enum driver_kind driver_answering(const char *answer)
{
    return strstr(answer, "COLLECT_GCC=")    ? DRIVER_GCC
           : strstr(answer, "InstalledDir:") ? DRIVER_CLANG
           : strstr(answer, "nvcc fatal")    ? DRIVER_NVCC
                                             : DRIVER_NONE;
}

/* gcc's collect2 prints the linker's command first, and mold says that it is like GNU ld. */
enum linker_kind linker_answering(const char *answer)
{
    return MATCHES(answer, "mold [0-9]*", "*\nmold [0-9]*") ? LINKER_MOLD
           : MATCHES(answer, "*LLD [0-9]*")                 ? LINKER_LLD
           : strstr(answer, "GNU gold ")                    ? LINKER_GOLD
           : strstr(answer, "GNU ld ")                      ? LINKER_GNU
                                                            : LINKER_UNKNOWN;
}

enum dialect likely_dialect(struct context *ctx, const string_vec *words, size_t program)
{
    if (!is_linker_name(words->at[program]))
        return MATCHES(basename(words->at[program]), "nvcc") ? DIALECT_NVCC : DIALECT_COMPILER;
    /* It may be a script around a compiler, whose compiles must not be taken for links. */
    struct process process = {.is_query = true};
    words_append(ctx, &process.words, words->at, program + 1);
    PUSH(ctx, &process.words, "-###");
    return process_run(ctx, &process) || driver_answering(process.answer) == DRIVER_NONE
               ? DIALECT_LINKER
               : DIALECT_COMPILER;
}

static bool is_compiler_name(const char *path)
{
    return MATCHES(basename(path), "cc", "[cg]++", "*-[cg]++", "gcc", "*-gcc", "*gcc-[0-9]*",
                   "*g++-[0-9]*", "*clang", "*clang++", "*clang-[0-9]*", "*gfortran",
                   "*gfortran-[0-9]*", "hipcc", "nvcc");
}

static bool is_input_name(const char *word)
{
    return MATCHES(word, "*.[CFSacfos]", "*.cc", "*.cpp", "*.cxx", "*.[Ff][0-9][0-9]");
}

bool is_shell_with_text(const string_vec *words, size_t program)
{
    if (!MATCHES(basename(words->at[program]), "sh", "ash", "bash", "dash", "ksh", "zsh"))
        return false;
    bool has_option = false;
    size_t i = program + 1;
    for (; i < words->count && *words->at[i] == '-'; i++)
        has_option |= words->at[i][1] != '-' && strchr(words->at[i], 'c');
    /* A compiler's wrapper may have any name, and its -c comes before a source. */
    return has_option &&
           !(i < words->count && is_input_name(words->at[i]) && !access(words->at[i], F_OK));
}

/* Only the options whose value may name a program or a file, as in `-I test` or `-o bin/app`. */
bool takes_value(const char *word)
{
    return MATCHES(word, "-[BDIJLTUelouxz]", "--output", "-M[FQT]", "-X*", "-mllvm", "-include",
                   "-imacros", "-isystem", "-iquote", "-idirafter", "-isysroot", "-iprefix",
                   "--sysroot", "-wrapper", "-ccbin", "--compiler-bindir");
}

/* Sources and shared libraries often have the permission too. */
static bool is_program_file(struct context *ctx, const char *path)
{
    const struct file *file;
    return !access(path, X_OK) && !MATCHES(basename(path), "*.[ao]", "*.so", "*.so.*") &&
           !file_open(ctx, path, &file) && file->size >= SELFMAG &&
           (memcmp(file->bytes, "#!", 2) == 0 || memcmp(file->bytes, ELFMAG, SELFMAG) == 0);
}

bool can_be_run(struct context *ctx, const char *word)
{
    struct context *scratch = context_child(ctx);
    const char *path = strchr(word, '/') ? "" : getenv("PATH");
    char *rest = context_format(scratch, "%s", path ? path : "/bin:/usr/bin");
    bool found = false;
    for (const char *folder; !found && (folder = strsep(&rest, ":")) != NULL;)
        found = is_program_file(scratch,
                                *folder ? context_format(scratch, "%s/%s", folder, word) : word);
    context_free(scratch);
    return found;
}

size_t program_index(struct context *ctx, const string_vec *words)
{
    size_t program = 0;
    for (size_t i = 1; i < words->count && *words->at[i] != '@' && *words->at[i - 1] != '@'; i++) {
        /* `mold -run COMMAND` puts mold in the place of every linker that the command runs. */
        bool is_linker =
            is_linker_name(words->at[program]) && !MATCHES(words->at[program + 1], "-run", "--run");
        if (is_compiler_name(words->at[program]) || is_linker || is_input_name(words->at[i]))
            break;
        if (takes_value(words->at[i]))
            i++;
        else if (*words->at[i] != '-' && can_be_run(ctx, words->at[i]))
            program = i;
    }
    return program;
}

bool may_be_compiler(const string_vec *words, size_t program)
{
    if (is_compiler_name(words->at[program]))
        return true;
    bool has_input = false;
    for (size_t i = program + 1; i < words->count; i++) {
        const char *word = words->at[i];
        if (takes_value(word)) {
            i++;
        } else if (*word != '-' || !word[1]) {
            bool is_file = *word == '-' || !access(word, F_OK);
            if (!is_file && strpbrk(word, " \t\n"))
                return false;
            has_input |= (is_file || strchr(word, '.')) && !MATCHES(word, "*.[ao]", "*.so");
        }
    }
    return has_input;
}
