#include "link/command.h"

#include <sys/stat.h>

#include "link/words.h"
#include "support/bytes.h"
#include "support/text.h"

struct reader {
    struct context *ctx;
    struct link_command *command;
    bool may_compile;
};

/* An option by which a driver hands words on to another program. */
static const struct relay {
    const char *name; /* The words follow in this word if it ends in , or =, else in the next. */
    const char *separators;
    enum dialect dialect;
    bool is_for_compiler; /* And not for the linker. */
} relays[] = {
    {"-Wl,", ",", DIALECT_COMPILER, false},
    {"-Xlinker", "", DIALECT_COMPILER, false},
    {"--for-linker", "", DIALECT_COMPILER, false},
    {"--for-linker=", "", DIALECT_COMPILER, false},
    {"-Wl,", ",", DIALECT_NVCC, false},
    {"-Xlinker", ", ", DIALECT_NVCC, false},
    {"-Xlinker=", ", ", DIALECT_NVCC, false},
    {"--linker-options", ", ", DIALECT_NVCC, false},
    {"--linker-options=", ", ", DIALECT_NVCC, false},
    {"-Xcompiler", ", ", DIALECT_NVCC, true},
    {"-Xcompiler=", ", ", DIALECT_NVCC, true},
    {"--compiler-options", ", ", DIALECT_NVCC, true},
    {"--compiler-options=", ", ", DIALECT_NVCC, true},
};

/* `count` is how many words the option and its value take. */
static const struct relay *find_relay(enum dialect dialect, const char *word, size_t *count)
{
    for (const struct relay *relay = relays; relay < relays + COUNT_OF(relays); relay++) {
        *count = MATCHES(relay->name, "*[,=]") ? 1 : 2;
        if (relay->dialect == dialect &&
            (*count == 1 ? text_starts(word, relay->name) : text_equal(word, relay->name)))
            return relay;
    }
    return NULL;
}

/* Reads one field of a relay, which may be a response file of its own. */
static int read_field(const struct reader *reader, const struct relay *relay, const char *field,
                      string_vec *kept, bool *has_removed)
{
    struct link_command *command = reader->command;
    string_vec words = {0};
    TRY(words_expand(reader->ctx, field, &words));
    command->has_response_file |= *field == '@' && command->dialect != DIALECT_NVCC;
    EACH(const char *, word, &words) {
        bool strips = relay->is_for_compiler ? text_equal(*word, "-s")
                                             : linker_options_read(&command->linker, *word);
        command->linker.strips.all |= strips && relay->is_for_compiler;
        *has_removed |= strips;
        if (!strips && (**word || command->dialect != DIALECT_NVCC))
            PUSH(reader->ctx, kept, *word);
    }
    return 0;
}

/* `given` is respelt only to leave an option out, and then with -Wl, where possible: gcc hands on
 * an empty field of that, and clang drops it. */
