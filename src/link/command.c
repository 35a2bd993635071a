#include "link/command.h"

#include <sys/stat.h>

#include "link/programs.h"
#include "link/words.h"
#include "support/bytes.h"
#include "support/text.h"

struct reader {
    struct context *ctx;
    struct link_command *command;
    const char **awaited; /* Takes the linker's next word. */
    const char *ignored, *icf, *linkers_output;
    bool may_compile;
};

/* Reads `name VALUE` or `name=VALUE`. */
static void take_value(struct reader *reader, const char *option, const char *name,
                       const char **value)
{
    if (text_equal(option, name))
        reader->awaited = value;
    else if (text_starts(option, name) && option[strlen(name)] == '=')
        *value = option + strlen(name) + 1;
}

static bool read_strip_option(struct link_command *command, const char *option)
{
    if (MATCHES(option, "s", "strip-all"))
        command->strips_all = true;
    else if (MATCHES(option, "S", "strip-debug"))
        command->strips_debug = true;
    else if (MATCHES(option, "x", "discard-all"))
        command->strips_locals = true;
    else
        return false;
    return true;
}

/* Returns whether the word stays. Linkers take a long option with one dash or two. */
static bool read_linker_word(struct reader *reader, const char *word)
{
    struct link_command *command = reader->command;
    if (reader->awaited) {
        *reader->awaited = word;
        reader->awaited = NULL;
        return true;
    }
    if (*word != '-')
        return true;
    const char *option = word + 1 + (word[1] == '-');
    if (read_strip_option(command, option))
        return false;
    command->makes_no_image |=
        MATCHES(option, "r", "i", "Ur", "relocatable", "version", "help", "target-help");
    command->prints_map |= MATCHES(option, "M", "print-map", "cref");
    command->has_script |= MATCHES(option, "T*", "script", "script=*");
    command->emits_relocs |= MATCHES(option, "q", "emit-relocs");
    if (MATCHES(option, "gc-sections", "no-gc-sections"))
        command->collects = *option == 'g';
    if (word[1] == 'o' && word[2] &&
        !MATCHES(option, "oformat*", "omagic", "orphan-*", "opt-*", "out-implib*", "output*",
                 "optimize-*"))
        reader->linkers_output = word + 2;
    take_value(reader, option, "o", &reader->linkers_output);
    take_value(reader, option, "output", &reader->linkers_output);
    take_value(reader, option, "Map", &command->map);
    take_value(reader, option, "icf", &reader->icf);
    if (MATCHES(option, "plugin-opt", "mllvm", "rpath", "soname"))
        reader->awaited = &reader->ignored;
    return true;
}

/* Reads what a driver would hand to the linker, which may be a response file of its own. */
static int read_linker_field(struct reader *reader, const char *field, string_vec *kept,
                             bool *has_removed)
{
    string_vec words = {0};
    TRY(words_expand(reader->ctx, field, &words));
    reader->command->has_response_file |= *field == '@';
    EACH(const char *, word, &words) {
        if (read_linker_word(reader, *word))
            PUSH(reader->ctx, kept, *word);
        else
            *has_removed = true;
    }
    return 0;
}

/* `given` is -Wl,LIST, or -Xlinker and its value. It is respelt only to leave an option out, and
 * then with -Wl, where possible: gcc hands on an empty field of that, and clang drops it. */
static int pass_to_linker(struct reader *reader, const char *const *given, size_t count)
{
    struct context *ctx = reader->ctx;
    struct link_command *command = reader->command;
    char *rest = context_format(ctx, "%s", count == 1 ? *given + strlen("-Wl,") : given[1]);
    string_vec kept = {0};
    bool has_removed = false;
    for (const char *field; (field = strsep(&rest, count == 1 ? "," : "")) != NULL;)
        TRY(read_linker_field(reader, field, &kept, &has_removed));
    if (!has_removed) {
        words_append(ctx, &command->words, given, count);
        return 0;
    }
    EACH(const char *, word, &kept) {
        if (strchr(*word, ','))
            link_command_tell_linker(ctx, command, &command->words, *word);
        else
            PUSH(ctx, &command->words, context_format(ctx, "-Wl,%s", *word));
    }
    return 0;
}