static int read_relay(const struct reader *reader, const struct relay *relay,
                      const char *const *given, size_t count)
{
    struct context *ctx = reader->ctx;
    struct link_command *command = reader->command;
    bool is_nvcc = command->dialect == DIALECT_NVCC, has_removed = false;
    char *rest = context_format(ctx, "%s", count == 1 ? *given + strlen(relay->name) : given[1]);
    string_vec kept = {0};
    /* nvcc leaves quoting to a shell. What that makes of it shows in the linker's own command. */
    if (is_nvcc && strpbrk(rest, "\\\"'"))
        rest = NULL;
    for (const char *field; (field = strsep(&rest, relay->separators)) != NULL;)
        TRY(read_field(reader, relay, field, &kept, &has_removed));
    if (!has_removed) {
        words_append(ctx, &command->words, given, count);
        return 0;
    }
    EACH(const char *, word, &kept) {
        if (relay->is_for_compiler)
            link_command_tell_compiler(ctx, command, &command->words, *word);
        else if (is_nvcc || strchr(*word, ','))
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
    bool is_nvcc = command->dialect == DIALECT_NVCC;
    command->makes_no_image |=
        reader->may_compile && MATCHES(word, "-[cSEMr]", "-MM", "-fsyntax-only");
    command->makes_no_image |=
        MATCHES(word, "-###", "--version", "-help", "--help*", "--target-help", "-dump*version",
                "-dumpmachine", "-dumpspecs", "-print-*", "--print-*");
    command->makes_no_image |= is_nvcc && MATCHES(word, "-dc", "-dryrun", "--dryrun");
    command->linker.has_script |= text_starts(word, "-T");
    if (next && MATCHES(word, "-o", "--output", "--output-file")) {
        command->output = next;
        return true;
    }
    if (MATCHES(word, "--output=*", "--output-file=*") || (is_nvcc && text_starts(word, "-o=")))
        command->output = strchr(word, '=') + 1;
    else if (text_starts(word, "-o") && !is_nvcc)
        command->output = word + 2;
    return next && MATCHES(word, "-X*", "-mllvm", "-M[FQT]") && !strchr(word, '=');
}

static int read_driver_words(const struct reader *reader, const string_vec *words)
{
    struct link_command *command = reader->command;
    for (size_t i = command->first_option, count; i < words->count; i++) {
        const char *word = words->at[i], *next = i + 1 < words->count ? words->at[i + 1] : NULL;
        const struct relay *relay = find_relay(command->dialect, word, &count);
        if (text_equal(word, "-s")) {
            command->linker.strips.all = true;
        } else if (relay && i + count <= words->count) {
            TRY(read_relay(reader, relay, &words->at[i], count));
            i += count - 1;
        } else if (command->dialect == DIALECT_NVCC && MATCHES(word, "-run", "--run")) {
            return fail(reader->ctx, ERR_UNSUPPORTED,
                        "%s would start the program before it is protected; run it afterwards",
                        word);
        } else {
            PUSH(reader->ctx, &command->words, word);
            if (*word == '-' && read_driver_word(reader, word, next))
                PUSH(reader->ctx, &command->words, words->at[++i]);
        }
    }
    return 0;
}

static void read_linker_words(const struct reader *reader, const string_vec *words)
{
    struct link_command *command = reader->command;
    bool only_asks = command->first_option == command->program + 1;
    for (size_t i = command->first_option; i < words->count; i++) {
        if (!linker_options_read(&command->linker, words->at[i]))
            PUSH(reader->ctx, &command->words, words->at[i]);
        only_asks &= MATCHES(words->at[i], "-[vV]", "-verbose", "--verbose", "--print-*");
    }
    command->makes_no_image |= only_asks;
}

int link_command_reread(struct context *ctx, struct link_command *command, enum dialect dialect)
{
    *command = (struct link_command){command->given, .program = command->program,
                                     .first_option = command->first_option, .dialect = dialect};
    string_vec words = {0};
    EACH(const char *const, word, &command->given) {
        TRY(words_expand(ctx, *word, &words));
        command->has_response_file |= **word == '@';
    }
    if (command->program >= words.count)
        return fail(ctx, ERR_USAGE, "the link command is empty");
    command->first_option = MIN(command->first_option, words.count);
    words_append(ctx, &command->words, words.at, command->first_option);

    const struct reader reader = {ctx, command, may_be_compiler(&words, command->program)};
    if (dialect == DIALECT_LINKER)
        read_linker_words(&reader, &words);
    else
        TRY(read_driver_words(&reader, &words));
    command->output = command->linker.output ? command->linker.output : command->output;
    command->names_output = command->output != NULL;
    command->output = command->names_output ? command->output : "a.out";
    command->makes_no_image |= command->linker.makes_no_image;
    /* Configure scripts link to /dev/null. */
    struct stat status;
    command->makes_no_image |= !stat(command->output, &status) && !S_ISREG(status.st_mode);
    return 0;
}

int link_command_read(struct context *ctx, const char *const *given, struct link_command *command)
{
    *command = (struct link_command){0};
    string_vec *words = &command->given;
    for (; given && *given; given++)
        PUSH(ctx, words, *given);
    if (!words->count)
        return fail(ctx, ERR_USAGE, "the link command is empty");
    command->program = program_index(ctx, words);
    if (is_shell_with_text(words, command->program))
        return fail(ctx, ERR_UNSUPPORTED,
                    "%s: postsan cannot see into a shell; put 'postsan link --' before the "
                    "compiler inside the script",
                    words->at[command->program]);
    command->first_option = command->program + 1;
    while (command->first_option < words->count && !strchr("-@", *words->at[command->first_option]))
        command->first_option++;
    return link_command_reread(ctx, command, likely_dialect(ctx, words, command->program));
}

void link_command_tell_linker(struct context *ctx, const struct link_command *command,
                              string_vec *words, const char *option)
{
    if (command->dialect != DIALECT_LINKER)
        PUSH(ctx, words, "-Xlinker");
    PUSH(ctx, words, option);
}

void link_command_tell_compiler(struct context *ctx, const struct link_command *command,
                                string_vec *words, const char *option)
{
    if (command->dialect == DIALECT_NVCC)
        PUSH(ctx, words, "-Xcompiler");
    PUSH(ctx, words, option);
}