/* Returns whether the option takes the next word as its value. */
static bool read_driver_word(const struct reader *reader, const char *word, const char *next)
{
    struct link_command *command = reader->command;
    command->makes_no_image |=
        reader->may_compile && MATCHES(word, "-[cSEMr]", "-MM", "-fsyntax-only");
    command->makes_no_image |=
        MATCHES(word, "-###", "--version", "-help", "--help*", "--target-help", "-dump*version",
                "-dumpmachine", "-dumpspecs", "-print-*", "--print-*");
    command->has_script |= text_starts(word, "-T");
    if (next && MATCHES(word, "-o", "--output")) {
        command->output = next;
        return true;
    }
    if (text_starts(word, "--output="))
        command->output = strchr(word, '=') + 1;
    else if (text_starts(word, "-o"))
        command->output = word + 2;
    return next && MATCHES(word, "-X*", "-mllvm", "-M[FQT]");
}

static int read_driver_words(struct reader *reader, const string_vec *words)
{
    struct link_command *command = reader->command;
    for (size_t i = command->first_option; i < words->count; i++) {
        const char *word = words->at[i], *next = i + 1 < words->count ? words->at[i + 1] : NULL;
        if (text_equal(word, "-s")) {
            command->strips_all = true;
        } else if (text_starts(word, "-Wl,")) {
            TRY(pass_to_linker(reader, &words->at[i], 1));
        } else if (next && text_equal(word, "-Xlinker")) {
            TRY(pass_to_linker(reader, &words->at[i++], 2));
        } else {
            PUSH(reader->ctx, &command->words, word);
            if (*word == '-' && read_driver_word(reader, word, next))
                PUSH(reader->ctx, &command->words, words->at[++i]);
        }
    }
    return 0;
}

static void read_linker_words(struct reader *reader, const string_vec *words)
{
    struct link_command *command = reader->command;
    bool only_asks = command->first_option == command->program + 1;
    for (size_t i = command->first_option; i < words->count; i++) {
        if (read_linker_word(reader, words->at[i]))
            PUSH(reader->ctx, &command->words, words->at[i]);
        only_asks &= MATCHES(words->at[i], "-[vV]", "-verbose", "--verbose", "--print-*");
    }
    command->makes_no_image |= only_asks;
}

static int find_program(struct context *ctx, struct link_command *command)
{
    const string_vec *given = &command->given;
    size_t program = program_index(ctx, given), option = program + 1;
    while (option < given->count && !strchr("-@", *given->at[option]))
        option++;
    /* Any other shell may well be running a compiler's wrapper, which the probe will show. */
    bool runs_text = is_shell_name(given->at[program]) && program + 1 < given->count &&
                     MATCHES(given->at[program + 1], "-c", "-[a-z]*c");
    size_t shell = runs_text ? program : 0;
    if (runs_text || MATCHES(basename(given->at[0]), "sh", "bash", "dash", "zsh"))
        return fail(ctx, ERR_UNSUPPORTED,
                    "%s: postsan cannot see into a shell; put 'postsan link --' before the "
                    "compiler inside the script",
                    given->at[shell]);
    command->program = program;
    command->first_option = option;
    command->is_direct = is_linker(ctx, given, program);
    return 0;
}

int link_command_read(struct context *ctx, const char *const *given, struct link_command *command)
{
    *command = (struct link_command){0};
    string_vec words = {0};
    for (; given && *given; given++) {
        PUSH(ctx, &command->given, *given);
        TRY(words_expand(ctx, *given, &words));
        command->has_response_file |= **given == '@';
    }
    if (!words.count)
        return fail(ctx, ERR_USAGE, "the link command is empty");
    TRY(find_program(ctx, command));
    command->first_option = MIN(command->first_option, words.count);
    words_append(ctx, &command->words, words.at, command->first_option);

    struct reader reader = {ctx, command, .icf = "none",
                            .may_compile = may_be_compiler(&words, command->program)};
    if (command->is_direct)
        read_linker_words(&reader, &words);
    else
        TRY(read_driver_words(&reader, &words));
    command->folds = !text_equal(reader.icf, "none");
    command->output = reader.linkers_output ? reader.linkers_output : command->output;
    command->names_output = command->output != NULL;
    command->output = command->names_output ? command->output : "a.out";
    /* Configure scripts link to /dev/null. */
    struct stat status;
    command->makes_no_image |= !stat(command->output, &status) && !S_ISREG(status.st_mode);
    return 0;
}

void link_command_tell_linker(struct context *ctx, const struct link_command *command,
                              string_vec *words, const char *option)
{
    if (!command->is_direct)
        PUSH(ctx, words, "-Xlinker");
    PUSH(ctx, words, option);
}
